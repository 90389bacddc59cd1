"""The points of shapes, in plain numpy. Use these through `engine.call`, which traces them like an author's code.

A path is an array of x and one of y, with NaN between its pieces.
"""

from typing import Any

import numpy as np

# Added before a comparison or a rounding. Values often equal a round number but for their last bit, and that bit must
# not decide which side of it they are on.
NUDGE = 1.2345e-10

_ALONG = np.linspace(0, 1, 17)  # an edge of a graph


def outlines(x: Any, y: Any) -> tuple[Any, Any]:
    """One path round all the polygons whose corners lie along the last axis."""
    x, y = x + 0.0 * y, y + 0.0 * x
    return _closed(x), _closed(y)


def _closed(corners: Any) -> Any:
    first = corners[..., :1]
    return np.ravel(np.concatenate([corners, first, first * np.nan], axis=-1))


def circles(x: Any, y: Any, radius: Any, sides: int = 96) -> tuple[Any, Any]:
    """The corners of a polygon for each centre, along a new last axis, with the first again at the end.

    With 96 sides, a circle 600 pixels across is right to a fifth of one.
    """
    reach, angles = np.reshape(radius, (-1, 1)), np.linspace(0, 2 * np.pi, sides + 1)
    return np.reshape(x, (-1, 1)) + reach * np.cos(angles), np.reshape(y, (-1, 1)) + reach * np.sin(angles)


def arrow_scale(x: Any, y: Any, u: Any, v: Any) -> Any:
    """What to divide a field's vectors by, for the longest to just fit the space that each has."""
    count = np.size(x + y + u + v)
    width, height = np.max(x) - np.min(x), np.max(y) - np.min(y)
    if np.ndim(x + y) == 2 and min(np.shape(x + y)) > 1:
        across, down = _spacing(x + 0.0 * y), _spacing(y + 0.0 * x)
    else:
        gaps = np.maximum(np.where(width * height > 0, np.sqrt(count), count) - 1, 1)
        across, down = width / gaps, height / gaps
    across, down = np.where(across > 0, across, down), np.where(down > 0, down, across)
    lengths = np.hypot(u / np.where(across > 0, across, 1), v / np.where(down > 0, down, 1))
    longest = np.max(np.where(np.isfinite(lengths), lengths, 0))
    return np.where(longest > 0, longest / 0.9, 1.0)


def extent(values: Any) -> Any:
    """How far they run, or 1 if they are all the same."""
    span = np.max(values) - np.min(values)
    return np.where(span > 0, span, 1.0)


def _spacing(grid: Any) -> Any:
    return np.maximum(np.mean(np.abs(np.diff(grid, axis=0))), np.mean(np.abs(np.diff(grid, axis=1))))


def node_radius(x: Any, y: Any) -> Any:
    """Large enough for a label where there is room, and small enough to leave the edges in sight."""
    gaps = np.hypot(x - x[:, None], y - y[:, None])
    size = np.where(np.max(gaps) > 0, np.max(gaps), 1.0)
    return np.clip(0.3 * np.min(np.where(gaps > 0, gaps, size)), 0.03 * size, 0.17 * size)


def edge_list(weights: Any, is_directed: bool) -> tuple[Any, Any, Any, Any]:
    """The start, end and weight of each edge, and whether another comes back along it."""
    count = len(weights)
    if not is_directed:
        weights = np.triu(np.where(weights != 0, weights, weights.T))
    is_drawn = np.abs(weights) > NUDGE * np.max(np.where(np.isfinite(weights), np.abs(weights), 0))
    cells = np.flatnonzero(is_drawn)
    return cells // count, cells % count, np.ravel(weights)[cells], np.ravel(is_drawn.T)[cells]


def edge_curves(x: Any, y: Any, radius: Any, start: Any, end: Any, is_paired: Any, is_directed: bool) -> Any:
    """Cubic curves from rim to rim: their x and y, a row for each; then those of their tips, and of their labels.

    A pair of edges bow apart, and a loop points away from the middle of the graph. A directed edge stops short of its
    tip, which leaves room for an arrowhead.
    """
    is_loop = start == end
    across, up = x[end] - x[start], y[end] - y[start]
    heading = np.arctan2(up, across)
    outwards = np.arctan2(y[start] - np.mean(y) + 1e-6 * radius, x[start] - np.mean(x))
    bow = np.where(is_paired, 0.38, 0.0)
    leaves, enters = (
        np.where(is_loop, outwards + 0.55, heading + bow),
        np.where(is_loop, outwards - 0.55, heading + np.pi - bow),
    )
    pull = np.where(is_loop, 2.1 * radius, np.maximum(np.hypot(across, up) - 2 * radius, 0.6 * radius) / 3)
    short = (1.22 if is_directed else 1.0) * radius
    xs = _cubic(x[start], x[end], np.cos(leaves), np.cos(enters), radius, short, pull)
    ys = _cubic(y[start], y[end], np.sin(leaves), np.sin(enters), radius, short, pull)
    middle, beyond = len(_ALONG) // 2, np.where(is_loop, 0.6 * radius, 0.0)
    tip_x, tip_y = x[end] + radius * np.cos(enters), y[end] + radius * np.sin(enters)
    return xs, ys, tip_x, tip_y, xs[:, middle] + beyond * np.cos(outwards), ys[:, middle] + beyond * np.sin(outwards)


def _cubic(first: Any, last: Any, leaves: Any, enters: Any, radius: Any, short: Any, pull: Any) -> Any:
    t, s = _ALONG, 1 - _ALONG
    return (
        np.outer(first + radius * leaves, s**3)
        + np.outer(first + (radius + pull) * leaves, 3 * s**2 * t)
        + np.outer(last + (radius + pull) * enters, 3 * s * t**2)
        + np.outer(last + short * enters, t**3)
    )


def full_grid(x: Any, y: Any, z: Any) -> tuple[Any, Any]:
    """`x` and `y` in the shape of `z`, from those or from a value for each column and each row."""
    blank = np.zeros(np.shape(z))
    return x + blank, (y[:, None] if np.ndim(y) == 1 else y) + blank


def thinned(x: Any, y: Any, z: Any, cells: int) -> tuple[Any, Any, Any]:
    """A grid with no more than so many cells along each side, and the same ends."""
    x, y = full_grid(x, y, z)
    rows, columns = _spread(np.shape(z)[0], cells), _spread(np.shape(z)[1], cells)
    return x[rows][:, columns], y[rows][:, columns], z[rows][:, columns]


def _spread(count: Any, cells: int) -> Any:
    gaps = min(count - 1, cells)
    return (np.arange(gaps + 1) * (count - 1) + gaps // 2) // gaps


def cell_corners(grid: Any) -> Any:
    """A row for each cell, which goes round its corners."""
    return np.reshape(np.stack([grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]], axis=-1), (-1, 4))


def share(values: Any, low: Any, high: Any) -> Any:
    """How far each is from `low` to `high`, from 0 to 1; half way if those are the same."""
    is_flat = high == low
    return np.clip((values - low) / np.where(is_flat, 1.0, high - low) + np.where(is_flat, 0.5, 0.0), 0, 1)

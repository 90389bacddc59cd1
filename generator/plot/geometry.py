"""The points of shapes, in plain numpy. Use these through `engine.call`, which traces them like an author's code.

A path is an array of x and one of y, with NaN between its pieces.
"""

from typing import Any

import numpy as np

# Added before a comparison or a rounding. Values often equal a round number but for their last bit, and that bit must
# not decide which side of it they are on.
NUDGE = 1.2345e-10

_ALONG = np.linspace(0, 1, 17)  # an edge of a graph
_HIGHEST_BOW = 2.6  # radii of a node, which keeps an edge inside the frame
_MOST_UNTANGLED = 60  # nodes, since each edge is then tried against each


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
    width, height = _span(x), _span(y)
    if np.ndim(x + y) == 2 and min(np.shape(x + y)) > 1:
        across, down = _spacing(x + 0.0 * y), _spacing(y + 0.0 * x)
    else:
        gaps = np.maximum(np.where(width * height > 0, np.sqrt(count), count) - 1, 1)
        across, down = width / gaps, height / gaps
    across, down = np.where(across > 0, across, down), np.where(down > 0, down, across)
    lengths = np.hypot(u / np.where(across > 0, across, 1), v / np.where(down > 0, down, 1))
    longest = np.max(np.where(np.isfinite(lengths), lengths, 0), initial=0)
    return np.where(longest > 0, longest / 0.9, 1.0)


def extent(values: Any) -> Any:
    """How far they run, or 1 if they are all the same."""
    span = _span(values)
    return np.where(span > 0, span, 1.0)


def _span(values: Any) -> Any:
    """Zero if there are none, as when the reader has removed every point."""
    return np.maximum(np.max(values * 1.0, initial=-np.inf) - np.min(values * 1.0, initial=np.inf), 0)


def _spacing(grid: Any) -> Any:
    return np.maximum(np.mean(np.abs(np.diff(grid, axis=0))), np.mean(np.abs(np.diff(grid, axis=1))))


def node_radius(x: Any, y: Any, letters: int) -> Any:
    """Large enough for a label of so many letters where there is room, and small enough to leave the edges in sight."""
    gaps = np.hypot(x - x[:, None], y - y[:, None])
    size = np.where(np.max(gaps) > 0, np.max(gaps), 1.0)
    return np.clip(0.3 * np.min(np.where(gaps > 0, gaps, size)), 0.03 * size, max(0.17, 0.025 * letters) * size)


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

    A directed edge stops short of its tip, which leaves room for an arrowhead.
    """
    is_loop = start == end
    across, up = x[end] - x[start], y[end] - y[start]
    heading, length = np.arctan2(up, across), np.hypot(across, up)
    outwards = np.arctan2(y[start] - np.mean(y) + 1e-6 * radius, x[start] - np.mean(x))
    steepest = np.arcsin(np.minimum(_HIGHEST_BOW * radius / (length / 4 + radius / 2), 0.8))
    bow = np.where(is_paired, np.minimum(0.38, steepest), 0.0)
    if len(x) <= _MOST_UNTANGLED:
        outwards = outwards + _clear_turns(heading, outwards, start, end)
        side = _detours(x, y, radius, start, across, up)
        bow = np.where(side == 0, bow, side * steepest * np.where(is_paired & (side < 0), 0.65, 1.0))
    leaves, enters = (
        np.where(is_loop, outwards + 0.55, heading + bow),
        np.where(is_loop, outwards - 0.55, heading + np.pi - bow),
    )
    pull = np.where(is_loop, 2.1 * radius, np.maximum(length - 2 * radius, 0.6 * radius) / 3)
    short = (1.22 if is_directed else 1.0) * radius
    xs = _cubic(x[start], x[end], np.cos(leaves), np.cos(enters), radius, short, pull)
    ys = _cubic(y[start], y[end], np.sin(leaves), np.sin(enters), radius, short, pull)
    middle, beyond = len(_ALONG) // 2, np.where(is_loop, 0.6 * radius, 0.0)
    tip_x, tip_y = x[end] + radius * np.cos(enters), y[end] + radius * np.sin(enters)
    return xs, ys, tip_x, tip_y, xs[:, middle] + beyond * np.cos(outwards), ys[:, middle] + beyond * np.sin(outwards)


def _detours(x: Any, y: Any, radius: Any, start: Any, across: Any, up: Any) -> Any:
    """For each edge, 1 or -1 if it must bow to its left or right to miss a node, and otherwise 0."""
    dx, dy = x - x[start][:, None], y - y[start][:, None]
    length = np.maximum(np.hypot(across, up), 1e-6 * radius)[:, None]
    along = (dx * across[:, None] + dy * up[:, None]) / length**2
    aside = (dy * across[:, None] - dx * up[:, None]) / length / radius
    # The bounds are not round, so that no node of a regular layout lies on one.
    is_hit = (np.abs(along - 0.5) < 0.4877) & (np.abs(aside) < 0.9877)
    leftwards = np.sum(np.where(is_hit, aside, 0.0), axis=1)
    return np.where(np.any(is_hit, axis=1), np.where(leftwards > 0.0123, -1.0, 1.0), 0.0)


def _clear_turns(heading: Any, outwards: Any, start: Any, end: Any) -> Any:
    """How far a loop turns from pointing out of the graph, to keep clear of the other edges of its node."""
    loops, turns = np.flatnonzero(start == end), np.array([0, -0.5, 0.5, 1]) * np.pi
    node, is_edge = start[loops][:, None], start != end
    sense = 1.0 * ((start == node) & is_edge) - 1.0 * ((end == node) & is_edge)
    nearness = sense * np.cos(turns[:, None, None] + outwards[loops][:, None] - heading)
    crossings = np.sum(nearness > 0.8123, axis=2)
    return (np.arange(len(start))[:, None] == loops) @ turns[np.argmin(crossings, axis=0)]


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
    rows, columns = _spread(np.shape(z)[-2], cells)[:, None], _spread(np.shape(z)[-1], cells)
    return x[..., rows, columns], y[..., rows, columns], z[..., rows, columns]


def _spread(count: Any, cells: int) -> Any:
    gaps = min(count - 1, cells)
    return (np.arange(gaps + 1) * (count - 1) + gaps // 2) // gaps


def cell_corners(grid: Any) -> Any:
    """A row for each cell, which goes round its corners."""
    corners = [grid[..., :-1, :-1], grid[..., :-1, 1:], grid[..., 1:, 1:], grid[..., 1:, :-1]]
    return np.reshape(np.stack(corners, axis=-1), (-1, 4))


def share(values: Any, low: Any, high: Any) -> Any:
    """How far each is from `low` to `high`, from 0 to 1; half way if those are the same."""
    is_flat = high == low
    return np.clip((values - low) / np.where(is_flat, 1.0, high - low) + np.where(is_flat, 0.5, 0.0), 0, 1)

"""The points of shapes, in plain numpy. Use these through `engine.call`, which traces them like an author's code.

A path is an array of x and one of y, with NaN between its pieces.
"""

from typing import Any

import numpy as np

_TURN = np.linspace(0, 2 * np.pi, 97)[:-1]  # a circle 600 pixels across is then within a fifth of one


def outlines(x: Any, y: Any) -> tuple[Any, Any]:
    """One path round all the polygons whose corners lie along the last axis."""
    x, y = x + 0.0 * y, y + 0.0 * x
    return _closed(x), _closed(y)


def _closed(corners: Any) -> Any:
    first = corners[..., :1]
    return np.ravel(np.concatenate([corners, first, first * np.nan], axis=-1))


def circles(x: Any, y: Any, radius: Any) -> tuple[Any, Any]:
    """The corners of a polygon for each centre, along a new last axis."""
    reach = np.reshape(radius, (-1, 1))
    return np.reshape(x, (-1, 1)) + reach * np.cos(_TURN), np.reshape(y, (-1, 1)) + reach * np.sin(_TURN)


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

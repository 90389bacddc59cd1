"""Contours by marching squares, in plain numpy. Use these through `engine.call`, which traces them.

`z[row, column]` stands at `x[row, column]`, `y[row, column]`; or `x` has a value for each column and `y` for each row.
The grid gets a border of missing values, so that every contour is a closed loop round the ground above its level.
Lines leave out the stretches that run along missing values, and a band is one level's loops less those of the next.
"""

from typing import Any

import numpy as np

from ..engine import finite_extent
from .geometry import NUDGE, full_grid

_STEPS = np.array([1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10])


def round_levels(low: Any, high: Any, count: Any) -> Any:
    """About `count` round levels between `low` and `high`, and one at or beyond each, as matplotlib chooses them."""
    rough = np.where(high > low, high - low, 1.0) / (count + 1) * (1 - NUDGE)
    power = 10.0 ** np.floor(np.log10(rough))
    step = power * _STEPS[np.searchsorted(_STEPS, rough / power)]
    first, last = np.floor(low / step + NUDGE), np.ceil(high / step - NUDGE)
    return (first + np.arange(int(np.maximum(last - first, 1)) + 1)) * step


def contour_lines(x: Any, y: Any, z: Any, levels: Any) -> tuple[Any, Any, Any]:
    """The x and y of a path, with NaN between its pieces, and for each point the index of its level."""
    across, down, level, is_gap = _loops(x, y, z, levels, 0.0)
    kept = np.flatnonzero(~(is_gap & np.roll(is_gap, 1)))
    return np.where(is_gap, np.nan, across)[kept], np.where(is_gap, np.nan, down)[kept], level[kept]


def contour_bands(x: Any, y: Any, z: Any, levels: Any) -> tuple[Any, Any, Any]:
    """The same for outlines to fill by the non-zero rule. Band `k` lies between `levels[k]` and `levels[k + 1]`."""
    across, down, level, rim = _loops(x, y, z, levels, -2.0)
    side_x, side_y = np.where(rim, across, np.nan), np.where(rim, down, np.nan)
    is_needed = ~(_is_between(side_x, side_y) | _is_between(side_y, side_x))
    floors = np.flatnonzero(is_needed & (level < len(levels) - 1))
    ceilings = np.flatnonzero(is_needed & (level > 0))[::-1]
    kept = np.concatenate([floors, ceilings])
    return across[kept], down[kept], np.concatenate([level[floors], level[ceilings] - 1])


def _is_between(constant: Any, changing: Any) -> Any:
    """Whether a point is in the middle of a straight run, as along the side of the grid."""
    is_level = (constant == np.roll(constant, 1)) & (constant == np.roll(constant, -1))
    return is_level & ((changing - np.roll(changing, 1)) * (np.roll(changing, -1) - changing) > 0)


def _loops(x: Any, y: Any, z: Any, levels: Any, lowering: float) -> tuple[Any, Any, Any, Any]:
    """The x, y and level of each point, loop after loop. The last array is true where a point is not on a true
    contour: in the gap after a loop, or at a vertex beside a missing one.

    `lowering` moves the first level by so many nudges.
    """
    width = np.shape(z)[1] + 2
    x, y = full_grid(x, y, z)
    xs, ys, zs = _bordered(x), _bordered(y), _bordered(z)
    is_known = np.isfinite(zs)
    sample = np.abs(np.where(is_known, zs, 0))[:: len(zs) // 64 * 2 + 1]
    size = np.max(np.abs(finite_extent(levels))) + np.sort(sample)[len(sample) * 3 // 4]  # which a pole does not move
    nudge = NUDGE / 100 * size
    heights = levels + (nudge + 1e-300) * np.where(np.arange(len(levels)) == 0, 1 + lowering, 1)
    above = np.where(is_known, np.searchsorted(heights, zs), 0)  # how many levels lie below each vertex

    # Edge 2v goes from vertex v to the next in its row, and edge 2v + 1 to the next in its column.
    ahead, below = np.roll(above, -1), np.roll(above, -width)
    counts = np.ravel(np.stack([np.abs(above - ahead), np.abs(above - below)], axis=1))
    ends = np.cumsum(counts)
    edge = np.searchsorted(ends, np.arange(ends[-1]), side="right")
    start, along = edge // 2, np.where(edge % 2 == 0, 1, width)
    level = np.maximum(above[start], above[start + along]) - (ends[edge] - np.arange(len(edge)))

    # A loop crosses an edge with the high end on one hand, into the cell whose other corners are `aside` of those.
    falls = above[start] > level
    high, low = np.where(falls, start, start + along), np.where(falls, start + along, start)
    aside = np.where(along == 1, width, -1) * np.where(falls, 1, -1)
    past_high, past_low = above[high + aside] > level, above[low + aside] > level
    middle = (zs[high] + zs[low] + zs[high + aside] + zs[low + aside]) / 4
    turns_low = past_low & (past_high | (middle > heights[level]))  # at a saddle, the middle decides
    next_high = np.where(turns_low, low + aside, np.where(past_high, high + aside, high))
    next_low = np.where(turns_low, low, np.where(past_high, low + aside, high + aside))
    next_edge = 2 * np.minimum(next_high, next_low) + (np.abs(next_high - next_low) > 1)
    order = _chained(ends[next_edge] - (above[next_high] - level))

    high, low, level = high[np.abs(order) - 1], low[np.abs(order) - 1], level[np.abs(order) - 1]
    low = np.where(is_known[low], low, high)
    drop = np.where(low == high, 1.0, zs[high] - zs[low])
    share = np.where(order < 0, np.nan, np.clip((zs[high] - levels[level]) / drop, 0, 1))
    rim = (order < 0) | (low == high)
    return xs[high] + share * (xs[low] - xs[high]), ys[high] + share * (ys[low] - ys[high]), level, rim


def _bordered(grid: Any) -> Any:
    """Flat, with NaN all round."""
    side = np.full((np.shape(grid)[0], 1), np.nan)
    end = np.full(np.shape(grid)[1] + 2, np.nan)
    return np.concatenate([end, np.ravel(np.concatenate([side, grid, side], axis=1)), end])


def _chained(following: Any) -> Any:
    """Each cycle of a permutation, counting from 1, with its first item again and then that item's negative."""
    order = np.zeros(2 * len(following), dtype=int)
    is_done = np.zeros(len(following), dtype=bool)
    count = 0
    for first in range(len(following)):
        if not is_done[first]:
            item = first
            while not is_done[item]:
                is_done[item] = True
                order[count] = item + 1
                count += 1
                item = int(following[item])
            order[count] = first + 1
            order[count + 1] = -first - 1
            count += 2
    return order[:count]

"""The methods of numpy's generators that draw whole numbers, and that pick and reorder items."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..errors import require
from ..ops.registry import routine
from .random import Generator, RandomState, draws, is_array, method, shape_of, wholes
from .samplers import below, check, is_legacy, masked_below, place_in, scaled_below

_MOST = 2**32  # numbers to choose among; for more, numpy draws 64 bits at a time
_SUM_TOLERANCE = float(np.sqrt(np.finfo(float).eps))


@method("integers", "randint")
def integers(
    generator: Any, low: Any, high: Any = None, size: Any = None, dtype: Any = int, endpoint: bool = False
) -> Any:
    require(np.dtype(dtype) == np.int64, "the page computes only in 64 bits")
    low, high = (0, wholes(low)) if high is None else (wholes(low), wholes(high))
    count = high - low + int(endpoint)
    check((count > 0) & (count <= _MOST))
    return low + draws(below, generator, size, count, dtype=int)


def shuffled(generator: Any, order: Any, pick: Callable[..., Any], swaps: Any) -> Any:
    """The first `swaps` steps of a Fisher-Yates shuffle, from the end."""
    order = order.copy()
    for step in range(swaps):
        last = len(order) - 1 - step
        other = pick(generator, last + 1)
        order[last], order[other] = order[other], order[last]
    return order


def _order(generator: Any, count: Any) -> Any:
    return shuffled(generator, np.arange(count), masked_below, count - 1)


def reorder(items: Any, order: Any) -> None:
    items[:] = items[order] if isinstance(items, np.ndarray) else np.asarray(items)[order].tolist()


@method("permutation")
def permutation(generator: Any, x: Any, axis: int = 0) -> Any:
    if not is_array(x):
        return _order(generator, x)
    items = np.asarray(x)
    return np.take(items, _order(generator, items.shape[axis]), axis)


@method("shuffle")
def shuffle(generator: Any, x: Any, axis: int = 0) -> None:
    if axis:
        x[...] = permutation(generator, x, axis)
    else:
        reorder(x, _order(generator, len(x)))


@routine(Generator.choice, RandomState.choice)
def choice(
    generator: Any, a: Any, size: Any = None, replace: Any = True, p: Any = None, axis: int = 0, shuffle: bool = True
) -> Any:
    count = np.asarray(a).shape[axis] if is_array(a) else a
    check((count > 0) & (count <= _MOST))
    if p is not None:
        p = np.asarray(p, float)
        check(len(p) == count and np.all(p >= 0) and abs(p.sum() - 1) <= _SUM_TOLERANCE)
    if not replace:
        shape = shape_of(size)
        wanted = np.zeros(shape or ()).size
        picks = _distinct(generator, count, wanted, p, shuffle)
        picks = int(picks[0]) if shape is None else picks.reshape(shape)
    elif p is None:
        picks = draws(below, generator, size, count, dtype=int)
    else:
        picks = _weighted(p, generator.random(size))
        picks = int(picks) if size is None else picks
    return np.take(np.asarray(a), picks, axis) if is_array(a) else picks


def _weighted(weights: Any, uniforms: Any) -> Any:
    totals = np.cumsum(weights)
    return np.searchsorted(totals / totals[-1], uniforms, side="right")


def _distinct(generator: Any, count: Any, wanted: Any, p: Any, shuffle: bool) -> Any:
    check(wanted <= (count if p is None else np.count_nonzero(p)))
    if p is not None:
        return _distinct_weighted(generator, wanted, p)
    if is_legacy(generator):
        return _order(generator, count)[:wanted]
    if count > 10_000 and wanted > count // (50 if shuffle else 20):
        return shuffled(generator, np.arange(count), scaled_below, wanted)[count - wanted :]
    picks = _floyd(generator, count, wanted)
    return shuffled(generator, picks, scaled_below, wanted - 1) if shuffle else picks


def _distinct_weighted(generator: Any, wanted: Any, p: Any) -> Any:
    """In rounds. Each draws as many as are still wanted from the items left at its start, and drops the repeats."""
    picks, weights, found = np.zeros(wanted, int), p.copy(), 0
    while found < wanted:
        for pick in _weighted(weights, generator.random(wanted - found)):
            if weights[pick] > 0:
                picks[found], weights[pick] = pick, 0.0
                found += 1
    return picks


def _floyd(generator: Any, count: Any, wanted: Any) -> Any:
    """Floyd's sample: the range grows by one for each pick, and a repeat is replaced by the range's newest number."""
    picks, table = np.zeros(wanted, int), np.full(2 * wanted + 1, -1)
    for index in range(wanted):
        newest = count - wanted + index
        pick = scaled_below(generator, newest + 1)
        if table[place_in(table, pick)] == pick:
            pick = newest
        picks[index] = table[place_in(table, pick)] = pick
    return picks

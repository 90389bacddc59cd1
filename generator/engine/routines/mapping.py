"""Calling an author's function on each element of an array or a list."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..errors import require
from ..ops.registry import routine


@routine(np.vectorize.__call__)
def vectorized(function: Callable[..., Any], *arguments: Any) -> Any:
    """As in numpy, an extra call on the first elements decides the type of all the results."""
    shape = np.shape(sum([np.zeros(np.shape(argument)) for argument in arguments]))
    columns = [np.ravel(np.broadcast_to(argument, shape)) for argument in arguments]
    first = function(*[column[0] for column in columns])
    results = np.zeros_like(np.broadcast_to(first, np.shape(columns[0])))
    for index in range(len(results)):
        results[index] = function(*[column[index] for column in columns])
    return np.reshape(results, shape)


@routine(np.piecewise)
def piecewise(x: Any, condlist: Any, funclist: Any) -> Any:
    x = np.asarray(x)
    conditions = [condition + np.zeros(np.shape(x), bool) for condition in condlist]
    if len(funclist) > len(conditions):
        conditions.append(~np.any(conditions, 0))
    result = np.zeros_like(x)
    for condition, piece in zip(conditions, funclist, strict=True):
        result[condition] = piece(x[condition]) if callable(piece) else piece
    return result


@routine(np.fromfunction)
def fromfunction(function: Callable[..., Any], shape: Any, *, dtype: Any = float) -> Any:
    return function(*np.meshgrid(*[np.arange(count, dtype=dtype) for count in shape], indexing="ij"))


@routine(np.apply_along_axis)
def apply_along_axis(func1d: Callable[..., Any], axis: int, arr: Any) -> Any:
    require(np.ndim(arr) == 2)
    results = np.array([func1d(line) for line in (arr if axis % 2 else np.transpose(arr))])
    return results if axis % 2 else np.transpose(results)


def _best(items: Any, key: Callable[..., Any], is_largest: bool) -> Any:
    best = items[0]
    score = key(best)
    for item in items[1:]:
        own = key(item)
        if own > score if is_largest else own < score:
            best, score = item, own
    return best


@routine(max)
def largest(iterable: Any, /, *, key: Any) -> Any:
    return _best(list(iterable), key, True)


@routine(min)
def least(iterable: Any, /, *, key: Any) -> Any:
    return _best(list(iterable), key, False)


@routine(sorted)
def in_order(iterable: Any, /, *, key: Any, reverse: bool = False) -> Any:
    items = list(iterable)
    keys = np.array([key(item) for item in items])
    require(np.ndim(keys) == 1)
    return [items[index] for index in np.argsort(-keys if reverse else keys, kind="stable")]

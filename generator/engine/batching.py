"""Making one numpy call in place of one for each position, where the function works element by element."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .distributions import ELEMENTWISE_METHODS, standard_name

_NUMBERS = ({int}, {float}, {bool}, {np.float64}, {np.int64}, {np.bool_}, {np.ndarray})
_ELEMENTWISE = (np.clip, np.where, np.isclose, np.round)
# What each of these does to a scalar.
_ON_SCALARS: dict[Any, Callable[..., Any]] = {
    np.all: lambda values: values.astype(bool),
    np.any: lambda values: values.astype(bool),
    np.allclose: np.isclose,
}


def is_elementwise(function: Any) -> bool:
    if isinstance(function, np.ufunc):
        return function.signature is None and function.nout == 1
    is_method = standard_name(getattr(function, "__self__", None)) and function.__name__ in ELEMENTWISE_METHODS
    return bool(is_method) or any(function is known for known in _ELEMENTWISE)


def batch_form(function: Any) -> Callable[..., Any] | None:
    return function if is_elementwise(function) else _ON_SCALARS.get(function)


def stacked(columns: Sequence[Sequence[Any]], scalars_only: bool) -> list[Any] | None:
    """The arguments with a new first axis that runs over the rows, or None if they are not uniform numbers."""
    arrays = []
    for column in columns:
        first = column[0]
        if set(map(type, column)) not in _NUMBERS or (scalars_only and np.ndim(first)):
            return None
        if type(first) is np.ndarray and len({(item.shape, item.dtype) for item in column}) > 1:
            return None
        is_fixed = all(item is first for item in column)
        arrays.append((is_fixed, first if is_fixed else np.array(column)))
    if all(is_fixed for is_fixed, _ in arrays) or any(np.asarray(array).dtype.kind not in "bif" for _, array in arrays):
        return None
    rank = max(np.ndim(column[0]) for column in columns)
    return [
        array if is_fixed else array.reshape(len(array), *[1] * (rank + 1 - array.ndim), *array.shape[1:])
        for is_fixed, array in arrays
    ]


def unstacked(results: Any, count: int, example: Any) -> list[Any] | None:
    """A result for each row, of the same type as the one that a single call gave."""
    if type(results) is not np.ndarray or results.shape != (count, *np.shape(example)):
        return None
    if results.dtype != np.asarray(example).dtype:
        return None
    if type(example) is np.ndarray and not example.ndim:
        return [results[row, ...] for row in range(count)]
    return list(results) if isinstance(example, np.ndarray | np.generic) else list(results.tolist())

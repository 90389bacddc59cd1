"""Making one numpy call in place of one for each position, where the function works element by element."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

_NUMBERS = ({int}, {float}, {bool}, {np.float64}, {np.int64}, {np.bool_}, {np.ndarray})


def batched(
    run_one: Callable[..., Any], run_all: Callable[..., Any], columns: Sequence[Sequence[Any]], scalars_only: bool
) -> list[Any] | None:
    """A result for each row of the columns, or None if they have to be computed one by one."""
    arrays = _stacked(columns, scalars_only)
    if arrays is None:
        return None
    try:
        return _unstacked(run_all(*arrays), len(columns[0]), run_one(*(column[0] for column in columns)))
    except (ValueError, TypeError, ArithmeticError):  # one by one, the rows that raise are found and reported
        return None


def _stacked(columns: Sequence[Sequence[Any]], scalars_only: bool) -> list[Any] | None:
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


def _unstacked(results: Any, count: int, example: Any) -> list[Any] | None:
    """A result for each row, of the same type as the one that a single call gave."""
    if type(results) is not np.ndarray or results.shape != (count, *np.shape(example)):
        return None
    if results.dtype != np.asarray(example).dtype:
        return None
    if type(example) is np.ndarray and not example.ndim:
        return [results[row, ...] for row in range(count)]
    return list(results) if isinstance(example, np.ndarray | np.generic) else list(results.tolist())

"""Telling how large an array would be before it is made, so that a huge one is refused and not allocated."""

from collections.abc import Sequence
from math import prod
from typing import Any

import numpy as np

from .arithmetic import BINARY

_BROADCASTING = {function.__name__ for name, (function, _, _) in BINARY.items() if name != "MatMult"} | {"where"}


def foreseen_size(function: Any, arguments: Sequence[Any]) -> float:
    """The size of the result for the usual ways to make a large array, and otherwise 0."""
    name = getattr(function, "__name__", "")
    arrays = [item for item in arguments if type(item) is np.ndarray]
    counts = [item for item in arguments if isinstance(item, int | np.integer)]
    if name in ("zeros", "ones", "empty"):
        return prod(map(int, counts))
    if name in ("arange", "range") and len(counts) == len(arguments) == 1:
        return int(counts[0])
    if name == "linspace" and len(arguments) > 2 and isinstance(arguments[2], int):
        return arguments[2]
    if name in ("outer", "meshgrid"):
        return prod(array.size for array in arrays)
    if arrays and (name in _BROADCASTING or (isinstance(function, np.ufunc) and function.signature is None)):
        lengths = zip(*((*array.shape[::-1], *[1] * 8) for array in arrays), strict=False)
        return prod(int(max(along)) for along in lengths)
    return 0

"""Polynomials, as arrays of coefficients with the highest power first."""

from typing import Any

import numpy as np

from ..errors import require
from .control_flow import for_loop
from .registry import recipe
from .shaping import concatenate, flip, take
from .terms import Term, array, as_array, length, ndim, number, op

_MOST_WRITTEN_OUT = 12


@recipe(np.polyval)
def polyval(p: Any, x: Any) -> Any:
    is_list = type(p) in (list, tuple)
    require(is_list or ndim(p) == 1)
    x, count = as_array(x), len(p) if is_list else length(p)

    def horner(index: Any, total: Any) -> Any:
        return total * x + (array(p[index]) if is_list else take(p, index))

    total = number(op("where", False, x, False))
    if not is_list and (isinstance(count, Term) or count > _MOST_WRITTEN_OUT):
        return for_loop(1, count, horner, horner(0, total))
    for index in range(count):
        total = horner(index, total)
    return total


@recipe(np.polyder)
def polyder(p: Any, m: int = 1) -> Any:
    require(ndim(p) == 1)
    for _ in range(m):
        p = as_array(p)[:-1] * flip(op("arange", length(p)))[:-1]
    return as_array(p)


@recipe(np.polyint)
def polyint(p: Any) -> Any:
    require(ndim(p) == 1)
    return concatenate([as_array(p) / (flip(op("arange", length(p))) + 1), [0.0]])

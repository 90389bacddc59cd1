"""Differences, integrals, filters and small matrix functions, for the shapes in which they are usually used."""

from typing import Any

import numpy as np

from ..errors import require
from .elementwise import where, xlogy
from .indexing import getitem
from .reductions import accumulate, matmul, mean, sum_
from .registry import once_imported, recipe
from .shaping import concatenate, expand_dims
from .terms import array, as_array, axis_of, cast, length, ndim, op


def _along(a: Any, axis: Any, part: slice) -> Any:
    return getitem(as_array(a), (*[slice(None)] * axis_of(a, axis), part))


@recipe(np.diff)
def diff(a: Any, n: int = 1, axis: Any = -1, prepend: Any = None, append: Any = None) -> Any:
    if prepend is not None or append is not None:
        require(ndim(a) == 1)
        a = concatenate([part for part in (prepend, a, append) if part is not None], None)
    for _ in range(n):
        a = _along(a, axis, slice(1, None)) - _along(a, axis, slice(None, -1))
    return a


def _trapezoids(y: Any, x: Any, dx: Any, axis: Any) -> Any:
    widths = dx if x is None else diff(x, axis=axis if ndim(x) > 1 else 0)
    for _ in range(ndim(y) - 1 - axis_of(y, axis) if ndim(widths) == 1 else 0):
        widths = expand_dims(widths, -1)
    return widths * (_along(y, axis, slice(1, None)) + _along(y, axis, slice(None, -1))) / 2.0


@recipe(np.trapezoid)
def trapezoid(y: Any, x: Any = None, dx: Any = 1.0, axis: Any = -1) -> Any:
    return sum_(_trapezoids(y, x, dx, axis), axis)


def cumulative_trapezoid(y: Any, x: Any = None, dx: Any = 1.0, axis: Any = -1, initial: Any = None) -> Any:
    areas = accumulate("add", _trapezoids(y, x, dx, axis), axis)
    require(initial is None or ndim(y) == 1)
    return areas if initial is None else concatenate([[0.0], areas])


@recipe(np.gradient)
def gradient(f: Any, spacing: Any = 1.0) -> Any:
    require(ndim(f) == 1)
    slopes = diff(f) / (diff(spacing) if ndim(spacing) else spacing)
    share = diff(spacing)[1:] / (diff(spacing)[1:] + diff(spacing)[:-1]) if ndim(spacing) else 0.5
    return concatenate([slopes[:1], share * slopes[:-1] + (1 - share) * slopes[1:], slopes[-1:]])


def _scatter(x: Any, y: Any) -> Any:
    require(ndim(x) == ndim(y) == 1)
    centred = array([cast(x, "f") - mean(x), cast(y, "f") - mean(y)])
    return matmul(centred, np.transpose(centred))


recipe(np.cov)(lambda m, y: _scatter(m, y) / (length(m) - 1))


@recipe(np.corrcoef)
def corrcoef(x: Any, y: Any) -> Any:
    spreads = np.sqrt(diag(_scatter(x, y)))
    return np.clip(_scatter(x, y) / expand_dims(spreads, 1) / spreads, -1, 1)


@recipe(np.diag, view="if it can")
def diag(v: Any) -> Any:
    if ndim(v) == 2:
        places = op("arange", op("minimum", length(v), length(v, 1)))
        return getitem(v, (places, places))
    places = op("arange", length(v))
    return where(op("equal", expand_dims(places, 1), places), v, 0)


recipe(np.trace)(lambda a: sum_(diag(a)))


def entropy(pk: Any, *, base: Any = None) -> Any:
    shares = array(pk) / sum_(pk, 0, keepdims=True)
    return -sum_(xlogy(shares, shares), 0) / (1.0 if base is None else np.log(cast(base, "f")))


@once_imported("scipy.integrate")
def _register_integrals(integrate: Any) -> None:
    recipe(integrate.trapezoid)(trapezoid)
    recipe(integrate.cumulative_trapezoid)(cumulative_trapezoid)


@once_imported("scipy.stats")
def _register_entropy(stats: Any) -> None:
    recipe(stats.entropy)(entropy)

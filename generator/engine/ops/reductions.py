"""Reductions, sorting and products along axes."""

import operator
from collections.abc import Callable
from functools import partial
from math import prod
from typing import Any

import numpy as np

from ..errors import require
from .elementwise import conjugate, imag, isclose, real, where
from .indexing import getitem
from .registry import Method, Operation, define, family, once_imported, operation_of, recipe
from .shaping import as_dtype, atleast_1d, concatenate, expand_dims, full_like, linspace, reshape, size, take
from .terms import (
    Term,
    array,
    assume,
    axis_of,
    cast,
    cond,
    flat,
    has_kind,
    is_complex,
    length,
    ndim,
    number,
    op,
    shape,
)


def _axes(a: Any, axis: Any) -> list[int]:
    given = range(ndim(a)) if axis is None else axis if type(axis) is tuple else [axis]
    return sorted(axis_of(a, item) for item in given)


def reduce(
    name: str, a: Any, axis: Any = None, *, keepdims: bool = False, initial: Any = None, dtype: Any = None
) -> Any:
    require(not has_kind(a, "s"))
    a = as_dtype(a, dtype)
    axes = _axes(a, axis) if keepdims or axis is not None else []
    result = number(a) if name in ("add", "multiply") else array(a)
    if axis is None:
        result, axes_left = flat(result), [0]
        if initial is not None:
            result = concatenate([result, atleast_1d(initial)])
    else:
        require(initial is None)
        axes_left = axes
    for item in reversed(axes_left):
        result = op("reduce", result, options=(name, item))
    for item in axes if keepdims else ():
        result = expand_dims(result, item)
    return result


def accumulate(name: str, a: Any, axis: Any = None) -> Any:
    a = number(a) if name in ("add", "multiply") else a
    return op("accumulate", flat(a) if axis is None else a, options=(name, 0 if axis is None else axis_of(a, axis)))


sum_ = recipe(np.sum)(partial(reduce, "add"))
max_ = recipe(np.max, np.amax)(partial(reduce, "maximum"))
min_ = recipe(np.min, np.amin)(partial(reduce, "minimum"))
recipe(np.prod)(partial(reduce, "multiply"))
recipe(np.cumsum)(partial(accumulate, "add"))
recipe(np.cumprod)(partial(accumulate, "multiply"))
recipe(np.ptp)(lambda a, axis=None: max_(a, axis) - min_(a, axis))


@recipe(np.count_nonzero)
def count_nonzero(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
    return sum_(cast(a, "b"), axis, keepdims=keepdims)


@recipe(np.any, batch=lambda values: values.astype(bool))
def any_(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
    return count_nonzero(a, axis, keepdims=keepdims) > 0


@recipe(np.all, batch=lambda values: values.astype(bool))
def all_(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
    return sum_(~cast(a, "b"), axis, keepdims=keepdims) == 0


@recipe(np.allclose, returns="python", batch=np.isclose)
def allclose(a: Any, b: Any, rtol: Any = 1e-5, atol: Any = 1e-8) -> Any:
    return all_(isclose(a, b, rtol, atol))


def _count(a: Any, axis: Any) -> Any:
    count: Any = 1
    for item in _axes(a, axis):
        count = length(a, item) * count
    return count


@recipe(np.mean)
def mean(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
    return sum_(a, axis, keepdims=keepdims) / _count(a, axis)


def squared(a: Any) -> Any:
    """The square of each element's size."""
    return real(a) * real(a) + imag(a) * imag(a) if is_complex(a) else array(a) * array(a)


@recipe(np.var)
def var(a: Any, axis: Any = None, *, ddof: Any = 0, keepdims: bool = False) -> Any:
    deviations = number(a) - mean(a, axis, keepdims=True)
    return sum_(squared(deviations), axis, keepdims=keepdims) / op("maximum", _count(a, axis) - ddof, 0)


@recipe(np.std)
def std(a: Any, axis: Any = None, *, ddof: Any = 0, keepdims: bool = False) -> Any:
    return np.sqrt(var(a, axis, ddof=ddof, keepdims=keepdims))


@recipe(np.average)
def average(a: Any, axis: Any = None, weights: Any = None) -> Any:
    if weights is None:
        return mean(a, axis)
    require(ndim(a) == ndim(weights))
    return sum_(array(a) * array(weights), axis) / sum_(weights, axis)


@recipe(np.nansum)
def nansum(a: Any, axis: Any = None) -> Any:
    return sum_(where(np.isnan(a), 0, a), axis)


@recipe(np.nanmean)
def nanmean(a: Any, axis: Any = None) -> Any:
    return nansum(a, axis) / sum_(~np.isnan(a), axis)


def _nan_extreme(extreme: Callable[..., Any], neutral: float, a: Any, axis: Any = None) -> Any:
    if not has_kind(a, "f"):
        return extreme(a, axis)
    return where(all_(np.isnan(a), axis), np.nan, extreme(where(np.isnan(a), neutral, a), axis))


nanmax = recipe(np.nanmax)(partial(_nan_extreme, max_, -np.inf))
nanmin = recipe(np.nanmin)(partial(_nan_extreme, min_, np.inf))


@recipe(np.argmax)
def argmax(a: Any, axis: Any = None) -> Any:
    require(not has_kind(a, "s"))
    return op("argmax", flat(a) if axis is None else a, options=(0 if axis is None else axis_of(a, axis),))


recipe(np.argmin)(lambda a, axis=None: argmax(-number(a), axis))


def _order(name: str, a: Any, axis: Any = -1, kind: Any = None, *, stable: Any = None) -> Any:
    return op(name, flat(a) if axis is None else a, options=(0 if axis is None else axis_of(a, axis),))


sort = recipe(np.sort)(partial(_order, "sort"))


@recipe(np.argsort)
def argsort(a: Any, axis: Any = -1, kind: Any = None, *, stable: Any = None) -> Any:
    if not (kind in ("stable", "mergesort") or stable is True):
        # numpy's default leaves equal elements in an order that depends on the processor.
        ordered = np.moveaxis(sort(a, axis), axis or 0, 0)
        assume(ordered[:-1] < ordered[1:])
    return _order("argsort", a, axis)


@recipe(np.quantile)
def quantile(a: Any, q: Any, axis: Any = None) -> Any:
    require(axis is None or ndim(q) == 0 or axis_of(a, axis) == 0)
    ordered, axis = sort(cast(a, "f"), axis), axis or 0
    last = length(ordered, axis) - 1
    position = cast(q, "f") * last
    below = cast(np.floor(position), "i")
    low, high = take(ordered, below, axis), take(ordered, np.minimum(below + 1, last), axis)
    share = position - below
    for _ in range(ndim(low) - ndim(q) if ndim(q) else 0):
        share = expand_dims(share, -1)
    between = where(share >= 0.5, high - (high - low) * (1 - share), low + (high - low) * share)
    return where(np.isnan(take(ordered, -1, axis)), np.nan, between)


recipe(np.percentile)(lambda a, q, axis=None: quantile(a, array(q) / 100, axis))


@recipe(np.median)
def median(a: Any, axis: Any = None) -> Any:
    ordered, axis = sort(cast(a, "f"), axis), axis or 0
    count = length(ordered, axis)

    def middle() -> Any:
        between = (take(ordered, (count - 1) // 2, axis) + take(ordered, count // 2, axis)) / 2
        return where(np.isnan(take(ordered, -1, axis)), np.nan, between)

    return cond(count > 0, middle, lambda: sum_(ordered, axis) * np.nan)


def logsumexp(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
    peaks = [max_(cast(a, "f"), axis, keepdims=keep) for keep in (True, keepdims)]
    shift, result_shift = (where(np.isfinite(peak), peak, 0.0) for peak in peaks)
    return np.log(sum_(np.exp(array(a) - shift), axis, keepdims=keepdims)) + result_shift


def softmax(x: Any, axis: Any = None) -> Any:
    weights = np.exp(array(x) - max_(x, axis, keepdims=True))
    return weights / sum_(weights, axis, keepdims=True)


@recipe(np.matmul, operator.matmul, size=lambda a, b, **_: prod(np.shape(a)[:-1]) * prod(np.shape(b)[1:][-1:]))
def matmul(a: Any, b: Any) -> Any:
    require(ndim(a) and ndim(b) and not (has_kind(a, "b") and has_kind(b, "b")))
    if max(ndim(a), ndim(b)) > 2:
        assume(length(a, -1) == length(b, -min(ndim(b), 2)))
        if ndim(b) == 1:
            return sum_(op("multiply", a, b), -1)
        return sum_(expand_dims(a, -1) * (expand_dims(b, -3) if ndim(a) > 1 else array(b)), -2)
    product = op("matmul", a if ndim(a) == 2 else expand_dims(a, 0), b if ndim(b) == 2 else expand_dims(b, 1))
    return getitem(product, tuple(slice(None) if ndim(side) == 2 else 0 for side in (a, b)))


@recipe(np.dot)
def dot(a: Any, b: Any) -> Any:
    require(ndim(a) < 2 or ndim(b) < 3)
    return matmul(a, b) if ndim(a) and ndim(b) else op("multiply", a, b)


recipe(np.vdot)(lambda a, b: matmul(conjugate(flat(a)), flat(b)))
recipe(np.outer, size=lambda a, b: np.size(a) * np.size(b))(lambda a, b: expand_dims(flat(a), 1) * flat(b))


@recipe(np.searchsorted)
def searchsorted(a: Any, v: Any, side: str = "left") -> Any:
    require(not has_kind(a, "s") and not has_kind(v, "s") and ndim(a) == 1)
    return op("searchsorted", a, v, options=(side,))


@recipe(np.digitize)
def digitize(x: Any, bins: Any, right: bool = False) -> Any:
    bins, side = flat(bins), "left" if right else "right"
    rises = all_(bins[:-1] <= bins[1:])
    assume(rises | all_(bins[:-1] >= bins[1:]))
    return cond(rises, lambda: searchsorted(bins, x, side), lambda: length(bins) - searchsorted(bins[::-1], x, side))


recipe(np.inner)(lambda a, b: dot(a, np.transpose(b)) if ndim(b) < 3 else require(False))


@recipe(np.interp)
def interp(x: Any, xp: Any, fp: Any, left: Any = None, right: Any = None) -> Any:
    require(ndim(xp) == ndim(fp) == 1)
    result = op("interp", x, xp, fp)
    result = result if left is None else where(array(x) < take(xp, 0), left, result)
    return result if right is None else where(array(x) > take(xp, -1), right, result)


@recipe(np.bincount)
def bincount(x: Any, weights: Any = None, minlength: Any = 0) -> Any:
    count = op("maximum", max_(x, initial=-1) + 1, minlength)
    totals = op("bincount", number(x), full_like(x, 1.0, float) if weights is None else weights, count)
    return cast(totals, "i") if weights is None else totals


@recipe(np.histogram)
def histogram(a: Any, bins: Any = 10, range: Any = None, density: Any = None, weights: Any = None) -> tuple[Any, Any]:
    require(not has_kind(bins, "s") and not isinstance(density, Term))
    values, edges = flat(a), array(bins)
    if ndim(bins) == 0:
        low, high = (min_(values), max_(values)) if range is None else range
        padding = where(op("equal", low, high), 0.5, 0.0)
        edges = linspace(low - padding, high + padding, bins + 1)
    count = size(edges) - 1
    ends = edges
    if may_be_empty := ndim(bins) > 0 and isinstance(count, Term):  # numpy takes no edges for no bins
        count, ends = np.maximum(count, 0), np.concatenate([edges[:1], edges[-1:], [np.nan, np.nan]])[:2]
    inside = (values >= take(ends, 0)) & (values <= take(ends, -1))
    places = where(inside, np.minimum(searchsorted(edges, values, "right") - 1, count - 1), 0)
    shares = where(inside, 1.0 if weights is None else flat(weights), 0.0)
    totals = (
        op("bincount", np.maximum(places, 0), shares, count + 1)[:count]
        if may_be_empty
        else op("bincount", places, shares, count)
    )
    if density:
        return totals / (edges[1:] - edges[:-1]) / sum_(totals), edges
    return totals if weights is not None and has_kind(weights, "f") else cast(totals, "i"), edges


@family
def _ufunc_method(method: Any) -> Operation | None:
    """`np.maximum.accumulate`, `np.subtract.outer` and the like."""
    ufunc, name = method.__self__, method.__name__
    operation = operation_of(ufunc) if isinstance(ufunc, np.ufunc) else None
    if operation is None or (body := operation.recipe) is None:
        return None
    if name == "outer":
        return Operation(
            lambda a, b: body(reshape(a, (*shape(a), *[1] * ndim(b))), array(b)),
            size=lambda a, b, **_: np.size(a) * np.size(b),
        )
    if ufunc in (np.add, np.multiply, np.maximum, np.minimum) and name in ("reduce", "accumulate"):
        return Operation(lambda a, axis=0: (reduce if name == "reduce" else accumulate)(ufunc.__name__, a, axis))
    return None


@once_imported("scipy.special")
def _register(special: Any) -> None:
    recipe(special.logsumexp)(logsumexp)
    recipe(special.softmax)(softmax)


for _function in (
    *(np.sum, np.mean, np.var, np.std, np.min, np.max, np.prod, np.any, np.all, np.cumsum, np.cumprod, np.dot),
    *(np.argmax, np.argmin, np.argsort, np.searchsorted, np.clip, np.round, np.nonzero),
):
    define(Method(_function.__name__), recipe=(operation_of(_function) or Operation()).recipe)

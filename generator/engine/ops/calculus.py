"""Differences, integrals, filters and small matrix functions, for the shapes in which they are usually used."""

from typing import Any

import numpy as np

from ..errors import require
from .elementwise import where
from .indexing import getitem
from .reductions import accumulate, matmul, mean, sum_
from .registry import once_imported, recipe
from .shaping import concatenate, expand_dims, full, reshape, take
from .terms import array, as_array, assume, axis_of, cast, length, ndim, op, shape, type_of, whole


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


def simpson(y: Any, x: Any = None, *, dx: Any = 1.0) -> Any:
    """A parabola over each pair of intervals. One that is left over has the parabola through the last three points."""
    require(ndim(y) and (x is None or ndim(x) == 1))
    y, count = cast(y, "f"), length(y, -1)
    assume(count > 2)
    widths = full(count - 1, 1.0) if x is None else diff(cast(x, "f"))
    starts = 2 * op("arange", (count - 1) // 2)
    left, right = take(widths, starts), take(widths, starts + 1)
    first, middle, last = (take(y, starts + offset, -1) for offset in range(3))
    both = left + right
    pairs = both / 6 * (first * (2 - right / left) + middle * both * both / (left * right) + last * (2 - left / right))
    g, h = widths[-2], widths[-1]
    rest = y[..., -1] * (2 * h + 3 * g) / (g + h) + y[..., -2] * (h + 3 * g) / g - y[..., -3] * h * h / (g * (g + h))
    total = sum_(pairs, -1) + where(count % 2 == 0, h / 6 * rest, 0.0)
    return op("approximate", total * dx if x is None else total)


@recipe(np.gradient)
def gradient(f: Any, *spacings: Any, axis: int | None = None) -> Any:
    require(ndim(f) > 0 and (axis is None or type(axis) is int))
    axes = list(range(ndim(f))) if axis is None else [axis % ndim(f)]
    require(len(spacings) in (0, len(axes)) or (len(spacings) == 1 and not ndim(spacings[0])))
    spacings = spacings if len(spacings) == len(axes) else (spacings or (1.0,)) * len(axes)
    found = tuple(
        np.swapaxes(_slope(np.swapaxes(f, along, -1), spacing), along, -1)
        for along, spacing in zip(axes, spacings, strict=True)
    )
    return found if len(found) > 1 else found[0]


def _slope(f: Any, spacing: Any) -> Any:
    """Along the last axis."""
    slopes = diff(f) / (diff(spacing) if ndim(spacing) else spacing)
    if ndim(spacing):
        share = diff(spacing)[1:] / (diff(spacing)[1:] + diff(spacing)[:-1])
        inner = share * slopes[..., :-1] + (1 - share) * slopes[..., 1:]
    else:
        inner = (f[..., 2:] - f[..., :-2]) / (2.0 * spacing)  # which is finite at a pole
    return concatenate([slopes[..., :1], inner, slopes[..., -1:]], -1)


def scatter(x: Any, y: Any, rowvar: bool) -> tuple[Any, Any]:
    """The sums of products about the means, and the number of observations: of two vectors, or of a matrix's rows."""
    require(ndim(x) == 2 if y is None else ndim(x) == ndim(y) == 1)
    rows = array([cast(x, "f"), cast(y, "f")]) if y is not None else cast(x if rowvar else np.transpose(x), "f")
    require(type(length(rows)) is int and length(rows) > 1)  # of one variable, numpy gives a bare number
    centred = rows - expand_dims(mean(rows, 1), 1)
    return matmul(centred, np.transpose(centred)), length(rows, 1)


@recipe(np.cov)
def cov(m: Any, y: Any = None, rowvar: bool = True, bias: bool = False, ddof: int | None = None) -> Any:
    sums, count = scatter(m, y, rowvar)
    return sums / np.maximum(count - (int(not bias) if ddof is None else ddof), 0)


@recipe(np.corrcoef)
def corrcoef(x: Any, y: Any = None, rowvar: bool = True) -> Any:
    sums = scatter(x, y, rowvar)[0]
    spreads = np.sqrt(diag(sums))
    return np.clip(sums / expand_dims(spreads, 1) / spreads, -1, 1)


@recipe(np.diag, view="if it can", size=lambda v, k=0: (np.size(v) + abs(k)) ** 2 if np.ndim(v) == 1 else 0)
def diag(v: Any, k: Any = 0) -> Any:
    require(ndim(v) in (1, 2) and ndim(k) == 0)
    down, across = op("maximum", -whole(k), 0), op("maximum", whole(k), 0)
    if ndim(v) == 2:
        places = op("arange", op("minimum", length(v) - down, length(v, 1) - across))
        return getitem(as_array(v), (places + down, places + across))
    places = op("arange", length(v) + down + across)
    entries = concatenate([full(across, False), v, full(down, False)])
    return where(op("equal", expand_dims(places + k, 1), places), entries, False)


@recipe(np.kron, size=lambda a, b: np.size(a) * np.size(b))
def kron(a: Any, b: Any) -> Any:
    require(ndim(a) == ndim(b))
    left = reshape(a, [each for count in shape(a) for each in (count, 1)])
    right = reshape(b, [each for count in shape(b) for each in (1, count)])
    return reshape(left * right, [first * second for first, second in zip(shape(a), shape(b), strict=True)])


@recipe(np.cross)
def cross(a: Any, b: Any) -> Any:
    require(ndim(a) and ndim(b) and type_of(array(a)).shape[-1] == type_of(array(b)).shape[-1] == 3)
    following, last = [1, 2, 0], [2, 0, 1]
    return take(a, following, -1) * take(b, last, -1) - take(a, last, -1) * take(b, following, -1)


@recipe(np.unwrap)
def unwrap(p: Any) -> Any:
    require(ndim(p) == 1)
    angles = cast(p, "f")
    steps = diff(angles)
    wrapped = (steps + np.pi) % (2 * np.pi) - np.pi
    jumps = where(abs(steps) < np.pi, 0.0, where((wrapped == -np.pi) & (steps > 0), np.pi, wrapped) - steps)
    return concatenate([angles[:1], angles[1:] + accumulate("add", jumps)])


recipe(np.trace)(lambda a: sum_(diag(a)))


@once_imported("scipy.integrate")
def _register_integrals(integrate: Any) -> None:
    recipe(integrate.simpson)(simpson)
    recipe(integrate.trapezoid)(trapezoid)
    recipe(integrate.cumulative_trapezoid)(cumulative_trapezoid)

"""Making arrays, and changing their shape."""

from functools import reduce
from math import prod
from operator import mul
from typing import Any

import numpy as np

from ..errors import require
from .elementwise import where
from .registry import Method, recipe
from .terms import (
    Term,
    array,
    as_array,
    assume,
    axis_of,
    cast,
    flat,
    has_kind,
    kind,
    kinds_of,
    length,
    ndim,
    op,
    shape,
    whole,
)


def _size_of_shape(shape: Any = (), *_: Any, **__: Any) -> float:
    lengths = shape if isinstance(shape, list | tuple) else [shape]
    return prod(int(count) for count in lengths if isinstance(count, int | np.integer))


recipe(np.shape, returns="python")(shape)
recipe(np.ravel, Method("ravel"), view="if it can")(flat)
recipe(Method("flatten"))(flat)


@recipe(np.size, returns="python")
def size(a: Any, axis: Any = None) -> Any:
    return length(a, axis) if axis is not None else reduce(mul, shape(a)) if ndim(a) else 1


_DTYPE_NAMES = {*np.sctypeDict, *np.typecodes["All"], "i8", "f8", "c16"}  # pandas has more, such as "category"


@recipe(np.array, np.copy, np.astype, Method("astype"))
def as_dtype(value: Any, dtype: Any = None, *, copy: Any = None) -> Any:
    if dtype is None:
        return as_array(value)
    require(isinstance(dtype, type | str | np.dtype), "the page needs a fixed dtype")
    require(not isinstance(dtype, str) or dtype in _DTYPE_NAMES, "the page computes only in numpy's 64 bits")
    require(np.dtype(dtype) in (np.bool_, np.int64, np.float64, np.complex128), "the page computes only in 64 bits")
    return cast(value, np.dtype(dtype).kind)


recipe(np.asarray, np.asanyarray, np.ascontiguousarray, Method("to_numpy"), view="if it can")(as_dtype)


recipe(np.float64)(lambda x: cast(x, "f"))
recipe(np.int64)(lambda x: cast(x, "i"))


def _dimensions(given: Any) -> tuple[Any, ...]:
    if isinstance(given, list | tuple):
        return tuple(map(whole, given))
    require(ndim(given) == 0)
    return (whole(given),)


@recipe(np.reshape, Method("reshape"), view="if it can")
def reshape(a: Any, shape: Any, *more: Any) -> Any:
    return op("reshape", a, *_dimensions(shape), *_dimensions(more))


@recipe(np.broadcast_to, view="always")
def broadcast_to(value: Any, shape: Any) -> Any:
    return op("broadcast", value, *_dimensions(shape))


@recipe(np.broadcast_arrays)
def broadcast_arrays(*arrays: Any) -> tuple[Any, ...]:
    everywhere = reduce(np.bitwise_or, (op("equal", item, item) for item in arrays)) | True
    return tuple(where(everywhere, item, item) for item in arrays)


@recipe(np.full, size=_size_of_shape)
def full(shape: Any, fill_value: Any, dtype: Any = None) -> Any:
    return broadcast_to(as_dtype(fill_value, dtype), shape)


@recipe(np.full_like)
def full_like(a: Any, fill_value: Any, dtype: Any = None) -> Any:
    return full(shape(a), cast(fill_value, kind(a)) if dtype is None else fill_value, dtype)


_FILLED: list[tuple[Any, Any, int]] = [
    (np.zeros, np.zeros_like, 0),
    (np.ones, np.ones_like, 1),
    (np.empty, np.empty_like, 0),
]
for _make, _make_like, _fill in _FILLED:
    recipe(_make, size=_size_of_shape)(lambda shape, dtype=float, *, fill=_fill: full(shape, fill, dtype))
    recipe(_make_like)(lambda a, dtype=None, *, fill=_fill: full_like(a, fill, dtype))


@recipe(np.eye, size=lambda N, M=None, *_, **__: _size_of_shape((N, N if M is None else M)))
def eye(N: Any, M: Any = None, k: Any = 0, dtype: Any = float) -> Any:
    rows, columns = op("arange", whole(N)), op("arange", whole(N if M is None else M))
    return as_dtype(op("equal", expand_dims(rows, 1) + k, columns), dtype)


recipe(np.identity, size=lambda n, *_, **__: _size_of_shape((n, n)))(lambda n, dtype=float: eye(n, dtype=dtype))


def _count(start: Any = 0, stop: Any = None, step: Any = 1, *_: Any, **__: Any) -> float:
    start, stop = (0, start) if stop is None else (start, stop)
    return (stop - start) / step if step and all(isinstance(end, int | float) for end in (start, stop, step)) else 0


@recipe(np.arange, size=_count)
def arange(start: Any, stop: Any = None, step: Any = 1, dtype: Any = None) -> Any:
    if stop is None:
        start, stop = 0, start
    count = cast(np.ceil(op("divide", op("subtract", stop, start), step)), "i")
    values = start + op("arange", count) * ((start + step) - start)
    return as_dtype(cast(values, "f") if "f" in kinds_of(stop) and has_kind(stop, "f") else values, dtype)


@recipe(np.linspace, size=lambda start=0, stop=0, num=50, *_, **__: _size_of_shape(num))
def linspace(start: Any, stop: Any, num: Any = 50, endpoint: bool = True) -> Any:
    require(ndim(start) == ndim(stop) == 0)
    steps = op("arange", whole(num))
    values = steps * (op("subtract", stop, start) / op("maximum", num - 1 if endpoint else num, 1)) + start
    return where((steps == num - 1) & (steps > 0), stop, values) if endpoint else values


@recipe(np.logspace)
def logspace(start: Any, stop: Any, num: Any = 50, endpoint: bool = True, base: Any = 10.0) -> Any:
    return op("power", base, linspace(start, stop, num, endpoint))


@recipe(np.geomspace)
def geomspace(start: Any, stop: Any, num: Any = 50) -> Any:
    steps = op("arange", num)
    first, last = cast(start, "f"), cast(stop, "f")
    assume(first * last > 0)
    between = np.sign(first) * logspace(np.log10(abs(first)), np.log10(abs(last)), num)
    return where(steps == 0, start, where(steps == num - 1, stop, between))


@recipe(np.squeeze, Method("squeeze"), view="always")
def squeeze(a: Any) -> Any:
    for count in (count for count in shape(a) if isinstance(count, Term)):
        assume(count != 1)
    return reshape(a, [count for count in shape(a) if isinstance(count, Term) or count != 1])


@recipe(np.expand_dims, view="always")
def expand_dims(a: Any, axis: Any) -> Any:
    return op("expand", a, options=(axis_of(a, axis, added=1),))


@recipe(np.atleast_1d, view="always")
def atleast_1d(a: Any) -> Any:
    return array(a) if ndim(a) else expand_dims(a, 0)


@recipe(np.atleast_2d, view="always")
def atleast_2d(a: Any) -> Any:
    return array(a) if ndim(a) > 1 else expand_dims(atleast_1d(a), 0)


@recipe(np.transpose, Method("transpose"), view="always")
def transpose(a: Any, axes: Any = None, *more: Any) -> Any:
    order = reversed(range(ndim(a))) if axes is None else (*(axes if type(axes) in (list, tuple) else [axes]), *more)
    axes = [axis_of(a, axis) for axis in order]
    require(sorted(axes) == list(range(ndim(a))))
    return op("transpose", a, options=(axes,))


@recipe(np.moveaxis, view="always")
def moveaxis(a: Any, source: Any, destination: Any) -> Any:
    order = [axis for axis in range(ndim(a)) if axis != axis_of(a, source)]
    order.insert(axis_of(a, destination), axis_of(a, source))
    return transpose(a, order)


@recipe(np.swapaxes, Method("swapaxes"), view="always")
def swapaxes(a: Any, axis1: Any, axis2: Any) -> Any:
    first, second = axis_of(a, axis1), axis_of(a, axis2)
    return transpose(a, [{first: second, second: first}.get(axis, axis) for axis in range(ndim(a))])


def _above_diagonal(m: Any) -> Any:
    require(ndim(m) >= 2)
    return op("arange", length(m, -1)) - expand_dims(op("arange", length(m, -2)), 1)


@recipe(np.triu)
def triu(m: Any, k: Any = 0) -> Any:
    return where(_above_diagonal(m) >= k, m, False)


@recipe(np.tril)
def tril(m: Any, k: Any = 0) -> Any:
    return where(_above_diagonal(m) <= k, m, False)


@recipe(np.concatenate)
def concatenate(arrays: Any, axis: Any = 0) -> Any:
    require(type(arrays) in (list, tuple) and len({has_kind(item, "s") for item in arrays}) == 1)
    if axis is None:
        arrays, axis = list(map(flat, arrays)), 0
    return op("concatenate", *arrays, options=(axis_of(arrays[0], axis),))


@recipe(np.stack)
def stack(arrays: Any, axis: Any = 0) -> Any:
    return moveaxis(array(arrays), 0, axis) if axis != 0 else as_array(arrays)


@recipe(np.hstack)
def hstack(arrays: Any) -> Any:
    require(type(arrays) in (list, tuple) and arrays)
    return concatenate(list(map(atleast_1d, arrays)), int(ndim(arrays[0]) > 1))


@recipe(np.vstack)
def vstack(arrays: Any) -> Any:
    if isinstance(arrays, Term):
        require(ndim(arrays) == 2)
        return as_array(arrays)
    return concatenate(list(map(atleast_2d, arrays)))


recipe(np.append)(lambda arr, values, axis=None: concatenate([arr, values], axis))
recipe(np.column_stack)(lambda arrays: concatenate([a if ndim(a) > 1 else expand_dims(a, 1) for a in arrays], 1))


@recipe(np.insert)
def insert(arr: Any, obj: Any, values: Any) -> Any:
    require(ndim(obj) == 0 and isinstance(arr, Term))
    return concatenate([flat(arr)[:obj], cast(values, kind(arr)), flat(arr)[obj:]], None)


@recipe(np.meshgrid, size=lambda *axes, **_: prod(map(np.size, axes)))
def meshgrid(*axes: Any, indexing: str = "xy") -> tuple[Any, ...]:
    order = [1, 0, *range(2, len(axes))] if indexing == "xy" and len(axes) > 1 else list(range(len(axes)))
    dimensions = [length(axes[axis]) for axis in order]
    return tuple(
        broadcast_to(reshape(values, [-1 if axis == own else 1 for axis in order]), dimensions)
        for own, values in enumerate(axes)
    )


@recipe(np.take, Method("take"))
def take(a: Any, indices: Any, axis: Any = None) -> Any:
    return op(
        "take", flat(a) if axis is None else a, whole(indices), options=(0 if axis is None else axis_of(a, axis),)
    )


@recipe(
    np.repeat,
    Method("repeat"),
    size=lambda a, repeats, axis=None: np.size(a) * float(np.sum(repeats)) / max(np.size(repeats), 1),
)
def repeat(a: Any, repeats: Any, axis: Any = None) -> Any:
    count = size(a, axis)
    if ndim(repeats) == 0:
        return take(a, op("arange", count * repeats) // repeats, axis)
    return take(a, op("repeat", broadcast_to(repeats, count)), axis)


@recipe(np.tile, size=lambda A, reps: np.size(A) * prod(np.ravel(reps).tolist()))
def tile(a: Any, reps: Any) -> Any:
    require(ndim(a) <= 1 and ndim(reps) == 0)
    return take(a, op("arange", size(a) * reps) % size(a))


@recipe(np.roll)
def roll(a: Any, shift: Any, axis: Any = None) -> Any:
    if type(axis) is tuple and type(shift) is tuple and len(axis) == len(shift):
        return reduce(lambda rolled, pair: roll(rolled, *pair), zip(shift, axis, strict=True), a)
    require(ndim(shift) == 0 and (axis is not None or ndim(a) == 1))
    return take(a, (op("arange", size(a, axis)) - shift) % size(a, axis), axis)


@recipe(np.flip, view="always")
def flip(m: Any, axis: Any = None) -> Any:
    for turned in range(ndim(m)) if axis is None else [axis]:
        m = take(m, length(m, turned) - 1 - op("arange", length(m, turned)), turned)
    return m


def extended(a: Any, axis: int, before: Any, after: Any, mode: str = "constant", fill: Any = False) -> Any:
    """Padded along one axis as by `np.pad`, or cut short at an end whose width is negative."""
    count = length(a, axis)
    places = op("arange", before + count + after) - before
    if mode == "wrap":
        return take(a, places % count, axis)
    if mode in ("symmetric", "reflect"):
        period = 2 * count if mode == "symmetric" else op("maximum", 2 * count - 2, 1)
        places = places % period
        return take(a, np.minimum(places, period - (mode == "symmetric") - places), axis)
    require(mode in ("edge", "constant") and ndim(fill) == 0)
    clamped = take(a, np.clip(places, 0, count - 1), axis)
    is_inside = reshape((places >= 0) & (places < count), (length(places), *[1] * (ndim(a) - 1 - axis)))
    if mode == "edge" or (not isinstance(is_inside, Term) and is_inside.all()):
        return clamped
    return where(is_inside, clamped, cast(fill, kind(a)))


@recipe(np.pad, size=lambda array, pad_width, *_, **__: prod(n + 2 * int(np.min(pad_width)) for n in np.shape(array)))
def pad(array: Any, pad_width: Any, mode: str = "constant", *, constant_values: Any = 0) -> Any:
    widths = broadcast_to(whole(pad_width), (ndim(array), 2))
    assume(widths >= 0)
    for axis in range(ndim(array)):
        array = extended(array, axis, widths[axis, 0], widths[axis, 1], mode, constant_values)
    return array


@recipe(np.vander, size=lambda x, N=None, *_, **__: np.size(x) * (N or np.size(x)))
def vander(x: Any, N: Any = None, increasing: bool = False) -> Any:
    require(ndim(x) == 1)
    degrees = op("arange", length(x) if N is None else whole(N))
    return op("power", expand_dims(x, 1), degrees if increasing else flip(degrees))

"""Making arrays, and changing their shape."""

from functools import reduce
from operator import mul
from typing import Any

import numpy as np

from .elementwise import where
from .terms import Term, array, axis_of, cast, flat, kind, length, ndim, op, recipe, require, shape

recipe("np.shape")(shape)
recipe("np.ravel")(flat)


@recipe("np.size")
def size(a: Any, axis: Any = None) -> Any:
    return length(a, axis) if axis is not None else reduce(mul, shape(a)) if ndim(a) else 1


@recipe("np.array", "np.asarray", "np.asanyarray", "np.copy", "np.astype")
def as_dtype(value: Any, dtype: Any = None, *, copy: Any = None) -> Any:
    if dtype is None:
        return array(value)
    require(np.dtype(dtype) in (np.bool_, np.int64, np.float64))
    return cast(value, np.dtype(dtype).kind)


recipe("np.float64")(lambda x: cast(x, "f"))
recipe("np.int64")(lambda x: cast(x, "i"))


def _dimensions(given: Any) -> tuple[Any, ...]:
    if isinstance(given, list | tuple):
        return tuple(given)
    require(ndim(given) == 0)
    return (given,)


@recipe("np.reshape")
def reshape(a: Any, shape: Any, *more: Any) -> Any:
    return op("reshape", a, *_dimensions(shape), *more)


@recipe("np.broadcast_to")
def broadcast_to(value: Any, shape: Any) -> Any:
    return op("broadcast", value, *_dimensions(shape))


@recipe("np.broadcast_arrays")
def broadcast_arrays(*arrays: Any) -> tuple[Any, ...]:
    everywhere = reduce(np.bitwise_or, (op("equal", item, item) for item in arrays)) | True
    return tuple(where(everywhere, item, item) for item in arrays)


@recipe("np.full")
def full(shape: Any, fill_value: Any, dtype: Any = None) -> Any:
    return broadcast_to(as_dtype(fill_value, dtype), shape)


@recipe("np.full_like")
def full_like(a: Any, fill_value: Any, dtype: Any = None) -> Any:
    return full(shape(a), cast(fill_value, kind(a)) if dtype is None else fill_value, dtype)


for _name, _fill in (("zeros", 0), ("ones", 1), ("empty", 0)):
    recipe(f"np.{_name}")(lambda shape, dtype=float, fill=_fill: full(shape, fill, dtype))
    recipe(f"np.{_name}_like")(lambda a, dtype=None, fill=_fill: full_like(a, fill, dtype))


@recipe("np.arange", "builtins.range")
def arange(start: Any, stop: Any = None, step: Any = 1, dtype: Any = None) -> Any:
    if stop is None:
        start, stop = 0, start
    count = cast(np.ceil(op("divide", op("subtract", stop, start), step)), "i")
    values = start + op("arange", count) * ((start + step) - start)
    return as_dtype(cast(values, "f") if kind(stop) == "f" else values, dtype)


@recipe("np.linspace")
def linspace(start: Any, stop: Any, num: Any = 50, endpoint: bool = True) -> Any:
    require(ndim(start) == ndim(stop) == 0)
    steps = op("arange", num)
    values = steps * (op("subtract", stop, start) / op("maximum", num - 1 if endpoint else num, 1)) + start
    return where((steps == num - 1) & (steps > 0), stop, values) if endpoint else values


@recipe("np.logspace")
def logspace(start: Any, stop: Any, num: Any = 50, endpoint: bool = True, base: Any = 10.0) -> Any:
    return op("power", base, linspace(start, stop, num, endpoint))


@recipe("np.geomspace")
def geomspace(start: Any, stop: Any, num: Any = 50) -> Any:
    steps = op("arange", num)
    between = logspace(np.log10(cast(start, "f")), np.log10(cast(stop, "f")), num)
    return where(steps == 0, start, where(steps == num - 1, stop, between))


@recipe("np.squeeze")
def squeeze(a: Any) -> Any:
    require(not any(isinstance(count, Term) for count in shape(a)))
    return reshape(a, [count for count in shape(a) if count != 1])


@recipe("np.expand_dims")
def expand_dims(a: Any, axis: Any) -> Any:
    return op("expand", a, options=(axis_of(a, axis, added=1),))


@recipe("np.atleast_1d")
def atleast_1d(a: Any) -> Any:
    return array(a) if ndim(a) else expand_dims(a, 0)


@recipe("np.atleast_2d")
def atleast_2d(a: Any) -> Any:
    return array(a) if ndim(a) > 1 else expand_dims(atleast_1d(a), 0)


@recipe("np.transpose")
def transpose(a: Any, axes: Any = None, *more: Any) -> Any:
    order = reversed(range(ndim(a))) if axes is None else (*_dimensions(axes), *more)
    return op("transpose", a, options=([axis_of(a, axis) for axis in order],))


@recipe("np.moveaxis")
def moveaxis(a: Any, source: Any, destination: Any) -> Any:
    order = [axis for axis in range(ndim(a)) if axis != axis_of(a, source)]
    order.insert(axis_of(a, destination), axis_of(a, source))
    return transpose(a, order)


@recipe("np.concatenate")
def concatenate(arrays: Any, axis: Any = 0) -> Any:
    require(not isinstance(arrays, Term) and len({kind(item) == "s" for item in arrays}) == 1)
    if axis is None:
        arrays, axis = list(map(flat, arrays)), 0
    return op("concatenate", *arrays, options=(axis_of(arrays[0], axis),))


@recipe("np.stack")
def stack(arrays: Any, axis: Any = 0) -> Any:
    return concatenate([expand_dims(item, axis) for item in arrays], axis)


@recipe("np.hstack")
def hstack(arrays: Any) -> Any:
    return concatenate(list(map(atleast_1d, arrays)), int(ndim(arrays[0]) > 1))


recipe("np.vstack")(lambda arrays: concatenate(list(map(atleast_2d, arrays))))
recipe("np.append")(lambda arr, values, axis=None: concatenate([arr, values], axis))
recipe("np.column_stack")(lambda arrays: concatenate([a if ndim(a) > 1 else expand_dims(a, 1) for a in arrays], 1))


@recipe("np.insert")
def insert(arr: Any, obj: Any, values: Any) -> Any:
    require(ndim(obj) == 0 and isinstance(arr, Term))
    return concatenate([flat(arr)[:obj], cast(values, kind(arr)), flat(arr)[obj:]], None)


@recipe("np.pad")
def pad(values: Any, pad_width: Any, *, constant_values: Any = 0) -> Any:
    require(ndim(values) == 1 and ndim(constant_values) == 0)
    before, after = pad_width if type(pad_width) is tuple else (pad_width, pad_width)
    filler = cast(constant_values, kind(values))
    return concatenate([full(before, filler), values, full(after, filler)])


@recipe("np.meshgrid")
def meshgrid(*axes: Any, indexing: str = "xy") -> tuple[Any, ...]:
    order = [1, 0, *range(2, len(axes))] if indexing == "xy" and len(axes) > 1 else list(range(len(axes)))
    dimensions = [length(axes[axis]) for axis in order]
    return tuple(
        broadcast_to(reshape(values, [-1 if axis == own else 1 for axis in order]), dimensions)
        for own, values in enumerate(axes)
    )


@recipe("np.take")
def take(a: Any, indices: Any, axis: Any = None) -> Any:
    require(kind(indices) == "i")
    return op("take", flat(a) if axis is None else a, indices, options=(0 if axis is None else axis_of(a, axis),))


@recipe("np.repeat")
def repeat(a: Any, repeats: Any, axis: Any = None) -> Any:
    count = size(a, axis)
    if ndim(repeats) == 0:
        return take(a, op("arange", count * repeats) // repeats, axis)
    return take(a, op("repeat", broadcast_to(repeats, count)), axis)


@recipe("np.tile")
def tile(a: Any, reps: Any) -> Any:
    require(ndim(a) <= 1 and ndim(reps) == 0)
    return take(a, op("arange", size(a) * reps) % size(a))


@recipe("np.roll")
def roll(a: Any, shift: Any, axis: Any = None) -> Any:
    require(ndim(shift) == 0 and (axis is not None or ndim(a) == 1))
    return take(a, (op("arange", size(a, axis)) - shift) % size(a, axis), axis)


@recipe("np.flip")
def flip(m: Any, axis: Any = None) -> Any:
    for turned in range(ndim(m)) if axis is None else [axis]:
        m = take(m, length(m, turned) - 1 - op("arange", length(m, turned)), turned)
    return m

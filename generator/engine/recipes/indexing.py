"""Subscripts: slices, masks and arrays of positions, for reading and for assignment."""

from typing import Any

import numpy as np

from .elementwise import where
from .shaping import broadcast_to, concatenate, expand_dims, moveaxis, reshape, size, take
from .terms import Term, array, cast, flat, has_type, kind, length, ndim, op, recipe, require, shape

_BEYOND = 2**52  # stands for a slice's missing end


@recipe("operator.getitem")
def getitem(value: Any, key: Any) -> Any:
    if type(value) in (list, tuple) and type(key) in (int, slice) and not _has_live_ends(key):
        return value[key]
    if type(value) is type(np.r_):
        pieces = key if type(key) is tuple else (key,)
        require(not any(isinstance(piece, slice | str) for piece in pieces))
        return concatenate(pieces, None)
    require(not has_type(value, lambda held: issubclass(held, str)))
    value = array(value)
    parts = _spelled_out(value, key)
    picks = [index for index, part in enumerate(parts) if part is not None and type(part) is not slice]
    if len(picks) > 1 and any(ndim(parts[index]) for index in picks):
        return _pick_together(value, parts, picks)
    for position, part in reversed(list(enumerate(parts))):
        axis = sum(earlier is not None for earlier in parts[:position])
        if part is None:
            value = expand_dims(value, axis)
        elif type(part) is not slice:
            value = take(value, part, axis)
        elif any(end is not None for end in (part.start, part.stop, part.step)):
            value = take(value, _positions(part, length(value, axis)), axis)
    return value


def _has_live_ends(key: Any) -> bool:
    return type(key) is slice and any(isinstance(end, Term) for end in (key.start, key.stop, key.step))


def _positions(part: slice, count: Any) -> Any:
    step = 1 if part.step is None else part.step
    start = where(array(step) > 0, 0, _BEYOND) if part.start is None else part.start
    stop = where(array(step) > 0, _BEYOND, -_BEYOND) if part.stop is None else part.stop
    return op("slice", count, start, stop, step)


def _spelled_out(value: Any, key: Any) -> list[Any]:
    """One part for each axis: a slice or integer positions; and None for a new axis."""
    parts: list[Any] = []
    for part in key if type(key) is tuple else (key,):
        if part is None or part is Ellipsis or type(part) is slice or kind(part) != "b":
            parts.append(part)
        elif ndim(part) == 1:
            parts.append(op("nonzero", part))
        else:
            require(ndim(part) == 2)
            found = op("nonzero", part)
            parts += [found // length(part, 1), found % length(part, 1)]
    rest = [slice(None)] * (ndim(value) - sum(part is not None and part is not Ellipsis for part in parts))
    gap = next((index for index, part in enumerate(parts) if part is Ellipsis), len(parts))
    return [*parts[:gap], *rest, *parts[gap + 1 :]]


def _pick_together(value: Any, parts: list[Any], picks: list[int]) -> Any:
    """Several arrays of positions broadcast together: as one array of positions into those axes, flattened."""
    require(all(part is not None for part in parts))
    value = getitem(value, tuple(slice(None) if index in picks else part for index, part in enumerate(parts)))
    linear: Any = 0
    for axis in picks:
        linear = linear * length(value, axis) + array(parts[axis]) % length(value, axis)
    for front, axis in enumerate(picks):
        value = moveaxis(value, axis, front)
    picked = take(reshape(value, (-1, *shape(value)[len(picks) :])), linear, 0)
    if picks[-1] - picks[0] == len(picks) - 1:  # numpy leaves neighbouring axes where they were
        for _ in range(picks[0]):
            picked = moveaxis(picked, ndim(linear) + picks[0] - 1, 0)
    return picked


@recipe("engine.arithmetic.with_item")
def with_item(target: Any, key: Any, value: Any) -> Any:
    require(has_type(target, lambda held: held is np.ndarray))
    value = cast(value, kind(target))
    if type(key) not in (tuple, slice) and key is not Ellipsis and kind(key) == "b" and ndim(value) == 0:
        require(ndim(key) == ndim(target))
        return where(key, value, target)
    positions = getitem(reshape(op("arange", size(target)), shape(target)), key)
    return op("put", target, flat(positions), flat(broadcast_to(value, shape(positions))))


@recipe("np.nonzero")
def nonzero(a: Any) -> tuple[Any, ...]:
    return tuple(_spelled_out(a, cast(a, "b")))


recipe("np.flatnonzero")(lambda a: op("nonzero", a))

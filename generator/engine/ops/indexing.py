"""Subscripts: slices, masks and arrays of positions, for reading and for assignment."""

import operator
from dataclasses import replace
from typing import Any

import numpy as np

from .. import python
from ..errors import require
from ..ir.types import Builtin, sequence_of, widest
from ..values import SEQUENCES
from .elementwise import where
from .registry import recipe
from .shaping import concatenate, expand_dims, moveaxis, reshape, size, take
from .terms import (
    Term,
    array,
    as_array,
    cast,
    declared,
    has_kind,
    is_a,
    kind,
    length,
    may_be_a,
    ndim,
    op,
    shape,
    type_of,
    whole,
)

_BEYOND = 2**52  # stands for a slice's missing end


@recipe(operator.getitem, view="if it can")
def getitem(value: Any, key: Any) -> Any:
    if type(value) in (list, tuple) and type(key) in (int, slice) and not _has_live_ends(key):
        return value[key]
    if type(value) is type(np.r_):
        pieces = key if type(key) is tuple else (key,)
        require(not any(isinstance(piece, slice | str) for piece in pieces))
        return concatenate(pieces, None)
    if type(value) is str and type(key) is not slice:
        return _item_of_list(list(value), key)
    if may_be_a(value, *SEQUENCES):
        return _item_of_list(value, key)
    require(not may_be_a(value, Builtin))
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


def _item_of_list(items: Any, key: Any) -> Any:
    whole_type = type_of(items)
    require(is_a(items, *SEQUENCES) and whole_type.is_portable and type(key) is not tuple, "the list is too mixed")
    if type(key) is slice:
        part = getitem(as_array(items), key)
        return declared(part, replace(whole_type, shape=type_of(part).shape))
    require(ndim(key) == 0 and whole_type.item, "the list is empty")
    return declared(take(as_array(items), key, 0), whole_type.item or whole_type)


def _has_live_ends(key: Any) -> bool:
    return type(key) is slice and any(isinstance(end, Term) for end in (key.start, key.stop, key.step))


def _positions(part: slice, count: Any) -> Any:
    step = 1 if part.step is None else part.step
    start = where(array(step) > 0, 0, _BEYOND) if part.start is None else part.start
    stop = where(array(step) > 0, _BEYOND, -_BEYOND) if part.stop is None else part.stop
    return op("slice", count, *map(whole, (start, stop, step)))


def _spelled_out(value: Any, key: Any) -> list[Any]:
    """One part for each axis: a slice or integer positions; and None for a new axis."""
    parts: list[Any] = []
    for part in key if type(key) is tuple else (key,):
        if part is None or part is Ellipsis or type(part) is slice or not has_kind(part, "b"):
            parts.append(part)
        elif ndim(part) == 1:
            parts.append(op("nonzero", part))
        else:
            require(ndim(part) == 2)
            found = op("nonzero", part)
            parts += [found // length(part, 1), found % length(part, 1)]
    rest = [slice(None)] * (ndim(value) - sum(part is not None and part is not Ellipsis for part in parts))
    require(
        sum(part is not None and part is not Ellipsis for part in parts) <= ndim(value), "there are too many indices"
    )
    gap = next((index for index, part in enumerate(parts) if part is Ellipsis), len(parts))
    return [*parts[:gap], *rest, *parts[gap + 1 :]]


def _pick_together(value: Any, parts: list[Any], picks: list[int]) -> Any:
    """Several arrays of positions broadcast together: as one array of positions into those axes, flattened."""
    require(all(part is not None for part in parts))
    value = getitem(value, tuple(slice(None) if index in picks else part for index, part in enumerate(parts)))
    linear: Any = 0
    for axis in picks:
        linear = linear * length(value, axis) + take(op("arange", length(value, axis)), parts[axis], 0)
    for front, axis in enumerate(picks):
        value = moveaxis(value, axis, front)
    picked = take(reshape(value, (-1, *shape(value)[len(picks) :])), linear, 0)
    if picks[-1] - picks[0] == len(picks) - 1:  # numpy leaves neighbouring axes where they were
        for _ in range(picks[0]):
            picked = moveaxis(picked, ndim(linear) + picks[0] - 1, 0)
    return picked


@recipe(python.flat_positions)
def flat_positions(target: Any) -> Any:
    return reshape(op("arange", size(target)), shape(target))


@recipe(python.with_item)
def with_item(target: Any, key: Any, value: Any) -> Any:
    if is_a(target, list):
        return _with_item_of_list(target, key, value)
    require(is_a(target, np.ndarray))
    is_mask = type(key) not in (tuple, slice) and key is not Ellipsis and key is not None and has_kind(key, "b")
    if is_mask and ndim(value) == 0 and ndim(key) == ndim(target):
        return where(key, cast(value, kind(target)), target)
    return with_flat_items(target, getitem(flat_positions(target), key), value)


@recipe(python.with_flat_items)
def with_flat_items(target: Any, positions: Any, value: Any) -> Any:
    require(ndim(value) <= ndim(positions))
    return op("put", target, positions, cast(value, kind(target)))


def _with_item_of_list(items: Any, key: Any, value: Any) -> Any:
    before = type_of(items)
    require(before.item and type(key) not in (tuple, slice) and ndim(key) == 0, "the page can only set one item")
    after = sequence_of(list, [(before.item or before).join(type_of(value))], before.shape[0])
    require(after.is_portable and after.shape[1:] == type_of(value).shape == before.shape[1:], "the list is too mixed")
    is_mixed = len(after.kinds) > 1
    widened = cast(items, widest(after.kinds)) if is_mixed else as_array(items)
    return declared(op("put", widened, take(flat_positions(widened), key, 0), value), replace(after, blurred=is_mixed))


@recipe(np.nonzero)
def nonzero(a: Any) -> tuple[Any, ...]:
    return tuple(_spelled_out(a, cast(a, "b")))


recipe(np.flatnonzero)(lambda a: op("nonzero", a))

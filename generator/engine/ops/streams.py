"""The page's random generators, as the routines that draw from them see them. Python has only the real ones."""

import random
from dataclasses import replace
from typing import Any

import numpy as np

from ..errors import require
from ..ir.types import Type
from .registry import define
from .shaping import take
from .terms import as_array, assume, cast, declared, flat, ndim, op, type_of, whole

# Slots of a generator: the last draw's high and low 32 bits, the double that they make, and a value kept for later.
HIGH, LOW, DOUBLE, HAS_SPARE, SPARE = range(5)


def advance(generator: Any, bits: int) -> Any:
    """Draw 32 bits into the slot LOW, or 64 into HIGH, LOW and DOUBLE."""
    return declared(op("advance", as_array(generator), options=(bits,)), type_of(generator))


def slot(generator: Any, index: int) -> Any:
    value = take(as_array(generator), index)
    return value if index in (DOUBLE, SPARE) else cast(value, "i")


def bits(generator: Any, first: int, count: int) -> Any:
    """The whole number in `count` bits of the last draw, from bit `first` up. It must begin in the low word."""
    low, over = slot(generator, LOW), first + count - 32
    low = low // 2**first if first else low
    if over <= 0:
        return low % 2**count if over else low
    high = slot(generator, HIGH)
    return (high % 2**over if over < 32 else high) * 2 ** (32 - first) + low


def set_slot(generator: Any, index: int, value: Any) -> Any:
    return declared(op("put", as_array(generator), index, cast(value, "f")), type_of(generator))


def seeded(kind: Any, seed: Any) -> Any:
    """A generator of this class, as `default_rng(seed)`, `RandomState(seed)` or `random.Random(seed)` makes it."""
    words = flat(whole(seed))
    assume((words >= 0) & (words < 2**32))
    if kind is np.random.Generator:
        method = "sequence"
    else:
        require(not ndim(seed) or (type_of(seed).shape[0] or 0) > 1, "the page takes one seed or a list of several")
        method = "array" if ndim(seed) or kind is random.Random else "legacy"
    state = op("seed", words, options=(method,))
    return declared(state, replace(Type.of(np.zeros(0)), shape=state.type.shape, classes=frozenset([kind])))


def reseed(generator: Any, seed: Any) -> Any:
    (kind,) = type_of(generator).classes
    return seeded(kind, seed)


for _read in (slot, bits):
    define(_read, recipe=_read, returns="python", page_only=True)
define(seeded, recipe=seeded, page_only=True)
for _change in (advance, set_slot, reseed):
    define(_change, recipe=_change, page_only=True, updates=True)

"""The page's random generators, as the routines that draw from them see them. Python has only the real ones."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..ir.types import Type
from .registry import define
from .shaping import take
from .terms import as_array, assume, cast, declared, flat, op, type_of, whole

# Slots of a generator: the last draw's high and low 32 bits, the double that they make, and a value kept for later.
HIGH, LOW, DOUBLE, HAS_SPARE, SPARE = range(5)


def advance(generator: Any, bits: int) -> Any:
    """Draw 32 bits into the slot LOW, or 64 into HIGH, LOW and DOUBLE."""
    return declared(op("advance", as_array(generator), options=(bits,)), type_of(generator))


def slot(generator: Any, index: int) -> Any:
    value = take(as_array(generator), index)
    return value if index in (DOUBLE, SPARE) else cast(value, "i")


def set_slot(generator: Any, index: int, value: Any) -> Any:
    return declared(op("put", as_array(generator), index, cast(value, "f")), type_of(generator))


def seeded(kind: Any, seed: Any) -> Any:
    """`np.random.default_rng(seed)` or `np.random.RandomState(seed)`, as `kind` is a Generator or not."""
    words = flat(whole(seed))
    assume((words >= 0) & (words < 2**32))
    state = op("seed", words, options=("sequence" if kind is np.random.Generator else "legacy",))
    return declared(state, replace(Type.of(np.zeros(0)), shape=state.type.shape, classes=frozenset([kind])))


def reseed(generator: Any, seed: Any) -> Any:
    return seeded(np.random.RandomState, seed)


define(slot, recipe=slot, returns="python", page_only=True)
define(seeded, recipe=seeded, page_only=True)
for _change in (advance, set_slot, reseed):
    define(_change, recipe=_change, page_only=True, updates=True)

"""State that a call uses without being passed it: that of `np.random.normal` and `random.random`, and settings."""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

import numpy as np

Ambient = tuple[Any, Any]


def seeded_ambient(seed: int) -> Ambient:
    return np.random.RandomState(seed).get_state(), random.Random(seed).getstate()


# No author seeds with this, so any draw or reseeding shows as a change.
UNTOUCHED = seeded_ambient(2_718_281_828)


def get_ambient() -> Ambient:
    return np.random.get_state(), random.getstate()


def set_ambient(state: Ambient) -> None:
    np.random.set_state(state[0])
    random.setstate(state[1])


def drawn_from(state: Ambient) -> list[int]:
    """Which of the global generators are no longer in this state."""
    ours, theirs = get_ambient()
    differ = ours[2:] != state[0][2:] or ours[1][1] != state[0][1][1], theirs != state[1]
    return [index for index in range(2) if differ[index]]


@contextmanager
def ambient(state: Ambient) -> Iterator[None]:
    before = get_ambient()
    set_ambient(state)
    try:
        yield
    finally:
        set_ambient(before)


@dataclass(frozen=True)
class HiddenState:
    """What the running chapter's functions may depend on, though pickling them does not capture it."""

    settings: tuple[str, ...] = ()  # the code that changed a library's settings, in this process only
    clock: bool = False

    @contextmanager
    def current(self) -> Iterator[None]:
        token = hidden_state.set(self)
        try:
            yield
        finally:
            hidden_state.reset(token)


hidden_state = ContextVar("hidden_state", default=HiddenState())  # noqa: B039 (it is frozen)

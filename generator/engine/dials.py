"""A control as the engine sees it: a set of positions, each with a value."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from random import Random
from typing import Any, Literal

import numpy as np

from .formatting import show_item

Position = int | tuple[float, ...]


@dataclass(eq=False, kw_only=True)
class Dial:
    """A control with a list of values. A position is an index into it."""

    kind: Literal["slider", "choice", "toggle", "seeds", "outcomes", "curve"]
    values: Sequence[Any]
    start: Position
    label: str | None = None
    format: str | Callable[[Any], str] = ""
    play: float = 0
    bounds: tuple[float, float] = (0, 0)
    name: str = ""
    number: int = 0  # order of creation

    @cached_property
    def positions(self) -> Sequence[Position]:
        """The positions that a table runs over; empty if there are too many to list."""
        return range(len(self.values))

    @property
    def ends(self) -> tuple[Position, Position]:
        return self.positions[0], self.positions[-1]

    def value_at(self, position: Any) -> Any:
        return self.values[position]

    def text_of(self, value: Any) -> str:
        return show_item(value, self.format) if isinstance(self.format, str) else str(self.format(value))

    def draw(self, random: Random) -> Position:
        return random.choice(self.positions)


class OutcomesDial(Dial):
    """A row of zeros and ones. Tables run over its length and count of ones, with one row standing for each pair."""

    @cached_property
    def positions(self) -> Sequence[Position]:
        least, most = map(int, self.bounds)
        return [(1,) * ones + (0,) * (size - ones) for size in range(least, most + 1) for ones in range(size + 1)]

    def value_at(self, position: Any) -> Any:
        return np.array(position, dtype=np.int64)

    def draw(self, random: Random) -> Position:
        share = random.random()
        return tuple(int(random.random() < share) for _ in range(random.randint(*map(int, self.bounds))))


class CurveDial(Dial):
    """One height for each x. It can only be sampled."""

    @cached_property
    def positions(self) -> Sequence[Position]:
        return ()

    @property
    def ends(self) -> tuple[Position, Position]:
        return (float(self.bounds[0]),) * len(self.values), (float(self.bounds[1]),) * len(self.values)

    def value_at(self, position: Any) -> Any:
        return np.array(position, dtype=np.float64)

    def draw(self, random: Random) -> Position:
        knots = [random.uniform(*self.bounds) for _ in range(random.randint(2, 8))]
        return tuple(np.interp(np.linspace(0, 1, len(self.values)), np.linspace(0, 1, len(knots)), knots).tolist())


State = Mapping[Dial, Position]  # a control that is missing stands at its start


def corner_states(dials: Sequence[Dial], most: int) -> list[State]:
    """Every combination of the controls' ends, or a seeded `most` of them."""
    last = 2 ** len(dials) - 1
    random = Random(0)
    patterns = range(last + 1) if last < most else [0, last, *(random.randint(0, last) for _ in range(most - 2))]
    return [{dial: dial.ends[pattern >> bit & 1] for bit, dial in enumerate(dials)} for pattern in patterns]


def random_states(dials: Sequence[Dial], count: int) -> list[State]:
    random = Random(1)
    return [{dial: dial.draw(random) for dial in dials} for _ in range(count)]


def in_order(dials: frozenset[Dial]) -> list[Dial]:
    return sorted(dials, key=lambda dial: dial.number)


def describe_state(state: State, dials: frozenset[Dial]) -> str:
    def describe(dial: Dial) -> str:
        value = dial.value_at(state.get(dial, dial.start))
        text = np.array2string(value, threshold=30, precision=3) if isinstance(value, np.ndarray) else repr(value)
        return f"{dial.name or dial.label or dial.kind}={' '.join(text.split())}"

    return ", ".join(map(describe, in_order(dials)))

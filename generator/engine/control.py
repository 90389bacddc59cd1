"""What the engine needs of a control, and states of several. Each kind of control is a subclass in `controls`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, ClassVar

import numpy as np

from ..model import ControlView

Position = int | tuple[float, ...]


@dataclass(eq=False, kw_only=True)
class Control(ABC):
    start: Position
    label: str | None = None
    format: str | Callable[[Any], str] = ""
    name: str = ""
    number: int = 0  # order of creation

    kind: ClassVar[str]
    is_labelled_by_name: ClassVar[bool] = True  # if the author gives no label
    # Whether `positions` lists one array for all of its reorderings, so that a table must not depend on the order.
    unordered: ClassVar[bool] = False

    @property
    @abstractmethod
    def positions(self) -> Sequence[Position]:
        """The positions that a table runs over; empty if there are too many to list."""

    @property
    def ends(self) -> tuple[Position, Position]:
        return self.positions[0], self.positions[-1]

    @property
    def degenerate(self) -> Sequence[Position]:
        """Positions such as all points in one place. A claim must not be false there, though a call may raise."""
        return ()

    @property
    def typical_values(self) -> Sequence[Any]:
        """Values that between them have every type and shape that the control can give."""
        return [self.value_at(position) for position in self.ends]

    @abstractmethod
    def value_at(self, position: Any) -> Any:
        """What the scenario sees."""

    def draw(self, random: Random) -> Position:
        return random.choice(self.positions)

    @abstractmethod
    def describe(self) -> dict[str, Any]:
        """The control as JSON, for templates/js/model/controls.js."""

    @abstractmethod
    def view(self) -> ControlView:
        """What the theme needs to draw it."""

    def advice_for_tables(self) -> str:
        """What to do when a precomputed call depends on more than `positions` can list."""
        return "use only array arithmetic on it"


State = Mapping[Control, Position]  # a control that is missing stands at its start


def corner_states(controls: Sequence[Control], most: int) -> list[State]:
    """Every combination of the controls' ends, or a seeded `most` of them. All low and all high come first."""
    last = 2 ** len(controls) - 1
    random = Random(0)
    between = range(1, last) if last < most else [random.randint(0, last) for _ in range(most - 2)]
    return [
        {control: control.ends[pattern >> bit & 1] for bit, control in enumerate(controls)}
        for pattern in dict.fromkeys([0, last, *between])
    ]


def random_states(controls: Sequence[Control], count: int, seed: int = 1) -> list[State]:
    random = Random(seed)
    return [{control: control.draw(random) for control in controls} for _ in range(count)]


def in_order(controls: Iterable[Control]) -> list[Control]:
    return sorted(controls, key=lambda control: control.number)


def names_of(controls: Iterable[Control]) -> str:
    names = [f"`{control.name}`" if control.name else "a control" for control in in_order(controls)]
    return " and ".join(dict.fromkeys(names))


def describe_state(state: State, controls: Iterable[Control]) -> str:
    def describe(control: Control) -> str:
        value = control.value_at(state.get(control, control.start))
        text = np.array2string(value, threshold=30, precision=3) if isinstance(value, np.ndarray) else repr(value)
        return f"{control.name or control.label or control.kind}={' '.join(text.split())}"

    return ", ".join(map(describe, in_order(controls)))

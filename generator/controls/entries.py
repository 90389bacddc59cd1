"""Boxes in which the reader types any text, or any number. They stand for a notebook's widgets."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

from ..engine import Control, Position
from ..model import ControlView
from .making import made

_LETTERS = "abcdefghijklmnopqrstuvwxyzABCXYZ019 .'é"


@dataclass(eq=False, kw_only=True)
class _Entry(Control):
    """No table can run over one, so all that follows it must run in the page."""

    start: tuple[float, ...]
    likely: Sequence[Any]  # values that the code may treat specially, and that chance would never give

    kind = "entry"

    @property
    def positions(self) -> Sequence[Position]:
        return ()

    def describe(self) -> dict[str, Any]:
        kind = {str: "s", int: "i", float: "f"}[type(self.value_at(self.start))]
        return {"name": self.name, "kind": self.kind, "start": self.start, "type": kind}

    def view(self) -> ControlView:
        return ControlView(self.name, self.kind, self.label or "", (), self.start, str(self.value_at(self.start)))


class TextEntry(_Entry):
    """A position is the text's code points."""

    @property
    def ends(self) -> tuple[Position, Position]:
        return (), _code_points(" Some Text ")

    def value_at(self, position: Any) -> str:
        return "".join(map(chr, position))

    def draw(self, random: Random) -> Position:
        if self.likely and random.random() < 0.3:
            return _code_points(random.choice(self.likely))
        return _code_points("".join(random.choices(_LETTERS, k=random.randint(1, 12))))


class NumberEntry(_Entry):
    """A position holds the number, and the start's class says whether it is whole."""

    @property
    def ends(self) -> tuple[Position, Position]:
        return (-100,), (100,)

    def value_at(self, position: Any) -> float:
        return type(self.start[0])(position[0])

    def draw(self, random: Random) -> Position:
        is_likely = self.likely and random.random() < 0.3
        number = random.choice(self.likely) if is_likely else round(random.uniform(-10, 10), random.randint(0, 2))
        return (self.value_at((number,)),)


def entry(value: str | float, label: str | None, likely: Sequence[str | float]) -> Any:
    alike = [each for each in likely if isinstance(each, str) == isinstance(value, str)]
    if isinstance(value, str):
        return made(TextEntry(start=_code_points(value), label=label, likely=alike))
    return made(NumberEntry(start=(value,), label=label, likely=alike))


def _code_points(text: str) -> tuple[int, ...]:
    return tuple(map(ord, text))

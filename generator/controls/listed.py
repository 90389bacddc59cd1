"""Controls whose position is an index into a list of values."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from math import isclose, isfinite
from typing import Any

import numpy as np

from ..engine import Control, browser_spec, makes_control, show_item
from ..errors import UsageError, did_you_mean
from ..model import ControlView
from .making import made, require_fixed
from .positions import Number, decimals_needed, default_step, even_positions, log_positions

Format = str | Callable[[Any], str]

_PLAY_SPEED = 10  # positions a second
_MOST_OPTIONS = 1000
_KINDS = {bool: "b", int: "i", float: "f", str: "s"}


@dataclass(eq=False, kw_only=True)
class Listed(Control):
    values: Sequence[Any]
    start: int
    play: float = 0

    @property
    def positions(self) -> Sequence[int]:
        return range(len(self.values))

    @property
    def typical_values(self) -> Sequence[Any]:
        return list({type(value): value for value in self.values}.values())

    def value_at(self, position: int) -> Any:
        return self.values[position]

    def text_of(self, value: Any) -> str:
        return show_item(value, self.format) if isinstance(self.format, str) else str(self.format(value))

    def describe(self) -> dict[str, Any]:
        typed = self.typical_values if len(self.typical_values) == 1 else self.values
        described = {
            "name": self.name,
            "kind": self.kind,
            "start": self.start,
            "types": "".join(_KINDS[type(value)] for value in typed),
        }
        described |= {"even": even} if (even := _even_spacing(self.values)) else {"values": list(self.values)}
        spec = browser_spec(self.format) if isinstance(self.format, str) else None
        return described | ({"texts": list(map(self.text_of, self.values))} if spec is None else {"format": spec})

    def view(self) -> ControlView:
        tried = [*self.values[:: len(self.values) // 200 + 1], self.values[-1]]
        text, width = self.text_of(self.values[self.start]), max(len(self.text_of(value)) for value in tried)
        return ControlView(
            self.name, self.kind, self.label or "", tuple(self.values), self.start, text, width, self.play
        )


class Slider(Listed):
    kind = "slider"


class Choice(Listed):
    kind = "choice"


class Toggle(Listed):
    kind = "toggle"


class Seeds(Listed):
    kind = "seeds"
    is_labelled_by_name = False


@makes_control
def slider(
    lo: Number | None = None,
    hi: Number | None = None,
    step: Number | None = None,
    value: Number | None = None,
    label: str | None = None,
    format: Format | None = None,
    log: bool = False,
    play: bool | float = False,
    values: Iterable[Number] | None = None,
) -> Any:
    """A number from `lo` to `hi` in steps of `step`, or one of `values`."""
    require_fixed("slider", lo, hi, step, value, label, values, log, play)
    value = None if value is None else _number("value", value)
    if values is not None:
        if (lo, hi, step) != (None, None, None):
            raise UsageError("a slider has both `values` and a range", "give one or the other")
        positions = _options("slider", [_number("values", item) for item in values])
        default_format = ""
    elif lo is None or hi is None:
        raise UsageError("a slider needs both its ends", "write `slider(0, 1, step=0.01)`, or list `values=[...]`")
    else:
        positions = _range(_number("lo", lo), _number("hi", hi), step, value, log)
        default_format = "" if log or isinstance(positions[0], int) else f".{decimals_needed(positions)}f"
    control = Slider(
        values=positions,
        start=0 if value is None else _position_of(value, positions),
        label=label,
        format=default_format if format is None else format,
        play=_PLAY_SPEED if play is True else float(play),
    )
    for item in (positions[0], positions[-1]):
        control.text_of(item)  # raises if the format does not fit
    return made(control)


@makes_control
def choice(options: Iterable[str | Number], value: str | Number | None = None, label: str | None = None) -> Any:
    """One of a list of strings or numbers."""
    require_fixed("choice", options, value, label)
    if isinstance(options, str | set | frozenset):
        raise UsageError("the options of a choice need an order", 'give a list, such as ["heads", "tails"]')
    listed = _options("choice", [str(item) if isinstance(item, str) else _number("options", item) for item in options])
    if len(listed) > _MOST_OPTIONS:
        raise UsageError(
            f"this choice has {len(listed):,} options, over the limit of {_MOST_OPTIONS:,}", "use a slider"
        )
    if value is not None and value not in listed:
        fix = did_you_mean(str(value), map(str, listed), f"use one of {listed}")
        raise UsageError(f"the starting value {value!r} is not among the options", fix)
    return made(Choice(values=listed, start=0 if value is None else listed.index(value), label=label))


@makes_control
def toggle(value: bool = False, label: str | None = None) -> Any:
    """True or False."""
    require_fixed("toggle", value, label)
    if value not in (True, False):
        raise UsageError(f"a toggle cannot start at {value!r}", 'write `toggle(value=False, label="...")`')
    return made(Toggle(values=[False, True], start=int(value), label=label))


@makes_control
def seeds(count: int = 20, label: str | None = None) -> Any:
    """One of the seeds 0 to `count` - 1, behind a button that draws again."""
    require_fixed("seeds", count, label)
    if not isinstance(count, int) or count < 2:
        raise UsageError(f"there cannot be {count!r} seeds to draw from", "give a whole number of 2 or more")
    return made(Seeds(values=even_positions(0, count - 1, 1), start=0, label=label))


def _number(name: str, given: Any) -> Number:
    number = given.item() if isinstance(given, np.generic) else given
    if not isinstance(number, int | float) or not isfinite(number) or (type(number) is int and abs(number) >= 2**53):
        raise UsageError(f"`{name}` cannot be {given!r}", "use an ordinary finite number")
    return number


def _range(lo: Number, hi: Number, step: Number | None, value: Number | None, log: bool) -> list[Number]:
    if not lo < hi:
        raise UsageError(f"a slider cannot run from {lo} to {hi}", "put the lower end first")
    step = None if step is None else _number("step", step)
    if step is not None and not 0 < step <= (hi - lo) * (1 + 1e-9):
        raise UsageError(f"a slider from {lo} to {hi} cannot have a step of {step}", "use a smaller, positive step")
    return log_positions(lo, hi, step, value) if log else even_positions(lo, hi, step or default_step(lo, hi, value))


def _options(kind: str, options: list[Any]) -> list[Any]:
    if not options or len(set(options)) < len(options):
        raise UsageError(f"a {kind} needs at least one value, and none twice", "list each value once")
    return options


def _position_of(value: Number, positions: Sequence[Number]) -> int:
    nearest = min(range(len(positions)), key=lambda index: abs(positions[index] - value))
    if not isclose(positions[nearest], value, rel_tol=1e-12, abs_tol=abs(positions[-1] - positions[0]) * 1e-15):
        what = f"the starting value {value} is not one of the slider's positions"
        raise UsageError(what, f"use the nearest, {positions[nearest]}, or change the step")
    return nearest


def _even_spacing(values: Sequence[Any]) -> list[int] | None:
    """Whole numbers such that value i is `(first + i * step) / scale`, if there are any."""
    if len(values) < 4 or set(map(type, values)) not in ({int}, {float}):
        return None
    first, second = (Decimal(repr(value)) for value in values[:2])
    scale = 10 ** max(0, *(-int(number.normalize().as_tuple().exponent) for number in (first, second)))
    start, step = int(first * scale), int((second - first) * scale)
    fits = max(scale, abs(start) + abs(step) * len(values)) < 2**53
    is_even = fits and all((start + index * step) / scale == value for index, value in enumerate(values))
    return [start, step, scale, len(values)] if is_even else None

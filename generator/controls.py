"""The controls that a reader moves. Outside a build, each is just its starting value."""

from collections.abc import Callable, Iterable, Sequence
from math import isclose, isfinite
from typing import Any

import numpy as np

from .engine import is_live
from .engine.dials import CurveDial, Dial, OutcomesDial
from .engine.run import current_run, makes_control
from .errors import UsageError, did_you_mean
from .positions import Number, decimals_needed, default_step, even_positions, log_positions

Format = str | Callable[[Any], str]

_PLAY_SPEED = 10  # positions a second
_LONGEST_ROW = 200
_MOST_OPTIONS = 1000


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
    _require_fixed("slider", lo, hi, step, value, label, values, log, play)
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
    dial = Dial(
        kind="slider",
        values=positions,
        start=0 if value is None else _position_of(value, positions),
        label=label,
        format=default_format if format is None else format,
        play=_PLAY_SPEED if play is True else float(play),
    )
    for item in (positions[0], positions[-1]):
        dial.text_of(item)  # raises if the format does not fit
    return _control(dial)


@makes_control
def choice(options: Iterable[str | Number], value: str | Number | None = None, label: str | None = None) -> Any:
    """One of a list of strings or numbers."""
    _require_fixed("choice", options, value, label)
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
    return _control(Dial(kind="choice", values=listed, start=0 if value is None else listed.index(value), label=label))


@makes_control
def toggle(value: bool = False, label: str | None = None) -> Any:
    """True or False."""
    _require_fixed("toggle", value, label)
    if value not in (True, False):
        raise UsageError(f"a toggle cannot start at {value!r}", 'write `toggle(value=False, label="...")`')
    return _control(Dial(kind="toggle", values=[False, True], start=int(value), label=label))


@makes_control
def seeds(count: int = 20, label: str | None = None) -> Any:
    """One of the seeds 0 to `count` - 1, behind a button that draws again."""
    _require_fixed("seeds", count, label)
    if not isinstance(count, int) or count < 2:
        raise UsageError(f"there cannot be {count!r} seeds to draw from", "give a whole number of 2 or more")
    return _control(Dial(kind="seeds", values=even_positions(0, count - 1, 1), start=0, label=label))


@makes_control
def outcomes(
    value: str | Sequence[int] = (),
    names: tuple[str, str] = ("T", "H"),
    min_length: int = 0,
    max_length: int = 30,
    label: str | None = None,
) -> Any:
    """A row of outcomes to flip, add and remove, as an array of 0 and 1. `names` are those of 0 and of 1."""
    _require_fixed("outcomes", value, names, min_length, max_length, label)
    codes: dict[Any, int] = {0: 0, 1: 1, **{name: code for code, name in enumerate(names)}}
    if len(codes) != 4 or any(item not in codes for item in value):
        raise UsageError(f"{value!r} is not a row of the two outcomes {names}", "use those names, or 0 and 1")
    if not 0 <= min_length <= len(value) <= max_length <= _LONGEST_ROW:
        what = f"a row of {len(value)} does not lie between {min_length} and {max_length} outcomes"
        raise UsageError(what, f"change `min_length` or `max_length`, which can be at most {_LONGEST_ROW}")
    start = tuple(codes[item] for item in value)
    bounds = min_length, max_length
    return _control(
        OutcomesDial(kind="outcomes", values=list(map(str, names)), start=start, label=label, bounds=bounds)
    )


@makes_control
def curve(x: Any, value: Any = None, lo: float = 0, hi: float = 1, label: str | None = None) -> Any:
    """A curve for the reader to draw, as an array with one height between `lo` and `hi` for each `x`."""
    _require_fixed("curve", x, value, lo, hi, label)
    points = np.asarray(x, dtype=float)
    if points.ndim != 1 or not 2 <= len(points) <= 2001 or not (np.diff(points) > 0).all():
        raise UsageError("a curve needs from 2 to 2,001 rising values of x", "use `np.linspace(0, 1, 101)` or the like")
    heights = np.asarray((lo + hi) / 2 if value is None else value, dtype=float)
    if heights.shape not in ((), points.shape) or not (lo < hi and ((lo <= heights) & (heights <= hi)).all()):
        raise UsageError(
            f"a curve must start with one height from {lo} to {hi} for each x", "change `value`, `lo` or `hi`"
        )
    start = tuple(np.broadcast_to(heights, points.shape).tolist())
    return _control(CurveDial(kind="curve", values=points.tolist(), start=start, label=label, bounds=(lo, hi)))


def _control(dial: Dial) -> Any:
    if dial.label is not None and not isinstance(dial.label, str):
        raise UsageError(f"the label {dial.label!r} is not text", "put it in quotes")
    run = current_run()
    return run.control(dial) if run else dial.value_at(dial.start)


def _require_fixed(kind: str, *settings: object) -> None:
    members = [item for setting in settings if type(setting) in (list, tuple) for item in setting]  # type: ignore[attr-defined]
    if any(map(is_live, (*settings, *members))):
        raise UsageError(
            f"the settings of `{kind}` cannot follow another control",
            "give it fixed settings, and limit its value afterwards",
            "wanted = slider(0, 100)\nheads = min(wanted, flips)",
        )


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

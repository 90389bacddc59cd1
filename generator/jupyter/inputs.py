"""The controls that stand for each kind of widget."""

import operator
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress, count, product
from math import ceil, isclose, prod
from typing import Any

from ..controls import choice, seeds, slider, toggle
from ..controls.entries import entry
from ..controls.positions import decimals_needed, default_step, even_positions
from ..engine import browser_spec, call, control_of, item_of
from ..errors import UsageError
from . import kinds
from .session import session
from .widget import Widget

_MOST_POSITIONS = 20_001
_MOST_TO_TICK = 10
_DRAWS = 20
_PRESSES_A_SECOND = 2
_COLOURS = ("black", "white", "gray", "red", "orange", "gold", "green", "blue", "purple")


@dataclass(frozen=True)
class Scale:
    """A control before it is made."""

    kind: str
    values: tuple[Any, ...]
    start: int
    label: str
    format: str | tuple[str, ...] = ""  # a spec, or a text for each whole number
    play: float = 0

    def thinned(self, most: int) -> "Scale":
        """Evenly spaced through the start, with both ends; or the start and the end that is further from it."""
        if self.kind != "slider" or len(self.values) <= most:
            return self
        last = len(self.values) - 1
        stride = ceil(last / (most - 1))
        between = [
            index for index in range(self.start % stride, last, stride) if stride / 2 < index < last - stride / 2
        ]
        kept = sorted({0, self.start, *between, last} if most > 2 else {self.start, last * (2 * self.start <= last)})
        return replace(self, values=tuple(self.values[index] for index in kept), start=kept.index(self.start))

    def control(self) -> Any:
        start, label = self.values[self.start], self.label or None
        if self.kind == "entry":
            return entry(start, label, self.values)
        if self.kind == "seeds":
            return seeds(len(self.values), label)
        if self.kind != "slider":
            return toggle(start, label) if self.kind == "toggle" else choice(self.values, start, label)
        format = self.format if isinstance(self.format, str) else self.format.__getitem__
        return slider(values=self.values, value=start, label=label, format=format, play=self.play)


@dataclass(frozen=True)
class Input:
    scales: tuple[Scale, ...]
    settings: Callable[..., dict[str, Any]]  # the widget's, from a value of each scale, live or not
    controls: tuple[Any, ...] = ()  # once they are made

    @property
    def states(self) -> int:
        return prod(len(scale.values) for scale in self.scales if scale.kind != "entry")


@dataclass
class Inputs:
    """Makes each control once, however many cases show it."""

    made: dict[tuple[Any, int, Scale], Any] = field(default_factory=dict)

    def make(self, widget: Widget, planned: Input, name: str) -> Input:
        keys = [(widget, index, scale) for index, scale in enumerate(planned.scales)]
        for key in keys:
            if key not in self.made:
                self.made[key] = key[2].control()
                if control := control_of(self.made[key]):
                    control.name = name if name.isidentifier() and name.isascii() else ""
        return replace(planned, controls=tuple(map(self.made.get, keys)))


def within(planned: Mapping[Any, Input], most: int, may_leave_out: bool) -> dict[Any, Input]:
    """With fewer steps on the sliders, so that there are at most so many states. The later ones lose theirs first."""
    scales = {(widget, index): scale for widget, each in planned.items() for index, scale in enumerate(each.scales)}
    kept = dict(scales)
    allowed = {key: len(scale.values) for key, scale in reversed(scales.items()) if scale.kind == "slider"}
    while prod(len(scale.values) for scale in kept.values()) > most:
        if max(allowed.values(), default=0) > 2:
            key = max(allowed, key=allowed.__getitem__)
            allowed[key] = max(2, allowed[key] * 9 // 10)
            kept[key] = scales[key].thinned(allowed[key])
        elif may_leave_out and len(planned) > 1:
            return within(dict(list(planned.items())[:-1]), most, may_leave_out)
        else:
            raise UsageError("these widgets have too many positions to precompute", "use fewer of them")
    return {
        widget: replace(each, scales=tuple(kept[widget, index] for index in range(len(each.scales))))
        for widget, each in planned.items()
    }


def label_of(widget: Widget) -> str:
    return as_label(str(widget.description)).rstrip(": ")


def as_label(text: str) -> str:
    """With its maths in the one form that our labels take."""
    return re.sub(r"\$\s*([^$]*?)\s*\$", r"$\1$", re.sub(r"\\[()]|\$\$", "$", text)).strip()


def plan_input(widget: Widget, play: float = 0) -> Input | None:
    """None for a widget that no control can stand for, or that has nothing to choose."""
    planned = _planned(widget, label_of(widget), play) if _is_free(widget) else None
    return planned if planned and planned.states > 1 else None


def _is_free(widget: Widget) -> bool:
    return not widget.disabled and widget not in getattr(session(), "early", ())


def plan_entry(widget: Widget, likely: Iterable[str | float]) -> Input | None:
    """A box to type in, for a text, or for a number whose start gives no hint of its range."""
    if not _is_free(widget):
        return None
    is_text = type(widget) in (kinds.Text, kinds.Textarea) and "\n" not in widget.value and not _as_number(widget.value)
    if not (is_text or (isinstance(widget, kinds.FloatText | kinds.IntText) and not widget.value)):
        return None
    return Input((Scale("entry", tuple(dict.fromkeys([widget.value, *likely])), 0, label_of(widget)),), _as_value)


def _as_number(text: str) -> float | None:
    """Only if it would be written back in the same way."""
    number = (float if "." in text else int)(text) if re.fullmatch(r"-?\d{1,9}(\.\d{1,9})?", text) else None
    return number if str(number) == text else None


def number_box(widget: Widget) -> kinds.Number | None:
    """The box without bounds that it is, or that its text could as well be in."""
    if type(widget) is kinds.Text and (number := _as_number(widget.value)):
        return (kinds.IntText if type(number) is int else kinds.FloatText)(number)
    return widget if isinstance(widget, kinds.FloatText | kinds.IntText) else None


def _planned(widget: Any, label: str, play: float) -> Input | None:
    match widget:
        case kinds.FloatProgress():
            return None
        case kinds.Range():
            return _range([_numbers(widget, end, label, 0) for end in widget.value], lambda *ends: {"value": ends})
        case kinds.Presses():
            return Input((_numbers(widget, 0, label, _PRESSES_A_SECOND),), _as_value)
        case kinds.Number():
            return Input((_numbers(widget, widget.value, label, play),), _as_value)
        case kinds.Text() if box := number_box(widget):
            return Input((_numbers(box, box.value, label, 0),), lambda number: _as_value(call(str, number)))
        case kinds.Seed():
            return Input((Scale("seeds", tuple(range(_DRAWS)), 0, label),), _as_value)
        case kinds.Checkbox():
            return Input((Scale("toggle", (False, True), int(bool(widget.value)), label),), _as_value)
        case kinds.Selection():
            return _selection(widget, label, play) if widget.values else None
        case kinds.Combobox() | kinds.ColorPicker():
            options = tuple(dict.fromkeys([widget.value, *getattr(widget, "options", _COLOURS)]))
            return Input((Scale("choice", options, 0, label),), _as_value)
    return None


def _as_value(value: Any) -> dict[str, Any]:
    return {"value": value}


def limits_of(widget: kinds.Number) -> tuple[Any, Any]:
    """A box that takes any number is given those from 0 to three times its own."""
    if isinstance(widget, kinds.Bounded):
        return widget.min, widget.max
    low, high = sorted([0, 3 * widget.value]) if widget.value else (-10, 10)
    return widget.number(low), widget.number(max(high, 10) if widget.number is int else high)


def _numbers(widget: Any, start: Any, label: str, play: float) -> Scale:
    low, high = limits_of(widget)
    is_log = isinstance(widget, kinds.FloatLogSlider)
    step = widget.step or (widget.number(default_step(low, high, start)) if high > low else 1)
    step *= max(1, ceil((high - low) / step / _MOST_POSITIONS))
    steps = even_positions(low, high, step)
    decimals = decimals_needed(steps)
    steps = _including(steps, high)
    values = _including([widget.base**power for power in steps] if is_log else steps, start)
    nearest = min(range(len(values)), key=lambda index: abs(values[index] - start))
    if len(values) > len(steps) or not isclose(high, round(high, decimals)):  # these fall between the steps
        decimals = max(decimals, min(decimals + 2, max(decimals_needed([start]), decimals_needed([high]))))
    format = ".3g" if is_log else "" if widget.number is int else f".{decimals}f"
    wanted = getattr(widget, "readout_format", None)
    if wanted and (spec := browser_spec(wanted)) and spec.get("type") not in ("s", "d"):
        format = wanted
    return Scale("slider", tuple(values), nearest, label, format, play)


def _including(values: list[Any], number: Any) -> list[Any]:
    gap = abs(values[1] - values[0]) if len(values) > 1 else 0
    is_there = any(isclose(value, number, rel_tol=1e-12, abs_tol=gap * 1e-9) for value in values)
    return values if is_there else sorted([*values, number])


def _range(ends: Sequence[Scale], settings: Callable[..., dict[str, Any]]) -> Input:
    """Two sliders. If they cross, the lower is still the first."""
    scales = (
        replace(end, label=f"{end.label} ({word})".strip()) for end, word in zip(ends, ("min", "max"), strict=True)
    )
    return Input(tuple(scales), lambda *pair: settings(call(min, *pair), call(max, *pair)))


def _selection(widget: kinds.Selection, label: str, play: float) -> Input | None:
    labels, values = _distinct(map(as_label, widget.labels)), list(widget.values)
    indices = tuple(range(len(values)))

    def at(index: Any) -> dict[str, Any]:
        return {"index": index, "value": item_of(widget.values, index), "label": item_of(list(widget.labels), index)}

    def at_each(*chosen: Any) -> dict[str, Any]:
        return {name: tuple(at(index)[name] for index in chosen) for name in ("index", "value", "label")}

    if isinstance(widget, kinds.SelectionRangeSlider):
        return _range([Scale("slider", indices, index, label, labels) for index in widget.index], at_each)
    if isinstance(widget, kinds.SelectMultiple):
        return _ticked(widget, labels) if len(labels) <= _MOST_TO_TICK else None
    if isinstance(widget, kinds.SelectionSlider):
        if _are_numbers(values) and values == sorted(set(values)) and labels == tuple(map(str, values)):
            return Input((Scale("slider", tuple(values), widget.index or 0, label, "", play),), _by(values, at, True))
        return Input((Scale("slider", indices, widget.index or 0, label, labels, play),), at)
    if widget.index is None:
        nothing = {"index": None, "value": None, "label": None}
        rows = [nothing, *map(at, indices)]
        labels = _distinct(["–", *labels])
        settings = _by(labels, lambda index: {name: item_of([row[name] for row in rows], index) for name in nothing})
        return Input((Scale("choice", labels, 0, label),), settings)
    is_own_label = (_are_numbers(values) or set(map(type, values)) == {str}) and labels == tuple(map(str, values))
    options = tuple(values) if is_own_label else labels
    return Input((Scale("choice", options, widget.index, label),), _by(options, at, is_own_label))


def _are_numbers(values: Sequence[Any]) -> bool:
    return set(map(type, values)) in ({int}, {float}) and all(abs(value) < 2**53 for value in values)


def _by(options: Sequence[Any], at: Callable[[Any], dict[str, Any]], is_value: bool = False) -> Callable[..., Any]:
    def settings(option: Any) -> dict[str, Any]:
        return at(position_in(options, option)) | (_as_value(option) if is_value else {})

    return settings


def position_in(options: Sequence[Any], option: Any) -> Any:
    return item_of(dict(zip(options, count(), strict=False)), option)


def _ticked(widget: kinds.Selection, labels: Sequence[str]) -> Input:
    """A toggle for each option."""
    patterns = list(product((False, True), repeat=len(labels)))
    known = {"index": range(len(labels)), "value": widget.values, "label": widget.labels}

    def settings(*ticks: Any) -> dict[str, Any]:
        index = 0
        for tick in ticks:
            index = call(operator.add, call(operator.mul, index, 2), tick)
        return {name: item_of([tuple(compress(of, each)) for each in patterns], index) for name, of in known.items()}

    scales = (Scale("toggle", (False, True), int(index in widget.index), text) for index, text in enumerate(labels))
    return Input(tuple(scales), settings)


def _distinct(labels: Iterable[str]) -> tuple[str, ...]:
    found: dict[str, None] = {}
    for label in labels:
        found[next(text for n in count(1) if (text := f"{label} ({n})" if n > 1 else label) not in found)] = None
    return tuple(found)

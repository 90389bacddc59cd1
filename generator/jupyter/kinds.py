"""The widgets that hold a value, and buttons, with the defaults and the bounds that ipywidgets gives them."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any, ClassVar

from ..engine import call, is_live
from .session import Handler, retain, session_of
from .widget import DOMWidget, ValueWidget, handle


class Number(ValueWidget):
    number: ClassVar[type] = float
    defaults: ClassVar = {"value": 0, "step": None}

    def settle(self, changed: Iterable[str]) -> None:
        super().settle(changed)
        for name in ("value", "min", "max", "step"):
            if isinstance(given := vars(self).get(name), tuple | list):
                vars(self)[name] = tuple(map(self.number, given))
            elif given is not None and not is_live(given):
                vars(self)[name] = self.number(given)


class Bounded(Number):
    defaults: ClassVar = {"min": 0, "max": 100, "orientation": "horizontal", "readout": True, "readout_format": None}
    positional: ClassVar[tuple[str, ...]] = ("value", "min", "max", "step")

    def settle(self, changed: Iterable[str]) -> None:
        super().settle(changed)
        if self.min > self.max:
            raise ValueError("setting min > max")
        vars(self)["value"] = self.value if is_live(self.value) else self.within_bounds(self.value)

    def within_bounds(self, value: Any) -> Any:
        return min(max(value, self.min), self.max)

    def steer(self, name: str, number: Any) -> None:
        """Set the value or one end to a number that may be live."""
        vars(self)[name] = call(self.number, number)
        vars(self)["value"] = call(min, call(max, self.value, self.min), self.max)


class FloatSlider(Bounded):
    defaults: ClassVar = {"step": 0.1}


class IntSlider(Bounded):
    number, defaults = int, {"step": 1}


class Play(IntSlider):
    defaults: ClassVar = {"interval": 100}


class Presses(IntSlider):
    """Stands for a button whose presses add up."""


class BoundedFloatText(Bounded):
    pass


class BoundedIntText(IntSlider):
    pass


class FloatLogSlider(Bounded):
    defaults: ClassVar = {"value": 1, "max": 4, "step": 0.1, "base": 10.0}

    def within_bounds(self, value: Any) -> Any:
        return min(max(value, self.base**self.min), self.base**self.max)


class Range(Bounded):
    defaults: ClassVar = {"value": None}

    def within_bounds(self, value: Any) -> Any:
        quartiles = (0.75 * self.min + 0.25 * self.max, 0.25 * self.min + 0.75 * self.max)
        return tuple(self.number(min(max(end, self.min), self.max)) for end in value or quartiles)

    @property
    def lower(self) -> Any:
        return self.value[0]

    @property
    def upper(self) -> Any:
        return self.value[1]


class FloatRangeSlider(Range):
    defaults: ClassVar = {"step": 0.1}


class IntRangeSlider(Range):
    number, defaults = int, {"step": 1}


class FloatText(Number):
    pass


class IntText(Number):
    number, defaults = int, {"step": 1}


class FloatProgress(Bounded):
    pass


class IntProgress(FloatProgress):
    number = int


class Checkbox(ValueWidget):
    defaults: ClassVar = {"value": False}


class ToggleButton(Checkbox):
    pass


class Valid(ValueWidget):
    defaults: ClassVar = {"value": False, "readout": "Invalid"}


class Selection(ValueWidget):
    defaults: ClassVar = {"options": (), "index": None, "label": None}
    positional: ClassVar[tuple[str, ...]] = ()

    def settle(self, changed: Iterable[str]) -> None:
        super().settle(changed)
        settings, changed = vars(self), list(changed)
        if "options" in changed or "labels" not in settings:
            given = self.options if isinstance(self.options, Mapping) else tuple(self.options)
            pairs: Any = given.items() if isinstance(given, Mapping) else given
            if not all(isinstance(pair, list | tuple) and len(pair) == 2 for pair in pairs):
                pairs = [(option, option) for option in given]
            settings.update(options=given, labels=tuple(str(label) for label, _ in pairs))
            settings.update(values=tuple(value for _, value in pairs), index=self.index if "index" in changed else None)
            retain(self.values)
            if not {"index", "value", "label"} & set(changed):
                settings["index"] = self.first_index()
        for name, known in (("label", self.labels), ("value", self.values)):
            if name in changed:
                is_option = settings[name] is None and any(option is None for option in known)
                find = partial(_index_in, known)
                settings["index"] = find(None) if is_option else self.each(find, settings[name])
        settings.update(value=self.each(self.values.__getitem__, self.index))
        settings.update(label=self.each(self.labels.__getitem__, self.index))

    def first_index(self) -> Any:
        return 0 if self.values else None

    def each(self, function: Callable[[Any], Any], chosen: Any) -> Any:
        return None if chosen is None else function(chosen)


def _index_in(options: tuple[Any, ...], wanted: Any) -> int:
    for index, option in enumerate(options):
        if option is wanted or (not getattr(option, "shape", ()) and option == wanted):
            return index
    raise ValueError(f"Invalid selection: {wanted!r} is not among the options")


class Dropdown(Selection):
    pass


class RadioButtons(Selection):
    pass


class Select(Selection):
    pass


class ToggleButtons(Selection):
    pass


class SelectionSlider(Selection):
    pass


class SelectMultiple(Selection):
    def first_index(self) -> Any:
        return ()

    def each(self, function: Callable[[Any], Any], chosen: Any) -> Any:
        return tuple(map(function, chosen))


class SelectionRangeSlider(SelectMultiple):
    def first_index(self) -> Any:
        return 0, 0


class Text(ValueWidget):
    defaults: ClassVar = {"value": "", "placeholder": ""}

    def on_submit(self, callback: Callable[..., Any], remove: bool = False) -> None:
        if current := session_of(self):
            current.add(Handler("observe", callback, [self], ["value"], lambda _: handle(callback, self)))


class Textarea(Text):
    pass


class Password(Text):
    pass


class Combobox(Text):
    defaults: ClassVar = {"options": ()}


class ColorPicker(ValueWidget):
    defaults: ClassVar = {"value": "black"}


class Unfollowed(ValueWidget):
    """A widget that a page has no control for, such as a date picker."""


class Label(ValueWidget):
    defaults: ClassVar = {"value": ""}


class HTML(Label):
    pass


class HTMLMath(HTML):
    pass


class Image(ValueWidget):
    defaults: ClassVar = {"value": b"", "format": "png", "width": "", "height": ""}


class Button(DOMWidget):
    defaults: ClassVar = {"icon": "", "button_style": "", "tooltip": ""}

    def on_click(self, callback: Callable[..., Any], remove: bool = False) -> None:
        if remove:
            self.unobserve(callback)
        elif current := session_of(self):
            current.add(Handler("click", callback, [self], (), partial(handle, callback)))

    def click(self) -> None:
        current = session_of(self)
        for handler in current.handlers[:] if current else ():
            if current and handler.kind == "click" and self in handler.owners:
                current.fire(handler, self)


class Seed(ValueWidget):
    """Stands for a button that draws new random numbers."""

    defaults: ClassVar = {"value": 0}

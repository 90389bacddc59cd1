"""The widgets, with the defaults and the bounds that ipywidgets gives them."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial, wraps
from typing import Any, ClassVar

from ..engine import Display, Printed, call, is_live, output
from .items import Routing
from .representation import Showable, flush_figures, show
from .session import Handler, retain, session, session_of


class Change(dict[str, Any]):
    """What an observer is given."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(name)
        return self[name]


class Widget(Showable):
    defaults: ClassVar[dict[str, Any]] = {}  # of this class, beyond those of its bases
    positional: ClassVar[tuple[str, ...]] = ()

    def __init__(self, *args: Any, **settings: Any) -> None:
        for kind in reversed(type(self).__mro__):
            vars(self).update(vars(kind).get("defaults", {}))
        given = {name: value for name, value in zip(self.positional, args, strict=False) if value is not None}
        vars(self).update(settings | given)
        self.settle({**settings, **given}.keys())
        if current := session():
            current.widgets[id(self)] = self

    def settle(self, changed: Iterable[str]) -> None:
        """Bring the other settings into line with those that have been set."""

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")

    def __setattr__(self, name: str, value: Any) -> None:
        current = session_of(self)
        if current and current.intercept:
            return current.intercept(self, name, value)
        before = dict(vars(self))
        vars(self)[name] = value
        self.settle([name])
        for effects in current.effects if current else ():
            effects.writes.add((self, name))
        for setting, old in before.items() if current else ():
            if not is_same(old, vars(self)[setting]):
                self.notify(setting, old)
        return None

    def change(self, name: str, old: Any) -> Change:
        return Change(name=name, old=old, new=getattr(self, name), owner=self, type="change")

    def notify(self, name: str, old: Any) -> None:
        current = session_of(self)
        for handler in current.handlers[:] if current else ():
            if current and self in handler.owners and (handler.names is None or name in handler.names):
                current.fire(handler, self.change(name, old))

    def observe(self, handler: Callable[..., Any], names: Any = None, type: str = "change") -> None:
        if current := session_of(self):
            listed = [names] if isinstance(names, str) else names and list(names)
            current.add(Handler("observe", handler, [self], listed, partial(_handle, handler)))

    def unobserve(self, handler: Any = None, names: Any = None, type: str = "change") -> None:
        if (current := session_of(self)) and not current.intercept:
            current.handlers = [
                each for each in current.handlers if each.owners != [self] or handler not in (None, each.function)
            ]

    def unobserve_all(self, name: Any = None) -> None:
        self.unobserve()

    def set_trait(self, name: str, value: Any) -> None:
        setattr(self, name, value)

    @contextmanager
    def hold_trait_notifications(self) -> Iterator[None]:
        yield

    hold_sync = hold_trait_notifications

    def close(self) -> None:
        self.is_closed = True

    def show(self) -> None:
        current = session_of(self)
        for effects in current.effects if current else ():
            effects.shown.append(self)
        output(self)

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"


def _handle(function: Callable[..., Any], argument: Any) -> None:
    current = session()
    assert current is not None
    current.call_back(partial(call, function, argument))


def is_same(first: Any, second: Any) -> bool:
    is_simple = all(isinstance(side, int | float | str) for side in (first, second))
    if type(first) is type(second) is tuple:
        return len(first) == len(second) and all(map(is_same, first, second))
    return first is second or (is_simple and first == second)


class Reference(Showable):
    """A widget by its number. A function that held the widget itself would seem to use all the others."""

    def __init__(self, widget: Widget) -> None:
        if current := session():
            vars(self)["_number"] = len(current.referred)
            current.referred.append(widget)

    def widget(self) -> Any:
        current = session()
        assert current is not None
        return current.referred[self._number]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self.widget(), name)

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self.widget(), name, value)

    def show(self) -> None:
        self.widget().show()


class Layout(Widget):
    def __getattr__(self, name: str) -> Any:
        return super().__getattr__(name) if name.startswith("_") else None


class Style(Layout):
    pass


class DOMWidget(Widget):
    defaults: ClassVar = {"layout": None, "style": None, "description": "", "disabled": False, "is_closed": False}

    def settle(self, changed: Iterable[str]) -> None:
        for name, kind in (("layout", Layout), ("style", Style)):
            if not isinstance(given := vars(self)[name], Layout):
                vars(self)[name] = kind(**(given or {}))

    @property
    def is_hidden(self) -> bool:
        return bool(self.is_closed or self.layout.display == "none" or self.layout.visibility == "hidden")

    def add_class(self, name: str) -> "DOMWidget":
        return self

    remove_class = add_class


class ValueWidget(DOMWidget):
    defaults: ClassVar = {"value": None, "continuous_update": True}
    positional: ClassVar[tuple[str, ...]] = ("value",)

    def get_interact_value(self) -> Any:
        return self.value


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


class FloatSlider(Bounded):
    defaults: ClassVar = {"step": 0.1}


class IntSlider(Bounded):
    number, defaults = int, {"step": 1}


class Play(IntSlider):
    defaults: ClassVar = {"interval": 100}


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
            current.add(Handler("observe", callback, [self], ["value"], lambda _: _handle(callback, self)))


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
            current.add(Handler("click", callback, [self], (), partial(_handle, callback)))

    def click(self) -> None:
        current = session_of(self)
        for handler in current.handlers[:] if current else ():
            if current and handler.kind == "click" and self in handler.owners:
                current.fire(handler, self)


class Seed(ValueWidget):
    """Stands for a button that draws new random numbers."""

    defaults: ClassVar = {"value": 0}


class Output(DOMWidget):
    takes_output = True
    defaults: ClassVar = {"outputs": ()}

    def __enter__(self) -> None:
        output(Routing("enter", self))

    def __exit__(self, kind: Any, error: BaseException | None, traceback: Any) -> None:
        if error is None:
            flush_figures()
        output(Routing("exit"))

    def clear_output(self, wait: bool = False) -> None:
        output(Routing("clear", self))

    def append_stdout(self, text: Any) -> None:
        self._append(output, Printed(text))

    append_stderr = append_stdout

    def append_display_data(self, item: Any) -> None:
        self._append(show, item)

    def _append(self, add: Callable[[Any], None], item: Any) -> None:
        output(Routing("enter", self))
        add(item)
        output(Routing("exit"))

    def capture(self, clear_output: bool = False, **_: Any) -> Callable[[Any], Any]:
        return lambda function: wraps(function)(Captured(self, function, clear_output))


class Captured(Display):
    """A function whose output goes to a widget."""

    def __init__(self, place: Output, function: Callable[..., Any], clears: bool) -> None:
        self.place, self.function, self.clears = place, function, clears

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if self.clears:
            self.place.clear_output()
        with self.place:
            return call(self.function, *args, **kwargs)


class Box(DOMWidget):
    defaults: ClassVar = {"children": ()}
    positional: ClassVar[tuple[str, ...]] = ("children",)

    def settle(self, changed: Iterable[str]) -> None:
        super().settle(changed)
        vars(self)["children"] = tuple(each.widget() if type(each) is Reference else each for each in self.children)


class HBox(Box):
    pass


class VBox(Box):
    pass


class GridBox(Box):
    pass


class GridspecLayout(Box):
    positional: ClassVar[tuple[str, ...]] = ("n_rows", "n_columns")
    defaults: ClassVar = {"cells": {}}

    def _corner(self, key: tuple[Any, Any]) -> tuple[int, ...]:
        ends = (range(count)[part] for part, count in zip(key, (self.n_rows, self.n_columns), strict=True))
        return tuple(end if isinstance(end, int) else end.start for end in ends)

    def __setitem__(self, key: tuple[Any, Any], child: Widget) -> None:
        vars(self)["cells"] = self.cells | {self._corner(key): child}
        self.children = [self.cells[corner] for corner in sorted(self.cells)]

    def __getitem__(self, key: tuple[Any, Any]) -> Any:
        return self.cells[self._corner(key)]


class AppLayout(Box):
    panes: ClassVar[tuple[str, ...]] = ("header", "left_sidebar", "center", "right_sidebar", "footer")

    def settle(self, changed: Iterable[str]) -> None:
        vars(self)["children"] = filter(None, map(vars(self).get, self.panes))
        super().settle(changed)


class TwoByTwoLayout(AppLayout):
    panes = ("top_left", "top_right", "bottom_left", "bottom_right")


class Stack(Box):
    """Shows one of its children at a time."""

    titles: tuple[str, ...]
    defaults: ClassVar = {"titles": (), "selected_index": None}

    def set_title(self, index: int, title: str) -> None:
        titles = [*self.titles, *[""] * (index + 1 - len(self.titles))]
        self.titles = (*titles[:index], title, *titles[index + 1 :])

    def get_title(self, index: int) -> str:
        return str(self.titles[index]) if index < len(self.titles) else ""


class Tab(Stack):
    defaults: ClassVar = {"selected_index": 0}


class Accordion(Tab):
    defaults: ClassVar = {"selected_index": None}

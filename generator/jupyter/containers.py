"""The widgets that hold output or other widgets."""

from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any, ClassVar

from ..engine import Display, Printed, call, output
from .items import Routing
from .representation import flush_figures, show
from .widget import DOMWidget, Reference, Widget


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

"""From a log and its widgets to the items of a block. Boxes are flattened, since the theme places the controls."""

import operator
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from html import escape
from types import SimpleNamespace
from typing import Any

from ..engine import Output, Printed, When, both, call, control_of, is_live, join_text, selected
from . import containers, kinds
from .inputs import Input, as_label, label_of, plan_input, position_in
from .items import Controls, Remark, Rich, Text
from .representation import rich
from .session import Contents
from .widget import DOMWidget, ValueWidget, Widget

IDLE = Remark(
    "nothing on the page follows this widget, so it is shown as fixed",
    "pass it to `interact` or `interactive_output`",
    "widget_fixed",
)


def block_items(entries: Iterable[Output], view: Callable[[Output], Iterable[Any]]) -> list[Any]:
    """`view` gives the items for an entry that is a widget."""
    return _joined(
        _provided(entry.when, item)
        for entry in entries
        if entry.when is not False
        for item in (view(entry) if isinstance(entry.item, Widget) else [entry.item])
    )


def _provided(condition: Any, item: Any) -> Any:
    if condition is True:
        return item
    if isinstance(item, When):
        return When(both(condition, item.condition), item.item)
    if isinstance(item, Remark):
        return item
    return Printed(selected(condition, item.text, "")) if isinstance(item, Printed) else When(condition, item)


def _joined(items: Iterable[Any]) -> list[Any]:
    """Prints that follow each other are one text, and controls one panel."""
    joined: list[Any] = []
    for given in items:
        item, last = Text((given.text,)) if isinstance(given, Printed) else given, joined[-1] if joined else None
        if isinstance(item, Text) and isinstance(last, Text) and item.is_error == last.is_error:
            *before, end = last.parts
            is_fixed = type(end) is str and type(item.parts[0]) is str
            parts = (*before, end + item.parts[0], *item.parts[1:]) if is_fixed else last.parts + item.parts
            joined[-1] = Text(parts, item.is_error)
        elif isinstance(item, Controls) and isinstance(last, Controls):
            joined[-1] = Controls(last.controls + item.controls)
        elif not (isinstance(item, Remark) and any(item == each for each in joined if isinstance(each, Remark))):
            joined.append(item)
    return joined


class Layout:
    """The widgets as they stand now, whatever happens to them later."""

    def __init__(
        self,
        contents: Contents,
        inputs: Mapping[Any, Input],
        stand_ins: Mapping[Any, Any],
        results: Collection[Any],
        widgets: Iterable[Widget],
    ) -> None:
        self.contents, self.inputs, self.stand_ins, self.results = contents, inputs, stand_ins, results
        self.now: dict[Any, Any] = {
            widget: SimpleNamespace(**vars(widget), is_hidden=widget.is_hidden)
            for widget in widgets
            if isinstance(widget, DOMWidget)
        }

    def items(self, roots: Sequence[Widget], left_out: Collection[Any], after: Sequence[Output]) -> list[Any]:
        self.left_out = left_out
        return _joined([*self._box(roots, ()), *block_items(after, lambda entry: self._items(entry.item, ()))])

    def correction(self, widget: Widget) -> Output:
        """Says where a slider really stands, wherever a handler has moved it from where the reader left it."""
        now, (control,) = self.now[widget], self.inputs[widget].controls
        text = call(join_text, f"{label_of(now)} → ".lstrip(), _shown_value(widget, now.value))
        return Output(Rich("label", text), call(operator.ne, now.value, control))

    def _items(self, given: Widget, above: tuple[Any, ...]) -> Iterator[Any]:
        widget = self.stand_ins.get(given, given)
        now = self.now.get(widget)
        if now is None or now.is_hidden or widget in above or widget in self.left_out:
            return
        above = (*above, widget)
        if isinstance(widget, containers.Output):
            yield from block_items(self.contents.get(widget, ()), lambda entry: self._items(entry.item, above))
        elif isinstance(widget, containers.Stack):
            yield from self._stack(widget, now, above)
        elif isinstance(widget, containers.Box):
            yield from self._box(now.children, above)
        elif widget in self.inputs:
            yield Controls(self.inputs[widget].controls)
        else:
            yield from self._readout(widget, now)

    def _box(self, children: Sequence[Any], above: tuple[Any, ...]) -> Iterator[Any]:
        """A label that stands before a control with none becomes its label."""
        for child, following in zip(children, [*children[1:], None], strict=False):
            text = self.now[child].value if type(child) is kinds.Label and child in self.now else None
            if type(text) is str and following in self.inputs and not self.now[following].description:
                for control in filter(None, map(control_of, self.inputs[following].controls[:1])):
                    control.label = as_label(text).rstrip(": ")
            else:
                if type(text) is str and isinstance(following, containers.Box):
                    self._number(following, as_label(text).rstrip(":= "), ())
                yield from self._items(child, above)

    def _number(self, widget: Widget, name: str, place: tuple[int, ...]) -> None:
        """Controls with no labels, in boxes after a label, are a vector or a matrix."""
        for index, child in enumerate(getattr(self.now.get(widget), "children", ()), start=1):
            self._number(child, name, (*place, index))
        if widget in self.inputs and not self.now[widget].description:
            for control in filter(None, map(control_of, self.inputs[widget].controls[:1])):
                control.label = f"{name} ({', '.join(map(str, place))})"

    def _stack(self, widget: containers.Stack, now: Any, above: tuple[Any, ...]) -> Iterator[Any]:
        index = now.selected_index if type(widget) is containers.Stack else 0
        if tabs := self.inputs.get(widget):
            yield Controls(tabs.controls)
            index = position_in(tabs.scales[0].values, tabs.controls[0])
        for position, child in enumerate(now.children):
            is_open = call(operator.eq, index, position)
            yield from (When(is_open, item) for item in _joined(self._items(child, above)))

    def _readout(self, widget: Any, now: Any) -> Iterator[Any]:
        label = f"{label_of(now)}: " if label_of(now) else ""
        if isinstance(widget, kinds.HTML):
            language: Any = "markdown" if isinstance(widget, kinds.HTMLMath) else "html"
            yield Rich(language, call(join_text, escape(label), now.value))
        elif isinstance(widget, kinds.Image):
            size = "".join(f' {name}="{escape(str(n))}"' for name in ("width", "height") if (n := getattr(now, name)))
            yield rich(f"image/{now.format.replace('jpg', 'jpeg')}", now.value, size)
        elif isinstance(widget, kinds.FloatProgress):
            done, whole = call(format, call(operator.sub, now.value, now.min), "g"), now.max - now.min
            bar = f'<label>{escape(label)}<progress max="{whole:g}" value="', done, '"></progress></label>'
            yield Rich("html", call(join_text, *bar))
        elif isinstance(widget, kinds.Button):
            yield IDLE
        elif isinstance(widget, ValueWidget):
            value = getattr(now, "label", now.value) if not isinstance(widget, kinds.Password) else "…"
            value = as_label(value) if type(value) is str else value
            if is_live(value) or label or str(value).strip():
                yield Rich("label", call(join_text, label, _shown_value(widget, value)))
            if widget not in self.results and plan_input(widget):
                yield IDLE


def _shown_value(widget: Widget, value: Any) -> Any:
    return call(format, value, ".6g") if isinstance(widget, kinds.FloatSlider) else call(str, value)

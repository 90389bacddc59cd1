"""What a group's handlers do, as trials in plain Python show, and so how each can be followed."""

import dis
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from math import prod
from types import FunctionType
from typing import Any

import numpy as np

from ..engine import GLOBAL_GENERATORS, Output, Printed, ambient, call, drawn_from, outputs_apart, seeded_ambient
from . import kinds
from .groups import tree
from .inputs import label_of, plan_input
from .items import Remark, Rich
from .session import Handler, Session
from .widget import Layout, Widget

_MOST_CASES = 32
_NO_BUTTON = "–"
_FEW_POSITIONS = 16
_MOST_MEMBERS = 100
_LOOKS = ("tooltip", "icon", "button_style", "bar_style", "outputs", "continuous_update")
_READOUTS = (kinds.Label, kinds.FloatProgress, kinds.Valid, kinds.Image, kinds.Text, kinds.FloatText, kinds.IntText)


class Study:
    """Leaves the session with only the handlers that a page can follow."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.remarks: list[Remark] = []
        self.stand_ins: dict[Widget, Widget | None] = {}  # for buttons
        self.drivers: list[Widget] = []  # each of whose values is a case, since they rearrange other widgets
        self._try_each()
        remembering = [each for each in session.handlers if each.effects.remembers]
        self._leave_out(remembering, "this handler builds on what earlier events left behind")
        self.results = readouts(session, session.handlers)
        observers = [each for each in session.handlers if each.kind == "observe" and not self._rearranges(each)]
        if depend_on_order(session, observers):
            self._leave_out(observers, "what these handlers show depends on which widget was moved last")
        for handler in (each for each in session.handlers if each.effects.error):
            what = f"this widget starts with an error ({handler.effects.error})"
            self.remarks.append(Remark(what, "mend the code", line=handler.line))
        self._take_buttons()
        for widget in (owner for each in session.handlers if self._rearranges(each) for owner in each.owners):
            cases = prod(len(few_values(each)) for each in (*self.drivers, widget))
            if widget not in self.drivers and 0 < cases <= _MOST_CASES:
                self.drivers.append(widget)

    def _try_each(self) -> None:
        tried: dict[Any, Handler] = {}
        for handler in [each for each in self.session.handlers if each.kind in ("observe", "click", "link")]:
            is_alike = ignores_its_argument(handler.function) and not few_values(handler.owners[0])
            first = tried.setdefault(handler.function, handler) if is_alike else handler
            handler.effects = first.effects
            if first is handler:
                try_out(self.session, handler)

    def _leave_out(self, handlers: list[Handler], why: str) -> None:
        what, fix = f"{why}, and a page keeps no history", "compute the result from the widgets' values alone"
        self.remarks += [Remark(what, fix, "widget_fixed", each.line) for each in handlers]
        self.session.handlers = [each for each in self.session.handlers if each not in handlers]

    def _rearranges(self, handler: Handler) -> bool:
        """Whether it changes which controls there are, or their settings."""
        writes = [(widget, name) for widget, name in handler.effects.writes if id(widget) in self.session.widgets]
        changes = any(widget not in self.results and not is_looks(widget, name) for widget, name in writes)
        return handler.kind != "share" and (changes or shows_inputs(handler))

    def _take_buttons(self) -> None:
        """A lone button is pressed after every move, or draws again. Otherwise the reader chooses which was pressed."""
        session = self.session
        clicks = [each for each in session.handlers if each.kind == "click"]
        self.stand_ins = dict.fromkeys(each.owners[0] for each in clicks)
        # One that only sets widgets to their start does what every panel's own button does.
        resets = [each for each in clicks if each.effects.is_idle and self._rearranges(each)]
        session.handlers = [each for each in session.handlers if each not in resets]
        clicks = [each for each in clicks if each not in resets]
        buttons = list(dict.fromkeys(each.owners[0] for each in clicks))
        is_lone = len(buttons) == 1 and not any(map(self._rearranges, clicks))
        reads = [widget for each in clicks for widget in each.reaches if widget not in self.results]
        if is_lone and clicks[0].effects.draws:
            self._draw_again(clicks[0])
        elif buttons and not (is_lone and any(map(plan_input, reads))):
            self._choose_among(buttons, clicks)

    def _draw_again(self, handler: Handler) -> None:
        self.stand_ins[handler.owners[0]] = seed = kinds.Seed(description=handler.owners[0].description)
        run = partial(_seeded, seed, sorted(handler.effects.draws), handler.run)
        handlers = self.session.handlers
        handlers[handlers.index(handler)] = replace(handler, run=run, reaches=[*handler.reaches, seed])

    def _choose_among(self, buttons: list[kinds.Button], clicks: list[Handler]) -> None:
        options = [(_NO_BUTTON, None), *((label_of(button) or button.icon, button) for button in buttons)]
        self.stand_ins[buttons[0]] = picker = kinds.ToggleButtons(options=options)

        def if_chosen(handler: Handler, _: Any) -> None:
            if picker.value is handler.owners[0]:
                handler.run(picker.value)

        self.session.handlers = [
            replace(each, kind="observe", owners=[picker], run=partial(if_chosen, each)) if each in clicks else each
            for each in self.session.handlers
        ]
        self.drivers.append(picker)


def _seeded(seed: kinds.Seed, generators: Sequence[int], run: Callable[[Any], None], button: kinds.Button) -> None:
    for index in generators:
        call(GLOBAL_GENERATORS[index].seed, seed.value)
    run(button)


def few_values(widget: Widget) -> list[dict[str, Any]]:
    """All the settings that the reader can give it, if they are few."""
    planned = plan_input(widget)
    is_few = planned is not None and len(planned.scales) == 1 and planned.states <= _FEW_POSITIONS
    return [planned.settings(value) for value in planned.scales[0].values] if planned and is_few else []


def argument_for(handler: Handler, widget: Widget, old: Any) -> Any:
    return widget if handler.kind == "click" else widget.change("value", old)


def try_out(session: Session, handler: Handler) -> None:
    """Call an event's handler at some values of its widget, to learn what it does."""
    (widget,), effects, widgets = handler.owners, handler.effects, list(session.widgets.values())
    assert handler.moment is not None
    for index, settings in enumerate(
        few_values(widget) or [_at_end(widget, 0), _at_end(widget, -1)][: 2 if plan_input(widget) else 1]
    ):
        with session.restored(), handler.moment.revisited(), outputs_apart() as run:
            old = getattr(widget, "value", None)
            vars(widget).update(settings)
            states = [_fingerprint(session, widgets)]
            for _ in range(1 if index else 2):
                with ambient(seeded := seeded_ambient(0)):
                    session.fire(handler, argument_for(handler, widget, old))
                    effects.draws.update(drawn_from(seeded))
                states.append(_fingerprint(session, widgets))
            effects.remembers |= states[1] != states[-1]
            effects.is_idle &= states[0] == states[1] and not run.outputs


def depend_on_order(session: Session, handlers: list[Handler]) -> bool:
    """Whether the text that is shown depends on which widget was moved last."""
    if len({each.owners[0] for each in handlers}) < 2 or all(ignores_its_argument(each.function) for each in handlers):
        return False
    shown, moment = [], handlers[-1].moment
    assert moment is not None
    for ordered in (handlers, handlers[::-1]):
        with session.restored(), moment.revisited(), outputs_apart():
            for handler in ordered:
                widget = handler.owners[0]
                old = getattr(widget, "value", None)
                vars(widget).update(_at_end(widget, -(handlers.index(handler) % 2)))
                with ambient(seeded_ambient(0)):
                    session.fire(handler, argument_for(handler, widget, old))
            session.route(session.take_log(), contents := dict[Any, list[Output]](), None)
            entries = (entry.item for held in contents.values() for entry in held)
            texts = [
                item.text if isinstance(item, Printed) else item.source
                for item in entries
                if isinstance(item, Printed | Rich)
            ]
            shown.append(
                (sorted(texts), [each.value for each in session.widgets.values() if isinstance(each, kinds.Label)])
            )
    return shown[0] != shown[1]


def _at_end(widget: Widget, end: int) -> dict[str, Any]:
    planned = plan_input(widget)
    return planned.settings(*(scale.values[end] for scale in planned.scales)) if planned else {}


def _fingerprint(session: Session, widgets: list[Widget]) -> list[Any]:
    """The numbers, texts and lengths that the chapter's variables and its widgets hold."""

    def of(value: Any, depth: int) -> Any:
        if isinstance(value, int | float | str):
            return repr(value)
        is_own = session.source.owns(type(value)) or isinstance(value, Widget)
        members = vars(value) if is_own and hasattr(value, "__dict__") else value
        if depth and isinstance(members, list | dict) and len(members) <= _MOST_MEMBERS:
            return [of(item, depth - 1) for item in (members.values() if isinstance(members, dict) else members)]
        return (
            len(value)
            if isinstance(value, list | dict | tuple | set | deque)
            else value.size
            if isinstance(value, np.ndarray)
            else None
        )

    values = [value for name, value in session.names.items() if not name.startswith("__")]
    return [of(value, 2) for value in (*values, *widgets)]


def is_looks(widget: Widget, name: str) -> bool:
    """Whether a setting is only for looks, which the page takes from its theme."""
    if isinstance(widget, Layout):
        return name not in ("display", "visibility")
    return isinstance(widget, kinds.Button) or name in _LOOKS


def readouts(session: Session, handlers: list[Handler]) -> set[Widget]:
    """The widgets that handlers show their results in."""
    owners = {widget for handler in handlers for widget in handler.owners}
    written = {widget for handler in handlers for widget, name in handler.effects.writes if name == "value"}
    return {
        widget
        for widget in written - owners
        if id(widget) in session.widgets and (isinstance(widget, _READOUTS) or widget.disabled)
    }


def shows_inputs(handler: Handler) -> bool:
    return any(plan_input(widget) for shown in handler.effects.shown for widget in tree(shown, {}))


def ignores_its_argument(function: Any) -> bool:
    inner = getattr(function, "__func__", function)
    if type(inner) is not FunctionType:
        return False
    names = set(inner.__code__.co_varnames[inner is not function :][:1])
    loaded = (step.argval for step in dis.get_instructions(inner) if _names_a_variable(step.opname))
    return names.isdisjoint(name for each in loaded for name in (each if isinstance(each, tuple) else [each]))


def _names_a_variable(operation: str) -> bool:
    return "FAST" in operation or "DEREF" in operation or operation in ("MAKE_CELL", "LOAD_CLOSURE")

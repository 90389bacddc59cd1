"""What a group's handlers do, as trials in plain Python show, and so how each can be followed."""

import dis
import operator
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from math import prod
from types import FunctionType
from typing import Any

from ..engine import call
from . import containers, kinds
from .groups import tree
from .inputs import label_of, plan_entry, plan_input
from .items import Remark
from .session import Handler, Session
from .trials import (
    depend_on_order,
    few_values,
    goes_back,
    is_end,
    is_steerable,
    only_moves_widgets,
    try_out,
    values_given,
)
from .widget import Layout, Widget

_MOST_CASES = 32
_DRAWS_APART = 10_007
_NO_BUTTON = "–"
_MOST_PRESSES, _FEWEST_PRESSES, _PRESSES_AS_CASES = 50, 5, 10
_STATES_WITH_PRESSES = 150
_HISTORY_FIX = "compute the result from the widgets' values alone"
_LOOKS = ("tooltip", "icon", "button_style", "bar_style", "outputs", "continuous_update")
_READOUTS = (kinds.Label, kinds.FloatProgress, kinds.Valid, kinds.Image, kinds.Text, kinds.FloatText, kinds.IntText)


class Study:
    """Leaves the session with only the handlers that a page can follow."""

    def __init__(self, session: Session, counts_presses: bool) -> None:
        self.session = session
        self.remarks: list[Remark] = []
        self.stand_ins: dict[Widget, Widget | None] = {}  # for buttons
        self.drivers: list[Widget] = []  # each of whose values is a case, since they rearrange other widgets
        self._try_each()
        self.results = readouts(session, session.handlers)
        for handler in (each for each in session.handlers if each.kind in ("observe", "link")):
            self._steer(handler)
        self._take_history(counts_presses)
        observers = [each for each in session.handlers if each.kind == "observe" and not self._rearranges(each)]
        observers = [each for each in observers if not each.steers and each.owners[0] not in self.results]
        uses_change = not all(ignores_its_argument(each.function) for each in observers)
        if uses_change and len({each.owners[0] for each in observers}) > 1 and depend_on_order(session, observers):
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
        for handler in [each for each in self.session.handlers if each.kind == "interact"]:
            if handler.effects.remembers or handler.button:
                try_out(self.session, handler)

    def _steer(self, handler: Handler) -> None:
        """Find the sliders whose value or ends can follow this handler's own slider in the page."""
        (owner,), others = handler.owners, [each for each in self.session.handlers if each is not handler]
        if not isinstance(owner, kinds.Number):
            return
        written = {(each, name) for each, name in handler.effects.writes if is_steerable(each) and plan_input(each)}
        if owner in self.results:  # it only keeps the widget that it follows in step, or passes that one's value on
            handler.steers = {pair for pair in written if pair[1] == "value"}
            return
        is_many = not few_values(owner)
        handler.steers = {pair for pair in written if is_end(*pair) and is_many}
        for widget in (each for each, name in written if name == "value" and each is not owner):
            at_ends = values_given(self.session, handler, widget)
            has_other_use = any(owner in (*each.owners, *each.reaches) for each in others if widget not in each.owners)
            if any(len(values) > 1 for values in at_ends):  # it only keeps the slider within bounds
                handler.steers |= {(widget, "value")} if is_many else set()
            elif at_ends[0] != at_ends[-1] and not has_other_use:
                handler.steers.add((widget, "value"))
                self.results.add(widget)
        handler.steers |= written & {(owner, "value")} if handler.steers else set()

    def _take_history(self, counts_presses: bool) -> None:
        """A button whose presses add up becomes a slider of their number."""
        session = self.session
        # Some buttons change a hidden widget, only so as to make `interact` call its function again.
        hidden = {(each, "value") for each in self.results if isinstance(each, kinds.Number) and each.is_hidden}
        self._drop([each for each in session.handlers if each.kind == "click" and each.effects.writes & hidden])
        remembering = [each for each in session.handlers if each.effects.remembers]
        clicks = [each for each in session.handlers if each.kind == "click"]
        if needless := [each for each in remembering if each in clicks and only_moves_widgets(session, each)]:
            self._drop([each for each in clicks if each in needless or each.effects.is_idle])
        steps = [each for each in remembering if each in clicks and each not in needless]
        if steps and counts_presses:
            others = [each for each in clicks if each in session.handlers and each not in steps]
            self._drop([each for each in others if goes_back(session, each, steps[0])])
            self._count_presses([*steps, *(each for each in others if each in session.handlers)])
        for handler in (each for each in remembering if each.button and counts_presses):
            self._count_presses(
                [replace(handler, owners=[handler.button], reaches=[*handler.owners, *handler.reaches])]
            )
            session.handlers.remove(handler)
            vars(handler.button)["is_closed"] = False
        unfollowed = [each for each in remembering if each in session.handlers]
        unfollowed = [
            each for each in unfollowed if each in steps or (self._rearranges(each) and each.kind != "interact")
        ]
        self._leave_out(unfollowed, "this handler builds on what earlier events left behind")
        for handler in (each for each in remembering if each in session.handlers):
            what = "this function builds on its earlier calls, and the page shows each position as if it were the first"
            self.remarks.append(Remark(what, _HISTORY_FIX, "widget_history", handler.line))

    def _drop(self, clicks: list[Handler]) -> None:
        """These buttons do nothing that the page's controls do not."""
        self.stand_ins |= dict.fromkeys(each.owners[0] for each in clicks)
        self.session.handlers = [each for each in self.session.handlers if each not in clicks]

    def _count_presses(self, clicks: list[Handler]) -> None:
        by_button = {each.owners[0]: [other for other in clicks if other.owners == each.owners] for each in clicks}
        counted = [
            key for key, own in by_button.items() if any(h.effects.remembers and not h.effects.flips for h in own)
        ]
        used = {widget for each in self.session.handlers for widget in (*each.owners, *each.reaches)} - self.results
        others = prod(min(planned.states, _FEWEST_PRESSES) for planned in map(plan_input, used) if planned)
        most = max(_FEWEST_PRESSES, int((_STATES_WITH_PRESSES / others) ** (1 / max(len(counted), 1))))
        self._drop(clicks)
        for button, own in by_button.items():
            # Where a press only sets a slider, the page says where that slider then stands.
            steers = {
                pair for each in own for pair in each.effects.writes if pair[1] == "value" and is_steerable(pair[0])
            }
            first = replace(own[0], steers=steers)
            limit = min(most, _PRESSES_AS_CASES if self._rearranges(first) else _MOST_PRESSES)
            label = label_of(button) or button.icon
            counter = (
                kinds.Presses(max=limit, description=label) if button in counted else kinds.Checkbox(description=label)
            )
            self.stand_ins[button], reaches = counter, [widget for each in own for widget in each.reaches]
            run = partial(_press, self.session, counter, own)
            self.session.handlers.append(replace(first, kind="press", owners=[counter], reaches=reaches, run=run))

    def _leave_out(self, handlers: list[Handler], why: str) -> None:
        what = f"{why}, and a page keeps no history"
        self.remarks += [Remark(what, _HISTORY_FIX, "widget_fixed", each.line) for each in handlers]
        self.session.handlers = [each for each in self.session.handlers if each not in handlers]

    def _rearranges(self, handler: Handler) -> bool:
        """Whether it changes which controls there are, or their settings."""
        writes = [pair for pair in handler.effects.writes - handler.steers if id(pair[0]) in self.session.widgets]
        changes = any(widget not in self.results and not is_looks(widget, name) for widget, name in writes)
        return handler.kind != "share" and (changes or shows_inputs(handler))

    def _take_buttons(self) -> None:
        """A lone button is pressed after every move, or draws again. Otherwise the reader chooses which was pressed."""
        session = self.session
        clicks = [each for each in session.handlers if each.kind == "click"]
        self.stand_ins |= dict.fromkeys(each.owners[0] for each in clicks)
        # One that only sets widgets to their start does what every panel's own button does.
        resets = [each for each in clicks if each.effects.is_idle and self._rearranges(each)]
        session.handlers = [each for each in session.handlers if each not in resets]
        clicks = [each for each in clicks if each not in resets]
        buttons = list(dict.fromkeys(each.owners[0] for each in clicks))
        is_lone = len(buttons) == 1 and not any(map(self._rearranges, clicks))
        reads = [widget for each in clicks for widget in each.reaches if widget not in self.results]
        if is_lone and clicks[0].effects.draws:
            self._draw_again(clicks[0])
        elif buttons and not (is_lone and any(plan_input(each) or plan_entry(each, ()) for each in reads)):
            self._choose_among(buttons, clicks)

    def _draw_again(self, handler: Handler) -> None:
        self.stand_ins[handler.owners[0]] = seed = kinds.Seed(description=handler.owners[0].description)
        run = partial(_reseed, seed, handler.effects.draws)
        self.session.handlers = [*self.session.handlers, Handler("link", None, [seed], (), run, line=handler.line)]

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


def _press(session: Session, counter: Widget, clicks: Sequence[Handler], _: Any) -> None:
    for click in list(clicks) * int(counter.value):
        if not click.owners[0].disabled:
            session.fire(click, click.owners[0])


def _reseed(seed: kinds.Seed, generators: Iterable[Any], _: Any) -> None:
    """numpy's newer generators cannot be seeded again, so each draw starts further along their stream."""
    for generator in generators:
        if hasattr(generator, "seed"):
            call(generator.seed, seed.value)
        else:
            call(generator.random, call(operator.mul, seed.value, _DRAWS_APART))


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
        for widget in written
        if id(widget) in session.widgets
        and (_is_relay(widget) or (widget not in owners and (isinstance(widget, _READOUTS) or widget.disabled)))
    }


def _is_relay(widget: Widget) -> bool:
    """Whether only handlers can set its value, as in a box of the author's that gathers those of its children."""
    return isinstance(widget, containers.Box) or (isinstance(widget, kinds.Number) and widget.is_hidden)


def shows_inputs(handler: Handler) -> bool:
    """Other than those that stand in the page already, which some handlers clear and display again."""
    shown = (each for each in handler.effects.shown if each not in handler.roots)
    return any(plan_input(widget) for each in shown for widget in tree(each, {}))


def ignores_its_argument(function: Any) -> bool:
    inner = getattr(function, "__func__", function)
    if type(inner) is not FunctionType:
        return False
    names = set(inner.__code__.co_varnames[inner is not function :][:1])
    loaded = (step.argval for step in dis.get_instructions(inner) if _names_a_variable(step.opname))
    return names.isdisjoint(name for each in loaded for name in (each if isinstance(each, tuple) else [each]))


def _names_a_variable(operation: str) -> bool:
    return "FAST" in operation or "DEREF" in operation or operation in ("MAKE_CELL", "LOAD_CLOSURE")

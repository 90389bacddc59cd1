"""Calling a group's handlers: once with live values, or as plain Python at every state."""

import operator
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from itertools import pairwise, product
from typing import Any

from ..engine import (
    Budget,
    Output,
    call,
    is_live,
    item_of,
    output,
    outputs_apart,
    tracing,
)
from ..errors import UsageError
from . import kinds
from .inputs import Input, position_in
from .items import Remark, Routing
from .open_figures import figure_states, figures_restored
from .session import Contents, Handler, Session
from .stored import Stored, merged, show_in_place, stored
from .study import is_looks
from .trials import argument_for
from .widget import Widget, is_same


@dataclass(eq=False)
class Caller:
    session: Session
    roots: Sequence[tuple[int, Output]]  # each display of one of the widgets, with its block
    line: int
    results: set[Widget]  # in which handlers show their results
    steered: set[Widget]  # sliders that have a control, and that a handler may hold back
    has_own_moments: bool  # whether each handler goes back to when it was last called

    def route(self, contents: Contents) -> None:
        """What a handler shows outside any `Output` stands after the widgets, whose cell it may clear first."""
        log, depth = self.session.take_log(), 0
        for entry in (each for each in log if isinstance(each.item, Routing)):
            depth += {"enter": 1, "exit": -1}.get(entry.item.action, 0)
            if entry.item.action == "clear" and entry.item.target is None and not depth and entry.when is True:
                self.session.cleared.add(self.roots[-1][0])
        self.session.route(log, contents, self)
        if self in contents:
            roots = {entry.item for _, entry in self.roots}
            contents[self] = [
                each for each in contents[self] if not (isinstance(each.item, Widget) and each.item in roots)
            ]

    def run(
        self, handlers: list[Handler], settings: Mapping[Widget, dict[str, Any]], decided: Mapping[Any, Input]
    ) -> None:
        session, existing = self.session, set(self.session.widgets)
        old = {widget: widget.value for widget in (*settings, *decided)}
        for widget, each in settings.items():
            vars(widget).update(each)

        def intercept(handler: Handler, widget: Widget, name: str, value: Any) -> None:
            is_applied = not decided.keys().isdisjoint(handler.owners)  # when this case was entered
            if (widget, name) in handler.steers:
                # A readout's handler does not set the slider that the readout follows.
                if isinstance(widget, kinds.Bounded) and (
                    widget in self.results or handler.owners[0] not in self.results
                ):
                    widget.steer(name, value)
            elif id(widget) not in existing or widget in self.results or isinstance(widget, kinds.Label):
                vars(widget)[name] = value
            elif not (is_applied or is_looks(widget, name) or is_same(value, getattr(widget, name, None))):
                what = f"this handler's change to another widget's `{name}` is not followed"
                fix = (
                    "only a short menu or a checkbox can change other widgets; limit the value in the function instead"
                )
                output(Remark(what, fix, "widget_partly", handler.line))

        for handler in handlers:
            owner = handler.owners[0] if handler.kind != "interact" else None
            moment = handler.moment if self.has_own_moments else None
            session.intercept = partial(intercept, handler) if handler.kind != "press" else None
            try:
                with moment.revisited() if moment else nullcontext():
                    argument = owner and argument_for(handler, owner, old.get(owner))
                    session.run_at(handler.line, partial(handler.run, argument))
            finally:
                session.intercept = None

    def store(
        self,
        handlers: list[Handler],
        inputs: Mapping[Widget, Input],
        decided: Mapping[Widget, Input],
        contents: Contents,
    ) -> None:
        """Run the handlers as plain Python at each state, and let the controls choose among the results."""
        figures = figure_states(self.session, handlers)
        if self.session.keeps_figures and figures and decided:
            raise UsageError("a figure that stays open cannot be stored for each case", "use `%matplotlib inline`")
        # The presses of the last button come last, so that each state can go on from the one before.
        press = handlers[-1] if handlers[-1].kind == "press" and handlers[-1].owners[0] in inputs else None
        counter = inputs[press.owners[0]] if press else None
        distinct = [each for each in {id(each): each for each in inputs.values()}.values() if each is not counter]
        scales = [
            pair for each in filter(None, [*distinct, counter]) for pair in zip(each.scales, each.controls, strict=True)
        ]
        index: Any = 0
        for scale, control in scales:
            index = call(operator.add, call(operator.mul, index, len(scale.values)), position_in(scale.values, control))
        states = list(product(*(product(*(scale.values for scale in each.scales)) for each in distinct)))
        counts = counter.scales[0].values if counter else (0,)
        if not is_live(index):
            states, counts, index = [states[index // len(counts)]], (counts[index % len(counts)],), 0
        found: list[Stored] = []
        pictures: list[list[Any]] = []
        values, written = [], self.results | (self.steered & inputs.keys())
        budget = tracer.store.budget if (tracer := tracing()) else Budget()
        with budget.spending(((self.session.file, self.line),), len(states) * len(counts)) as note:
            for state in states:
                moment, redrawn = self.session.moment(handlers), figures_restored(self.session, figures)
                with self.session.restored(), moment.revisited(), outputs_apart(), redrawn:
                    chosen = {id(each): each.settings(*given) for each, given in zip(distinct, state, strict=True)}
                    settings = {widget: chosen.get(id(each), {"value": 0}) for widget, each in inputs.items()}
                    self.run(handlers, settings, decided)
                    own = dict(contents)
                    for done, count in pairwise((0, *counts)):
                        if press:
                            self.run([press], {press.owners[0]: {"value": count - done}}, decided)
                        self.route(own)
                        found.append(stored(own, contents))
                        values.append({widget: widget.value for widget in written})
                        if self.session.keeps_figures:
                            pictures.append([each.picture() if each.has_changed else None for each in figures])
                        note(len(found))
        contents |= merged(found, contents, index)
        for figure, drawn in zip(figures, zip(*pictures, strict=True), strict=False):
            show_in_place(self.session.contents, figure, drawn, index)
        for widget in written:
            vars(widget)["value"] = item_of([each[widget] for each in values], index)

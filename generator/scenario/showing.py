"""From what a chapter's blocks ended in to what its page shows, and to the list of values that the page needs."""

import re
from collections.abc import Collection, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from msgspec import Struct, structs

from .. import mpl
from ..displays import FigureRequest, GuessRequest, TableRequest, table
from ..engine import (
    Need,
    Precision,
    State,
    Tracer,
    alternatives,
    are_exclusive,
    branch_start,
    condition,
    control_of,
    controls_of,
    guarded,
    has_few_values,
    is_live,
    node_of,
    possible_values,
    require_bound,
    shown_node,
    start_value,
    stored,
)
from ..errors import UsageError
from ..figures.bridge import is_chart
from ..figures.cells import as_text
from ..jupyter import Controls, Remark, Rich, Text
from ..markdown import may_load
from ..model import Case, Figure, Guess, Notice, Panel, Prose, Shown, Switch, Table, Value
from ..questions import QuestionRequest
from ..sounds import SoundRequest
from .outputs import markup, printout
from .quotes import Quote, Quoted
from .results import is_frame, is_left_empty, is_shown, items_of

if TYPE_CHECKING:
    from ..figures.draft import Draft

_MOST_ALTERNATIVES = 64


class UndrawnFigure(Struct, frozen=True):
    """A chart is drawn only once the plan stands, so that a refusal does not wait for it."""

    line: int
    draft: "Draft"
    request: FigureRequest
    controls: tuple[str, ...]
    caption: Prose | None
    description: Prose | None
    state: State  # the start, or if the figure is not shown there, a state where it is
    handles: tuple[str, ...]

    def drawn(self, showing: "Showing") -> Figure:
        from ..figures.draw import draw

        drawing = draw(self.draft, partial(showing.read, state=self.state), showing.tracer.store.cache)
        name, width = self.request.name, self.request.width
        return Figure(drawing, self.controls, self.caption, name, self.description, width, self.handles)


@dataclass(frozen=True)
class _Alternative:
    display: Any  # drawn or not
    condition: Any
    slot: int
    at_start: bool

    @property
    def is_figure_or_table(self) -> bool:
        return isinstance(self.display, UndrawnFigure | Figure | Table)


class UndrawnSwitch(Struct):
    line: int
    alternatives: list[_Alternative]
    controls: tuple[str, ...] = ()

    def drawn(self, showing: "Showing") -> Switch:
        cases = (
            Case(showing.drawn(each.display), each.slot, each.at_start, controls_of(each.condition))
            for each in self.alternatives
        )
        return Switch(tuple(cases), self.controls)


Undrawn = Shown | UndrawnFigure | UndrawnSwitch


class Showing:
    def __init__(self, tracer: Tracer, widgets: Collection[Any] = ()) -> None:
        """`widgets` are the controls that stand where their widgets were displayed, and nowhere else."""
        self.tracer, self.graph = tracer, tracer.graph
        _settle_names(tracer)
        self.controls = {control.name: control.view() for control in self.graph.controls}
        self.slots: dict[Need, int] = {}
        self.widgets = {control.name for control in map(control_of, widgets) if control}
        self.placed = set(self.widgets)
        self.remarks: list[Remark] = []
        self._noticed: set[tuple[int, str]] = set()

    def ship(self, value: Any, precision: Precision) -> int:
        return self.slots.setdefault((guarded(shown_node(value)), precision), len(self.slots))

    def drawn(self, display: Undrawn) -> Shown:
        return display.drawn(self) if isinstance(display, UndrawnFigure | UndrawnSwitch) else display

    def read(self, slot: int, state: State | None = None) -> Any:
        value = stored(self.tracer.interpreter.require(list(self.slots)[slot][0], state or {}))
        if value is None:
            raise UsageError("a figure cannot show None", "use `np.nan` for a missing number")
        return value if value.ndim else value.item()

    def value(self, quote: Quote) -> Value:
        dragged = None if quote.dragged is None else self._control(quote.dragged, "`drag`", "slider")
        self.placed.update([dragged] if dragged else [])
        if np.ndim(start := start_value(quote.text)):
            rows = tuple(tuple(map(str, row)) for row in start)
            return Value("", self.ship(quote.text, "exact") if is_live(quote.text) else None, rows=rows)
        if quote.place == "look":
            self._check_look(quote)
        return structs.replace(self._text(quote.text, quote.value), control=dragged)

    def _check_look(self, quote: Quote) -> None:
        texts = [start_value(quote.text)]
        if is_live(quote.text) and not isinstance(start_value(quote.value), int | float | np.number):
            few = has_few_values(quote.text) and possible_values(quote.text)
            texts += sorted(few) if few else self.tracer.interpreter.sampled(node_of(quote.text))
        for text in filter(may_load, map(str, texts)):
            what = f"a live attribute cannot hold an address or a backslash, but this value can be `{text[:60]}`"
            raise UsageError(what, "choose between classes instead, and put the rest in a stylesheet")

    def _text(self, text: Any, value: Any) -> Value:
        if not is_live(text):
            return Value(text)
        texts = list(map(str, self.tracer.interpreter.glimpsed(node_of(text))))
        is_number = isinstance(start_value(value), int | float | np.number) and not isinstance(start_value(value), bool)
        width = max((len(sample) for sample in texts if sample != "undefined"), default=0) if is_number else 0
        return Value(str(start_value(text)), self.ship(text, "exact"), width)

    def prose(self, quoted: Quoted | None) -> Prose | None:
        return Prose(quoted.markdown, tuple(map(self.value, quoted.quotes))) if quoted else None

    def block(self, line: int, result: Any) -> list[Undrawn]:
        shown: list[Undrawn] = []
        conditional = sum(is_shown(item) and condition() is not True for item in items_of(result))
        if conditional > _MOST_ALTERNATIVES:
            what = f"the controls choose between {conditional} charts or tables, over the limit of {_MOST_ALTERNATIVES}"
            raise UsageError(what, "make the data conditional instead", "plot.lines(x, first if switch else second)")
        with closing(items_of(result)) as items:  # so that an error leaves the item's branch at once
            for item in items:
                control, taken = control_of(item), condition()
                if control and taken is True:
                    earlier = last.controls if shown and isinstance(last := shown[-1], Panel) else ()
                    shown[len(shown) - bool(earlier) :] = [Panel((*earlier, control.name))]
                elif control and control.name in controls_of(taken):
                    continue  # `wanted and chart` is the toggle itself where that is off
                elif not (display := Panel((control.name,)) if control else self._display(line, item)):
                    require_bound(item)
                elif taken is True:
                    shown.append(display)
                else:
                    self._add_alternative(shown, line, display, taken)
        self.placed.update(name for display in shown for name in _controls_in(display))
        return self._with_panels_joined(shown)

    def _with_panels_joined(self, shown: list[Undrawn]) -> list[Undrawn]:
        """Widgets that come just before a figure are its panel."""
        joined: list[Undrawn] = []
        for display in shown:
            first = display.alternatives[0].display if isinstance(display, UndrawnSwitch) else display
            panel = joined[-1] if joined and isinstance(first, UndrawnFigure | Figure) else None
            if isinstance(panel, Panel) and self.widgets.issuperset(panel.controls):
                figure: Any = display
                joined[-1] = structs.replace(figure, controls=(*panel.controls, *figure.controls))
            else:
                joined.append(display)
        return joined

    def _add_alternative(self, shown: list[Undrawn], line: int, display: Undrawn, taken: Any) -> None:
        """A figure or table joins the first switch that is empty whenever it is shown, if that keeps the order."""
        slot = self.slots.setdefault((node_of(taken), "exact"), len(self.slots))
        new, switch = _Alternative(display, taken, slot, bool(self.read(slot))), None
        for earlier in reversed(shown) if new.is_figure_or_table else ():
            if not isinstance(earlier, UndrawnSwitch):
                break
            with self.graph.within(None):
                if not all(are_exclusive(taken, other.condition) for other in earlier.alternatives):
                    break
            switch = earlier if earlier.alternatives[0].is_figure_or_table else switch
        if switch is None:
            shown.append(switch := UndrawnSwitch(line, []))
        switch.alternatives.append(new)
        if new.is_figure_or_table:
            switch.controls = tuple(dict.fromkeys([*switch.controls, *_controls_in(display)]))
        else:  # a control that hides itself needs another place too
            self.placed.update(set(_controls_in(display)) - set(controls_of(taken)))

    def _display(self, line: int, item: Any) -> Shown | UndrawnFigure | None:
        example = start_value(item)
        if is_left_empty(item):
            return None
        if isinstance(item, Text):
            return printout(item, self.ship)
        if isinstance(item, Rich):
            return markup(item, self.ship)
        if isinstance(item, Controls):
            return Panel(tuple(dict.fromkeys(self._control(each, "a widget") for each in item.controls)))
        if isinstance(item, Remark):
            self.remarks.append(replace(item, line=item.line or line))
            is_new = item.word and (line, item.word) not in self._noticed
            self._noticed.update([(line, item.word)] if condition() is True else [])
            return Notice(item.word) if is_new else None
        if isinstance(item, FigureRequest | mpl.Scene) or is_chart(example):
            return self._figure(line, item if isinstance(item, FigureRequest) else FigureRequest(item))
        if isinstance(item, TableRequest) or is_frame(item):
            return self._table(item if isinstance(item, TableRequest) else table(item))
        if isinstance(item, GuessRequest):
            name = self._control(item.control, "`guess`", "slider", "choice")
            format = getattr(control_of(item.control), "format", "")
            if format == "" or isinstance(start_value(item.answer), str):
                format = ""
            elif isinstance(format, str):
                format = re.sub("d$", ".0f", format)  # the answer need not be whole
            guessed, answer = (self._text(as_text(value, format), value) for value in (item.control, item.answer))
            return Guess(name, guessed, answer, self.prose(item.explanation))
        if isinstance(item, SoundRequest):
            followed = tuple(filter({*controls_of(item.samples), *controls_of(item.rate)}.__contains__, self.controls))
            return item.resolved(self.ship, self.prose(item.caption), self._listed(item.controls, followed))
        if isinstance(item, QuestionRequest):
            followed = tuple(filter(item.followed().__contains__, self.controls))
            return item.resolved(self.prose, self.ship, self._listed(item.controls, followed))
        return None

    def _figure(self, line: int, request: FigureRequest) -> UndrawnFigure:
        from ..figures.prepare import prepare

        if is_live(request.chart) and is_chart(start_value(request.chart)):
            raise UsageError(
                "this chart comes from a precomputed call, which cannot make one",
                "return the numbers from that call, and draw them outside it",
            )
        chart = request.chart
        if isinstance(chart, mpl.Scene):
            from ..mpl.charts import chart_of

            chart = chart_of(chart)
        elif not is_chart(chart):
            kind = type(start_value(request.chart)).__name__
            raise UsageError(f"`figure` needs a chart, not a {kind}", "give it an Altair chart, or one from `plot`")
        dragged = {channel: self._control(control, "`drag`", "slider") for channel, control in request.drag.items()}
        if sliders := [control for control in map(control_of, request.handles) if control and control.kind == "slider"]:
            raise UsageError("`drag` needs an axis for a slider", f'write `drag={{"x": {sliders[0].name}}}`')
        handles = {self._control(value, "`drag`", "point", "points"): value for value in request.handles}
        draft = prepare(
            chart,
            ship=self.ship,
            drag=dragged,
            handles=list(handles.values()),
            pin=request.pin,
            controls=self.controls,
            limits=self.graph.limits,
        )
        draft = replace(draft, controls=self._with_choosers(draft.controls))
        caption, description = self.prose(request.caption), self.prose(request.description)
        controls = self._listed(request.controls, draft.controls)
        return UndrawnFigure(line, draft, request, controls, caption, description, branch_start(), tuple(handles))

    def _with_choosers(self, names: Collection[str]) -> tuple[str, ...]:
        """These controls and those that decide whether this is shown, in the order that they were made."""
        return tuple(filter({*names, *controls_of(condition())}.__contains__, self.controls))

    def _table(self, request: TableRequest) -> Table:
        used = {name for cells in request.cells.values() for name in controls_of(cells)}
        starts = np.broadcast_arrays(*(np.atleast_1d(start_value(cells)) for cells in request.cells.values()))
        columns = tuple(
            structs.replace(column, cells=tuple(map(str, start)), slot=self.ship(cells, "exact") if used else None)
            for column, cells, start in zip(request.columns, request.cells.values(), starts, strict=True)
        )
        controls = self._listed(request.controls, self._with_choosers(used))
        return Table(columns, controls, self.prose(request.caption), request.name)

    def _listed(self, given: Any, default: tuple[str, ...]) -> tuple[str, ...]:
        if given is None:
            return tuple(name for name in default if name not in self.widgets)
        return tuple(dict.fromkeys(self._control(item, "`controls`") for item in items_of(given)))

    def _control(self, given: Any, user: str, *kinds: str) -> str:
        if type(given) is str and given in self.controls and not kinds:
            return given
        if (control := control_of(given)) and (not kinds or control.kind in kinds):
            return control.name
        wanted = " or ".join(kinds).replace("points", "set of points") or "control"
        if len(list(alternatives(given))) > 1:
            raise UsageError(f"a control cannot choose what {user} is given", "let it choose between whole figures")
        raise UsageError(f"{user} needs a {wanted}, not some other value", f"pass the variable that holds the {wanted}")


def _controls_in(display: Undrawn) -> Sequence[str]:
    return [display.control] if isinstance(display, Guess) else display.controls


def _settle_names(tracer: Tracer) -> None:
    """Names from the top level come first, then those from functions; a control with none is named for its label."""
    taken: set[str] = set()
    for control in sorted(
        tracer.graph.controls, key=lambda control: (not control.name, control in tracer.named_in_functions)
    ):
        stem = control.name or re.sub(r"[^a-z0-9]+", "_", (control.label or "").lower()).strip("_")[:30]
        stem = stem if stem.isidentifier() else control.kind
        if control.label is None:
            control.label = stem.replace("_", " ").strip() if control.is_labelled_by_name else ""
        control.name = next(
            name for n in range(1, len(taken) + 2) if (name := f"{stem}_{n}" if n > 1 else stem) not in taken
        )
        taken.add(control.name)

"""From what a chapter's blocks ended in to what its page shows, and to the list of values that the page needs."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ..displays import FigureRequest, GuessRequest, TableRequest, table
from ..engine import (
    Need,
    Precision,
    Tracer,
    control_of,
    controls_of,
    is_live,
    node_of,
    shown_node,
    start_value,
    stored,
    tracing,
)
from ..errors import UsageError
from ..figures.bridge import is_chart
from ..figures.cells import as_text
from ..limits import Limits
from ..model import Figure, Guess, Panel, Prose, Shown, Table, Value
from ..questions import QuestionRequest
from .execution import Execution
from .quotes import Quote, Quoted

if TYPE_CHECKING:
    from ..figures.draft import Draft


@dataclass(frozen=True)
class UndrawnFigure:
    """A chart is drawn only once the plan stands, so that a refusal does not wait for it."""

    line: int
    draft: "Draft"
    request: FigureRequest
    controls: tuple[str, ...]
    caption: Prose | None
    description: Prose | None

    def drawn(self, showing: "Showing") -> Figure:
        from ..figures.draw import draw

        drawing = draw(self.draft, showing.read, showing.tracer.store.cache)
        return Figure(drawing, self.controls, self.caption, self.request.name, self.description, self.request.width)


class Showing:
    def __init__(self, tracer: Tracer) -> None:
        self.tracer, self.graph = tracer, tracer.graph
        _settle_names(tracer)
        self.controls = {control.name: control.view() for control in self.graph.controls}
        self.slots: dict[Need, int] = {}
        self.placed: set[str] = set()

    def ship(self, value: Any, precision: Precision) -> int:
        return self.slots.setdefault((shown_node(value), precision), len(self.slots))

    def read(self, slot: int) -> Any:
        value = stored(self.tracer.interpreter.require(list(self.slots)[slot][0], {}))
        if value is None:
            raise UsageError("a figure cannot show None", "use `np.nan` for a missing number")
        return value if value.ndim else value.item()

    def value(self, quote: Quote) -> Value:
        dragged = None if quote.dragged is None else self._control(quote.dragged, "`drag`", "slider")
        self.placed.update([dragged] if dragged else [])
        return replace(self._text(quote.text, quote.value), control=dragged)

    def _text(self, text: Any, value: Any) -> Value:
        if not is_live(text):
            return Value(text)
        texts = list(map(str, self.tracer.interpreter.sampled(node_of(text))))
        is_number = isinstance(start_value(value), int | float | np.number) and not isinstance(start_value(value), bool)
        width = max((len(sample) for sample in texts if sample != "undefined"), default=0) if is_number else 0
        return Value(str(start_value(text)), self.ship(text, "exact"), width)

    def prose(self, quoted: Quoted | None) -> Prose | None:
        return Prose(quoted.markdown, tuple(map(self.value, quoted.quotes))) if quoted else None

    def block(self, line: int, result: Any) -> list[Shown | UndrawnFigure]:
        shown: list[Shown | UndrawnFigure] = []
        for item in _items(result):
            if control := control_of(item):
                earlier = last.controls if shown and isinstance(last := shown[-1], Panel) else ()
                shown[len(shown) - bool(earlier) :] = [Panel((*earlier, control.name))]
            elif display := self._display(line, item):
                shown.append(display)
        for display in shown:
            self.placed.update([display.control] if isinstance(display, Guess) else display.controls)
        return shown

    def _display(self, line: int, item: Any) -> Shown | UndrawnFigure | None:
        example = start_value(item)
        if isinstance(item, FigureRequest) or is_chart(example):
            return self._figure(line, item if isinstance(item, FigureRequest) else FigureRequest(item))
        if isinstance(item, TableRequest) or type(example).__name__ == "DataFrame":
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
        if isinstance(item, QuestionRequest):
            followed = tuple(filter(item.followed().__contains__, self.controls))
            return item.resolved(self.prose, self.ship, self._listed(item.controls, followed))
        if type(example).__module__.startswith("matplotlib"):
            raise UsageError("a matplotlib figure cannot be shown", "draw it with `plot.lines` or Altair")
        return None

    def _figure(self, line: int, request: FigureRequest) -> UndrawnFigure:
        from ..figures.prepare import prepare

        if is_live(request.chart) and is_chart(start_value(request.chart)):
            raise UsageError(
                "a control cannot choose between charts, and a precomputed function cannot make one",
                "make the data conditional instead, outside any such function",
                "plot.lines(x, first if switch else second)",
            )
        if not is_chart(request.chart):
            kind = type(start_value(request.chart)).__name__
            raise UsageError(f"`figure` needs a chart, not a {kind}", "give it an Altair chart, or one from `plot`")
        dragged = {channel: self._control(control, "`drag`", "slider") for channel, control in request.drag.items()}
        draft = prepare(
            request.chart,
            ship=self.ship,
            drag=dragged,
            pin=request.pin,
            controls=self.controls,
            limits=self.graph.limits,
        )
        controls = self._listed(request.controls, tuple(draft.controls))
        return UndrawnFigure(
            line, draft, request, controls, self.prose(request.caption), self.prose(request.description)
        )

    def _table(self, request: TableRequest) -> Table:
        used = {name for cells in request.cells.values() for name in controls_of(cells)}
        starts = np.broadcast_arrays(*(np.atleast_1d(start_value(cells)) for cells in request.cells.values()))
        columns = tuple(
            replace(column, cells=tuple(map(str, start)), slot=self.ship(cells, "exact") if used else None)
            for column, cells, start in zip(request.columns, request.cells.values(), starts, strict=True)
        )
        controls = self._listed(request.controls, tuple(name for name in self.controls if name in used))
        return Table(columns, controls, self.prose(request.caption), request.name)

    def _listed(self, given: Any, default: tuple[str, ...]) -> tuple[str, ...]:
        if given is None:
            return default
        return tuple(dict.fromkeys(self._control(item, "`controls`") for item in _items(given)))

    def _control(self, given: Any, user: str, *kinds: str) -> str:
        if type(given) is str and given in self.controls and not kinds:
            return given
        if (control := control_of(given)) and (not kinds or control.kind in kinds):
            return control.name
        wanted = " or ".join(kinds) or "control"
        raise UsageError(f"{user} needs a {wanted}, not some other value", f"pass the variable that holds the {wanted}")


def _items(result: Any) -> Iterator[Any]:
    if not is_live(result) and not is_chart(result) and "shown" in dir(result):
        result = result.shown
    if isinstance(result, list | tuple):
        for item in result:
            yield from _items(item)
    else:
        yield result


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


@dataclass(frozen=True)
class ShownKey:
    """Names one thing that a page shows, in the same way in a traced run and in a plain one."""

    line: int
    what: str
    place: tuple[Any, ...]


def shown_values(
    execution: Execution, limits: Limits, wanted: Collection[ShownKey] | None = None
) -> dict[ShownKey, Any]:
    """All that a run shows: nodes in a traced one, and in a plain one the values of what is `wanted`."""
    quoter, found = execution.quoter, dict[ShownKey, Any]()
    for quote in quoter.quotes:
        found[ShownKey(quote.line, "this value", (quote.source,))] = quote.text
    for name, value in quoter.exposed.items():
        found[ShownKey(quoter.exposed_at, f"`{name}`", ())] = value
    for block, (line, result) in enumerate(execution.results):
        for index, item in enumerate(_items(result)):
            paths = {label.place[2:] for label in wanted or () if label.place[:2] == (block, index)}
            for what, place, value in _contents(item, limits, paths if wanted else None):
                found[ShownKey(line, what, (block, index, *place))] = value
    return (
        {label: node_of(value) if is_live(value) else value for label, value in found.items()} if tracing() else found
    )


def _contents(item: Any, limits: Limits, wanted: Any) -> Iterator[tuple[str, tuple[Any, ...], Any]]:
    chart = item.chart if isinstance(item, FigureRequest) else item
    if is_chart(chart):
        from ..figures.contents import contents

        for path, value in contents(chart, limits, wanted).items():
            if path[-1] != "rows":
                yield f"the chart's `{'.'.join(map(str, path))}`", path, value
            for number, part in enumerate(value if path[-1] == "rows" else ()):
                yield from (
                    (f"the column `{name}`", (*path, len(value), number), cells) for name, cells in part.items()
                )
    elif isinstance(item, TableRequest) or type(start_value(item)).__name__ == "DataFrame":
        request = item if isinstance(item, TableRequest) else table(item)
        yield from ((f"the column `{name}`", (), cells) for name, cells in request.cells.items())
    elif isinstance(item, GuessRequest):
        yield "the answer", (), item.answer
    elif isinstance(item, QuestionRequest):
        yield from (
            ("the answer", (index,), key) for index, key in enumerate(item.keys if item.options else item.keys[:1])
        )

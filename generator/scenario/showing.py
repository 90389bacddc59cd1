"""From what a chapter's blocks ended in to what its page shows, and to the list of values that the page needs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ..displays import FigureRequest, GuessRequest, TableRequest, table
from ..engine import Precision, controls_of, is_live, start_value
from ..engine.dials import Dial
from ..engine.nodes import Node, Source
from ..engine.operations import operand
from ..engine.planning.cut import Need
from ..engine.tracing.tracer import Tracer
from ..errors import UsageError
from ..figures.bridge import is_chart
from ..figures.cells import as_text
from ..model import ControlView, Figure, Guess, Panel, Prose, Shown, Table, Value
from ..questions import QuestionRequest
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
        self.controls = {dial.name: _view(dial) for dial in self.graph.dials}
        self.slots: dict[Need, int] = {}
        self.placed: set[str] = set()

    def node(self, value: Any) -> Node:
        return value._node if is_live(value) else self.graph.constant(value)

    def ship(self, value: Any, precision: Precision) -> int:
        return self.slots.setdefault((self.node(value), precision), len(self.slots))

    def read(self, slot: int) -> Any:
        value = operand(self.graph.require(list(self.slots)[slot][0], {}))
        return value if value.ndim else value.item()

    def value(self, quote: Quote) -> Value:
        dragged = None if quote.dragged is None else self._control(quote.dragged, "`drag`", "slider")
        self.placed.update([dragged] if dragged else [])
        return replace(self._text(quote.text, quote.value), control=dragged)

    def _text(self, text: Any, value: Any) -> Value:
        if not is_live(text):
            return Value(text)
        texts = [str(sample) for _, sample in self.graph.sampled(text._node)]
        is_number = isinstance(start_value(value), int | float | np.number) and not isinstance(start_value(value), bool)
        width = max((len(sample) for sample in texts if sample != "undefined"), default=0) if is_number else 0
        return Value(str(start_value(text)), self.ship(text, "exact"), width)

    def prose(self, quoted: Quoted | None) -> Prose | None:
        return Prose(quoted.markdown, tuple(map(self.value, quoted.quotes))) if quoted else None

    def block(self, line: int, result: Any) -> list[Shown | UndrawnFigure]:
        shown: list[Shown | UndrawnFigure] = []
        for item in _items(result):
            if is_live(item) and isinstance(item._node, Source):
                earlier = last.controls if shown and isinstance(last := shown[-1], Panel) else ()
                shown[len(shown) - bool(earlier) :] = [Panel((*earlier, item._node.dial.name))]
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
            format = item.control._node.dial.format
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
        if is_live(given) and isinstance(given._node, Source) and (not kinds or given._node.dial.kind in kinds):
            return given._node.dial.name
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
    for dial in sorted(tracer.graph.dials, key=lambda dial: (not dial.name, dial in tracer.named_in_functions)):
        stem = dial.name or re.sub(r"[^a-z0-9]+", "_", (dial.label or "").lower()).strip("_")[:30]
        stem = stem if stem.isidentifier() else dial.kind
        if dial.label is None:
            dial.label = "" if dial.kind == "seeds" else stem.replace("_", " ").strip()
        dial.name = next(
            name for n in range(1, len(taken) + 2) if (name := f"{stem}_{n}" if n > 1 else stem) not in taken
        )
        taken.add(dial.name)


def _view(dial: Dial) -> ControlView:
    text, width = "", 0
    if isinstance(dial.start, int):
        text = dial.text_of(dial.values[dial.start])
        tried = [*dial.values[:: len(dial.values) // 200 + 1], dial.values[-1]]
        width = max(len(dial.text_of(value)) for value in tried)
    label = dial.label or ""
    return ControlView(dial.name, dial.kind, label, tuple(dial.values), dial.start, text, width, dial.play, dial.bounds)

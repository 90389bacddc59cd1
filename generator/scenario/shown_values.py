"""All that a run shows, in a form in which a traced run and a plain one can be compared."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import Any

from .. import mpl
from ..displays import FigureRequest, GuessRequest, TableRequest, table
from ..engine import (
    Node,
    condition,
    is_live,
    join_text,
    node_of,
    selected,
    tracing,
)
from ..figures.bridge import is_chart
from ..jupyter import Rich, Text
from ..limits import Limits
from ..questions import QuestionRequest
from ..sounds import SoundRequest
from .execution import Execution
from .results import is_frame, is_shown, items_of

COUNT = "the number of things shown"


@dataclass(frozen=True)
class ShownKey:
    """Names one thing that a page shows, in the same way in a traced run and in a plain one."""

    line: int
    what: str
    place: tuple[Any, ...]


class ShownValues:
    """All that a run shows: nodes in a traced one, and in a plain one the values of what is `wanted`."""

    def __init__(
        self, execution: Execution, limits: Limits, blocks: Collection[int], wanted: Collection[ShownKey] | None = None
    ) -> None:
        quoter = execution.quoter
        self._texts = [
            (_held(quote.condition), ShownKey(quote.line, "this value", (quote.source,)), _held(quote.text))
            for quote in quoter.quotes
        ]
        for name, value in quoter.exposed.items():
            self._texts.append((True, ShownKey(quoter.exposed_at, f"`{name}`", ()), _held(value)))
        # For each block: its line, and the condition and the contents of each item.
        self.blocks: dict[int, tuple[int, list[tuple[Any, list[tuple[str, tuple[Any, ...], Any]]]]]] = {}
        for block in blocks:
            line, result = execution.results[block]
            self.blocks[block] = line, (items := [])
            for what, is_error, join in (("what is printed", False, join_text), ("the error", True, _error_names)):
                texts = (item for item in items_of(result) if isinstance(item, Text) and item.is_error is is_error)
                parts = [selected(condition(), part, "") for text in texts for part in text.parts]
                joined = tracer.record(join, "", *parts) if (tracer := tracing()) else join(*parts)
                self._texts.append((True, ShownKey(line, what, (block, what)), joined))
            for index, item in enumerate(filter(is_shown, items_of(result))):
                paths = {label.place[2:] for label in wanted or () if label.place[:2] == (block, index)}
                contents = _contents(item, limits, paths if wanted else None)
                items.append((_held(condition()), [(what, place, _held(value)) for what, place, value in contents]))

    def where(self, holds: Callable[[Node], Any] = bool) -> dict[ShownKey, Any]:
        """What is shown at one state, at which `holds` evaluates a condition."""
        found = {label: value for taken, label, value in self._texts if taken is True or holds(taken)}
        for block, (line, items) in self.blocks.items():
            chosen = [contents for taken, contents in items if taken is True or holds(taken)]
            found[ShownKey(line, COUNT, (block,))] = len(chosen)
            for index, contents in enumerate(chosen):
                found |= {ShownKey(line, what, (block, index, *place)): value for what, place, value in contents}
        return found


def _error_names(*texts: str) -> str:
    """Where there are many states, the page has only the name of an exception."""
    return ", ".join(text.partition(":")[0] for text in texts if text)


def _held(value: Any) -> Any:
    return node_of(value) if is_live(value) and tracing() else value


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
    elif isinstance(chart, mpl.Scene):
        yield from ((what, (), value) for what, value in mpl.contents(chart))
    elif isinstance(item, TableRequest) or is_frame(item):
        request = item if isinstance(item, TableRequest) else table(item)
        yield from ((f"the column `{name}`", (), cells) for name, cells in request.cells.items())
    elif isinstance(item, Rich):
        yield "the output", (), item.source
        yield from _contents(item.frame, limits, wanted) if item.frame is not None and wanted else ()
    elif isinstance(item, SoundRequest):
        yield from (("the sound", (), item.samples), ("the sound's rate", (), item.rate))
    elif isinstance(item, GuessRequest):
        yield "the answer", (), item.answer
    elif isinstance(item, QuestionRequest):
        yield from (
            ("the answer", (index,), key) for index, key in enumerate(item.keys if item.options else item.keys[:1])
        )

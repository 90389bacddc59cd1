"""What a scenario can show besides a bare chart or control."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from .controls import Format
from .engine import active, call, direct, is_live, rows, start_value
from .engine.formatting import show, show_each
from .errors import UsageError, did_you_mean
from .scenario.quotes import Quoted, current_quoter


@dataclass(frozen=True, eq=False)
class FigureRequest:
    chart: Any
    caption: Quoted | None = None
    controls: Any = None
    name: str | None = None
    description: Quoted | None = None
    width: Literal["text", "wide"] = "wide"
    drag: Mapping[str, Any] = field(default_factory=dict)
    pin: bool = False


@dataclass(frozen=True, eq=False)
class TableRequest:
    cells: Mapping[str, Any]  # by heading: an array of strings, live or not
    numeric: tuple[bool, ...]
    caption: Quoted | None = None
    controls: Any = None


@dataclass(frozen=True, eq=False)
class GuessRequest:
    control: Any
    answer: Any
    explanation: Quoted | None


@direct
def figure(
    chart: Any,
    caption: str | None = None,
    controls: Any = None,
    *,
    name: str | None = None,
    description: str | None = None,
    width: Literal["text", "wide"] = "wide",
    drag: Mapping[str, Any] | None = None,
    pin: bool = False,
) -> Any:
    """A numbered figure, with the controls that it depends on unless told which. Outside a build: the chart."""
    if width not in ("text", "wide"):
        raise UsageError(f"a figure cannot have the width {width!r}", 'use "text" or "wide"')
    if not active():
        return chart
    return FigureRequest(chart, _quoted(caption), controls, name, _quoted(description), width, drag or {}, pin)


@direct
def table(
    columns: Any,
    formats: Mapping[str, Format] | None = None,
    caption: str | None = None,
    controls: Any = None,
) -> Any:
    """A table from a dictionary of columns or a DataFrame. Outside a build: the dictionary of its cells."""
    if not hasattr(start_value(columns), "keys"):
        raise UsageError("a table needs named columns", 'give it a dictionary, such as {"Year": years}')
    given = {
        str(heading): call(_column, columns, heading) if is_live(columns) else columns[heading]
        for heading in _headings(columns)
    }
    formats = formats or {}
    for heading in formats:
        if heading not in given:
            raise UsageError(f"the table has no column `{heading}`", did_you_mean(heading, given, "use a heading"))
    cells = rows({heading: _cells(column, formats.get(heading, "")) for heading, column in given.items()})
    if any(np.ndim(start_value(column)) > 1 for column in cells.values()):
        raise UsageError("a table's columns must be one-dimensional", "flatten them with `.ravel()`")
    if not active():
        return cells
    return TableRequest(cells, tuple(map(_is_numeric, given.values())), _quoted(caption), controls)


@direct
def guess(control: Any, answer: Any, explanation: str | None = None) -> Any:
    """Ask for a guess on a slider or choice, whose label is the question, and reveal the answer on request."""
    return GuessRequest(control, answer, _quoted(explanation)) if active() else answer


@direct
def drag(control: Any) -> Any:
    """In a sentence, as `{{ drag(rate):.0% }}`: the slider's value, as a number that the reader can drag."""
    if quoter := current_quoter():
        quoter.dragged = control
    return control


@direct
def expose(**values: Any) -> None:
    """Make values readable by a page's scripts, through `window.explorable.get(name)`."""
    if quoter := current_quoter():
        quoter.expose(values)


def as_text(value: Any, format: Format) -> Any:
    return call(show, value, format) if isinstance(format, str) else call(format, value)


def _quoted(markdown: str | None) -> Quoted | None:
    quoter = current_quoter()
    return quoter.caption(markdown) if quoter and markdown is not None else None


def _headings(columns: Any) -> list[Any]:
    return list(start_value(columns).keys())


def _column(columns: Any, heading: Any) -> Any:
    return np.asarray(columns[heading])


def _cells(column: Any, format: Format) -> Any:
    if type(column) in (list, tuple):
        return [as_text(item, format) for item in column]
    if isinstance(format, str):
        return call(show_each, column, format)
    if np.ndim(start_value(column)) == 0:
        return as_text(column, format)
    if is_live(count := call(len, column)):
        return call(_format_each, format, column)
    return [as_text(column[index], format) for index in range(count)]


def _format_each(format: Any, column: Any) -> Any:
    return np.array(list(map(format, column)), dtype=str)


def _is_numeric(column: Any) -> bool:
    """Numbers, and text that is written like them, line up on the right."""
    values = list(map(start_value, column)) if type(column) in (list, tuple) else start_value(column)
    texts = [str(item).lstrip("<>≈~+-−$€£ ") for item in np.asarray(values, dtype=object).flat]
    return all(text[:1].isdigit() or text in ("nan", "inf", "undefined", "∞", "") for text in texts)

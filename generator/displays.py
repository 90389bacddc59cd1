"""What a scenario can show besides a bare chart or control."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from .controls import Format
from .engine import (
    Display,
    When,
    active,
    alternatives,
    call,
    condition,
    direct,
    has_few_values,
    is_live,
    is_plain_run,
    node_of,
    possible_values,
    start_value,
)
from .errors import UsageError
from .figures.cells import as_text, tabulate
from .model import Column
from .questions import QuestionRequest, listed_options, number_keys, option_keys
from .sounds import SoundRequest, channels, check_rate


@dataclass(eq=False)
class Quote:
    source: str
    line: int
    place: str = "text"
    value: Any = None
    text: Any = None  # a string, live or not; None until every name in it is defined
    dragged: Any = None
    condition: Any = True  # live, for a caption that is written in a branch


@dataclass(frozen=True)
class Quoted:
    """Markdown, with a quote for each of its expressions."""

    markdown: str
    quotes: tuple[Quote, ...]


class TextScope(Protocol):
    """What evaluates the live values in the text of the chapter that is running."""

    dragged: Any

    def caption(self, markdown: Any) -> Quoted: ...

    def expose(self, values: Mapping[str, Any]) -> None: ...


text_scopes: list[TextScope] = []  # the last is the current one


@dataclass(frozen=True, eq=False)
class FigureRequest(Display):
    chart: Any
    caption: Quoted | None = None
    controls: Any = None
    name: str | None = None
    description: Quoted | None = None
    width: Literal["text", "wide"] = "wide"
    drag: Mapping[str, Any] = field(default_factory=dict)  # a slider by axis
    pin: bool = False
    handles: tuple[Any, ...] = ()


@dataclass(frozen=True, eq=False)
class TableRequest(Display):
    cells: Mapping[str, Any]  # by heading: an array of strings, live or not
    columns: tuple[Column, ...]  # in the same order, without their cells
    caption: Quoted | None = None
    controls: Any = None
    name: str | None = None


@dataclass(frozen=True, eq=False)
class GuessRequest(Display):
    control: Any
    answer: Any
    explanation: Quoted | None


@dataclass(frozen=True, eq=False)
class OnlyDisplays:
    """A value of which only the charts, and what `figure`, `table` and their kin make, are meant to be shown."""

    value: Any


@direct
def figure(
    chart: Any,
    caption: str | None = None,
    controls: Any = None,
    *,
    name: str | None = None,
    description: str | None = None,
    width: Literal["text", "wide"] = "wide",
    drag: Any = None,
    pin: bool = False,
) -> Any:
    """A numbered figure, with the controls that it depends on unless told which. Outside a build: the chart."""
    if width not in ("text", "wide"):
        raise UsageError(f"a figure cannot have the width {width!r}", 'use "text" or "wide"')
    if not active():
        return chart
    dragged = [] if drag is None else list(drag) if isinstance(drag, list | tuple) else [drag]
    sliders = {axis: slider for item in dragged if isinstance(item, Mapping) for axis, slider in item.items()}
    handles = tuple(item for item in dragged if not isinstance(item, Mapping))
    return FigureRequest(chart, _quoted(caption), controls, name, _quoted(description), width, sliders, pin, handles)


@direct
def table(
    columns: Any,
    formats: Mapping[Any, Format] | None = None,
    caption: str | None = None,
    controls: Any = None,
    *,
    name: str | None = None,
) -> Any:
    """A table from a dictionary of columns or a DataFrame. Outside a build: the dictionary of its cells."""
    if not active():
        return tabulate(columns, formats or {})[0]
    if columns is None and is_plain_run():
        return None
    outer, requests = condition(), []
    for case in alternatives(columns):
        for given in by_headings(case):
            if (is_conditional := not _is_same(condition(), outer)) and start_value(given) is None:
                continue
            request = TableRequest(*tabulate(given, formats or {}), _quoted(caption), controls, name)
            if not is_conditional:
                return request
            requests.append(When(condition(), request))
    return tuple(requests)


def _is_same(first: Any, second: Any) -> bool:
    return first is second or node_of(first) is node_of(second)


def by_headings(columns: Any) -> Iterator[Any]:
    """Like `alternatives`, with a branch for each set of columns that a live DataFrame or dictionary can have."""
    if not is_live(columns) or not hasattr(start_value(columns), "keys") or not has_few_values(columns):
        yield columns
        return
    found = possible_values(headings := call(_headings, columns)) or ()
    for each in sorted(found) if len(found) > 1 else [None]:
        yield from alternatives(When(each is None or headings == each, columns))


def _headings(columns: Any) -> str:
    return repr(sorted(map(repr, columns.keys())))


@direct
def audio(
    samples: Any, rate: Any = None, caption: str | None = None, controls: Any = None, *, normalize: bool = False
) -> Any:
    """A player for `rate` samples a second, scaled down if they pass -1 or 1. Outside a build: the samples."""
    check_rate(rate)
    checked = channels(samples)
    return SoundRequest(checked, rate, bool(normalize), _quoted(caption), controls) if active() else samples


@direct
def guess(control: Any, answer: Any, explanation: str | None = None) -> Any:
    """Ask for a guess on a slider or choice, whose label is the question, and reveal the answer on request."""
    return GuessRequest(control, answer, _quoted(explanation)) if active() else answer


@direct
def question(
    prompt: str,
    answer: Any,
    tolerance: Any = None,
    options: Any = None,
    hint: str | None = None,
    explanation: str | None = None,
    *,
    format: Format = "",
    controls: Any = None,
    name: str | None = None,
) -> Any:
    """An exercise that the page marks: a number to type, or one of `options` to choose. Outside a build: the answer."""

    def written(value: Any) -> Any:
        return value if isinstance(start_value(value), str) else as_text(value, format)

    choices = [] if options is None else [written(option) for option in listed_options(options)]
    keys = option_keys(written(answer), choices, tolerance) if choices else number_keys(answer, tolerance)
    if not active():
        return answer
    text = written(answer)
    return QuestionRequest(
        prompt=text_scopes[-1].caption(prompt),
        answer=None if choices else _quoted(text),
        options=tuple(map(_quoted, choices)),
        keys=keys,
        takes_shown=tolerance is None,
        percent=not choices and str(start_value(text)).endswith("%"),
        hint=_quoted(hint),
        explanation=_quoted(explanation),
        controls=controls,
        name=name,
    )


@direct
def drag(control: Any) -> Any:
    """In a sentence, as `{{ drag(rate):.0% }}`: the slider's value, as a number that the reader can drag."""
    _require_unconditional("drag")
    if text_scopes:
        text_scopes[-1].dragged = control
    return control


@direct
def expose(**values: Any) -> None:
    """Make values readable by a page's scripts, through `window.explorable.get(name)`."""
    _require_unconditional("expose")
    if text_scopes:
        text_scopes[-1].expose(values)


def _require_unconditional(name: str) -> None:
    if condition() is not True:
        raise UsageError(f"a control cannot decide whether `{name}` is called", "call it outside the branch")


def _quoted(markdown: str | None) -> Quoted | None:
    return text_scopes[-1].caption(markdown) if text_scopes and markdown is not None else None

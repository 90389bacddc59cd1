"""Proving the promise: running a chapter as plain Python, and comparing that with what was recorded."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import redirect_stdout
from dataclasses import dataclass, replace
from decimal import Decimal
from io import StringIO
from typing import Any

import numpy as np

from ..engine import Precision, is_live
from ..engine.dials import State, describe_state
from ..engine.failures import Failure
from ..engine.nodes import Node
from ..engine.run import Run
from ..engine.tracing.tracer import Tracer
from ..engine.values import close, portable
from ..errors import BuildError, Problem
from .execution import Execution, Observer
from .isolation import isolated

# A node's value at a state, and how precise that is.
Reader = Callable[[Node, State], tuple[Any, Precision]]

_NUMBER = re.compile(r"-?\d[\d,_]*(?:\.\d+)?(?:[eE][-+]?\d+)?")
_TOLERANCES = {"exact": 1e-7, "single": 1e-6, "coarse": 1 / 4000}
_FIX = "avoid changing a value through another name or inside a function, and seed all randomness"


@dataclass(frozen=True)
class Recording:
    tracer: Tracer
    execution: Execution
    history: list[tuple[int, dict[str, Any]]]  # each statement's line, and the values of its names afterwards


def compare_with_plain(recording: Recording, state: State, read: Reader) -> None:
    """Raises BuildError at the first line where the two differ."""
    where = describe_state(state, frozenset(recording.tracer.graph.dials))
    at = f", at {where}" if where else ""
    try:
        run, plain = _run_plain(recording, state)
    except BuildError as error:
        raise BuildError(*(replace(problem, what=problem.what + at) for problem in error.problems)) from None
    for line, what in _differences(recording, run, plain, lambda node: read(node, state)):
        line, what = _first_divergence(recording, state) or (line, what)
        raise BuildError(Problem(plain.compiled.script.file, line, what + at, _FIX))


def _run_plain(recording: Recording, state: State, observe: Observer | None = None) -> tuple[Run, Execution]:
    compiled = recording.execution.compiled
    run = Run([state.get(dial, dial.start) for dial in recording.tracer.graph.dials])
    with isolated(compiled.folders, compiled.code) as guard, run.current(), redirect_stdout(StringIO()):
        execution = Execution(compiled, guard, observe)
        execution.run()
    return run, execution


def _differences(
    recording: Recording, run: Run, plain: Execution, read: Callable[[Node], tuple[Any, Precision]]
) -> Iterator[tuple[int, str]]:
    def ours(value: Any) -> tuple[Any, Precision]:
        return read(value._node) if is_live(value) else (value, "exact")

    expected = {(quote.line, quote.source): quote for quote in plain.quoter.quotes}
    for quote in {(quote.line, quote.source): quote for quote in recording.execution.quoter.quotes}.values():
        theirs, (text, _) = expected.get((quote.line, quote.source)), ours(quote.text)
        if theirs is None or text == theirs.text:
            continue
        if not (
            _texts_agree(text, theirs.text, isinstance(theirs.value, float))
            and _values_agree(ours(quote.value)[0], theirs.value)
        ):
            yield quote.line, f"the page would show {_brief(text)} where plain Python gives {_brief(theirs.text)}"
    for name in _differing_columns(recording.execution.quoter.exposed, plain.quoter.exposed, ours):
        yield plain.quoter.exposed_at, f"`{name}` would differ from what plain Python gives"
    remaining = list(zip(recording.tracer.rows, recording.tracer.row_sites, strict=True))
    for columns in run.rows:
        # A live DataFrame becomes columns too, which a plain one does not.
        match = next((index for index, (recorded, _) in enumerate(remaining) if list(recorded) == list(columns)), None)
        if match is not None:
            (recorded, site), remaining = remaining[match], remaining[match + 1 :]
            for name in _differing_columns(recorded, columns, ours):
                yield site[0][1] if site else 1, f"the column `{name}` would differ from what plain Python gives"


def _differing_columns(
    recorded: Mapping[str, Any], plain: Mapping[str, Any], ours: Callable[[Any], tuple[Any, Precision]]
) -> Iterator[str]:
    for name, column in recorded.items():
        value, precision = ours(column)
        if not _values_agree(value, plain[name], _TOLERANCES[precision]):
            yield name


def _values_agree(ours: Any, theirs: Any, tolerance: float = _TOLERANCES["exact"]) -> bool:
    first, second = portable(ours), portable(theirs)
    if first is None or second is None:
        return type(ours) is not Failure
    if first.dtype.kind == second.dtype.kind == "U" and first.shape == second.shape:
        return all(_texts_agree(str(a), str(b), False) for a, b in zip(first.flat, second.flat, strict=True))
    return close(second, first, tolerance)


def _texts_agree(ours: Any, theirs: str, is_rounded: bool) -> bool:
    """Equal, but for a last digit on a rounding tie and for rounding noise around zero."""
    if not isinstance(ours, str) or _NUMBER.split(ours) != _NUMBER.split(theirs):
        return False
    for pair in zip(_NUMBER.findall(ours), _NUMBER.findall(theirs), strict=True):
        first, second = (Decimal(re.sub("[,_]", "", text)) for text in pair)
        exponent = min(int(number.as_tuple().exponent) for number in (first, second))
        leeway = max(Decimal(1).scaleb(exponent), abs(first) / 10**9, Decimal("1e-9")) if exponent or is_rounded else 0
        if abs(first - second) > leeway:
            return False
    return True


def _first_divergence(recording: Recording, state: State) -> tuple[int, str] | None:
    history, graph = iter(recording.history), recording.tracer.graph
    found: list[tuple[int, str]] = []

    def observe(line: int, names: dict[str, Any]) -> None:
        for name, recorded in next(history)[1].items():
            value = graph.value(recorded, state) if isinstance(recorded, Node) else recorded
            if not _values_agree(value, theirs := names.get(name)):
                found.append(
                    (line, f"`{name}` would be {_brief(value)} on the page but is {_brief(theirs)} in plain Python")
                )

    _run_plain(recording, state, observe)
    return found[0] if found else None


def _brief(value: Any) -> str:
    with np.printoptions(threshold=6, precision=6):
        return " ".join((repr(str(value)) if isinstance(value, str) else str(value)).split())[:100]

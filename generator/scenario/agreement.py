"""Holding the promise: running a chapter as plain Python, and comparing all that it shows with what the page shows."""

import copy
import sys
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout, suppress
from dataclasses import dataclass
from functools import partial
from io import StringIO
from typing import Any

import numpy as np
from msgspec.structs import replace

from ..engine import (
    GLOBAL_GENERATORS,
    SCALARS,
    SHARED_GENERATORS,
    TOLERANCES,
    Failure,
    Need,
    Node,
    PageError,
    PageModel,
    Refusal,
    Retrace,
    Run,
    State,
    Tracer,
    close,
    describe_state,
    fresh,
    is_endless,
    named,
    portable,
)
from ..errors import BuildError, Problem
from .compiling import CompiledScript
from .execution import Execution, Observer
from .isolation import isolated
from .shown_values import COUNT, ShownKey, ShownValues

Plain = dict[ShownKey, Any]
History = dict[int, tuple[int, dict[str, Any]]]  # by step: its line, and the nodes or values of its names afterwards


def run_plain(
    chapter: CompiledScript,
    values: Mapping[int, Any],
    finish: Callable[[Execution], Any],
    observe: Callable[[Execution], Observer] | None = None,
) -> Any:
    """What `finish` makes of a plain run with these values of the controls."""
    with (
        isolated(chapter.folders, chapter.code) as guard,
        Run(values).current(),
        redirect_stdout(StringIO()),
        redirect_stderr(StringIO()),
    ):
        execution = Execution(chapter, guard)
        execution.observe = observe and observe(execution)
        execution.run()
        return finish(execution)


def left_after(chapter: CompiledScript, step: int, values: Mapping[int, Any]) -> dict[str, Any]:
    """The names that a plain run leaves after one of its steps, with that step's own value under the empty name."""
    last: list[Any] = []

    def observe(number: int, line: int, names: frozenset[str], value: Any) -> bool:
        last[:] = [value]
        return number >= step

    def finish(execution: Execution) -> dict[str, Any]:
        return (
            execution.namespace
            | {"": last[0]}
            | dict(zip(SHARED_GENERATORS, map(fresh, GLOBAL_GENERATORS), strict=True))
        )

    left: dict[str, Any] = run_plain(chapter, values, finish, lambda _: observe)
    return left


def is_small_and_plain(value: Any) -> bool:
    return isinstance(value, SCALARS) or (type(value) is np.ndarray and value.dtype != object and value.size <= 100_000)


@dataclass(frozen=True)
class Comparison:
    chapter: CompiledScript
    tracer: Tracer
    history: History
    shown: ShownValues
    slots: Mapping[Need, int]
    page: PageModel | None

    def plain_in_one_run(self, states: Sequence[State]) -> list[Plain | None]:
        """What plain Python shows at each. Where only widgets follow the controls, the cells need run only once."""
        wanted = {
            index: self._shown_at(state) for index, state in enumerate(states) if not is_endless(self._row(state))
        }
        found: list[Plain | None] = [None] * len(states)

        def follow_each(execution: Execution) -> None:
            for index, shown in wanted.items():
                execution.follow_again(_values(states[index]))
                found[index] = self._shown_by(shown, execution)

        with suppress(BuildError):  # the states that are left get runs of their own, which report it
            self._plain({}, follow_each)
        return found

    def page_differs(self, state: State, known: Plain | None = None) -> bool | None:
        """Whether the page's arithmetic leaves plain Python here; None if a loop does not end.

        Raises BuildError or Retrace if what was traced does not mean what the code means.
        """
        if is_endless(row := self._row(state)):
            return None
        on_page = {
            node: (value, TOLERANCES[precision]) for (node, precision), value in zip(self.slots, row, strict=False)
        }
        shown = self._shown_at(state)
        plain = known or self._plain(state, partial(self._shown_by, shown))
        differs = False
        for label, recorded in shown.items():
            if label not in plain:
                continue
            if isinstance(recorded, Node) and recorded in on_page:
                if _agree(on_page[recorded][0], plain[label], on_page[recorded][1]):
                    continue
                differs = True
            if not _agree(traced := self._traced(recorded, state), plain[label]):
                if known:  # an earlier state may have left something behind in that run
                    return self.page_differs(state)
                self._stop(state, label, traced, plain[label])
        return differs

    def _row(self, state: State) -> list[Any]:
        steps = [self.page.slots[slot] for slot in self.slots.values()] if self.page else []
        return self.page.values(steps, [named(state)])[0] if self.page else []

    def _shown_at(self, state: State) -> dict[ShownKey, Any]:
        return self.shown.where(lambda condition: self._traced(condition, state))

    def _shown_by(self, wanted: Collection[ShownKey], execution: Execution) -> Plain:
        return ShownValues(execution, self.tracer.graph.limits, self.shown.blocks, wanted).where()

    def _traced(self, recorded: Any, state: State) -> Any:
        return self.tracer.interpreter.value(recorded, state) if isinstance(recorded, Node) else recorded

    def _plain(self, state: State, finish: Callable[[Execution], Any], observe: Any = None) -> Any:
        try:
            with _replaced(self.tracer.conventions):
                return run_plain(self.chapter, _values(state), finish, observe)
        except BuildError as error:
            raise BuildError(
                *(replace(problem, what=problem.what + self._at(state)) for problem in error.problems)
            ) from None

    def _at(self, state: State) -> str:
        where = describe_state(state, self.tracer.graph.controls)
        return f", at {where}" if where else ""

    def _stop(self, state: State, label: ShownKey, traced: Any, plain: Any) -> None:
        for node in self.tracer.must_not_fail:
            self.tracer.interpreter.require(node, state)
        first, second = self._history(state), self._history(state)
        file = self.chapter.script.file
        for _, line, name, one, other in _differences(first, second):
            what = f"`{name}` is {_brief(one)} in one run and {_brief(other)} in the next"
            raise BuildError(
                Problem(file, line, what, "take it from a file or a seeded generator, not from the clock or the system")
            )
        recorded = {
            step: (line, {name: self._traced(value, state) for name, value in names.items()})
            for step, (line, names) in self.history.items()
        }
        fix = "move these lines into a function that takes the controls and returns what is shown"
        for step, line, name, ours, theirs in _differences(recorded, first):
            what = self._mismatch(f"`{name}`", ours, theirs, state)
            raise Retrace(step, Refusal(what, fix, site=((self.chapter.file, line),)))
        what = self._mismatch(label.what, traced, plain, state)
        if label.what == COUNT and "matplotlib.pyplot" in sys.modules:
            fix = "if a library draws here by itself, pass it `ax=plt.gca()`"
        refusal = Refusal(what, fix, site=((self.chapter.file, label.line),))
        raise Retrace(next((step for step, (line, _) in self.history.items() if line == label.line), 0), refusal)

    def _mismatch(self, subject: str, ours: Any, theirs: Any, state: State) -> str:
        return f"{subject} would be {_brief(ours)} on the page but is {_brief(theirs)} in plain Python{self._at(state)}"

    def _history(self, state: State) -> History:
        history: History = {}

        def observer(execution: Execution) -> Observer:
            def observe(step: int, line: int, names: frozenset[str], _: Any) -> None:
                values = {name: execution.namespace.get(name) for name in sorted(names)}
                history[step] = (
                    line,
                    {name: copy.copy(value) for name, value in values.items() if is_small_and_plain(value)},
                )

            return observe

        self._plain(state, lambda _: None, observer)
        return history


def _values(state: State) -> dict[int, Any]:
    return {control.number: control.value_at(at) for control, at in state.items()}


@contextmanager
def _replaced(functions: Mapping[Any, Any]) -> Iterator[None]:
    """Have a library's functions stand aside for these others."""
    with ExitStack() as undo:
        for function, other in functions.items():
            undo.callback(setattr, module := sys.modules[function.__module__], function.__name__, function)
            setattr(module, function.__name__, other)
        yield


def _differences(first: History, second: History) -> Iterator[tuple[int, int, str, Any, Any]]:
    for step, (line, names) in first.items():
        others = second.get(step, (0, {}))[1]
        for name, value in names.items():
            if name in others and not _agree(value, others[name]):
                yield step, line, name, value, others[name]


def _agree(ours: Any, theirs: Any, tolerance: float = TOLERANCES["exact"]) -> bool:
    if isinstance(ours, Failure | PageError):
        return False
    first, second = (portable(np.asarray(side, float) if _has_gaps(side) else side) for side in (ours, theirs))
    if first is None or second is None:
        return True
    return close(second, first, tolerance) or (
        first.size == second.size == 1 and close(second.ravel(), first.ravel(), tolerance)
    )


def _has_gaps(value: Any) -> bool:
    """JSON's records have None where a column of numbers has NaN."""
    kinds = set(map(type, value)) if type(value) is list else set()
    return type(None) in kinds and kinds <= {type(None), int, float}


def _brief(value: Any) -> str:
    with np.printoptions(threshold=6, precision=6):
        return " ".join((repr(str(value)) if isinstance(value, str) else str(getattr(value, "what", value))).split())[
            :100
        ]

"""The stages from a chapter's Python to its outcome: trace, check claims, plan, compare with plain Python, draw."""

import copy
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import closing, contextmanager, redirect_stdout
from dataclasses import replace
from io import StringIO
from random import Random
from typing import Any

import numpy as np

from .. import reads
from ..engine import Precision, Replay, is_live
from ..engine.dials import Dial, State, corner_states, random_states
from ..engine.failures import Site
from ..engine.graph import Graph
from ..engine.nodes import Node, Source, upstream
from ..engine.planning.plan import Demands, Plan
from ..engine.planning.reuse import checked_plan
from ..engine.tables.store import Store
from ..engine.tracing.tracer import Tracer
from ..engine.values import SCALARS, portable
from ..errors import BuildError, Problem
from ..figures.bridge import intercept
from ..model import Outcome, Panel, RunOptions, Script, Shown, TableReport, Value
from ..versions import environment_digest
from .agreement import Recording, compare_with_plain
from .compiling import Compiled
from .execution import MISHAPS, Execution
from .isolation import ModuleGuard, isolated, library_settings_restored
from .problems import problem_from
from .showing import Showing, UndrawnFigure

_CHECKED_CORNERS, _CHECKED_AT_RANDOM = 32, 12


def build_outcome(script: Script, options: RunOptions) -> Outcome:
    with reads.watching() as inputs, _Chapter(script, options).built() as (chapter, outcome):
        graph = chapter.tracer.graph
        for state in _states_for_a_build(graph.dials):
            with chapter.reporting():
                compare_with_plain(chapter.recording, state, lambda node, at: (graph.value(node, at), "exact"))
    return replace(outcome, inputs=reads.from_project(script.project, inputs))


def check_outcome(script: Script, options: RunOptions) -> int:
    with reads.watching(), _Chapter(script, options).built() as (chapter, outcome):
        graph = chapter.tracer.graph
        slots = {node: (slot, precision) for (node, precision), slot in chapter.slots.items()}
        replay = Replay(outcome.model) if outcome.model else None

        def read(node: Node, state: State) -> tuple[Any, Precision]:
            if replay is None or node not in slots:
                return graph.value(node, state), "exact"
            return replay.read(slots[node][0], {dial.name: at for dial, at in state.items()}), slots[node][1]

        states: list[State] = [{}]
        if graph.dials:
            states += [*corner_states(graph.dials, _CHECKED_CORNERS), *random_states(graph.dials, _CHECKED_AT_RANDOM)]
        for state in states:
            with chapter.reporting():
                compare_with_plain(chapter.recording, state, read)
    return len(states)


def _states_for_a_build(dials: list[Dial]) -> list[State]:
    """Two states, with every control away from its start in the first."""
    random = Random(2)
    away = {
        dial: next((at for _ in range(20) if (at := dial.draw(random)) != dial.start), dial.start) for dial in dials
    }
    return [away, {dial: dial.draw(random) for dial in dials}] if dials else []


class _Chapter:
    def __init__(self, script: Script, options: RunOptions) -> None:
        self.script, self.compiled = script, Compiled(script)
        salt = f"{environment_digest()} {self.compiled.folders[0].relative_to(script.project).as_posix()}"
        store = Store(options.cache, script.project, salt, options.jobs, options.scheduler, options.progress)
        self.tracer = Tracer(Graph(options.limits), self.compiled.code, store, intercept)
        self.problems: list[Problem] = []

    @contextmanager
    def built(self) -> Iterator[tuple["_Chapter", Outcome]]:
        printed = StringIO()
        with library_settings_restored():
            with (
                isolated(self.compiled.folders, self.compiled.code) as guard,
                self.tracer.current(),
                closing(self.tracer.store),
            ):
                with redirect_stdout(printed):
                    self.recording = self._trace(guard)
                outcome = self._outcome()
            yield self, replace(outcome, printed=printed.getvalue())

    def _trace(self, guard: ModuleGuard) -> Recording:
        history: list[tuple[int, dict[str, Any]]] = []

        def observe(line: int, names: dict[str, Any]) -> None:
            seen = {name: self.tracer.see(value) for name, value in names.items()}
            plain = {name: copy.copy(value) for name, value in seen.items() if _is_small_and_plain(value)}
            history.append((line, plain | {name: value._node for name, value in seen.items() if is_live(value)}))

        execution = Execution(self.compiled, guard, observe)
        execution.run()
        return Recording(self.tracer, execution, history)

    def _outcome(self) -> Outcome:
        execution, showing = self.recording.execution, Showing(self.tracer)
        self.slots = showing.slots
        values: list[Value] = []
        blocks: list[list[Shown | UndrawnFigure]] = []
        for quote in execution.in_text:
            with self.collecting(quote.line):
                values.append(showing.value(quote))
        for line, result in execution.results:
            with self.collecting(line):
                blocks.append(showing.block(line, result))
        self._raise_problems()
        self._place_remaining_controls(showing, blocks)
        planned = self._plan(showing)
        shown: list[list[Shown]] = [[] for _ in blocks]
        for block, displays in zip(shown, blocks, strict=True):
            for display in displays:
                with self.collecting(getattr(display, "line", 0)), reads.unwatched():
                    block.append(display.drawn(showing) if isinstance(display, UndrawnFigure) else display)
        self._raise_problems()
        tables = [TableReport(*self._place(t.site), t.call, t.controls, t.entries, t.size) for t in planned.tables]
        model = planned.model if showing.slots or showing.controls else ""
        return Outcome(tuple(values), tuple(map(tuple, shown)), showing.controls, model, tuple(tables))

    def _plan(self, showing: Showing) -> Plan:
        tracer, quoter = self.tracer, self.recording.execution.quoter
        quoted = {name for quote in quoter.quotes for name in self.compiled.expression(quote.source, quote.line).names}
        names = {name: tracer.see(value) for name, value in quoter.namespace.items() if not name.startswith("_")}
        nodes = {
            name: showing.node(value)
            for name, value in names.items()
            if (not value._outdated if is_live(value) else _is_small_and_plain(value) and portable(value) is not None)
        }
        with self.reporting():
            exposed = {name: showing.ship(value, "exact") for name, value in quoter.exposed.items()}
            used = set(upstream(node for node, _ in showing.slots))
            variables = {name: node for name, node in nodes.items() if node in used or name in quoted}
            demands = Demands(
                list(showing.slots), tracer.required, tracer.claims, variables, frozenset(quoted), exposed
            )
            planned, broken = checked_plan(tracer.lowering, tracer.store, demands)
        self.problems += [problem_from(self.compiled, refusal, self._first_line()) for refusal in broken]
        self._raise_problems()
        return planned

    def _place_remaining_controls(self, showing: Showing, blocks: list[list[Shown | UndrawnFigure]]) -> None:
        """A control that nothing shows stands at the block that made it."""
        remaining: dict[int, list[str]] = {}
        for node in self.tracer.graph.nodes:
            if isinstance(node, Source) and node.dial.name not in showing.placed:
                index = self._place(node.site[:1])[0]
                if index < 0:
                    what, fix = "a control is made in the text", "make it in a scenario block"
                    raise BuildError(Problem(self.script.file, node.site[0][1], what, fix))
                remaining.setdefault(index, []).append(node.dial.name)
        for index, names in remaining.items():
            blocks[index].append(Panel(tuple(names)))

    def _place(self, site: Site) -> tuple[int, int]:
        """The block and the line within it, which stay true when the prose around them is edited."""
        line = next((line for file, line in reversed(site) if file == self.compiled.file), 0)
        index = bisect_right([block.line for block in self.script.blocks], line) - 1
        if index < 0 or line > self.script.blocks[index].line + self.script.blocks[index].code.count("\n"):
            return -1, 0
        return index, line - self.script.blocks[index].line

    def _first_line(self) -> int:
        return self.script.blocks[0].line if self.script.blocks else self.script.expressions[0].line

    @contextmanager
    def collecting(self, line: int) -> Iterator[None]:
        """Note what goes wrong as a problem at the line, and go on."""
        line = line or self._first_line()
        self.tracer.outer_site = ((self.compiled.file, line),)
        try:
            yield
        except BuildError as error:
            self.problems += error.problems
        except MISHAPS as error:
            self.tracer.stopped = None
            self.problems.append(problem_from(self.compiled, error, line))

    @contextmanager
    def reporting(self) -> Iterator[None]:
        with self.collecting(0):
            yield
        self._raise_problems()

    def _raise_problems(self) -> None:
        if self.problems:
            raise BuildError(*dict.fromkeys(self.problems))


def _is_small_and_plain(value: Any) -> bool:
    return isinstance(value, SCALARS) or (type(value) is np.ndarray and value.dtype != object and value.size <= 100_000)

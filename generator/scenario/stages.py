"""The stages from a chapter's Python to its outcome: trace, compile, compare with plain Python, draw."""

import copy
from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, redirect_stdout
from functools import partial
from io import StringIO
from random import Random
from time import perf_counter
from typing import Any, TypeVar

from .. import mpl, reads
from ..cache import digest
from ..engine import (
    RAISES_FIX,
    Budget,
    CompiledModel,
    Compiler,
    Demands,
    Host,
    PageModel,
    Refusal,
    Retrace,
    Site,
    State,
    Store,
    Tracer,
    compile_graph,
    explain_lines,
    graph_text,
    is_exhaustive,
    is_live,
    portable,
    states_for,
    upstream,
)
from ..errors import BuildError, Problem
from ..figures.bridge import intercept
from ..model import BlockWarning, Explanation, Outcome, Panel, RunOptions, Script, Shown, TableReport, Value
from ..versions import environment_digest
from .agreement import Comparison, History, is_small_and_plain, left_after
from .compiling import CompiledScript
from .execution import Execution, mishaps
from .fallbacks import Fallbacks
from .isolation import isolated, library_settings_restored
from .problems import problem_from, shown_path
from .showing import Showing, Undrawn
from .shown_values import ShownValues

_R = TypeVar("_R")

_CHECK_EFFORT = 10  # how much more than a build `check` tries
_MOST_PLAIN_RUNS = 2000
_MOST_ERRORS = 12
_FEWEST_RUNS, _FEWEST_IN_A_CHECK = 2, 44
_SHARE_OF_TIME, _LEAST_SECONDS = 0.03, 0.05  # for plain runs, past the fewest


def build_outcome(script: Script, options: RunOptions) -> Outcome:
    return _with_retracing(script, options, 1, _Build.outcome)


def check_outcome(script: Script, options: RunOptions) -> int:
    return _with_retracing(script, options, _CHECK_EFFORT, lambda build: build.compare(build.compile())[1])


def explain_outcome(script: Script, options: RunOptions) -> Explanation:
    return _with_retracing(script, options, 1, _Build.explanation)


def _with_retracing(script: Script, options: RunOptions, effort: float, finish: Callable[["_Build"], _R]) -> _R:
    """The next trace takes a step with an effect that was missed from plain runs, and catches an error that was.

    Failing that, widgets that cannot be traced get their next fallback.
    """
    reruns: dict[int, Refusal] = {}
    failing: list[dict[int, Any]] = []
    fallbacks = Fallbacks(script)
    while True:
        build = _Build(CompiledScript(script, fallbacks.treatments), options, effort, reruns, failing)
        try:
            with reads.watching(), build.traced():
                return finish(build)
        except Retrace as missed:
            refusal = Refusal(missed.what, missed.fix, site=missed.site)
            stopped = BuildError(build.problem(refusal, build.first_line()))
            if (
                missed.step not in reruns
                and not build.suspects(*stopped.problems)
                and not build.execution.session.early
            ):
                reruns[missed.step] = refusal
                continue
        except BuildError as error:
            if (new := [state for state in build.raising if state not in failing]) and len(failing) <= _MOST_ERRORS:
                failing += new
                continue
            stopped = error
        if build.execution.session.early and not all(map(build.suspects, stopped.problems)):
            fallbacks.fix_later_cells(stopped)
        else:
            fallbacks.take_next(stopped, build.suspects, build.execution.followed, build.tracer.store.budget.affordable)
        failing.clear()  # the controls may have other positions now


class _Build:
    def __init__(
        self,
        compiled: CompiledScript,
        options: RunOptions,
        effort: float,
        reruns: Mapping[int, Refusal],
        failing: Sequence[Mapping[int, Any]],
    ) -> None:
        self.script, self.compiled, self.effort, self.started = compiled.script, compiled, effort, perf_counter()
        script = compiled.script
        salt = f"{environment_digest()} {compiled.folders[0].relative_to(script.project).as_posix()}"
        store = Store(options.cache, script.project, salt, options.jobs, options.scheduler, options.progress)
        store.budget = Budget(options.limits.widget_seconds) if script.is_notebook else Budget()
        is_public = partial(reads.is_public, content=compiled.folders[-1], patterns=options.public)
        host = Host(
            intercept, mpl.CANVAS, is_public, partial(left_after, compiled), digest(script.code), reruns, failing
        )
        self.tracer = Tracer(options.limits, compiled.code, store, host)
        self.history: History = {}
        self.problems: list[Problem] = []
        self.sites: dict[Problem, Site] = {}
        self.raising: list[dict[int, Any]] = []  # states at which code whose errors are caught may have raised
        self.has_run, self.is_provisional = False, options.provisional

    def suspects(self, problem: Problem) -> list[int]:
        """The groups of widgets that may have caused a problem."""
        followed = self.execution.followed
        if not self.has_run:
            return list(range(len(followed)))[-1:]
        lines = [line for file, line in self.sites.get(problem, ()) if file == self.compiled.file] or [problem.line]
        block = self._place(((self.compiled.file, lines[0]),))[0]
        wired = [number for number, group in enumerate(followed) if lines[0] in group.lines]
        return wired or [number for number, group in enumerate(followed) if block in group.blocks and group.lines]

    @contextmanager
    def traced(self) -> Iterator[None]:
        with (
            library_settings_restored(),
            isolated(self.compiled.folders, self.compiled.code) as guard,
            self.tracer.current(),
            closing(self.tracer.store),
        ):
            self.execution = Execution(self.compiled, guard, self._observe)
            with redirect_stdout(printed := StringIO()):
                self.execution.run()
            self.printed, self.has_run = printed.getvalue(), True
            self._gather()
            yield

    def _observe(self, step: int, line: int, names: frozenset[str], _: Any) -> None:
        self.history[step] = line, self._nodes_or_values(names)

    def _nodes_or_values(self, names: Any) -> dict[str, Any]:
        tracer, found = self.tracer, {}
        for name in sorted(self.execution.namespace.keys() & names):
            value = tracer.see(self.execution.namespace[name])
            if is_live(value) and (node := tracer.node_if_any(value)):
                found[name] = node
            elif is_small_and_plain(value):
                found[name] = copy.copy(value)
        return found

    def _gather(self) -> None:
        """What the page shows, and so what its model must have."""
        self.showing = showing = Showing(
            self.tracer, [each for group in self.execution.followed for each in group.controls]
        )
        self.values: list[Value] = []
        self.blocks: list[list[Undrawn]] = []
        for quote in self.execution.in_text:
            with self.collecting(quote.line):
                self.values.append(showing.value(quote))
        for line, result in self.execution.results:
            with self.collecting(line):
                self.blocks.append(showing.block(line, result))
        self._raise_problems()
        self._place_remaining_controls(showing, self.blocks)
        tracer, quoter = self.tracer, self.execution.quoter
        quoted = {name for quote in quoter.quotes for name in self.compiled.expression(quote.source, quote.line).names}
        with self.reporting():
            exposed = {name: showing.ship(value, "exact") for name, value in quoter.exposed.items()}
            used = set(upstream(node for node, _ in showing.slots))
            held = self._nodes_or_values([name for name in quoter.namespace if not name.startswith("_")])
            nodes = {
                name: tracer.node(quoter.namespace[name])
                for name, value in held.items()
                if is_live(tracer.see(quoter.namespace[name])) or portable(value) is not None
            }
            variables = {name: node for name, node in nodes.items() if node in used or name in quoted}
            self.demands = Demands(
                list(showing.slots),
                tracer.required,
                tracer.claims,
                variables,
                frozenset(quoted),
                exposed,
                tracer.must_not_fail,
            )

    def compile(self, suspects: Sequence[State] = ()) -> CompiledModel:
        with self.reporting():
            compiled, broken = compile_graph(
                self.tracer.domains, self.tracer.store, self.demands, self.effort, suspects
            )
        self.problems += [self.problem(refusal, self.first_line()) for refusal in broken]
        self._raise_problems()
        return compiled

    def compare(self, compiled: CompiledModel) -> tuple[CompiledModel, int]:
        """Run the chapter as plain Python: at every state if that is quick, and otherwise at the telling ones first."""
        controls = self.tracer.graph.controls
        blocks = self._blocks_to_compare()
        if not controls or not (blocks or self.execution.quoter.quotes):
            return compiled, 1
        if self.is_provisional:
            reads.note_unrepeatable()
            return compiled, 0
        with self.reporting():
            shown = ShownValues(self.execution, self.tracer.graph.limits, blocks)
            page = PageModel(compiled.model) if any(node.controls for node in self.demands.roots) else None
            comparison = Comparison(self.compiled, self.tracer, self.history, shown, self.showing.slots, page)
            random = Random(2)
            away = {c: next((at for _ in range(20) if (at := c.draw(random)) != c.start), c.start) for c in controls}
            telling: list[State] = [
                {controls[number]: at for number, at in state.items()} for state in compiled.telling
            ]
            others = states_for(controls, _MOST_PLAIN_RUNS if is_exhaustive(controls, _MOST_PLAIN_RUNS) else 200)
            states = [away, *_spread(telling, controls), *others[:2], *random.sample(others, len(others))]
            states = list({tuple(state.get(c, c.start) for c in controls): state for state in states}.values())
            fewest = _FEWEST_RUNS if self.effort == 1 else _FEWEST_IN_A_CHECK
            deadline = perf_counter() + self.effort * max(
                _SHARE_OF_TIME * (perf_counter() - self.started), _LEAST_SECONDS
            )
            known = comparison.plain_in_one_run(states[: max(fewest, 3)]) if self._can_follow_again() else []
            suspects, count = [], 0
            for count, state in enumerate(states, start=1):
                suspects += [state] if comparison.page_differs(state, *known[count - 1 : count]) else []
                if count >= max(fewest, min(1 + len(_spread(telling, controls)), 3)) and perf_counter() > deadline:
                    break
        # The verifier either has these precomputed, or knows them to be a last digit or chaos.
        unseen = [state for state in suspects if state not in telling]
        return self.compile(unseen[:8]) if unseen else compiled, count

    def _can_follow_again(self) -> bool:
        session = self.execution.session
        is_alone = self.script.is_notebook and self.showing.widgets == self.showing.controls.keys()
        return is_alone and not session.keeps_figures

    def _blocks_to_compare(self) -> list[int]:
        """What was stored came from plain Python. In a notebook, nothing but its widgets follows a control."""
        followed = self.execution.followed
        traced = {block for group in followed if group.is_traced for block in group.blocks}
        if self.script.is_notebook and self.showing.widgets == self.showing.controls.keys():
            return sorted(traced)
        stored = {block for group in followed for block in group.blocks} - traced
        return [block for block in range(len(self.blocks)) if block not in stored]

    def outcome(self) -> Outcome:
        compiled, _ = self.compare(self.compile())
        shown: list[list[Shown]] = [[] for _ in self.blocks]
        for block, displays in zip(shown, self.blocks, strict=True):
            for display in displays:
                with self.collecting(getattr(display, "line", 0)), reads.unwatched():
                    block.append(self.showing.drawn(display))
        self._raise_problems()
        tables = [TableReport(*self._place(t.site), t.call, t.controls, t.entries, t.size) for t in compiled.tables]
        model = compiled.model if self.showing.slots or self.showing.controls else ""
        remarks = dict.fromkeys(self.showing.remarks)
        warnings = tuple(BlockWarning(*self._place(((self.compiled.file, r.line),)), r.what, r.fix) for r in remarks)
        for line, name in self.compiled.unshown():
            what, fix = (
                f"this `{name}` is not shown",
                "end a block with it, or with a tuple of all that the block shows",
            )
            warnings += (BlockWarning(*self._place(((self.compiled.file, line),)), what, fix),)
        return Outcome(
            tuple(self.values),
            tuple(map(tuple, shown)),
            self.showing.controls,
            model,
            tuple(tables),
            self.printed,
            warnings=warnings,
        )

    def explanation(self) -> Explanation:
        with self.reporting():
            compiled = (compiler := Compiler(self.tracer.domains, self.demands)).run()
        lines = explain_lines(self.tracer.domains, compiler.program, compiler.numpys)
        notes = {(shown_path(self.compiled, file), line): tuple(said) for (file, line), said in lines.items()}
        return Explanation(notes, graph_text(compiler.program), compiled.model)

    def _place_remaining_controls(self, showing: Showing, blocks: list[list[Undrawn]]) -> None:
        """A control that nothing shows stands at the block that made it."""
        remaining: dict[int, list[str]] = {}
        for node in self.tracer.graph.inputs:
            if node.control.name not in showing.placed:
                index = self._place(node.site[:1])[0]
                if index < 0:
                    what, fix = "a control is made in the text", "make it in a scenario block"
                    raise BuildError(Problem(self.script.file, node.site[0][1], what, fix))
                remaining.setdefault(index, []).append(node.control.name)
        for index, names in remaining.items():
            blocks[index].append(Panel(tuple(names)))

    def _place(self, site: Site) -> tuple[int, int]:
        """The block and the line within it, which stay true when the prose around them is edited."""
        line = next((line for file, line in reversed(site) if file == self.compiled.file), 0)
        index = bisect_right([block.line for block in self.script.blocks], line) - 1
        if index < 0 or line > self.script.blocks[index].line + self.script.blocks[index].code.count("\n"):
            return -1, 0
        return index, line - self.script.blocks[index].line

    def first_line(self) -> int:
        return self.script.blocks[0].line if self.script.blocks else self.script.expressions[0].line

    @contextmanager
    def collecting(self, line: int) -> Iterator[None]:
        """Note what goes wrong as a problem at the line, and go on."""
        line = line or self.first_line()
        self.tracer.outer_site = ((self.compiled.file, line),)
        try:
            yield
        except BuildError as error:
            self.problems += error.problems
        except Retrace:
            raise
        except mishaps() as error:
            self.tracer.stopped = None
            self.problems.append(self.problem(error, line))

    def problem(self, error: BaseException, line: int) -> Problem:
        if isinstance(error, Refusal) and error.raises_at is not None and self.tracer.catches_errors:
            self.raising.append({control.number: at for control, at in error.raises_at.items()})
        if isinstance(error, Refusal) and error.fix == RAISES_FIX and not self.tracer.uncaught.isdisjoint(error.site):
            error.fix = "the page cannot catch an error, and a table would be too large; test for this case with `if`"
        problem = problem_from(self.compiled, error, line)
        self.sites[problem] = getattr(error, "site", ())
        return problem

    @contextmanager
    def reporting(self) -> Iterator[None]:
        with self.collecting(0):
            yield
        self._raise_problems()

    def _raise_problems(self) -> None:
        if self.problems:
            raise BuildError(*dict.fromkeys(self.problems))


def _spread(states: Sequence[State], controls: Sequence[Any]) -> list[State]:
    """As few states as take in all of these, by joining those that set different controls."""
    joined: list[dict[Any, Any]] = []
    for state in states:
        fitting = next((each for each in joined if all(each.get(c, at) == at for c, at in state.items())), None)
        fitting.update(state) if fitting is not None else joined.append(dict(state))
    return list(joined)

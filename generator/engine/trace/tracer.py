"""Tracing a chapter, one top-level statement at a time."""

import ast
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import takewhile
from pathlib import Path
from types import FunctionType
from typing import Any

from ... import reads
from ...errors import UsageError
from ...limits import Limits
from .. import python
from ..canvas import Canvas
from ..control import Control, in_order
from ..errors import AuthorError, Failure, Refusal, Stop, Unsupported
from ..ir.graph import Graph
from ..ir.interpreter import Interpreter
from ..ir.nodes import Node, controls_of
from ..run import current_run, is_machinery, python_frames
from ..tables.domains import Domains
from ..tables.effects import Namespace, generator_state, parts_of
from ..tables.precomputed import PlainRun, Rerun
from ..tables.store import Store
from ..values import GLOBAL_GENERATORS, SCALARS, identity
from . import calls, formulas, inspection, operators
from .heap import Reach
from .iteration import IterationTracer
from .live import Live
from .mutation import become
from .recorder import Frame, Raised
from .source import CodeUnit, Source, bound_names, names_in
from .tabling import precompute

Intercept = Callable[[Any, Sequence[Any], Mapping[str, Any]], Any]

SHARED_GENERATORS = ("_numpy_generator_", "_python_generator_")  # among what a plain run leaves
_MOST_RERUNS = 5000
_FOLLOWED = (ast.Assign, ast.AugAssign, ast.Expr, ast.If, ast.With)

_OPERATIONS: dict[str, Callable[..., Any]] = {
    "attribute": inspection.attribute,
    "elements": inspection.elements,
    "item": operators.item,
    "set_item": operators.set_item,
    "binary": operators.binary,
    "augmented": operators.augmented,
}


@dataclass(frozen=True)
class Host:
    """What the tracer needs from whatever runs the chapter."""

    intercept: Intercept
    canvas: Canvas
    is_public: Callable[[Path], bool]
    run_plain: PlainRun
    digest: str  # of the chapter's code
    reruns: Mapping[int, Refusal]  # the steps that an earlier trace found to have effects that it missed
    failing: Sequence[Mapping[int, Any]] = ()  # states, by control number, at which an earlier trace met an error


class Tracer(IterationTracer):
    def __init__(self, limits: Limits, source: Source, store: Store, host: Host) -> None:
        super().__init__(Domains(Interpreter(Graph(limits))), source, store, host.is_public)
        self.host, self.heap.canvas = host, host.canvas
        self.named_in_functions, self.uncaught = [], set()
        self.data_names: set[str] = set()
        self._rerun_controls: frozenset[Control] = frozenset()

    def call(self, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        return calls.call(self, function, args, kwargs)

    def frozen_value(self, value: Any) -> Node:
        return self.node(self.live(precompute(self, python.same, [value], {}, "this value")._node))

    def intercepted(self, function: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
        return self.native(self.host.intercept, function, args, kwargs) if not self.checks else NotImplemented

    def overloaded(self, name: str, /, *args: Any, **kwargs: Any) -> Any:
        if tracing() is not self:
            raise UsageError(
                "a precomputed call uses a live value that was not among its arguments", "pass the value as an argument"
            )
        try:
            return _OPERATIONS[name](self, *args) if name in _OPERATIONS else getattr(self, name)(*args, **kwargs)
        except Stop as stop:
            self.stopped = stop if any(not is_machinery(frame) for frame in since_the_tracer()) else None
            raise
        except Raised as raised:
            if isinstance(raised.error, Exception) and any(not is_machinery(frame) for frame in since_the_tracer()):
                raise raised.error from None
            if not self.frames:  # no statement is being traced that could take it as a claim or catch it
                raise self.reported(raised) from None
            raise

    def reported(self, raised: Raised) -> BaseException:
        error = self.interpreter.value(self.node(raised.error), {}) if type(raised.error) is Live else raised.error
        if isinstance(error, BaseException):
            return AuthorError(error, raised.site)
        return Failure("an error is raised here", None, raised.site).refusal("")

    def caller(self, chapter: str) -> tuple[dict[str, Any], int]:
        native = [frame for frame in since_the_tracer() if not is_machinery(frame)]
        lines = [frame.f_lineno for frame in native if frame.f_code.co_filename == chapter]
        lines += [line for file, line in reversed(self.site()) if file == chapter]
        if native or not self.frames:
            return super().caller(chapter)[0], lines[0]
        frame = self.frames[-1]
        return {
            **frame.namespace,
            **{name: v for name, cell in frame.cells.items() for v in parts_of(cell).values()},
        }, lines[0]

    def run(self, unit: CodeUnit, namespace: dict[str, Any], step: int | None = None) -> Any:
        """Trace a top-level statement, or give the value of an expression. One with a `step` can be rerun."""
        self.step = self.step if step is None else step
        first = unit.tree.body if isinstance(unit.tree, ast.Lambda) else unit.tree
        frame = Frame(unit.file, namespace, line=first.lineno)
        self.outer_site = self.site() or ((unit.file, frame.line),)
        is_import = isinstance(unit.tree, ast.Import | ast.ImportFrom)
        reach = Reach(self.heap) if is_import else self.reach_of_statement(self.as_function(unit.tree, frame))
        is_definition = isinstance(unit.tree, ast.FunctionDef) and not unit.tree.decorator_list
        is_plain = not (reach.lives or reach.makes_controls or reach.draws_live or self.heap.shares_a_live_generator)
        can_rerun = step is not None and not reach.shows
        try:
            if can_rerun and (missed := self.host.reruns.get(self.step)):
                raise Unsupported(missed.what, missed.fix, site=missed.site)
            return (self._run_plain if is_import or is_definition or is_plain else self._trace)(unit, frame, reach)
        except Raised as raised:
            raise self.reported(raised) from None
        except Unsupported as error:
            self.stopped = None
            if not can_rerun:
                raise
            return self._rerun(unit, namespace, reach, error)
        finally:
            if self.heap.data or self.heap.cells:
                self.end_statement(reach, bound_names([unit.tree]), namespace)

    def _trace(self, unit: CodeUnit, frame: Frame, reach: Reach) -> Any:
        if isinstance(unit.tree, ast.stmt):
            return self.run_frame(frame, [unit.tree])
        with self.entered(frame):
            trace = partial(self.evaluate, unit.tree, frame)
            return trace() if reach.shows else self.or_precomputed(unit.tree, frame, trace, "this value")

    def _run_plain(self, unit: CodeUnit, frame: Frame, reach: Reach) -> Any:
        """Whatever a statement assigns is data, if it reads a file or uses a name that holds data."""
        namespace, names = frame.namespace, bound_names([unit.tree])
        with reads.data_files() as files:
            if isinstance(unit.tree, _FOLLOWED) and self.is_followed(reach):
                value = self._trace(unit, frame, reach)
            else:
                with self.entered(frame):
                    value = self._run_natively(unit, frame, reach)
        assigned = [name for name in names if name in namespace]
        uses_data = reach.has_data or not self.data_names.isdisjoint(names_in(unit.code).read)
        if uses_data or not all(map(self.is_public, files)):
            self.data_names.update(assigned)
            self.mark_as_data(value, *(namespace[name] for name in assigned))
        else:
            self.data_names.difference_update(assigned)
            is_large = any(formulas.is_large(namespace[name]) for name in assigned)
            if is_large and formulas.is_formula(unit.tree, namespace):
                with self.entered(frame):
                    self.evaluate(unit.tree.value, frame)  # call by call, so that each is noted
        return value

    def _run_natively(self, unit: CodeUnit, frame: Frame, reach: Reach) -> Any:
        namespace, before = frame.namespace, dict(frame.namespace)
        may_read = type(unit.tree) is not ast.FunctionDef and any(
            type(node) is ast.Call for node in ast.walk(unit.tree)
        )
        with self.using_data(FunctionType(unit.code, namespace), [], reach, may_read and bool(reach.mutables)) as made:
            try:
                made.append(eval(unit.code, namespace))
            except (Exception, SystemExit) as error:
                self.raise_if_stopped()
                raise Raised(error, self.site()[:-1]) from None
            self.raise_if_stopped()
            made += [value for name, value in namespace.items() if value is not before.get(name) and name[:2] != "__"]
        return made[0]

    def _rerun(self, unit: CodeUnit, namespace: dict[str, Any], reach: Reach, cause: Unsupported) -> Any:
        """Take all that the statement may change from plain runs of the chapter, one for each state of its controls."""
        names, lives = self._within_reach(unit, namespace, reach)
        nodes = [live._cases.test if live._cases else live._node for live in lives]
        followed = controls_of(filter(None, nodes)) | self._rerun_controls
        has_lost_track = any(live._outdated for live in lives)  # so any control may have had a hand in it
        controls = in_order(self.graph.controls if has_lost_track else followed)
        inputs = [self.graph.inputs[control.number] for control in controls]
        grid = None if any(control.unordered for control in controls) else self.domains.grid(inputs)
        if grid is None or grid.size > _MOST_RERUNS:
            raise cause
        outputs, key = [*names, "", *SHARED_GENERATORS], (self.host.digest, self.step)
        function = Rerun("this line", self.host.run_plain, self.step, controls, outputs, key, bool(self.heap.data))
        with self.entered(Frame(unit.file, namespace, line=self.outer_site[-1][1])):
            node = self.add(function, inputs)
            node.reason, node.private = cause, function.reads_data
            self._rerun_controls = frozenset(controls)
            left, taken = self.interpreter.value(node, {}), {}
            for name in outputs:
                with self.checking():
                    output = self.record(python.output, node, name)
                output.reason, taken[name] = cause, self.live(output)
                taken[name]._is_rerun = not isinstance(left.get(name), SCALARS)
            namespace |= {name: taken[name] for name in names if name in left}
            for name, generator in zip(SHARED_GENERATORS, GLOBAL_GENERATORS, strict=True):
                ends = self.interpreter.sampled(self.node(taken[name]))
                is_moved = {identity(generator_state(end)) for end in ends} != {identity(generator_state(generator))}
                if is_moved or id(generator) in self.heap.promoted:
                    become(self, generator, self.node(taken[name]))
        return taken[""] if isinstance(unit.tree, ast.expr) else None

    def _within_reach(self, unit: CodeUnit, namespace: dict[str, Any], reach: Reach) -> tuple[list[str], list[Live]]:
        """The names whose values the statement may change, and the live values that it or they hold."""
        touched = set(map(id, (*reach.mutables, *reach.lives, *reach.caches, *reach.iterators)))
        touched.discard(id(self.heap.namespace(namespace)))
        names = [*bound_names([unit.tree]), *(str(p.key) for p in reach.places if type(p.owner) is Namespace)]
        lives = [*reach.lives, *(live for live in map(self.heap.handle, GLOBAL_GENERATORS) if type(live) is Live)]
        for name, value in namespace.items():
            is_function = type(value) is FunctionType and value.__globals__ is namespace
            is_code = is_function and not (value.__closure__ or vars(value))
            is_readable = type(value) is Live and not value._is_rerun and self.node_if_any(value) is not None
            is_number = is_readable and not self.is_mutable(value)
            if not (name.startswith("__") or is_code or is_number or isinstance(value, SCALARS)):
                own = Reach(self.heap, value)
                if any(live._is_rerun for live in own.lives) or not touched.isdisjoint(own.seen):
                    names.append(name)
                    lives += own.lives
        return list(dict.fromkeys(names)), lives


def since_the_tracer() -> list[Any]:
    """The frames of Python's own stack that have been entered since the tracer last made a native call."""
    return list(
        takewhile(
            lambda frame: (
                frame.f_code.co_name not in ("native", "_run_natively", "evaluate", "execute")
                or not is_machinery(frame)
            ),
            python_frames(),
        )
    )


def tracing() -> Tracer | None:
    """The tracer, if operations are being recorded just now."""
    run = current_run()
    return run if isinstance(run, Tracer) and not run.interpreter.is_running else None

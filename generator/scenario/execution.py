"""Running a chapter's blocks and live values in order, on symbolic controls or on plain ones."""

import ast
import builtins
from collections import defaultdict
from collections.abc import Callable
from importlib import import_module
from types import CodeType
from typing import Any

from ..engine.failures import Stop, Untraceable
from ..engine.tracing.code import install_hooks, names_in
from ..engine.tracing.reach import Reach, globals_read
from ..engine.tracing.tracer import tracing
from ..errors import BuildError, Problem
from .compiling import Compiled, Statement
from .isolation import ModuleGuard
from .problems import problem_from, rewrite_of
from .quotes import Quote, Quoter

_PACKAGE = import_module("..", __package__)

MISHAPS = (Exception, Stop, SystemExit)

# Called after each statement with its line, and the values of the names in it.
Observer = Callable[[int, dict[str, Any]], None]


class Execution:
    def __init__(self, compiled: Compiled, guard: ModuleGuard, observe: Observer | None = None) -> None:
        self.compiled, self.guard, self.observe = compiled, guard, observe
        self.namespace: dict[str, Any] = {"__name__": "__main__", "__builtins__": builtins, "__file__": compiled.file}
        install_hooks(self.namespace)
        self.quoter = Quoter(compiled, self.namespace)
        self.in_text = [Quote(expression.source, expression.line) for expression in compiled.script.expressions]
        self.results: list[tuple[int, Any]] = []  # for each block: the line and value of its closing expression
        self.problems: list[Problem] = []

    def run(self) -> None:
        """Raises BuildError. A block that fails ends the run, since the rest may need it; a live value does not."""
        after_block: defaultdict[int, list[Quote]] = defaultdict(list)
        for quote, expression in zip(self.in_text, self.compiled.script.expressions, strict=True):
            after_block[expression.blocks_above].append(quote)
        self.quoter.quotes += self.in_text
        with self.quoter.current():
            for index, block in enumerate([[], *self.compiled.blocks]):
                values = [(statement.line, self._run_statement(statement)) for statement in block]
                if index:
                    self.results.append(values[-1] if block and block[-1].is_shown else (0, None))
                self._quote(after_block[index], is_last=index == len(self.compiled.blocks))
        if self.problems:
            raise BuildError(*self.problems)

    def _run_statement(self, statement: Statement) -> Any:
        tracer = tracing()
        try:
            self._provide_names(statement.code.plain)
            code = statement.code.traced if self._involves_controls(statement) else statement.code.plain
            value = eval(code, self.namespace)
            if tracer:
                tracer.raise_if_stopped()
        except MISHAPS as raised:
            error = tracer.stopped if tracer and tracer.stopped else raised
            if isinstance(error, Untraceable) and not error.detail:
                error.detail = rewrite_of(statement.tree, self.namespace)
            raise BuildError(
                *self.problems, problem_from(self.compiled, error, statement.line, self.namespace)
            ) from None
        if isinstance(statement.tree, ast.Import | ast.ImportFrom):
            self.guard.watch(self.namespace)
        if self.observe:
            names = {node.id for node in ast.walk(statement.tree) if isinstance(node, ast.Name)}
            self.observe(
                statement.line, {name: self.namespace[name] for name in sorted(names) if name in self.namespace}
            )
        return value

    def _provide_names(self, code: CodeType) -> None:
        """`np`, `alt`, `slider` and the rest. Each is imported only if it is named: Altair takes most of a second."""
        for name in names_in(code).read:
            if name in _PACKAGE.__all__ and name not in self.namespace:
                self.namespace[name] = getattr(_PACKAGE, name)
                self.guard.watch(self.namespace if name == "alt" else {})

    def _involves_controls(self, statement: Statement) -> bool:
        tracer = tracing()
        if tracer is None:
            return False
        if tracer.live_ambient or any(
            isinstance(node, ast.Import | ast.ImportFrom) for node in ast.walk(statement.tree)
        ):
            return True
        reach = Reach(tracer, *globals_read(statement.code.plain, self.namespace, self.compiled.code.is_local))
        return bool(reach.lives) or reach.makes_controls

    def _quote(self, quotes: list[Quote], is_last: bool) -> None:
        """A value sees the names as they stand at its place. One that comes too early waits for them."""
        pending, self.quoter.waiting = [*self.quoter.waiting, *quotes], []
        tracer = tracing()
        for quote in pending:
            expression = self.compiled.expression(quote.source, quote.line)
            try:
                self._provide_names(expression.code.plain)
                if not is_last and self._is_defined_later(expression.names):
                    self.quoter.waiting.append(quote)
                    continue
                self.quoter.evaluate(quote, self.namespace)
                if tracer:
                    tracer.raise_if_stopped()
            except MISHAPS as error:
                if isinstance(error, NameError) and not is_last:
                    self.quoter.waiting.append(quote)
                else:
                    self.problems.append(problem_from(self.compiled, error, quote.line, self.namespace))
                if tracer:
                    tracer.stopped = None

    def _is_defined_later(self, names: frozenset[str]) -> bool:
        """A chapter's own `sum` or `max` is not the builtin of that name."""
        return any(name not in self.namespace and name in self.compiled.assigned for name in names)

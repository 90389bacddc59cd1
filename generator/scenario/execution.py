"""Running a chapter's blocks and live values in order, on symbolic controls or on plain ones."""

import ast
import builtins
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext, redirect_stdout
from importlib import import_module
from io import StringIO
from types import CodeType
from typing import Any

from .. import jupyter, mpl
from ..displays import OnlyDisplays
from ..engine import (
    AuthorError,
    Failure,
    Retrace,
    Stop,
    call,
    current_run,
    install_hooks,
    names_in,
    output,
    showing_prints,
    tracing,
)
from ..errors import BuildError, Problem, UsageError
from ..figures.patches import patch_altair
from ..model import Block
from .compiling import CompiledScript, Statement
from .isolation import ModuleGuard
from .problems import problem_from
from .quotes import Quote, Quoter

_PACKAGE = import_module("..", __package__)

# Called after each step with its number and line, the names that it mentions, and its value. True ends the run.
Observer = Callable[[int, int, frozenset[str], Any], bool | None]


def mishaps() -> tuple[type[BaseException], ...]:
    """What counts as the author's mistake. While tracing, any other exception is a fault of ours."""
    return (AuthorError, Stop, UsageError, MemoryError, RecursionError) if tracing() else (Exception, SystemExit)


class _Ended(BaseException):
    pass


class Execution:
    def __init__(self, compiled: CompiledScript, guard: ModuleGuard, observe: Observer | None = None) -> None:
        self.compiled, self.guard, self.observe = compiled, guard, observe
        self.namespace: dict[str, Any] = {"__name__": "__main__", "__builtins__": builtins, "__file__": compiled.file}
        install_hooks(self.namespace)
        self.quoter = Quoter(compiled, self.namespace)
        self.in_text = [Quote(each.source, each.line, each.place) for each in compiled.script.expressions]
        self.results: list[
            tuple[int, Any]
        ] = []  # for each block: the line of its closing expression, and all that it shows
        self.session = jupyter.Session(compiled.code, self.namespace, compiled.file, compiled.script.is_notebook)
        self.followed: list[jupyter.Followed] = []  # each group of widgets, as far as they have been begun
        self.problems: list[Problem] = []
        self.error_text = ""  # of the latest exception
        # As in Jupyter, `_` is the last value that a cell ended in, until the notebook assigns it.
        statements = (statement for block in compiled.blocks for statement in block)
        self._keeps_last_value = compiled.script.is_notebook and any("_" in each.names for each in statements)
        self._last_value: Any = None
        self.step = 0  # statements and live values are numbered as they run

    def run(self) -> None:
        """Raises BuildError. A block that fails ends the run, since the rest may need it; a live value does not."""
        after_block: defaultdict[int, list[Quote]] = defaultdict(list)
        for quote, expression in zip(self.in_text, self.compiled.script.expressions, strict=True):
            after_block[expression.blocks_above].append(quote)
        self.quoter.quotes += self.in_text
        try:
            with self.quoter.current(), self.session.current():
                self._quote(after_block[0], is_last=not self.compiled.blocks)
                for index, block in enumerate(self.compiled.script.blocks):
                    self.results.append(self._run_block(block, self.compiled.blocks[index]))
                    self.session.end_block(index, is_shown=block.shows != "nothing")
                    if self.compiled.script.is_notebook:
                        later = [each.unit.tree for rest in self.compiled.blocks[index + 1 :] for each in rest]
                        may_follow = jupyter.LATER_CELLS not in self.compiled.treatments
                        jupyter.offer_to_later_cells(self.session, index, later, may_follow)
                    self._quote(after_block[index + 1], is_last=index + 1 == len(self.compiled.blocks))
                if self.problems:
                    raise BuildError(*self.problems)
                self._follow_widgets()
        except _Ended:
            return

    def _run_block(self, block: Block, statements: list[Statement]) -> tuple[int, Any]:
        line = statements[-1].line if statements else block.line
        is_heard = block.shows == "all" and block.shows_prints
        with (
            showing_prints()
            if is_heard
            else nullcontext()
            if block.shows == "displays"
            else redirect_stdout(StringIO())
        ):
            try:
                values = [self._run_statement(statement) for statement in statements]
            except BuildError:
                if not block.may_raise:
                    raise
                output(jupyter.Text((self.error_text,), is_error=True))
                values = []
            value = values[-1] if values and statements[-1].is_shown and block.shows_value else None
            if value is not None and self._keeps_last_value and self.namespace.get("_") is self._last_value:
                self.namespace["_"] = self._last_value = value
            with self._blaming(line):
                if statements and statements[-1].is_of_a_branch:
                    return line, OnlyDisplays(value if self.compiled.script.is_notebook else mpl.with_scenes(value))
                return line, call(jupyter.close_block, value, block.shows, self.compiled.script.is_notebook)

    def follow_again(self, values: Mapping[int, Any]) -> None:
        """In a plain run that has ended, and whose only controls are widgets: show them at other values."""
        run = current_run()
        assert run is not None
        run.values, run.controls_made = values, 0
        self.results, self.followed = [(line, shown[-1]) for line, shown in self.results], []
        with self.session.current():
            self._follow_widgets()

    def _follow_widgets(self) -> None:
        """Each block gains what it has printed and displayed, ahead of its last value."""
        with self._blaming(0):
            items = jupyter.follow_widgets(self.session, len(self.results), self.compiled.treatments, self.followed)
        self.results = [(line, [*own, value]) for (line, value), own in zip(self.results, items, strict=True)]

    @contextmanager
    def _blaming(self, line: int) -> Iterator[None]:
        """A mistake of the author's ends the run."""
        if line and (tracer := tracing()):
            tracer.outer_site = ((self.compiled.file, line),)
        try:
            yield
        except Retrace:
            raise
        except mishaps() as error:
            self.error_text = Failure.of(getattr(error, "error", error)).what
            line = line or (self.followed and min(self.followed[-1].lines, default=0)) or self.results[-1][0]
            raise BuildError(*self.problems, problem_from(self.compiled, error, line, self.namespace)) from None

    def _run_statement(self, statement: Statement) -> Any:
        tracer, unit = tracing(), statement.unit
        self.step += 1
        with self._blaming(statement.line):
            self._provide_names(unit.code)
            if "altair" in sys.modules:
                patch_altair()
            value = tracer.run(unit, self.namespace, self.step) if tracer else eval(unit.code, self.namespace)
        if isinstance(unit.tree, ast.Import | ast.ImportFrom):
            self.guard.watch(self.namespace)
        self._observed(statement.line, statement.names, value)
        return value

    def _observed(self, line: int, names: frozenset[str], value: Any) -> None:
        if self.observe and self.observe(self.step, line, names, value):
            raise _Ended

    def _provide_names(self, code: CodeType) -> None:
        """`np`, `alt`, `slider` and the rest. Each is imported only if it is named: Altair takes most of a second."""
        for name in names_in(code).read:
            if name in jupyter.BUILT_IN and name not in self.namespace:
                self.namespace[name] = jupyter.BUILT_IN[name]
            elif name in _PACKAGE.__all__ and name not in self.namespace and not self.compiled.script.is_notebook:
                self.namespace[name] = getattr(_PACKAGE, name)
                self.guard.watch(self.namespace if name == "alt" else {})

    def _quote(self, quotes: list[Quote], is_last: bool) -> None:
        """A value sees the names as they stand at its place. One that comes too early waits for them."""
        pending, self.quoter.waiting = [*self.quoter.waiting, *quotes], []
        for quote in pending:
            expression = self.compiled.expression(quote.source, quote.line)
            self.step += 1
            try:
                if not is_last and self._is_defined_later(expression.names):
                    self.quoter.waiting.append(quote)
                    continue
                self._provide_names(expression.unit.code)
                self.quoter.evaluate(quote, self.namespace, self.step)
            except Retrace:
                raise
            except mishaps() as error:
                if isinstance(getattr(error, "error", error), NameError) and not is_last:
                    self.quoter.waiting.append(quote)
                else:
                    self.problems.append(problem_from(self.compiled, error, quote.line, self.namespace))
            else:
                self._observed(quote.line, expression.names, self.quoter.last)

    def _is_defined_later(self, names: frozenset[str]) -> bool:
        """A chapter's own `sum` or `table` is not the builtin of that name, nor ours."""
        return any(name not in self.namespace and name in self.compiled.assigned for name in names)

"""Tracing statements and the bodies of functions.

`return`, `break` and `continue` set flags in the frame. A flag that has been merged at a join is live, and the rest of
the block is then traced as a branch on it.
"""

import ast
import inspect
import operator
import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from functools import cache, partial
from types import CellType, FunctionType
from typing import Any, TypeGuard

import numpy as np

from ...errors import UsageError
from .. import python
from ..control import Control
from ..errors import Unsupported
from ..ir.nodes import Input
from ..tables.frozen import Invocation
from ..values import UNBOUND, UNSET, Display, is_frame
from . import operators, records
from .branches import branch, by_cases
from .calls import or_precomputed
from .expressions import YIELDED, ExpressionTracer
from .heap import Reach, Snapshot
from .inspection import attribute, elements
from .live import Live
from .recorder import Frame, Raised
from .source import RETURNED, VALUE, Definition, is_routine, local_names, names_in, overwritten_names, own_nodes
from .tabling import precompute

RUNNING, LOOPING = "_running_", "_looping_"

_DEEPEST_CALL = 40
_INDEXERS = ("loc", "iloc", "at", "iat")
_HARMLESS_CONTEXTS = (np.errstate, warnings.catch_warnings, Display)

_STATEMENTS: dict[type, str] = {
    ast.For: "this loop",
    ast.While: "this loop",
    ast.If: "this `if`",
    ast.Try: "this `try`",
    ast.With: "this `with`",
}

_local_names = cache(local_names)


class StatementTracer(ExpressionTracer):
    named_in_functions: list[Control]
    uncaught: set[tuple[str, int]]  # the lines of each `try` that the page runs as if it were not there

    def interpret(self, function: Any, definition: Definition, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
        # A routine calls itself only by way of an author's function, as when one solver stands inside another.
        callers = [frame for frame in self.frames if frame.definition is definition and not is_routine(function)]
        if len(self.frames) > _DEEPEST_CALL or any(frame.region is not self.graph.region for frame in callers):
            raise self.unsupported("a control decides how deep the recursion goes")
        if callers and self.heap.data and Reach(self.heap, function, *args, *kwargs.values()).has_data:
            raise self.unsupported("written out, a recursion over data would put each row in the page")
        given = self.native(inspect.signature(function, follow_wrapped=False).bind, *args, **kwargs)
        given.apply_defaults()
        cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
        cells |= {
            name: CellType(given.arguments[name]) if name in given.arguments else CellType()
            for name in _local_names(definition)
        }
        frame = Frame(function.__code__.co_filename, function.__globals__, cells, 0, definition, self.graph.region)
        frame.shows = Reach(self.heap, function).shows or any(map(self.heap.canvas.draws, given.arguments.values()))
        if isinstance(definition, ast.Lambda):
            frame.line = definition.body.lineno
            with self.entered(frame):
                return self.evaluate(definition.body, frame)
        if not inspect.isgeneratorfunction(function):
            return self.run_frame(frame, definition.body)
        return self._all_it_yields(function, definition, frame, args, kwargs)

    def _all_it_yields(self, function: Any, definition: ast.FunctionDef, frame: Frame, args: Any, kwargs: Any) -> Any:
        """A generator that ends and changes nothing can as well be run to its end at once."""
        if any(isinstance(node, ast.While | ast.YieldFrom) for node in own_nodes(definition.body)):
            raise self.unsupported("the page cannot follow this generator")
        snapshot = Snapshot(Reach(self.heap, function, *args, *kwargs.values()))
        frame.cells[YIELDED] = CellType([])
        self.run_frame(frame, definition.body)
        if snapshot.changes().targets:
            raise self.unsupported("the page cannot follow a generator that changes something")
        items = self.see(frame.cells[YIELDED].cell_contents)
        return items if type(items) is Live else iter(items)

    @contextmanager
    def entered(self, frame: Frame) -> Iterator[None]:
        self.frames.append(frame)
        try:
            yield
        finally:
            self.frames.pop()

    def run_frame(self, frame: Frame, statements: Sequence[ast.stmt]) -> Any:
        frame.cells |= {
            RUNNING: CellType(True),
            LOOPING: CellType(True),
            RETURNED: CellType(False),
            VALUE: CellType(UNSET),
        }
        with self.entered(frame):
            self.execute(statements, frame)
            value = frame.cells[VALUE].cell_contents
            if value is UNSET or self._always_returns(statements):
                return None if value is UNSET else self.see(value)
            return branch(self, frame.cells[RETURNED].cell_contents, lambda: value, lambda: None, tuple)

    def _always_returns(self, statements: Sequence[ast.stmt]) -> bool:
        match statements[-1] if statements else None:
            case ast.Return() | ast.Raise():
                return True
            case ast.If(body=body, orelse=orelse):
                return self._always_returns(body) and self._always_returns(orelse)
            case ast.While(test=ast.Constant(value=True), body=body):
                return not breaks(body)
        return False

    def execute(self, statements: Sequence[ast.stmt], frame: Frame) -> None:
        for index, statement in enumerate(statements):
            if (running := frame.cells[RUNNING].cell_contents) is not True:
                return self._provided(
                    running, partial(self.execute, statements[index:], frame), statements[index:], frame
                )
            frame.line = statement.lineno
            trace = partial(getattr(self, f"_{type(statement).__name__}", self._natively), statement, frame)
            if frame.shows and not (self.checks or self.context):
                trace = partial(self._traced_or_precomputed, statement, frame, trace)
            if isinstance(statement, ast.For | ast.While) or frame.shows:
                self._without_dead_values(statement, frame, trace)
            else:
                trace()
        return None

    def _without_dead_values(self, node: ast.stmt, frame: Frame, trace: Callable[[], None]) -> None:
        """A statement does not depend on the old value of a variable that it assigns before reading, such as `i`."""
        overwritten, always = overwritten_names(node)
        places = {name: self.place(name, frame) for name in overwritten}
        old = {name: value for name, place in places.items() if type(value := place.get()) is Live}
        for function in Reach(self.heap, self.as_function(node, frame)).mutables[1:] if old else ():
            if type(function) is FunctionType:  # it may read the variable from there
                for name in (*names_in(function.__code__).read, *function.__code__.co_freevars):
                    old.pop(name, None)
        for name in old:
            places[name].set(None)
        trace()
        for name in [name for name in old if name not in always]:
            new = self.see(places[name].get())
            if type(new) is Live and not (new._outdated or old[name]._outdated):
                with nullcontext() if self.checks else self.checking():  # both may be without a value
                    is_unset = self.record(operator.is_, new, None)
                    places[name].set(branch(self, is_unset, partial(old.get, name), partial(self.see, new), tuple))
            elif new is None:
                places[name].set(old[name])

    def _traced_or_precomputed(self, node: ast.stmt, frame: Frame, trace: Callable[[], None]) -> None:
        """Code that shows something cannot become a table as a whole, but its other statements can."""
        function = self.as_function(node, frame)
        reach = Reach(self.heap, function)
        is_definition = isinstance(node, ast.FunctionDef | ast.Import | ast.ImportFrom)
        if reach.shows or is_definition or not self.snippet(node, frame).is_whole:
            return trace()

        def whole() -> bool:
            frame.shows = False
            try:
                trace()
            finally:
                frame.shows = True
            return True

        if (
            or_precomputed(self, reach, whole, Invocation(function, (), {}), _STATEMENTS.get(type(node), "this line"))
            is not True
        ):
            self._after_return(frame)
        return None

    def _provided(
        self, flag: Any, action: Callable[[], Any], statements: Sequence[Any], frame: Frame, *roots: Any
    ) -> None:
        """Do something only where nothing has jumped past it."""

        def resumed() -> None:
            self._begin_turn(frame)
            action()

        branch(self, flag, resumed, lambda: None, lambda: [*self.roots(statements, frame), *roots])

    def _begin_turn(self, frame: Frame) -> None:
        """Code that runs at all has not been jumped past."""
        self._set_flags(frame, running=True, looping=True, returned=False, value=UNSET)

    def _set_flags(self, frame: Frame, **flags: Any) -> None:
        for name, value in flags.items():
            frame.cells[f"_{name}_"].cell_contents = value

    def _natively(self, node: ast.stmt, frame: Frame) -> None:
        """Definitions and imports."""
        self.native(self.as_function(node, frame))

    def _nothing(self, node: ast.stmt, frame: Frame) -> None:
        pass

    _Pass = _Global = _Nonlocal = _nothing

    def _Expr(self, node: ast.Expr, frame: Frame) -> None:
        self.evaluate(node.value, frame)

    # Assignment

    def _Assign(self, node: ast.Assign, frame: Frame) -> None:
        if isinstance(node.value, ast.GeneratorExp) and Reach(self.heap, self.as_function(node.value, frame)).lives:
            why = "the page cannot keep a generator for later"
            self._refuse_if_few(node, frame, why)
            # It is run at once, which is the same only if its variables stay as they are.
            stores = [part.id for part in ast.walk(frame.definition or node) if _is_store(part)]
            counts = Counter(stores) if frame.definition else self.source.assignments
            read = {part.id for part in ast.walk(node.value) if isinstance(part, ast.Name)}
            own = {part.id for part in ast.walk(node.value) if _is_store(part)}
            if any(counts[name] > 1 for name in read - own):
                raise self.unsupported(why, "make it a list, with `[...]`")
        value = self.evaluate(node.value, frame)
        for target in node.targets:
            self.assign(target, value, frame)

    def assign(self, target: ast.expr, value: Any, frame: Frame) -> None:
        if isinstance(target, ast.Name):
            if type(value) is Live and isinstance(value._node, Input) and not value._node.control.name:
                value._node.control.name = target.id
                self.named_in_functions += [value._node.control] if frame.cells.get(target.id) else []
            self.place(target.id, frame).set(value)
        elif isinstance(target, ast.Tuple | ast.List):
            self._unpack(target.elts, value, frame)
        else:
            self._accessors(target, frame)[1](value)

    def _unpack(self, targets: Sequence[ast.expr], value: Any, frame: Frame) -> None:
        star = next((index for index, target in enumerate(targets) if isinstance(target, ast.Starred)), None)
        values = operators.unpacked(self, value, len(targets)) if star is None else elements(self, value)
        keys: list[Any] = list(range(len(values)))
        if star is not None and len(values) >= len(targets) - 1:
            end = len(values) - (len(targets) - star - 1)
            keys[star:end] = [slice(star, end)]
        if len(keys) != len(targets):
            raise Raised(ValueError(f"expected {len(targets)} values to unpack, got {len(values)}"), self.site())
        for target, key in zip(targets, keys, strict=True):
            member = self.native(operator.getitem, values, key) if id(values) in self.heap.data else values[key]
            self.assign(target.value if isinstance(target, ast.Starred) else target, member, frame)

    def _accessors(self, target: Any, frame: Frame) -> tuple[Callable[[], Any], Callable[[Any], None]]:
        """How to get and how to set an attribute or an item, whose owner and index are evaluated once."""
        holder = target.value
        if isinstance(target, ast.Attribute):
            owner = self.evaluate(holder, frame)
            return partial(attribute, self, owner, target.attr), partial(self._set_attribute, owner, target.attr)
        if isinstance(holder, ast.Subscript):
            outer, key, index = (self.evaluate(part, frame) for part in (holder.value, holder.slice, target.slice))
            return lambda: operators.item(self, operators.item(self, outer, key), index), partial(
                operators.set_inner_item, self, outer, key, index
            )
        if isinstance(holder, ast.Attribute):
            outer = self.evaluate(holder.value, frame)
            owner, index = attribute(self, outer, holder.attr), self.evaluate(target.slice, frame)
            if holder.attr in _INDEXERS and is_frame(self.example(outer)):
                return partial(operators.item, self, owner, index), partial(
                    operators.set_labelled_item, self, outer, holder.attr, index
                )
        else:
            owner, index = self.evaluate(holder, frame), self.evaluate(target.slice, frame)
        return partial(operators.item, self, owner, index), partial(operators.set_item, self, owner, index)

    def _set_attribute(self, owner: Any, name: str, value: Any) -> None:
        if type(owner := self.see(owner)) is Live and owner._cases:
            by_cases(self, owner, lambda case: self._set_attribute(case, name, value), value)
        elif records.set_field(self, owner, name, value, is_key=False):
            pass
        elif self.heap.canvas.takes(setattr, [owner, name, value], {}):
            self.drawn(setattr, [owner, name, value], {})
        elif self.graph.region and type(owner).__module__.startswith("altair."):
            what = "a control cannot decide whether a chart is changed in place"
            raise Raised(UsageError(what, "make a new one, as in `chart = chart.properties(title=...)`"), self.site())
        elif type(found := getattr(type(owner), name, None)) is property and self.source.definition(found.fset):
            self.call(found.fset, owner, value)
        elif type(owner) is not Live and not (is_frame(owner) and self.holds_live(value)):
            self.native(setattr, owner, name, value)
        else:
            precompute(self, setattr, [owner, name, value], {})

    def _AugAssign(self, node: ast.AugAssign, frame: Frame) -> None:
        get: Callable[[], Any]
        put: Callable[[Any], None]
        if isinstance(node.target, ast.Name):
            get, put = partial(self._Name, node.target, frame), self.place(node.target.id, frame).set
        else:
            get, put = self._accessors(node.target, frame)
        current = get()
        result = operators.augmented(self, type(node.op).__name__, current, self.evaluate(node.value, frame))
        # A view has been written through already.
        if not (result is current and type(live := self.see(current)) is Live and live._view):
            put(result)

    def _Delete(self, node: ast.Delete, frame: Frame) -> None:
        for target in node.targets:
            if isinstance(target, ast.Name):
                self.place(target.id, frame).set(UNBOUND)
            elif isinstance(target, ast.Subscript):
                owner, index = self.evaluate(target.value, frame), self.evaluate(target.slice, frame)
                is_pop = isinstance(self.example(owner), list | dict) and type(index) is not slice
                self.call(*([attribute(self, owner, "pop")] if is_pop else [operator.delitem, owner]), index)
            else:
                raise self.unsupported("the page cannot follow this `del`")

    # Jumps and claims

    def _Return(self, node: ast.Return, frame: Frame) -> None:
        frame.cells[VALUE].cell_contents = self.evaluate(node.value, frame) if node.value else None
        self._set_flags(frame, running=False, looping=False, returned=True)

    def _Break(self, node: ast.Break, frame: Frame) -> None:
        self._set_flags(frame, running=False, looping=False)

    def _Continue(self, node: ast.Continue, frame: Frame) -> None:
        self._set_flags(frame, running=False)

    def _Raise(self, node: ast.Raise, frame: Frame) -> None:
        if node.exc is None:
            raise self.unsupported("the page cannot follow a bare `raise`")
        error = self._error(partial(self.evaluate, node.exc, frame))
        raise Raised(error() if isinstance(error, type) else error, self.site())

    def _Assert(self, node: ast.Assert, frame: Frame) -> None:
        def fail() -> None:
            error = self._error(lambda: self.call(AssertionError, *self._each([node.msg] if node.msg else [], frame)))
            raise Raised(error, self.site())

        branch(self, self.condition(node.test, frame), lambda: None, fail, tuple)

    def _error(self, make: Callable[[], Any]) -> Any:
        """The exception matters only if it is ever raised, so one that cannot be traced loses only its message."""
        try:
            return AssertionError() if self.checks and self.graph.region else make()
        except Unsupported:
            return AssertionError()

    # Branches

    def _If(self, node: ast.If, frame: Frame) -> None:
        arms = [partial(self.execute, body, frame) for body in (node.body, node.orelse)]
        branch(
            self,
            self.condition(node.test, frame),
            arms[0],
            arms[1],
            partial(self.roots, [*node.body, *node.orelse], frame),
        )

    def _Match(self, node: ast.Match, frame: Frame) -> None:
        subject = self.evaluate(node.subject, frame)

        def matches(pattern: ast.pattern) -> Any:
            match pattern:
                case ast.MatchValue(value=value):
                    return operators.compare(self, "Eq", subject, self.evaluate(value, frame))
                case ast.MatchOr(patterns=patterns):
                    return self.call(any, list(map(matches, patterns)))
                case ast.MatchAs(pattern=None, name=None):
                    return True
            raise self.unsupported("the page cannot follow this pattern")

        def from_case(cases: Sequence[ast.match_case]) -> None:
            if any(case.guard for case in cases):
                raise self.unsupported("the page cannot follow a guard in a `match`")
            for case in cases[:1]:
                arms = partial(self.execute, case.body, frame), partial(from_case, cases[1:])
                branch(self, matches(case.pattern), *arms, partial(self.roots, [node], frame))

        self._natively_or(node, frame, partial(from_case, node.cases))

    def _With(self, node: ast.With, frame: Frame) -> None:
        def trace() -> None:
            with ExitStack() as stack:
                for item in node.items:
                    manager = self.plain(self.evaluate(item.context_expr, frame), "the subject of a `with`")
                    if type(manager).__name__ == "suppress":
                        self._refuse_if_few(node, frame, "the page cannot catch an error")
                    entered = self.native(stack.enter_context, manager)
                    if not isinstance(manager, _HARMLESS_CONTEXTS):
                        stack.enter_context(self._in_context("`with`"))
                    if item.optional_vars:
                        self.assign(item.optional_vars, entered, frame)
                self.execute(node.body, frame)

        opens = all(re.match(r"([^(]*\)?\.)?open\(", ast.unparse(item.context_expr)) for item in node.items)
        if opens and self.is_followed(Reach(self.heap, self.as_function(node, frame))):
            return trace()
        return self._natively_or(node, frame, trace)

    def _Try(self, node: ast.Try, frame: Frame) -> None:
        """With too many positions for a table, the body is traced on the claim that nothing in it raises."""

        def trace() -> None:
            if node.handlers:
                self._refuse_if_few(node, frame, "the page cannot catch an error")
                self.uncaught |= {(frame.file, line) for line in range(node.lineno, node.handlers[0].lineno)}
            caught = [
                self.evaluate(handler.type, frame) if handler.type else BaseException for handler in node.handlers
            ]
            first = len(self.recorded)
            try:
                with python.catching(lambda: tuple(caught)):
                    self.execute(node.body, frame)
            except Raised as raised:
                handler = next(
                    (h for h, kind in zip(node.handlers, caught, strict=True) if isinstance(raised.error, kind)), None
                )
                if handler is None:
                    raise
                if handler.name:
                    self.place(handler.name, frame).set(raised.error)
                self.execute(handler.body, frame)
            else:
                self.required += [made for made in self.recorded[first:] if not made.guarded and caught]
                self.execute(node.orelse, frame)
            flags = {name: frame.cells[name].cell_contents for name in (RUNNING, LOOPING, RETURNED)}
            if node.finalbody and flags[RUNNING] is not True:
                raise self.unsupported("the page cannot follow a jump out of a `finally`")
            self.execute(node.finalbody, frame)

        self._natively_or(node, frame, trace)

    def _refuse_if_few(self, node: ast.stmt, frame: Frame, why: str) -> None:
        reach = Reach(self.heap, self.as_function(node, frame))
        if not reach.shows and self.domains.is_few([self.node(live) for live in reach.lives if not live._outdated]):
            raise self.unsupported(why)

    @contextmanager
    def _in_context(self, name: str) -> Iterator[None]:
        before, self.context = self.context, name
        try:
            yield
        finally:
            self.context = before

    def _natively_or(self, node: ast.stmt, frame: Frame, trace: Callable[[], None]) -> None:
        """Run the statement natively if no control can reach it."""
        function = self.as_function(node, frame)
        reach = Reach(self.heap, function)
        is_plain = not (reach.lives or reach.shows or self.heap.shares_a_live_generator) and YIELDED not in frame.cells
        if is_plain and self.snippet(node, frame).is_whole:
            self.native(function)
            self._after_return(frame)
        else:
            trace()

    def _after_return(self, frame: Frame) -> None:
        going = operators.negate(self, frame.cells[RETURNED].cell_contents)
        self._set_flags(frame, running=going, looping=going)


def _is_store(node: ast.AST) -> TypeGuard[ast.Name]:
    return isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)


def breaks(body: Sequence[ast.stmt]) -> bool:
    return any(
        isinstance(node, ast.Break) for node in own_nodes(body, (ast.For, ast.While, ast.FunctionDef, ast.Lambda))
    )

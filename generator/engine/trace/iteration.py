"""Tracing `for` and `while`: as a loop that the page runs, or written out turn by turn."""

import ast
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import count, repeat
from types import CellType
from typing import Any

from ...errors import UsageError
from ..errors import Unsupported
from ..ir.nodes import Call, Node, Region
from ..tables.domains import LIGHT
from ..tables.frozen import Invocation
from ..values import GENERATORS
from . import operators
from .branches import branch
from .expressions import YIELDED
from .heap import Reach, Snapshot
from .live import Live
from .loops import LoopBody, trace_loop
from .recorder import Frame, Raised
from .records import FEW
from .sequences import LAZY_FUNCTIONS, Lazy, is_stream, items_of
from .source import own_nodes
from .statements import LOOPING, RUNNING, StatementTracer, breaks
from .tabling import with_equivalent

INDEX, ITERABLE = "_index_", "_iterable_"

_SHORT_LOOP = FEW  # turns in all, that are written out rather than run as a loop
_MOST_SHOWN_TURNS = 250
_LONGEST_UNROLLED = 64  # where a table of the whole would be small


class IterationTracer(StatementTracer):
    def iterable(self, node: ast.expr, frame: Frame) -> Any:
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name | ast.Attribute):
            is_simple = all(k.arg for k in node.keywords) and not any(isinstance(a, ast.Starred) for a in node.args)
            is_named = getattr(node.func, "id", None) or getattr(node.func, "attr", None) == "count"
            function = self.evaluate(node.func, frame) if is_simple and is_named else None
            if any(function is lazy for lazy in LAZY_FUNCTIONS):
                args = tuple(self.iterable(argument, frame) for argument in node.args)
                return Lazy(function, args, {str(k.arg): self.evaluate(k.value, frame) for k in node.keywords})
        return self.evaluate(node, frame)

    def _For(self, node: ast.For, frame: Frame) -> None:
        iterable = self.iterable(node.iter, frame)
        if is_stream(self, iterable) and not _jumps_out(node.body):
            iterable = self.native(list, iterable)
        inner = self._frame_for_a_loop(frame, iterable)
        if "loop" not in vars(node):
            items = ast.copy_location(ast.Name(ITERABLE, ast.Load()), node)
            vars(node)["loop"] = ast.copy_location(ast.For(node.target, items, node.body, node.orelse), node)
        loop: ast.For = vars(node)["loop"]
        self._in_either_way(loop, inner, partial(self._trace_for, loop, inner, iterable))

    def _in_either_way(self, node: ast.stmt, frame: Frame, trace: Callable[[], None]) -> None:
        """What a loop cannot do with a list of records, it may be able to do with the objects one by one."""
        reach = Reach(self.heap, *self.roots([node], frame)) if self.holds_records and not self.checks else None
        lists = [item for item in reach.mutables if isinstance(item, list) and len(item) > FEW] if reach else []
        if reach is None or reach.iterators or not any(map(self.form_of_items, lists)):
            return self._natively_or(node, frame, trace)
        try:
            with self.attempt(Snapshot(reach)):
                self._natively_or(node, frame, trace)
        except Unsupported as error:
            if max(map(len, lists)) > _LONGEST_UNROLLED:
                raise
            self.holds_records = False
            try:
                self._natively_or(node, frame, trace)
            except Unsupported:
                raise error from None
            finally:
                self.holds_records = True
        return None

    def _frame_for_a_loop(self, frame: Frame, iterable: Any = None) -> Frame:
        cells = frame.cells | {ITERABLE: CellType(iterable), INDEX: CellType(0)}
        return _Nested(frame, cells)

    def _trace_for(self, node: ast.For, frame: Frame, iterable: Any) -> None:
        def turn(value: Callable[[], Any]) -> None:
            self.assign(node.target, value(), frame)
            self.execute(node.body, frame)

        if is_stream(self, iterable):
            stream, end = self.native(iter, iterable), object()
            turns = (
                partial(turn, partial(self.see, value)) for value in iter(lambda: self.native(next, stream, end), end)
            )
            return self._unroll(node, frame, turns, is_fixed=False)
        items = items_of(self, iterable)

        def has(index: Any) -> Any:
            total = items_of(self, iterable).count if isinstance(self.example(iterable), list) else items.count
            return True if total is None else operators.compare(self, "Lt", index, total)

        def turn_and_count() -> Any:
            index = frame.cells[INDEX].cell_contents
            self._begin_turn(frame)
            turn(partial(items.at, index))
            frame.cells[INDEX].cell_contents = following = operators.binary(self, "Add", index, 1)
            return self._goes_on(frame, partial(has, following), [])

        def turn_if_any(index: int, value: Callable[[], Any]) -> None:
            branch(self, has(index), partial(turn, value), lambda: None, partial(self.roots, [node], frame))

        def unroll() -> None:
            most = self._most_turns(items.count, node, frame)
            is_over_data = Reach(self.heap, *iterable.args if type(iterable) is Lazy else [iterable]).has_data
            if most is not None and not _jumps_out(node.body):
                with self.written_out(most, is_over_data):
                    self._first_turns([partial(turn, partial(items.at, i)) for i in range(most)], has, node, frame)
                self._end_loop(node, frame)
                return
            total = self.plain(items.count, "the number of turns of a loop") if most is None else most
            indices = count() if total is None else _indices(iterable) if isinstance(iterable, list) else range(total)
            turns = (partial(turn if most is None else partial(turn_if_any, i), partial(items.at, i)) for i in indices)
            self._unroll(node, frame, turns, total is not None, _SHORT_LOOP if total is None else total, is_over_data)

        fixed = items.count if type(items.count) is int else None
        roots, is_bounded = partial(self.roots, [node], frame), items.count is not None
        body = LoopBody(turn_and_count, roots, fixed, _jumps_out(node.body), is_bounded, self._usual(items.count))
        self._loop(node, frame, lambda: trace_loop(self, has(0), body), unroll, fixed, items.is_uniform)
        return None

    def _most_turns(self, turns: Any, node: ast.For, frame: Frame) -> int | None:
        """A loop that shows something can be neither a table nor the page's. Each turn that it may have is a branch."""
        if type(turns) is not Live or not Reach(self.heap, self.as_function(node, frame)).shows:
            return None
        return None if self.settled(self.node(turns), LIGHT) else self.greatest(turns, _MOST_SHOWN_TURNS)

    def greatest(self, count: Live, limit: int) -> int | None:
        """The most that a live count can be; None if that is over the limit."""
        node = self.node(count)
        counts = self.domains.all_values(node, 10 * LIGHT)
        most = int(max(counts or self.interpreter.sampled(node), default=limit + 1))
        if most <= limit and not counts:
            what = f"this count is sometimes over {most}, the most that it is at the ends of the controls"
            self.claim(operators.compare(self, "LtE", count, most), UsageError(what, "let a control set it directly"))
        return most if most <= limit else None

    def _first_turns(
        self, turns: Iterable[Callable[[], None]], has: Callable[[int], Any], node: ast.stmt, frame: Frame
    ) -> None:
        """A turn runs only after all before it. So each goes on from the last, and they are merged at the end."""
        roots = partial(self.roots, [node], frame)
        before, ends = Snapshot(Reach(self.heap, *roots())), []
        with self.attempt(before):
            for index, turn in enumerate(turns):
                if (test := self.test(has(index))) is False:
                    break
                with self.graph.within(self.graph.region if test is True else Region(self.graph.region, test)):
                    try:
                        turn()
                    except Raised as raised:
                        self.claim(False, raised.error, raised.site)
                        break
                frame.cells[RUNNING].cell_contents = True
                ends.append((test, Snapshot(Reach(self.heap, *roots()))))
            before.restore()
            for test, end in ends:
                branch(self, test, end.restore, lambda: None, roots)

    def _usual(self, count: Any) -> int | None:
        """About how many turns a loop takes, where the controls alone decide that."""
        if type(count) is not Live or (node := self.node(count)).page_only or node.is_simulated:
            return None
        counts = [max(int(found), 0) for found in self.interpreter.sampled(node)]
        return sum(counts) // len(counts) + 1 if counts else None

    def _While(self, node: ast.While, frame: Frame) -> None:
        inner = self._frame_for_a_loop(frame)
        test = partial(self.condition, node.test, inner)

        def turn() -> Any:
            self._begin_turn(inner)
            self.execute(node.body, inner)
            return self._goes_on(inner, test, [node.test])

        def turns() -> Iterator[Callable[[], None]]:
            before = self.domains.entries_typed
            while self.plain(holds := self.call(bool, test()), "the test of a loop"):
                # A live test that has held at every position so far will hardly go on so. Do not wait to find out.
                if type(holds) is Live and self.domains.entries_typed - before > LIGHT:
                    raise self.unsupported("a control decides when the loop ends")
                yield partial(self.execute, node.body, inner)

        def pure_test() -> Any:
            before = Snapshot(Reach(self.heap, *self.roots([node.test], inner)))
            holds = test()
            if before.changes().targets:
                raise self.unsupported("this loop draws, and its test changes something", "do that in its body")
            return holds

        def unroll() -> None:
            reach = Reach(self.heap, *self.roots([node], inner))
            try:
                with self.attempt(Snapshot(reach)):
                    self._unroll(node, inner, turns(), is_fixed=False)
                    return
            except Unsupported:
                if _jumps_out(node.body) or not reach.draws or reach.iterators:
                    raise
            with self.written_out(_SHORT_LOOP, False):
                self._first_turns(
                    repeat(partial(self.execute, node.body, inner)), self._lasting(pure_test), node, inner
                )
            self._end_loop(node, inner)

        usual = frame.namespace.get("__usual_turns__")  # set by a module of routines whose loops are sure to end
        body = LoopBody(turn, partial(self.roots, [node], inner), is_bounded=usual is not None, usual_turns=usual)
        trace = partial(
            self._loop,
            node,
            inner,
            lambda: trace_loop(self, test(), body),
            unroll,
            None,
            True,
        )
        self._in_either_way(node, inner, trace)

    def _lasting(self, test: Callable[[], Any]) -> Callable[[int], Any]:
        """For each turn of a `while` in order, whether it is reached. False once it is at no position."""
        outer, reached = self.graph.region, list[Node]()

        def has(index: int) -> Any:
            with self.graph.within(Region(outer, reached[-1]) if reached else outer):
                if (holds := self.test(test())) is False or (holds is True and not reached):
                    return holds
                node = self.test(self.live(self.where_reached(self.node(holds), False, outer)))
            if not isinstance(node, Node):
                return node
            if len(reached) >= _MOST_SHOWN_TURNS:
                raise self.unsupported(f"this loop shows something, and may take over {_MOST_SHOWN_TURNS} turns")
            if not any(self.interpreter.sampled(node)):
                if (values := self.domains.all_values(node)) is None:
                    what = f"this loop sometimes takes over {index} turns, the most at the ends of the controls"
                    self.claim(operators.negate(self, self.live(node)), UsageError(what, "bound it with `for`"))
                if not any(values or ()):
                    return False
            reached.append(node)
            return self.live(node)

        return has

    def _goes_on(self, frame: Frame, test: Callable[[], Any], syntax: Sequence[ast.expr]) -> Any:
        """Whether there is another turn."""
        looping = frame.cells[LOOPING].cell_contents
        frame.cells[RUNNING].cell_contents = True
        return branch(self, looping, lambda: self._truth(test()), lambda: False, partial(self.roots, syntax, frame))

    def _truth(self, value: Any) -> Any:
        test = self.test(value)
        return test if isinstance(test, bool) else self.live(test)

    def _loop(
        self,
        node: ast.For | ast.While,
        frame: Frame,
        trace: Callable[[], None],
        unroll: Callable[[], None],
        turns: int | None,
        can_run_in_page: bool,
    ) -> None:
        """As a loop of the page's; or written out turn by turn if it is short, shows something, or cannot be one."""
        function = self.as_function(node, frame)
        reach = Reach(self.heap, function)
        is_short = turns is not None and turns * self.unrolled <= _SHORT_LOOP and not reach.has_data
        # A sampler is too much code to write out for each turn.
        is_short &= not any(isinstance(self.example(live), GENERATORS) for live in reach.lives if not live._outdated)
        if reach.shows or is_short or (YIELDED in frame.cells and not self.checks and turns is not None):
            return unroll()
        try:
            if not can_run_in_page or YIELDED in frame.cells:
                raise self.unsupported("the page cannot hold what the loop runs over")
            with self.attempt(Snapshot(Reach(self.heap, *self.roots([node], frame)))):
                with_equivalent(
                    self, Invocation(function, (), {}), "this loop", partial(self._run_loop, node, frame, trace)
                )
        except Unsupported as error:
            inputs = [self.node(live) for live in reach.lives if not live._outdated]
            # Written out, a loop over data would put each row in the page.
            if reach.has_data or ((turns or _LONGEST_UNROLLED + 1) > _LONGEST_UNROLLED and self.domains.is_few(inputs)):
                raise
            first = len(self.recorded)
            try:
                unroll()
            except Unsupported:
                raise error from None
            for made in self.recorded[first:]:
                if isinstance(made, Call) and made.function.opaque:
                    made.reason = made.reason or error
            return None
        return self._after_return(frame)

    def _run_loop(self, node: ast.For | ast.While, frame: Frame, trace: Callable[[], None]) -> None:
        if not self.snippet(node, frame).is_whole:
            raise self.unsupported("the page cannot follow a jump out of a loop's `else`")
        trace()
        self._end_loop(node, frame)

    def _unroll(
        self,
        node: ast.For | ast.While,
        frame: Frame,
        turns: Iterator[Callable[[], None]],
        is_fixed: bool,
        copies: int = _SHORT_LOOP,
        is_over_data: bool = False,
    ) -> None:
        with self.written_out(copies, is_over_data):
            for turn in turns:
                self._provided(frame.cells[LOOPING].cell_contents, turn, [node], frame)
                looping = self.test(frame.cells[LOOPING].cell_contents)
                frame.cells[RUNNING].cell_contents = True
                if looping is False:
                    break
                if looping is not True and not is_fixed:
                    raise self.unsupported("a control decides when the loop ends")
        self._end_loop(node, frame)

    def _end_loop(self, node: ast.For | ast.While, frame: Frame) -> None:
        is_unbroken = frame.cells[LOOPING].cell_contents
        self._after_return(frame)
        if node.orelse:
            self._provided(is_unbroken, partial(self.execute, node.orelse, frame), node.orelse, frame)


class _Nested(Frame):
    """A loop's view of the frame that it stands in, with two more variables."""

    def __init__(self, outer: Frame, cells: dict[str, CellType]) -> None:
        self.outer = outer
        super().__init__(outer.file, outer.namespace, cells, outer.line, outer.definition, outer.region, outer.shows)

    @property
    def line(self) -> int:
        return self.outer.line

    @line.setter
    def line(self, line: int) -> None:
        self.outer.line = line


def _indices(items: list[Any]) -> Iterator[int]:
    """A loop may append to the list that it runs over."""
    return (index for index, _ in enumerate(items))


def _jumps_out(body: Sequence[ast.stmt]) -> bool:
    return breaks(body) or any(isinstance(node, ast.Return) for node in own_nodes(body))

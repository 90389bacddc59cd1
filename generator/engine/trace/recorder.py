"""The state of a chapter while it runs on symbolic controls, and the steps that every part of the tracer takes."""

import operator
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from types import CellType
from typing import Any, TypeVar

import numpy as np

from .. import python
from ..control import Control, names_of
from ..errors import Failure, Site, Stop, Unsupported
from ..ir.nodes import Call, Claim, Constant, Function, Node, Region, target_of, title
from ..ops.registry import Layout, PureCall, operation_of
from ..outputs import Printed
from ..run import Output
from ..tables.domains import THOROUGH, Domains
from ..tables.store import Store
from ..values import (
    SCALARS,
    Form,
    fields_of,
    form_of,
    fresh,
    identity,
    is_series,
)
from .cells import can_be_a_cell
from .heap import ATOMS, Reach, Snapshot, root_of
from .live import Alias, Live, Sharing, View, is_unbound
from .privacy import DataTracker
from .source import Definition, Source

_N = TypeVar("_N", bound=Node)

SHARED_MEMORY = "a change in place also changes another value, which shares its memory and is used later"
_FIXES = {"a dictionary key": "use a fixed name, and put the value in a title or caption"}


class Raised(BaseException):
    """The author's code raises here. In a live branch, that is a claim that the branch is never taken."""

    def __init__(self, error: Any, site: Site) -> None:
        super().__init__(error, site)
        self.error, self.site = error, site  # the error is live if its message is


@dataclass(eq=False)
class Frame:
    """A function, comprehension or top-level statement being traced."""

    file: str
    namespace: dict[str, Any]
    cells: dict[str, CellType] = field(default_factory=dict)
    line: int = 0
    definition: Definition | None = None
    region: Region | None = None  # where it was entered
    shows: bool = True  # it makes figures or controls, so it cannot become a table as a whole


class Recorder(DataTracker, ABC):
    def __init__(self, domains: Domains, source: Source, store: Store, is_public: Callable[[Path], bool]) -> None:
        super().__init__(source, is_public)
        self.domains, self.lowering, self.interpreter = domains, domains.lowering, domains.interpreter
        self.graph, self.store = domains.graph, store
        self.frames: list[Frame] = []
        self.outer_site: Site = ()  # for work done on a statement's behalf after it has run
        self.step = 0  # the chapter's statement or live value being traced
        self.claims: list[Claim] = []
        self.required: list[Node] = []  # must have a value at every position, shown or not
        self.recorded: list[Node] = []
        self.journal: list[Any] = []  # the canvas's record of calls, less those of attempts that were given up
        self.reached: list[tuple[Node, Region | None]] | None = None  # while errors are caught; see catching.py
        self.catches_errors = False
        self.must_not_fail: list[Node] = []  # in code whose errors are caught, but for the errors that are known
        self.conventions: dict[Any, Any] = {}  # functions of numpy's, and what stands for them in this chapter
        self._unbound: set[Node] = set()  # variables with no value at some positions, which matters only if read there
        # Inside a loop or a routine, which the page runs whole: the region it began in, and what must hold there.
        self.checks: tuple[Region | None, list[Node]] | None = None
        self.holds_records = True  # whether a plain list of records is taken as a list for each field
        self.context = ""  # a `with` or `try` being traced, which a call that is precomputed later would not be in
        self.stopped: Stop | None = None  # so that a bare `except:` in native code cannot make it go away

    @abstractmethod
    def call(self, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        """Make any call, recording it if a live value is involved."""

    @abstractmethod
    def interpret(self, function: Any, definition: Definition, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
        """Trace the body of an author's function."""

    @abstractmethod
    def frozen_value(self, value: Any) -> Node:
        """A node for an object that holds live values in its attributes or closure."""

    @abstractmethod
    def overloaded(self, name: str, /, *args: Any, **kwargs: Any) -> Any:
        """An operation that native code makes on a live value."""

    @abstractmethod
    def intercepted(self, function: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
        """The result of a call that takes references to live values, as Altair's do; or NotImplemented."""

    def drawn(self, function: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
        """The result of a call that the canvas makes; or NotImplemented."""
        if not self.heap.canvas.takes(function, args, kwargs):
            return NotImplemented
        return self.native(self.heap.canvas.draw, function, args, kwargs)

    def site(self) -> Site:
        frames = tuple((frame.file, frame.line) for frame in self.frames if frame.file in self.source.files)
        return frames or self.outer_site

    def unsupported(self, what: str, fix: str = "") -> Unsupported:
        return Unsupported(what, fix, site=self.site())

    def live(self, node: Node) -> Live:
        return Live(self, node)

    def control(self, control: Control) -> Live:
        return self.live(self.graph.input(control, self.site()))

    def output(self, item: Any) -> None:
        self.overloaded("log", item)

    def log(self, item: Any) -> None:
        if not self.checks:
            when = self.live(self.where_reached(self.graph.constant(True), False)) if self.graph.region else True
            self.outputs.append(Output(item, when, self.site()))
        elif type(item) is Printed:  # the text so far is one more variable of the loop
            self.heap.printed.cell_contents = self.call(operator.add, self.heap.printed.cell_contents, item.text)
        else:
            raise self.unsupported("the page cannot show anything but text from inside a loop of its own")

    # Running natively

    def native(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        """Make a call as Python would. What it makes out of data is data."""
        with self.using_data(function, [*args, *kwargs.values()]) as made:
            try:
                made.append(function(*args, **kwargs))
            except (Exception, SystemExit) as error:
                self.raise_if_stopped()
                raise Raised(error, self.site()) from None
            self.raise_if_stopped()
        return self.see(made[0])

    def raise_if_stopped(self) -> None:
        if stopped := self.stopped:
            self.stopped = None
            raise stopped

    def row(self, value: Any) -> Any:
        """An item of data that is on its way to becoming a constant of its own, which must stay private."""
        return self.live(self.graph.add(Constant(value=value, private=True))) if type(value) in ATOMS else value

    # Values and their nodes

    def see(self, value: Any) -> Any:
        """The value, or the live one that stands for it since its contents changed."""
        if not self.heap.promoted or type(value) in ATOMS:
            return value
        root = root_of(value)
        if root is value or id(root) not in self.heap.promoted:
            return self.heap.handle(value)
        order = np.empty_like(root, np.int64)
        order[...] = python.flat_positions(root)
        positions = python.strided(order, *python.layout_within(value, root)).copy()
        return self.view(np.take, self.heap.handle(root), (positions,), value)

    def holds_live(self, value: Any) -> bool:
        """Whether the value is live, or has a live one in its lists, tuples and slices."""
        if type(value) in ATOMS:
            return False
        if type(value) is Live or id(root_of(value)) in self.heap.promoted:
            return True
        if type(value) is slice:
            value = value.start, value.stop, value.step
        is_nested = isinstance(value, list | tuple) and not ATOMS.issuperset(map(type, value))
        return is_nested and any(map(self.holds_live, value))

    def node(self, value: Any) -> Node:
        """The node for any value as it is now."""
        if isinstance(value, Node):
            return value
        value = self.see(value)
        if type(value) is not Live:
            if type(value) is deque and self.holds_live(list(value)):
                return self.record(deque, list(value))
            if type(value) in (list, tuple) and self.holds_live(value):
                return self.record(python.same, value)
            return self._constant(value)
        if value._outdated:
            fix = "change a `.copy()` instead" if value._node else "work it out from your own data instead"
            raise Unsupported(value._outdated[0], fix, site=value._outdated[1])
        if any(map(self._is_broken, value._aliases)):
            raise self.unsupported(SHARED_MEMORY, "change a `.copy()` instead")
        if cases := value._cases:
            arms = []
            for case, region in zip(cases.values, cases.regions, strict=True):
                with self.graph.within(region):
                    arms.append(self.node(case))
            return self.cond(cases.test, *arms)
        view = value._view
        is_followed = view and (view.follows is None or view.follows in self.heap.uses["changed"])
        if view and is_followed and self.node(view.base) is not view.base_node:
            return self.record(view.function, view.base, *view.args)
        assert value._node is not None
        return value._node

    def node_if_any(self, live: Live) -> Node | None:
        """The node of a live value that needs none to be made for it."""
        view = live._view
        is_current = view is None or (
            type(base := self.see(view.base)) is Live and self.node_if_any(base) is view.base_node
        )
        return (
            live._node
            if is_current and not (live._outdated or live._cases or any(map(self._is_broken, live._aliases)))
            else None
        )

    def _constant(self, value: Any) -> Node:
        if self.is_at_a_row and can_be_a_cell(value):
            return self.graph.add(Constant(value=value, site=self.site(), private=True))
        if (cell := self.heap.cells.get(id(value))) and isinstance(value, SCALARS):
            return self.graph.add(Constant(value=value, site=self.site(), private=True, origins=cell.origins))
        if type(value) in ATOMS and id(value) not in self.heap.data:
            return self.graph.constant(value)
        reach = Reach(self.heap, value)
        if reach.lives and not reach.has_data and (node := self._as_records(value)):
            return node
        if reach.draws:
            raise self.unsupported("the page cannot hold a part of a figure as a value", "draw with it at once")
        if reach.lives or reach.iterators or (reach.has_code and not isinstance(value, type) and not reach.classes):
            return self.frozen_value(value)
        node = self.graph.constant(value, self.site())
        node.private |= reach.has_data and not (isinstance(value, np.ndarray) and value.size < 2 and not cell)
        node.origins = cell.origins if cell else node.origins
        return node

    def _as_records(self, value: Any) -> Node | None:
        if form := self.form_of_one(value):
            return self.record(form, *fields_of(value).values())
        if not self.form_of_items(value):
            return None
        if not any(self.holds_live(list(fields_of(item).values())) for item in value):
            return self.graph.constant(value, self.site())  # only its methods name live values
        listed = self.record(python.same, [self.live(self.node(item)) for item in value])
        return listed if type(value) is list else self.record(deque, listed)

    def is_field(self, value: Any) -> bool:
        """Whether the value is a number, a text or an array of them."""
        if type(value := self.see(value)) is Live:
            if value._outdated or value._cases:
                return False
            value = self.example(value)
        if type(value) in (list, tuple):
            return all(map(self.is_field, value))
        return (
            isinstance(value, (range, *SCALARS))
            or is_series(value)
            or (type(value) is np.ndarray and value.dtype != object)
        )

    def form_of_one(self, value: Any) -> Form | None:
        is_own = isinstance(value, tuple | dict) or self.heap.is_transparent(value)
        form = form_of(value) if is_own and type(self.see(value)) is not Live else None
        return form if form and all(map(self.is_field, fields_of(value).values())) else None

    def form_of_items(self, items: Any) -> Form | None:
        """The one form of all the items of a plain list, if no two of them share anything that can change."""
        if not (type(items) is list or (type(items) is deque and items.maxlen is None)) or not items:
            return None
        form = None if id(items) in self.heap.data else self.form_of_one(items[0])
        if form is None or form.owner is tuple or any(self.form_of_one(item) != form for item in items):
            return None
        parts = [part for item in items for part in (item, *fields_of(item).values())] if form.is_mutable else []
        owners = [id(self.root(part)) for part in parts if self.is_mutable(part)]
        return form if len(set(owners)) == len(owners) and not Reach(self.heap, items).has_data else None

    def record(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Call:
        """A node for a call with no side effects."""
        inputs: list[Node] = []

        def lay_out(value: Any) -> Layout:
            is_container = type(value) is slice or (isinstance(value, list | tuple) and not hasattr(value, "_fields"))
            if is_container and id(value) not in self.heap.promoted and self.holds_live(value):
                parts = (value.start, value.stop, value.step) if type(value) is slice else value
                parts = list(map(self.row, parts)) if id(value) in self.heap.data else parts
                return tuple if isinstance(value, tuple) else type(value), tuple(map(lay_out, parts))
            inputs.append(self.node(value))
            return None

        call = PureCall(function, [lay_out(value) for value in (*args, *kwargs.values())], list(kwargs))
        return self.add(call, inputs, page_only=getattr(operation_of(function), "page_only", False))

    def add(self, function: Function, inputs: Sequence[Node], page_only: bool = False) -> Call:
        if "raise" in np.geterr().values():
            raise self.unsupported("numpy is set to raise errors, which the page cannot do")
        size, node = self.graph.size, self.graph.call(function, inputs, self.site())
        node.page_only |= page_only
        return self._added(size, node)

    def cond(self, test: Node, if_true: Node, if_false: Node) -> Node:
        if if_true is if_false:
            return if_true
        size, node = self.graph.size, self.graph.cond(test, if_true, if_false, self.site())
        if any(arm in self._unbound or target_of(arm) in (python.unbound, python.output) for arm in node.inputs):
            self._unbound.add(node)
        with self.checking() if node in self._unbound else nullcontext():
            return self._added(size, node)

    def _added(self, size_before: int, node: _N) -> _N:
        if node.number >= size_before:
            self.recorded.append(node)
        if len(self.recorded) > self.graph.limits.graph_size:
            what = f"more than {self.graph.limits.graph_size:,} operations follow {names_of(node.controls)}"
            raise self.unsupported(what, "shorten the loop, or raise `graph_size` under [limits] in site.toml")
        if node.page_only:
            if self.lowering.parts(node) is None:
                raise self.unsupported(f"{title(node)} is in a loop, and {self.lowering.reasons[node].what}")
        elif self.checks is None:
            self.note_reached(node)
        return node

    def note_reached(self, node: Node) -> None:
        """Python computes this wherever the branch being traced is taken."""
        if self.reached is not None:
            self.reached.append((node, self.graph.region))
        elif self.graph.region is None:
            node.guarded = False
            self.interpreter.require(node, {})

    def result(self, node: Node) -> Any:
        """A live value, or a plain one if no control can change it."""
        if node.page_only:
            fixed = self.lowering.stand_in(node)
            if isinstance(fixed, Constant) and not fixed.private and not self.lowering.type_of(node).shape:
                value = np.asarray(fixed.value)[()]
                return value if self.lowering.type_of(node).is_a(np.ndarray) or value is None else value.item()
        elif not node.controls and type(value := self.interpreter.value(node, {})) is not Failure:
            value = fresh(value)
            if node.private:
                self.mark_as_data(value)
                origins = [each for source in node.inputs if isinstance(source, Constant) for each in source.origins]
                self.note_cells([value], frozenset(origins))
            return value
        return self.live(node)

    def example(self, value: Any) -> Any:
        """A plain value of the same class, to choose how to record an operation on it."""
        value = self.see(value)
        if type(value) is not Live:
            return value
        if value._cases:
            return self.example(
                next((case for case in value._cases.values if case is not None and not is_unbound(case)), None)
            )
        node = self.node(value)
        if not node.page_only and type(found := self.domains.example(node)) not in (Failure, type(None)):
            return found
        return next((item for item in self.lowering.type_of(node).specimens() if item is not None), None)

    def settled(self, node: Node, effort: float = THOROUGH) -> list[Any]:
        """The node's one value if it is the same at every position, and otherwise an empty list."""
        if node.page_only or len({identity(value) for value in self.interpreter.sampled(node)}) > 1:
            return []
        values = self.domains.all_values(node, effort) or []
        return values if len(values) == 1 else []

    def plain(self, value: Any, use: str) -> Any:
        if type(value := self.see(value)) is not Live:
            return value
        for found in self.settled(node := self.node(value)):
            return fresh(found)
        what = (
            f"a value that follows {names_of(node.controls) or 'a loop'} is needed here as {use}, which cannot change"
        )
        raise self.unsupported(what, _FIXES.get(use, "use a fixed value"))

    def test(self, value: Any) -> Node | bool:
        """The truth of a value: a node, unless it is known here."""
        if type(value := self.see(value)) is not Live:
            return bool(value) if type(value) in ATOMS else self.test(self.native(bool, value))
        node = self.node(value)
        if target_of(node) is not bool:
            node = self.record(bool, node)
        known = next((region.outcome for region in self.graph.region or () if region.test is node), self.result(node))
        return node if type(known) is Live else bool(known)

    # Views, and what shares memory. mutation.py changes them in place.

    def view(
        self,
        function: Callable[..., Any],
        base: Any,
        args: tuple[Any, ...],
        original: Any = None,
        follows: Hashable = None,
    ) -> Live:
        base_node = self.node(base)
        result = self.live(self.record(function, base_node, *args))
        result._view = View(base, base_node, function, args, original, follows)
        return result

    def root(self, value: Any) -> Any:
        """What owns the value's memory."""
        while type(value := self.heap.handle(root_of(value))) is Live and value._view:
            value = value._view.base
        return value

    def is_mutable(self, value: Any) -> bool:
        example = self.example(value)
        parts = example if type(example) is tuple and example else [example]
        return not all(isinstance(part, (range, frozenset, *SCALARS)) for part in parts)

    def _is_broken(self, alias: Alias) -> bool:
        other = self.heap.handle(alias.other)
        if type(other) is not Live:
            return alias.how is not Sharing.ITEM and bool(alias.version.changed())
        before = alias.version if type(alias.other) is Live else (0, 0)
        return bool(other._outdated) or (
            other._version[1] != before[1] if alias.how is Sharing.ITEM else other._version != before
        )

    # Claims

    def where_reached(self, node: Node, otherwise: Any, outer: Region | None = None) -> Node:
        """The node in the branch being traced, and a constant elsewhere in the `outer` region."""
        for region in self.graph.region or ():
            if region is outer:
                break
            assert region.test is not None
            with self.graph.within(region.parent):
                arms = [node, self.graph.constant(otherwise)]
                node = self.cond(region.test, *(arms if region.outcome else arms[::-1]))
        return node

    def claim(self, holds: Any, error: Any, site: Site = ()) -> None:
        """`if not holds: raise error`, which must happen at no position."""
        if self.checks:
            self.checks[1].append(self.where_reached(self.node(holds), True, self.checks[0]))
        else:
            message = self.node(error) if type(error) is Live else self.graph.add(Constant(value=error))
            self.claims.append(Claim(self.where_reached(self.node(holds), True), message, site or self.site()))

    @contextmanager
    def checking(self) -> Iterator[list[Node]]:
        """Code that the page runs whole, and so has to check for itself."""
        before, self.checks = self.checks, (self.graph.region, [])
        try:
            yield self.checks[1]
        finally:
            self.checks = before

    @contextmanager
    def attempt(self, snapshot: Snapshot) -> Iterator[None]:
        """Leave nothing behind if the tracing is given up."""
        lists: list[list[Any]] = [self.claims, self.required, self.recorded, self.outputs, self.journal]
        lists += [self.checks[1] if self.checks else [], self.reached if self.reached is not None else []]
        lengths = list(map(len, lists))
        try:
            yield
        except Unsupported:
            snapshot.restore()
            for items, length in zip(lists, lengths, strict=True):
                del items[length:]
            raise

"""Loops that the page runs. The body is traced against variables that stand for any turn, and means:

    while go:
        go = turn()

Whatever a turn changes is a variable of the loop. The body is traced again until no new variable turns up and no
variable's type widens.
"""

import copy
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product
from math import prod
from typing import Any

import numpy as np

from .. import python
from ..errors import Failure, Unsupported
from ..ir.nodes import Loop, Node, Parameter, Region, Result, body_of, controls_of, target_of
from ..ir.types import NEVER, Type
from ..ops.lowering import primitive_of
from ..ops.terms import in_a_loop
from ..tables.effects import Place, parts_of
from ..values import GENERATORS, SCALARS, UNBOUND, UNSET
from .branches import branch
from .heap import Reach, Snapshot, Target, key_of, without_parts_of_wholes
from .live import Live, Sharing
from .mutation import outdate, promote, shares
from .recorder import Raised, Recorder

_MOST_PASSES = 12
_TURNS_IF_UNKNOWN = 100
_SHARED = "it shares memory with an array that the loop changes in place"


@dataclass(frozen=True)
class LoopBody:
    turn: Callable[[], Any]  # traces one turn, and gives whether there is another
    roots: Callable[[], Sequence[Any]]  # all that a turn can change is within reach of these
    turns: int | None = None  # at most
    stops_early: bool = True
    is_bounded: bool = False
    usual_turns: int | None = None


class _Unsteady(Unsupported):
    """A variable takes on its shape or kind only in the first turn, as a total does that starts as 0."""


def trace_loop(tracer: Recorder, go: Any, body: LoopBody) -> None:
    try:
        _LoopTracer(tracer, go, body, may_peel=True).run()
    except _Unsteady:
        rest = replace(body, turns=body.turns and body.turns - 1)
        branch(
            tracer, go, lambda: _LoopTracer(tracer, body.turn(), rest, may_peel=False).run(), lambda: None, body.roots
        )


@dataclass(eq=False)
class _Variable:
    """A value that a turn may change, or a member of one."""

    initial: Any
    is_object: bool = False  # `initial` itself is changed in place; otherwise it is replaced
    members: dict[Any, "_Variable"] | None = None  # if it is a tuple, dictionary or record of variables
    template: Any = None  # ... then a value of that structure
    type: Type | None = None  # None while it has not been seen to change
    is_written: bool = False  # whatever it holds at the start of a turn is changed in place
    lost: str = ""  # why the loop cannot carry it; that matters only if it is read
    # Of the latest pass:
    start: Node | None = None
    entered: Any = None
    end: Node | None = None
    roots: list[Any] = field(default_factory=list)  # the objects whose memory it may share at the end of a turn
    held: list[Any] = field(default_factory=list)
    item_of: set[int] = field(default_factory=set)  # ids of those roots that are lists, whose items no turn changes

    def leaves(self) -> Iterator["_Variable"]:
        for member in self.members.values() if self.members is not None else ():
            yield from member.leaves()
        if self.members is None and self.type is not None:
            yield self

    def value(self, of_leaf: Callable[["_Variable"], Any]) -> Any:
        if self.members is None:
            return self.initial if self.type is None else of_leaf(self)
        members = {key: member.value(of_leaf) for key, member in self.members.items()}
        if isinstance(self.template, tuple):
            return (
                type(self.template)(*members.values()) if hasattr(self.template, "_fields") else tuple(members.values())
            )
        value = copy.copy(self.template)
        for key, member in members.items():
            Place(value, key).set(member)
        return value

    @property
    def signature(self) -> Any:
        members = self.members and [member.signature for member in self.members.values()]
        return members, self.type, self.is_written, self.lost


class _LoopTracer:
    def __init__(self, tracer: Recorder, go: Any, body: LoopBody, may_peel: bool) -> None:
        self.tracer, self.graph, self.body, self.may_peel = tracer, tracer.graph, body, may_peel
        self.go, self.site = tracer.test(go), tracer.site()
        self.variables: dict[tuple[int, Any], tuple[Target, _Variable]] = {}

    def run(self) -> None:
        if self.go is False:
            return None
        tracer = self.tracer
        reach = Reach(tracer.heap, *self.body.roots())
        if reach.iterators:
            raise tracer.unsupported("the loop may take from an iterator")
        self.snapshot = Snapshot(reach)
        with tracer.attempt(self.snapshot):
            recorded = len(tracer.recorded)
            for _ in range(_MOST_PASSES):
                del tracer.recorded[recorded:]
                self._prepare()
                before = [variable.signature for _, variable in self.variables.values()]
                self._trace_a_turn()
                if before == [variable.signature for _, variable in self.variables.values()]:
                    return self._finish()
            raise tracer.unsupported("the types of the loop's variables keep changing")

    def _leaves(self) -> list[_Variable]:
        return [leaf for _, variable in self.variables.values() for leaf in variable.leaves()]

    def _prepare(self) -> None:
        """Find each variable's first value, which also has a say in its type."""
        tracer = self.tracer
        for leaf in self._leaves():
            assert leaf.type is not None
            try:
                has_value = (
                    leaf.initial is not UNBOUND and leaf.initial is not UNSET and not _is_outdated(tracer, leaf.initial)
                )
                leaf.start = tracer.node(leaf.initial) if has_value and not leaf.lost else None
                joined = leaf.type.join(tracer.lowering.carried_type(leaf.start)) if leaf.start else leaf.type
                is_array = joined.shape and joined.is_a(np.ndarray)
                is_mixed = is_array and len(joined.kinds - {"o"}) > 1
                is_mixed = is_mixed or (np.ndarray in joined.classes and bool(joined.classes & {list, tuple}))
                if self.may_peel and not leaf.lost and (joined.optional_axes or is_mixed):
                    raise _Unsteady("")
                leaf.type = leaf.type if leaf.lost else in_a_loop(joined)
            except _Unsteady:
                raise
            except Unsupported as error:
                self._lose(leaf, error.what)

    def _lose(self, leaf: _Variable, why: str) -> None:
        if leaf.is_object and why != _SHARED:
            raise self.tracer.unsupported(f"the loop changes a {type(leaf.initial).__name__}, and {why}")
        leaf.lost, leaf.type = leaf.lost or why, NEVER

    def _trace_a_turn(self) -> None:
        tracer = self.tracer
        self.region = Region(self.graph.region)
        with self.graph.within(self.region), tracer.checking() as self.checks:
            self.going = self._parameter(Type.of(True))
            carried = {leaf: leaf.type for leaf in self._leaves() if leaf.type and not leaf.lost}
            self.fields = {leaf: list(map(self._parameter, kind.fields or [kind])) for leaf, kind in carried.items()}
            self.parameters = {leaf: self._joined(kind, self.fields[leaf]) for leaf, kind in carried.items()}
            self._set_variables(self.parameters)
            watch = Snapshot(Reach(tracer.heap, *self.body.roots(), *(leaf.entered for leaf in self._leaves())))
            self.versions = {id(leaf.entered): leaf.entered._version[1] for leaf in self.parameters}
            try:
                self.again = tracer.node(tracer.test(self.body.turn()))
            except Raised as raised:
                what = Failure.of(raised.error).what if isinstance(raised.error, BaseException) else "an error"
                raise Unsupported(f"the loop raises {what}", site=raised.site) from None
            self._add_variables(watch.changes().targets)
            for target, variable in self.variables.values():
                self._widen(variable, target.get() if type(target) is Place else target)
            self._lose_what_shares_memory()
        self.snapshot.restore()

    def _parameter(self, kind: Type) -> Parameter:
        return self.graph.add(Parameter(type=kind, region=self.region, page_only=True, site=self.tracer.site()))

    def _joined(self, kind: Type, fields: Sequence[Node]) -> Node:
        """A variable that is a record, or a list of them, is carried as its fields."""
        return self.tracer.record(kind.form, *fields) if kind.form else fields[0]

    def _set_variables(self, nodes: dict[_Variable, Any]) -> None:
        tracer = self.tracer

        def of_leaf(leaf: _Variable) -> Any:
            leaf.entered = Live(tracer, nodes.get(leaf))
            if leaf.lost:
                leaf.entered._outdated = (
                    f"the loop cannot carry a variable from turn to turn: {leaf.lost}",
                    tracer.site(),
                )
            return leaf.entered

        for target, variable in sorted(self.variables.values(), key=lambda pair: bool(pair[1].lost)):
            if type(target) is Place:
                target.set(variable.value(of_leaf))
            elif variable.lost:
                outdate(tracer, target)
            elif variable.type is not None:
                variable.entered = handle = promote(tracer, target)
                handle._node, handle._version = nodes[variable], (handle._version[0] + 1, handle._version[1] + 1)
                # Whatever it may have been the same as is outdated by the change, and has no more hold on it.
                # So are the rows that a list had, if a turn writes into its rows.
                held = set(map(id, variable.held))
                kept = [a for a in handle._aliases if a.how is not Sharing.HOLDS or id(tracer.root(a.other)) in held]
                handle._aliases = tuple(alias for alias in kept if alias.how is not Sharing.SAME)
        for leaf in self._leaves():
            if leaf.is_written and not leaf.is_object and leaf.initial is not UNBOUND:
                outdate(tracer, tracer.root(leaf.initial))

    def _add_variables(self, changed: Sequence[Target]) -> None:
        tracer, snapshot = self.tracer, self.snapshot
        by_handle = {id(leaf.entered): leaf for leaf in self._leaves() if not leaf.is_object}
        found = []
        for target in changed:
            owner = target.owner if type(target) is Place else target
            if id(owner) in by_handle:
                by_handle[id(owner)].is_written = True
            elif id(owner) in snapshot.existing:
                found.append(target)
            elif not _is_outdated(tracer, owner):
                raise tracer.unsupported(f"the loop both replaces a {type(owner).__name__} and changes it in place")
        targets = without_parts_of_wholes([*(target for target, _ in self.variables.values()), *found])
        ended = snapshot.changes()
        snapshot.restore()
        # An array that a new variable starts as may have been changed only through it, as the next pass will show.
        firsts = [t.get() for t in targets if type(t) is Place and key_of(t) not in self.variables]
        postponed = {id(first) for first in firsts if isinstance(first, np.ndarray | Live)}
        targets = [t for t in targets if id(t) not in postponed or key_of(t) in self.variables]
        self.variables = {
            key_of(target): self.variables.get(key_of(target))
            or (target, _Variable(target.get()) if type(target) is Place else _Variable(target, is_object=True))
            for target in targets
        }
        snapshot.restore(ended)

    def _widen(self, variable: _Variable, value: Any) -> None:
        """Make the variable able to hold what a turn leaves in it."""
        tracer, initial = self.tracer, variable.initial
        if variable.is_object:
            is_queue = type(initial) is deque and initial.maxlen is None
            can_carry = is_queue or isinstance(initial, (Live, list, np.ndarray, *GENERATORS))
            if not (can_carry or _is_outdated(tracer, value)):
                raise tracer.unsupported(f"the loop changes what a {type(initial).__name__} holds")
        elif variable.type is None and variable.members is None:
            if value is initial or (isinstance(value, SCALARS) and type(value) is type(initial) and value == initial):
                return None
            if self._has_members(value) and (initial is UNBOUND or initial is UNSET or _are_alike(initial, value)):
                firsts = _members(initial) if _are_alike(initial, value) else {}
                variable.template, variable.members = (
                    value,
                    {key: _Variable(firsts.get(key, UNBOUND)) for key in _members(value)},
                )
        if variable.members is not None:
            if _are_alike(variable.template, value) and self._has_members(value):
                for key, member in _members(value).items():
                    self._widen(variable.members[key], member)
                return None
            variable.members = None
        variable.type = variable.type or NEVER
        if _is_outdated(tracer, value):
            return self._lose(variable, _SHARED if variable.is_object else variable.lost or _SHARED)
        try:
            variable.end = None if value is UNBOUND or value is UNSET or variable.lost else tracer.node(value)
        except Unsupported as error:
            return self._lose(variable, error.what)
        if variable.end:
            variable.type = variable.type.join(tracer.lowering.carried_type(variable.end))
        variable.roots, variable.held = _shared_with(tracer, value)
        aliases = root._aliases if type(root := tracer.root(value)) is Live else ()
        lists = [tracer.root(alias.other) for alias in aliases if alias.how is Sharing.ITEM]
        variable.item_of = {id(each) for each in lists if self.versions.get(id(each), -1) == _depth_changed(each)}
        return None

    def _has_members(self, value: Any) -> bool:
        is_new = id(value) not in self.snapshot.existing and id(value) not in self.tracer.heap.promoted
        return isinstance(value, tuple) or (is_new and (type(value) is dict or self.tracer.heap.is_transparent(value)))

    def _lose_what_shares_memory(self) -> None:
        """Variables are carried by value. That is wrong if two may be one array, and either is changed in place."""
        leaves = [leaf for leaf in self._leaves() if not leaf.lost]
        replaced = [leaf for leaf in leaves if not leaf.is_object]
        changed = {id(self.tracer.root(leaf.initial)) for leaf in leaves if leaf.is_object}
        for leaf, other in product(replaced, replaced):  # as two buffers that are swapped are written in turn
            other.is_written |= leaf.is_written and any(root is other.entered for root in leaf.roots)
        passes_on_writes = any(leaf.is_written for leaf in replaced)
        existing = self.snapshot.existing
        starts = {leaf: set(map(id, _shared_with(self.tracer, leaf.initial)[0])) for leaf in replaced}
        ends = {leaf: set(map(id, leaf.roots)) for leaf in replaced}
        for leaf in sorted(replaced, key=lambda leaf: leaf.is_written):
            others = [other for other in replaced if other is not leaf and not other.lost]
            is_doubled = any(ends[leaf] & ends[other] or starts[leaf] & starts[other] for other in others)
            in_first_turn = set() if leaf.is_written else starts[leaf]
            if (ends[leaf] - leaf.item_of | in_first_turn) & changed or (
                passes_on_writes and (is_doubled or ends[leaf] & existing.keys())
            ):
                self._lose(leaf, _SHARED)
        written = changed.union(*(ends[leaf] for leaf in replaced if passes_on_writes and not leaf.lost))
        if any(id(item) in written for leaf in leaves for item in leaf.held):
            raise self.tracer.unsupported(
                "the loop keeps an array in a list and goes on changing it", "append a `.copy()`"
            )

    def _finish(self) -> None:
        tracer, carried = self.tracer, list(self.parameters)

        def stored(leaf: _Variable, node: Node | None) -> list[Node]:
            assert leaf.type is not None
            return tracer.lowering.for_loop(node, leaf.type) if node else [tracer.node(None)] * len(self.fields[leaf])

        with self.graph.within(self.region):
            updates = [self.again, *(field for leaf in carried for field in stored(leaf, leaf.end))]
        initial = [tracer.node(self.go), *(field for leaf in carried for field in stored(leaf, leaf.start))]
        parameters = (self.going, *(field for leaf in carried for field in self.fields[leaf]))
        loop = Loop(
            body=self.region,
            parameters=parameters,
            updates=tuple(updates),
            checks=tuple(self.checks),
            work=0,
            is_bounded=True,
            is_counted=self.body.is_bounded,
            site=self.site,
            page_only=True,
            type=NEVER,
        )
        _, nodes, outside = body_of(loop, range(len(parameters)), self._parts)
        loop.inputs = (*initial, *outside)
        loop.work = (self.body.turns or self.body.usual_turns or _TURNS_IF_UNKNOWN) * sum(map(_work, nodes))
        loop.is_bounded = self.body.is_bounded and all(node.is_bounded for node in nodes if isinstance(node, Loop))
        tracer.recorded.append(self.graph.add(loop))
        results = {leaf: self._result(loop, leaf) for leaf in carried}
        self._set_variables(results)
        self._share_memory_as_the_loop_left_it(carried)

    def _parts(self, node: Node) -> Sequence[Node]:
        return self.tracer.lowering.parts(node) or ()

    def _result(self, loop: Loop, leaf: _Variable) -> Node:
        kind = leaf.type
        assert kind is not None
        if self.go is True and leaf.end and "c" not in kind.kinds and not kind.form:  # there is at least one turn
            kind = in_a_loop(self.tracer.lowering.type_of(leaf.end))
        fields = list(kind.fields or [kind])
        if (length := self._final_length(leaf)) is not None:
            fields = [replace(field, shape=(length, *field.shape[1:])) for field in fields]
        indices = map(loop.parameters.index, self.fields[leaf])
        return self._joined(kind, list(map(partial(self._field_result, loop), indices, fields)))

    def _final_length(self, leaf: _Variable) -> int | None:
        """Of a list that gains the same number of items in each of a fixed number of turns."""
        assert leaf.type is not None
        is_list = leaf.type.shape or (leaf.type.form and leaf.type.form.holder)
        if self.body.turns is None or self.body.stops_early or not (leaf.start and leaf.end and is_list):
            return None
        start, appended, node = self.tracer.lowering.carried_type(leaf.start), 0, leaf.end
        while target_of(node) is python.after_method and getattr(node.inputs[1], "value", None) == "append":
            appended, node = appended + 1, node.inputs[0]
        first = (start.fields or [start])[0].shape[:1]
        is_known = node is self.parameters[leaf] and first and first[0] is not None
        return (first[0] or 0) + appended * self.body.turns if is_known else None

    def _field_result(self, loop: Loop, index: int, kind: Type) -> Result:
        result = self.graph.add(Result(inputs=(loop,), index=index, type=kind, site=loop.site))
        if not loop.region:
            variables, _, outside = body_of(loop, [index], self._parts)
            result.controls = controls_of([*outside, *(loop.initial[variable] for variable in variables)])
        return result

    def _share_memory_as_the_loop_left_it(self, carried: Sequence[_Variable]) -> None:
        tracer, existing = self.tracer, self.snapshot.existing
        entered = {id(leaf.entered) for leaf in carried}
        for index, leaf in enumerate(carried):
            roots = {id(root) for root in leaf.roots}
            old = [item for item in leaf.roots if id(item) in existing and id(item) not in entered]
            may_be_initial = not (leaf.is_object or leaf.is_written or leaf.initial is UNBOUND or self.go is True)
            twins = [
                other.entered for other in carried[:index] if not other.is_object and roots & set(map(id, other.roots))
            ]
            if not leaf.is_object:
                shares(tracer, leaf.entered, Sharing.SAME, *old, *twins, *([leaf.initial] if may_be_initial else []))
            # An item that every turn appends is in the list several times.
            repeated = [item for item in leaf.held if id(item) in existing] * 2
            holders = [
                other.entered for other in carried if any(item is root for item in leaf.held for root in other.roots)
            ]
            shares(tracer, leaf.entered, Sharing.HOLDS, *repeated, *holders)


def _is_outdated(tracer: Recorder, value: Any) -> bool:
    return type(live := tracer.heap.handle(value)) is Live and live._outdated is not None


def _depth_changed(value: Any) -> int | None:
    """How often the contents of a live list's items have been changed."""
    return value._version[1] if type(value) is Live else None


def _members(value: Any) -> dict[Any, Any]:
    return dict(enumerate(value)) if isinstance(value, tuple) else parts_of(value)


def _are_alike(first: Any, second: Any) -> bool:
    is_compound = type(first) is type(second) and not isinstance(first, (Live, np.ndarray, list, *SCALARS))
    return is_compound and list(_members(first)) == list(_members(second))


def _shared_with(tracer: Recorder, value: Any) -> tuple[list[Any], list[Any]]:
    """The objects whose memory the value may share, and those that it may hold as items."""
    if value is UNBOUND or value is UNSET or _is_outdated(tracer, value) or not tracer.is_mutable(value):
        return [], []
    root = tracer.root(value)
    if type(root) is not Live:
        members = root if isinstance(root, list | tuple) else ()
        return [] if isinstance(root, tuple) else [root], [
            item for member in members for item in _shared_with(tracer, member)[0]
        ]
    cases = [item for case in root._cases.values for item in _shared_with(tracer, case)[0]] if root._cases else []
    others = [(alias.how is Sharing.HOLDS, tracer.root(alias.other)) for alias in root._aliases]
    return [root, *cases, *(item for is_held, item in others if not is_held)], [
        item for is_held, item in others if is_held
    ]


def _work(node: Node) -> float:
    if isinstance(node, Loop):
        return node.work
    primitive = primitive_of(node)
    if not (primitive and node.type) or primitive.name in ("append", "put", "advance", "check"):
        return float(primitive is not None)
    return 20 + prod(length or 30 for length in node.type.shape) if node.type.shape else 1

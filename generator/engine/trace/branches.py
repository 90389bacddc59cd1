"""Branches on a live test: each arm is traced once, and whatever either changes is merged at the join."""

import copy
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from .. import python
from ..errors import Unsupported
from ..ir.nodes import Node, Region
from ..tables.effects import Place, parts_of
from ..values import GENERATORS, SCALARS, SEQUENCES, UNBOUND, UNSET, is_display, is_frame
from .heap import ATOMS, Changes, Reach, Snapshot, Target, without_parts_of_wholes
from .live import Cases, Live, Sharing, is_unbound
from .mutation import become, outdate, shares
from .recorder import Raised, Recorder

Arm = Callable[[], Any]


@dataclass(frozen=True)
class _TracedArm:
    region: Region
    value: Any
    changes: Changes


def branch(tracer: Recorder, test: Any, if_true: Arm, if_false: Arm, roots: Callable[[], Sequence[Any]]) -> Any:
    """`if_true() if test else if_false()`. All that the arms can change must be within reach of `roots()`."""
    test = test if isinstance(test, Node) else tracer.test(test)
    known = next((region.outcome for region in tracer.graph.region or () if region.test is test), test)
    if not isinstance(known, Node):
        return if_true() if known else if_false()
    reach = Reach(tracer.heap, *roots())
    snapshot = Snapshot(reach)
    try:
        with tracer.attempt(snapshot):
            if reach.iterators:
                raise tracer.unsupported("a branch that follows a control may take from an iterator")
            return _both_arms(tracer, test, (if_true, if_false), snapshot)
    except Unsupported:
        for outcome in tracer.settled(test):  # it only looked live
            return if_true() if outcome else if_false()
        raise


def by_cases(tracer: Recorder, live: Live, action: Callable[[Any], Any], *roots: Any) -> Any:
    """Do something with whichever object the live value stands for."""
    cases = live._cases
    assert cases is not None

    def use(case: Any) -> Any:
        if is_unbound(case):
            raise Raised(NameError("this variable has not been given a value"), tracer.site())
        return action(case)

    first, second = (partial(use, case) for case in cases.values)
    return branch(tracer, cases.test, first, second, lambda: (live, *roots))


def by_values(tracer: Recorder, live: Live, values: Sequence[Any], action: Callable[[Any], Any], *roots: Any) -> Any:
    """`action(value)` for whichever of these values the live one has."""
    if len(values) == 1:
        return action(values[0])
    others = partial(by_values, tracer, live, values[1:], action, *roots)
    return branch(tracer, live == values[0], partial(action, values[0]), others, lambda: roots)


def holds_display(value: Any) -> bool:
    """Whether it is something to show, or has one among its members or its cases."""
    if type(value) is Live:
        return value._cases is not None and any(map(holds_display, value._cases.values))
    if type(value) in (list, tuple, dict):
        members = value.values() if type(value) is dict else value
        return not ATOMS.issuperset(map(type, members)) and any(map(holds_display, members))
    return is_display(value)


def _both_arms(tracer: Recorder, test: Node, arms: tuple[Arm, Arm], snapshot: Snapshot) -> Any:
    traced, errors = [], []
    for outcome, arm in zip((True, False), arms, strict=True):
        with tracer.graph.within(region := Region(tracer.graph.region, test, outcome)):
            try:
                traced.append(_TracedArm(region, arm(), snapshot.changes()))
            except Raised as raised:
                errors.append(raised)
                tracer.claim(False, raised.error, raised.site)
        snapshot.restore()
    if not traced:
        raise errors[0]
    if len(traced) == 1:
        snapshot.restore(traced[0].changes)
        return traced[0].value
    return _Join(tracer, test, traced[0], traced[1], snapshot).merge_all()


class _Join:
    def __init__(self, tracer: Recorder, test: Node, first: _TracedArm, second: _TracedArm, snapshot: Snapshot) -> None:
        self.tracer, self.test, self.arms, self.snapshot = tracer, test, (first, second), snapshot
        self.merged: dict[tuple[int, int], Any] = {}  # so that two names for one object still are
        self.nodes: list[dict[int, Node]] = [{}, {}]  # of the arrays and live values that each arm ends with
        self.kept: list[Any] = []
        self.lists_of_displays: set[int] = set()

    def merge_all(self) -> Any:
        tracer = self.tracer
        targets = without_parts_of_wholes(target for arm in self.arms for target in arm.changes.targets)
        self._find_lists_of_displays(targets)
        ends = []
        self.outdated = {key for arm in self.arms for key, (_, live) in arm.changes.promoted.items() if live._outdated}
        for arm, nodes in zip(self.arms, self.nodes, strict=True):
            self.snapshot.restore(arm.changes)
            with tracer.graph.within(arm.region):
                ends.append([self._read(target, nodes) for target in targets])
                self._note_nodes(arm.value, nodes)
        self.snapshot.restore()
        pairs = list(zip(targets, *ends, strict=True))
        for target, first, second in pairs:
            if id(target) in self.lists_of_displays:
                tracer.heap.promoted[id(target)] = target, self._cases(first, second)
            elif type(target) is not Place:
                self._merge_whole(target, first, second)
        for target, first, second in pairs:
            if type(target) is Place:
                target.set(self.merge(first, second))
        return self.merge(self.arms[0].value, self.arms[1].value)

    def _find_lists_of_displays(self, targets: Sequence[Target]) -> None:
        """No node can stand for a list of charts, so one that an arm changes becomes a choice between two lists."""
        lists = [target for target in targets if type(target) is list]
        for arm in self.arms if lists else ():
            self.snapshot.restore(arm.changes)
            self.lists_of_displays.update(id(target) for target in lists if holds_display(self.tracer.see(target)))

    def _read(self, target: Target, nodes: dict[int, Node]) -> Any:
        if type(target) is Place:
            self._note_nodes(value := target.get(), nodes)
            return value
        live = self.tracer.see(target)
        if id(target) in self.lists_of_displays:
            return live if type(live) is Live else list(live)
        if id(target) in self.outdated or (type(live) is Live and live._outdated):
            return None
        is_list = isinstance(live, list) or (type(live) is deque and live.maxlen is None)
        if type(live) not in (Live, np.ndarray) and not is_list and Reach(self.tracer.heap, live).lives:
            raise self.tracer.unsupported(f"a branch that follows a control changes what a {type(live).__name__} holds")
        held = [alias.other for alias in live._aliases if alias.how is Sharing.HOLDS] if type(live) is Live else []
        return self.tracer.node(live), list(live) if is_list else held

    def _note_nodes(self, value: Any, nodes: dict[int, Node]) -> None:
        """A value made in an arm may be a view of something that the other arm leaves otherwise."""
        if isinstance(value, tuple):
            for member in value:
                self._note_nodes(member, nodes)
        live = self.tracer.see(value)
        if type(live) is not Live or live._outdated or live._cases:
            return
        if live._view or live._aliases or id(value) in self.snapshot.existing:
            try:
                nodes[id(value)] = self.tracer.node(live)
            except Unsupported:  # it matters only if the merged value is used
                live._outdated = "a change in place has also changed it", self.tracer.site()

    def _merge_whole(self, target: Any, first: Any, second: Any) -> None:
        tracer = self.tracer
        if first is None or second is None:
            return outdate(tracer, target)
        live = become(tracer, target, tracer.cond(self.test, first[0], second[0]), is_shallow=True)
        # What one arm has changed through the list can no longer be changed in any other way.
        live._aliases = tuple(alias for alias in live._aliases if id(alias.other) not in self.outdated)
        known = {id(alias.other) for alias in live._aliases} | self.outdated
        shares(tracer, live, Sharing.HOLDS, *(item for item in (*first[1], *second[1]) if id(item) not in known))
        live._version = live._version[0], live._version[1] + 1
        return None

    def merge(self, first: Any, second: Any) -> Any:
        if first is second or second is UNSET or (second is UNBOUND and self.tracer.checks):
            return first
        if first is UNSET or (first is UNBOUND and self.tracer.checks):
            return second
        if isinstance(first, SCALARS) and type(first) is type(second) and repr(first) == repr(second):
            return first
        if (key := (id(first), id(second))) not in self.merged:
            self.kept += first, second  # their ids must stay theirs
            self.merged[key] = (
                self._members_merged(first, second) if self._are_alike(first, second) else self._either(first, second)
            )
        return self.merged[key]

    def _are_alike(self, first: Any, second: Any) -> bool:
        """Whether one new object can stand for both, with merged members."""
        heap = self.tracer.heap
        if type(first) is not type(second) or type(first) is Live or heap.data.keys() & {id(first), id(second)}:
            return False
        if is_display(first):
            return False
        if isinstance(first, tuple):
            return len(first) == len(second)
        is_new = not any(id(side) in self.snapshot.existing or id(side) in heap.promoted for side in (first, second))
        has_members = type(first) in (list, dict) or heap.is_transparent(first)
        return is_new and has_members and list(parts_of(first)) == list(parts_of(second))

    def _members_merged(self, first: Any, second: Any) -> Any:
        if isinstance(first, tuple):
            members = list(map(self.merge, first, second))
            return type(first)(*members) if hasattr(first, "_fields") else tuple(members)
        merged = self.merged[id(first), id(second)] = copy.copy(first)
        others = parts_of(second)
        for key, member in parts_of(first).items():
            Place(merged, key).set(self.merge(member, others[key]))
        return merged

    def _is_value(self, side: Any) -> bool:
        """Whether a node can stand for it. An object is better kept as it is, so that its methods can be traced."""
        if type(side) is not Live:
            return isinstance(side, (np.ndarray, *SCALARS))
        example = self.tracer.example(side)
        return not side._cases and (
            isinstance(example, (np.ndarray, dict, *SCALARS, *SEQUENCES, *GENERATORS)) or is_frame(example)
        )

    def _either(self, first: Any, second: Any) -> Any:
        tracer, sides = self.tracer, (first, second)
        seen = list(map(tracer.see, sides))
        if any(type(side) is Live and side._outdated for side in seen):
            result = Live(tracer, None)
            result._outdated = next(side._outdated for side in seen if type(side) is Live and side._outdated)
            return result
        if any(side is UNBOUND for side in sides) and Reach(tracer.heap, *seen).draws:
            return second if first is UNBOUND else first  # an artist has no node. A plain run finds it if it is missing
        is_value = [self._is_value(side) for side in seen]
        if not all(is_value) and not any(side is UNBOUND for side in sides):
            return self._cases(first, second)
        if not any(is_value):
            with tracer.checking():
                unbound = tracer.live(tracer.record(python.unbound, "this variable"))
            return self._cases(*(unbound if side is UNBOUND else side for side in sides))
        nodes = []
        for side, arm, noted in zip(sides, self.arms, self.nodes, strict=True):
            with tracer.graph.within(arm.region):
                nodes.append(
                    tracer.record(python.unbound, "this variable")
                    if side is UNBOUND
                    else noted.get(id(side)) or tracer.node(side)
                )
        try:
            result = tracer.live(tracer.cond(self.test, *nodes))
        except Unsupported:
            if not all(is_value):
                raise
            return self._cases(first, second)  # such as 0 or a rate in an array of one, which a solver then flattens
        return shares(tracer, result, Sharing.SAME, *(side for side in sides if side is not UNBOUND))

    def _cases(self, first: Any, second: Any) -> Live:
        for side, arm in zip((first, second), self.arms, strict=True):
            for live in Reach(self.tracer.heap, side).lives:
                live._arms += () if id(live) in self.snapshot.existing else (arm.region,)
        result = Live(self.tracer, None)
        result._cases = Cases(self.test, (first, second), (self.arms[0].region, self.arms[1].region))
        return result

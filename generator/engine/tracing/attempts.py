"""Tracing a function along each of its live branches, or giving up and making it a table."""

import copy
from collections.abc import Callable, Generator, Iterator, Sequence
from enum import Enum
from functools import cache
from typing import Any

from ..arithmetic import same
from ..failures import Failure, Refusal, Untraceable
from ..nodes import Call, Node, dials_of, upstream
from ..tables.precomputed import Precomputed
from ..templates import select
from ..values import SCALARS, weight
from .live import Live, node_of
from .mutation import may_be
from .reach import Reach, attributes
from .snapshots import Snapshot
from .tabling import table_call
from .tracer import Attempt, Tracer

_MOST_PATHS = 16
_NODES_IN_A_SHORT_FUNCTION = 500
_ENTRIES_IN_A_SMALL_TABLE = 20_000


class DeadEnd(BaseException):
    """A path ended in `raise`, and is claimed never to be taken."""


def attempt(tracer: Tracer, reach: Reach, function: Any, run: Callable[[], Any], as_table: Callable[..., Any]) -> Any:
    """The result of `run`, merged over its paths; or that of `as_table` where tracing fails or gains nothing."""
    inputs = [live._node for live in reach.lives]
    if function and any(outer.function is function and outer.guards < len(tracer.guards) for outer in tracer.attempts):
        return as_table()  # recursion that a control ends
    if function and any(isinstance(item, Iterator) and not isinstance(item, Generator) for item in reach.mutables):
        return as_table()  # what a failed trace took from it could not be put back

    @cache
    def table_size() -> float:
        grid = tracer.lowering.domains.grid_over(inputs)
        return grid.size if grid else float("inf")

    def budget(nodes: int) -> bool:
        if nodes < _NODES_IN_A_SHORT_FUNCTION:
            return True
        return table_size() > _ENTRIES_IN_A_SMALL_TABLE and (
            nodes < tracer.graph.limits.graph_size // 4 or table_size() > tracer.graph.limits.table_calls
        )

    current = Attempt(function, len(tracer.guards), len(tracer.graph.nodes), budget)
    snapshot, claims, required = Snapshot(reach), len(tracer.claims), len(tracer.required)
    abandoned = tracer.abandoned
    tracer.attempts.append(current)
    try:
        result = _Paths(tracer, current, run, snapshot).follow(())
        if result is DeadEnd:
            raise DeadEnd if tracer.guards else Untraceable("every branch raises", "return a value from one")
        if current.showed or not _is_one_table(tracer, result, inputs, table_size):
            return result
    except (Exception, Untraceable):
        if current.showed or isinstance(tracer.stopped, Refusal):
            raise
    finally:
        tracer.attempts.pop()
    tracer.stopped = None
    tracer.abandoned = abandoned + len(tracer.graph.nodes) - current.first_node
    del tracer.claims[claims:], tracer.required[required:]
    return as_table(changes=snapshot.restore())


class _Paths:
    def __init__(self, tracer: Tracer, attempt: Attempt, run: Callable[[], Any], snapshot: Snapshot) -> None:
        self.tracer, self.attempt, self.run, self.snapshot = tracer, attempt, run, snapshot
        self.count = 0

    def follow(self, forced: Sequence[bool]) -> Any:
        """The merged result of every path that begins with these outcomes."""
        tracer, attempt = self.tracer, self.attempt
        self.count += 1
        decisions = attempt.decisions = []
        attempt.forced = forced
        try:
            with tracer.under(tracer.guards):
                result = tracer.see(self.run())
        except DeadEnd:
            result = DeadEnd
        for live in Reach(tracer, result).lives:
            node_of(tracer, live)  # raises if a view has outdated it
        tracer.raise_if_stopped()
        if decisions and (self.count > _MOST_PATHS or self.snapshot.changed()):
            raise Untraceable("the branches of this function cannot be merged", "return a value from each")
        for depth in reversed(range(len(forced), len(decisions))):
            other = self.follow([*(outcome for _, outcome in decisions[:depth]), False])
            with tracer.under([*tracer.guards, *decisions[:depth]]):
                ends = [end for end in (result, other) if end is not DeadEnd]
                result = merge(tracer, Live(decisions[depth][0]), *ends) if len(ends) == 2 else (*ends, DeadEnd)[0]
        return result


def merge(tracer: Tracer, condition: Live, first: Any, second: Any) -> Any:
    """`first if condition else second`, member by member where the two have one structure."""
    first, second = tracer.see(first), tracer.see(second)
    if first is second:
        return first
    kind = type(first)
    if kind is type(second) and kind is not Live:
        if isinstance(first, SCALARS):
            if repr(first) == repr(second):
                return first
        elif isinstance(first, list | tuple) and len(first) == len(second) and Reach(tracer, first, second).lives:
            members = [merge(tracer, condition, *pair) for pair in zip(first, second, strict=True)]
            return kind(*members) if hasattr(kind, "_fields") else kind(members)
        elif kind is dict and list(first) == list(second):
            return {key: merge(tracer, condition, first[key], second[key]) for key in first}
        elif _is_record(tracer, first) and list(attributes(first)) == list(others := attributes(second)):
            merged = copy.copy(first)
            for name, value in attributes(first).items():
                object.__setattr__(merged, name, merge(tracer, condition, value, others[name]))
            return merged
    result = Live(tracer.record(select, condition, _whole(tracer, first), _whole(tracer, second)))
    result._cases = condition, first, second
    return may_be(tracer, result, [first, second])


def _is_record(tracer: Tracer, value: Any) -> bool:
    return tracer.is_transparent(value) and not isinstance(value, Enum)


def _whole(tracer: Tracer, value: Any) -> Any:
    """Something that one node can stand for."""
    if type(value) is Live:
        return value
    reach = Reach(tracer, value)
    if not reach.fits_template([value]):
        return table_call(tracer, same, [value], {}, "this value")
    return tracer.record(same, value) if reach.lives else value


def _is_one_table(tracer: Tracer, result: Any, inputs: Sequence[Node], table_size: Callable[[], float]) -> bool:
    """Whether the function only boils down a precomputed call, so that precomputing all of it costs no more."""
    outputs = [live._node for live in Reach(tracer, result).lives]
    known = set(inputs)
    inner = [
        node
        for node in upstream(outputs, known.__contains__)
        if isinstance(node, Call) and isinstance(node.function, Precomputed) and node.dials == dials_of(inputs)
    ]
    if not inner or tracer.is_transparent(result) or getattr(result, "_cases", None):
        return False
    graph = tracer.graph

    def size(nodes: Sequence[Node]) -> int:
        return sum(weight(graph.value(node, {})) for node in nodes)

    if any(type(graph.value(node, {})) is Failure for node in outputs) or size(outputs) > size(inner) + len(outputs):
        return False
    return any((grid := tracer.lowering.domains.grid([node])) and grid.size >= table_size() for node in inner)

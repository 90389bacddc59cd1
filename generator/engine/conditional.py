"""Things that are shown only at some positions of the controls.

A branch that ends with one of several charts or tables gives a live value with cases. `alternatives` takes such a value
apart, and visits each case inside its own branch. There, whatever is recorded may fail at the other positions,
`start_value` looks at a position where the branch is taken, and `guarded` makes a value safe to put in the page.
"""

import operator
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from ..errors import UsageError
from .control import State, describe_state, in_order
from .errors import Failure
from .ir.nodes import Cond, Input, Node, Region, is_opaque, upstream
from .trace.branches import branch
from .trace.live import is_live, is_unbound
from .trace.tracer import Tracer, tracing
from .values import is_frame, stored
from .verify.search import first_failures

_MOST_STATES = 100_000
_MOST_VALUES = 16

_witnesses: WeakKeyDictionary[Node, State | None] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class When:
    """An item that is shown only where the condition, live or not, is true."""

    condition: Any
    item: Any


def condition() -> Any:
    """True, or a live value for whether the branch being traced is taken."""
    tracer = tracing()
    if tracer is None or tracer.graph.region is None or tracer.checks:
        return True
    return tracer.live(tracer.where_reached(tracer.graph.constant(True), False))


def branch_start() -> State:
    """The starting state; in a branch that is not taken there, a state near it where the branch is."""
    tracer, taken = tracing(), condition()
    return {} if tracer is None or taken is True else _witness(tracer, tracer.node(taken)) or {}


def are_exclusive(first: Any, second: Any) -> bool:
    """Whether no state was found at which both live conditions hold."""
    tracer = tracing()
    assert tracer is not None
    both = tracer.cond(tracer.node(first), tracer.node(second), tracer.graph.constant(False))
    return _witness(tracer, both) is None


def alternatives(value: Any) -> Iterator[Any]:
    """Each thing that the value can stand for. The loop's body runs in the branch that chooses it."""
    tracer = tracing()
    value = tracer.see(value) if tracer else value
    if isinstance(value, When):
        test, sides = value.condition, [(True, value.item)]
    elif tracer and (found := _sides(tracer, value)):
        test, sides = found[0], [(True, found[1]), (False, found[2])]
    else:
        yield value
        return
    test = bool(test) if tracer is None else test if isinstance(test, Node) else tracer.test(test)
    for outcome, side in sides:
        with _branch(tracer, test, outcome) as is_possible:
            if is_possible:
                yield from alternatives(side)


def for_each_value(value: Any, name: str, make: Callable[[Any], Any]) -> Any:
    """What `make` gives for each of the few values that a live scalar can have, as a live value with cases."""
    tracer = tracing()
    assert tracer is not None
    values = tracer.domains.all_values(tracer.node(value), _MOST_STATES)
    if values is None or len(values) > _MOST_VALUES or any(np.ndim(each) for each in values):
        what = f"`{name}` can follow a control only through {_MOST_VALUES} values or fewer"
        raise UsageError(what, "take it from a `toggle` or a `choice`")

    def cases(first: Any, *rest: Any) -> Any:
        first = np.asarray(first).item()
        if not rest:
            return make(first)
        return branch(tracer, tracer.test(value == first), lambda: make(first), lambda: cases(*rest), lambda: (value,))

    return cases(*values)


def require_bound(value: Any) -> None:
    """A variable that only some branches assign may be shown only where it has a value."""
    tracer = tracing()
    if tracer and is_unbound(value):
        state, taken = branch_start(), condition()
        failure = tracer.interpreter.value(value._node, state)
        raise failure.refusal(describe_state(state, tracer.node(taken).controls))


def guarded(node: Node) -> Node:
    """The node where the branch being traced is taken. Elsewhere it is a placeholder, which costs the page nothing."""
    tracer = tracing()
    assert tracer is not None
    if tracer.graph.region is None or not node.controls:
        return node
    example = stored(tracer.interpreter.require(node, branch_start()))
    return tracer.where_reached(node, 0 if example is None else np.zeros((1,) * example.ndim, example.dtype)[()])


def _sides(tracer: Tracer, value: Any) -> tuple[Node, Any, Any] | None:
    if not is_live(value):
        return None
    if value._cases:
        return value._cases.test, *value._cases.values
    if isinstance(node := tracer.node_if_any(value), Cond):
        test, *arms = node.inputs
        # The tracer makes one live value of a DataFrame and None, or of a control and None.
        examples = [tracer.domains.example(arm) for arm in arms]
        is_optional = any(example is None for example in examples) and any(isinstance(arm, Input) for arm in arms)
        if is_optional or len(set(map(is_frame, examples))) > 1:
            return test, tracer.live(arms[0]), tracer.live(arms[1])
    return None


@contextmanager
def _branch(tracer: Tracer | None, test: Node | bool, outcome: bool) -> Iterator[bool]:
    """Enter one arm of a branch. Gives False if the arm is sure never to be taken."""
    if tracer is None or not isinstance(test, Node):
        yield test is outcome
        return
    graph = tracer.graph
    if known := [region.outcome for region in graph.region or () if region.test is test]:
        yield known[0] is outcome
        return
    with graph.within(Region(graph.region, test, outcome)):
        taken = tracer.node(condition())
        yield _witness(tracer, taken) is not None or tracer.domains.all_values(taken) is None


def _witness(tracer: Tracer, test: Node) -> State | None:
    """A state at which the test is true, with as many controls at their start as can be."""

    def holds(state: State) -> bool:
        value = tracer.interpreter.value(test, state)
        return type(value) is not Failure and bool(value)

    if test not in _witnesses:
        # A search gives a state nearer the start than a sample does, but is slow if the test takes real work.
        is_slow = test.is_simulated or any(map(is_opaque, upstream([test])))
        state = next(filter(holds, tracer.interpreter.samples if is_slow else [{}]), None)
        if state is None:
            state = first_failures(tracer.domains, [test], operator.truth, _MOST_STATES).get(test)
        for control in in_order(state or ()):
            nearer = {other: at for other, at in (state or {}).items() if other is not control}
            state = nearer if holds(nearer) else state
        _witnesses[test] = state
    return _witnesses[test]

"""For code that keeps a value from one branch and uses it in another, as a figure does with what is drawn on it."""

import operator
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from . import python
from .conditional import condition
from .ir.nodes import Cond, Constant, Node, Region, target_of
from .trace.live import Live, is_live
from .trace.tracer import Tracer, tracing
from .values import fresh, identity

Branch = Region | None  # None outside all branches

_EFFORT = 100_000


def _tracer() -> Tracer:
    tracer = tracing()
    assert tracer is not None
    return tracer


def current_branch() -> Branch:
    return tracer.graph.region if (tracer := tracing()) else None


def undecided(branch: Branch, known: Branch) -> list[Region] | None:
    """The arms that lead to the branch and that `known` leaves open, outermost first. None if it rules one out."""
    outcomes = {arm.test: arm.outcome for arm in known or ()}
    arms = list(branch or ())[::-1]
    if any(outcomes.get(arm.test, arm.outcome) != arm.outcome for arm in arms):
        return None
    return [arm for arm in arms if arm.test not in outcomes]


@contextmanager
def in_branch(branch: Branch) -> Iterator[None]:
    if tracer := tracing():
        with tracer.graph.within(branch):
            yield
    else:
        yield


def also(branch: Branch) -> Branch:
    """Where both the current branch and this one are taken."""
    both = current_branch()
    for arm in undecided(branch, both) or ():
        both = Region(both, arm.test, arm.outcome)
    return both


def provided(test: Any) -> Branch:
    """Where the current branch is taken and the live test is true."""
    node = _tracer().test(test)
    return Region(current_branch(), node) if isinstance(node, Node) else current_branch()


def chosen(branch: Branch, value: Any, otherwise: Any) -> Any:
    """The value where the branch is taken, and the other one in the rest of the current branch."""
    arms = undecided(branch, current_branch())
    if not arms:
        return otherwise if arms is None else value
    tracer = _tracer()
    node, other = tracer.node(value), tracer.node(otherwise)
    for arm in reversed(arms):
        assert arm.test is not None
        node = tracer.graph.cond(arm.test, *((node, other) if arm.outcome else (other, node)), tracer.site())
    return simplified(tracer.live(node))


def simplified(value: Any) -> Any:
    """The value without the choices that the current branch has made."""
    if not is_live(value):
        return value
    tracer = _tracer()
    node, outcomes = tracer.node(value), {arm.test: arm.outcome for arm in current_branch() or ()}
    while isinstance(node, Cond) and node.inputs[0] in outcomes:
        node = node.inputs[1 if outcomes[node.inputs[0]] else 2]
    return fresh(node.value) if isinstance(node, Constant) and not node.private else tracer.live(node)


def test_of(value: Any) -> Live:
    """The truth of a live value, or the test of an arm."""
    tracer = _tracer()
    node = value.test if isinstance(value, Region) else tracer.node(value)
    assert node is not None
    return tracer.live(node if target_of(node) is bool else tracer.record(bool, node))


def cases_of(value: Live, most: int) -> list[tuple[Branch, Any]] | None:
    """Each value that a live one has in the current branch, with the branch where it does. None if there are more."""
    tracer, here = _tracer(), current_branch()
    node = tracer.node(value)
    cases: list[tuple[Region, Any]]
    if known := [arm.outcome for arm in here or () if arm.test is node]:
        return [(here, known[0])]
    if target_of(node) is bool:
        cases = [(Region(here, node, outcome), outcome) for outcome in (True, False)]
    elif (values := tracer.domains.all_values(node, _EFFORT)) is None or len(values) > most:
        return None
    elif len(values) == 1:
        return [(here, values[0])]
    elif all(isinstance(each, str | int | float) or getattr(each, "ndim", 1) == 0 for each in values):
        cases = [(Region(here, tracer.record(bool, tracer.record(operator.eq, node, each))), each) for each in values]
    else:
        cases = [(Region(here, tracer.record(bool, tracer.record(_equals, node, each))), each) for each in values]
    return [(branch, each) for branch, each in cases if _is_ever_taken(tracer, branch)]


def _equals(first: Any, second: Any) -> bool:
    return identity(first) == identity(second)


def _is_ever_taken(tracer: Tracer, branch: Region) -> bool:
    with tracer.graph.within(branch):
        return tracer.settled(tracer.node(condition()), _EFFORT) != [False]


def count_cases(values: Sequence[Any]) -> int | None:
    """How many entries a table of a call with these arguments has; None if they cannot be listed."""
    tracer = _tracer()
    grid = tracer.domains.smallest_grid([recorded(python.same, tuple(values))._node])
    return None if grid is None else grid.size


def recorded(function: Callable[..., Any], /, *args: Any) -> Any:
    """A call with no side effects, which is not tabled unless the page needs its result."""
    tracer = tracing()
    if tracer is None or not tracer.holds_live(args):
        return function(*args)
    with tracer.checking():
        return tracer.live(tracer.record(function, *args))


def holds_live(value: Any) -> bool:
    """Whether the value is live, or has a live one in its lists, tuples and dicts."""
    tracer = tracing()
    if tracer is None:
        return False
    return any(map(holds_live, value.values())) if type(value) is dict else tracer.holds_live(value)


def unusable(why: str) -> Live:
    """A result that the page cannot know. It stops the tracing only if it is used."""
    live = Live(_tracer(), None)
    live._outdated = why, _tracer().site()
    return live


def kept(value: Any) -> Any:
    """A live value as it is now, whatever is done to it in place later. Any other is left as it is."""
    tracer = _tracer()
    return tracer.live(tracer.node(seen)) if is_live(seen := tracer.see(value)) else value


def settled(value: Any) -> Any:
    """A live number as a plain one, if it has one value wherever the current branch is taken."""
    if not is_live(value):
        return value
    tracer = _tracer()
    found = tracer.domains.all_values(tracer.where_reached(tracer.node(value), None), _EFFORT) or []
    found = [each for each in found if each is not None]
    return found[0] if len(found) == 1 else value


def greatest(count: Any, limit: int) -> int | None:
    """The most that a count, live or not, can be; None if that is over the limit."""
    return _tracer().greatest(count, limit) if is_live(count) else int(count) if count <= limit else None


def specimen(value: Any) -> Any:
    """A plain value of the same type. Unlike `start_value`, it looks for no state where the current branch is taken."""
    return tracer.example(value) if (tracer := tracing()) else value

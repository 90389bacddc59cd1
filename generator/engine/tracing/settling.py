"""Getting a plain value out of a live one: because it never changes, or by following each branch in turn."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..domains import LIGHT, THOROUGH, distinct
from ..failures import Failure, Untraceable
from ..nodes import Call, Node, upstream
from ..planning.claims import Claim
from ..values import identity
from .live import Live, node_of
from .tracer import Tracer

_MOST_DECISIONS = 8  # on one path through a function
_LONGEST_TRACED_LOOP = 64
_FIXES = {"a dictionary key": "use a fixed name, and put the value in a title or caption"}
_CHOOSERS = ("select", "getitem", "getattr", "same", "min", "max", "power")


def settled(tracer: Tracer, node: Node, effort: float = THOROUGH) -> list[Any]:
    """The node's one value if it is the same at every position, and otherwise an empty list."""
    if node not in tracer.settled:
        seen = {identity(value) for _, value in tracer.graph.sampled(node)}
        values = all_values(tracer, node, effort) if len(seen) == 1 else None
        tracer.settled[node] = values if values and len(values) == 1 else []
    return tracer.settled[node]


def all_values(tracer: Tracer, node: Node, effort: float = THOROUGH) -> list[Any] | None:
    grid = tracer.lowering.domains.grid([node], effort)
    if grid is None or grid.size > tracer.graph.limits.table_calls or grid.work([node]) > effort:
        return None
    return [value for value in distinct(grid.evaluate([node])[0])[0] if type(value) is not Failure]


def plain(tracer: Tracer, live: Live, use: str) -> Any:
    node = node_of(tracer, live)
    if values := settled(tracer, node):
        return values[0]
    raise tracer.stop(
        Untraceable(
            f"a value that follows {_names(node)} is needed here as {use}, which cannot change",
            _FIXES.get(use, "use a fixed value, or move the code into a function that takes the control"),
        )
    )


def decide(tracer: Tracer, live: Live) -> bool:
    condition = truth(tracer, live)
    for known, outcome in tracer.guards:
        if known is condition:
            return outcome
    if values := settled(tracer, condition, LIGHT if tracer.attempts else THOROUGH):
        return bool(values[0])
    if not tracer.attempts or len(tracer.attempts[-1].decisions) >= _MOST_DECISIONS:
        raise tracer.stop(
            Untraceable(
                f"this condition follows {_names(condition)}, so it cannot decide which statements run",
                "use a conditional expression, or move the statements into a function",
            )
        )
    attempt = tracer.attempts[-1]
    made = len(attempt.decisions)
    outcome = attempt.forced[made] if made < len(attempt.forced) else True
    attempt.decisions.append((condition, outcome))
    tracer.guards.append((condition, outcome))
    return outcome


def truth(tracer: Tracer, live: Live) -> Node:
    node = node_of(tracer, live)
    is_bool = isinstance(node, Call) and getattr(node.function, "target", None) is bool
    return node if is_bool else tracer.record(bool, live)


def ask_type(tracer: Tracer, question: Callable[..., Any], live: Live, *args: Any) -> Any:
    """Ask what sort of value this is. The answer is plain if it is the same at every position."""
    node = tracer.record(question, live, *args)
    answers = list({identity(value): value for _, value in tracer.graph.sampled(node)}.values())
    source = live._node
    # Arithmetic gives one type throughout. A table may not, nor may a choice, which is sampled if it cannot be listed.
    if len(answers) == 1 and isinstance(source, Call) and (source.function.costly or source.function.name in _CHOOSERS):
        is_table = any(isinstance(step, Call) and step.function.costly for step in upstream([source]))
        answers = all_values(tracer, node, THOROUGH if is_table else LIGHT) or answers
    return answers[0] if len(answers) == 1 else Live(node)


def ask_shape(tracer: Tracer, question: Callable[..., Any], live: Live, *args: Any) -> Any:
    """`len`, `.shape` and the like: plain if the shape never changes."""
    node = tracer.record(question, live, *args)
    example = tracer.graph.example(node)
    return example if type(example) is not Failure and tracer.lowering.has_fixed_shape(live._node) else Live(node)


def elements(tracer: Tracer, live: Live, call: Callable[..., Any], item: Callable[[Any, Any], Any]) -> list[Any]:
    example = tracer.example(live)
    if isinstance(example, dict):
        return list(plain(tracer, Live(tracer.record(list, live)), "the keys of a loop"))
    if not isinstance(example, np.ndarray | list | tuple | range | str):
        live = call(list, live)
    length = ask_shape(tracer, len, live)
    if type(length) is Live or (
        tracer.attempts and length > _LONGEST_TRACED_LOOP and not _cannot_be_listed(tracer, live)
    ):
        raise tracer.stop(
            Untraceable(
                f"the length of this loop follows {_names(live._node)}",
                "move the loop into a function that takes the control and returns its result",
            )
        )
    return [item(live, index) for index in range(length)]


def _cannot_be_listed(tracer: Tracer, live: Live) -> bool:
    """A loop over what no table can cover is traced however long it is."""
    return tracer.lowering.domains.obstacle([live._node]) is not None


def unpack(tracer: Tracer, live: Live, count: int, item: Callable[[Any, Any], Any]) -> Any:
    """`a, b = live`. Python would raise at any other length, so that can be checked later, as a claim."""
    example = tracer.example(live)
    if type(example) is not Failure and not isinstance(example, np.ndarray | list | tuple):
        return live
    fits = tracer.where_reached(tracer.record(_has_length, live, count), True)
    message = tracer.graph.constant(ValueError(f"expected {count} values to unpack"))
    tracer.claims.append(Claim(fits, message, tracer.site()))
    return [item(live, index) for index in range(count)]


def _has_length(value: Any, count: int) -> bool:
    return len(value) == count


def _names(node: Node) -> str:
    names = [f"`{dial.name}`" if dial.name else "a control" for dial in sorted(node.dials, key=lambda d: d.number)]
    return " and ".join(dict.fromkeys(names))

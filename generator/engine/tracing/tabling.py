"""Recording a call that the browser cannot repeat, together with its effects on generators, lists and arrays."""

import operator
import pickle
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..batching import is_elementwise
from ..distributions import standard_name
from ..failures import Refusal
from ..nodes import Node, dials_of
from ..tables.ambient import get_ambient, seeded_ambient, set_ambient
from ..tables.entries import AMBIENT, Entry, Task
from ..tables.frozen import Freezer, Invocation, Place
from ..tables.precomputed import Precomputed
from ..values import SCALARS, identity, weight
from .live import Live, node_of
from .mutation import become
from .reach import GENERATORS, Reach
from .tracer import Tracer

_PROBES = 3  # the start, and every control at each end
_WATCHED_SIZE = 2000  # numbers; a larger object is watched for changes only in the probes


def table_call(
    tracer: Tracer,
    function: Any,
    args: Sequence[Any],
    kwargs: dict[str, Any],
    name: str = "",
    changes: Sequence[Any] = (),
) -> Any:
    """The result of the call as a live value. What it changes, or `changes` on some path, is live from then on."""
    reach = Reach(tracer, function, *args, *kwargs.values())
    examples = [tracer.example(live) for live in reach.lives]
    changeable = [live for live, example in zip(reach.lives, examples, strict=True) if not isinstance(example, SCALARS)]
    state = [*reach.mutables, *changeable, *reach.places]
    classes = Reach(tracer, *map(type, examples), *reach.classes).classes
    invocation = Invocation(function, args, kwargs, state, classes)
    name = name or _title(function)

    table, inputs = _freeze(tracer, invocation, name)
    always = {index for index, item in enumerate(state) if isinstance(tracer.example(item), (*GENERATORS, Place))}
    always |= {index for index, item in enumerate(state) if id(item) in set(map(id, changes))}
    probed = _probe(tracer, table, inputs)
    changed = always.union(*(entry.changed or () for entry in probed))
    if AMBIENT in changed:
        invocation = _with_ambient(tracer, invocation, name)
        table, inputs = _freeze(tracer, invocation, name)
        changed = changed.union(*(entry.changed or () for entry in _probe(tracer, table, inputs)))
    keep = tuple(sorted(changed))
    small = [index for index, item in enumerate(reach.mutables) if weight(item) <= _WATCHED_SIZE]
    watch = tuple(index for index in small if index not in keep)
    table = replace(
        table, task=Task(table.task.frozen, keep, watch, elementwise=not keep and _is_elementwise(invocation))
    )
    node = tracer.add(table, (table.task.frozen.digest, keep, table.branches), inputs)
    if watch and not keep and all(entry.value is None for entry in probed):
        tracer.required.append(tracer.where_reached(node, None))  # called for an effect that no probe saw
    if not keep:
        return _live_if_it_varies(tracer, node)
    for position, index in enumerate(keep, start=1):
        after = tracer.record(operator.getitem, node, position)
        tracer.lowering.domains.states.add(after)
        _carry_over(tracer, None if index == AMBIENT else state[index], after)
    return _live_if_it_varies(tracer, tracer.record(operator.getitem, node, 0))


def _freeze(tracer: Tracer, invocation: Invocation, name: str) -> tuple[Precomputed, list[Node]]:
    holes: dict[int, tuple[int, Node]] = {}

    def hole(item: object) -> int | None:
        live = tracer.see(item)
        if type(live) is not Live:
            return None
        return holes.setdefault(id(live), (len(holes), node_of(tracer, live)))[0]

    def salt(pickled: bytes) -> str:
        """A helper module may be imported only when the call runs, or have objects that are pickled by name."""
        is_named = any(module.partition(".")[0].encode() in pickled for module in tracer.code.modules)
        return tracer.store.salt + (repr(sorted(tracer.code.modules.items())) if is_named else "")

    try:
        frozen = Freezer(hole, tracer.code.plain, tracer.code.is_local).freeze(invocation, salt)
    except (pickle.PicklingError, TypeError, AttributeError) as error:
        what = f"`{name}` has to be precomputed, but uses an object that cannot be copied ({error})"
        raise tracer.stop(Refusal(what, "make that object inside the function, or turn it into a list")) from None
    inputs = [node for _, node in holes.values()]
    # Other conditions would multiply the table, and cannot be what keeps these arguments valid.
    guards = [(condition, outcome) for condition, outcome in tracer.guards if condition.dials <= dials_of(inputs)]
    table = Precomputed(name, Task(frozen), tracer.store, tuple(outcome for _, outcome in guards), invocation.classes)
    return table, [*(condition for condition, _ in guards), *inputs]


def _probe(tracer: Tracer, table: Precomputed, inputs: Sequence[Node]) -> list[Entry]:
    """The call's entries, with what it changes, at the first few sample states where it runs."""
    entries: list[Entry] = []
    for state in tracer.graph.samples:
        row = tuple(tracer.graph.value(node, state) for node in inputs)
        with tracer.graph.evaluation():
            entries += [entry for entry in table.entries([row], (), probe=True) if isinstance(entry, Entry)]
        if len(entries) == _PROBES or not (entries or tracer.guards):
            break
    return entries


def _with_ambient(tracer: Tracer, invocation: Invocation, name: str) -> Invocation:
    """A call that reseeds before it draws does not depend on the draws before it."""
    if tracer.live_ambient is None:
        return replace(invocation, ambient=get_ambient())
    outcomes = set()
    for seed in (1, 2):
        table, inputs = _freeze(tracer, replace(invocation, ambient=seeded_ambient(seed)), name)
        table = replace(table, task=replace(table.task, keep=(AMBIENT,)))
        with tracer.graph.evaluation():
            (outcome,) = table.map([[tracer.graph.example(node)] for node in inputs], (), tainted=True)
        outcomes.add(identity(outcome))
    ambient: Any = seeded_ambient(1) if len(outcomes) == 1 else tracer.live_ambient
    return replace(invocation, ambient=ambient)


def _carry_over(tracer: Tracer, item: Any, after: Node) -> None:
    if isinstance(item, Place):
        item.set(_live_if_it_varies(tracer, after))
    elif item is not None:
        become(item, Live(after))
    elif after.dials:
        tracer.live_ambient = Live(after)
    else:
        tracer.live_ambient = None
        set_ambient(tracer.graph.require(after, {}))


def _live_if_it_varies(tracer: Tracer, node: Node) -> Any:
    return Live(node) if node.dials else tracer.graph.require(node, {})


def _is_elementwise(invocation: Invocation) -> bool:
    arguments = (*invocation.args, *invocation.kwargs.values())
    return is_elementwise(invocation.function) and all(type(value) is Live or np.isscalar(value) for value in arguments)


def _title(function: Any) -> str:
    name = getattr(function, "__name__", type(function).__name__)
    if family := standard_name(function):
        return f"stats.{family}"
    family = standard_name(getattr(function, "__self__", None))
    return f"stats.{family}.{name}" if family else "this expression" if name == "<lambda>" else str(name)

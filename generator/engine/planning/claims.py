"""Checking, across the positions of the controls, that claims hold and that what is shown has a value."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..arithmetic import call_method, power
from ..dials import State, describe_state, in_order
from ..domains import Domains
from ..failures import Failure, Refusal, Site
from ..grids import Axis, Grid
from ..nodes import Call, Node, dials_of, upstream
from ..templates import Template
from ..values import close, portable
from .lowering import Lowering

SAMPLED_POSITIONS = 2000  # for a claim over more positions than the limit

_ARRAYS_COUNT = 10  # a position at which a claim computes arrays counts as this many
_SPOT_CHECKS = 40
_LONGEST_SWEEP = 101
_WORK_FOR_A_RISK = 30_000
_RAISE_AT_SOME_VALUES = {"int", "round", "pow", "power", "divmod", "format", "show", "getitem", "with_item"}


@dataclass(frozen=True)
class Claim:
    holds: Node
    error: Node  # the exception to report where it does not
    site: Site


def check_claims(domains: Domains, claims: Sequence[Claim]) -> list[Refusal]:
    by_node = {claim.holds: claim for claim in reversed(claims)}
    found = _search(domains, list(reversed(by_node)), lambda value: type(value) is Failure or not value)
    return [_broken(domains, by_node[node], state) for node, state in found]


def _broken(domains: Domains, claim: Claim, state: State) -> Refusal:
    graph = domains.graph
    where = describe_state(state, claim.holds.dials)
    if type(failure := graph.value(claim.holds, state)) is Failure:
        return failure.refusal(where)
    error = graph.value(claim.error, state)
    if type(error) not in (AssertionError, Failure):
        return replace(Failure.of(error), site=claim.site).refusal(where)
    said = f" “{error}”" if type(error) is AssertionError and error.args else ""
    return Refusal(f"the claim{said} fails at {where}", "correct the claim, or narrow the controls", site=claim.site)


def check_values(domains: Domains, nodes: Iterable[Node]) -> None:
    """Refuse if any of the nodes raises, looking as hard as for a claim."""
    for node, state in _search(domains, [_probe(domains, node) for node in nodes], _is_failure):
        domains.graph.require(node, state)


def spot_check(lowering: Lowering, roots: Sequence[Node]) -> None:
    """Arithmetic is too plentiful to try everywhere: try each control's sweep, and all positions of risky steps."""
    domains = lowering.domains
    steps = [node for node in upstream(roots) if isinstance(node, Call) and not node.guarded]
    probes = [_probe(domains, root) for root in roots if root.dials]
    sweeps: list[State] = [
        {dial: position}
        for dial in in_order(dials_of(roots))
        for position in dial.positions[:: len(dial.positions) // _LONGEST_SWEEP + 1]
    ]
    batches = [(domains.sample(probes, _SPOT_CHECKS, sweeps), probes)]
    for node in steps:
        grid = domains.grid([node]) if _is_risky(lowering, node) else None
        if grid and grid.work([node]) <= _WORK_FOR_A_RISK:
            batches.append((grid, [_probe(domains, node)]))
    for probe, state in _first_hits(batches, _is_failure):
        domains.graph.require(probe, state)


def counterexample(lowering: Lowering, roots: Sequence[Node]) -> State | None:
    """A state at which a sort meets ties or NaN, or a power turns complex, so that the browser would differ."""
    batches: list[tuple[Grid, list[Node]]] = []
    for node in upstream(roots):
        if isinstance(node, Call) and _may_differ(node) and isinstance(lowered := lowering.of(node), Node):
            pair = lowering.graph.call(Template(_differ, [None, None], []), _differ, [node, lowered], (), guarded=True)
            grid = lowering.domains.grid([node])
            is_quick = grid is not None and grid.work([node]) <= _WORK_FOR_A_RISK
            batches.append((grid if grid and is_quick else lowering.domains.sample([node], _SPOT_CHECKS), [pair]))
    hits = (state for _, state in _first_hits(batches, lambda differ: differ is True))
    return next((state for state in hits if state not in lowering.graph.samples), None)


def _may_differ(node: Call) -> bool:
    target, last = getattr(node.function, "target", None), getattr(node.inputs[-1], "value", None)
    if target is power:
        return type(last) is not int and isinstance(node.inputs[0], Call)
    return (
        target is np.argsort
        or target is sorted
        or (target is call_method and getattr(node.inputs[1], "value", None) == "argsort")
    )


def _differ(original: Any, repeated: Any) -> bool:
    expected, found = portable(original), portable(repeated)
    return expected is None or found is None or not close(expected, found)


def _is_risky(lowering: Lowering, node: Call) -> bool:
    """Whether a step can raise for some values of its arguments. A branch counts if anything in it can."""
    for step in upstream([node], lambda step: step is not node and not getattr(step, "guarded", False)):
        assert isinstance(step, Call)
        if not isinstance(step.function, Template) or lowering.of(step) is None:
            continue
        if getattr(step.function.target, "__module__", None) == "math":
            return True
        if step.function.name in _RAISE_AT_SOME_VALUES and any(source.dials for source in step.inputs[-2:]):
            return step.function.name not in ("show", "format") or len(lowering.graph.types(step.inputs[0])) > 1
        if any(len(set(lowering.graph.weights(source))) > 1 for source in step.inputs):
            return True
    return False


def _probe(domains: Domains, node: Node) -> Node:
    """A node that fails where this one does, and takes no room elsewhere."""
    return domains.graph.call(Template(_nothing, [None], []), _nothing, [node], node.site, guarded=True)


def _nothing(value: Any) -> None:
    return None


def _is_failure(value: Any) -> bool:
    return type(value) is Failure


def _search(domains: Domains, nodes: Sequence[Node], is_hit: Any) -> list[tuple[Node, State]]:
    """For each node that has one, a state where `is_hit` holds of its value."""
    limit = domains.graph.limits.claim_positions
    early = {
        node: state
        for node in nodes
        for state in domains.graph.samples[::-1]
        if is_hit(domains.graph.value(node, state))
    }
    batches, sampled = [], []
    for node in nodes:
        if node not in early:
            target = node.inputs[0] if getattr(getattr(node, "function", 0), "target", 0) is _nothing else node
            grid = domains.grid([target])
            if grid and grid.size * (_ARRAYS_COUNT if grid.has_arrays([target]) else 1) <= limit:
                batches.append((grid, [node]))
            else:
                sampled.append(node)
    if sampled:
        batches.append((domains.sample(sampled, SAMPLED_POSITIONS), sampled))
    return [*early.items(), *_first_hits(batches, is_hit)]


def _first_hits(batches: Sequence[tuple[Grid, list[Node]]], is_hit: Any) -> list[tuple[Node, State]]:
    hits = []
    for grid, nodes in shared_grids(batches):
        for node, values in zip(nodes, grid.evaluate(nodes), strict=True):
            index = next((index for index, value in enumerate(values.flat) if is_hit(value)), None)
            if index is not None:
                hits.append((node, grid.state(np.unravel_index(index, values.shape))))
    return hits


def shared_grids(batches: Iterable[tuple[Grid, Sequence[Node]]]) -> list[tuple[Grid, list[Node]]]:
    """Nodes on one grid are evaluated together, so that what they have in common runs once."""
    grids: dict[tuple[Axis, ...], Grid] = {}
    groups: defaultdict[tuple[Axis, ...], list[Node]] = defaultdict(list)
    for grid, nodes in batches:
        grids[grid.axes] = grid
        groups[grid.axes] += nodes
    return [(grids[axes], nodes) for axes, nodes in groups.items()]

"""The one search for a state at which something goes wrong: every state if that is affordable, or else telling ones."""

import operator
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from itertools import islice, product
from math import prod
from typing import Any

import numpy as np

from ..control import Control, State, corner_states, describe_state, in_order, random_states
from ..errors import Failure, Refusal
from ..ir.interpreter import Grid
from ..ir.nodes import Claim, Node, controls_of, simulation_cost, upstream
from ..ops.registry import PureCall
from ..plan.plan import shared_grids
from ..tables.domains import Domains

SAMPLED_POSITIONS = 2000  # for a claim over more positions than the limit

Ending = Callable[[list[State]], list[State]]  # those of the states at which the page's loops come to an end

_ARRAYS_COUNT = 10  # a position at which a claim computes arrays counts as this many
_MOST_CORNERS = 256
_LONGEST_SWEEP = 101
_FEWEST = 6
_WORK_FOR_SIMULATIONS = 200_000


def states_for(controls: Collection[Control], most: int) -> list[State]:
    """Every state of the controls, or `most` of them with the telling ones first."""
    listed = in_order(controls)
    if is_exhaustive(listed, most):
        return [dict(zip(listed, row, strict=True)) for row in product(*(control.positions for control in listed))]
    corners = corner_states(listed, min(max(most // 3, 2), _MOST_CORNERS))
    strides = {control: len(control.positions) // _LONGEST_SWEEP + 1 for control in listed if control.positions}
    # Ties gather where controls are equal, and odd cases where one control alone is at an odd value.
    diagonal = [{c: c.positions[step * (len(c.positions) - 1) // 8] for c in strides} for step in range(1, 8)]
    sweeps: list[State] = [{c: position} for c, stride in strides.items() for position in c.positions[::stride]]
    chosen = [*corners, *diagonal[: most // 8], *sweeps[:: len(sweeps) * 3 // most + 1]]
    return [*chosen, *random_states(listed, max(most - len(chosen), 1))]


def is_exhaustive(controls: Iterable[Control], most: int) -> bool:
    return 0 < prod(0 if control.unordered else len(control.positions) for control in controls) <= most


def first_failures(
    domains: Domains, nodes: Sequence[Node], is_wrong: Callable[[Any], bool], most: int, ending: Ending | None = None
) -> dict[Node, State]:
    """For each node that has one, a state at which it raises or its value is wrong."""
    interpreter = domains.interpreter

    # Only the verdicts are kept, since the values may be large.
    probes: dict[Node, Node] = {
        domains.graph.call(PureCall(is_wrong, [None]), [node], node.site): node for node in nodes
    }
    batches: list[tuple[Grid, list[Node]]] = []
    sampled: list[Node] = []
    simulated: dict[tuple[frozenset[Control], int], list[Node]] = {}  # those that try the same states share their work
    for probe, node in probes.items():
        grid, steps = domains.grid([node]), upstream([node])
        has_arrays = any(step.controls and max(interpreter.weights(step)) > 1 for step in steps)
        simulation = simulation_cost(node)
        affordable = min(most, max(int(_WORK_FOR_SIMULATIONS / simulation), _FEWEST)) if simulation else most
        if simulation and ending:
            states = ending(states_for(node.controls, min(affordable, SAMPLED_POSITIONS)))
            batches += [(Grid.listing([node], states), [probe])] if states else []
        elif grid and grid.size * (_ARRAYS_COUNT if has_arrays and not simulation else 1) <= affordable:
            batches.append((grid, [probe]))
        elif simulation:
            simulated.setdefault((frozenset(node.controls), min(affordable, SAMPLED_POSITIONS)), []).append(probe)
        else:
            sampled.append(probe)
    batches += [(Grid.listing(group, states_for(*key)), group) for key, group in simulated.items()]
    if sampled:
        batches.append((Grid.listing(sampled, states_for(controls_of(sampled), min(most, SAMPLED_POSITIONS))), sampled))
    found = {}
    for grid, group in shared_grids(batches):
        for probe, values in zip(group, interpreter.values(grid, group), strict=True):
            for index in np.flatnonzero(values.astype(bool))[:1]:  # a Failure is true
                found[probes[probe]] = grid.state_at(index)
    return found


def require_values(domains: Domains, nodes: Sequence[Node], most: int, ending: Ending | None = None) -> None:
    for node, state in first_failures(domains, nodes, lambda _: False, most, ending).items():
        domains.interpreter.require(node, state)


def broken_claims(domains: Domains, claims: Sequence[Claim], ending: Ending | None = None) -> list[Refusal]:
    by_node = {claim.holds: claim for claim in reversed(claims)}
    found = first_failures(
        domains, list(reversed(by_node)), operator.not_, domains.graph.limits.claim_positions, ending
    )
    for node in by_node.keys() - found.keys():
        states = ({control: at} for control in in_order(node.controls) for at in control.degenerate)
        for state in islice((state for state in states if not domains.interpreter.value(node, state)), 1):
            found[node] = state
    return [_broken(domains, by_node[node], found[node]) for node in reversed(by_node) if node in found]


def _broken(domains: Domains, claim: Claim, state: State) -> Refusal:
    interpreter, where = domains.interpreter, describe_state(state, claim.holds.controls)
    if type(failure := interpreter.value(claim.holds, state)) is Failure:
        return failure.refusal(where, state)
    error = interpreter.value(claim.error, state)
    if type(error) not in (AssertionError, Failure):
        return replace(Failure.of(error), site=claim.site).refusal(where, state)
    said = f" “{error}”" if type(error) is AssertionError and error.args else ""
    refusal = Refusal(f"the claim{said} fails at {where}", "correct the claim, or narrow the controls", site=claim.site)
    refusal.raises_at = state
    return refusal

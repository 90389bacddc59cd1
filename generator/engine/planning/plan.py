"""From a recorded graph to the model that a page holds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..dials import State, describe_state, in_order
from ..failures import Failure, Refusal, Site
from ..graph import Graph
from ..nodes import Call, Node, upstream
from ..values import Array, kind_of, portable
from .claims import Claim, check_values, counterexample, shared_grids, spot_check
from .cut import Cut, Cutter, Need
from .lowering import Lowering
from .program import Program
from .sizing import check_bytes, grid_or_refusal, title

Entries = dict[Node, list[Array | None]]


@dataclass(frozen=True)
class Tabled:
    site: Site
    call: str
    controls: tuple[str, ...]
    entries: int
    size: int


@dataclass(frozen=True)
class Plan:
    model: str
    tables: tuple[Tabled, ...]


@dataclass(frozen=True)
class Demands:
    slots: Sequence[Need]  # what the page shows
    required: Sequence[Node]  # what must have a value, shown or not
    claims: Sequence[Claim]
    variables: Mapping[str, Node]  # for the page's scripts, where they are cheap to add or quoted in the text
    quoted: frozenset[str]
    exposed: Mapping[str, int]  # slots that the author has named

    @property
    def roots(self) -> list[Node]:
        return [node for node, _ in self.slots]


def plan(lowering: Lowering, demands: Demands) -> Plan:
    graph, slots, roots, required = lowering.graph, demands.slots, demands.roots, demands.required
    for node in upstream([*roots, *required]):  # every table is sized before any is computed
        if isinstance(node, Call) and node.function.costly:
            grid_or_refusal(lowering.domains, node)
    _try_samples(lowering, roots)
    used, offered = set(upstream(roots)), demands.variables
    while state := counterexample(lowering, roots):
        lowering.learn(state)
    while True:
        _size_remaining(lowering, roots)
        cutter = Cutter(lowering, [*slots, *((node, "exact") for node in offered.values())])
        for need in slots:
            if not cutter.can_have(need):
                raise _cannot_show(lowering, need[0], cutter)
        scalars = [node for name, node in offered.items() if name in demands.quoted and max(graph.weights(node)) == 1]
        promised: list[Need] = [(node, "exact") for node in scalars if cutter.can_have((node, "exact"))]
        cut = cutter.cut([*slots, *promised], list(offered.values()))
        check_bytes(graph, list(cut.sizes.items()))
        if (entries := _compute(lowering, cut)) is not None:
            break
    _check_failures(lowering, roots, entries)
    check_values(lowering.domains, [node for node in required if node not in used and _follows_a_table(node, used)])
    spot_check(lowering, [*roots, *required])
    program = Program(lowering, cut, entries)
    named = {name: node for name, node in offered.items() if cut.precision.get(node) == "exact"}
    numbers = {name: len(roots) + index for index, name in enumerate(named)}
    model = program.as_json([*roots, *named.values()], {**numbers, **demands.exposed})
    return Plan(model, _report(lowering, cut, program))


def _follows_a_table(node: Node, checked: set[Node]) -> bool:
    return any(isinstance(step, Call) and step.function.costly for step in upstream([node], checked.__contains__))


def _try_samples(lowering: Lowering, roots: Sequence[Node]) -> None:
    """Run each costly call at all sample states in one batch, which workers can share, and stop early if one fails."""
    graph = lowering.graph
    for node in upstream(roots):
        if isinstance(node, Call) and node.function.costly:
            rows = [[graph.value(source, state) for state in graph.samples] for source in node.inputs]
            with graph.evaluation():
                node.function.map(rows, node.site, tainted=True)
        if isinstance(node, Call) and not node.guarded:
            for state in graph.samples:
                graph.require(node, state)


def _size_remaining(lowering: Lowering, roots: Sequence[Node]) -> None:
    for node in upstream(roots):
        if isinstance(node, Call) and lowering.of(node) is None and not node.function.lazy:
            grid_or_refusal(lowering.domains, node)


def _cannot_show(lowering: Lowering, root: Node, cutter: Cutter) -> Refusal:
    graph = lowering.graph
    if not lowering.is_portable(root):
        state, value = next(((s, v) for s, v in graph.sampled(root) if portable(v) is None), ({}, None))
        where = f" at {describe_state(state, root.dials)}" if root.dials else ""
        held = getattr(value, "dtype", type(value).__name__)
        return Refusal(
            f"a page cannot hold this value ({held}{where})", "turn it into real numbers or strings", site=root.site
        )
    for node in upstream([root]):
        if isinstance(node, Call) and (node in cutter.unstable or lowering.of(node) is None):
            grid_or_refusal(lowering.domains, node)
    assert isinstance(root, Call)
    grid_or_refusal(lowering.domains, root)
    return Refusal(
        "this value cannot follow the controls", "compute it in a function that returns numbers", site=root.site
    )


def _compute(lowering: Lowering, cut: Cut) -> Entries | None:
    """Every table's entries; or None if one holds a sort of value that no sample did, and the plan must be redone."""
    graph = lowering.graph
    entries: Entries = {}
    for grid, nodes in shared_grids((grid, [node]) for node, grid in cut.tables.items()):
        for node, values in zip(nodes, grid.evaluate(nodes), strict=True):
            expected = {_sort(portable(value)) for _, value in graph.sampled(node)}
            entries[node] = found = []
            for index, value in enumerate(values.flat):
                found.append(None if type(value) is Failure else portable(value))
                if type(value) is not Failure and _sort(found[-1]) not in expected:
                    state = grid.state(np.unravel_index(index, values.shape))
                    _check_repeatable(graph, node, state, _sort(found[-1]))
                    lowering.learn(state)
                    return None
    return entries


def _sort(array: Array | None) -> tuple[str, int] | None:
    return None if array is None else (kind_of(array), array.ndim)


def _check_repeatable(graph: Graph, node: Node, state: State, sort: tuple[str, int] | None) -> None:
    if _sort(portable(graph.value(node, state))) != sort:
        what = f"this gives different results for the same arguments, at {describe_state(state, node.dials)}"
        raise Refusal(what, "make it depend only on its arguments", site=node.site)


def _check_failures(lowering: Lowering, roots: Sequence[Node], entries: Entries) -> None:
    """A call may raise only where its branch is not taken, which the first unconditional node after it shows."""
    failing: set[Node] = set()
    suspects: list[Node] = []
    for node in upstream(roots):
        if isinstance(node, Call):
            has_gaps = node.function.has_failed or any(entry is None for entry in entries.get(node, ()))
            if has_gaps or not failing.isdisjoint(node.inputs):
                (failing.add if node.guarded else suspects.append)(node)
    check_values(lowering.domains, suspects)


def _report(lowering: Lowering, cut: Cut, program: Program) -> tuple[Tabled, ...]:
    """The size of each table, put down to the last call before it that only Python can make."""
    sizes: dict[Call, int] = {}
    for table in cut.tables:
        causes = [node for node in upstream([table]) if isinstance(node, Call) and lowering.of(node) is None]
        if causes:
            cause = max(causes, key=lambda node: (node.function.costly, node.function.name[0] != "_", node.number))
            sizes[cause] = sizes.get(cause, 0) + program.sizes[table]
    return tuple(
        Tabled(
            node.site,
            title(node).replace("`", ""),
            tuple(dial.name for dial in in_order(node.dials)),
            grid.size if (grid := lowering.domains.smallest_grid([node])) else 0,
            size,
        )
        for node, size in sorted(sizes.items(), key=lambda pair: pair[0].number)
    )

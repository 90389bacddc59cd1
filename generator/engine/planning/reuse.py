"""Keeping a plan in the cache under a digest of its graph, so that restyling a chart plans nothing again."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ... import reads
from ...cache import digest
from ..distributions import standard_name
from ..failures import Refusal
from ..graph import Graph
from ..nodes import Call, Constant, Node, Source, upstream
from ..tables.precomputed import Precomputed
from ..tables.store import Store
from ..templates import Template
from ..values import identity, kind_of, portable
from .claims import check_claims
from .cut import Need
from .lowering import Lowering
from .plan import Demands, Plan, plan
from .program import describe_control, with_labels


def checked_plan(lowering: Lowering, store: Store, demands: Demands) -> tuple[Plan, list[Refusal]]:
    """The plan, and the claims that fail. Fixed labels are filled in afterwards, so that renaming one is no change."""
    labels = {slot: label for slot, node in enumerate(demands.roots) if (label := _label(node)) is not None}
    blank: Need = lowering.graph.constant(""), "exact"
    slots = [blank if slot in labels else need for slot, need in enumerate(demands.slots)]
    made, broken = _kept_or_made(lowering, store, replace(demands, slots=slots))
    return replace(made, model=with_labels(made.model, labels)), broken


def _label(node: Node) -> str | None:
    value = portable(node.value) if isinstance(node, Constant) else None
    return str(value) if value is not None and value.shape == () and kind_of(value) == "s" else None


def _kept_or_made(lowering: Lowering, store: Store, demands: Demands) -> tuple[Plan, list[Refusal]]:
    tops = [*demands.roots, *demands.required, *demands.variables.values(), *(claim.holds for claim in demands.claims)]
    order = upstream(tops)
    key = digest("plan", store.salt, _description(lowering.graph, demands, tops, order))
    with reads.unwatched():
        kept: tuple[reads.Reads, Plan, list[int]] | None = store.cache.get(key)
    if kept and reads.reuse(store.project, kept[0]):
        tables = (replace(table, site=order[index].site) for table, index in zip(kept[1].tables, kept[2], strict=True))
        return replace(kept[1], tables=tuple(tables)), []
    made = plan(lowering, demands)
    broken = check_claims(lowering.domains, demands.claims)
    if not broken:
        # Lines move when the prose is edited, so a table's place is kept as that of a node.
        places = {node.site: index for index, node in enumerate(order)}
        inputs = reads.from_project(store.project, reads.so_far())
        with reads.unwatched():
            store.cache.put(key, (inputs, made, [places[table.site] for table in made.tables]))
    return made, broken


def _description(graph: Graph, demands: Demands, tops: Sequence[Node], order: Sequence[Node]) -> str:
    index = {node: position for position, node in enumerate(order)}
    steps = [(_what(node), [index[source] for source in node.inputs]) for node in order]
    wanted = [precision for _, precision in demands.slots], len(demands.required), list(demands.variables)
    names = sorted(demands.quoted & demands.variables.keys()), demands.exposed
    controls = json.dumps(list(map(describe_control, graph.dials)))
    return repr((steps, [index[node] for node in tops], wanted, names, controls, graph.limits))


def _what(node: Node) -> Any:
    if isinstance(node, Constant):
        return identity(node.value)
    if isinstance(node, Source):
        return "control", node.dial.number
    assert isinstance(node, Call)
    function = node.function
    if isinstance(function, Precomputed):
        return function.task.frozen.digest, function.task.keep, function.branches, node.guarded
    assert isinstance(function, Template)
    target = function.target
    family = standard_name(getattr(target, "__self__", target))
    return family or identity(target), function.name, function.layouts, function.keywords, node.guarded

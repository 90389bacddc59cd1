"""From a recorded graph to the model that a page holds, with the result kept in the cache under the graph's digest."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from .. import reads
from ..cache import digest
from .control import State
from .distributions import standard_name
from .emit.program import Program, with_labels
from .errors import Refusal, Site, Unsupported
from .explain import tabled_calls
from .ir.nodes import Call, Cond, Constant, Input, Node, is_opaque, upstream
from .ir.types import NEVER
from .ops.registry import PureCall
from .plan.cut import Need
from .plan.plan import Demands, Entries, entries_of, plan
from .plan.sizing import table_bytes
from .tables.domains import THOROUGH, Domains
from .tables.store import Store
from .values import Form, identity, kind_of, portable
from .verify.search import Ending, broken_claims, require_values
from .verify.verifier import Finding, Verifier

_FEW_POSITIONS = 60


@dataclass(frozen=True)
class TableNote:
    site: Site
    call: str
    controls: tuple[str, ...]
    entries: int
    size: int


@dataclass(frozen=True)
class CompiledModel:
    model: str
    tables: tuple[TableNote, ...]
    telling: tuple[dict[int, Any], ...]  # states that take each side of every branch and near-tie, by control number


class Compiler:
    """1. plan, 2. compute the tables, 3. emit, 4. verify; and again while the verifier finds a node to precompute."""

    def __init__(self, domains: Domains, demands: Demands, effort: float = 1) -> None:
        self.domains, self.demands, self.effort = domains, demands, effort
        self.ending: Ending | None = None
        self.numpys: dict[Node, Unsupported] = {}  # nodes whose values the page must take from numpy, and why

    def run(self, suspects: Sequence[State] = ()) -> CompiledModel:
        domains, demands = self.domains, self.demands
        entries: Entries = {}
        while True:
            cut, variables = plan(domains, demands, self.numpys)
            sizes = {node: grid.size for node, grid in cut.tables.items()}
            kept = {node: found for node, found in entries.items() if len(found) == sizes.get(node)}
            entries = entries_of(domains, cut, kept)
            self._check_gaps(entries)
            self.program = Program(domains.lowering, cut, entries, [*demands.roots, *variables.values()])
            numbers = {name: len(demands.slots) + index for index, name in enumerate(variables)}
            model = self.program.as_json({**numbers, **demands.exposed})
            if not any(root.controls for root in demands.roots):
                telling: list[State] = []
                break
            verifier = Verifier(domains, self.program, model, self.effort, demands.unfailing)
            if not [finding for finding in verifier.run(suspects) if self._act_on(finding)]:
                telling, self.ending = verifier.telling, verifier.ending if verifier.may_not_end else None
                break
        self._check_required()
        self.tabled = tabled_calls(domains, self.program)
        notes = tuple(
            TableNote(table.node.site, table.call, table.controls, table.entries, table.size) for table in self.tabled
        )
        return CompiledModel(model, notes, tuple({c.number: at for c, at in state.items()} for state in telling))

    def _act_on(self, finding: Finding) -> bool:
        node, domains = finding.node, self.domains
        if node in self.numpys or not (finding.is_wrong or self._is_worth_a_table(node, finding.worth)):
            return False
        self.numpys[node] = finding.reason
        if finding.is_mistyped:
            domains.lowering.reject(node, finding.reason)
        return True

    def _is_worth_a_table(self, node: Node, most_bytes: int) -> bool:
        """Whether the node, or else each thing shown that follows it, is cheap to precompute."""
        domains = self.domains

        def is_cheap(step: Node) -> bool:
            grid = domains.grid([step])
            if grid is None or grid.size > domains.graph.limits.table_calls or step.private:
                return False
            return (
                table_bytes(domains, step, grid, "single") <= most_bytes
                and domains.interpreter.work(grid, [step]) <= THOROUGH
            )

        followers = [root for root in self.demands.roots if node in upstream([root])]
        return bool(followers) and (is_cheap(node) or all(map(is_cheap, followers)))

    def _check_gaps(self, entries: Entries) -> None:
        """A call may raise only where its branch is not taken, which the first unconditional node after it shows."""
        failing: set[Node] = set()
        suspects: list[Node] = []
        for node in upstream(self.demands.roots):
            has_gaps = node.type == NEVER or any(entry is None for entry in entries.get(node, ()))
            has_failed = isinstance(node, Call) and node.function.has_failed and not node.function.cost
            if has_gaps or has_failed or not failing.isdisjoint(node.inputs):
                (failing.add if node.guarded and node not in self.demands.roots else suspects.append)(node)
        require_values(self.domains, suspects, self.domains.graph.limits.table_calls)

    def _check_required(self) -> None:
        """What follows a table that nothing shows is tried everywhere, as that table would have been."""
        shown = set(upstream(self.demands.roots))
        nodes = [node for node in dict.fromkeys(self.demands.required) if node.controls]
        nodes = [node for node in nodes if not (is_opaque(node) and node in shown)]  # the tables have run those
        thorough = [
            node
            for node in nodes
            if any(map(is_opaque, upstream([node], shown.__contains__))) or not _counts_rows(node)
        ]
        require_values(self.domains, thorough, self.domains.graph.limits.claim_positions, self.ending)
        # The page's own search finds the errors in caught code only where they reach something that is shown.
        unseen = [node for node in dict.fromkeys(self.demands.unfailing) if node.controls and node not in shown]
        others = [*(node for node in nodes if node not in thorough), *unseen]
        require_values(self.domains, others, int(self.effort * _FEW_POSITIONS), self.ending)


def _counts_rows(node: Node) -> bool:
    if isinstance(node, Cond):
        return any(map(_counts_rows, node.inputs[1:]))
    return isinstance(node, Call) and node.function.name == "count_rows"


def compile_graph(
    domains: Domains, store: Store, demands: Demands, effort: float, suspects: Sequence[State] = ()
) -> tuple[CompiledModel, list[Refusal]]:
    """The model, and the claims that fail. Fixed labels are filled in afterwards, so that renaming one is no change."""
    labels = {slot: label for slot, node in enumerate(demands.roots) if (label := _label(node)) is not None}
    blank: Need = domains.graph.constant(""), "exact"
    demands = replace(demands, slots=[blank if slot in labels else need for slot, need in enumerate(demands.slots)])
    tops = [*demands.roots, *demands.required, *demands.variables.values(), *(claim.holds for claim in demands.claims)]
    tops += demands.unfailing
    order = upstream(tops)
    key = digest("plan", store.salt, _description(domains, demands, tops, order), repr(effort))
    with reads.unwatched():
        kept: tuple[reads.Reads, CompiledModel, list[int]] | None = None if suspects else store.cache.get(key)
    broken: list[Refusal] = []
    if kept and reads.reuse(store.project, kept[0]):
        tables = (replace(table, site=order[index].site) for table, index in zip(kept[1].tables, kept[2], strict=True))
        made = replace(kept[1], tables=tuple(tables))
    else:
        made = (compiler := Compiler(domains, demands, effort)).run(suspects)
        if not (broken := broken_claims(domains, demands.claims, compiler.ending)):
            # Lines move when the prose is edited, so a table's place is kept as that of a node.
            places = {node: index for index, node in enumerate(order)}
            inputs = reads.from_project(store.project, reads.so_far())
            with reads.unwatched():
                store.cache.put(key, (inputs, made, [places.get(table.node, 0) for table in compiler.tabled]))
    return replace(made, model=with_labels(made.model, labels)), broken


def _label(node: Node) -> str | None:
    value = portable(node.value) if isinstance(node, Constant) else None
    return str(value) if value is not None and value.shape == () and kind_of(value) == "s" else None


def _description(domains: Domains, demands: Demands, tops: Sequence[Node], order: Sequence[Node]) -> str:
    index = {node: position for position, node in enumerate(order)}
    steps = [(_what(node), node.guarded, node.private, [index[source] for source in node.inputs]) for node in order]
    wanted = [precision for _, precision in demands.slots], len(demands.required), list(demands.variables)
    names = sorted(demands.quoted & demands.variables.keys()), demands.exposed
    controls = json.dumps([control.describe() for control in domains.graph.controls])
    return repr((steps, [index[node] for node in tops], wanted, names, controls, domains.graph.limits))


def _what(node: Node) -> Any:
    if isinstance(node, Constant):
        return identity(node.value), sorted(sorted(map(repr, columns)) for columns in node.origins)
    if isinstance(node, Input):
        return "control", node.control.number
    if not isinstance(node, Call):
        return "cond"
    if not isinstance(function := node.function, PureCall):
        return function.key
    if isinstance(form := function.target, Form):
        return repr(form)
    family = standard_name(getattr(function.target, "__self__", function.target))
    return family or identity(function.target), function.name, function.layouts, function.keywords

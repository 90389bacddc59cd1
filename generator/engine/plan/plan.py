"""From a recorded graph to a cut through it, and the entries of its tables."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from .. import formatting
from ..control import describe_state
from ..errors import Failure, Refusal, Unsupported
from ..ir.interpreter import Axis, Grid
from ..ir.nodes import Call, Claim, Constant, Node, target_of, title, upstream
from ..ir.types import Type
from ..tables.domains import Domains
from ..values import NOTHING, Array, column_identity, portable, stored
from .cut import Cut, Cutter, Need
from .sizing import blame, check_bytes, grid_or_refusal, megabytes, table_bytes

Entries = dict[Node, list[Array | None]]

_PUBLIC = "use coarser steps or fewer controls; or if its rows may be published, list it under `public` in site.toml"


@dataclass(frozen=True)
class Demands:
    slots: Sequence[Need]  # what the page shows
    required: Sequence[Node]  # what must have a value, shown or not
    claims: Sequence[Claim]
    variables: Mapping[str, Node]  # for the page's scripts, where they are cheap to add or quoted in the text
    quoted: frozenset[str]
    exposed: Mapping[str, int]  # slots that the author has named
    unfailing: Sequence[Node] = ()  # in code whose errors are caught: what fails if it raises in a way not yet known

    @property
    def roots(self) -> list[Node]:
        return [node for node, _ in self.slots]


def plan(domains: Domains, demands: Demands, numpys: Mapping[Node, Unsupported]) -> tuple[Cut, dict[str, Node]]:
    """The cut, and the variables that it has. The page must hold numpy's own values of `numpys`, for these reasons."""
    lowering, roots = domains.lowering, demands.roots
    needed = upstream([*roots, *demands.required])
    traced = {node.inputs[0] for node in needed if isinstance(node, Call) and node.function.name == "output"}
    for node in needed:  # every table that is sure to be needed is sized before any is computed
        if (
            isinstance(node, Call)
            and node.function.opaque
            and (node.reason or not (node in traced or node.function.cost))
        ):
            grid_or_refusal(domains, node, node.reason)
    secret = secret_nodes(roots, demands.variables.values())
    offered = {
        name: node
        for name, node in demands.variables.items()
        if node not in secret and _can_be_read(lowering.type_of(node))
    }
    cutter = Cutter(domains, [*demands.slots, *((node, "exact") for node in offered.values())], secret, numpys)
    for need in demands.slots:
        if not cutter.can_have(need) or not _can_be_read(lowering.type_of(need[0])):
            raise _cannot_show(domains, need[0], secret, numpys)
    scalars = [node for name, node in offered.items() if name in demands.quoted and not lowering.type_of(node).shape]
    promised: list[Need] = [(node, "exact") for node in scalars if cutter.can_have((node, "exact"))]
    cut = cutter.cut([*demands.slots, *promised], list(offered.values()))
    largest = max(cut.sizes, key=cut.sizes.__getitem__, default=None)
    if largest and largest.private and largest.controls and cut.sizes[largest] > domains.graph.limits.table_bytes:
        raise _too_private(largest, f"about {megabytes(cut.sizes[largest])}")
    check_bytes(domains, list(cut.sizes.items()))
    return cut, {name: node for name, node in offered.items() if cut.precision.get(node) == "exact"}


def _can_be_read(kind: Type) -> bool:
    return kind.is_portable and "c" not in kind.kinds and not any("random" in c.__module__ for c in kind.classes)


def secret_nodes(roots: Sequence[Node], others: Iterable[Node]) -> set[Node]:
    """Whatever depends on data that is not public, short of the results that are shown."""
    shown = set(roots)
    # A number that a sentence shows in rounded form is as good as shown.
    shown |= {root.inputs[0] for root in roots if target_of(root) is formatting.show}
    fixed = [root for root in shown if isinstance(root, Constant)] if any(root.private for root in roots) else []
    columns = {column_identity(root.value) for root in fixed} - {None}

    def is_shown(node: Constant) -> bool:
        """Itself, or as a copy, or as a value in a column."""
        if node.origins and all(each & columns for each in node.origins):
            return True
        return node in shown or (bool(columns) and column_identity(node.value) in columns)

    private: set[Node] = set()
    for node in upstream([*roots, *others], inputs=_with_equivalents):
        is_data = isinstance(node, Constant) and node.private and not is_shown(node)
        if is_data or (isinstance(node, Call) and node.function.reads_data) or not private.isdisjoint(node.inputs):
            private.add(node)
    return private - shown


def _with_equivalents(node: Node) -> Sequence[Node]:
    equivalent = getattr(node, "equivalent", None)
    return [*node.inputs, equivalent] if equivalent else node.inputs


def _too_private(node: Node, size: str) -> Refusal:
    what = f"this depends on a data file, which the page may not hold, and precomputing it over {blame(node)}"
    return Refusal(f"{what} would take {size}", _PUBLIC, site=node.site)


def _cannot_show(domains: Domains, root: Node, secret: Collection[Node], numpys: Mapping[Node, Unsupported]) -> Refusal:
    lowering, interpreter = domains.lowering, domains.interpreter
    needed = upstream([root], inputs=lambda node: lowering.parts(node) or node.inputs)
    for node in sorted(needed, key=lambda node: node not in numpys):  # those come with their causes
        if not node.page_only and node.inputs and (node in numpys or lowering.parts(node) is None):
            grid_or_refusal(domains, node, numpys.get(node) or lowering.reasons.get(node))
    grid = domains.smallest_grid([root])
    if any(node in secret for node in needed) and (grid is None or grid.size > domains.graph.limits.table_calls):
        return _too_private(root, "too many calls")
    causes = [node for node in needed if node in numpys or (node.inputs and lowering.parts(node) is None)]
    cause = causes[0] if causes else root
    because = numpys.get(cause) or lowering.reasons.get(cause) or Unsupported("")
    grid = grid_or_refusal(
        domains, root, Unsupported(f"{title(cause)} is precomputed ({because.what})", because.fix, site=cause.site)
    )
    if portable(interpreter.value(root, {})) is not None:
        check_bytes(domains, [(root, table_bytes(domains, root, grid, "coarse"))])
    for index, value in enumerate(interpreter.values(grid, [root])[0].flat):
        if type(value) is not Failure and not _can_be_read(Type.of(value)):
            where = f" at {describe_state(grid.state_at(index), root.controls)}" if root.controls else ""
            held = getattr(value, "dtype", type(value).__name__)
            return Refusal(
                f"a page cannot hold this value ({held}{where})", "turn it into real numbers or strings", site=root.site
            )
    return Refusal(
        "this value is too large to precompute", "use coarser steps, fewer controls or shorter arrays", site=root.site
    )


def entries_of(domains: Domains, cut: Cut, known: Entries) -> Entries:
    """Every table's entries. None stands where computing one raised."""
    for grid, nodes in shared_grids((grid, [node]) for node, grid in cut.tables.items() if node not in known):
        for node, values in zip(nodes, domains.interpreter.values(grid, nodes), strict=True):
            is_complex = "c" in domains.lowering.type_of(node).kinds
            known[node] = [_entry(value, is_complex) for value in values.flat]
    return known


def _entry(value: object, is_complex: bool) -> Array | None:
    if type(value) is Failure or value is None:
        return NOTHING if value is None else None
    return stored(np.asarray(value, complex) if is_complex else value)


def shared_grids(batches: Iterable[tuple[Grid, Sequence[Node]]]) -> list[tuple[Grid, list[Node]]]:
    """Nodes on one grid are evaluated together, so that what they have in common runs once."""
    groups: defaultdict[tuple[Axis, ...], list[Node]] = defaultdict(list)
    for grid, nodes in batches:
        groups[grid.axes] += nodes
    return [(Grid(axes), nodes) for axes, nodes in groups.items()]

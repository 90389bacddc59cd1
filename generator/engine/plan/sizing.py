"""Sizing tables before they are computed, and refusing those that cannot be."""

from collections.abc import Iterable, Sequence
from math import log2
from pathlib import Path

from ...errors import line_name
from ..control import in_order
from ..errors import Refusal, Unsupported
from ..ir.interpreter import Grid
from ..ir.nodes import Node, title
from ..ir.types import widest
from ..ops.lowering import MISSING
from ..tables.domains import Domains
from ..values import weight
from .precision import Precision

# Compressed bytes for one element, as measured on smooth curves, counts and printed numbers.
_BYTES = {"exact": 7.0, "single": 3.0, "coarse": 0.8, "i": 1.2, "b": 0.15, "s": 3.0, "c": 14.0}
_WAY_OUT = "use coarser steps or fewer controls, or pass it only what it needs"


def entry_bytes(domains: Domains, node: Node, precision: Precision) -> float:
    kind, weights = widest(domains.lowering.type_of(node).kinds), domains.interpreter.weights(node)
    if precision == "coarse" and max(weights) == 1:
        precision = "single"
    return sum(weights) / len(weights) * _BYTES.get(kind, _BYTES[precision])


def table_bytes(domains: Domains, node: Node, grid: Grid, precision: Precision) -> float:
    return grid.size * entry_bytes(domains, node, precision) + _key_bytes(grid)


def _key_bytes(grid: Grid) -> float:
    """A key with few values is regular and compresses well; one with many hardly does."""
    return sum(
        axis.source.size * max(0.1, log2(len(axis)) / 8 - 0.5) + _key_bytes(axis.source)
        for axis in grid.axes
        if axis.source
    )


def grid_or_refusal(domains: Domains, node: Node, reason: Unsupported | None) -> Grid:
    """The grid that a node has to be precomputed over. The refusal stands at the line that forced that."""
    limit, name = domains.graph.limits.table_calls, title(node)
    grid = domains.smallest_grid([node])
    if grid is not None and grid.size <= limit:
        return grid
    if grid is None:
        control = domains.obstacle([node])
        assert control is not None
        what = f"{name} has to be precomputed, but `{control.name}` can take too many forms to list"
        fix = control.advice_for_tables()
    else:
        size = megabytes(grid.size * 8 * weight(domains.interpreter.value(node, {})))
        what = f"{name} would have to be precomputed {grid.size:,} times ({size}) over {blame(node)}"
        what += f", and the limit is {limit:,}"
        fix = f"{_WAY_OUT}, or raise `table_calls` under [limits] in site.toml"
    if reason is None or reason.what == MISSING:
        raise Refusal(what, fix, site=node.site)
    is_elsewhere = reason.site and node.site and reason.site[-1] != node.site[-1]
    where = f" (at {Path(node.site[-1][0]).name}:{line_name(*node.site[-1])})" if is_elsewhere else ""
    what = f"{reason.what}, so {what.replace(name, name + where, 1)}"
    raise Refusal(what, f"{reason.fix or 'write this in another way'}; or {fix}", site=reason.site or node.site)


def check_bytes(domains: Domains, sizes: Sequence[tuple[Node, float]]) -> None:
    limit = domains.graph.limits.table_bytes
    if (total := sum(size for _, size in sizes)) > limit:
        node, size = max(sizes, key=lambda pair: pair[1])
        raise Refusal(
            f"the page would hold about {megabytes(size)} of precomputed values for this line, over {blame(node)}, "
            + (f"{megabytes(total)} in all, " if size <= limit else "")
            + f"and the limit for a chapter is {megabytes(limit)}",
            "use coarser steps, fewer controls or shorter arrays, or raise `table_bytes` under [limits] in site.toml",
            site=node.site,
        )


def blame(node: Node) -> str:
    factors: Iterable[str] = (f"`{c.name}` ({len(c.positions):,} positions)" for c in in_order(node.controls))
    return " × ".join(factors) or "no control"


def megabytes(size: float) -> str:
    return (
        f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:,.1f} MB" if size >= 1e5 else f"{size / 1e3:,.1f} kB"
    )

"""Sizing tables before they are computed, and refusing those that cannot be."""

from collections.abc import Sequence
from math import log2

from ..dials import CurveDial, in_order
from ..domains import Domains
from ..failures import Refusal
from ..graph import Graph
from ..grids import Grid
from ..nodes import Call, Node
from ..values import kind_of, portable, weight
from .precision import Precision

# Compressed bytes for one element, as measured on smooth curves, counts and printed numbers.
_BYTES = {"exact": 7.0, "single": 3.0, "coarse": 0.8, "i": 1.2, "b": 0.15, "s": 3.0}
_WAY_OUT = "use coarser steps or fewer controls, or pass it only what it needs"


def entry_bytes(graph: Graph, node: Node, precision: Precision) -> float:
    example = portable(graph.example(node))
    kind = "f" if example is None else kind_of(example)
    weights = graph.weights(node)
    if precision == "coarse" and max(weights) == 1:
        precision = "single"
    return sum(weights) / len(weights) * _BYTES[precision if kind == "f" else kind]


def table_bytes(graph: Graph, node: Node, grid: Grid, precision: Precision) -> float:
    return grid.size * entry_bytes(graph, node, precision) + _key_bytes(grid)


def _key_bytes(grid: Grid) -> float:
    """A key with few values is regular and compresses well; one with many hardly does."""
    return sum(
        axis.source.size * max(0.1, log2(len(axis)) / 8 - 0.5) + _key_bytes(axis.source)
        for axis in grid.axes
        if axis.source
    )


def grid_or_refusal(domains: Domains, node: Call) -> Grid:
    """The grid that a call only Python can make has to run on."""
    graph, name = domains.graph, title(node)
    grid = domains.smallest_grid([node])
    if grid is None:
        dial = domains.obstacle([node])
        assert dial is not None
        if isinstance(dial, CurveDial):
            fix = "use only array arithmetic on a drawn curve, such as sums, `cumsum`, `where` and `interp`"
        else:
            fix = f"pass it `{dial.name}.sum()` and `len({dial.name})` instead of the whole row"
        what = f"{name} has to be precomputed, but `{dial.name}` can take too many forms to list"
        raise Refusal(what, fix, site=node.site)
    if grid.size > graph.limits.table_calls:
        size = megabytes(grid.size * 8 * weight(graph.value(node, {})))
        raise Refusal(
            f"{name} would have to be precomputed {grid.size:,} times ({size}) over {blame(node)}, "
            f"and the limit is {graph.limits.table_calls:,}",
            f"{_WAY_OUT}, or raise `table_calls` under [limits] in site.toml",
            site=node.site,
        )
    return grid


def check_bytes(graph: Graph, sizes: Sequence[tuple[Node, float]]) -> None:
    if sum(size for _, size in sizes) > graph.limits.table_bytes:
        node, size = max(sizes, key=lambda pair: pair[1])
        raise Refusal(
            f"the page would hold about {megabytes(size)} of precomputed values for this line, over {blame(node)}, "
            f"and the limit for a chapter is {megabytes(graph.limits.table_bytes)}",
            "use coarser steps, fewer controls or shorter arrays, or raise `table_bytes` under [limits] in site.toml",
            site=node.site,
        )


def title(node: Call) -> str:
    name = node.function.name
    if name == "call_method":
        name = getattr(node.inputs[1], "value", name)
    return name if " " in name else f"`{name}`" if node.function.costly else f"this use of `{name}`"


def blame(node: Node) -> str:
    return (
        " × ".join(f"`{dial.name}` ({len(dial.positions):,} positions)" for dial in in_order(node.dials))
        or "no control"
    )


def megabytes(size: float) -> str:
    return (
        f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:,.1f} MB" if size >= 1e5 else f"{size / 1e3:,.1f} kB"
    )

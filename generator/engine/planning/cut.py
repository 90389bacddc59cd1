"""Choosing where the graph is cut: which nodes the page holds as tables, and which it computes from them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import inf

from ..domains import LIGHT
from ..grids import Grid
from ..nodes import Call, Constant, Node, upstream
from ..values import kind_of, portable
from .lowering import Lowering, primitive_of
from .precision import FINEST_FIRST, Precision, precision_of_input
from .sizing import entry_bytes, table_bytes
from .stability import unstable_nodes

Need = tuple[Node, Precision]

_BYTES_A_STEP = 8
_BYTES_AN_EVALUATION = 0.003  # so that a second of the author's time is worth about ten kilobytes
_NOT_WORTH_SAVING = 1500  # bytes
_SLOW_ARRAY = 200_000  # elements; past this, the time that a step takes counts as bytes
_KEPT_EXACT = 4000  # bytes; a smaller table is not worth rounding

# Results of inexact arithmetic that can tip on a tie are numpy's own, when a table of them is this small.
_MOST_ENTRIES = {"s": 1000, "i": 5000, "b": 5000}
_MOST_BYTES, _MOST_WORK = 20_000, 4 * LIGHT


@dataclass(frozen=True)
class _Way:
    """One way for the page to have a value."""

    held: frozenset[Need]  # the tables and large constants that it takes
    steps: int = 0  # the longest chain of operations
    inexact: bool = False
    grid: Grid | None = None  # if the node itself is a table


@dataclass(frozen=True)
class Cut:
    precision: Mapping[Node, Precision]  # every node that the page has, inputs first
    tables: Mapping[Node, Grid]
    sizes: Mapping[Node, float]  # estimated bytes, of tables and constants


class Cutter:
    def __init__(self, lowering: Lowering, needs: Sequence[Need]) -> None:
        self.lowering, self.graph = lowering, lowering.graph
        self.order = upstream([node for node, _ in needs], inputs=lowering.parts)
        self.unstable = unstable_nodes(lowering, self.order)
        self.depth: dict[Node, int] = {}
        for node in self.order:
            self.depth[node] = max((self.depth.get(source, 0) for source in node.inputs), default=0) + 1
        self.bytes: dict[Need, float] = {}
        self.ways: dict[Need, _Way | None] = {}
        self.wanted: defaultdict[Node, set[Precision]] = defaultdict(set)
        for node, precision in needs:
            self.wanted[node].add(precision)
        for node in reversed(self.order):
            for precision in list(self.wanted[node]):
                for part, needed in self._inputs(node, precision):
                    self.wanted[part].add(needed)
        self._choose(free=frozenset())

    def can_have(self, need: Need) -> bool:
        return self.ways[need] is not None

    def cut(self, needs: Sequence[Need], extras: Sequence[Node]) -> Cut:
        """The cheapest cut found for the needs, with each of the extras that then comes almost free."""
        # What the first choice holds anyway can be reused for nothing, which may spare other tables.
        self._choose(free := self._held(needs))
        free = self._held(needs)
        cheap = [node for node in extras if self._cost(self.ways.get((node, "exact")), free) < _NOT_WORTH_SAVING]
        precision: dict[Node, Precision] = {}

        def demand(node: Node, wanted: Precision) -> None:
            precision[node] = min(wanted, precision.get(node, wanted), key=FINEST_FIRST.index)

        for need in (*needs, *((node, FINEST_FIRST[0]) for node in cheap)):
            demand(*need)
        tables: dict[Node, Grid] = {}
        for node in reversed(self.order):
            if node in precision:
                way = self.ways[node, precision[node]]
                assert way is not None
                if way.grid:
                    tables[node] = way.grid
                for need in () if way.grid else self._inputs(node, precision[node]):
                    demand(*need)
        sizes = {node: self.bytes[need] for node in precision if (need := (node, precision[node])) in self.bytes}
        sizes = {node: size for node, size in sizes.items() if node in tables or isinstance(node, Constant)}
        for node, size in sizes.items():
            if size * entry_bytes(self.graph, node, "exact") < _KEPT_EXACT * entry_bytes(
                self.graph, node, precision[node]
            ):
                precision[node] = "exact"
        return Cut({node: precision[node] for node in self.order if node in precision}, tables, sizes)

    def _held(self, needs: Sequence[Need]) -> frozenset[Need]:
        return frozenset().union(*(way.held for need in needs if (way := self.ways[need])))

    def _inputs(self, node: Node, precision: Precision) -> Iterator[Need]:
        for index, part in enumerate(self.lowering.parts(node)):
            yield part, precision_of_input(self.graph, node, index, precision)

    def _choose(self, free: frozenset[Need]) -> None:
        for node in self.order:
            for precision in self.wanted[node]:
                self.ways[node, precision] = self._best(node, precision, free)

    def _cost(self, way: _Way | None, free: frozenset[Need]) -> float:
        if way is None:
            return inf
        paid = [need for need in way.held if not (need in free or (need[0], "exact") in free)]
        return sum(sorted(self.bytes[need] for need in paid)) + way.steps * _BYTES_A_STEP

    def _best(self, node: Node, precision: Precision, free: frozenset[Need]) -> _Way | None:
        need = node, precision
        if isinstance(node, Constant):
            self.bytes[need] = entry_bytes(self.graph, node, precision)
            held = frozenset([need] if self.bytes[need] > 100 else [])
            return _Way(held) if portable(node.value) is not None else None
        computed = self._computed(node, precision)
        if not isinstance(node, Call) or primitive_of(node):
            return computed
        cost = self._cost(computed, free)
        example = portable(self.graph.example(node))
        most_entries = _MOST_ENTRIES.get(kind_of(example), 0) if example is not None else 0
        may_tip = computed is not None and computed.inexact and most_entries > 0
        if not (may_tip or cost > _NOT_WORTH_SAVING) or not self.lowering.is_portable(node):
            return computed
        domains = self.lowering.domains
        grid = domains.grid([node]) if computed else domains.smallest_grid([node])
        if grid is None or grid.size > self.graph.limits.table_calls:
            return computed
        size = self.bytes[need] = table_bytes(self.graph, node, grid, precision)
        is_small = may_tip and grid.size <= most_entries and size <= _MOST_BYTES and grid.work([node]) <= _MOST_WORK
        effort = grid.size * self.depth[node] * _BYTES_AN_EVALUATION
        return _Way(frozenset([need]), grid=grid) if is_small or size + effort < 0.8 * cost else computed

    def _computed(self, node: Node, precision: Precision) -> _Way | None:
        lowered = self.lowering.of(node)
        if not isinstance(lowered, Node) or node in self.unstable:
            return None
        ways = [way for need in self._inputs(node, precision) if (way := self.ways[need])]
        if len(ways) < len(self.lowering.parts(node)):
            return None
        primitive = primitive_of(node)
        held = frozenset().union(*(way.held for way in ways))
        if primitive and (elements := max(self.graph.weights(node))) > _SLOW_ARRAY:
            self.bytes[node, precision] = elements / 10
            held |= {(node, precision)}
        rounds = bool(primitive and not primitive.operation.exact) and self._is_float(node)
        steps = max((way.steps for way in ways), default=0) + bool(primitive)
        return _Way(held, steps, rounds or any(way.inexact for way in ways))

    def _is_float(self, node: Node) -> bool:
        example = portable(self.graph.example(node))
        return example is not None and kind_of(example) == "f"

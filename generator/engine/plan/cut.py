"""Choosing where the graph is cut: which nodes the page holds as tables, and which it computes from them."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import inf, prod

from ..ir.interpreter import Grid
from ..ir.nodes import Call, Constant, Input, Loop, Node, body_of, upstream
from ..ir.types import widest
from ..ops.lowering import Lowering, primitive_of
from ..tables.domains import LIGHT, Domains
from .precision import FINEST_FIRST, Precision, precision_of_input
from .sizing import entry_bytes, table_bytes

Need = tuple[Node, Precision]

# Every cost is in bytes.
_BYTES_A_STEP = 8
_BYTES_FOR_WORK = 0.03  # of the build's, so that a second of the author's time is worth a few kilobytes
_NOT_WORTH_SAVING = 1500
_SLOW_MOVE = 200_000  # elements of one array, past which a move's time counts
_SLOW_LOOP = 2_000_000  # likewise, operations in a loop
_BYTES_FOR_WAITING = 0.005  # for each operation past that, so that a frame of the reader's time is worth about 50 kB
_KEPT_EXACT = 4000  # a smaller table is not worth rounding

# A comparison of nearly equal floats may go the other way in a browser, so numpy's result is stored if that is cheap.
_MOST_ENTRIES = {"s": 1000, "i": 5000, "b": 5000}
_MOST_BYTES, _MOST_WORK = 20_000, 4 * LIGHT


@dataclass(frozen=True)
class _Way:
    """One way for the page to have a value."""

    held: frozenset[Need]  # the tables, loops and large constants that it takes
    steps: int = 0  # the longest chain of operations
    inexact: bool = False
    is_held: bool = False  # the node itself is a table or a constant
    grid: Grid | None = None


@dataclass(frozen=True)
class Cut:
    precision: Mapping[Node, Precision]  # every node that the page has, inputs first
    tables: Mapping[Node, Grid]
    sizes: Mapping[Node, float]  # estimated bytes, of tables and constants
    parts: Callable[[Node], Sequence[Node]]


def is_inexact(lowering: Lowering, node: Node) -> bool:
    """Whether the node's own arithmetic may differ from numpy's in the last bit."""
    if isinstance(node, Loop):
        _, body, _ = body_of(node, range(len(node.parameters)), lambda step: lowering.parts(step) or ())
        return any(is_inexact(lowering, step) for step in body)
    primitive = primitive_of(node)
    return primitive is not None and not primitive.definition.exact and "f" in lowering.type_of(node).kinds


class Cutter:
    def __init__(
        self, domains: Domains, needs: Sequence[Need], secret: Collection[Node], numpys: Collection[Node]
    ) -> None:
        """The page must not hold the `secret` nodes, and must not compute those that have to be `numpys` own."""
        self.domains, self.lowering, self.interpreter = domains, domains.lowering, domains.interpreter
        self.secret, self.numpys = secret, numpys
        self.order = upstream([node for node, _ in needs], inputs=self.parts)
        self.bytes: dict[Need, float] = {}
        self.ways: dict[Need, _Way | None] = {}
        self._inexact = {node for node in self.order if is_inexact(self.lowering, node)}
        self._tables: dict[tuple[Node, bool], tuple[Grid, float] | None] = {}
        self.wanted: defaultdict[Node, set[Precision]] = defaultdict(set)
        for node, precision in needs:
            self.wanted[node].add(precision)
        for node in reversed(self.order):
            for precision in list(self.wanted[node]):
                for part, needed in self._inputs(node, precision):
                    self.wanted[part].add(needed)
        self._choose(free=frozenset())

    def parts(self, node: Node) -> Sequence[Node]:
        return self.lowering.parts(node) or ()

    def can_have(self, need: Need) -> bool:
        return self.ways[need] is not None

    def cut(self, needs: Sequence[Need], extras: Sequence[Node]) -> Cut:
        """The cheapest cut found for the needs, with each of the extras that then comes almost free."""
        # What the first choice holds anyway can be reused for nothing, which may spare other tables.
        self._choose(self._held(needs))
        free = self._held(needs)
        cheap = [node for node in extras if self._cost(self.ways.get((node, "exact")), free) < _NOT_WORTH_SAVING]
        precision: dict[Node, Precision] = {}

        def demand(node: Node, wanted: Precision) -> None:
            precision[node] = min(wanted, precision.get(node, wanted), key=FINEST_FIRST.index)

        for need in (*needs, *((node, FINEST_FIRST[0]) for node in cheap)):
            demand(*need)
        tables: dict[Node, Grid] = {}
        sizes: dict[Node, float] = {}
        for node in reversed(self.order):
            if node in precision:
                way = self.ways[node, precision[node]]
                assert way is not None
                tables |= {node: way.grid} if way.grid else {}
                sizes |= {node: self.bytes[node, precision[node]]} if way.is_held else {}
                for need in () if way.is_held else self._inputs(node, precision[node]):
                    demand(*need)
        for node, size in sizes.items():
            exact, rounded = (entry_bytes(self.domains, node, each) for each in (FINEST_FIRST[0], precision[node]))
            if size * exact < _KEPT_EXACT * rounded:
                precision[node] = "exact"
        return Cut({node: precision[node] for node in self.order if node in precision}, tables, sizes, self.parts)

    def _held(self, needs: Sequence[Need]) -> frozenset[Need]:
        return frozenset().union(*(way.held for need in needs if (way := self.ways[need])))

    def _inputs(self, node: Node, precision: Precision) -> Iterator[Need]:
        for index, part in enumerate(self.parts(node)):
            yield part, precision_of_input(self.lowering, node, index, precision)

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
        computed = None if isinstance(node, Constant) else self._computed(node, precision)
        if node.page_only or isinstance(node, Input) or node in self.secret:
            return computed
        cost, kind = self._cost(computed, free), self.lowering.type_of(node)
        if not kind.is_portable:
            return computed
        if isinstance(node, Constant):
            size = self.bytes[need] = entry_bytes(self.domains, node, precision)
            return _Way(frozenset([need] if size > 100 else []), is_held=True) if size <= cost else computed
        most_entries = _MOST_ENTRIES.get(widest(kind.kinds), 0)
        may_tip = computed is not None and computed.inexact and most_entries > 0
        if not (may_tip or cost > _NOT_WORTH_SAVING) or not (found := self._table(node, is_needed=computed is None)):
            return computed
        grid, work = found
        size = table_bytes(self.domains, node, grid, precision)
        is_small = may_tip and grid.size <= most_entries and size <= _MOST_BYTES and work <= _MOST_WORK
        # A loop that may never end is safer in the page, which can stop it.
        is_unsafe = computed is not None and any(
            isinstance(step, Loop) and not step.is_bounded for step, _ in computed.held
        )
        is_better = not is_unsafe and (is_small or size + work * _BYTES_FOR_WORK < 0.8 * cost)
        if not is_better:
            return computed
        self.bytes[need] = size
        return _Way(frozenset([need]), is_held=True, grid=grid)

    def _table(self, node: Node, is_needed: bool) -> tuple[Grid, float] | None:
        """The node's grid, and the work of computing it there."""
        if (node, is_needed) not in self._tables:
            grid = self.domains.smallest_grid([node]) if is_needed else self.domains.grid([node])
            fits = grid is not None and grid.size <= self.domains.graph.limits.table_calls
            self._tables[node, is_needed] = (grid, self.interpreter.work(grid, [node])) if grid and fits else None
        return self._tables[node, is_needed]

    def _computed(self, node: Node, precision: Precision) -> _Way | None:
        if node in self.numpys or self.lowering.parts(node) is None:
            return None
        ways = [way for need in self._inputs(node, precision) if (way := self.ways[need])]
        if len(ways) < len(self.parts(node)):
            return None
        held = frozenset().union(*(way.held for way in ways))
        if (size := self._own_bytes(node)) > 0:
            self.bytes[node, precision] = size
            held |= {(node, precision)}
        steps = max((way.steps for way in ways), default=0) + bool(primitive_of(node))
        return _Way(held, steps, node in self._inexact or any(way.inexact for way in ways))

    def _own_bytes(self, node: Node) -> float:
        """The code of a loop, and the time of anything slow."""
        if isinstance(node, Loop):
            return 1000 + max(node.work - _SLOW_LOOP, 0) * _BYTES_FOR_WAITING
        kind = node.type
        if (
            isinstance(node, Call)
            and kind
            and kind.shape
            and kind.is_portable
            and not (node.page_only and None in kind.shape)
        ):
            elements = (
                prod(length or 0 for length in kind.shape) if kind.is_fixed else max(self.interpreter.weights(node))
            )
            return elements / 10 if elements > _SLOW_MOVE else 0
        return 0

"""Finding, for each recorded call, the browser's operations that give the same value."""

from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import Any

import numpy as np

from ..dials import OutcomesDial, State
from ..domains import THOROUGH, Domains
from ..failures import Failure
from ..graph import Graph
from ..nodes import Call, Constant, Node, Source, upstream
from ..operations import Primitive, operand
from ..recipes import rewrite
from ..recipes.terms import Term, Workbench, array, require
from ..templates import Template
from ..values import LARGEST_EXACT, close, kind_of, portable

Lowered = Node | tuple["Lowered", ...]

# Wide enough for log-gamma arithmetic at a million trials; a wrong recipe is off by far more.
_TOLERANCE = 1e-7


class _Sees(IntEnum):
    """How much of a row of outcomes a node depends on."""

    COUNTS = 0
    EACH = 1  # element by element
    ORDER = 2


def primitive_of(node: Node) -> Primitive | None:
    return node.function if isinstance(node, Call) and isinstance(node.function, Primitive) else None


class Lowering:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.domains = Domains(graph, self._follows_order)
        self._lowered: dict[Node, Lowered | None] = {}
        self._fixed: dict[Node, bool] = {}
        self._sees: dict[Node, _Sees] = {}

    def of(self, node: Node) -> Lowered | None:
        """What the browser computes in the node's place, or None if the node has to be precomputed."""
        if not isinstance(node, Call) or primitive_of(node):
            return node
        for step in upstream([node], self._lowered.__contains__):
            self._lowered[step] = self._lower(step) if isinstance(step, Call) else step
        return self._lowered[node]

    def parts(self, node: Node) -> Sequence[Node]:
        """What the browser needs in order to compute the node."""
        lowered = self.of(node)
        return node.inputs if lowered is node else () if lowered is None else _flatten(lowered)

    def learn(self, state: State) -> None:
        """Take in a state at which something held that held at no sample."""
        self.graph.add_sample(state)
        self._lowered.clear()
        self._fixed.clear()

    def is_portable(self, node: Node) -> bool:
        values = [value for _, value in self._witnessed(node)]
        return bool(values) and all(portable(value) is not None for value in values)

    def _witnessed(self, node: Node) -> list[tuple[State, Any]]:
        """The node's samples. A branch that none of them takes is searched for a state that does."""
        if not (found := list(self.graph.sampled(node))) and (grid := self.domains.grid([node])):
            if grid.work([node]) <= THOROUGH:
                (values,) = grid.evaluate([node])
                point = next((point for point, value in np.ndenumerate(values) if type(value) is not Failure), None)
                if point is not None:
                    self.graph.add_sample(grid.state(point))
            return list(self.graph.sampled(node))
        return found

    def _lower(self, node: Call) -> Lowered | None:
        if not isinstance(node.function, Template) or not (samples := self._witnessed(node)):
            return None
        bench = Workbench(self.graph, samples[0][0], node.site, self.has_fixed_shape)
        try:
            with self.graph.evaluation():
                args, kwargs = node.function.arguments([self._operand(bench, source) for source in node.inputs])
                lowered = self._nodes(rewrite(node.function.target, args, dict(kwargs)))
                steps = upstream(_flatten(lowered), lambda step: not primitive_of(step))
                require(all(self._agrees(lowered, state, value) for state, value in samples))
                require(not any(self._overflows(step, state) for step in steps for state, _ in samples))
        except Exception:  # a recipe that does not fit these arguments, in whatever way
            return None
        return lowered

    def _operand(self, bench: Workbench, source: Node) -> Any:
        if isinstance(source, Constant):
            return source.value
        if isinstance(members := self._lowered[source], tuple):
            return _terms(bench, members)
        require(self.is_portable(source))
        values = [value for _, value in self.graph.sampled(source)]
        require(not any(_is_narrow(value, "f") for value in values))
        return Term(bench, source, frozenset(map(type, values)))

    def _nodes(self, result: Any) -> Lowered:
        if type(result) is tuple:
            return tuple(map(self._nodes, result))
        result = array(result)
        return result.node if isinstance(result, Term) else self.graph.constant(result)

    def _agrees(self, lowered: Lowered, state: State, expected: Any) -> bool:
        if isinstance(lowered, tuple):
            members = zip(lowered, expected, strict=True)
            return type(expected) is tuple and all(self._agrees(part, state, value) for part, value in members)
        repeated = self.graph.value(lowered, state)
        if isinstance(expected, float) and isinstance(repeated, float) and expected == repeated:
            return True
        wanted, found = portable(expected), portable(repeated)
        if wanted is None or found is None or _is_narrow(expected, "fiu"):
            return False
        return (kind_of(wanted) == kind_of(found) or not wanted.size) and close(wanted, found, _TOLERANCE)

    def _overflows(self, node: Node, state: State) -> bool:
        """numpy's integers wrap round where the browser's lose digits."""
        primitive, result = primitive_of(node), self.graph.value(node, state)
        if not (primitive and primitive.operation.overflows) or type(result) is Failure or result.dtype.kind != "i":
            return False
        as_floats = primitive.run(*(operand(self.graph.value(source, state)).astype(float) for source in node.inputs))
        return bool((np.abs(as_floats) >= LARGEST_EXACT).any())

    def has_fixed_shape(self, node: Node) -> bool:
        for step in upstream([node], self._is_known_fixed_or_not, self.parts):
            self._fixed[step] = self._is_fixed(step)
        return self._fixed[node]

    def _is_known_fixed_or_not(self, node: Node) -> bool:
        if node not in self._fixed:
            shapes = {_shape(value) for _, value in self.graph.sampled(node)}
            if len(shapes) != 1 or not node.dials or shapes == {()}:
                self._fixed[node] = len(shapes) == 1
        return node in self._fixed

    def _is_fixed(self, node: Node) -> bool:
        if isinstance(node, Source):
            return not isinstance(node.dial, OutcomesDial) or node.dial.bounds[0] == node.dial.bounds[1]
        if self.of(node) is None:
            measured = self.graph.call(Template(_shape, [None], []), _shape, [node], node.site, guarded=True)
            grid = self.domains.smallest_grid([node])
            if grid is None or grid.size > self.graph.limits.table_calls:
                return False
            return len({shape for shape in grid.evaluate([measured])[0].flat if type(shape) is not Failure}) == 1
        primitive = primitive_of(node)
        sizes = node.inputs[primitive.operation.sized_by] if primitive and primitive.operation.sized_by else ()
        if primitive and primitive.lazy and len({_shape(self.graph.example(side)) for side in node.inputs[1:]}) > 1:
            return False
        return not any(size.dials for size in sizes) and all(self._fixed[part] for part in self.parts(node))

    def _follows_order(self, node: Node) -> bool:
        def settled(step: Node) -> bool:
            return step in self._sees or not any(isinstance(dial, OutcomesDial) for dial in step.dials)

        def sources(step: Node) -> Sequence[Node]:
            return self.parts(step) or step.inputs

        for step in upstream([node], settled, sources):
            self._sees[step] = self._what_it_sees(step, sources(step))
        return self._sees.get(node, _Sees.COUNTS) != _Sees.COUNTS

    def _what_it_sees(self, node: Node, sources: Sequence[Node]) -> _Sees:
        if isinstance(node, Source):
            return _Sees.EACH
        seen = {source: self._sees.get(source, _Sees.COUNTS) for source in sources}
        most, primitive = max(seen.values(), default=_Sees.COUNTS), primitive_of(node)
        if most != _Sees.EACH or (primitive is None and self.of(node) is not None):
            return most
        if primitive and primitive.name in ("reduce", "length", "sort"):
            return _Sees.COUNTS
        others_are_scalars = all(seen[source] or _shape(self.graph.example(source)) == () for source in sources)
        one_row = sum(isinstance(dial, OutcomesDial) for dial in node.dials) == 1
        return (
            _Sees.EACH
            if primitive and primitive.operation.elementwise and others_are_scalars and one_row
            else _Sees.ORDER
        )


def _flatten(lowered: Lowered) -> list[Node]:
    return [node for part in lowered for node in _flatten(part)] if isinstance(lowered, tuple) else [lowered]


def _terms(bench: Workbench, members: Iterable[Lowered]) -> tuple[Any, ...]:
    return tuple(_terms(bench, part) if isinstance(part, tuple) else Term(bench, part) for part in members)


def _shape(value: Any) -> Any:
    if hasattr(value, "shape"):
        return value.shape
    if isinstance(value, list | tuple):
        return len(value), *dict.fromkeys(map(_shape, value))
    return (len(value), None) if hasattr(value, "__len__") else ()


def _is_narrow(value: Any, kinds: str) -> bool:
    """The browser has only 64-bit numbers, which round and wrap differently."""
    dtype = getattr(value, "dtype", None)
    return isinstance(dtype, np.dtype) and dtype.kind in kinds and dtype not in (np.float64, np.int64)

"""Evaluating nodes at many states at once. Each node runs once for each combination of the axes it depends on."""

from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np

from .dials import Dial, State
from .failures import Failure
from .graph import REMEMBERED_ON_GRIDS, Graph
from .nodes import Call, Constant, Node, Source, upstream
from .values import Array

_WORK_A_STEP = 20
_SHRINKS = 20
_NUMBERS_AT_ONCE = 12_000_000
_OBJECT_OVERHEAD = 8  # a Python object takes the room of this many numbers


@dataclass(frozen=True, eq=False)
class Axis:
    """Values to run over: a control's, the distinct ones of a node computed from controls, or a list of states."""

    values: Mapping[Node, Array]  # one-dimensional arrays of objects, all of one length
    dial: Dial | None = None  # if they are a control's
    states: Sequence[State] = ()  # if they were listed: a state for each
    source: "Grid | None" = None  # if they were found: where
    key: Array | None = None  # for each point of the source, the index of its value

    def __len__(self) -> int:
        return len(next(iter(self.values.values())))

    def state(self, index: int) -> State:
        if self.source is None or self.key is None:
            return {self.dial: self.dial.positions[index]} if self.dial else self.states[index]
        return self.source.state(np.argwhere(self.key == index)[0])

    @classmethod
    def listing(cls, sources: Iterable[Source], states: Sequence[State]) -> "Axis":
        def column(dial: Dial) -> Array:
            return objects([dial.value_at(state.get(dial, dial.start)) for state in states])

        return cls({node: column(node.dial) for node in sources}, states=states)


def objects(items: Sequence[Any]) -> Array:
    return np.fromiter(items, dtype=object, count=len(items))


@dataclass(frozen=True)
class Grid:
    graph: Graph
    axes: tuple[Axis, ...]

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(map(len, self.axes))

    @property
    def size(self) -> int:
        return prod(self.shape)

    def state(self, point: Iterable[Any]) -> State:
        return {
            dial: position
            for axis, index in zip(self.axes, point, strict=True)
            for dial, position in axis.state(int(index)).items()
        }

    def steps(self, targets: Iterable[Node]) -> dict[Node, frozenset[int]]:
        """The nodes to evaluate, inputs first, each with the axes that it varies along."""
        spans = {node: frozenset([index]) for index, axis in enumerate(self.axes) for node in axis.values}
        steps = {}
        for node in upstream(targets, spans.__contains__):
            spans[node] = steps[node] = frozenset().union(*(spans[source] for source in node.inputs))
        return steps

    def work(self, targets: Iterable[Node]) -> float:
        """The cost of evaluating the targets, in operations on small arrays."""
        shape = self.shape
        return sum(
            _WORK_A_STEP
            + prod(shape[axis] for axis in span) * (1 if _is_costly(node) else _work(max(self.graph.weights(node))))
            for node, span in self.steps(targets).items()
        )

    def has_arrays(self, targets: Iterable[Node]) -> bool:
        return any(span and max(self.graph.weights(node)) > 1 for node, span in self.steps(targets).items())

    def most_calls(self, targets: Iterable[Node]) -> int:
        """How often the most-run precomputed call would run."""
        spans = [span for node, span in self.steps(targets).items() if _is_costly(node)]
        return max((prod(self.shape[axis] for axis in span) for span in spans), default=0)

    def evaluate(self, targets: Sequence[Node]) -> list[Array]:
        """For each target, an array of objects with this grid's shape."""
        spans = self.steps(targets)
        given = {
            node: values.reshape(self._extent([index]))
            for index, axis in enumerate(self.axes)
            for node, values in axis.values.items()
        }
        for node, span in spans.items():
            if (remembered := self.graph.grid_values.get(self._key(node, span))) is not None:
                given[node] = remembered[0].reshape(self._extent(span))
        steps = upstream(targets, given.__contains__)
        sizes = {node: max(self.graph.weights(node)) for node in steps}
        # Scalars, and the small results of large arrays, are kept for the next grid with the same axes.
        kept = [
            node
            for node in steps
            if spans[node] and (sizes[node] == 1 or any(sizes.get(s, 0) > _SHRINKS * sizes[node] for s in node.inputs))
        ]
        kept = [node for node in kept if prod(self._extent(spans[node])) * sizes[node] <= REMEMBERED_ON_GRIDS / 4]
        shapes = {node: self._extent(spans[node]) for node in kept if node not in targets}
        results = {
            node: np.empty(shape, dtype=object) for node, shape in (shapes | dict.fromkeys(targets, self.shape)).items()
        }
        for window in self._windows([(spans[node], sizes[node] + _OBJECT_OVERHEAD) for node in steps if spans[node]]):
            found = self._evaluate_window(steps, given, window)
            for node, result in results.items():
                result[_part(window, result)] = found[node] if sizes.get(node, 1) == 1 else _detached(found[node])
        for node in kept:
            own = results[node][tuple(slice(length) for length in self._extent(spans[node]))]
            self.graph.remember_grid(self._key(node, spans[node]), own, sizes[node])
        return [results[node] for node in targets]

    def _key(self, node: Node, span: frozenset[int]) -> Hashable:
        return node, *(self.axes[index] for index in sorted(span))

    def _extent(self, span: Collection[int]) -> tuple[int, ...]:
        return tuple(len(axis) if index in span else 1 for index, axis in enumerate(self.axes))

    def _windows(self, loads: Sequence[tuple[frozenset[int], int]]) -> Iterator[tuple[slice, ...]]:
        """The grid in pieces, each small enough that all its intermediate values fit in memory."""
        pending = [tuple(range(length) for length in self.shape)]
        while pending:
            block = pending.pop()
            load = sum(size * prod(len(block[axis]) for axis in span) for span, size in loads)
            longest = max(range(len(block)), key=lambda axis: len(block[axis]), default=None)
            if longest is not None and load > _NUMBERS_AT_ONCE and len(whole := block[longest]) > 1:
                halves = whole[len(whole) // 2 :], whole[: len(whole) // 2]
                pending += [(*block[:longest], half, *block[longest + 1 :]) for half in halves]
            else:
                yield tuple(slice(part.start, part.stop) for part in block)

    def _evaluate_window(
        self, steps: Sequence[Node], given: Mapping[Node, Array], window: tuple[slice, ...]
    ) -> dict[Node, Array]:
        found = {node: values[_part(window, values)] for node, values in given.items()}
        used = {source for node in steps for source in node.inputs}
        tainted = {node for node in used & found.keys() if Failure in set(map(type, found[node].flat))}
        with self.graph.evaluation():
            for node in steps:
                if isinstance(node, Constant):
                    found[node] = objects([node.value]).reshape(())
                    continue
                assert isinstance(node, Call)
                inputs = [found[source] for source in node.inputs]
                extent = np.broadcast_shapes(*{values.shape for values in inputs})
                columns = [np.broadcast_to(values, extent).ravel().tolist() for values in inputs]
                results = node.function.map(columns, node.site, not tainted.isdisjoint(node.inputs))
                if Failure in set(map(type, results)):
                    tainted.add(node)
                found[node] = objects(results).reshape(extent)
        return found


def _part(window: tuple[slice, ...], values: Array) -> Any:
    return tuple(part if length > 1 else slice(None) for part, length in zip(window, values.shape, strict=True)) or ...


def _detached(values: Array) -> Array:
    """A slice would keep the whole of its array alive."""
    copies = [item.copy() if type(item) is np.ndarray and item.base is not None else item for item in values.flat]
    return objects(copies).reshape(values.shape)


def _is_costly(node: Node) -> bool:
    return isinstance(node, Call) and node.function.costly


def _work(numbers: int) -> float:
    return 0.1 if numbers == 1 else 1 + numbers / 1000

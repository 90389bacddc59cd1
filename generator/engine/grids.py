"""Evaluating nodes at many states at once. Each node runs once for each combination of the axes it depends on."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np

from .dials import Dial, State
from .failures import Failure
from .graph import Graph
from .nodes import Call, Constant, Node, Source, upstream
from .values import Array

_NUMBERS_AT_ONCE = 12_000_000
_OBJECT_OVERHEAD = 8  # a Python object takes the room of this many numbers


@dataclass(frozen=True, eq=False)
class Axis:
    """Values to run over: a control's, the distinct ones of a node computed from controls, or a list of states."""

    values: Mapping[Node, Array]  # one-dimensional arrays of objects, all of one length
    states: Sequence[State] = ()  # if the values were listed: a state for each
    source: "Grid | None" = None  # if they were found: where
    key: Array | None = None  # for each point of the source, the index of its value

    def __len__(self) -> int:
        return len(next(iter(self.values.values())))

    def state(self, index: int) -> State:
        if self.source is None or self.key is None:
            return self.states[index]
        return self.source.state(np.argwhere(self.key == index)[0])

    @classmethod
    def listing(cls, sources: Iterable[Source], states: Sequence[State]) -> "Axis":
        def column(dial: Dial) -> Array:
            return objects([dial.value_at(state.get(dial, dial.start)) for state in states])

        return cls({node: column(node.dial) for node in sources}, states)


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

    def state(self, point: Iterable[int]) -> State:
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
            prod(shape[axis] for axis in span) * (1 if _is_costly(node) else _work(max(self.graph.weights(node))))
            for node, span in self.steps(targets).items()
        )

    def most_calls(self, targets: Iterable[Node]) -> int:
        """How often the most-run precomputed call would run."""
        spans = [span for node, span in self.steps(targets).items() if _is_costly(node)]
        return max((prod(self.shape[axis] for axis in span) for span in spans), default=0)

    def evaluate(self, targets: Sequence[Node]) -> list[Array]:
        """For each target, an array of objects with this grid's shape."""
        steps = self.steps(targets)
        loads = [(span, max(self.graph.weights(node)) + _OBJECT_OVERHEAD) for node, span in steps.items() if span]
        results = [np.empty(self.shape, dtype=object) for _ in targets]
        pending = [tuple(range(length) for length in self.shape)]
        while pending:
            block = pending.pop()
            load = sum(size * prod(len(block[axis]) for axis in span) for span, size in loads)
            longest = max(range(len(block)), key=lambda axis: len(block[axis]), default=None)
            if longest is not None and load > _NUMBERS_AT_ONCE and len(whole := block[longest]) > 1:
                halves = whole[len(whole) // 2 :], whole[: len(whole) // 2]
                pending += [(*block[:longest], half, *block[longest + 1 :]) for half in halves]
                continue
            window = tuple(slice(part.start, part.stop) for part in block)
            found = self._evaluate_block(steps, window)
            for result, target in zip(results, targets, strict=True):
                result[(*window, ...)] = found[target]
        return results

    def _evaluate_block(self, steps: Iterable[Node], window: tuple[slice, ...]) -> dict[Node, Array]:
        found: dict[Node, Array] = {}
        for index, axis in enumerate(self.axes):
            shape = [-1 if other == index else 1 for other in range(len(self.axes))]
            found |= {node: values[window[index]].reshape(shape) for node, values in axis.values.items()}
        tainted = {node for node, values in found.items() if Failure in set(map(type, values.flat))}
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


def _is_costly(node: Node) -> bool:
    return isinstance(node, Call) and node.function.costly


def _work(numbers: int) -> float:
    return 0.1 if numbers == 1 else 1 + numbers / 1000

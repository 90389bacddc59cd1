"""The one evaluator in Python. It calls each node's real function, at one state of the controls or over a grid."""

from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from math import prod
from typing import Any

import numpy as np

from ..control import Control, State, corner_states, describe_state, random_states
from ..errors import Failure, Refusal
from ..python import ENDLESS_FIX
from ..values import Array, weight
from .columns import Columns, objects
from .graph import Graph
from .nodes import Call, Cond, Constant, Input, Node, first_failure, is_opaque, simulation_cost, upstream

_REMEMBERED = 4_000_000  # numbers kept from single states, and as many again from grids
_NUMBERS_AT_ONCE = 3_000_000
_OBJECT_OVERHEAD = 8  # a Python object takes the room of this many numbers
_WORK_A_STEP = 20
_LONG_SIMULATION = 20_000  # operations on small arrays
_SHRINKS = 20


@dataclass(frozen=True, eq=False)
class Axis:
    """Values to run over: a control's, the distinct ones of a node computed from controls, or a list of states."""

    values: Mapping[Node, Array]  # one-dimensional arrays of objects, all of one length
    control: Control | None = None  # if they are a control's
    states: Sequence[State] = ()  # if they were listed: a state for each
    source: "Grid | None" = None  # if they were found: where
    key: Array | None = None  # for each point of the source, the index of its value

    def __len__(self) -> int:
        return len(next(iter(self.values.values())))

    def state(self, index: int) -> State:
        if self.source is None or self.key is None:
            return {self.control: self.control.positions[index]} if self.control else self.states[index]
        return self.source.state(np.unravel_index(np.argmax(self.key == index), self.key.shape))


@dataclass(frozen=True)
class Grid:
    """Every combination of the values along some independent axes."""

    axes: tuple[Axis, ...]

    @classmethod
    def listing(cls, targets: Iterable[Node], states: Sequence[State]) -> "Grid":
        def column(control: Control) -> Array:
            return objects([control.value_at(state.get(control, control.start)) for state in states])

        columns: dict[Node, Array] = {n: column(n.control) for n in upstream(targets) if isinstance(n, Input)}
        return cls((Axis(columns, states=states),) if columns else ())

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(map(len, self.axes))

    @property
    def size(self) -> int:
        return prod(self.shape)

    def state(self, point: Iterable[Any]) -> State:
        states = [axis.state(int(index)) for axis, index in zip(self.axes, point, strict=True)]
        return {control: position for state in states for control, position in state.items()}

    def state_at(self, flat_index: int) -> State:
        return self.state(np.unravel_index(flat_index, self.shape))

    def spans(self, targets: Iterable[Node]) -> dict[Node, frozenset[int]]:
        """The nodes to evaluate, inputs first, each with the axes that it varies along."""
        given = {node: frozenset([index]) for index, axis in enumerate(self.axes) for node in axis.values}
        spans = {}
        for node in upstream(targets, given.__contains__):
            given[node] = spans[node] = frozenset().union(*(given[source] for source in node.inputs))
        return spans

    def extent(self, span: Collection[int]) -> tuple[int, ...]:
        return tuple(len(axis) if index in span else 1 for index, axis in enumerate(self.axes))

    def most_calls(self, targets: Iterable[Node]) -> int:
        """How often the most-run opaque call would run."""
        return max(
            (prod(self.extent(span)) for node, span in self.spans(targets).items() if is_opaque(node)), default=0
        )


class Interpreter:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.is_running = False  # while it is, the author's code has plain values and nothing is recorded
        self._at_states: dict[tuple[Node, tuple[Any, ...]], Any] = {}
        self._on_grids: dict[Hashable, tuple[Array, int]] = {}  # with the room that each takes
        self._room_at_states = self._room_on_grids = 0
        self._weights: dict[Node, list[int]] = {}
        self._samples: list[State] = []

    @contextmanager
    def running(self) -> Iterator[None]:
        before, self.is_running = self.is_running, True
        try:
            with np.errstate(all="ignore"):
                yield
        finally:
            self.is_running = before

    def _apply(self, node: Node, columns: Sequence[Sequence[Any]], may_have_failed: bool) -> list[Any]:
        """The node's value for each row of its inputs' values."""
        if isinstance(node, Cond):
            return [test if type(test) is Failure else a if test else b for test, a, b in zip(*columns, strict=True)]
        assert isinstance(node, Call), f"{node} has no value in Python"
        return node.function.map(columns, node.site, may_have_failed)

    def value(self, target: Node, state: State) -> Any:
        """What plain Python gives at this state, or a Failure."""
        found: dict[Node, Any] = {}

        def place(node: Node) -> tuple[Node, tuple[Any, ...]]:
            return node, tuple([state.get(control, control.start) for control in node.controls])

        def known(node: Node) -> bool:
            if isinstance(node, Constant):
                found[node] = node.value
            elif isinstance(node, Input):
                found[node] = node.control.value_at(state.get(node.control, node.control.start))
            elif (key := place(node)) in self._at_states:
                found[node] = self._at_states[key]
            return node in found

        if known(target):
            return found[target]
        with self.running():
            for node in upstream([target], known):
                arguments = [found[source] for source in node.inputs]
                failed = bool(first_failure(arguments))
                if isinstance(node, Call) and not failed:
                    self._check_size(node, state, node.function.size_estimate(arguments))
                (found[node],) = (value,) = self._apply(node, [[item] for item in arguments], failed)
                self._check_size(node, state, value.size if isinstance(value, np.ndarray) else 0)
                size = weight(value)
                if size < 100 or not state or self._room_at_states + size < _REMEMBERED:
                    self._at_states[place(node)] = value
                    self._room_at_states += size
        return found[target]

    def require(self, node: Node, state: State) -> Any:
        value = self.value(node, state)
        if type(value) is Failure:
            raise value.refusal(describe_state(state, node.controls), state)
        return value

    def _check_size(self, node: Node, state: State, size: float) -> None:
        if size > (limit := self.graph.limits.array_size):
            where = describe_state(state, node.controls)
            what = f"this array has {size:,.0f} elements{where and f' at {where}'}, over the limit of {limit:,}"
            raise Refusal(what, "make it smaller, or raise `array_size` under [limits] in site.toml", site=node.site)

    @property
    def samples(self) -> list[State]:
        """The start and a few far-flung states. They serve estimates of cost, and decide nothing that is shown."""
        controls = self.graph.controls
        if not self._samples or len(self._samples[-1]) != len(controls):
            self._samples = [{}, *corner_states(controls, 4), *random_states(controls, 2)]
        return self._samples

    def sampled(self, node: Node) -> Iterator[Any]:
        """The node's value at each sample state where it has one."""
        for state in self.samples if node.controls else [{}]:
            if type(value := self.value(node, state)) is not Failure:
                yield value
            elif value.fix == ENDLESS_FIX:  # one such wait is enough
                return

    def glimpsed(self, node: Node) -> Iterator[Any]:
        """As `sampled`, but a long simulation is run only once."""
        return islice(self.sampled(node), 1 if simulation_cost(node) > _LONG_SIMULATION else None)

    def weights(self, target: Node) -> list[int]:
        """How many numbers the node holds, at a few states. A simulation is run only at the start."""
        if target not in self._weights:
            kind = target.type
            if kind and kind.is_portable and kind.is_fixed:
                self._weights[target] = [max(prod(length or 0 for length in kind.shape), 1)]
            elif target.is_simulated:
                self._weights[target] = [weight(self.value(target, {}))]
            else:
                self._weights[target] = list(map(weight, self.sampled(target))) or [1]
        return self._weights[target]

    def work(self, grid: Grid, targets: Iterable[Node]) -> float:
        """The cost of evaluating the targets over the grid, in operations on small arrays."""
        return sum(
            _WORK_A_STEP + prod(grid.extent(span)) * self._cost(node) for node, span in grid.spans(targets).items()
        )

    def _cost(self, node: Node) -> float:
        if isinstance(node, Call) and (node.function.opaque or node.function.cost):
            return node.function.cost or 1
        numbers = max(self.weights(node))
        return 0.1 if numbers == 1 else 1 + numbers / 1000

    def values(self, grid: Grid, targets: Sequence[Node]) -> list[Array]:
        """For each target, an array of objects with the grid's shape.

        A node runs once for each combination of the axes that it depends on.
        """
        spans = grid.spans(targets)
        given = {
            node: values.reshape(grid.extent([index]))
            for index, axis in enumerate(grid.axes)
            for node, values in axis.values.items()
        }
        keys = {node: (node, *(grid.axes[index] for index in sorted(span))) for node, span in spans.items()}
        for node, span in spans.items():
            if keys[node] in self._on_grids:
                given[node] = self._on_grids[keys[node]][0].reshape(grid.extent(span))
        steps = upstream(targets, given.__contains__)
        sizes = {node: max(self.weights(node)) for node in steps}
        # Scalars, and the small results of large arrays, are kept for the next grid with the same axes.
        kept = [
            node
            for node in steps
            if spans[node]
            and (sizes[node] == 1 or any(sizes.get(source, 0) > _SHRINKS * sizes[node] for source in node.inputs))
            and prod(grid.extent(spans[node])) * sizes[node] <= _REMEMBERED / 4
        ]
        shapes = {node: grid.extent(spans[node]) for node in kept} | dict.fromkeys(targets, grid.shape)
        results = {node: np.empty(shape, dtype=object) for node, shape in shapes.items()}
        for window in _windows(grid, [(spans[node], sizes[node] + _OBJECT_OVERHEAD) for node in steps if spans[node]]):
            found = self._values_in(window, steps, given)
            # What was never boxed is quicker to compute again than to keep.
            results = {node: result for node, result in results.items() if node in found or node in targets}
            for node, result in results.items():
                result[_part(window, result)] = found[node] if sizes.get(node, 1) == 1 else _detached(found[node])
        for node in filter(results.__contains__, kept):
            self._remember(keys[node], results[node][tuple(map(slice, grid.extent(spans[node])))], sizes[node])
        return [results[node] for node in targets]

    def _remember(self, key: Hashable, values: Array, numbers_each: int) -> None:
        room = values.size * (numbers_each + 1)
        self._on_grids[key] = values, room
        self._room_on_grids += room
        while self._room_on_grids > _REMEMBERED:
            self._room_on_grids -= self._on_grids.pop(next(iter(self._on_grids)))[1]

    def _values_in(self, window: tuple[slice, ...], steps: Sequence[Node], given: Mapping[Node, Array]) -> Columns:
        found = Columns({node: values[_part(window, values)] for node, values in given.items()})
        used = {source for node in steps for source in node.inputs}
        failing = {node for node in used & given.keys() if Failure in set(map(type, found[node].flat))}
        with self.running():
            for node in steps:
                if isinstance(node, Constant):
                    found[node] = objects([node.value]).reshape(())
                elif not found.compute_at_once(node):
                    inputs = [found[source] for source in node.inputs]
                    shapes = {values.shape for values in inputs if values.ndim}
                    extent = shapes.pop() if len(shapes) == 1 else np.broadcast_shapes(*shapes)
                    columns = [_spread(values, extent) for values in inputs]
                    results = self._apply(node, columns, not failing.isdisjoint(node.inputs))
                    if Failure in set(map(type, results)):
                        failing.add(node)
                    found[node] = objects(results).reshape(extent)
        return found


def _spread(values: Array, extent: tuple[int, ...]) -> list[Any]:
    """numpy's broadcasting takes longer than most steps do, so the usual cases go round it."""
    if values.size == 1:
        return [values.item()] * prod(extent)
    return list((values if values.shape == extent else np.broadcast_to(values, extent)).flat)


def _windows(grid: Grid, loads: Sequence[tuple[frozenset[int], int]]) -> Iterator[tuple[slice, ...]]:
    """The grid in pieces, each small enough that all its intermediate values fit in memory."""
    pending = [tuple(range(length) for length in grid.shape)]
    while pending:
        block = pending.pop()
        load = sum(size * prod(len(block[axis]) for axis in span) for span, size in loads)
        longest = max(range(len(block)), key=lambda axis: len(block[axis]), default=None)
        if longest is not None and load > _NUMBERS_AT_ONCE and len(whole := block[longest]) > 1:
            halves = whole[len(whole) // 2 :], whole[: len(whole) // 2]
            pending += [(*block[:longest], half, *block[longest + 1 :]) for half in halves]
        else:
            yield tuple(slice(part.start, part.stop) for part in block)


def _part(window: tuple[slice, ...], values: Array) -> Any:
    return tuple(part if length > 1 else slice(None) for part, length in zip(window, values.shape, strict=True)) or ...


def _detached(values: Array) -> Array:
    """A slice would keep the whole of its array alive."""
    copies = [item.copy() if type(item) is np.ndarray and item.base is not None else item for item in values.flat]
    return objects(copies).reshape(values.shape)

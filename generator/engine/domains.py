"""Finding the smallest grid on which some nodes take all their values.

`f(alpha + heads, beta + tails)` needs one axis for the distinct values of each sum, not one for each slider.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any

import numpy as np

from .dials import CurveDial, Dial, OutcomesDial, State, corner_states, in_order, random_states
from .failures import Failure
from .graph import Graph
from .grids import Axis, Grid, objects
from .nodes import Call, Node, Source, dials_of, upstream
from .values import Array, identity, is_scalar

# How much work, as Grid.work counts it, may go into finding one node's distinct values.
LIGHT, THOROUGH = 10_000, 600_000
_WORTHWHILE_SHARE = 0.7
_SMALL_GRID = 20_000


class Domains:
    def __init__(self, graph: Graph, follows_order: Callable[[Node], bool]) -> None:
        self.graph = graph
        self.follows_order = follows_order  # whether a node sees more of a row of outcomes than its counts
        self.states: set[Node] = set()  # objects, such as a generator's state, that often repeat
        self._axes: dict[Node, Axis | None] = {}
        self._frontiers: dict[Node, set[Node]] = {}  # the nodes whose axes cover a node's inputs
        self._effort_spent: dict[Node, float] = {}
        self._too_costly: dict[Node, float] = {}  # for this effort, and so are the nodes that follow it

    def obstacle(self, nodes: Iterable[Node]) -> Dial | None:
        """A control whose effect on the nodes cannot be listed."""
        for node in nodes:
            for dial in in_order(node.dials):
                if isinstance(dial, CurveDial) or (isinstance(dial, OutcomesDial) and self.follows_order(node)):
                    return dial
        return None

    def grid(self, targets: Sequence[Node], effort: float = LIGHT) -> Grid | None:
        """A grid that covers every state of the targets, or None if there is an obstacle."""
        if self.obstacle(targets):
            return None
        return self._sought(_live_inputs(targets), effort)

    def grid_over(self, arguments: Sequence[Node]) -> Grid | None:
        """The grid that a call with these arguments would need."""
        return None if self.obstacle(arguments) else self._sought(arguments, LIGHT)

    def _sought(self, inputs: Sequence[Node], effort: float) -> Grid:
        for node in upstream(inputs, lambda node: self._effort_spent.get(node, 0) >= effort):
            self._effort_spent[node] = effort
            self._frontiers[node] = self._frontier(node.inputs)
            if node.dials and node not in self._axes:
                self._seek_axis(node, effort)
        return self._grid(inputs)

    def smallest_grid(self, targets: Sequence[Node]) -> Grid | None:
        grid = self.grid(targets)
        return self.grid(targets, THOROUGH) if grid and grid.size > _SMALL_GRID else grid

    def sample(self, targets: Sequence[Node], count: int, extra: Sequence[State] = ()) -> Grid:
        """The corners, `count` seeded states, and any others given."""
        dials = in_order(dials_of(targets))
        states = [*self.graph.samples, *corner_states(dials, min(count, 256)), *random_states(dials, count), *extra]
        sources = [node for node in upstream(targets) if isinstance(node, Source)]
        return Grid(self.graph, (Axis.listing(sources, states),) if sources else ())

    def _grid(self, inputs: Sequence[Node]) -> Grid:
        ordered = sorted(self._frontier(inputs), key=lambda node: min(dial.number for dial in node.dials))
        return Grid(self.graph, tuple(axis for node in ordered if (axis := self._axes[node]) is not None))

    def _frontier(self, inputs: Sequence[Node]) -> set[Node]:
        """Axes must be independent, so a node that shares a control with another gives way to its inputs."""
        frontier = {node for node in inputs if node.dials}
        uses = Counter(dial for node in frontier for dial in node.dials)
        while expandable := [
            node
            for node in frontier
            if isinstance(node, Call) and (self._axes.get(node) is None or any(uses[dial] > 1 for dial in node.dials))
        ]:
            latest = max(expandable, key=lambda node: node.number)
            added = self._frontiers[latest] - frontier
            frontier = (frontier - {latest}) | added
            uses.subtract(latest.dials)
            uses.update(dial for node in added for dial in node.dials)
        return frontier

    def _seek_axis(self, node: Node, effort: float) -> None:
        if isinstance(node, Source):
            self._axes[node] = Axis({node: objects([*map(node.dial.value_at, node.dial.positions)])}, node.dial)
            return
        if self.obstacle([node]) or not (node in self.states or is_scalar(self.graph.example(node))):
            self._axes[node] = None
            return
        if any(self._too_costly.get(source, 0) >= effort for source in node.inputs):
            self._too_costly[node] = effort
            return
        grid = self._grid(node.inputs)
        if (
            grid.size > effort * 10
            or grid.work([node]) > effort
            or grid.most_calls([node]) > self.graph.limits.table_calls
        ):
            self._too_costly[node] = effort
        else:
            (values,) = grid.evaluate([node])
            unique, key = distinct(values)
            worthwhile = len(unique) <= grid.size * _WORTHWHILE_SHARE
            self._axes[node] = Axis({node: objects(unique)}, source=grid, key=key) if worthwhile else None


def _live_inputs(targets: Iterable[Node]) -> list[Node]:
    return [source for node in targets for source in node.inputs or (node,) if source.dials]


def distinct(values: Array) -> tuple[list[Any], Array]:
    """The distinct objects, and for each of the given ones its index among them. Numbers come sorted."""
    items = values.ravel().tolist()
    types = set(map(type, items))
    if types == {np.ndarray} and len({(item.dtype, item.shape) for item in items}) == 1 and not items[0].ndim:
        types = {items[0].dtype.type}
    if types in ({float}, {np.float64}, {bool}, {np.bool_}, {np.int64}):
        numbers = np.array(items)
        bits = numbers.view(np.int64) if numbers.dtype == float else numbers  # 0.0 is not -0.0, and NaN is NaN
        _, first, key = np.unique(bits, return_index=True, return_inverse=True)
        return [items[index] for index in first], key.reshape(values.shape)
    names: list[Hashable] = [item if type(item) is Failure else identity(item) for item in items]
    unique = dict(zip(names, items, strict=True))
    order = sorted(unique, key=unique.__getitem__) if all(type(name) is int for name in unique) else list(unique)
    index = {name: position for position, name in enumerate(order)}
    return [unique[name] for name in order], np.array([index[name] for name in names]).reshape(values.shape)

"""Finding the smallest grid on which some nodes take all their values.

`f(alpha + heads, beta + tails)` needs one axis for the distinct values of each sum, not one for each slider.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from enum import IntEnum
from typing import Any

import numpy as np

from ..control import Control, in_order
from ..errors import Failure
from ..ir.columns import objects
from ..ir.interpreter import Axis, Grid, Interpreter
from ..ir.nodes import Input, Node, upstream
from ..ir.types import OPAQUE, Type, join
from ..ops.lowering import Lowering, primitive_of
from ..ops.registry import PureCall
from ..values import GENERATORS, LARGEST_EXACT, Array, identity, is_scalar, weight

# How much work, as the interpreter counts it, may go into finding one node's distinct values.
LIGHT, THOROUGH = 10_000, 600_000
_WORTHWHILE_SHARE = 0.7
_SMALL_GRID = 20_000


class _Sees(IntEnum):
    """How much of an unordered control, such as a row of outcomes, a node depends on."""

    COUNTS = 0
    EACH = 1  # element by element
    ORDER = 2


class Domains:
    def __init__(self, interpreter: Interpreter) -> None:
        self.interpreter, self.graph = interpreter, interpreter.graph
        self.lowering = Lowering(interpreter, self._entry_types)
        self._axes: dict[Node, Axis | None] = {}
        self._frontiers: dict[Node, set[Node]] = {}  # the nodes whose axes cover a node's inputs
        self.entries_typed = 0  # so far
        self._effort_spent: dict[Node, float] = {}
        self._too_costly: dict[Node, float] = {}  # for this effort, and so are the nodes that follow it
        self._sees: dict[Node, _Sees] = {}

    def obstacle(self, nodes: Iterable[Node]) -> Control | None:
        """A control whose effect on the nodes cannot be listed."""
        for node in nodes:
            for control in in_order(node.controls):
                if not control.positions or (control.unordered and self._follows_order(node)):
                    return control
        return None

    def grid(self, targets: Sequence[Node], effort: float = LIGHT) -> Grid | None:
        """A grid that covers every state of the targets, or None if there is an obstacle."""
        return None if self.obstacle(targets) else self._sought(_live_inputs(targets), effort)

    def smallest_grid(self, targets: Sequence[Node]) -> Grid | None:
        grid = self.grid(targets)
        return self.grid(targets, THOROUGH) if grid and grid.size > _SMALL_GRID else grid

    def is_few(self, arguments: Sequence[Node]) -> bool:
        """Whether the arguments take so few values that a call with them can surely be precomputed."""
        if any(node.page_only for node in arguments) or self.obstacle(arguments):
            return False
        return self._sought(arguments, LIGHT).size <= min(_SMALL_GRID, self.graph.limits.table_calls)

    def all_values(self, node: Node, effort: float = THOROUGH) -> list[Any] | None:
        """The node's distinct values, if they can be found with that much work."""
        grid = None if node.page_only else self.grid([node], effort)
        if grid is None or grid.size > self.graph.limits.table_calls or self.interpreter.work(grid, [node]) > effort:
            return None
        return [value for value in distinct(self.interpreter.values(grid, [node])[0])[0] if type(value) is not Failure]

    def example(self, node: Node) -> Any:
        """A value of the node, at the start if it has one there; a Failure if none is found."""
        start = self.interpreter.value(node, {})
        if type(start) is not Failure:
            return start
        for value in self.interpreter.sampled(node):
            return value
        return next(iter(self.all_values(node) or ()), start)

    def _entry_types(self, node: Node) -> Type:
        """Every entry has a say in the type. A table too large for the page needs none, and is not computed for it."""
        start, limits = self.interpreter.value(node, {}), self.graph.limits
        unholdable = Type(frozenset(OPAQUE), (), frozenset([type(start)]))
        if type(start) is not Failure and not Type.of(start).is_portable:
            return unholdable
        grid = self.smallest_grid([node])
        if grid is None or grid.size > limits.table_calls or grid.size * weight(start) > 2 * limits.table_bytes:
            return unholdable
        self.entries_typed += grid.size
        probe = self.graph.call(PureCall(_type_of_entry, [None]), [node], node.site)
        return join(
            kind for kind in dict.fromkeys(self.interpreter.values(grid, [probe])[0].flat) if type(kind) is Type
        )

    def _sought(self, inputs: Sequence[Node], effort: float) -> Grid:
        for node in upstream(inputs, lambda node: self._effort_spent.get(node, 0) >= effort):
            self._effort_spent[node] = effort
            self._frontiers[node] = self._frontier(node.inputs)
            if node.controls and node not in self._axes:
                self._seek_axis(node, effort)
        return self._grid(inputs)

    def _grid(self, inputs: Sequence[Node]) -> Grid:
        ordered = sorted(self._frontier(inputs), key=lambda node: min(control.number for control in node.controls))
        return Grid(tuple(axis for node in ordered if (axis := self._axes[node]) is not None))

    def _frontier(self, inputs: Sequence[Node]) -> set[Node]:
        """Axes must be independent, so a node that shares a control with another gives way to its inputs."""
        frontier = {node for node in inputs if node.controls}
        uses = Counter(control for node in frontier for control in node.controls)
        while expandable := [
            node
            for node in frontier
            if node.inputs and (self._axes.get(node) is None or any(uses[control] > 1 for control in node.controls))
        ]:
            latest = max(expandable, key=lambda node: node.number)
            added = self._frontiers[latest] - frontier
            frontier = (frontier - {latest}) | added
            uses.subtract(latest.controls)
            uses.update(control for node in added for control in node.controls)
        return frontier

    def _seek_axis(self, node: Node, effort: float) -> None:
        if isinstance(node, Input):
            control = node.control
            self._axes[node] = Axis({node: objects([*map(control.value_at, control.positions)])}, control)
            return
        if any(self._too_costly.get(source, 0) >= effort for source in node.inputs):
            self._too_costly[node] = effort
            return
        # The page holds an axis's key, which would tell the order of private values.
        example = None if node.private else next(self.interpreter.sampled(node), node)
        if node.private or not (is_scalar(example) or isinstance(example, GENERATORS)) or self.obstacle([node]):
            self._axes[node] = None
            return
        grid = self._grid(node.inputs)
        is_large = grid.size > effort * 10 or grid.most_calls([node]) > self.graph.limits.table_calls
        if is_large or self.interpreter.work(grid, [node]) > effort:
            self._too_costly[node] = effort
        else:
            unique, key = distinct(self.interpreter.values(grid, [node])[0])
            worthwhile = len(unique) <= grid.size * _WORTHWHILE_SHARE
            self._axes[node] = Axis({node: objects(unique)}, source=grid, key=key) if worthwhile else None

    def _follows_order(self, node: Node) -> bool:
        def is_settled(step: Node) -> bool:
            return step in self._sees or not any(control.unordered for control in step.controls)

        def sources(step: Node) -> Sequence[Node]:
            return self.lowering.parts(step) or step.inputs

        for step in upstream([node], is_settled, sources):
            self._sees[step] = self._what_it_sees(step, sources(step))
        return self._sees.get(node, _Sees.COUNTS) != _Sees.COUNTS

    def _what_it_sees(self, node: Node, sources: Sequence[Node]) -> _Sees:
        if isinstance(node, Input):
            return _Sees.EACH
        seen = {source: self._sees.get(source, _Sees.COUNTS) for source in sources}
        most, primitive = max(seen.values(), default=_Sees.COUNTS), primitive_of(node)
        if most != _Sees.EACH or self.lowering.stand_in(node) is not node or self.lowering.is_compound(node):
            return most
        if primitive and primitive.name in ("reduce", "length", "sort"):
            return _Sees.COUNTS
        others_are_scalars = all(seen[source] or not self.lowering.type_of(source).shape for source in sources)
        is_each = primitive and (primitive.definition.elementwise or primitive.name in ("expand", "check"))
        has_one_row = sum(control.unordered for control in node.controls) == 1
        return _Sees.EACH if is_each and others_are_scalars and has_one_row else _Sees.ORDER


_TYPES_OF_ENTRIES: dict[Any, Type] = {}


def _type_of_entry(value: Any) -> Type:
    """Entries are many, and most have the type of an earlier one."""
    if isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "bfU":
        key: Any = type(value), value.dtype.kind, value.itemsize, value.shape
    elif isinstance(value, float | str) or (isinstance(value, int | np.int64) and abs(int(value)) < LARGEST_EXACT):
        key = type(value)
    else:
        return Type.of(value)
    return _TYPES_OF_ENTRIES.get(key) or _TYPES_OF_ENTRIES.setdefault(key, Type.of(value))


def _live_inputs(targets: Iterable[Node]) -> list[Node]:
    return [source for node in targets for source in node.inputs or (node,) if source.controls]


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

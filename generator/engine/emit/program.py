"""Writing a plan down as the JSON that the page's evaluator runs."""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
from rjsmin import jsmin

from ... import reads
from ...versions import THEME_FOLDER
from ..ir.interpreter import Axis, Grid
from ..ir.nodes import Cond, Constant, Input, Loop, Node, Result, upstream
from ..ops.lowering import Lowering, primitive_of
from ..plan.cut import Cut
from ..plan.precision import FINEST_FIRST, Precision
from ..values import Array, kind_of, stored
from .javascript import LoopCode
from .packing import pack


class Program:
    """A list of steps, each `[operation, inputs, options]`, whose inputs are earlier steps."""

    def __init__(
        self, lowering: Lowering, cut: Cut, entries: Mapping[Node, Sequence[Array | None]], slots: Sequence[Node]
    ) -> None:
        self.lowering, self.cut, self.slots = lowering, cut, slots
        self.steps: list[list[Any]] = []
        self.step_of: dict[Node, int] = {}
        self.sizes: dict[Node, int] = {}  # bytes, of tables and loops
        self.precision: dict[Node, Precision] = {}  # of the loosest table that reaches the node
        self.loops: dict[Node, LoopCode] = {}
        self._numbers: dict[str, int] = {}
        self._keys: dict[Axis, int] = {}
        for node in upstream(slots, inputs=self.parts):
            is_held = node in cut.sizes
            reaching = [cut.precision[node]] if is_held else [self.precision[part] for part in self.parts(node)]
            self.precision[node] = max(reaching, key=FINEST_FIRST.index, default=FINEST_FIRST[0])
            self.step_of[node] = self._table_of(node, entries[node]) if node in cut.tables else self._step(node)

    def parts(self, node: Node) -> Sequence[Node]:
        if isinstance(node, Loop):
            if node not in self.loops:
                wanted = [
                    result for result in self.cut.precision if isinstance(result, Result) and result.inputs[0] is node
                ]
                self.loops[node] = LoopCode(self.lowering, node, {r.index: self.lowering.type_of(r) for r in wanted})
            return self.loops[node].inputs
        return (
            ()
            if node in self.cut.tables or (node in self.cut.sizes and isinstance(node, Constant))
            else self.cut.parts(node)
        )

    def _step(self, node: Node) -> int:
        inputs = [self.step_of[part] for part in self.parts(node)]
        if isinstance(node, Constant) and not inputs:
            return self._constant(node.value, self.cut.precision.get(node, "exact"))
        if isinstance(node, Input):
            return self._add("control", [], [node.control.number])
        if isinstance(node, Loop):
            self.sizes[node] = len(self.loops[node].source) // 3  # about what compression leaves
            return self._add("loop", inputs, [self.loops[node].source])
        if isinstance(node, Result):
            return self._add("result", inputs, [node.index])
        if primitive := primitive_of(node):
            return self._add(primitive.name, inputs, list(primitive.options))
        if self.lowering.is_compound(node) and self.lowering.type_of(node).is_portable:  # a tuple, used whole
            return self._add("stack", inputs, [])
        return (
            self._add("select", inputs, [])
            if isinstance(node, Cond) and self.lowering.stand_in(node) is node
            else inputs[0]
        )

    def _add(self, operation: str, inputs: list[int], options: list[Any]) -> int:
        step = [operation, inputs, options] if options else [operation, inputs]
        if (text := json.dumps(step)) not in self._numbers:
            self._numbers[text] = len(self.steps)
            self.steps.append(step)
        return self._numbers[text]

    def _constant(self, value: Any, precision: str) -> int:
        array = stored(value)
        if array is None:
            return self._add("constant", [], ["o", 0])
        if array.ndim:
            return self._add("table", [], [[], pack([array], precision)])
        item = array.item()
        is_unwritable = type(item) is float and not np.isfinite(item)
        return self._add("constant", [], [kind_of(array), json.dumps(item) if is_unwritable else item])

    def _table_of(self, node: Node, entries: Sequence[Array | None]) -> int:
        packed = pack(entries, self.cut.precision[node])
        self.sizes[node] = len(packed) * 3 // 4
        return self._table(self.cut.tables[node], packed)

    def _table(self, grid: Grid, packed: str) -> int:
        return self._add("table", list(map(self._key, grid.axes)), [list(grid.shape), packed])

    def _key(self, axis: Axis) -> int:
        """The step that gives the index along an axis: a control's position, or a table of integers."""
        if axis not in self._keys:
            if axis.source is None or axis.key is None:
                assert axis.control is not None
                self._keys[axis] = self._add("position", [], [axis.control.number])
            else:
                self._keys[axis] = self._table(axis.source, pack(list(axis.key.ravel()), "exact"))
        return self._keys[axis]

    def as_json(self, variables: Mapping[str, int]) -> str:
        draws = any(code.draws for code in self.loops.values()) or any(
            step[0] in ("advance", "seed") for step in self.steps
        )
        libraries = [_library(name) for name, is_used in (("loops", self.loops), ("random", draws)) if is_used]
        model = {
            "controls": [control.describe() for control in self.lowering.graph.controls],
            "steps": self.steps,
            "slots": [self.step_of[node] for node in self.slots],
            "loose": {
                slot: found for slot, node in enumerate(self.slots) if (found := self.precision[node]) != "exact"
            },
            "variables": variables,
        }
        return _compact(model | ({"libraries": libraries} if libraries else {}))


@cache
def _library(name: str) -> str:
    """A script that only some pages need travels in their models, as the text of its one function."""
    with reads.unwatched():
        source = THEME_FOLDER.joinpath("js", "model", f"{name}.js").read_text("utf-8")
    return str(jsmin(source)).strip().removeprefix("export ")


def with_labels(text: str, labels: Mapping[int, str]) -> str:
    """The model with these slots set to fixed strings."""
    model = json.loads(text)
    for slot, label in labels.items():
        model["slots"][slot] = len(model["steps"])
        model["steps"].append(["constant", [], ["s", label]])
    return _compact(model)


def _compact(model: dict[str, Any]) -> str:
    return json.dumps(model, separators=(",", ":"), ensure_ascii=False, allow_nan=False)

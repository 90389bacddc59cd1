"""Writing a plan down as the JSON that the browser's evaluator runs."""

import json
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any

import numpy as np

from ..dials import Dial
from ..formatting import browser_spec
from ..grids import Axis, Grid
from ..nodes import Constant, Node, Source
from ..operations import operand
from ..packing import pack
from ..values import Array, kind_of
from .cut import Cut
from .lowering import Lowering, primitive_of
from .precision import FINEST_FIRST, Precision


class Program:
    """A list of steps, each `[operation, inputs, options]`, whose inputs are earlier steps."""

    def __init__(self, lowering: Lowering, cut: Cut, entries: Mapping[Node, Sequence[Array | None]]) -> None:
        self.dials = lowering.graph.dials
        self.steps: list[list[Any]] = []
        self.step_of: dict[Node, int] = {}
        self.sizes: dict[Node, int] = {}
        self._loosest: dict[Node, Precision] = {}
        self._numbers: dict[str, int] = {}
        self._keys: dict[Axis, int] = {}
        for node, precision in cut.precision.items():
            is_held = node in cut.sizes
            reaching = [precision] if is_held else [self._loosest[part] for part in lowering.parts(node)]
            self._loosest[node] = max(reaching, key=FINEST_FIRST.index, default=FINEST_FIRST[0])
            if node in cut.tables:
                packed = pack(entries[node], precision)
                self.sizes[node] = len(packed) * 3 // 4
                self.step_of[node] = self._table(cut.tables[node], packed)
            elif isinstance(node, Constant):
                self.step_of[node] = self._constant(operand(node.value), precision)
            elif isinstance(node, Source):
                self.step_of[node] = self._add("control", [], [node.dial.number])
            elif primitive := primitive_of(node):
                inputs = [self.step_of[source] for source in node.inputs]
                self.step_of[node] = self._add(primitive.name, inputs, list(primitive.options))
            else:
                self.step_of[node] = self.step_of[lowering.parts(node)[0]]

    def _add(self, operation: str, inputs: list[int], options: list[Any]) -> int:
        step = [operation, inputs, options] if options else [operation, inputs]
        if (text := json.dumps(step)) not in self._numbers:
            self._numbers[text] = len(self.steps)
            self.steps.append(step)
        return self._numbers[text]

    def _constant(self, value: Array, precision: str) -> int:
        if value.ndim:
            return self._add("table", [], [[], pack([value], precision)])
        item = value.item()
        is_unwritable = type(item) is float and not np.isfinite(item)
        return self._add("constant", [], [kind_of(value), json.dumps(item) if is_unwritable else item])

    def _table(self, grid: Grid, packed: str) -> int:
        return self._add("table", list(map(self._key, grid.axes)), [list(grid.shape), packed])

    def _key(self, axis: Axis) -> int:
        """The step that gives the index along an axis: a control's position, or a table of integers."""
        if axis not in self._keys:
            if axis.source is None or axis.key is None:
                (dial,) = next(iter(axis.values)).dials
                self._keys[axis] = self._add("position", [], [dial.number])
            else:
                self._keys[axis] = self._table(axis.source, pack(list(axis.key.ravel()), "exact"))
        return self._keys[axis]

    def as_json(self, slots: Sequence[Node], variables: Mapping[str, int]) -> str:
        model = {
            "controls": list(map(describe_control, self.dials)),
            "steps": self.steps,
            "slots": [self.step_of[node] for node in slots],
            "loose": {slot: found for slot, node in enumerate(slots) if (found := self._loosest[node]) != "exact"},
            "variables": variables,
        }
        return _compact(model)


def with_labels(text: str, labels: Mapping[int, str]) -> str:
    """The model with these slots set to fixed strings."""
    model = json.loads(text)
    for slot, label in labels.items():
        model["slots"][slot] = len(model["steps"])
        model["steps"].append(["constant", [], ["s", label]])
    return _compact(model)


def _compact(model: dict[str, Any]) -> str:
    return json.dumps(model, separators=(",", ":"), ensure_ascii=False, allow_nan=False)


def describe_control(dial: Dial) -> dict[str, Any]:
    described: dict[str, Any] = {"name": dial.name, "kind": dial.kind, "start": dial.start}
    if dial.kind in ("outcomes", "curve"):
        return {**described, "bounds": dial.bounds, "values": list(dial.values)}
    kinds = "".join(kind_of(np.asarray(value)) for value in dial.values[:1000])
    described["types"] = kinds[0] if len(set(kinds)) == 1 else "".join(kind_of(np.asarray(v)) for v in dial.values)
    described |= {"even": even} if (even := _even_spacing(dial.values)) else {"values": list(dial.values)}
    spec = browser_spec(dial.format) if isinstance(dial.format, str) else None
    return described | ({"texts": list(map(dial.text_of, dial.values))} if spec is None else {"format": spec})


def _even_spacing(values: Sequence[Any]) -> list[int] | None:
    """Whole numbers such that value i is `(first + i * step) / scale`, if there are any."""
    if len(values) < 4 or set(map(type, values)) not in ({int}, {float}):
        return None
    first, second = (Decimal(repr(value)) for value in values[:2])
    scale = 10 ** max(0, *(-int(number.normalize().as_tuple().exponent) for number in (first, second)))
    start, step = int(first * scale), int((second - first) * scale)
    fits = max(scale, abs(start) + abs(step) * len(values)) < 2**53
    is_even = fits and all((start + index * step) / scale == value for index, value in enumerate(values))
    return [start, step, scale, len(values)] if is_even else None

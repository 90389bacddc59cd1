"""Running a page's model in Python, to see what the page would show."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from .operations import Primitive
from .packing import unpack
from .values import Array


class Replay:
    def __init__(self, model: str) -> None:
        self.model = json.loads(model)
        self._tables: dict[int, list[Array | None]] = {}
        self._positions: Mapping[str, Any] = {}
        self._values: dict[int, Any] = {}

    def read(self, slot: int, positions: Mapping[str, Any]) -> Any:
        """A Python scalar or an array. Controls that are not named stand at their start."""
        if positions != self._positions:
            self._positions, self._values = dict(positions), {}
        target = self.model["slots"][slot]
        pending = [target]
        with np.errstate(all="ignore"):
            while pending:
                if missing := [step for step in self._needs(pending[-1]) if step not in self._values]:
                    pending += missing
                elif (step := pending.pop()) not in self._values:
                    self._values[step] = self._compute(step)
        value = np.asarray(self._values[target])
        return value if value.ndim else value.item()

    def _needs(self, step: int) -> list[int]:
        operation, inputs, *_ = self.model["steps"][step]
        if operation != "select":
            return list(inputs)
        return [inputs[1 if self._values[inputs[0]] else 2]] if inputs[0] in self._values else [inputs[0]]

    def _compute(self, step: int) -> Any:
        operation, inputs, *rest = self.model["steps"][step]
        options = rest[0] if rest else []
        values: list[Any] = [self._values.get(source) for source in inputs]
        if operation == "constant":
            return float(options[1]) if options[0] == "f" else options[1]
        if operation in ("control", "position"):
            control = self.model["controls"][options[0]]
            position = self._positions.get(control["name"], control["start"])
            return (_value if operation == "control" else _index)(control, position)
        if operation == "table":
            if step not in self._tables:
                self._tables[step] = unpack(options[1])
            return self._tables[step][np.ravel_multi_index(values, options[0]) if values else 0]
        return Primitive(operation, tuple(options)).run(*values)


def _value(control: dict[str, Any], position: Any) -> Any:
    if control["kind"] in ("outcomes", "curve"):
        return np.array(position, int if control["kind"] == "outcomes" else float)
    if "even" not in control:
        return control["values"][position]
    first, step, scale, _ = control["even"]
    return first + position * step if control["types"] == "i" else (first + position * step) / scale


def _index(control: dict[str, Any], position: Any) -> int:
    if control["kind"] != "outcomes":
        return int(position)
    return sum(range(int(control["bounds"][0]) + 1, len(position) + 1)) + int(sum(position))

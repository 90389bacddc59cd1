"""Columns as the rows that JSON can hold."""

import json
import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

Record = dict[str, Any]


def spelt(number: float) -> str:
    """NaN or an infinity, as JavaScript reads it from a string."""
    return "NaN" if math.isnan(number) else "Infinity" if number > 0 else "-Infinity"


def records(parts: Iterable[Mapping[str, Any]], unreal: Callable[[float], object]) -> list[Record]:
    """`unreal` gives what stands for a number that is not finite."""
    found: list[Record] = []
    for part in parts:
        cells = [_cells(column, unreal) for column in np.broadcast_arrays(*map(np.asarray, part.values()))]
        found += (dict(zip(part, row, strict=True)) for row in zip(*cells, strict=True))
    return found


def _cells(column: np.ndarray[Any, Any], unreal: Callable[[float], object]) -> list[Any]:
    cells: list[Any] = column.ravel().tolist()
    if column.dtype.kind == "f":
        for index in np.flatnonzero(~np.isfinite(column)):
            cells[index] = unreal(cells[index])
    return cells


def expression(value: Any) -> str:
    """A value as a Vega expression, which unlike JSON can hold NaN and the infinities."""
    if isinstance(value, list):
        return f"[{','.join(map(expression, value))}]"
    return {"Infinity": "(1/0)", "-Infinity": "(-1/0)"}.get(json.dumps(value), json.dumps(value))

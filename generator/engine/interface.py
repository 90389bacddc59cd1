"""What figures and tables ask of the engine."""

import copy
from collections.abc import Mapping
from math import prod
from typing import Any

import numpy as np

from ..errors import UsageError
from .dials import in_order
from .run import current_run
from .tracing.calls import call
from .tracing.live import Live, node_of
from .tracing.tracer import tracing
from .values import portable


def is_live(value: object) -> bool:
    return type(value) is Live


def start_value(value: Any) -> Any:
    tracer = tracing()
    return tracer.example(value) if tracer else value


def controls_of(value: object) -> tuple[str, ...]:
    return tuple(dial.name for dial in in_order(value._node.dials)) if type(value) is Live else ()


def snapshot(value: Any) -> Any:
    """The value as it is now, whatever is done to it in place later. A list that holds live values is one array."""
    tracer = tracing()
    if tracer is None or not tracer.holds_live(value):
        return copy.copy(value)
    value = tracer.see(value)
    is_list = type(value) is not Live or type(tracer.example(value)) in (list, tuple)
    return Live(node_of(tracer, call(np.array, value) if is_list else value))


def rows(columns: Mapping[str, Any]) -> dict[str, Any]:
    """Columns as live values or arrays, which the engine will check can be broadcast into rows at every position."""
    taken = {name: snapshot(column) for name, column in columns.items()}
    taken = {name: _drawable(column if is_live(column) else np.array(column)) for name, column in taken.items()}
    if run := current_run():
        run.rows.append(taken)
    if tracer := tracing():
        tracer.row_sites.append(tracer.site())
        limit = tracer.graph.limits.figure_rows
        # Of a fixed column only the shape is recorded, so that the graph outlives a change to a series' name.
        shaped = [column if is_live(column) else np.zeros(column.shape, bool) for column in taken.values()]
        tracer.required.append(tracer.record(_count_rows, limit, tuple(taken), *shaped))
    return taken


def _drawable(column: Any) -> Any:
    """Whole numbers too large for the browser are drawn as floats."""
    tracer = tracing()
    samples = [value for _, value in tracer.graph.sampled(column._node)] if tracer and is_live(column) else [column]
    for value in samples:
        if portable(value) is None and all(isinstance(item, int | float) for item in np.ravel(value).tolist()):
            return call(np.asarray, column, float) if np.asarray(value).dtype.kind in "iuO" else column
    return column


def _count_rows(limit: int, names: tuple[str, ...], *columns: Any) -> int:
    shapes = [np.shape(column) for column in columns]
    try:
        count = prod(np.broadcast_shapes(*shapes))
    except ValueError:
        found = ", ".join(f"`{name}` has shape {shape}" for name, shape in zip(names, shapes, strict=True))
        raise UsageError(f"these columns do not make rows: {found}", "give them one length") from None
    if count > limit:
        fix = "draw fewer points, or raise `figure_rows` under [limits] in site.toml"
        raise UsageError(f"these columns make {count:,} rows, over the limit of {limit:,}", fix)
    return count

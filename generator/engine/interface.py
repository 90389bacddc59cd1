"""What figures and tables ask of the engine."""

import copy
from collections.abc import Mapping
from itertools import product
from math import prod
from typing import Any

import numpy as np

from ..errors import UsageError
from . import arithmetic
from .dials import in_order
from .nodes import Constant, Node
from .run import current_run
from .tracing.calls import call
from .tracing.live import Live, node_of
from .tracing.tracer import tracing
from .values import portable

_MOST_STATES = 50_000


def is_live(value: object) -> bool:
    return type(value) is Live


def start_value(value: Any) -> Any:
    tracer = tracing()
    return tracer.example(value) if tracer else value


def controls_of(value: object) -> tuple[str, ...]:
    return tuple(dial.name for dial in in_order(value._node.dials)) if type(value) is Live else ()


def is_plain_run() -> bool:
    """Whether a chapter is being run again as plain Python, as opposed to being traced or not running at all."""
    return current_run() is not None and tracing() is None


def is_operator(function: object) -> bool:
    """Whether a traced `+`, `<` or their like is made by calling this function."""
    return getattr(function, "__module__", None) in ("_operator", arithmetic.__name__)


def possible_values(value: Live) -> set[Any] | None:
    """All that a live scalar can be, or None if its controls have too many states to try."""
    tracer, dials = tracing(), in_order(value._node.dials)
    if tracer is None or any(dial.kind in ("outcomes", "curve") for dial in dials):
        return None
    if prod(len(dial.positions) for dial in dials) > _MOST_STATES:
        return None
    states = (dict(zip(dials, at, strict=True)) for at in product(*(dial.positions for dial in dials)))
    return {item for state in states for item in np.ravel(tracer.graph.require(value._node, state)).tolist()}


def text_parts(text: Live) -> list[Any]:
    """The fixed strings and the live ones that an f-string joins."""

    def parts(node: Node) -> list[Any]:
        return (
            [part for each in node.inputs for part in parts(each)] if _made_by(node) == "join_text" else [_held(node)]
        )

    return parts(text._node)


def formatted(text: Live) -> tuple[Any, Any] | None:
    """The value and the format spec, each live or not, of a field of an f-string. None for any other text."""
    node = text._node
    return (_held(node.inputs[0]), _held(node.inputs[1])) if _made_by(node) == "format" else None


def _held(node: Node) -> Any:
    return node.value if isinstance(node, Constant) else Live(node)


def _made_by(node: Node) -> str | None:
    return getattr(getattr(node, "function", None), "name", None)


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

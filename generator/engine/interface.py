"""What figures, tables and libraries ask of the engine."""

import copy
from collections.abc import Mapping
from math import prod
from typing import Any

import numpy as np

from ..errors import UsageError
from . import python
from .conditional import branch_start
from .control import Control, in_order
from .errors import Failure
from .ir.interpreter import Grid
from .ir.nodes import Call, Cond, Constant, Input, Node
from .ops.registry import PureCall
from .run import current_run
from .trace.live import Live, is_live
from .trace.tracer import tracing
from .values import is_frame, portable
from .verify.search import states_for

_WORK_FOR_ALL_VALUES = 100_000
_FEW_VALUES = 64
_MANY_STATES = 600


def call(function: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Make any call, recording it if a live value is involved."""
    tracer = tracing()
    return tracer.overloaded("call", function, *args, **kwargs) if tracer else function(*args, **kwargs)


def node_of(value: Any) -> Node:
    """The node for a value of the chapter being traced, as it is now."""
    tracer = tracing()
    assert tracer is not None
    return tracer.node(value)


def shown_node(value: Any) -> Node:
    """Its node as a page shows it. Eigenvalues are held as complex in case they are, but must be real to be shown."""
    tracer, node = tracing(), node_of(value)
    assert tracer is not None
    kind = tracer.lowering.type_of(node)
    if kind.form and issubclass(kind.form.owner, tuple | np.matrix):  # the page holds these field by field
        node = tracer.record(np.array, node)
    kinds = tracer.lowering.type_of(node).kinds
    return tracer.record(python.real, node) if "c" in kinds and len(kinds) > 1 else node


def start_value(value: Any) -> Any:
    """In a branch that is not taken at the start, its value at a state where the branch is."""
    tracer = tracing()
    if tracer is None or not is_live(value := tracer.see(value)):
        return value
    if value._cases:
        return tracer.example(value)
    found = tracer.interpreter.value(node := tracer.node(value), branch_start())
    return tracer.domains.example(node) if type(found) is Failure else found


def controls_of(value: object) -> tuple[str, ...]:
    return tuple(control.name for control in in_order(node_of(value).controls)) if is_live(value) else ()


def control_of(value: object) -> Control | None:
    """The control, if the value is one and not merely computed from one."""
    return value._node.control if type(value) is Live and isinstance(value._node, Input) else None


def is_plain_run() -> bool:
    """Whether a chapter is being run again as plain Python, as opposed to being traced or not running at all."""
    return current_run() is not None and tracing() is None


def is_operator(function: object) -> bool:
    """Whether a traced `+`, `<` or their like is made by calling this function."""
    return getattr(function, "__module__", None) in ("_operator", python.__name__)


def has_few_values(value: Live) -> bool:
    """Whether it is cheap to call any function on each of the values that it can have."""
    tracer = tracing()
    grid = tracer.domains.grid([tracer.node(value)]) if tracer else None
    return grid is not None and grid.size <= _FEW_VALUES


def possible_values(value: Live) -> set[Any] | None:
    """All that a live scalar can be, or None if its controls have too many states to try."""
    tracer = tracing()
    values = tracer.domains.all_values(tracer.node(value), _WORK_FOR_ALL_VALUES) if tracer else None
    return None if values is None else {item for found in values for item in np.ravel(found).tolist()}


def text_parts(text: Live) -> list[Any]:
    """The fixed strings and the live ones that an f-string or a `+` joins."""
    tracer = tracing()
    assert tracer is not None

    def parts(node: Node) -> list[Any]:
        for outcome in tracer.settled(node.inputs[0], _WORK_FOR_ALL_VALUES) if isinstance(node, Cond) else ():
            return parts(node.inputs[1 if outcome else 2])  # the choice only looked live
        is_joined = _made_by(node) in ("join_text", "add")
        return [part for source in node.inputs for part in parts(source)] if is_joined else [_held(node)]

    return parts(node_of(text))


def formatted(text: Live) -> tuple[Any, Any] | None:
    """The value and the format spec, each live or not, of a field of an f-string. None for any other text."""
    node = node_of(text)
    return (_held(node.inputs[0]), _held(node.inputs[1])) if _made_by(node) == "format" else None


def entries(mapping: Live) -> list[tuple[Any, Any]] | None:
    """The keys and values, each live or not, of a dictionary that was written out. None for any other."""
    node = node_of(mapping)
    if (
        not isinstance(node, Call)
        or not isinstance(made := node.function, PureCall)
        or made.target is not python.dictionary
    ):
        return None
    parts, _ = made.arguments(list(map(_held, node.inputs)))
    return list(zip(parts[::2], parts[1::2], strict=True))


def _held(node: Node) -> Any:
    tracer = tracing()
    assert tracer is not None
    return node.value if isinstance(node, Constant) else tracer.live(node)


def _made_by(node: Node) -> str | None:
    return node.function.name if isinstance(node, Call) else None


def page_column(frame: Any, name: Any) -> Any:
    """A live DataFrame's column as an array, if the page holds the frame column by column; and otherwise None."""
    tracer = tracing()
    if not (tracer and is_live(frame) and is_frame(start_value(frame)) and tracer.lowering.form_of(tracer.node(frame))):
        return None
    return call(np.array, frame[name].tolist() if start_value(frame)[name].dtype.kind == "O" else frame[name])


def snapshot(value: Any) -> Any:
    """The value as it is now, whatever is done to it in place later. A list that holds live values is one array."""
    tracer = tracing()
    if tracer is None or not tracer.holds_live(value):
        return copy.copy(value)
    is_list = type(tracer.example(value)) in (list, tuple)
    taken = call(np.array, value) if is_list else tracer.see(value)
    return tracer.live(tracer.node(taken)) if is_live(taken) else taken


def unmasked(value: Any) -> Any:
    """A masked array as a plain one, with NaN for what is masked. Any other value as it is."""
    return call(np.ma.filled, value * 1.0, np.nan) if np.ma.isMaskedArray(start_value(value)) else value


def rows(columns: Mapping[str, Any]) -> dict[str, Any]:
    """Columns as live values or arrays, which the engine will check can be broadcast into rows at every position."""
    taken = {name: snapshot(column) for name, column in columns.items()}
    taken = {name: _drawable(column if is_live(column) else np.array(column)) for name, column in taken.items()}
    if tracer := tracing():
        # Of a fixed column only the shape is recorded, so that the graph outlives a change to a series' name.
        shaped = [column if is_live(column) else np.zeros(column.shape, bool) for column in taken.values()]
        count = tracer.record(count_rows, tracer.graph.limits.figure_rows, tuple(taken), *shaped)
        tracer.required.append(tracer.where_reached(count, 0))
    return taken


def _drawable(column: Any) -> Any:
    """Whole numbers too large for the browser are drawn as floats."""
    tracer = tracing()
    is_traced = tracer is not None and is_live(column)
    if np.asarray(start_value(column)).dtype.kind not in "iuO":
        return column
    for value in tracer.interpreter.sampled(tracer.node(column)) if tracer and is_traced else [column]:
        if portable(value) is None and all(isinstance(item, int | float) for item in np.ravel(value).tolist()):
            return call(np.asarray, column, float)
    return column


def count_rows(limit: int, names: tuple[str, ...], *columns: Any) -> int:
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


def item_of(container: Any, key: Any) -> Any:
    """`container[key]`, for a key that may be live."""
    tracer = tracing()
    return tracer.overloaded("item", container, key) if tracer else container[key]


def selected(test: Any, if_true: Any, if_false: Any) -> Any:
    """`if_true if test else if_false`, for numbers and strings that may be live."""
    tracer = tracing()
    known = tracer.test(test) if tracer else bool(test)
    if tracer is None or isinstance(known, bool):
        return if_true if known else if_false
    return tracer.live(tracer.cond(known, tracer.node(if_true), tracer.node(if_false)))


def both(first: Any, second: Any) -> Any:
    return first if second is True else selected(first, second, False)


def negated(test: Any) -> Any:
    return selected(test, False, True)


def values_of(value: Live) -> list[Any]:
    """All that a live value can be; or if that is too much work to find, what it is at many states."""
    tracer = tracing()
    assert tracer is not None
    node = tracer.node(value)
    if (found := tracer.domains.all_values(node, _WORK_FOR_ALL_VALUES)) is not None:
        return list(found)
    grid = Grid.listing([node], states_for(node.controls, _MANY_STATES))
    return list(tracer.interpreter.values(grid, [node])[0].flat)

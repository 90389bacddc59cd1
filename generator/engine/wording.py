"""Changing the words of a live text, such as its TeX, without a table of all that the text can be."""

import operator
import re
from collections.abc import Callable
from string import Formatter
from typing import Any

import numpy as np

from . import python
from .formatting import join_text
from .ir.nodes import Call, Cond, Constant, Input, Node, target_of, upstream
from .regions import simplified
from .trace.live import Live
from .trace.tracer import Tracer, tracing
from .values import SCALARS

_FIRST_MARK = 0xA000  # letters that no text of ours holds, and that a change of wording leaves as they are
_MARK = re.compile("([\ua000-\ua48c])")
_CHOOSING = ("where", "select", "take", "getitem", "array", "same")
_PERCENT = re.compile(r"(%[-+ #0]*\d*(?:\.\d+)?[a-zA-Z%])")


class _Opaque(Exception):
    """Some of the text's words follow a control."""


def reworded(text: Live, change: Callable[[str], str]) -> Any:
    """`change` sees a letter in the place of each live number. None if more than numbers and branches are live."""
    tracer = tracing()
    assert tracer is not None

    def converted(node: Node) -> Node:
        if isinstance(node, Cond):
            return tracer.graph.cond(node.inputs[0], converted(node.inputs[1]), converted(node.inputs[2]), node.site)
        parts = _pieces(tracer, node)
        numbers = [part for part in parts if isinstance(part, Node)]
        marked = "".join(chr(_FIRST_MARK + numbers.index(part)) if isinstance(part, Node) else part for part in parts)
        if (changed := change(marked)) == marked:
            return node
        parts = [numbers[ord(part) - _FIRST_MARK] if _MARK.fullmatch(part) else part for part in _MARK.split(changed)]
        return tracer.record(join_text, *parts) if numbers else tracer.graph.constant(changed)

    try:
        with tracer.checking():  # an arm of a choice may have no value at the start
            return simplified(tracer.live(converted(tracer.node(text))))
    except _Opaque:
        return None


def _pieces(tracer: Tracer, node: Node) -> list[Any]:
    """Fixed strings, and nodes for the numbers between them."""
    if isinstance(node, Constant):
        return [node.value]
    name = node.function.name if isinstance(node, Call) and not node.function.opaque else ""
    if name in ("join_text", "add"):
        return [piece for part in node.inputs for piece in _pieces(tracer, part)]
    if name in ("format", "str"):
        return [node] if _is_number(tracer, node.inputs[0]) else _pieces(tracer, _same_text(node))
    fixed = [each.value if isinstance(each, Constant) else None for each in node.inputs[:2]]
    if name == "mod" and isinstance(fixed[0], str):
        values = iter(_items(tracer, node))
        return [
            piece
            for index, part in enumerate(_PERCENT.split(fixed[0]))
            for piece in ([part] if index % 2 == 0 else ["%"] if part == "%%" else _field(tracer, part, next(values)))
        ]
    if target_of(node) is python.call_method and isinstance(fixed[0], str) and fixed[1] == "format":
        return _format_pieces(tracer, fixed[0], node.inputs[2:])
    raise _Opaque


def _same_text(node: Node) -> Node:
    if any(not isinstance(spec, Constant) or spec.value for spec in node.inputs[1:]):
        raise _Opaque
    return node.inputs[0]


def _is_number(tracer: Tracer, node: Node) -> bool:
    return not isinstance(tracer.domains.example(node), str)


def _items(tracer: Tracer, node: Node) -> list[Node]:
    """The right side of a `%`."""
    example = tracer.domains.example(node.inputs[-1])
    if len(node.inputs) > 2 or not isinstance(example, tuple):
        return list(node.inputs[1:])
    return [tracer.record(operator.getitem, node.inputs[1], index) for index in range(len(example))]


def _field(tracer: Tracer, spec: str, value: Node) -> list[Any]:
    if isinstance(value, Constant):
        return [spec % value.value if spec.startswith("%") else format(value.value, spec)]
    if _is_number(tracer, value):
        return [
            tracer.record(python.BINARY["Mod"][0], spec, value)
            if spec.startswith("%")
            else tracer.record(format, value, spec)
        ]
    if spec not in ("", "%s"):
        raise _Opaque
    return _pieces(tracer, value)


def _format_pieces(tracer: Tracer, template: str, values: tuple[Node, ...]) -> list[Any]:
    pieces, automatic = list[Any](), iter(values)
    for literal, name, spec, conversion in Formatter().parse(template):
        pieces.append(literal)
        if name is not None:
            if conversion or (name and not name.isdigit()) or "{" in str(spec):
                raise _Opaque
            pieces += _field(tracer, spec or "", values[int(name)] if name else next(automatic))
    return pieces


def possible_texts(value: Live) -> list[str]:
    """All the strings that a live one, or an array of them, is chosen from. Empty if it may be put together."""
    tracer = tracing()
    assert tracer is not None
    found, example = list[Any](), tracer.domains.example
    for node in upstream([tracer.node(value)]):
        if isinstance(node, Constant):
            found.append(node.value)
        elif isinstance(node, Input):
            if node.control.kind == "entry":
                return []
            found += map(node.control.value_at, node.control.positions) if node.control.kind == "choice" else ()
        elif isinstance(node, Call) and node.function.name not in _CHOOSING and _texts_in(example(node)) != []:
            return []
    texts = _texts_in(found)
    return sorted(set(texts or ()))


def _texts_in(value: Any) -> list[str] | None:
    """None if it is an object that may hold some."""
    if isinstance(value, str):
        return [str(value)]
    if isinstance(value, np.ndarray) and value.dtype.kind not in "UO":
        return []
    if not isinstance(value, np.ndarray | list | tuple | dict):
        return [] if value is None or isinstance(value, (*SCALARS, slice, range)) else None
    members = value.values() if isinstance(value, dict) else value.flat if isinstance(value, np.ndarray) else value
    parts = list(map(_texts_in, members))
    return None if None in parts else [text for part in parts for text in part or ()]

"""Numbers as text: f-strings, `format`, `%` and live values in sentences."""

import re
from functools import partial, reduce
from string import Formatter
from typing import Any

import numpy as np

from .. import formatting
from ..errors import require
from ..formatting import browser_spec
from ..ir.types import Builtin, Type
from .array_text import array_text
from .registry import Method, recipe
from .terms import Term, assume, cast, has_kind, is_a, is_symbolic, length, ndim, op, type_of


def _format(style: str, value: Any, spec: Any = "") -> Any:
    parts = browser_spec(spec) if type(spec) is str else None
    require(parts is not None, "the page needs a fixed format, of those that it knows")
    kind = type_of(value)
    if (kind.item or kind).blurred and kind.kinds != {"f", "c"} and "type" not in (parts or ()):
        # The page cannot tell 2 from 2.0 here. In a sentence they read the same, up to six digits.
        require(style == "show" and not parts and "b" not in kind.kinds, "it needs a format such as `.2f` or `d`")
        assume((abs(cast(value, "f")) < 1e6) | (np.floor(cast(value, "f")) != value) | np.isinf(value))
    return op("format", value, options=(style, parts))


@recipe(format, returns="python", sees_none=True)
def format_(value: Any, spec: Any = "") -> Any:
    if is_symbolic(value) and is_a(value, list, tuple) and type(spec) is str and not spec:
        return repr_(value)
    if isinstance(value, Term) and value.type.shape and value.type.is_a(np.ndarray) and type(spec) is str and not spec:
        return array_text(value)
    if not isinstance(value, Term):
        require(type(spec) is str and type(value) not in (list, tuple))
        return format(value, spec)
    require(ndim(value) == 0)
    return _format("python", value, spec)


@recipe(repr, returns="python")
def repr_(value: Any) -> Any:
    """Of a number or a string, or of a list or tuple of numbers."""
    kind = type_of(value)
    if not is_a(value, list, tuple) and has_kind(value, "s"):
        require(kind.is_a(Builtin))
        return _text_method("__repr__", value)
    if not is_a(value, list, tuple):
        require(ndim(value) == 0 and len(kind.classes) == 1)
        return join_text(*_around(kind, _format("python", value)))
    require(len(kind.classes) == 1 and kind.classes <= {list, tuple})
    if isinstance(value, Term):
        item = kind.item or kind
        require(ndim(value) == 1 and len(item.classes) == 1 and (is_a(value, list) or kind.shape[0]))
        assume(length(value) > 0)
        before, after = _around(item, "")[::2]
        inner = join_text(before, op("join", _format("python", value), options=(f"{after}, {before}",)), after)
    else:
        members = [repr_(item) if is_symbolic(item) else repr(item) for item in value]
        inner = join_text(*[part for member in members for part in (", ", member)][1:])
    is_single = (kind.shape[0] if isinstance(value, Term) else len(value)) == 1
    return join_text("[", inner, "]") if is_a(value, list) else join_text("(", inner, ",)" if is_single else ")")


def _around(kind: Type, text: Any) -> tuple[str, Any, str]:
    """numpy names the type of a scalar."""
    require(kind.kinds <= set("bif") and not kind.narrow and np.get_printoptions()["legacy"] is False)
    if kind.is_a(Builtin):
        return "", text, ""
    require(len(kind.kinds) == 1 and not kind.is_series)
    before, after = {"b": ("np.", "_"), "i": ("np.int64(", ")"), "f": ("np.float64(", ")")}[min(kind.kinds)]
    return before, text, after


recipe(str, returns="python", sees_none=True)(lambda value: format_(value))
recipe(formatting.show_each)(partial(_format, "show"))


@recipe(formatting.show, returns="python", sees_none=True)
def show(value: Any, spec: str) -> Any:
    if value is None:
        return "None"
    if type(value) in (list, tuple):
        return join(", ", [show(item, spec) for item in value])
    return (
        op("join", _format("show", value, spec), options=(", ",))
        if type_of(value).shape
        else _format("show", value, spec)
    )


@recipe(formatting.join_text, returns="python")
def join_text(*parts: Any) -> Any:
    return reduce(partial(op, "add"), [part for part in parts if type(part) is not str or part]) if parts else ""


def _text_method(name: str, text: Any) -> Any:
    require(type_of(text).kinds == {"s"} and ndim(text) == 0)
    return op("text", text, options=(name,))


for _name in ("lower", "upper", "strip"):
    recipe(Method(_name), returns="python")(partial(_text_method, _name))
recipe(formatting.uncolored, returns="python")(partial(_text_method, "uncolored"))


@recipe(Method("join"), returns="python")
def join(separator: str, parts: Any) -> Any:
    require(has_kind(parts, "s") and not is_a(parts, Builtin))
    return op("join", parts, options=(separator,))


@recipe(Method("format"), returns="python")
def format_method(template: str, *args: Any, **kwargs: Any) -> Any:
    pieces, automatic = [], iter(args)
    for literal, field, spec, conversion in Formatter().parse(template):
        pieces.append(literal)
        if field is not None:
            require(conversion is None and (field in kwargs or not field or field.isdigit()) and "{" not in str(spec))
            pieces.append(
                format_(args[int(field)] if field.isdigit() else kwargs[field] if field else next(automatic), spec)
            )
    return join_text(*pieces)


def percent_format(template: str, values: Any) -> Any:
    if isinstance(values, Term) and is_a(values, tuple):
        require(count := type_of(values).shape[0])
        values = tuple(values[index] for index in range(count or 0))
    remaining = iter(values if type(values) is tuple else (values,))
    pieces = re.split(r"%(-?[+ ]?0?\d*(?:\.\d+)?[dioxXeEfgGs]|%)", template)
    require("%" not in "".join(pieces[::2]))
    for index, spec in list(enumerate(pieces))[1::2]:
        if spec != "%":
            value, kind = next(remaining), spec[-1].replace("i", "d")
            value = format_(value) if kind == "s" else cast(value, "i" if kind in "doxX" else "f")
            align = "<" if spec[0] == "-" else ">" if kind == "s" else ""
            pieces[index] = format_(value, align + (spec[1:-1].lstrip("0") if spec[0] == "-" else spec[:-1]) + kind)
    return join_text(*pieces)

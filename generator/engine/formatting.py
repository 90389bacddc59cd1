"""Turning values into the text that a page shows."""

import re
from typing import Any

import numpy as np

from ..errors import UsageError
from .values import is_series

_SPEC = re.compile(
    r"(?:(?P<fill>.)?(?P<align>[<>=^]))?(?P<sign>[-+ ])?(?P<z>z)?(?P<alternate>#)?(?P<zero>0)?"
    r"(?P<width>[1-9][0-9]{0,2})?(?P<group>[,_])?(?:\.(?P<precision>[0-9]{1,2}))?(?P<type>[bdoxXeEfFgGs%])?",
    re.DOTALL,
)
_MOST_ITEMS = 1000
_ESCAPE_CODE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_HUGE = re.compile(r"[1-9]\d{3}")


def browser_spec(spec: str) -> dict[str, Any] | None:
    """A format spec taken apart for the browser, or None if it uses what only Python has (`n`, `c`, `#x`)."""
    match = _SPEC.fullmatch(spec)
    if match is None or ((match["alternate"] or match["group"]) and match["type"] in ("b", "o", "x", "X")):
        return None
    parts = {name: part for name, part in match.groupdict().items() if part is not None}
    return {name: int(part) if name in ("width", "precision") else part for name, part in parts.items()}


def uncolored(text: str) -> str:
    """Without a terminal's escape codes."""
    return _ESCAPE_CODE.sub("", text)


def spec_text(parts: dict[str, Any]) -> str:
    names = sorted(parts, key=_SPEC.groupindex.__getitem__)
    return "".join(f".{parts[name]}" if name == "precision" else str(parts[name]) for name in names)


def show_item(value: Any, spec: str) -> str:
    if _HUGE.search(spec):
        raise UsageError(f"the format `{spec[:40]}` asks for a thousand characters or more", "use one such as `.3f`")
    if isinstance(value, np.ndarray | np.number | np.bool_ | np.str_):
        value = value.item()
    if isinstance(value, float):
        if value != value:
            return "undefined"
        if abs(value) == float("inf"):
            return "∞" if value > 0 else "-∞"
        spec = spec or ".6g"
    try:
        return format(value, spec)
    except (ValueError, TypeError):
        fix = "use one such as `.3f`, `,.0f` or `.1%`, as in an f-string"
        raise UsageError(f"the format `{spec}` does not fit the {type(value).__name__} {value!r:.40}", fix) from None


def show_each(values: Any, spec: str) -> Any:
    """A string for each element, as the cells of a table's column."""
    items = np.asarray(values, dtype=object)
    return np.array([show_item(item, spec) for item in items.flat], dtype=str).reshape(items.shape)


def show(value: Any, spec: str) -> str:
    """A live value in a sentence. A sequence reads as a list with commas."""
    if isinstance(value, list | tuple | range) or is_series(value) or (isinstance(value, np.ndarray) and value.ndim):
        if (count := getattr(value, "size", len(value))) > _MOST_ITEMS:
            raise UsageError(f"this would put {count:,} numbers in a sentence", "show a few of them, or draw them")
        return ", ".join(show(item, spec) for item in value)
    return show_item(value, spec)


def join_text(*parts: str) -> str:
    """An f-string."""
    return "".join(parts)

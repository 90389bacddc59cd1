"""What stands on the page for an object, by the `_repr_*_` methods that Jupyter asks for."""

import re
import sys
from abc import ABC, abstractmethod
from base64 import b64encode
from collections.abc import Callable
from pprint import pformat
from typing import Any

import numpy as np

from .. import mpl
from ..cache import digest
from ..displays import table
from ..engine import (
    Display,
    Printed,
    When,
    alternatives,
    call,
    direct,
    is_live,
    is_plain_run,
    join_text,
    output,
    start_value,
    tracing,
)
from ..figures.bridge import is_chart
from .items import Remark, Rich

# In Jupyter's order of preference.
_METHODS = {
    "text/html": "_repr_html_",
    "text/markdown": "_repr_markdown_",
    "text/latex": "_repr_latex_",
    "image/svg+xml": "_repr_svg_",
    "image/png": "_repr_png_",
    "image/jpeg": "_repr_jpeg_",
}
_SCRIPT = re.compile(r"<script\b", re.IGNORECASE)
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")
_STYLER_ID = re.compile(r"\bT_[0-9a-f]{5}(?![0-9a-z])")
_SHORT_SEQUENCE = 20
_LONGEST_TEXT = 20_000

# Each shows widgets for some kind of HTML that would need its own script, and returns whether it was given that kind.
SCRIPT_REPLACEMENTS: list[Callable[[str], bool]] = []

NEEDS_SCRIPT = Remark(
    "this output needs a script of its own, which is left out", "draw it with matplotlib or Altair", "output_left_out"
)


def show(value: Any) -> None:
    for case in alternatives(value):
        _show(case)


@direct
def cell_value(value: Any) -> None:
    """A cell's last value, or what a callback returns. Some are only the by-product of showing something else."""
    for case in alternatives(value):
        example = start_value(case)
        is_interacting = callable(example) and isinstance(getattr(example, "widget", None), Display)
        if not (example is None or is_interacting or mpl.is_artist(case)):
            _show(case)


@direct
def close_block(value: Any, shows: str, is_cell: bool) -> Any:
    """Show a block's last value as Jupyter would; or if it is one of our own displays, give it back."""
    if not is_cell and shows != "nothing" and (scenes := mpl.with_scenes(value)) is not value:
        return scenes
    is_ours = any(_is_ours(case, with_frames=not is_cell) for case in alternatives(value))
    if isinstance(value, Showable) or (shows != "displays" and not is_ours):
        cell_value(value)
        value = None
    if is_cell:
        flush_figures()
    return value if shows != "nothing" else None


def _is_ours(value: Any, with_frames: bool) -> bool:
    if mpl.is_artist(value):
        return False
    if type(value) in (list, tuple):
        return any(_is_ours(member, with_frames) for member in value[:_SHORT_SEQUENCE])
    if type(value) is When:  # one of a table's sets of columns
        return True
    example = start_value(value)
    is_frame = with_frames and type(example).__name__ == "DataFrame"
    is_lesson = type(example).__module__.startswith("explorable.") and "shown" in dir(example)
    return (
        is_frame or is_lesson or is_chart(example) or (isinstance(value, Display) and not isinstance(value, Showable))
    )


def flush_figures() -> None:
    mpl.flush_figures()


def _show(value: Any) -> None:
    example = start_value(value)
    if mpl.display(value):
        return
    if type(value) is tuple and {*map(type, value)} == {When}:  # a table's sets of columns
        for each in value:
            show(each)
    elif isinstance(value, Display):
        value.show() if isinstance(value, Showable) else output(value)
    elif is_chart(example):
        output(value if is_live(value) else value.copy())
    elif type(example).__name__ == "DataFrame" and is_live(value):
        output(table(value))
    elif type(example).__name__ == "DataFrame" and (html := value._repr_html_()):
        output(Rich("html", html, value.copy() if is_plain_run() else None))
    elif _asks(example, "_ipython_display_") and not is_live(value):
        call(value._ipython_display_)
    elif type(value) in (list, tuple, dict) and _is_symbolic(value):
        output(Rich("markdown", f"$\\displaystyle {sys.modules['sympy'].latex(value)}$"))
    elif not show_bundle(_bundle(value, example)):
        output(Printed(call(join_text, _as_text(value), "\n")))


def _is_symbolic(value: Any) -> bool:
    """Whether it holds only sympy's expressions, as what `solve` returns does."""
    if type(value) in (list, tuple, dict):
        return bool(value) and all(map(_is_symbolic, value.items() if type(value) is dict else value))
    return type(value).__module__.startswith("sympy.") and _asks(value, "_repr_latex_")


class Showable(Display, ABC):
    @abstractmethod
    def show(self) -> None:
        """Put whatever stands for it in the log."""


def _asks(example: Any, method: str) -> bool:
    return callable(getattr(type(example), method, None))


def _bundle(value: Any, example: Any) -> dict[str, Any]:
    """The object's forms by media type, up to the first that a page can show."""
    bundle: dict[str, Any] = {}
    if _asks(example, "_repr_mimebundle_") and not is_live(value):
        bundle = dict(_without_metadata(value._repr_mimebundle_(include=None, exclude=None)) or {})
    for kind, method in _METHODS.items():
        if kind not in bundle and _asks(example, method):
            bundle[kind] = call(_answer, value, method)
        if _can_show(kind, bundle.get(kind)):
            break
    return bundle


def _answer(value: Any, method: str) -> Any:
    data = _without_metadata(getattr(value, method)())
    return _named_by_content(data) if type(value).__name__ == "Styler" and data else data


def _named_by_content(html: str) -> str:
    """pandas gives each styled table a random name."""
    return _STYLER_ID.sub(f"T_{digest(_STYLER_ID.sub('', html))[:5]}", html)


def _without_metadata(data: Any) -> Any:
    return data[0] if type(data) is tuple else data


def _can_show(kind: str, data: Any) -> bool:
    return start_value(data) is not None and not (kind == "text/html" and _SCRIPT.search(start_value(data)))


def show_bundle(bundle: dict[str, Any]) -> bool:
    """Whether there was any form but plain text."""
    if type(html := bundle.get("text/html")) is str and any(show_html(html) for show_html in SCRIPT_REPLACEMENTS):
        return True
    for kind in _METHODS:
        if _can_show(kind, bundle.get(kind)):
            output(rich(kind, bundle[kind]))
            return True
    if start_value(bundle.get("text/html")) is not None or any("javascript" in k or "vnd." in k for k in bundle):
        output(NEEDS_SCRIPT)
    return False


def rich(kind: str, data: Any, attributes: str = "") -> Rich:
    if kind.startswith("image/"):
        return Rich("html", call(_image, kind, data, attributes))
    if kind == "text/html" and not is_live(data):
        data = _named_by_content(data)
    return Rich("html" if kind == "text/html" else "markdown", data)


def _image(kind: str, data: str | bytes, attributes: str) -> str:
    """A PNG or JPEG that comes as a string is in base64 already."""
    if kind == "image/svg+xml" and isinstance(data, str):
        data = data if "xmlns=" in data else data.replace("<svg", '<svg xmlns="http://www.w3.org/2000/svg"', 1)
        data = data.encode()
    encoded = "".join(data.split()) if isinstance(data, str) else b64encode(data).decode()
    return f'<img src="data:{kind};base64,{encoded}"{attributes}>'


def _as_text(value: Any) -> Any:
    """As `repr` gives it, but a number of numpy's is only a number."""
    tracer = tracing()
    value = tracer.see(value) if tracer else value
    example = start_value(value)
    if isinstance(example, np.number | np.bool_ | int | float):
        return call(str, value)
    if type(value) in (list, tuple) and 0 < len(value) <= _SHORT_SEQUENCE and all(map(_is_flat, value)):
        opening, closing = "[]" if type(value) is list else ("(", ",)" if len(value) == 1 else ")")
        return call(join_text, opening, *[part for item in value for part in (", ", _as_text(item))][1:], closing)
    return call(repr if is_live(value) and isinstance(example, str | np.ndarray) else _pretty, value)


def _is_flat(item: Any) -> bool:
    return isinstance(start_value(item), np.generic | int | float | str | None)


def _pretty(value: Any) -> str:
    with np.printoptions(legacy="1.25"):
        if type(value) is set and value:
            return "{" + ", ".join(sorted(map(repr, value))) + "}"
        text = pformat(value, compact=True, sort_dicts=False) if type(value) in (list, tuple, dict) else repr(value)
    return _ADDRESS.sub("", text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]} …")

"""Live values in the attributes of raw SVG and HTML. They change how a thing looks, never what runs or loads."""

import json
import re
from collections.abc import Callable, Sequence
from html import escape, unescape

from ..errors import UsageError
from ..model import Value
from .delimiters import expression_end
from .raw_html import ATTRIBUTE
from .tokens import PLACEHOLDER

# js/widgets/attributes.js has these two as well.
_SWITCHES = {"hidden", "open", "disabled", "checked"}  # on if they are there at all
_MAY_LOAD = re.compile(r"url\((?!['\"]?#)|(?:image|image-set|src)\(|\\", re.IGNORECASE)

_TEXTS = re.compile(r"aria-[a-z]+|data-[\w-]+|title|alt|placeholder|label")
_LOOKS = re.compile(
    r"[cdfr]?[xy]|[xy][12]|f?r|d|points|width|height|rotate|pathlength|textlength|startoffset|offset|viewbox"
    r"|(?:gradient|pattern)?transform(?:-origin)?|ref[xy]|orient|marker(?:width|height|-start|-mid|-end)|stddeviation"
    r"|(?:fill|stroke|stop|flood|font|text)(?:-[a-z]+)?|opacity|color|visibility|display|dominant-baseline"
    r"|(?:letter|word)-spacing|clip-path|mask|filter|class|style|value|min|max|low|high|optimum|start|colspan|rowspan"
)
_ACTIVE = re.compile(r"script|style|link|meta|base|i?frame|object|embed|param|set|animate\w*|\w+-[\w-]*")
_OURS = re.compile(r"data-(?:live|slot|set|drag|shown|sound|control|cells|preview|handles)")
_BRACES = re.compile(r"\\?\{\{")


def may_load(text: str) -> bool:
    """Whether a browser might fetch something if this were in a style, or in a colour of an SVG."""
    return bool(_MAY_LOAD.search(text))


def with_placeholders(tag: str, element: str, lift: Callable[[str, int, bool], str]) -> str:
    """The tag, with what `lift(typed, lines down, is_look)` gives in place of each live value. Raises UsageError."""

    def attribute(found: re.Match[str]) -> str:
        name, typed = found[1].lower(), found[2] or ""
        parts, done = [], 0
        while braces := _BRACES.search(typed, done):
            parts.append(typed[done : braces.start()])
            if braces[0] != "{{":
                parts, done = [*parts, "{{"], braces.end()
                continue
            _check_place(element, name)
            if (end := expression_end(typed, braces.end(), "}}")) is None:
                raise UsageError(
                    "this `{{` is not closed", "end it with `}}`, or write `\\{{` for the braces themselves"
                )
            lines_down = tag.count("\n", 0, found.start(2) + braces.start())
            parts.append(lift(typed[braces.start() : (done := end + 2)], lines_down, not _TEXTS.fullmatch(name)))
        value = "".join(parts) + typed[done:]
        if PLACEHOLDER.search(value) and not _TEXTS.fullmatch(name) and may_load(unescape(value)):
            raise UsageError(f"a live `{name}` cannot hold an address or a backslash", "move that part to a stylesheet")
        return f"{found[1]}={value}" if parts else found[0]

    return ATTRIBUTE.sub(attribute, tag)


def _check_place(element: str, name: str) -> None:
    fix = "use it in an attribute such as `cx`, `fill`, `class` or `style`, or write `\\{{` for the braces themselves"
    if _ACTIVE.fullmatch(element):
        raise UsageError(f"a live value cannot stand in an attribute of <{element}>, which can run or load things", fix)
    if _OURS.fullmatch(name) or not (name in _SWITCHES or _TEXTS.fullmatch(name) or _LOOKS.fullmatch(name)):
        raise UsageError(
            f"a live value cannot stand in `{name}`: only in attributes that never run or load things", fix
        )


def with_values(tag: str, values: Sequence[Value]) -> str:
    """The tag at the starting state. Its `data-live` has the texts and slots of each attribute that changes."""
    live: dict[str, list[str | int]] = {}

    def attribute(found: re.Match[str]) -> str:
        if not PLACEHOLDER.search(typed := found[2] or ""):
            return found[0]
        name, pieces = found[1], PLACEHOLDER.split(typed[1:-1] if typed[0] in "\"'" else typed)
        parts = [values[int(piece)] if at % 2 else Value(unescape(piece)) for at, piece in enumerate(pieces) if piece]
        if any(part.slot is not None for part in parts):
            live[name] = [part.text if part.slot is None else part.slot for part in parts]
        text = _written(name.lower(), "".join(part.text for part in parts))
        return "" if text is None else f'{name}="{escape(text)}"'

    tag = ATTRIBUTE.sub(attribute, tag)
    listed = f' data-live="{escape(json.dumps(live, separators=(",", ":")))}"' if live else ""
    return re.sub(r"<[\w-]+", lambda opening: opening[0] + listed, tag, count=1)


def _written(name: str, text: str) -> str | None:
    if name in _SWITCHES:
        return None if text in ("False", "0", "None", "") else ""
    if name.startswith("aria-") and text in ("True", "False"):
        return text.lower()
    return text if _TEXTS.fullmatch(name) or not may_load(text) else None

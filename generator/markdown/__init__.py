"""From a chapter's bytes to its HTML body.

`read_chapter` finds the blocks and the scenarios, maths and live values in them, with their lines.
`Typesetter` writes the HTML once the scenarios have run. Only it needs Python-Markdown, so it is imported on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .body import Body, Destination, Label, Link, OutlineEntry, Section, fill_gaps, fill_references
from .chapter import Chapter, read_chapter
from .font import math_characters, math_font, math_font_licence
from .front_matter import FrontMatter, front_matter_of
from .lexer import find_expressions
from .plain import plain_text
from .raw_html import links_in_html

if TYPE_CHECKING:
    from .maths import macro_faults
    from .typesetter import Typesetter

__all__ = [
    "Body",
    "Chapter",
    "Destination",
    "FrontMatter",
    "Label",
    "Link",
    "OutlineEntry",
    "Section",
    "Typesetter",
    "fill_gaps",
    "fill_references",
    "find_expressions",
    "front_matter_of",
    "links_in_html",
    "macro_faults",
    "math_characters",
    "math_font",
    "math_font_licence",
    "plain_text",
    "read_chapter",
]


_HEAVY = {"Typesetter": ".typesetter", "macro_faults": ".maths"}


def __getattr__(name: str) -> Any:
    if name in _HEAVY:
        return getattr(import_module(_HEAVY[name], __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

"""From a chapter's bytes to its HTML body.

`read_chapter` scans the blocks, translates other tools' directives, and lexes the text for formulas, live values and
citations, keeping their lines. `Typesetter` numbers what can be referred to and writes the HTML, once the scenarios
have run. A cached build needs neither, so both are imported on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .body import Body, Destination, Label, Link, OutlineEntry, Section, fill_gaps, fill_references
from .diagnostics import Diagnostics
from .font import math_characters, math_font, math_font_licence
from .front_matter import FrontMatter, front_matter_of
from .live_attributes import may_load
from .plain import plain_text
from .raw_html import links_in_html

if TYPE_CHECKING:
    from .cells import Cell, read_cells
    from .chapter import Chapter, read_chapter
    from .lexer import find_expressions
    from .maths import macro_faults
    from .typesetter import Typesetter

__all__ = [
    "Body",
    "Cell",
    "Chapter",
    "Destination",
    "Diagnostics",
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
    "may_load",
    "plain_text",
    "read_cells",
    "read_chapter",
]


_LAZY = {
    "Cell": ".cells",
    "read_cells": ".cells",
    "Chapter": ".chapter",
    "read_chapter": ".chapter",
    "find_expressions": ".lexer",
    "Typesetter": ".typesetter",
    "macro_faults": ".maths",
}


def __getattr__(name: str) -> Any:
    if name in _LAZY:
        return getattr(import_module(_LAZY[name], __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

"""matplotlib's text as Vega can show it: with Unicode in the place of mathtext."""

import re
from functools import cache
from typing import Any

from ..engine import call, is_live, reworded
from ..errors import UsageError
from ..figures import labels

_DOLLAR = re.compile(r"(?<!\\)\$")
_WRAPPERS = re.compile(r"\\math(default|regular)\b")

# Unicode has only the narrow ones.
_ACCENTS = {r"\overline": r"\bar", r"\widehat": r"\hat", r"\widetilde": r"\tilde", r"\overrightarrow": r"\vec"}


@cache
def readable(text: str) -> str:
    parts = _DOLLAR.split(text)
    if len(parts) % 2:
        text = "".join(_formula(part) if index % 2 else part for index, part in enumerate(parts))
    text = text.replace("\\$", "$")
    # A later pass would take what stands between two dollar signs for TeX.
    return text.replace("$", "﹩") if text.count("$") > 1 else text


def _formula(tex: str) -> str:
    tex = _WRAPPERS.sub(r"\\mathrm", tex).strip()
    for wide, narrow in _ACCENTS.items():
        tex = tex.replace(wide, narrow)
    try:
        text = labels.readable(f"${tex}$") if tex else ""
    except UsageError:  # mathtext lets through some of what TeX does not
        from pylatexenc.latex2text import LatexNodes2Text

        return str(LatexNodes2Text().latex_to_text(f"${tex}$"))
    return f"{text} " if text.endswith(("=", "<", ">", "≈", "≤", "≥")) else text


def worded(text: Any) -> Any:
    """The same for a text that may be live."""
    if not is_live(text):
        return readable(text)
    found = reworded(text, readable)
    return call(_readable, text) if found is None else found


def _readable(text: str) -> str:
    return readable(str(text))

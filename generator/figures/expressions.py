"""Vega expressions that an author writes as f-strings of live values."""

import json
import re
from typing import Any

import numpy as np

from ..engine import Live, formatted, is_live, register, start_value, text_parts
from ..errors import UsageError

_HOLE = re.compile("⟦([0-9]+)⟧")
_PLACES = re.compile(r"""'[^'\\]*'|"[^"\\]*"|\bdatum\.(?:\w*⟦[0-9]+⟧)+\w*|(?<![\w.⟧])⟦[0-9]+⟧(?![\w.⟦])""")


def as_expression(text: Any) -> str:
    """One expression for all that the f-string can say. Its values may be numbers, quoted text or names of fields."""
    pieces = text_parts(text)
    template = "".join(f"⟦{index}⟧" if is_live(piece) else piece for index, piece in enumerate(pieces))

    def joined(part: str) -> str:
        terms = [
            f"live_{register(pieces[int(term)])}" if index % 2 else json.dumps(term)
            for index, term in enumerate(_HOLE.split(part))
            if term
        ]
        return f"({' + '.join(terms)})"

    def fill(place: re.Match[str]) -> str:
        found = place[0]
        if hole := _HOLE.fullmatch(found):
            return f"toNumber{joined(found)}" if _is_number(pieces[int(hole[1])]) else found
        if not _HOLE.search(found):
            return found
        return f"datum[{joined(found.removeprefix('datum.'))}]" if found.startswith("datum.") else joined(found[1:-1])

    expression = _PLACES.sub(fill, template)
    if _HOLE.search(expression):
        raise UsageError(
            "only a number, quoted text or a field's name can follow a control in a Vega expression",
            "build it from `alt.datum` and the live value itself",
            "transform_filter(alt.datum.x < limit)",
        )
    return expression


def _is_number(piece: Live) -> bool:
    """Whether Vega would read this text as the number that it was made from."""
    value, spec = formatted(piece) or (None, None)
    is_plain = isinstance(spec, str) and re.fullmatch(r"\+?(\.[0-9]+)?[defg]?", spec)
    return bool(is_plain) and np.asarray(start_value(value)).dtype.kind in "iuf"

"""From printed text and rich output to what the page shows.

Live Markdown or HTML is typeset once for each form that its text can take, where a form is the text without the numbers
that change. The page then finds the form that fits and fills in the numbers.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from ..engine import condition, is_live, selected, start_value, values_of
from ..errors import UsageError
from ..jupyter import Rich, Text
from ..model import Markup, Printout, Value

Ship = Callable[[Any, Any], int]

_ESCAPE_CODE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_OVERWRITTEN = re.compile(r"(?m)^.*\r(?!$)")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff\ufdd0-\ufdef]")
_ADDRESS = re.compile(r"(?<= at 0x)[0-9a-f]{8,}(?=>)")
# Not one that is part of a name, a colour or base64, nor one of which TeX would take only the first digit.
_NUMBER = re.compile(r"((?<![\w^#+/.])-?\d+(?:\.\d+)?(?:e[-+]\d+)?)", re.ASCII)
_LONGEST_TEXT = 100_000
_MOST_FORMS = 200


def printout(text: Text, ship: Ship) -> Printout | None:
    parts = [
        Value(as_shown(str(start_value(part))), ship(part, "exact")) if is_live(part) else Value(as_shown(part))
        for part in text.parts
    ]
    is_blank = all(part.slot is None and not part.text.strip() for part in parts)
    return None if is_blank else Printout(tuple(parts), text.is_error)


def as_shown(text: str) -> str:
    """As a terminal leaves it, and the same in every build."""
    text = _OVERWRITTEN.sub("", _ESCAPE_CODE.sub("", text))
    if len(text) > _LONGEST_TEXT:
        text = f"{text[: _LONGEST_TEXT // 2]}\n…\n{text[-_LONGEST_TEXT // 2 :]}"
    return _ADDRESS.sub("…", _CONTROL.sub("", text))


def markup(rich: Rich, ship: Ship) -> Markup:
    start = str(start_value(rich.source))
    if not is_live(rich.source):
        return Markup(rich.language, start)
    texts = [text for text in values_of(selected(condition(), rich.source, start)) if isinstance(text, str)]
    if len(forms := _forms([start, *texts])) > _MOST_FORMS:
        what = f"this output takes {len(forms):,} forms apart from its numbers, over the limit of {_MOST_FORMS}"
        raise UsageError(what, "print it as plain text")
    return Markup(rich.language, start, ship(rich.source, "exact"), forms)


def _forms(texts: Iterable[str]) -> tuple[tuple[str, ...], ...]:
    """Each as the pieces of text between its changing numbers."""
    alike: defaultdict[tuple[str, ...], list[list[str]]] = defaultdict(list)
    for text in dict.fromkeys(texts):
        pieces = _NUMBER.split(text)
        alike[tuple(pieces[::2])].append(pieces[1::2])
    forms = []
    for words, rows in alike.items():
        form = [words[0]]
        for numbers, following in zip(zip(*rows, strict=True), words[1:], strict=True):
            if len(set(numbers)) > 1 or "." in numbers[0]:  # a decimal may change at a state that was not tried
                form.append(following)
            else:
                form[-1] += numbers[0] + following
        forms.append(tuple(form))
    return tuple(forms)

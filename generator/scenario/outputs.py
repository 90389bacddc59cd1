"""From printed text and rich output to what the page shows.

Live Markdown or HTML is typeset once for each form that its text can take, where a form is the text without the numbers
that change. The page then finds the form that fits and fills in the numbers.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from ..engine import call, condition, is_live, node_of, selected, start_value, uncolored, upstream, values_of
from ..errors import UsageError
from ..jupyter import Rich, Text
from ..model import Markup, Printout, Value

Ship = Callable[[Any, Any], int]

_OVERWRITTEN = re.compile(r"(?m)^.*\r(?!$)")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff\ufdd0-\ufdef]")
_ADDRESS = re.compile(r"(?<= at 0x)[0-9a-f]{8,}(?=>)")
# Not one that is part of a name, a colour or base64, nor one of which TeX would take only the first digit.
_NUMBER = re.compile(r"((?<![\w^#+/.])-?\d+(?:\.\d+)?(?:e[-+]\d+)?)", re.ASCII)
_LONGEST_TEXT = 100_000
_MOST_FORMS, _MOST_FORMS_OF_TYPING = 1000, 50


def printout(text: Text, ship: Ship) -> Printout | None:
    parts = [
        Value(as_shown(str(start_value(part))), ship(_uncolored(part), "exact"))
        if is_live(part)
        else Value(as_shown(part))
        for part in text.parts
    ]
    is_blank = all(part.slot is None and not part.text.strip() for part in parts)
    return None if is_blank else Printout(tuple(parts), text.is_error)


def _uncolored(text: Any) -> Any:
    """Only a text that is made of some escape code pays for taking them out."""
    pieces = (getattr(node, "value", None) for node in upstream([node_of(text)]))
    has_code = any(
        isinstance(each, str | list | tuple | dict) and "\\x1b" in repr(each) for each in (start_value(text), *pieces)
    )
    return call(uncolored, text) if has_code else text


def as_shown(text: str) -> str:
    """As a terminal leaves it, and the same in every build."""
    text = _OVERWRITTEN.sub("", uncolored(text))
    if len(text) > _LONGEST_TEXT:
        text = f"{text[: _LONGEST_TEXT // 2]}\n…\n{text[-_LONGEST_TEXT // 2 :]}"
    return _ADDRESS.sub("…", _CONTROL.sub("", text))


def markup(rich: Rich, ship: Ship) -> Markup:
    start = str(start_value(rich.source))
    if not is_live(rich.source):
        return Markup(rich.language, start)
    texts = [text for text in values_of(selected(condition(), rich.source, start)) if isinstance(text, str)]
    forms = _forms([start, *texts])
    if len(forms) > _MOST_FORMS_OF_TYPING and any(each.kind == "entry" for each in node_of(rich.source).controls):
        if rich.language != "label":
            raise UsageError("a page cannot typeset what the reader types", "print it as plain text")
        forms = ()  # its source is all there is to show
    if len(forms) > _MOST_FORMS:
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

"""Guessing which file a broken link was meant for."""

import posixpath
import re
from collections.abc import Sequence
from difflib import SequenceMatcher, get_close_matches

from .addresses import is_chapter, relative, without_number

_DOMAIN = re.compile(r"www\..+|.+\.(?:com|org|net|edu|gov|io)")


def likely_target(missing: str, file: str, existing: Sequence[str]) -> str | None:
    """What to write in `file` in place of a link to `missing`."""
    typed = relative(missing, file)
    if _DOMAIN.fullmatch(typed.partition("/")[0]):
        return f"https://{typed}"
    missing = missing.replace("\\", "/")
    to_page = posixpath.splitext(missing)[1].lower() in (".md", ".html", "")
    by_name: dict[str, list[str]] = {}
    for candidate in existing:
        if is_chapter(candidate) == to_page:
            by_name.setdefault(_name(candidate), []).append(candidate)
    if not (close := get_close_matches(_name(missing), by_name, n=1)):
        return None
    return relative(max(by_name[close[0]], key=lambda found: SequenceMatcher(a=missing, b=found).ratio()), file)


def _name(file: str) -> str:
    """What is left without the folder, number, suffix and case. An index goes by its folder."""
    *_, folder, name = f"/{file}".casefold().split("/")
    stem = without_number(posixpath.splitext(name)[0])
    return without_number(folder) if stem == "index" else stem

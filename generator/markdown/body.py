"""A typeset chapter, and what the rest of the build needs to know of it."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from html import escape, unescape

_REFERENCE = re.compile(r'<a data-reference="([^"]*)"([^>]*)></a>')


@dataclass(frozen=True)
class OutlineEntry:
    level: int
    id: str
    html: str  # holds no link, so it can go inside one


@dataclass(frozen=True)
class Link:
    target: str  # as typed
    line: int
    is_image: bool = False  # or anything else that the page loads, such as a script or a video
    needs_label: bool = False  # its text is empty until `fill_references`


@dataclass(frozen=True)
class Section:
    id: str  # empty for the text above the first heading
    heading: str
    text: str


@dataclass(frozen=True)
class Body:
    html: str
    outline: tuple[OutlineEntry, ...]
    anchors: frozenset[str]
    labels: Mapping[str, str]  # by anchor: "Equation 1", "Figure 2", or a heading as plain text
    links: tuple[Link, ...]
    sections: tuple[Section, ...]
    math_characters: frozenset[str]


def fill_references(html: str, label: Callable[[str], str | None]) -> str:
    """Give each empty link the plain text `label(target as typed)`, or leave it for later if that is None."""

    def filled(link: re.Match[str]) -> str:
        text = label(unescape(link[1]))
        return link[0] if text is None else f"<a{link[2]}>{escape(text)}</a>"

    return _REFERENCE.sub(filled, html)

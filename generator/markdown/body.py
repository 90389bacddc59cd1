"""A typeset chapter, and what the rest of the build needs to know of it."""

import re
from collections.abc import Callable, Mapping
from html import escape

from msgspec import Struct

from ..errors import Problem

# A link whose target may be in another chapter. `data-reference` holds its place among the body's links.
_REFERENCE = re.compile(r'<a data-reference="([0-9]+)"([^>]*)>(</a>)?')
_HREF = re.compile(r' href="[^"]*"')

# A screen reader takes a formula whole, and would not reach a link in it. So a reference there is only text, whose
# clicks js/references.js passes on to a link after the formula, which is unseen until it has the focus.
IN_FORMULA, AFTER_FORMULA = ' class="formula-reference"', ' class="formula-link"'


class OutlineEntry(Struct, frozen=True):
    level: int
    id: str
    html: str  # holds no link, so it can go inside one


class Link(Struct, frozen=True):
    target: str  # as typed
    line: int
    is_image: bool = False  # or anything else that the page loads, such as a script or a video
    form: str = ""  # for a link that takes its text from its target: that text, with gaps `{name}` and `{number}`
    fallback: str = ""  # if set, pointing at nothing is only a warning, and this is shown instead


class Label(Struct, frozen=True):
    """What a reference to something shows."""

    name: str  # "Figure 3.2", or a heading as plain text
    number: str = ""
    preview: str = ""  # HTML

    def text(self, form: str) -> str:
        if not self.number and "{number}" in form:
            return self.name
        return fill_gaps(form, {"name": self.name, "number": self.number})


class Destination(Struct, frozen=True):
    """Where a reference turned out to lead."""

    text: str  # for a link that has none of its own
    href: str | None = None  # None leaves the address as it is; if empty, there is no link and only the text
    preview: str = ""  # the id of an element in the same page


class Section(Struct, frozen=True):
    id: str  # empty for the text above the first heading
    heading: str
    text: str


class Body(Struct, frozen=True):
    html: str
    outline: tuple[OutlineEntry, ...]
    anchors: frozenset[str]
    labels: Mapping[str, Label]  # by anchor
    names: frozenset[str]  # the anchors that the author chose, which other chapters can use without naming this one
    shown_at: Mapping[str, tuple[int, int]]  # by anchor: the scenario block that shows it, and its place there
    links: tuple[Link, ...]
    references: tuple[int, ...]  # the links that are left for `fill_references`
    sections: tuple[Section, ...]
    math_characters: frozenset[str]
    warnings: tuple[Problem, ...]


def fill_gaps(text: str, gaps: Mapping[str, str]) -> str:
    return re.sub(r"\{(\w+)\}", lambda gap: gaps.get(gap[1], gap[0]), text)


def fill_references(html: str, destination: Callable[[int], Destination | None]) -> str:
    """Finish each reference, given its place among the body's links, or leave it for later if it has no destination."""

    def filled(link: re.Match[str]) -> str:
        if (found := destination(int(link[1]))) is None:
            return link[0]
        if found.href == "":
            return "" if AFTER_FORMULA in link[2] else escape(found.text)
        attributes = link[2] if found.href is None else f' href="{escape(found.href)}"{_HREF.sub("", link[2])}'
        preview = f' data-preview="{escape(found.preview)}"' if found.preview else ""
        if AFTER_FORMULA in attributes:
            return f'<a{attributes}{preview} aria-label="{escape(found.text)}"></a>'
        attributes = _HREF.sub("", attributes) if IN_FORMULA in attributes else attributes
        return f"<a{attributes}{preview}>" + (f"{escape(found.text)}</a>" if link[3] else "")

    return _REFERENCE.sub(filled, html)

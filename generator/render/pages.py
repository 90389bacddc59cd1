"""The plain data that the theme turns into pages."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from msgspec import Struct

if TYPE_CHECKING:
    from ..markdown import Body
    from ..model import Outcome

# A page lists at most this many chapters, so its size does not grow with the site.
NEARBY = 25


class Entry(Struct, frozen=True):
    """A chapter as other pages see it."""

    url: str  # from the site's root, not percent-encoded: "a/coin.html"
    title: str  # plain text
    title_html: str
    summary: str = ""  # plain text
    summary_html: str = ""  # inline
    part: str = ""  # plain text; neighbours with the same part are listed under it
    draft: bool = False


class Navigation(Struct, frozen=True):
    """All that a page knows of the other chapters. The empty one suits a chapter that stands alone."""

    nearby: tuple[Entry, ...] = ()
    previous: Entry | None = None
    next: Entry | None = None


def navigation(entries: Sequence[Entry], index: int) -> Navigation:
    first = max(0, min(index - NEARBY // 2, len(entries) - NEARBY))
    return Navigation(
        nearby=tuple(entries[first : first + NEARBY]),
        previous=entries[index - 1] if index else None,
        next=entries[index + 1] if index + 1 < len(entries) else None,
    )


class Page(Struct, frozen=True):
    entry: Entry
    body: "Body"
    outcome: "Outcome"
    author: str = ""
    date: str = ""


class Needs(Struct, frozen=True):
    """What pages ask of the shared assets. Join them with `|`."""

    scripts: frozenset[str] = frozenset()
    math_characters: frozenset[str] = frozenset()

    def __or__(self, other: "Needs") -> "Needs":
        return Needs(self.scripts | other.scripts, self.math_characters | other.math_characters)


class Rendered(Struct, frozen=True):
    html: bytes
    needs: Needs
    search: bytes  # the page's share of the search index

"""What all the text of one page shares while it is typeset."""

from collections.abc import Callable, Iterator, Mapping
from html import escape
from urllib.parse import unquote

from msgspec import Struct

from ..cache import Cache
from ..errors import did_you_mean
from ..model import ControlView
from .body import Destination, Link, fill_references
from .citations import Citations
from .diagnostics import Diagnostics
from .emphasis import References
from .maths import Maths
from .nodes import Footnote
from .numbering import Numbering
from .tokens import FootnoteMark


class Footnotes:
    """Numbered in the order in which the text first mentions them."""

    def __init__(self, defined: Mapping[str, Footnote], words: Mapping[str, str], diagnostics: Diagnostics) -> None:
        self._defined, self._words, self._diagnostics = defined, words, diagnostics
        self._numbers: dict[str, int] = {}
        self._order: list[str] = []

    def mark(self, mark: FootnoteMark) -> str:
        name = mark.name.lower()
        if name not in self._defined:
            fix = did_you_mean(name, self._defined, f"add a line `[^{mark.name}]: ...`, or write `\\[` for a bracket")
            self._diagnostics.error(mark.line, f"the footnote `{mark.name}` is not defined", fix)
            return escape(f"[^{mark.name}]")
        anchor = ""
        if name not in self._numbers:
            self._order.append(name)
            self._numbers[name] = len(self._order)
            anchor = f' id="fnref:{len(self._order)}"'
        number = self._numbers[name]
        return f'<sup class="footnote-mark"{anchor}><a href="#fn:{number}" role="doc-noteref">{number}</a></sup>'

    def section(self, content: Callable[[Footnote], str]) -> str:
        if not self._order:
            return ""
        label = escape(self._words["footnotes"])
        return f'<section class="footnotes" aria-label="{label}"><ol>{"".join(self._items(content))}</ol></section>'

    def _items(self, content: Callable[[Footnote], str]) -> Iterator[str]:
        # Writing one footnote can mention another, which then joins the end of the list.
        label = escape(self._words["footnote_back"])
        for number, name in enumerate(self._order, 1):
            back = f' <a class="footnote-back" href="#fnref:{number}" aria-label="{label}">↩\ufe0e</a>'
            html = content(self._defined[name])
            html = f"{html.removesuffix('</p>')}{back}</p>" if html.endswith("</p>") else html + back
            yield f'<li id="fn:{number}">{html}</li>'


class RenderContext(Struct):
    maths: Maths
    diagnostics: Diagnostics
    numbering: Numbering
    footnotes: Footnotes
    citations: Citations
    link: Callable[[str], str] = str
    controls: Mapping[str, ControlView] = {}
    cache: Cache | None = None
    references: References = {}
    links: list[Link] = []

    def address(self, link: Link) -> str:
        """What to write for a link, which is kept to be checked."""
        self.links.append(link)
        return self.link(link.target)

    def reference(self, link: Link, attributes: str = "") -> str:
        """The HTML of a link that takes its text from its target."""
        href = escape(self.address(link))
        html = f'<a data-reference="{len(self.links) - 1}" href="{href}"{attributes}></a>'
        return fill_references(html, self.own_destination)

    def own_destination(self, index: int) -> Destination | None:
        """Where a link leads, if that is something with a label in this chapter."""
        link = self.links[index]
        anchor = unquote(link.target[1:])
        if not (link.target.startswith("#") and (label := self.numbering.labels.get(anchor))):
            return None
        return Destination(label.text(link.form), preview=anchor if label.preview else "")

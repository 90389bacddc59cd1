"""A whole site in one file. With scripts, js/book.js shows a page at a time; otherwise, and on paper, all follow."""

import re
from collections.abc import Mapping, Sequence
from html import escape, unescape
from urllib.parse import quote, unquote, urljoin, urlsplit

from markupsafe import Markup
from msgspec import Struct

from ..markdown import OutlineEntry
from ..settings import Settings
from .assets import MATH_STYLES, Assets, data_uri, media_type
from .colours import figure_fallback
from .pages import Entry

Outlines = Mapping[str, Sequence[OutlineEntry]]  # by the chapter's address

_ARTICLE = re.compile(r'<article class="chapter">.*</article>', re.DOTALL)
_SCRIPT = re.compile(r"<(script|noscript)\b.*?</\1>", re.DOTALL | re.IGNORECASE)
_TAG = re.compile(r"<[a-z][^<>]*>")
_ID = re.compile(r'(?: (?:id|for|name|aria-labelledby|aria-describedby)="|url\(#)')
_ADDRESS = re.compile(r'(?<= )(href|src|poster)="([^"]*)"')
_QUESTION = re.compile(
    r'<div class="question" id="([^"]*)".*?:name">([^<]*)<'
    r'.*?<details class="worked"><summary>.*?</summary>(.*?)</details>',
    re.DOTALL,
)


class Answer(Struct, frozen=True):
    question: str  # its id
    name: Markup
    html: Markup


class BookChapter(Struct, frozen=True):
    entry: Entry
    id: str  # which also starts every id inside it
    html: Markup
    sections: Sequence[OutlineEntry]
    answers: Sequence[Answer]  # paper cannot fold them, so they go to the back

    @property
    def running_head(self) -> Markup:
        """Its title, as a string in CSS."""
        return Markup(re.sub(r"[^\w ]", lambda found: f"\\{ord(found[0]):06x} ", self.entry.title))


class Book:
    def __init__(
        self,
        settings: Settings,
        assets: Assets,
        entries: Sequence[Entry],
        outlines: Outlines,
        site: Mapping[str, bytes],
    ) -> None:
        self.pages = {
            path: data.decode() for path, data in site.items() if path.endswith(".html") and path != "404.html"
        }
        self.files = {
            path: data_uri(media_type(path), data) for path, data in site.items() if not path.endswith(".html")
        }
        self._url, self._printed = settings.url, {entry.url for entry in entries}
        styles = (assets.path("theme", "css"), MATH_STYLES, *settings.css)
        self.styles = [self.files[path] for path in styles if path in self.files]
        self.chapters = [self._chapter(entry, outlines[entry.url]) for entry in entries if entry.url in self.pages]
        self.figure_styles = Markup(figure_fallback("".join(chapter.html for chapter in self.chapters)))

    def _chapter(self, entry: Entry, outline: Sequence[OutlineEntry]) -> BookChapter:
        html = self._still(entry.url)
        answers = [Answer(unescape(id), Markup(name), Markup(text)) for id, name, text in _QUESTION.findall(html)]
        sections = [heading for heading in outline if heading.level == 2]
        return BookChapter(entry, _prefix(entry.url), Markup(html), sections, answers)

    def _still(self, path: str) -> str:
        """A page's text, with ids of its own and links that stay inside the file."""

        def address(found: re.Match[str]) -> str:
            target = urlsplit(urljoin(f"/{quote(path)}", unescape(found[2])))
            if target.netloc or target.scheme:
                return found[0]
            name = unquote(target.path[1:])
            if found[1] != "href":
                return f'{found[1]}="{self.files[name]}"' if name in self.files else found[0]
            if name in self._printed:
                return f'href="#{_prefix(name)}{escape(target.fragment)}"'
            if name in self.files:
                return f'href="{self.files[name]}"'
            return f'href="{escape(self._url + target.geturl()[1:])}"' if self._url else ""

        def tag(found: re.Match[str]) -> str:
            return _ADDRESS.sub(address, _ID.sub(lambda start: start[0] + _prefix(path), found[0]))

        article = _ARTICLE.search(self.pages[path])
        return _TAG.sub(tag, _SCRIPT.sub("", article[0])) if article else ""


def _prefix(path: str) -> str:
    return quote(path).replace("%", "") + ":"

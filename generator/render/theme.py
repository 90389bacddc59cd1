"""Wraps chapters in pages, and makes the files that a site has beside its chapters."""

import gzip
import re
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, lru_cache, partial, reduce
from itertools import groupby
from operator import attrgetter, or_
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

from markupsafe import Markup

from ..cache import Cache
from ..figures.vega import VEGA_SCRIPTS, vega_licences
from ..markdown import math_characters, math_font_licence
from ..model import Figure, Outcome, Question, Sound, Table, cases_of
from ..settings import Settings
from ..theme_files import Sources
from ..words import fill, site_words
from .assets import MATH_STYLES, Assets, data_uri, media_type
from .book import Book, Outlines
from .colours import figure_fallback
from .licences import license_address
from .pages import Entry, Navigation, Needs, Page, Rendered
from .search import INDEX, search_entry, search_index
from .shown import BlockRenderer

if TYPE_CHECKING:
    from ..markdown import Typesetter
    from .environment import Templates

_PAGE_TEMPLATES = ("base", "page", "contents", "404", "partials/(?!whole_book|controls|table).*")
_LIVE_TEMPLATES = ("figure", "chart", "panel", "partials/controls")
_LIVE_SCRIPTS = ("main", "figures", "live", "tools", "direct", "canvas")
_LEADING_HEADING = re.compile(r"\s*(<h1\b.*?</h1>)", re.DOTALL)


class Theme:
    def __init__(self, settings: Settings, project: Path, cache: Cache) -> None:
        sources = Sources.read(project)
        self.settings = settings
        self.words = site_words(settings)
        self.fingerprint = sources.fingerprint()
        self._assets = Assets(sources, cache, self.fingerprint)
        self._contents = lru_cache(maxsize=2)(self._rendered_contents)

    @cached_property
    def _templates(self) -> "Templates":
        from .environment import Templates  # a worker that typesets only prose never needs Jinja

        shared = {
            "site": self.settings,
            "words": self.words,
            "script_words": _named_in_scripts(self.words, self._assets.sources),
            "fill": fill,
            "asset": self._assets.path,
            "parts": _parts,
            "math_styles": MATH_STYLES,
            "search_index": INDEX,
            "license_address": license_address(self.settings.license),
        }
        return Templates(self._assets.sources, self._assets.cache, shared)

    def block_renderer(self, outcome: Outcome, typesetter: "Typesetter") -> Callable[[int], str]:
        return BlockRenderer(self._templates, outcome, typesetter) if outcome.shown else str

    def prepare(self, is_live: bool) -> None:
        """Compile and bundle what nearly every page needs, or nearly every page that has a scenario."""
        self._templates.compile([*_PAGE_TEMPLATES, *_LIVE_TEMPLATES * is_live])
        self._assets.files(Needs(frozenset(["shell", "search", *_LIVE_SCRIPTS * is_live])))

    def script(self, name: str) -> str:
        return self._assets.script(name)

    def page(self, page: Page, navigation: Navigation) -> Rendered:
        needs = _needs(page, navigation)
        html = self._chapter(page, navigation, needs, partial(_relative, page.entry.url))
        return Rendered(html.encode(), needs, search_entry(page))

    def shared(self, entries: Sequence[Entry], rendered: Sequence[Rendered]) -> dict[str, bytes]:
        needs = reduce(or_, (page.needs for page in rendered), Needs(frozenset({"shell", "search"})))
        taken = {entry.url.lower() for entry in entries}
        texts = {
            url: self._contents(url, tuple(entries)) for url in ("index.html", "contents.html") if url not in taken
        }
        if "404.html" not in taken:
            styles, script = Markup(self._assets.styles()), Markup(self.script("lost"))
            texts["404.html"] = self._templates.render("404.html", styles=styles, script=script)
        if self.settings.url:
            texts["sitemap.xml"] = self._templates.render("sitemap.xml", urls=sorted({"index.html", *_urls(entries)}))
        texts["licences.txt"] = self._licences(needs)
        index = {INDEX: search_index(page.search for page in rendered)}
        return {path: text.encode() for path, text in texts.items()} | index | self._assets.files(needs)

    def chapter_file(self, page: Page, files: Mapping[str, bytes]) -> str:
        """One chapter with its assets inside it. `files` holds the author's stylesheets and scripts."""
        return self._alone("page.html", page, files)

    def figure_file(self, page: Page, files: Mapping[str, bytes]) -> str:
        """Likewise a page whose body is one figure, with no header or title around it."""
        return self._alone("embed.html", page, files)

    def book_file(self, entries: Sequence[Entry], outlines: Outlines, files: Mapping[str, bytes]) -> str:
        """A whole built site in one file, which shows the page that its address names."""
        book = Book(self.settings, self._assets, entries, outlines, files)
        return self._templates.render("book.html", book=book, script=Markup(self.script("book")))

    def printed_book(self, entries: Sequence[Entry], outlines: Outlines, files: Mapping[str, bytes]) -> str:
        """These chapters of a built site, one after another and with no script."""
        return self._templates.render("printed.html", book=Book(self.settings, self._assets, entries, outlines, files))

    def _alone(self, template: str, page: Page, files: Mapping[str, bytes]) -> str:
        needs = _needs(page, Navigation())
        inside = {**files, **self._assets.files(needs)}
        large = {self._assets.path(name) for name in VEGA_SCRIPTS}

        def embedded(path: str) -> str:
            if path in large:  # js/scripts.js unpacks it
                return data_uri("application/gzip", gzip.compress(inside[path], mtime=0))
            return data_uri(f"{media_type(path)};charset=utf-8", inside[path])

        return self._chapter(page, Navigation(), needs, embedded, self._licences(needs), template)

    def _chapter(
        self,
        page: Page,
        navigation: Navigation,
        needs: Needs,
        href: Callable[[str], str],
        notices: str = "",
        template: str = "page.html",
    ) -> str:
        heading = _LEADING_HEADING.match(page.body.html)
        return self._templates.render(
            template,
            href=href,
            page=page,
            entry=page.entry,
            navigation=navigation,
            needs=needs,
            outline=[item for item in page.body.outline if item.level in (2, 3)],
            heading=Markup(heading[1] if heading else ""),
            titled=any(item.level == 1 and item.html == page.entry.title_html for item in page.body.outline),
            body=Markup(page.body.html[heading.end() if heading else 0 :]),
            model=Markup(page.outcome.model.replace("<", "\\u003c")),
            figure_styles=Markup(figure_fallback(page.body.html)),
            notices=notices,
        )

    def _rendered_contents(self, url: str, entries: Sequence[Entry]) -> str:
        title = (self.settings.title if url == "index.html" else "") or self.words["contents"]
        listed = "".join(entry.title_html + entry.summary_html for entry in entries)
        needs = Needs(frozenset({"shell", "search"}), math_characters(listed))
        entry = Entry(url, title, Markup.escape(title))
        href = partial(_relative, url)
        return self._templates.render("contents.html", href=href, entry=entry, entries=entries, needs=needs)

    def _licences(self, needs: Needs) -> str:
        return self._templates.render(
            "licences.txt",
            vega=vega_licences() if needs.scripts.intersection(VEGA_SCRIPTS) else "",
            font=math_font_licence() if needs.math_characters else "",
        )


def _named_in_scripts(words: Mapping[str, str], sources: Sources) -> dict[str, str]:
    """The words whose keys a script holds as a string, or begins in a template."""
    scripts = "".join(text for name, text in (sources.theme | sources.project).items() if name.endswith(".js"))
    keys, starts = set(re.findall(r"[\"'](\w+)[\"']", scripts)), tuple(re.findall(r"`(\w+_)\$\{", scripts))
    return {key: text for key, text in words.items() if key in keys or key.startswith(starts)}


def _needs(page: Page, navigation: Navigation) -> Needs:
    outcome = page.outcome
    shown = [case for block in outcome.shown for item in block for case in cases_of(item)]
    scripts = {"shell", "search"} if navigation.nearby else {"shell"}
    for item in shown:
        if isinstance(item, Figure):
            scripts |= {"main", "figures", *item.drawing.scripts}
        if isinstance(item, Table) and outcome.model:
            scripts.add("figures")
        if isinstance(item, Sound) and item.slots:
            scripts.add("sound")
        if isinstance(item, Question):
            scripts |= {"main", "questions"}
    if outcome.model:
        scripts.add("main")
        if any(control.shape for control in outcome.controls.values()):
            scripts.add("handles")
        if (
            any(
                control.play or control.kind in ("seeds", "outcomes", "curve", "entry")
                for control in outcome.controls.values()
            )
            or any(isinstance(item, Table) for item in shown)
            or re.search("data-(?:drag|live|markup|matrix|shown)=", page.body.html)
        ):
            scripts.add("widgets")
    if "data-preview" in page.body.html or "formula-link" in page.body.html:
        scripts.add("references")
    titles = "".join(entry.title_html for entry in navigation.nearby)
    return Needs(frozenset(scripts), page.body.math_characters | math_characters(titles))


def _urls(entries: Sequence[Entry]) -> list[str]:
    return [entry.url for entry in entries if entry.url != "404.html"]


def _parts(entries: Sequence[Entry]) -> list[tuple[str, list[Entry]]]:
    return [(part, list(group)) for part, group in groupby(entries, attrgetter("part"))]


_quoted = lru_cache(maxsize=256)(quote)  # neighbouring pages list the same chapters


def _relative(page: str, path: str) -> str:
    return "../" * page.count("/") + _quoted(path)

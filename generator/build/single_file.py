"""The whole site, or one chapter, as a file that needs no other."""

import re
from collections.abc import Sequence
from html import escape
from pathlib import Path
from urllib.parse import quote, unquote

from msgspec.structs import replace

from ..markdown import OutlineEntry
from ..model import Outcome
from ..render import Page
from ..render.assets import data_uri, media_type
from .addresses import CONTENT, HOME, linked_path, resolve, site_path
from .articles import typeset
from .chapters import read_chapter, read_chapter_files
from .context import BuildRun, load_context
from .links import Links
from .output import Files
from .pages import in_parts
from .pipeline import Site, run_and_typeset
from .references import referenced_chapters
from .sources import find_sources
from .stylesheets import is_stylesheet, rewrite_references

_NOWHERE = "about:elsewhere"
_LINK_TO_DATA = re.compile(r'(<a\b[^<>]*?\bhref="data:[^";,]*;name=([^";]*)[^"]*")')


def book_file(site: Site) -> str:
    return site.context.theme.book_file(in_parts(site.articles), _outlines(site), _self_contained(site.files))


def printed_book(site: Site, only: str | None = None) -> str:
    """Every chapter, or `only` one, in one page for paper."""
    entries = [entry for entry in in_parts(site.articles) if only is None or entry.url == site_path(only)]
    return site.context.theme.printed_book(entries, _outlines(site), _self_contained(site.files))


class LoneChapter:
    """A chapter apart from its site. Only it runs, and those that its references take their text from."""

    def __init__(self, run: BuildRun, file: str) -> None:
        sources = find_sources(run.project)
        self.context = load_context(run)
        chapters = {source.file: source for source in read_chapter_files(run, sources.chapters)}
        articles = run_and_typeset(run, self.context, [chapters[file]])
        run.stop_on_problems()
        self.article = articles[0]
        articles += run_and_typeset(run, self.context, referenced_chapters(self.article, chapters.values()))
        self._links = Links(run, sources, chapters, articles)
        generated = [HOME, "contents.html", "licences.txt"]
        self._links.follow_all(self.context.settings, {file: self.article.page.body.links}, generated)
        run.stop_on_problems()
        self.files = _self_contained(self._links.files)
        self._chapter = read_chapter(run.project, file, chapters[file].data, self.context.settings.limits)

    def page(self, outcome: Outcome) -> Page:
        """With the files that it links to inside it."""
        page = typeset(self.context, self._chapter, outcome, self._address, self.article.number)
        resolved = self._links.references.resolve(self.article, self.context.theme.words, self._address)
        body = resolved.applied_to(page.body)
        html = body.html.replace(f' href="{_NOWHERE}"', "")
        # Browsers will not go to a data: address, but they will save one.
        html = _LINK_TO_DATA.sub(lambda link: f'{link[1]} download="{escape(unquote(link[2]))}"', html)
        return replace(page, body=replace(body, html=html))

    def _address(self, typed: str) -> str:
        if (target := resolve(typed, self.article.file)) is None:
            return typed
        settings = self.context.settings
        path, url = linked_path(target.file, self.article.file, settings.notebooks), settings.url
        if path == self.article.url:
            return target.query + target.fragment or "#"
        if path in self.files:
            name = quote(path.rpartition("/")[2])
            return data_uri(f"{media_type(path)};name={name}", self.files[path]) + target.fragment
        return url + quote(path) + target.query + target.fragment if url else _NOWHERE


def chapter_file(run: BuildRun, file: str) -> str:
    chapter = LoneChapter(run, file)
    return chapter.context.theme.chapter_file(chapter.page(chapter.article.page.outcome), chapter.files)


def _outlines(site: Site) -> dict[str, Sequence[OutlineEntry]]:
    return {article.url: article.page.body.outline for article in site.articles}


def _self_contained(files: Files) -> dict[str, bytes]:
    """Every file's bytes, with what stylesheets refer to written into them."""
    loaded = {path: data.read_bytes() if isinstance(data, Path) else data for path, data in files.items()}

    def embedded(path: str, above: frozenset[str]) -> bytes:
        def address(typed: str, _: int) -> str:
            target = resolve(typed, f"{CONTENT}/{path}")
            if not target or (other := target.file.removeprefix(f"{CONTENT}/")) not in loaded or other in above:
                return typed
            return data_uri(media_type(other), embedded(other, above | {other})) + target.fragment

        return rewrite_references(loaded[path], address) if is_stylesheet(path) else loaded[path]

    return {path: embedded(path, frozenset({path})) for path in loaded}

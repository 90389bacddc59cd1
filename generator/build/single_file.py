"""The whole site, or one chapter, as a file that needs no other."""

import re
from dataclasses import replace
from html import escape
from pathlib import Path
from urllib.parse import quote, unquote

from ..markdown import read_chapter
from ..render.assets import data_uri, media_type
from .addresses import CONTENT, HOME, resolve, site_path
from .articles import typeset
from .chapters import read_chapter_files
from .context import BuildRun, load_context
from .links import Links
from .output import Files
from .pipeline import Site, run_and_typeset
from .references import referenced_chapters
from .sources import find_sources
from .stylesheets import is_stylesheet, rewrite_references

_NOWHERE = "about:elsewhere"
_LINK_TO_DATA = re.compile(r'(<a\b[^<>]*?\bhref="data:[^";,]*;name=([^";]*)[^"]*")')


def book_file(site: Site) -> str:
    return site.context.theme.book_file(_self_contained(site.files))


def chapter_file(run: BuildRun, file: str) -> str:
    """Only this chapter runs, and those that its references take their text from."""
    sources = find_sources(run.project)
    context = load_context(run)
    chapters = {source.file: source for source in read_chapter_files(run, sources.chapters)}
    articles = run_and_typeset(run, context, [chapters[file]])
    run.stop_on_problems()
    article = articles[0]
    articles += run_and_typeset(run, context, referenced_chapters(article, chapters.values()))
    links = Links(run, sources, chapters, articles)
    links.follow_all(
        context.settings, {file: article.page.body.links}, generated=[HOME, "contents.html", "licences.txt"]
    )
    run.stop_on_problems()
    files = _self_contained(links.files)

    def address(typed: str) -> str:
        if (target := resolve(typed, file)) is None:
            return typed
        path = site_path(target.file)
        if path == article.url:
            return target.query + target.fragment or "#"
        if path in files:
            name = quote(path.rpartition("/")[2])
            return data_uri(f"{media_type(path)};name={name}", files[path]) + target.fragment
        return context.settings.url + quote(path) + target.query + target.fragment if context.settings.url else _NOWHERE

    chapter = read_chapter(run.project, file, chapters[file].data, context.settings.limits)
    page = typeset(context, chapter, article.page.outcome, address, article.number)
    page = replace(page, body=links.references.resolve(article, context.theme.words, address).applied_to(page.body))
    html = page.body.html.replace(f' href="{_NOWHERE}"', "")
    # Browsers will not go to a data: address, but they will save one.
    html = _LINK_TO_DATA.sub(lambda link: f'{link[1]} download="{escape(unquote(link[2]))}"', html)
    return context.theme.chapter_file(replace(page, body=replace(page.body, html=html)), files)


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

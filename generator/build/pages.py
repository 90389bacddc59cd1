"""Putting articles in parts and wrapping them in pages."""

import posixpath
from collections.abc import Mapping, Sequence

from msgspec.structs import astuple, replace

from ..cache import Cache, digest
from ..markdown import math_font
from ..processes import Progress
from ..render import Entry, Rendered, navigation
from .addresses import CONTENT, HOME, without_number
from .articles import Article
from .context import BuildContext, BuildRun
from .links import Links


def render_site(run: BuildRun, context: BuildContext, articles: Sequence[Article], links: Links) -> dict[str, bytes]:
    # The font takes as long as hundreds of pages, so a worker that is there anyway puts it in the cache meanwhile.
    characters = frozenset[str]().union(*(article.page.body.math_characters for article in articles))
    calls = [(characters, context.cache)] if characters and run.workers.started else []
    font = run.workers.map(_make_font, calls, run.progress, "Making the font")
    entries = in_parts(articles)
    stamps = {entry.url: digest(*map(str, astuple(entry))) for entry in entries}
    pages = [_page(context, article, entries, index, links, stamps) for index, article in enumerate(articles)]
    files = {article.url: page.html for article, page in zip(articles, pages, strict=True)}
    list(font)
    return files | context.theme.shared(entries, pages)


def _make_font(_: Progress, characters: frozenset[str], cache: Cache) -> None:
    math_font(characters, cache)


def in_parts(articles: Sequence[Article]) -> list[Entry]:
    """A part starts with each folder of content/ and at each chapter that names one."""
    entries: list[Entry] = []
    folder = part = ""
    for article in articles:
        entry = article.page.entry
        top = posixpath.dirname(article.file).removeprefix(CONTENT).lstrip("/").partition("/")[0]
        if top != folder:
            name = without_number(top).replace("-", " ").replace("_", " ")
            is_index = bool(top) and entry.url.partition("/")[2] == HOME
            folder, part = top, entry.title if is_index else name[:1].upper() + name[1:]
        part = entry.part or part
        entries.append(entry if entry.part == part else replace(entry, part=part))
    return entries


def _page(
    context: BuildContext,
    article: Article,
    entries: Sequence[Entry],
    index: int,
    links: Links,
    stamps: Mapping[str, str],
) -> Rendered:
    around, resolved = navigation(entries, index), links.references.resolve(article, context.theme.words)
    listed = "".join([stamps[entry.url] for entry in (entries[index], *around.nearby)])  # its neighbours among them
    key = digest("page", context.key, article.stamp, listed, repr(resolved))
    rendered: Rendered | None = context.recall(article.url, key)
    if rendered is None:
        body = resolved.applied_to(article.page.body)
        rendered = context.theme.page(replace(article.page, entry=entries[index], body=body), around)
        context.cache.put(key, rendered)
    return rendered

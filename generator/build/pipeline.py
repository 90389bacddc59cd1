"""The stages of a build. None of them writes to the output folder."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from ..markdown import Link
from .articles import Article, check_failed_chapter, make_articles
from .chapters import ChapterFile, read_chapter_files
from .context import BuildContext, BuildRun, load_context
from .links import Links
from .pages import render_site
from .scenarios import run_scenarios
from .sources import find_sources


class Site(Struct, frozen=True):
    context: BuildContext
    articles: Sequence[Article]  # in reading order
    files: dict[str, bytes | Path]


def make_site(run: BuildRun) -> Site:
    """Chapters with a problem are left out, and `run.problems` says why."""
    sources = find_sources(run.project)
    context = load_context(run)
    chapters = read_chapter_files(run, sources.chapters)
    articles = run_and_typeset(run, context, chapters)
    links = Links(run, sources, [source.file for source in chapters], articles)
    generated = render_site(run, context, articles, links)
    links.follow_all(context.settings, _links_by_file(run, context, chapters, articles), generated)
    if run.ran or not run.drafts:  # in a preview, edits to the prose add next to nothing
        context.cache.trim(context.settings.limits.cache_bytes)
    return Site(context, articles, generated | links.files)


def run_and_typeset(run: BuildRun, context: BuildContext, chapters: list[ChapterFile]) -> list[Article]:
    articles, waiting = make_articles(run, context, chapters)
    by_file = {each.file: each for each in chapters}
    for file, outcome in run_scenarios(run, context, waiting):  # each is typeset while the others still run
        articles |= make_articles(run, context, [replace(by_file[file], outcome=outcome)])[0]
    return [articles[source.file] for source in chapters if source.file in articles]


def _links_by_file(
    run: BuildRun, context: BuildContext, chapters: list[ChapterFile], articles: list[Article]
) -> dict[str, Sequence[Link]]:
    links = {article.file: article.page.body.links for article in articles}
    return {
        each.file: links[each.file] if each.file in links else check_failed_chapter(run, context, each)
        for each in chapters
    }

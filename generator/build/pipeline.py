"""The stages of a build. None of them writes to the output folder."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ..markdown import Link
from ..settings import read_settings
from .articles import Article, make_articles
from .failed import examine_failed
from .links import Links
from .manuscripts import Manuscript, read_manuscripts
from .pages import render_site
from .press import Press, open_press
from .run import Run
from .scenarios import run_scenarios
from .sources import find_sources


@dataclass(frozen=True)
class Site:
    press: Press
    articles: Sequence[Article]  # in reading order
    files: dict[str, bytes | Path]


def make_site(run: Run) -> Site:
    """Chapters with a problem are left out, and `run.problems` says why."""
    sources = find_sources(run.project)
    press = open_press(run.project, read_settings(run.project))
    manuscripts = read_manuscripts(run, sources.chapters)
    articles = run_and_typeset(run, press, manuscripts)
    links = Links(run, sources, [manuscript.file for manuscript in manuscripts], articles)
    generated = render_site(run, press, articles, links)
    links.follow_all(press.settings, _links_by_file(run, press, manuscripts, articles), generated)
    press.cache.trim(press.settings.limits.cache_bytes)
    return Site(press, articles, generated | links.files)


def run_and_typeset(run: Run, press: Press, manuscripts: list[Manuscript]) -> list[Article]:
    articles, waiting = make_articles(run, press, manuscripts)
    outcomes = run_scenarios(run, press, waiting)
    ran = [replace(each, outcome=outcomes[each.file]) for each in manuscripts if each.file in outcomes]
    articles |= make_articles(run, press, ran)[0]
    return [articles[manuscript.file] for manuscript in manuscripts if manuscript.file in articles]


def _links_by_file(
    run: Run, press: Press, manuscripts: list[Manuscript], articles: list[Article]
) -> dict[str, Sequence[Link]]:
    links = {article.file: article.page.body.links for article in articles}
    return {
        each.file: links[each.file] if each.file in links else examine_failed(run, press, each) for each in manuscripts
    }

"""Turning chapters into articles: their text typeset around their results, before any page is made of them."""

import pickle
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import starmap

from ..cache import digest
from ..errors import BuildError
from ..markdown import Chapter, read_chapter
from ..model import Outcome, RunOptions, Script
from ..render import Entry, Page
from ..scenario import cached_outcome, inputs_unchanged
from .addresses import href, site_path
from .manuscripts import Manuscript
from .press import Press
from .run import Run
from .workers import Crash, Progress

# Less text than this is typeset sooner than workers can start.
_WORTH_WORKERS_BYTES = 600_000
_BATCH = 8


@dataclass(frozen=True)
class Article:
    script: Script
    page: Page  # its entry has the part that the chapter itself names, if any
    stamp: str  # a digest of the page

    @property
    def file(self) -> str:
        return self.script.file

    @property
    def url(self) -> str:
        return self.page.entry.url


# A script is what must run before there can be an article.
_Result = Article | Script | BuildError


def make_articles(run: Run, press: Press, manuscripts: list[Manuscript]) -> tuple[dict[str, Article], list[Script]]:
    """The articles that can be had without running any Python, by file, and the scripts that the rest wait for."""
    # Many chapters may read one large file, and it is enough to look at it once.
    unchanged = cache(lambda name, known: inputs_unchanged(press.project, {name: known}))
    results: dict[str, _Result | None] = {each.file: _cached(press, each, unchanged) for each in manuscripts}
    stale = [manuscript for manuscript in manuscripts if results[manuscript.file] is None]
    for file, result, seconds in _prepare_all(run, press, stale):
        results[file] = result
        run.spent(file, seconds)
        if isinstance(result, BuildError):
            run.problems.extend(result.problems)
    articles = {file: result for file, result in results.items() if isinstance(result, Article)}
    return articles, [result for result in results.values() if isinstance(result, Script)]


def typeset(press: Press, chapter: Chapter, outcome: Outcome, link: Callable[[str], str]) -> Page:
    typesetter, front = press.typesetter, chapter.front
    body = typesetter.body(chapter, outcome, press.theme.shower(outcome, typesetter), link)
    entry = Entry(
        url=site_path(chapter.file),
        title=typesetter.plain(chapter.title),
        title_html=typesetter.title(chapter.title),
        summary=front.summary and typesetter.plain(front.summary),
        summary_html=front.summary and typesetter.title(front.summary),
        part=front.part,
        draft=front.draft,
    )
    return Page(entry, body, outcome, front.author, front.date)


def _key(press: Press, manuscript: Manuscript) -> str:
    return digest("article", press.key, manuscript.file, manuscript.data)


def _cached(press: Press, manuscript: Manuscript, unchanged: Callable[[str, str], bool]) -> Article | None:
    article: Article | None = press.recall(manuscript.file, _key(press, manuscript))
    if article is None or not all(starmap(unchanged, article.page.outcome.inputs.items())):
        press.forget(manuscript.file)  # its successor will have the same key
        return None
    return replace(article, script=replace(article.script, project=press.project))  # the project may have moved


def _prepare_all(run: Run, press: Press, manuscripts: list[Manuscript]) -> Iterator[tuple[str, _Result, float]]:
    batches = [manuscripts[start : start + _BATCH] for start in range(0, len(manuscripts), _BATCH)]

    def progress(what: str, done: int, _: int) -> None:
        run.progress(what, min(done * _BATCH, len(manuscripts)), len(manuscripts))

    if run.workers.count == 1 or sum(len(manuscript.data) for manuscript in manuscripts) < _WORTH_WORKERS_BYTES:
        for done, batch in enumerate(batches, 1):
            yield from _prepare_batch(run.progress, press, batch)
            progress("Typesetting", done, len(batches))
        return
    calls = [(press, batch) for batch in batches]
    for index, results in run.workers.map(_prepare_batch, calls, progress, "Typesetting"):
        if isinstance(results, BuildError):
            raise results
        if isinstance(results, Crash):
            raise ChildProcessError(f"typesetting failed near {batches[index][0].file} ({results.how})")
        yield from results


def _prepare_batch(_: Progress, press: Press, manuscripts: list[Manuscript]) -> list[tuple[str, _Result, float]]:
    results: list[tuple[str, _Result, float]] = []
    for manuscript in manuscripts:
        started = time.perf_counter()
        try:
            result: _Result = _prepare(press, manuscript)
        except BuildError as error:
            result = error
        results.append((manuscript.file, result, time.perf_counter() - started))
    return results


def _prepare(press: Press, manuscript: Manuscript) -> Article | Script:
    chapter = read_chapter(press.project, manuscript.file, manuscript.data, press.settings.limits)
    script = chapter.script
    if not (outcome := manuscript.outcome or cached_outcome(script, RunOptions(press.cache, press.settings.limits))):
        return script
    page = typeset(press, chapter, outcome, partial(href, file=chapter.file))
    article = Article(script, page, digest(pickle.dumps(page)))
    press.cache.put(_key(press, manuscript), article)
    return article

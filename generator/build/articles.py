"""Turning chapters into articles: their text typeset around their results, before any page is made of them."""

import pickle
import time
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import starmap

from msgspec import Struct
from msgspec.structs import replace

from .. import markdown
from ..cache import digest
from ..errors import BuildError
from ..model import Outcome, Script, Value
from ..processes import Crash, Progress
from ..render import Entry, Page
from ..scenario import cached_outcome, inputs_unchanged
from .addresses import href, site_path
from .chapters import ChapterFile, read_chapter
from .context import BuildContext, BuildRun

# Less text than this is typeset sooner than workers can start.
_WORTH_WORKERS_BYTES = 600_000
_BATCH = 8


class Article(Struct, frozen=True):
    script: Script
    page: Page  # its entry has the part that the chapter itself names, if any
    stamp: str  # a digest of the page
    number: str = ""  # if the chapter shows one

    @property
    def file(self) -> str:
        return self.script.file

    @property
    def url(self) -> str:
        return self.page.entry.url


# A script is what must run before there can be an article.
_Result = Article | Script | BuildError


def make_articles(
    run: BuildRun, context: BuildContext, chapters: list[ChapterFile]
) -> tuple[dict[str, Article], list[Script]]:
    """The articles that can be had without running any Python, by file, and the scripts that the rest wait for."""
    # Many chapters may read one large file, and it is enough to look at it once.
    unchanged = cache(lambda name, known: inputs_unchanged(context.project, {name: known}))
    results: dict[str, _Result | None] = {each.file: _cached(context, each, unchanged) for each in chapters}
    stale = [source for source in chapters if results[source.file] is None]
    for file, result, seconds in _prepare_all(run, context, stale):
        results[file] = result
        run.spent(file, seconds)
        if isinstance(result, BuildError):
            run.problems.extend(result.problems)
    articles = {file: result for file, result in results.items() if isinstance(result, Article)}
    run.warnings.extend(warning for article in articles.values() for warning in article.page.body.warnings)
    return articles, [result for result in results.values() if isinstance(result, Script)]


def typeset(
    context: BuildContext, chapter: "markdown.Chapter", outcome: Outcome, link: Callable[[str], str], number: str = ""
) -> Page:
    typesetter, front = context.typesetter, chapter.front
    show = context.theme.block_renderer(outcome, typesetter)
    body = typesetter.body(chapter, outcome, show, link, number, context.settings.bibliography)
    entry = Entry(
        url=site_path(chapter.file),
        title=typesetter.plain(chapter.title),
        title_html=typesetter.title(chapter.title, number),
        summary=front.summary and typesetter.plain(front.summary),
        summary_html=front.summary and typesetter.title(front.summary),
        part=front.part,
        draft=front.draft,
    )
    return Page(entry, body, outcome, front.author, front.date)


def check_failed_chapter(run: BuildRun, context: BuildContext, source: ChapterFile) -> list[markdown.Link]:
    """Note the problems of the chapter's text, whatever its Python would give, and return its links."""
    try:
        chapter = read_chapter(run.project, source.file, source.data, context.settings.limits)
    except BuildError:
        return []  # already noted
    chapter = chapter.without_set_links()
    blank = Outcome((Value(""),) * len(chapter.script.expressions), ((),) * len(chapter.script.blocks))
    try:
        typeset(context, chapter, blank, link=str)
    except BuildError as error:
        run.problems.extend(error.problems)
    run.warnings.extend(chapter.warnings)
    return chapter.links()


def _number(context: BuildContext, source: ChapterFile) -> str:
    return source.number if context.settings.numbered else ""


def _key(context: BuildContext, source: ChapterFile) -> str:
    return digest("article", context.key, source.file, source.data, _number(context, source))


def _cached(context: BuildContext, source: ChapterFile, unchanged: Callable[[str, str], bool]) -> Article | None:
    article: Article | None = context.recall(source.file, _key(context, source))
    if article is None or not all(starmap(unchanged, article.page.outcome.inputs.items())):
        context.forget(source.file)  # its successor will have the same key
        return None
    has_moved = article.script.project != context.project
    return replace(article, script=replace(article.script, project=context.project)) if has_moved else article


def _prepare_all(
    run: BuildRun, context: BuildContext, chapters: list[ChapterFile]
) -> Iterator[tuple[str, _Result, float]]:
    batches = [chapters[start : start + _BATCH] for start in range(0, len(chapters), _BATCH)]

    def progress(what: str, done: int, _: int) -> None:
        run.progress(what, min(done * _BATCH, len(chapters)), len(chapters))

    is_small = len(chapters) == 1 or sum(len(source.data) for source in chapters) < _WORTH_WORKERS_BYTES
    if run.workers.count == 1 or is_small:
        for done, batch in enumerate(batches, 1):
            yield from _prepare_batch(run.progress, context, batch)
            progress("Typesetting", done, len(batches))
        return
    calls = [(context, batch) for batch in batches]
    ending = run.workers.map(_prepare_batch, calls, progress, "Typesetting")
    context.prepare(is_live=False)
    for index, results in ending:
        if isinstance(results, BuildError):
            raise results
        if isinstance(results, Crash):
            raise ChildProcessError(f"typesetting failed near {batches[index][0].file} ({results.how})")
        yield from results


def _prepare_batch(_: Progress, context: BuildContext, chapters: list[ChapterFile]) -> list[tuple[str, _Result, float]]:
    results: list[tuple[str, _Result, float]] = []
    for source in chapters:
        started = time.perf_counter()
        try:
            result: _Result = _prepare(context, source)
        except BuildError as error:
            result = error
        results.append((source.file, result, time.perf_counter() - started))
    return results


def _prepare(context: BuildContext, source: ChapterFile) -> Article | Script:
    chapter = read_chapter(context.project, source.file, source.data, context.settings.limits)
    script = chapter.script
    if not (outcome := source.outcome or cached_outcome(script, context.run_options)):
        return script
    number = _number(context, source)
    page = typeset(
        context, chapter, outcome, partial(href, file=chapter.file, notebooks=context.settings.notebooks), number
    )
    article = Article(script, page, digest(pickle.dumps(page)), number)
    context.cache.put(_key(context, source), article)
    return article

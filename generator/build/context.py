"""What the stages of a build share: the state of this run, and the project's settings, theme and cache."""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from msgspec import Struct

from .. import markdown
from ..cache import CACHE_FOLDER, Cache, digest
from ..errors import BuildError, Problem
from ..model import RunOptions
from ..processes import Progress, Workers
from ..render.theme import Theme
from ..settings import SETTINGS_FILE, Settings, read_settings
from ..versions import environment_digest
from ..words import scenario_words
from .addresses import resolve, site_path
from .sources import is_inside, leaving


class BuildRun(Struct, frozen=True):
    project: Path  # resolved
    workers: Workers
    scheduler: str | None
    progress: Progress
    drafts: bool = False
    public_data: bool = False  # whether pages may hold every data file
    provisional: bool = False  # as in RunOptions
    postponed: frozenset[str] = frozenset()  # chapters whose Python is not to run this time, and which are left out
    # A stage notes a chapter's problems and goes on with the rest, so that one run finds them all.
    problems: list[Problem] = []
    warnings: list[Problem] = []  # they let the build go on
    inputs: dict[str, str] = {}  # of the chapters that ran, failed ones included
    seconds: dict[str, float] = {}  # spent on each chapter that was not cached
    ran: dict[str, bool] = {}  # the chapters whose Python was to run: has it ended?

    def spent(self, file: str, seconds: float) -> None:
        self.seconds[file] = self.seconds.get(file, 0) + seconds

    def stop_on_problems(self) -> None:
        if self.problems:
            raise BuildError(*sorted(set(self.problems)))


def project_cache(project: Path) -> Cache:
    if not is_inside(project, CACHE_FOLDER):
        raise BuildError(leaving(CACHE_FOLDER))
    cache = Cache(project / CACHE_FOLDER)
    cache.create()
    return cache


class BuildContext:
    """One state of the settings and templates. It outlives a run, so that a preview sets it up once."""

    def __init__(self, project: Path, settings: Settings) -> None:
        self.project, self.settings = project, settings
        self.cache = project_cache(project)
        published = replace(settings, css=_site_paths(settings.css), scripts=_site_paths(settings.scripts))
        published = replace(published, image="".join(_site_paths((settings.image,) if settings.image else ())))
        self.theme = Theme(published, project, self.cache)
        words = scenario_words(self.theme.words)
        # Any result may hold the ready-made scenarios' words, so each wording has a cache of its own.
        results = Cache(self.cache.folder / f"words-{digest(repr(words))}") if words else self.cache
        self.run_options = RunOptions(results, settings.limits, public=settings.public, words=words)
        self.key = digest(environment_digest(), self.theme.fingerprint, repr(settings))
        self._recent: dict[str, tuple[str, Any]] = {}

    def recall(self, place: str, key: str) -> Any:
        """A cache entry. The latest for each place stays in memory, so a preview reads only what has changed."""
        known, value = self._recent.get(place, ("", None))
        if known != key or value is None:
            self._recent[place] = key, (value := self.cache.get(key))
        return value

    def forget(self, place: str) -> None:
        self._recent.pop(place, None)

    @cached_property
    def typesetter(self) -> "markdown.Typesetter":
        return markdown.Typesetter(self.settings.macros, self.theme.words, self.cache)

    def prepare(self, is_live: bool) -> None:
        """Do now, while the workers are busy, what pages are sure to need. A fault is met again when they do."""
        with suppress(BuildError):
            if is_live:  # such chapters are typeset in this process
                self.typesetter.plain("*a*")
            self.theme.prepare(is_live)

    def __reduce__(self) -> tuple[Any, ...]:
        return _in_worker, (self.project, self.settings, self.key)


# Compiled templates and the Markdown machinery are costly to set up, so a process keeps its latest context.
_latest: dict[tuple[Path, str], BuildContext] = {}


def load_context(run: BuildRun) -> BuildContext:
    settings = read_settings(run.project)
    return context_for(run.project, replace(settings, public=("**",)) if run.public_data else settings)


def context_for(project: Path, settings: Settings) -> BuildContext:
    context = BuildContext(project, settings)
    if (project, context.key) not in _latest:
        if settings.macros and (faults := list(markdown.macro_faults(settings.macros))):
            raise BuildError(*(settings.problem(("macros", name), what, "mend its TeX") for name, what in faults))
        _latest.clear()
    return _latest.setdefault((project, context.key), context)


def _in_worker(project: Path, settings: Settings, key: str) -> BuildContext:
    return _latest.get((project, key)) or context_for(project, settings)


def _site_paths(targets: tuple[str, ...]) -> tuple[str, ...]:
    """Those that are not in content/ are left out. The link checker reports them."""
    found = (resolve(target, SETTINGS_FILE) for target in targets)
    return tuple(site_path(target.file) for target in found if target and target.in_content)

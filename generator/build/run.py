"""What every stage of one build shares."""

from dataclasses import dataclass, field
from pathlib import Path

from ..cache import CACHE_FOLDER, Cache
from ..errors import BuildError, Problem
from .sources import is_inside, leaving
from .workers import Progress, Workers


@dataclass(frozen=True)
class Run:
    project: Path  # resolved
    workers: Workers
    scheduler: str | None
    progress: Progress
    drafts: bool = False
    # A stage notes a chapter's problems and goes on with the rest, so that one run finds them all.
    problems: list[Problem] = field(default_factory=list)
    seconds: dict[str, float] = field(default_factory=dict)  # spent on each chapter that was not cached
    ran: dict[str, bool] = field(default_factory=dict)  # the chapters whose Python was to run: has it ended?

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

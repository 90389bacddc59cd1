"""Reading the chapters that belong in the site."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

from ..errors import Problem
from ..markdown import front_matter_of
from ..model import Outcome
from .addresses import HOME, site_path
from .context import BuildRun


@dataclass(frozen=True)
class ChapterFile:
    file: str
    data: bytes
    number: str = ""  # its place among the chapters that can be numbered; shown if site.toml asks for it
    outcome: Outcome | None = None  # once its Python has run


def read_chapter_files(run: BuildRun, files: Sequence[str]) -> list[ChapterFile]:
    chapters, numbers = [], count(1)
    # Addresses that differ only in case are one file on most disks.
    taken: dict[str, str] = {}
    for file in files:
        data = (run.project / file).read_bytes()
        front = front_matter_of(data)
        if front.draft and not run.drafts:
            continue
        if (rival := taken.setdefault(site_path(file).casefold(), file)) == file:
            is_index = site_path(file).rpartition("/")[2] == HOME
            # A draft takes no number, so that the preview has the numbers of the published site.
            is_numbered = not front.draft and (not is_index if front.numbered is None else front.numbered)
            chapters.append(ChapterFile(file, data, str(next(numbers)) if is_numbered else ""))
        else:
            what = f"this chapter and {rival} would both be published as {site_path(rival)}"
            run.problems.append(Problem(file, 1, what, "rename one, by more than its number or its capitals"))
    return chapters

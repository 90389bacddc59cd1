"""Reading the chapters that belong in the site."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..errors import Problem
from ..markdown.diagnostics import Diagnostics
from ..markdown.front_matter import read_front_matter
from ..model import Outcome
from .addresses import site_path
from .context import BuildRun


@dataclass(frozen=True)
class ChapterFile:
    file: str
    data: bytes
    outcome: Outcome | None = None  # once its Python has run


def read_chapter_files(run: BuildRun, files: Sequence[str]) -> list[ChapterFile]:
    chapters = []
    # Addresses that differ only in case are one file on most disks.
    taken: dict[str, str] = {}
    for file in files:
        data = (run.project / file).read_bytes()
        if not run.drafts and _is_draft(data):
            continue
        if (rival := taken.setdefault(site_path(file).casefold(), file)) == file:
            chapters.append(ChapterFile(file, data))
        else:
            what = f"this chapter and {rival} would both be published as {site_path(rival)}"
            run.problems.append(Problem(file, 1, what, "rename one, by more than its number or its capitals"))
    return chapters


def _is_draft(data: bytes) -> bool:
    """Goes by the front matter alone, so that an unfinished draft cannot stop a build."""
    return (
        b"draft" in data and read_front_matter(data.decode("utf-8-sig", "replace").splitlines(), Diagnostics())[0].draft
    )

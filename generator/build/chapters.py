"""Reading the chapters that belong in the site."""

import re
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from msgspec import Struct

from .. import markdown
from ..cache import bytes_of
from ..errors import Problem, is_notebook
from ..limits import Limits
from ..markdown import front_matter_of
from ..model import Outcome
from ..notebooks import read_notebook, source_lines
from .addresses import HOME, site_path
from .context import BuildRun


class ChapterFile(Struct, frozen=True):
    file: str
    data: bytes
    number: str = ""  # its place among the chapters that can be numbered; shown if site.toml asks for it
    outcome: Outcome | None = None  # once its Python has run


def read_chapter(project: Path, file: str, data: bytes, limits: Limits) -> "markdown.Chapter":
    return (read_notebook if is_notebook(file) else markdown.read_chapter)(project, file, data, limits)


def lines_of(project: Path, file: str) -> dict[int, str]:
    """The text of a chapter or a module, by the numbers that problems give its lines."""
    data = (project / file).read_bytes()
    if is_notebook(file):
        return source_lines(file, data)
    return dict(enumerate(re.split("\r\n|\r|\n", data.decode("utf-8-sig", "replace")), 1))


def read_chapter_files(run: BuildRun, files: Sequence[str]) -> list[ChapterFile]:
    chapters, numbers = [], count(1)
    # Addresses that differ only in case are one file on most disks.
    taken: dict[str, str] = {}
    for file in files:
        data = bytes_of(f"{run.project}/{file}")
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

"""Finding the files of a project, without following a link out of it."""

import os
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from ..errors import BuildError, Problem, is_notebook
from ..settings import read_settings
from .addresses import CONTENT, is_chapter, reading_order

_NOT_CONTENT = {"__pycache__", "node_modules"}


class ProjectFiles(Struct, frozen=True):
    """Paths are relative to the project, with forward slashes."""

    chapters: tuple[str, ...]  # in reading order
    others: tuple[str, ...]  # whatever else is in content/ and may be linked to


def find_sources(project: Path) -> ProjectFiles:
    content = dict(_walk(project, CONTENT))
    listed = read_settings(project).notebooks
    chapters = [file for file in content if (file in listed if is_notebook(file) else is_chapter(file))]
    chapters.sort(key=reading_order)
    problems = [leaving(file) for file in chapters if content[file] and not is_inside(project, file)]
    problems += [
        Problem(file.encode(errors="replace").decode(), 1, "this file's name is not UTF-8", "rename it")
        for file in chapters
        if file.encode(errors="replace").decode() != file
    ]
    if not chapters:
        problems.append(Problem(CONTENT, 1, "there are no chapters", f"add one, such as {CONTENT}/index.md"))
    if problems:
        raise BuildError(*problems)
    return ProjectFiles(tuple(chapters), tuple(sorted(set(content) - set(chapters))))


def is_inside(project: Path, file: str) -> bool:
    return Path(os.path.realpath(project / file)).is_relative_to(project)


def leaving(file: str) -> Problem:
    return Problem(file, 1, "this is reached by a link that leads out of the project", "copy it into the project")


def _walk(project: Path, folder: str, above: frozenset[Path] = frozenset()) -> Iterator[tuple[str, bool]]:
    """Each file, and whether a link leads to it. Hidden ones are left out, and so can never be published."""
    if not (project / folder).is_dir() or (real := (project / folder).resolve()) in above:
        return
    with os.scandir(real) as scan:
        entries = [entry for entry in scan if not entry.name.startswith(".") and entry.name not in _NOT_CONTENT]
    is_linked = real != project / folder
    for entry in entries:
        file = f"{folder}/{entry.name}"
        if os.path.isfile(entry):  # noqa: PTH113 (unlike the entry's own method, it survives a loop of links)
            yield file, is_linked or entry.is_symlink()
        elif real.is_relative_to(project):
            # Outside the project only the top is listed: enough to say why a file there is refused.
            yield from _walk(project, file, above | {real})

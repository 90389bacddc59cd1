"""Collecting inputs. Recorders nest: one for a chapter, and inside it one for each batch of a table."""

import os
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from msgspec import Struct, field

from ..versions import THEME_FOLDER, library_folders
from .inputs import (
    UNREPEATABLE,
    Reads,
    answer,
    answering,
    from_root,
    inputs_unchanged,
    key_of,
    path_of,
    question_of,
    this_thread,
)


def _prefixes(*folders: Path | str) -> tuple[str, ...]:
    return tuple(f"{folder}{os.sep}" for folder in folders)


_STANDARD_ZIP = [entry for entry in sys.path if entry.endswith("python{}{}.zip".format(*sys.version_info))]
STANDARD_LIBRARY = _prefixes(Path(os.__file__).parent, *_STANDARD_ZIP, Path(sys.base_exec_prefix, "DLLs"))
# The versions of these are part of every cache key, so their files need no following.
INSTALLED = STANDARD_LIBRARY + _prefixes(*library_folders(), Path(__file__).parents[1], THEME_FOLDER)
_NOT_FILES = re.compile(r"/(proc|sys|dev(?!/shm/))/")
_SYSTEM_DATA = re.compile(r"/etc/|.*/share/(zoneinfo|fonts)/")


class InputLog(Struct):
    found: Reads = {}
    created: set[Path] = field(default_factory=set)  # what the code wrote itself is no input when it reads it back

    def wants(self, key: str, path: Path | None) -> bool:
        return key not in self.found and not (path and self.created and self.created & {path, *path.parents})


recorders: list[InputLog] = []
_data_files: list[set[Path]] = []
# A module that stays loaded may remember what it read, and hand that to a later call without reading it again.
_remembered: list[Reads] = []


def is_recording() -> bool:
    return bool(recorders) and not this_thread.answering


@contextmanager
def recording() -> Iterator[Reads]:
    recorders.append(recorder := InputLog())
    try:
        yield recorder.found
    finally:
        for remembered in _remembered:
            note(remembered)
        recorders.pop()


@contextmanager
def unwatched() -> Iterator[None]:
    """For the build's own work in the middle of a chapter."""
    paused = recorders[:], _data_files[:]
    recorders.clear()
    _data_files.clear()
    try:
        yield
    finally:
        recorders[:], _data_files[:] = paused


@contextmanager
def data_files() -> Iterator[set[Path]]:
    """Collect the data files that are opened, resolved, whether or not they were read before. Use it while watching."""
    _data_files.append(opened := set[Path]())
    try:
        yield opened
    finally:
        _data_files.pop()


def so_far() -> Reads:
    return dict(recorders[0].found)


def note(found: Mapping[str, str]) -> None:
    """Take in what was read in another process, or for a result that is now reused."""
    for key, known in list(found.items()):
        path = path_of(Path(), key)
        _note_data_file(key, path)
        for recorder in recorders:
            if recorder.wants(key, path):
                recorder.found[key] = known
        for remembered in _remembered:
            remembered.setdefault(key, known)


def reuse(project: Path, inputs: Mapping[str, str]) -> bool:
    """Whether a cached result still holds. If so, its inputs become those of the code that uses it."""
    if unchanged := inputs_unchanged(project, inputs):
        note(from_root(project, inputs))
    return unchanged


def record(question: str, path: Path | None = None) -> None:
    if path and (f"{path}{os.sep}".startswith(INSTALLED) or _NOT_FILES.match(str(path))):
        return
    key = key_of(path or "", question)
    if any(recorder.wants(key, path) for recorder in recorders):
        note({key: answer(Path(), key)})
    else:
        _note_data_file(key, path)


def note_unrepeatable() -> None:
    note({UNREPEATABLE: ""})


def note_created(path: Path) -> None:
    for recorder in recorders:
        recorder.created.add(path)


def remember_from_now() -> None:
    """Make all that this process reads from here on an input of every result that it computes."""
    if not _remembered:
        _remembered.append({})


def _note_data_file(key: str, path: Path | None) -> None:
    if _data_files and path and question_of(key) == "data" and not _SYSTEM_DATA.match(str(path)):
        with answering():
            if os.path.isfile(path):  # noqa: PTH113 (it never raises)
                for opened in _data_files[:]:
                    opened.add(path.resolve())

"""Noticing which files a scenario reads, so that a cached result is dropped when one of them changes."""

import glob
import hashlib
import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from .cache import digest

Reads = dict[str, str]  # a path, and a digest of the file or listing as it was when first read

_OPENED_FROM_C = re.compile(r"[^\0\n]{1,200}\.(h5|hdf5?|nc4?|parquet|feather|arrow|duckdb|gpkg|shp|tiff?)")

_watchers: list[Reads] = []


@contextmanager
def watching() -> Iterator[Reads]:
    """Collect the files opened and folders listed, by absolute path. Python's own and its libraries' are left out."""
    _listen()
    _watchers.append(found := Reads())
    try:
        yield found
    finally:
        _watchers.pop()


@contextmanager
def unwatched() -> Iterator[None]:
    paused = _watchers[:]
    _watchers.clear()
    try:
        yield
    finally:
        _watchers[:] = paused


def note(found: Reads) -> None:
    for watcher in _watchers:
        watcher.update(found | watcher)


def so_far() -> Reads:
    return dict(_watchers[0])


def note_named(constants: Iterable[object]) -> None:
    """Libraries for some formats open files from C, unseen. Count such a file as read if the code names it."""
    paths = [Path(name).absolute() for name in constants if type(name) is str and _OPENED_FROM_C.fullmatch(name)]
    note({str(path): _fingerprint(path) for path in paths})


def from_project(project: Path, found: Reads) -> Reads:
    """With paths inside the project made relative, so that the project and its cache can move."""
    paths = {Path(name): known for name, known in sorted(found.items())}
    return {
        (p.relative_to(project) if p.is_relative_to(project) else p).as_posix(): known for p, known in paths.items()
    }


def matching_files(pattern: str, folder: Path) -> Iterator[Path]:
    """The files that a glob names, starting from the folder."""
    names = glob.iglob(pattern, root_dir=folder, recursive=True, include_hidden=True)  # noqa: PTH207 (may be absolute)
    return (folder / name for name in names if (folder / name).is_file())


def inputs_unchanged(project: Path, inputs: Mapping[str, str]) -> bool:
    return all(_fingerprint(project / name) == known for name, known in inputs.items())


@cache
def _listen() -> None:
    libraries = [folder for folder in sys.path if Path(folder).name in ("site-packages", "dist-packages")]
    folders = (*libraries, Path(os.__file__).parent, Path(__file__).parent, "/proc", "/sys", "/dev")
    ignored = tuple(f"{folder}{os.sep}" for folder in folders)

    def hear(event: str, arguments: tuple[Any, ...]) -> None:
        if not _watchers or event not in ("open", "os.listdir", "os.scandir", "sqlite3.connect"):
            return
        if isinstance(arguments[0], int) or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_CREAT)):
            return
        path = Path(os.fsdecode(arguments[0] or os.curdir)).absolute()
        if f"{path}{os.sep}".startswith(ignored):
            return
        if "importlib" in sys._getframe(1).f_code.co_filename and path.suffix != ".py":
            if path.suffix != ".pyc":
                return
            # A library in an editable install changes without a new version.
            path = path.parent.with_name(f"{path.name.partition('.')[0]}.py")
        if any(str(path) not in watcher for watcher in _watchers):
            note({str(path): _fingerprint(path)})

    sys.addaudithook(hear)


def _fingerprint(path: Path) -> str:
    with unwatched():
        try:
            if path.is_dir():
                return digest(*sorted(entry.name for entry in path.iterdir()))
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
        except OSError:
            return "missing"

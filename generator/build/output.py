"""Bringing the output folder up to date, so that it holds a whole site at every moment.

Changed files are first written aside, where a full disk or a kill does no harm. They are then renamed into
place, new files before the ones that link to them, and what is left of the last site goes last.
"""

import hashlib
import json
import os
import shutil
import signal
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from ..cache import CACHE_FOLDER, bytes_of
from ..errors import OutputError
from .addresses import CONTENT
from .sources import is_inside

Files = Mapping[str, bytes | Path]  # by path in the site: the content, or a file to copy

_METADATA_FOLDER = ".explorable"


def check_destination(project: Path, destination: Path) -> None:
    if project.is_relative_to(destination):
        raise OutputError(f"{destination} holds the project itself; choose a folder of its own for the site")
    for name in (CONTENT, "templates", CACHE_FOLDER, ".git"):
        source = (project / name).resolve()
        if destination.is_relative_to(source) or source.is_relative_to(destination):
            raise OutputError(f"{destination} overlaps the project's {name}/; write somewhere else")


def write_site(files: Files, folder: Path) -> None:
    """`folder` must be resolved."""
    metadata = folder / _METADATA_FOLDER
    record, staging, lock = metadata / "files.json", metadata / "staging", metadata / "lock"
    _refuse_links(folder, [path.relative_to(folder).as_posix() for path in (record, staging, lock)])
    if clashes := files.keys() & _with_folders([path.rpartition("/")[0] for path in files]):
        raise OutputError(f"{min(clashes)} would be both a file and a folder of the site; rename one of them")
    metadata.mkdir(parents=True, exist_ok=True)
    with FileLock(lock):
        _refuse_links(folder, list(files))
        owned = _read_record(record)
        wanted = {path: _checksum(content) for path, content in files.items()}
        is_same = {path: _holds(f"{folder}/{path}", content, wanted[path]) for path, content in files.items()}
        changed = [path for path in files if not is_same[path]]
        _refuse_foreign_files(folder, changed, owned)
        changed.sort(key=lambda path: (is_same[path] is not None, path.endswith(".html")))

        shutil.rmtree(staging, ignore_errors=True)
        staging.mkdir()
        try:
            for number, path in enumerate(changed):
                _stage(files[path], staging / str(number))
            # Until the end, the files of both sites count as ours, so that the next build can tidy up after a kill.
            both = {path: sorted({*owned.get(path, ()), checksum}) for path, checksum in wanted.items()}
            _write_record(record, staging, {**owned, **both})
            with _uninterrupted():
                for number, path in enumerate(changed):
                    (folder / path).parent.mkdir(parents=True, exist_ok=True)
                    (staging / str(number)).replace(folder / path)
                _remove_leftovers(folder, {path: owned[path] for path in owned.keys() - wanted.keys()}, files)
                _write_record(record, staging, {path: [checksum] for path, checksum in wanted.items()})
        finally:
            shutil.rmtree(staging, ignore_errors=True)


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Make Ctrl-C wait, so that it cannot leave old and new pages side by side."""
    heard: list[int] = []
    usual = signal.signal(signal.SIGINT, lambda number, _: heard.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
    if heard:
        signal.raise_signal(signal.SIGINT)


def _holds(file: str, content: bytes | Path, checksum: str) -> bool | None:
    """None if there is no such file."""
    if not os.path.isfile(file):  # noqa: PTH113
        return None
    return bytes_of(file) == content if isinstance(content, bytes) else _checksum(Path(file)) == checksum


def _checksum(content: bytes | Path) -> str:
    if isinstance(content, bytes):
        return hashlib.sha256(content).hexdigest()
    with content.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _stage(content: bytes | Path, path: Path) -> None:
    if isinstance(content, bytes):
        path.write_bytes(content)
    else:
        shutil.copyfile(content, path)


def _with_folders(paths: list[str]) -> set[str]:
    return {path.rsplit("/", depth)[0] for path in paths for depth in range(path.count("/") + 1)}


def _refuse_links(folder: Path, paths: list[str]) -> None:
    for path in sorted(_with_folders(paths)):
        if os.path.islink(f"{folder}/{path}"):  # noqa: PTH114
            raise OutputError(f"{folder / path} is a link, and the build does not write through links; remove it")


def _refuse_foreign_files(folder: Path, changed: list[str], owned: Mapping[str, list[str]]) -> None:
    files = set(changed)
    for path in sorted(_with_folders(changed)):
        if (folder / path).is_dir():
            in_the_way = path in files
        else:
            in_the_way = (folder / path).exists() and not (path in files and path in owned)
        if in_the_way:
            raise OutputError(f"{folder / path} is in the way, and is not the build's to replace; move or delete it")


def _remove_leftovers(folder: Path, leftovers: Mapping[str, list[str]], kept: Files) -> None:
    by_spelling = {path.casefold(): path for path in kept} if leftovers else {}
    for name, checksums in leftovers.items():
        path = folder / name
        if not (is_inside(folder, name) and path.is_file() and not path.is_symlink() and _checksum(path) in checksums):
            continue
        respelt = by_spelling.get(name.casefold())
        if respelt and path.samefile(folder / respelt):  # renamed in case only, on a disk that ignores case
            path.replace(folder / respelt)
            continue
        path.unlink()
        with suppress(OSError):
            for parent in path.parents[: name.count("/")]:
                parent.rmdir()


def _read_record(record: Path) -> dict[str, list[str]]:
    """The checksums of the files that earlier builds wrote. Without a record, nothing is ours."""
    try:
        return {path: list(checksums) for path, checksums in json.loads(record.read_bytes()).items()}
    except (OSError, ValueError, TypeError, AttributeError):
        return {}


def _write_record(record: Path, staging: Path, owned: Mapping[str, list[str]]) -> None:
    (staging / "record").write_bytes(json.dumps(owned, sort_keys=True).encode())
    (staging / "record").replace(record)

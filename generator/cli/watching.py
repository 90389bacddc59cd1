"""Noticing that a project has changed."""

import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import watchfiles

from ..build.addresses import CONTENT
from ..build.context import BuildRun
from ..build.pipeline import Site

_SETTLE_MILLISECONDS = 15  # an editor's save is several events in a burst
_POLL_MILLISECONDS = 300


class Watcher:
    """Follows content/ and templates/ by the system's notices, and files read elsewhere by looking now and then."""

    def __init__(self, project: Path, on_change: Callable[[set[Path]], None]) -> None:
        self._folders = [project / CONTENT, project / "templates"]
        self._on_change = on_change
        self._offered: set[Path] = set()
        self._others: dict[Path, object] = {}
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)
        self._thread.start()

    def follow(self, run: BuildRun, site: Site) -> None:
        """A file that is new here counts as changed, since it may have been since the build read it."""
        files = {run.project / name for each in site.articles for name in (each.file, *each.page.outcome.inputs)}
        for file in files - self._offered:
            self._offered.add(file)
            if _is_ignored(str(file)) or not any(map(file.resolve().is_relative_to, self._folders)):
                self._others[file] = None

    def close(self) -> None:
        self._stopping.set()
        self._thread.join()

    def _identities(self) -> dict[Path, int]:
        return {folder.resolve(): folder.stat().st_ino for folder in self._folders if folder.is_dir()}

    def _watch(self) -> None:
        while not self._stopping.wait(_SETTLE_MILLISECONDS / 1000):
            with suppress(FileNotFoundError):  # a folder went just as its watch began
                self._watch_until_folders_change()

    def _watch_until_folders_change(self) -> None:
        watched = self._identities()
        # The first report is a change to the folders, which covers whatever happened before the watch began.
        changed = set(self._folders)
        for changes in watchfiles.watch(
            *watched,
            watch_filter=lambda _, path: not _is_ignored(path),
            step=_SETTLE_MILLISECONDS,
            debounce=_POLL_MILLISECONDS,
            rust_timeout=_POLL_MILLISECONDS,
            yield_on_timeout=True,
            stop_event=self._stopping,
            ignore_permission_denied=True,
        ):
            changed |= {Path(path) for _, path in changes}
            for file, before in self._others.copy().items():
                if (now := file_status(file)) != before:
                    self._others[file] = now
                    changed.add(file)
            if changed:
                self._on_change(changed)
            if self._identities() != watched:
                return
            changed = set()


def _is_ignored(path: str) -> bool:
    """Editors' swap files, and Python's own."""
    return Path(path).name.startswith(".") or "__pycache__" in path


def file_status(file: Path) -> object:
    try:
        status = file.stat()
    except OSError:
        return "missing"
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size

"""Noticing that a project has changed."""

import threading
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import watchfiles

from .. import reads
from ..build.addresses import CONTENT
from ..build.context import BuildRun
from ..build.pipeline import Site
from ..versions import libraries_digest

_SETTLE_MILLISECONDS = 8  # an editor's save is several events in a burst
_POLL_MILLISECONDS = 300
_WRITTEN_BY_HAND = (".md", ".ipynb", ".py", ".toml", ".html", ".css", ".js")


class Watcher:
    """Follows content/ and templates/ by the system's notices, and other inputs by looking now and then."""

    def __init__(self, project: Path, on_change: Callable[[set[Path]], None]) -> None:
        self._project, self._on_change = project, on_change
        self._folders = [project / CONTENT, project / "templates"]
        self._offered: set[str] = set()
        self._polled: dict[str, str | None] = {}  # the signatures of inputs elsewhere
        self._libraries = libraries_digest()
        self._built_at: float | None = None  # None while a build runs
        self._always_reruns = False
        self._inputs: set[Path | None] = set()
        self._changes_in_builds: Counter[Path] = Counter()  # since the last one that was not in a build
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)
        self._thread.start()

    def follow(self, run: BuildRun, site: Site) -> None:
        """After a build. A new input counts as changed if it is no longer as the build found it."""
        inputs = dict(run.inputs)
        for article in site.articles:
            inputs |= {reads.key_of(article.file, "source"): "", **article.page.outcome.inputs}  # it may be a link
        for key in inputs.keys() - self._offered:
            self._offered.add(key)
            self._inputs.add(path := reads.path_of(self._project, key))
            if path and not self._gives_notice(path):
                now = reads.signature(self._project, key)
                self._polled[key] = now if reads.inputs_unchanged(self._project, {key: inputs[key]}) else None
        self._always_reruns, self._built_at = reads.always_changes(inputs), time.time()

    def close(self) -> None:
        self._stopping.set()
        self._thread.join()

    def _gives_notice(self, path: Path) -> bool:
        return not _is_ignored(str(path)) and any(map(path.resolve().is_relative_to, self._folders))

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
            if changed := self._without_outputs(changed | {Path(path) for _, path in changes} | self._poll()):
                self._built_at = None
                self._on_change(changed)
            if self._identities() != watched:
                return
            changed = set()

    def _poll(self) -> set[Path]:
        changed = set()
        for key, before in self._polled.copy().items():
            if (now := reads.signature(self._project, key)) != before:
                self._polled[key] = now
                changed.add(reads.path_of(self._project, key) or self._project)
        if (libraries := libraries_digest()) != self._libraries:
            self._libraries = libraries
            changed.add(self._project)
        return changed

    def _without_outputs(self, changed: set[Path]) -> set[Path]:
        """A chapter that runs at every build and writes a file would otherwise start the next build, without end.

        So a file that keeps changing during builds is taken for the chapter's output: after one more build, or after a
        few if a chapter reads it.
        """
        during = {path for path in changed if path.suffix not in _WRITTEN_BY_HAND and self._changed_during_build(path)}
        if changed - during or not self._always_reruns:
            self._changes_in_builds.clear()
            return changed
        self._changes_in_builds.update(during)
        return {path for path in during if self._changes_in_builds[path] <= (3 if path in self._inputs else 1)}

    def _changed_during_build(self, path: Path) -> bool:
        built_at = self._built_at
        for place in (path, *path.parents):  # a file's removal shows in its folder's time
            with suppress(OSError):
                status = place.stat()
                return built_at is None or max(status.st_mtime, status.st_ctime) <= built_at
        return False


def _is_ignored(path: str) -> bool:
    """Editors' swap files, and Python's and Jupyter's own."""
    return Path(path).name.startswith(".") or "__pycache__" in path or ".ipynb_checkpoints" in path


def file_status(file: Path) -> object:
    try:
        status = file.stat()
    except OSError:
        return "missing"
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size

"""Showing how far a long piece of work has come. Quick work shows nothing, and does not import rich."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import TYPE_CHECKING

from ..processes import Progress
from .terminal import printable, say

if TYPE_CHECKING:
    from rich.progress import TaskID

_BAR_AFTER_SECONDS = 0.5
_LINE_EVERY_SECONDS = 5


class _Lines:
    """For a log: now and then, one plain line."""

    def __init__(self) -> None:
        self._started: dict[str, tuple[float, int]] = {}
        self._done: dict[str, int] = {}
        self._said = time.monotonic()

    def __call__(self, what: str, done: int, total: int) -> None:
        now = time.monotonic()
        if done <= self._done.get(what, done):  # the first report, or that of more work under the same name
            self._started[what] = now, done
        (since, done_then), self._done[what] = self._started[what], done
        if done_then < done < total and now - self._said >= _LINE_EVERY_SECONDS:
            left = timedelta(seconds=round((now - since) * (total - done) / (done - done_then)))
            say(f"{what}: {done:,} of {total:,}, {left} left", err=True)
            self._said = now


class _Bars:
    """For a terminal: a bar for each unfinished piece of work, gone when it ends."""

    def __init__(self) -> None:
        from rich import console, progress

        self.display = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TimeRemainingColumn(),
            "left",
            console=console.Console(stderr=True),
            transient=True,
        )
        self.display.start()
        self._tasks: dict[str, TaskID] = {}

    def __call__(self, what: str, done: int, total: int) -> None:
        if what not in self._tasks:
            self._tasks[what] = self.display.add_task(printable(what), completed=done, total=total)
        self.display.update(self._tasks[what], completed=done, total=total)
        if done >= total:
            self.display.remove_task(self._tasks.pop(what))


@contextmanager
def showing_progress() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield _Lines()
        return
    started: dict[str, float] = {}
    bars: _Bars | None = None

    def progress(what: str, done: int, total: int) -> None:
        nonlocal bars
        if (
            not bars
            and done < total
            and time.monotonic() - started.setdefault(what, time.monotonic()) > _BAR_AFTER_SECONDS
        ):
            bars = _Bars()
        if bars:
            bars(what, done, total)

    try:
        yield progress
    finally:
        if bars:
            bars.display.stop()

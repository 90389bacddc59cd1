"""A pool of processes. Every process that the build starts is one of these, with the same fixed environment.

The standard pools fail as a whole when one process dies and cannot stop a call that never ends. Here a death
is the result of the one call that caused it, and `interrupt` stops whatever is running.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from importlib import import_module
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from msgspec import Struct

from ..errors import BuildError
from ..versions import libraries_digest

Progress = Callable[[str, int, int], None]  # what, how many are done, how many there are
Result = TypeVar("Result")
_Replies = SimpleQueue[tuple[int, str, Any]]  # the call's index, the kind of reply, its value

# Results must not depend on the locale, the time zone, the order of a set, or how many threads shared a sum.
FIXED_ENVIRONMENT = {
    "PYTHONUTF8": "1",
    "PYTHONHASHSEED": "0",
    "TZ": "UTC",
    **dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"),
}


_WAKE_SECONDS = 0.2  # on Windows, Ctrl-C cannot end an endless wait

retiring = threading.Event()


def retire() -> None:
    """Make the running call this worker's last, because it has changed the process in a way that cannot be undone."""
    retiring.set()


class Interrupted(Exception):
    """The calls were stopped on request."""


class Crash(Struct, frozen=True):
    """A call that ended its process, or raised something other than a BuildError."""

    how: str
    traceback: str = ""


class _Worker:
    def __init__(self) -> None:
        self.libraries = libraries_digest()
        self.is_retired = False
        command = [sys.executable, "-P", "-m", f"{__package__}.worker"]
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, env={**os.environ, **FIXED_ENVIRONMENT})
        assert self.process.stdin and self.process.stdout
        self.calls, self.replies = self.process.stdin, self.process.stdout
        self.unwanted_results = 0

    def warming(self, warm_up: str, arguments: tuple[Any, ...]) -> "_Worker":
        self.send(_call_named, (warm_up, *arguments))
        self.unwanted_results += 1
        return self

    def send(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> None:
        call = pickle.dumps((function, arguments), pickle.HIGHEST_PROTOCOL)
        with suppress(OSError, ValueError):  # it has ended, which `receive` reports
            pickle.dump(call, self.calls)  # wrapped, so that the worker imports nothing until it takes the call
            self.calls.flush()

    def receive(self) -> tuple[str, Any]:
        """A call gives any number of reports of progress, then a result."""
        try:
            while self.unwanted_results:
                self.unwanted_results -= pickle.load(self.replies)[0] != "progress"
            kind, value, self.is_retired = pickle.load(self.replies)
        except (EOFError, OSError, pickle.UnpicklingError):
            code = self.stop()
            return "result", Crash(f"signal {-code}" if code < 0 else f"exit code {code}")
        if kind == "fault":
            return "result", Crash(value.splitlines()[-1], value)
        return kind, value

    def hang_up(self) -> None:
        with suppress(OSError):
            self.calls.close()

    def stop(self) -> int:
        self.hang_up()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(1)
        self.process.kill()
        return self.process.wait()


_ahead: list[_Worker] = []


def start_ahead(warm_up: str, *arguments: Any) -> None:
    """Start a worker on a "module:function" that this process has yet to import. The next pool takes it."""
    _ahead.append(_Worker().warming(warm_up, arguments))


def _call_named(_: Progress, name: str, *arguments: Any) -> None:
    module, function = name.split(":")
    getattr(import_module(module), function)(*arguments)


class Workers:
    """Processes start when first needed, and stay, with their imports, until the pool is closed."""

    def __init__(self, count: int) -> None:
        self.count = count
        self._idle, _ahead[:] = _ahead[:], []
        self._busy: set[_Worker] = set()
        self._lock = threading.Lock()
        self._interrupted, self._replies = threading.Event(), _Replies()

    def map(
        self, function: Callable[..., Result], calls: Sequence[tuple[Any, ...]], progress: Progress, what: str
    ) -> Iterator[tuple[int, Result | BuildError | Crash]]:
        """Start calling `function(progress, *arguments)` for each. Iterate for (index, result) as the calls end."""
        self.interrupt()
        interrupted, replies = self._interrupted, self._replies = threading.Event(), _Replies()
        pending = iter(enumerate(calls))

        def start_next() -> tuple[int, _Worker] | None:
            with self._lock:
                if interrupted.is_set() or (job := next(pending, None)) is None:
                    return None
                self._busy.add(worker := self._take())
            worker.send(function, job[1])
            return job[0], worker

        def lane(running: tuple[int, _Worker] | None) -> None:
            try:
                while running:
                    index, worker = running
                    kind, value = worker.receive()
                    if kind != "progress":
                        self._give_back(worker)
                        running = start_next()
                    replies.put((index, kind, value))
            except Exception as error:
                replies.put((-1, "error", error))

        def results() -> Iterator[tuple[int, Result | BuildError | Crash]]:
            done = 0
            while done < len(calls):
                try:
                    index, kind, value = replies.get(timeout=_WAKE_SECONDS)
                except Empty:
                    continue
                if interrupted.is_set():
                    raise Interrupted
                if kind == "error":
                    raise value
                if kind == "progress":
                    progress(*value)
                else:
                    progress(what, done := done + 1, len(calls))
                    yield index, value

        for _ in range(min(self.count, len(calls))):
            threading.Thread(target=lane, args=(start_next(),), daemon=True).start()
        return results()

    def keep_warm(self, warm_up: str) -> None:
        """Keep just one worker, the last one used. If there is none, start one on the "module:function"."""
        while len(self._idle) > 1:
            self._idle.pop(0).hang_up()
        if not self._idle:
            self._idle.append(_Worker().warming(warm_up, ()))

    @property
    def started(self) -> bool:
        return bool(self._idle)

    def interrupt(self) -> None:
        """Stop the calls that are running. Any thread may ask."""
        with self._lock:
            self._interrupted.set()
            self._replies.put((-1, "interrupted", None))
            stopping, self._busy = self._busy, set()
        for worker in stopping:
            worker.stop()

    def close(self) -> None:
        self.interrupt()
        while self._idle:
            self._idle.pop().hang_up()

    def _take(self) -> _Worker:
        while self._idle:
            worker = self._idle.pop()
            if worker.process.poll() is None and worker.libraries == libraries_digest():
                return worker
            worker.hang_up()
        return _Worker()

    def _give_back(self, worker: _Worker) -> None:
        with self._lock:
            if worker in self._busy:
                self._busy.remove(worker)
                if worker.is_retired:
                    worker.hang_up()
                else:
                    self._idle.append(worker)

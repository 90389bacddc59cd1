"""Spreading a table's rows over this process, local cores or a Dask cluster."""

import os
import pickle
import sys
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import chdir
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from time import perf_counter

from ... import reads
from ...errors import BuildError
from ...processes import Crash, Progress, Workers, retiring
from ..errors import Failure, Refusal
from ..values import dumps
from .entries import Row, TableEntry, Task, run_rows
from .global_state import HiddenState, hidden_state

# (index of the first row, entries, what was read)
Batch = tuple[int, list[TableEntry | Failure], reads.Reads]
_Answer = bytes | BuildError | Crash

_BATCH_SECONDS = 0.5
_WORTH_STARTING_WORKERS = 4.0  # seconds; each worker first imports numpy and scipy
_FEWEST_ROWS_FOR_A_CLUSTER = 4


@dataclass(frozen=True)
class _Job:
    """What all the batches of a table share."""

    chapter_run: str  # a random name, so that no process serves two chapters
    folder: str
    search_path: tuple[str, ...]
    follows_paths: bool
    task: bytes


class TableWorkers:
    """The processes that compute one chapter's tables. They start when a table proves slow enough."""

    def __init__(self, jobs: int, scheduler: str | None) -> None:
        self._local, self._scheduler = Workers(jobs), scheduler
        self._chapter_run = os.urandom(8).hex()

    def close(self) -> None:
        self._local.close()

    def run(self, task: Task, rows: Sequence[Row]) -> Iterator[Batch]:
        """Batches of about half a second each, in any order."""
        can_travel = hidden_state.get() == HiddenState()
        done, size = 0, 2000 if task.elementwise else 1
        while done < len(rows):
            started = perf_counter()
            entries, inputs = run_rows(task, rows[done : done + size])
            each = max(perf_counter() - started, 1e-6) / len(entries)
            yield done, entries, inputs
            done += len(entries)
            left = len(rows) - done
            fitting = max(1, int(_BATCH_SECONDS / each))
            if can_travel and self._scheduler and left >= _FEWEST_ROWS_FOR_A_CLUSTER and not task.elementwise:
                yield from self._elsewhere(task, rows, done, min(fitting, max(1, left // 32)), self._scheduler)
                return
            if can_travel and self._local.count > 1 and left > 1 and done > 1 and left * each > _WORTH_STARTING_WORKERS:
                yield from self._elsewhere(task, rows, done, fitting, None)
                return
            size = min(fitting, size * 8)

    def _elsewhere(
        self, task: Task, rows: Sequence[Row], first: int, size: int, cluster: str | None
    ) -> Iterator[Batch]:
        starts = range(first, len(rows), size)
        job = _Job(self._chapter_run, str(Path.cwd()), tuple(sys.path), reads.follows_paths(), dumps(task))
        calls = [(job, dumps(rows[start : start + size])) for start in starts]
        answers = _on_cluster(calls, cluster) if cluster else self._local.map(_run_batch, calls, _ignore, "")
        for index, answer in answers:
            if isinstance(answer, Crash) and not answer.traceback:
                fix = "look for a call that exits, crashes or runs out of memory"
                raise Refusal(f"a process that computed a table ended ({answer.how})", fix)
            if isinstance(answer, bytes):
                entries, inputs = pickle.loads(answer)
            # Something could not be pickled, or that machine has other files or variables. A real fault recurs here.
            if not isinstance(answer, bytes) or (cluster and not reads.holds_here(inputs)):
                entries, inputs = run_rows(task, rows[starts[index] : starts[index] + size])
            yield starts[index], entries, inputs


def _ignore(*_: object) -> None:
    """A table reports its own progress, in rows."""


def _run_batch(_: Progress, job: _Job, rows: bytes) -> bytes:
    has_project = Path(job.folder).is_dir()  # a cluster's machines may not
    sys.path[:0] = [folder for folder in job.search_path if folder not in sys.path and "-packages" not in folder]
    with (
        chdir(job.folder if has_project else os.curdir),
        warnings.catch_warnings(action="ignore"),
        reads.following_paths(job.follows_paths),
        reads.watching() as inputs,
    ):
        entries, used = run_rows(pickle.loads(job.task), pickle.loads(rows))
        if not has_project and any(reads.path_of(Path(), key) for key in used):
            Path(job.folder).exists()  # makes its absence an input, which the machine that asked will not share
    retiring.clear()  # this process serves one chapter anyway
    result: bytes = dumps((entries, inputs))
    return result


def _on_cluster(calls: Sequence[tuple[_Job, bytes]], address: str) -> Iterator[tuple[int, _Answer]]:
    try:
        dask = import_module("distributed")
    except ImportError:
        raise Refusal("--scheduler needs Dask", "install explorable with its `dask` extra") from None
    try:
        client = dask.Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise Refusal(f"no Dask scheduler answers at {address} ({error})", "start it, or drop --scheduler") from None
    with client:
        futures = [client.submit(_run_beside_dask, *call, pure=False, retries=3) for call in calls]
        ours = _versions()
        for index in range(len(futures)):
            theirs, answer = futures[index].result()
            futures[index] = None  # lets the cluster drop the result
            if theirs != ours:
                raise Refusal(f"a Dask worker has {theirs}, and this machine has {ours}", "install the same on both")
            yield index, answer


def _versions() -> str:
    from importlib.metadata import version

    python = ".".join(map(str, sys.version_info[:2]))
    return f"Python {python}, explorable {version('explorable')}, numpy {version('numpy')} and scipy {version('scipy')}"


class _DaskThread(threading.local):
    def __init__(self) -> None:
        self.chapter_run, self.workers, self.versions = "", Workers(1), ""


_dask_thread = _DaskThread()


def _run_beside_dask(job: _Job, rows: bytes) -> tuple[str, _Answer]:
    """In a worker of ours, since the folder, time zone and random state of Dask's own process are shared."""
    thread = _dask_thread
    if thread.chapter_run != job.chapter_run:
        thread.workers.close()
        thread.chapter_run, thread.versions = job.chapter_run, _versions()
    ((_, answer),) = thread.workers.map(_run_batch, [(job, rows)], _ignore, "")
    return thread.versions, answer

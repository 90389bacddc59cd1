"""Spreading a table's rows over this process, local cores or a Dask cluster."""

from collections.abc import Iterator, Sequence
from importlib import import_module
from pathlib import Path
from time import perf_counter

import cloudpickle

from ... import reads
from ..failures import Failure, Refusal
from .entries import Entry, Row, Task, run_in_worker, run_rows
from .sidecar import run_beside

# (index of the first row, entries, files read)
Batch = tuple[int, list[Entry | Failure], reads.Reads]

_BATCH_SECONDS = 0.5
_WORTH_STARTING_WORKERS = 4.0  # seconds; each worker first imports numpy and scipy
_FEWEST_ROWS_FOR_A_CLUSTER = 4


def run_batches(task: Task, rows: Sequence[Row], jobs: int, scheduler: str | None) -> Iterator[Batch]:
    """Batches of about half a second each, in any order."""
    done, size = 0, 2000 if task.elementwise else 1
    while done < len(rows):
        started = perf_counter()
        entries, paths = run_rows(task, rows[done : done + size])
        each = max(perf_counter() - started, 1e-6) / len(entries)
        yield done, entries, paths
        done += len(entries)
        left = len(rows) - done
        fitting = max(1, int(_BATCH_SECONDS / each))
        if scheduler and left >= _FEWEST_ROWS_FOR_A_CLUSTER and not task.elementwise:
            yield from _elsewhere(task, rows, done, min(fitting, max(1, left // 32)), jobs, scheduler)
            return
        if jobs > 1 and left > 1 and done > 1 and left * each > _WORTH_STARTING_WORKERS:
            yield from _elsewhere(task, rows, done, fitting, jobs, None)
            return
        size = min(fitting, size * 8)


def _elsewhere(
    task: Task, rows: Sequence[Row], first: int, size: int, jobs: int, scheduler: str | None
) -> Iterator[Batch]:
    starts = range(first, len(rows), size)
    payloads = (cloudpickle.dumps((str(Path.cwd()), task, rows[start : start + size])) for start in starts)
    results = _on_cluster(payloads, scheduler) if scheduler else _on_cores(payloads, jobs)
    for start in starts:
        with reads.unwatched():  # what joblib and Dask read is not the chapter's input
            result = next(results)
        entries, paths = cloudpickle.loads(result)
        yield start, entries, paths
    next(results, None)


def _on_cores(payloads: Iterator[bytes], jobs: int) -> Iterator[bytes]:
    from joblib import Parallel, delayed

    yield from Parallel(jobs, return_as="generator", batch_size=1)(map(delayed(run_in_worker), payloads))


def _on_cluster(payloads: Iterator[bytes], address: str) -> Iterator[bytes]:
    try:
        dask = import_module("distributed")
    except ImportError:
        raise Refusal("--scheduler needs Dask", "install explorable with its `dask` extra") from None
    try:
        client = dask.Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise Refusal(f"no Dask scheduler answers at {address} ({error})", "start it, or drop --scheduler") from None
    with client:
        futures = [client.submit(run_beside, payload, pure=False, retries=3) for payload in payloads]
        futures.reverse()
        while futures:
            yield futures.pop().result()

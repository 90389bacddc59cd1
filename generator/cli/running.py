"""Setting up a command's workers and its display of progress."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from ..build.context import BuildRun
from ..processes import Workers
from .progress import showing_progress
from .terminal import report_warnings


def start_workers(jobs: int | None) -> Workers:
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return Workers(jobs or allowed or 1)


@contextmanager
def running(project: Path, jobs: int | None, scheduler: str | None, public_data: bool) -> Iterator[BuildRun]:
    with closing(start_workers(jobs)) as workers, showing_progress() as progress:
        run = BuildRun(project, workers, scheduler, progress, public_data=public_data)
        try:
            yield run
        finally:
            report_warnings(run.warnings)

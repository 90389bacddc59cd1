"""A process beside a Dask worker's thread, in which its share of a table runs.

The working directory and the global random state belong to a whole process, and Dask's own threads draw from it.
"""

import os
import pickle
import subprocess
import sys
import threading
from contextlib import suppress

from .entries import run_in_worker

_thread = threading.local()


def run_beside(payload: bytes) -> bytes:
    process = getattr(_thread, "process", None)
    if process is None or process.poll() is not None:
        command = [sys.executable, "-X", "utf8", "-c", f"from {__name__} import serve; serve()"]
        process = _thread.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert process.stdin is not None and process.stdout is not None
    pickle.dump(payload, process.stdin)
    process.stdin.flush()
    result: bytes = pickle.load(process.stdout)
    return result


def serve() -> None:
    """Answer until the worker goes away."""
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # what a simulator prints must not get among the answers
    with answers, suppress(EOFError):
        while True:
            pickle.dump(run_in_worker(pickle.load(sys.stdin.buffer)), answers)
            answers.flush()

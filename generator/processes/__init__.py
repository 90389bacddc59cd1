"""Worker processes, in which all of an author's Python runs."""

import atexit
import gc

from .pool import FIXED_ENVIRONMENT, Crash, Interrupted, Progress, Workers, retire, retiring, start_ahead

__all__ = [
    "FIXED_ENVIRONMENT",
    "Crash",
    "Interrupted",
    "Progress",
    "Workers",
    "collect_less_often",
    "retire",
    "retiring",
    "start_ahead",
]


def collect_less_often() -> None:
    """Tune the cycle collector for a process that spends much of its short life importing."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)  # the last collection would walk every library, to free what the exit frees anyway

"""Python's cycle collector, tuned for processes that spend much of their short life importing."""

import atexit
import gc


def collect_less_often() -> None:
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)  # the last collection would walk every library, to free what the exit frees anyway

"""Filling an empty cache with what figures need, in a process of its own, while scenarios run."""

import re
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from ..cache import Cache, digest
from ..figures.vega import vega_bundle
from ..model import Script
from ..versions import environment_digest
from .run import Run

_DRAWS = re.compile(r"\b(?:plot\.|alt\.|bayes\.|figure\()")


@contextmanager
def warming(run: Run, cache: Cache, scripts: Sequence[Script]) -> Iterator[None]:
    """Only time depends on this. Whatever goes wrong here is met again, and reported, where it matters."""
    key = digest("warmed", environment_digest())
    draws = any(_DRAWS.search(block.code) for script in scripts for block in script.blocks)
    if not draws or run.workers.count == 1 or cache.get(key):
        yield
        return
    with subprocess.Popen([sys.executable, "-P", "-m", __name__, cache.folder], stderr=subprocess.DEVNULL) as process:
        try:
            yield
            if not run.problems and process.wait() == 0:
                cache.put(key, True)
        finally:
            process.kill()


if __name__ == "__main__":
    vega_bundle(Cache(Path(sys.argv[1])))

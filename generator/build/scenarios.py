"""Running chapters' Python, always in worker processes, so that no scenario can end the build's own."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from ..errors import BuildError, Problem
from ..model import Block, Outcome, RunOptions, Script
from ..scenario import check_script, run_script
from .addresses import CONTENT
from .press import Press
from .run import Run, project_cache
from .warming import warming
from .workers import Crash, Progress

Result = TypeVar("Result")


def run_scenarios(run: Run, press: Press, scripts: Sequence[Script]) -> dict[str, Outcome]:
    """Outcomes by file, for the scripts that had no problem."""
    with warming(run, press.cache, scripts):
        return _in_workers(run, press, run_script, scripts, "Running chapters")


def check_scenarios(run: Run, press: Press, scripts: Sequence[Script]) -> dict[str, int]:
    """By file, the number of positions at which the page agrees with plain Python."""
    return _in_workers(run, press, check_script, scripts, "Checking chapters")


def rehearse(_: Progress) -> None:
    """Run a throwaway chapter, so that a worker has its libraries loaded before an author waits for it."""
    block = Block(1, "from scipy import stats\nplot.lines(np.arange(2), {'y': np.arange(2)})\n")
    with TemporaryDirectory() as folder:
        project = Path(folder).resolve()
        (project / CONTENT).mkdir()
        run_script(Script(project, f"{CONTENT}/rehearsal.md", (block,), ()), RunOptions(project_cache(project)))


def _in_workers(
    run: Run, press: Press, task: Callable[[Script, RunOptions], Result], scripts: Sequence[Script], what: str
) -> dict[str, Result]:
    # Cores go to chapters first. Those left over go to the chapters' tables.
    jobs = max(1, run.workers.count // max(1, len(scripts)))
    options = RunOptions(press.cache, press.settings.limits, jobs, run.scheduler)
    calls = [(task, script, options) for script in scripts]
    run.ran.update((script.file, False) for script in scripts)
    results = {}
    for index, result in run.workers.map(_timed, calls, run.progress, what):
        script = scripts[index]
        run.ran[script.file] = True
        if isinstance(result, Crash):
            run.problems.append(_problem(script, result))
        elif isinstance(result, BuildError):
            run.problems.extend(result.problems)
        else:
            results[script.file], seconds = result
            run.spent(script.file, seconds)
    return results


def _timed(
    progress: Progress, task: Callable[[Script, RunOptions], Result], script: Script, options: RunOptions
) -> tuple[Result, float]:
    def report(what: str, done: int, total: int) -> None:
        progress(f"{script.file}: {what}", done, total)

    started = time.perf_counter()
    return task(script, replace(options, progress=report)), time.perf_counter() - started


def _problem(script: Script, crash: Crash) -> Problem:
    line = script.blocks[0].line if script.blocks else script.expressions[0].line
    if crash.traceback:
        what, fix = "explorable itself failed on this chapter", "please report it with the lines below"
    else:
        what = f"this chapter's Python ended its process ({crash.how})"
        fix = "look for a call that exits, crashes or runs out of memory"
    return Problem(script.file, line, what, fix, crash.traceback)

"""Running chapters' Python, always in worker processes, so that no scenario can end the build's own."""

import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from typing import TypeVar

from msgspec.structs import replace

from .. import reads
from ..errors import BuildError, Problem
from ..figures.converter import start_beside
from ..figures.vega import bundling_meanwhile
from ..model import Explanation, Outcome, RunOptions, Script
from ..processes import Crash, Progress
from ..scenario import check_script, explain_script, run_script
from ..words import using_words
from .context import BuildContext, BuildRun

Result = TypeVar("Result")

_DRAWS = re.compile(r"\b(?:plot\.|alt\.|bayes\.|figure\(|matplotlib|pylab)")


def run_scenarios(run: BuildRun, context: BuildContext, scripts: Sequence[Script]) -> Iterator[tuple[str, Outcome]]:
    """The file and the outcome of each script that has no problem, as it ends."""
    scripts = [script for script in scripts if script.file not in run.postponed]
    with bundling_meanwhile(context.cache) if run.workers.count > 1 and any(map(_draws, scripts)) else nullcontext():
        yield from _in_workers(run, context, run_script, scripts, "Running chapters")


def check_scenarios(run: BuildRun, context: BuildContext, scripts: Sequence[Script]) -> dict[str, int]:
    """By file, the number of positions at which the page agrees with plain Python."""
    return dict(_in_workers(run, context, check_script, scripts, "Checking chapters"))


def explain_scenario(run: BuildRun, context: BuildContext, script: Script) -> Explanation | None:
    return dict(_in_workers(run, context, explain_script, [script], "Running the chapter")).get(script.file)


def _draws(script: Script) -> bool:
    return any(_DRAWS.search(block.code) for block in script.blocks)


def _in_workers(
    run: BuildRun,
    context: BuildContext,
    task: Callable[[Script, RunOptions], Result],
    scripts: Sequence[Script],
    what: str,
) -> Iterator[tuple[str, Result]]:
    # Cores go to chapters first. Those left over go to the chapters' tables.
    jobs = max(1, run.workers.count // max(1, len(scripts)))
    options = replace(context.run_options, jobs=jobs, scheduler=run.scheduler, provisional=run.provisional)
    # The longest go first, so that no core is left waiting for one at the end.
    scripts = sorted(scripts, key=lambda script: (-len(script.blocks), -len(script.code)))
    calls = [(task, script, options) for script in scripts]
    run.ran.update((script.file, False) for script in scripts)
    ending = run.workers.map(_timed, calls, run.progress, what)
    if scripts and task is run_script:
        context.prepare(is_live=True)
    for index, result in ending:
        script = scripts[index]
        run.ran[script.file] = True
        if isinstance(result, Crash):
            run.problems.append(_problem(script, result))
        elif isinstance(result, BuildError):
            run.problems.extend(result.problems)
        else:
            value, seconds, inputs = result
            run.inputs.update(inputs)
            if isinstance(value, BuildError):
                run.problems.extend(value.problems)
            else:
                run.spent(script.file, seconds)
                yield script.file, value


def _timed(
    progress: Progress, task: Callable[[Script, RunOptions], Result], script: Script, options: RunOptions
) -> tuple[Result | BuildError, float, reads.Reads]:
    """With the inputs even of a chapter that fails, since a preview should try again when one of them changes."""

    def report(what: str, done: int, total: int) -> None:
        progress(f"{script.file}: {what}", done, total)

    started = time.perf_counter()
    result: Result | BuildError
    if options.jobs > 1 and task is run_script and _draws(script):
        start_beside()
    with using_words(options.words), reads.watching() as inputs:
        try:
            result = task(script, replace(options, progress=report))
        except BuildError as error:
            result = BuildError(*error.problems)
    return result, time.perf_counter() - started, reads.from_project(script.project, inputs)


def _problem(script: Script, crash: Crash) -> Problem:
    line = script.blocks[0].line if script.blocks else script.expressions[0].line
    if crash.traceback:
        what, fix = "explorable itself failed on this chapter", "please report it with the lines below"
    else:
        what = f"this chapter's Python ended its process ({crash.how})"
        fix = "look for a call that exits, crashes or runs out of memory"
    return Problem(script.file, line, what, fix, crash.traceback)

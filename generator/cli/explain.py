"""`explorable explain`: what runs in a chapter's page, what is a table and why, line by line."""

import gzip
from pathlib import Path

from ..build.context import load_context
from ..build.scenarios import explain_scenario
from ..markdown import read_chapter
from .export import find_chapter
from .running import running
from .terminal import say, size

_WIDEST_SOURCE = 88


def explain(
    project: Path, chapter: str, verbose: bool, jobs: int | None, scheduler: str | None, public_data: bool
) -> None:
    with running(project, jobs, scheduler, public_data) as run:
        context, file = load_context(run), find_chapter(run, chapter)
        script = read_chapter(project, file, (project / file).read_bytes(), context.settings.limits).script
        explanation = explain_scenario(run, context, script)
    run.stop_on_problems()
    assert explanation is not None
    for name in sorted({name for name, _ in explanation.notes}, key=lambda name: (name != file, name)):
        lines = (project / name).read_text("utf-8-sig").splitlines()
        say(name, colour="cyan")
        for line in sorted(line for each, line in explanation.notes if each == name):
            say(f"{line:>5}  {lines[line - 1].strip()[:_WIDEST_SOURCE]}")
            for note in explanation.notes[name, line]:
                say(f"{'':9}{note}", colour="yellow" if note.startswith("table") else "green")
    if verbose and explanation.graph:
        say(f"\n{explanation.graph}")
    model = explanation.model.encode()
    say(
        f"\nThe page's model is {size(len(gzip.compress(model)))} gzipped."
        if explanation.notes
        else "Nothing follows a control."
    )

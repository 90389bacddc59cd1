"""`explorable explain`: what runs in a chapter's page, what is a table and why, line by line."""

import gzip
from pathlib import Path

import click

from ..build.chapters import lines_of, read_chapter
from ..build.context import load_context
from ..build.lone_notebook import open_notebook
from ..build.scenarios import explain_scenario
from ..errors import line_name
from .export import find_chapter
from .running import running
from .terminal import say, size

_WIDEST_SOURCE = 88


def explain(
    project: Path, chapter: str | None, verbose: bool, jobs: int | None, scheduler: str | None, public_data: bool
) -> None:
    project, file = (project.parent, project.name) if project.is_file() else (project, "")
    with running(project, jobs, scheduler, public_data) as run:
        if file:
            context, notebook = open_notebook(run, file)
            script = notebook.script
        elif chapter is None:
            raise click.UsageError("name a chapter, with --chapter")
        else:
            context, file = load_context(run), find_chapter(run, chapter)
            script = read_chapter(project, file, (project / file).read_bytes(), context.settings.limits).script
        explanation = explain_scenario(run, context, script)
    run.stop_on_problems()
    assert explanation is not None
    for name in sorted({name for name, _ in explanation.notes}, key=lambda name: (name != file, name)):
        lines = lines_of(project, name)
        say(name, colour="cyan")
        for line in sorted(line for each, line in explanation.notes if each == name):
            say(f"{line_name(name, line):>5}  {lines[line].strip()[:_WIDEST_SOURCE]}")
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

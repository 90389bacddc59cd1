"""`explorable export`: the site, a chapter or a figure as one file."""

import json
import os
from pathlib import Path

import click

from ..build.addresses import CONTENT, site_path, without_number
from ..build.chapters import read_chapter_files
from ..build.context import BuildRun, load_context
from ..build.output import check_destination
from ..build.pipeline import make_site, run_and_typeset
from ..build.single_file import book_file, chapter_file
from ..build.sources import find_sources
from ..errors import UsageError, did_you_mean
from ..model import Figure
from .running import running
from .terminal import counted, say, size


def export(
    project: Path,
    output: Path,
    chapter: str | None,
    figure: int | None,
    vary: tuple[str, ...],
    jobs: int | None,
    scheduler: str | None,
    public_data: bool,
) -> None:
    if figure and not chapter:
        raise click.UsageError("--figure needs --chapter, since figures are numbered within a chapter")
    if vary and not figure:
        raise click.UsageError("--vary needs --figure")
    kind, suffixes = ("a figure", [".json"]) if figure else ("a page", [".html", ".htm"])
    if output.suffix.lower() not in suffixes:
        raise click.UsageError(f"{kind} is exported as {suffixes[0]}; end the output's name with that")
    output = output.parent.resolve() / output.name
    check_destination(project, output)

    with running(project, jobs, scheduler, public_data) as run:
        if chapter and figure:
            names = [name for group in vary for name in group.replace(",", " ").split()] if vary else None
            text = _figure_spec(run, _find_chapter(run, chapter), figure, names)
        elif chapter:
            text = chapter_file(run, _find_chapter(run, chapter))
        else:
            site = make_site(run)
            run.stop_on_problems()
            text = book_file(site)
    _write_whole(output, data := text.encode())
    say(f"Wrote {output} ({size(len(data))}).")


def _find_chapter(run: BuildRun, name: str) -> str:
    """A chapter goes by its file or its address, with or without the folders, the number and the suffix."""
    published = [source.file for source in read_chapter_files(run, find_sources(run.project).chapters)]
    run.stop_on_problems()
    files = {site_path(file).removesuffix(".html"): file for file in published}
    typed = Path(name).as_posix().removeprefix(f"{CONTENT}/").removesuffix(".md").removesuffix(".html")
    for wanted in (typed, site_path(f"{CONTENT}/{typed}.md").removesuffix(".html")):
        if matches := [wanted] if wanted in files else [path for path in files if path.endswith(f"/{wanted}")]:
            break
    if len(matches) > 1:
        raise click.ClickException(f"several chapters are called `{name}`; choose from {', '.join(matches)}")
    if not matches:
        fix = did_you_mean(without_number(typed), files, "give the name of its file (drafts are not exported)")
        raise click.ClickException(f"there is no chapter `{name}` to export; {fix}")
    return files[matches[0]]


def _figure_spec(run: BuildRun, file: str, number: int, vary: list[str] | None) -> str:
    from ..figures.standalone import standalone_spec

    context = load_context(run)
    articles = run_and_typeset(run, context, read_chapter_files(run, [file]))
    run.stop_on_problems()
    outcome = articles[0].page.outcome
    figures = [item for block in outcome.shown for item in block if isinstance(item, Figure)]
    if number > len(figures):
        raise click.ClickException(f"there is no figure {number}; {file} has {counted(len(figures), 'figure')}")
    try:
        spec = standalone_spec(figures[number - 1], outcome, vary, context.settings.limits)
    except UsageError as error:
        raise click.ClickException(f"{file}, figure {number}: {error}\n{error.detail}".rstrip()) from error
    return json.dumps(spec, ensure_ascii=False, allow_nan=False, separators=(",", ":")) + "\n"


def _write_whole(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{os.urandom(8).hex()}.partial")
    try:
        partial.write_bytes(data)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)

"""`explorable export`: the site, a chapter or a figure as one file."""

import json
import os
from pathlib import Path

import click

from ..build.addresses import CONTENT, site_path, without_number
from ..build.chapters import read_chapter_files
from ..build.context import BuildRun
from ..build.lone_figure import figure_file, figure_numbers, find_figure
from ..build.lone_notebook import notebook_file
from ..build.output import check_destination
from ..build.pdf import pdf_printer
from ..build.pipeline import Site, make_site
from ..build.single_file import LoneChapter, book_file, chapter_file, printed_book
from ..build.sources import find_sources
from ..errors import UsageError, did_you_mean
from .running import running
from .terminal import counted, say, size


def export(
    project: Path,
    output: Path,
    chapter: str | None,
    figure: str | None,
    vary: tuple[str, ...],
    jobs: int | None,
    scheduler: str | None,
    public_data: bool,
) -> None:
    if project.is_file():
        if chapter or figure or vary or output.suffix.lower() not in (".html", ".htm"):
            raise click.UsageError("a notebook by itself is exported whole, as .html; for more, list it in a project")
        with running(project.parent, jobs, scheduler, public_data) as run:
            page = notebook_file(run, project.name)
        return _write_whole(output.parent.resolve() / output.name, page.encode())
    if figure == "":
        raise click.UsageError("--figure needs a number")
    if figure and not chapter:
        raise click.UsageError("--figure needs --chapter, since figures are numbered within a chapter")
    if vary and not figure:
        raise click.UsageError("--vary needs --figure")
    kind, suffixes = ("a figure", (".html", ".json")) if figure else ("a page", (".html", ".pdf"))
    suffix = output.suffix.lower()
    if suffix not in (*suffixes, ".htm"):
        raise click.UsageError(
            f"{kind} is exported as {' or '.join(suffixes)}; end the output's name with one of those"
        )
    output = output.parent.resolve() / output.name
    check_destination(project, output)
    names = [name for group in vary for name in group.replace(",", " ").split()] if vary else None

    try:
        with running(project, jobs, scheduler, public_data) as run:
            file = find_chapter(run, chapter) if chapter else None
            if suffix == ".pdf":
                with pdf_printer() as to_pdf:
                    data = to_pdf(printed_book(_site(run), only=file))
            elif file and figure:
                data = _figure(run, file, figure, names, as_spec=suffix == ".json").encode()
            else:
                data = (chapter_file(run, file) if file else book_file(_site(run))).encode()
    except UsageError as error:
        place = f"{file}, figure {figure}: " if figure else ""
        raise click.ClickException(f"{place}{error}\n{error.detail}".rstrip()) from error
    return _write_whole(output, data)


def _site(run: BuildRun) -> Site:
    site = make_site(run)
    run.stop_on_problems()
    return site


def find_chapter(run: BuildRun, name: str) -> str:
    """A chapter goes by its file or its address, with or without the folders, the number and the suffix."""
    published = [source.file for source in read_chapter_files(run, find_sources(run.project).chapters)]
    run.stop_on_problems()
    files = {site_path(file).removesuffix(".html"): file for file in published}
    typed = (
        Path(name)
        .as_posix()
        .removeprefix(f"{CONTENT}/")
        .removesuffix(".md")
        .removesuffix(".ipynb")
        .removesuffix(".html")
    )
    for wanted in (typed, site_path(f"{CONTENT}/{typed}.md").removesuffix(".html")):
        if matches := [wanted] if wanted in files else [path for path in files if path.endswith(f"/{wanted}")]:
            break
    if len(matches) > 1:
        raise click.ClickException(f"several chapters are called `{name}`; choose from {', '.join(matches)}")
    if not matches:
        fix = did_you_mean(without_number(typed), files, "give the name of its file (drafts are not exported)")
        raise click.ClickException(f"there is no chapter `{name}`; {fix}")
    return files[matches[0]]


def _figure(run: BuildRun, file: str, wanted: str, vary: list[str] | None, as_spec: bool) -> str:
    chapter = LoneChapter(run, file)
    page = chapter.article.page
    if not (anchor := find_figure(page.body, wanted)):
        numbers = list(figure_numbers(page.body).values())
        listed = f": {', '.join(numbers)}" if numbers else ""
        raise click.ClickException(f"there is no figure {wanted}; {file} has {counted(len(numbers), 'figure')}{listed}")
    if not as_spec:
        return figure_file(run, chapter, anchor, vary)
    if anchor not in page.body.shown_at:
        raise UsageError("this is not a scenario's chart, so it has no Vega-Lite spec", "export it as .html")
    from ..figures.standalone import standalone_spec

    block, position = page.body.shown_at[anchor]
    figure = page.outcome.shown[block][position]
    spec = standalone_spec(figure, page.outcome, vary, chapter.context.settings.limits)
    return json.dumps(spec, ensure_ascii=False, allow_nan=False, separators=(",", ":")) + "\n"


def _write_whole(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{os.urandom(8).hex()}.partial")
    try:
        partial.write_bytes(data)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
    say(f"Wrote {path} ({size(len(data))}).")

"""`explorable build`: write the site, and say what it holds."""

import gzip
import time
from pathlib import Path

from ..build.context import BuildRun
from ..build.output import check_destination, write_site
from ..build.pipeline import Site, make_site
from ..build.sources import is_inside
from ..errors import OutputError, line_name
from .running import running
from .terminal import counted, print_table, say, size

_ROWS = 15


def build(
    project: Path, output: Path | None, verbose: bool, jobs: int | None, scheduler: str | None, public_data: bool
) -> None:
    started = time.perf_counter()
    if output is None and not is_inside(project, "site"):
        raise OutputError(f"{project / 'site'} is a link out of the project; to write there, name the folder with -o")
    folder = (output or project / "site").resolve()
    check_destination(project, folder)
    with running(project, jobs, scheduler, public_data) as run:
        site = make_site(run)
    report_printed(run, site, everything=verbose)
    run.stop_on_problems()
    write_site(site.files, folder)

    _report_pages(run, site, everything=verbose)
    if verbose:
        _report_tables(site)
    say(f"Built {counted(len(site.articles), 'page')} into {folder} in {time.perf_counter() - started:.1f} s.")


def report_printed(run: BuildRun, site: Site, everything: bool = False) -> None:
    for article in site.articles:
        if article.page.outcome.printed and (everything or article.file in run.ran):
            say(f"{article.file} printed:\n{article.page.outcome.printed.rstrip()}\n")


def _report_pages(run: BuildRun, site: Site, everything: bool) -> None:
    pages = {article.file: data for article in site.articles if isinstance(data := site.files[article.url], bytes)}
    news = [file for file in pages if file in run.seconds or len(pages) <= _ROWS]
    listed = set(pages if everything else sorted(news or pages, key=lambda file: -len(pages[file]))[:_ROWS])
    rows = [
        (
            article.url,
            size(len(pages[article.file])),
            size(len(gzip.compress(pages[article.file], 6))),
            f"{run.seconds[article.file]:.2f} s" if article.file in run.seconds else "cached",
        )
        for article in site.articles
        if article.file in listed
    ]
    print_table(("Page", "Size", "Gzipped", "Time"), rows)
    if len(rows) < len(pages):
        say(f"and {counted(len(pages) - len(rows), 'other page')}, which -v lists")


def _report_tables(site: Site) -> None:
    rows = []
    for article in site.articles:
        for table in article.page.outcome.tables:
            line = (
                f":{line_name(article.file, article.script.blocks[table.block].line + table.offset)}"
                if table.block >= 0
                else ""
            )
            rows.append(
                (article.file + line, table.call, ", ".join(table.controls), f"{table.entries:,}", size(table.size))
            )
    say("")
    if rows:
        print_table(("Table at", "Call", "Controls", "Entries", "Size"), rows, text_columns=3)
    else:
        say("No call needed a table.")
    say("")

"""The command line. Each command imports its own module, so that none pays for the others."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import click

from ..build.warm_ups import expect_work
from ..errors import BuildError, OutputError, is_notebook
from .terminal import report_problems

_FOLDER = click.Path(file_okay=False, path_type=Path)


class _Commands(click.Group):
    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except BuildError as error:
            report_problems(error.problems)
            context.exit(1)
        except OutputError as error:
            raise click.ClickException(str(error)) from error
        except BrokenPipeError:
            raise  # click ends quietly on this one
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{place}{error.strerror or error}") from error
        except KeyboardInterrupt:
            click.echo("Interrupted. What was computed so far is kept for the next run.", err=True)
            context.exit(130)


def _project(_: click.Context, __: click.Parameter, folder: Path) -> Path:
    folder = folder.resolve()
    if (folder / "content").is_dir():
        return folder
    above = next((parent for parent in folder.parents if folder.is_relative_to(parent / "content")), None)
    fix = f"did you mean {above}?" if above else "name a project's folder, or make one with `explorable new`"
    raise click.ClickException(f"{folder} has no content folder; {fix}")


def _project_or_notebook(context: click.Context, parameter: click.Parameter, path: Path) -> Path:
    if is_notebook(path.name) and not path.is_dir():
        return click.Path(exists=True, path_type=Path).convert(path, parameter, context).resolve()
    return _project(context, parameter, _FOLDER.convert(path, parameter, context))


def _building(command: Callable[..., None], takes_notebook: bool = False) -> Callable[..., None]:
    """The argument and options of every command that runs a project."""
    project = click.argument("project", type=_FOLDER, default=".", callback=_project)
    if takes_notebook:
        kind, name = click.Path(path_type=Path), "[PROJECT | NOTEBOOK.ipynb]"
        project = click.argument("project", type=kind, default=".", metavar=name, callback=_project_or_notebook)
    for decorate in (
        click.option("--public-data", is_flag=True, help="Let pages hold the rows of every data file."),
        click.option("--scheduler", metavar="ADDRESS", help="Compute tables on this Dask cluster."),
        click.option(
            "-j", "--jobs", type=click.IntRange(1), metavar="N", help="Processes to use.  [default: all cores]"
        ),
        project,
    ):
        command = decorate(command)
    return command


_building_or_notebook = partial(_building, takes_notebook=True)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="explorable", message="%(prog)s %(version)s")
def cli() -> None:
    """Markdown and numpy in, small offline pages with live figures out.

    PROJECT is the folder that holds content/, by default this one. Every command but `new` runs its Python.
    """


@cli.command()
@click.argument("folder", metavar="DIR", type=_FOLDER)
def new(**arguments: Any) -> None:
    """Make a small working project. No file is overwritten."""
    from .new import new

    new(**arguments)


@cli.command()
@click.option("-o", "--output", type=_FOLDER, metavar="DIR", help="Where to write.  [default: PROJECT/site]")
@click.option("-v", "--verbose", is_flag=True, help="List every page, and the calls that became tables.")
@_building
def build(**arguments: Any) -> None:
    """Build the site."""
    if arguments["jobs"] != 1:
        expect_work(arguments["project"])
    from .build import build

    build(**arguments)


@cli.command()
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", help="[default: 8000, or any free one]")
@_building
def serve(**arguments: Any) -> None:
    """Preview the site, drafts included, and reload on each save."""
    from .serve import serve

    serve(**arguments)


@cli.command()
@_building
def check(**arguments: Any) -> None:
    """Check links, claims, and agreement with plain Python."""
    from .check import check

    check(**arguments)


@cli.command()
@click.option("--chapter", metavar="NAME", help="The chapter, such as coin or part/coin.")
@click.option("-v", "--verbose", is_flag=True, help="Print the graph too.")
@_building_or_notebook
def explain(**arguments: Any) -> None:
    """Show what runs in the page, what is a table and why."""
    from .explain import explain

    explain(**arguments)


@cli.command()
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    required=True,
    metavar="FILE",
    help="FILE.html or FILE.pdf, or FILE.json for a figure as a Vega-Lite spec.",
)
@click.option("--chapter", metavar="NAME", help="Only this chapter, such as coin or part/coin.")
@click.option("--figure", metavar="N", help="Only this figure of it, by the number on the page or by name.")
@click.option("--vary", metavar="NAMES", multiple=True, help="The figure's controls to keep, separated by commas.")
@_building_or_notebook
def export(**arguments: Any) -> None:
    """Write the site, a chapter, a figure or a notebook as one file."""
    from .export import export

    export(**arguments)

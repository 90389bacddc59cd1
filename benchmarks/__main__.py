import os
import platform
import re
import time
from importlib.metadata import distributions

import click
import psutil

from .author import author
from .bench import REPOSITORY, WORK, Bench
from .heavy import heavy
from .notebooks import notebooks
from .reader import reader
from .scaling import scaling
from .simulations import simulations
from .wide import books, course, figures


def machine(bench: Bench) -> str:
    bench.peer("python")
    folders = [str(folder) for folder in (WORK / "peers").glob("**/site-packages")]
    versions = {package.name.lower(): package.version for package in distributions(path=folders)}
    peers = ", ".join(f"{name} {versions[name]}" for name in ("altair", "mkdocs", "mkdocs-material", "zensical"))
    memory = psutil.virtual_memory().total / 1e9
    return (
        f"Measured on {platform.system()} {platform.machine()} with {os.cpu_count()} cores and {memory:.0f} GB, "
        f"Python {platform.python_version()} and Chromium {bench.browser.version}.\nPeers: {peers}.\n"
        f"The load average at the start was {psutil.getloadavg()[0]:.1f}."
    )


MEASUREMENTS = {
    measure.__name__: measure
    for measure in (machine, reader, heavy, author, notebooks, simulations, course, figures, books, scaling)
}


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(MEASUREMENTS)))
@click.option("--quick", is_flag=True, help="Fewer rounds and a shorter book: for tuning, not for quoting.")
@click.option("--write", is_flag=True, help="Also replace the figures in docs/performance.md.")
def main(names: tuple[str, ...], quick: bool, write: bool) -> None:
    """Measure explorable and its peers, and print Markdown tables. With no names, run everything."""
    if quick and write:
        raise click.UsageError("quick figures are too rough to publish; drop --quick or --write")
    with Bench(quick) as bench:
        for name in names or MEASUREMENTS:
            started = time.perf_counter()
            markdown = MEASUREMENTS[name](bench)
            click.echo(f"## {name}\n\n{markdown}\n")
            click.echo(f"({name} took {time.perf_counter() - started:.0f} s)\n", err=True)
            if write:
                _publish(name, markdown)


def _publish(name: str, markdown: str) -> None:
    page = REPOSITORY / "docs" / "performance.md"
    place = re.compile(rf"(?<=<!-- {name} -->\n).*?(?=<!-- end -->)", re.DOTALL)
    text = place.sub(lambda _: f"\n{markdown}\n\n", page.read_text("utf-8"), count=1)
    page.write_text(text, "utf-8", newline="\n")


main()

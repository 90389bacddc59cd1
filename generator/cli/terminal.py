"""Messages, problems and tables. Colour is used only on a terminal."""

import os
import re
from collections.abc import Sequence

import click
from msgspec.structs import replace

from ..errors import Problem

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """An author's text must not steer the terminal."""
    return _CONTROL.sub(lambda found: f"\\x{ord(found[0]):02x}", text)


def say(text: str, *, err: bool = False, colour: str | None = None) -> None:
    text = printable(text)
    click.echo(click.style(text, fg=colour) if colour and not os.environ.get("NO_COLOR") else text, err=err)


def report_problems(problems: Sequence[Problem]) -> None:
    for problem in problems:
        say(str(problem), err=True)
    say(f"Found {counted(len(problems), 'problem')}.", err=True, colour="red")


def report_warnings(warnings: Sequence[Problem]) -> None:
    for warning in sorted(set(warnings)):
        say(str(replace(warning, what=f"warning: {warning.what}")), err=True, colour="yellow")


def print_table(headings: Sequence[str], rows: Sequence[Sequence[str]], text_columns: int = 1) -> None:
    """The first columns hold text, and the rest numbers."""
    widths = [max(map(len, column)) for column in zip(headings, *rows, strict=True)]
    for row in (headings, *rows):
        cells = [
            cell.ljust(width) if column < text_columns else cell.rjust(width)
            for column, (cell, width) in enumerate(zip(row, widths, strict=True))
        ]
        say("  ".join(cells), colour="cyan" if row is headings else None)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def size(count: int) -> str:
    if count < 1e3:
        return f"{count} B"
    return f"{count / 1e6:,.1f} MB" if count >= 1e6 else f"{count / 1e3:.1f} kB"

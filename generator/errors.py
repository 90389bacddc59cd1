"""What is wrong with an author's input, and where."""

from collections.abc import Iterable
from difflib import get_close_matches

from msgspec import Struct

LINES_IN_A_CELL = 10_000


def is_notebook(file: str) -> bool:
    return file.lower().endswith(".ipynb")


def line_in_cell(cell: int, line: int) -> int:
    """One number for a line of a notebook. Cells and lines count from 1."""
    return cell * LINES_IN_A_CELL + line


def line_name(file: str, line: int) -> str:
    """`12`, or in a notebook `cell 3:12`."""
    cell, within = divmod(line, LINES_IN_A_CELL)
    return f"cell {cell}:{max(within, 1)}" if cell and is_notebook(file) else str(line)


class Problem(Struct, frozen=True, order=True):
    file: str  # relative to the project, with forward slashes
    line: int
    what: str
    fix: str
    detail: str = ""  # further lines: a rewrite, or the author's frames of a traceback

    def __str__(self) -> str:
        detail = "".join(f"\n    {line}" for line in self.detail.splitlines())
        return f"{self.file}:{line_name(self.file, self.line)}: {self.what}; {self.fix}{detail}"


class BuildError(Exception):
    """Every problem that a stage found."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


class OutputError(Exception):
    """Writing here would harm something that the build does not own."""


class UsageError(ValueError):
    """A mistake in a scenario, raised by code that does not know the line. The runner adds it."""

    def __init__(self, what: str, fix: str, detail: str = "") -> None:
        super().__init__(what, fix, detail)
        self.what, self.fix, self.detail = what, fix, detail

    def __str__(self) -> str:
        return f"{self.what}; {self.fix}"


def did_you_mean(wrong: str, known: Iterable[str], otherwise: str) -> str:
    close = get_close_matches(wrong, sorted(known), n=1)
    return f"did you mean `{close[0]}`?" if close else otherwise

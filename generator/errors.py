"""What is wrong with an author's input, and where."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches


@dataclass(frozen=True, order=True)
class Problem:
    file: str  # relative to the project, with forward slashes
    line: int
    what: str
    fix: str
    detail: str = ""  # further lines: a rewrite, or the author's frames of a traceback

    def __str__(self) -> str:
        detail = "".join(f"\n    {line}" for line in self.detail.splitlines())
        return f"{self.file}:{self.line}: {self.what}; {self.fix}{detail}"


class BuildError(Exception):
    """Every problem that a stage found."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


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

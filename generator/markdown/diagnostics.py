"""The errors and warnings of one chapter, collected so that its author sees them all at once."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from ..errors import BuildError, Problem, is_notebook

# Later errors mostly follow from the first, and each suggestion takes time.
_MOST_ERRORS = 50


class Diagnostics:
    def __init__(self, file: str | None = None) -> None:
        """With no file, nothing is kept: for text whose problems are reported elsewhere."""
        self._file = file
        self._errors: set[Problem] = set()
        self.warnings: set[Problem] = set()
        self._above = 0

    def error(self, line: int, what: str, fix: str) -> None:
        """In a notebook it is only a warning, since Jupyter shows any text."""
        self._keep(self.warnings if is_notebook(self._file or "") else self._errors, line, what, fix)
        if len(self._errors) >= _MOST_ERRORS:
            self.raise_any()

    def add(self, error: Problem) -> None:
        """An error in another file, which the chapter uses."""
        self._errors.add(error)

    def warn(self, line: int, what: str, fix: str) -> None:
        """Report something that does not stop the build."""
        self._keep(self.warnings, line, what, fix)

    def stop(self, line: int, what: str, fix: str) -> None:
        self._keep(self._errors, line, what, fix)
        self.raise_any()

    @contextmanager
    def lines_after(self, above: int) -> Iterator[None]:
        """For a text that is read by itself, and so counts its lines from 1."""
        self._above = above
        try:
            yield
        finally:
            self._above = 0

    def raise_any(self) -> None:
        if self._errors:
            raise BuildError(*sorted(self._errors))

    def _keep(self, found: set[Problem], line: int, what: str, fix: str) -> None:
        if self._file is not None:
            found.add(Problem(self._file, self._above + line, elided(what), elided(fix)))


def elided(text: str) -> str:
    """Text for a message, with an ellipsis for each placeholder of any kind."""
    return re.sub("[\ufdd0-\ufdef][0-9]*[\ufdd0-\ufdef]?", "…", text)

"""The errors and warnings of one chapter, collected so that its author sees them all at once."""

import re

from ..errors import BuildError, Problem

# Later errors mostly follow from the first, and each suggestion takes time.
_MOST_ERRORS = 50


class Diagnostics:
    def __init__(self, file: str | None = None) -> None:
        """With no file, nothing is kept: for text whose problems are reported elsewhere."""
        self._file = file
        self._errors: set[Problem] = set()
        self.warnings: set[Problem] = set()

    def error(self, line: int, what: str, fix: str) -> None:
        self._keep(self._errors, line, what, fix)
        if len(self._errors) >= _MOST_ERRORS:
            self.raise_any()

    def add(self, error: Problem) -> None:
        """An error in another file, which the chapter uses."""
        self._errors.add(error)

    def warn(self, line: int, what: str, fix: str) -> None:
        """Report something that does not stop the build."""
        self._keep(self.warnings, line, what, fix)

    def stop(self, line: int, what: str, fix: str) -> None:
        self.error(line, what, fix)
        self.raise_any()

    def raise_any(self) -> None:
        if self._errors:
            raise BuildError(*sorted(self._errors))

    def _keep(self, found: set[Problem], line: int, what: str, fix: str) -> None:
        if self._file is not None:
            found.add(Problem(self._file, line, elided(what), elided(fix)))


def elided(text: str) -> str:
    """Text for a message, with an ellipsis for each placeholder of any kind."""
    return re.sub("[\ufdd0-\ufdef][0-9]*[\ufdd0-\ufdef]?", "…", text)

"""Collecting what is wrong with one chapter, so that its author sees it all at once."""

from ..errors import BuildError, Problem
from .pieces import MARKER

# Later problems are mostly echoes of the first, and each suggestion takes time.
_MOST = 50


class Problems:
    def __init__(self, file: str | None = None) -> None:
        """With no file, nothing is kept: for text whose problems are reported elsewhere."""
        self._file = file
        self._found: set[Problem] = set()

    def add(self, line: int, what: str, fix: str) -> None:
        if self._file is not None:
            self._found.add(Problem(self._file, line, MARKER.sub("…", what), MARKER.sub("…", fix)))
        if len(self._found) >= _MOST:
            self.raise_any()

    def stop(self, line: int, what: str, fix: str) -> None:
        self.add(line, what, fix)
        self.raise_any()

    def raise_any(self) -> None:
        if self._found:
            raise BuildError(*sorted(self._found))

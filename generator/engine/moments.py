"""Going back to how a chapter's variables stood at an earlier moment, to call a function as it would have run then."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from .canvas import Canvas
from .errors import AuthorError, Failure
from .trace.heap import Heap, Reach, Snapshot
from .trace.recorder import Frame, Raised
from .trace.source import Source
from .trace.tracer import tracing
from .values import GENERATORS


class Moment:
    """The chapter's variables, all that some functions can reach, and the global random state."""

    def __init__(
        self,
        source: Source,
        canvas: Canvas,
        names: dict[str, Any],
        functions: Sequence[Any],
        is_exempt: Callable[[Any], bool],
    ) -> None:
        tracer = tracing()
        self._heap = tracer.heap if tracer else Heap(source)
        self._heap.canvas = canvas  # its figures keep their own record, and are not put back
        self._names, self._functions, self._is_exempt = names, functions, is_exempt
        self._bindings, self._printing, self._snapshot = dict(names), np.get_printoptions(), self._saved()

    def _saved(self) -> Snapshot:
        reach = Reach(self._heap, *self._functions)
        names = self._heap.namespace(self._names)
        reach.mutables = [item for item in reach.mutables if item is not names and not self._is_exempt(item)]
        return Snapshot(reach)

    def has_passed(self) -> bool:
        """Whether any of it has changed since, other than by drawing random numbers."""
        is_rebound = any(self._names.get(name) is not value for name, value in self._bindings.items())
        return is_rebound or any(
            each.changed() for each in self._snapshot.saved if not isinstance(each.item, GENERATORS)
        )

    def reach(self, function: Any) -> list[Any]:
        """The objects that a function could use then."""
        with self.revisited():
            return list(Reach(self._heap, function).seen.values())

    @contextmanager
    def revisited(self) -> Iterator[None]:
        """Names that came later stay defined. Whatever the functions then change is undone."""
        bindings, stdout, now = dict(self._names), sys.stdout, self._saved()
        self._names.update(self._bindings)
        later = self._saved()
        self._snapshot.restore()
        then = self._saved()
        try:
            with np.printoptions(**self._printing):
                yield
        finally:
            for snapshot in (then, later, now):
                snapshot.restore()
            self._names.clear()
            self._names.update(bindings)
            sys.stdout = stdout


def execute(file: str, names: dict[str, Any], line: int, action: Callable[[], None]) -> None:
    """Work on behalf of a line of the chapter, which has already run."""
    if (tracer := tracing()) is None:
        return action()
    tracer.outer_site = ((file, line),)
    try:
        with tracer.entered(Frame(file, names, line=line)):
            return action()
    except Raised as raised:
        raise tracer.reported(raised) from None


def failure_of(action: Callable[[], None]) -> str:
    """Like `catching_errors`, for code that is given no live value."""
    try:
        action()
    except (Raised, AuthorError) as raised:
        return Failure.of(raised.error).what
    except (Exception, SystemExit) as error:  # the author's
        return Failure.of(error).what
    return ""

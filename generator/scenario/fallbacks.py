"""What to try next for widgets whose functions could not be made live as they stand."""

from collections.abc import Callable, Sequence

from ..errors import BuildError, Problem
from ..jupyter import MOST_STATES, Followed, Remark, Strategy, Treatment
from ..model import Script


class Fallbacks:
    """A notebook's widgets may lose steps, or at last stay fixed. A scenario's are only ever stored whole."""

    def __init__(self, script: Script) -> None:
        self.script = script
        self.treatments: dict[int, Treatment] = {}
        self._first: BuildError | None = None

    def take_next(
        self, error: BuildError, suspects: Callable[[Problem], list[int]], followed: Sequence[Followed]
    ) -> None:
        """Raises the error if it is no group's, or its group has nothing left to try."""
        self._first = self._first or error
        if not all(map(suspects, error.problems)):
            raise error
        causes = {number: each for each in reversed(error.problems) for number in suspects(each)}
        for number, problem in causes.items():
            last, group = self.treatments.get(number, Treatment()), followed[number]
            left = [strategy for strategy in self._strategies(group.states) if strategy > last.strategy]
            if not left:
                raise error if self.script.is_notebook else self._first
            self.treatments[number] = Treatment(left[0], last.cause or self._cause(problem, group))

    def _strategies(self, states: int) -> list[Strategy]:
        if not self.script.is_notebook:
            return [Strategy.STORED] if states <= MOST_STATES[Strategy.STORED] else []
        return [each for each in Strategy if each >= Strategy.STORED or states > MOST_STATES.get(each, 0)]

    def _cause(self, problem: Problem, group: Followed) -> Remark:
        if problem.file == self.script.file:
            return Remark(problem.what, problem.fix, line=problem.line)
        return Remark(f"{problem.what} ({problem.file}:{problem.line})", problem.fix, line=min(group.lines, default=0))

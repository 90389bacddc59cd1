"""What to try next for widgets whose functions could not be made live as they stand."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from ..errors import BuildError, Problem
from ..jupyter import LATER_CELLS, MOST_STATES, Followed, Remark, Strategy, Treatment
from ..model import Script

_MARGIN = 0.6  # so that the next try is not refused again, just short of its end


class Fallbacks:
    """A notebook's widgets may lose steps, or at last stay fixed. A scenario's are only ever stored whole."""

    def __init__(self, script: Script) -> None:
        self.script = script
        self.treatments: dict[int, Treatment] = {}
        self._first: BuildError | None = None

    def take_next(
        self,
        error: BuildError,
        suspects: Callable[[Problem], list[int]],
        followed: Sequence[Followed],
        affordable: float,
    ) -> None:
        """Raises the error if it is no group's, or its group has nothing left to try.

        `affordable` is below 1 if time ran out, and is then the share of the work that there was time for.
        """
        self._first = self._first or error
        if not all(map(suspects, error.problems)):
            raise error
        causes = {number: each for each in reversed(error.problems) for number in suspects(each)}
        for number, problem in causes.items():
            last, group = self.treatments.get(number, Treatment()), followed[number]
            cause = self._cause(problem, group)
            left = [strategy for strategy in self._strategies(group.states) if strategy > last.strategy]
            if affordable < 1 and (most := int(group.kept_states * affordable * _MARGIN)) > 1:
                self.treatments[number] = replace(last, most_states=most, cause=cause)
            elif group.is_unbounded and not group.is_stuck:
                self.treatments[number] = replace(last, bounded_since=cause.what)
            elif not left:
                raise error if self.script.is_notebook else self._first
            else:
                strategy = left[-1] if group.is_stuck or affordable < 1 else left[0]
                self.treatments[number] = replace(last, strategy=strategy, cause=last.cause or cause)

    def fix_later_cells(self, error: BuildError) -> None:
        """They will see only the starting values of the widgets that they read."""
        self.treatments[LATER_CELLS] = Treatment(Strategy.FIXED, self._cause(error.problems[0], Followed(set(), set())))

    def _strategies(self, states: int) -> list[Strategy]:
        if not self.script.is_notebook:
            return [Strategy.STORED] if states <= MOST_STATES[Strategy.STORED] else []
        return [each for each in Strategy if each >= Strategy.STORED or states > MOST_STATES.get(each, 0)]

    def _cause(self, problem: Problem, group: Followed) -> Remark:
        if problem.file == self.script.file:
            return Remark(problem.what, problem.fix, line=problem.line)
        return Remark(f"{problem.what} ({problem.file}:{problem.line})", problem.fix, line=min(group.lines, default=0))

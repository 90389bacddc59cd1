"""How the engine stops, and how it carries an exception that is raised at one position of the controls."""

from collections.abc import Mapping
from dataclasses import dataclass
from traceback import walk_tb
from typing import Any

from ..errors import UsageError

Site = tuple[tuple[str, int], ...]  # (file, line) frames, outermost first


RAISES_FIX = "mend the code, narrow the controls, or catch this case with `try`"


class Stop(BaseException):
    """Not an Exception, so that an author's `except Exception` lets it through."""

    def __init__(self, what: str, fix: str = "", detail: str = "", site: Site = ()) -> None:
        super().__init__(what, fix, detail, site)
        self.what, self.fix, self.detail, self.site = what, fix, detail, site


class Unsupported(Stop):
    """The page cannot repeat this code, so the enclosing call or statement is precomputed. `what` says why."""


class Refusal(Stop):
    """The chapter cannot be built as it stands."""

    raises_at: Mapping[Any, Any] | None = None  # the state, if the cause is an exception that the author's code raises


class Retrace(Stop):
    """A statement has an effect that the tracer missed. The next trace takes that statement from plain runs."""

    def __init__(self, step: int, refusal: Refusal) -> None:
        super().__init__(refusal.what, refusal.fix, site=refusal.site)
        self.step = step


class AuthorError(BaseException):
    """An exception that the author's code raised while it was traced, as opposed to a fault of the engine's."""

    def __init__(self, error: BaseException, site: Site) -> None:
        super().__init__(error, site)
        self.error, self.site = error, site


def require(condition: object, why: str = "the page cannot do it with these arguments", fix: str = "") -> None:
    if not condition:
        raise Unsupported(why, fix)


@dataclass(frozen=True)
class Failure:
    """Stands for a value where computing it raised. It spreads to all that uses it, except a branch not taken."""

    what: str
    fix: str | None
    site: Site
    is_effect: bool = False  # the call did not raise, but changed something that it was not expected to

    @classmethod
    def of(cls, error: BaseException, site: Site = ()) -> "Failure":
        frames = (*site, *((frame.f_code.co_filename, line) for frame, line in walk_tb(error.__traceback__)))
        if isinstance(error, UsageError | Stop):
            return cls(error.what, error.fix, frames)
        message = " ".join(str(error).split()).rstrip(".")
        return cls(f"{type(error).__name__}: {message}" if message else type(error).__name__, None, frames)

    def refusal(self, where: str, state: Mapping[Any, Any] | None = None) -> Refusal:
        refusal = Refusal(f"{self.what}, at {where}" if where else self.what, self.fix or RAISES_FIX, site=self.site)
        refusal.raises_at = None if self.fix else state
        return refusal


NOT_REACHED = Failure("this call stands in a branch that is not taken", None, ())

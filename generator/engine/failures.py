"""How the engine stops, and how it carries an exception raised at one position of the controls."""

from dataclasses import dataclass
from traceback import walk_tb

from ..errors import UsageError

Site = tuple[tuple[str, int], ...]  # (file, line) frames, outermost first


class Stop(BaseException):
    """Not an Exception, so that an author's `except Exception` lets it through."""

    def __init__(self, what: str, fix: str, detail: str = "", site: Site = ()) -> None:
        super().__init__(what, fix, detail, site)
        self.what, self.fix, self.detail, self.site = what, fix, detail, site


class Untraceable(Stop):
    """The code needs a plain value where it has a live one. Inside a function, the function becomes a table."""


class Refusal(Stop):
    """The chapter cannot be built as it stands."""


@dataclass(frozen=True)
class Failure:
    """Stands for a value where computing it raised. It spreads to all that uses it, except a branch not taken."""

    what: str
    fix: str | None
    site: Site

    @classmethod
    def of(cls, error: BaseException, site: Site = ()) -> "Failure":
        frames = (*site, *((frame.f_code.co_filename, line) for frame, line in walk_tb(error.__traceback__)))
        if isinstance(error, UsageError | Stop):
            return cls(error.what, error.fix, frames)
        message = " ".join(str(error).split()).rstrip(".")
        return cls(f"{type(error).__name__}: {message}" if message else type(error).__name__, None, frames)

    def refusal(self, where: str) -> Refusal:
        fix = "mend the code, narrow the controls, or catch this case inside a function"
        return Refusal(f"{self.what}, at {where}" if where else self.what, self.fix or fix, site=self.site)


NOT_REACHED = Failure("this call stands in a branch that is not taken", None, ())

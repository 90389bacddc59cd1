"""One run of a chapter's Python: what its controls and figures have to do with the engine."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, ParamSpec, TypeVar

from .dials import Dial, Position

_P = ParamSpec("_P")
_R = TypeVar("_R")


class Run:
    """A run in plain Python, with each control standing at a given position."""

    def __init__(self, positions: Sequence[Position] = ()) -> None:
        self.positions = iter(positions)  # in the order that the controls are made
        self.registered: list[Any] = []
        self.rows: list[Mapping[str, Any]] = []

    def control(self, dial: Dial) -> Any:
        return dial.value_at(next(self.positions, dial.start))

    def announce(self, name: str) -> None:
        """Told of each call that makes a control or something to show."""

    @contextmanager
    def current(self) -> Iterator[None]:
        _runs.append(self)
        try:
            yield
        finally:
            _runs.pop()


_runs: list[Run] = []


def current_run() -> Run | None:
    return _runs[-1] if _runs else None


def active() -> bool:
    """Whether a chapter is running, as opposed to a notebook or a test."""
    return bool(_runs)


def register(item: Any) -> int:
    """A number for the item that is the same in every run of the chapter."""
    _runs[-1].registered.append(item)
    return len(_runs[-1].registered) - 1


def registered(number: int) -> Any:
    return _runs[-1].registered[number]


DIRECT: dict[Callable[..., Any], bool] = {}  # and whether each makes a control


def direct(function: Callable[_P, _R]) -> Callable[_P, _R]:
    """Mark a function that takes live values as they are, and is neither traced nor precomputed."""
    DIRECT[function] = False
    return function


def makes_control(function: Callable[_P, _R]) -> Callable[_P, _R]:
    DIRECT[function] = True
    return function

"""One run of a chapter's Python: what its controls and figures have to do with the engine."""

import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from types import FrameType
from typing import Any, ParamSpec, TypeVar

from .control import Control
from .errors import Site

_P = ParamSpec("_P")
_R = TypeVar("_R")


@dataclass(frozen=True, eq=False)
class Output:
    """An entry in the log of what a run shows."""

    item: Any
    when: Any = True  # live, if it was made under a branch that follows a control
    site: Site = ()  # known only while tracing


class Run:
    """A run in plain Python, with the controls at given values."""

    def __init__(self, values: Mapping[int, Any] | None = None) -> None:
        self.values = values or {}  # by the order in which the controls are made; the rest stand at their start
        self.controls_made = 0
        self.registered: list[Any] = []
        self.outputs: list[Output] = []
        self.retained: list[Any] = []  # what calls have kept for later. Like a variable, it is data if they used data

    def output(self, item: Any) -> None:
        self.outputs.append(Output(item))

    def control(self, control: Control) -> Any:
        self.controls_made += 1
        return self.values.get(self.controls_made - 1, control.value_at(control.start))

    def caller(self, chapter: str) -> tuple[dict[str, Any], int]:
        """The names that the code which called into explorable can see, and the chapter's line that led there."""
        frames = list(python_frames())
        scope = next(frame for frame in frames if not is_machinery(frame))
        line = next((frame.f_lineno for frame in frames if frame.f_code.co_filename == chapter), 0)
        return {**scope.f_globals, **scope.f_locals}, line

    @contextmanager
    def current(self) -> Iterator[None]:
        _runs.append(self)
        try:
            yield
        finally:
            _runs.pop()


def python_frames() -> Iterator[FrameType]:
    frame: FrameType | None = sys._getframe(1)
    while frame:
        yield frame
        frame = frame.f_back


def is_machinery(frame: FrameType) -> bool:
    return str(frame.f_globals.get("__name__")).startswith(
        ("explorable.engine", "explorable.displays", "explorable.scenario", "explorable.jupyter")
    )


_runs: list[Run] = []


def current_run() -> Run | None:
    return _runs[-1] if _runs else None


def active() -> bool:
    """Whether a chapter is running, as opposed to a notebook or a test."""
    return bool(_runs)


def register(item: Any) -> int:
    """A number that stands for the item during this run."""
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

"""One call of matplotlib's, and the pen that makes it on a sheet."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.projections import PolarAxes

from ..engine import (
    Branch,
    chosen,
    current_branch,
    holds_live,
    in_branch,
    is_live,
    node_of,
    possible_values,
    settled,
    undecided,
)
from .scene import Unfollowable
from .sheet import Sheet
from .stand_ins import example_of, from_table

FOLLOWED_AXES = (Axes, PolarAxes)
TEXTS = ("label", "text", "title", "xlabel", "ylabel")
COLORS = ("color", "c", "colors", "facecolor", "facecolors", "fc", "edgecolor", "edgecolors", "ec", "ecolor")
COLORS += ("markerfacecolor", "mfc", "markeredgecolor", "mec")  # type: ignore[assignment]
NUMBERS = ("alpha", "linewidth", "linewidths", "lw", "elinewidth", "markersize", "ms", "markeredgewidth", "mew")
NUMBERS += ("fontsize", "rotation", "zorder")  # type: ignore[assignment]


class Undecided(BaseException):
    """What a call does depends on this live value, in a way that the page cannot follow. It needs a figure for each."""

    def __init__(self, value: Any) -> None:
        self.value = value


@cache
def _positional_names(function: Any) -> list[str]:
    parameters = inspect.signature(function).parameters.values()
    return [each.name for each in parameters if each.kind in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD)]


class PlotCall:
    """Its arguments can be read and replaced by name, however they were given."""

    def __init__(self, function: Any, args: Any, kwargs: Mapping[str, Any]) -> None:
        self.function, self.args, self.kwargs = function, list(args), dict(kwargs)
        self.name: str = getattr(function, "__name__", type(function).__name__)
        self.owner: Any = getattr(function, "__self__", None)
        self.is_pyplots = getattr(function, "__module__", None) == plt.__name__

    @property
    def axes(self) -> Any:
        return plt.gca() if self.is_pyplots else self.owner

    def _index(self, name: str) -> int | None:
        names = _positional_names(getattr(self.function, "__func__", self.function))[self.owner is not None :]
        return names.index(name) if name in names[: len(self.args)] else None

    def get(self, name: str, default: Any = None) -> Any:
        index = self._index(name)
        value = self.kwargs.get(name) if index is None else self.args[index]
        return default if value is None else value

    def set(self, **values: Any) -> None:
        for name, value in values.items():
            if (index := self._index(name)) is None:
                self.kwargs[name] = value
            else:
                self.args[index] = value

    def change(self, convert: Callable[[Any], Any], *names: str) -> None:
        self.set(**{name: convert(self.get(name)) for name in names if holds_live(self.get(name))})

    @property
    def has_live(self) -> bool:
        return any(map(holds_live, (*self.args, *self.kwargs.values())))


@dataclass
class Pen:
    """Makes calls with stand-ins for their live values, in the branch that the tracer is in.

    While the chapter is traced, every branch draws on one sheet, and what cannot be followed is noted and guessed. In a
    replay, `known` is the branch that the figure is for, and nothing is guessed.
    """

    sheet: Sheet = field(default_factory=Sheet)
    is_replay: bool = False
    known: Branch = None
    decided: Mapping[Any, Any] = field(default_factory=dict)  # by node
    is_exact: bool = True  # whether the last call did to the sheet what it does at every position

    @property
    def is_conditional(self) -> bool:
        return bool(undecided(current_branch(), self.known))

    def depend_on(self, branch: Branch) -> None:
        """The sheet cannot hold what the call does both where the branch is taken and where it is not."""
        if arms := undecided(branch, self.known):
            self.is_exact = False
            if self.is_replay:
                raise Undecided(arms[0])

    def fixed(self, value: Any) -> Any:
        """For an argument that the page cannot follow."""
        if type(value) is dict:
            return {key: self.fixed(item) for key, item in value.items()}
        if type(value) in (list, tuple) and holds_live(value):
            return type(value)(map(self.fixed, value))
        if not is_live(value):
            return value
        self.is_exact = False
        if not self.is_replay:
            return example_of(value)
        if node_of(value) not in self.decided:
            self.depend_on(current_branch())
            raise Undecided(value)
        return self.decided[node_of(value)]

    def with_decided(self, value: Any) -> Any:
        if type(value) in (list, tuple) and holds_live(value):
            return type(value)(map(self.with_decided, value))
        return self.decided.get(node_of(value), value) if is_live(value) else value

    def make(self, made: PlotCall) -> Any:
        return made.function(*map(self.fixed, made.args), **self.fixed(made.kwargs))

    def styled(self, made: PlotCall) -> Any:
        """Make a call that keeps its labels, colours and widths as they are given."""
        stand_ins = self.sheet.stand_ins
        made.change(self._label, *TEXTS)
        made.change(stand_ins.color, *COLORS)
        made.change(stand_ins.array, *NUMBERS)
        for name in ("arrowprops", "bbox", "fontdict"):
            if holds_live(options := made.get(name)):
                made.set(**{name: self.styled(PlotCall(_keywords, (), options))})
        return self.make(made)

    def _label(self, text: Any) -> Any:
        """A label decides whether its artist is in the legend."""
        texts = possible_values(text) if is_live(text) else None
        is_switch = any(each is None or each == "" or str(each).startswith("_") for each in texts or ())
        return self.fixed(text) if is_switch and len(texts or ()) <= 4 else self.sheet.stand_ins.texts(text)

    @contextmanager
    def adding(self, made: PlotCall, is_placed: bool | None = None) -> Iterator[Any]:
        """Around a call that only adds artists to its axes, which this gives. They belong to the current branch."""
        is_moved = bool(self.sheet.matrices) and "transform" in made.kwargs
        is_placed = made.has_live or is_moved if is_placed is None else is_placed
        axes = self.axes_of(made)
        if type(axes) not in FOLLOWED_AXES:
            raise Unfollowable(f"the page cannot draw {getattr(axes, 'name', 'such')} axes")
        count = len(axes._children)
        with ExitStack() as stack:
            for cycle in (axes._get_lines._prop_cycle, axes._get_patches_for_fill._prop_cycle):
                stack.enter_context(self._cycling(cycle))
            yield axes
        for artist in axes._children[count:]:
            self.sheet.branches[artist] = current_branch()
            if is_placed or self.is_conditional:
                self.sheet.scaled.add(artist)

    def axes_of(self, made: PlotCall) -> Any:
        """pyplot makes a figure if it has none. In a branch, that is shown only where something is drawn on it."""
        is_new = made.is_pyplots and not plt.get_fignums()
        axes = made.axes
        if is_new or axes.figure in self.sheet.implicit:
            self.sheet.implicit.setdefault(axes.figure, []).append(current_branch())
        return axes

    @contextmanager
    def _cycling(self, cycle: Any) -> Iterator[None]:
        """Which colour comes next depends on how many were taken by branches that ran."""
        first, colors, branch = cycle._idx, cycle._cycler_items, current_branch()
        if cycle in self.sheet.skipped:
            cycle._cycler_items = _ShiftedColors(colors, self.sheet, self.sheet.skipped[cycle])
        try:
            yield
        finally:
            cycle._cycler_items = colors
        if self.is_conditional and (count := (cycle._idx - first) % len(colors)):
            if set(colors[0]) != {"color"}:
                self.depend_on(branch)
            with in_branch(self.known):
                self.sheet.skipped[cycle] = self.sheet.skipped.get(cycle, 0) + chosen(branch, 0, count)


Handler = Callable[[Pen, PlotCall], Any]


def _keywords(**given: Any) -> dict[str, Any]:
    return given


class _ShiftedColors(list[dict[str, Any]]):
    def __init__(self, items: list[dict[str, Any]], sheet: Sheet, skipped: Any) -> None:
        super().__init__(items)
        self._sheet, self._given = sheet, skipped

    @cached_property
    def _skipped(self) -> Any:
        return settled(self._given)

    def __getitem__(self, index: Any) -> Any:
        index = (index - self._skipped) % len(self)
        if not is_live(index):
            return super().__getitem__(index)
        table = to_rgba_array([item["color"] for item in self])
        return {"color": self._sheet.stand_ins.of_channels(from_table(table, index))}

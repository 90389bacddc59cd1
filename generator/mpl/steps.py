"""The calls that drew a live figure, kept so that they can be made again on a new one.

Arguments are pickled, with holes for live values, and with references to those of matplotlib's objects that an earlier
step gave. A figure that was begun before its first live call comes in whole, as a step of its own.
"""

import io
import pickle
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from operator import getitem
from typing import Any

import cloudpickle
import matplotlib
import matplotlib.pyplot as plt
import numpy as np
from matplotlib._pylab_helpers import Gcf
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.colorbar import Colorbar
from matplotlib.colors import Normalize
from matplotlib.container import Container
from matplotlib.figure import Figure
from matplotlib.gridspec import GridSpecBase
from matplotlib.spines import Spines
from matplotlib.transforms import Transform

from ..engine import Branch, Site, current_branch, is_live, kept, undecided
from .calls import PlotCall
from .libraries import plot_frame
from .scene import Unfollowable

_SHARED = (Artist, Transform, Container, Normalize, Spines, GridSpecBase, Colorbar, FigureCanvasBase)

# A step's number, and the way to an object from its result, its arguments or the figure that it left current.
Reference = tuple[int, tuple[Any, ...]]


@dataclass(frozen=True)
class FrozenCall:
    number: int
    pickled: bytes  # the function or its owner and name, and the arguments; or some whole figures
    settings: dict[str, Any]  # rcParams
    is_a_call: bool = True


@dataclass(eq=False)
class Step:
    frozen: FrozenCall
    holes: list[Any]
    branch: Branch
    name: str
    site: Site
    needs: set[int] = field(default_factory=set)  # the steps that it refers to
    is_exact: bool = True
    obstacle: str = ""  # why it cannot be made again


def open_figures() -> list[Any]:
    """The current one last."""
    return [manager.canvas.figure for manager in Gcf.get_all_fig_managers()]


class StepLog:
    def __init__(self) -> None:
        self.steps: list[Step] = []
        self._references: dict[int, tuple[Any, list[Reference]]] = {}  # by id

    def knows(self, item: Any) -> bool:
        return id(item) in self._references

    def references(self, item: Any) -> tuple[Reference, ...]:
        """The latest first, as far as one from a step that is sure to have been made."""
        found = []
        for reference in reversed(self._references[id(item)][1]):
            found.append(reference)
            if undecided(self.steps[reference[0]].branch, current_branch()) == []:
                break
        return tuple(found)

    def adopt(self, figures: Sequence[Any], site: Site) -> Step:
        return self._add(figures, "figure", site, None, is_a_call=False)

    def record(self, made: PlotCall, site: Site) -> Step:
        is_method = made.owner is not None and not isinstance(made.owner, type(np))
        target = (made.owner, made.name) if is_method else made.function
        name = ".".join(made.args[1]) if made.function is plot_frame else made.name
        return self._add((target, made.args, made.kwargs), name, site, current_branch())

    def _add(self, contents: Any, name: str, site: Site, branch: Branch, is_a_call: bool = True) -> Step:
        settings = {key: value for key, value in dict.items(matplotlib.rcParams) if key != "backend"}
        settings = last if self.steps and (last := self.steps[-1].frozen.settings) == settings else settings
        freezer, obstacle = _StepWriter(file := io.BytesIO(), self), ""
        try:
            freezer.dump(contents)
        except (pickle.PicklingError, TypeError, AttributeError) as error:
            obstacle = f"it is given something that cannot be copied ({error})"
        frozen = FrozenCall(len(self.steps), file.getvalue(), settings, is_a_call)
        self.steps.append(step := Step(frozen, freezer.holes, branch, name, site, freezer.needs, obstacle=obstacle))
        for index, item in freezer.memo.copy().values():
            if isinstance(item, _SHARED):
                self._note(item, (frozen.number, ("given", index)))
                if is_a_call and isinstance(item, Figure):
                    step.obstacle = "it is given a part of a figure that was taken from it unseen"
        return step

    def note_result(self, step: Step, result: Any) -> None:
        number = step.frozen.number
        self._register(result, (number, ("result",)), again=True)
        if Gcf.figs:
            self._register(plt.gcf(), (number, ("current",)))
            self._register(plt.gcf().axes, (number, ("current", ".axes")))

    def _register(self, item: Any, reference: Reference, again: bool = False) -> None:
        number, way = reference
        if is_live(item):
            return
        is_new = not self.knows(item)
        if isinstance(item, _SHARED) or hasattr(item, "figure") or hasattr(item, "get_figure"):
            if not (is_new or again):
                return
            self._note(item, reference)
        parts: Any = ()
        if isinstance(item, Mapping):
            parts = item.items()
        elif isinstance(item, np.ndarray):
            parts = np.ndenumerate(item) if item.dtype == object else ()
        elif isinstance(item, list | tuple | Axes.ArtistList):
            parts = enumerate(item)
        for key, part in parts:
            self._register(part, (number, (*way, key)), again)
        names = ("figure", "transData", "transAxes", "spines", "xaxis", "yaxis") if isinstance(item, Axes) else ()
        for name in (*names, *(("axes",) if isinstance(item, Artist) else ())) if is_new else ():
            self._register(getattr(item, name), (number, (*way, f".{name}")))

    def _note(self, item: Any, reference: Reference) -> None:
        self._references.setdefault(id(item), (item, []))[1].append(reference)


class _StepWriter(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, file: io.BytesIO, recorder: StepLog) -> None:
        super().__init__(file)
        self.recorder = recorder
        self.holes: list[Any] = []
        self.needs: set[int] = set()

    def persistent_id(self, item: Any) -> Any:
        if is_live(value := kept(item)):
            self.holes.append(value)
            return len(self.holes) - 1
        if not self.recorder.knows(item):
            return None
        references = self.recorder.references(item)
        self.needs.update(number for number, _ in references)
        return references


class Replay:
    """The objects that some steps give when they are made again."""

    def __init__(self) -> None:
        self._roots: dict[int, dict[str, Any]] = {}

    def find(self, references: Sequence[Reference]) -> Any:
        for number, (root, *way) in (each for each in references if each[0] in self._roots):
            item = self._roots[number][root]
            for key in way:
                is_attribute = isinstance(key, str) and key.startswith(".")
                item = getattr(item, key[1:]) if is_attribute else getitem(item, key)
            return item
        raise Unfollowable("it uses an artist that is made only at some positions")

    def make(self, frozen: FrozenCall, holes: Sequence[Any], apply: Callable[[PlotCall], Any]) -> Any:
        dict.update(matplotlib.rcParams, frozen.settings)
        thawer = _StepReader(
            io.BytesIO(frozen.pickled), lambda key: holes[key] if isinstance(key, int) else self.find(key)
        )
        result = contents = thawer.load()
        if frozen.is_a_call:
            target, args, kwargs = contents
            result = apply(PlotCall(getattr(*target) if type(target) is tuple else target, args, kwargs))
        current = plt.gcf() if Gcf.figs else None
        self._roots[frozen.number] = {"given": thawer.memo.copy(), "result": result, "current": current}
        return result


class _StepReader(pickle.Unpickler):
    def __init__(self, file: io.BytesIO, find: Callable[[Any], Any]) -> None:
        super().__init__(file)
        self._find = find

    def persistent_load(self, key: Any) -> Any:
        return self._find(key)


def figures_in(values: Any) -> Iterator[Any]:
    """Those that the values belong to."""
    for value in values:
        if isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.dtype == object):
            yield from figures_in(np.ravel(value) if isinstance(value, np.ndarray) else value)
        elif isinstance(value, Spines):
            yield from figures_in(value.values())
        elif type(value).__module__.startswith(("matplotlib", "mpl_toolkits", "seaborn")):
            figure = getattr(value, "figure", None) or getattr(getattr(value, "ax", None), "figure", None)
            yield from [figure] if isinstance(figure, Figure) else []

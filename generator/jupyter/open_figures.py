"""Figures that outlive their cell, and that handlers change in place.

Going back to an earlier moment does not put a figure back, so a trial or a stored state would leave its marks.
"""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from types import FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from .. import mpl
from ..engine import Saved
from .session import Handler, Session

_OWN_MODULES = ("matplotlib", "mpl_toolkits")


class FigureState:
    """Every part of a figure as it is now."""

    def __init__(self, figure: Any) -> None:
        self.figure = figure
        self._saved = list(map(Saved, _parts(figure)))

    @property
    def has_changed(self) -> bool:
        return any(saved.changed() for saved in self._saved)

    def restore(self) -> None:
        for saved in self._saved:
            saved.restore()

    def picture(self) -> Any:
        return mpl.pictured(mpl.Scene(figure=(self.figure, dict.copy(sys.modules["matplotlib"].rcParams))))


def _parts(figure: Any) -> Iterator[Any]:
    seen, pending = set(), [figure]
    while pending:
        if id(item := pending.pop()) in seen or isinstance(item, type | ModuleType | FunctionType | MethodType):
            continue
        seen.add(id(item))
        if type(item) is tuple:
            pending += item
        elif type(item) in (list, dict) or (type(item) is np.ndarray and item.flags.writeable):
            yield item
            pending += item.values() if type(item) is dict else item if type(item) is list else ()
        elif (
            type(item).__module__.startswith(_OWN_MODULES)
            and hasattr(item, "__dict__")
            and not isinstance(item, dict | list)
        ):
            yield vars(item)
            pending += vars(item).values()


def figure_states(session: Session, handlers: Iterable[Handler]) -> list[FigureState]:
    """Of the figures that these can change."""
    artists = [item for handler in handlers for item in handler.objects if mpl.is_artist(item) or _is_figure(item)]
    figures = [getattr(artist, "figure", None) for artist in artists]
    if session.keeps_figures:
        figures += [handler.moment.figure for handler in handlers if handler.moment]
    return [FigureState(figure) for figure in dict.fromkeys(figures) if _is_figure(figure)]


def _is_figure(item: Any) -> bool:
    return "matplotlib.figure" in sys.modules and isinstance(item, sys.modules["matplotlib.figure"].Figure)


@contextmanager
def figures_restored(session: Session, states: Sequence[FigureState]) -> Iterator[None]:
    """Those that are made meanwhile are closed."""
    pyplot = sys.modules.get("matplotlib.pyplot") if session.keeps_figures else None
    before = pyplot.get_fignums() if pyplot else []
    try:
        yield
    finally:
        for state in states:
            state.restore()
        for number in set(pyplot.get_fignums()) - set(before) if pyplot else ():
            sys.modules["matplotlib.pyplot"].close(number)

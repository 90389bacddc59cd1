"""Giving each run a pyplot of its own, which opens no window. Nothing here imports matplotlib before a chapter does."""

import sys
from collections import OrderedDict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import wraps
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

PYPLOT = "matplotlib.pyplot"

shows: list[Callable[[Any], None]] = []  # the last is what `show` does, given a figure or None


@contextmanager
def isolated(show: Callable[[Any], None] = lambda figure: None) -> Iterator[None]:
    """No figure is open and the settings are matplotlib's own. Those of an outer run come back afterwards."""
    if _ImportHook not in sys.meta_path:
        sys.meta_path.insert(0, _ImportHook)
        if PYPLOT in sys.modules:
            _prepare(sys.modules[PYPLOT])
    outer = _exchange(None)
    shows.append(show)
    try:
        yield
    finally:
        shows.pop()
        _exchange(outer)


def _exchange(state: Any) -> Any:
    """Put the open figures and the settings in place, or with None the usual ones. Gives those that were there."""
    if (matplotlib := sys.modules.get("matplotlib")) is None:
        return None
    from matplotlib._pylab_helpers import Gcf

    colors = matplotlib.colors.get_named_colors_mapping()
    before = Gcf.figs, dict.copy(matplotlib.rcParams), {letter: colors[letter] for letter in "bgrcmyk"}
    Gcf.figs, settings, letters = state or (
        OrderedDict(),
        dict.copy(matplotlib.rcParamsDefault),
        matplotlib._color_data.BASE_COLORS,
    )
    dict.update(matplotlib.rcParams, settings, backend="agg")
    for letter, color in letters.items():  # which seaborn changes
        colors[letter] = color
    return before


class _ImportHook:
    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None = None, target: object = None) -> ModuleSpec | None:
        if name not in _ON_IMPORT:
            return None
        spec = PathFinder.find_spec(name, path)
        if spec is None or spec.loader is None:
            return None
        load = spec.loader.exec_module

        def load_and_prepare(module: ModuleType) -> None:
            load(module)
            _ON_IMPORT[name](module)

        spec.loader.exec_module = load_and_prepare  # type: ignore[method-assign]
        return spec


def _prepare(pyplot: Any) -> None:
    """Outside a run, all of these do what they did."""
    show, show_figure, switch = pyplot.show, pyplot.Figure.show, pyplot.switch_backend

    @wraps(show)
    def show_all(*args: Any, **kwargs: Any) -> None:
        shows[-1](None) if shows else show(*args, **kwargs)

    @wraps(show_figure)
    def show_one(figure: Any, *args: Any, **kwargs: Any) -> None:
        shows[-1](figure) if shows else show_figure(figure, *args, **kwargs)

    @wraps(switch)
    def stay_with_agg(backend: Any) -> None:
        switch("agg" if shows else backend)

    pyplot.show, pyplot.Figure.show, pyplot.switch_backend = show_all, show_one, stay_with_agg


def _seed_bootstraps(algorithms: Any) -> None:
    """seaborn's error bars and bands are drawn at random, and would differ from one run to the next."""
    bootstrap = algorithms.bootstrap

    @wraps(bootstrap)
    def seeded(*args: Any, seed: Any = None, **kwargs: Any) -> Any:
        return bootstrap(*args, seed=0 if seed is None and shows else seed, **kwargs)

    algorithms.bootstrap = seeded


_ON_IMPORT: dict[str, Callable[[ModuleType], Any]] = {
    "matplotlib": lambda module: _exchange(None),
    PYPLOT: _prepare,
    "seaborn.algorithms": _seed_bootstraps,
}

"""Which of Python's objects draw with matplotlib. This imports none of them."""

import sys
from collections.abc import Collection, Iterator
from functools import cache
from types import FunctionType, MethodType, ModuleType
from typing import Any

from .backend import PYPLOT

_DRAWING_MODULES = (PYPLOT, "pylab", "seaborn", "pandas.plotting", "networkx.drawing.nx_pylab", "mpl_toolkits")
_DRAWING_MODULES += ("matplotlib.artist", "matplotlib.spines")  # type: ignore[assignment]
# Functions of those modules that change settings or give colours, and touch no figure.
_NOT_DRAWING = {
    "rc",
    "rc_context",
    "rcdefaults",
    "xkcd",
    "get_cmap",
    "imread",
    "imsave",
    "ion",
    "ioff",
    "switch_backend",
}
_NOT_DRAWING |= {"set", "set_theme", "set_style", "set_context", "set_palette", "axes_style", "plotting_context"}
_NOT_DRAWING |= {"load_dataset", "set_color_codes", "reset_defaults", "get_backend", "isinteractive"}
_PARTS = {"Artist", "Container", "Colorbar", "Spines", "SpinesProxy", "FigureCanvasBase", "ArtistList", "GridSpec"}
_PARTS |= {"Affine2D", "PlotAccessor", "_BaseGrid"}
FRAME_METHODS = ("plot", "hist", "boxplot")


class FramePlot:
    """A live DataFrame's `plot`, or a method of that."""

    def __init__(self, frame: Any, *names: str) -> None:
        self.frame, self.names = frame, names

    def __getattr__(self, name: str) -> "FramePlot":
        if name.startswith("_"):
            raise AttributeError(name)
        return FramePlot(self.frame, *self.names, name)


def plot_frame(frame: Any, names: tuple[str, ...], /, *args: Any, **kwargs: Any) -> Any:
    for name in names:
        frame = getattr(frame, name)
    return frame(*args, **kwargs)


def draws(item: Any) -> bool:
    if type(item) is FunctionType:
        name, module = item.__name__, item.__module__ or ""
        return module.startswith(_DRAWING_MODULES) and name not in _NOT_DRAWING and not name.endswith("palette")
    if type(item) is MethodType:
        return draws(item.__self__) or draws(item.__func__)
    if type(item) is ModuleType:
        return item.__name__ in (PYPLOT, "pylab", "seaborn")
    return _is_part(item if isinstance(item, type) else type(item))


@cache
def _is_part(kind: type) -> bool:
    libraries = ("matplotlib", "seaborn", "pandas.plotting")
    return kind is FramePlot or any(
        base.__name__ in _PARTS and str(base.__module__).startswith(libraries) for base in kind.__mro__
    )


def named(value: Any, attributes: Collection[str]) -> Iterator[Any]:
    """What draws, of all that code with these attributes may take from a module."""
    pending, seen = [value], set()
    while pending:
        if (module := pending.pop()) not in seen:
            seen.add(module)
            found = [vars(module)[name] for name in vars(module).keys() & attributes]
            pending += [each for each in found if type(each) is ModuleType]
            yield from (each for each in found if type(each) is not ModuleType and draws(each))


def may_draw(attributes: Collection[str]) -> bool:
    """Whether code with these attributes imports pyplot itself, or may call a DataFrame's `plot`."""
    return "pyplot" in attributes or ("plot" in attributes and "pandas" in sys.modules)

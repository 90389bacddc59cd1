"""What a run of a chapter asks of matplotlib. The rest of the package is imported only once a chapter has pyplot."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any

from ..displays import FigureRequest
from ..engine import (
    Canvas,
    When,
    alternatives,
    condition,
    current_branch,
    holds_live,
    is_live,
    is_plain_run,
    output,
    tracing,
)
from . import backend, libraries
from .scene import Bitmap, Scene

if TYPE_CHECKING:
    from .session import FigureSession

_sessions: list["FigureSession | None"] = []  # the last is the current run's


def _session() -> "FigureSession":
    if _sessions[-1] is None:
        _sessions[-1] = import_module(".session", __package__).FigureSession()
    return _sessions[-1]  # type: ignore[return-value]


@contextmanager
def isolated() -> Iterator[None]:
    """A run with figures and settings of its own, in which `show` puts figures among the outputs."""
    _sessions.append(None)
    try:
        with backend.isolated(_show):
            yield
    finally:
        _sessions.pop()


def _show(figure: Any) -> None:
    if not tracing() and not is_plain_run():
        return
    _output(_session().show() if figure is None else _session().display(figure))


def _output(shown: Sequence[When]) -> None:
    for item in shown:
        for scene in alternatives(item):
            output(scene)


def flush_figures() -> None:
    """What a notebook does after a cell or a callback: show the open figures, and close them."""
    if backend.PYPLOT in sys.modules:
        _show(None)


def keep_open() -> None:
    """From now on a figure is shown once, with all that is done to it later, as by `%matplotlib widget`."""
    _session().keeps_open = True


def display(value: Any) -> bool:
    """Show the value if it is a figure. Returns whether it is."""
    is_figure = _is_figure(value)
    if is_figure:
        _show(value.figure)
    return is_figure


def _is_figure(value: Any) -> bool:
    return (
        not is_live(value)
        and any(base.__name__ in ("Figure", "_BaseGrid") for base in type(value).__mro__)
        and libraries.draws(value)
    )


def is_artist(value: Any) -> bool:
    """Whether this is only what a call that draws happens to return."""
    if type(value) in (list, tuple) or getattr(type(value), "__name__", "") in ("silent_list",):
        return any(map(is_artist, value))
    if type(value) is dict:
        return any(map(is_artist, value.values()))
    if type(value).__name__ == "ndarray":
        return value.dtype == object and any(map(is_artist, value.flat))
    return not is_live(value) and not callable(value) and libraries.draws(value) and not _is_figure(value)


def with_scenes(value: Any) -> Any:
    """A block's last value, with what is shown for each figure in it. An artist stands for its figure."""
    if backend.PYPLOT not in sys.modules or not _holds_figure(value):
        return value
    shown: list[Any] = []
    for case in alternatives(value):
        if isinstance(case, FigureRequest) and _holds_figure(case):
            items = [When(each.condition, replace(case, chart=each.item)) for each in _scenes(case.chart)]
            shown.append(When(condition(), items))
        elif _is_figure(case) or is_artist(case):
            shown.append(When(condition(), _scenes(case)))
        else:
            shown.append(When(condition(), list(map(with_scenes, case)) if type(case) in (list, tuple) else case))
    return shown


def _holds_figure(value: Any) -> bool:
    if is_live(value):
        return value._cases is not None and any(map(_holds_figure, value._cases.values))
    if isinstance(value, FigureRequest):
        return _holds_figure(value.chart)
    return any(map(_holds_figure, value)) if type(value) in (list, tuple) else _is_figure(value) or is_artist(value)


def _scenes(value: Any) -> list[When]:
    """The figure is closed, so that pyplot draws the next block on a new one."""
    figures = dict.fromkeys(import_module(".steps", __package__).figures_in([value]))
    shown = [item for figure in figures for item in _session().scenes(figure)]
    for figure in figures:
        _session().close(figure)
    return shown


def pictured(scene: Any) -> Bitmap | None:
    """A figure of a plain run, as matplotlib draws it. None for anything else that a run shows."""
    if not isinstance(scene, Scene):
        return None
    import matplotlib

    figure, settings = scene.figure
    with matplotlib.rc_context():
        dict.update(matplotlib.rcParams, settings)
        picture: Bitmap = import_module(".pictures", __package__).picture_of(figure)
    return picture


def framed(uri: Any, width: int, height: int) -> Scene:
    """A figure that shows a picture, whose address may be live."""
    return Scene(picture=Bitmap(uri, width, height))


def _takes(function: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> bool:
    if "matplotlib" not in sys.modules and type(function) is not libraries.FramePlot and not libraries.draws(function):
        return False
    given = [*args, *kwargs.values()]
    if _is_color_map(function):
        return holds_live(args[:1]) and "bytes" not in kwargs
    if _is_linear_norm(function):
        return holds_live(args) and len(given) == 1
    if function is getattr or function is setattr:
        if not libraries.draws(args[0]) or isinstance(args[0], type | ModuleType | libraries.FramePlot):
            return False
        if function is getattr:
            return _is_live(args[0]) and not callable(getattr(type(args[0]), args[1], None))
    elif not (libraries.draws(function) or _is_given_axes(function, given)) or _name(function) == "show":
        return False
    is_live_call = type(function) is libraries.FramePlot or any(map(holds_live, given))
    return bool(is_live_call or current_branch() or any(map(_is_live, (getattr(function, "__self__", None), *given))))


def _name(function: Any) -> str:
    return getattr(function, "__name__", "")


def _is_color_map(function: Any) -> bool:
    return any(base.__name__ == "Colormap" for base in type(function).__mro__)


def _is_linear_norm(function: Any) -> bool:
    is_norm = (type(function).__module__, type(function).__name__) == ("matplotlib.colors", "Normalize")
    return is_norm and function.scaled() and function.vmin < function.vmax and not function.clip


def _draw(function: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
    if _is_linear_norm(function):
        return (import_module(".stand_ins", __package__).floats(args[0]) - function.vmin) / (
            function.vmax - function.vmin
        )
    if _is_color_map(function):
        return import_module(".colors", __package__).mapped(function, *args, **kwargs)
    if type(function) is libraries.FramePlot:
        function, args = libraries.plot_frame, [function.frame, function.names, *args]
    return _session().draw(function, args, kwargs)


def _is_given_axes(function: Any, given: Sequence[Any]) -> bool:
    """A library that we know nothing of may draw on them."""
    module = str(getattr(function, "__module__", None) or "builtins").partition(".")[0]
    is_foreign = module not in sys.stdlib_module_names and module not in ("numpy", "explorable", "__main__")
    return is_foreign and any(not is_live(each) and libraries.draws(each) for each in given)


def _is_live(item: Any) -> bool:
    return bool(_sessions and _sessions[-1] and not is_live(item) and _sessions[-1].is_live(item))


def _method(example: Any, owner: Any, name: str) -> Any:
    is_plot = name in libraries.FRAME_METHODS and type(example).__name__ in ("DataFrame", "Series")
    return libraries.FramePlot(owner, name) if is_plot else None


CANVAS = Canvas(libraries.draws, libraries.named, libraries.may_draw, _is_live, _takes, _draw, _method)

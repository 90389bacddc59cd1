"""Stands in for `matplotlib.widgets`. Its sliders, menus and buttons leave the figure, and become widgets beside it."""

from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np

from ..engine import Display, output
from . import kinds
from .items import Remark
from .session import Handler, session, session_of
from .widget import ValueWidget, handle

__all__ = ["Button", "RadioButtons", "Slider"]

_FINE_STEPS = 200  # across a slider that has no step
_DEAD = Remark(
    "this widget of matplotlib's is only a picture",
    "use its `Slider`, `RadioButtons` or `Button` after `%matplotlib widget`, or one of ipywidgets'",
    "widget_fixed",
)


class _Looks(Display):
    """Takes any call that would style a widget's artists."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self

    def __call__(self, *_: Any, **__: Any) -> Any:
        return self


class _InFigure(ValueWidget):
    ax = poly = vline = hline = track = valtext = _Looks()

    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        """A figure that was closed with its cell cannot change, in Jupyter either."""
        is_closed = (args or kwargs) and not getattr(session(), "keeps_figures", False)
        return _dead(cls.__name__, *args, **kwargs) if is_closed else super().__new__(cls)

    def _leave(self, axes: Any) -> None:
        axes.remove()
        self.show()

    def on_changed(self, func: Callable[[Any], Any]) -> None:
        if current := session_of(self):
            current.add(Handler("observe", func, [self], ["value"], lambda change: handle(func, change.new)))


class Slider(_InFigure, kinds.FloatSlider):
    def __init__(self, ax: Any, label: str, valmin: float, valmax: float, valinit: float = 0.5, **more: Any) -> None:
        step: Any = more.get("valstep") if more.get("valstep") is not None else _round_step(valmax - valmin)
        if np.ndim(step):
            if not np.allclose(np.diff(step, 2), 0):
                raise ValueError("a page needs the values of `valstep` to be evenly spaced")
            valmin, valmax, step = max(valmin, step[0]), min(valmax, step[-1]), step[1] - step[0]
        vars(self)["number"] = int if all(isinstance(each, int | np.integer) for each in (valmin, step)) else float
        super().__init__(valinit, valmin, valmax, step, description=label)
        vars(self).update(valinit=self.value, valmin=valmin, valmax=valmax, label=_Looks())
        self._leave(ax)

    @property
    def val(self) -> Any:
        return self.value

    def set_val(self, val: float) -> None:
        self.value = val

    def reset(self) -> None:
        self.value = self.valinit


class RadioButtons(_InFigure, kinds.RadioButtons):
    def __init__(self, ax: Any, labels: Sequence[str], active: int = 0, **_: Any) -> None:
        super().__init__(options=list(labels), index=active, description=ax.get_title())
        self._leave(ax)

    on_clicked = _InFigure.on_changed

    @property
    def value_selected(self) -> Any:
        return self.value

    def set_active(self, index: int) -> None:
        self.index = index


class Button(kinds.Button, _InFigure):
    def __init__(self, ax: Any, label: str, *_: Any, **__: Any) -> None:
        super().__init__(description=label, label=_Looks())
        self._leave(ax)

    def on_clicked(self, func: Callable[[Any], Any]) -> None:
        self.on_click(func)


def _round_step(span: float) -> float:
    return float(10 ** np.floor(np.log10(span / _FINE_STEPS)))


def _dead(name: str, /, *args: Any, **kwargs: Any) -> Any:
    output(_DEAD)
    return getattr(import_module("matplotlib.widgets"), name)(*args, **kwargs)


def __getattr__(name: str) -> Any:
    real = getattr(import_module("matplotlib.widgets"), name if not name.startswith("__") else "")
    return partial(_dead, name) if isinstance(real, type) else real

"""Markdown and numpy in, small offline pages with live figures out."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    import altair as alt
    import numpy as np

    from . import bayes, plot
    from .controls import choice, curve, matrix, outcomes, point, points, seeds, slider, toggle
    from .displays import audio, drag, expose, figure, guess, question, table
    from .figures.columns import columns

__all__ = [
    "alt",
    "audio",
    "bayes",
    "choice",
    "columns",
    "curve",
    "drag",
    "expose",
    "figure",
    "guess",
    "matrix",
    "np",
    "outcomes",
    "plot",
    "point",
    "points",
    "question",
    "seeds",
    "slider",
    "table",
    "toggle",
]

_MODULES = {"alt": "altair", "np": "numpy", "bayes": ".bayes", "plot": ".plot"}
_FUNCTIONS = {
    "columns": ".figures.columns",
    **dict.fromkeys(["choice", "curve", "outcomes", "seeds", "slider", "toggle"], ".controls"),
    **dict.fromkeys(["matrix", "point", "points"], ".controls"),
    **dict.fromkeys(["audio", "drag", "expose", "figure", "guess", "question", "table"], ".displays"),
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that a cached or prose-only build loads neither numpy nor Altair.
    if name in _MODULES:
        return import_module(_MODULES[name], __name__)
    if name in _FUNCTIONS:
        return getattr(import_module(_FUNCTIONS[name], __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

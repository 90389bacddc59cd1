"""The controls that a reader moves, with one class for each kind. Outside a build, each is just its starting value."""

from .arrays import curve, outcomes
from .listed import Format, choice, seeds, slider, toggle

__all__ = ["Format", "choice", "curve", "outcomes", "seeds", "slider", "toggle"]

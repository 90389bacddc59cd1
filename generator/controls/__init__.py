"""The controls that a reader moves, with one class for each kind. Outside a build, each is just its starting value."""

from .arrays import curve, outcomes
from .coordinates import matrix, point, points
from .listed import Format, choice, seeds, slider, toggle

__all__ = ["Format", "choice", "curve", "matrix", "outcomes", "point", "points", "seeds", "slider", "toggle"]

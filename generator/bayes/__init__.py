"""Bayesian inference in plain numpy and scipy, the same on a page's live values as in a notebook."""

from .conjugate import Beta, Gamma, Normal
from .formats import percent
from .grids import grid, grid2d, midpoints
from .hypotheses import bayes_factor, from_odds, odds, update, weigh, weigh_in_turn
from .sampling import metropolis, rejection
from .weighted import samples

__all__ = [
    "Beta",
    "Gamma",
    "Normal",
    "bayes_factor",
    "from_odds",
    "grid",
    "grid2d",
    "metropolis",
    "midpoints",
    "odds",
    "percent",
    "rejection",
    "samples",
    "update",
    "weigh",
    "weigh_in_turn",
]

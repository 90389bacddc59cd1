"""Bayesian inference in plain numpy and scipy, the same on a page's live values as in a notebook."""

from .conjugate import Beta, Gamma, Normal
from .formats import percent
from .grids import grid, grid2d, midpoints
from .hypotheses import bayes_factor, from_odds, odds, update, weigh, weigh_in_turn
from .lessons.clues import diagnostic_test, two_hypotheses
from .lessons.estimates import abc, coin, grid_model
from .lessons.tables import bayes_table, sequential
from .sampling import metropolis, rejection
from .weighted import samples

__all__ = [
    "Beta",
    "Gamma",
    "Normal",
    "abc",
    "bayes_factor",
    "bayes_table",
    "coin",
    "diagnostic_test",
    "from_odds",
    "grid",
    "grid2d",
    "grid_model",
    "metropolis",
    "midpoints",
    "odds",
    "percent",
    "rejection",
    "samples",
    "sequential",
    "two_hypotheses",
    "update",
    "weigh",
    "weigh_in_turn",
]

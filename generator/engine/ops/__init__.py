"""Operations: what the engine knows of each function, and how the page computes it from a few primitives.

Importing a module of recipes registers them.
"""

from . import (
    calculus,
    decompositions,
    densities,
    elementwise,
    filters,
    fourier,
    indexing,
    language,
    linear_systems,
    polynomials,
    reductions,
    shaping,
    text,
)

__all__ = [
    "calculus",
    "decompositions",
    "densities",
    "elementwise",
    "filters",
    "fourier",
    "indexing",
    "language",
    "linear_systems",
    "polynomials",
    "reductions",
    "shaping",
    "text",
]

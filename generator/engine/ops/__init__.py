"""Operations: what the engine knows of each function, and how the page computes it from a few primitives.

Importing a module of recipes registers them.
"""

from . import (
    arranging,
    calculus,
    decompositions,
    densities,
    elementwise,
    filters,
    fourier,
    frames,
    indexing,
    language,
    linear_systems,
    matrices,
    polynomials,
    records,
    reductions,
    shaping,
    text,
)

__all__ = [
    "arranging",
    "calculus",
    "decompositions",
    "densities",
    "elementwise",
    "filters",
    "fourier",
    "frames",
    "indexing",
    "language",
    "linear_systems",
    "matrices",
    "polynomials",
    "records",
    "reductions",
    "shaping",
    "text",
]

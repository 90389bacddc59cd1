"""Operations: what the engine knows of each function, and how the page computes it from a few primitives.

Importing a module of recipes registers them.
"""

from . import (
    arranging,
    calculus,
    decompositions,
    distances,
    distribution_methods,
    elementwise,
    filter_design,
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
    special,
    statistics,
    text,
    waveforms,
)

__all__ = [
    "arranging",
    "calculus",
    "decompositions",
    "distances",
    "distribution_methods",
    "elementwise",
    "filter_design",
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
    "special",
    "statistics",
    "text",
    "waveforms",
]

"""Operations: what the engine knows of each function, and how the page computes it from a few primitives.

Importing a module of recipes registers them.
"""

from . import calculus, densities, elementwise, indexing, language, linear_systems, reductions, shaping, text

__all__ = [
    "calculus",
    "densities",
    "elementwise",
    "indexing",
    "language",
    "linear_systems",
    "reductions",
    "shaping",
    "text",
]

"""Solvers, factorisations and samplers, in plain Python that the tracer follows as it does an author's.

Each stands for a function of numpy's or scipy's, which remains the reference: see `ops.registry.routine`.
"""

from . import (
    descent,
    gaussians,
    heaps,
    interpolation,
    mapping,
    minima,
    multistep,
    orthogonal,
    quadrature,
    random,
    random_choices,
    random_python,
    random_scipy,
    roots,
    runge_kutta,
    spectra,
    systems,
    trust_region,
)

__all__ = [
    "descent",
    "gaussians",
    "heaps",
    "interpolation",
    "mapping",
    "minima",
    "multistep",
    "orthogonal",
    "quadrature",
    "random",
    "random_choices",
    "random_python",
    "random_scipy",
    "roots",
    "runge_kutta",
    "spectra",
    "systems",
    "trust_region",
]

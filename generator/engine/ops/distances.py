"""Distances between the rows of matrices."""

from typing import Any

import numpy as np

from ..errors import require
from .linear_systems import approximate
from .reductions import max_, sum_
from .registry import once_imported, recipe
from .shaping import expand_dims
from .terms import assume, cast, flat, length, ndim, op

_METRICS = {
    "euclidean": lambda steps: np.sqrt(sum_(steps * steps, -1)),
    "sqeuclidean": lambda steps: sum_(steps * steps, -1),
    "cityblock": lambda steps: sum_(abs(steps), -1),
    "chebyshev": lambda steps: max_(abs(steps), -1),
}


def cdist(XA: Any, XB: Any, metric: str = "euclidean") -> Any:
    require(metric in _METRICS, f"the page does not have the metric {metric}")
    require(ndim(XA) == ndim(XB) == 2)
    assume(length(XA, 1) == length(XB, 1))
    return approximate(_METRICS[metric](expand_dims(cast(XA, "f"), 1) - cast(XB, "f")))


def pdist(X: Any, metric: str = "euclidean") -> Any:
    rows = op("arange", length(X))
    return flat(cdist(X, X, metric))[flat(expand_dims(rows, 1) < rows)]


@once_imported("scipy.spatial")
def _register(spatial: Any) -> None:
    recipe(spatial.distance.cdist)(cdist)
    recipe(spatial.distance.pdist)(pdist)
    recipe(spatial.distance_matrix)(lambda x, y: cdist(x, y))
    recipe(spatial.distance.euclidean, returns="python")(lambda u, v: cdist([u], [v])[0, 0])

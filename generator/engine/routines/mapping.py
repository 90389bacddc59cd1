"""Calling an author's function on each element of an array."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..ops.registry import routine


@routine(np.vectorize.__call__)
def vectorized(function: Callable[..., Any], *arguments: Any) -> Any:
    """As in numpy, an extra call on the first elements decides the type of all the results."""
    shape = np.shape(sum([np.zeros(np.shape(argument)) for argument in arguments]))
    columns = [np.ravel(np.broadcast_to(argument, shape)) for argument in arguments]
    first = function(*[column[0] for column in columns])
    results = np.zeros_like(np.broadcast_to(first, np.shape(columns[0])))
    for index in range(len(results)):
        results[index] = function(*[column[index] for column in columns])
    return np.reshape(results, shape)

"""The range of an array in one pass. A colour scale needs that of a whole image at every move."""

from typing import Any

import numpy as np

from .control_flow import for_loop
from .elementwise import where
from .registry import recipe
from .shaping import take
from .terms import cast, flat, length, op


def finite_extent(values: Any) -> Any:
    """The least and the greatest of the finite values, as an array. Both are zero if there are none."""
    values = np.asarray(values, float)
    finite = values[np.isfinite(values)]
    return np.array([finite.min(), finite.max()]) + 0.0 if finite.size else np.zeros(2)


@recipe(finite_extent)
def _finite_extent(values: Any) -> Any:
    items = flat(cast(values, "f"))

    def include(index: Any, least: Any, most: Any) -> Any:
        item = take(items, index, 0)
        return where((item < least) & (item > -np.inf), item, least), where((item > most) & (item < np.inf), item, most)

    least, most = for_loop(0, length(items), include, np.float64(np.inf), np.float64(-np.inf))
    return where(least <= most, op("stack", least, most), 0.0) + 0.0

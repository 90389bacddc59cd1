"""Probabilities as words on a page."""

import numpy as np

from .numerics import Numbers

IMPOSSIBLE = "undefined, because the data are impossible under this model"

_SMALLEST = 1e-6


def percent(probability: Numbers, decimals: int = 1, undefined: str = "undefined") -> str:
    """One probability as a percentage, which reads 0% or 100% only if it is exactly that.

    Within 1% of either end it keeps two significant digits of what is left: 0.004%, 99.996%.
    """
    gap = np.minimum(probability, 1 - probability)
    scale = 10.0 ** np.maximum(decimals, -1 - np.floor(np.log10(np.fmax(gap, _SMALLEST))))
    near_an_end = f"{np.rint(100 * probability * scale) / scale:.12g}%"
    beyond_digits = "<0.0001%" if probability < 0.5 else ">99.9999%"
    extreme = beyond_digits if 0 < gap < _SMALLEST else near_an_end
    text = extreme if gap < 0.01 else format(probability, f".{decimals}%")
    return undefined if np.isnan(probability) else text

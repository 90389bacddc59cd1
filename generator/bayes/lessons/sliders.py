"""Sliders that can start at whatever number a teacher gives."""

from numbers import Real

import numpy as np

from ...controls import slider
from ..formats import percent
from ..numerics import Numbers, require, require_probability


def chance_slider(name: str, value: float, label: str) -> Numbers:
    """Whole percentages, and towards an end that `value` is near, steps of 1, 2 and 5 down to its order of size."""
    require(isinstance(value, Real), f"`{name}` must be a number", "write 5% as 0.05")
    require_probability(f"`{name}`", value)
    chances = {step / 100 for step in range(101)} | {float(value)}
    gap = min(value, 1 - value)
    if 0 < gap < 0.05:
        powers = range(3, max(3, int(np.ceil(-np.log10(gap)))) + 1)
        small = [digit / 10**power for power in powers for digit in (1, 2, 5)]
        chances |= {rung if value < 0.5 else round(1 - rung, 15) for rung in small}
    return slider(values=sorted(chances), value=float(value), format=percent, label=label)


def ladder(top: int, value: float) -> list[float]:
    """Every whole number up to 30, then round steps up to `top`, and `value` itself."""
    stride = int(10 ** np.floor(np.log10(max(top / 5, 1))))
    return sorted({*range(min(top, 30) + 1), *range(0, top + 1, stride), top, value})

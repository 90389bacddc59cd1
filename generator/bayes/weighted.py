"""Belief as probabilities on a list of points. Grids, draws and the survivors of ABC all take this form."""

from dataclasses import dataclass

import numpy as np

from .distribution import Distribution
from .numerics import Numbers, keep_open, require, require_probability

# A running sum that should equal a share exactly may fall short of it by rounding.
_ROUNDING = 1e-11


@dataclass(frozen=True)
class Weighted(Distribution):
    """`points` ascend. `probability` adds up to 1, or is NaN throughout, and then so is every summary."""

    points: Numbers
    probability: Numbers

    @property
    def mean(self) -> Numbers:
        return np.sum(self.points * self.probability)

    @property
    def sd(self) -> Numbers:
        return np.sqrt(np.sum((self.points - self.mean) ** 2 * self.probability))

    def quantile(self, share: Numbers) -> Numbers:
        return self.point_at(np.searchsorted(self._running(), share * (1 - _ROUNDING), side="right"))

    def below(self, value: Numbers) -> Numbers:
        return self._chance(self.points < np.asarray(value)[..., None])

    def above(self, value: Numbers) -> Numbers:
        return self._chance(self.points > np.asarray(value)[..., None])

    def hdi(self, mass: float = 0.95) -> tuple[Numbers, Numbers]:
        require_probability("an interval's mass", mass)
        running = self._running()
        before = running - self.probability
        ends = np.minimum(np.searchsorted(running, before + mass - _ROUNDING), len(running) - 1)
        held = running[ends] - before
        widths = np.where(held >= mass - 2 * _ROUNDING, self.points[ends] - self.points, np.inf)
        # On an even grid several intervals are equally short: take the one that holds most.
        held = np.where(widths <= np.min(widths) * (1 + 1e-9), held, 0)
        start = np.argmax(held >= np.max(held) - _ROUNDING)
        return self.point_at(start), self.point_at(ends[start])

    def predict(self, chances: Numbers) -> Numbers:
        """Average `chances`, whose last axis runs over the points, by how probable each point is."""
        return np.sum(chances * self.probability, axis=-1)

    def histogram(self, edges: Numbers) -> Numbers:
        """The density in each bin. A bin includes its upper edge."""
        running = np.concatenate([[0.0], self._running()])
        return np.diff(running[np.searchsorted(self.points, edges, side="right")]) / np.diff(edges)

    def _running(self) -> Numbers:
        return np.cumsum(self.probability)

    def point_at(self, index: Numbers) -> Numbers:
        undefined_or_zero = 0 * self.probability[0]
        return self.points[np.minimum(index, len(self.points) - 1)] + undefined_or_zero

    def _chance(self, inside: Numbers) -> Numbers:
        within, without = self.predict(inside), self.predict(np.logical_not(inside))
        return keep_open(within / (within + without), within > 0, without > 0)


def samples(draws: Numbers) -> Weighted:
    """Summarise a set of equally weighted draws."""
    points = np.sort(np.asarray(draws))
    require(len(points) > 0, "there are no draws to summarise", "start from at least one")
    return Weighted(points, np.ones(len(points)) / len(points))

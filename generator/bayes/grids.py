"""Grid approximation in one and two dimensions, worked in logarithms."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from .numerics import Numbers, log_product, normalise, require, shares
from .weighted import Weighted


def midpoints(low: Numbers, high: Numbers, count: Numbers) -> Numbers:
    """The centres of `count` equal cells. They avoid the ends, where a density may be infinite."""
    return low + (np.arange(count) + 0.5) * (high - low) / count


def _cell_widths(points: Numbers) -> Numbers:
    gaps = np.diff(points)
    return (np.concatenate([gaps[:1], gaps]) + np.concatenate([gaps, gaps[-1:]])) / 2


def _axis(points: Numbers) -> Numbers:
    points = np.asarray(points)
    require(
        (len(points) > 1) & np.all(np.diff(points) > 0),
        "a grid needs two or more points, in ascending order",
        "make them with `bayes.midpoints(low, high, count)`",
    )
    return points


def _densest(probability: Numbers, density: Numbers, mass: float) -> Numbers:
    order = np.argsort(-density)
    last = np.minimum(np.searchsorted(np.cumsum(probability[order]), mass), len(order) - 1)
    return density >= density[order[last]] * (1 - 1e-9)


@dataclass(frozen=True)
class Grid(Weighted):
    """A posterior over the points of a grid."""

    log_joint: Numbers  # of prior times likelihood, which stays exact where `probability` underflows
    log_evidence: Numbers

    @property
    def evidence(self) -> Numbers:
        return np.exp(self.log_evidence)

    @property
    def impossible(self) -> Numbers:
        return self.log_evidence == -np.inf

    @property
    def density(self) -> Numbers:
        return self.probability / _cell_widths(self.points)

    @property
    def mode(self) -> Numbers:
        return self.point_at(np.argmax(self.density >= np.max(self.density) * (1 - 1e-9)))

    def densest(self, mass: float = 0.95) -> Numbers:
        """Which points make up the region of highest density. It may be in several pieces."""
        return _densest(self.probability, self.density, mass)

    def update(self, log_likelihood: Numbers) -> "Grid":
        """After further data. The evidence is that of all the data so far."""
        return _normalised(self.points, self.log_joint + np.where(self.log_joint > -np.inf, log_likelihood, 0.0))


def _normalised(points: Numbers, log_joint: Numbers) -> Grid:
    probability, log_evidence = normalise(log_joint)
    return Grid(points, probability, log_joint, log_evidence)


def grid(points: Numbers, prior: Numbers = 1.0, log_likelihood: Numbers = 0.0) -> Grid:
    """The posterior on `points`. The prior gives each a weight, and the weights need not add up to 1."""
    points = _axis(points)
    weights = shares(np.ones(len(points)) * prior)
    return _normalised(points, log_product(weights, log_likelihood))


@dataclass(frozen=True)
class Grid2D:
    """A joint posterior, with `probability[i, j]` at the i-th x and the j-th y. `x` and `y` are its marginals."""

    probability: Numbers
    x: Grid
    y: Grid

    @property
    def log_evidence(self) -> Numbers:
        return self.x.log_evidence

    @property
    def evidence(self) -> Numbers:
        return self.x.evidence

    @property
    def impossible(self) -> Numbers:
        return self.x.impossible

    @property
    def density(self) -> Numbers:
        return self.probability / (_cell_widths(self.x.points)[:, None] * _cell_widths(self.y.points))

    @property
    def mode(self) -> tuple[Numbers, Numbers]:
        return self._pair(np.argmax(self.density))

    def densest(self, mass: float = 0.95) -> Numbers:
        """Which cells make up the region of highest density."""
        inside = _densest(self.probability.reshape(-1), self.density.reshape(-1), mass)
        return inside.reshape(len(self.x.points), len(self.y.points))

    def predict(self, chances: Numbers) -> Numbers:
        """Average `chances`, whose last two axes run over the cells, by how probable each cell is."""
        return np.sum(np.sum(chances * self.probability, axis=-1), axis=-1)

    def sample(self, count: int, seed: int = 0) -> tuple[Numbers, Numbers]:
        """Independent draws of the pair: the xs, and the ys."""
        running = np.cumsum(self.probability.reshape(-1))
        return self._pair(np.searchsorted(running, np.random.default_rng(seed).random(count)))

    def _pair(self, cell: Numbers) -> tuple[Numbers, Numbers]:
        columns = len(self.y.points)
        return self.x.point_at(cell // columns), self.y.point_at(cell % columns)


def grid2d(x: Numbers, y: Numbers, prior: Numbers = 1.0, log_likelihood: Numbers = 0.0) -> Grid2D:
    """The posterior on every pair. The prior and likelihood have a row for each x, as `x[:, None] + y` has."""
    x, y = _axis(x), _axis(y)
    weights = shares(np.ones((len(x), len(y))) * prior)
    log_joint = log_product(weights, log_likelihood)
    cells, _ = normalise(log_joint.reshape(-1))
    return Grid2D(
        cells.reshape(len(x), len(y)),
        _normalised(x, special.logsumexp(log_joint, axis=1)),
        _normalised(y, special.logsumexp(log_joint, axis=0)),
    )

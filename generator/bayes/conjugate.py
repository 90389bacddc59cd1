"""Priors whose posterior has the same form: beta-binomial, gamma-Poisson and normal-normal."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import optimize, special, stats

from .distribution import Distribution
from .hypotheses import bayes_factor
from .numerics import Numbers, keep_open, ratio, require, require_probability


def _shortest(quantile: Callable[[float], float], mass: float) -> tuple[float, float]:
    """The shortest interval between two quantiles that are `mass` apart."""
    require_probability("an interval's mass", mass)

    def width(start: float) -> float:
        return quantile(min(start + mass, 1)) - quantile(start)

    inner = optimize.minimize_scalar(width, bounds=(0, 1 - mass), options={"xatol": 1e-12}).x
    # The optimiser never tries its bounds, which win when the density is highest at an end.
    start = min(0, 1 - mass, inner, key=width)
    return quantile(start), quantile(min(start + mass, 1))


def _require_successes(successes: Numbers, trials: Numbers) -> None:
    require(
        (successes >= 0) & (successes <= trials),
        "the successes must be between 0 and the number of trials",
        "give 7 heads and 3 tails as (7, 10)",
    )


@dataclass(frozen=True)
class Beta(Distribution):
    """Belief about a chance, updated by successes in trials."""

    a: Numbers
    b: Numbers

    def __post_init__(self) -> None:
        require((self.a > 0) & (self.b > 0), "a Beta's two parameters must be above 0", "Beta(1, 1) is flat")

    @property
    def mean(self) -> Numbers:
        return self.a / (self.a + self.b)

    @property
    def sd(self) -> Numbers:
        return np.sqrt(self.mean * (1 - self.mean) / (self.a + self.b + 1))

    @property
    def mode(self) -> Numbers:
        """NaN if the curve is flat or rises at both ends."""
        a, b = self.a, self.b
        towards_one = np.maximum(a - 1, 0) + (b < 1) * (a >= 1)
        towards_zero = np.maximum(b - 1, 0) + (a < 1) * (b >= 1)
        return ratio(towards_one, towards_one + towards_zero)

    def pdf(self, value: Numbers) -> Numbers:
        return stats.beta.pdf(value, self.a, self.b)

    def quantile(self, share: Numbers) -> Numbers:
        return special.betaincinv(self.a, self.b, share)

    def below(self, value: Numbers) -> Numbers:
        return keep_open(special.betainc(self.a, self.b, np.clip(value, 0, 1)), value > 0, value < 1)

    def above(self, value: Numbers) -> Numbers:
        return Beta(self.b, self.a).below(1 - value)

    def hdi(self, mass: float = 0.95) -> tuple[Numbers, Numbers]:
        return _shortest(self.quantile, mass)

    def hdi_pieces(self, mass: float = 0.95) -> list[tuple[Numbers, Numbers]]:
        """The region of highest density: two intervals if the curve is U-shaped, otherwise one."""
        if self.a >= 1 or self.b >= 1:
            return [self.hdi(mass)]
        require_probability("an interval's mass", mass)

        def ends(start: float) -> tuple[float, float]:
            return self.quantile(start), self.quantile(min(start + 1 - mass, 1))

        # What is left out is the longest interval that holds the rest.
        best = optimize.minimize_scalar(lambda start: -np.ptp(ends(start)), bounds=(0, mass), options={"xatol": 1e-12})
        low, high = ends(best.x)
        return [(0.0, low), (high, 1.0)]

    def update(self, successes: Numbers, trials: Numbers) -> "Beta":
        _require_successes(successes, trials)
        return Beta(self.a + successes, self.b + (trials - successes))

    def log_evidence(self, successes: Numbers, trials: Numbers, ordered: bool = False) -> Numbers:
        """The log probability of that count, or with `ordered`, of one particular sequence that has it."""
        after = self.update(successes, trials)
        of_sequence = special.betaln(after.a, after.b) - special.betaln(self.a, self.b)
        orders = -np.log1p(trials) - special.betaln(successes + 1, trials - successes + 1)
        return of_sequence if ordered else of_sequence + orders

    def evidence(self, successes: Numbers, trials: Numbers, ordered: bool = False) -> Numbers:
        return np.exp(self.log_evidence(successes, trials, ordered))

    def bayes_factor(self, successes: Numbers, trials: Numbers, point: float = 0.5) -> Numbers:
        """How many times more probable the data are if the chance is exactly `point` than under this prior."""
        return bayes_factor(stats.binom.logpmf(successes, trials, point), self.log_evidence(successes, trials))

    def predict(self, trials: Numbers) -> Numbers:
        """The probabilities of 0, 1, ... `trials` successes in further trials."""
        return self.evidence(np.arange(trials + 1), trials)


@dataclass(frozen=True)
class Gamma(Distribution):
    """Belief about a rate of events, updated by Poisson counts. `rate` is 1 / scipy's `scale`."""

    shape: Numbers
    rate: Numbers

    def __post_init__(self) -> None:
        require((self.shape > 0) & (self.rate > 0), "a Gamma's shape and rate must be above 0", "try Gamma(1, 1)")

    @property
    def mean(self) -> Numbers:
        return self.shape / self.rate

    @property
    def sd(self) -> Numbers:
        return np.sqrt(self.shape) / self.rate

    @property
    def mode(self) -> Numbers:
        return np.maximum(self.shape - 1, 0) / self.rate

    def pdf(self, value: Numbers) -> Numbers:
        return stats.gamma.pdf(value, self.shape, scale=1 / self.rate)

    def quantile(self, share: Numbers) -> Numbers:
        return special.gammaincinv(self.shape, share) / self.rate

    def below(self, value: Numbers) -> Numbers:
        return keep_open(special.gammainc(self.shape, np.maximum(value, 0) * self.rate), value > 0, value < np.inf)

    def above(self, value: Numbers) -> Numbers:
        return keep_open(special.gammaincc(self.shape, np.maximum(value, 0) * self.rate), value < np.inf, value > 0)

    def hdi(self, mass: float = 0.95) -> tuple[Numbers, Numbers]:
        return _shortest(self.quantile, mass)

    def update(self, counts: Numbers) -> "Gamma":
        """`counts` holds the number of events in each of several equal periods."""
        counts = np.asarray(counts)
        require(counts >= 0, "a count is negative", "give the number of events in each period")
        return Gamma(self.shape + np.sum(counts), self.rate + np.size(counts))

    def log_evidence(self, counts: Numbers) -> Numbers:
        orders = np.sum(special.gammaln(np.asarray(counts) + 1))
        return self.update(counts)._log_area() - self._log_area() - orders

    def predict(self, count: Numbers) -> Numbers:
        """The probability of `count` events in the next period."""
        return stats.nbinom.pmf(count, self.shape, self.rate / (self.rate + 1))

    def _log_area(self) -> Numbers:
        return special.gammaln(self.shape) - self.shape * np.log(self.rate)


@dataclass(frozen=True)
class Normal(Distribution):
    """Belief about a mean, updated by measurements whose standard deviation `sigma` is known."""

    mean: Numbers
    sd: Numbers

    def __post_init__(self) -> None:
        require(self.sd > 0, "a Normal's standard deviation must be above 0", "use a small one for near certainty")

    @property
    def mode(self) -> Numbers:
        return self.mean

    def pdf(self, value: Numbers) -> Numbers:
        return stats.norm.pdf(value, self.mean, self.sd)

    def quantile(self, share: Numbers) -> Numbers:
        return self.mean + self.sd * special.ndtri(share)

    def below(self, value: Numbers) -> Numbers:
        return keep_open(special.ndtr((value - self.mean) / self.sd), value > -np.inf, value < np.inf)

    def above(self, value: Numbers) -> Numbers:
        return Normal(-self.mean, self.sd).below(-value)

    def hdi(self, mass: float = 0.95) -> tuple[Numbers, Numbers]:
        return self.interval(mass)

    def update(self, average: Numbers, count: Numbers, sigma: Numbers) -> "Normal":
        """After `count` measurements with this average."""
        require((count >= 0) & (sigma > 0), "the count is negative, or sigma is not above 0", "check their order")
        prior_weight, data_weight = 1 / self.sd**2, count / sigma**2
        weight = prior_weight + data_weight
        return Normal((prior_weight * self.mean + data_weight * average) / weight, 1 / np.sqrt(weight))

    def predict(self, sigma: Numbers) -> "Normal":
        """The distribution of the next measurement."""
        return Normal(self.mean, np.sqrt(self.sd**2 + sigma**2))

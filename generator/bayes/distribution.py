"""What can be asked of any belief about one number, whether it is a formula, a grid or a set of draws."""

from abc import ABC, abstractmethod

import numpy as np

from .numerics import Numbers, require_probability


class Distribution(ABC):
    @abstractmethod
    def quantile(self, share: Numbers) -> Numbers:
        """The least value with at least this share of the probability at or below it."""

    @abstractmethod
    def below(self, value: Numbers) -> Numbers:
        """The probability of less than `value`."""

    @abstractmethod
    def above(self, value: Numbers) -> Numbers:
        """The probability of more than `value`."""

    @abstractmethod
    def hdi(self, mass: float = 0.95) -> tuple[Numbers, Numbers]:
        """The shortest interval that holds `mass`. With a single peak, that is the region of highest density."""

    @property
    def median(self) -> Numbers:
        return self.quantile(0.5)

    def interval(self, mass: float = 0.95) -> tuple[Numbers, Numbers]:
        """The central interval, which leaves as much probability below it as above."""
        require_probability("an interval's mass", mass)
        return self.quantile((1 - mass) / 2), self.quantile((1 + mass) / 2)

    def sample(self, count: int, seed: int = 0) -> Numbers:
        """Independent draws. With one seed, a larger count extends a smaller one."""
        return self.quantile(np.random.default_rng(seed).random(count))

"""Posteriors from random draws: Metropolis when there is a likelihood, rejection ABC when there is only a simulator."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .numerics import Numbers, ratio, require
from .weighted import Weighted


@dataclass(frozen=True)
class Chain:
    """`draws` starts with the starting point. Step n tried `proposals[n]` and ended at `draws[n + 1]`."""

    draws: Numbers
    proposals: Numbers
    accepted: Numbers

    @property
    def acceptance(self) -> Numbers:
        return np.mean(self.accepted)


def metropolis(
    log_density: Callable[[Numbers], float], start: Numbers, stride: Numbers, steps: int = 1000, seed: int = 0
) -> Chain:
    """A random walk that visits each point in proportion to a density known only up to a constant.

    A point is a number or an array. Proposals are normal, with standard deviation `stride`.
    """
    draws, proposals, accepted = _walk(log_density, start, stride, steps, seed)
    return Chain(draws, proposals, accepted)


def _walk(
    log_density: Callable[[Numbers], float], start: Numbers, stride: Numbers, steps: int, seed: int
) -> tuple[Numbers, Numbers, Numbers]:
    here = np.asarray(start, dtype=float)
    height = log_density(here)
    require(np.isfinite(height), "the density is zero or undefined at the start", "start at a point that is possible")
    random = np.random.default_rng(seed)
    jumps = random.normal(size=(steps, *here.shape)) * np.asarray(stride)
    allowed_drops = random.exponential(size=steps)
    draws, proposals, accepted = [here], [], []
    for jump, allowed_drop in zip(jumps, allowed_drops, strict=True):
        proposal = here + jump
        proposed_height = log_density(proposal)
        moves = height - proposed_height < allowed_drop
        if moves:
            here, height = proposal, proposed_height
        draws.append(here)
        proposals.append(proposal)
        accepted.append(moves)
    return np.array(draws), np.array(proposals), np.array(accepted)


@dataclass(frozen=True)
class Rejection(Weighted):
    """The parameters whose simulations matched. `accepted` marks them, in the order in which they were given."""

    accepted: Numbers

    @property
    def kept(self) -> Numbers:
        return np.sum(self.accepted)

    @property
    def acceptance(self) -> Numbers:
        return np.mean(self.accepted)


def rejection(parameters: Numbers, simulated: Numbers, observed: Numbers, tolerance: Numbers = 0) -> Rejection:
    """Keep each draw from the prior whose simulated summary is within `tolerance` of the observed one.

    With a row of several summaries for each draw, all must be within it.
    """
    parameters, simulated = np.asarray(parameters), np.asarray(simulated)
    require(len(parameters) == len(simulated), "the draws and simulations differ in number", "simulate each draw once")
    close = np.abs(1.0 * simulated - np.asarray(observed)) <= np.asarray(tolerance)
    accepted = np.all(close.reshape(len(parameters), -1), axis=1)
    order = np.argsort(parameters)
    return Rejection(parameters[order], ratio(accepted[order], np.sum(accepted)), accepted)

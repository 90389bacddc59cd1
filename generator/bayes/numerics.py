"""Arithmetic that keeps "impossible" and "certain" apart from "too close for a float to tell"."""

import sys
from typing import Any, TypeAlias

import numpy as np

from ..errors import UsageError

# A number or an array, which may follow a page's controls. No static type covers all three.
Numbers: TypeAlias = Any


def require(condition: Numbers, what: str, fix: str) -> None:
    if not np.all(condition):
        raise UsageError(what, fix)


def require_probability(name: str, value: Numbers) -> None:
    require((value >= 0) & (value <= 1), f"{name} must be between 0 and 1", "write 5% as 0.05")


def log(value: Numbers) -> Numbers:
    with np.errstate(divide="ignore"):
        return np.log(value)


def ratio(above: Numbers, below: Numbers) -> Numbers:
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        return np.divide(above, below)


def keep_open(probability: Numbers, can_happen: Numbers, can_fail: Numbers) -> Numbers:
    """Undo any rounding to 0 of what can happen, and to 1 of what can fail."""
    return np.clip(probability, can_happen * sys.float_info.min, 1 - can_fail * sys.float_info.epsilon)


def shares(weights: Numbers) -> Numbers:
    require((weights >= 0) & (weights < np.inf), "a prior weight is negative or not finite", "use weights of 0 or more")
    return ratio(weights, np.sum(weights))


def log_product(prior: Numbers, log_likelihood: Numbers) -> Numbers:
    """The log of prior times likelihood. What the prior rules out stays out, even where its likelihood is undefined."""
    return np.where(prior > 0, log_likelihood, 0.0) + log(np.where(prior > 0, prior, 0.0))


def _log_of_sum(logs: Numbers) -> Numbers:
    """`special.logsumexp` along the last axis, in a tenth of its time."""
    peak = np.max(logs, axis=-1, keepdims=True)
    shift = np.where(np.isfinite(peak), peak, 0.0)
    return log(np.sum(np.exp(logs - shift), axis=-1, keepdims=True)) + shift


def normalise(log_weights: Numbers) -> tuple[Numbers, Numbers]:
    """Probabilities along the last axis, and the log of the weights' sum. They are NaN if every weight is 0."""
    log_total = _log_of_sum(log_weights)
    with np.errstate(invalid="ignore"):
        probability = np.exp(log_weights - log_total)
    possible = log_weights > -np.inf
    return keep_open(probability, possible, np.sum(possible, axis=-1, keepdims=True) > 1), np.sum(log_total, axis=-1)

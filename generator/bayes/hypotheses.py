"""Bayes' rule over a list of hypotheses."""

from dataclasses import dataclass

import numpy as np

from .formats import IMPOSSIBLE, percent
from .numerics import Numbers, keep_open, log, log_product, normalise, ratio, require, require_probability, shares


def odds(probability: Numbers) -> Numbers:
    return ratio(probability, 1 - probability)


def from_odds(odds: Numbers) -> Numbers:
    return keep_open(ratio(1, 1 + ratio(1, odds)), odds > 0, odds < np.inf)


def bayes_factor(log_evidence: Numbers, other_log_evidence: Numbers) -> Numbers:
    """How many times more probable the data are under one model than under the other."""
    with np.errstate(over="ignore", invalid="ignore"):
        return np.exp(np.subtract(log_evidence, other_log_evidence))


@dataclass(frozen=True)
class Update:
    """A hypothesis against its opposite, after one clue."""

    prior: Numbers
    if_true: Numbers
    if_false: Numbers
    true_and_seen: Numbers
    false_and_seen: Numbers
    posterior: Numbers
    impossible: Numbers

    @property
    def evidence(self) -> Numbers:
        return self.true_and_seen + self.false_and_seen

    @property
    def likelihood_ratio(self) -> Numbers:
        return ratio(self.if_true, self.if_false)

    @property
    def prior_odds(self) -> Numbers:
        return odds(self.prior)

    @property
    def posterior_odds(self) -> Numbers:
        return ratio(self.true_and_seen, self.false_and_seen)

    @property
    def text(self) -> str:
        return percent(self.posterior, undefined=IMPOSSIBLE)


def update(prior: Numbers, if_true: Numbers, if_false: Numbers) -> Update:
    """Update P(H) on a clue whose chance is `if_true` when H holds and `if_false` when it does not."""
    require_probability("the prior", prior)
    require((if_true >= 0) & (if_false >= 0), "a likelihood is negative", "give the chance of the clue, from 0 to 1")
    can_hold, can_fail = (prior > 0) & (if_true > 0), (prior < 1) & (if_false > 0)
    # Only the ratio of the likelihoods matters, so scale them clear of underflow.
    larger = np.maximum(if_true, if_false)
    in_favour, against = prior * ratio(if_true, larger), (1 - prior) * ratio(if_false, larger)
    return Update(
        prior=prior,
        if_true=if_true,
        if_false=if_false,
        true_and_seen=prior * if_true,
        false_and_seen=(1 - prior) * if_false,
        posterior=keep_open(ratio(in_favour, in_favour + against), can_hold, can_fail),
        impossible=np.logical_not(can_hold | can_fail),
    )


@dataclass(frozen=True)
class Weighing:
    """The columns of a Bayes table, with one entry for each hypothesis."""

    prior: Numbers
    log_likelihood: Numbers
    posterior: Numbers
    log_evidence: Numbers

    @property
    def likelihood(self) -> Numbers:
        return np.exp(self.log_likelihood)

    @property
    def joint(self) -> Numbers:
        return self.prior * self.likelihood

    @property
    def evidence(self) -> Numbers:
        return np.exp(self.log_evidence)

    @property
    def impossible(self) -> Numbers:
        return self.log_evidence == -np.inf

    def text(self, hypothesis: int) -> str:
        return percent(self.posterior[hypothesis], undefined=IMPOSSIBLE)


def weigh(prior: Numbers, likelihood: Numbers = None, *, log_likelihood: Numbers = None) -> Weighing:
    """Update several hypotheses at once. The prior's weights need not add up to 1."""
    require(
        (likelihood is None) != (log_likelihood is None),
        "`weigh` needs the likelihood once",
        "give either `likelihood` or `log_likelihood`",
    )
    prior = shares(np.asarray(prior))
    log_likelihood = _log_likelihood(likelihood) if log_likelihood is None else np.asarray(log_likelihood)
    posterior, log_evidence = normalise(log_product(prior, log_likelihood))
    return Weighing(prior, log_likelihood, posterior, log_evidence)


def weigh_in_turn(prior: Numbers, likelihoods: Numbers) -> Weighing:
    """Update on each row of `likelihoods` in turn. Row n of the result comes after n observations; row 0 is the prior.

    The observations must be independent of each other, given the hypothesis.
    """
    none_yet = np.zeros((1, len(prior)))
    return weigh(prior, log_likelihood=np.cumsum(np.concatenate([none_yet, _log_likelihood(likelihoods)]), axis=0))


def _log_likelihood(likelihood: Numbers) -> Numbers:
    likelihood = np.asarray(likelihood)
    require(likelihood >= 0, "a likelihood is negative or undefined", "pass logarithms as `log_likelihood`")
    return log(likelihood)

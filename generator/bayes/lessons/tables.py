"""Lessons about several named hypotheses."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ... import plot
from ...controls import choice, slider
from ...displays import figure, table
from ...errors import UsageError, did_you_mean
from ...words import word
from ..formats import percent
from ..hypotheses import Weighing, weigh, weigh_in_turn
from ..numerics import Numbers, require
from .wording import sentence

Likelihoods = Mapping[str, Sequence[float]]


@dataclass(frozen=True)
class Verdict:
    """`posterior` and `text` go by a hypothesis's name. `seen` is the value of the lesson's control."""

    seen: Numbers
    posterior: dict[str, Numbers]
    text: dict[str, str]
    best: str
    evidence: Numbers
    impossible: Numbers
    shown: object


def _verdict(names: list[str], result: Weighing, seen: Numbers, shown: object) -> Verdict:
    undefined = word("impossible")
    leader = np.argmax(result.posterior >= np.max(result.posterior) * (1 - 1e-9))
    return Verdict(
        seen=seen,
        posterior={name: result.posterior[row] for row, name in enumerate(names)},
        text={name: percent(result.posterior[row], undefined=undefined) for row, name in enumerate(names)},
        best=undefined if result.impossible else names[leader],
        evidence=result.evidence,
        impossible=result.impossible,
        shown=shown,
    )


def _heading(key: str) -> str:
    return word(key)[:1].upper() + word(key)[1:]


def _no_posterior() -> str:
    return sentence(word("posterior_is"), value=word("impossible"))


def _rows(likelihoods: Likelihoods, observations: Sequence[str], names: list[str]) -> Numbers:
    require(len(observations) > 0, "there is nothing to observe", "name at least one observation")
    for name in observations:
        if name not in likelihoods:
            raise UsageError(f"`likelihoods` has no `{name}`", did_you_mean(str(name), likelihoods, "add it"))
        require(
            len(likelihoods[name]) == len(names),
            f"`{name}` has {len(likelihoods[name])} likelihoods for {len(names)} hypotheses",
            "give one for each, in the order of `prior`",
        )
    return np.array([likelihoods[name] for name in observations], dtype=float)


def bayes_table(
    prior: Mapping[str, float], likelihoods: Likelihoods, *, label: str | None = None, caption: str | None = None
) -> Verdict:
    """Bars and a Bayes table. For each thing one might see, `likelihoods` lists its chance under each hypothesis."""
    names, options = list(prior), list(likelihoods)
    rows = _rows(likelihoods, options, names)
    observation = choice(options, label=label or word("what_you_see"))
    result = weigh(list(prior.values()), rows[options.index(observation)])
    beliefs = {word("prior"): result.prior, word("posterior"): result.posterior}
    bars = plot.bars(names, beliefs, y_domain=(0, 1), y_format=".0%", height=200)
    before, likelihood, product, after = map(_heading, ("prior", "likelihood", "product", "posterior"))
    working = table(
        {
            _heading("hypothesis"): names,
            before: result.prior,
            likelihood: result.likelihood,
            product: result.joint,
            after: result.posterior,
        },
        formats={before: percent, likelihood: ".3g", product: ".3g", after: percent},
        controls=[],
    )
    undefined, total = _no_posterior(), sentence(word("total"), total=f"{result.evidence:.3g}")
    usual = undefined if result.impossible else total
    return _verdict(names, result, observation, (figure(bars, caption=caption or usual), working))


def sequential(
    prior: Mapping[str, float],
    likelihoods: Likelihoods,
    observations: Sequence[str],
    *,
    label: str | None = None,
    caption: str | None = None,
) -> Verdict:
    """Belief in each hypothesis as `observations`, each a name in `likelihoods`, arrive one at a time."""
    names, total, label = list(prior), len(observations), label or word("observations")
    history = weigh_in_turn(list(prior.values()), _rows(likelihoods, observations, names))
    seen = slider(0, total, step=1, value=total, play=2, label=label)
    now = weigh(history.prior, log_likelihood=history.log_likelihood[seen])
    chart = plot.lines(
        np.arange(seen + 1),
        {name: history.posterior[: seen + 1, row] for row, name in enumerate(names)},
        colors=["purple", "teal", "gold", "red", "grey"],
        points=True,
        x_domain=(0, total),
        x_title=label,
        y_domain=(0, 1),
        y_format=".0%",
        y_title=_heading("posterior"),
    )
    latest = [word("nothing_seen"), *(sentence(word("last_seen"), name=str(name)) for name in observations)]
    undefined = _no_posterior()
    usual = undefined if now.impossible else latest[seen]
    return _verdict(names, now, seen, figure(chart, caption=caption or usual))

"""Lessons about one unknown number."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats

from ... import plot
from ...controls import curve, slider
from ...displays import figure
from ...errors import UsageError, did_you_mean
from ...words import word
from ..conjugate import Beta
from ..grids import grid, midpoints
from ..numerics import Numbers, require
from ..sampling import rejection
from .sliders import ladder
from .wording import sentence


@dataclass(frozen=True)
class Estimate:
    """`low` and `high` bound the central interval. `posterior` answers any further question."""

    posterior: Numbers
    mean: Numbers
    sd: Numbers
    low: Numbers
    high: Numbers
    shown: object


@dataclass(frozen=True)
class Coin(Estimate):
    successes: Numbers
    failures: Numbers


@dataclass(frozen=True)
class GridModel(Estimate):
    seen: Numbers


@dataclass(frozen=True)
class Abc(Estimate):
    kept: Numbers


def _three_curves(x: Numbers, prior: Numbers, likelihood: Numbers, posterior: Numbers, quantity: str) -> Numbers:
    curves = {word("prior"): prior, word("rescaled"): likelihood, word("posterior"): posterior}
    return plot.lines(x, curves, x_title=quantity, y_title=word("density"))


def _summary(mean: Numbers, low: Numbers, high: Numbers, mass: float) -> str:
    return sentence(word("summary"), mean=f"{mean:.4g}", mass=f"{100 * mass:g}%", low=f"{low:.4g}", high=f"{high:.4g}")


def _summary_if_defined(mean: Numbers, low: Numbers, high: Numbers, mass: float, why_not: str = "impossible") -> str:
    return sentence(word("posterior_is"), value=word(why_not)) if np.isnan(mean) else _summary(mean, low, high, mass)


def _require_range(low: float, high: float) -> None:
    require(low < high, "`low` must be below `high`", "give the least and the greatest value that are possible")


def coin(
    successes: int,
    failures: int,
    *,
    prior: tuple[float, float] = (1, 1),
    names: tuple[str, str] | None = None,
    quantity: str | None = None,
    mass: float = 0.95,
    caption: str | None = None,
) -> Coin:
    """Prior, likelihood and posterior for anything with two outcomes. `prior` holds a Beta's two parameters."""
    require(min(successes, failures) >= 0, "the counts cannot be negative", "give how often each outcome happened")
    names, quantity = names or (word("heads"), word("tails")), quantity or word("chance_of_heads")
    most = max(20, 2 * int(successes), 2 * int(failures))
    heads = slider(values=ladder(most, successes), value=successes, label=names[0])
    tails = slider(values=ladder(most, failures), value=failures, label=names[1])
    alpha_label, beta_label = (sentence(word("prior_parameter"), name=name) for name in (r"$\alpha$", r"$\beta$"))
    alpha = slider(values=sorted({0.5, 1, 2, 3, 5, 10, 20, prior[0]}), value=prior[0], label=alpha_label)
    beta = slider(values=sorted({0.5, 1, 2, 3, 5, 10, 20, prior[1]}), value=prior[1], label=beta_label)
    before = Beta(alpha, beta)
    after, from_flat = before.update(heads, heads + tails), Beta(1, 1).update(heads, heads + tails)
    low, high = after.interval(mass)
    x = np.linspace(0, 1, 201 if most < 200 else 1001)
    shading = plot.area(x, after.pdf(x), between=(low, high), colors="green")
    chart = shading + _three_curves(x, before.pdf(x), from_flat.pdf(x), after.pdf(x), quantity)
    shown = figure(chart, caption=caption or _summary(after.mean, low, high, mass), pin=True)
    return Coin(after, after.mean, after.sd, low, high, shown, heads, tails)


_KINDS_OF_DATA: dict[str, Callable[[Numbers, Numbers, Numbers], Numbers]] = {
    "yes or no": lambda seen, chance, _: stats.bernoulli.logpmf(seen, chance),
    "counts": lambda seen, rate, _: stats.poisson.logpmf(seen, rate),
    "waits": lambda seen, mean, _: stats.expon.logpdf(seen, scale=mean),
    "measurements": stats.norm.logpdf,
}


def _log_likelihoods(data: Numbers, observations: Numbers, x: Numbers, noise: float | None) -> Numbers:
    """A row for each observation."""
    if callable(data):
        return np.array([data(seen, x) for seen in observations])
    if data not in _KINDS_OF_DATA:
        known = ", ".join(f'"{kind}"' for kind in _KINDS_OF_DATA)
        raise UsageError(f"`{data}` is not a kind of data", did_you_mean(data, _KINDS_OF_DATA, f"use one of {known}"))
    require(
        data != "measurements" or (noise is not None and noise > 0),
        "measurements need their `noise`",
        "give the standard deviation of one measurement, as noise=2.5",
    )
    rows = _KINDS_OF_DATA[data](np.asarray(observations)[:, None], x, noise)
    require(~np.isnan(rows), f"`low` to `high` takes in values that make no sense for {data}", "narrow the range")
    return rows


def grid_model(
    quantity: str,
    *,
    low: float,
    high: float,
    data: str | Callable[[float, Numbers], Numbers],
    observations: Sequence[float],
    noise: float | None = None,
    prior: Sequence[float] = (1, 1),
    mass: float = 0.95,
    caption: str | None = None,
) -> GridModel:
    """A posterior on a grid, under a prior that the reader can redraw, as the observations arrive.

    `data` names their kind, or is a function from one observation and the grid to log likelihoods.
    `prior` lists heights, evenly spaced from `low` to `high`.
    """
    _require_range(low, high)
    require(len(observations) > 0, "there are no observations", "give at least one")
    require(min(prior) >= 0 and max(prior) > 0, "the prior's heights make no curve", "use 0 or more, and not all 0")
    x, knots = midpoints(low, high, 200), np.linspace(low, high, 21)
    so_far = np.cumsum(np.concatenate([np.zeros((1, len(x))), _log_likelihoods(data, observations, x, noise)]), axis=0)
    heights = np.interp(knots, np.linspace(low, high, len(prior)), prior)
    sketch = curve(knots, value=0.8 * heights / max(prior), label=word("draw_prior"))
    seen = slider(0, len(observations), step=1, value=len(observations), play=2, label=word("observations"))
    weights = np.interp(x, knots, sketch)
    after = grid(x, weights, so_far[seen])
    start, end = after.interval(mass)
    shading = plot.area(x, after.density, between=(start, end), colors="green")
    curves = _three_curves(x, grid(x, weights).density, grid(x, 1, so_far[seen]).density, after.density, quantity)
    shown = figure(shading + curves, caption=caption or _summary_if_defined(after.mean, start, end, mass))
    return GridModel(after, after.mean, after.sd, start, end, shown, seen)


def abc(
    quantity: str,
    *,
    low: float,
    high: float,
    observed: float,
    trials: int | None = None,
    simulate: Callable[[Numbers, np.random.Generator], Numbers] | None = None,
    simulations: int = 10_000,
    mass: float = 0.95,
    caption: str | None = None,
) -> Abc:
    """Rejection ABC under a flat prior from `low` to `high`.

    `observed` counts the successes in `trials`, or else is the summary that `simulate(values, random)` gives for each.
    """
    _require_range(low, high)
    require((trials is None) != (simulate is None), "`abc` needs one simulator", "give either `trials` or `simulate`")
    require(trials is None or 0 <= low < high <= 1, "a chance of success lies between 0 and 1", "use low=0, high=1")
    require(
        trials is None or 0 <= observed <= trials,
        "`observed` must be from 0 to the number of trials",
        "count the successes",
    )
    random = np.random.default_rng(0)
    drawn = random.uniform(low, high, simulations)
    results = np.asarray(random.binomial(trials or 0, drawn) if simulate is None else simulate(drawn, random))
    require(results.shape == drawn.shape, "`simulate` must give one number for each value", "return an array as long")
    # Tolerances that keep from a hundredth of the simulations to all of them.
    reach = np.quantile(np.abs(results - observed), [0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1], method="higher")
    tolerance = slider(values=sorted({float(f"{gap:.2g}") for gap in reach}), label=word("tolerance"))
    budgets = sorted({max(simulations // part, 1) for part in (100, 30, 10, 3, 1)})
    tries = slider(values=budgets, value=simulations, format=",d", label=word("simulations"))
    after = rejection(drawn[:tries], results[:tries], observed, tolerance)
    start, end = after.interval(mass)
    edges = np.linspace(low, high, 31)
    bars = plot.histogram({word("posterior"): midpoints(low, high, 30)}, weights=after.histogram(edges), bins=edges)
    chart = bars + plot.lines(edges, {word("prior"): 1 / (high - low)}, x_title=quantity, y_title=word("density"))
    usual = _summary_if_defined(after.mean, start, end, mass, "no_match")
    return Abc(after, after.mean, after.sd, start, end, figure(chart, caption=caption or usual), after.kept)

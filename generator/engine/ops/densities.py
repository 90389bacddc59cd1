"""The common scipy.stats distributions as arithmetic, in log space so that 100,000 trials do not overflow."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any

import numpy as np

from ..distributions import ELEMENTWISE_METHODS, standard_name
from ..errors import require
from .elementwise import betainc, betaln, expit, gammainc, gammaincc, gammaln, ndtr, where, xlog1py, xlogy
from .registry import Operation, family
from .terms import cast

Formula = Callable[..., Any]


def _positive(*shapes: Any) -> Any:
    return reduce(np.bitwise_and, (value > 0 for value in shapes), np.True_)


@dataclass(frozen=True)
class Family:
    """Formulas for the standard form, each a function of x and the shape parameters."""

    log_density: Formula
    low: float = -np.inf
    high: Formula = lambda *shapes: np.inf
    valid: Formula = _positive
    cdf: Formula | None = None
    sf: Formula | None = None
    open_below: bool = False


def _log_choose(n: Any, k: Any) -> Any:
    return gammaln(n + 1) - (gammaln(k + 1) + gammaln(n - k + 1))


def _is_share(p: Any) -> Any:
    return (p >= 0) & (p <= 1)


def _is_count(n: Any) -> Any:
    return (n >= 0) & (np.floor(n) == n)


def _t_cdf(x: Any, df: Any) -> Any:
    tail = 0.5 * betainc(df / 2, 0.5, df / (df + x * x))
    return where(df == np.inf, ndtr(x), where(x < 0, tail, 1 - tail))


def _t_log_density(x: Any, df: Any) -> Any:
    finite = -betaln(df / 2, 0.5) - 0.5 * np.log(df) - (df + 1) / 2 * np.log1p(x * x / df)
    return where(df == np.inf, -x * x / 2 - _LOG_ROOT_TWO_PI, finite)


_LOG_ROOT_TWO_PI = 0.5 * np.log(2 * np.pi)

CONTINUOUS = {
    "norm": Family(lambda x: -x * x / 2 - _LOG_ROOT_TWO_PI, cdf=ndtr, sf=lambda x: ndtr(-x)),
    "uniform": Family(lambda x: 0.0 * x, 0, lambda: 1, cdf=lambda x: x, sf=lambda x: 1 - x),
    "expon": Family(lambda x: -x, 0, cdf=lambda x: -np.expm1(-x), sf=lambda x: np.exp(-x)),
    "beta": Family(
        lambda x, a, b: xlogy(a - 1, x) + xlog1py(b - 1, -x) - betaln(a, b),
        0,
        lambda a, b: 1,
        cdf=lambda x, a, b: betainc(a, b, x),
        sf=lambda x, a, b: betainc(b, a, 1 - x),
    ),
    "gamma": Family(
        lambda x, a: xlogy(a - 1, x) - x - gammaln(a),
        0,
        cdf=lambda x, a: gammainc(a, x),
        sf=lambda x, a: gammaincc(a, x),
    ),
    "invgamma": Family(lambda x, a: -(a + 1) * np.log(x) - gammaln(a) - 1 / x, 0, open_below=True),
    "chi2": Family(
        lambda x, df: xlogy(df / 2 - 1, x) - x / 2 - gammaln(df / 2) - np.log(2) * df / 2,
        0,
        cdf=lambda x, df: gammainc(df / 2, x / 2),
        sf=lambda x, df: gammaincc(df / 2, x / 2),
    ),
    "t": Family(
        _t_log_density,
        cdf=_t_cdf,
        sf=lambda x, df: _t_cdf(-x, df),
    ),
    "f": Family(
        lambda x, m, n: (
            (n * np.log(n) + m * np.log(m)) / 2
            + xlogy(m / 2 - 1, x)
            - (m + n) / 2 * np.log(n + m * x)
            - betaln(m / 2, n / 2)
        ),
        0,
    ),
    "lognorm": Family(
        lambda x, s: -(np.log(x) ** 2) / (2 * s * s) - np.log(s * x) - _LOG_ROOT_TWO_PI,
        0,
        cdf=lambda x, s: ndtr(np.log(x) / s),
        sf=lambda x, s: ndtr(-np.log(x) / s),
        open_below=True,
    ),
    "halfnorm": Family(lambda x: np.log(2) - x * x / 2 - _LOG_ROOT_TWO_PI, 0),
    "cauchy": Family(lambda x: -np.log(np.pi) - np.log1p(x * x), cdf=lambda x: np.arctan2(1.0, -x) / np.pi),
    "laplace": Family(lambda x: -abs(x) - np.log(2)),
    "logistic": Family(lambda x: -abs(x) - 2 * np.log1p(np.exp(-abs(x))), cdf=expit, sf=lambda x: expit(-x)),
    "pareto": Family(
        lambda x, b: np.log(b) - (b + 1) * np.log(x), 1, cdf=lambda x, b: 1 - x**-b, sf=lambda x, b: x**-b
    ),
    "rayleigh": Family(lambda x: np.log(x) - x * x / 2, 0, open_below=True),
    "gumbel_r": Family(lambda x: -x - np.exp(-x), cdf=lambda x: np.exp(-np.exp(-x))),
    "weibull_min": Family(
        lambda x, c: np.log(c) + xlogy(c - 1, x) - x**c,
        0,
        cdf=lambda x, c: -np.expm1(-(x**c)),
        sf=lambda x, c: np.exp(-(x**c)),
    ),
}

DISCRETE = {
    "bernoulli": Family(lambda k, p: xlogy(k, p) + xlog1py(1 - k, -p), 0, lambda p: 1, _is_share),
    "binom": Family(
        lambda k, n, p: _log_choose(n, k) + xlogy(k, p) + xlog1py(n - k, -p),
        0,
        lambda n, p: n,
        lambda n, p: _is_count(n) & _is_share(p),
        cdf=lambda k, n, p: betainc(n - k, k + 1, 1 - p),
        sf=lambda k, n, p: betainc(k + 1, n - k, p),
    ),
    "poisson": Family(
        lambda k, mu: xlogy(k, mu) - gammaln(k + 1) - mu,
        0,
        valid=lambda mu: mu >= 0,
        cdf=lambda k, mu: gammaincc(k + 1, mu),
        sf=lambda k, mu: gammainc(k + 1, mu),
    ),
    "geom": Family(lambda k, p: xlog1py(k - 1, -p) + np.log(p), 1, valid=lambda p: (p > 0) & (p <= 1)),
    "nbinom": Family(
        lambda k, n, p: _log_choose(n + k - 1, k) + n * np.log(p) + xlog1py(k, -p),
        0,
        valid=lambda n, p: (n > 0) & (p > 0) & (p <= 1),
        cdf=lambda k, n, p: betainc(n, k + 1, p),
        sf=lambda k, n, p: betainc(k + 1, n, 1 - p),
    ),
    "betabinom": Family(
        lambda k, n, a, b: _log_choose(n, k) + betaln(k + a, n - k + b) - betaln(a, b),
        0,
        lambda n, a, b: n,
        lambda n, a, b: _is_count(n) & _positive(a, b),
    ),
    "hypergeom": Family(
        lambda k, total, n, drawn: _log_choose(n, k) + _log_choose(total - n, drawn - k) - _log_choose(total, drawn),
        0,
        lambda total, n, drawn: np.minimum(n, drawn),
        lambda total, n, drawn: (total > 0) & _is_count(n) & _is_count(drawn) & (n <= total) & (drawn <= total),
    ),
}


@family
def _distribution_method(method: Any) -> Operation | None:
    distribution, name = method.__self__, method.__name__
    if not standard_name(distribution) or name not in ELEMENTWISE_METHODS:
        return None
    formulas = CONTINUOUS.get(distribution.name) or DISCRETE.get(distribution.name)
    is_known = formulas and (name.endswith(("pdf", "pmf")) or (name in ("cdf", "sf") and getattr(formulas, name)))
    return Operation(partial(_evaluate, distribution, formulas, name) if formulas and is_known else None, batch=method)


def split_parameters(distribution: Any, args: Any, kwargs: dict[str, Any]) -> tuple[list[Any], Any, Any]:
    """The shape parameters, location and scale, however they were passed."""
    shapes = (distribution.shapes or "").replace(",", " ").split()
    given = {"loc": 0, "scale": 1, **dict(zip([*shapes, "loc", "scale"], args, strict=False)), **kwargs}
    require(set(given) == {*shapes, "loc", "scale"})
    return [given[name] for name in shapes], given["loc"], given["scale"]


def _evaluate(distribution: Any, formulas: Family, method: str, x: Any, *args: Any, **kwargs: Any) -> Any:
    shapes, loc, scale = split_parameters(distribution, args, kwargs)
    shapes = [cast(value, "f") for value in shapes]
    discrete, unit = distribution.name in DISCRETE, type(scale) is int and scale == 1
    x = cast(x, "f") if type(loc) is int and loc == 0 else cast(x, "f") - cast(loc, "f")
    x = x if unit else x / (scale := cast(scale, "f"))
    below, high = (x <= formulas.low if formulas.open_below else x < formulas.low), formulas.high(*shapes)
    if method in ("cdf", "sf"):
        inner = getattr(formulas, method)(np.floor(x) if discrete else x, *shapes)
        result = where(x >= high, float(method == "cdf"), where(below, float(method == "sf"), inner))
    else:
        outside = below | (x > high) | (np.floor(x) < x) if discrete else below | (x > high)
        result = where(outside, -np.inf, formulas.log_density(x, *shapes))
        if method.startswith("log"):
            result = result if unit else result - np.log(scale)
        else:
            result = np.exp(result) if unit else np.exp(result) / scale
    return where(formulas.valid(*shapes) & (scale > 0), result, np.nan)

"""The common scipy.stats distributions as arithmetic, in log space so that 100,000 trials do not overflow."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from .control_flow import for_loop
from .elementwise import betainc, betaln, erf, expit, gammainc, gammaincc, gammaln, ndtr, where, xlog1py, xlogy
from .reductions import max_
from .shaping import broadcast_arrays
from .special import gamma_quantile, is_whole, log_choose, normal_quantile
from .terms import assume, cast, op

Formula = Callable[..., Any]

_LOG_ROOT_TWO_PI = 0.5 * np.log(2 * np.pi)


def _positive(*shapes: Any) -> Any:
    return reduce(np.bitwise_and, (value > 0 for value in shapes), np.True_)


@dataclass(frozen=True)
class Family:
    """Formulas for the standard form. Each takes the shape parameters last."""

    log_density: Formula
    support: Formula = lambda *shapes: (-np.inf, np.inf)
    valid: Formula = _positive
    cdf: Formula | None = None
    sf: Formula | None = None
    quantile: Formula | None = None  # from the shares p below it and q above; a discrete family can do without
    moments: Formula | None = None  # the mean and the variance
    open_below: bool = False


def _from_zero(*_: Any) -> tuple[float, float]:
    return 0, np.inf


def _zero_to_one(*_: Any) -> tuple[float, float]:
    return 0, 1


def _is_share(p: Any) -> Any:
    return (p >= 0) & (p <= 1)


def _is_count(n: Any) -> Any:
    return (n >= 0) & is_whole(n)


def _log_share(p: Any, q: Any) -> Any:
    """The log of p, which is 1 - q."""
    return where(p < q, np.log(p), np.log1p(-q))


def _log_normal(x: Any) -> Any:
    return -x * x / 2 - _LOG_ROOT_TWO_PI


def _t_cdf(x: Any, df: Any) -> Any:
    tail = 0.5 * betainc(df / 2, 0.5, df / (df + x * x))
    return where(df == np.inf, ndtr(x), where(x < 0, tail, 1 - tail))


def _t_log_density(x: Any, df: Any) -> Any:
    finite = -betaln(df / 2, 0.5) - 0.5 * np.log(df) - (df + 1) / 2 * np.log1p(x * x / df)
    return where(df == np.inf, _log_normal(x), finite)


def _beta_quantile(p: Any, q: Any, a: Any, b: Any) -> Any:
    x = op("betaincinv", where(p < q, a, b), where(p < q, b, a), np.minimum(p, q))
    return where(p < q, x, 1 - x)


def _beta_odds(p: Any, q: Any, a: Any, b: Any) -> Any:
    """x / (1 - x) at a beta distribution's quantile. Near 1, x itself has too few digits."""
    x, rest = op("betaincinv", a, b, p), op("betaincinv", b, a, q)
    return where((p < q) | (rest > 0.999), x, 1 - rest) / where((p >= q) | (x > 0.999), rest, 1 - x)


def _geometric_quantile(share: Any, _: Any, p: Any) -> Any:
    k = np.ceil(np.log1p(-share) / np.log1p(-p))
    return where((k > 0) & (-np.expm1(np.log1p(-p) * (k - 1)) >= share), k - 1, k)


def _whole_quantile(p: Any, _: Any, low: Any, high: Any) -> Any:
    k = np.ceil(p * (high - low) + low) - 1
    before = np.clip(k - 1, low, high)
    return where((before - low + 1) / (high - low) >= p, before, k)


def _t_quantile(p: Any, q: Any, df: Any) -> Any:
    assume(df != np.inf)
    return np.sign(p - q) * np.sqrt(df * _beta_odds(abs(p - q), 2 * np.minimum(p, q), 0.5, df / 2))


def _normal_between(a: Any, b: Any) -> Any:
    return where(a > 0, ndtr(-a) - ndtr(-b), ndtr(b) - ndtr(a))


def _truncated_share(a: Any, b: Any) -> Any:
    share = _normal_between(a, b)
    assume((share > 1e-290) | ~(a < b))
    return share


def _truncated_moments(a: Any, b: Any) -> tuple[Any, Any]:
    at_a, at_b = (np.exp(_log_normal(end)) / _truncated_share(a, b) for end in (a, b))
    mean = at_a - at_b
    return mean, 1 + where(at_a > 0, (a - mean) * at_a, 0.0) - where(at_b > 0, (b - mean) * at_b, 0.0)


def _triangle_cdf(x: Any, c: Any) -> Any:
    return where(x < c, x * x / c, 1 - (1 - x) ** 2 / (1 - c))


def _weibull_moments(c: Any) -> tuple[Any, Any]:
    mean = np.exp(gammaln(1 + 1 / c))
    return mean, np.exp(gammaln(1 + 2 / c)) - mean * mean


def _skew_normal_moments(a: Any) -> tuple[Any, Any]:
    mean = np.sqrt(2 / np.pi) * a / np.sqrt(1 + a * a)
    return mean, 1 - mean * mean


def _log_hypergeometric(k: Any, total: Any, n: Any, drawn: Any) -> Any:
    return log_choose(n, k) + log_choose(total - n, drawn - k) - log_choose(total, drawn)


def _log_beta_binomial(k: Any, n: Any, a: Any, b: Any) -> Any:
    return log_choose(n, k) + betaln(k + a, n - k + b) - betaln(a, b)


def _summed(log_mass: Formula, support: Formula, **more: Any) -> Family:
    """A discrete family with a finite support, whose tails have no formula."""

    def tail(is_upper: bool, k: Any, *shapes: Any) -> Any:
        low, high = support(*shapes)

        def added(index: Any, total: Any) -> Any:
            is_in = (index >= low) & (index <= high) & ((index > k) == is_upper)
            return total + where(is_in, np.exp(log_mass(cast(index, "f"), *shapes)), 0.0)

        return for_loop(0, cast(max_(high), "i") + 1, added, broadcast_arrays(0.0, k, *shapes)[0], turns=100)

    return Family(log_mass, support, cdf=lambda *at: tail(False, *at), sf=lambda *at: tail(True, *at), **more)


CONTINUOUS = {
    "norm": Family(_log_normal, cdf=ndtr, sf=lambda x: ndtr(-x), quantile=normal_quantile, moments=lambda: (0, 1)),
    "uniform": Family(
        lambda x: 0.0 * x,
        _zero_to_one,
        cdf=lambda x: x,
        sf=lambda x: 1 - x,
        quantile=lambda p, q: p,
        moments=lambda: (0.5, 1 / 12),
    ),
    "expon": Family(
        lambda x: -x,
        _from_zero,
        cdf=lambda x: -np.expm1(-x),
        sf=lambda x: np.exp(-x),
        quantile=lambda p, q: -_log_share(q, p),
        moments=lambda: (1, 1),
    ),
    "beta": Family(
        lambda x, a, b: xlogy(a - 1, x) + xlog1py(b - 1, -x) - betaln(a, b),
        _zero_to_one,
        cdf=lambda x, a, b: betainc(a, b, x),
        sf=lambda x, a, b: betainc(b, a, 1 - x),
        quantile=_beta_quantile,
        moments=lambda a, b: (a / (a + b), a * b / ((a + b) ** 2 * (a + b + 1))),
    ),
    "gamma": Family(
        lambda x, a: xlogy(a - 1, x) - x - gammaln(a),
        _from_zero,
        cdf=lambda x, a: gammainc(a, x),
        sf=lambda x, a: gammaincc(a, x),
        quantile=gamma_quantile,
        moments=lambda a: (a, a),
    ),
    "invgamma": Family(
        lambda x, a: -(a + 1) * np.log(x) - gammaln(a) - 1 / x,
        _from_zero,
        cdf=lambda x, a: gammaincc(a, 1 / x),
        sf=lambda x, a: gammainc(a, 1 / x),
        quantile=lambda p, q, a: 1 / gamma_quantile(q, p, a),
        moments=lambda a: (where(a > 1, 1 / (a - 1), np.inf), where(a > 2, 1 / ((a - 1) ** 2 * (a - 2)), np.inf)),
        open_below=True,
    ),
    "chi2": Family(
        lambda x, df: xlogy(df / 2 - 1, x) - x / 2 - gammaln(df / 2) - np.log(2) * df / 2,
        _from_zero,
        cdf=lambda x, df: gammainc(df / 2, x / 2),
        sf=lambda x, df: gammaincc(df / 2, x / 2),
        quantile=lambda p, q, df: 2 * gamma_quantile(p, q, df / 2),
        moments=lambda df: (df, 2 * df),
    ),
    "t": Family(
        _t_log_density,
        cdf=_t_cdf,
        sf=lambda x, df: _t_cdf(-x, df),
        quantile=_t_quantile,
        moments=lambda df: (where(df > 1, 0.0, np.inf), where(df > 2, 1 + 2 / (df - 2), where(df > 1, np.inf, np.nan))),
    ),
    "f": Family(
        lambda x, m, n: (
            (n * np.log(n) + m * np.log(m)) / 2
            + xlogy(m / 2 - 1, x)
            - (m + n) / 2 * np.log(n + m * x)
            - betaln(m / 2, n / 2)
        ),
        _from_zero,
        cdf=lambda x, m, n: betainc(m / 2, n / 2, m * x / (n + m * x)),
        sf=lambda x, m, n: betainc(n / 2, m / 2, n / (n + m * x)),
        quantile=lambda p, q, m, n: n / m * _beta_odds(p, q, m / 2, n / 2),
        moments=lambda m, n: (
            where(n > 2, n / (n - 2), np.inf),
            where(n > 4, 2 * n * n * (m + n - 2) / (m * (n - 2) ** 2 * (n - 4)), np.inf),
        ),
    ),
    "lognorm": Family(
        lambda x, s: -(np.log(x) ** 2) / (2 * s * s) - np.log(s * x) - _LOG_ROOT_TWO_PI,
        _from_zero,
        cdf=lambda x, s: ndtr(np.log(x) / s),
        sf=lambda x, s: ndtr(-np.log(x) / s),
        quantile=lambda p, q, s: np.exp(s * normal_quantile(p, q)),
        moments=lambda s: (np.exp(s * s / 2), np.exp(s * s) * np.expm1(s * s)),
        open_below=True,
    ),
    "halfnorm": Family(
        lambda x: np.log(2) + _log_normal(x),
        _from_zero,
        cdf=lambda x: erf(x / np.sqrt(2)),
        sf=lambda x: 2 * ndtr(-x),
        quantile=lambda p, q: normal_quantile(1 - q / 2, q / 2),
        moments=lambda: (np.sqrt(2 / np.pi), 1 - 2 / np.pi),
    ),
    "truncnorm": Family(
        lambda x, a, b: _log_normal(x) - np.log(_truncated_share(a, b)),
        lambda a, b: (a, b),
        lambda a, b: a < b,
        cdf=lambda x, a, b: _normal_between(a, x) / _truncated_share(a, b),
        sf=lambda x, a, b: _normal_between(x, b) / _truncated_share(a, b),
        quantile=lambda p, q, a, b: normal_quantile(
            ndtr(a) + p * _truncated_share(a, b), ndtr(-b) + q * _truncated_share(a, b)
        ),
        moments=_truncated_moments,
    ),
    "skewnorm": Family(
        lambda x, a: np.log(2 * ndtr(a * x)) + _log_normal(x), valid=np.isfinite, moments=_skew_normal_moments
    ),
    "triang": Family(
        lambda x, c: np.log(where(x == c, 2.0, where(x < c, 2 * x / c, 2 * (1 - x) / (1 - c)))),
        _zero_to_one,
        _is_share,
        cdf=_triangle_cdf,
        sf=lambda x, c: 1 - _triangle_cdf(x, c),
        quantile=lambda p, q, c: where(p < c, np.sqrt(c * p), 1 - np.sqrt((1 - c) * q)),
        moments=lambda c: ((c + 1) / 3, (1 - c + c * c) / 18),
    ),
    "maxwell": Family(
        lambda x: np.log(2 * x * x) + _log_normal(x),
        _from_zero,
        cdf=lambda x: gammainc(1.5, x * x / 2),
        sf=lambda x: gammaincc(1.5, x * x / 2),
        quantile=lambda p, q: np.sqrt(2 * gamma_quantile(p, q, np.float64(1.5))),
        moments=lambda: (np.sqrt(8 / np.pi), 3 - 8 / np.pi),
    ),
    "cauchy": Family(
        lambda x: -np.log(np.pi) - np.log1p(x * x),
        cdf=lambda x: np.arctan2(1.0, -x) / np.pi,
        sf=lambda x: np.arctan2(1.0, x) / np.pi,
        quantile=lambda p, q: np.sign(p - q) / np.tan(np.pi * np.minimum(p, q)),
        moments=lambda: (np.nan, np.nan),
    ),
    "laplace": Family(
        lambda x: -abs(x) - np.log(2),
        cdf=lambda x: where(x > 0, 1 - np.exp(-x) / 2, np.exp(x) / 2),
        sf=lambda x: where(x < 0, 1 - np.exp(x) / 2, np.exp(-x) / 2),
        quantile=lambda p, q: where(p > q, -np.log(2 * q), np.log(2 * p)),
        moments=lambda: (0, 2),
    ),
    "logistic": Family(
        lambda x: -abs(x) - 2 * np.log1p(np.exp(-abs(x))),
        cdf=expit,
        sf=lambda x: expit(-x),
        quantile=lambda p, q: np.log(p / q),
        moments=lambda: (0, np.pi**2 / 3),
    ),
    "pareto": Family(
        lambda x, b: np.log(b) - (b + 1) * np.log(x),
        lambda b: (1, np.inf),
        cdf=lambda x, b: 1 - x**-b,
        sf=lambda x, b: x**-b,
        quantile=lambda p, q, b: q ** (-1 / b),
        moments=lambda b: (where(b > 1, b / (b - 1), np.inf), where(b > 2, b / ((b - 2) * (b - 1) ** 2), np.inf)),
    ),
    "rayleigh": Family(
        lambda x: np.log(x) - x * x / 2,
        _from_zero,
        cdf=lambda x: -np.expm1(-x * x / 2),
        sf=lambda x: np.exp(-x * x / 2),
        quantile=lambda p, q: np.sqrt(-2 * _log_share(q, p)),
        moments=lambda: (np.sqrt(np.pi / 2), 2 - np.pi / 2),
        open_below=True,
    ),
    "gumbel_r": Family(
        lambda x: -x - np.exp(-x),
        cdf=lambda x: np.exp(-np.exp(-x)),
        sf=lambda x: -np.expm1(-np.exp(-x)),
        quantile=lambda p, q: -np.log(-_log_share(p, q)),
        moments=lambda: (np.euler_gamma, np.pi**2 / 6),
    ),
    "weibull_min": Family(
        lambda x, c: np.log(c) + xlogy(c - 1, x) - x**c,
        _from_zero,
        cdf=lambda x, c: -np.expm1(-(x**c)),
        sf=lambda x, c: np.exp(-(x**c)),
        quantile=lambda p, q, c: (-_log_share(q, p)) ** (1 / c),
        moments=_weibull_moments,
    ),
}

DISCRETE = {
    "bernoulli": Family(
        lambda k, p: xlogy(k, p) + xlog1py(1 - k, -p),
        _zero_to_one,
        _is_share,
        cdf=lambda k, p: 1 - p,
        sf=lambda k, p: p,
        moments=lambda p: (p, p * (1 - p)),
    ),
    "binom": Family(
        lambda k, n, p: log_choose(n, k) + xlogy(k, p) + xlog1py(n - k, -p),
        lambda n, p: (0, n),
        lambda n, p: _is_count(n) & _is_share(p),
        cdf=lambda k, n, p: betainc(n - k, k + 1, 1 - p),
        sf=lambda k, n, p: betainc(k + 1, n - k, p),
        moments=lambda n, p: (n * p, n * p - n * (p * p)),
    ),
    "poisson": Family(
        lambda k, mu: xlogy(k, mu) - gammaln(k + 1) - mu,
        _from_zero,
        lambda mu: mu >= 0,
        cdf=lambda k, mu: gammaincc(k + 1, mu),
        sf=lambda k, mu: gammainc(k + 1, mu),
        moments=lambda mu: (mu, mu),
    ),
    "geom": Family(
        lambda k, p: xlog1py(k - 1, -p) + np.log(p),
        lambda p: (1, np.inf),
        lambda p: (p > 0) & (p <= 1),
        cdf=lambda k, p: -np.expm1(xlog1py(k, -p)),
        sf=lambda k, p: np.exp(xlog1py(k, -p)),
        quantile=_geometric_quantile,
        moments=lambda p: (1 / p, (1 - p) / p / p),
    ),
    "nbinom": Family(
        lambda k, n, p: log_choose(n + k - 1, k) + n * np.log(p) + xlog1py(k, -p),
        _from_zero,
        lambda n, p: (n > 0) & (p > 0) & (p <= 1),
        cdf=lambda k, n, p: betainc(n, k + 1, p),
        sf=lambda k, n, p: betainc(k + 1, n, 1 - p),
        moments=lambda n, p: (n * (1 - p) / p, n * (1 - p) / (p * p)),
    ),
    "randint": Family(
        lambda k, low, high: -np.log(high - low),
        lambda low, high: (low, high - 1),
        lambda low, high: (low < high) & is_whole(low) & is_whole(high),
        cdf=lambda k, low, high: (k - low + 1) / (high - low),
        sf=lambda k, low, high: (high - 1 - k) / (high - low),
        quantile=_whole_quantile,
        moments=lambda low, high: ((low + high - 1) / 2, ((high - low) ** 2 - 1) / 12),
    ),
    "betabinom": _summed(
        _log_beta_binomial,
        lambda n, a, b: (0, n),
        valid=lambda n, a, b: _is_count(n) & _positive(a, b),
        moments=lambda n, a, b: (n * a / (a + b), n * a * b * (a + b + n) / ((a + b) ** 2 * (a + b + 1))),
    ),
    "hypergeom": _summed(
        _log_hypergeometric,
        lambda total, n, drawn: (np.maximum(drawn - (total - n), 0), np.minimum(n, drawn)),
        valid=lambda total, n, drawn: (total > 0) & _is_count(n) & _is_count(drawn) & (n <= total) & (drawn <= total),
        moments=lambda total, n, drawn: (
            n * drawn / total,
            n * drawn * (total - n) * (total - drawn) / (total * total * (total - 1)),
        ),
    ),
}

"""Statistics of samples, and the common tests. Where scipy gives a named tuple, a recipe gives its members."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ..errors import require
from .calculus import corrcoef, scatter
from .elementwise import betainc, gammaincc, where, xlogy
from .linear_systems import approximate
from .reductions import any_, max_, mean, median, min_, searchsorted, sort, std, sum_, var
from .registry import once_imported, recipe
from .shaping import concatenate, size
from .terms import array, assume, cast, flat, has_kind, length, ndim


def _count(a: Any, axis: Any) -> Any:
    return size(a) if axis is None else length(a, axis)


def _p_value(both_tails: Any, statistic: Any, alternative: str) -> Any:
    """For a statistic whose distribution is symmetric about zero."""
    require(alternative in ("two-sided", "less", "greater"))
    if alternative == "two-sided":
        return both_tails
    return where(statistic < 0 if alternative == "less" else statistic > 0, both_tails / 2, 1 - both_tails / 2)


def _t_test(difference: Any, variance: Any, freedom: Any, alternative: str) -> tuple[Any, Any]:
    t = approximate(difference / np.sqrt(variance))
    return t, _p_value(betainc(freedom / 2, 0.5, freedom / (freedom + t * t)), t, alternative)


def ttest_1samp(a: Any, popmean: Any, axis: Any = 0, *, alternative: str = "two-sided") -> tuple[Any, Any]:
    require(ndim(popmean) == 0)
    count = _count(a, axis)
    return _t_test(mean(a, axis) - popmean, var(a, axis, ddof=1) / count, count - 1, alternative)


def ttest_rel(a: Any, b: Any, axis: Any = 0, *, alternative: str = "two-sided") -> tuple[Any, Any]:
    return ttest_1samp(cast(a, "f") - cast(b, "f"), 0.0, axis, alternative=alternative)


def ttest_ind(a: Any, b: Any, *, axis: Any = 0, equal_var: Any = True, alternative: str = "two-sided") -> Any:
    require(ndim(a) == ndim(b))
    m, n = _count(a, axis), _count(b, axis)
    assume((array(m) > 1) & (n > 1))
    first, second = var(a, axis, ddof=1), var(b, axis, ddof=1)
    pooled = ((m - 1) * first + (n - 1) * second) / (m + n - 2) * (1 / m + 1 / n)
    apart = first / m + second / n
    welch = where(apart == 0, 1.0, apart**2 / ((first / m) ** 2 / (m - 1) + (second / n) ** 2 / (n - 1)))
    variance, freedom = where(equal_var, pooled, apart), where(equal_var, m + n - 2, welch)
    return _t_test(mean(a, axis) - mean(b, axis), variance, freedom, alternative)


def f_oneway(*samples: Any) -> tuple[Any, Any]:
    require(len(samples) > 1 and all(ndim(sample) == 1 for sample in samples))
    everything = concatenate(samples)
    between = sum(length(sample) * (mean(sample) - mean(everything)) ** 2 for sample in samples)
    within = sum(length(sample) * var(sample) for sample in samples)
    groups, rest = len(samples) - 1, length(everything) - len(samples)
    return approximate(between / groups / (within / rest)), betainc(rest / 2, groups / 2, within / (within + between))


def chisquare(f_obs: Any, f_exp: Any = None, ddof: Any = 0) -> tuple[Any, Any]:
    require(ndim(f_obs) == 1 and (f_exp is None or ndim(f_exp) == 1))
    expected = mean(f_obs) if f_exp is None else cast(f_exp, "f")
    if f_exp is not None:
        assume(abs(sum_(f_obs) - sum_(expected)) <= 1.49e-8 * sum_(expected))
    statistic = approximate(sum_((cast(f_obs, "f") - expected) ** 2 / expected))
    return statistic, gammaincc((length(f_obs) - 1 - ddof) / 2, statistic / 2)


def _correlation_test(x: Any, y: Any, alternative: str) -> tuple[Any, Any]:
    r = corrcoef(x, y)[0, 1]
    r = where((min_(x) < max_(x)) & (min_(y) < max_(y)), r, np.nan)
    return r, _p_value(betainc(length(x) / 2 - 1, 0.5, (1 - r) * (1 + r)), r, alternative)


def pearsonr(x: Any, y: Any, *, alternative: str = "two-sided") -> tuple[Any, Any]:
    assume(length(x) > 1)
    r, p = _correlation_test(x, y, alternative)
    return where(length(x) == 2, np.rint(r), r), where((length(x) == 2) & ~np.isnan(r), 1.0, p)


def spearmanr(a: Any, b: Any, *, alternative: str = "two-sided") -> tuple[Any, Any]:
    require(ndim(a) == ndim(b) == 1)
    r, p = _correlation_test(rankdata(a), rankdata(b), alternative)
    return r, where(length(a) > 2, p, np.nan)


def rankdata(a: Any, method: str = "average") -> Any:
    require(method == "average", "the page has only the method average")
    values = flat(cast(a, "f"))
    below, up_to = (searchsorted(sort(values), values, side) for side in ("left", "right"))
    return where(any_(np.isnan(values)), np.nan, (below + up_to + 1) / 2)


def linregress(x: Any, y: Any) -> Any:
    """The slope, the intercept, the correlation, the two-sided p-value and the slope's standard error."""
    sums, count = scatter(x, y, True)
    assume(np.min(x) < np.max(x))
    slope, r, freedom = sums[0, 1] / sums[0, 0], corrcoef(x, y)[0, 1], count - 2
    p = betainc(freedom / 2, 0.5, (1 - r) * (1 + r))
    error = np.sqrt((1 - r * r) * sums[1, 1] / sums[0, 0] / freedom)
    level = cast(sums[1, 1] == 0, "f")
    return slope, mean(y) - slope * mean(x), r, where(count == 2, level, p), where(count == 2, 0.0, error)


def sem(a: Any, axis: Any = 0, ddof: Any = 1) -> Any:
    return std(a, axis, ddof=ddof) / np.sqrt(_count(a, axis))


def zscore(a: Any, axis: Any = 0, ddof: Any = 0) -> Any:
    centre, spread = mean(a, axis, keepdims=True), std(a, axis, ddof=ddof, keepdims=True)
    return where(spread <= abs(np.finfo(float).eps * centre), np.nan, (array(a) - centre) / spread)


def _standard_moment(a: Any, axis: Any, order: int) -> Any:
    return approximate(mean(zscore(a, axis) ** order, axis))


def skew(a: Any, axis: Any = 0, bias: bool = True) -> Any:
    found, n = _standard_moment(a, axis, 3), cast(_count(a, axis), "f")
    return found if bias else where(n > 2, found * np.sqrt((n - 1) * n) / (n - 2), found)


def kurtosis(a: Any, axis: Any = 0, fisher: bool = True, bias: bool = True) -> Any:
    found, n = _standard_moment(a, axis, 4), cast(_count(a, axis), "f")
    if not bias:
        found = where(n > 3, ((n * n - 1) * found - 3 * (n - 1) ** 2) / ((n - 2) * (n - 3)) + 3, found)
    return found - 3 if fisher else found


def describe(a: Any, axis: Any = 0, ddof: Any = 1, bias: bool = True) -> tuple[Any, ...]:
    shape = skew(a, axis, bias), kurtosis(a, axis, bias=bias)
    return _count(a, axis), (min_(a, axis), max_(a, axis)), mean(a, axis), var(a, axis, ddof=ddof), *shape


def entropy(pk: Any, qk: Any = None, base: Any = None) -> Any:
    shares = array(pk) / sum_(pk, 0, keepdims=True)
    terms = -xlogy(shares, shares)
    if qk is not None:
        require(ndim(pk) == ndim(qk))
        terms = xlogy(shares, where(shares == 0, 1.0, shares / (array(qk) / sum_(qk, 0, keepdims=True))))
    return sum_(terms, 0) / (1.0 if base is None else np.log(cast(base, "f")))


def gmean(a: Any, axis: Any = 0) -> Any:
    return np.exp(mean(np.log(cast(a, "f")), axis))


@once_imported("scipy.stats")
def _register(stats: Any) -> None:
    tests = (ttest_1samp, ttest_rel, ttest_ind, f_oneway, chisquare, pearsonr, spearmanr, linregress)
    for body in (*tests, rankdata, sem, zscore, skew, kurtosis, describe, entropy, gmean):
        recipe(getattr(stats, body.__name__))(body)


def _of_floats(summary: Callable[[Any], Any], fewest: int, data: Any) -> Any:
    """The `statistics` module computes in fractions, and its result is whole if it can be and the data are."""
    require(ndim(data) == 1 and has_kind(data, "f"), "the page has it only for floats")
    assume((length(data) >= fewest) & np.isfinite(array(data)))
    return approximate(summary(data))


@once_imported("statistics")
def _register_python(statistics: Any) -> None:
    for name, summary in {"mean": mean, "median": median, "pvariance": var, "pstdev": std}.items():
        recipe(getattr(statistics, name), returns="python")(partial(_of_floats, summary, 1))
    recipe(statistics.variance, returns="python")(partial(_of_floats, partial(var, ddof=1), 2))
    recipe(statistics.stdev, returns="python")(lambda data: _of_floats(partial(std, ddof=1), 2, cast(data, "f")))
    recipe(statistics.fmean, returns="python")(lambda data: _of_floats(mean, 1, cast(data, "f")))

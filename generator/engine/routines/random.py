"""The methods of numpy's generators that seed them and draw from a distribution: their arguments, sizes and errors."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..errors import require
from ..ops.registry import routine
from ..ops.streams import HAS_SPARE, reseed, seeded, slot
from . import samplers
from .samplers import check, is_legacy

Generator, RandomState = np.random.Generator, np.random.RandomState


def method(*names: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """The routine for these methods, of whichever of the two generators has them."""
    return routine(
        *(getattr(owner, name) for owner in (Generator, RandomState) for name in names if hasattr(owner, name))
    )


def is_array(value: Any) -> bool:
    return isinstance(value, list | tuple) or np.ndim(value) > 0


def reals(value: Any) -> Any:
    return np.asarray(value, float) if is_array(value) else float(value)


def wholes(value: Any) -> Any:
    return np.asarray(value).astype(int) if is_array(value) else int(value)


def shape_of(size: Any, *parameters: Any) -> Any:
    """The shape of the draws, as a tuple; or None for one number."""
    if size is not None:
        return tuple(size) if is_array(size) else (size,)
    arrays = [parameter for parameter in parameters if is_array(parameter)]
    return np.broadcast_arrays(*arrays)[0].shape if arrays else None


def draws(sampler: Callable[..., Any], generator: Any, size: Any, *parameters: Any, dtype: type = float) -> Any:
    """A draw for each element of the broadcast parameters, in the order of the rows."""
    shape = shape_of(size, *parameters)
    if shape is None:
        return sampler(generator, *parameters)
    columns = [np.broadcast_to(given, shape).flatten() if is_array(given) else given for given in parameters]
    # An array of zeros would be a constant of the page, and count towards its bytes.
    values = np.full(shape, dtype(slot(generator, HAS_SPARE))).flatten()
    for index in range(len(values)):
        values[index] = sampler(generator, *[column[index] if is_array(column) else column for column in columns])
    return values.reshape(shape) if len(shape) != 1 else values


def _standard(sampler: Callable[..., Any], generator: Any, size: Any, *parameters: Any) -> Any:
    """Draws that the parameters only shift or stretch."""
    return draws(sampler, generator, shape_of(size, *parameters))


def _require_doubles(dtype: Any) -> None:
    require(np.dtype(dtype) == np.float64, "the page computes only in 64 bits")


# Seeding


@routine(np.random.default_rng)
def default_rng(seed: Any) -> Any:
    return seed if isinstance(seed, Generator) else seeded(Generator, seed)


@routine(RandomState)
def random_state(seed: Any) -> Any:
    return seeded(RandomState, seed)


@method("seed")
def seed(generator: Any, seed: Any) -> None:
    reseed(generator, seed)


# From uniform draws


@method("random", "random_sample")
def random(generator: Any, size: Any = None, dtype: Any = float) -> Any:
    _require_doubles(dtype)
    return draws(samplers.uniform, generator, size)


@method("rand")
def rand(generator: Any, *shape: Any) -> Any:
    return draws(samplers.uniform, generator, shape if shape else None)


@method("uniform")
def uniform(generator: Any, low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Any:
    low, width = reals(low), reals(high) - reals(low)
    check(is_legacy(generator) or width >= 0)
    return low + width * _standard(samplers.uniform, generator, size, width)


@method("triangular")
def triangular(generator: Any, left: Any, mode: Any, right: Any, size: Any = None) -> Any:
    left, mode, right = reals(left), reals(mode), reals(right)
    check((left <= mode) & (mode <= right) & (left < right))
    u, base = _standard(samplers.uniform, generator, size, left, mode, right), right - left
    rising, falling = left + np.sqrt(u * ((mode - left) * base)), right - np.sqrt((1 - u) * ((right - mode) * base))
    return reals(np.where(u <= (mode - left) / base, rising, falling))


def _placed(sampler: Callable[..., Any], generator: Any, loc: Any, scale: Any, size: Any) -> Any:
    loc, scale = reals(loc), reals(scale)
    check(scale >= 0)
    return loc + scale * _standard(sampler, generator, size, loc, scale)


@method("laplace")
def laplace(generator: Any, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Any:
    return _placed(samplers.laplace, generator, loc, scale, size)


@method("logistic")
def logistic(generator: Any, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Any:
    return _placed(samplers.logistic, generator, loc, scale, size)


@method("gumbel")
def gumbel(generator: Any, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Any:
    return _placed(samplers.gumbel, generator, loc, scale, size)


# From normal draws


@method("standard_normal")
def standard_normal(generator: Any, size: Any = None, dtype: Any = float) -> Any:
    _require_doubles(dtype)
    return draws(samplers.normal, generator, size)


@method("randn")
def randn(generator: Any, *shape: Any) -> Any:
    return draws(samplers.normal, generator, shape if shape else None)


@method("normal")
def normal(generator: Any, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Any:
    return _placed(samplers.normal, generator, loc, scale, size)


@method("lognormal")
def lognormal(generator: Any, mean: Any = 0.0, sigma: Any = 1.0, size: Any = None) -> Any:
    return reals(np.exp(normal(generator, mean, sigma, size)))


@method("standard_cauchy")
def standard_cauchy(generator: Any, size: Any = None) -> Any:
    return draws(samplers.cauchy, generator, size)


@method("multivariate_normal")
def multivariate_normal(
    generator: Any,
    mean: Any,
    cov: Any,
    size: Any = None,
    check_valid: str = "warn",
    tol: Any = 1e-8,
    *,
    method: str = "svd",
) -> Any:
    require(check_valid != "raise", "the page does not check a covariance")
    mean, cov = np.asarray(mean, float), np.asarray(cov, float)
    if method == "cholesky":
        mixing = np.linalg.cholesky(cov).T
    elif method == "eigh":
        variances, axes = np.linalg.eigh(cov)
        mixing = (axes * np.sqrt(abs(variances))).T
    else:
        axes, variances, rows = np.linalg.svd(cov)
        mixing = np.sqrt(variances)[:, None] * (rows if is_legacy(generator) else axes.T)
    shape = (*(shape_of(size) or ()), len(mean))
    return (generator.standard_normal(shape).reshape(-1, len(mean)) @ mixing + mean).reshape(shape)


# From exponential draws


@method("standard_exponential")
def standard_exponential(generator: Any, size: Any = None, dtype: Any = float) -> Any:
    _require_doubles(dtype)
    return draws(samplers.exponential, generator, size)


@method("exponential")
def exponential(generator: Any, scale: Any = 1.0, size: Any = None) -> Any:
    return _placed(samplers.exponential, generator, 0.0, scale, size)


@method("rayleigh")
def rayleigh(generator: Any, scale: Any = 1.0, size: Any = None) -> Any:
    check((scale := reals(scale)) >= 0)
    return reals(scale * np.sqrt(2 * _standard(samplers.exponential, generator, size, scale)))


@method("pareto")
def pareto(generator: Any, a: Any, size: Any = None) -> Any:
    check((a := reals(a)) > 0)
    power = _standard(samplers.exponential, generator, size, a) / a
    return reals(np.exp(power) - 1 if is_legacy(generator) else np.expm1(power))


@method("weibull")
def weibull(generator: Any, a: Any, size: Any = None) -> Any:
    check((a := reals(a)) >= 0)
    return draws(samplers.weibull, generator, size, a)


# From gamma draws


@method("standard_gamma")
def standard_gamma(generator: Any, shape: Any, size: Any = None, dtype: Any = float) -> Any:
    _require_doubles(dtype)
    check((shape := reals(shape)) >= 0)
    return draws(samplers.gamma, generator, size, shape)


@method("gamma")
def gamma(generator: Any, shape: Any, scale: Any = 1.0, size: Any = None) -> Any:
    shape, scale = reals(shape), reals(scale)
    check(scale >= 0)
    return scale * standard_gamma(generator, shape, shape_of(size, shape, scale))


@method("beta")
def beta(generator: Any, a: Any, b: Any, size: Any = None) -> Any:
    a, b = reals(a), reals(b)
    check((a > 0) & (b > 0))
    return draws(samplers.beta, generator, size, a, b)


@method("chisquare")
def chisquare(generator: Any, df: Any, size: Any = None) -> Any:
    check((df := reals(df)) > 0)
    return 2 * draws(samplers.gamma, generator, size, df / 2)


@method("standard_t")
def standard_t(generator: Any, df: Any, size: Any = None) -> Any:
    check((df := reals(df)) > 0)
    return draws(samplers.student, generator, size, df)


@method("f")
def f(generator: Any, dfnum: Any, dfden: Any, size: Any = None) -> Any:
    dfnum, dfden = reals(dfnum), reals(dfden)
    check((dfnum > 0) & (dfden > 0))
    return draws(samplers.variance_ratio, generator, size, dfnum, dfden)


@method("dirichlet")
def dirichlet(generator: Any, alpha: Any, size: Any = None) -> Any:
    alpha = np.asarray(alpha, float)
    check(alpha > 0 if is_legacy(generator) else alpha.max() >= 0.1)  # below that, a Generator has another method
    parts = standard_gamma(generator, alpha, (*(shape_of(size) or ()), len(alpha)))
    return parts * (1 / np.cumsum(parts, axis=-1)[..., -1:])


# Counts


@method("poisson")
def poisson(generator: Any, lam: Any = 1.0, size: Any = None) -> Any:
    check((lam := reals(lam)) >= 0)
    return draws(samplers.poisson, generator, size, lam, dtype=int)


@method("binomial")
def binomial(generator: Any, n: Any, p: Any, size: Any = None) -> Any:
    n, p = wholes(n), reals(p)
    check((n >= 0) & (p >= 0) & (p <= 1))
    sampler = samplers.legacy_binomial if is_legacy(generator) else samplers.binomial
    return draws(sampler, generator, size, n, p, dtype=int)


@method("negative_binomial")
def negative_binomial(generator: Any, n: Any, p: Any, size: Any = None) -> Any:
    n, p = reals(n), reals(p)
    check((n > 0) & (p > 0) & (p <= 1))
    return draws(samplers.negative_binomial, generator, size, n, p, dtype=int)


@method("geometric")
def geometric(generator: Any, p: Any, size: Any = None) -> Any:
    p = reals(p)
    check((p > 0) & (p <= 1))
    return draws(samplers.geometric, generator, size, p, dtype=int)


@method("multinomial")
def multinomial(generator: Any, n: Any, pvals: Any, size: Any = None) -> Any:
    """Each category takes a binomial share of what those before it have left."""
    require(not is_array(n) and np.asarray(pvals).ndim == 1, "the page takes one `n` and one row of probabilities")
    n, pvals = int(n), np.asarray(pvals, float)
    check(n >= 0 and np.all((pvals >= 0) & (pvals <= 1)) and pvals[:-1].sum() <= 1 + 1e-12)
    shape, last = (*(shape_of(size) or ()), len(pvals)), len(pvals) - 1
    counts, left, mass = np.zeros(shape, int).flatten(), n, 1.0
    for index in range(len(counts)):
        category = index % len(pvals)
        if category == last:
            counts[index], left, mass = left, n, 1.0
        else:
            count = samplers.binomial(generator, left, pvals[category] / mass)
            counts[index], left, mass = count, left - count, mass - pvals[category]
    return counts.reshape(shape)

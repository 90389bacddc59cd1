"""`rvs` of scipy's distributions, as the calls to numpy's generators that scipy makes."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from ..distributions import standard_name
from ..errors import require
from ..ops.registry import Operation, family, once_imported, routine
from .random import Generator, RandomState, is_array, reals, shape_of, wholes
from .random_choices import integers
from .samplers import check

# scipy draws these as the quantiles of uniform numbers.
_BY_INVERSION = ("truncnorm", "invgamma", "cauchy", "pareto", "gumbel_r", "weibull_min")


def _skew_normal(rng: Any, size: Any, a: Any) -> Any:
    first, second, share = rng.standard_normal(size), rng.standard_normal(size), a / np.sqrt(1 + a**2)
    return np.where(first >= 0, 1.0, -1.0) * (share * first + second * np.sqrt(1 - share**2))


# The standard form of each, from a generator, a size and the shape parameters.
_STANDARD: dict[str, Callable[..., Any]] = {
    "norm": lambda rng, size: rng.standard_normal(size),
    "uniform": lambda rng, size: rng.random(size),
    "expon": lambda rng, size: rng.standard_exponential(size),
    "laplace": lambda rng, size: rng.laplace(size=size),
    "logistic": lambda rng, size: rng.logistic(size=size),
    "lognorm": lambda rng, size, s: rng.lognormal(0.0, s, size),
    "triang": lambda rng, size, c: rng.triangular(0, c, 1, size),
    "halfnorm": lambda rng, size: np.abs(rng.standard_normal(size)),
    "rayleigh": lambda rng, size: np.sqrt(rng.chisquare(2, size)),
    "maxwell": lambda rng, size: np.sqrt(rng.chisquare(3, size)),
    "skewnorm": _skew_normal,
    "gamma": lambda rng, size, a: rng.standard_gamma(a, size),
    "beta": lambda rng, size, a, b: rng.beta(a, b, size),
    "chi2": lambda rng, size, df: rng.chisquare(df, size),
    "t": lambda rng, size, df: rng.standard_t(df, size),
    "f": lambda rng, size, dfn, dfd: rng.f(dfn, dfd, size),
    "bernoulli": lambda rng, size, p: rng.binomial(1, p, size),
    "binom": lambda rng, size, n, p: rng.binomial(n, p, size),
    "nbinom": lambda rng, size, n, p: rng.negative_binomial(n, p, size),
    "poisson": lambda rng, size, mu: rng.poisson(mu, size),
    "geom": lambda rng, size, p: rng.geometric(p, size),
    "randint": lambda rng, size, low, high: integers(rng, low, high, size),
}


def _generator(random_state: Any) -> Any:
    if random_state is None:
        return np.random.mtrand._rand
    return random_state if isinstance(random_state, Generator | RandomState) else RandomState(random_state)


def multivariate_draws(mean: Any, cov: Any, size: Any, random_state: Any) -> Any:
    return np.squeeze(_generator(random_state).multivariate_normal(mean, cov, size))


@cache
def _rvs_of(distribution: Any) -> Operation:
    def inverted(rng: Any, size: Any, *shapes: Any) -> Any:
        return distribution.ppf(rng.random(size), *shapes)

    standard: Callable[..., Any] = _STANDARD.get(distribution.name, inverted)
    is_discrete = hasattr(distribution, "pmf")
    names = [*(distribution.shapes or "").replace(",", " ").split(), "loc", *["scale"] * (not is_discrete), "size"]
    needs_positive_shape = distribution.name in ("lognorm", "gamma")  # numpy takes 0, and scipy does not

    def rvs(*args: Any, random_state: Any = None, **kwargs: Any) -> Any:
        given = {"loc": 0, "scale": 1, "size": None, **dict(zip(names, args, strict=False)), **kwargs}
        shapes = [given[name] for name in names[: names.index("loc")]]
        loc, scale = reals(given["loc"]), reals(given["scale"])
        check(scale >= 0)
        check(not needs_positive_shape or reals(shapes[0]) > 0)
        size = shape_of(given["size"], loc, scale, *map(reals, shapes))
        rng = _generator(random_state)
        if is_discrete:
            return wholes(standard(rng, size, *shapes) + loc)
        if np.all(scale == 0):  # scipy draws nothing
            return loc * np.ones(size or ())
        return standard(rng, size, *shapes) * scale + loc

    return Operation(routine=rvs)


@family
def _rvs(method: Any) -> Operation | None:
    is_known = method.__name__ == "rvs" and standard_name(method.__self__) in (*_STANDARD, *_BY_INVERSION)
    return _rvs_of(method.__self__) if is_known else None


@once_imported("scipy.stats")
def _multivariate(stats: Any) -> None:
    from_a_matrix = type(stats.multivariate_normal().cov_object)

    @routine(type(stats.multivariate_normal).rvs)
    def rvs(_: Any, mean: Any, cov: Any, size: Any = 1, random_state: Any = None) -> Any:
        require(is_array(cov) and np.asarray(cov).ndim == 2, "the page takes a whole covariance matrix")
        return multivariate_draws(mean, cov, size, random_state)

    @routine(type(stats.multivariate_normal()).rvs)
    def frozen_rvs(frozen: Any, size: Any = 1, random_state: Any = None) -> Any:
        require(isinstance(frozen.cov_object, from_a_matrix), "the page takes a whole covariance matrix")
        return rvs(None, frozen.mean, frozen.cov, size, frozen.random_state if random_state is None else random_state)

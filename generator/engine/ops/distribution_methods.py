"""The methods of a scipy.stats distribution, from its family's formulas for the standard form."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ..distributions import ELEMENTWISE_METHODS, standard_name
from ..errors import require
from .control_flow import while_loop
from .densities import CONTINUOUS, DISCRETE
from .elementwise import where
from .reductions import any_
from .registry import Operation, family
from .shaping import broadcast_arrays
from .terms import assume, cast

# Where a discrete tail is this close to the one that is asked for, scipy's own rounding decides the quantile.
_TIE = 1e-12


def split_parameters(distribution: Any, args: Any, kwargs: dict[str, Any]) -> tuple[list[Any], Any, Any]:
    """The shape parameters, location and scale, however they were passed."""
    shapes = (distribution.shapes or "").replace(",", " ").split()
    given = {"loc": 0, "scale": 1, **dict(zip([*shapes, "loc", "scale"], args, strict=False)), **kwargs}
    require(set(given) == {*shapes, "loc", "scale"})
    return [given[name] for name in shapes], given["loc"], given["scale"]


class _Distribution:
    """A family with its parameters. The methods have scipy's names."""

    def __init__(self, distribution: Any, args: Any, kwargs: dict[str, Any]) -> None:
        shapes, loc, scale = split_parameters(distribution, args, kwargs)
        self.is_discrete = distribution.name in DISCRETE
        self.family = (DISCRETE if self.is_discrete else CONTINUOUS)[distribution.name]
        self.shapes, self.loc, self.scale = [cast(value, "f") for value in shapes], cast(loc, "f"), cast(scale, "f")
        self.is_moved, self.is_scaled = not (type(loc) is int and loc == 0), not (type(scale) is int and scale == 1)
        self.low, self.high = self.family.support(*self.shapes)

    def _formula(self, name: str, *arguments: Any) -> Any:
        formula = getattr(self.family, name)
        require(formula, "the page does not have it for this distribution")
        return formula(*arguments, *self.shapes)

    def _where_valid(self, result: Any) -> Any:
        return where(self._formula("valid") & (self.scale > 0), result, np.nan)

    def _standard(self, x: Any) -> Any:
        x = x - self.loc if self.is_moved else x
        return x / self.scale if self.is_scaled else x

    def _placed(self, x: Any) -> Any:
        x = x * self.scale if self.is_scaled else x
        return self._where_valid(x + self.loc if self.is_moved else x)

    def _is_below(self, x: Any) -> Any:
        return x <= self.low if self.family.open_below else x < self.low

    def _log_density(self, x: Any) -> Any:
        outside = self._is_below(x) | (x > self.high)
        outside = outside | (np.floor(x) < x) if self.is_discrete else outside
        return where(outside, -np.inf, self._formula("log_density", x))

    def pdf(self, x: Any) -> Any:
        density = np.exp(self._log_density(self._standard(x)))
        return self._where_valid(density / self.scale if self.is_scaled else density)

    def logpdf(self, x: Any) -> Any:
        density = self._log_density(self._standard(x))
        return self._where_valid(density - np.log(self.scale) if self.is_scaled else density)

    pmf, logpmf = pdf, logpdf

    def _tail(self, name: str, x: Any) -> Any:
        inner = self._formula(name, np.floor(x) if self.is_discrete else x)
        return where(x >= self.high, float(name == "cdf"), where(self._is_below(x), float(name == "sf"), inner))

    def cdf(self, x: Any) -> Any:
        return self._where_valid(self._tail("cdf", self._standard(x)))

    def sf(self, x: Any) -> Any:
        return self._where_valid(self._tail("sf", self._standard(x)))

    def _log_tail(self, tail: Any, rest: Any, x: Any) -> Any:
        assume((tail != 0) | (x <= self.low) | (x >= self.high))  # scipy may have the log of what underflows
        return where(tail > 0.5, np.log1p(-rest), np.log(tail))

    def logcdf(self, x: Any) -> Any:
        return self._log_tail(self.cdf(x), self.sf(x), self._standard(x))

    def logsf(self, x: Any) -> Any:
        return self._log_tail(self.sf(x), self.cdf(x), self._standard(x))

    def _quantile(self, p: Any, q: Any) -> Any:
        """The value with the share p at or below it, and q above."""
        is_searched = self.is_discrete and not self.family.quantile
        inner = self._searched(p, q) if is_searched else self._formula("quantile", p, q)
        found = where(p == 0, self.low - int(self.is_discrete), where(q == 0, self.high, inner))
        return self._placed(where((p >= 0) & (q >= 0), found, np.nan))

    def _searched(self, p: Any, q: Any) -> Any:
        """By bisection, within the bounds that Cantelli's inequality gives."""
        mean, variance = self._formula("moments")
        short = np.fmax(np.floor(mean - np.sqrt(variance * q / p)), self.low) - 1
        enough = np.fmin(np.ceil(mean + np.sqrt(variance * p / q)), self.high)

        def excess(k: Any) -> Any:
            return where(p < q, self._tail("cdf", k) / p - 1, 1 - self._tail("sf", k) / q)

        def halved(short: Any, enough: Any) -> tuple[Any, ...]:
            middle = np.ceil((short + enough) / 2)
            reaches, goes_on = excess(middle) >= -_TIE, any_((short < middle) & (middle < enough))
            return goes_on, where(reaches, short, middle), where(reaches, middle, enough)

        found = while_loop(halved, True, *broadcast_arrays(short, enough), turns=100)[1]
        assume(~(abs(excess(found)) < _TIE))
        return found + 0.0

    def ppf(self, q: Any) -> Any:
        return self._quantile(q, 1 - q)

    def isf(self, q: Any) -> Any:
        return self._quantile(1 - q, q)

    def interval(self, confidence: Any) -> tuple[Any, Any]:
        assume(~((confidence < 0) | (confidence > 1)))
        return self.ppf((1 - confidence) / 2), self.ppf((1 + confidence) / 2)

    def median(self) -> Any:
        return self.ppf(np.float64(0.5))

    def mean(self) -> Any:
        return self._placed(cast(self._formula("moments")[0], "f"))

    def var(self) -> Any:
        variance = self._formula("moments")[1] * self.scale * self.scale
        return self._where_valid(broadcast_arrays(variance, self.loc)[0] if self.is_moved else variance)

    def std(self) -> Any:
        return np.sqrt(self.var())

    def stats(self) -> tuple[Any, Any]:
        return self.mean(), self.var()


_SUMMARIES = ("median", "mean", "var", "std", "stats")


def _evaluate(distribution: Any, name: str, /, *args: Any, **kwargs: Any) -> Any:
    method: Callable[..., Any] = getattr(_Distribution, name)
    if name in _SUMMARIES:
        moments = kwargs.pop("moments", "mv")
        require(type(moments) is str and moments == "mv", "the page has only the mean and the variance")
        return method(_Distribution(distribution, args, kwargs))
    if not args:
        keyword = next((key for key in ("x", "k", "q", "confidence") if key in kwargs), "")
        require(keyword)
        args = (kwargs.pop(keyword),)
    return method(_Distribution(distribution, args[1:], kwargs), cast(args[0], "f"))


def _fit_normal(data: Any) -> tuple[Any, Any]:
    assume(np.isfinite(data := cast(data, "f")))
    return np.mean(data), np.std(data)


@family
def _distribution_method(method: Any) -> Operation | None:
    distribution, name = standard_name(method.__self__), method.__name__
    if (distribution, name) == ("norm", "fit"):
        return Operation(_fit_normal)
    if not distribution or name not in (*ELEMENTWISE_METHODS, *_SUMMARIES, "interval"):
        return None
    is_known = distribution in CONTINUOUS or distribution in DISCRETE
    body = partial(_evaluate, method.__self__, name) if is_known else None
    return Operation(body, batch=method if name in ELEMENTWISE_METHODS else None)

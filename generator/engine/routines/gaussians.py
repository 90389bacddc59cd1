"""The multivariate normal density, and the estimate of a density that is a sum of them."""

from typing import Any

import numpy as np

from ..errors import require
from ..ops.registry import once_imported, routine
from .random_scipy import multivariate_draws


def _whitening(covariance: Any) -> tuple[Any, Any]:
    """The matrix that makes the distribution a standard one, and the log of the density at its peak."""
    factor = np.linalg.cholesky(covariance)
    return np.linalg.inv(factor), -np.sum(np.log(np.diag(factor))) - len(factor) / 2 * np.log(2 * np.pi)


class MultivariateNormal:
    def __init__(self, mean: Any, cov: Any) -> None:
        require(mean is not None or np.ndim(cov) == 2, "the page needs the mean")
        self.mean = np.zeros(len(cov)) if mean is None else np.ravel(np.array(mean, float))
        self.cov = np.array(cov, float) if np.ndim(cov) == 2 else np.eye(len(self.mean)) * np.asarray(cov)

    def logpdf(self, x: Any) -> Any:
        x = np.asarray(x, float)
        if len(self.mean) == 1 and x.ndim < 2:
            x = x[..., None]
        whitening, peak = _whitening(self.cov)
        standard = np.reshape(x - self.mean, (-1, len(self.mean))) @ whitening.T
        return np.squeeze(np.reshape(peak - np.sum(standard * standard, axis=1) / 2, x.shape[:-1]))[()]

    def pdf(self, x: Any) -> Any:
        return np.exp(self.logpdf(x))

    def rvs(self, size: Any = 1, random_state: Any = None) -> Any:
        return multivariate_draws(self.mean, self.cov, size, random_state)


class KernelDensity:
    def __init__(self, dataset: Any, covariance: Any, weights: Any) -> None:
        self._dataset, self.covariance, self._weights = dataset, covariance, weights

    def __call__(self, points: Any) -> Any:
        points = np.atleast_2d(np.asarray(points, float))
        if len(self._dataset) > 1 and len(points) == 1:
            points = points.T
        whitening, peak = _whitening(self.covariance)
        places, centres = whitening @ points, (whitening @ self._dataset).T
        total, index = np.zeros(places.shape[1]), 0
        while index < len(centres):
            if len(places) == 1:
                squares = (places[0] - centres[index, 0]) ** 2
            else:
                squares = np.sum((places - centres[index][:, None]) ** 2, axis=0)
            total += self._weights[index] * np.exp(peak - squares / 2)
            index += 1
        return total

    evaluate = pdf = __call__


def gaussian_kde(dataset: Any, bw_method: Any = None, weights: Any = None) -> KernelDensity:
    require(not callable(bw_method), "the page needs the bandwidth as a number or a name")
    dataset = np.atleast_2d(np.array(dataset, float))
    dimensions, count = dataset.shape
    weights = np.ones(count) / count if weights is None else np.asarray(weights, float) / np.sum(weights)
    effective, factor = 1 / np.sum(weights * weights), bw_method
    if bw_method is None or isinstance(bw_method, str):
        factor = (effective * ((dimensions + 2) / 4 if bw_method == "silverman" else 1.0)) ** (-1 / (dimensions + 4))
    centred = dataset - (dataset @ weights)[:, None]
    return KernelDensity(dataset, (centred * weights) @ centred.T / (1 - 1 / effective) * factor**2, weights)


@once_imported("scipy.stats")
def _register(stats: Any) -> None:
    general, frozen = type(stats.multivariate_normal), type(stats.multivariate_normal())
    routine(stats.gaussian_kde)(gaussian_kde)

    @routine(stats.gaussian_kde.evaluate, stats.gaussian_kde.pdf)
    def evaluate(made: Any, points: Any) -> Any:
        return KernelDensity(made.dataset, made.covariance, made.weights)(points)

    @routine(general.__call__)
    def freeze(_: Any, mean: Any = None, cov: Any = 1, allow_singular: bool = False) -> Any:
        return MultivariateNormal(mean, cov)

    for name in ("pdf", "logpdf"):

        @routine(getattr(general, name))
        def density(
            _: Any, x: Any, mean: Any = None, cov: Any = 1, allow_singular: bool = False, *, name: Any = name
        ) -> Any:
            return getattr(MultivariateNormal(mean, cov), name)(x)

        @routine(getattr(frozen, name))
        def frozen_density(made: Any, x: Any, *, name: Any = name) -> Any:
            return getattr(MultivariateNormal(made.mean, made.cov), name)(x)

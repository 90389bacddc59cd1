"""`quad` by QUADPACK's plan: halve the worst interval, and extrapolate where the halving closes in on a singularity."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from ..ops.registry import once_imported, routine
from .roots import EPSILON, as_tuple, of_one_number

_MOST_TERMS = 50  # of the sequence that is extrapolated


@cache
def _kronrod(n: int) -> tuple[Any, Any, Any]:
    """The 2n + 1 nodes on (-1, 1), their weights, and the weights of Gauss's rule, which uses every second node.

    The added nodes are the roots of the polynomial of degree n + 1 that is orthogonal to P_n times any lower one.
    """
    legendre = np.polynomial.legendre
    x, w = legendre.leggauss(2 * n + 2)
    values = legendre.legvander(x, n + 1)
    products = values[:, :-1].T * (w * values[:, n]) @ values
    polynomial = np.append(np.linalg.solve(products[:, :-1], -products[:, -1]), 1)
    added = legendre.legroots(polynomial)
    added -= legendre.legval(added, polynomial) / legendre.legval(added, legendre.legder(polynomial))
    nodes, coarse = np.zeros((2, 2 * n + 1))
    nodes[::2], (nodes[1::2], coarse[1::2]) = added, legendre.leggauss(n)
    nodes = (nodes - nodes[::-1]) / 2
    return nodes, np.linalg.solve(legendre.legvander(nodes, 2 * n).T, 2 * np.eye(2 * n + 1)[0]), coarse


def _rule(f: Callable[[Any], Any], low: Any, high: Any, rule: Any) -> tuple[Any, Any, Any]:
    """The integral over one interval, its error, and whether the nodes have missed the function's shape altogether."""
    nodes, weights, coarse = rule
    middle, half = (low + high) / 2, (high - low) / 2
    values, fine, rough = np.zeros(len(nodes)), 0.0, 0.0
    for index in range(len(nodes)):
        values[index] = value = f(float(middle + half * nodes[index]))
        fine += weights[index] * value
        rough += coarse[index] * value
    size, spread = 0.0, 0.0
    for index in range(len(nodes)):
        size += weights[index] * abs(values[index])
        spread += weights[index] * abs(values[index] - fine / 2)
    error = abs(fine - rough)
    if spread != 0:
        error = spread * min(1.0, np.power(200 * error / spread, 1.5))
    return fine * half, max(error, 50 * EPSILON * size) * half, error == spread != 0


def _extrapolated(diagonal: Any, length: Any, term: Any) -> tuple[Any, Any, Any]:
    """One more term for Wynn's epsilon algorithm. Gives the table's new diagonal, its length, and the best limit."""
    following, best, least = np.zeros(_MOST_TERMS + 1), term, np.inf
    following[0], count = term, 1
    while count <= min(length, _MOST_TERMS):
        gap = following[count - 1] - diagonal[count - 1]
        if not abs(gap) > EPSILON * abs(following[count - 1]):
            best = following[count - 1] if count % 2 else best
            break
        following[count] = (diagonal[count - 2] if count > 1 else 0.0) + 1 / gap
        if count % 2 == 0:  # the odd columns are only workings
            change = abs(following[count] - following[count - 2]) + abs(following[count - 2] - diagonal[count - 2])
            if change <= least:
                best, least = following[count], change
        count += 1
    return following, count, best


def _adaptive(f: Any, edges: Any, rule: Any, epsabs: Any, epsrel: Any, limit: int) -> tuple[Any, Any]:
    """Each turn integrates one interval. Once none is waiting, the worst of those above a certain depth is halved."""
    lows, highs, depths = np.zeros(limit), np.zeros(limit), np.zeros(limit)
    parts, errors = np.zeros(limit), np.zeros(limit)
    count = len(edges) - 1
    lows[:count], highs[:count] = edges[:-1], edges[1:]
    diagonal, length, deepest, limits = np.zeros(_MOST_TERMS + 1), 0, 0, np.full(3, np.inf)
    best, best_error = 0.0, np.inf
    current, waiting = 0, 1
    while True:
        parts[current], errors[current], is_blind = _rule(f, lows[current], highs[current], rule)
        if waiting < count:
            current, waiting = waiting, waiting + 1
            continue
        total, error = np.sum(parts), np.sum(errors)
        allowed = max(epsabs, epsrel * abs(total))
        if not (error > allowed or (is_blind and count == 1)):
            return total, error
        shallow = np.where(depths < deepest, errors, 0.0)
        if depths[np.argmax(errors)] >= deepest and np.sum(shallow) <= allowed:
            diagonal, length, estimate = _extrapolated(diagonal, length, total)
            doubt = np.sum(np.abs(estimate - limits))
            if deepest > 1:
                limits[deepest % 3] = estimate
            if doubt < best_error:
                best, best_error = estimate, max(doubt, 5 * EPSILON * abs(estimate))
            deepest, shallow = deepest + 1, errors.copy()
        if best_error <= max(epsabs, epsrel * abs(best)):
            return best, best_error
        if count == limit:
            return (best, best_error) if best_error < error else (total, error)
        current = int(np.argmax(shallow))
        lows[count], highs[count] = (lows[current] + highs[current]) / 2, highs[current]
        highs[current] = lows[count]
        depths[current] = depths[count] = depths[current] + 1
        count += 1


def quad(
    func: Any,
    a: Any,
    b: Any,
    args: Any = (),
    *,
    epsabs: Any = 1.49e-8,
    epsrel: Any = 1.49e-8,
    limit: int = 50,
    points: Any = None,
) -> tuple[Any, Any]:
    f = of_one_number(func, as_tuple(args))
    low, high = float(min(a, b)), float(max(a, b))
    is_finite = np.isfinite(a) and np.isfinite(b)
    edges = np.array([low, high] if is_finite else [0.0, 1.0])
    if points is not None:
        inner = np.sort(np.asarray(points, float))
        edges = np.concatenate([edges[:1], inner[(low < inner) & (inner < high)], edges[1:]])

    def integrand(u: Any) -> Any:
        """An endless range is folded onto (0, 1]."""
        x = u
        if not is_finite:
            x = high - (1 - u) / u if high < np.inf else (low if low > -np.inf else 0.0) + (1 - u) / u
        value = f(x) if np.isfinite(a) or np.isfinite(b) else f(x) + f(-x)
        return value if is_finite else value / u / u

    total, error = 0.0, 0.0
    if a != b:
        total, error = _adaptive(integrand, edges, _kronrod(10) if is_finite else _kronrod(7), epsabs, epsrel, limit)
    return float(total if a <= b else -total), float(error)


@once_imported("scipy.integrate")
def _register(integrate: Any) -> None:
    routine(integrate.quad, tolerance=1e-6)(quad)

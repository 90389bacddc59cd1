"""Special functions built from the primitives: inverse tails, counting, orthogonal polynomials and Bessel's."""

import math
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np

from ..errors import require
from .control_flow import for_loop, while_loop
from .elementwise import elementwise, gamma_sign, gammainc, gammaincc, gammaln, ndtr, where, xlogy
from .reductions import accumulate, any_, max_, sum_
from .registry import once_imported, recipe
from .shaping import broadcast_arrays, expand_dims, take
from .terms import assume, cast, has_kind, ndim, op, unfolded

_LARGEST_WHOLE = 2.0**53


def normal_quantile(p: Any, q: Any) -> Any:
    """The z with the share p below it and q above. Both are given, since 1 - p cannot tell small tails apart."""
    tail = np.minimum(p, q)
    z = _rough_normal_quantile(tail)
    for _ in range(2):  # of Halley's method, each of which triples the digits
        step = (ndtr(z) - tail) * np.exp(z * z / 2) * np.sqrt(2 * np.pi)
        z = z - step / (1 + z * step / 2)
    return where(p == q, 0.0, where(tail == 0, np.inf, -z) * np.sign(p - q))


def _rough_normal_quantile(tail: Any) -> Any:
    """Within 0.003, for a lower tail: Abramowitz and Stegun, 26.2.22."""
    t = np.sqrt(-2 * np.log(tail))
    return (2.30753 + 0.27061 * t) / (1 + t * (0.99229 + 0.04481 * t)) - t


def gamma_quantile(p: Any, q: Any, a: Any) -> Any:
    """By Newton's method on the log of the smaller tail, which is concave in the log of x."""
    tail, side, log_gamma = np.minimum(p, q), where(p < q, 1.0, -1.0), gammaln(a)
    near_zero = (np.log(p) + gammaln(a + 1)) / a
    cube_root = 1 - 1 / (9 * a) + side * _rough_normal_quantile(tail) / (3 * np.sqrt(a))
    start = np.fmax(near_zero, np.log(a) + 3 * np.log(cube_root))

    def turn(log_x: Any, count: Any) -> tuple[Any, ...]:
        x = np.exp(log_x)
        found = where(p < q, gammainc(a, x), gammaincc(a, x))
        step = side * np.log(found / tail) * found / np.exp(a * log_x - x - log_gamma)
        step = where(np.isfinite(step), np.clip(step, -1, 1), 0.0)
        return any_(abs(step) > 1e-8) & (count < 100), log_x - step, count + 1

    log_x, _ = while_loop(turn, True, start, 0, turns=100)  # a few turns, of slow functions
    return where((a > 0) & (tail >= 0), where(q == 0, np.inf, where(p == 0, 0.0, np.exp(log_x))), np.nan)


def erfinv(y: Any) -> Any:
    series = np.sqrt(np.pi) / 2 * y * (1 + np.pi / 12 * y * y)
    return where(abs(y) < 1e-4, series, normal_quantile((1 + y) / 2, (1 - y) / 2) / np.sqrt(2))


def is_whole(x: Any) -> Any:
    return np.floor(x) == x


def _factorial_of_whole(n: Any) -> Any:
    """As a product, which is exact while a float can be. It is infinite from 171."""
    products = accumulate("multiply", np.maximum(op("arange", unfolded(172)), 1.0))
    return take(products, cast(where(n > 0, np.minimum(n, 171), 0), "i"), 0)


def gamma(x: Any) -> Any:
    at_whole = where(x > 0, _factorial_of_whole(x - 1), where(x == 0, 1 / x, np.nan))
    return where(is_whole(x), at_whole, gamma_sign(x) * np.exp(gammaln(x)))


def digamma(x: Any) -> Any:
    """The asymptotic series, ten steps further on; and for a negative x, by reflection."""
    positive = where(x < 0, 1 - x, x)
    far = positive + 10
    series = np.polyval([-691 / 32760, 1 / 132, -1 / 240, 1 / 252, -1 / 120, 1 / 12, 0.0], 1 / (far * far))
    found = np.log(far) - 0.5 / far - series - sum_(1 / (expand_dims(positive, -1) + np.arange(10)), -1)
    return where(x < 0, where(is_whole(x), np.nan, found - np.pi / np.tan(np.pi * x)), found)


def log_choose(n: Any, k: Any) -> Any:
    return gammaln(n + 1) - (gammaln(k + 1) + gammaln(n - k + 1))


def binom(n: Any, k: Any) -> Any:
    size = np.exp(log_choose(n, k))
    signed = gamma_sign(n + 1) * gamma_sign(k + 1) * gamma_sign(n - k + 1) * size
    return where(is_whole(n) & (n < 0), np.nan, where(is_whole(n) & is_whole(k), np.rint(size), signed))


def _count(value: Any) -> Any:
    require(ndim(value) == 0 and has_kind(value, "bi"), "it needs a whole number")
    assume(cast(value, "i") >= 0)
    return cast(value, "f")


@recipe(math.factorial, returns="python")
def _exact_factorial(n: Any) -> Any:
    product = _factorial_of_whole(_count(n))
    assume(product < _LARGEST_WHOLE)
    return cast(product, "i")


def _selections(is_ordered: bool, n: Any, k: Any) -> Any:
    n, k = _count(n), _count(k)

    def multiplied(index: Any, total: Any) -> Any:
        product = total * (n - index)
        assume(product < _LARGEST_WHOLE)
        return product if is_ordered else product / (index + 1)

    factors = where(k > n, 0.0, k if is_ordered else np.minimum(k, n - k))
    return cast(for_loop(0, cast(factors, "i"), multiplied, cast(k <= n, "f")), "i")


recipe(math.comb, returns="python")(partial(_selections, False))
recipe(math.perm, returns="python")(lambda n, k: _selections(True, n, k))


def gcd(a: Any, b: Any) -> Any:
    require(has_kind(a, "i") and has_kind(b, "i"))

    def turn(a: Any, b: Any) -> tuple[Any, ...]:
        rest = where(b == 0, 0, a % np.maximum(b, 1))
        return any_(rest != 0), where(b == 0, a, b), rest

    return while_loop(turn, True, *broadcast_arrays(abs(cast(a, "i")), abs(cast(b, "i"))))[0]


elementwise(np.gcd, gcd)
recipe(math.gcd, returns="python")(lambda a, b, *more: reduce(gcd, more, gcd(a, b)))


@recipe(math.isqrt, returns="python")
def _isqrt(n: Any) -> Any:
    root = np.floor(np.sqrt(_count(n)))
    return cast(where(root * root > n, root - 1, root), "i")


@recipe(math.gamma, returns="python")
def _finite_gamma(x: Any) -> Any:
    require(ndim(x) == 0)
    assume(np.isfinite(result := gamma(cast(x, "f"))))
    return result


@recipe(math.dist, returns="python")
def _dist(p: Any, q: Any) -> Any:
    require(ndim(p) == ndim(q) == 1)
    return op("approximate", np.sqrt(sum_((cast(p, "f") - cast(q, "f")) ** 2)))


# The polynomial of degree k + 1, from those of degrees k and k - 1.
_RECURRENCES: dict[str, Callable[..., Any]] = {
    "hermite": lambda k, last, before, x: 2 * (x * last - k * before),
    "hermitenorm": lambda k, last, before, x: x * last - k * before,
    "legendre": lambda k, last, before, x: ((2 * k + 1) * x * last - k * before) / (k + 1),
    "chebyt": lambda k, last, before, x: where(k == 0, 1, 2) * x * last - before,
    "chebyu": lambda k, last, before, x: 2 * x * last - before,
    "laguerre": lambda k, last, before, x: ((2 * k + 1 - x) * last - k * before) / (k + 1),
    "genlaguerre": lambda k, last, before, a, x: ((2 * k + 1 + a - x) * last - (k + a) * before) / (k + 1),
}


def _orthogonal(following: Callable[..., Any], n: Any, *arguments: Any) -> Any:
    assume((n >= 0) & is_whole(n))
    for alpha in arguments[:-1]:
        assume(alpha > -1)

    def raised(k: Any, last: Any, before: Any) -> Any:
        return where(k < n, following(k, last, before, *arguments), last), last

    zeros = broadcast_arrays(0.0, n, *arguments)[0]
    return op("approximate", for_loop(0, cast(max_(n, initial=0), "i"), raised, zeros + 1, zeros)[0])


def bessel_j(order: Any, x: Any) -> Any:
    """Of whole order. Bessel's integral by midpoints is exact but for rounding, which would swamp the tiny values
    near zero; so those come from the power series."""
    n, size = abs(order), abs(x)
    assume(is_whole(n) & (n + size < 1e4))
    count = cast(0.6 * max_(n + size, initial=0), "i") + 20

    def added(k: Any, integral: Any, series: Any, term: Any) -> Any:
        angle = np.pi * (k + 0.5) / count
        following = term * (size * size) / (-4 * (k + 1) * (k + 1 + n))
        return integral + np.cos(n * angle - size * np.sin(angle)), series + term, following

    first = np.exp(xlogy(n, size / 2) - gammaln(n + 1))
    zeros = broadcast_arrays(0.0, first)[0]
    integral, series, _ = for_loop(0, count, added, zeros, zeros, first, turns=40)
    is_mirrored = (n % 2 == 1) & ((order < 0) != (x < 0))
    return where(is_mirrored, -1.0, 1.0) * where(size * size < 4 * (n + 1), series, integral / count)


def _on_floats(body: Callable[..., Any], count: int, *operands: Any) -> Any:
    require(len(operands) == count and all(has_kind(operand, "bif") for operand in operands))
    return body(*(cast(operand, "f") for operand in operands))


@once_imported("scipy.special")
def _register(special: Any) -> None:
    bodies: dict[Any, Callable[..., Any]] = {
        special.gamma: gamma,
        special.digamma: digamma,
        special.binom: binom,
        special.erfinv: erfinv,
        special.erfcinv: lambda y: normal_quantile(1 - y / 2, y / 2) / np.sqrt(2),
        special.ndtri: lambda p: normal_quantile(p, 1 - p),
        special.gammaincinv: lambda a, p: gamma_quantile(p, 1 - p, a),
        special.gammainccinv: lambda a, q: gamma_quantile(1 - q, q, a),
        special.jv: bessel_j,
        special.j0: partial(bessel_j, np.float64(0)),
        special.j1: partial(bessel_j, np.float64(1)),
        **{getattr(special, f"eval_{name}"): partial(_orthogonal, rule) for name, rule in _RECURRENCES.items()},
    }
    for function, body in bodies.items():
        elementwise(function, partial(_on_floats, body, function.nin))

    @recipe(special.factorial)
    def factorial(n: Any, exact: bool = False) -> Any:
        return _exact_factorial(n) if exact else where(cast(n, "f") < 0, 0.0, gamma(cast(n, "f") + 1))

    @recipe(special.comb)
    def comb(N: Any, k: Any, *, exact: bool = False) -> Any:
        if exact:
            return _selections(False, N, k)
        N, k = cast(N, "f"), cast(k, "f")
        return where((k >= 0) & (k <= N), binom(N, k), 0.0)

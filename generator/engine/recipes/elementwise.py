"""numpy's and scipy's elementwise functions."""

from functools import partial
from typing import Any

import numpy as np

from ..operations import OPERATIONS
from .terms import Term, array, cast, kind, ndim, number, op, recipe, require

for _name, _operation in OPERATIONS.items():
    if _operation.elementwise and _name != "power" and isinstance(getattr(np, _name, None), np.ufunc):
        recipe(f"np.{_name}")(partial(op, _name))
for _name in ("gammaln", "gammainc", "gammaincc", "betainc", "betaincinv"):
    recipe(f"special.{_name}")(partial(op, _name))

gammaln, gammainc, gammaincc, betainc = (partial(op, name) for name in ("gammaln", "gammainc", "gammaincc", "betainc"))


@recipe("np.where")
def where(condition: Any, *choices: Any) -> Any:
    if not choices:
        require(ndim(condition) == 1)
        return (op("nonzero", condition),)
    require(len({kind(choice) == "s" for choice in choices}) == 1 and kind(condition) != "s")
    return op("where", condition, *choices)


@recipe("np.power")
def power(base: Any, exponent: Any) -> Any:
    if not isinstance(exponent, Term) and ndim(exponent) == 0 and kind(exponent) == "i" and exponent == 2:
        return number(base) * number(base)
    return op("power", base, exponent)


@recipe("np.round", "np.around")
def round_(value: Any, decimals: Any = 0) -> Any:
    if kind(value) != "f":
        require(decimals >= 0)
        return array(value)
    if not isinstance(decimals, Term) and decimals < 0:
        return np.rint(value / 10.0**-decimals) * 10.0**-decimals
    require(not isinstance(decimals, Term))
    return np.rint(value * 10.0**decimals) / 10.0**decimals


@recipe("np.clip")
def clip(a: Any, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None) -> Any:
    low, high = (a_min if min is None else min), (a_max if max is None else max)
    raised = array(a) if low is None else op("maximum", a, low)
    return raised if high is None else op("minimum", raised, high)


@recipe("np.isclose")
def isclose(a: Any, b: Any, rtol: Any = 1e-5, atol: Any = 1e-8) -> Any:
    a, b = cast(a, "f"), cast(b, "f")
    return ((abs(a - b) <= atol + rtol * abs(b)) & np.isfinite(b)) | (a == b)


@recipe("np.nan_to_num")
def nan_to_num(x: Any, *, nan: Any = 0.0, posinf: Any = None, neginf: Any = None) -> Any:
    largest = np.finfo(float).max
    finite = where(x == np.inf, largest if posinf is None else posinf, where(np.isnan(x), nan, x))
    return where(x == -np.inf, -largest if neginf is None else neginf, finite) if kind(x) == "f" else x


@recipe("np.logaddexp")
def logaddexp(a: Any, b: Any) -> Any:
    a, b = cast(a, "f"), cast(b, "f")
    return where(a == b, a + np.log(2), np.maximum(a, b) + np.log1p(np.exp(-abs(a - b))))


@recipe("np.select")
def select_first(condlist: Any, choicelist: Any, default: Any = 0) -> Any:
    for condition, choice in reversed(list(zip(condlist, choicelist, strict=True))):
        default = where(condition, choice, default)
    return default


@recipe("np.polyval")
def polyval(p: Any, x: Any) -> Any:
    result = array(x) * 0
    for coefficient in p:
        result = result * array(x) + coefficient
    return result


@recipe("np.sinc")
def sinc(x: Any) -> Any:
    angle = np.pi * where(array(x) == 0, 1e-20, x)
    return np.sin(angle) / angle


@recipe("special.xlogy")
def xlogy(x: Any, y: Any) -> Any:
    return where((array(x) == 0) & ~np.isnan(array(y)), 0.0, array(x) * np.log(cast(y, "f")))


@recipe("special.xlog1py")
def xlog1py(x: Any, y: Any) -> Any:
    return where((array(x) == 0) & ~np.isnan(array(y)), 0.0, array(x) * np.log1p(cast(y, "f")))


@recipe("special.betaln")
def betaln(a: Any, b: Any) -> Any:
    return gammaln(a) + gammaln(b) - gammaln(array(a) + array(b))


@recipe("special.ndtr")
def ndtr(z: Any) -> Any:
    tail = 0.5 * gammaincc(0.5, z * z / 2)
    return where(z < 0, tail, 1 - tail)


@recipe("special.erfc", "math.erfc")
def erfc(x: Any) -> Any:
    tail = gammaincc(0.5, x * x)
    return where(x < 0, 2 - tail, tail)


@recipe("special.expit")
def expit(x: Any) -> Any:
    return 1 / (1 + np.exp(-x))


def _truth(value: Any) -> Any:
    return array(value) if kind(value) == "b" and not getattr(value, "types", ()) else cast(value, "b")


_COMPOSITES: dict[str, Any] = {
    "np.greater": lambda a, b: op("less", b, a),
    "np.greater_equal": lambda a, b: op("less_equal", b, a),
    "np.positive np.real np.conjugate": array,
    "np.reciprocal": lambda x: 1 / x,
    "np.copysign math.copysign": lambda x, y: where(array(y) + 1 / array(y) < 0, -1.0, 1.0) * abs(array(x)),
    "np.fabs": lambda x: abs(cast(x, "f")),
    "np.square": lambda x: power(x, 2),
    "np.float_power": lambda a, b: power(cast(a, "f"), b),
    "np.exp2": lambda x: power(2.0, x),
    "np.isinf": lambda x: abs(array(x)) == np.inf,
    "np.isneginf": lambda x: array(x) == -np.inf,
    "np.isposinf": lambda x: array(x) == np.inf,
    "np.deg2rad np.radians math.radians": lambda x: array(x) * (np.pi / 180),
    "np.rad2deg np.degrees math.degrees": lambda x: array(x) * (180 / np.pi),
    "np.fmax": lambda a, b: where(np.isnan(array(a)) | (array(b) > array(a)), b, a),
    "np.fmin": lambda a, b: where(np.isnan(array(a)) | (array(b) < array(a)), b, a),
    "np.heaviside": lambda x, middle: where(array(x) == 0, middle, (np.sign(array(x)) + 1) / 2),
    "np.logical_not": lambda x: ~_truth(x),
    "np.logical_and": lambda a, b: _truth(a) & _truth(b),
    "np.logical_or": lambda a, b: _truth(a) | _truth(b),
    "np.logical_xor": lambda a, b: _truth(a) ^ _truth(b),
    "special.logit": lambda p: np.log(p / (1 - p)),
    "special.log_expit": lambda x: -logaddexp(0.0, -x),
    "special.beta": lambda a, b: np.exp(betaln(a, b)),
    "special.erf math.erf": lambda x: np.sign(x) * gammainc(0.5, x * x),
    "special.entr": lambda p: where(p < 0, -np.inf, 0.0 - xlogy(p, p)),
}
for _paths, _composite in _COMPOSITES.items():
    recipe(*_paths.split())(_composite)

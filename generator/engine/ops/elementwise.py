"""numpy's and scipy's elementwise functions."""

import cmath
import math
from functools import partial
from math import prod
from typing import Any

import numpy as np

from ..errors import require
from .complex_numbers import as_real, complex_of, maybe_real, parts
from .primitives import PRIMITIVES
from .registry import Method, Recipe, define, once_imported, recipe
from .terms import Term, array, assume, cast, has_kind, inexact, is_complex, kinds_of, ndim, number, op


def broadcast_size(*args: Any, **_: Any) -> float:
    shapes = [(*item.shape[::-1], *[1] * 8) for item in args if type(item) is np.ndarray]
    return prod(int(max(along)) for along in zip(*shapes, strict=False))


def elementwise(function: Any, body: Recipe) -> None:
    define(function, recipe=body, size=broadcast_size, batch=function)


def _primitive(name: str, count: int) -> Recipe:
    def body(*operands: Any) -> Any:
        require(len(operands) == count)
        return op(name, *operands)

    return body


for _name, _definition in PRIMITIVES.items():
    if _definition.elementwise and isinstance(_definition.run, np.ufunc):
        elementwise(_definition.run, _primitive(_name, _definition.run.nin))

gammaln, gammainc, gammaincc, betainc = (partial(op, name) for name in ("gammaln", "gammainc", "gammaincc", "betainc"))


@recipe(np.where, size=broadcast_size, batch=np.where)
def where(condition: Any, *choices: Any) -> Any:
    if not choices:
        require(ndim(condition) == 1)
        return (op("nonzero", condition),)
    require(
        len(choices) == 2 and has_kind(choices[0], "s") == has_kind(choices[1], "s") and not has_kind(condition, "s")
    )
    return op("where", condition, *choices)


def power(base: Any, exponent: Any) -> Any:
    if not isinstance(exponent, Term) and ndim(exponent) == 0 and has_kind(exponent, "if") and exponent == 2:
        base = inexact(base) if has_kind(exponent, "f") else number(base)
        return base * base
    return op("power", base, exponent)


@recipe(np.round, np.around, batch=np.round)
def round_(a: Any, decimals: Any = 0) -> Any:
    require(isinstance(decimals, int | np.integer), "the page needs a fixed number of decimals")
    if kinds_of(a).isdisjoint("fc"):
        require(decimals >= 0)
        return array(a)
    scale = 10.0 ** abs(decimals)
    rounded = np.rint(array(a) / scale) * scale if decimals < 0 else np.rint(array(a) * scale) / scale
    # A value that only might be whole, and that the page cannot tell apart, is the same number either way.
    return rounded if (isinstance(a, Term) and a.type.blurred) or has_kind(a, "fc") else array(a)


@recipe(np.clip, batch=np.clip)
def clip(a: Any, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None) -> Any:
    low, high = (a_min if min is None else min), (a_max if max is None else max)
    raised = array(a) if low is None else op("maximum", a, low)
    return raised if high is None else op("minimum", raised, high)


@recipe(np.isclose, batch=np.isclose)
def isclose(a: Any, b: Any, rtol: Any = 1e-5, atol: Any = 1e-8) -> Any:
    a, b = inexact(a), inexact(b)
    return ((abs(a - b) <= atol + rtol * abs(b)) & np.isfinite(b)) | (a == b)


@recipe(np.nan_to_num)
def nan_to_num(x: Any, *, nan: Any = 0.0, posinf: Any = None, neginf: Any = None) -> Any:
    x, largest = as_real(array(x)), np.finfo(float).max
    finite = where(x == np.inf, largest if posinf is None else posinf, where(np.isnan(x), nan, x))
    return where(x == -np.inf, -largest if neginf is None else neginf, finite) if has_kind(x, "f") else x


def logaddexp(a: Any, b: Any) -> Any:
    a, b = cast(a, "f"), cast(b, "f")
    return where(a == b, a + np.log(2), np.maximum(a, b) + np.log1p(np.exp(-abs(a - b))))


@recipe(np.select)
def select_first(condlist: Any, choicelist: Any, default: Any = 0) -> Any:
    require(type(condlist) in (list, tuple) and type(choicelist) in (list, tuple) and len(condlist) == len(choicelist))
    for condition, choice in reversed(list(zip(condlist, choicelist, strict=True))):
        default = where(condition, choice, default)
    return default


@recipe(np.sinc)
def sinc(x: Any) -> Any:
    phase = np.pi * where(array(x) == 0, 1e-20, x)
    return np.sin(phase) / phase


def xlogy(x: Any, y: Any) -> Any:
    return where((array(x) == 0) & ~np.isnan(array(y)), 0.0, array(x) * np.log(cast(y, "f")))


def xlog1py(x: Any, y: Any) -> Any:
    return where((array(x) == 0) & ~np.isnan(array(y)), 0.0, array(x) * np.log1p(cast(y, "f")))


def betaln(a: Any, b: Any) -> Any:
    return gammaln(a) + gammaln(b) - gammaln(array(a) + array(b))


def _beta(a: Any, b: Any) -> Any:
    a, b = cast(a, "f"), cast(b, "f")
    assume(((a > 0) | (np.floor(a) != a)) & ((b > 0) | (np.floor(b) != b)))
    return gamma_sign(a) * gamma_sign(b) * gamma_sign(a + b) * np.exp(betaln(a, b))


def gamma_sign(x: Any) -> Any:
    return where((x < 0) & (np.floor(x) % 2 == 1), -1.0, 1.0)


def erf(x: Any) -> Any:
    return np.sign(x) * gammainc(0.5, x * x)


def _copysign(x: Any, y: Any) -> Any:
    return where(array(y) + 1 / array(y) < 0, -1.0, 1.0) * abs(array(x))


def _floats(body: Recipe) -> Recipe:
    return lambda x: body(cast(x, "f"))


def ndtr(z: Any) -> Any:
    tail = 0.5 * gammaincc(0.5, z * z / 2)
    return where(z < 0, tail, 1 - tail)


def erfc(x: Any) -> Any:
    tail = gammaincc(0.5, x * x)
    return where(x < 0, 2 - tail, tail)


def expit(x: Any) -> Any:
    return 1 / (1 + np.exp(-x))


def real(val: Any) -> Any:
    return parts(val)[0] if is_complex(val) else array(val)


def imag(val: Any) -> Any:
    return parts(val)[1] if is_complex(val) else op("where", False, val, False)


def conjugate(x: Any) -> Any:
    if not is_complex(x):
        return number(x)
    mirrored = complex_of(real(x), -imag(x))
    return mirrored if kinds_of(x) == {"c"} else maybe_real(mirrored)


def angle(z: Any, deg: bool = False) -> Any:
    return op("arctan2", *parts(z)[::-1]) * (180 / np.pi if deg else 1.0)


def _complex(real: Any = 0.0, imag: Any = None) -> Any:
    return cast(real, "c") if imag is None else complex_of(real, imag)


_COMPOSITES: dict[Any, Recipe] = {
    np.greater: lambda a, b: op("less", b, a),
    np.greater_equal: lambda a, b: op("less_equal", b, a),
    np.power: power,
    np.logaddexp: logaddexp,
    np.positive: array,
    np.real: real,
    np.imag: imag,
    np.conjugate: conjugate,
    np.angle: angle,
    np.isreal: lambda x: imag(x) == 0,
    np.iscomplex: lambda x: imag(x) != 0,
    np.reciprocal: lambda x: 1 / x if has_kind(x, "fc") else require(False),
    np.copysign: _copysign,
    np.fabs: _floats(abs),
    np.square: lambda x: power(x, 2),
    np.float_power: lambda a, b: power(cast(a, "f"), b),
    np.exp2: lambda x: power(2.0, x),
    np.isinf: lambda x: abs(array(x)) == np.inf,
    np.isneginf: lambda x: array(x) == -np.inf,
    np.isposinf: lambda x: array(x) == np.inf,
    **dict.fromkeys([np.deg2rad, np.radians], lambda x: array(x) * (np.pi / 180)),
    **dict.fromkeys([np.rad2deg, np.degrees], lambda x: array(x) * (180 / np.pi)),
    np.fmax: lambda a, b: where(np.isnan(array(a)) | (array(b) > array(a)), b, a),
    np.fmin: lambda a, b: where(np.isnan(array(a)) | (array(b) < array(a)), b, a),
    np.heaviside: lambda x, middle: where(array(x) == 0, middle, (np.sign(array(x)) + 1) / 2),
    np.logical_not: lambda x: ~cast(x, "b"),
    np.logical_and: lambda a, b: cast(a, "b") & cast(b, "b"),
    np.logical_or: lambda a, b: cast(a, "b") | cast(b, "b"),
    np.logical_xor: lambda a, b: cast(a, "b") ^ cast(b, "b"),
    np.left_shift: lambda a, b: number(a) * op("power", 2, b),
    np.right_shift: lambda a, b: number(a) // op("power", 2, b),
}
for _function, _body in _COMPOSITES.items():
    elementwise(_function, _body)

define(Method("conj"), Method("conjugate"), recipe=conjugate, returns="operands")
define(np.complex128, recipe=_complex)
define(complex, recipe=_complex, returns="python")
define(cmath.phase, recipe=angle, returns="python")
define(cmath.polar, recipe=lambda z: (abs(cast(z, "c")), angle(z)), returns="python")
define(cmath.rect, recipe=lambda r, phi: r * np.exp(complex_of(0.0, phi)), returns="python")
for _name in ("exp", "sqrt", "log", "log10", "sin", "cos", "tan", "sinh", "cosh", "tanh"):
    define(getattr(cmath, _name), recipe=lambda z, *, name=_name: op(name, cast(z, "c")), returns="python")
define(math.erf, recipe=_floats(erf), returns="python")
define(math.erfc, recipe=_floats(erfc), returns="python")
define(math.copysign, recipe=_copysign, returns="python")


@once_imported("scipy.special")
def _register(special: Any) -> None:
    for function in (special.gammaln, special.gammainc, special.gammaincc, special.betainc, special.betaincinv):
        elementwise(function, _primitive(function.__name__, function.nin))
    bodies: dict[Any, Recipe] = {
        special.xlogy: xlogy,
        special.xlog1py: xlog1py,
        special.betaln: betaln,
        special.beta: _beta,
        special.ndtr: _floats(ndtr),
        special.erf: _floats(erf),
        special.erfc: _floats(erfc),
        special.expit: _floats(expit),
        special.logit: _floats(lambda p: np.log(p / (1 - p))),
        special.log_expit: _floats(lambda x: -logaddexp(0.0, -x)),
        special.entr: _floats(lambda p: where(p < 0, -np.inf, 0.0 - xlogy(p, p))),
    }
    for function, body in bodies.items():
        elementwise(function, body)

"""The primitives on complex numbers, from those on floats. The page stores the two parts along a last axis."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce
from typing import Any

import numpy as np

from ..errors import Unsupported, require
from ..ir.nodes import Call, Node
from ..ir.types import NONE, Type
from ..values import stored
from .terms import COMPLEX_FORMS, Term, array, assume, cast, cond, is_complex, kinds_of, length, ndim, op, type_of

Pair = tuple[Any, Any]

_FIRST = np.array([True, False])


def as_floats(value: Any) -> Any:
    """Any number, as the page stores a complex one."""
    value = array(value) if is_complex(value) else complex_of(value, 0.0)
    return Term(value.builder, value.node, value.type.stored) if isinstance(value, Term) else stored(value)


def from_floats(pairs: Any) -> Any:
    if not isinstance(pairs, Term):
        return np.ascontiguousarray(pairs, float).view(complex)[..., 0]
    kinds = frozenset("c") | pairs.type.kinds & {NONE}
    return Term(pairs.builder, pairs.node, Type(kinds, pairs.type.shape[:-1], optional_axes=pairs.type.optional_axes))


def complex_of(real: Any, imag: Any) -> Any:
    real, imag = cast(real, "f"), cast(imag, "f")
    if ndim(real) == ndim(imag) == 0:
        return from_floats(op("stack", real, imag))
    return from_floats(op("where", _FIRST, *(op("expand", part, options=(ndim(part),)) for part in (real, imag))))


def parts(value: Any) -> Pair:
    """The real and imaginary parts, as floats."""
    if not is_complex(value):
        return cast(value, "f"), np.zeros(())
    pairs = as_floats(value)
    if isinstance(pairs, Term) and (sources := _made_from(pairs.node, pairs.type.shape[:-1])):
        real, imag = (Term(pairs.builder, node, Type(frozenset("f"), pairs.type.shape[:-1])) for node in sources)
        return real, imag
    real, imag = (op("take", pairs, index, options=(ndim(value),)) for index in range(2))
    return real, imag


def _made_from(node: Node, shape: tuple[int | None, ...]) -> list[Node]:
    """The parts that `complex_of` put together in this node, so that a chain of operations stores no pairs."""

    def inputs(node: Node, name: str) -> list[Node]:
        is_match = isinstance(node, Call) and node.page_only and node.function.key == (name, repr(options[name]))
        return list(node.inputs) if is_match else []

    options = {"stack": (), "where": (), "expand": (len(shape),)}
    if not shape:
        found = inputs(node, "stack")
    elif (picked := inputs(node, "where")) and np.array_equal(getattr(picked[0], "value", ()), _FIRST):
        found = [source for part in picked[1:] for source in inputs(part, "expand")]
    else:
        found = []
    is_whole = None not in shape and all(part.type and part.type.shape == shape for part in found)
    return found if len(found) == 2 and is_whole else []


def maybe_real(value: Any) -> Any:
    """A value that numpy makes real at some positions. The page holds it as complex at all of them."""
    if not isinstance(value, Term):
        return value
    return Term(value.builder, value.node, replace(value.type, kinds=frozenset("fc"), blurred=True))


def as_real(value: Any) -> Any:
    """An argument of a function of real numbers, which therefore has to be one wherever it is used."""
    if not is_complex(value):
        return value
    require(kinds_of(value) != {"c"}, "the page cannot do it with complex numbers")
    real, imag = parts(value)
    assume(imag == 0)
    return real


def _primitive(name: str, options: tuple[Any, ...], *inputs: Any) -> Any:
    if name not in _FORMS:
        return op(name, *map(as_real, inputs), options=options)
    result = _FORMS[name](*options, *inputs)
    is_sure = name == "cast" or any(kinds_of(item) - {NONE} == {"c"} for item in inputs)
    return result if is_sure or not is_complex(result) else maybe_real(result)


def _on_pairs(name: str, *inputs: Any, options: tuple[Any, ...] = ()) -> Any:
    return from_floats(op(name, *inputs, options=options))


def _by_parts(name: str, *values: Any) -> Any:
    real, imag = (op(name, *each) for each in zip(*map(parts, values), strict=True))
    return complex_of(real, imag)


def _product(name: str, left: Any, right: Any) -> Any:
    times, (a, b), (c, d) = partial(op, name), parts(left), parts(right)
    if not is_complex(left):
        return complex_of(times(a, c), times(a, d))
    if not is_complex(right):
        return complex_of(times(a, c), times(b, c))
    return complex_of(times(a, c) - times(b, d), times(a, d) + times(b, c))


def _divide(left: Any, right: Any) -> Any:
    """Smith's method, which does not square the divisor and so does not overflow."""
    (a, b), (c, d) = parts(left), parts(right)
    if not is_complex(right):
        return complex_of(op("divide", a, c), op("divide", b, c))
    pick = partial(op, "where", abs(c) >= abs(d))
    large, small = pick(c, d), pick(d, c)
    ratio = op("where", small == 0, 0.0, op("divide", small, large))
    scale = large + small * ratio
    real, imag = pick(a + b * ratio, a * ratio + b), pick(b - a * ratio, b * ratio - a)
    return complex_of(op("divide", real, scale), op("divide", imag, scale))


def _polar(radius: Any, angle: Any) -> Any:
    return complex_of(radius * np.cos(angle), op("where", angle == 0, angle, radius * np.sin(angle)))


def _off_the_cut(z: Any) -> Pair:
    """The parts of a value whose root or logarithm is taken. That of a negative float is NaN, and not complex."""
    real, imag = parts(z)
    if kinds_of(z) != {"c"}:
        assume((real >= 0) | (imag != 0))
    return real, imag


def _log(z: Any) -> Any:
    real, imag = _off_the_cut(z)
    return complex_of(np.log(np.hypot(real, imag)), np.arctan2(imag, real))


def _sqrt(z: Any) -> Any:
    real, imag = _off_the_cut(z)
    large = np.sqrt((abs(real) + np.hypot(real, imag)) / 2)
    small = op("where", large == 0, 0.0, abs(imag) / (2 * large))
    sign = op("where", np.arctan2(imag, -1.0) < 0, -1.0, 1.0)
    return complex_of(op("where", real < 0, small, large), sign * op("where", real < 0, large, small))


def _power(base: Any, exponent: Any) -> Any:
    is_fixed = not isinstance(exponent, Term) and not is_complex(exponent) and not exponent.ndim
    if is_fixed and 0 < abs(exponent) <= 16 and exponent % 1 == 0:
        product = reduce(partial(op, "multiply"), [base] * int(abs(exponent)))
        return product if exponent > 0 else _divide(1.0, product)
    is_sure = kinds_of(exponent) == {"c"} or kinds_of(exponent) == {"i"}
    found = np.exp(op("multiply", exponent, _log(cast(base, "c") if is_sure else base)))
    vanishes = op("equal", base, 0) & (parts(exponent)[0] > 0)
    return op("where", op("equal", exponent, 0), 1.0, op("where", vanishes, 0.0, found))


def _sinh(x: Any, y: Any) -> Any:
    return complex_of(np.sinh(x) * np.cos(y), np.cosh(x) * np.sin(y))


def _cosh(x: Any, y: Any) -> Any:
    return complex_of(np.cosh(x) * np.cos(y), np.sinh(x) * np.sin(y))


def _tanh(x: Any, y: Any) -> Any:
    return _divide(complex_of(np.tanh(x), np.tan(y)), complex_of(1.0, np.tanh(x) * np.tan(y)))


def _circular(hyperbolic: Callable[[Any, Any], Any], z: Any) -> Any:
    """sin and tan are sinh and tanh with the two axes exchanged."""
    return complex_of(*parts(hyperbolic(*parts(z)[::-1]))[::-1])


def _test(name: str, both: bool, *values: Any) -> Any:
    real, imag = (op(name, *each) for each in zip(*map(parts, values), strict=True))
    return real & imag if both else real | imag


def _cast(to: str, z: Any) -> Any:
    if to == "c":
        return from_floats(as_floats(z))
    return op("not_equal", z, 0) if to == "b" else cast(as_real(z), to)


def _where(test: Any, if_true: Any, if_false: Any) -> Any:
    if not (is_complex(if_true) or is_complex(if_false)):
        return op("where", cast(test, "b"), if_true, if_false)
    test = cast(test, "b") if is_complex(test) else test
    return complex_of(*(op("where", test, *each) for each in zip(parts(if_true), parts(if_false), strict=True)))


def _put(target: Any, positions: Any, values: Any) -> Any:
    both = op("expand", positions * 2, options=(ndim(positions),)) + np.arange(2)
    return _on_pairs("put", as_floats(target), both, as_floats(values)) if is_complex(target) else _refuse()


def _append(items: Any, item: Any) -> Any:
    return _on_pairs("append", as_floats(items) if type_of(items).kinds else items, as_floats(item))


def _along(primitive: str, name: str, axis: int, z: Any) -> Any:
    along = partial(op, primitive, options=(name, axis))
    if name == "add":
        return complex_of(*map(along, parts(z)))
    if name != "multiply":
        return along(as_real(z))
    return _polar(along(abs(z)), op(primitive, np.arctan2(*parts(z)[::-1]), options=("add", axis)))


def _format(style: str, spec: dict[str, Any], z: Any) -> Any:
    if spec.keys() != {"precision", "type"} or spec["type"] == "%":
        require(kinds_of(z) != {"c"}, "a complex number needs a format such as `.2f`")
        return op("format", as_real(z), options=(style, spec))
    real, imag = parts(z)
    alone = op("format", real, options=(style, spec))
    both = op("add", op("add", alone, op("format", imag, options=(style, spec | {"sign": "+"}))), "j")
    return both if kinds_of(z) == {"c"} else cond(np.all(imag == 0), lambda: alone, lambda: both)


def _refuse() -> Any:
    raise Unsupported("the page cannot do it with complex numbers")


_FORMS: dict[str, Callable[..., Any]] = {
    **{name: partial(_by_parts, name) for name in ("add", "subtract", "negative", "rint", "approximate")},
    **{name: partial(_product, name) for name in ("multiply", "matmul")},
    **{name: partial(_test, name, True) for name in ("equal", "isfinite")},
    **{name: partial(_test, name, False) for name in ("not_equal", "isnan")},
    **{name: partial(_along, name) for name in ("reduce", "accumulate")},
    "divide": _divide,
    "power": _power,
    "absolute": lambda z: np.hypot(*parts(z)),
    "sign": lambda z: _divide(z, op("where", z == 0, 1.0, abs(z))),
    "sqrt": _sqrt,
    "exp": lambda z: _polar(np.exp(parts(z)[0]), parts(z)[1]),
    "log": _log,
    "log2": lambda z: _log(z) / np.log(2),
    "log10": lambda z: _log(z) / np.log(10),
    "sinh": lambda z: _sinh(*parts(z)),
    "cosh": lambda z: _cosh(*parts(z)),
    "tanh": lambda z: _tanh(*parts(z)),
    "sin": partial(_circular, _sinh),
    "cos": lambda z: _cosh(-parts(z)[1], parts(z)[0]),
    "tan": partial(_circular, _tanh),
    "cast": _cast,
    "number": lambda z: z,
    "where": _where,
    "format": _format,
    "interp": lambda x, xs, ys: complex_of(*(op("interp", as_real(x), as_real(xs), part) for part in parts(ys))),
    "put": _put,
    "append": _append,
    "length": lambda axis, z: length(as_floats(z), axis),
    "check": lambda z, holds: _on_pairs("check", as_floats(z), holds),
    "narrow": lambda kinds, z: _on_pairs("narrow", as_floats(z), options=("f",)),
    "is_kind": lambda kind, z: op("is_kind", as_floats(z), options=(kind,)) if kind == NONE else _refuse(),
    "take": lambda axis, z, positions: _on_pairs("take", as_floats(z), positions, options=(axis,)),
    "expand": lambda axis, z: _on_pairs("expand", as_floats(z), options=(axis,)),
    "reshape": lambda z, *lengths: _on_pairs("reshape", as_floats(z), *lengths, 2),
    "broadcast": lambda z, *lengths: _on_pairs("broadcast", as_floats(z), *lengths, 2),
    "transpose": lambda axes, z: _on_pairs("transpose", as_floats(z), options=([*axes, len(axes)],)),
    "concatenate": lambda axis, *values: _on_pairs("concatenate", *map(as_floats, values), options=(axis,)),
    "stack": lambda *values: _on_pairs("stack", *map(as_floats, values)),
}
COMPLEX_FORMS.append(_primitive)

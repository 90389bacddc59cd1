"""Python's own operators, builtins, `math` module and string formatting."""

import re
from collections.abc import Callable
from functools import partial, reduce
from string import Formatter
from typing import Any

import numpy as np

from ..arithmetic import BINARY
from ..formatting import browser_spec
from .elementwise import gammaln, power, round_, where
from .reductions import all_, any_, max_, min_, nanmax, nanmin, sort, sum_
from .reductions import reduce as reduce_array
from .shaping import take
from .terms import (
    Term,
    array,
    cast,
    has_type,
    kind,
    length,
    ndim,
    number,
    op,
    recipe,
    registered_recipe,
    require,
    shape,
)


def _is_python_number(value: Any) -> bool:
    return has_type(value, lambda held: held in (bool, int, float))


def _arithmetic(name: str, *operands: Any) -> Any:
    """Between Python's own numbers, True is 1; in numpy, True + True is True."""
    require(not any(has_type(item, lambda held: held in (list, tuple)) for item in operands) or _has_array(operands))
    if all(map(_is_python_number, operands)):
        operands = tuple(map(number, operands))
    require(name == "add" or all(kind(item) != "s" for item in operands))
    return power(*operands) if name == "power" else op(name, *operands)


def _has_array(operands: tuple[Any, ...]) -> bool:
    return any(has_type(item, lambda held: held is np.ndarray) for item in operands)


def _comparison(name: str, flipped: bool, left: Any, right: Any) -> Any:
    require(ndim(left) == ndim(right) == 0 or not any(has_type(s, lambda t: t in (list, tuple)) for s in (left, right)))
    return op(name, *((right, left) if flipped else (left, right)))


_OPERATORS = {
    "operator.add": "add",
    "operator.sub": "subtract",
    "operator.mul": "multiply",
    "operator.neg": "negative",
    "operator.abs builtins.abs": "absolute",
    "operator.invert": "invert",
    "engine.arithmetic.truediv": "divide",
    "engine.arithmetic.floordiv": "floor_divide",
    "engine.arithmetic.power builtins.pow": "power",
}
for _paths, _name in _OPERATORS.items():
    recipe(*_paths.split())(partial(_arithmetic, _name))
for _path, _name in {"and_": "bitwise_and", "or_": "bitwise_or", "xor": "bitwise_xor"}.items():
    recipe(f"operator.{_path}")(partial(op, _name))
for _path, _name in {"lt": "less", "le": "less_equal", "eq": "equal", "ne": "not_equal"}.items():
    recipe(f"operator.{_path}")(partial(_comparison, _name, False))
for _path, _name in {"gt": "less", "ge": "less_equal"}.items():
    recipe(f"operator.{_path}")(partial(_comparison, _name, True))
recipe("operator.pos")(number)
recipe("engine.arithmetic.same")(array)


@recipe("engine.arithmetic.mod")
def mod(left: Any, right: Any) -> Any:
    return _percent_format(left, right) if type(left) is str else _arithmetic("remainder", left, right)


recipe("builtins.divmod")(lambda a, b: (_arithmetic("floor_divide", a, b), _arithmetic("remainder", a, b)))


@recipe("engine.arithmetic.updated")
def updated(name: str, target: Any, operand: Any) -> Any:
    apply = registered_recipe(BINARY[name][0])
    require(apply)
    return apply and apply(target, operand)


@recipe("builtins.bool")
def truth(value: Any) -> Any:
    require(ndim(value) == 0)
    if has_type(value, lambda held: held in (bool, np.bool_)):
        return value
    return array(value) != "" if kind(value) == "s" else cast(value, "b")


recipe("operator.not_")(lambda value: ~truth(value))


@recipe("engine.templates.select")
def select(condition: Any, if_true: Any, if_false: Any) -> Any:
    if type(if_true) is tuple and type(if_false) is tuple:
        return tuple(select(condition, *pair) for pair in zip(if_true, if_false, strict=True))
    return op("select", condition, if_true, if_false)


@recipe("operator.contains")
def contains(collection: Any, value: Any) -> Any:
    require(ndim(value) == 0 and not has_type(collection, lambda held: issubclass(held, str)))
    if type(collection) in (list, tuple, set, frozenset):
        members = sorted(collection, key=repr) if isinstance(collection, set | frozenset) else collection
        comparable = [member for member in members if (kind(member) == "s") == (kind(value) == "s")]
        return reduce(np.bitwise_or, (op("equal", member, value) for member in comparable), False)
    return any_(op("equal", collection, value))


@recipe("builtins.len")
def len_(value: Any) -> Any:
    return len(value) if type(value) in (list, tuple) else length(value)


@recipe("builtins.round")
def round_builtin(number: Any, ndigits: Any = None) -> Any:
    if ndigits is None:
        return cast(np.rint(cast(number, "f")), "i")
    return op("round_decimal", number, ndigits) if _is_python_number(number) else round_(number, ndigits)


def _scalar(to: str, value: Any) -> Any:
    require(ndim(value) == 0)
    return cast(value, to)


recipe("builtins.int", "math.trunc")(partial(_scalar, "i"))
recipe("builtins.float")(partial(_scalar, "f"))
recipe("math.floor")(lambda x: cast(np.floor(_scalar("f", x)), "i"))
recipe("math.ceil")(lambda x: cast(np.ceil(_scalar("f", x)), "i"))
recipe("math.log")(lambda x, base=None: np.log(cast(x, "f")) / (1.0 if base is None else np.log(cast(base, "f"))))
recipe("math.lgamma")(gammaln)
recipe("math.prod")(partial(reduce_array, "multiply"))
_MATH = {"fabs": "absolute", "pow": "power"}
_MATH |= {name: name for name in "sqrt exp expm1 log1p log2 log10 cbrt sin cos tan sinh cosh tanh".split()}  # noqa: SIM905
_MATH |= {name: name for name in ("hypot", "fmod", "isnan", "isfinite")}
_MATH |= {f"a{name}": f"arc{name}" for name in ("sin", "cos", "tan", "tan2", "sinh", "cosh", "tanh")}
for _path, _name in _MATH.items():
    recipe(f"math.{_path}")(lambda *args, name=_name: op(name, *(_scalar("f", arg) for arg in args)))
recipe("math.isinf")(lambda x: abs(_scalar("f", x)) == np.inf)


def _extreme(largest: bool, *values: Any) -> Any:
    """Python keeps the first of equals, and passes over NaN unless it comes first."""
    if len(values) == 1 and isinstance(only := values[0], Term):
        require(ndim(only) == 1)
        if kind(only) != "f":
            return (max_ if largest else min_)(only)
        return where(np.isnan(take(only, 0)), np.nan, (nanmax if largest else nanmin)(only))
    best, *others = values[0] if len(values) == 1 else values
    for other in others:
        require(ndim(other) == ndim(best) == 0)
        best = op("select", op("less", *((best, other) if largest else (other, best))), other, best)
    return best


recipe("builtins.max")(partial(_extreme, True))
recipe("builtins.min")(partial(_extreme, False))


@recipe("builtins.sum")
def sum_builtin(values: Any, start: Any = 0) -> Any:
    if isinstance(values, Term):
        return sum_(values, 0) + start
    return reduce(lambda total, item: op("add", total, number(item)), values, start)


recipe("builtins.any")(any_)
recipe("builtins.all")(all_)
recipe("builtins.list", "builtins.tuple")(array)
recipe("builtins.sorted")(lambda values, reverse=False: sort(values)[:: -1 if reverse else 1])


def _format(style: str, value: Any, spec: Any = "") -> Any:
    parts = browser_spec(spec) if type(spec) is str else None
    require(parts is not None)
    return op("format", value, options=(style, parts))


@recipe("builtins.format")
def format_(value: Any, spec: Any = "") -> Any:
    if not isinstance(value, Term):
        return format(value, spec)
    require(ndim(value) == 0)
    return _format("python", value, spec)


recipe("builtins.str")(format_)
recipe("engine.formatting.show_each")(partial(_format, "show"))


@recipe("engine.formatting.show")
def show(value: Any, spec: str) -> Any:
    if type(value) in (list, tuple):
        return join(", ", [show(item, spec) for item in value])
    return op("join", _format("show", value, spec), options=(", ",)) if ndim(value) else _format("show", value, spec)


@recipe("engine.formatting.join_text")
def join_text(*parts: Any) -> Any:
    return reduce(partial(op, "add"), [part for part in parts if type(part) is not str or part]) if parts else ""


def join(separator: Any, parts: Any) -> Any:
    require(type(separator) is str)
    return op("join", parts, options=(separator,))


def format_method(template: Any, *args: Any, **kwargs: Any) -> Any:
    require(type(template) is str)
    pieces, automatic = [], iter(args)
    for literal, field, spec, conversion in Formatter().parse(template):
        pieces.append(literal)
        if field is not None:
            require(conversion is None)
            pieces.append(
                format_(args[int(field)] if field.isdigit() else kwargs[field] if field else next(automatic), spec)
            )
    return join_text(*pieces)


def _percent_format(template: str, values: Any) -> Any:
    remaining = iter(values if type(values) is tuple else (values,))
    converters: dict[str, Callable[[Any], Any]] = {"d": partial(_scalar, "i"), "s": format_}
    pieces = re.split(r"%([+ ]?0?\d*(?:\.\d+)?[deEfgG]|s|%)", template)
    require("%" not in "".join(pieces[::2]))
    for index, spec in list(enumerate(pieces))[1::2]:
        if spec != "%":
            pieces[index] = format_(converters.get(spec[-1], partial(_scalar, "f"))(next(remaining)), spec)
    return join_text(*pieces)


def getattr_(value: Any, name: str) -> Any:
    fields: dict[str, Callable[[Any], Any]] = {"T": np.transpose, "shape": shape, "size": np.size, "values": array}
    require(name in fields)
    return fields[name](value)


recipe("builtins.getattr")(getattr_)

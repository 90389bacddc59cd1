"""Calls that are better recorded as other calls, which give the same numbers."""

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..distributions import ELEMENTWISE_METHODS, frozen_parts, standard_name
from ..errors import Unsupported
from ..ir.nodes import Call, Constant
from ..ops.distribution_methods import split_parameters
from ..ops.registry import PureCall
from .live import Live
from .mutation import promote
from .recorder import Recorder

_POINT_METHODS = {*ELEMENTWISE_METHODS, "interval", "moment"}
_SUMMARIES = {"mean", "var", "std", "median", "entropy", "support", "stats"}
_WORTH_DRAWING = 1000  # numbers; more take fewer bytes as a sampler in the page than as a constant
_PARAMETERS: dict[str, dict[str, Any]] = {
    "normal": {"loc": 0.0, "scale": 1.0},
    "uniform": {"low": 0.0, "high": 1.0},
    "exponential": {"scale": 1.0},
}


def unfrozen(tracer: Recorder, owner: Any, name: str, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
    """`stats.beta(a, b).pdf(x)` as `stats.beta.pdf(x, a, b)`: a function, arguments and keywords; or None."""
    parts = _live_distribution(tracer, owner) if type(owner) is Live else frozen_parts(owner)
    if parts is None:
        return None
    family, shapes, named = parts
    if (name in _POINT_METHODS and len(args) == 1 and not kwargs) or (name in _SUMMARIES and not args and not kwargs):
        return getattr(family, name), (*args, *shapes), dict(named)
    if name == "rvs" and (type(owner) is Live or owner.random_state is family.random_state):
        return family.rvs, shapes, {**named, **dict(zip(("size", "random_state"), args, strict=False)), **kwargs}
    return None


def _live_distribution(tracer: Recorder, live: Live) -> tuple[Any, Any, Any] | None:
    node = tracer.node(live)
    if not (isinstance(node, Call) and isinstance(node.function, PureCall) and standard_name(node.function.target)):
        return None
    operands = [
        source.value if isinstance(source, Constant) and not source.private else tracer.live(source)
        for source in node.inputs
    ]
    return node.function.target, *node.function.arguments(operands)


def rescaled(tracer: Recorder, method: Any, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
    """`stats.t.ppf(q, df, mu, sd)` as `stats.t.ppf(q, df) * sd + mu`, as scipy has it; or None."""
    if not standard_name(family := getattr(method, "__self__", None)):
        return None
    name = method.__name__
    leading = int(name in ("ppf", "isf", "interval"))
    if not hasattr(family, "pdf") or not (leading or name in ("mean", "median", "std", "var")) or len(args) < leading:
        return None
    try:
        shapes, loc, scale = split_parameters(family, args[leading:], kwargs)
    except Unsupported:
        return None
    if Live not in (type(loc), type(scale)) or not all(np.ndim(tracer.example(part)) == 0 for part in (loc, scale)):
        return None

    def moved(standard: Any) -> Any:
        spread = standard * scale * scale if name == "var" else standard * scale
        return np.where(scale > 0, spread if name in ("std", "var") else spread + loc, np.nan)[()]

    standard = tracer.call(method, *args[:leading], *shapes)
    return (moved(standard[0]), moved(standard[1])) if name == "interval" else moved(standard)


def shifted_draw(tracer: Recorder, generator: Any, name: str, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
    """`rng.normal(mu, sd, n)` as `mu + sd * rng.normal(0, 1, n)`, which numpy computes the same way; or None.

    The draws, and the generator after them, then depend on neither parameter.
    """
    defaults = _PARAMETERS.get(name)
    is_numpys = isinstance(tracer.example(generator), np.random.Generator | np.random.RandomState)
    if defaults is None or not is_numpys or len(args) > len(defaults) + 1 or not set(kwargs) <= {*defaults, "size"}:
        return None
    given = {**defaults, "size": None, **dict(zip((*defaults, "size"), args, strict=False)), **kwargs}
    size = given.pop("size")
    if not any(type(value) is Live for value in given.values()):
        return None
    if not all(isinstance(tracer.example(value), int | float | np.ndarray | np.number) for value in given.values()):
        return None
    shift = given.get("loc", given.get("low", 0))
    scale = given["high"] - shift if name == "uniform" else given["scale"]
    if size is None and np.ndim(tracer.example(shift + scale)):
        size = np.shape(shift + scale)
    if name != "uniform" and tracer.holds_live(scale):
        tracer.claim(tracer.record(operator.not_, tracer.record(np.any, np.less(scale, 0))), ValueError("scale < 0"))
    if size is not None and not tracer.holds_live(size) and np.prod(size) > _WORTH_DRAWING:
        generator = promote(tracer, generator)
    return shift + scale * tracer.call(tracer.overloaded("attribute", generator, name), size=size)

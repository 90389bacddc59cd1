"""Live values in Altair's calls. Each goes in as a reference to a param, which the page later sets."""

import re
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ..engine import call, for_each_value, is_live, is_operator, register, registered, start_value
from ..errors import UsageError
from .columns import of_frame
from .patches import LIVE_NAME, patch_altair

# Altair takes a param where it takes a number, but many of its arguments must be strings. Live text travels as a token.
TOKEN = re.compile("⟦(live_[0-9]+)⟧")

_TYPE_SUFFIXES = (":Q", ":N", ":O", ":T")


def is_chart(value: object) -> bool:
    altair = sys.modules.get("altair")
    return altair is not None and isinstance(value, altair.TopLevelMixin)


def intercept(function: Callable[..., Any], args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
    """Make a call of Altair's with references for its live arguments. NotImplemented for any other call."""
    if "altair" not in sys.modules or is_live(function):
        return NotImplemented
    if not (_is_altairs(function) or (is_operator(function) and any(_is_altairs(type(operand)) for operand in args))):
        return NotImplemented
    from jsonschema import ValidationError

    if is_live(kind := kwargs.get("type")) and getattr(function, "__name__", "").lower() == "scale":
        return for_each_value(kind, "type", lambda each: intercept(function, args, {**kwargs, "type": each}))
    try:
        return function(*map(_argument, args), **{name: _argument(value) for name, value in kwargs.items()})
    except ValidationError as error:
        if "live_" not in str(error.instance):
            raise
        raise cannot_follow(f"this argument of `{function.__name__}`") from None


def _is_altairs(thing: object) -> bool:
    # `alt.datum` and its like answer every attribute with an expression, so ask the type first.
    modules = type(thing).__module__, getattr(thing, "__module__", None)
    return any(isinstance(module, str) and module.partition(".")[0] == "altair" for module in modules)


def _argument(value: Any) -> Any:
    if not is_live(value):
        return with_references(value)
    start = start_value(value)
    if hasattr(start, "columns"):
        return of_frame(value)
    if isinstance(start, str) and start.endswith(_TYPE_SUFFIXES):
        return reference(call(_without_suffix, value, start[-2:])) + start[-2:]
    return reference(value)


def _without_suffix(shorthand: str, suffix: str) -> str:
    if not shorthand.endswith(suffix):
        raise ValueError(f"a field's type cannot follow a control, but {shorthand!r} does not end in {suffix!r}")
    return shorthand.removesuffix(suffix)


def reference(value: Any) -> Any:
    import altair as alt

    patch_altair()  # the statement may have been the one to load it
    name = f"live_{register(value)}"
    return f"⟦{name}⟧" if isinstance(start_value(value), str) else alt.Parameter(name, param_type="variable")


def with_references(value: Any) -> Any:
    """The value, with a reference for each live one in it or in its lists, tuples and dicts."""
    if is_live(value):
        return reference(value)
    if type(value) in (list, tuple):
        return type(value)(map(with_references, value))
    if type(value) is dict:
        return {key: with_references(item) for key, item in value.items()}
    return value


def is_reference(node: Any) -> bool:
    return isinstance(node, dict) and list(node) == ["expr"] and bool(LIVE_NAME.fullmatch(str(node["expr"])))


def referred(name: str) -> Any:
    return registered(int(name.removeprefix("live_")))


def referent(node: Any) -> Any:
    """The live value that a part of a spec stands for, or else that part."""
    if is_reference(node):
        return referred(node["expr"])
    return referred(token[1]) if isinstance(node, str) and (token := TOKEN.fullmatch(node)) else node


def cannot_follow(what: str) -> UsageError:
    fix = "give it a fixed value, or work out the change in numpy and pass it through `columns`"
    return UsageError(f"{what} cannot follow a control", fix)

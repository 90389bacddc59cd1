"""Where a scenario's live values meet Altair's functions."""

import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ..engine import arithmetic, call, is_live, start_value
from .columns import of_frame
from .scalars import cannot_follow, reference, with_references

_TYPE_SUFFIXES = (":Q", ":N", ":O", ":T")


def is_chart(value: object) -> bool:
    altair = sys.modules.get("altair")
    return altair is not None and isinstance(value, altair.TopLevelMixin)


def intercept(function: Callable[..., Any], args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
    """Make a call of Altair's with references for its live arguments. NotImplemented for any other call."""
    if "altair" not in sys.modules or is_live(function):
        return NotImplemented
    is_operator = getattr(function, "__module__", None) in ("_operator", arithmetic.__name__)
    if not (_is_altairs(function) or (is_operator and any(_is_altairs(type(operand)) for operand in args))):
        return NotImplemented
    from jsonschema import ValidationError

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

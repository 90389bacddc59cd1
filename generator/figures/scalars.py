"""Live values that Altair holds as references to params."""

import re
from typing import Any

from ..engine import is_live, register, registered, start_value
from ..errors import UsageError
from .predicates import allow_plain_booleans

# Altair takes a param where it takes a number, but many of its arguments must be strings. Live text travels as a token.
TOKEN = re.compile("⟦(live_[0-9]+)⟧")
NAME = re.compile(r"\blive_[0-9]+\b")


def reference(value: Any) -> Any:
    import altair as alt

    # A reference is not valid everywhere that a figure can use it, so only the whole chart is validated.
    alt.utils.schemapi.disable_debug_mode()
    allow_plain_booleans()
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
    return isinstance(node, dict) and list(node) == ["expr"] and bool(NAME.fullmatch(str(node["expr"])))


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

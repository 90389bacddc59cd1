"""Encodings as Altair's channel objects, which it takes a hundred times faster than dicts and shorthands."""

from typing import Any

import altair as alt


def channels(**encodings: Any) -> dict[str, Any]:
    return {name: _channel(name[0].upper() + name[1:], given) for name, given in encodings.items()}


def _channel(name: str, given: Any) -> Any:
    if isinstance(given, list):
        return [_channel(name, item) for item in given]
    if isinstance(given, str):
        return getattr(alt, name)(given)
    if isinstance(given, dict):
        kind = "Value" if "value" in given else "Datum" if "datum" in given else ""
        return getattr(alt, name + kind)(**given)
    return given

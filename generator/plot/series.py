"""Naming series, and telling them apart."""

import re
from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import altair as alt
import numpy as np

from ..engine import call, entries, is_live, possible_values, start_value, unmasked
from ..errors import UsageError, did_you_mean
from ..figures.bridge import reference, referent, with_references
from ..figures.labels import readable
from ..palette import DASHES, LIGHT, PALETTE, SPARE, USUAL_COLORS
from ..words import word
from .keywords import brief

Colors = str | Sequence[str] | Mapping[str, str] | None

_CSS_COLORS = {"transparent", *alt.ColorName.resolve_references()["enum"]}
_HEX = re.compile("#([0-9a-fA-F]{3,4}){1,2}")
_USUAL_DASHES = {"posterior": DASHES[0], "likelihood": DASHES[1], "prior": DASHES[2]}


def paint(color: Any) -> Any:
    """A palette name as its colour; any other CSS colour as it is."""
    if is_live(color) and isinstance(start_value(color), str):
        return with_references(call(paint, color))
    if not isinstance(color, str) or (color.startswith("#") and not _HEX.fullmatch(color)):
        raise UsageError(f"{brief(start_value(color))} is not a colour", 'give a name such as "blue", or "#1565c0"')
    if color.isalpha() and color not in LIGHT and color.lower() not in _CSS_COLORS:
        raise UsageError(
            f"there is no colour `{color}`", did_you_mean(color, LIGHT, f"use one of {', '.join(PALETTE)}")
        )
    return LIGHT.get("grey" if color == "gray" else color, color)


def named(series: Any, label: Any = "") -> dict[str, Any]:
    """Series by name, from a dict or a DataFrame. A lone array is one series, named by the `label`."""
    start = start_value(series)
    if is_live(series) and isinstance(start, Mapping):
        pairs = entries(series) or [(call(_key, series, at), call(_item, series, at)) for at in range(len(start))]
        return {series_name(name): values for name, values in pairs}
    if hasattr(start, "columns"):
        series = {name: series[name] for name in start}
    if not isinstance(series, Mapping):
        return {series_name(label): series}
    if not series:
        raise UsageError("there is nothing to plot", "give at least one series")
    return {series_name(name): values for name, values in series.items()}


def _key(series: Mapping[Any, Any], index: int) -> Any:
    return list(series)[index]


def _item(series: Mapping[Any, Any], index: int) -> Any:
    return list(series.values())[index]


def series_name(name: Any) -> str:
    """A name that follows a control goes by its reference, which only the page turns into text."""
    if is_live(name):
        text = call(str, name)
        text = call(readable, text) if readable(start_value(text)) != start_value(text) else text
        texts = possible_values(text) if is_live(text) else {text}
        return str(reference(text)) if texts is None or len(texts) > 1 else readable(texts.pop())
    return readable(str(name))


def numbers(values: Any) -> Any:
    """An array, from a live array or a list that may hold live values."""
    if is_live(values := unmasked(values)):
        return values if isinstance(start_value(values), np.ndarray) else call(np.asarray, values)
    return call(np.array, values)


def real_numbers(name: str, values: Any) -> Any:
    values = numbers(values)
    if (kind := np.asarray(start_value(values)).dtype.kind) not in "biuf":
        fix = "draw their `abs`, `real` or `angle`" if kind == "c" else "give an array of numbers"
        raise UsageError(f"`{name}` does not hold real numbers", fix)
    return values


def name_column(name: str) -> dict[str, Any]:
    return {"series": referent(name)} if name else {}


def colors_for(names: Sequence[str], colors: Colors) -> list[str]:
    """A colour for each name: the author's, else the usual one for its first word, else the next unused."""
    given = colors.values() if isinstance(colors, Mapping) else colors if isinstance(colors, list | tuple) else [colors]
    if any(map(is_live, given)):
        what = "only the colour of a lone series without a name can follow a control"
        raise UsageError(what, "draw that series as a plot of its own, with no `label`")
    if isinstance(colors, Mapping):
        colors = {readable(str(name)): color for name, color in colors.items()}
        for name in sorted(colors.keys() - set(names)):
            raise UsageError(f"`colors` names no series `{name}`", did_you_mean(name, names, "remove it"))
        chosen = dict(colors)
    else:
        chosen = dict(zip(names, cycle([colors] if isinstance(colors, str) else colors or [])))
    usual = _usual(names, USUAL_COLORS)
    chosen = usual | chosen
    taken = {*chosen.values(), *(USUAL_COLORS.values() if usual else ())}
    spare = cycle([color for name, color in SPARE.items() if name not in taken] or SPARE.values())
    return [paint(chosen[name] if name in chosen else next(spare)) for name in names]


def dashes_for(names: Sequence[str]) -> list[list[float]]:
    """A prior is dotted, a likelihood dashed and a posterior solid, in every figure. Other series take what is left."""
    usual = _usual(names, _USUAL_DASHES)
    spare = cycle(dash for dash in DASHES if dash not in usual.values())
    return [list(usual.get(name) or next(spare)) for name in names]


def _usual(names: Sequence[str], looks: Mapping[str, Any]) -> dict[str, Any]:
    """The look for the first series whose name starts with each of these words, in English or as translated."""
    found: dict[str, Any] = {}
    for key, look in looks.items():
        start = re.compile(rf"(?:{key}|{re.escape(word(key))})\b", re.IGNORECASE)
        found |= dict.fromkeys([name for name in names if start.match(start_value(referent(name)))][:1], look)
    return found


def by_series(names: Sequence[str], colors: Colors, **others: Sequence[Any]) -> dict[str, Any]:
    """Encodings that give each series a colour, and a value in turn from each of the `others`, such as shapes."""
    if list(names) == [""] and is_live(colors):
        return {"color": {"value": paint(colors)}}
    painted = colors_for(names, colors)
    if list(names) == [""]:
        return {"color": {"value": painted[0]}}
    ranges = {channel: [value for value, _ in zip(cycle(values), names)] for channel, values in others.items()}
    return {
        channel: {
            "field": "series",
            "type": "nominal",
            "title": None,
            "scale": {"type": "ordinal", "domain": list(names), "range": range_},
        }
        for channel, range_ in {"color": painted, **ranges}.items()
    }

"""Naming series, and telling them apart."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np

from ..charts.labels import readable
from ..charts.scalars import with_references
from ..engine import call, is_live, start_value
from ..errors import UsageError, did_you_mean
from ..palette import LIGHT, SPARE

Colors = str | Sequence[str] | Mapping[str, str] | None

_USUAL = {"prior": "blue", "likelihood": "orange", "posterior": "green"}


def paint(color: Any) -> Any:
    """A palette name as its colour; any other CSS colour as it is."""
    if is_live(color):
        return with_references(call(paint, color))
    return LIGHT.get("grey" if color == "gray" else color, color)


def named(series: Any) -> dict[str, Any]:
    """Series by name. A lone array is one series without a name."""
    if is_live(series) and isinstance(start_value(series), Mapping):
        series = {name: series[name] for name in start_value(series)}
    if not isinstance(series, Mapping):
        return {"": series}
    if not series:
        raise UsageError("there is nothing to plot", "give at least one series")
    return {readable(str(name)): values for name, values in series.items()}


def numbers(values: Any) -> Any:
    """An array, from a live array or a list that may hold live values."""
    if is_live(values):
        return values if isinstance(start_value(values), np.ndarray) else call(np.asarray, values)
    return call(np.array, values)


def name_column(name: str) -> dict[str, str]:
    return {"series": name} if name else {}


def colors_for(names: Sequence[str], colors: Colors) -> list[str]:
    """A colour for each name: the author's, else the usual one for its first word, else the next unused."""
    if isinstance(colors, Mapping):
        colors = {readable(str(name)): color for name, color in colors.items()}
        for name in sorted(colors.keys() - set(names)):
            raise UsageError(f"`colors` names no series `{name}`", did_you_mean(name, names, "remove it"))
        chosen = dict(colors)
    else:
        chosen = dict(zip(names, cycle([colors] if isinstance(colors, str) else colors or [])))
    for name in names:
        usual = _USUAL.get(name.lower().replace(",", " ").partition(" ")[0])
        if usual and usual not in chosen.values():
            chosen.setdefault(name, usual)
    spare = cycle([color for name, color in SPARE.items() if name not in chosen.values()] or SPARE.values())
    return [paint(chosen[name] if name in chosen else next(spare)) for name in names]


def by_series(names: Sequence[str], colors: Colors, **others: Sequence[Any]) -> dict[str, Any]:
    """Encodings that give each series a colour, and a value in turn from each of the `others`, such as shapes."""
    painted = colors_for(names, colors)
    if list(names) == [""]:
        return {"color": {"value": painted[0]}}
    ranges = {channel: [value for value, _ in zip(cycle(values), names)] for channel, values in others.items()}
    return {
        channel: {
            "field": "series",
            "type": "nominal",
            "title": None,
            "scale": {"domain": list(names), "range": range_},
        }
        for channel, range_ in {"color": painted, **ranges}.items()
    }

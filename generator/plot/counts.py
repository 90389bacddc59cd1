"""Bars and histograms."""

from typing import Any, Literal, Unpack

import altair as alt
import numpy as np

from ..engine import call, start_value
from ..figures.bridge import with_references
from ..figures.columns import stacked
from .axes import Axes, channels, finish, floor, plotted, position
from .series import Colors, by_series, name_column, named, numbers, paint

__all__ = ["bars", "histogram"]

# Histograms that overlap differ by their outline as well as their colour.
_OUTLINES = ([1, 0], [5, 3], [1.5, 2.5], [8, 3, 2, 3])


@plotted("horizontal", "stack", "labels")
def bars(
    categories: Any,
    series: Any,
    *,
    colors: Colors = None,
    labels: str | None = None,
    horizontal: bool = False,
    stack: bool = False,
    **axes: Unpack[Axes],
) -> Any:
    """A bar for each category, from one array or a dict of them by name, side by side or in a `stack`.

    Evenly spaced numbers as categories make a number line, on which curves and markers can be layered.
    `labels` is a format, such as ".0%", in which to write each value on its bar.
    """
    groups = named(series)
    along: Literal["x", "y"] = "y" if horizontal else "x"
    across: Literal["x", "y"] = "x" if horizontal else "y"
    parts = [{**name_column(name), "category": categories, "value": values} for name, values in groups.items()]
    length = position(across, "value", axes) | {"stack": "zero" if stack else None}
    places = numbers(categories)
    is_numeric = start_value(places).dtype.kind in "iuf"
    extras = _edges(places, len(parts)) if is_numeric else [{}] * len(parts)
    placed = [part | extras[index] | {"layer": index} for index, part in enumerate(parts)]
    base: Any = alt.Chart(stacked(placed, listed=parts))
    if is_numeric and not stack and _evenly_spaced(start_value(places)):
        start = position(along, "from", axes, zero=False, nice=False)
        if start_value(places).dtype.kind != "f" and axes.get("axes", True):
            start["axis"] = {"tickMinStep": 1} | start.get("axis", {})
        tooltip = [
            {"field": name, "type": "nominal"}
            if name == "series"
            else {"field": name, "type": "quantitative", "title": ""}
            for name in parts[0]
        ]
        shapes = base.mark_rect().encode(
            **channels(**{along: start, f"{along}2": "to", f"{across}2": floor(across, axes)})
        )
        shapes, base = (
            shapes.encode(**channels(tooltip=tooltip)),
            base.encode(**channels(**{along: start | {"field": "middle"}})),
        )
    else:
        base = base.encode(**channels(**{along: _bands(along, axes, is_numeric=is_numeric)}))
        if stack:
            base = base.encode(**channels(order="layer:Q"))
        elif len(groups) > 1:
            base = base.encode(
                **channels(**{f"{along}Offset": {"field": "series", "type": "nominal", "sort": list(groups)}})
            )
        shapes = base.mark_bar(stroke=paint("paper") if stack else alt.Undefined)
    chart = shapes.encode(**channels(**{across: length}, **by_series(list(groups), colors)))
    if labels is not None:
        chart += _labels(base.encode(**channels(**{across: length})), length, across, labels, inside=stack)
    return finish(chart, axes)


def _evenly_spaced(places: Any) -> bool:
    steps = np.diff(places)
    return bool(np.all(steps > 0) and np.allclose(steps, steps[:1], atol=0))


def _edges(places: Any, abreast: int) -> list[dict[str, Any]]:
    """Where the bars of each series stand on a number line. The closest two places decide their width."""
    gaps = np.diff(np.sort(places))
    least = np.min(np.concatenate([np.where(gaps > 0, gaps, np.inf), np.array([np.inf])]))
    width = 0.88 * np.where(least < np.inf, least, 1) / abreast
    starts = (places + (index - abreast / 2) * width for index in range(abreast))
    return [{"from": start, "middle": start + width / 2, "to": start + width} for start in starts]


def _bands(axis: str, axes: Axes, *, is_numeric: bool) -> dict[str, Any]:
    options: dict[str, Any] = dict(axes)
    guide: dict[str, Any] = {"ticks": False, "labelPadding": 6}
    if is_numeric:
        guide |= {"format": options.get(f"{axis}_format", ".6~g"), "formatType": "number"}
    title = with_references(options.get(f"{axis}_title") or "")
    encoding = {"field": "category", "type": "nominal", "sort": None, "title": title}
    return encoding | {"axis": guide if axes.get("axes", True) else None}


def _labels(base: Any, length: dict[str, Any], axis: str, spec: str, *, inside: bool) -> Any:
    text = alt.Text("value:Q", format=spec)
    if inside:
        middle = {axis: length | {"bandPosition": 0.5}}
        return base.mark_text(color=paint("paper"), tooltip=False).encode(
            **channels(text=text, detail="series:N", **middle)
        )
    place = {"align": "left", "dx": 4} if axis == "x" else {"baseline": "bottom", "dy": -3}
    return base.mark_text(tooltip=False, **place).encode(**channels(text=text))


@plotted("density")
def histogram(
    samples: Any,
    *,
    bins: Any = 30,
    range: tuple[Any, Any] | None = None,
    density: bool = False,
    weights: Any = None,
    colors: Colors = None,
    **axes: Unpack[Axes],
) -> Any:
    """Count one array of samples, or a dict of them by name, as `np.histogram` does.

    Give a `range`, or the edges as `bins`, to keep the bins still while the samples change.
    """
    groups = {name: _samples(values) for name, values in named(samples).items()}
    if range is None and len(groups) > 1:
        pooled = np.concatenate([np.ravel(values) for values in groups.values()])
        range = np.min(pooled), np.max(pooled)
    height = "density" if density else "count" if weights is None else "weight"
    parts = []
    for name, values in groups.items():
        counted = call(np.histogram, values, bins=bins, range=range, density=density, weights=weights)
        parts.append({**name_column(name), "from": counted[1][:-1], "to": counted[1][1:], height: counted[0]})
    encoding = {
        "x": position("x", "from", axes, zero=False, nice=False),
        "y": position("y", height, axes),
        "y2": floor("y", axes),
    }
    chart = alt.Chart(stacked(parts))
    if len(groups) == 1:
        chart = chart.mark_rect(fillOpacity=0.6, stroke=paint("paper"), strokeWidth=0.5)
        encoding |= by_series(list(groups), colors)
    else:
        chart = chart.mark_rect(fillOpacity=0.3, strokeWidth=1)
        encoding |= by_series(list(groups), colors, strokeDash=_OUTLINES)
        encoding["stroke"] = encoding["color"]
    return finish(chart.encode(**channels(x2="to", **encoding)), axes)


def _samples(values: Any) -> Any:
    return call(np.ma.compressed, values) if np.ma.isMaskedArray(start_value(values)) else numbers(values)

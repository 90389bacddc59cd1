"""Bars and histograms."""

from typing import Any, Literal, Unpack

import altair as alt
import numpy as np

from ..charts.columns import stacked
from ..charts.scalars import with_references
from ..engine import call, direct, start_value
from .axes import Axes, finish, position
from .series import Colors, by_series, name_column, named, numbers, paint

# Bars side by side differ by their place in the group; stacked or overlapping ones also by their outline.
_OUTLINES = ([1, 0], [5, 3], [1.5, 2.5], [8, 3, 2, 3])


@direct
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

    `labels` is a format, such as ".0%", in which to write each value on its bar.
    """
    groups = named(series)
    names = list(groups)
    data = stacked([{**name_column(name), "category": categories, "value": groups[name]} for name in names])
    along: Literal["x", "y"] = "y" if horizontal else "x"
    across: Literal["x", "y"] = "x" if horizontal else "y"
    encoding: dict[str, Any] = {
        along: _categories(along, categories, axes),
        across: position(across, "value", axes) | {"stack": "zero" if stack else None},
    }
    if len(names) > 1 and not stack:
        encoding[f"{along}Offset"] = {"field": "series", "type": "nominal", "sort": names}
    if stack:
        encoding["order"] = {"field": "layer", "type": "quantitative"}
    base = alt.Chart(data).encode(**encoding)
    if stack:
        base = base.transform_calculate(layer=alt.expr.indexof(names, alt.datum.series))
    outline: dict[str, Any] = {"stroke": paint("paper")} if stack else {}
    chart: Any = base.mark_bar(**outline).encode(**by_series(names, colors))
    if labels is not None:
        chart += _labels(base, encoding[across], across, labels, inside=stack)
    return finish(chart, axes)


def _categories(axis: str, categories: Any, axes: Axes) -> dict[str, Any]:
    options: dict[str, Any] = dict(axes)
    guide: dict[str, Any] = {"ticks": False, "labelPadding": 6}
    if np.asarray(start_value(numbers(categories))).dtype.kind in "iuf":
        guide |= {"format": options.get(f"{axis}_format", ".6~g"), "formatType": "number", "labelOverlap": "parity"}
    title = with_references(options.get(f"{axis}_title") or "")
    return {"field": "category", "type": "nominal", "sort": None, "title": title, "axis": guide}


def _labels(base: Any, length: dict[str, Any], axis: str, spec: str, *, inside: bool) -> Any:
    text = alt.Text("value:Q", format=spec)
    if inside:
        middle = {axis: length | {"bandPosition": 0.5}}
        return base.mark_text(color=paint("paper"), tooltip=False).encode(text=text, detail="series:N", **middle)
    place = {"align": "left", "dx": 4} if axis == "x" else {"baseline": "bottom", "dy": -3}
    return base.mark_text(tooltip=False, **place).encode(text=text)


@direct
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
    groups = {name: numbers(values) for name, values in named(samples).items()}
    if range is None and len(groups) > 1:
        pooled = np.concatenate([np.ravel(values) for values in groups.values()])
        range = np.min(pooled), np.max(pooled)
    height = "density" if density else "count"
    parts = []
    for name, values in groups.items():
        counted = call(np.histogram, values, bins=bins, range=range, density=density, weights=weights)
        parts.append({**name_column(name), "from": counted[1][:-1], "to": counted[1][1:], height: counted[0]})
    encoding = {
        "x": position("x", "from", axes, zero=False, nice=False),
        "y": position("y", height, axes),
        "y2": alt.value("height") if axes.get("y_log") else alt.datum(0),
    }
    chart = alt.Chart(stacked(parts))
    if len(groups) == 1:
        chart = chart.mark_rect(fillOpacity=0.6, stroke=paint("paper"), strokeWidth=0.5)
        encoding |= by_series(list(groups), colors)
    else:
        chart = chart.mark_rect(fillOpacity=0.3, strokeWidth=1)
        encoding |= by_series(list(groups), colors, strokeDash=_OUTLINES)
        encoding["stroke"] = encoding["color"]
    return finish(chart.encode(x2="to", **encoding), axes)

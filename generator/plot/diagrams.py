"""Probabilities as areas and as crowds."""

from collections.abc import Mapping, Sequence
from typing import Any, Unpack

import altair as alt
import numpy as np

from ..controls import Format
from ..engine import call, is_plain_run, start_value
from ..errors import UsageError
from ..figures.bridge import with_references
from ..figures.cells import as_text
from ..figures.columns import stacked
from ..palette import SHAPES
from .axes import Picture, channels, finish_picture, plotted
from .series import Colors, by_series, colors_for, named, paint

__all__ = ["area_diagram", "icon_array"]

# Rows that are easy to count in, and the largest crowd for each: it then stands somewhat wider than tall.
_ROW_LENGTHS = np.array([5, 10, 20, 25, 50, 100, 200])
_CROWDS = np.array([20, 80, 200, 500, 2000, 8000])


def bare(field: str, low: Any, high: Any) -> Any:
    """A position on a fixed scale that has no axis."""
    return {"field": field, "type": "quantitative", "axis": None, "scale": {"domain": with_references([low, high])}}


@plotted()
def area_diagram(
    prior: Any,
    if_true: Any,
    if_false: Any,
    *,
    labels: Sequence[Any] = ("H", "not H"),
    evidence: Any = "E",
    colors: Colors = ("green", "orange"),
    format: Format = ".1%",
    **options: Unpack[Picture],
) -> Any:
    """Bayes' rule as a square, split by the `prior`, with each side shaded up to the chance of the evidence there.

    `if_true` is P(E|H) and `if_false` P(E|not H). Both axes run from 0 to 1, so dragging can set any of the three.
    `format` is a format spec, or a function from a number to its text.
    """
    first, second = colors_for(["true", "false"], colors)
    sides = [(labels[0], prior, if_true, 0, prior, first), (labels[1], 1 - prior, if_false, prior, 1, second)]
    layers, listed = [], []
    for side, (label, share, chance, start, end, color) in enumerate(sides):
        facts = {"hypothesis": label, "prior": share, "likelihood": chance, "joint": share * chance}
        listed.append(facts)
        base = alt.Chart(stacked([facts | {"start": start, "end": end, "zero": 0, "one": 1}], listed=[]))
        column = base.encode(**channels(x=bare("start", 0, 1), x2="end", y2="zero"))
        tooltip = ["hypothesis:N", *(alt.Tooltip(f"{name}:Q", format=".3~p") for name in list(facts)[1:])]
        edge: dict[str, Any] = {"color": color, "stroke": paint("paper"), "strokeWidth": 1}
        layers += [
            column.mark_rect(fillOpacity=0.16, tooltip=False, **edge).encode(**channels(y=bare("one", 0, 1))),
            column.mark_rect(fillOpacity=0.85, **edge).encode(**channels(y=bare("likelihood", 0, 1), tooltip=tooltip)),
        ]
        inward, outward, away = ("right", "left", 6) if side else ("left", "right", -6)
        layers += [
            _text(label, side, 1, color, align=inward, dy=-27, limit=195),
            _text(as_text(share, format), side, 1, color, align=inward, dy=-11),
            _text(as_text(chance, format), side, chance, color, align=outward, dx=away),
            _text(as_text(share * chance, format), side, 0, color, align=inward, dy=13, fontWeight=600),
        ]
    layers.append(_text(call("■ {}".format, evidence), 0.5, 0, paint("muted"), dy=30, limit=400))
    table = (
        alt.Chart(stacked([{"x": 0}], listed=listed))
        .mark_rule(opacity=0, tooltip=False)
        .encode(**channels(x=bare("x", 0, 1)))
    )
    return finish_picture(alt.layer(table, *layers), options, width=400, height=300)


def _text(text: Any, x: Any, y: Any, color: str, **style: Any) -> Any:
    chart = alt.Chart(stacked([{"x": x, "y": y, "text": text}], listed=[]))
    return chart.mark_text(color=color, tooltip=False, **style).encode(
        **channels(x=bare("x", 0, 1), y=bare("y", 0, 1), text="text:N")
    )


@plotted()
def icon_array(
    counts: Mapping[str, Any], *, per_row: int | None = None, colors: Colors = None, **options: Unpack[Picture]
) -> Any:
    """One icon for each individual, group after group, from a dict of counts by name.

    Counts need not be whole: the running total is rounded, so the crowd keeps its size. Grey groups are faint.
    """
    groups = named(counts)
    sizes = call(np.array, list(groups.values()))
    start = start_value(sizes)
    if not is_plain_run() and (np.any(start < -0.5) or 0 < np.sum(start % 1) == np.sum(start) <= 1.001):
        raise UsageError("an icon array needs counts", "give numbers of individuals, none negative, not shares")
    ends = np.round(np.cumsum(sizes))
    total = np.maximum(ends[-1], 1)
    abreast = per_row or call(np.take, _ROW_LENGTHS, np.searchsorted(_CROWDS, total))
    index, rows = call(np.arange, ends[-1]), np.ceil(total / abreast)
    names = np.array(list(groups))
    icons = {
        "series": call(np.take, names, np.searchsorted(ends, index, side="right")),
        "column": index % abreast,
        "row": index // abreast,
    }
    listed = {"series": names, "count": np.diff(np.concatenate([np.zeros(1), ends]))}
    opacities = [0.4 if color.lower() == paint("grey") else 1 for color in colors_for(list(groups), colors)]
    pitch = min(640 / start_value(abreast), 30)
    width, height = pitch * start_value(abreast), pitch * start_value(rows)
    size = with_references((0.72 * np.minimum(np.minimum(width / abreast, height / rows), 30)) ** 2)
    chart = alt.Chart(stacked([icons], listed=[listed])).mark_point(style="icon", filled=True, size=size, strokeWidth=0)
    chart = chart.encode(
        **channels(
            x=bare("column", -0.5, abreast - 0.5),
            y=bare("row", rows - 0.5, -0.5),
            tooltip=alt.Tooltip("series:N"),
            **by_series(list(groups), colors, shape=SHAPES, opacity=opacities),
        )
    )
    return finish_picture(chart, options, width=round(width), height=round(height))

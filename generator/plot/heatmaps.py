"""A surface over two parameters."""

from typing import Any, Literal, Unpack

import altair as alt
import numpy as np

from ..engine import call, start_value
from ..errors import UsageError
from ..figures.bridge import with_references
from ..figures.columns import stacked
from ..figures.diagrams import equal_size
from .axes import Axes, channels, finish, plotted, position, without_grid
from .series import numbers, paint

__all__ = ["heatmap"]

_MARGIN = 56


@plotted("marginals")
def heatmap(
    x: Any,
    y: Any,
    z: Any,
    *,
    marginals: bool = True,
    overlay: Any = None,
    z_title: Any = "value",
    colors: str = "green",
    **axes: Unpack[Axes],
) -> Any:
    """Shade a grid by `z[i, j]`, the value at `x[i]`, `y[j]`, with its sums along each edge as `marginals`.

    `overlay` is a chart to draw over the grid, such as a `marker` or a `scatter`.
    """
    x, y, z = numbers(x), numbers(y), numbers(z)
    shape, wanted = np.shape(start_value(z)), (np.size(start_value(x)), np.size(start_value(y)))
    if shape != wanted or min(wanted) < 2:
        raise UsageError(
            f"`z` has shape {shape}, but `x` and `y` make a grid of {wanted}",
            "give at least two of each, and z[i, j] for x[i], y[j]; `z.T` swaps rows and columns",
        )
    (left, right), (bottom, top) = _edges(x), _edges(y)
    cells = {"x": x[:, None], "y": y, "value": z}
    edges = {"left": left[:, None], "right": right[:, None], "bottom": bottom, "top": top}
    frame: dict[str, Any] = {"x_domain": (left[0], right[-1]), "y_domain": (bottom[0], top[-1]), **axes}
    title = Axes(title=frame.pop("title")) if "title" in frame else Axes()
    ratio = float(start_value((top[-1] - bottom[0]) / (right[-1] - left[0])))
    size = equal_size(abs(ratio), frame, 480) if frame.get("aspect") == "equal" else {"width": 480, "height": 320}
    framed: Any = size | frame
    color = paint(colors)
    grid = alt.Chart(stacked([cells | edges], listed=[cells])).mark_rect(color=color)
    grid = grid.encode(
        **channels(
            x=without_grid(position("x", "left", framed)),
            x2="right",
            y=without_grid(position("y", "bottom", framed)),
            y2="top",
            opacity=alt.Opacity("value:Q", scale=alt.Scale(range=[0, 1], zero=False), legend=None),
            tooltip=[
                alt.Tooltip("x:Q", title=position("x", "x", framed)["title"] or "x"),
                alt.Tooltip("y:Q", title=position("y", "y", framed)["title"] or "y"),
                alt.Tooltip("value:Q", title=with_references(z_title)),
            ],
        )
    )
    chart = finish(grid if overlay is None else grid + overlay, framed)
    if marginals:
        total = with_references(call("{}, summed".format, z_title))
        above = _marginal("x", x, np.sum(z, axis=1), color, total, framed).properties(
            width=framed["width"], height=_MARGIN
        )
        beside = _marginal("y", y, np.sum(z, axis=0), color, total, framed).properties(
            width=_MARGIN, height=framed["height"]
        )
        chart = alt.vconcat(above, alt.hconcat(chart, beside, spacing=6), spacing=6)
    return finish(chart, title)


def _edges(centres: Any) -> tuple[Any, Any]:
    """Where each cell starts and ends: half way to its neighbours."""
    between = (centres[:-1] + centres[1:]) / 2
    first, last = 2 * centres[:1] - between[:1], 2 * centres[-1:] - between[-1:]
    return np.concatenate([first, between]), np.concatenate([between, last])


def _marginal(axis: Literal["x", "y"], centres: Any, sums: Any, color: str, title: str, axes: Axes) -> Any:
    other: Literal["x", "y"] = "y" if axis == "x" else "x"
    encoding: dict[str, Any] = {
        axis: position(axis, axis, axes) | {"axis": None},
        other: position(other, "sum", Axes(x_domain="free", y_domain="free"), nice=False)
        | {"axis": None, "stack": None, "title": title},
    }
    orient: Any = "vertical" if axis == "x" else "horizontal"
    chart = alt.Chart(stacked([{axis: centres, "sum": sums}], listed=[]))
    return chart.mark_area(color=color, opacity=0.45, orient=orient).encode(**channels(**encoding))

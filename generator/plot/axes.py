"""The keywords that all plots with axes share, and the encodings that they become."""

from collections.abc import Callable, Iterator
from functools import partial, wraps
from inspect import signature
from typing import Any, Literal, ParamSpec, TypedDict, cast

import altair as alt
import numpy as np

from ..engine import active, direct, for_each_value, is_live, start_value
from ..errors import UsageError
from ..figures.bridge import with_references
from ..figures.columns import holds_dates
from ..figures.diagrams import size_in_notebook
from ..figures.spec import EQUAL, NO_AXES, add_style
from .keywords import check_keywords, require_one_of
from .series import numbers

__all__ = ["free"]

_P = ParamSpec("_P")
_STRUCTURAL = ("x_log", "y_log", "aspect", "axes")

# A scale that follows its data at every move, instead of holding still during a drag.
free = alt.Scale(domainRaw=alt.ExprRef("null"))


class Picture(TypedDict, total=False):
    """The keywords of every plot."""

    title: Any
    aspect: Literal["auto", "equal"]
    axes: bool


class Axes(Picture, total=False):
    x_title: Any
    y_title: Any
    x_format: str  # of the tick labels, such as ".0%"
    y_format: str
    x_domain: tuple[Any, Any] | Literal["free"]  # either end may be live, or None to follow the data
    y_domain: tuple[Any, Any] | Literal["free"]
    x_log: bool
    y_log: bool
    width: int
    height: int


def plotted(*structural: str) -> Callable[[Callable[_P, Any]], Callable[_P, Any]]:
    """Mark a plot with axes. Some options decide what kind of chart it is: those of its axes, and these.

    Where one of them is live, the plot is made for each value, and the controls choose between the charts.
    """

    def decorate(function: Callable[_P, Any]) -> Callable[_P, Any]:
        parameters = signature(function).parameters.values()
        positional = [each.name for each in parameters if each.kind is each.POSITIONAL_OR_KEYWORD]
        known = [*positional, *(each.name for each in parameters if each.kind is each.KEYWORD_ONLY)]
        known += Axes.__annotations__

        @wraps(function)
        def plot(*args: Any, **options: Any) -> Any:
            check_keywords(options, known)
            given = options | dict(zip(positional, args, strict=False))
            for name in (name for name in (*_STRUCTURAL, *structural) if is_live(given.get(name))):
                return for_each_value(given[name], name, partial(with_value, args[len(positional) :], given, name))
            return function(*args, **options)

        def with_value(rest: tuple[Any, ...], given: dict[str, Any], name: str, value: Any) -> Any:
            return plot(*rest, **given | {name: value})

        return direct(plot)

    return decorate


def position(axis: Literal["x", "y"], field: str, axes: Axes, **defaults: Any) -> dict[str, Any]:
    """The encoding of a quantitative axis. `defaults` are properties of its scale."""
    options: dict[str, Any] = dict(axes)
    scale = {"type": "log"} if options.get(f"{axis}_log") else defaults
    # An empty title gives way to another layer's, where None would remove it.
    encoding = {"field": field, "type": "quantitative", "title": options.get(f"{axis}_title") or ""}
    if f"{axis}_format" in options:
        encoding["axis"] = {"format": options[f"{axis}_format"]}
    if options.get("axes") is False:
        encoding["axis"] = None
    if scale := scale | _domain(options.get(f"{axis}_domain")):
        encoding["scale"] = scale
    return dict(with_references(encoding))


def fitted(encoding: dict[str, Any], values: Any) -> dict[str, Any]:
    """The encoding of an axis, for values that may be dates or names."""
    kind = "M" if holds_dates(values) else start_value(numbers(values)).dtype.kind
    if kind not in "MUO":
        return encoding
    return encoding | {"type": "temporal" if kind == "M" else "ordinal", "sort": None, "scale": alt.Undefined}


def plane(axes: Axes, x: str = "x", y: str = "y", *, grid: bool = True, **defaults: Any) -> dict[str, Any]:
    """The encodings of two quantitative axes that need not include zero."""
    both = {"x": position("x", x, axes, zero=False, **defaults), "y": position("y", y, axes, zero=False, **defaults)}
    return both if grid else {axis: without_grid(encoding) for axis, encoding in both.items()}


def without_grid(encoding: dict[str, Any]) -> Any:
    axis = encoding.get("axis", {})
    return encoding | {"axis": None if axis is None else axis | {"grid": False}}


def floor(axis: Literal["x", "y"], axes: Axes) -> Any:
    """Where a bar starts: at zero, or at the edge of the plot if the axis cannot show zero."""
    options: dict[str, Any] = dict(axes)
    return alt.value("height" if axis == "y" else 0) if options.get(f"{axis}_log") else alt.datum(0)


def _domain(domain: Any) -> dict[str, Any]:
    if domain is None:
        return {}
    if isinstance(domain, str) and domain == "free":
        return free.to_dict()
    start = start_value(domain)
    is_row = isinstance(start, tuple | list) or (isinstance(start, np.ndarray) and start.ndim == 1)
    if not is_row or len(start) != 2:
        raise UsageError("an axis domain is not a pair", 'write (low, high), (low, None) or "free"')
    low, high = domain[0], domain[1]
    if low is not None and high is not None:
        return {"domain": [low, high]}
    return {key: end for key, end in (("domainMin", low), ("domainMax", high)) if end is not None}


def finish(chart: Any, axes: Axes) -> Any:
    """Give a chart its title, its size and its kind of axes."""
    for key in ("title", "width", "height"):
        if axes.get(key) is not None:
            chart[key] = with_references(axes.get(key))
    aspect, has_axes = axes.get("aspect", "auto"), axes.get("axes", True)
    require_one_of("aspect", aspect, ("auto", "equal"))
    require_one_of("axes", has_axes, (True, False))
    styles = [*[EQUAL] * (aspect == "equal"), *[NO_AXES] * (not has_axes)]
    for unit in _units(chart) if styles else ():
        mark = {"type": unit.mark} if isinstance(unit.mark, str) else unit.mark.to_dict(validate=False)
        for style in styles:
            add_style(mark, style)
        unit.mark = alt.MarkDef(**mark)
    if aspect == "equal" and not active():
        chart = chart.properties(**size_in_notebook(chart.to_dict(validate=False)))
    return chart


def finish_picture(chart: Any, options: Picture, **size: int) -> Any:
    """The same for a plot that has a size of its own and no axes to set."""
    check_keywords(options, Picture.__annotations__)
    return finish(chart, cast(Axes, size | options))


def _units(chart: Any) -> Iterator[Any]:
    if isinstance(chart, alt.LayerChart):
        for layer in chart.layer:
            yield from _units(layer)
    elif isinstance(chart, alt.Chart):
        yield chart


def channels(**encodings: Any) -> dict[str, Any]:
    """Encodings as Altair's channel objects, which it takes a hundred times faster than dicts and shorthands."""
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

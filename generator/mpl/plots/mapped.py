"""The plots whose colours may come from a colour map: points, arrows, images and contours."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib import rcParams
from matplotlib.colors import CenteredNorm, LogNorm, Normalize, TwoSlopeNorm

from ...engine import (
    call,
    current_branch,
    holds_live,
    unusable,
)
from ...plot import isolines
from ...plot.shading import finite_range
from ..artists import NORMS
from ..calls import Pen, PlotCall
from ..scene import require
from ..stand_ins import example_of, floats, is_varying_in_length, rank, shape_of
from .notes import keeping


def scatter(pen: Pen, made: PlotCall) -> Any:
    stand_ins, values = pen.sheet.stand_ins, made.get("c")
    example = example_of(values)
    is_mapped = np.asarray(example).dtype.kind in "biuf" and np.size(example) == np.size(example_of(made.get("x")))
    with pen.adding(made):
        made.change(stand_ins.array, "x", "y", "s", *(["c"] if is_mapped else []))
        if not is_mapped:
            made.change(lambda color: np.atleast_2d(stand_ins.color(color)), "c")
            return pen.styled(made)
        return _mapped(pen, made, values, partial(pen.styled, made))


def _mapped(pen: Pen, made: PlotCall, values: Any, make: Callable[[], Any]) -> Any:
    """Make a call that gives colours to values. The limits of its norm may be live, or follow those values."""
    norm = pen.fixed(made.get("norm"))
    given = [made.get(name, getattr(norm, name, None)) for name in ("vmin", "vmax")]
    made.change(example_of, "vmin", "vmax")
    if not holds_live([values, *given]):
        return make()
    require(norm in (None, "log", "linear") or type(norm) in NORMS, "its colours have such a norm")
    if type(norm) is CenteredNorm and not norm.scaled():
        reach = np.maximum(*(np.abs(end - norm.vcenter) for end in finite_range(floats(values))))
        given, norm.halfrange = [norm.vcenter - reach, norm.vcenter + reach], example_of(reach)
    if any(end is None for end in given):
        require(type(norm) is not TwoSlopeNorm, "its norm has two slopes, and limits that follow a control")
        values = floats(values)
        is_log = norm == "log" or type(norm) is LogNorm
        ends = finite_range(np.where(values > 0, values, np.nan) if is_log else values)
        given = [own if end is None else end for end, own in zip(given, ends, strict=True)]
        if made.get("norm") is None:  # so that matplotlib compares no limit with a stand-in
            made.set(vmin=example_of(given[0]), vmax=example_of(given[1]))
    artist = make()
    pen.sheet.color_limits[artist.norm] = floats(given[0]), floats(given[1])
    return artist


def quiver(pen: Pen, made: PlotCall) -> Any:
    values, array = made.args[-1] if len(made.args) in (3, 5) else None, pen.sheet.stand_ins.array
    with pen.adding(made):
        if len(made.args) >= 4 and holds_live(made.args[:2]) and rank(made.args[0]) == 1 < rank(made.args[2]):
            made.args[:2] = call(np.meshgrid, *map(floats, made.args[:2]))
        require(len(made.args) >= 4 or not is_varying_in_length(made.args[0]), "its grid follows a control")
        made.args = list(map(array, made.args))
        made.change(array, "scale")
        field = pen.styled(made)
        if holds_live(values):
            pen.sheet.color_limits[field.norm] = finite_range(floats(values))
        return field


def imshow(pen: Pen, made: PlotCall) -> Any:
    pen.depend_on(current_branch())
    values, stand_ins = made.get("X"), pen.sheet.stand_ins
    with pen.adding(made):
        if holds_live(values):
            is_whole = np.asarray(example_of(values)).dtype.kind in "iu"
            values = floats(values)
            made.set(
                X=stand_ins.array(np.clip(values / (255 if is_whole else 1), 0, 1) if rank(values) == 3 else values)
            )
            rows, columns = shape_of(values)[:2]
            if made.get("extent") is None and holds_live([rows, columns]):
                is_upper = pen.fixed(made.get("origin", rcParams["image.origin"])) == "upper"
                made.set(extent=(-0.5, columns - 0.5, *(-0.5, rows - 0.5)[:: -1 if is_upper else 1]))
        made.change(lambda edges: [stand_ins.array(edges[index]) for index in range(4)], "extent")
        make = partial(pen.styled, made)
        return make() if rank(values) == 3 else _mapped(pen, made, values, make)


def matshow(pen: Pen, made: PlotCall) -> Any:
    pen.depend_on(current_branch())
    values = made.args[0]
    require(not is_varying_in_length(values), "the shape of its matrix follows a control")
    made.args[0] = pen.sheet.stand_ins.array(values)
    return _mapped(pen, made, values, partial(pen.styled, made))


def pcolormesh(pen: Pen, made: PlotCall) -> Any:
    pen.depend_on(current_branch())
    if made.name == "pcolor":  # which draws the same, more slowly
        made = PlotCall((plt if made.is_pyplots else made.owner).pcolormesh, made.args, made.kwargs)
    *grid, values = made.args
    with pen.adding(made):
        made.args = [*map(example_of, grid), pen.sheet.stand_ins.array(values)]
        mesh = _mapped(pen, made, values, partial(pen.styled, made))
        if holds_live(grid) or is_varying_in_length(values):
            rows, columns = shape_of(values)
            x, y = map(floats, grid or (call(np.arange, columns + 1), call(np.arange, rows + 1)))
            edges: dict[str, Any] = {}
            for name, line, count in (
                ("x", x[0] if rank(x) == 2 else x, columns),
                ("y", y[:, 0] if rank(y) == 2 else y, rows),
            ):
                is_centred = len(example_of(line)) == example_of(count) and mesh._shading != "gouraud"
                half = (line[1] - line[0]) / 2 if is_centred else 0
                edges |= {name: line[0] - half, f"{name}2": line[-1] + half}
            pen.sheet.grids[mesh] = edges
        return mesh


def hist2d(pen: Pen, made: PlotCall) -> Any:
    pen.depend_on(current_branch())
    if not holds_live([made.get(name) for name in ("x", "y", "bins", "range", "weights")]):
        return keeping()(pen, made)
    bins, ends, axes = made.get("bins", 10), made.get("range", (None, None)), made.axes
    bins = bins if type(bins) in (list, tuple) and len(bins) == 2 else (bins, bins)
    samples, edges, cells, is_inside = [floats(made.get(name)) for name in "xy"], [], [], True
    for index, values in enumerate(samples):
        if rank(bins[index]) or ends[index] is None:
            edges.append(line := call(np.histogram, values, bins[index])[1])
        else:
            edges.append(line := call(np.linspace, ends[index][0], ends[index][1], bins[index] + 1))
        cells.append(np.clip(call(np.searchsorted, line, values, "right") - 1, 0, shape_of(line)[0] - 2))
        is_inside = is_inside & (values >= line[0]) & (values <= line[-1])
    across, up = (shape_of(line)[0] - 1 for line in edges)
    weights = np.where(is_inside, floats(made.get("weights", 1.0)), 0.0)
    counts = call(np.reshape, call(np.bincount, cells[0] * up + cells[1], weights, across * up), (across, up))
    if pen.fixed(made.get("density")):
        counts = counts / np.sum(counts) / (np.diff(edges[0])[:, None] * np.diff(edges[1]))
    for name, sign in (("cmin", 1), ("cmax", -1)):
        if made.get(name) is not None:
            counts = np.where(sign * counts < sign * made.get(name), np.nan, counts)
    own = ("x", "y", "bins", "range", "density", "weights", "cmin", "cmax", "data")
    look = {name: value for name, value in made.kwargs.items() if name not in own}
    mesh = pcolormesh(pen, PlotCall(axes.pcolormesh, (*edges, counts.T), look))
    for setter, line in ((axes.set_xlim, edges[0]), (axes.set_ylim, edges[1])):
        setter(*(pen.sheet.stand_ins.array(line[end]) for end in (0, -1)))
    axes._sci(mesh)
    return counts, *edges, mesh


def contour(pen: Pen, made: PlotCall) -> Any:
    arrays = made.args
    levels = arrays[-1] if len(arrays) in (2, 4) else made.get("levels", 7)
    *grid, z = arrays[:-1] if len(arrays) in (2, 4) else arrays
    with pen.adding(made):
        if not holds_live([*grid, z, levels]):
            return pen.styled(made)
        for name in ("locator", "hatches"):
            require(made.get(name) is None, f"it has `{name}`")
        norm = pen.fixed(made.get("norm"))
        is_log = norm == "log" or type(norm) is LogNorm
        require(norm is None or type(norm) is Normalize or (is_log and rank(levels)), "its colours have such a norm")
        z = floats(z)
        x, y = map(floats, grid or _centres(shape_of(z), made.get("extent"), pen.fixed(made.get("origin"))))
        made.set(extent=None, origin=None)
        levels = floats(levels) if rank(levels) else call(isolines.round_levels, *finite_range(z), levels)
        ends = levels[0], levels[-1]
        made.args = list(map(example_of, (x, y, z)))
        made.set(levels=example_of(levels))
        given = [made.get(name, getattr(norm, name, None)) for name in ("vmin", "vmax")]
        limits = [floats(end if own is None else own) for own, end in zip(given, ends, strict=True)]
        made.change(example_of, "vmin", "vmax")
        contours = pen.styled(made)
        if contours.filled and contours.extend != "neither":  # a band beyond each such end
            below, above = ([end][: contours.extend != side] for end, side in ((-np.inf, "max"), (np.inf, "min")))
            levels = call(np.concatenate, [below, levels, above])
        pen.sheet.grids[contours] = {"x": x, "y": y, "z": z, "levels": levels}
        if contours.colors is None:
            pen.sheet.color_limits[contours.norm] = limits[0], limits[1]
        return contours


def _centres(shape: Any, extent: Any, origin: str | None) -> list[Any]:
    """Where the values of a matrix lie. With an `origin` they are at the centres of an image's pixels."""
    rows, columns = shape
    if extent is None:
        extent = (0, columns, 0, rows) if origin else (0, columns - 1, 0, rows - 1)
    x, y = (
        extent[first] + (extent[first + 1] - extent[first]) * (steps + 0.5) / count
        if origin
        else call(np.linspace, extent[first], extent[first + 1], count)
        for first, count, steps in ((0, columns, call(np.arange, columns)), (2, rows, call(np.arange, rows)))
    )
    return [x, y[::-1] if (rcParams["image.origin"] if origin == "image" else origin) == "upper" else y]


def clabel(pen: Pen, made: PlotCall) -> Any:
    contours = made.owner if made.owner in pen.sheet.grids else made.get("CS")
    if contours not in pen.sheet.grids:
        return keeping()(pen, made) if made.is_pyplots or hasattr(made.owner, "_children") else pen.make(made)
    pen.depend_on(current_branch())
    form = made.get("fmt", "%.3g")
    require(isinstance(form, str) and re.fullmatch(r"%\d?(\.\d+)?[efg]", form), "its labels have such a format")
    require(made.get("levels") is None and not made.get("manual"), "it labels only some contours")
    pen.sheet.grids[contours]["format"] = re.sub(r"^%\d?", "", form)
    return unusable("the labels of these contours follow a control")

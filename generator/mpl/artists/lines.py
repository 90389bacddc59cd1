"""Lines and their markers."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.lines import Line2D

from ..scene import CLEAR, Mark, require
from ..stand_ins import rank
from .reader import ArtistReader, marker_shape

_STEPS = {"steps": "step-before", "steps-pre": "step-before", "steps-mid": "step", "steps-post": "step-after"}


def line_marks(reader: ArtistReader, line: Line2D) -> Iterator[Mark]:
    x, y = reader.points(line.get_xydata()).values()
    x, y, spaces = reader.moved(x, y, line.get_transform())
    points = {"x": x, "y": y}
    if line.get_linestyle() not in ("None", "", " "):
        require(line.get_gapcolor() is None, "it has a `gapcolor`")
        stroke, columns = reader.color(line.get_color(), line.get_alpha()), {"width": reader.read(line.get_linewidth())}
        style = reader.line_style(line)
        style |= {"interpolate": _STEPS[line.get_drawstyle()]} if line.get_drawstyle() in _STEPS else {}
        yield Mark("line", points | columns, CLEAR, stroke, style, spaces, sticky=reader.sticky(line))
    if symbol := marker_mark(reader, line):
        every = line.get_markevery()
        require(every is None or isinstance(every, int | slice | list | np.ndarray), "it has such a `markevery`")
        if every is not None:
            chosen = slice(None, None, every) if isinstance(every, int) else every
            points = {name: column[chosen] if rank(column) else column for name, column in points.items()}
        yield replace(symbol, columns=points | symbol.columns, spaces=spaces)


def marker_mark(reader: ArtistReader, line: Any) -> Mark | None:
    marker = line._marker
    if not marker:
        return None
    require(marker.get_alt_path() is None, "its markers are half filled")
    size = 1.0 if line.get_marker() == "," else reader.read(line.get_markersize())
    columns = {"size": size**2, "width": reader.read(line.get_markeredgewidth())}
    fill = reader.color(line.get_markerfacecolor(), line.get_alpha()) if marker.is_filled() else CLEAR
    stroke = reader.color(line.get_markeredgecolor(), line.get_alpha())
    path = marker.get_path().transformed(marker.get_transform())
    if line.get_marker() == ".":
        return Mark("symbol", columns | {"size": size**2 / 4}, fill, stroke, {"shape": "circle"})
    return Mark("symbol", columns, fill, stroke, {"shape": marker_shape(path)})

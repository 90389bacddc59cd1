"""Writes a picture's crowded marks in few bytes, and within a fraction of a pixel of where they are."""

import re
from collections.abc import Iterator
from itertools import groupby
from xml.etree.ElementTree import Element, SubElement

import numpy as np
from numpy.typing import NDArray

DENSE = 2000  # symbols in a mark, or points in a line

_COLUMNS = 4  # to a pixel
_FEW = 8  # equal symbols, which take fewer bytes one by one
_PLACE = re.compile(r"translate\(([^,]+),([^)]+)\)")
_POLYLINES = re.compile(r"[MLZ0-9.,e+-]*")
_FAR = 1e9  # pixels

Points = NDArray[np.float64]


def pack_symbols(mark: Element, ids: Iterator[str]) -> None:
    """A run of equal symbols becomes one path with a marker at each corner. They still overlap as they did."""

    def look(symbol: Element) -> list[tuple[str, str]]:
        return [(key, _PLACE.sub("", value).strip() if key == "transform" else value) for key, value in symbol.items()]

    symbols, mark[:] = list(mark), []
    for attributes, group in groupby(symbols, look):
        if len(run := list(group)) < _FEW:
            mark.extend(run)
            continue
        marker = SubElement(mark, "marker", id=(name := next(ids)), markerUnits="userSpaceOnUse", overflow="visible")
        SubElement(marker, "path", {key: value for key, value in attributes if value})
        places = np.array([_PLACE.findall(symbol.attrib["transform"])[0] for symbol in run], float)
        # Symbols of one colour can be painted in any order, and short steps take fewer digits.
        if len({value for key, value in attributes if key in ("fill", "stroke")} - {"transparent"}) == 1:
            places = places[np.lexsort((places[:, 1], places[:, 0].round()))]
        markers = {f"marker-{where}": f"url(#{name})" for where in ("start", "mid", "end")}
        SubElement(mark, "path", {"d": _steps(places), "fill": "none", "stroke": "none"} | markers)


def pack_line(outline: str) -> str | None:
    """None unless it is dense. Of a run of points within a sliver of a pixel's width, the ends and extremes stay."""
    if outline.count("L") < DENSE or not _POLYLINES.fullmatch(outline):
        return None
    packed = ""
    for piece in outline.split("M")[1:]:
        points = np.array([point.split(",") for point in piece.removesuffix("Z").split("L")], float)
        sliver = np.cumsum(np.diff(np.floor(points[:, 0] * _COLUMNS), prepend=np.nan) != 0)
        ends = np.flatnonzero((np.diff(sliver, prepend=-1) != 0) | (np.diff(sliver, append=-1) != 0))
        extremes = np.lexsort((points[:, 1], sliver))[ends]
        packed += _steps(points[np.union1d(ends, extremes)]) + "z" * piece.endswith("Z")
    return packed


def _steps(points: Points) -> str:
    """A path by relative steps, between places that are rounded first so that no error builds up."""
    tenths = np.diff(np.rint(np.clip(points, -_FAR, _FAR) * 10), axis=0, prepend=0).ravel()
    text = " ".join(f"{step / 10:.1f}".removesuffix(".0") for step in (tenths + 0.0).tolist())
    first, second, *rest = text.split(" ", 2)
    return re.sub(r"(?<![0-9])0(?=\.)", "", f"M{first} {second}" + "".join(f"l{each}" for each in rest)).replace(
        " -", "-"
    )

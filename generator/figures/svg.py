"""Vega's SVG, made small and fit to stand in a page."""

import re
from dataclasses import dataclass
from itertools import count
from xml.etree.ElementTree import Element, fromstring, tostring

from .crowds import DENSE, pack_line, pack_symbols
from .scene import take_scene
from .spec import Spec
from .style import FONT

# Stands for the figure's id, which only the page knows. Text cannot hold it, since `<` is escaped there.
ID = "<id>"

_CROWD = 300
_GEOMETRY = ("d", "transform", "x", "y", "x2", "y2", "width", "height")
_SHADES = ("opacity", "fill-opacity")
_INHERITED = ("fill", "stroke", "stroke-width", "fill-opacity", "font-size", "text-anchor", "pointer-events")
_DECIMAL = re.compile(r"-?[0-9]*\.[0-9]+(?:e-?[0-9]+)?")
_REFERENCE = re.compile(r'( id="|="url\(#)([^"()<>]+)(?=[^<>]*>)')
_XLINK = "{http://www.w3.org/1999/xlink}href"


@dataclass(frozen=True)
class Tidied:
    svg: str
    width: int
    height: int
    items: int  # shapes that draw data
    scene: Spec


def tidy(svg: str, moved: set[str]) -> Tidied:
    """`moved` names the marks that the page draws again, whose groups stay even if they are empty."""
    root = fromstring(svg)
    scene = take_scene(root)
    width, height = (round(float(root.attrib[key])) for key in ("width", "height"))
    root.attrib = {"class": "marks", "viewBox": root.attrib["viewBox"], "aria-hidden": "true"}
    items = sum(len(group) for group in root.iter() if "role-mark" in group.get("class", ""))
    for element in root.iter():
        _tidy(element, moved)
    ids = map("marker{}".format, count())
    for group in [group for group in root.iter("g") if "role-mark" in group.get("class", "")]:
        if "mark-symbol" in group.attrib["class"] and len(group) > DENSE and all(each.tag == "path" for each in group):
            pack_symbols(group, ids)
    for group in root.iter("g"):
        if len(group) > _CROWD and group.find("marker") is None:
            _thin(group)
    # Vega numbers clips and gradients across all that the process has drawn, so they are numbered afresh.
    numbers: dict[str, int] = {}
    text = _REFERENCE.sub(
        lambda found: f"{found[1]}{ID}{numbers.setdefault(found[2], len(numbers))}", tostring(root, encoding="unicode")
    )
    return Tidied(text, width, height, items, scene)


def _tidy(element: Element, moved: set[str]) -> None:
    element.tag = element.tag.rpartition("}")[2]
    element[:] = [child for child in element if not _is_blank(child, moved)]
    attributes = element.attrib
    if attributes.get("font-family") == FONT:
        del attributes["font-family"]
    if _XLINK in attributes:
        attributes["href"] = attributes.pop(_XLINK)
    packed = pack_line(attributes.get("d", ""))
    for keys, digits in ((_GEOMETRY, 1), (_SHADES, 2)):
        for key in keys:
            if key in attributes:
                attributes[key] = packed if key == "d" and packed else _rounded(attributes[key], digits)


def _rounded(text: str, digits: int) -> str:
    return _DECIMAL.sub(lambda number: f"{float(number[0]):.{digits}f}".rstrip("0").removesuffix("."), text)


def _is_blank(element: Element, moved: set[str]) -> bool:
    unpainted = not {"fill", "stroke"} & element.attrib.keys()
    if element.get("class") in ("background", "foreground"):
        return unpainted
    return element.tag.endswith("}g") and len(element) == 0 and moved.isdisjoint(element.get("class", "").split())


def _thin(crowd: Element) -> None:
    """Leave out what cannot be seen, and say once what the rest have in common."""
    crowd[:] = [child for child in crowd if child.get("opacity") != "0"]
    for key in _INHERITED:
        if len(values := {child.get(key) for child in crowd}) == 1 and (value := values.pop()):
            crowd.set(key, value)
            for child in crowd:
                del child.attrib[key]

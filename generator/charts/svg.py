"""Vega's SVG, made small and fit to stand in a page."""

import re
from xml.etree.ElementTree import Element, fromstring, tostring

# Stands for the figure's id, which only the page knows. Text cannot hold it, since `<` is escaped there.
ID = "<id>"

_GEOMETRY = ("d", "transform", "x", "y", "x2", "y2", "width", "height")
_SHADES = ("opacity", "fill-opacity")
_INHERITED = ("fill", "stroke", "stroke-width", "fill-opacity", "font-size", "text-anchor", "pointer-events")
_DECIMAL = re.compile(r"-?[0-9]*\.[0-9]+(?:e-?[0-9]+)?")
_XLINK = "{http://www.w3.org/1999/xlink}href"


def tidy(svg: str) -> tuple[str, int, int]:
    """The SVG, with its width and height."""
    root = fromstring(svg)
    width, height = (round(float(root.attrib[key])) for key in ("width", "height"))
    root.attrib = {"class": "marks", "viewBox": root.attrib["viewBox"], "aria-hidden": "true"}
    for element in root.iter():
        _tidy(element)
    for element in root.iter("g"):
        _hoist(element)
    return re.sub(r'(<[^<>]*(?: id="|="url\(#))', rf"\1{ID}", tostring(root, encoding="unicode")), width, height


def _tidy(element: Element) -> None:
    element.tag = element.tag.rpartition("}")[2]
    element[:] = [child for child in element if not _is_blank(child)]
    attributes = element.attrib
    attributes.pop("font-family", None)
    if _XLINK in attributes:
        attributes["href"] = attributes.pop(_XLINK)
    for keys, digits in ((_GEOMETRY, 1), (_SHADES, 2)):
        for key in keys:
            if key in attributes:
                attributes[key] = _rounded(attributes[key], digits)


def _rounded(text: str, digits: int) -> str:
    return _DECIMAL.sub(lambda number: f"{float(number[0]):.{digits}f}".rstrip("0").removesuffix("."), text)


def _is_blank(element: Element) -> bool:
    unpainted = not {"fill", "stroke"} & element.attrib.keys()
    if element.get("class") in ("background", "foreground"):
        return unpainted
    return element.tag.endswith("}g") and len(element) == 0


def _hoist(group: Element) -> None:
    """What a crowd of marks has in common is said once."""
    if len(group) > 30:
        for key in _INHERITED:
            if len(values := {child.get(key) for child in group}) == 1 and (value := values.pop()):
                group.set(key, value)
                for child in group:
                    del child.attrib[key]

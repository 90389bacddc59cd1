"""Fits a chart to the width of a page or a phone."""

import math
import textwrap
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from .fields import fields_made
from .spec import (
    ARRANGED,
    CONCATS,
    DISCRETE,
    ELASTIC,
    EQUAL,
    IN_LINE,
    LABEL_LETTERS,
    NO_AXES,
    SIZED,
    SPACER,
    TITLE_LENGTH,
    Spec,
    Unit,
    children,
    facet_definitions,
    has_style,
    is_panel,
    panels,
    units,
    views,
)
from .style import styled


@dataclass(frozen=True)
class Layout:
    name: str
    width: int
    height: int  # of a lone panel's plot
    abreast: int  # the most panels in a row


LAYOUTS = (Layout("wide", 672, 290, 4), Layout("narrow", 328, 220, 1))

GUIDES = 56  # a guess at what an axis adds to a panel's width; drawing corrects it
_PADDING = 4
_GAP = 24
_THIN = 120  # a panel narrower than this is the margin of its neighbour
_STEP = _FACET_SPACING = 20  # Vega-Lite's own, for each category and between facets
_LETTER, _TURNED_LABEL = 7, 18
_LEGEND_CHANNELS = ("color", "fill", "stroke", "shape", "strokeDash", "opacity")
_LEAST_HEIGHT = 160

Categories = Callable[[Unit, Spec], list[str]]  # the distinct values of a field at the starting state


def laid_out(spec: Spec, layout: Layout, room: float, categories: Categories) -> Spec:
    """A copy of the spec, less its datasets, with every size set so that it fills about `room` pixels."""
    spec = deepcopy({key: value for key, value in spec.items() if key != "datasets"})
    fills_by_itself = is_panel(spec) and not _fixed_width(spec)
    spacing = spec.get("config", {}).get("facet", {}).get("spacing", _FACET_SPACING)
    _Fitter(layout, categories, {id(unit.view): unit for unit in units(spec)}, spacing).fit(spec, room)
    if fills_by_itself:
        spec |= {"width": layout.width, "autosize": {"type": "fit-x", "contains": "padding"}}
    else:
        spec.pop("autosize", None)
    height = layout.height if is_panel(spec) else round(layout.height * 0.72)
    config: Spec = {"view": {"continuousHeight": height}}
    if layout.abreast == 1:
        config["legend"] = {"layout": {"top": {"direction": "vertical"}}}
    return spec | {"config": styled(styled(spec.get("config", {}), config))}


@dataclass(frozen=True)
class _Fitter:
    layout: Layout
    categories: Categories
    marks: dict[int, Unit]
    facet_spacing: float

    def fit(self, view: Spec, room: float) -> None:
        for titled in views(view) if is_panel(view) else [view]:
            _wrap_title(titled, room)
        if _has_margins(view) and all("facet" not in inner for inner in views(view)):
            _fill_open_widths(view, room - GUIDES)
        if not is_panel(view) and (_asks(view, IN_LINE) or (_asks(view, ARRANGED) and self.layout.abreast > 1)):
            self._fit_arranged(view, room)
        elif is_panel(view) or (_has_margins(view) and _fixed_width(view)):
            self._fit_block(view, room)
        elif "facet" in view:
            spacing = view.get("spacing", self.facet_spacing)
            gap = spacing.get("column", self.facet_spacing) if isinstance(spacing, dict) else spacing
            columns = self._facet_columns(view, room, gap)
            self.fit(view["spec"], (room - GUIDES) / columns + GUIDES - min(gap, _GAP / 2))
        else:
            key = next(key for key in CONCATS if key in view)
            view[key] = [child for child in view[key] if not (is_panel(child) and _asks(child, SPACER))]
            wanted = 1 if key == "vconcat" else view.get("columns") or len(view[key])
            widths = list(map(_fixed_width, view[key]))
            fitting = int((room + _GAP) // (max(widths) + _guides(view) + _GAP)) if all(widths) else 0
            abreast = _balanced(wanted, max(min(self.layout.abreast, 3), fitting))
            # Panels whose own widths fit in the row keep their proportions.
            needs = [width + _guides(child) for width, child in zip(widths, view[key], strict=True)]
            if (
                key == "hconcat"
                and all(widths)
                and sum(needs) + _GAP * (wanted - 1) <= room + (GUIDES if self.layout.abreast > 1 else 0)
            ):
                for child, need in zip(view[key], needs, strict=True):
                    self.fit(child, (room - _GAP * (wanted - 1)) * need / sum(needs))
                return
            if abreast < wanted:
                view |= {"concat": view.pop(key), "columns": abreast, "align": "each"}
            for child in children(view):
                # Panels above one another line up, so one without axes still leaves room for another's.
                indent = _guides(view) - _guides(child) if abreast < len(widths) else 0
                self.fit(child, (room - _GAP * (abreast - 1)) / abreast - indent)

    def _fit_arranged(self, view: Spec, room: float) -> None:
        """All panels shrink alike, so that those which were in line stay so."""
        natural, guides = _across(view, _fixed_width, 0), _across(view, _guides, _GAP)
        _shrink(view, min(max(room - guides, 0.4 * room) / natural, 1))
        _wrap_title(view, room)
        for panel in panels(view):
            self.fit(panel, _fixed_width(panel) + _guides(panel))

    def _facet_columns(self, view: Spec, room: float, gap: float) -> int:
        facets, mark = facet_definitions(view), self._marks(view)[0]
        across = facets.get("column") or facets.get("facet")
        if not across:
            return 1
        wanted: int = min(len(self.categories(mark, across)) or self.layout.abreast, view.get("columns", 99))
        least = _fixed_width(view["spec"]) or self._width_of_bands(mark)
        fitting = int((room - GUIDES + gap) // (least + gap)) if least else 0
        if "row" in facets or ("column" in facets and wanted <= fitting):
            return wanted
        view |= {"facet": across, "columns": _balanced(wanted, max(self.layout.abreast, fitting))}
        return int(view["columns"])

    def _width_of_bands(self, mark: Unit) -> float:
        """The width that Vega-Lite would give a panel of categories; 0 for any other."""
        x, width = mark.encoding.get("x", {}), mark.view.get("width")
        if x.get("type") not in DISCRETE or "xOffset" in mark.encoding:
            return 0
        return float(len(self.categories(mark, x)) * (width["step"] if isinstance(width, dict) else _STEP))

    def _fit_block(self, view: Spec, room: float) -> None:
        """A panel, or panels that must stay in line with each other."""
        width, natural = max(room - _guides(view), _STEP), _fixed_width(view)
        if not natural or (natural < width and _asks(view, ELASTIC)):
            view["width"] = round(width)
        elif natural > width:
            _shrink(view, width / natural)
        for mark in self._marks(view):
            own = _fixed_width(mark.view)
            self._fit_guides(mark, own if 0 < own < _THIN else min(natural or width, width), room)

    def _fit_guides(self, mark: Unit, width: float, room: float) -> None:
        for channel, found in mark.encoding.items():
            if channel in _LEGEND_CHANNELS and found.get("type") in DISCRETE:
                _guide(found, "legend", _legend(self.categories(mark, found), room - GUIDES))
            elif channel in ("size", "opacity") and "field" in found:
                _guide(found, "legend", {"columns": max(int(room // 90), 1)})
        x = mark.encoding.get("x", {})
        if labels := (x.get("axis") or {}).pop(LABEL_LETTERS, None):
            _guide(x, "axis", {"labelAngle": -40} if math.prod(labels) * _LETTER > width else {})
            x["axis"] |= {"labelOverlap": False} if labels[0] * _TURNED_LABEL < width else {}
        if x.get("type") in DISCRETE:
            names = self.categories(mark, x)
            crowded = max(map(len, names), default=0) * _LETTER * len(names) > width and not all(map(_is_number, names))
            is_computed = any(x.get("field") in fields_made(step) for step in mark.transforms)
            angle = -90 if width < _THIN / 2 and (crowded or is_computed) else -40 if crowded else 0
            _guide(x, "axis", {"labelAngle": angle, "labelOverlap": True, "labelLimit": 130})
        elif x.keys() & {"field", "aggregate"} and x.get("bin") in (None, False):
            _guide(x, "axis", {"tickCount": max(round(width / 75), 4)})

    def _marks(self, view: Spec) -> list[Unit]:
        return [self.marks[id(inner)] for inner in views(view) if "mark" in inner]


def _asks(view: Spec, style: str) -> bool:
    return any(has_style(unit.mark, style) for unit in units(view))


def _across(view: Spec, measure: Callable[[Spec], float], gap: float) -> float:
    """The sum of a measure of panels, along the widest row."""
    if is_panel(view):
        return measure(view)
    sizes = [_across(child, measure, gap) for child in children(view)]
    count = 1 if "vconcat" in view else view.get("columns", len(sizes))
    return sum(max(sizes[column::count]) for column in range(count)) + gap * (count - 1)


def _guides(view: Spec) -> int:
    is_bare = all(any(has_style(unit.mark, NO_AXES) for unit in units(panel)) for panel in panels(view))
    return _PADDING if is_bare else GUIDES


def _fixed_width(view: Spec) -> float:
    """What the author's widths add up to; 0 if any is left open."""
    if is_panel(view):
        return max((inner["width"] for inner in views(view) if isinstance(inner.get("width"), int | float)), default=0)
    widths = [_fixed_width(child) for child in children(view)]
    return 0 if "facet" in view or not all(widths) else sum(widths) if "hconcat" in view else max(widths)


def _has_margins(view: Spec) -> bool:
    """Whether this is a row with a thin panel in it, or a stack that holds such a row."""
    if "hconcat" in view:
        widths = [_fixed_width(child) for child in view["hconcat"]]
        return any(0 < width < _THIN for width in widths) and not 1.5 * min(widths) > max(widths)
    return any(_has_margins(child) for child in view.get("vconcat", ()))


def _fill_open_widths(block: Spec, room: float) -> None:
    """Panels of no given width share what the margins leave of a row, and those above or below line up with them."""
    rows = [view["hconcat"] for view in views(block) if "hconcat" in view and _has_margins(view)]
    for row in rows:
        open_ = [child for child in row if not _fixed_width(child)]
        taken = sum(map(_fixed_width, row)) + (len(row) - 1) * (_GAP + GUIDES)
        for panel in (panel for child in open_ for panel in panels(child) if not _fixed_width(panel)):
            panel["width"] = round(max((room - taken) / len(open_), _THIN))
    for panel in (panel for panel in panels(block) if not _fixed_width(panel)):
        panel["width"] = max(map(_fixed_width, rows[0]))


def _shrink(block: Spec, ratio: float) -> None:
    for view in views(block):
        if isinstance(view.get("height"), int | float):
            has_axis = any(unit.encoding.get("y", {}).get("axis", {}) is not None for unit in units(view))
            keeps_shape = any(has_style(unit.mark, EQUAL) for unit in units(view))
            least = _LEAST_HEIGHT if has_axis and is_panel(block) and not keeps_shape else 0
            view["height"] = round(max(view["height"] * ratio, min(view["height"], least)))
        if isinstance(view.get("width"), int | float):
            view["width"] = round(view["width"] * ratio)
        if isinstance(view.get("mark", {}).get("limit"), int | float):
            view["mark"]["limit"] *= ratio
        if has_style(view.get("mark", {}), "icon") or has_style(view.get("mark", {}), SIZED):
            size = view["mark"]["size"]
            view["mark"]["size"] = (
                {"expr": f"{size['expr']} * {ratio**2}"} if isinstance(size, dict) else size * ratio**2
            )


def _balanced(panels: int, most: int) -> int:
    return math.ceil(panels / math.ceil(panels / most))


def _legend(names: list[str], room: float) -> Spec:
    # A transform may make series whose names are not known yet.
    entries = [len(name) * _LETTER + 44 for name in names] or [130] * 8
    columns = {"columns": max(int(room // max(entries)), 1)} if sum(entries) > room else {}
    return columns | {"labelLimit": round(room - 30)}


def _guide(definition: Spec, kind: str, defaults: Spec) -> None:
    if definition.get(kind, {}) is not None:
        definition[kind] = defaults | definition.get(kind, {})


def _wrap_title(view: Spec, room: float) -> None:
    title: dict[str, Any] = view.get("title", {})
    letters = max(int(room / (_LETTER + 0.5)), 10)
    for key in title.keys() & {"text", "subtitle"}:
        if isinstance(title[key], str):
            title[key] = textwrap.wrap(title[key], letters) or ""
    if title.pop(TITLE_LENGTH, 0) > letters:
        broken = f"replace({title['text']['expr']}, regexp('(.{{1,{letters}}})( +|\\\\n|$)', 'g'), '$1\\n')"
        title["text"] = {"expr": f"split(trim({broken}), '\\n')"}
    if title:
        title.setdefault("limit", round(room))


def _is_number(text: str) -> bool:
    return text.lstrip("-").replace(".", "", 1).isdecimal()

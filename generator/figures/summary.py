"""The words in a chart, for its text alternative, tooltips and data table."""

from collections import Counter
from collections.abc import Collection

from ..model import Summary
from .aggregates import title_of
from .draft import Start
from .spec import DISCRETE, NO_AXES, Spec, Unit, has_style, listed, panels, units, views
from .syntax import column_of

_ENDS = ("x2", "y2")


def summarise(spec: Spec, start: Start) -> Summary:
    marks = list(units(spec))

    def title(axis: str) -> str:
        shown = [found for unit in marks if (found := unit.encoding.get(axis, {})).get("axis", {}) is not None]
        titles = (found.get("axis", {}).get("title") or found.get("title", found.get("field")) for found in shown)
        return next((text for text in titles if text and isinstance(text, str)), "")

    colors = [(unit, color) for unit in marks if (color := unit.encoding.get("color", {})).get("type") in DISCRETE]
    series = [
        name for unit, color in colors if color.get("legend", {}) is not None for name in start.categories(unit, color)
    ]
    heading = spec.get("title", {}).get("text")
    texts = [(unit, found) for unit in marks if "field" in (found := unit.encoding.get("text", {}))]
    texts = [(unit, found) for unit, found in texts if (unit.data.get("name"), found["field"]) not in start.live]
    is_diagram = any(has_style(unit.mark, NO_AXES) for unit in marks)
    words = [text for unit, found in texts if is_diagram for text in start.categories(unit, found) if text]
    phrases = [heading, *(unit.mark.get("description") for unit in marks), ", ".join(list(dict.fromkeys(words))[:12])]
    described = ". ".join(dict.fromkeys(phrase for phrase in phrases if phrase and isinstance(phrase, str)))
    return Summary(described, title("x"), title("y"), tuple(dict.fromkeys(series))[:12])


def share_axis_titles(spec: Spec) -> None:
    """A layer that leaves an axis untitled takes another's title, so that its tooltip and table have the same word."""
    for panel in panels(spec):
        for axis in "xy":
            if any(view.get("resolve", {}).get("scale", {}).get(axis) == "independent" for view in views(panel)):
                continue
            placed = [found for unit in units(panel) if "field" in (found := unit.encoding.get(axis, {}))]
            untitled = [found for found in placed if found.get("title", "") == "" and not _given_title(found)]
            blank = [found for found in untitled if "title" in found]
            if title := next(filter(None, map(_given_title, placed)), ""):
                for found in untitled:
                    found["title"] = title
            elif blank and (plain := [each for each in units(panel) if _has_own_title(each.encoding.get(axis, {}))]):
                for found in blank:
                    found["title"] = title_of(plain[0].encoding[axis])
        for unit in units(panel):
            _title_tooltips(unit)


def _has_own_title(definition: Spec) -> bool:
    """Whether Vega-Lite would title it, were there no layer with an empty title to take its place."""
    axis = definition.get("axis", {})
    is_left_open = "title" not in definition and axis is not None and "title" not in axis
    return is_left_open and bool(definition.keys() & {"field", "aggregate"})


def _title_tooltips(unit: Unit) -> None:
    """An empty title in a tooltip stands for that of the field's axis, or else of the axis that no other field has."""
    tooltips = listed(unit.encoding.get("tooltip"))
    axes = {found.get("field"): _given_title(found) for axis in "xy" if (found := unit.encoding.get(axis))}
    spare = [title for field, title in axes.items() if all(field != each.get("field") for each in tooltips)]
    for found in (found for found in tooltips if found.get("title") == ""):
        found["title"] = axes.get(found.get("field"), next(iter(spare), ""))


def headings(spec: Spec, dataset: str, columns: Collection[str] | None = None) -> dict[str, str]:
    """The titles that a chart gives to the columns of one of its datasets, or to those of them in `columns`."""
    titles: dict[str, str] = {}
    for unit in (unit for unit in units(spec) if unit.data.get("name") == dataset):
        # A tooltip's title is for the column alone, where an axis's may be shared.
        for channel, found in sorted(unit.definitions(), key=lambda pair: pair[0] != "tooltip"):
            title = _given_title(found) or _given_title(unit.encoding.get(channel[0], {}) if channel in _ENDS else {})
            if title and "field" in found and not found.keys() & {"aggregate", "bin", "timeUnit"}:
                titles.setdefault(column_of(found["field"]), title)
    titles = {column: title for column, title in titles.items() if columns is None or column in columns}
    uses = Counter(titles.values())
    return {column: f"{title} ({column})" if uses[title] > 1 else title for column, title in titles.items()}


def _given_title(definition: Spec) -> str:
    guide = definition.get("axis") or definition.get("legend") or {}
    title = guide.get("title") or definition.get("title")
    return " ".join(part for part in listed(title) if isinstance(part, str))

"""The words in a chart, for its text alternative and its data table."""

from .drawing import Summary
from .spec import DISCRETE, Spec, column_of, units
from .start import Start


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
    return Summary(
        heading if isinstance(heading, str) else "", title("x"), title("y"), tuple(dict.fromkeys(series))[:12]
    )


def headings(spec: Spec) -> dict[str, str]:
    titled = [found for unit in units(spec) for _, found in unit.definitions() if "aggregate" not in found]
    return {
        column_of(found["field"]): found["title"]
        for found in reversed(titled)
        if "field" in found and found.get("title") and isinstance(found["title"], str)
    }

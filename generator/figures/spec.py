"""Finding one's way around Vega-Lite and Vega specs."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

Spec = dict[str, Any]

CONCATS = ("hconcat", "vconcat", "concat")
DISCRETE = ("nominal", "ordinal")
EXPRESSION_KEYS = ("expr", "filter", "calculate", "test", "labelExpr", "and", "or", "not")

# Fields that we add to rows. The page's script leaves them out of tooltips and data tables.
ROW = "_row"  # each row's index in its dataset
BLANK = "_blank"  # stands for unused columns that decided how many rows there are

TITLE_LENGTH = "_length"  # in a title that is live, about how many letters it has, so that a layout can wrap it
LABEL_LETTERS = "_letters"  # in an axis with labels of its own, their number and the length of the longest

# Styles of marks, by which a plot tells the passes what it needs. They survive layering, and Vega-Lite hands them on.
EQUAL = "equal-aspect"  # a unit is as long on one axis of the panel as on the other
NO_AXES = "no-axes"  # the panel has none
CLIPPED = "clipped"  # the mark may leave the frame without a warning
OVERHANGING = "overhanging"  # ... and is still drawn there
SHADED = "shaded"  # its `fill` or `stroke` has a scale that no other mark may share
PICTURED = "pictured"  # an image that the build has drawn, whose address may be live
ARRANGED = "arranged"  # on a wide page its panel keeps its place and proportion among the others
IN_LINE = "in-line"  # ... and on a phone too, as for a plot with others in its margins
ELASTIC = "elastic"  # its panel may widen, once it has a row to itself
SPACER = "spacer"  # its panel is an empty cell of a grid
SIZED = "sized"  # its symbols shrink with their panel
IN_PIXELS = "in-pixels"  # its expressions call `scale('x', ...)` and `scale('y', ...)` for those of its panel


@dataclass(frozen=True)
class Unit:
    """One mark of a Vega-Lite spec, with what it inherits."""

    view: Spec
    data: Spec
    transforms: tuple[Spec, ...]
    facets: tuple[Spec, ...]  # the field definitions of the facets around it

    @property
    def mark(self) -> Spec:
        mark: Spec = self.view["mark"]
        return mark

    @property
    def encoding(self) -> Spec:
        encoding: Spec = self.view["encoding"]
        return encoding

    def definitions(self) -> Iterator[tuple[str, Spec]]:
        """Each channel with each of its definitions, those in conditions and sort orders included."""
        for channel, given in [*self.encoding.items(), *(("facet", facet) for facet in self.facets)]:
            for definition in listed(given):
                yield channel, definition
                yield from (("condition", inner) for inner in listed(definition.get("condition")))
                if isinstance(definition.get("sort"), dict):
                    yield "sort", definition["sort"]


def listed(value: Any) -> list[Any]:
    return [] if value is None else value if isinstance(value, list) else [value]


def children(view: Spec) -> list[Spec]:
    return [child for key in ("layer", "spec", *CONCATS) for child in listed(view.get(key))]


def views(view: Spec) -> Iterator[Spec]:
    yield view
    for child in children(view):
        yield from views(child)


def selections(view: Spec) -> list[Spec]:
    return [param for param in view.get("params", ()) if "select" in param]


def is_panel(view: Spec) -> bool:
    return "mark" in view or "layer" in view


def panels(view: Spec) -> Iterator[Spec]:
    if is_panel(view):
        yield view
    else:
        for child in children(view):
            yield from panels(child)


def units(view: Spec, outer: Unit | None = None) -> Iterator[Unit]:
    outer = outer or Unit({}, {}, (), ())
    inherited = () if "data" in view else outer.transforms
    here = Unit(
        view,
        view.get("data", outer.data) or {},
        (*inherited, *view.get("transform", ())),
        (*outer.facets, *facet_definitions(view).values()),
    )
    if "mark" in view:
        yield here
    for child in children(view):
        yield from units(child, here)


def units_of(spec: Spec, part: Spec) -> list[Unit]:
    """The marks in a part of a spec, with what they inherit from outside it too."""
    inside = {id(view) for view in views(part)}
    return [unit for unit in units(spec) if id(unit.view) in inside]


def has_style(mark: Spec, style: str) -> bool:
    """Of a mark in Vega-Lite or in Vega."""
    return style in listed(mark.get("style"))


def add_style(mark: Spec, style: str) -> None:
    mark["style"] = list(dict.fromkeys([*listed(mark.get("style")), style]))


def facet_definitions(view: Spec) -> dict[str, Spec]:
    facet = view.get("facet", {})
    return {"facet": facet} if "field" in facet else dict(facet)


def scopes(group: Spec) -> Iterator[Spec]:
    """A Vega spec and the group marks within it."""
    yield group
    for mark in group.get("marks", ()):
        if mark["type"] == "group":
            yield from scopes(mark)


def marks_in(vega: Spec) -> Iterator[Spec]:
    return (mark for scope in scopes(vega) for mark in scope.get("marks", ()))


def datasets_in(vega: Spec) -> Iterator[Spec]:
    return (data for scope in scopes(vega) for data in scope.get("data", ()))


def with_expressions(vega: Any, change: Callable[[str], str]) -> Any:
    """A copy of a Vega spec, or of a part of one, in which `change` has rewritten every expression."""

    def convert(node: Any, path: tuple[str, ...]) -> Any:
        is_code = isinstance(node, str) and path[-1] in ("expr", "signal", "update", "init", "test")
        return change(node) if is_code else node

    return rewritten(vega, convert)


def texts_under(node: Any, keys: tuple[str, ...]) -> list[str]:
    """The strings that these keys hold, at any depth."""
    found: list[str] = []
    rewritten(node, lambda each, path: found.append(each) if isinstance(each, str) and path[-1] in keys else None)
    return found


def domain_entries(scale: Spec) -> list[Any]:
    """What a Vega scale's domain is the union of: fields of datasets, signals and lists of values."""
    domain = scale["domain"]
    entries = domain.get("fields", [domain]) if isinstance(domain, dict) else [domain]
    return [{"data": domain["data"], "field": entry} if isinstance(entry, str) else entry for entry in entries]


def origin_of(vega: Spec, dataset: Any) -> Any:
    """The name of the Vega dataset from which this one derives in the end."""
    parents = {data["name"]: data.get("source") for data in datasets_in(vega)}
    while isinstance(parents.get(dataset), str):
        dataset = parents[dataset]
    return dataset


def rewritten(value: Any, change: Callable[[Any, tuple[str, ...]], Any], path: tuple[str, ...] = ()) -> Any:
    """A copy in which `change(node, keys above it)` has replaced every node, from the leaves up."""
    if isinstance(value, dict):
        value = {key: rewritten(item, change, (*path, key)) for key, item in value.items()}
    elif isinstance(value, list | tuple):
        value = [rewritten(item, change, path) for item in value]
    return change(value, path)


def compact(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False, allow_nan=False)

"""Compiles a draft to Vega in each layout, and draws its starting state."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import cache as memoised
from typing import Any

import numpy as np
import vl_convert

from ..cache import Cache, digest
from ..errors import UsageError
from ..scenario.environment import environment_digest
from .draft import Draft
from .drawing import Drawing, Picture, Summary
from .extents import ROW
from .framing import expose_fixed_domains, frame
from .layout import LAYOUTS, Layout, laid_out
from .offscale import OFF_SCALE
from .reading import add_pins, ask_for_tooltips, defer_tooltips, describe_marks, takes_pointer, with_stretched_pointer
from .records import Record, expression, records, spelt
from .scalars import NAME
from .spec import DISCRETE, Spec, Unit, column_of, compact, rewritten, scopes, units
from .style import themed
from .svg import tidy
from .vega import RARE_TRANSFORMS

_CLOSE_ENOUGH = 8  # pixels


@dataclass(frozen=True)
class _Start:
    rows: dict[str, list[Record]]
    signals: dict[str, Any]
    datasets: dict[str, Any]

    def categories(self, unit: Unit, definition: Spec) -> list[str]:
        if isinstance(domain := (definition.get("scale") or {}).get("domain"), list):
            return [str(name) for name in domain]
        name, column = str(unit.data.get("name")), column_of(definition.get("field", ""))
        rows = self.rows.get(name) or self.datasets.get(name, ())
        return list(dict.fromkeys(str(row[column]) for row in rows if isinstance(row, dict) and column in row))


def draw(draft: Draft, read: Callable[[int], object], cache: Cache) -> Drawing:
    """`read` gives a slot's value at the starting state."""
    start = _Start(
        {
            name: records(({column: read(slot) for column, slot in part.items()} for part in source.parts), spelt)
            for name, source in draft.sources.items()
        },
        {name: np.asarray(read(slot)).tolist() for name, slot in draft.scalars.items()}
        | {f"control_{name}": value for name, value in draft.params.items()},
        draft.spec["datasets"],
    )
    key = digest("drawing", environment_digest(), json.dumps([asdict(draft), start.rows, start.signals]))
    drawing: Drawing | None = cache.get(key)
    if drawing is None:
        cache.put(key, drawing := _draw(draft, start))
    return drawing


def _draw(draft: Draft, start: _Start) -> Drawing:
    layouts, pictures = zip(*(_fitted(draft, start, layout) for layout in LAYOUTS), strict=True)
    needs_all = any(_needs_full_vega(layout["spec"]) for layout in layouts)
    vega = "vega-full" if needs_all else "vega"
    shared = {key: value for key, value in asdict(draft).items() if key not in ("spec", "params", "pin", "depends")}
    script = shared | {"vega": vega, "datasets": start.datasets, "params": list(draft.params)}
    script |= {"headings": _headings(draft.spec), "selects": takes_pointer(draft.spec)}
    script["layouts"] = {picture.layout: layout for picture, layout in zip(pictures, layouts, strict=True)}
    spec = laid_out(draft.spec, LAYOUTS[0], LAYOUTS[0].width, start.categories)
    return Drawing(
        pictures=pictures,
        script=compact(script).replace("<", "\\u003c"),
        scripts=(vega, "live", "tools"),
        recipe=compact(shared | {"spec": with_signals(spec), "depends": draft.depends}),
        summary=_summary(draft.spec, start),
        off_scale=f"role-{OFF_SCALE}" in pictures[0].svg,
        drag="".join(sorted(draft.drag)),
        pin=draft.pin,
    )


def _fitted(draft: Draft, start: _Start, layout: Layout) -> tuple[Spec, Picture]:
    """Only drawing tells how much room the axes take, so a chart that misses the width is drawn again."""

    @memoised
    def attempt(spec: str) -> tuple[Spec, tuple[str, int, int]]:
        compiled = _compile(json.loads(spec), draft, start)
        return compiled, tidy(_convert(vl_convert.vega_to_svg, _filled(compiled["spec"], start), allowed_base_urls=[]))

    room = layout.width
    for _ in range(3):
        spec = laid_out(draft.spec | {"datasets": {}}, layout, room, start.categories)
        compiled, (svg, width, height) = attempt(compact(spec))
        if -_CLOSE_ENOUGH <= width - layout.width <= _CLOSE_ENOUGH:
            break
        room = min(max(room + layout.width - width, layout.width // 2), layout.width + 56)
    share = 1 if width >= layout.width - _CLOSE_ENOUGH else round(width / layout.width, 4)
    return compiled, Picture(layout.name, svg, width, height, share)


def _compile(spec: Spec, draft: Draft, start: _Start) -> Spec:
    del spec["datasets"]
    spec["params"] = [*({"name": name, "value": None} for name in start.signals), *spec.get("params", ())]
    expose_fixed_domains(spec)
    ask_for_tooltips(spec)
    vega = _convert(vl_convert.vegalite_to_vega, with_signals(spec))
    vega = rewritten(vega, lambda node, _: {"signal": node["expr"]} if _is_reference(node) else node)
    vega.pop("$schema")
    if "background" not in spec and "background" not in spec["config"]:
        vega.pop("background")
    if takes_pointer(spec):
        vega = with_stretched_pointer(vega)
    defer_tooltips(vega)
    marks = describe_marks(vega)
    pinned = add_pins(vega, draft.sources) if draft.pin else []
    frame(vega, draft.sources)
    return {"spec": themed(vega), "marks": marks, "pinned": pinned}


def with_signals(spec: Spec) -> Spec:
    """Vega-Lite hands a `signal` on to Vega in places where it does not know an `expr`."""

    def convert(node: Any, path: tuple[str, ...]) -> Any:
        passes = "bin" in path or ("transform" in path and "filter" not in path)
        return {"signal": node["expr"]} if passes and _is_reference(node) else node

    return dict(rewritten(spec, convert))


def _is_reference(node: Any) -> bool:
    return isinstance(node, dict) and list(node) == ["expr"] and bool(NAME.fullmatch(str(node["expr"])))


def _filled(vega: Spec, start: _Start) -> Spec:
    """The spec with the starting state in it."""

    def dataset(data: Spec) -> Spec:
        if (rows := start.rows.get(data["name"])) is None:
            return data | {"values": start.datasets[data["name"]]} if data["name"] in start.datasets else data
        numeric = {key for row in rows for key, cell in row.items() if isinstance(cell, float)}
        values = [row | {ROW: index} for index, row in enumerate(rows)]
        return data | {"values": values, "format": {"parse": dict.fromkeys(sorted(numeric), "number")}}

    def signal(given: Spec) -> Spec:
        if given["name"] not in start.signals:
            return given
        return {"name": given["name"], "update": expression(start.signals[given["name"]])}

    return vega | {"data": list(map(dataset, vega.get("data", ()))), "signals": list(map(signal, vega["signals"]))}


def _convert(converter: Callable[..., Any], spec: Spec, **options: Any) -> Any:
    try:
        return converter(spec, **options)
    except ValueError as error:
        reason = next((line for line in str(error).splitlines()[1:] if line.strip()), str(error))
        raise UsageError(f"Vega cannot draw this chart: {reason.strip().removeprefix('Error: ')}", "mend it") from None


def _needs_full_vega(vega: Spec) -> bool:
    holders = [holder for scope in scopes(vega) for key in ("data", "marks") for holder in scope.get(key, ())]
    used = {transform["type"] for holder in holders for transform in holder.get("transform", ())}
    return "projections" in vega or bool(used & RARE_TRANSFORMS)


def _summary(spec: Spec, start: _Start) -> Summary:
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


def _headings(spec: Spec) -> dict[str, str]:
    titled = [found for unit in units(spec) for _, found in unit.definitions() if "aggregate" not in found]
    return {
        column_of(found["field"]): found["title"]
        for found in reversed(titled)
        if "field" in found and found.get("title") and isinstance(found["title"], str)
    }

"""Compiles a draft to Vega in each layout, and draws its starting state."""

import json
import re
from collections.abc import Callable, Iterable
from functools import cache as memoised
from typing import Any

from ..cache import Cache, digest
from ..model import Drawing, Picture
from ..versions import environment_digest
from .compiler import compile_layout, render, with_signals
from .draft import Draft, Start
from .images import with_shared_images
from .interaction import takes_pointer
from .layout import GUIDES, LAYOUTS, Layout, laid_out
from .offscale import OFF_SCALE
from .spec import Spec, compact, datasets_in, marks_in
from .summary import headings, summarise
from .svg import Tidied, tidy
from .vega import RARE_TRANSFORMS

_CLOSE_ENOUGH = 8  # pixels


def draw(draft: Draft, read: Callable[[int], object], cache: Cache) -> Drawing:
    """`read` gives a slot's value at the starting state."""
    start = Start.of(draft, read)
    key = digest("drawing", environment_digest(), json.dumps([draft, start.rows, start.signals], default=vars))
    drawing: Drawing | None = cache.get(key)
    if drawing is None:
        cache.put(key, drawing := _draw(draft, start))
    return drawing


def _draw(draft: Draft, start: Start) -> Drawing:
    layouts, pictures = zip(*(_fitted(draft, start, layout) for layout in LAYOUTS), strict=True)
    if not (is_plain := all("direct" in layout for layout in layouts)):
        layouts = tuple(layout | {"direct": None} for layout in layouts)
    needs_all = any(_needs_full_vega(layout["spec"]) for layout in layouts)
    vega = "vega-full" if needs_all else "vega"
    shared = {
        "sources": {name: vars(source) for name, source in draft.sources.items()},
        "scalars": draft.scalars,
        "rasters": list(map(vars, draft.rasters)),
        "controls": draft.controls,
    }
    script = shared | {
        "tables": list(map(vars, draft.tables)),
        "params": list(draft.params),
        "drag": draft.drag,
        "turns": draft.turns,
        "datasets": start.datasets,
        "headings": {name: headings(draft.spec, name) for name in start.datasets},
        "selects": takes_pointer(draft.spec),
        "vega": vega,
        "layouts": {"wide": layouts[0], "narrow": _difference(layouts[1], layouts[0])},
    }
    spec = with_signals(laid_out(draft.spec, LAYOUTS[0], LAYOUTS[0].width, start.categories))
    return Drawing(
        pictures=with_shared_images(*pictures),
        script=compact(script).replace("<", "\\u003c"),
        scripts=(vega, "live", "tools", *["direct", "canvas"] * is_plain, *["raster"] * bool(draft.rasters)),
        recipe=compact(shared | {"spec": spec | {"datasets": start.datasets}, "depends": draft.depends}),
        summary=summarise(draft.spec, start),
        off_scale=bool(re.search(f"role-{OFF_SCALE}[^>]*[^/]><path", pictures[0].svg)),
        drag="".join(sorted(draft.drag)),
        pin=draft.pin,
        has_rows=bool(draft.tables or draft.rasters)
        or any(isinstance(rows, list) and any(rows) for rows in start.datasets.values()),
    )


def _difference(new: Any, old: Any) -> Any:
    """`new`, or if it has the keys of `old`, only what differs. Layouts differ in little but their sizes."""
    if isinstance(new, dict) and isinstance(old, dict) and list(new) == list(old):
        keys: Iterable[Any] = new
    elif isinstance(new, list) and isinstance(old, list) and len(new) == len(old):
        keys = range(len(new))
    else:
        return new
    patch = {"$changes": {key: _difference(new[key], old[key]) for key in keys if new[key] != old[key]}}
    return min(patch, new, key=lambda each: len(compact(each)))


def _fitted(draft: Draft, start: Start, layout: Layout) -> tuple[Spec, Picture]:
    """Only drawing tells how much room the axes take, so a chart that misses the width is drawn again."""

    @memoised
    def attempt(spec: str) -> tuple[Spec, Tidied]:
        compiled, readings = compile_layout(json.loads(spec), draft, start)
        moved = {mark["name"] for mark in compiled.get("direct", {}).get("marks", ())}
        return compiled, tidy(render(compiled["spec"], start, readings), moved)

    def at(room: int) -> tuple[Spec, Tidied]:
        return attempt(compact(laid_out(draft.spec, layout, room, start.categories)))

    room = layout.width
    compiled, drawn = at(room)
    for _ in range(2):
        miss = layout.width - drawn.width
        room = min(max(room + miss, layout.width // 2), layout.width + GUIDES)
        if abs(miss) <= _CLOSE_ENOUGH or abs(layout.width - at(room)[1].width) >= abs(miss):
            break
        compiled, drawn = at(room)
    share = 1 if drawn.width >= layout.width - _CLOSE_ENOUGH else round(drawn.width / layout.width, 4)
    picture = Picture(layout.name, drawn.svg, drawn.width, drawn.height, share)
    return compiled | {"items": drawn.items, "scene": drawn.scene}, picture


def _needs_full_vega(vega: Spec) -> bool:
    holders = [*datasets_in(vega), *marks_in(vega)]
    used = {transform["type"] for holder in holders for transform in holder.get("transform", ())}
    return "projections" in vega or bool(used & RARE_TRANSFORMS)

"""Compiles a draft to Vega in each layout, and draws its starting state."""

import json
import re
from collections.abc import Callable
from functools import cache as memoised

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
    is_plain = _share_program(layouts)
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
        "layouts": {picture.layout: layout for picture, layout in zip(pictures, layouts, strict=True)},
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


def _share_program(layouts: tuple[Spec, ...]) -> bool:
    """Whether the chart is plain. A later layout that would repeat the first one's program is left without it."""
    is_plain = all("direct" in layout for layout in layouts)
    for layout in layouts[::-1]:
        if not is_plain or (layout is not layouts[0] and layout["direct"] == layouts[0]["direct"]):
            layout.pop("direct", None)
    return is_plain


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

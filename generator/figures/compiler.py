"""From a laid-out Vega-Lite spec to the Vega that the build and the page both run."""

from typing import Any

from ..errors import UsageError
from .bridge import cannot_follow, is_reference
from .converter import convert
from .dataflow import NotPlain
from .direct import shortcut
from .draft import Draft, Start
from .framing import expose_fixed_domains, frame
from .interaction import (
    add_pins,
    ask_for_tooltips,
    defer_tooltips,
    describe_marks,
    describe_selections,
    takes_pointer,
    with_stretched_pointer,
)
from .legends import fold_legends
from .repeatable import in_universal_time, seed_randomness
from .scene import CONTINUOUS, add_readings, frames_of, with_probes
from .spec import Spec, rewritten, scopes
from .style import keep_labels_inside, round_shades, themed


def compile_layout(spec: Spec, draft: Draft, start: Start) -> tuple[Spec, list[str]]:
    """The Vega spec with what the page must know of its marks, and the keys of its readings."""
    # 1. Ask Vega-Lite for what the later passes need: the page's params, the data of fixed axes, and tooltips.
    spec["params"] = [*({"name": name, "value": None} for name in start.signals), *spec.get("params", ())]
    expose_fixed_domains(spec)
    ask_for_tooltips(spec)
    # 2. Compile.
    vega = _compiled(spec)
    # 3. The author's expressions and transforms become repeatable, before ours are mixed in.
    seed_randomness(vega)
    vega = in_universal_time(vega)
    if takes_pointer(spec):
        vega = with_stretched_pointer(vega)
    # 4. Finish the marks, and describe them while they still name their scales.
    keep_labels_inside(vega)
    fold_legends(vega)
    round_shades(vega)
    defer_tooltips(vega)
    described: Spec = {"marks": describe_marks(vega), "kept": describe_selections(spec, vega)}
    # 5. Copy the finished marks for pinning.
    pinned = add_pins(vega, draft.sources) if draft.pin else []
    # 6. Frame the axes around both the marks and their copies.
    frame(vega, spec, draft.sources)
    # 7. Colours become the theme's, those of the arrowheads that framing adds among them.
    vega = themed(vega)
    # 8. Work out how the page can move the marks by itself, if they are plain, and what it must read from a picture.
    try:
        found = shortcut(vega, start, pinned) if draft.controls and not takes_pointer(spec) else None
    except NotPlain:
        found = None
    described |= {"frames": frames_of(vega)} | ({"direct": found.program} if found else {})
    keys = add_readings(vega, described["marks"], found.readings if found else {})
    return {"spec": vega, "pinned": pinned} | described, keys


def _compiled(spec: Spec) -> Spec:
    vega = convert("vegalite_to_vega", with_signals(spec))
    vega = rewritten(vega, _as_signal)
    if "[object Object]" in str(vega):
        raise cannot_follow("one of this chart's settings")
    vega.pop("$schema")
    if "background" not in spec and "background" not in spec["config"]:
        vega.pop("background")
    return dict(vega)


def _as_signal(node: Any, path: tuple[str, ...]) -> Any:
    """Vega-Lite leaves some expressions in its own form, as in the domain that a `datum` joins."""
    is_left = isinstance(node, dict) and list(node) == ["expr"] and ("transform" not in path or is_reference(node))
    return {"signal": node["expr"]} if is_left else node


def render(vega: Spec, start: Start, readings: list[str]) -> str:
    drawn = with_probes(start.filled(vega), readings)
    _spare_measuring(drawn)
    svg: str = convert("vega_to_svg", drawn, allowed_base_urls=[])
    # An error as Vega runs is only logged, and leaves the picture without so much as an empty mark.
    if "role-mark" not in svg and "role-scope" not in svg:
        raise UsageError("Vega failed as it drew this chart", "check the chart's expressions and transforms")
    if "[object Object]" in svg:
        raise cannot_follow("one of this chart's texts")
    return svg


def _spare_measuring(vega: Spec) -> None:
    """vl-convert is slow to measure text, and a number on an axis is never so long that it must be cut short."""
    numeric = {each["name"] for scope in scopes(vega) for each in scope.get("scales", ()) if each["type"] in CONTINUOUS}
    for scope in (scope for scope in scopes(vega) if "axes" in scope):
        scope["axes"] = [
            {"labelLimit": 0} | axis if axis["scale"] in numeric and "encode" not in axis else axis
            for axis in scope["axes"]
        ]


def with_signals(spec: Spec) -> Spec:
    """Vega-Lite hands a `signal` on to Vega in places where it does not know an `expr`."""

    def as_signal(node: Any, path: tuple[str, ...]) -> Any:
        passes = "bin" in path or ("transform" in path and "filter" not in path)
        return {"signal": node["expr"]} if passes and is_reference(node) else node

    return dict(rewritten(spec, as_signal))

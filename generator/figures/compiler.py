"""From a laid-out Vega-Lite spec to the Vega that the build and the page both run."""

import sys
from collections.abc import Callable
from typing import Any

import vl_convert

from ..errors import UsageError
from .draft import Draft
from .framing import expose_fixed_domains, frame
from .reading import add_pins, ask_for_tooltips, defer_tooltips, describe_marks, takes_pointer, with_stretched_pointer
from .scalars import cannot_follow, is_reference
from .series import fold_legends
from .spec import Spec, rewritten
from .start import Start
from .style import keep_labels_inside, round_shades, themed

_ADDRESS_SPACE = 64 << 30


def compile_layout(spec: Spec, draft: Draft, start: Start) -> Spec:
    """The Vega spec, with what the page must know of its marks."""
    spec["params"] = [*({"name": name, "value": None} for name in start.signals), *spec.get("params", ())]
    expose_fixed_domains(spec)
    ask_for_tooltips(spec)
    vega = _convert(vl_convert.vegalite_to_vega, with_signals(spec))
    vega = rewritten(vega, lambda node, _: {"signal": node["expr"]} if is_reference(node) else node)
    vega.pop("$schema")
    if "background" not in spec and "background" not in spec["config"]:
        vega.pop("background")
    if takes_pointer(spec):
        vega = with_stretched_pointer(vega)
    keep_labels_inside(vega)
    fold_legends(vega)
    round_shades(vega)
    defer_tooltips(vega)
    if "[object Object]" in str(vega):
        raise cannot_follow("one of this chart's settings")
    marks = describe_marks(vega)
    pinned = add_pins(vega, draft.sources) if draft.pin else []
    frame(vega, draft.sources)
    return {"spec": themed(vega), "marks": marks, "pinned": pinned}


def render(vega: Spec, start: Start) -> str:
    svg: str = _convert(vl_convert.vega_to_svg, start.filled(vega), allowed_base_urls=[])
    # An error as Vega runs is only logged, and leaves the picture without so much as an empty mark.
    if "role-mark" not in svg and "role-scope" not in svg:
        raise UsageError("Vega failed as it drew this chart", "check the chart's expressions and transforms")
    if "[object Object]" in svg:
        raise cannot_follow("one of this chart's texts")
    return svg


def with_signals(spec: Spec) -> Spec:
    """Vega-Lite hands a `signal` on to Vega in places where it does not know an `expr`."""

    def convert(node: Any, path: tuple[str, ...]) -> Any:
        passes = "bin" in path or ("transform" in path and "filter" not in path)
        return {"signal": node["expr"]} if passes and is_reference(node) else node

    return dict(rewritten(spec, convert))


def _convert(converter: Callable[..., Any], spec: Spec, **options: Any) -> Any:
    _require_address_space()
    try:
        return converter(spec, **options)
    except ValueError as error:
        reason = next((line for line in str(error).splitlines()[1:] if line.strip()), str(error))
        raise UsageError(f"Vega cannot draw this chart: {reason.strip().removeprefix('Error: ')}", "mend it") from None


def _require_address_space() -> None:
    """vl-convert's JavaScript engine reserves far more than it uses, and ends the process if it cannot."""
    if sys.platform == "linux":
        import resource

        if 0 <= resource.getrlimit(resource.RLIMIT_AS)[0] < _ADDRESS_SPACE:
            raise UsageError(
                "a chart cannot be drawn under this limit on address space",
                "lift `ulimit -v`; drawing reserves many gigabytes, though it uses few of them",
            )

"""Finds the axes whose ticks the page can slide to a new domain, with js/figure/direct/ticks.js."""

import re
from collections.abc import Collection, Mapping

from .scene import frames_of
from .spec import Spec, scopes, texts_under
from .syntax import is_string, tokens, unquoted

# Settings that change neither which ticks an axis has, nor where along it they stand.
_HARMLESS = re.compile(
    "title.*|grid.*|domain.*|scale|orient|labels|ticks|tick(Color|Size|Width|Count)|zindex|aria|(min|max)Extent"
    "|label(Color|Font|FontSize|FontWeight|Padding|Overlap|Separation|Flush)|format|encode"
)
_FIXED_POINT = re.compile(r"|.*[df%]")  # formats whose digits follow only the step between ticks


def name_sliding_axes(vega: Spec, scales: Mapping[str, Spec], held: Collection[str]) -> dict[str, list[Spec]]:
    """By the key of each held reading that the page can change by itself, the axes that show it."""
    config, frames = vega.get("config", {}), frames_of(vega)
    guides = [
        {key: part for key, part in scope.items() if key not in ("data", "signals", "scales", "marks")}
        for scope in scopes(vega)
    ]
    parts = {part for text in texts_under(guides, ("signal", "expr", "test")) for part in tokens(text)}
    in_expressions = parts | {unquoted(part) for part in parts if is_string(part)}
    axes = [axis for guide in guides for axis in guide.get("axes", ())]
    found: dict[str, list[Spec]] = {name: [] for name in frames if name not in in_expressions}
    for name, scale in scales.items():
        own = [(number, axis, _settings(axis, config)) for number, axis in enumerate(axes) if axis["scale"] == name]
        is_linear = scale.get("type", "linear") == "linear" and not scale.get("round") and name not in in_expressions
        if f"domain {name}" in held and is_linear and own and all(_is_plain(look) for _, _, look in own):
            for number, axis, look in own:
                axis["encode"] = axis.get("encode", {}) | {"axis": {"name": f"axis_{number}"}}
                found.setdefault(f"domain {name}", []).append(
                    {
                        "name": f"axis_{number}",
                        "scale": name,
                        "across": axis["orient"] in ("top", "bottom"),
                        "count": look["tickCount"],
                        "separation": look.get("labelSeparation", 0),
                    }
                )
    return found


def _settings(axis: Spec, config: Spec) -> Spec:
    side = str(axis["orient"])
    kinds = ("axis", "axisX" if side in ("top", "bottom") else "axisY", f"axis{side.title()}")
    return {key: value for kind in kinds for key, value in config.get(kind, {}).items()} | axis


def _is_plain(look: Spec) -> bool:
    numbers = (look.get("tickCount"), look.get("labelSeparation", 0))
    encoded = {
        (part, channel) for part, sets in look.get("encode", {}).items() for rules in sets.values() for channel in rules
    }
    return (
        encoded <= {("labels", "text")}
        and all(map(_HARMLESS.fullmatch, look))
        and all(isinstance(number, int | float) for number in numbers)
        and isinstance(look["orient"], str)
        and isinstance(look.get("labelFlush", False), bool)
        and bool(_FIXED_POINT.fullmatch(str(look.get("format", ""))))
    )

"""Axes that hold still while a control is dragged, and say when data has left them.

The rules are Vega signals added to the compiled spec, so the one copy serves the build's drawing and the browser.
The page only sets the signal `framing`: "hold" during a drag, "settle" after it, and "fit" at the starting state.
"""

import json
from collections.abc import Collection, Iterator
from copy import deepcopy

from .extents import COARSE, Extents
from .offscale import hide_unplaceable, mark_edges
from .spec import Spec, scopes, units, views

_CONTINUOUS = ("linear", "log", "pow", "sqrt", "symlog", "time", "utc")
_TOO_SMALL = 0.4  # of the axis
_SLACK = 0.001  # of the axis: under half a pixel, and over the error of a coarse column
_FREE = "null"


def expose_fixed_domains(spec: Spec) -> None:
    """Before compiling: have Vega-Lite list the data of an axis with a fixed domain too, to compare the two."""
    if any(param.get("bind") == "scales" for view in views(spec) for param in view.get("params", ())):
        return
    for unit in units(spec):
        for found in (unit.encoding.get(axis, {}) for axis in "xy"):
            ends = (found.get("scale") or {}).get("domain")
            is_plain = found.get("type") in ("quantitative", "temporal") and not found.keys() & {"bin", "timeUnit"}
            if is_plain and (raw := _expression(ends)):
                found["scale"] = {"nice": False, "zero": False, **found["scale"], "domainRaw": {"expr": raw}}
                del found["scale"]["domain"]


def _expression(ends: object) -> str | None:
    """It starts with a bracket, which is how `frame` knows it from a selection's."""
    if isinstance(ends, list):
        written = [_end(end) for end in ends]
        return f"[{','.join(written)}]" if all(written) else None
    return f"[{ends['expr']}][0]" if isinstance(ends, dict) and "expr" in ends else None


def _end(end: object) -> str:
    """Empty for a date given in parts, which is left to Vega-Lite."""
    if isinstance(end, dict):
        return str(end.get("expr", ""))
    return f"toDate({json.dumps(end)})" if isinstance(end, str) else json.dumps(end)


def frame(vega: Spec, sources: Collection[str]) -> None:
    """`sources` names the datasets that the page fills."""
    vega.setdefault("signals", []).extend([{"name": "framing", "value": "fit"}, {"name": COARSE, "value": False}])
    framed: dict[str, bool] = {}
    for scope in scopes(vega):
        for scale in list(scope.get("scales", ())):
            if scale["type"] not in _CONTINUOUS or "bins" in scale:
                continue
            extents = Extents(vega, scope, scale, sources)
            raw = scale.get("domainRaw", {}).get("signal")
            if scale["name"].rpartition("_")[2] not in ("x", "y"):
                extents.ignore_infinities()
            elif raw in (None, _FREE) or raw.startswith("["):
                _frame_axis(scope, scale, extents)
                framed[scale["name"]] = scale["type"] == "log"
            elif isinstance(scale["domain"], dict) and "signal" not in scale["domain"]:
                zoomed = scale.pop("domainRaw")  # a reader's zoom, which overrides the frame
                _frame_axis(scope, scale, extents)
                scale["domainRaw"] = zoomed
                framed[scale["name"]] = scale["type"] == "log"
    mark_edges(vega, framed)
    hide_unplaceable(vega, framed)


def _frame_axis(scope: Spec, scale: Spec, extents: Extents) -> None:
    name = scale["name"]
    raw = scale.pop("domainRaw", {}).get("signal")
    signals = {f"{name}_reach": extents.reach(), f"{name}_dropped": extents.dropped()}
    if raw is None or raw == _FREE:
        span = f"{name}_span"
        signals[f"{name}_bulk"] = extents.bulk()
        signals[span] = _rounded_to_zero(f"{name}_bulk", scale["type"])
        scale["domain"] = {"signal": span}
    else:
        scale["domain"] = {"signal": raw}
    if raw is None:
        scope["scales"].append(deepcopy(scale) | {"name": f"{name}_fit"})
        signals[f"{name}_frame"] = _held(name, scale)
        for key in ("domainMin", "domainMax", "padding"):
            scale.pop(key, None)
        scale |= {"domain": {"signal": f"{name}_frame"}, "zero": False, "nice": False}
    signals |= dict(_overflows(name, scale["type"]))
    scope.setdefault("signals", []).extend({"name": key, "update": update} for key, update in signals.items())


def _rounded_to_zero(span: str, kind: str) -> str:
    """A balance that ends at -1e-9 does not deserve a negative tick. No data at all gets a plain axis."""
    low, high = f"{span}[0]", f"{span}[1]"
    if kind == "log":
        return f"isFinite({low}) ? {span} : [1, 10]"
    start = f"{low} < 0 && -{low} < {_SLACK / 2} * {high} ? 0 : {low}"
    end = f"{high} > 0 && {high} < -{_SLACK / 2} * {low} ? 0 : {high}"
    return f"!isFinite({low}) || !{low} && !{high} ? [0, 1] : [{start}, {end}]"


def _held(name: str, scale: Spec) -> str:
    """The frame stays as it is, the very same array, so that nothing downstream of it runs."""
    old, new, span = f"{name}_frame", f"domain('{name}_fit')", f"{name}_span"

    def length(ends: str) -> str:
        return f"log({ends}[1] / {ends}[0])" if scale["type"] == "log" else f"({ends}[1] - {ends}[0])"

    slack = "0" if scale["type"] == "log" else f"{_SLACK} * {length(old)}"
    overflows = f"max({span}[0], {new}[0]) < {old}[0] - {slack} || min({span}[1], {new}[1]) > {old}[1] + {slack}"
    too_small = f"{length(new)} < {_TOO_SMALL} * {length(old)}"
    differs = f"+{new}[0] != +{old}[0] || +{new}[1] != +{old}[1]"
    settles = f"framing == 'settle' && isFinite({name}_bulk[0]) && ({overflows} || {too_small})"
    return f"!{old} || framing == 'fit' && ({differs}) || {settles} ? {new} : {old}"


def _overflows(name: str, kind: str) -> Iterator[tuple[str, str]]:
    ends, reach = f"extent(domain('{name}'))", f"{name}_reach"
    low, high = (f"{_SLACK} * ({f'{ends}[{end}]' if kind == 'log' else f'{ends}[1] - {ends}[0]'})" for end in (0, 1))
    yield f"{name}_under_limit", f"{ends}[0] - {low}"
    yield f"{name}_over_limit", f"+{ends}[1] + {high}"
    yield f"{name}_under", f"isValid({reach}[0]) && {reach}[0] < {name}_under_limit"
    yield f"{name}_over", f"isValid({reach}[1]) && {reach}[1] > {name}_over_limit"

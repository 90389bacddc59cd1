"""Axes that hold still while a control is dragged, and say when data has left them.

The rules are Vega signals added to the compiled spec, so the one copy serves the build's drawing and the browser.
The page only sets the signal `framing`: "hold" during a drag, "settle" after it, and "fit" at the starting state.
"""

import json
from collections.abc import Callable, Collection
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from .offscale import hide_unplaceable, mark_edges, scales_of
from .spec import (
    EQUAL,
    ROW,
    Spec,
    domain_entries,
    has_style,
    listed,
    marks_in,
    origin_of,
    scopes,
    selections,
    units,
    views,
)
from .syntax import member, tokens

_COARSE = "coarse"  # a signal: the page has these rows too roughly to look closer than their whole range
_HUGE = "1e300"
_CONTINUOUS = ("linear", "log", "pow", "sqrt", "symlog", "time", "utc")
_TOO_SMALL = 0.4  # of the axis
_SLACK = 0.001  # of the axis: under half a pixel, and over the error of a coarse column
_FREE = "null"  # the `domainRaw` of `plot.free`
# A fixed domain crosses the compiler in this property of its scale, which Vega-Lite hands on without looking at it.
_FIXED = "round"
_DATE_PARTS = {"year": 2012, "month": 1, "date": 1, "hours": 0, "minutes": 0, "seconds": 0, "milliseconds": 0}
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


def expose_fixed_domains(spec: Spec) -> None:
    """Before compiling: have Vega-Lite list the data of an axis with a fixed domain too, to compare the two."""
    for unit in units(spec):
        for found in (unit.encoding.get(axis, {}) for axis in "xy"):
            ends = (found.get("scale") or {}).get("domain")
            is_plain = found.get("type") in ("quantitative", "temporal") and not found.keys() & {"bin", "timeUnit"}
            if is_plain and (fixed := _expression(ends)):
                found["scale"] = {"nice": False, "zero": False, **found["scale"], _FIXED: {"expr": fixed}}
                del found["scale"]["domain"]


def _expression(ends: object) -> str | None:
    if isinstance(ends, list):
        written = [_end(end) for end in ends]
        return f"[{','.join(written)}]" if all(written) else None
    return str(ends["expr"]) if isinstance(ends, dict) and "expr" in ends else None


def _end(end: object) -> str:
    """Empty for a day of the week, which is left to Vega-Lite."""
    if not isinstance(end, dict):
        return f"toDate({json.dumps(end)})" if isinstance(end, str) else json.dumps(end)
    if "expr" in end or "day" in end:
        return str(end.get("expr", ""))
    parts = _DATE_PARTS | {"month": 3 * end.get("quarter", 1) - 2} | end
    month = str(parts["month"])
    parts["month"] = int(month) - 1 if month.isdecimal() else _MONTHS.index(month[:3].lower())
    return f"utc({', '.join(str(parts[name]) for name in _DATE_PARTS)})"


def frame(vega: Spec, spec: Spec, sources: Collection[str]) -> None:
    """`spec` is the Vega-Lite that was compiled, and `sources` names the datasets that the page fills."""
    vega.setdefault("signals", []).extend([{"name": "framing", "value": "fit"}, {"name": _COARSE, "value": False}])
    brushes = {param["name"] for view in views(spec) for param in selections(view) if param.get("bind") != "scales"}
    framed: dict[str, bool] = {}
    for scope in scopes(vega):
        for scale in list(scope.get("scales", ())):
            fixed = scale.pop(_FIXED)["signal"] if isinstance(scale.get(_FIXED), dict) else None
            if scale["type"] not in _CONTINUOUS or "bins" in scale:
                scale |= {"domain": {"signal": fixed}} if fixed else {}
                continue
            extents = _Extents(vega, scope, scale, sources)
            if scale["name"].rpartition("_")[2] not in ("x", "y"):
                extents.ignore_infinities()
                continue
            # A zoom or a brush overrides the frame. A brush in another panel shows what it leaves out by itself.
            zoom = scale.pop("domainRaw", {}).get("signal")
            is_brushed = bool(zoom) and not brushes.isdisjoint(tokens(zoom))
            if zoom and not fixed and (not isinstance(scale["domain"], dict) or "signal" in scale["domain"]):
                scale["domainRaw"] = {"signal": zoom}
                continue
            _frame_axis(scope, scale, extents, fixed, is_free=zoom == _FREE)
            scope["signals"] += _overflows(scale, f"!({zoom}) && " if is_brushed else "")
            if zoom not in (None, _FREE):
                scale["domainRaw"] = {"signal": zoom}
            framed[scale["name"]] = scale["type"] == "log"
    _equalise(vega)
    mark_edges(vega, framed)
    hide_unplaceable(vega, framed)


def _frame_axis(scope: Spec, scale: Spec, extents: "_Extents", fixed: str | None, *, is_free: bool) -> None:
    name = scale["name"]
    signals = {f"{name}_reach": extents.reach(), f"{name}_dropped": extents.dropped()}
    if fixed is None:
        span = f"{name}_span"
        signals[f"{name}_bulk"] = extents.bulk()
        signals[span] = _rounded_to_zero(f"{name}_bulk", scale["type"])
        scale["domain"] = {"signal": span}
    else:
        scale["domain"] = {"signal": fixed}
    if fixed is None and not is_free:
        scope["scales"].append(deepcopy(scale) | {"name": f"{name}_fit"})
        signals[f"{name}_frame"] = _held(name, scale)
        for key in ("domainMin", "domainMax", "padding"):
            scale.pop(key, None)
        scale |= {"domain": {"signal": f"{name}_frame"}, "zero": False, "nice": False}
    scope.setdefault("signals", []).extend({"name": key, "update": update} for key, update in signals.items())


def _equalise(vega: Spec) -> None:
    """Of two axes with equal units, the one that is framed more closely is widened about its middle."""
    scales = {scale["name"]: (scope, scale) for scope in scopes(vega) for scale in scope.get("scales", ())}
    placed = (scales_of(mark) for mark in marks_in(vega) if has_style(mark, EQUAL))
    for pair in dict.fromkeys((each["x"], each["y"]) for each in placed if len(each) == 2):
        steps = (f"abs(span(domain('{name}_own')) / span(range('{name}_own')))" for name in pair)
        step = f"max({', '.join(steps)})"
        for name in (name for name in pair if f"{name}_own" not in scales):
            scope, scale = scales[name]
            scope["scales"].append(own := deepcopy(scale) | {"name": f"{name}_own"})
            scales[own["name"]] = scope, own
            for key in ("domainMin", "domainMax", "domainRaw", "padding"):
                scale.pop(key, None)
            ends = f"domain('{name}_own')"
            spare = f"({step} * abs(span(range('{name}_own'))) * (span({ends}) < 0 ? -1 : 1) - span({ends})) / 2"
            widened = f"abs({spare}) > 1e-9 * abs(span({ends})) ? [{ends}[0] - {spare}, {ends}[1] + {spare}] : {ends}"
            scale |= {"domain": {"signal": widened}, "zero": False, "nice": False}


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


def _overflows(scale: Spec, guard: str) -> list[Spec]:
    """Signals for whether data lies beyond each end of an axis. `guard` starts both of their tests."""
    name, is_log = scale["name"], scale["type"] == "log"
    ends, reach = f"extent(domain('{name}'))", f"{name}_reach"
    low, high = (f"{_SLACK} * ({f'{ends}[{end}]' if is_log else f'{ends}[1] - {ends}[0]'})" for end in (0, 1))
    signals = {
        "under_limit": f"{ends}[0] - {low}",
        "over_limit": f"+{ends}[1] + {high}",
        "under": f"{guard}isValid({reach}[0]) && {reach}[0] < {name}_under_limit",
        "over": f"{guard}isValid({reach}[1]) && {reach}[1] > {name}_over_limit",
    }
    return [{"name": f"{name}_{key}", "update": update} for key, update in signals.items()]


@dataclass(frozen=True)
class _Extents:
    """Vega expressions for how far a scale's data runs, with its poles and without them."""

    vega: Spec
    scope: Spec  # where the scale is defined
    scale: Spec
    sources: Collection[str]

    def reach(self) -> str:
        """Of everything. An infinity counts as a huge number, because Vega gives up on an extent that holds one."""
        return self._extent("reach", lambda value, _: f"clamp({value}, -{_HUGE}, {_HUGE})")

    def dropped(self) -> str:
        """Of the infinities that Vega-Lite filters out before it draws points or bars."""
        datasets = {data["name"]: data for scope in (self.vega, self.scope) for data in scope.get("data", ())}
        ends = []
        for number, entry in enumerate(domain_entries(self.scale)):
            if isinstance(entry, dict) and "field" in entry:
                value, name = member(entry["field"].removesuffix("_end")), f"{self.scale['name']}_dropped_{number}"
                steps = datasets.get(entry["data"], {}).get("transform", [])
                drops = (step["type"] == "filter" and f"isFinite(+{value})" in step["expr"] for step in steps)
                if (index := next((index for index, found in enumerate(drops) if found), None)) is not None:
                    infinite = {"expr": f"abs({value}) > {_HUGE} ? clamp({value}, -{_HUGE}, {_HUGE}) : null"}
                    steps.insert(index, {"type": "extent", "field": infinite, "signal": name})
                    ends += [f"{name}[0]", f"{name}[1]"]
        return f"extent([{', '.join(ends or ['null'])}])"

    def bulk(self) -> str:
        """Of what an axis should make room for."""
        least = "0" if self.scale["type"] == "log" else f"-{_HUGE}"
        return self._extent(
            "bulk", lambda value, pole: f"isFinite(+{value}) && {value} > {least} && !{pole} ? +{value} : null"
        )

    def ignore_infinities(self) -> None:
        """For a colour or a size, where one infinity would otherwise blank the scale."""
        if any(
            "field" in entry and self._source(entry["data"])
            for entry in domain_entries(self.scale)
            if isinstance(entry, dict)
        ):
            self.scale["domain"] = {"signal": self.bulk()}

    def _extent(self, purpose: str, count: Callable[[str, str], str]) -> str:
        """`count` takes expressions for a value and for whether it is a pole, and gives one for what it counts as."""
        ends: list[str] = []
        for number, entry in enumerate(domain_entries(self.scale)):
            if isinstance(entry, dict) and "field" in entry:
                name, value = f"{self.scale['name']}_{purpose}_{number}", member(entry["field"])
                counted = count(value, self._pole(entry))
                measure = {"type": "extent", "field": {"expr": f"isValid({value}) ? {counted} : null"}, "signal": name}
                self.scope.setdefault("data", []).append(
                    {"name": name, "source": entry["data"], "transform": [measure]}
                )
                ends += [f"{name}[0]", f"{name}[1]"]
            else:
                ends += (f"({count(f'({end})', 'false')})" for end in _literal(entry))
        return f"extent([{', '.join(ends)}])"

    def _source(self, name: str) -> str | None:
        """The dataset of the page's from which this one derives."""
        origin: str = origin_of(self.vega, name)
        return origin if origin in self.sources else None

    def _pole(self, entry: Spec) -> str:
        """Whether a point of a curve is all but on a pole: it towers over a neighbour that falls away by a power law.

        A narrow peak falls away faster and faster, and a lone spike stands on level ground, so both still count.
        """
        source, field = self._source(entry["data"]), entry["field"].removesuffix("_end")
        if not source or not self.scale["name"].endswith("y") or not self._draws_curve():
            return "false"

        def towers(side: int) -> str:
            rows = [f"(data({json.dumps(source)})[datum.{ROW} + {side * step}] || datum)" for step in range(4)]
            first, second, third = (
                f"{member(field, rows[step])} / {member(field, rows[step + 1])}" for step in range(3)
            )
            return f"{first} > 8 && inrange({second}, [1.15, 5]) && inrange({third}, [1.05, 0.97 * {second}])"

        return f"(!{_COARSE} && ({towers(1)} || {towers(-1)}))"

    def _draws_curve(self) -> bool:
        return self.scale["type"] != "log" and any(
            mark["type"] in ("line", "area") and f'"scale": "{self.scale["name"]}"' in json.dumps(mark)
            for scope in scopes(self.scope)
            for mark in scope.get("marks", ())
        )


def _literal(entry: Any) -> list[str]:
    """The ends of a part of a domain that is a list of values or a signal for one."""
    if isinstance(entry, dict) and entry["signal"].startswith("{data:"):  # how Vega-Lite writes a date
        return [f"({entry['signal']}).data"]
    if isinstance(entry, dict):
        return [f"({entry['signal']})[0]", f"peek({entry['signal']})"]
    return [end["signal"] if isinstance(end, dict) else json.dumps(end) for end in listed(entry)]

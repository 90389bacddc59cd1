"""Rewrites of a Vega spec that make it draw one picture, in every build and for every reader.

Vega draws unseeded random numbers and reads dates in the reader's time zone. The build's copy of Vega cannot be
patched, so both are taken out of the spec.
"""

from collections.abc import Callable, Iterator
from itertools import count
from statistics import NormalDist

from .spec import ROW, Spec, datasets_in, marks_in, rewritten, scopes, with_expressions
from .syntax import member, with_calls_replaced

_DRAW = "_draw"  # a row's place in its dataset, from which its random numbers are made
_SAMPLERS = {f"sample{law}": f"quantile{law}" for law in ("Normal", "LogNormal", "Uniform")}
_MULTIPLIERS = (1664525, 1812433, 2047981)  # odd and below 2²¹, so that their products with 32 bits are exact
_TAILS = {"ci0": NormalDist().inv_cdf(0.025), "ci1": NormalDist().inv_cdf(0.975)}

_DATE_PARTS = ("year", "quarter", "month", "week", "date", "day", "dayofyear", "hours", "minutes", "seconds")
# JavaScript takes an ISO date without a time to be in UTC, and any other text without a zone to be local.
_HAS_ZONE = r"/^(\d{4}(-\d\d){0,2})?$|Z$|GMT|UT|[ECMP][SD]T|:\d\d(\.\d+)? ?[-+]\d\d(:?\d\d)?$/"


def seed_randomness(vega: Spec) -> None:
    """`random()` and `sample` use a hash of each row's place, and a bootstrap is worked out in closed form."""
    streams = count(1)
    for data in datasets_in(vega):
        if "transform" in data:
            data["transform"] = [made for step in data["transform"] for made in _seeded_step(step, streams)]
    drawn_from = {data["name"]: data for data in datasets_in(vega)}
    for mark in marks_in(vega):
        if origin := mark.get("from", {}).get("facet"):
            drawn_from[origin["name"]] = drawn_from.get(origin["data"], {})
        if (encode := _seeded(mark.get("encode", {}), streams)) != mark.get("encode", {}):
            mark["encode"] = encode
            drawn_from.get(mark.get("from", {}).get("data"), {}).setdefault("transform", []).append(_numbering())
    for scope in scopes(vega):
        if "signals" in scope:
            scope["signals"] = _seeded(scope["signals"], streams, row="0")


def _seeded_step(step: Spec, streams: Iterator[int]) -> list[Spec]:
    if step["type"] == "sample":
        size = step["size"]["signal"] if isinstance(step["size"], dict) else step["size"]
        lottery = {"type": "formula", "expr": "random()", "as": "_lot"}
        chosen = {"type": "filter", "expr": f"datum.{_DRAW} <= {size}"}
        return [*_seeded_step(lottery, streams), _numbering("_lot"), chosen]
    if _TAILS.keys() & set(step.get("ops", ())):
        return _bootstrapped(step)
    seeded = _seeded(step, streams)
    return [step] if seeded == step else [_numbering(), seeded]


def _numbering(order: str = ROW) -> Spec:
    return {"type": "window", "ops": ["row_number"], "as": [_DRAW], "sort": {"field": order}}


def _seeded(node: Spec, streams: Iterator[int], row: str = f"(datum.{_DRAW} || 0)") -> Spec:
    def uniform() -> str:
        bits = f"({row} * {_MULTIPLIERS[0]} + {next(streams) * 0x9E3779B9 % 2**32})"
        for multiplier in _MULTIPLIERS:
            bits = f"((({bits} ^ {bits} >>> 15) >>> 0) * {multiplier})"
        return f"((({bits} >>> 0) + 0.5) / {2**32})"

    def through(quantile: str) -> Callable[[list[str]], str]:
        return lambda arguments: f"{quantile}({', '.join([uniform(), *arguments])})"

    calls = {"random": through(""), **{name: through(quantile) for name, quantile in _SAMPLERS.items()}}
    seeded: Spec = with_expressions(node, lambda code: with_calls_replaced(code, calls))
    return seeded


def _bootstrapped(step: Spec) -> list[Spec]:
    """The percentile interval of a mean that resampling tends to, by its Cornish-Fisher expansion."""
    before: list[Spec] = []
    after: list[Spec] = []
    measures = []
    for op, field, name in zip(step["ops"], step["fields"], step["as"], strict=True):
        if op not in _TAILS:
            measures.append((op, field, name))
            continue
        # Powers are taken about the mean, or a large offset would swamp them.
        centre, value, own = f"_centre{len(after)}", member(field), f"_ci{len(after)}_"
        mean = {"type": "joinaggregate", "ops": ["mean"], "fields": [field], "as": [centre]}
        before.append(mean | {"groupby": step.get("groupby", [])})
        for power in range(1, 5):
            term = f"isValid({value}) && {value} !== '' ? pow({value} - datum.{centre}, {power}) : null"
            before.append({"type": "formula", "expr": term, "as": f"{own}power{power}"})
        measures += [("mean", f"{own}power{power}", f"{own}m{power}") for power in range(1, 5)]
        measures += [(each, field, own + each) for each in ("valid", "mean", "min", "max")]
        after.append({"type": "formula", "expr": _percentile(f"datum.{own}", _TAILS[op]), "as": name})
    ops, fields, names = map(list, zip(*measures, strict=True))
    if "params" in step:
        step = step | {"params": list(map(dict(zip(step["as"], step["params"], strict=True)).get, names))}
    return [*before, step | {"ops": ops, "fields": fields, "as": names}, *after]


def _percentile(own: str, z: float) -> str:
    """`own` starts the name of each of the group's statistics."""
    m1, m2, m3, m4, n = (own + name for name in ("m1", "m2", "m3", "m4", "valid"))
    variance = f"({m2} - pow({m1}, 2))"
    third = f"({m3} - 3 * {m1} * {m2} + 2 * pow({m1}, 3))"
    fourth = f"({m4} - 4 * {m1} * {m3} + 6 * pow({m1}, 2) * {m2} - 3 * pow({m1}, 4))"
    skew, kurtosis = f"({third} / pow({variance}, 1.5) / sqrt({n}))", f"(({fourth} / pow({variance}, 2) - 3) / {n})"
    terms = f"{(z**2 - 1) / 6:.6f} * {skew} + {(z**3 - 3 * z) / 24:.6f} * {kurtosis}"
    quantile = f"({z:.6f} + {terms} + {(5 * z - 2 * z**3) / 36:.6f} * pow({skew}, 2))"
    expanded = f"clamp({own}mean + sqrt({variance} / {n}) * {quantile}, {own}min, {own}max)"
    # With three values or fewer, over 2.5% of resamples hold nothing but the extreme one.
    return f"{n} > 3 && {variance} > 0 ? {expanded} : {own}{'min' if z < 0 else 'max'}"


def in_universal_time(vega: Spec) -> Spec:
    """Dates are read, grouped and written in UTC, so they appear as the author wrote them."""

    def renamed(name: str) -> Callable[[list[str]], str]:
        return lambda arguments: f"{name}({', '.join(arguments)})"

    def of_date(name: str) -> Callable[[list[str]], str]:
        return lambda arguments: f"{name}({', '.join(map(_with_zone, arguments))})"

    calls = {name: of_date(name) for name in ("toDate", "time")}
    for part in (*_DATE_PARTS, "milliseconds"):
        calls[part] = calls[f"utc{part}"] = of_date(f"utc{part}")
    calls |= {f"time{job}": renamed(f"utc{job}") for job in ("Format", "Parse", "Offset", "Sequence")}
    calls["timezoneoffset"] = lambda _: "0"
    calls["datetime"] = lambda parts: (
        f"datetime(utc({', '.join(parts)}))" if len(parts) > 1 else of_date("datetime")(parts)
    )

    def convert(node: Spec, path: tuple[str, ...]) -> object:
        if path[-1:] == ("transform",) and isinstance(node, dict) and node.get("type") == "timeunit":
            return node | {"timezone": "utc"}
        is_kind = path[-2:] == ("scales", "type") or path[-1:] == ("formatType",)
        return "utc" if is_kind and str(node) == "time" else node

    return dict(with_expressions(rewritten(vega, convert), lambda code: with_calls_replaced(code, calls)))


def _with_zone(date: str) -> str:
    zone = rf"(test(/\dT\d/, {date}) ? 'Z' : ' UTC')"
    return f"(isString({date}) && !test({_HAS_ZONE}, {date}) ? ({date}) + {zone} : ({date}))"

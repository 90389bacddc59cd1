"""Vega expressions for how far a scale's data runs, with its poles and without them."""

import json
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

from .spec import Spec, domain_entries, listed, member, origin_of, scopes

ROW = "_row"  # each row's index in its dataset
COARSE = "coarse"  # a signal: the page has these rows too roughly to look closer than their whole range

_HUGE = "1e300"


@dataclass(frozen=True)
class Extents:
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

        return f"(!{COARSE} && ({towers(1)} || {towers(-1)}))"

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

"""A figure as a Vega-Lite spec that needs nothing else: every state's rows, filtered by bound params."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import Any

import numpy as np

from ..engine import PageModel
from ..errors import UsageError, did_you_mean
from ..limits import Limits
from ..model import ControlView, Figure, Outcome, Shown, Switch
from .columns import Record, records
from .diagrams import fix_frames
from .draft import Slots
from .labels import readable
from .overlaying import overlaid
from .rasters import RasterSource
from .spec import Spec, listed, units, views
from .syntax import column_of, literal

_DATE = re.compile(r"\d{4}-\d\d(-\d\d)?")
_BYTES_A_ROW = 60


def standalone_spec(shown: Shown, outcome: Outcome, vary: Sequence[str] | None, limits: Limits) -> Spec:
    """Controls that are not in `vary` stay at their starting values. None varies all that can be listed."""
    figures = [case.item for case in shown.cases] if isinstance(shown, Switch) else [shown]
    recipes = [json.loads(figure.drawing.recipe) for figure in figures if isinstance(figure, Figure)]
    if len(recipes) < len(figures):
        raise UsageError("a control can put a table in this figure's place, so it has no spec", "export it as .html")
    used = {name: view for name, view in outcome.controls.items() if any(name in each["controls"] for each in recipes)}
    varied, page = _varied(used, vary), PageModel(outcome.model) if outcome.model else None
    if not isinstance(shown, Switch):
        return _filled(recipes[0], used, _States(varied, recipes[0]["depends"], page), limits)
    charts = {}
    for case, recipe in sorted(zip(shown.cases, recipes, strict=True), key=lambda pair: not pair[0].at_start):
        # A live value is a placeholder wherever its chart is not chosen.
        depends = {slot: names and [*names, *case.controls] for slot, names in recipe["depends"].items()}
        states = _States(varied, depends | {str(case.slot): list(case.controls)}, page)
        spec = charts[f"chosen_{case.slot}"] = _filled(recipe, used, states, limits)
        spec["params"].append({"name": f"chosen_{case.slot}", "expr": states.lookup(case.slot)})
    return overlaid(charts)


def _filled(recipe: Spec, used: Mapping[str, ControlView], states: "_States", limits: Limits) -> Spec:
    spec: Spec = recipe["spec"]
    parts = [part for source in recipe["sources"].values() for part in source["parts"]]
    estimate = sum(states.count(part) * len(states.rows(part, {})) for part in parts)
    _check_size(estimate + sum(states.count({name: slot}) for name, slot in recipe["scalars"].items()), states, limits)

    total = 0
    for name, source in recipe["sources"].items():
        rows = spec["datasets"][name] = []
        for part in source["parts"]:
            for state in states.of(part):
                rows += (made := states.rows(part, state))
                _check_size(total := total + len(made), states, limits)
        followed = dict.fromkeys(control for part in source["parts"] for control in states.followed(part))
        _filter(spec, name, list(followed))
    _dates_as_local(spec)
    fix_frames(spec)
    params = [param for name, view in used.items() for param in _params(view, varies=name in states.varied)]
    params += ({"name": name, "expr": states.lookup(slot)} for name, slot in recipe["scalars"].items())
    for raster in (RasterSource(**each) for each in recipe["rasters"]):
        # A picture counts as the rows that would take as many bytes.
        total += states.count(raster.slots) * len(states.picture(raster, {})) // _BYTES_A_ROW
        _check_size(total, states, limits)
        pictures = [states.picture(raster, state) for state in states.of(raster.slots)]
        params.append({"name": raster.name, "expr": states.pick(pictures, raster.slots)})
    return spec | {"params": params + spec.get("params", [])}


@dataclass(frozen=True)
class _States:
    varied: Mapping[str, ControlView]
    depends: Mapping[str, list[str]]  # the controls of each slot
    page: Any

    def followed(self, slots: Slots) -> list[str]:
        return [name for name in self.varied if any(name in self.depends[str(slot)] for slot in slots.values())]

    def count(self, slots: Slots) -> int:
        return prod(len(self.varied[name].values) for name in self.followed(slots))

    def of(self, slots: Slots) -> Iterator[dict[str, int]]:
        names = self.followed(slots)
        for positions in product(*(range(len(self.varied[name].values)) for name in names)):
            yield dict(zip(names, positions, strict=True))

    def rows(self, part: Slots, state: Mapping[str, int]) -> list[Record]:
        columns = {column: self.page.read(slot, state) for column, slot in part.items()}
        return records([columns | {_position(name): at for name, at in state.items()}], unreal=lambda _: None)

    def lookup(self, slot: int) -> str:
        """An expression for a value in the current state."""
        values = [np.asarray(self.page.read(slot, state)).tolist() for state in self.of({"": slot})]
        return self.pick(values, {"": slot})

    def picture(self, raster: RasterSource, state: Mapping[str, int]) -> str:
        return raster.picture(lambda slot: self.page.read(slot, state))

    def pick(self, values: list[Any], slots: Slots) -> str:
        """An expression for the current state's value, of one for each state of these slots."""
        index = "0"
        for name in self.followed(slots):
            index = f"({index}) * {len(self.varied[name].values)} + {_position(name)}"
        return f"{literal(values)}[{index}]"


def _varied(used: Mapping[str, ControlView], vary: Sequence[str] | None) -> dict[str, ControlView]:
    listable = {name: view for name, view in used.items() if isinstance(view.start, int)}
    for name in vary or ():
        if name not in listable:
            choices = f"choose from {', '.join(listable)}" if listable else "it has none to vary"
            what = f"`{name}` has too many states to list" if name in used else f"this figure has no control `{name}`"
            raise UsageError(what, did_you_mean(name, listable, choices))
    # The last changes fastest. One that plays usually only picks a frame, so a simulation is not run again for each.
    ordered = sorted(listable.items(), key=lambda pair: bool(pair[1].play))
    return {name: view for name, view in ordered if vary is None or name in vary}


def _check_size(rows: int, states: _States, limits: Limits) -> None:
    if rows > limits.export_rows:
        sizes = ", ".join(f"`{name}` ({len(view.values):,} positions)" for name, view in states.varied.items())
        raise UsageError(
            f"this figure would take {rows:,} rows, over the limit of {limits.export_rows:,}",
            f"say with --vary which controls to vary, of {sizes}; or raise `export_rows` under [limits] in site.toml",
        )


def _position(name: str) -> str:
    return f"position_{name}"


def _filter(spec: Spec, dataset: str, names: list[str]) -> None:
    """A row has a position only for the controls that it follows."""
    lookups = [step["from"] for view in views(spec) for step in view.get("transform", ()) if "lookup" in step]
    if names and any(lookup.get("data") == {"name": dataset} for lookup in lookups):
        raise UsageError("a lookup in rows that follow a control cannot be exported", "join the columns in numpy")
    tests = [f"(!isValid(datum.{key}) || datum.{key} === {key})" for key in map(_position, names)]
    for view in views(spec):
        if tests and (view.get("data") or {}).get("name") == dataset:
            view["transform"] = [{"filter": " && ".join(tests)}, *view.get("transform", ())]


def _dates_as_local(spec: Spec) -> None:
    """A viewer reads "2024-05-01" in UTC and writes it in its own zone, unless the date has a time."""
    if "utc" in json.dumps(spec | {"datasets": None}):
        return
    for unit in units(spec):
        uses = [*unit.transforms, *(found for _, found in unit.definitions())]
        dates = {
            column_of(use["field"])
            for use in uses
            if "field" in use and (use.get("type") == "temporal" or "timeUnit" in use)
        }
        for row in (row for row in listed(spec["datasets"].get(unit.data.get("name"))) if isinstance(row, dict)):
            row |= {name: f"{row[name]}T00:00:00" for name in dates & row.keys() if _DATE.fullmatch(str(row[name]))}


def _params(view: ControlView, *, varies: bool) -> list[Spec]:
    if not isinstance(view.start, int):
        return []
    name, values = f"control_{view.name}", list(view.values)
    value: Spec = {"name": name, "value": values[view.start]}
    if not varies:
        return [value]
    position = f"indexof({literal(values)}, {name})"
    bind: Spec = {"input": "select", "options": values, "labels": [readable(str(option)) for option in values]}
    if view.kind == "toggle":
        bind = {"input": "checkbox"}
    elif view.kind != "choice" and (step := _even_step(values)):
        bind = {"input": "range", "min": values[0], "max": values[-1], "step": step}
        position = f"round(({name} - {values[0]!r}) / {step!r})"
    return [
        value | {"bind": bind | {"name": f"{readable(view.label)} "}},
        {"name": _position(view.name), "expr": position},
    ]


def _even_step(values: list[Any]) -> float | None:
    if len(values) < 2 or not all(isinstance(value, int | float) for value in values):
        return None
    step = float(f"{(values[-1] - values[0]) / (len(values) - 1):.12g}")
    return step if step > 0 and np.allclose(np.diff(values), step, rtol=1e-6, atol=0) else None

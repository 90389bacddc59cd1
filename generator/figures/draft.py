"""A checked chart whose values are in the page's model, but not yet drawn, and those values at the starting state."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .columns import Record, records, spelt
from .rasters import RasterSource
from .spec import ROW, Spec, Unit
from .syntax import column_of, literal

Slots = dict[str, int]  # by column or param


@dataclass(frozen=True)
class DataSource:
    parts: list[Slots]
    in_place: bool  # whether Vega draws changed rows right without being given all of them afresh


@dataclass(frozen=True)
class DataTable:
    """What the Data button shows of one dataset."""

    parts: list[Slots]
    headings: dict[str, str]  # by column, where the chart gives one a title


@dataclass(frozen=True)
class Draft:
    spec: Spec  # Vega-Lite
    sources: dict[str, DataSource]  # by the name of the dataset
    tables: list[DataTable]
    scalars: Slots
    params: dict[str, Any]  # the starting value of each control that is a param, by its own name
    controls: tuple[str, ...]
    depends: dict[int, tuple[str, ...]]  # the controls of each slot
    drag: dict[str, str]  # a control by axis
    pin: bool
    rasters: list[RasterSource]
    turns: bool  # whether a drag turns the sliders by how far it goes, instead of setting them to where it is


@dataclass(frozen=True)
class Start:
    """What a draft draws at the starting state."""

    rows: dict[str, list[Record]]
    signals: dict[str, Any]
    datasets: dict[str, Any]
    live: set[tuple[str, str]]  # the dataset and name of each column that will change

    @classmethod
    def of(cls, draft: Draft, read: Callable[[int], object]) -> "Start":
        return cls(
            {
                name: records(({column: read(slot) for column, slot in part.items()} for part in source.parts), spelt)
                for name, source in draft.sources.items()
            },
            {name: np.asarray(read(slot)).tolist() for name, slot in draft.scalars.items()}
            | {f"control_{name}": value for name, value in draft.params.items()}
            | {raster.name: raster.picture(read) for raster in draft.rasters},
            draft.spec["datasets"],
            {
                (name, column)
                for name, source in draft.sources.items()
                for part in source.parts
                for column, slot in part.items()
                if draft.depends[slot]
            },
        )

    def categories(self, unit: Unit, definition: Spec) -> list[str]:
        if isinstance(domain := (definition.get("scale") or {}).get("domain"), list):
            return [
                str(self.signals.get(name.get("expr", ""), "") if isinstance(name, dict) else name) for name in domain
            ]
        name, column = str(unit.data.get("name")), column_of(definition.get("field", ""))
        rows = self.rows.get(name) or self.datasets.get(name, ())
        return list(dict.fromkeys(str(row[column]) for row in rows if isinstance(row, dict) and column in row))

    def filled(self, vega: Spec) -> Spec:
        """The spec with the starting state in it."""

        def dataset(data: Spec) -> Spec:
            if (rows := self.rows.get(data["name"])) is None:
                return data | {"values": self.datasets[data["name"]]} if data["name"] in self.datasets else data
            numeric = {key for row in rows for key, cell in row.items() if isinstance(cell, float)}
            values = [row | {ROW: index} for index, row in enumerate(rows)]
            return data | {"values": values, "format": {"parse": dict.fromkeys(sorted(numeric), "number")}}

        def signal(given: Spec) -> Spec:
            if given["name"] not in self.signals:
                return given
            return {"name": given["name"], "update": literal(self.signals[given["name"]])}

        return vega | {"data": list(map(dataset, vega.get("data", ()))), "signals": list(map(signal, vega["signals"]))}

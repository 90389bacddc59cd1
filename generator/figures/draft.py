"""A checked chart whose values are in the page's model, but not yet drawn."""

from dataclasses import dataclass
from typing import Any

from .spec import Spec

Slots = dict[str, int]  # by column or param


@dataclass(frozen=True)
class Source:
    parts: list[Slots]
    in_place: bool  # whether Vega draws changed rows right without being given all of them afresh


@dataclass(frozen=True)
class Draft:
    spec: Spec  # Vega-Lite
    sources: dict[str, Source]  # by the name of the dataset
    tables: list[list[Slots]]  # the parts of each data table
    scalars: Slots
    params: dict[str, Any]  # the starting value of each control that is a param, by its own name
    controls: tuple[str, ...]
    depends: dict[int, tuple[str, ...]]  # the controls of each slot
    drag: dict[str, str]  # a control by axis
    pin: bool

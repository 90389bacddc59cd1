"""Controls whose position is an array: a row of outcomes, and a drawn curve."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from random import Random
from typing import Any

import numpy as np

from ..engine import Control, Position, makes_control
from ..errors import UsageError
from ..model import ControlView
from .making import made, require_fixed

_LONGEST_ROW = 200


@dataclass(eq=False, kw_only=True)
class _ArrayControl(Control):
    values: Sequence[Any]
    bounds: tuple[float, float]

    def describe(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "kind": self.kind,
            "start": self.start,
            "bounds": self.bounds,
            "values": list(self.values),
        }

    def view(self) -> ControlView:
        return ControlView(
            self.name, self.kind, self.label or "", tuple(self.values), self.start, "", bounds=self.bounds
        )


class Outcomes(_ArrayControl):
    """Zeros and ones, named by `values`. Tables run over the row's length and its count of ones."""

    kind = "outcomes"
    unordered = True

    @cached_property
    def positions(self) -> Sequence[Position]:
        least, most = map(int, self.bounds)
        return [(1,) * ones + (0,) * (size - ones) for size in range(least, most + 1) for ones in range(size + 1)]

    def value_at(self, position: Any) -> Any:
        return np.array(position, dtype=np.int64)

    def draw(self, random: Random) -> Position:
        share = random.random()
        return tuple(int(random.random() < share) for _ in range(random.randint(*map(int, self.bounds))))

    def advice_for_tables(self) -> str:
        return f"pass it `{self.name}.sum()` and `len({self.name})` instead of the whole row"


class Curve(_ArrayControl):
    """One height for each x in `values`. It can only be sampled."""

    kind = "curve"

    @property
    def positions(self) -> Sequence[Position]:
        return ()

    @property
    def ends(self) -> tuple[Position, Position]:
        return (float(self.bounds[0]),) * len(self.values), (float(self.bounds[1]),) * len(self.values)

    def value_at(self, position: Any) -> Any:
        return np.array(position, dtype=np.float64)

    def draw(self, random: Random) -> Position:
        knots = [random.uniform(*self.bounds) for _ in range(random.randint(2, 8))]
        return tuple(np.interp(np.linspace(0, 1, len(self.values)), np.linspace(0, 1, len(knots)), knots).tolist())

    def advice_for_tables(self) -> str:
        return "use only what the page can compute on a drawn curve, such as sums, loops, `where` and `interp`"


@makes_control
def outcomes(
    value: str | Sequence[int] = (),
    names: tuple[str, str] = ("T", "H"),
    min_length: int = 0,
    max_length: int = 30,
    label: str | None = None,
) -> Any:
    """A row of outcomes to flip, add and remove, as an array of 0 and 1. `names` are those of 0 and of 1."""
    require_fixed("outcomes", value, names, min_length, max_length, label)
    codes: dict[Any, int] = {0: 0, 1: 1, **{name: code for code, name in enumerate(names)}}
    if len(codes) != 4 or any(item not in codes for item in value):
        raise UsageError(f"{value!r} is not a row of the two outcomes {names}", "use those names, or 0 and 1")
    if not 0 <= min_length <= len(value) <= max_length <= _LONGEST_ROW:
        what = f"a row of {len(value)} does not lie between {min_length} and {max_length} outcomes"
        raise UsageError(what, f"change `min_length` or `max_length`, which can be at most {_LONGEST_ROW}")
    start = tuple(codes[item] for item in value)
    bounds = min_length, max_length
    return made(Outcomes(values=list(map(str, names)), start=start, label=label, bounds=bounds))


@makes_control
def curve(x: Any, value: Any = None, lo: float = 0, hi: float = 1, label: str | None = None) -> Any:
    """A curve for the reader to draw, as an array with one height between `lo` and `hi` for each `x`."""
    require_fixed("curve", x, value, lo, hi, label)
    points = np.asarray(x, dtype=float)
    if points.ndim != 1 or not 2 <= len(points) <= 2001 or not (np.diff(points) > 0).all():
        raise UsageError("a curve needs from 2 to 2,001 rising values of x", "use `np.linspace(0, 1, 101)` or the like")
    heights = np.asarray((lo + hi) / 2 if value is None else value, dtype=float)
    if heights.shape not in ((), points.shape) or not (lo < hi and ((lo <= heights) & (heights <= hi)).all()):
        raise UsageError(
            f"a curve must start with one height from {lo} to {hi} for each x", "change `value`, `lo` or `hi`"
        )
    start = tuple(np.broadcast_to(heights, points.shape).tolist())
    return made(Curve(values=points.tolist(), start=start, label=label, bounds=(lo, hi)))

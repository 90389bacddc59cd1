"""Controls whose value is an array of bounded numbers: a point, several points, and a matrix."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import cycle, islice, product
from math import floor, isclose, log10, prod
from random import Random
from typing import Any

import numpy as np

from ..engine import Control, Position, makes_control
from ..errors import UsageError
from ..model import ControlView
from .making import made, require_fixed
from .positions import Number

_MOST_POINTS = 1000
_MOST_NUMBERS, _MOST_COLUMNS = 144, 12
_MOST_PAINTED_A_SIDE = 40
_MOST_LISTED = 50_000  # positions, for a table
_FINE_STEPS = 200  # at least, across a range with no step
_DECIMALS = 12  # a step with more was computed, like 1/3


@dataclass(frozen=True)
class _Range:
    """What one coordinate can be. With no step of the author's it is any number, and a drag rounds it to `step`."""

    lo: Number
    hi: Number
    step: Number
    is_stepped: bool

    @cached_property
    def spacing(self) -> tuple[Number, Number, int]:
        """Value i is `(first + i * stride) / scale`, which gives 0.3 where adding steps would not."""
        origin = self.lo if self.is_stepped else -floor(-self.lo / self.step + 1e-9) * Decimal(repr(self.step))
        first, stride = Decimal(str(origin)), Decimal(repr(self.step))
        decimals = max(0, *(-int(number.normalize().as_tuple().exponent) for number in (first, stride)))
        if decimals > _DECIMALS:
            return float(first), self.step, 1
        return int(first.scaleb(decimals)), int(stride.scaleb(decimals)), 10**decimals

    @property
    def count(self) -> int:
        return max(floor((self.hi - self.at(0)) / self.step + 1e-9), 0) + 1

    @property
    def top(self) -> float:
        return self.at(self.count - 1) if self.is_stepped else float(self.hi)

    def at(self, index: int) -> float:
        first, stride, scale = self.spacing
        return min((first + index * stride) / scale, float(self.hi))

    def nearest(self, value: float) -> float:
        return self.at(min(round((value - self.lo) / self.step), self.count - 1)) if self.is_stepped else value


@dataclass(eq=False, kw_only=True)
class _Coordinates(Control):
    """A position is the array's items in a row, which take the `ranges` in turn."""

    start: tuple[float, ...]
    ranges: tuple[_Range, ...]
    shape: tuple[int, ...]  # at the start
    lengths: tuple[int, int]  # the least and the most along the first axis
    dtype: type

    def _ranges(self, length: int) -> list[_Range]:
        return list(islice(cycle(self.ranges), length * prod(self.shape[1:])))

    @cached_property
    def positions(self) -> Sequence[Position]:
        ranges = self._ranges(self.shape[0])
        is_listable = self.lengths[0] == self.lengths[1] and all(each.is_stepped for each in ranges)
        if not is_listable or prod(each.count for each in ranges) > _MOST_LISTED:
            return ()
        return list(product(*([each.at(index) for index in range(each.count)] for each in ranges)))

    @cached_property
    def ends(self) -> tuple[Position, Position]:
        """The fewest and the most items, with the first row at one end of its range and the rest apart."""
        random = Random(0)
        low, high = (self._drawn(random, length) for length in self.lengths)
        bottom, top = self._corners(1)
        return (*bottom, *low[len(bottom) :])[: len(low)], (*top, *high[len(top) :])[: len(high)]

    @property
    def degenerate(self) -> Sequence[Position]:
        return self._corners(self.lengths[0]) + self._corners(self.lengths[1])

    def _corners(self, length: int) -> list[tuple[float, ...]]:
        ranges = self._ranges(length if len(self.shape) > 1 else self.shape[0])
        return [tuple(float(each.lo) for each in ranges), tuple(each.top for each in ranges)]

    def _drawn(self, random: Random, length: int) -> tuple[float, ...]:
        return tuple(each.at(random.randrange(each.count)) for each in self._ranges(length))

    def draw(self, random: Random) -> Position:
        drawn = list(self._drawn(random, random.randint(*self.lengths)))
        if drawn and random.random() < 0.25:  # readers like to push things against an edge
            each = self.ranges[(index := random.randrange(len(drawn))) % len(self.ranges)]
            drawn[index] = random.choice([float(each.lo), each.top])
        return tuple(drawn)

    def value_at(self, position: Any) -> Any:
        return np.array(position, self.dtype).reshape(-1, *self.shape[1:])

    def describe(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "kind": self.kind,
            "start": self.start,
            "type": np.dtype(self.dtype).kind,
            "row": self.shape[1:],
            "lengths": self.lengths,
            "ranges": [[each.lo, each.hi, *each.spacing, each.count, each.is_stepped] for each in self.ranges],
        }

    def view(self) -> ControlView:
        return ControlView(
            self.name,
            self.kind,
            self.label or "",
            (False, True) if self.dtype is np.bool_ else (),
            self.start,
            "",
            bounds=self.lengths,
            shape=self.shape,
            ranges=tuple((each.lo, each.hi, each.step if each.is_stepped else 0) for each in self.ranges),
        )

    def advice_for_tables(self) -> str:
        return (
            f"use only what the page can compute on `{self.name}`, such as arithmetic, loops and `np.linalg`; "
            f"or give it a fixed length and a `step` that leaves at most {_MOST_LISTED:,} positions"
        )


class Point(_Coordinates):
    kind = "point"


class Points(_Coordinates):
    kind = "points"


class Matrix(_Coordinates):
    kind = "matrix"


@makes_control
def point(value: Any, x: Any = None, y: Any = None, step: Any = None, label: str | None = None) -> Any:
    """A place that the reader drags, as an array of two. `x` and `y` are each `(lo, hi)`, or a number to hold it at."""
    require_fixed("point", value, x, y, step, label)
    start = _numbers("point", value)
    if start.shape != (2,):
        raise UsageError(f"a point cannot start at {_brief(value)}", "give two numbers, as in `point((1, 2))`")
    return _made(Point, start, _plane(start.reshape(1, 2), x, y, step), (2, 2), label)


@makes_control
def points(
    value: Any,
    x: Any = None,
    y: Any = None,
    step: Any = None,
    min_length: int | None = None,
    max_length: int | None = None,
    label: str | None = None,
) -> Any:
    """Places that the reader drags, as an n by 2 array. Between the two lengths, the reader adds and removes them."""
    require_fixed("points", value, x, y, step, min_length, max_length, label)
    start = _numbers("points", list(value) if isinstance(value, zip) else value)
    start = start.reshape(0, 2) if start.shape == (0,) else start
    if start.ndim != 2 or start.shape[1] != 2:
        what = f"the points have the shape {start.shape}, and not a row of two numbers each"
        raise UsageError(what, "write `[(x, y), ...]`, or `np.column_stack([xs, ys])`")
    least, most = (len(start) if length is None else length for length in (min_length, max_length))
    if not all(isinstance(length, int | np.integer) for length in (least, most)):
        raise UsageError("`min_length` and `max_length` must be whole numbers", "write `max_length=20` or the like")
    if most > _MOST_POINTS:
        raise UsageError(f"{most:,} points are over the limit of {_MOST_POINTS:,}", "let the reader move fewer")
    if not 0 <= least <= len(start) <= most or not most:
        what = f"a set of {least} to {most} points cannot start with {len(start)}"
        raise UsageError(what, "change `min_length` or `max_length`")
    return _made(Points, start, _plane(start, x, y, step), (int(least), int(most)), label)


@makes_control
def matrix(
    value: Any, lo: Number | None = None, hi: Number | None = None, step: Number | None = None, label: str | None = None
) -> Any:
    """A small array of numbers to edit, or of booleans to paint."""
    require_fixed("matrix", value, lo, hi, step, label)
    start = _numbers("matrix", value)
    if start.ndim not in (1, 2) or not start.size:
        raise UsageError(f"a matrix cannot have the shape {start.shape}", "give it rows, as in `[[1, 0], [0, 1]]`")
    lengths, size = (len(start), len(start)), " by ".join(map(str, start.shape))
    if start.dtype == bool:
        if (lo, hi, step) != (None, None, None):
            raise UsageError("a matrix of booleans has no `lo`, `hi` or `step`", "leave them out, or give it numbers")
        if max(start.shape) > _MOST_PAINTED_A_SIDE:
            what = f"a matrix of {size} is over the limit of {_MOST_PAINTED_A_SIDE} cells a side"
            raise UsageError(what, "let the reader paint a smaller one, and enlarge it with `np.kron`")
        return _made(Matrix, start, (_Range(0, 1, 1, True),), lengths, label, np.bool_)
    if start.size > _MOST_NUMBERS or start.shape[-1] > _MOST_COLUMNS:
        what = f"a matrix of {size} is over the limit of {_MOST_NUMBERS} numbers in {_MOST_COLUMNS} columns"
        raise UsageError(what, "let the reader edit a smaller one")
    reach = 10 ** (floor(log10(max(float(np.abs(start).max()), 1))) + 1)
    ends = -reach if lo is None else lo, reach if hi is None else hi
    return _made(Matrix, start, (_range("the matrix", ends, step),), lengths, label)


def _made(
    kind: type[_Coordinates],
    start: Any,
    ranges: tuple[_Range, ...],
    lengths: tuple[int, int],
    label: str | None,
    dtype: type | None = None,
) -> Any:
    position = []
    for number, each in zip(start.astype(float).ravel().tolist(), cycle(ranges), strict=False):
        if not each.lo <= number <= each.hi:
            what = f"the starting value {number:g} is outside its range, {each.lo:g} to {each.hi:g}"
            raise UsageError(what, "move it, or widen the range")
        position.append(nearest := each.nearest(number))
        if not isclose(nearest, number, abs_tol=each.step * 1e-9):
            what = f"the starting value {number:g} is not a whole number of steps of {each.step:g} from {each.lo:g}"
            raise UsageError(what, f"use the nearest, {nearest:g}, or leave `step` out")
    is_whole = all(each.is_stepped and type(each.lo) is type(each.step) is int for each in ranges)
    dtype = dtype or (np.int64 if is_whole and start.dtype.kind in "iu" else np.float64)
    return made(
        kind(start=tuple(position), ranges=ranges, shape=start.shape, lengths=lengths, dtype=dtype, label=label)
    )


def _numbers(kind: str, value: Any) -> Any:
    try:
        array = np.asarray(value)
    except ValueError:
        raise UsageError(f"the rows of `{kind}` differ in length", "give every row the same length") from None
    if array.dtype.kind not in "biuf" or not np.isfinite(array).all():
        raise UsageError(f"`{kind}` cannot start at {_brief(value)}", "give it finite numbers")
    return array


def _plane(start: Any, x: Any, y: Any, step: Any) -> tuple[_Range, ...]:
    steps = step if isinstance(step, tuple | list) else (step, step)
    if len(steps) != 2:
        raise UsageError(f"`step` cannot be {_brief(step)}", "give one number, or one for x and one for y")
    return tuple(
        _range(f"`{name}`", _around(name, column, stride) if ends is None else ends, stride)
        for name, column, ends, stride in zip("xy", start.T, (x, y), steps, strict=True)
    )


def _around(name: str, values: Any, step: Any) -> tuple[Number, Number]:
    """Round ends that leave the starting values room to move."""
    if not len(values):
        raise UsageError(f"with no points to start from, `{name}` has no range", f"write `{name}=(0, 10)` or the like")
    low, high = float(values.min()), float(values.max())
    room = (high - low) / 2 or max(abs(low), 1)
    unit = Decimal(str(step)) if _is_number(step) and step > 0 else Decimal(1).scaleb(floor(log10(room)))
    ends = floor((low - room) / float(unit)) * unit, -floor(-(high + room) / float(unit)) * unit
    return (int(ends[0]), int(ends[1])) if unit % 1 == 0 else (float(ends[0]), float(ends[1]))


def _range(subject: str, ends: Any, step: Any) -> _Range:
    pair = list(ends) if isinstance(ends, tuple | list | np.ndarray) and np.iterable(ends) else [ends, ends]
    if len(pair) != 2 or not all(map(_is_number, pair)):
        raise UsageError(f"the range of {subject} cannot be {_brief(ends)}", "give two finite numbers, low and high")
    lo, hi = (np.asarray(end).item() for end in pair)
    if lo > hi:
        raise UsageError(f"{subject} cannot run from {lo:g} to {hi:g}", "put the lower end first")
    if step is not None and not (_is_number(step) and step > 0 and (lo == hi or step <= (hi - lo) * (1 + 1e-9))):
        what = f"{subject} runs from {lo:g} to {hi:g}, so it cannot have a step of {_brief(step)}"
        raise UsageError(what, "use a smaller, positive step")
    if step is None and lo < hi:
        return _Range(lo, hi, float(Decimal(1).scaleb(floor(log10((hi - lo) / _FINE_STEPS)))), is_stepped=False)
    return _Range(lo, hi, 1.0 if step is None else np.asarray(step).item(), is_stepped=True)


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float | np.integer | np.floating) and abs(float(value)) < 2**53


def _brief(value: Any) -> str:
    return " ".join(repr(value).split())[:60]

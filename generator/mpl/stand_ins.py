"""Live values on their way through matplotlib.

matplotlib is given a stand-in for each: floats whose low bits hold a number and an index, or a short string. It stores
them wherever it would store the real thing, legends and error bars included, and reading an artist gives the live
values back. So a stand-in may go only where matplotlib keeps it as it is, and does no arithmetic on it.
"""

import re
from typing import Any

import numpy as np
from matplotlib.colors import is_color_like, to_rgba, to_rgba_array

from ..engine import call, holds_live, is_live, possible_texts, simplified, specimen, start_value, unmasked
from .scene import Color, Unfollowable

_INDEX_BITS, _NUMBER_BITS = 24, 18
_TAG_BITS = _INDEX_BITS + _NUMBER_BITS
# Between 0 and 1, so that it is valid as an alpha, a colour, a size and a place on a log axis.
_TAG = int(np.float64(0.6183).view(np.int64)) >> _TAG_BITS
_TEXT = re.compile("⟦([0-9]+)⟧")


def floats(value: Any) -> Any:
    """Numbers, live or not, as a float or an array of floats. What is masked becomes NaN."""
    example = specimen(value) if is_live(value) else example_of(value)
    if np.asarray(example).dtype.kind not in "biufc":
        raise Unfollowable("it is given something other than numbers")
    if isinstance(example, np.ma.MaskedArray):
        return unmasked(value)
    if np.iscomplexobj(example):
        return floats(call(np.real, value))
    if np.ndim(example) == 0:
        return value if isinstance(example, float) else call(float, value)
    return value if type(example) is np.ndarray and example.dtype == float else call(np.array, value, float)


def example_of(value: Any) -> Any:
    """The value at the starting state, or at one where the current branch is taken."""
    if type(value) is dict:
        return {key: example_of(item) for key, item in value.items()}
    if type(value) in (list, tuple) and holds_live(value):
        return type(value)(map(example_of, value))
    return start_value(value)


def rank(value: Any) -> int:
    if type(value) in (list, tuple) and holds_live(value):
        return 1 + rank(value[0])
    return int(np.ndim(specimen(value)))


def shape_of(value: Any) -> tuple[Any, ...]:
    """Only the lengths that do follow a control are live."""
    if not is_live(value):
        return tuple(np.shape(example_of(value)))
    shape = (value if isinstance(example_of(value), np.ndarray) else call(np.array, value)).shape
    return tuple(shape[axis] for axis in range(rank(value)))


def is_varying_in_length(value: Any) -> bool:
    return is_live(value) and rank(value) > 0 and holds_live(shape_of(value))


def channels(color: Any) -> Color:
    """The red, green, blue and alpha of one colour or of several."""
    example = example_of(color)
    is_numeric = np.ndim(example) in (1, 2) and np.asarray(example).dtype.kind in "iuf"
    if holds_live(color) and np.asarray(example).dtype.kind == "U":
        color = color if rank(color) == 0 else call(np.array, color)
        if names := [name for name in possible_texts(color) if is_color_like(name)]:
            return from_table(to_rgba_array(names), sum(index * (color == name) for index, name in enumerate(names)))
    if not (is_numeric and holds_live(color)):
        color = call(to_rgba if is_color_like(example) else to_rgba_array, color)
    color = color if rank(color) == 1 else floats(color)
    count = np.shape(example_of(color))[-1]
    red, green, blue, *alpha = (color[i] if rank(color) == 1 else color[:, i] for i in range(count))
    return red, green, blue, alpha[0] if alpha else 1.0


def from_table(table: np.ndarray[Any, Any], rows: Any) -> Color:
    red, green, blue, alpha = (call(np.take, each, rows) if np.ptp(each) else float(each[0]) for each in table.T)
    return red, green, blue, alpha


class StandIns:
    def __init__(self) -> None:
        self._values: list[Any] = []
        self._shapes: list[tuple[int, ...]] = []

    def _add(self, value: Any, shape: tuple[int, ...] = ()) -> int:
        self._values.append(value)
        self._shapes.append(shape)
        return len(self._values) - 1

    def array(self, value: Any, least: int = 1) -> Any:
        """For a number or an array as a whole. It has at least `least` items along each axis."""
        if not holds_live(value):
            return value
        value = floats(value)
        shape = tuple(max(length, least) for length in (np.shape(example_of(value)) if rank(value) else ()))
        first = _TAG << _TAG_BITS | self._add(value, shape) << _INDEX_BITS
        return (first + np.arange(np.prod(shape, dtype=int))).view(float).reshape(shape)[()]

    def numbers(self, value: Any) -> Any:
        """For a number, a point, a vector, or a matrix that matplotlib takes apart into its columns."""
        if not holds_live(value):
            return value
        if type(value) in (list, tuple) and len(value) <= 4 and rank(value) == 1:
            return type(value)(map(self.array, value))
        if rank(value) < 2:
            return self.array(value)
        if type(value) in (list, tuple) and rank(value) == 2:  # points, each of which may be a list too
            columns = ([row[column] for row in value] for column in range(len(example_of(value[0]))))
            return np.column_stack(list(map(self.array, columns)))
        value = floats(value)
        count = shape_of(value)[1]
        if rank(value) > 2 or is_live(count):
            raise Unfollowable("the number of its columns follows a control")
        return np.column_stack([self.array(value[:, column]) for column in range(count)])

    def text(self, value: Any) -> Any:
        if not holds_live(value):
            return value
        return f"⟦{self._add(value if isinstance(example_of(value), str) else call(str, value))}⟧"

    def texts(self, values: Any) -> Any:
        """For one text, or for each in a list."""
        if not holds_live(values) or rank(values) == 0:
            return self.text(values)
        if is_varying_in_length(values):
            raise Unfollowable("the number of its labels follows a control")
        return [self.text(value) for value in values]

    def color(self, value: Any) -> Any:
        return self.of_channels(channels(value)) if holds_live(value) else value

    def of_channels(self, color: Color) -> Any:
        parts = np.broadcast_arrays(*map(self.array, color))
        return np.column_stack(parts) if parts[0].ndim else tuple(map(float, parts))

    # Reading them back

    def _decoded(self, numbers: np.ndarray[Any, Any]) -> tuple[Any, Any]:
        """For each item the number of its live value, or -1, and its index in that value."""
        bits = np.ascontiguousarray(numbers, float).ravel().view(np.int64)
        which, index = bits >> _INDEX_BITS & (1 << _NUMBER_BITS) - 1, bits & (1 << _INDEX_BITS) - 1
        return np.where((bits >> _TAG_BITS == _TAG) & (which < len(self._values)), which, -1), index

    def are_in(self, numbers: Any) -> bool:
        return bool(self._values) and bool(np.any(self._decoded(np.ma.getdata(numbers))[0] >= 0))

    def read(self, numbers: Any) -> Any:
        """A number or an array, live if it holds stand-ins. A vector that repeats one live number is that number."""
        if not self.are_in(numbers):
            plain: Any = np.ma.filled(np.ma.array(numbers, float, copy=True), np.nan)
            return plain if plain.ndim else float(plain)
        data = np.asarray(np.ma.getdata(numbers), float)
        which, index = self._decoded(data)
        if np.all(which == which[0]):
            shape = self._shapes[which[0]]
            if not shape or (data.ndim and data.size == np.prod(shape) and np.all(index == np.arange(data.size))):
                whole = simplified(self._values[which[0]])
                return call(np.ravel, whole) if data.ndim == 1 < len(shape) else whole
        if any(np.max(index[which == number]) >= np.prod(self._shapes[number]) for number in set(which[which >= 0])):
            raise Unfollowable("matplotlib computes with its live arguments")
        values = {number: simplified(self._values[number]) for number in np.unique(which[which >= 0])}
        if any(map(is_varying_in_length, values.values())):
            raise Unfollowable("it takes apart an array whose length follows a control")
        if len(values) == 1 and np.all(which >= 0):
            return call(np.take, values[which[0]], index.reshape(data.shape) if data.ndim else int(index[0]))
        items = [
            item if number < 0 else call(np.take, values[number], int(at)) if self._shapes[number] else values[number]
            for item, number, at in zip(data.ravel().tolist(), which, index, strict=True)
        ]
        return call(np.reshape, call(np.array, items), data.shape)

    def read_text(self, text: str) -> Any:
        found = _TEXT.fullmatch(text)
        return simplified(self._values[int(found[1])]) if found and self._values else text

    def read_color(self, color: Any, alpha: Any = None) -> Color:
        """One colour, or several. Those that are all alike are one."""
        table = to_rgba_array(color, alpha)
        table = table if len(table) else np.zeros((1, 4))
        red, green, blue, opacity = (
            self.read(column[0] if np.all(column == column[0]) and not self.is_vector(column) else column)
            for column in table.T
        )
        return red, green, blue, opacity

    def is_vector(self, numbers: Any) -> bool:
        """Whether this is a stand-in for a whole array, which may have just one item at the start."""
        which, index = self._decoded(numbers)
        return bool(which[0] >= 0 and index[0] == 0 and self._shapes[which[0]] == np.shape(numbers))

    def read_any(self, value: Any) -> Any:
        """Whatever one of matplotlib's getters returns."""
        if isinstance(value, str):
            return self.read_text(value)
        if type(value) in (list, tuple):
            items = list(map(self.read_any, value))
            return type(value)(items) if holds_live(items) else value
        if isinstance(value, float | np.ndarray) and np.asarray(value).dtype == float and self.are_in(value):
            if np.ndim(value) == 2 and not self.is_vector(value):
                return call(np.column_stack, [self.read_any(column) for column in np.asarray(value).T])
            found = self.read(value)
            return found if rank(found) == np.ndim(value) else call(np.full, np.shape(value), found)
        return value

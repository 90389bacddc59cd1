"""What the engine needs to know of a plain Python value: its identity, its size, and whether a page can hold it."""

import copyreg
import hashlib
import io
import pickle
import random
import uuid
from collections import deque
from collections.abc import Hashable
from dataclasses import dataclass, replace
from enum import Enum
from re import Match
from types import FunctionType, ModuleType, SimpleNamespace
from typing import Any

import cloudpickle
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

SCALARS = (bool, int, float, str, complex, bytes, type(None), np.generic)
SEQUENCES = (list, tuple, range, deque)
GENERATORS = (np.random.Generator, np.random.RandomState, random.Random)
GLOBAL_GENERATORS = (np.random.mtrand._rand, random._inst)
LARGEST_EXACT = 2**53  # the browser holds integers as doubles
UNPICKLABLE = (pickle.PicklingError, TypeError, AttributeError, ValueError, NotImplementedError, RecursionError)

_MOST_FIELDS = 64
_KINDS = {"b": "b", "i": "i", "u": "i", "f": "f", "U": "s", "c": "c", "V": "o"}
NOTHING = np.zeros((), "V1")  # stands for None in a table


class Unbound(Enum):
    UNBOUND = 0
    UNSET = 1


UNBOUND = Unbound.UNBOUND  # in a variable that has no value
UNSET = Unbound.UNSET  # a function's result before it returns


class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """A class whose `__new__` picks a subclass by its arguments, as `stats.Normal` does, unpickles as the wrong one."""

    def dump(self, obj: Any) -> None:
        self.whole = obj
        super().dump(obj)

    def reducer_override(self, obj: Any) -> Any:
        for index, shared in enumerate(GLOBAL_GENERATORS):
            if obj is shared and obj is not self.whole:  # a copy of a distribution still draws from the global stream
                return _global_generator, (index,)
        kind = type(obj)
        if type(kind.__new__) is FunctionType and kind.__basicsize__ == _Plain.__basicsize__ and not _is_custom(kind):
            return copyreg._reconstructor, (kind, object, None), obj.__getstate__()  # type: ignore[attr-defined]
        return super().reducer_override(obj)


def _global_generator(index: int) -> Any:
    return GLOBAL_GENERATORS[index]


class _Plain:
    pass


def _is_custom(kind: type) -> bool:
    inherited = all(getattr(kind, name) is getattr(object, name) for name in ("__reduce__", "__reduce_ex__"))
    return not inherited or hasattr(kind, "__getnewargs__") or hasattr(kind, "__getnewargs_ex__")


def dumps(value: Any) -> bytes:
    Pickler(buffer := io.BytesIO()).dump(value)
    return buffer.getvalue()


def fresh(value: Any) -> Any:
    """A copy that can be changed freely. Code and matches of patterns are shared, as by `copy.deepcopy`."""
    if isinstance(value, (ModuleType, type, FunctionType, slice, range, *SCALARS)):
        return value
    if type(value) is np.ndarray and value.dtype != object:
        return value.copy("K")
    if is_frame(value):
        return value.copy()
    shared: list[Any] = []

    class Saver(Pickler):
        def reducer_override(self, obj: Any) -> Any:
            if obj is _by_number or not (isinstance(obj, type | FunctionType | ModuleType | Match) or is_frame(obj)):
                return super().reducer_override(obj)
            shared.append(obj.copy() if is_frame(obj) else obj)
            return _by_number, (len(shared) - 1,)

    class Loader(pickle.Unpickler):
        def find_class(self, module: str, name: str) -> Any:
            is_shared = (module, name) == (__name__, _by_number.__name__)
            return shared.__getitem__ if is_shared else super().find_class(module, name)

    Saver(buffer := io.BytesIO()).dump(value)
    return Loader(io.BytesIO(buffer.getvalue())).load()


def can_be_copied(value: Any) -> bool:
    try:
        is_frame(value) or fresh(value)
    except UNPICKLABLE:
        return False
    return True


def _by_number(number: int) -> Any:
    """Stands in a pickle for an object that is passed beside it."""


def identity(value: Any) -> Hashable:
    """Equal only for values that no code can tell apart: 1 is not 1.0, and 0.0 is not -0.0."""
    if type(value) is int or type(value) is str:
        return value
    if type(value) is float:
        return "float", value.hex()
    if isinstance(value, SCALARS):
        return type(value).__name__, repr(value)
    if type(value) is np.ndarray and value.dtype != object:
        content = np.ascontiguousarray(value).reshape(-1).view(np.uint8).data
        return value.dtype.str, value.shape, hashlib.sha256(content).digest()
    if type(value) in (list, tuple) and len(value) < 50:
        return type(value).__name__, *map(identity, value)
    if type(value) is np.poly1d:
        return "poly1d", value.variable, identity(value.coeffs)
    try:
        return hashlib.sha256(dumps(value)).digest()
    except UNPICKLABLE:
        return _Itself(value)


class _Itself:
    """The identity of an object that cannot be pickled."""

    def __init__(self, value: object) -> None:
        self.value = value

    def __hash__(self) -> int:
        return id(self.value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Itself) and other.value is self.value

    def __repr__(self) -> str:
        """It goes into keys of the cache, which another build must not find."""
        return uuid.uuid4().hex


@dataclass(frozen=True)
class Form:
    """The class and the fields of a record: a dictionary, a tuple or a plain object. Calling it makes one."""

    owner: Any
    names: tuple[Any, ...]
    holder: type | None = None  # the class of a list of such records, which is made from a column for each field

    @property
    def single(self) -> "Form":
        return replace(self, holder=None)

    @property
    def is_mutable(self) -> bool:
        return not issubclass(self.owner, tuple)

    @property
    def __name__(self) -> str:
        return str((self.holder or self.owner).__name__)

    def __call__(self, *fields: Any) -> Any:
        if self.holder:
            return self.holder([self.single(*row) for row in zip(*fields, strict=False)])
        if issubclass(self.owner, tuple):
            return tuple.__new__(self.owner, fields)
        if self.owner in (np.matrix, np.poly1d):
            return self.owner(*fields)
        named = dict(zip(self.names, fields, strict=True))
        if self.owner is dict or self.owner.__name__ == "Series":
            return self.owner(named)
        made: Any = self.owner.__new__(self.owner)
        vars(made).update(named)
        return made


def fields_of(value: Any) -> dict[Any, Any]:
    if isinstance(value, tuple):
        return dict(zip(getattr(value, "_fields", range(len(value))), value, strict=True))
    return dict(value) if type(value) is dict or is_frame(value) else dict(vars(value))


def form_of(value: Any) -> Form | None:
    """The value's form, if its fields are all that it is."""
    owner: Any = type(value)
    is_object = owner.__new__ is object.__new__ and owner.__dictoffset__ and not hasattr(owner, "__slots__")
    is_object = is_object and not hasattr(owner, "__getattr__") and owner.__getattribute__ is object.__getattribute__
    is_tuple = owner is tuple or (issubclass(owner, tuple) and hasattr(owner, "_fields") and not owner.__dictoffset__)
    if not (is_tuple or owner is dict or owner is SimpleNamespace or (is_object and not callable(value))):
        return None
    names = tuple(fields_of(value))
    is_named = owner is tuple or all(type(name) is str for name in names)
    return Form(owner, names) if is_named and 0 < len(names) <= _MOST_FIELDS else None


def is_scalar(value: object) -> bool:
    return isinstance(value, SCALARS) or (type(value) is np.ndarray and not value.ndim)


class Display:
    """Something that a block can show. Like a chart, it is kept whole where a control chooses between several.

    Its constructor and its methods take live values as they are.
    """

    takes_output = False  # whether it is a place that output can be sent to, so that code which uses it may show things


def is_display(value: object) -> bool:
    """Whether it is a `Display`, a chart, a figure of matplotlib's, or a part of one."""
    return isinstance(value, Display) or type(value).__module__.startswith(("altair.", "matplotlib."))


def is_frame(value: object) -> bool:
    """A pandas DataFrame or Series."""
    return type(value).__name__ in ("DataFrame", "Series") and type(value).__module__.startswith("pandas")


def column_identity(value: Any) -> Hashable:
    """Equal for arrays, lists and plainly numbered Series of the same numbers. None for anything else."""
    if is_frame(value) and not np.array_equal(value.index, np.arange(len(value))):
        return None
    is_column = isinstance(value, np.ndarray) or is_frame(value)
    is_column |= type(value) in (list, tuple) and all(isinstance(item, int | float | np.number) for item in value)
    if not is_column or (numbers := np.asarray(value)).ndim != 1 or numbers.dtype.kind not in "iuf":
        return None
    return identity(numbers.astype(float))


def is_series(value: object) -> bool:
    return (
        type(value).__module__.startswith("pandas")
        and hasattr(type(value), "to_numpy")
        and getattr(value, "ndim", 0) == 1
    )


def portable(value: Any) -> Array | None:
    """The value as an array of booleans, numbers or strings, or None if a page cannot hold it."""
    if isinstance(value, GENERATORS):
        return _generator_state(value)
    if is_series(value):
        value = value.to_numpy()
    if type(value) is np.ndarray and value.dtype == object:
        value = value.tolist()
    if isinstance(value, SEQUENCES):
        if (kinds := set(map(type, value))) <= {float, np.float64} or kinds == {str}:
            return np.array(value, str if str in kinds else float)
        if kinds <= {bool, np.bool_} or kinds <= {int, np.int64}:
            return np.array(value) if max(int(max(value)), -int(min(value))) < LARGEST_EXACT else None
        items = [portable(item) for item in value]
        forms = {None if item is None else (kind_of(item) == "s", kind_of(item) == "b", item.shape) for item in items}
        return np.array(items) if len(forms) <= 1 and None not in forms else None
    if type(value) not in (bool, int, float, complex, str, np.ndarray) and not isinstance(value, np.generic):
        return None
    array = np.asarray(value)
    if array.dtype.kind not in "biufUc" or array.dtype in (np.longdouble, np.clongdouble):
        return None
    if array.dtype.kind in "iu" and array.size and max(int(array.max()), -int(array.min())) >= LARGEST_EXACT:
        return None
    return array


def _generator_state(generator: Any) -> Array | None:
    """As templates/js/model/random.js lays it out: three slots for a draw, two for a spare one, and the state."""
    if type(generator) is random.Random:
        _, (*key, position), spare = generator.getstate()
        return np.array([0, 0, 0, spare is not None, spare or 0, position, *key], float)
    if type(generator) is np.random.RandomState:
        state = generator.get_state(legacy=False)
        if state["bit_generator"] == "MT19937":
            twister = state["state"]
            return np.array([0, 0, 0, state["has_gauss"], state["gauss"], twister["pos"], *twister["key"]], float)
    if type(generator) is np.random.Generator and type(generator.bit_generator) is np.random.PCG64:
        found: Any = generator.bit_generator.state
        limbs = [(found["state"][name] >> shift) % 2**32 for name in ("state", "inc") for shift in (0, 32, 64, 96)]
        return np.array([0, 0, 0, found["has_uint32"], found["uinteger"], *limbs], float)
    return None


def kind_of(array: Array) -> str:
    """ "b", "i", "f", "c" or "s": boolean, integer, float, complex or string."""
    return _KINDS[array.dtype.kind]


def stored(value: Any) -> Array | None:
    """The value as the page stores it: in 64 bits, with a complex number's parts along a new last axis."""
    if type(value) in (bool, float, np.bool_, np.float64):  # as most entries of tables are
        return np.asarray(value)
    array = portable(value)
    if array is None or kind_of(array) == "s":
        return array
    if kind_of(array) == "c":
        return np.stack([array.real, array.imag], axis=-1).astype(float, copy=False)
    return array.astype({"b": np.bool_, "i": np.int64, "f": np.float64}[kind_of(array)], copy=False)


def weight(value: Any, depth: int = 3) -> int:
    """Roughly how many numbers a value holds."""
    if isinstance(value, SCALARS):
        return 1
    if hasattr(type(value), "size") and isinstance(size := value.size, int | np.integer):
        return max(int(size), 1)
    if depth == 0:
        return 1
    if isinstance(value, list | tuple):
        if len(value) > 20:
            return len(value) * weight(value[0], depth - 1)
        return 1 + sum(weight(item, depth - 1) for item in value)
    parts = value if isinstance(value, dict) else getattr(value, "__dict__", {})
    return 1 + sum(weight(part, depth - 1) for part in parts.values())


def differing(first: Array, second: Array, tolerance: float) -> Array:
    """Which elements differ by more than the tolerance, taken relative to the largest number in `first`."""
    if not {"f", "c"} & {kind_of(first), kind_of(second)}:
        return np.asarray(first != second)
    first, second = first + 0.0, second + 0.0
    scale = np.abs(first[np.isfinite(first)]).max(initial=0)
    return ~np.isclose(first, second, tolerance, max(scale * tolerance, 1e-13), equal_nan=True)


def close(first: Array, second: Array, tolerance: float = 1e-9) -> bool:
    if first.size == second.size == 0:
        return True
    if first.shape != second.shape or (kind_of(first) == "s") != (kind_of(second) == "s"):
        return False
    return bool((first == second).all()) or not differing(first, second, tolerance).any()

"""What the engine needs to know of a plain Python value: its identity, its size, and whether a page can hold it."""

import copy
import hashlib
from collections.abc import Hashable
from types import ModuleType
from typing import Any

import cloudpickle
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

SCALARS = (bool, int, float, str, complex, bytes, type(None), np.generic)
LARGEST_EXACT = 2**53  # the browser holds integers as doubles

_KINDS = {"b": "b", "i": "i", "u": "i", "f": "f", "U": "s"}


def identity(value: Any) -> Hashable:
    """Equal only for values that no code can tell apart: 1 is not 1.0, and 0.0 is not -0.0."""
    if type(value) is int or type(value) is str:
        return value
    if type(value) is float:
        return "float", value.hex()
    if isinstance(value, SCALARS):
        return type(value).__name__, repr(value)
    if type(value) is np.ndarray and value.dtype != object:
        return (
            value.dtype.str,
            value.shape,
            hashlib.sha256(np.ascontiguousarray(value).reshape(-1).view(np.uint8).data).digest(),
        )
    if type(value) in (list, tuple) and len(value) < 50:
        return type(value).__name__, *map(identity, value)
    try:
        return hashlib.sha256(cloudpickle.dumps(value)).digest()
    except Exception:  # an object that cannot be pickled equals only itself
        return _Itself(value)


class _Itself:
    def __init__(self, value: object) -> None:
        self.value = value

    def __hash__(self) -> int:
        return id(self.value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Itself) and other.value is self.value


def fresh(value: Any) -> Any:
    """A copy that can be changed freely."""
    if isinstance(value, (ModuleType, *SCALARS)):
        return value
    return value.copy("K") if type(value) is np.ndarray and value.dtype != object else copy.deepcopy(value)


def is_scalar(value: object) -> bool:
    return isinstance(value, SCALARS) or (type(value) is np.ndarray and not value.ndim)


def is_series(value: object) -> bool:
    return type(value).__module__.startswith("pandas") and getattr(value, "ndim", None) == 1


def portable(value: Any) -> Array | None:
    """The value as an array of booleans, integers, floats or strings, or None if a page cannot hold it."""
    if is_series(value):
        value = value.to_numpy()
    if type(value) is np.ndarray and value.dtype == object:
        value = value.tolist()
    if type(value) in (list, tuple, range):
        items = [portable(item) for item in value]
        forms = {None if item is None else (kind_of(item), item.shape) for item in items}
        return np.array(items) if len(forms) <= 1 and None not in forms else None
    if type(value) not in (bool, int, float, str, np.ndarray) and not isinstance(value, np.generic):
        return None
    array = np.asarray(value)
    if array.dtype.kind not in _KINDS or (array.dtype.kind == "f" and array.itemsize > 8):
        return None
    if array.dtype.kind in "iu" and array.size and max(int(array.max()), -int(array.min())) >= LARGEST_EXACT:
        return None
    return array


def kind_of(array: Array) -> str:
    """The browser's four types: "b", "i", "f" or "s"."""
    return _KINDS[array.dtype.kind]


def weight(value: Any, depth: int = 3) -> int:
    """Roughly how many numbers a value holds."""
    if isinstance(value, SCALARS):
        return 1
    if hasattr(type(value), "size") and isinstance(size := value.size, int):
        return max(size, 1)
    if depth == 0:
        return 1
    if isinstance(value, list | tuple):
        if len(value) > 20:
            return len(value) * weight(value[0], depth - 1)
        return 1 + sum(weight(item, depth - 1) for item in value)
    parts = value if isinstance(value, dict) else getattr(value, "__dict__", {})
    return 1 + sum(weight(part, depth - 1) for part in parts.values())


def close(first: Array, second: Array, tolerance: float = 1e-9) -> bool:
    """Whether two arrays agree up to floating-point rounding, taken relative to the largest number in them."""
    if first.shape != second.shape or (first.size and (kind_of(first) == "s") != (kind_of(second) == "s")):
        return False
    if first.size == 0 or "f" not in (kind_of(first), kind_of(second)):
        return first.size == 0 or bool((first == second).all())
    if (first == second).all():
        return True
    first, second = first.astype(float), second.astype(float)
    scale = np.abs(first[np.isfinite(first)]).max(initial=0)
    return bool(np.isclose(first, second, tolerance, max(scale * tolerance, 1e-13), equal_nan=True).all())

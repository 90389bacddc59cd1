"""The one detector of side effects: save an object's contents, see whether they have changed, and put them back."""

import pickle
import random
from collections import deque
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from operator import is_
from types import CellType, FunctionType, MemberDescriptorType
from typing import Any

import numpy as np

from ..values import GENERATORS, UNBOUND, UNPICKLABLE, dumps, is_frame


class Namespace:
    """The globals of a chapter or a module."""

    def __init__(self, names: dict[str, Any]) -> None:
        self.__dict__ = names


@dataclass(frozen=True, eq=False)
class Foreign:
    """A library's object, whose insides are watched as a whole."""

    item: Any


@dataclass(frozen=True, eq=False)
class Place:
    """Where one value is kept: a cell, an attribute, or an item of a list or dictionary."""

    owner: Any
    key: Any = None

    def get(self) -> Any:
        return parts_of(self.owner).get(self.key, UNBOUND)

    def set(self, value: Any) -> None:
        owner, key = self.owner, self.key
        if value is UNBOUND and self.get() is UNBOUND:
            return None
        if type(owner) is CellType:
            key = "cell_contents"
        elif isinstance(owner, list | dict):
            return owner.__delitem__(key) if value is UNBOUND else owner.__setitem__(key, value)
        base = type if isinstance(owner, type) else object  # a frozen dataclass forbids the usual way
        return base.__delattr__(owner, key) if value is UNBOUND else base.__setattr__(owner, key, value)


def has_parts(item: Any) -> bool:
    """Whether the item's contents are separate places."""
    return not isinstance(item, (np.ndarray, set, deque, bytearray, Foreign, *GENERATORS)) and not is_frame(item)


def parts_of(item: Any) -> dict[Any, Any]:
    if type(item) is CellType:
        try:
            return {None: item.cell_contents}
        except ValueError:
            return {}
    if isinstance(item, list | dict):
        return dict(item) if isinstance(item, dict) else dict(enumerate(item))
    parts = dict(getattr(item, "__dict__", {})) if type(item).__dictoffset__ else {}
    if isinstance(item, type | FunctionType):
        return {name: value for name, value in parts.items() if name != "__slotnames__"}  # pickle's own note
    for name in _slots(type(item)):  # type: ignore[arg-type]
        if (value := getattr(item, name, UNBOUND)) is not UNBOUND:
            parts[name] = value
    return parts


@lru_cache(maxsize=256)
def _slots(owner: type) -> list[str]:
    members = [vars(base).items() for base in owner.__mro__] if hasattr(owner, "__slots__") else []
    return [name for name, member in chain(*members) if type(member) is MemberDescriptorType]


def generator_state(generator: Any) -> Any:
    if isinstance(generator, np.random.Generator):
        # Spawning changes only the count of children.
        return generator.bit_generator.state, getattr(generator.bit_generator.seed_seq, "n_children_spawned", 0)
    return generator.getstate() if isinstance(generator, random.Random) else generator.get_state(legacy=False)


def set_generator_state(generator: Any, state: Any) -> None:
    if isinstance(generator, np.random.Generator):
        generator.bit_generator.state = state[0]
    else:
        (generator.setstate if isinstance(generator, random.Random) else generator.set_state)(state)


class Saved:
    """An object's contents at one moment."""

    __slots__ = ("_is_in_parts", "contents", "item")

    def __init__(self, item: Any) -> None:
        is_row = type(item) is dict  # of which a file can give a great many
        self.item, self.contents = item, item.copy() if is_row else _contents(item)
        self._is_in_parts = is_row or (has_parts(item) and not isinstance(item, list))

    def changed(self) -> bool:
        item, before = self.item, self.contents
        if self._is_in_parts:  # as most are: variables and handles
            now = item if type(item) is dict else parts_of(item)
            return list(now) != list(before) or not all(map(is_, now.values(), before.values()))
        if is_frame(item):
            return not item.equals(before)
        if isinstance(item, np.ndarray):
            is_numeric = item.dtype != object and item.shape == before.shape
            return item.tobytes() != before.tobytes() if is_numeric else not _same_objects(item.flat, before.flat)
        now = _contents(item)
        if isinstance(item, np.random.Generator | np.random.RandomState):
            return not _same_state(now, before)
        return not _same_objects(now, before) if type(before) is list else bool(now != before)

    def part(self, key: Any) -> Any:
        return self.contents[key] if type(self.contents) is list else self.contents.get(key, UNBOUND)

    def changed_places(self) -> list[Place] | None:
        """None if the item has changed as a whole."""
        if not has_parts(self.item):
            return None
        now, before = (
            parts_of(self.item),
            dict(enumerate(self.contents)) if type(self.contents) is list else self.contents,
        )
        if list(now) != list(before) and not isinstance(self.item, CellType | Namespace | type | FunctionType):
            return None
        return [Place(self.item, key) for key in now | before if now.get(key, UNBOUND) is not before.get(key, UNBOUND)]

    def restore(self) -> None:
        item, before = self.item, self.contents
        if not self.changed():
            return
        if isinstance(item, np.ndarray):
            item[...] = before
        elif is_frame(item):
            vars(item).update(vars(before.copy()))
        elif isinstance(item, GENERATORS):
            set_generator_state(item, before)
        elif isinstance(item, Foreign):
            if hasattr(item.item, "__dict__"):
                item.item.__dict__ = vars(pickle.loads(before))
        elif isinstance(item, dict | set):
            item.clear()
            update: Any = dict.update if isinstance(item, dict) else set.update  # a Counter's own would add
            update(item, before)
        elif isinstance(item, list | deque | bytearray):
            item.clear()
            item.extend(before)
        else:
            now = parts_of(item)
            for key in [key for key in now | before if now.get(key, UNBOUND) is not before.get(key, UNBOUND)]:
                Place(item, key).set(before.get(key, UNBOUND))


def _contents(item: Any) -> Any:
    if isinstance(item, np.ndarray | set | bytearray) or is_frame(item):
        return item.copy()
    if isinstance(item, GENERATORS):
        return generator_state(item)
    if isinstance(item, Foreign):
        try:
            return dumps(item.item)
        except UNPICKLABLE:  # such as an open file
            return None
    return list(item) if isinstance(item, list | deque) else parts_of(item)


def _same_state(first: Any, second: Any) -> bool:
    if isinstance(first, dict | tuple):
        return all(map(_same_state, *(side.values() if isinstance(side, dict) else side for side in (first, second))))
    return bool(first.tobytes() == second.tobytes() if isinstance(first, np.ndarray) else first == second)


def _same_objects(first: Any, second: Any) -> bool:
    return len(first) == len(second) and all(map(is_, first, second))

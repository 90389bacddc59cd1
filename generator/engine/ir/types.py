"""Static types: all that is known of a value whatever the positions of the controls."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import numpy as np

from ..values import GENERATORS, SEQUENCES, Form, identity, is_series, kind_of, portable

Shape = tuple[int | None, ...]  # None for a length that varies

NONE, OPAQUE = "o", "?"  # two more kinds: Python's None, and whatever a page cannot hold

_EXAMPLES: dict[str, Any] = {"b": True, "i": 1, "f": 1.0, "c": 1j, "s": "a", NONE: None}
_SCALAR_KINDS = {bool: "b", float: "f", complex: "c", str: "s", type(None): NONE}


class Builtin:
    """Stands, among a type's `classes`, for Python's own scalars. `np.ndarray` stands for numpy's as well."""


@dataclass(frozen=True)
class Type:
    kinds: frozenset[str]  # of its elements; several if they vary, and none for an empty list or a value never reached
    shape: Shape = ()
    classes: frozenset[type] = frozenset([np.ndarray])
    item: "Type | None" = None  # of a list or tuple
    optional_axes: int = 0  # leading axes that are absent at some positions
    blurred: bool = False  # it has several kinds, and the page holds it as the widest without knowing which it is
    narrow: bool = False  # it has fewer than 64 bits, so it rounds or wraps where the page would not
    labels: Hashable = None  # of a pandas Series: equal only for equal indexes
    form: Form | None = None  # of a record or a list of them, which the page holds only as its...
    fields: tuple["Type", ...] = ()

    @classmethod
    def of_record(cls, form: Form, fields: Iterable["Type"]) -> "Type":
        return cls(frozenset(OPAQUE), (), frozenset([form.holder or form.owner]), form=form, fields=tuple(fields))

    @classmethod
    def of(cls, value: Any) -> "Type":
        if type(value) in _SCALAR_KINDS:
            return cls(frozenset(_SCALAR_KINDS[type(value)]), (), frozenset([Builtin]))
        array = portable(value)
        if array is None:
            return cls(frozenset(OPAQUE), (), frozenset([type(value)]))
        if isinstance(value, SEQUENCES):
            samples = {type(item): item for item in value}.values() if array.ndim == 1 else value
            return sequence_of(type(value), [cls.of(item) for item in samples], len(value))
        is_numpy = isinstance(value, np.ndarray | np.generic)
        return cls(
            frozenset(kind_of(array)),
            array.shape,
            frozenset([np.ndarray if is_numpy else Builtin if type(value) is int else type(value)]),
            narrow=array.dtype.kind in "iufc" and array.dtype not in (np.int64, np.float64, np.complex128),
            labels=labels_of(value) if is_series(value) else None,
        )

    @property
    def is_portable(self) -> bool:
        return OPAQUE not in self.kinds

    @property
    def is_fixed(self) -> bool:
        """Whether the shape never changes."""
        return None not in self.shape and not self.optional_axes

    @property
    def is_series(self) -> bool:
        return any(owner.__module__.startswith("pandas") for owner in self.classes)

    def is_a(self, *classes: type) -> bool:
        return bool(self.classes) and all(issubclass(owner, classes) for owner in self.classes)

    @property
    def stored(self) -> "Type":
        """The type of the array that stands for the value in the page."""
        if "c" in self.kinds:
            return Type(frozenset("f") | self.kinds & {NONE}, (*self.shape, 2), optional_axes=self.optional_axes)
        return Type(self.kinds, self.shape, optional_axes=self.optional_axes, blurred=self.blurred)

    def join(self, other: "Type") -> "Type":
        """The type of a value that has either this type or the other."""
        if self == other or not other.classes:
            return self
        if not self.classes:
            return other
        if form := self.form or other.form:
            return self._joined_by_field(other, form)
        kinds, classes = self.kinds | other.kinds, self.classes | other.classes
        # None has no shape, and an empty list has none beyond its length.
        sides = [side for side in (self, other) if side.kinds != {NONE}] or [self, other]
        rank = max(len(side.shape) for side in sides)
        full = next(side.shape for side in sides if len(side.shape) == rank)
        shapes = [side.shape if side.kinds else side.shape + full[len(side.shape) :] for side in sides]
        padded = [(1,) * (rank - len(shape)) + shape for shape in shapes]
        absent = max(rank - len(shape) + side.optional_axes for shape, side in zip(shapes, sides, strict=True))
        items = [side.item for side in sides if side.item]
        mixes_generators = len(classes - {Builtin}) > 1 and any(issubclass(owner, GENERATORS) for owner in classes)
        return Type(
            frozenset(OPAQUE) if OPAQUE in kinds or mixes_generators or {"c", "s"} <= kinds else kinds,
            tuple(lengths[0] if len(set(lengths)) == 1 else None for lengths in zip(*padded, strict=True)),
            classes,
            _held_together(join(items)) if items else None,
            absent,
            self.blurred or other.blurred or ("c" in kinds and len(kinds - {NONE}) > 1),
            self.narrow or other.narrow,
            self.labels if self.labels == other.labels else None,
        )

    def _joined_by_field(self, other: "Type", form: Form) -> "Type":
        def fields(side: Type) -> list[Type]:
            is_empty = not side.kinds and side.classes == {form.holder}
            return [replace(side, classes=frozenset([list]))] * len(form.names) if is_empty else list(side.fields)

        joined = list(map(Type.join, fields(self), fields(other)))
        if joined and {self.form, other.form} <= {form, None} and all(field.is_portable for field in joined):
            return Type.of_record(form, joined)
        return Type(frozenset(OPAQUE), (), self.classes | other.classes)

    def admits(self, other: "Type") -> bool:
        """Whether a value of the other type is stored as this type says."""
        joined = self.join(other)
        return (joined.kinds, joined.shape, joined.optional_axes) == (self.kinds, self.shape, self.optional_axes)

    def specimens(self) -> Iterator[Any]:
        """A value of each class and kind, for questions such as `isinstance` that depend on nothing else."""
        if self.form:
            yield self.form(*(next(field.specimens()) for field in self.fields))
            return
        shape = tuple(2 if length is None else min(length, 2) for length in self.shape)
        for owner in sorted(self.classes, key=str):
            make: Any = owner
            if issubclass(owner, GENERATORS):
                yield np.random.default_rng(0) if owner is np.random.Generator else make(0)
            elif owner is range:
                yield range(2)
            elif issubclass(owner, SEQUENCES):
                for items in [[item] * shape[0] for item in self.item.specimens()] if self.item else [[]]:
                    yield make(items) if owner in SEQUENCES else tuple.__new__(make, items)
            elif owner is Builtin:
                yield from (_EXAMPLES[kind] for kind in sorted(self.kinds - {OPAQUE}))
            elif self.is_portable:
                for kind in sorted(self.kinds - {NONE}):
                    for absent in range(self.optional_axes + 1):
                        array = np.full(shape[absent:], _EXAMPLES[kind])[()]
                        yield array if owner is np.ndarray else owner(array)  # type: ignore[call-arg]

    def __str__(self) -> str:
        names = {"b": "bool", "i": "int", "f": "float", "c": "complex", "s": "str", NONE: "None"}
        if not self.is_portable or self.is_a(*GENERATORS):
            return "|".join(sorted(owner.__name__ for owner in self.classes))
        kinds = "|".join(name for kind, name in names.items() if kind in self.kinds) or "nothing"
        lengths = ", ".join("?" if length is None else str(length) for length in self.shape)
        return f"{kinds}[{lengths}]" if self.shape else kinds


NEVER = Type(frozenset(), (), frozenset())


def labels_of(rows: Any) -> Hashable:
    """Of a Series or a DataFrame."""
    index = getattr(rows, "index", rows)
    is_counted = type(index).__name__ == "RangeIndex" and (index.start, index.step) == (0, 1)
    return ("counted", len(index)) if is_counted else identity(index)


def join(types: Iterable[Type]) -> Type:
    return reduce(Type.join, types, NEVER)


def widest(kinds: Iterable[str]) -> str:
    """The kind that numpy gives an array of them all."""
    return max(kinds, key="obifcs?".index, default="f")


def _held_together(item: Type) -> Type:
    """The items of a list are stored as one array, which forgets which of them were whole numbers."""
    return replace(item, blurred=True) if len(item.kinds) > 1 else item


def sequence_of(owner: type, items: Iterable[Type], length: int | None) -> Type:
    items = list(items)
    if not items:
        return Type(frozenset(), (length,), frozenset([owner]))
    item = _held_together(join(items))
    if not item.is_portable or item.optional_axes or NONE in item.kinds or ("s" in item.kinds and len(item.kinds) > 1):
        return Type(frozenset(OPAQUE), (), frozenset([owner]))
    # The array is as wide as its widest item, so at least as wide as the narrowest kind of any.
    least = widest(min(each.kinds, key="bifcs".index, default="b") for each in items)
    kinds = frozenset(kind for kind in item.kinds if widest([kind, least]) == kind)
    blurred = len(kinds) > 1 and any(each.blurred for each in items)
    return Type(kinds, (length, *item.shape), frozenset([owner]), item, blurred=blurred, narrow=item.narrow)

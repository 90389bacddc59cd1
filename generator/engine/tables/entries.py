"""Running a frozen call on rows of arguments. This is all that a worker does."""

import decimal
import dis
import io
import math
import sys
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, redirect_stdout
from dataclasses import dataclass
from enum import Enum
from functools import lru_cache
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from ... import reads
from .. import python
from ..errors import Failure
from ..ops.batching import batched
from ..values import GENERATORS, GLOBAL_GENERATORS, SCALARS, UNPICKLABLE, can_be_copied, fresh
from .effects import Foreign, Place, Saved, generator_state, set_generator_state
from .frozen import Frozen, Invocation
from .global_state import UNTOUCHED, ambient, drawn_from, hidden_state, set_ambient

Row = tuple[Any, ...]


@dataclass(frozen=True)
class Task:
    frozen: Frozen
    probe: bool = False  # whether to find out what the call changes
    elementwise: bool = False
    loop_steps: float = math.inf
    array_size: float = math.inf


class Stream(Enum):
    """Among what a call changes, this stands for the text that it prints."""

    STDOUT = "stdout"


class Effects(NamedTuple):
    changed: frozenset[tuple[int, Any]]  # an index into the watched objects, and a key if only one place has changed
    drawn_from: frozenset[int]  # the global generators
    aliased: frozenset[tuple[int, int]]  # an output, and a watched object or other output that it may share memory with
    printed: bool


class TableEntry(NamedTuple):
    value: Any  # the result; or if the call has effects, the result and then each thing that it changes
    effects: Effects | None = None  # known only after a probe


def run_rows(task: Task, rows: Sequence[Row]) -> tuple[list[TableEntry | Failure], reads.Reads]:
    """An entry for each row, and the files that were read."""
    with reads.watching() as paths, ambient(UNTOUCHED), redirect_stdout(io.StringIO()), np.errstate(all="ignore"):
        for name in {name for code in task.frozen.code for name in _imports(code)}:
            reads.note_import(name, sys.path)  # no finder hears of a module that is loaded already
        if hidden_state.get().clock:
            reads.note_unrepeatable()
        return _vectorised(task, rows) or [_run(task, row) for row in rows], paths


@lru_cache(maxsize=1024)
def _imports(code: CodeType) -> list[str]:
    names = [step.argval.partition(".")[0] for step in dis.get_instructions(code) if step.opname == "IMPORT_NAME"]
    return names + [name for inner in code.co_consts if isinstance(inner, CodeType) for name in _imports(inner)]


def _run(task: Task, row: Row) -> TableEntry | Failure:
    try:
        call = task.frozen.thaw(row)
    except UNPICKLABLE:
        if all(map(can_be_copied, row)):
            raise
        what = "this call is given an object that cannot be copied at some positions of the controls"
        return Failure(what, "make and use that object inside one function", (), is_effect=True)
    # A library may fill caches in its objects, and at only some positions, so those are watched in probes alone.
    own, watched = (list, dict, set, deque, *call.classes), [i.item if type(i) is Foreign else i for i in call.watched]
    saved = {
        index: Saved(item)
        for index, item in enumerate(call.watched)
        if task.probe or type(item) is not Foreign or isinstance(item.item, own)
    }
    is_draw = any(isinstance(item, GENERATORS) for item in (getattr(call.function, "__self__", None), *call.args[:1]))
    size = call.kwargs.get("size") if is_draw else None
    try:
        if size is not None and np.prod(size, dtype=float) > task.array_size:
            return _too_large(task, float(np.prod(size, dtype=float)))
        with redirect_stdout(printed := io.StringIO()):
            result = _called(task, call)
    except (Exception, SystemExit) as error:  # the author's, reported if anything shown needs the value
        set_ambient(UNTOUCHED)
        return Failure.of(error)
    value = (result, *(_current(item, printed) for item in call.kept)) if call.kept else result
    if drawn := drawn_from(UNTOUCHED):
        set_ambient(UNTOUCHED)
    if isinstance(result, np.ndarray) and result.size > task.array_size:
        return _too_large(task, result.size)
    changed = {(index, key) for index, before in saved.items() if before.changed() for key in _changed_keys(before)}
    if task.probe:
        outputs = value if call.kept else [result]
        others = [*watched, *outputs]
        aliased = [
            (i, j) for i, output in enumerate(outputs) for j in _sharing(output, others) if j != len(watched) + i
        ]
        return TableEntry(value, Effects(frozenset(changed), frozenset(drawn), frozenset(aliased), printed.tell() > 0))
    expected = {(id(item.owner), item.key) if type(item) is Place else (id(item), None) for item in call.kept}
    if set(drawn) - set(call.shared) or any((id(watched[i]), key) not in expected for i, key in changed):
        what = "this call changes something outside itself at only some positions of the controls"
        return Failure(what, "return the new value instead", (), is_effect=True)
    return TableEntry(value)


def _too_large(task: Task, size: float) -> Failure:
    what = f"this array has {size:,.0f} elements, over the limit of {task.array_size:,}"
    return Failure(what, "make it smaller, or raise `array_size` under [limits] in site.toml", ())


def _called(task: Task, call: Invocation) -> Any:
    for index, generator in call.shared.items():
        set_generator_state(GLOBAL_GENERATORS[index], generator_state(generator))
    with ExitStack() as stack:
        stack.enter_context(python.steps_limited(task.loop_steps))
        if call.settings:
            stack.enter_context(decimal.localcontext(call.settings[0]))
            stack.enter_context(np.printoptions(**call.settings[1]))
        reads.given_to(call.function, call.args, call.kwargs)
        return call.function(*call.args, **call.kwargs)


def _changed_keys(saved: Saved) -> list[Any]:
    """Variables and the attributes of classes and functions are kept one by one, and any other object whole."""
    if isinstance(saved.item, ModuleType | type | FunctionType):
        return [place.key for place in saved.changed_places() or ()]
    return [None]


def _current(item: Any, printed: io.StringIO) -> Any:
    if item is Stream.STDOUT:
        return printed.getvalue()
    if type(item) is Place:
        return item.get()
    return fresh(item) if any(item is shared for shared in GLOBAL_GENERATORS) else item


def _sharing(result: Any, others: Sequence[Any]) -> Iterator[int]:
    """The indices of the others that the result holds, or may share memory with. Both can be many."""
    objects, arrays = set[int](), defaultdict[int, list[Any]](list)
    for part in _parts(result):
        if isinstance(part, np.ndarray):
            arrays[_allocation(part)].append(part)
        elif not isinstance(part, (tuple, *SCALARS)):
            objects.add(id(part))
    for index, other in enumerate(others):
        near = arrays.get(_allocation(other), ()) if isinstance(other, np.ndarray) else ()
        if id(other) in objects or any(np.may_share_memory(array, other) for array in near):
            yield index


def _parts(item: Any, depth: int = 2) -> Iterator[Any]:
    yield item
    if depth and isinstance(item, dict | list | tuple):
        for member in item.values() if isinstance(item, dict) else item:
            yield from _parts(member, depth - 1)


def _allocation(array: Any) -> int:
    """The id of the array that owns the memory; 0 for all memory that numpy does not own."""
    while (base := array.obj if type(array) is memoryview else getattr(array, "base", None)) is not None:
        array = base
    return id(array) if isinstance(array, np.ndarray) else 0


def _vectorised(task: Task, rows: Sequence[Row]) -> list[TableEntry | Failure] | None:
    if not task.elementwise or task.probe or len(rows) < 3:
        return None

    def run(*row: Any) -> Any:
        return _called(task, task.frozen.thaw(row))

    return [TableEntry(value) for value in batched(run, run, list(zip(*rows, strict=True)), scalars_only=True) or ()]

"""Running a frozen call on rows of arguments. This is all that a worker does."""

import dis
import io
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass
from functools import lru_cache
from types import CodeType
from typing import Any, NamedTuple

import numpy as np

from ... import reads
from ..batching import stacked, unstacked
from ..failures import Failure
from ..values import identity
from .ambient import UNTOUCHED, ambient, ambient_differs, get_ambient, hidden_state, set_ambient
from .frozen import Frozen, Place

AMBIENT = -1  # stands for the shared random state among the indices of an invocation's state

Row = tuple[Any, ...]


@dataclass(frozen=True)
class Task:
    frozen: Frozen
    keep: tuple[int, ...] = ()  # which of the invocation's state to return after the result
    watch: tuple[int, ...] = ()  # which of it must not change
    probe: bool = False  # whether to find out which of it changes
    elementwise: bool = False


class Entry(NamedTuple):
    value: Any
    changed: frozenset[int] | None = None  # known only after a probe


def run_rows(task: Task, rows: Sequence[Row]) -> tuple[list[Entry | Failure], reads.Reads]:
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


def _run(task: Task, row: Row) -> Entry | Failure:
    try:
        call = task.frozen.thaw(row)
        if call.ambient is not None:
            set_ambient(call.ambient)
        watched = range(len(call.state)) if task.probe else task.watch
        before = {index: identity(_current(call.state[index])) for index in watched}
        reads.given_to(call.function, call.args, call.kwargs)
        value = call.function(*call.args, **call.kwargs)
        drew = ambient_differs(UNTOUCHED)
        if task.keep:
            value = (
                value,
                *(get_ambient() if index == AMBIENT else _current(call.state[index]) for index in task.keep),
            )
    except (Exception, SystemExit) as error:
        set_ambient(UNTOUCHED)
        return Failure.of(error)
    if drew:
        set_ambient(UNTOUCHED)
    changed = {index for index, known in before.items() if identity(_current(call.state[index])) != known}
    if task.probe:
        return Entry(value, frozenset(changed | ({AMBIENT} if drew else set())))
    if drew and call.ambient is None:
        what = "this call uses the shared random state at only some positions of the controls"
        return Failure(what, "give it a generator of its own, with `rng = np.random.default_rng(1)`", ())
    if changed:
        what = f"this call changes a {type(call.state[min(changed)]).__name__} at only some positions of the controls"
        return Failure(what, "return the new value instead", ())
    return Entry(value)


def _current(item: Any) -> Any:
    return item.get() if isinstance(item, Place) else item


def _vectorised(task: Task, rows: Sequence[Row]) -> list[Entry | Failure] | None:
    if not task.elementwise or task.probe or len(rows) < 3:
        return None
    arrays = stacked(list(zip(*rows, strict=True)), scalars_only=True)
    first, whole = _run(task, rows[0]), arrays and _run(task, tuple(arrays))
    if not (isinstance(first, Entry) and isinstance(whole, Entry)):
        return None
    return [Entry(value) for value in unstacked(whole.value, len(rows), first.value) or ()]

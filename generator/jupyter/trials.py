"""Calling handlers in plain Python, and undoing it, to learn what they do."""

import ctypes
import threading
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from math import inf
from types import CellType
from typing import Any

import numpy as np

from .. import mpl
from ..engine import (
    GENERATORS,
    GLOBAL_GENERATORS,
    TIME_FIX,
    Output,
    Printed,
    Refusal,
    Saved,
    ambient,
    drawn_from,
    outputs_apart,
    seeded_ambient,
    tracing,
)
from . import kinds
from .inputs import plan_input
from .items import Rich
from .open_figures import figure_states, figures_restored
from .session import Handler, Session
from .widget import Widget

_FEW_POSITIONS = 16
_MOST_MEMBERS = 1000
_TRIALS_IN_THE_LIMIT = 4


class Stuck(Refusal):
    """One call of a handler has taken too long."""

    def __init__(self, *_: Any) -> None:
        super().__init__("this handler takes too long, or never ends", TIME_FIX)


@dataclass(frozen=True)
class _Result:
    variables: list[Any]
    settings: list[Any]  # of all widgets
    shown: list[Any]


class _Trial:
    def __init__(self, session: Session, handlers: Sequence[Handler]) -> None:
        self.session, self.widgets = session, list(session.widgets.values())
        self.objects = [item for handler in handlers for item in handler.objects]
        self._generators = [
            Saved(item) for item in self.objects if isinstance(item, GENERATORS) and item not in GLOBAL_GENERATORS
        ]

    def result(self) -> _Result:
        values = [value for name, value in self.session.names.items() if not name.startswith("__")]
        return _Result(
            [self._summary(each) for each in (*values, *self.objects) if not isinstance(each, Widget)],
            [self._summary(vars(widget)) for widget in self.widgets],
            [part for entry in self.session.take_log() for part in _contents(entry.item)],
        )

    def fire(self, handler: Handler, settings: dict[str, Any] | None = None) -> _Result:
        """Every call draws the same random numbers."""
        argument = None
        if handler.kind != "interact":
            old = getattr(widget := handler.owners[0], "value", None)
            vars(widget).update(settings or {})
            argument = argument_for(handler, widget, old)
        for saved in self._generators:
            saved.restore()
        with ambient(seeded := seeded_ambient(0)):
            self.session.fire(handler, argument)
            used = [GLOBAL_GENERATORS[index] for index in drawn_from(seeded)]
        used += [saved.item for saved in self._generators if saved.changed()]
        handler.effects.draws[:] = dict.fromkeys([*handler.effects.draws, *used])
        return self.result()

    def _summary(self, value: Any, depth: int = 2) -> Any:
        """The numbers, texts and lengths that it holds."""
        value = next(iter(Saved(value).contents.values()), None) if type(value) is CellType else value
        if isinstance(value, int | float | str | np.generic | None):
            return repr(value)
        if isinstance(value, np.ndarray):
            return value.size if value.dtype == object else hash(value.tobytes())
        is_own = self.session.source.owns(type(value)) and not isinstance(value, Widget)
        members = vars(value) if is_own and hasattr(value, "__dict__") else value
        if depth and isinstance(members, list | tuple | dict | deque) and len(members) <= _MOST_MEMBERS:
            return [
                self._summary(each, depth - 1) for each in (members.values() if isinstance(members, dict) else members)
            ]
        return len(value) if isinstance(value, list | dict | tuple | set | deque) else None


def _contents(item: Any) -> list[Any]:
    if isinstance(item, mpl.Scene):  # what a picture holds is not known, so no two are alike
        return [object()] if item.picture else [np.asarray(value).tobytes() for _, value in mpl.contents(item)]
    return [item.text] if isinstance(item, Printed) else [item.source] if isinstance(item, Rich) else []


@contextmanager
def _trial(session: Session, *handlers: Handler) -> Iterator[_Trial]:
    moment, tracer = handlers[-1].moment, tracing()
    assert moment is not None
    seconds = tracer.store.budget.seconds / _TRIALS_IN_THE_LIMIT if tracer else inf
    figures = figures_restored(session, figure_states(session, handlers))
    with session.restored(), moment.revisited(), outputs_apart(), figures, _stopped_after(seconds):
        yield _Trial(session, handlers)


@contextmanager
def _stopped_after(seconds: float) -> Iterator[None]:
    """A button may start a loop that only another button ends. Windows has no alarm signal, so a thread raises."""
    if seconds > threading.TIMEOUT_MAX:
        yield
        return
    arguments = ctypes.c_ulong(threading.get_ident()), ctypes.py_object(Stuck)
    (timer := threading.Timer(seconds, ctypes.pythonapi.PyThreadState_SetAsyncExc, arguments)).start()
    try:
        yield
    finally:
        timer.cancel()


def few_values(widget: Widget) -> list[dict[str, Any]]:
    """All the settings that the reader can give it, if they are few."""
    planned = plan_input(widget)
    is_few = planned is not None and len(planned.scales) == 1 and planned.states <= _FEW_POSITIONS
    return [planned.settings(value) for value in planned.scales[0].values] if planned and is_few else []


def _ends(widget: Widget) -> list[dict[str, Any]]:
    planned = plan_input(widget)
    return [planned.settings(*(scale.values[end] for scale in planned.scales)) for end in (0, -1)] if planned else [{}]


def argument_for(handler: Handler, widget: Widget, old: Any) -> Any:
    return widget if handler.kind == "click" else widget.change("value", old)


def try_out(session: Session, handler: Handler) -> None:
    """Call it at some values of its widget, and note its effects."""
    effects = handler.effects
    tried = [{}] if handler.kind == "interact" else few_values(handler.owners[0]) or _ends(handler.owners[0])
    effects.remembers = False
    for index, settings in enumerate(tried):
        with _trial(session, handler) as trial:
            before, first = trial.result(), trial.fire(handler, settings)
            effects.is_idle &= before == first
            effects.limits += [(each, each.min, each.max) for each, name in effects.writes if is_end(each, name)]
            if not index and (first.variables, first.settings) != (before.variables, before.settings):
                second = trial.fire(handler)
                is_unseen = first.shown and first.shown == second.shown and not session.keeps_figures
                has_changed = first.variables != second.variables and not is_unseen
                effects.remembers = has_changed or first.settings != second.settings
                effects.flips = effects.remembers and handler.kind == "click" and trial.fire(handler) == first


def is_steerable(widget: Widget) -> bool:
    return isinstance(widget, kinds.Bounded) and not isinstance(widget, kinds.Range | kinds.FloatLogSlider)


def is_end(widget: Widget, name: str) -> bool:
    return name in ("min", "max") and is_steerable(widget)


def values_given(session: Session, handler: Handler, widget: kinds.Bounded) -> list[set[Any]]:
    """With the handler's own widget at each of its ends: what this slider is left at, from both of its own."""

    def left_at(settings: dict[str, Any], own: dict[str, Any]) -> Any:
        with _trial(session, handler) as trial:
            vars(widget).update(own)
            trial.fire(handler, settings)
            return widget.value

    return [{left_at(settings, own) for own in _ends(widget)} for settings in _ends(handler.owners[0])]


def only_moves_widgets(session: Session, click: Handler) -> bool:
    """Whether all that it builds on is where other widgets stand, as with "Next" beside a slider."""
    with _trial(session, click) as trial:
        before = [(widget, dict(vars(widget))) for widget in trial.widgets if _is_input(widget)]
        first = trial.fire(click)
        for widget, settings in before:
            vars(widget).update(settings)
        return trial.fire(click) == first


def _is_input(widget: Widget) -> bool:
    return isinstance(widget, kinds.Bounded | kinds.Selection) and plan_input(widget) is not None


def goes_back(session: Session, click: Handler, step: Handler) -> bool:
    """Whether it undoes one press of another button, or all of them."""
    with _trial(session, step, click) as trial:
        alone = trial.fire(click).variables
    with _trial(session, step, click) as trial:
        earlier = [alone, trial.result().variables, trial.fire(step).variables]
        trial.fire(step)
        return trial.fire(click).variables in earlier


def depend_on_order(session: Session, handlers: list[Handler]) -> bool:
    """Whether the text that is shown depends on which widget was moved last."""
    shown = []
    for ordered in (handlers, handlers[::-1]):
        with _trial(session, *handlers):
            for handler in ordered:
                old = getattr(widget := handler.owners[0], "value", None)
                vars(widget).update(_ends(widget)[-(handlers.index(handler) % 2)])
                with ambient(seeded_ambient(0)):
                    session.fire(handler, argument_for(handler, widget, old))
            session.route(session.take_log(), contents := dict[Any, list[Output]](), None)
            items = [entry.item for held in contents.values() for entry in held]
            texts = [text for item in items if isinstance(item, Printed | Rich) for text in _contents(item)]
            labels = [each.value for each in session.widgets.values() if isinstance(each, kinds.Label)]
            shown.append((sorted(texts), labels))
    return shown[0] != shown[1]

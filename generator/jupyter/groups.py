"""Which widgets work together, and what their handlers turn out to do when they are tried in plain Python."""

import dis
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from types import FunctionType
from typing import Any

import numpy as np

from ..engine import Output, Printed, ambient, drawn_from, outputs_apart, seeded_ambient
from . import kinds
from .inputs import plan_input
from .items import Rich
from .session import Contents, Handler, Session

_FEW_POSITIONS = 16
_MOST_MEMBERS = 100
_LOOKS = ("tooltip", "icon", "button_style", "bar_style", "outputs", "continuous_update")
_READOUTS = (kinds.Label, kinds.FloatProgress, kinds.Valid, kinds.Image, kinds.Text, kinds.FloatText, kinds.IntText)


@dataclass
class Group:
    roots: list[tuple[int, Output]] = field(default_factory=list)  # each display of a widget, with its block
    handlers: list[Handler] = field(default_factory=list)


def tree(widget: kinds.Widget, contents: Contents, hidden: bool = False, above: Any = ()) -> Iterator[kinds.Widget]:
    """The widget and all that it holds; only with `hidden`, those too that are not shown."""
    if widget in above or not isinstance(widget, kinds.DOMWidget) or (widget.is_hidden and not hidden):
        return
    yield widget
    for child in (*getattr(widget, "children", ()), *(entry.item for entry in contents.get(widget, ()))):
        if isinstance(child, kinds.Widget):
            yield from tree(child, contents, hidden, (*above, widget))


def find_groups(session: Session) -> list[Group]:
    """In the order that they are first shown."""
    parents: dict[Any, Any] = {}

    def leader(item: Any) -> Any:
        while parents.setdefault(item, item) is not item:
            item = parents[item]
        return item

    def join(first: Any, others: Iterable[Any]) -> None:
        for other in others:
            parents[leader(other)] = leader(first)

    blocks = sorted(place for place in session.contents if isinstance(place, int))
    roots = [
        (block, each) for block in blocks for each in session.contents[block] if isinstance(each.item, kinds.Widget)
    ]
    for _, entry in roots:
        join(entry.item, tree(entry.item, session.contents, hidden=True))
    for handler in session.handlers:
        assert handler.moment is not None
        handler.reaches = [item for item in handler.moment.reach(handler.function) if isinstance(item, kinds.DOMWidget)]
        join(handler, [*handler.owners, *handler.uses, *handler.reaches])
    groups: dict[Any, Group] = {}
    for block, entry in roots:
        groups.setdefault(leader(entry.item), Group()).roots.append((block, entry))
    for handler in session.handlers:
        groups.get(leader(handler), Group()).handlers.append(handler)
    return list(groups.values())


def few_values(widget: kinds.Widget) -> list[dict[str, Any]]:
    """All the settings that the reader can give it, if they are few."""
    planned = plan_input(widget)
    is_few = planned is not None and len(planned.scales) == 1 and planned.states <= _FEW_POSITIONS
    return [planned.settings(value) for value in planned.scales[0].values] if planned and is_few else []


def argument_for(handler: Handler, widget: kinds.Widget, old: Any) -> Any:
    return widget if handler.kind == "click" else widget.change("value", old)


def try_out(session: Session, handler: Handler) -> None:
    """Call an event's handler at some values of its widget, to learn what it does."""
    (widget,), effects, widgets = handler.owners, handler.effects, list(session.widgets.values())
    assert handler.moment is not None
    for index, settings in enumerate(
        few_values(widget) or [_at_end(widget, 0), _at_end(widget, -1)][: 2 if plan_input(widget) else 1]
    ):
        with session.restored(), handler.moment.revisited(), outputs_apart() as run:
            old = getattr(widget, "value", None)
            vars(widget).update(settings)
            states = [_fingerprint(session, widgets)]
            for _ in range(1 if index else 2):
                with ambient(seeded := seeded_ambient(0)):
                    session.fire(handler, argument_for(handler, widget, old))
                    effects.draws.update(drawn_from(seeded))
                states.append(_fingerprint(session, widgets))
            effects.remembers |= states[1] != states[-1]
            effects.is_idle &= states[0] == states[1] and not run.outputs


def depend_on_order(session: Session, handlers: list[Handler]) -> bool:
    """Whether the text that is shown depends on which widget was moved last."""
    shown, moment = [], handlers[-1].moment
    assert moment is not None
    for ordered in (handlers, handlers[::-1]):
        with session.restored(), moment.revisited(), outputs_apart():
            for handler in ordered:
                widget = handler.owners[0]
                old = widget.value
                vars(widget).update(_at_end(widget, -(handlers.index(handler) % 2)))
                with ambient(seeded_ambient(0)):
                    session.fire(handler, argument_for(handler, widget, old))
            session.route(session.take_log(), contents := dict[Any, list[Output]](), None)
            entries = (entry.item for held in contents.values() for entry in held)
            texts = [
                item.text if isinstance(item, Printed) else item.source
                for item in entries
                if isinstance(item, Printed | Rich)
            ]
            shown.append(
                (sorted(texts), [each.value for each in session.widgets.values() if isinstance(each, kinds.Label)])
            )
    return shown[0] != shown[1]


def _at_end(widget: kinds.Widget, end: int) -> dict[str, Any]:
    planned = plan_input(widget)
    return planned.settings(*(scale.values[end] for scale in planned.scales)) if planned else {}


def _fingerprint(session: Session, widgets: list[kinds.Widget]) -> list[Any]:
    """The numbers, texts and lengths that the chapter's variables and its widgets hold."""

    def of(value: Any, depth: int) -> Any:
        if isinstance(value, int | float | str):
            return repr(value)
        is_own = session.source.owns(type(value)) or isinstance(value, kinds.Widget)
        members = vars(value) if is_own and hasattr(value, "__dict__") else value
        if depth and isinstance(members, list | dict) and len(members) <= _MOST_MEMBERS:
            return [of(item, depth - 1) for item in (members.values() if isinstance(members, dict) else members)]
        return (
            len(value)
            if isinstance(value, list | dict | tuple | set | deque)
            else value.size
            if isinstance(value, np.ndarray)
            else None
        )

    values = [value for name, value in session.names.items() if not name.startswith("__")]
    return [of(value, 2) for value in (*values, *widgets)]


def is_looks(widget: kinds.Widget, name: str) -> bool:
    """Whether a setting is only for looks, which the page takes from its theme."""
    if isinstance(widget, kinds.Layout):
        return name not in ("display", "visibility")
    return isinstance(widget, kinds.Button) or name in _LOOKS


def readouts(session: Session, handlers: list[Handler]) -> set[kinds.Widget]:
    """The widgets that handlers show their results in."""
    owners = {widget for handler in handlers for widget in handler.owners}
    written = {widget for handler in handlers for widget, name in handler.effects.writes if name == "value"}
    return {
        widget
        for widget in written - owners
        if id(widget) in session.widgets and (isinstance(widget, _READOUTS) or widget.disabled)
    }


def shows_inputs(handler: Handler) -> bool:
    return any(plan_input(widget) for shown in handler.effects.shown for widget in tree(shown, {}))


def rearranges(session: Session, handler: Handler, results: set[kinds.Widget]) -> bool:
    """Whether it changes which controls there are, or their settings."""
    writes = [(widget, name) for widget, name in handler.effects.writes if id(widget) in session.widgets]
    return handler.kind != "share" and (
        shows_inputs(handler) or any(widget not in results and not is_looks(widget, name) for widget, name in writes)
    )


def ignores_its_argument(function: Any) -> bool:
    inner = getattr(function, "__func__", function)
    if type(inner) is not FunctionType:
        return False
    names = set(inner.__code__.co_varnames[inner is not function :][:1])
    loaded = (step.argval for step in dis.get_instructions(inner) if _names_a_variable(step.opname))
    return names.isdisjoint(name for each in loaded for name in (each if isinstance(each, tuple) else [each]))


def _names_a_variable(operation: str) -> bool:
    return "FAST" in operation or "DEREF" in operation or operation in ("MAKE_CELL", "LOAD_CLOSURE")

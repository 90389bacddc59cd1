"""What every widget does: it holds settings, tells its observers of changes, and can be shown."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from inspect import signature
from typing import Any, ClassVar

from ..engine import call, output
from .representation import Showable
from .session import Handler, session, session_of


class Change(dict[str, Any]):
    """What an observer is given."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(name)
        return self[name]


class Widget(Showable):
    defaults: ClassVar[dict[str, Any]] = {}  # of this class, beyond those of its bases
    positional: ClassVar[tuple[str, ...]] = ()

    def __new__(cls, *_: Any, **__: Any) -> Any:
        """An author's subclass may set attributes before it calls `__init__`."""
        made = super().__new__(cls)
        for kind in reversed(cls.__mro__):
            vars(made).update(vars(kind).get("defaults", {}))
        return made

    def __init__(self, *args: Any, **settings: Any) -> None:
        given = {name: value for name, value in zip(self.positional, args, strict=False) if value is not None}
        vars(self).update(settings | given)
        self.settle({**settings, **given}.keys())
        if current := session():
            current.widgets[id(self)] = self

    def settle(self, changed: Iterable[str]) -> None:
        """Bring the other settings into line with those that have been set."""

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")

    def __setattr__(self, name: str, value: Any) -> None:
        current = session_of(self)
        if current and current.intercept:
            return current.intercept(self, name, value)
        before = dict(vars(self))
        vars(self)[name] = value
        self.settle([name])
        for effects in current.effects if current else ():
            effects.writes.add((self, name))
        for setting, old in before.items() if current else ():
            if not is_same(old, vars(self)[setting]):
                self.notify(setting, old)
        return None

    def change(self, name: str, old: Any) -> Change:
        return Change(name=name, old=old, new=getattr(self, name), owner=self, type="change")

    def notify(self, name: str, old: Any) -> None:
        current = session_of(self)
        for handler in current.handlers[:] if current else ():
            if current and self in handler.owners and (handler.names is None or name in handler.names):
                current.fire(handler, self.change(name, old))

    def observe(self, handler: Callable[..., Any], names: Any = None, type: str = "change") -> None:
        if current := session_of(self):
            listed = [names] if isinstance(names, str) else names and list(names)
            current.add(Handler("observe", handler, [self], listed, partial(handle, handler)))

    def unobserve(self, handler: Any = None, names: Any = None, type: str = "change") -> None:
        if (current := session_of(self)) and not current.intercept:
            current.handlers = [
                each for each in current.handlers if each.owners != [self] or handler not in (None, each.function)
            ]

    def unobserve_all(self, name: Any = None) -> None:
        self.unobserve()

    def on_trait_change(self, handler: Callable[..., Any], name: Any = None) -> None:
        """The old form of `observe`, whose handler takes as many as it likes of the name, the old value and the new."""
        given = [(), ("name",), ("name", "new"), ("name", "old", "new")][min(len(signature(handler).parameters), 3)]
        if current := session_of(self):
            names = [name] if isinstance(name, str) else name
            current.add(
                Handler("observe", handler, [self], names, lambda change: handle(handler, *map(change.get, given)))
            )

    @property
    def keys(self) -> list[str]:
        return sorted(vars(self))

    def trait_names(self) -> list[str]:
        return self.keys

    def has_trait(self, name: str) -> bool:
        return name in vars(self)

    def set_trait(self, name: str, value: Any) -> None:
        setattr(self, name, value)

    @contextmanager
    def hold_trait_notifications(self) -> Iterator[None]:
        yield

    hold_sync = hold_trait_notifications

    def close(self) -> None:
        self.is_closed = True

    def show(self) -> None:
        current = session_of(self)
        for effects in current.effects if current else ():
            effects.shown.append(self)
        output(self)

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"


def handle(function: Callable[..., Any], *arguments: Any) -> None:
    current = session()
    assert current is not None
    current.call_back(partial(call, function, *arguments))


def is_same(first: Any, second: Any) -> bool:
    is_simple = all(isinstance(side, int | float | str) for side in (first, second))
    if type(first) is type(second) is tuple:
        return len(first) == len(second) and all(map(is_same, first, second))
    return first is second or (is_simple and first == second)


class Reference(Showable):
    """A widget by its number. A function that held the widget itself would seem to use all the others."""

    def __init__(self, widget: Widget) -> None:
        if current := session():
            vars(self)["_number"] = len(current.referred)
            current.referred.append(widget)

    def widget(self) -> Any:
        current = session()
        assert current is not None
        return current.referred[self._number]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self.widget(), name)

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self.widget(), name, value)

    def show(self) -> None:
        self.widget().show()


class Layout(Widget):
    def __getattr__(self, name: str) -> Any:
        return super().__getattr__(name) if name.startswith("_") else None


class Style(Layout):
    pass


class DOMWidget(Widget):
    defaults: ClassVar = {"layout": None, "style": None, "description": "", "disabled": False, "is_closed": False}

    def settle(self, changed: Iterable[str]) -> None:
        for name, kind in (("layout", Layout), ("style", Style)):
            if not isinstance(given := vars(self)[name], Layout):
                vars(self)[name] = kind(**(given or {}))

    @property
    def is_hidden(self) -> bool:
        return bool(self.is_closed or self.layout.display == "none" or self.layout.visibility == "hidden")

    def add_class(self, name: str) -> "DOMWidget":
        return self

    remove_class = add_class


class ValueWidget(DOMWidget):
    defaults: ClassVar = {"value": None, "continuous_update": True}
    positional: ClassVar[tuple[str, ...]] = ("value",)

    def get_interact_value(self) -> Any:
        return self.value

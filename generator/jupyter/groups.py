"""Which widgets work together: those in one box, and those that one handler uses."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from ..engine import Output
from .session import Contents, Handler, Session
from .widget import DOMWidget, Widget


@dataclass
class Group:
    roots: list[tuple[int, Output]] = field(default_factory=list)  # each display of a widget, with its block
    handlers: list[Handler] = field(default_factory=list)


def tree(widget: Widget, contents: Contents, hidden: bool = False, above: Any = ()) -> Iterator[Widget]:
    """The widget and all that it holds; only with `hidden`, those too that are not shown."""
    if widget in above or not isinstance(widget, DOMWidget) or (widget.is_hidden and not hidden):
        return
    yield widget
    for child in (*getattr(widget, "children", ()), *(entry.item for entry in contents.get(widget, ()))):
        if isinstance(child, Widget):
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
    roots = [(block, each) for block in blocks for each in session.contents[block] if isinstance(each.item, Widget)]
    for _, entry in roots:
        join(entry.item, tree(entry.item, session.contents, hidden=True))
    for handler in session.handlers:
        assert handler.moment is not None
        reached = handler.moment.reach((handler.function, *handler.fixed))
        handler.reaches = [item for item in reached if isinstance(item, DOMWidget)]
        handler.objects = [item for item in reached if not isinstance(item, Widget)]
        join(handler, [*handler.owners, *handler.uses, *handler.reaches])
    groups: dict[Any, Group] = {}
    for block, entry in roots:
        groups.setdefault(leader(entry.item), Group()).roots.append((block, entry))
    for handler in session.handlers:
        (group := groups.get(leader(handler), Group())).handlers.append(handler)
        handler.roots = [entry.item for _, entry in group.roots]
    return list(groups.values())

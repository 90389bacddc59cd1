"""A call to a function known to have no side effects, with holes where its arguments go."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from typing import Any

from .failures import Failure
from .nodes import Function

# None is a hole; otherwise the type of a list, tuple or slice, and the layouts of its parts.
Layout = tuple[type, tuple["Layout", ...]] | None


def select(condition: Any, if_true: Any, if_false: Any) -> Any:
    """A conditional expression. The branch not taken may be a Failure."""
    if type(condition) is Failure:
        return condition
    return if_true if condition else if_false


class Template(Function):
    def __init__(self, target: Callable[..., Any], layouts: Sequence[Layout], keywords: Sequence[str]) -> None:
        self.target = target
        self.layouts = tuple(layouts)
        self.keywords = tuple(keywords)  # the names of the last arguments
        self.name = getattr(target, "__name__", type(target).__name__)
        self.lazy = target is select
        self.run = self._fill_and_run if keywords or any(layouts) else target

    @property
    def key(self) -> Hashable:
        return self.target, self.layouts, self.keywords

    def arguments(self, values: Sequence[Any]) -> tuple[list[Any], Mapping[str, Any]]:
        holes = iter(values)
        filled = [_fill(layout, holes) for layout in self.layouts]
        positional = len(filled) - len(self.keywords)
        return filled[:positional], dict(zip(self.keywords, filled[positional:], strict=True))

    def _fill_and_run(self, *values: Any) -> Any:
        args, kwargs = self.arguments(values)
        return self.target(*args, **kwargs)


def _fill(layout: Layout, holes: Iterator[Any]) -> Any:
    if layout is None:
        return next(holes)
    container, layouts = layout
    parts = [_fill(part, holes) for part in layouts]
    return slice(*parts) if container is slice else container(parts)

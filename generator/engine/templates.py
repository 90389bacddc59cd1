"""A call to a function known to have no side effects, with holes where its arguments go."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from .batching import batch_form, stacked, unstacked
from .failures import Failure, Site
from .nodes import Function

# None is a hole; otherwise the type of a list, tuple or slice, and the layouts of its parts.
Layout = tuple[type, tuple["Layout", ...]] | None

_WORTH_A_BATCH = 16  # rows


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

    def map(self, columns: Sequence[Sequence[Any]], site: Site, tainted: bool) -> list[Any]:
        count = len(columns[0])
        batch = None if count < _WORTH_A_BATCH or tainted or any(self.layouts) else batch_form(self.target)
        # Only scipy.stats has so much overhead that stacking whole arrays pays.
        if batch and (arrays := stacked(columns, scalars_only=not hasattr(self.target, "__self__"))):
            with suppress(Exception):  # the rows that raise are then found one by one
                args, kwargs = self.arguments(arrays)
                example = self.run(*(column[0] for column in columns))
                if results := unstacked(batch(*args, **kwargs), count, example):
                    return results
        return super().map(columns, site, tainted)

    def _fill_and_run(self, *values: Any) -> Any:
        args, kwargs = self.arguments(values)
        return self.target(*args, **kwargs)


def _fill(layout: Layout, holes: Iterator[Any]) -> Any:
    if layout is None:
        return next(holes)
    container, layouts = layout
    parts = [_fill(part, holes) for part in layouts]
    return slice(*parts) if container is slice else container(parts)

"""The state of all that a call can reach, so that a trace that is given up leaves nothing behind."""

import random
from collections import deque
from typing import Any

import numpy as np

from ..tables.ambient import ambient_differs, get_ambient, set_ambient
from ..tables.frozen import Place
from ..values import identity
from .live import Live
from .reach import CONTAINERS, GENERATORS, Reach, attributes


class Snapshot:
    def __init__(self, reach: Reach) -> None:
        self.tracer = tracer = reach.tracer
        items = (*reach.mutables, *reach.places, *reach.lives)
        self.saved = [(item, self._contents(item)) for item in items]
        self.promoted = dict(tracer.promoted)
        self.ambient, self.live_ambient = get_ambient(), tracer.live_ambient

    def _contents(self, item: Any) -> Any:
        if type(item) is Live:
            return [item._node, item._outdated]
        if isinstance(item, Place):
            return [item.get()]
        if isinstance(item, np.ndarray) or _is_frame(item):
            return item.copy()
        if isinstance(item, np.random.Generator):
            return item.bit_generator.state
        if isinstance(item, np.random.RandomState | random.Random):
            return item.__getstate__()
        if isinstance(item, CONTAINERS):
            return dict(item) if isinstance(item, dict) else list(item)
        return attributes(item) if self.tracer.is_transparent(item) else []

    def _differs(self, item: Any, before: Any) -> bool:
        if _is_frame(item):
            return not item.equals(before)
        now = self._contents(item)
        if isinstance(item, (np.ndarray, *GENERATORS)):
            return identity(now) != identity(before)
        flat = [[*part, *part.values()] if isinstance(part, dict) else part for part in (now, before)]
        return list(map(id, flat[0])) != list(map(id, flat[1]))

    def changed(self) -> bool:
        return (
            self.tracer.live_ambient is not self.live_ambient
            or ambient_differs(self.ambient)
            or any(id(item) in self.tracer.promoted or self._differs(item, before) for item, before in self.saved)
        )

    def restore(self) -> list[Any]:
        """Returns the objects that had changed."""
        changed = [
            item for item, before in self.saved if id(item) in self.tracer.promoted or self._differs(item, before)
        ]
        self.tracer.promoted, self.tracer.live_ambient = dict(self.promoted), self.live_ambient
        set_ambient(self.ambient)
        for item, before in self.saved:
            if self._differs(item, before):
                _put_back(item, before)
        return changed


def _put_back(item: Any, contents: Any) -> None:
    if type(item) is Live:
        item._node, item._outdated = contents
    elif isinstance(item, Place):
        item.set(contents[0])
    elif isinstance(item, np.ndarray):
        item[...] = contents
    elif _is_frame(item):
        vars(item).update(vars(contents.copy()))
    elif isinstance(item, np.random.Generator):
        item.bit_generator.state = contents
    elif isinstance(item, GENERATORS):
        item.__setstate__(contents)  # type: ignore[union-attr]
    elif isinstance(item, CONTAINERS):
        item.clear()
        (item.extend if isinstance(item, list | deque) else item.update)(contents)
    else:
        getattr(item, "__dict__", {}).clear()
        for name, value in contents.items():
            object.__setattr__(item, name, value)


def _is_frame(item: Any) -> bool:
    return type(item).__name__ in ("DataFrame", "Series") and type(item).__module__.startswith("pandas")

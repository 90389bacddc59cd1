"""A population split, and split again."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import count
from typing import Any, Unpack

import altair as alt
import numpy as np

from ..controls import Format
from ..errors import UsageError, did_you_mean
from ..figures.cells import as_text
from ..figures.columns import stacked
from .axes import Picture, channels, finish_picture, plotted
from .diagrams import bare
from .series import paint

__all__ = ["tree"]

_MOST_LEAVES_ABREAST = 4


@dataclass(frozen=True)
class _Fork:
    path: tuple[str, ...]
    count: Any
    place: float  # in leaves from the first
    children: tuple["_Fork", ...] = ()

    def family(self) -> Iterator["_Fork"]:
        yield self
        for child in self.children:
            yield from child.family()


@plotted()
def tree(
    branches: Mapping[str, Any],
    *,
    root: str = "all",
    colors: Mapping[str, str] | None = None,
    format: Format = ",.0f",
    **options: Unpack[Picture],
) -> Any:
    """A tree of counts, from nested dicts whose leaves are numbers. A branch counts the sum of its leaves.

    `colors` goes by a node's name, or by its path below the root, such as "ill/positive".
    """
    top = _grow((root,), branches, count())
    nodes = list(top.family())
    leaves, depth = sum(not node.children for node in nodes), max(len(node.path) for node in nodes)
    downwards = leaves <= _MOST_LEAVES_ABREAST
    if colors is not None and not isinstance(colors, Mapping):
        raise UsageError("a tree's `colors` is not a dict", 'give a colour by node, as in {"ill": "orange"}')
    painted = _colors(nodes, colors or {})
    used = sorted(set(painted.values()))
    texts = [
        {"level": len(node.path), "place": node.place, "name": node.path[-1], "color": painted[node.path]}
        | {"text": as_text(node.count, format)}
        for node in nodes
    ]
    gap = 0.24 if downwards else 0.33
    links = [
        {"level": len(node.path) + gap, "place": node.place, "to_level": len(child.path) - gap, "to_place": child.place}
        | {"width": 1 + 9 * child.count / np.maximum(top.count, 1e-300), "color": painted[child.path]}
        for node in nodes
        for child in node.children
    ]
    deep, wide = ("y", "x") if downwards else ("x", "y")
    plane: dict[str, Any] = {
        deep: bare("level", depth + 0.3, 0.7) if downwards else bare("level", 0.6, depth + 0.4),
        wide: bare("place", -0.5, leaves - 0.5) if downwards else bare("place", leaves - 0.5, -0.5),
        "color": alt.Color("color:N", scale=alt.Scale(domain=used, range=used), legend=None),
    }
    ends: dict[str, Any] = {f"{deep}2": "to_level", f"{wide}2": "to_place"}
    lines = alt.Chart(stacked(links, listed=[])).mark_rule(opacity=0.4, strokeCap="round", tooltip=False)
    listed = [{"group": " / ".join(node.path[1:] or node.path), "count": node.count} for node in nodes]
    labels = alt.Chart(stacked(texts, listed=listed)).encode(**channels(**plane))
    chart = alt.layer(
        lines.encode(**channels(**plane, **ends, strokeWidth=alt.StrokeWidth("width:Q", scale=None))),
        labels.mark_text(dy=-8, fontSize=16, fontWeight=600, tooltip=False).encode(**channels(text="text:N")),
        labels.mark_text(dy=9, tooltip=False).encode(**channels(text="name:N")),
    )
    return finish_picture(chart, options, height=92 * depth - 40 if downwards else 44 * leaves)


def _grow(path: tuple[str, ...], branches: Any, places: Iterator[int]) -> _Fork:
    if not isinstance(branches, Mapping):
        return _Fork(path, branches, next(places))
    if not branches:
        raise UsageError(f"the branch `{path[-1]}` is empty", "give it a count, or a dict of counts")
    children = tuple(_grow((*path, str(name)), below, places) for name, below in branches.items())
    return _Fork(path, sum(child.count for child in children), (children[0].place + children[-1].place) / 2, children)


def _colors(nodes: list[_Fork], colors: Mapping[str, str]) -> dict[tuple[str, ...], str]:
    known = {key for node in nodes for key in (node.path[-1], "/".join(node.path[1:]))}
    for name in sorted(colors.keys() - known):
        raise UsageError(f"`colors` names no node `{name}`", did_you_mean(name, known, "remove it"))
    return {node.path: paint(colors.get("/".join(node.path[1:]), colors.get(node.path[-1], "ink"))) for node in nodes}

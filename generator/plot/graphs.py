"""Nodes and the edges between them."""

import textwrap
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, Unpack

import altair as alt
import numpy as np

from ..controls import Format
from ..engine import call, is_live, start_value
from ..errors import UsageError, did_you_mean
from ..figures.columns import stacked
from ..figures.labels import readable
from ..figures.spec import SHADED
from ..words import word
from . import geometry
from .axes import Axes, channels, finish, plane, plotted
from .keywords import brief, is_number, require_fixed
from .series import Colors, colors_for, numbers, paint, real_numbers
from .shapes import arrowheads, coordinates, haloed, texts, unseen_frame

__all__ = ["graph"]

_MOST_NODES = 300
_LEADING = 14  # pixels
_LINE = 10  # letters, at which a name is wrapped
_LOOP_ROOM = 3.1  # from a node's centre to the far side of its loop's label, in radii


@plotted("directed", "weights")
def graph(
    edges: Any,
    positions: Any = None,
    *,
    nodes: Sequence[Any] | None = None,
    labels: Any = None,
    values: Any = None,
    directed: bool | None = None,
    weights: bool = True,
    format: Format | None = None,
    radius: Any = None,
    colors: Colors = "blue",
    **axes: Unpack[Axes],
) -> Any:
    """A network. `edges` is a square matrix of weights from row to column, a dict of weights by `(start, end)`, a list
    of `(start, end)` or `(start, end, weight)`, or a networkx graph. An edge of weight zero is not drawn.

    `positions` has an `(x, y)` for each of `nodes`, as rows or by name; by default they stand in a ring. `labels`
    stand in for their names, and `values` from 0 to 1 shade them. `weights` writes each edge's weight, in `format`.
    """
    if hasattr(start_value(edges), "is_directed"):
        require_fixed(edges=edges)
        nodes, directed = nodes or list(edges), edges.is_directed() if directed is None else directed
        edges = list(edges.edges(data="weight", default=1))
    if hasattr(start_value(edges), "columns") and nodes is None:
        nodes = list(start_value(edges).columns)
    is_directed = directed is not False
    names, matrix = _weighted(edges, nodes)
    # Nodes that go by their numbers can come and go with the rows of the matrix.
    index = call(np.arange, call(len, matrix))
    is_numbered = nodes is None and names == list(range(len(names)))
    named = texts(index, "d") if is_numbered else np.array([readable(str(name)) for name in names])
    wrapped = [textwrap.fill(readable(str(name)), _LINE, break_long_words=False) for name in names]
    written = texts(labels, "") if labels is not None else named if is_numbered else np.array(wrapped)
    heights = 1 if is_numbered or labels is not None else np.char.count(written, "\n") + 1
    x, y = _placed(positions, names, index)
    letters = 0 if labels is not None else max(len(line) for name in wrapped for line in name.split("\n"))
    if radius is None:
        radius = call(geometry.node_radius, x, y, letters)
    elif not (is_number(start_value(radius)) and start_value(radius) > 0):
        raise UsageError(f"`radius` cannot be {brief(start_value(radius))}", "give one number above zero")
    for name, given in {"labels": labels, "values": values}.items():
        if given is not None and np.shape(start_value(numbers(given))) != (len(names),):
            raise UsageError(f"there are {len(names)} nodes, but not as many `{name}`", "give one for each")
    painted = _colors(colors, names)
    framed: Any = {"aspect": "equal", "axes": False, **axes}
    if positions is None and not axes.keys() & {"width", "height"}:
        framed["width"] = min(max(380, 260 + 20 * letters), 560)
    room = _LOOP_ROOM * radius
    frame = unseen_frame((np.min(x) - room, np.max(x) + room), (np.min(y) - room, np.max(y) + room), [], framed)
    lines = _edges(matrix, x, y, radius, named, is_directed, weights, format, framed)
    discs = _nodes(x, y, radius, named, written, heights, values, painted, framed)
    return finish(alt.layer(frame, *lines, *discs), framed)


def _weighted(edges: Any, nodes: Sequence[Any] | None) -> tuple[list[Any], Any]:
    """The nodes, and the matrix of weights."""
    if isinstance(edges, Mapping):
        if not all(isinstance(pair, tuple) and len(pair) == 2 for pair in edges):
            raise UsageError("a key of `edges` is not a pair of nodes", 'write {("a", "b"): 0.5}')
        edges = [(*pair, weight) for pair, weight in edges.items()]
    if not isinstance(edges, list | tuple) or not all(isinstance(edge, tuple) for edge in edges):
        start = np.asarray(start_value(matrix := numbers(edges)))
        if len(shape := start.shape) != 2 or shape[0] != shape[1] or start.dtype.kind not in "biuf":
            fix = 'give a square matrix, or a list of tuples such as ("a", "b")'
            raise UsageError(f"`edges` is an array of {start.dtype.name} with shape {shape}", fix)
        if nodes is not None and len(nodes) != shape[0]:
            raise UsageError(f"there are {len(nodes)} `nodes`, and {shape[0]} rows of weights", "name each row")
        return _counted(list(range(shape[0]) if nodes is None else nodes)), matrix * 1.0
    if any(len(edge) not in (2, 3) for edge in edges):
        raise UsageError("an edge is not a pair of nodes", "write (start, end), or (start, end, weight)")
    names = _counted(list(dict.fromkeys(name for edge in edges for name in edge[:2]) if nodes is None else nodes))
    index = {name: place for place, name in enumerate(names)}
    for name in (name for edge in edges for name in edge[:2] if name not in index):
        raise UsageError(f"there is no node `{name}`", did_you_mean(str(name), map(str, names), "add it to `nodes`"))
    cells = np.array([index[edge[0]] * len(names) + index[edge[1]] for edge in edges], int)
    given = real_numbers("a weight", [edge[2] if len(edge) == 3 else 1.0 for edge in edges])
    return names, np.reshape(call(np.bincount, cells, given, len(names) ** 2), (len(names), len(names)))


def _counted(names: list[Any]) -> list[Any]:
    if not 0 < len(names) <= _MOST_NODES:
        raise UsageError(f"a graph cannot have {len(names):,} nodes", f"draw from 1 to {_MOST_NODES}")
    for name in (name for name, count in Counter(names).items() if count > 1):
        raise UsageError(f"two nodes are named `{name}`", "name them apart, and give the same text in `labels`")
    return names


def _placed(positions: Any, names: list[Any], index: Any) -> tuple[Any, Any]:
    if positions is None:  # clockwise, and level at the top
        angles = np.pi / 2 + np.pi / call(len, index) * (1 - 2 * index)
        return np.cos(angles), np.sin(angles)
    if isinstance(positions, Mapping):
        for name in (name for name in names if name not in positions):
            raise UsageError(f"the node `{name}` has no position", "give one for every node")
        positions = [positions[name] for name in names]
    x, y = coordinates("`positions`", positions)
    if np.shape(start_value(x)) != (len(names),):
        raise UsageError(f"there are {len(names)} nodes, but not as many `positions`", "give an (x, y) for each")
    return x * 1.0, y * 1.0


def _colors(colors: Colors, names: list[Any]) -> list[str]:
    """The nodes take these in turn."""
    if isinstance(colors, str | list | tuple) and colors:
        require_fixed(colors=next(filter(is_live, colors), None))
        return [paint(color) for color in ([colors] if isinstance(colors, str) else colors)]
    colors = {**dict.fromkeys(names, "blue"), **colors} if isinstance(colors, Mapping) else colors
    return colors_for([readable(str(name)) for name in names], colors)


def _edges(
    matrix: Any,
    x: Any,
    y: Any,
    radius: Any,
    named: Any,
    is_directed: bool,
    has_labels: bool,
    format: Format | None,
    axes: Axes,
) -> list[Any]:
    found = call(geometry.edge_list, matrix, is_directed)
    start, end, weight = found[0], found[1], found[2]
    curves = call(geometry.edge_curves, x, y, radius, start, end, found[3], is_directed)
    is_weighted = np.any(weight != 1)
    heaviest = np.max(np.concatenate([np.abs(weight), np.array([1e-300])]))
    width = np.where(is_weighted, 1 + 3.5 * np.abs(weight) / heaviest, 1.5)
    facts = {"from": call(np.take, named, start), "to": call(np.take, named, end), "weight": weight}
    path = {"x": curves[0], "y": curves[1], "edge": (start * call(len, named) + end)[:, None], "width": width[:, None]}
    color = paint("muted")
    lines = alt.Chart(stacked([path], listed=[facts])).mark_line(order=False, tooltip=False, color=color)
    thickness = alt.Size("width:Q", scale=None)
    layers = [lines.encode(**channels(**plane(axes), detail="edge:N", size=thickness))]
    if is_directed:
        tips = {"x": curves[0][:, -1], "y": curves[1][:, -1], "x2": curves[2], "y2": curves[3], "width": width}
        head = arrowheads("8 + 1.7 * datum.width", 0, share=10) | {"color": color}
        heads = alt.Chart(stacked([tips], listed=[]), mark=alt.MarkDef(**head))
        layers.append(heads.encode(**channels(**plane(axes, "x2", "y2"))))
    if has_labels:
        written = texts(weight, ".3g" if format is None else format)
        written = np.where(is_weighted, written, "") if format is None else written
        middles = {"x": curves[4], "y": curves[5], "text": written}
        base = alt.Chart(stacked([middles], listed=[])).encode(**channels(**plane(axes), text="text:N"))
        layers += haloed(base, paint("ink"), halo=8)
    return layers


def _nodes(
    x: Any,
    y: Any,
    radius: Any,
    named: Any,
    written: Any,
    lines: Any,
    values: Any,
    painted: list[str],
    axes: Axes,
) -> list[Any]:
    facts = {"node": named} | ({} if values is None else {"value": real_numbers("values", values)})
    shade = 0.16 if values is None else 0.04 + 0.56 * np.clip(facts["value"], 0, 1)[:, None]
    corners, node = call(geometry.circles, x, y, radius, 32), call(np.arange, call(len, named))[:, None]
    rims = {"x": corners[0], "y": corners[1], "node": node, "hue": node % len(painted), "shade": shade}
    scale = {"domain": list(range(len(painted))), "range": [color.lower() for color in painted]}
    color = {"field": "hue", "type": "ordinal", "scale": scale, "legend": None}
    base = alt.Chart(stacked([rims], listed=[]))
    backs = base.mark_line(order=False, tooltip=False, strokeWidth=0, fill=paint("paper"))  # hide edges that pass by
    discs = base.mark_line(order=False, tooltip=False, strokeWidth=1.75, style=SHADED, description=word("graph"))
    opacity = alt.FillOpacity("shade:Q", scale=None)
    centres = alt.Chart(stacked([{"x": x, "y": y, "text": written, "lines": lines} | facts], listed=[facts]))
    tooltip = ["node:N", *["value:Q"] * (values is not None)]
    raised = alt.ExprRef(f"{-_LEADING / 2} * (datum.lines - 1)")
    look: dict[str, Any] = {"fontWeight": 600, "lineBreak": "\n", "lineHeight": _LEADING, "dy": raised}
    return [
        backs.encode(**channels(**plane(axes), detail="node:O")),
        discs.encode(**channels(**plane(axes), detail="node:O", fill=color, stroke=color, fillOpacity=opacity)),
        centres.mark_text(**look).encode(**channels(**plane(axes), text="text:N", tooltip=tooltip)),
    ]

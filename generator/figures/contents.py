"""What a chart shows, under names that are the same in a traced run and a plain one, so that they can be compared."""

from collections.abc import Iterator
from typing import Any

from ..limits import Limits
from .bridge import referent
from .columns import of_frame, rows_named
from .serialise import serialise
from .spec import has_style

# Fixed values under these keys are compared too, since a plain run may show them to follow a control after all.
_SHOWN = ("title", "subtitle", "text", "datum", "value", "domain")


def contents(chart: Any, limits: Limits, wanted: Any = None) -> dict[tuple[Any, ...], Any]:
    """Scalars by their path in the spec, and columns as lists of parts. A plain run is told which are `wanted`."""
    # A DataFrame is read as a live one was, since Altair would write its dates and gaps in another way.
    reads_frames = any("rows" in path for path in wanted or ())
    spec = serialise(chart, limits, validate=False, as_data=of_frame if reads_frames else _first_row)
    datasets = spec.pop("datasets")

    def walk(node: Any, path: tuple[Any, ...]) -> Iterator[tuple[tuple[Any, ...], Any]]:
        if path[-1:] == ("mark",) and isinstance(node, dict) and has_style(node, "icon"):
            return  # an icon's size is fitted to the frame of the starting state, which a plain run does not know
        if path[-1:] == ("data",) and isinstance(node, dict):
            if rows := rows_named(node.get("name")):
                yield (*path, "rows"), [dict(part) for part in rows.parts]
                if rows.raster:
                    yield (*path, "pixels", "rows"), [rows.raster.columns]
            elif wanted is not None and isinstance(records := datasets.get(node.get("name")), list) and records:
                yield (*path, "rows"), [{name: [row.get(name) for row in records] for name in records[0]}]
        elif referent(node) is not node or (wanted is not None and path in wanted):
            yield path, referent(node)
        elif isinstance(node, dict | list):
            for key, part in node.items() if isinstance(node, dict) else enumerate(node):
                yield from walk(part, (*path, key))
        elif wanted is None and any(key in _SHOWN for key in path[-2:]) and "expr" not in path:
            yield path, node

    return dict(walk(spec, ()))


def _first_row(frame: Any) -> Any:
    """Enough for Altair to tell the types, and it spares converting the rest."""
    return frame.head(1)

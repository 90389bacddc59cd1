"""Taking what a block ended in apart, into the things that it shows."""

from collections.abc import Generator
from typing import Any

from ..displays import FigureRequest, OnlyDisplays, by_headings
from ..engine import (
    Display,
    alternatives,
    condition,
    is_live,
    is_plain_run,
    start_value,
)
from ..figures.bridge import is_chart
from ..jupyter import Controls, Remark, Text


def items_of(result: Any) -> Generator[Any, None, None]:
    """All that a value can show. While the caller has an item, the tracer is in the branch that chooses it."""
    for case in alternatives(result):
        if isinstance(case, OnlyDisplays):
            yield from (item for item in items_of(case.value) if is_chart(item) or isinstance(item, Display))
        elif not is_live(case) and not is_chart(case) and "shown" in dir(case):
            yield from items_of(case.shown)
        elif isinstance(case, list | tuple):
            for item in case:
                yield from items_of(item)
        elif is_frame(case):
            yield from by_headings(case)
        else:
            yield case


def is_frame(item: Any) -> bool:
    return type(start_value(item)).__name__ == "DataFrame"


def is_left_empty(item: Any) -> bool:
    """`figure(chart if wanted else None)` shows nothing where it has no chart."""
    return isinstance(item, FigureRequest) and item.chart is None and (is_plain_run() or condition() is not True)


def is_shown(item: Any) -> bool:
    """Whether it counts as one thing. Printed text and widgets do not, since what stands between cuts them up."""
    is_thing = isinstance(item, Display) or is_chart(item) or is_frame(item)
    return is_thing and not is_left_empty(item) and not isinstance(item, Text | Controls | Remark)

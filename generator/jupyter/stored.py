"""For a function that cannot be traced: what it shows at every state, for the controls to choose from."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from .. import mpl
from ..engine import Output, When, item_of
from ..errors import UsageError
from .items import Remark, Rich, Text
from .layout import block_items

Slot = tuple[int, bool, int, str]  # the figures above it, whether it is one, its place among the rest, and its kind


def stored(entries: Sequence[Output]) -> list[Any]:
    """What a plain run has shown, as text and pictures."""
    items = block_items(entries, lambda entry: [])
    kept = [item for item in items if not isinstance(item, When)]
    pictures = [item if isinstance(item, Text | Rich | Remark) else mpl.pictured(item) for item in kept]
    if None in pictures:
        raise UsageError("only text and matplotlib's figures can be stored for each position", "show one of those")
    return pictures


def merged(states: Sequence[list[Any]], index: Any) -> list[Output]:
    """One entry for each thing that any state shows, matched by its place among the figures."""
    slots = list(map(_by_slot, states))
    entries = [Output(item) for item in dict.fromkeys(i for items in states for i in items if isinstance(i, Remark))]
    for slot in sorted({slot for each in slots for slot in each}):
        example = next(each[slot] for each in slots if slot in each)
        items = [each.get(slot, example) for each in slots]
        is_shown = _chosen([slot in each for each in slots], index)
        if isinstance(example, Text):
            item: Any = Text((_chosen(["".join(each.parts) for each in items], index),), example.is_error)
        elif isinstance(example, Rich):
            item = Rich(example.language, _chosen([each.source for each in items], index))
        else:
            item = mpl.framed(_chosen([each.uri for each in items], index), example.width, example.height)
        entries.append(Output(item, is_shown))
    return entries


def _chosen(values: list[Any], index: Any) -> Any:
    return values[0] if len(set(values)) == 1 else item_of(values, index)


def _by_slot(items: list[Any]) -> dict[Slot, Any]:
    found, figures, counts = {}, 0, Counter[int]()
    for item in items:
        if isinstance(item, Text | Rich):
            kind = item.language if isinstance(item, Rich) else str(item.is_error)
            found[figures, False, counts[figures], kind] = item
            counts[figures] += 1
        elif not isinstance(item, Remark):
            found[figures, True, 0, ""] = item
            figures += 1
    return found

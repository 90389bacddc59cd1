"""For a function that cannot be traced: what it shows at every state, for the controls to choose from."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from .. import mpl
from ..engine import Output, Printed, When, both, item_of
from ..errors import UsageError
from .items import Remark, Rich, Text
from .layout import block_items
from .open_figures import FigureState
from .session import Contents

Slot = tuple[int, bool, int, str]  # the figures above it, whether it is one, its place among the rest, and its kind
Stored = dict[Any, tuple[bool, list[Any]]]  # by place: whether what it held is still there, and what has been added


def stored(after: Contents, before: Contents) -> Stored:
    found = {}
    for place, entries in after.items():
        if entries is not (earlier := before.get(place, [])):
            is_kept = entries[: len(earlier)] == earlier
            found[place] = is_kept, _frozen(entries[len(earlier) * is_kept :])
    return found


def merged(states: Sequence[Stored], before: Contents, index: Any) -> Contents:
    """What each place holds, for the state with this index."""
    contents = {}
    for place in {place: None for each in states for place in each}:
        kept, added = zip(*(each.get(place, (True, [])) for each in states), strict=True)
        is_kept = _chosen(list(kept), index)
        earlier = before.get(place, []) if is_kept is not False else []
        contents[place] = [*_provided(is_kept, earlier), *_merged(added, index)]
    return contents


def _provided(is_kept: Any, entries: Sequence[Output]) -> Iterator[Output]:
    """Prints become a whole alternative, so that the figures around them can share one place."""
    for is_text, run in groupby(entries, lambda each: isinstance(each.item, Printed) and each.when is True):
        alike = list(run)
        joined = [Output(Text(tuple(each.item.text for each in alike)))] if is_text else alike
        yield from (replace(entry, when=both(is_kept, entry.when)) for entry in joined)


def show_in_place(contents: Contents, state: FigureState, pictures: Sequence[Any], index: Any) -> None:
    """An open figure gives way to its pictures, where it was first shown. One is None if its state left it alone."""
    if any(pictures):
        first = next(filter(None, pictures)) if all(pictures) else state.picture()
        frames = mpl.framed(_chosen([(each or first).uri for each in pictures], index), first.width, first.height)
        for entry in (entry for entries in contents.values() for entry in entries):
            if getattr(entry.item, "figure", None) is state.figure:
                entry.item.shown = [frames]


def _frozen(entries: Sequence[Output]) -> list[Any]:
    """What a plain run has shown, as text and pictures."""
    items = block_items(entries, lambda entry: [])
    kept = [item for each in items if not isinstance(each, When) for item in _as_it_stands(each)]
    pictures = [item if isinstance(item, Text | Rich | Remark) else mpl.pictured(item) for item in kept]
    if None in pictures:
        raise UsageError("only text and matplotlib's figures can be stored for each position", "show one of those")
    return pictures


def _as_it_stands(item: Any) -> list[Any]:
    """A figure that stays open is shown as it is now."""
    return [each.item for each in item.shown if each.condition] if "shown" in dir(item) else [item]


def _merged(states: Sequence[list[Any]], index: Any) -> list[Output]:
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

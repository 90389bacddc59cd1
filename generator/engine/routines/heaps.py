"""`heapq`. The items move as they do in CPython, so that the list itself is the same."""

import heapq
from typing import Any

from ..ops.registry import routine


@routine(heapq.heappush)
def push(heap: Any, item: Any) -> None:
    heap.append(item)
    _raise(heap, item, len(heap) - 1, 0)


@routine(heapq.heappop)
def pop(heap: Any) -> Any:
    least = heap[0]
    last = heap.pop()
    if len(heap) > 0:
        _settle(heap, last, 0)
    return least


@routine(heapq.heapreplace)
def replace(heap: Any, item: Any) -> Any:
    least = heap[0]
    _settle(heap, item, 0)
    return least


@routine(heapq.heapify)
def heapify(heap: Any) -> None:
    for top in range(len(heap) // 2 - 1, -1, -1):
        _settle(heap, heap[top], top)


def _raise(heap: Any, item: Any, hole: Any, top: Any) -> None:
    """Put the item in the hole, or above it if it is less than what is there."""
    while hole > top and item < heap[(hole - 1) // 2]:
        heap[hole] = heap[(hole - 1) // 2]
        hole = (hole - 1) // 2
    heap[hole] = item


def _settle(heap: Any, item: Any, top: Any) -> None:
    """Let a hole at `top` sink to a leaf along the lesser children, and raise the item from there."""
    hole = top
    while 2 * hole + 1 < len(heap):
        child = 2 * hole + 1
        if child + 1 < len(heap) and not heap[child] < heap[child + 1]:
            child = child + 1
        heap[hole] = heap[child]
        hole = child
    _raise(heap, item, hole, top)

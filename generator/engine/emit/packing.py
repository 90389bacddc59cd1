"""The bytes of a table. templates/js/model/table.js reads them.

A table is deflated: four bytes of header length, a JSON header, then streams of numbers. Each stream is stored as
planes, with the lowest byte of every number first, because that is what lets deflate see the repetition.
"""

import base64
import json
import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..values import NOTHING, Array, identity, kind_of

_FLOATS = -1  # in place of the order of differences, for a stream of raw doubles
_LARGEST_PACKED = 2**44
_COARSE_LEVELS = 4096
_SINGLE_LOSS = 32  # bits


def pack(entries: Sequence[Array | None], precision: str) -> str:
    """Entries as base64. None is an entry that is never read."""
    stored, order = _without_repeats(entries)
    forms: dict[Any, int] = {}
    strings: dict[Any, int] = {}
    form_of = [forms.setdefault(None if e is None else (kind_of(e), e.shape), len(forms)) for e in stored]
    arrays = [
        np.zeros(0 if entry is None else 1) if entry is None or entry is NOTHING else entry.ravel() for entry in stored
    ]
    arrays = [
        np.array([strings.setdefault(text, len(strings)) for text in array.tolist()])
        if kind_of(array) == "s"
        else array
        for array in arrays
    ]
    values = np.concatenate(arrays).astype(np.float64)
    exponents = np.zeros(0)
    all_floats = all(form is None or form[0] == "f" for form in forms)
    if all_floats and precision == "coarse" and np.isfinite(values).all() and len(values) > 4 * len(stored):
        exponents = np.array([_step_exponent(array) for array in arrays])
        values = np.rint(np.ldexp(values, -np.repeat(exponents, list(map(len, arrays))))) + 0.0
    elif all_floats and precision != "exact":
        rounded = (values.view(np.uint64) + (1 << _SINGLE_LOSS - 1) >> _SINGLE_LOSS << _SINGLE_LOSS).view(np.float64)
        values = np.where(np.isfinite(values) & np.isfinite(rounded) & (abs(values) > 1e-300), rounded, values)
    streams = [_stream(np.asarray(numbers, np.float64)) for numbers in (order, form_of, exponents, values)]
    header = json.dumps([list(forms), list(strings), [layout for layout, _ in streams]], separators=(",", ":")).encode()
    body = len(header).to_bytes(4, "little") + header + b"".join(data for _, data in streams)
    return base64.b64encode(zlib.compress(body, 9 if len(body) < 500_000 else 6, wbits=-15)).decode()


def _without_repeats(entries: Sequence[Array | None]) -> tuple[Sequence[Array | None], list[int]]:
    """The distinct entries and the index of each entry among them; or all of them and no index, if few repeat."""
    if all(entry is None or entry.size <= 1 for entry in entries):
        return entries, []
    first: dict[Any, tuple[int, Array | None]] = {}
    order = [first.setdefault(identity(entry), (len(first), entry))[0] for entry in entries]
    return ([entry for _, entry in first.values()], order) if len(first) < 0.9 * len(entries) else (entries, [])


def _step_exponent(values: Array) -> int:
    """Steps are powers of two, so that reading them back is exact in any language."""
    largest = float(abs(values).max(initial=0))
    spread = float(np.ptp(values)) if values.size else 0.0
    return max(int(np.frexp(max(spread / _COARSE_LEVELS, largest / 2**36))[1]) - 1, -1000)


def _stream(numbers: Array) -> tuple[list[int], bytes]:
    """Whole numbers are stored as the differences, of whichever order, that come out smallest."""
    is_whole = (
        (np.rint(numbers) == numbers) & (abs(numbers) < _LARGEST_PACKED) & ~(np.signbit(numbers) & (numbers == 0))
    )
    if not is_whole.all():
        return [len(numbers), 8, _FLOATS], _planes(numbers.astype("<f8"), 8)
    candidates = [numbers.astype(np.int64)]
    for _ in range(2):
        candidates.append(np.diff(candidates[-1], prepend=0))
    order = min(range(3), key=lambda order: np.log2(abs(candidates[order]) + 1).sum())
    folded = (candidates[order] << 1) ^ (candidates[order] >> 63)  # 0, -1, 1, -2 ... become 0, 1, 2, 3 ...
    width = (int(folded.max(initial=0)).bit_length() + 7) // 8
    return [len(numbers), width, order], _planes(folded.astype("<i8"), width)


def _planes(numbers: Array, width: int) -> bytes:
    return numbers.view(np.uint8).reshape(-1, 8)[:, :width].T.tobytes()

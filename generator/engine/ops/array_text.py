"""An array of one or two dimensions as numpy prints it."""

from typing import Any

import numpy as np

from ..errors import require
from ..formatting import browser_spec
from .elementwise import where
from .reductions import any_, max_, min_, sum_
from .shaping import expand_dims, take
from .terms import as_array, assume, cast, flat, has_kind, length, ndim, op

_SPACES = np.array([" " * count for count in range(40)])
_USUAL = {"floatmode": "maxprec", "formatter": None, "legacy": False, "sign": "-"}


def array_text(values: Any) -> Any:
    options = np.get_printoptions()
    require(ndim(values) in (1, 2) and not has_kind(values, "sc") and _USUAL.items() <= options.items())
    rank, cells = ndim(values), flat(as_array(values))
    assume((length(cells) > 0) & (length(cells) <= options["threshold"]))
    if has_kind(cells, "b"):
        words, before, after, width = where(cells, "True", "False"), cast(cells, "i"), 0, 5
    elif has_kind(cells, "i"):
        words, widths = _formatted(cells, "d"), _digits(cells) + (cells < 0)
        before, after, width = max_(widths) - widths, 0, max_(widths)
    else:
        words, before, after, width = _floats(cells, options["precision"], options["suppress"])
    count = length(values, -1)
    column = op("arange", length(cells)) % count
    in_a_line = np.maximum((options["linewidth"] + 1 - 2 * rank) // (width + 1), 1)
    ends_row, wraps = column == count - 1, (column % in_a_line == in_a_line - 1) & (column < count - 1)
    is_last = op("arange", length(cells)) == length(cells) - 1
    gap = where(is_last, "", where(ends_row, "]\n [", where(wraps, "\n" + " " * rank, " ")))
    pieces = op("add", op("add", take(_SPACES, before), words), op("add", take(_SPACES, where(wraps, 0, after)), gap))
    return op("add", op("add", "[" * rank, op("join", pieces, options=("",))), "]" * rank)


def _formatted(cells: Any, spec: str) -> Any:
    return op("format", cells, options=("python", browser_spec(spec)))


def _digits(wholes: Any) -> Any:
    return 1 + sum_(expand_dims(abs(wholes), 1) >= 10.0 ** np.arange(1, 17), 1)


def _floats(cells: Any, precision: int, suppress: bool) -> tuple[Any, Any, Any, Any]:
    """Each number's text, the spaces before and after it, and the width of them all."""
    require(precision <= 10)
    size = abs(cells)
    assume((size < 1e99) & ((size == 0) | (size > 1e-99)))
    largest, least = max_(size), min_(where(size > 0, size, np.inf))
    is_scientific = (largest >= 1e8) | ((least < 1e-4) | (largest / least > 1000)) & (not suppress)
    scaled = where(is_scientific & (size > 0), size / 10 ** np.floor(np.log10(size)), size)
    fraction = np.rint((scaled - np.floor(scaled)) * 10**precision)
    decimals = sum_(expand_dims(fraction, 1) % 10.0 ** np.arange(1, precision + 1) != 0, 1)
    most = max_(decimals)
    decimals = where(is_scientific, most, decimals)
    words: Any = ""
    for count in range(precision + 1):
        text = where(is_scientific, _formatted(cells, f"#.{count}e"), _formatted(cells, f"#.{count}f"))
        words = where(decimals == count, text, words)
    is_negative = cells + 1 / cells < 0
    wholes = where(is_scientific, 1, _digits(np.floor(size) + (fraction == 10**precision))) + is_negative
    return words, max_(wholes) - wholes, most - decimals, max_(wholes) + 1 + most + 4 * any_(is_scientific)

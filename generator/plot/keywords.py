"""Checks of a plot's keywords, in the author's own words. Altair would name the property that each becomes."""

from collections.abc import Collection, Mapping, Sequence
from math import inf
from typing import Any

import numpy as np

from ..engine import is_live, start_value
from ..errors import UsageError, did_you_mean

# The least and the most of each keyword that is one number, and how to say so.
_NUMBERS = {
    "opacity": (0, 1, "a number from 0 to 1"),
    "thickness": (0, inf, "a number of pixels"),
    "size": (0, inf, "a number that is not negative"),
    "rotation": (-inf, inf, "a number of degrees"),
    "azim": (-inf, inf, "a number of degrees"),
    "elev": (-90, 90, "degrees from -90 to 90"),
    "width": (1, inf, "a number of pixels"),
    "height": (1, inf, "a number of pixels"),
}
_MATPLOTLIBS = {
    "alpha": "opacity",
    "c": "colors",
    "fontsize": "size",
    "linewidth": "thickness",
    "linewidths": "thickness",
    "lw": "thickness",
    "s": "size",
    "xlabel": "x_title",
    "xlim": "x_domain",
    "ylabel": "y_title",
    "ylim": "y_domain",
}


def check_keywords(options: Mapping[str, Any], known: Collection[str]) -> None:
    for key in sorted(options.keys() - known):
        meant = ours if (ours := _MATPLOTLIBS.get(key, "")) in known else key
        fix = did_you_mean(meant, known, f"use one of {', '.join(known)}")
        raise UsageError(f"this plot has no option `{key}`", fix)
    for key, (least, most, wanted) in _NUMBERS.items():
        if key in options and not (options[key] is None and key in ("width", "height")):
            value = start_value(options[key])
            if not (is_number(value) and least <= value <= most):
                raise UsageError(f"`{key}` cannot be {brief(value)}", f"give {wanted}")


def is_number(value: Any) -> bool:
    """One real and finite number."""
    if not isinstance(value, int | float | np.generic | np.ndarray):
        return False
    return np.ndim(value) == 0 and np.asarray(value).dtype.kind in "biuf" and bool(np.isfinite(value))


def brief(value: Any) -> str:
    return "an array" if isinstance(value, np.ndarray) and value.ndim else repr(value)[:60]


def require_fixed(**options: Any) -> None:
    for name in (name for name, value in options.items() if is_live(value)):
        raise UsageError(f"a plot's `{name}` cannot follow a control", "give it a fixed value")


def require_one_of(name: str, given: Any, allowed: Sequence[Any]) -> None:
    if not isinstance(given, str | bool) or given not in allowed:
        raise UsageError(f"`{name}` cannot be {given!r}", f"use {' or '.join(map(repr, allowed))}")

"""How the browser computes a function: each recipe spells one in terms of the browser's few operations.

A recipe is only a proposal. The planner compares it with the real function, and makes a table where they differ.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from ..distributions import standard_name
from . import calculus, densities, indexing, language, reductions, shaping
from .terms import Recipe, array, flat, has_type, kind, recipe, registered_recipe, require

_LIKE_NUMPY = "sum mean var std min max prod any all argmax argmin argsort cumsum cumprod clip round dot ravel reshape"
_LIKE_NUMPY += " transpose take repeat nonzero searchsorted astype copy squeeze"

_METHODS: dict[str, Any] = {
    **{name: registered_recipe(getattr(np, name)) for name in _LIKE_NUMPY.split()},
    "flatten": flat,
    "tolist": array,
    "to_numpy": shaping.as_dtype,
    "item": lambda value: shaping.reshape(value, ()),
    "format": language.format_method,
    "join": language.join,
}

# pandas skips NaN and matches labels, so a Series is an array only where neither can matter.
_SERIES_METHODS: dict[str, Any] = {
    "sum": reductions.nansum,
    "mean": reductions.nanmean,
    "max": reductions.nanmax,
    "min": reductions.nanmin,
    **{name: _METHODS[name] for name in ("to_numpy", "tolist", "clip", "copy", "astype", "round")},
}


def _is_series(value: Any) -> bool:
    return has_type(value, lambda held: held.__module__.startswith("pandas"))


@recipe("engine.arithmetic.call_method")
def _method(owner: Any, name: str, /, *args: Any, **kwargs: Any) -> Any:
    methods = _SERIES_METHODS if _is_series(owner) else _METHODS
    require(name in methods)
    return methods[name](owner, *args, **kwargs)


def is_known_method(name: str) -> bool:
    return name in _METHODS


def recipe_for(function: Any) -> Recipe | None:
    owner = getattr(function, "__self__", None)
    if standard_name(owner):
        return densities.distribution_recipe(owner, function.__name__)
    if isinstance(owner, np.ufunc) and (elementwise := registered_recipe(owner)):
        return reductions.ufunc_method(owner.__name__, function.__name__, elementwise)
    return registered_recipe(function)


def is_pure(function: Any) -> bool:
    """Whether a function is known to be quick and to change nothing."""
    return recipe_for(function) is not None or function is repr


def rewrite(function: Callable[..., Any], args: list[Any], kwargs: dict[str, Any]) -> Any:
    """The call in the browser's operations: a term, a constant or a tuple of them. May raise anything."""
    found = recipe_for(function)
    require(found)
    if any(map(_is_series, (*args, *kwargs.values()))):
        if function is operator.getitem:
            require(kind(args[1]) == "b")
        elif found in (reductions.sum_, reductions.mean, reductions.max_, reductions.min_):
            found = _SERIES_METHODS[function.__name__]
        else:
            require(getattr(found, "func", found).__module__ not in (reductions.__name__, calculus.__name__))
    return found and found(*args, **kwargs)


__all__ = ["calculus", "indexing", "is_known_method", "is_pure", "rewrite"]

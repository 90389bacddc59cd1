"""Recognising scipy.stats distributions without importing scipy.stats, which takes over a second."""

import sys
from typing import Any

# Methods that work element by element, so that one call can fill a whole table.
ELEMENTWISE_METHODS = frozenset(["pdf", "logpdf", "pmf", "logpmf", "cdf", "logcdf", "sf", "logsf", "ppf", "isf"])


def standard_name(candidate: Any) -> str | None:
    """ "beta" for `stats.beta`, and None for all that is not such a distribution."""
    stats = sys.modules.get("scipy.stats")
    if stats is None or not isinstance(candidate, stats.rv_continuous | stats.rv_discrete):
        return None
    name = getattr(candidate, "name", "")
    return name if getattr(stats, name, None) is candidate else None


def frozen_parts(candidate: Any) -> tuple[Any, tuple[Any, ...], dict[str, Any]] | None:
    """The distribution and arguments of an object such as `stats.beta(2, 3)`."""
    stats = sys.modules.get("scipy.stats")
    if stats is None or not isinstance(candidate, stats.distributions.rv_frozen):
        return None
    family = getattr(stats, candidate.dist.name, None)
    return (family, candidate.args, candidate.kwds) if type(family) is type(candidate.dist) else None

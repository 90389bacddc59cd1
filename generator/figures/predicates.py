"""A live boolean as the test of a condition or a filter."""

from functools import cache
from typing import Any

import numpy as np

from ..engine.tracing.tracer import tracing


@cache
def allow_plain_booleans() -> None:
    """Altair takes the param that stands for one, but not the `bool` it is when the chapter is run as plain Python."""
    import altair as alt

    api: Any = alt.api
    strict = api._predicate_to_condition

    def lenient(predicate: Any, **options: Any) -> Any:
        if isinstance(predicate, bool | np.bool_) and not tracing():
            predicate = "true" if predicate else "false"
        return strict(predicate, **options)

    api._predicate_to_condition = lenient

"""The engine: it records what follows the controls, and works out how a page can show it.

`tracing` runs a scenario on symbolic controls and records a `graph`. `planning` turns each node into a constant, a
table that `tables` precomputes, or arithmetic that `recipes` spells in the browser's `operations`.
"""

from .formatting import show, show_each
from .interface import (
    controls_of,
    formatted,
    is_live,
    is_operator,
    is_plain_run,
    possible_values,
    rows,
    start_value,
    text_parts,
)
from .planning.precision import Precision
from .replay import Replay
from .run import active, direct, register, registered
from .tracing.calls import call
from .tracing.live import Live

__all__ = [
    "Live",
    "Precision",
    "Replay",
    "active",
    "call",
    "controls_of",
    "direct",
    "formatted",
    "is_live",
    "is_operator",
    "is_plain_run",
    "possible_values",
    "register",
    "registered",
    "rows",
    "show",
    "show_each",
    "start_value",
    "text_parts",
]

"""The engine: it records what follows the controls, and works out how a page can show it.

`tracing` runs a scenario on symbolic controls and records a `graph`. `planning` turns each node into a constant, a
table that `tables` precomputes, or arithmetic that `recipes` spells in the browser's `operations`.
"""

from .interface import controls_of, is_live, rows, start_value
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
    "is_live",
    "register",
    "registered",
    "rows",
    "start_value",
]

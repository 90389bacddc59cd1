"""The ways in which a group of widgets can be put in a page, and what the build learns from trying one."""

from dataclasses import dataclass, field
from enum import IntEnum
from math import inf
from typing import Any

from .items import Remark


class Strategy(IntEnum):
    """Each is tried if those before it fail."""

    TRACED = 0
    THINNED = 1  # traced, with few enough steps for any call to be a table
    COARSE = 2  # traced, with fewer still
    STORED = 3  # run as plain Python at every state
    FIXED = 4  # shown as it starts, with no controls


MOST_STATES = {Strategy.THINNED: 3000, Strategy.COARSE: 300, Strategy.STORED: 300}


@dataclass(frozen=True)
class Treatment:
    strategy: Strategy = Strategy.TRACED
    cause: Remark | None = None  # why it could not be traced as it stands
    most_states: float = inf  # that there is time for
    bounded_since: str = ""  # why it has no box for any text or number, and no count of a button's presses


LATER_CELLS = -1  # among the numbers of the groups, this stands for all widgets that later cells follow


@dataclass
class Followed:
    """What the build needs to know of a group, to tell which one a problem belongs to."""

    lines: set[int]
    blocks: set[int]
    states: int = 0
    kept_states: int = 0  # after thinning
    is_unbounded: bool = False  # whether it has a box for any text or number, or counts presses
    is_stuck: bool = False  # whether a single call took too long
    is_traced: bool = False
    controls: list[Any] = field(default_factory=list)

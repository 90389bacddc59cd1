"""What is known of some figures besides what matplotlib holds: the live values in them, and the branches that drew."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from ..engine import Branch
from .stand_ins import StandIns


@dataclass
class Sheet:
    """Each dictionary is by one of matplotlib's objects. All are empty for a figure that follows no control."""

    stand_ins: StandIns = field(default_factory=StandIns)
    branches: dict[Any, Branch] = field(default_factory=dict)  # where an artist was added, if not everywhere
    visible: dict[Any, Any] = field(default_factory=dict)  # live, for an artist whose `set_visible` follows a control
    scaled: set[Any] = field(default_factory=set)  # artists that autoscaling saw with stand-ins, or in a branch
    # By axis, limits that were set in a branch.
    limits: defaultdict[Any, list[tuple[Branch, Any, Any]]] = field(default_factory=lambda: defaultdict(list))
    estimated: set[Any] = field(default_factory=set)  # axes with a limit that was set to an automatic one
    spans: dict[Any, tuple[Any, Any]] = field(default_factory=dict)  # by axis, ticks that widen automatic limits
    color_limits: dict[Any, tuple[Any, Any]] = field(default_factory=dict)  # by norm; None where it is matplotlib's
    barred: set[Any] = field(default_factory=set)  # norms with a colour bar, which keeps their limits apart
    grids: dict[Any, dict[str, Any]] = field(default_factory=dict)  # the live arguments of a contour set or a mesh
    outlines: dict[Any, tuple[Any, Any]] = field(default_factory=dict)  # live, of a patch that was made with examples
    matrices: dict[Any, Any] = field(default_factory=dict)  # by id, an affine transform and its six live numbers
    skipped: dict[Any, Any] = field(default_factory=dict)  # by colour cycle: colours taken by branches that did not run
    sources: dict[Any, Any] = field(default_factory=dict)  # by the key in a legend, the artist that it stands for
    # By figure that pyplot made unasked in a branch, the branches that have drawn on it.
    implicit: dict[Any, list[Branch]] = field(default_factory=dict)

    def matrix_of(self, affine: Any) -> Any:
        return self.matrices[id(affine)][1] if id(affine) in self.matrices else affine.to_values()

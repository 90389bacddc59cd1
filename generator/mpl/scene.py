"""A figure as it has been read from matplotlib's artists. Any number, text or colour in it may be live."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from ..engine import Branch, Display, is_live

Color = tuple[
    Any, Any, Any, Any
]  # red, green, blue and alpha; each is one number, or one for each row, or None from a scale
Kind = Literal["line", "polygon", "area", "rule", "rect", "symbol", "text", "arrow", "image"]
Space = Literal["data", "axes"]  # the second runs from 0 to 1 across the panel

CLEAR: Color = (0.0, 0.0, 0.0, 0.0)
BLACK: Color = (0.0, 0.0, 0.0, 1.0)
WHITE: Color = (1.0, 1.0, 1.0, 1.0)


class Unfollowable(Exception):
    """The page cannot draw this, so matplotlib must."""

    def __init__(self, why: str, artist: Any = None) -> None:
        super().__init__(why)
        self.artist = artist  # that is to blame, if one is
        self.step: Any = None  # or the call


def apart(low: Any, high: Any, share: float = 0.05) -> tuple[Any, Any]:
    """Limits that are equal are moved apart, by a share of their size."""
    size = np.maximum(np.abs(low), np.abs(high))
    step = np.where(np.abs(high - low) > 1e-15 * size, 0.0, share * np.where(size > 0, size, 1.0))
    return low - step, high + step


def require(holds: Any, why: str) -> None:
    if not holds:
        raise Unfollowable(why)


def is_clear(color: Color) -> bool:
    return not is_live(color[3]) and not np.any(color[3])


@dataclass(frozen=True, eq=False)
class ColorScale:
    low: Any
    high: Any
    colors: tuple[str, ...]  # evenly spaced
    is_log: bool = False
    is_stepped: bool = False


@dataclass(eq=False)
class Mark:
    kind: Kind
    columns: dict[str, Any]  # they broadcast against each other and against the colours
    fill: Color = CLEAR
    stroke: Color = CLEAR
    style: dict[str, Any] = field(default_factory=dict)  # fixed properties of a Vega-Lite mark
    spaces: tuple[Space, Space] = ("data", "data")
    scale: ColorScale | None = None  # colours the column `value`
    zorder: Any = 0
    branch: Branch = None  # where it is drawn
    is_backdrop: bool = False  # it fills the panel behind the others
    is_boxed: bool = False  # it lies on a box with a colour of its own
    compared: dict[str, Any] | None = None  # what a plain run checks, where it cannot check the columns
    sticky: tuple[tuple[Any, ...], tuple[Any, ...]] = ((), ())  # the margins of each axis stop at these


@dataclass(eq=False)
class PanelAxis:
    low: Any
    high: Any
    is_automatic: bool  # the limits follow the data
    is_estimated: bool  # they come from our own copy of matplotlib's rule for that
    title: Any = ""
    scale: dict[str, Any] = field(default_factory=dict)  # fixed properties of Vega-Lite's scale
    guide: dict[str, Any] | None = None  # ... and of its axis, if there is one
    ticks: Any = None  # where the author placed them
    labels: list[Any] | None = None  # of those ticks


@dataclass(eq=False)
class Key:
    """One entry of a legend."""

    text: Any
    shape: str  # an SVG path
    fill: Color
    stroke: Color
    dash: tuple[float, ...] = ()
    branch: Branch = None


@dataclass(eq=False)
class Legend:
    keys: list[Key]
    title: Any = ""
    corner: str | None = None  # as Vega names it; None for above the panel
    columns: int = 1
    is_framed: bool = True
    font_size: float = 10  # points
    ink: Color = BLACK
    paper: Color = WHITE


@dataclass(eq=False)
class ColorBar:
    scale: ColorScale
    title: Any
    is_vertical: bool
    ticks: Any = None  # where the author placed them
    labels: list[Any] | None = None


@dataclass(eq=False)
class Subplot:
    box: tuple[float, float, float, float]  # left, top, right and bottom, in inches
    x: PanelAxis
    y: PanelAxis
    marks: list[Mark]
    title: Any = ""
    title_color: str | None = None
    background: Color = CLEAR
    is_boxed: bool = False
    aspect: float | None = None  # the length of a unit of y, in those of x
    keeps_box: bool = False  # for that aspect the limits give way, and not the shape of the panel
    shape: float | None = None  # its height over its width, if the author fixed that
    radius: PanelAxis | None = None  # of a polar plot, whose `x` and `y` are those of its square
    legends: list[Legend] = field(default_factory=list)
    color_bars: list[ColorBar] = field(default_factory=list)
    twins: list[tuple[Literal["x", "y"], "Subplot"]] = field(default_factory=list)  # each with the axis that is its own


@dataclass(frozen=True)
class Bitmap:
    """A figure as matplotlib draws it."""

    uri: Any
    width: int
    height: int


@dataclass(eq=False)
class Scene(Display):
    panels: list[Subplot] = field(default_factory=list)
    title: Any = ""
    title_color: str | None = None
    picture: Bitmap | None = None  # in the place of panels
    figure: Any = None  # matplotlib's own, with its settings, in a plain run

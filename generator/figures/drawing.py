"""A finished figure, as plain data."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Picture:
    """The starting state in one layout."""

    layout: str  # "wide" or "narrow"
    svg: str
    width: int
    height: int
    share: float  # of the layout's full width


@dataclass(frozen=True)
class Summary:
    """What a text alternative can say without the author's help."""

    title: str = ""
    x: str = ""
    y: str = ""
    series: tuple[str, ...] = ()


@dataclass(frozen=True)
class Drawing:
    pictures: tuple[Picture, ...]
    script: str  # JSON for the page's script, safe inside a <script> element
    scripts: tuple[str, ...]  # the names of those that the figure may load
    recipe: str  # JSON: the Vega-Lite spec, and where the model holds its rows and scalars
    summary: Summary
    off_scale: bool  # at the starting state
    drag: str  # the axes that dragging follows: "", "x", "y" or "xy"
    pin: bool

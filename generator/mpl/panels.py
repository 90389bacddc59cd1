"""From a figure to a scene: its panels, with their axes, legends and colour bars."""

from typing import Any

import numpy as np
from matplotlib.axes._secondary_axes import SecondaryAxis
from matplotlib.legend import Legend as LegendArtist

from ..engine import also, current_branch, in_branch, is_live, undecided
from .artists import PanelReader, marks_of
from .calls import FOLLOWED_AXES
from .colors import guide_color, is_pale
from .guides import is_at_edge, read_guide, scale_of, secondary_axis, spine_marks
from .legends import add_color_bar, legend_of
from .limits import limits_of
from .polar import flatten
from .scene import CLEAR, Scene, Subplot, Unfollowable, is_clear, require
from .sheet import Sheet


def scene_of(figure: Any, sheet: Sheet, with_ticks: bool = True) -> Scene:
    """Raises Unfollowable if the page cannot draw all of the figure."""
    others = [*figure.artists, *figure.lines, *figure.patches, *figure.images, *figure.subfigs]
    for artist in (artist for artist in others if artist.get_visible()):
        raise Unfollowable(f"the page cannot draw a {type(artist).__name__} outside the axes", artist)
    bars = [axes._colorbar for axes in figure.axes if hasattr(axes, "_colorbar")]
    shown = [axes for axes in figure.axes if axes.get_visible() and not hasattr(axes, "_colorbar")]
    require(shown, "it has no axes")
    title = figure._suptitle
    panels: dict[Any, Subplot] = {}
    for axes in shown:
        texts = [text for text in figure.texts if text is not title and axes is _nearest(shown, text.get_position())]
        legends = figure.legends if axes is shown[0] else []
        try:
            panel = _panel(sheet, axes, texts, legends, with_ticks)
            near = [bar for bar in bars if axes is _nearest(shown, bar.ax.get_position().get_points().mean(0), bar)]
            for bar in [*(child._colorbar for child in axes.child_axes if hasattr(child, "_colorbar")), *near]:
                add_color_bar(panel, PanelReader(sheet, axes, panel.x, panel.y), bar)
            host = next((other for other in panels if other in axes._twinned_axes.get_siblings(axes)), None)
        except Unfollowable as error:
            error.artist = error.artist or axes
            raise
        if host is None:
            panels[axes] = panel
        else:
            panels[host].twins.append(("y" if axes.get_shared_x_axes().joined(axes, host) else "x", panel))
    if title is None:
        return Scene(list(panels.values()))
    return Scene(list(panels.values()), sheet.stand_ins.read_text(title.get_text()), guide_color(title.get_color()))


def _nearest(candidates: list[Any], point: Any, bar: Any = None) -> Any:
    def distance(axes: Any) -> float:
        corners = axes.get_position(original=True).get_points()
        return float(np.hypot(*(np.clip(point, *corners) - point)))

    parents = getattr(bar.ax, "_colorbar_info", {}).get("parents") if bar else None
    return min([axes for axes in candidates if axes in (parents or ())] or candidates, key=distance)


def _panel(sheet: Sheet, axes: Any, texts: list[Any], legends: list[Any], with_ticks: bool) -> Subplot:
    require(type(axes) in FOLLOWED_AXES, f"the page cannot draw {axes.name} axes")
    for child in axes.child_axes:
        require(hasattr(child, "_colorbar") or type(child) is SecondaryAxis, "the page cannot draw axes within axes")
    x, y = limits_of(sheet, axes, "x"), limits_of(sheet, axes, "y")
    reader, read_text = PanelReader(sheet, axes, x, y), sheet.stand_ins.read_text
    artists = [artist for artist in axes._children if type(artist) is not LegendArtist]
    marks = sorted(marks_of(reader, [*artists, *texts]), key=lambda mark: mark.zorder)
    titles = [text for side in ("left", "center", "right") if (text := axes.get_title(side))]
    require(len(titles) < 2 or not any(map(is_live, map(read_text, titles))), "it has several live titles")
    (left, bottom), (right, top) = axes.get_position(original=True).get_points() * axes.figure.get_size_inches()
    panel = Subplot((left, -top, right, -bottom), x, y, marks, read_text("   ".join(titles)))
    panel.title_color = guide_color(axes.title.get_color())
    own = [artist for artist in (*axes._children, axes.get_legend()) if type(artist) is LegendArtist]
    for legend in dict.fromkeys([*own, *legends]):
        if legend.get_visible() and undecided(sheet.branches.get(legend), current_branch()) is not None:
            with in_branch(also(sheet.branches.get(legend))):
                panel.legends.append(legend_of(reader, legend))
    if axes.name == "polar":
        flatten(panel, axes, with_ticks)
    else:
        _read_frame(panel, reader, with_ticks)
    return panel


def _read_frame(panel: Subplot, reader: PanelReader, with_ticks: bool) -> None:
    """The background, the shape and the axes."""
    axes, x, y, marks, read_text = reader.axes, panel.x, panel.y, panel.marks, reader.sheet.stand_ins.read_text
    is_framed = axes.axison and axes.get_frame_on()
    panel.is_boxed, panel.shape = is_framed and all(map(is_at_edge, axes.spines.values())), axes.get_box_aspect()
    panel.background = reader.color(axes.get_facecolor()) if is_framed and axes.patch.get_visible() else CLEAR
    if is_clear(panel.background) and not is_pale(paper := reader.color(axes.figure.get_facecolor())):
        panel.background = paper
    if axes.get_aspect() != "auto" and axes.get_xscale() == axes.get_yscale() == "linear":
        panel.aspect, panel.keeps_box = axes.get_aspect(), axes.get_adjustable() == "datalim"
    for name, found in (("x", x), ("y", y)):
        axis = getattr(axes, f"{name}axis")
        found.scale = scale_of(axis)
        if axes.axison and axis.get_visible():
            found.title = read_text(axis.get_label_text()) if axis.label.get_visible() else ""
            marks[:0] = read_guide(reader, axis, found) if with_ticks else []
        elif is_framed and is_at_edge(axes.spines["bottom" if name == "x" else "left"]):
            is_twin = len(axes._twinned_axes.get_siblings(axes)) > 1
            found.guide = None if is_twin else {"domain": True, "ticks": False, "labels": False, "grid": False}
    marks[:0] = spine_marks(reader, panel) if is_framed and with_ticks else []
    for child in (child for child in axes.child_axes if type(child) is SecondaryAxis):
        other = secondary_axis(reader, child, with_ticks)
        twin = Subplot(panel.box, *((other, y) if child._orientation == "x" else (x, other)), [])
        panel.twins.append((child._orientation, twin))

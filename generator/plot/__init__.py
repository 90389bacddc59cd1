"""Common plots. Each takes plain or live values and returns an ordinary Altair chart, to layer with + or join with |.

`colors` is a palette name or CSS colour, a list of them in the order of the series, or a dict by series.
Plots with axes also take the keywords of `Axes`: `x_title`, `y_domain`, `y_log` and so on.
"""

from .axes import free
from .counts import bars, histogram
from .curves import area, band, lines
from .diagrams import area_diagram, icon_array
from .grids import heatmap
from .points import interval, marker, scatter
from .trees import tree

__all__ = [
    "area",
    "area_diagram",
    "band",
    "bars",
    "free",
    "heatmap",
    "histogram",
    "icon_array",
    "interval",
    "lines",
    "marker",
    "scatter",
    "tree",
]

"""The calls that add artists, made with live data.

Where matplotlib keeps an argument as it is, it gets a stand-in. Where it computes with one, as for bars and histograms,
the same arithmetic is done here on the live values, and the artists are given stand-ins for the results.
"""

from ..calls import Handler
from .areas import fill_between, stackplot
from .bars import bar, bar_label, hist
from .dataframes import plot_frame
from .lines import errorbar, lines_between, plot, polar, stairs, stem
from .mapped import clabel, contour, hist2d, imshow, matshow, pcolormesh, quiver, scatter
from .notes import added, annotate, arrow, constructed, keeping, span

__all__ = ["PLOTS", "clabel", "constructed", "plot_frame", "polar"]

PLOTS: dict[str, Handler] = {
    **dict.fromkeys(("plot", "step", "fill", "semilogx", "semilogy", "loglog"), plot),
    **dict.fromkeys(("add_patch", "add_artist", "add_line", "add_collection"), added),
    **dict.fromkeys(("text", "annotate"), annotate),
    **dict.fromkeys(("vlines", "hlines"), lines_between),
    **dict.fromkeys(("axvspan", "axhspan"), span),
    **dict.fromkeys(("fill_between", "fill_betweenx"), fill_between),
    **dict.fromkeys(("bar", "barh"), bar),
    **dict.fromkeys(("contour", "contourf"), contour),
    **dict.fromkeys(("pcolor", "pcolormesh"), pcolormesh),
    **{handler.__name__: handler for handler in (stackplot, stairs, bar_label, matshow, clabel)},
    "axvline": keeping("x", "ymin", "ymax"),
    "axhline": keeping("y", "xmin", "xmax"),
    "axline": keeping("xy1", "xy2", "slope"),
    **{handler.__name__: handler for handler in (scatter, arrow, hist, hist2d, errorbar, stem, quiver, imshow)},
}

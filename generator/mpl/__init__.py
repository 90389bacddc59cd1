"""matplotlib's figures as ours. The real library builds each one, and its artists become the layers of a chart.

| Stage | Modules |
|---|---|
| Give each run its own pyplot, and tell the tracer what draws | `backend`, `libraries`, `running` |
| Make each call with stand-ins for its live values | `dispatch`, `calls`, `plots`, `settings`, `transforms` |
| Carry the live values through matplotlib | `stand_ins`, `sheet` |
| Keep the calls, and replay them where one chart will not do | `session`, `steps`, `pictures` |
| Read the artists into a scene | `panels`, `guides`, `polar`, `legends`, `artists`, `limits`, `shapes`, `scene` |
| Write the scene as Vega-Lite, or for the comparison | `charts`, `arrangement`, `layers`, `contents` |
| Fit its colours and words to the page | `ground`, `colors`, `wording` |

Importing this package does not import matplotlib.
"""

from .contents import contents
from .running import CANVAS, display, flush_figures, framed, is_artist, isolated, keep_open, pictured, with_scenes
from .scene import Bitmap, Scene

__all__ = [
    "CANVAS",
    "Bitmap",
    "Scene",
    "contents",
    "display",
    "flush_figures",
    "framed",
    "is_artist",
    "isolated",
    "keep_open",
    "pictured",
    "with_scenes",
]

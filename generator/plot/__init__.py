"""Common plots. Each takes plain or live values and returns an ordinary Altair chart, to layer with + or join with |.

`colors` is a palette name or CSS colour, a list of them in the order of the series, or a dict by series.
Plots with axes also take the keywords of `Axes`: `x_title`, `y_domain`, `y_log` and so on.
"""

# Each module lists its own plots in `__all__`.
from .axes import *  # noqa: F403
from .counts import *  # noqa: F403
from .curves import *  # noqa: F403
from .diagrams import *  # noqa: F403
from .fields import *  # noqa: F403
from .graphs import *  # noqa: F403
from .heatmaps import *  # noqa: F403
from .images import *  # noqa: F403
from .points import *  # noqa: F403
from .shapes import *  # noqa: F403
from .surfaces import *  # noqa: F403
from .trees import *  # noqa: F403

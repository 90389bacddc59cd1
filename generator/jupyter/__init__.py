"""What Jupyter gives a notebook: displays, widgets and the shell.

A chapter that imports `ipywidgets` or `IPython` gets the stand-ins of this package, by a rewrite of its import
statements. Neither library is needed, and no other code sees them replaced. A stand-in is a plain object, so the tracer
follows it like one of the author's, and its value can be live.

| Module | Job |
|---|---|
| `ipywidgets`, `ipython`, `display`, `traitlets`, `matplotlib_widgets` | The namespaces that a chapter imports |
| `widget`, `kinds`, `containers`, `interaction` | The widgets, and `interact` with its kin |
| `representation` | What stands on the page for an object |
| `open_figures` | Puts back the figures that a trial has drawn on |
| `later_cells` | Widgets with no handler, whose values later cells read |
| `unavailable` | The rest of their names, which can be imported but not called |
| `animations` | A player for the frames of `to_jshtml` |
| `session` | One run's widgets and handlers, and what each `Output` holds |
| `groups`, `trials`, `study` | Which widgets work together, and what their handlers do |
| `inputs`, `following`, `calling` | Makes controls of widgets, and calls their handlers with the controls' values |
| `treatments` | What is tried next for widgets that cannot be traced |
| `layout`, `stored` | From what was shown to the items of a block |
"""

from .display import display as _display
from .following import follow_widgets
from .imports import as_notebook, with_stand_ins
from .interaction import interact, interact_manual, interactive, interactive_output
from .ipython import get_ipython
from .items import Controls, Remark, Rich, Text
from .later_cells import offer_to_later_cells
from .representation import cell_value, close_block
from .session import Session
from .treatments import LATER_CELLS, MOST_STATES, Followed, Strategy, Treatment

SHOW_VALUE = "_show_value_"

# What a chapter can use with no import.
BUILT_IN = {
    SHOW_VALUE: cell_value,
    "display": _display,
    "get_ipython": get_ipython,
    "interact": interact,
    "interact_manual": interact_manual,
    "interactive": interactive,
    "interactive_output": interactive_output,
}

__all__ = [
    "BUILT_IN",
    "LATER_CELLS",
    "MOST_STATES",
    "SHOW_VALUE",
    "Controls",
    "Followed",
    "Remark",
    "Rich",
    "Session",
    "Strategy",
    "Text",
    "Treatment",
    "as_notebook",
    "close_block",
    "follow_widgets",
    "offer_to_later_cells",
    "with_stand_ins",
]

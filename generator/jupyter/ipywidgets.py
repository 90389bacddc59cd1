"""Stands in for `ipywidgets`."""

import sys
from typing import Any

from . import containers, interaction, kinds
from .representation import flush_figures
from .unavailable import unavailable
from .widget import Layout, Style, Widget

_UNFOLLOWED = """
    Audio ColorsInput Controller DatePicker DatetimePicker FileUpload FloatsInput IntsInput NaiveDatetimePicker
    TagsInput TimePicker Video
"""
_NAMES: dict[str, Any] = {
    **{name: type(name, (kinds.Unfollowed,), {"__module__": __name__}) for name in _UNFOLLOWED.split()},
    **{
        name: kind
        for name, kind in (vars(kinds) | vars(containers)).items()
        if isinstance(kind, type) and issubclass(kind, Widget)
    },
    "Layout": Layout,
    **{
        name: getattr(interaction, name)
        for name in ("interact", "interact_manual", "interactive", "interactive_output")
    },
    "fixed": interaction.fixed,
    **dict.fromkeys(["link", "jslink"], interaction.link),
    **dict.fromkeys(["dlink", "jsdlink"], interaction.dlink),
    **dict.fromkeys(["Style", "ButtonStyle", "SliderStyle", "ToggleButtonsStyle"], Style),
    **dict.fromkeys(["widgets", "interaction"], sys.modules[__name__]),
    "show_inline_matplotlib_plots": flush_figures,
}
for _base in ("Number", "Bounded", "Presses", "Range", "Seed", "Selection", "Unfollowed"):
    del _NAMES[_base]

__all__ = list(_NAMES)
__version__, version_info = "8.1.0", (8, 1, 0)
globals().update(_NAMES)


def __getattr__(name: str) -> Any:
    return unavailable("ipywidgets'", name)

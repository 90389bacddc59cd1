"""Stands in for `IPython` and its shell, with what notebooks ask of them."""

import sys
from typing import Any

from .. import mpl
from ..engine import output
from . import display, ipywidgets
from .display import set_matplotlib_formats
from .items import Remark
from .session import session
from .unavailable import unavailable

__all__ = ["InteractiveShell", "display", "figsize", "get_ipython", "set_matplotlib_formats"]

core = lib = html = interactiveshell = pylabtools = backend_inline = sys.modules[__name__]
widgets = ipywidgets
__version__, version_info = "9.0.0", (9, 0, 0, "")

_KEEPING_FIGURES = ("notebook", "nbagg", "widget", "ipympl")


class ZMQInteractiveShell:
    """Code looks for this name to tell that it is in a notebook."""

    def run_line_magic(self, name: str, line: str = "") -> None:
        """Any other magic only sets up an interactive session."""
        if name in ("matplotlib", "pylab") and any(word in _KEEPING_FIGURES for word in line.split()):
            mpl.keep_open()
            if current := session():
                current.keeps_figures = True

    def system(self, *_: Any) -> None:
        output(Remark("a shell command or cell magic is not run", "do it in Python if the page needs it"))

    run_cell_magic = getoutput = system

    def magic(self, line: str) -> None:
        self.run_line_magic(*line.lstrip("%").split(maxsplit=1))


InteractiveShell = ZMQInteractiveShell


def get_ipython() -> ZMQInteractiveShell:
    return ZMQInteractiveShell()


def figsize(width: float, height: float) -> None:
    sys.modules["matplotlib"].rcParams["figure.figsize"] = [width, height]


def __getattr__(name: str) -> Any:
    return unavailable("IPython's", name)

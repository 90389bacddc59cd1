"""matplotlib's figures, as the rest of the build asks for them."""

import sys
from typing import Any

from ..errors import UsageError


def _refusal() -> UsageError:
    return UsageError("a matplotlib figure cannot be shown", "draw it with `plot.lines` or Altair")


def flush_figures() -> None:
    if (pyplot := sys.modules.get("matplotlib.pyplot")) and pyplot.get_fignums():
        pyplot.close("all")
        raise _refusal()


def display(value: Any) -> bool:
    return False


def is_artist(value: Any) -> bool:
    return False


def keep_open() -> None:
    pass


def pictured(figure: Any) -> Any:
    return None


def framed(uri: Any, width: int, height: int) -> Any:
    raise _refusal()

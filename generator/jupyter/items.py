"""The entries of a run's log that come from Jupyter's side, and the items of a block that they become."""

from dataclasses import dataclass
from typing import Any, Literal

from ..engine import Display


@dataclass(frozen=True, eq=False)
class Text(Display):
    """Printed text, as its pieces. Each is a string, live or not."""

    parts: tuple[Any, ...]
    is_error: bool = False


@dataclass(frozen=True, eq=False)
class Rich(Display):
    language: Literal["markdown", "html", "label"]
    source: Any  # a string, live or not
    frame: Any = None  # the DataFrame that it shows, since a traced run may have shown a live table for it


@dataclass(frozen=True, eq=False)
class Controls(Display):
    controls: tuple[Any, ...]  # live while tracing


@dataclass(frozen=True)
class Remark(Display):
    """A warning for the author, and if it has a `word` of the theme's, a notice for the reader too."""

    what: str
    fix: str
    word: str = ""
    line: int = 0  # by default, that of the block


@dataclass(frozen=True, eq=False)
class Routing:
    """Output goes to an `Output` widget from here on, or no longer does; or what has been shown is cleared."""

    action: Literal["enter", "exit", "clear"]
    target: Any = None  # for "clear", None means wherever output is going

"""Stands in for `traitlets`, whose links would not take our widgets."""

from importlib import import_module
from typing import Any

from .interaction import dlink, link

__all__ = ["directional_link", "dlink", "link"]

directional_link = dlink


def __getattr__(name: str) -> Any:
    return getattr(import_module("traitlets"), name if not name.startswith("__") else "")

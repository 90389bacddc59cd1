"""Names of Jupyter's libraries that have no stand-in. Notebooks import many that they never use."""

from typing import Any, NoReturn

from ..errors import UsageError


class _Unavailable(type):
    def __call__(cls, *_: Any, **__: Any) -> NoReturn:
        raise UsageError(f"{cls.__doc__} needs a running Jupyter, and has no counterpart in a page", "do without it")


def unavailable(owner: str, name: str) -> Any:
    """It stops the build only if it is called."""
    if name.startswith("_"):
        raise AttributeError(name)
    return _Unavailable(name, (), {"__doc__": f"{owner} `{name}`"})

"""What every function that makes a control does."""

from typing import Any

from ..engine import Control, current_run, is_live
from ..errors import UsageError


def made(control: Control) -> Any:
    if control.label is not None and not isinstance(control.label, str):
        raise UsageError(f"the label {control.label!r} is not text", "put it in quotes")
    run = current_run()
    return run.control(control) if run else control.value_at(control.start)


def require_fixed(kind: str, *settings: object) -> None:
    if _holds_live(settings):
        raise UsageError(
            f"the settings of `{kind}` cannot follow another control",
            "give it fixed settings, and limit its value afterwards",
            "wanted = slider(0, 100)\nheads = min(wanted, flips)",
        )


def _holds_live(value: Any) -> bool:
    return any(map(_holds_live, value)) if type(value) in (list, tuple) else is_live(value)

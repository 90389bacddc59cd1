"""The log of what a run prints and displays, in order. It is the same in a traced run and in a plain one."""

import io
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from typing import Any

from .run import Run, current_run
from .values import Display


@dataclass(frozen=True, eq=False)
class Printed(Display):
    text: Any  # a string, live or not


class Printer(io.TextIOBase):
    """Stands for standard output while prints are shown."""

    encoding = "utf-8"

    def write(self, text: str) -> int:
        if text:
            output(Printed(text))
        return len(text)

    def writable(self) -> bool:
        return True


def output(item: Any) -> None:
    """Show something here. Under a branch that follows a control, it is shown only where that branch is taken."""
    if run := current_run():
        run.output(item)


@contextmanager
def showing_prints() -> Iterator[None]:
    with redirect_stdout(Printer()):
        yield


@contextmanager
def outputs_apart() -> Iterator[Run]:
    """Run some code as plain Python, with a log of its own."""
    with (run := Run()).current(), showing_prints():
        yield run

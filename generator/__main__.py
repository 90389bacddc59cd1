"""The `explorable` command, and `python -m explorable`."""

import io
import sys

from .commands.cli import cli


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a title need not fit the terminal's encoding
    cli(prog_name="explorable")


if __name__ == "__main__":
    main()

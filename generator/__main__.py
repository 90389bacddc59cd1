"""The `explorable` command, and `python -m explorable`."""

import io
import os
import sys

from .cli.cli import cli
from .processes import collect_less_often


def main() -> None:
    if sys.getfilesystemencoding() != "utf-8":  # an old POSIX locale, in which files would have other names
        os.execv(sys.executable, [sys.executable, "-P", "-X", "utf8", "-m", __package__, *sys.argv[1:]])
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a title need not fit the terminal's encoding
    collect_less_often()
    cli(prog_name="explorable")


if __name__ == "__main__":
    main()

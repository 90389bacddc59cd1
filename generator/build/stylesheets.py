"""The files that an author's stylesheet refers to."""

import re
from collections.abc import Callable

_REFERENCE = re.compile(
    r"""/\*.*?(?:\*/|\Z)
    | (?P<before>url\(\s*+["']?+|@import\s*+["'])
      (?P<target>(?<=")[^"\n]*+|(?<=')[^'\n]*+|[^\s)]*+)""",
    re.DOTALL | re.IGNORECASE | re.VERBOSE,
)


def is_stylesheet(file: str) -> bool:
    return file.lower().endswith(".css")


def rewrite_references(stylesheet: bytes, address: Callable[[str, int], str]) -> bytes:
    """Replace the target of each url() and @import with `address(target, line)`."""
    text = stylesheet.decode("utf-8-sig", errors="surrogateescape").replace("\r\n", "\n")
    line, counted = 1, 0

    def rewritten(found: re.Match[str]) -> str:
        nonlocal line, counted
        if not found["target"] or found["target"].startswith("#"):
            return found[0]
        line, counted = line + text.count("\n", counted, found.start()), found.start()
        return found["before"] + address(found["target"], line)

    return _REFERENCE.sub(rewritten, text).encode(errors="surrogateescape")

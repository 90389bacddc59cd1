"""The examples in a page of the manual.

Each page is one project. A four-backtick `markdown` fence is a chapter, and the page's bare `scenario` fences
make one more. A fence whose lead-in names a file, as in "In `content/helpers.py`:", is that file.
"""

import re
from collections.abc import Iterator

FENCE = re.compile(
    r"(?:`(?P<file>(?:content|templates)/[^`\s]+\.\w+)`[^`\n]*:\n\n)?"
    r"^(?P<ticks>`{3,})(?P<kind>.*)\n(?P<body>(?s:.*?))^(?P=ticks)$",
    re.MULTILINE,
)


def file_of(fence: re.Match[str]) -> str | None:
    is_chapter = (fence["ticks"], fence["kind"]) == ("````", "markdown")
    return fence["file"] or (f"content/example-at-{fence.start()}.md" if is_chapter else None)


def projects_in(text: str) -> Iterator[dict[str, str]]:
    """The page's files as they stand before each is replaced by a later version, and at the end."""
    files: dict[str, str] = {}
    blocks = []
    for fence in FENCE.finditer(text):
        if fence["kind"].startswith("scenario"):
            blocks.append(f"```{fence['kind']}\n{fence['body']}```\n")
        elif file := file_of(fence):
            if file in files:
                yield dict(files)
            files[file] = fence["body"]
    if blocks:
        files["content/blocks.md"] = "\n".join(blocks)
    if files:
        yield files

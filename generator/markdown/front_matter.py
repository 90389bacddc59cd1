"""FrontMatter matter. It looks like YAML, but every value is the text that was typed: `title: No` is not a boolean."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from ..errors import did_you_mean
from .diagnostics import Diagnostics

_KEYS = ("title", "summary", "author", "date", "draft", "part")
_TRUTH = {"true": True, "yes": True, "false": False, "no": False}
_ENTRY = re.compile(r"([\w-]+)\s*:(?!//)(.*)")
_BLOCK_SCALAR = re.compile(r"[>|][+-]?")
_QUOTED = re.compile(r"""(?:"((?:[^"\\]|\\.)*+)"|'((?:[^']|'')*+)')(?:\s+#.*)?""")


@dataclass(frozen=True)
class FrontMatter:
    title: str = ""
    summary: str = ""
    author: str = ""
    date: str = ""
    draft: bool = False
    part: str = ""
    lines: Mapping[str, int] = field(default_factory=dict, compare=False)  # of each key


def read_front_matter(lines: list[str], diagnostics: Diagnostics) -> tuple[FrontMatter, int]:
    """The front matter, and how many lines it takes."""
    filled = (index for index, line in enumerate(lines) if line.strip() and not line.startswith("#"))
    first, second = next(filled, None), next(filled, None)
    if first is None or second is None or lines[first].rstrip() != "---" or "".join(lines[:first]).strip():
        return FrontMatter(), 0
    if not _ENTRY.match(lines[second].strip()) and lines[second].rstrip() != "---":
        return FrontMatter(), 0  # a horizontal rule
    for last in range(first + 1, len(lines)):
        if lines[last].rstrip() in ("---", "..."):
            return _front(lines[first + 1 : last], first + 2, diagnostics), last + 1
    diagnostics.error(first + 1, "the front matter is not closed", "end it with a line of `---`")
    return FrontMatter(), first + 1


def _front(lines: list[str], first_line: int, diagnostics: Diagnostics) -> FrontMatter:
    entries: dict[str, list[str]] = {}
    where: dict[str, int] = {}
    parts: list[str] | None = None
    for number, line in enumerate(lines, first_line):
        if not line.strip() or line.startswith("#"):
            continue
        if parts is not None and line.startswith((" ", "\t", "- ")):
            parts.append(line.strip())
        elif entry := _ENTRY.match(line.strip()):
            key, parts = entry[1], [entry[2].strip()]
            if key not in _KEYS:
                fix = did_you_mean(key.lower(), _KEYS, f"use one of {', '.join(_KEYS)}")
                diagnostics.error(number, f"`{key}` is not a front matter key", fix)
            elif key in entries:
                diagnostics.error(number, f"`{key}` is already set on line {where[key]}", "remove one of the two")
            else:
                entries[key], where[key] = parts, number
        else:
            diagnostics.error(number, "this line of the front matter has no key", "write it as `key: value`")

    values = {key: _value(parts) for key, parts in entries.items()}
    draft = values.pop("draft", "false").partition("#")[0].strip()
    if draft.lower() not in _TRUTH:
        diagnostics.error(where["draft"], f"`draft` is `{draft}`", "write `true` or `false`")
    return FrontMatter(**values, draft=_TRUTH.get(draft.lower(), False), lines=where)


def _value(parts: list[str]) -> str:
    first, *rest = parts
    if rest and _BLOCK_SCALAR.fullmatch(first):
        return " ".join(rest)
    if not first and all(part.startswith("- ") for part in rest):
        return ", ".join(_value([part[2:].strip()]) for part in rest)
    text = " ".join(parts).strip()
    if not (quoted := _QUOTED.fullmatch(text)):
        return text
    # Other backslashes are left alone: in "$\theta$", YAML would see a tab.
    return quoted[2].replace("''", "'") if quoted[1] is None else re.sub(r'\\(["\\])', r"\1", quoted[1])

"""FrontMatter matter. It looks like YAML, but every value is the text that was typed: `title: No` is not a boolean."""

import codecs
import re
from collections.abc import Mapping
from itertools import takewhile

from msgspec import Struct

from .diagnostics import Diagnostics

_KEYS = ("title", "summary", "author", "date", "draft", "part", "numbered")
# Other tools' keys that we read too. Ignoring `published: false` would publish a draft.
_BORROWED = ("authors", "published", "publish", "math", "bibliography")
# Other tools' keys for what this one has no use for.
_FOREIGN = """
    abbreviations abstract affiliation affiliations aliases always_allow_html categories category citation comments
    crossref csl css description doi documentclass downloads editor editor_options engine execute exports filters
    fontsize format freeze geometry github hide icon id image jupyter jupytext kernelspec keywords knitr label lang
    language layout license mathjax myst mystnb numbering order orphan output params parent parts permalink
    redirect_from search site slug status subject substitutions subtitle tag tags template thumbnail toc type url
    venue weight date-modified date-format header-includes link-citations biblio-style number-sections short_title
    toc-depth code-fold nav_order has_children sidebar_position sidebar_label file_format
""".split()  # noqa: SIM905
_TRUTH = {"true": True, "yes": True, "false": False, "no": False}
_ENTRY = re.compile(r"([\w-]+)\s*:(?!//)(.*)")
_TOML_ENTRY = re.compile(r"([\w-]+)\s*=(.*)")
_MACRO = re.compile(r"""["']?\\+([A-Za-z]+)["']?\s*:\s*(.+)""")
_BLOCK_SCALAR = re.compile(r"[>|][+-]?")
_QUOTED = re.compile(r"""(?:"((?:[^"\\]|\\.)*+)"|'((?:[^']|'')*+)')(?:\s+#.*)?""")


class FrontMatter(Struct, frozen=True):
    title: str = ""
    summary: str = ""
    author: str = ""
    date: str = ""
    draft: bool = False
    part: str = ""
    numbered: bool | None = None  # in a site whose chapters are; by default all but an index
    macros: Mapping[str, str] = {}
    lines: Mapping[str, int] = {}  # of each key


def front_matter_of(data: bytes) -> FrontMatter:
    """Whatever else is wrong with the chapter, so that an unfinished draft cannot stop a build."""
    if not data.removeprefix(codecs.BOM_UTF8).lstrip().startswith((b"---", b"+++")):
        return FrontMatter()
    return read_front_matter(re.split("\r\n|\r|\n", data.decode("utf-8-sig", "replace")), Diagnostics())[0]


def read_front_matter(lines: list[str], diagnostics: Diagnostics) -> tuple[FrontMatter, int]:
    """The front matter, and how many lines it takes."""
    filled = (index for index, line in enumerate(lines) if line.strip() and not line.startswith("#"))
    first, second = next(filled, None), next(filled, None)
    if first is None or second is None or "".join(lines[:first]).strip():
        return FrontMatter(), 0
    fence = lines[first].rstrip()
    entry = {"---": _ENTRY, "+++": _TOML_ENTRY}.get(fence)
    if not entry or (not entry.match(lines[second].strip()) and lines[second].rstrip() != fence):
        return FrontMatter(), 0  # a horizontal rule
    for last in range(first + 1, len(lines)):
        if lines[last].rstrip() in (fence, "..."):
            inside = lines[first + 1 : last]
            if fence == "+++":  # TOML, whose keys end at its first table
                inside = list(takewhile(lambda line: not line.startswith("["), inside))
            return _front_matter(*_entries(inside, first + 2, entry, diagnostics), diagnostics), last + 1
    diagnostics.error(first + 1, "the front matter is not closed", f"end it with a line of `{fence}`")
    return FrontMatter(), first + 1


def _entries(
    lines: list[str], first_line: int, pattern: re.Pattern[str], diagnostics: Diagnostics
) -> tuple[dict[str, list[str]], dict[str, int]]:
    """The lines of each key's value, and the line that each key is on."""
    entries: dict[str, list[str]] = {}
    where: dict[str, int] = {}
    parts: list[str] | None = None
    for number, line in enumerate(lines, first_line):
        if not line.strip() or line.lstrip().startswith("# ") or line.startswith("#"):
            continue
        if parts is not None and line.startswith((" ", "\t", "- ", "]", "}")):
            parts.append(line.rstrip())
        elif entry := pattern.match(line.strip()):
            key, parts = entry[1], [entry[2].strip()]
            if key in entries:
                diagnostics.error(number, f"`{key}` is already set on line {where[key]}", "remove one of the two")
            elif key in _KEYS or key in _BORROWED:
                entries[key], where[key] = parts, number
            elif key in _FOREIGN:
                continue
            elif meant := next((known for known in _KEYS if _is_slip(key.lower(), known)), None):
                diagnostics.error(number, f"`{key}` is not a front matter key", f"did you mean `{meant}`?")
            else:
                diagnostics.warn(number, f"the front matter's `{key}` is ignored", f"the keys are {', '.join(_KEYS)}")
        else:
            diagnostics.error(number, "this line of the front matter has no key", "write it as `key: value`")
    return entries, where


def _is_slip(typed: str, key: str) -> bool:
    """Whether at most one letter is missing, extra, wrong or out of place."""
    typed_less, key_less = ({word, *(word[:i] + word[i + 1 :] for i in range(len(word)))} for word in (typed, key))
    return not typed_less.isdisjoint(key_less)


def _front_matter(entries: dict[str, list[str]], where: dict[str, int], diagnostics: Diagnostics) -> FrontMatter:
    values = {key: _value(parts) for key, parts in entries.items()}

    def flag(key: str, default: bool) -> bool:
        typed = _value([values.get(key, "").partition("#")[0].strip()])
        if key in values and key in _KEYS and typed.lower() not in _TRUTH:
            diagnostics.error(where[key], f"`{key}` is `{typed}`", "write `true` or `false`")
        return _TRUTH.get(typed.lower(), default)

    if "bibliography" in values:
        diagnostics.warn(where["bibliography"], "a chapter's `bibliography` is ignored", "set it in site.toml")
    if re.fullmatch("today|now|last-modified|`r .*`", values.get("date", "")):
        diagnostics.warn(where["date"], f"the date `{values.pop('date')}` is left out", "write the date itself")
    macros = (_MACRO.fullmatch(part.strip()) for part in entries.get("math", ()))
    return FrontMatter(
        **{key: values.get(key, "") for key in ("title", "summary", "date", "part")},
        author=_authors(entries.get("author") or entries.get("authors") or [""]),
        draft=flag("draft", False) or not flag("published", True) or not flag("publish", True),
        numbered=flag("numbered", True) if "numbered" in values else None,
        macros={found[1]: _value([found[2]]) for found in macros if found},
        lines=where,
    )


def _authors(parts: list[str]) -> str:
    """Only the names, where each author also has an address or an affiliation."""
    first, *rest = parts
    if first.startswith("[") and (text := " ".join(map(str.strip, parts))).endswith("]") and "](" not in text:
        return ", ".join(_value([name.strip()]) for name in re.findall(r"""\s*("[^"]*"|'[^']*'|[^,]+)""", text[1:-1]))
    entries = [re.findall(r"([\s-]*)(?:([\w-]+):(?: +|$))?(.*)", part)[0] for part in rest]
    if first or not any(key for _, key, _ in entries):
        return _value(parts)
    depth = min(len(indent) for indent, _, _ in entries)
    return ", ".join(
        _value([name]) for indent, key, name in entries if name and len(indent) == depth and key in ("name", "")
    )


def _value(parts: list[str]) -> str:
    first, *rest = parts = [part.strip() for part in parts]
    if rest and _BLOCK_SCALAR.fullmatch(first):
        return " ".join(rest)
    if not first and all(part.startswith("- ") for part in rest):
        return ", ".join(_value([part[2:].strip()]) for part in rest)
    text = " ".join(parts).strip()
    if not (quoted := _QUOTED.fullmatch(text)):
        return text
    # Other backslashes are left alone: in "$\theta$", YAML would see a tab.
    return quoted[2].replace("''", "'") if quoted[1] is None else re.sub(r'\\(["\\])', r"\1", quoted[1])

"""Where a formula or a Python expression ends."""

import re

_INLINE_FORMULA = re.compile(r"\$((?:[^$\\`]|\\.)++)\$|\$`([^`]++)`\$", re.DOTALL)
_DISPLAY_FORMULA = re.compile(r"\$\$((?:[^$\\]|\\.|\$(?!\$))*+)\$\$", re.DOTALL)
_AMOUNT = re.compile(r"[0-9]|\{\{")
_SURELY_TEX = re.compile(r"\\[A-Za-z]|\^|^[^\W\d]\w* ?= ?$")
_TEX_SIGN = re.compile(r"\\[A-Za-z{,;!|]|(?<!\\)[\^={]|(?<![\\A-Za-z]\w)(?<!\\)_")
_WORD = re.compile(r"[^\W\d_]{3}|[^\W\d_]{2}[.\s]+\w|[^\0-\u2e7f\U0001d000-\U0010ffff]|\w\.\w\.|^\w\. ")
_OPERATOR = re.compile(r"[\w)] *[+<>*/] *[\w(]|\w - \w")
_PYTHON_TOKEN = re.compile(r"""\\.|"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|[{}]""")


def display_formula(text: str, start: int) -> tuple[str, int] | None:
    """The TeX that the `$$` at `start` opens, and the end of its closing `$$`."""
    found = _DISPLAY_FORMULA.match(text, start)
    return (found[1], found.end()) if found else None


def inline_formula(text: str, start: int, always: bool = False) -> tuple[str, int] | None:
    """The TeX that the `$` at `start` opens, and its end; None if it is only a dollar sign.

    With `always`, any two dollar signs hold a formula, as in Jupyter.
    """
    if not (found := _INLINE_FORMULA.match(text, start)):
        return None
    if always or found[2] or _is_maths(text[start - 1 : start], found[1], text[found.end() : found.end() + 2]):
        return found[1] or found[2], found.end()
    return None


def _is_maths(before: str, tex: str, after: str) -> bool:
    """Whether what stands between two dollar signs is a formula, and not the words between two prices."""
    doubtful = tex != tex.strip() or bool(_AMOUNT.match(after))
    if _AMOUNT.match(tex.removeprefix(".")):
        # In "$5 ($p$ is small)", the second sign opens a formula.
        opens_another = not (tex[-1].isalnum() or tex[-1] in "})") and re.match(r"\\|[^\W_]", after)
        return not (doubtful or opens_another or tex.count("{{") > tex.count("}"))
    # "($) or ($)", "5 $, or 6$", "5$-6$"
    doubtful = doubtful or tex[0] in "),.;" or (before.isdigit() and tex[-1].isdigit())
    return not doubtful or bool(_SURELY_TEX.search(tex))


def is_bracketed_maths(text: str, start: int, end: int, used_elsewhere: bool) -> bool:
    r"""Whether `\(...\)` or `\[...\]` is a formula, and not Markdown's escaped brackets as in `\[1\]` or `\(aside\)`.

    `used_elsewhere` says that the chapter has formulas in `\(...\)`, which settles cases like `\(0\)`.
    """
    tex = text[start + 2 : end - 2]
    if _TEX_SIGN.search(tex):
        return True
    if _WORD.search(re.sub(r"\w+\(|\b(?:dx|dy|dt)\b", "(", tex)) or not re.search(r"\w", tex):
        return False
    if text[start + 1] == "[":
        return bool(_OPERATOR.search(tex)) or tex != tex.strip()
    if text[start - 1 : start].isascii() and text[start - 1 : start].isalpha():  # "friend\(s\)"
        return False
    return used_elsewhere or not re.fullmatch(r"[0-9][0-9a-z,–-]*|[ivx]{2,}", tex)


def expression_end(text: str, start: int, closer: str) -> int | None:
    """Where `closer` ends the Python expression that begins at `start`, past its own strings and braces."""
    depth = 0
    for token in _PYTHON_TOKEN.finditer(text, start):
        if token[0] == "{":
            depth += 1
        elif token[0] == "}":
            if depth == 0:
                return token.start() if text.startswith(closer, token.start()) else None
            depth -= 1
    return None

"""Where a formula or a Python expression ends."""

import re

_INLINE_FORMULA = re.compile(r"\$((?:[^$\\`]|\\.)++)\$|\$`([^`]++)`\$", re.DOTALL)
_DISPLAY_FORMULA = re.compile(r"\$\$((?:[^$\\]|\\.|\$(?!\$))*+)\$\$", re.DOTALL)
_AMOUNT = re.compile(r"[0-9]|\{\{")
_SURELY_TEX = re.compile(r"\\[A-Za-z]|\^|^[^\W\d]\w* ?= ?$")
_PYTHON_TOKEN = re.compile(r"""\\.|"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|[{}]""")


def display_formula(text: str, start: int) -> tuple[str, int] | None:
    """The TeX that the `$$` at `start` opens, and the end of its closing `$$`."""
    found = _DISPLAY_FORMULA.match(text, start)
    return (found[1], found.end()) if found else None


def inline_formula(text: str, start: int) -> tuple[str, int] | None:
    """The TeX that the `$` at `start` opens, and its end; None if it is only a dollar sign."""
    if not (found := _INLINE_FORMULA.match(text, start)):
        return None
    if found[2] or _is_maths(text[start - 1 : start], found[1], text[found.end() : found.end() + 2]):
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

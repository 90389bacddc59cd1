"""Where a formula or a Python expression ends."""

import re

_INLINE_FORMULA = re.compile(r"\$((?:[^$\\`]|\\.)++)\$(?![0-9]|\{\{)|\$`([^`]++)`\$", re.DOTALL)
_DISPLAY_FORMULA = re.compile(r"\$\$((?:[^$\\]|\\.|\$(?!\$))*+)\$\$", re.DOTALL)
_PRICE = re.compile(r"\.?[0-9]|\{\{")
_SURELY_TEX = re.compile(r"\\[A-Za-z]|\^")
_PYTHON_TOKEN = re.compile(r"""\\.|"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|[{}]""")


def display_formula(text: str, start: int) -> tuple[str, int] | None:
    """The TeX that the `$$` at `start` opens, and the end of its closing `$$`."""
    found = _DISPLAY_FORMULA.match(text, start)
    return (found[1], found.end()) if found else None


def inline_formula(text: str, start: int) -> tuple[str, int] | None:
    """The TeX that the `$` at `start` opens, and its end; None if it is only a dollar sign."""
    if not (found := _INLINE_FORMULA.match(text, start)):
        return None
    tex, end = found[1] or found[2], found.end()
    if found[2]:
        return tex, end
    if tex[0] == ")":  # "Cost ($) and price ($)"
        return None
    padded = tex != tex.strip()
    if _PRICE.match(tex):
        # "$5 ($p$ is small)": the second sign opens a formula, and closes nothing.
        opens_another = not (tex[-1].isalnum() or tex[-1] in "})") and re.match(r"\\|[^\W_]", text[end : end + 1])
        return None if padded or opens_another or tex.count("{{") > tex.count("}") else (tex, end)
    return None if padded and not _SURELY_TEX.search(tex) else (tex, end)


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

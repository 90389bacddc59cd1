"""The structure of TeX source: its comments, rows and labels, and what would make the converter crash or hang."""

import re

from .macros import LONGEST_FORMULA, MathsError

LABEL = re.compile(r"\\(label|tag)\*?\s*\{((?:[^{}]|\{[^{}]*\})*)\}")
REFERENCE = re.compile(r"\\(eqref|ref)\s*\{([^{}]*)\}|\\[%\\]|%.*")

_WRAPPER = re.compile(r"\\(?:begin|end) *\{(?:equation\*?|displaymath|math|subequations)\}")
_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|%.*|[{}&()\[\]⟨⟩⌈⌉⌊⌋]", re.ASCII)
_OPENING = {"(", "[", "⟨", "⌈", "⌊", r"\{", *(rf"\l{name}" for name in ["angle", "brace", "brack", "ceil", "floor"])}
_MAY_OPEN = re.compile(r"[(\[⟨⌈⌊]|\\[{l]")
_CLOSING = {")", "]", "⟩", "⌉", "⌋", r"\}", *(rf"\r{name}" for name in ["angle", "brace", "brack", "ceil", "floor"])}

# math-core's time doubles with each bracket left open.
_MOST_UNCLOSED = 12


def without_comments(tex: str) -> str:
    return _TOKEN.sub(lambda token: "" if token[0][0] == "%" else token[0], tex) if "%" in tex else tex


def check_source(tex: str, display: bool) -> None:
    """Refuse a formula that is too long, or that a percent sign would silently cut short."""
    if len(tex) > LONGEST_FORMULA:
        raise MathsError(f"this formula has more than {LONGEST_FORMULA:,} characters", "split it into several")
    for token in _TOKEN.finditer(tex) if "%" in tex else ():
        after_digit = tex[token.start() - 1 : token.start()].isdigit()
        if token[0][0] == "%" and (after_digit or (not display and token.end() == len(tex))):
            raise MathsError("`%` hides the rest of its line in maths", "write `\\%` for a percent sign")


def check_brackets(tex: str) -> None:
    if len(_MAY_OPEN.findall(tex)) <= _MOST_UNCLOSED:
        return
    brackets, left_open = [0], 0  # open brackets in each open group, and those that ended groups left open
    for token in _TOKEN.finditer(tex):
        if token[0] == "{":
            brackets.append(0)
        elif token[0] == "}" and len(brackets) > 1:
            left_open += brackets.pop()
        elif token[0] in _OPENING:
            brackets[-1] += 1
        elif brackets[-1] and (token[0] in _CLOSING or tex.startswith(r"\right.", token.start())):
            brackets[-1] -= 1
    if left_open + sum(brackets) > _MOST_UNCLOSED:
        what = f"this formula leaves more than {_MOST_UNCLOSED} brackets open"
        raise MathsError(what, "close them, or split it into several")


def split(tex: str, separator: str) -> list[str]:
    r"""Split at each `\\` or `&` that is outside all groups and environments."""
    parts, depth, done = [], 0, 0
    for token in _TOKEN.finditer(tex) if separator in tex else ():
        depth += (token[0] in ("{", r"\begin")) - (token[0] in ("}", r"\end"))
        if depth == 0 and token[0] == separator:
            parts.append(tex[done : token.start()])
            done = token.end()
    return [*parts, tex[done:]]


def with_rows(tex: str) -> str:
    r"""Give a displayed formula that is broken by a bare `\\` the environment that it needs."""
    tex = _WRAPPER.sub("", tex)
    name = "aligned" if len(split(tex, "&")) > 1 else "gathered" if len(split(tex, "\\\\")) > 1 else None
    return f"\\begin{{{name}}} {tex}\\end{{{name}}}" if name else tex

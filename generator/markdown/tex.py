"""Bringing TeX as people write it within what math-core reads. Every rewrite keeps the line breaks, for errors."""

import re

LABEL = re.compile(r"\\(label|tag)\*?\s*\{((?:[^{}]|\{[^{}]*\})*)\}")
REFERENCE = re.compile(r"\\(eqref|ref)\s*\{([^{}]*)\}")

# Common commands that math-core lacks.
STAND_INS = {
    **dict.fromkeys(["mbox", "hbox", "textnormal"], r"\text{#1}"),
    **dict.fromkeys(["mathbbm", "mathds"], r"\mathbb{#1}"),
    **dict.fromkeys(["ensuremath", "mathclap", "mathnormal", "smash"], "{#1}"),
    "pmb": r"\boldsymbol{#1}",
    "substack": r"\begin{subarray}{c}#1\end{subarray}",
}

# Palette colours that TeX knows under another name.
TEX_COLOURS = {"gold": "yellow", "grey": "gray"}

# Only labelled equations are numbered, so environments that number themselves give way to ones that do not.
_ENVIRONMENTS = {
    **dict.fromkeys(["align", "alignat", "alignedat", "eqnarray", "flalign", "split"], "aligned"),
    "gather": "gathered",
    "multline": "multline*",
    "smallmatrix": "matrix",
}
_TAGGED_ROWS = {"aligned": "align*", "gathered": "gather*"}

_GROUP = r"\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+)\}"
_ENVIRONMENT = re.compile(
    r"\\(begin|end) *\{([A-Za-z]+)\*?\}(?:(?<=at\})\{[0-9]+\}|(?<=at\*\})\{[0-9]+\}|(?<=ed\})\[[tbc]\])?"
)
_EQUATION = re.compile(r"\\(?:begin|end) *\{equation\*?\}")
_OPERATOR = re.compile(rf"\\DeclareMathOperator(\*?) *\{{?(\\[A-Za-z]+)\}}? *{_GROUP}")
_NEW_COMMAND = re.compile(r"\\(?:re)?newcommand\*? *(?:\{(\\[A-Za-z]+)\}|(\\[A-Za-z]+))")
_DEFINITION = re.compile(rf"\\(?:def|(?:re)?newcommand\*?) *\{{?(\\[A-Za-z]++)\}}?[#\[\]0-9 ]*+{_GROUP}")
_LIMITS = re.compile(rf"\\mathop *{_GROUP} *\\limits")
_COLOUR = re.compile(rf"(\\(?:text)?color *\{{)({'|'.join(TEX_COLOURS)})\}}")
_ROW_GAP = re.compile(r"\\\\\[ *-?[0-9.]+ *[a-z]{2} *\]")
_TEXT = re.compile(r"\\text *\{([^{}]*)\}")
_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|%.*|[{}&()\[\]⟨⟩⌈⌉⌊⌋]", re.ASCII)
_OPENING = {"(", "[", "⟨", "⌈", "⌊", r"\{", *(rf"\l{name}" for name in ["angle", "brace", "brack", "ceil", "floor"])}
_CLOSING = {")", "]", "⟩", "⌉", "⌋", r"\}", *(rf"\r{name}" for name in ["angle", "brace", "brack", "ceil", "floor"])}

# math-core recurses on each token at worst, and its time doubles with each bracket left open.
_LONGEST = 10_000
_MOST_UNCLOSED = 12


def without_comments(tex: str) -> str:
    return _TOKEN.sub(lambda token: "" if token[0][0] == "%" else token[0], tex) if "%" in tex else tex


def fault(tex: str, display: bool) -> tuple[str, str] | None:
    """What is wrong with TeX that math-core would crash on, hang on, or silently cut short."""
    if len(tex) > _LONGEST:
        return f"this formula has more than {_LONGEST:,} characters", "split it into several"
    for name, body in _DEFINITION.findall(tex):
        if name in _TOKEN.findall(body):
            return f"`{name}` is defined in terms of itself", "give the new command another name"
    brackets, left_open = [0], 0  # open brackets in each open group, and those that ended groups left open
    for token in _TOKEN.finditer(tex):
        if token[0][0] == "%":
            if tex[token.start() - 1 : token.start()].isdigit() or (not display and token.end() == len(tex)):
                return "`%` hides the rest of its line in maths", "write `\\%` for a percent sign"
        elif token[0] == "{":
            brackets.append(0)
        elif token[0] == "}" and len(brackets) > 1:
            left_open += brackets.pop()
        elif token[0] in _OPENING:
            brackets[-1] += 1
        elif brackets[-1] and (token[0] in _CLOSING or tex.startswith(r"\right.", token.start())):
            brackets[-1] -= 1
    if left_open + sum(brackets) > _MOST_UNCLOSED:
        return f"this formula leaves more than {_MOST_UNCLOSED} brackets open", "close them, or split it into several"
    return None


def rewrite(tex: str, tagged_rows: bool = False) -> str:
    if "\\" not in tex:
        return tex

    def environment(found: re.Match[str]) -> str:
        name = _ENVIRONMENTS.get(found[2], found[2])
        if name == found[2] and name not in _TAGGED_ROWS:
            return found[0]
        return f"\\{found[1]}{{{_TAGGED_ROWS.get(name, name) if tagged_rows else name}}}"

    tex = _ENVIRONMENT.sub(environment, tex)
    tex = _OPERATOR.sub(r"\\newcommand{\2}{\\operatorname\1{\3}}", tex)
    # math-core predefines more than LaTeX does (\R, \argmax), and would refuse the author's own.
    tex = _NEW_COMMAND.sub(r"\\providecommand{\1\2}{}\\renewcommand{\1\2}", tex)
    tex = _LIMITS.sub(r"\\operatorname*{\1}", tex)
    tex = _COLOUR.sub(lambda colour: f"{colour[1]}{TEX_COLOURS[colour[2]]}}}", tex)
    tex = _ROW_GAP.sub(r"\\\\ ", tex)
    return _TEXT.sub(_text, tex)


def _text(found: re.Match[str]) -> str:
    r"""`\text{if $x$ is_odd}` becomes `\text{if }x\text{ is\_odd}`."""
    parts = re.split(r"(?<!\\)\$", found[1])
    if len(parts) % 2 == 0:
        return found[0]
    parts[::2] = ["\\text{" + re.sub(r"(?<!\\)_", r"\\_", words) + "}" for words in parts[::2]]
    return "".join(parts)


def with_rows(tex: str) -> str:
    r"""Give a displayed formula that is broken by a bare `\\` the environment that it needs."""
    tex = _EQUATION.sub("", tex)
    depth, outermost = 0, set()
    for token in _TOKEN.findall(tex) if "\\\\" in tex else ():
        depth += (token in ("{", r"\begin")) - (token in ("}", r"\end"))
        if depth == 0:
            outermost.add(token)
    name = "aligned" if "&" in outermost else "gathered"
    return f"\\begin{{{name}}} {tex}\\end{{{name}}}" if "\\\\" in outermost else tex

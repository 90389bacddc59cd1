"""The common LaTeX that math-core lacks, written in terms of what it has.

Some of it needs CSS, and the only style that math-core writes is a colour. So each style is given an unused colour,
which `Rewriter.restyle` swaps for it in the MathML.
"""

import re
from collections.abc import Callable
from functools import cache

from math_core import LatexError, LatexToMathML

from ..palette import PALETTE
from .macros import Macro, Stream
from .tex import split

_MACROS = {
    **dict.fromkeys(["mbox", "hbox", "textnormal", "textup", "clap", "llap"], r"\text{#1}"),
    **dict.fromkeys(["mathbbm", "mathds"], r"\mathbb{#1}"),
    **dict.fromkeys(["ensuremath", "mathnormal", "mathclap", "mathllap", "mathrlap"], "{#1}"),
    **dict.fromkeys(["dotsc", "dotso"], r"\ldots"),
    **dict.fromkeys(["dotsb", "dotsm", "dotsi"], r"\cdots"),
    **dict.fromkeys(["nicefrac", "sfrac"], r"{}^{#1}\!/_{#2}"),
    **dict.fromkeys(["intertext", "shortintertext"], r"\text{#1}\\{}"),
    **dict.fromkeys(["allowbreak", "centering", "nobreak", "noindent", "protect", "qedhere"], ""),
    **{name: rf"\text{{{name}}}" for name in ["LaTeX", "TeX"]},
    **{
        name: rf"\operatorname{{{name}}}"
        for name in ["arccot", "csch", "diag", "lcm", "rank", "sech", "sgn", "tr", "Tr"]
    },
    **dict.fromkeys(["fbox", "framebox"], r"\boxed{\text{#1}}"),
    **{name: rf"\begin{{{name}}}#1\end{{{name}}}" for name in ["cases", "matrix", "pmatrix"]},
    "abs": r"\left|#1\right|",
    "norm": r"\left\|#1\right\|",
    "textdegree": "°",
    "cancelto": r"{\cancel{#2}}^{\,#1}",
    "centernot": r"\mathrel{\cancel{#1}}",
    "cr": r"\\",
    "displaylines": r"\begin{gathered}#1\end{gathered}",
    "eqalign": r"\begin{aligned}#1\end{aligned}",
    "euro": r"\text{€}",
    "hfill": r"\quad",
    "pmb": r"\boldsymbol{#1}",
    "qed": r"\quad\square",
    "strut": r"\mathstrut",
    "substack": r"\begin{subarray}{c}#1\end{subarray}",
    "textsl": r"\textit{#1}",
    "textsubscript": r"{}_{\text{#1}}",
    "textsuperscript": r"{}^{\text{#1}}",
}
_SIZES = {
    **{"tiny": 50, "scriptsize": 70, "footnotesize": 80, "small": 90, "normalsize": 100},
    **{"large": 120, "Large": 144, "LARGE": 173, "huge": 207, "Huge": 249},
}
_TEXT_COMMANDS = ("text", "textrm", "textit", "textbf", "textsf", "texttt", "textsc", "emph")
_DELIMITER_SIZES = ["left", "right", *(size + side for size in ("big", "Big", "bigg", "Bigg") for side in ("", *"lr"))]

# Only labelled equations are numbered, so environments that number themselves give way to ones that do not.
_ENVIRONMENTS = {
    **dict.fromkeys(["align", "aligned", "alignat", "alignedat", "eqnarray", "flalign", "split"], "aligned"),
    **dict.fromkeys(["gather", "gathered", "multlined"], "gathered"),
    **{f"{kind}smallmatrix": f"{kind}matrix" for kind in ("", *"pbBvV")},
    "multline": "multline*",
    "tabular": "array",
}
_TAGGED_ROWS = {"aligned": "align*", "gathered": "gather*"}

_THEME_COLOURS = {**{name: name for name in PALETTE}, "yellow": "gold", "gray": "grey", "black": "ink"}
_CSS_COLOURS = """
    aliceblue antiquewhite aqua aquamarine azure beige bisque blanchedalmond blue blueviolet brown burlywood cadetblue
    chartreuse chocolate coral cornflowerblue cornsilk crimson cyan darkblue darkcyan darkgoldenrod darkgray darkgreen
    darkgrey darkkhaki darkmagenta darkolivegreen darkorange darkorchid darkred darksalmon darkseagreen darkslateblue
    darkslategray darkslategrey darkturquoise darkviolet deeppink deepskyblue dimgray dimgrey dodgerblue firebrick
    floralwhite forestgreen fuchsia gainsboro ghostwhite gold goldenrod greenyellow honeydew hotpink indianred indigo
    ivory khaki lavender lavenderblush lawngreen lemonchiffon lightblue lightcoral lightcyan lightgoldenrodyellow
    lightgray lightgreen lightgrey lightpink lightsalmon lightseagreen lightskyblue lightslategray lightslategrey
    lightsteelblue lightyellow lime limegreen linen magenta maroon mediumaquamarine mediumblue mediumorchid
    mediumpurple mediumseagreen mediumslateblue mediumspringgreen mediumturquoise mediumvioletred midnightblue
    mintcream mistyrose moccasin navajowhite navy oldlace olive olivedrab orangered orchid palegoldenrod palegreen
    paleturquoise palevioletred papayawhip peachpuff peru pink plum powderblue rebeccapurple rosybrown royalblue
    saddlebrown salmon sandybrown seagreen seashell sienna silver skyblue slateblue slategray slategrey snow
    springgreen steelblue tan thistle tomato turquoise violet wheat whitesmoke yellowgreen
""".split()  # noqa: SIM905

_INDEPENDENT = re.compile(r"(\\not(?:\\!|\s)*)?\\perp(?:\s*\\!){2,}\s*\\perp(?![A-Za-z])")
_TEXT_TOKEN = re.compile(r"\$((?:[^$\\]|\\.)*+)\$|\\\((.*?)\\\)|(?:\\[A-Za-z]+\s*)?\{|\\[A-Za-z]+|\\.|.", re.DOTALL)
_PLAIN_NAME = re.compile(
    r"\s*(?:\\(?:mathrm|text|textrm)\s*\{((?:[^\W_]|[ ,;\\-])*)\}|(?:\\rm\b)?((?:[^\W_]|[ ,;\\-])*))\s*"
)
_STAND_IN = re.compile(r"color:#0101([0-9A-F]{2})")
_GAP_MARK = "\ufdd2"
_GAP = re.compile(f"<mtext>{_GAP_MARK}([-.0-9a-z]*)</mtext>(?:((?:</\\w+>)*<mtr)(?=>))?")


class Rewriter(Stream):
    """One formula, with the styles that it has asked for so far."""

    def __init__(self, tex: str, display: bool, tagged_rows: bool) -> None:
        super().__init__(_INDEPENDENT.sub(lambda found: r"\mathrel{\cancel{⫫}}" if found[1] else r"\mathrel{⫫}", tex))
        self._display, self._tagged_rows = display, tagged_rows
        self._styles: list[str] = []

    def rewritten(self) -> str:
        return self.expand(_COMMANDS)

    def restyle(self, mathml: str) -> str:
        """Finish the MathML that was made from the rewritten TeX."""
        if self._styles:
            styles = {f"{index:02X}": style for index, style in enumerate(self._styles)}
            mathml = _STAND_IN.sub(lambda colour: styles.get(colour[1], colour[0]), mathml)
        if _GAP_MARK in mathml:
            mathml = _GAP.sub(lambda gap: f'{gap[2]} style="--gap:{gap[1]}"' if gap[2] else "", mathml)
        return mathml.replace(_GAP_MARK, "")

    def _style(self, css: str) -> None:
        """Apply `css` from here to the end of the group."""
        if css not in self._styles:
            self._styles.append(css)
        if len(self._styles) > 256:
            raise self.error("there are more than 256 colours and sizes", "split the formula into several")
        self.emit(f"\\color[HTML]{{0101{self._styles.index(css):02X}}}")

    def _styled(self, css: str, tex: str) -> str:
        self.emit("{")
        self._style(css)
        return f"{tex}}}"

    def _size(self) -> str:
        self._style(f"font-size:{_SIZES[self.command[1:]]}%")
        return ""

    def _colour(self) -> str:
        css = f"color:{_read_colour(self)}"
        if self.command == r"\textcolor":
            return self._styled(css, self.argument())
        self._style(css)
        return ""

    def _colour_box(self) -> str:
        border = f"border:1px solid {_read_colour(self)};" if self.command == r"\fcolorbox" else ""
        # A tint keeps the text legible on both light and dark pages.
        css = f"{border}padding:.2em;background:color-mix(in srgb,{_read_colour(self)} 35%,#0000)"
        return self._styled(css, f"\\text{{{self.argument()}}}")

    def _operator(self) -> str:
        r"""math-core's `\operatorname` takes only plain letters, and its `\mathop` takes no limits."""
        movable = self.command == r"\mathop" or bool(self.take(r"\*"))
        name, forced = self.argument(), self.take(r"\\(?:no)?limits")
        plain = _PLAIN_NAME.fullmatch(name)
        letters = plain and not re.search(r"\\[A-Za-z]", words := plain[1] or plain[2] or "") and words
        if letters and not forced and (self.command != r"\mathop" or letters != name):
            self.emit(f"\\operatorname{'*' * movable}{{{letters}}}")
            return ""
        if self.command != r"\mathop":
            name = f"\\mathrm{{{name}}}"
        stacked = forced == r"\limits" if forced else movable and self._display
        while stacked and (script := self.take("[_^]")):
            name = f"\\{'under' if script == '_' else 'over'}set{{{self.argument()}}}{{{name}}}"
        self.emit(r"\mathop")
        return f"{{{name}}}"

    def _environment(self) -> str:
        side, typed = self.command, self.argument()
        kind = typed.removesuffix("*")
        name = _ENVIRONMENTS.get(kind, kind)
        name = _TAGGED_ROWS.get(name, name) if self._tagged_rows else name
        if side == r"\end":
            self.emit(f"\\end{{{name}}}" + "}" * ("small" in kind))
            return ""
        if "small" in kind:
            self._styled("font-size:70%", "")
        self.emit(f"\\begin{{{name}}}")
        if kind.endswith("ed") or name == "array" or typed.endswith("matrix*"):
            self.take(r"\[[tbclr]\]")
        if kind.endswith("at"):
            self.take(r"\{[0-9]+\}")
        if name == "array":
            self.emit(f"{{{_columns(self.argument())}}}")
        if kind == "eqnarray":
            # Its relations have a column of their own, where `aligned` starts the right side with them.
            rows = split(self.take(r"(?s:.*?)(?=\\end *\{eqnarray)") or "", "\\\\")
            return "\\\\".join("&".join([*cells[:1], " ".join(cells[1:])]) for cells in (split(r, "&") for r in rows))
        return ""


def _columns(spec: str) -> str:
    """An array's columns, without the widths and separators that MathML cannot set."""
    spec = re.sub(r"[@!<>]\{(?:[^{}]|\{[^{}]*\})*\}", "", spec)
    spec = re.sub(r"[pmb]\{[^{}]*\}", "l", spec)
    return re.sub(r"\*\{([0-9]{1,2})\}\{([^{}]{1,20})\}", lambda repeat: repeat[2] * int(repeat[1]), spec)


def _read_colour(stream: Stream) -> str:
    model, name = stream.optional(), stream.argument().strip()
    if tint := re.fullmatch(r"(\w+)!([0-9]{1,2})", name):
        return f"color-mix(in srgb,{_css_colour(stream, model, tint[1])} {tint[2]}%,#0000)"
    return _css_colour(stream, model, name)


def _css_colour(stream: Stream, model: str | None, name: str) -> str:
    if model is None and name in _THEME_COLOURS:
        return f"var(--{_THEME_COLOURS[name]})"
    if model is None and re.fullmatch("#(?:[0-9A-Fa-f]{3}){1,2}", name):
        return name
    if colour := _tex_colour(f"[{model}]{{{name}}}" if model else f"{{{name}}}"):
        return colour
    if name.lower() in _CSS_COLOURS:
        return name.lower()
    raise stream.error(f"`{name}` is not a colour", f"use one of {', '.join(PALETTE)}, or a code such as #008800")


def _tex_colour(arguments: str) -> str | None:
    mathml = re.fullmatch(r"(?:\[\w+\])?\{[\w ,.]+\}", arguments) and _converts(f"\\color{arguments}x")
    return re.findall("#[0-9A-F]{6}", mathml)[0] if mathml else None


@cache
def _converts(tex: str) -> str | None:
    """The MathML of a scrap of TeX, if math-core can read it."""
    try:
        return LatexToMathML().convert_with_local_state(tex, displaystyle=False)
    except LatexError:
        return None


def _text(stream: Stream) -> str:
    r"""math-core's text holds no maths or colour, so `\text{if $x$ is odd}` becomes `{\text{if }{x}\text{ is odd}}`."""
    groups, inside, words = [f"{stream.command}{{"], Stream(stream.argument()), ""
    inside.command, opened, other = stream.command, groups[0], ""
    while not other and (token := _TEXT_TOKEN.match(inside.tex, inside.position)):
        inside.position = token.end()
        if token.lastindex:
            other = f"{{{token[token.lastindex]}}}"
        elif token[0].startswith((r"\color", r"\textcolor")):
            inside.position = token.start()
            command, model = inside.argument(), inside.optional()
            other = f"{command}{f'[{model}]' if model else ''}{{{inside.argument()}}}"
            other += "" if command == r"\color" else f"{{{opened}{inside.argument()}}}}}"
        elif (word := re.match(r"\\[A-Za-z]+", token[0])) and not _converts(f"\\text{{{word[0]}{{a}}}}"):
            inside.position = token.start()
            other = inside.argument()  # such as \alpha or \hspace{1em}, which only maths knows
            while inside.tex.startswith("{", inside.position):
                other += f"{{{inside.argument()}}}"
            other += " "
        else:
            words += "\\" * (token[0] in "_&#") + token[0]
            if token[0].endswith("{") and token[0] != r"\{":
                groups.append(token[0])
            elif token[0] == "}":
                groups.pop()
    if not other:
        stream.emit(f"{opened}{words}}}")
        return ""
    stream.emit("{" + (opened + words + "}" * len(groups) if words else ""))
    rest = inside.tex[inside.position :]
    return other + (f"{''.join(groups)}{rest}}}" if rest else "") + "}"


def _angle_bracket(stream: Stream) -> str:
    stream.emit(stream.command + {"<": r"\langle", ">": r"\rangle"}.get(stream.take("[<>]") or "", ""))
    return ""


def _row_end(stream: Stream) -> str:
    gap = stream.take(r"\*?\[\s*(-?[0-9]*\.?[0-9]+\s*(?:pt|em|ex|mm|cm|in|pc|px))\s*\]")
    stream.emit(f"\\text{{{_GAP_MARK}{''.join(gap.split())}}}\\\\" if gap else "\\\\")
    return ""


def _not(stream: Stream) -> str:
    stream.take(r"(?:\\!\s*)+")
    negated = stream.argument()
    if re.fullmatch(r"\\[A-Za-z]+|\W", negated) and _converts(f"\\not{negated}"):
        stream.emit(f"\\not{negated}")
        return ""
    return f"\\mathrel{{\\cancel{{{negated}}}}}"


def _space(stream: Stream) -> str:
    stream.take(r"\*")
    length = stream.argument().replace(r"\fill", "1em")
    length = re.sub(r"([0-9]*\.?[0-9]+) *px", lambda pixels: f"{float(pixels[1]) * 0.75:.2f}pt", length)
    stream.emit(f"\\hspace{{{length}}}")
    return ""


def _smash(stream: Stream) -> str:
    stream.optional()
    return f"{{{stream.argument()}}}"


def _ignored(stream: Stream) -> str:
    stream.take(r"\*")
    stream.argument()
    return ""


_BY_NAME: dict[str, Callable[[Rewriter], str]] = {
    **{name: Macro.of(body) for name, body in _MACROS.items()},
    **dict.fromkeys(_SIZES, Rewriter._size),
    **dict.fromkeys(_TEXT_COMMANDS, _text),
    **dict.fromkeys(_DELIMITER_SIZES, _angle_bracket),
    **dict.fromkeys(["begin", "end"], Rewriter._environment),
    **dict.fromkeys(["color", "textcolor"], Rewriter._colour),
    **dict.fromkeys(["colorbox", "fcolorbox"], Rewriter._colour_box),
    **dict.fromkeys(["mathop", "operatorname"], Rewriter._operator),
    **dict.fromkeys(["require", "vspace"], _ignored),
    "hspace": _space,
    "smash": _smash,
    "not": _not,
    "\\": _row_end,
}
_COMMANDS = {f"\\{name}": command for name, command in _BY_NAME.items()}

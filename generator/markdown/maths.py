"""TeX to MathML."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache

from math_core import LatexError, LatexToMathML

from .latex import Rewriter
from .macros import Macro, Macros, MathsError
from .tex import check_brackets, check_source, with_rows, without_comments

__all__ = ["Maths", "MathsError", "macro_faults"]

# The combining arrow has no width, so Chromium draws it to the left of its letter.
_VECTOR_ARROW = ('<mo stretchy="false">\u20d7</mo>', '<mo stretchy="false" style="font-size:65%">→</mo>')
# The stylesheet tells narrow accents from braces and arrows by an attribute that these lack.
_NARROW_ACCENT = re.compile("<mo(?=>[˙¨´`˘˚\u20db\u20dc]</mo></mover>)")
# math-core leaves out the space after a function's name if its argument is in braces, as in \log{n}.
_TIGHT_ARGUMENT = re.compile(
    r"<mo(?=>&ApplyFunction;</mo>(?:<m(?:row|su[bp]|subsup|over|sqrt|frac)>)*<m(?:[in]|text)\b)"
)
_CONVERTER = LatexToMathML(fancy_error=False, allow_unreliable_rendering=True)
_MESSAGE = re.compile(r"([0-9]+): (.*?)\.?", re.DOTALL)


class Maths:
    """Converts the formulas of one chapter. A command that one defines is known to those after it."""

    def __init__(self, macros: Mapping[str, str]) -> None:
        self._macros = Macros({name: without_comments(tex) for name, tex in macros.items()})

    def mathml(self, tex: str, display: bool, tagged_rows: bool = False) -> str:
        check_source(tex, display)
        return _convert(self._macros.expand(without_comments(tex)), display, tagged_rows)


@lru_cache(maxsize=4096)  # a book says $x$ and $n$ again and again
def _convert(tex: str, display: bool, tagged_rows: bool) -> str:
    rewriter = Rewriter(with_rows(tex) if display else tex, display, tagged_rows)
    tex = rewriter.rewritten()
    check_brackets(tex)
    try:
        mathml = _CONVERTER.convert_with_local_state(tex, displaystyle=display)
    except LatexError as error:
        raise _explained(error, tex) from None
    if "<mover" in mathml:
        mathml = _NARROW_ACCENT.sub('<mo stretchy="false"', mathml.replace(*_VECTOR_ARROW))
    return rewriter.restyle(_TIGHT_ARGUMENT.sub('<mo lspace="0.1667em"', mathml))


def macro_faults(macros: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """The name of each macro that could never be used, and what is wrong with it."""
    maths = Maths(macros)
    for name, tex in macros.items():
        try:
            maths.mathml(f"\\{name}" + "{x}" * Macro.of(tex).parameters, display=True)
        except MathsError as error:
            # Other errors may come from the stand-in arguments, or from a macro that is half of a pair.
            if re.search("unknown command|without end", error.what):
                yield name, error.what.removeprefix("in maths, ")


def _explained(error: LatexError, tex: str) -> MathsError:
    found = _MESSAGE.fullmatch(str(error))
    assert found, "math-core is pinned, and words every error this way"
    what = found[2][:1].lower() + found[2][1:].replace('"', "`")
    fix = "correct the TeX, or write `\\$` if this is a dollar sign"
    if what.startswith("unknown command"):
        fix = "check its spelling, or define it under [macros] in site.toml"
    return MathsError(f"in maths, {what}", fix, tex.count("\n", 0, min(int(found[1]), len(tex.rstrip()))))

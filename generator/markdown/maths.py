"""TeX to MathML."""

import re
from collections.abc import Iterator, Mapping
from functools import cache

from math_core import LatexError, LatexToMathML

from ..palette import PALETTE
from .tex import STAND_INS, TEX_COLOURS, fault, rewrite, with_rows, without_comments

_COLOUR = re.compile(r'(?<=style=")color:#[0-9A-F]{6}')
# The combining arrow has no width, so Chromium draws it to the left of its letter.
_VECTOR_ARROW = ('<mo stretchy="false">\u20d7</mo>', '<mo stretchy="false" style="font-size:65%">→</mo>')
_MESSAGE = re.compile(r"(?:macro[0-9]+:)?([0-9]+): (.*?)\.?", re.DOTALL)


class MathsError(Exception):
    def __init__(self, what: str, fix: str, lines_down: int = 0) -> None:
        super().__init__(what, fix, lines_down)
        self.what, self.fix, self.lines_down = what, fix, lines_down


class Maths:
    """Converts the formulas of one chapter. A command that one defines is known to those after it."""

    def __init__(self, macros: Mapping[str, str]) -> None:
        self._converter = _converter({name: rewrite(tex) for name, tex in macros.items()})

    def mathml(self, tex: str, display: bool, tagged_rows: bool = False) -> str:
        if found := fault(tex, display):
            raise MathsError(*found)
        tex = without_comments(tex)
        tex = rewrite(with_rows(tex) if display else tex, tagged_rows)
        try:
            mathml = self._converter.convert_with_global_state(tex, displaystyle=display)
        except LatexError as error:
            offset, what = _explain(error)
            fix = "correct the TeX, or write `\\$` if this is a dollar sign"
            if what.startswith("unknown command"):
                fix = "check its spelling, or define it under [macros] in site.toml"
            raise MathsError(f"in maths, {what}", fix, tex.count("\n", 0, min(offset, len(tex.rstrip())))) from None
        if "color:" in mathml:
            mathml = _COLOUR.sub(lambda colour: _palette_styles().get(colour[0], colour[0]), mathml)
        return mathml.replace(*_VECTOR_ARROW)


def macro_faults(macros: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """The name of each macro that cannot be used, and what is wrong with it."""
    others = {name: "" for name in macros if name.isascii() and name.isalpha()}
    for name, tex in macros.items():
        try:
            _converter({**others, name: rewrite(tex)})
        except LatexError as error:
            yield name, _explain(error)[1]


def _converter(macros: Mapping[str, str]) -> LatexToMathML:
    return LatexToMathML(
        macros={**STAND_INS, **macros}, global_group=True, fancy_error=False, allow_unreliable_rendering=True
    )


def _explain(error: LatexError) -> tuple[int, str]:
    found = _MESSAGE.fullmatch(str(error))
    assert found, "math-core is pinned, and words every error this way"
    what = found[2].replace('"', "`")
    return int(found[1]), what[:1].lower() + what[1:]


@cache
def _palette_styles() -> dict[str, str]:
    """The theme's variable for the style that math-core writes for each colour of the palette."""
    convert = _converter({}).convert_with_local_state
    return {
        _COLOUR.findall(convert(f"\\color{{{TEX_COLOURS.get(name, name)}}}x", displaystyle=False))[
            0
        ]: f"color:var(--{name})"
        for name in PALETTE
    }

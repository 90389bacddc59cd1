"""A formula as it stands in the page: with its live values, its number and its anchors."""

import re
from collections.abc import Callable
from html import escape

from ..errors import did_you_mean
from .context import Context
from .maths import MathsError
from .numbering import Equation
from .pieces import MARKER, Formula
from .tex import LABEL, REFERENCE

_VALUE = re.compile(rf"<mtext>{MARKER.pattern}</mtext>|{MARKER.pattern}")
_EMPTY = re.compile(r"<math[^>]*></math>")


def formula_html(
    formula: Formula, equation: Equation | None, value: Callable[[int, str], str], context: Context, tag: str = "span"
) -> str:
    """`value(expression, tag)` gives the HTML of a live value. `tag` is what wraps a displayed formula."""
    if not equation and LABEL.search(formula.tex):
        context.problems.add(formula.line, "only a `$$` formula in the text can have a number", "move it there")
    equation = equation or Equation(LABEL.sub("", formula.tex), (), ())
    tex = REFERENCE.sub(lambda reference: _number(reference, formula.line, context), equation.tex)
    try:
        mathml = context.maths.mathml(tex, formula.display, tagged_rows=len(equation.numbers) > 1)
    except MathsError as error:
        context.problems.add(formula.line + error.lines_down, error.what, error.fix)
        return escape(MARKER.sub("…", formula.tex))
    if _EMPTY.fullmatch(mathml) and not equation.numbers:  # it only defines commands
        return ""
    mathml = _VALUE.sub(lambda found: value(int(found[1]), "mn") if found[1] else value(int(found[2]), "span"), mathml)
    if not formula.display:
        return mathml
    first, *others = [f' id="{escape(name)}"' for name in equation.ids] or [""]
    anchors = "".join(f'<span{anchor} class="equation-anchor"></span>' for anchor in others)
    number = (
        f'<span class="equation-number">({escape(equation.numbers[0])})</span>' if len(equation.numbers) == 1 else ""
    )
    return f'<{tag} class="equation"{first}>{mathml}{number}{anchors}</{tag}>'


def _number(reference: re.Match[str], line: int, context: Context) -> str:
    numbers = context.numbering.numbers
    if reference[2] not in numbers:
        fix = did_you_mean(reference[2], numbers, f"put `\\label{{{reference[2]}}}` in the equation")
        context.problems.add(line, f"no equation in this chapter has the label `{reference[2]}`", fix)
    number = numbers.get(reference[2], "?")
    return f"\\text{{({number})}}" if reference[1] == "eqref" else f"\\text{{{number}}}"

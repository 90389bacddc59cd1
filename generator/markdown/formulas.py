"""A formula as it stands in the page: with its live values, its number and its anchors."""

import re
from collections.abc import Sequence
from html import escape
from itertools import pairwise

from ..model import Value
from .body import AFTER_FORMULA, IN_FORMULA, Link
from .context import RenderContext
from .maths import MathsError
from .numbering import Equation
from .plain import RAISED
from .raw_html import id_markup
from .references import latex_target
from .tex import LABEL, REFERENCE
from .tokens import OPEN, PLACEHOLDER, Formula

_VALUE = re.compile(rf"(<msup>|<msubsup>)?<mtext>{PLACEHOLDER.pattern}</mtext>|{PLACEHOLDER.pattern}")
_SCIENTIFIC = re.compile(r"(?<![\w.])([0-9.]+)e(?:\+|(-))0*([0-9]+)\b", re.IGNORECASE | re.ASCII)
_MINUS = re.compile(r"(?<![^\s(\[])-(?=[0-9]|inf)")
_LINK = re.compile("\ufdd3([0-9]+)\ufdd3")
_TAG = re.compile(r"<[^<>]*>")
_RELATION = re.compile(r"<mo>(?:[=≈≠≤≥∝∼≡⟹⇒]|&lt;|&gt;)</mo>")
# Around a matrix that the author has given brackets, with \left| or as the one cell of a pmatrix.
_OPENED = re.compile(r"<mrow><mo[^<>]*>[(\[|‖]</mo>(?:<mtable[^<>]*><mtr><mtd>)$|<mrow><mo[^<>]*>[|‖]</mo>$")
_CLOSED = re.compile(r"(?:</mtd></mtr></mtable>)?<mo[^<>]*>[)\]|‖]</mo></mrow>")
_EMPTY = re.compile(r"<math[^>]*></math>")


def formula_html(
    formula: Formula,
    equation: Equation | None,
    values: Sequence[Value],
    context: RenderContext,
    tag: str = "span",
) -> str:
    """`tag` is what wraps a displayed formula."""
    if not equation and LABEL.search(formula.tex):
        context.diagnostics.error(formula.line, "only a `$$` formula in the text can have a number", "move it there")
    equation = equation or Equation(LABEL.sub("", formula.tex), (), ())
    links: list[Link] = []

    def reference(found: re.Match[str]) -> str:
        if not found[1]:  # a comment, or an escaped character
            return found[0]
        target, form = latex_target(found[1], found[2])
        links.append(Link(target, formula.line, form=form))
        return f"\\text{{\ufdd3{len(links) - 1}\ufdd3}}"

    tex = REFERENCE.sub(reference, equation.tex)
    try:
        mathml = context.maths.mathml(tex, formula.display, tagged_rows=len(equation.numbers) > 1)
    except MathsError as error:
        context.diagnostics.error(formula.line + min(error.lines_down, formula.tex.count("\n")), error.what, error.fix)
        return escape(PLACEHOLDER.sub("…", formula.tex))
    if _EMPTY.fullmatch(mathml) and not equation.numbers:  # it only defines commands
        return ""
    mathml = _VALUE.sub(lambda found: _value(found, values), mathml)
    if links:
        mathml = _LINK.sub(lambda found: context.reference(links[int(found[1])], IN_FORMULA), mathml)
    after = "".join(context.reference(link, AFTER_FORMULA) for link in links)
    if "\ufdd3" in mathml or OPEN in mathml:
        context.diagnostics.error(formula.line, "a live value or reference cannot stand here", "put braces around it")
    if 'class="live"' in mathml and len(parts := _split_at_relations(mathml, formula.display)) > 1:
        mathml = f'<span class="formula-parts">{"".join(parts)}</span>' if formula.display else "<wbr>".join(parts)
    if not formula.display:
        return mathml + after
    first, anchors = id_markup(equation.ids)
    number = (
        f'<span class="equation-number">({escape(equation.numbers[0])})</span>' if len(equation.numbers) == 1 else ""
    )
    context.numbering.set_preview(equation.ids, f'<div class="equation">{mathml}{number}</div>')
    return f'<{tag} class="equation"{first}>{mathml}{after}{number}{anchors}</{tag}>'


def _split_at_relations(mathml: str, display: bool) -> list[str]:
    """Browsers never break a formula across lines, and one that scrolled on a phone could hide part of a value."""
    opening, _, inside = mathml.removesuffix("</math>").partition(">")
    depth, starts = 0, [0]
    for tag in _TAG.finditer(inside):
        if depth == 0 and tag.start() and (relation := _RELATION.match(inside, tag.start())):
            starts.append(relation.start() if display else relation.end())  # as TeX and printers do
        depth += -1 if tag[0].startswith("</") else not tag[0].endswith("/>")
    return [f"{opening}>{inside[start:end]}</math>" for start, end in pairwise([*starts, len(inside)]) if start < end]


def value_html(value: Value, in_svg: bool = False) -> str:
    """A value in a sentence, or in a drawing, which a <span> would end."""
    if value.slot is None:
        return escape(value.text)
    if in_svg:
        return f"<tspan{_live_attributes(value)}>{escape(value.text)}</tspan>"
    # Room for a little growth only, since "4" looks lost in a box made for "155,117,520".
    room = min(value.width, len(value.text) + 3)
    width = f' style="--width:{room}"' if room else ""
    return f"<span{_live_attributes(value)}{width}>{escape(value.text)}</span>"


def _live_attributes(value: Value) -> str:
    drag = f' data-drag="{escape(value.control)}"' if value.control else ""
    return f' class="live" data-slot="{value.slot}"{drag}'


def _value(found: re.Match[str], values: Sequence[Value]) -> str:
    """A value in a formula, where -3.657e-05 is written −3.657 × 10⁻⁵. js/maths.js does the same as it changes."""
    if found[3]:  # within the words of a \text
        value = values[int(found[3])]
        return value_html(value) if value.rows is None else OPEN  # which is reported
    power, value = found[1] or "", values[int(found[2])]
    if value.rows is not None:
        before, after = found.string[: found.start()], found.string[found.end() :]
        return power + _matrix(value, is_bracketed=bool(_OPENED.search(before) and _CLOSED.match(after)))
    text = _typeset(value.text)
    text = f"({text})" if power and text != value.text else text
    attributes = "" if value.slot is None else _live_attributes(value) + (' data-base=""' if power else "")
    return f"{power}<mn{attributes}>{escape(text)}</mn>"


def _typeset(text: str) -> str:
    text = _MINUS.sub("−", text)
    return _SCIENTIFIC.sub(lambda n: f"{n[1]}\u2009×\u200910" + f"{n[2] or ''}{n[3]}".translate(RAISED), text)


def _matrix(value: Value, is_bracketed: bool) -> str:
    def cell(text: str) -> str:
        return f"<mtd><mn>{escape(_typeset(text))}</mn></mtd>"

    rows = "".join(f"<mtr>{''.join(map(cell, row))}</mtr>" for row in value.rows or ())
    attributes = ' class="array"' if value.slot is None else f' class="live" data-matrix="{value.slot}"'
    table = f"<mtable{attributes}>{rows}</mtable>"
    return table if is_bracketed else f"<mrow><mo>[</mo>{table}<mo>]</mo></mrow>"

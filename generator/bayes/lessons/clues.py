"""Lessons about one hypothesis and one clue."""

from dataclasses import dataclass

from ... import plot
from ...displays import figure
from ..formats import percent
from ..hypotheses import Update, update
from ..numerics import Numbers, require
from .sliders import chance_slider


@dataclass(frozen=True)
class TwoHypotheses(Update):
    shown: object


def two_hypotheses(
    hypothesis: str = "True",
    alternative: str = "False",
    *,
    clue: str = "clue",
    prior: float,
    if_true: float,
    if_false: float,
    caption: str | None = None,
) -> TwoHypotheses:
    """The area diagram of Bayes' rule. `if_true` and `if_false` are the chances of the clue either way."""
    before = chance_slider("prior", prior, f"P({hypothesis})")
    clue_if_true = chance_slider("if_true", if_true, f"P({clue} | {hypothesis})")
    clue_if_false = chance_slider("if_false", if_false, f"P({clue} | {alternative})")
    result = update(before, clue_if_true, clue_if_false)
    square = plot.area_diagram(
        before,
        clue_if_true,
        clue_if_false,
        labels=(hypothesis, alternative),
        evidence=clue,
        colors=("purple", "grey"),
        format=percent,
    )
    shown = figure(square, caption=caption or "P({{ hypothesis }} | {{ clue }}) is {{ result.text }}.")
    return TwoHypotheses(**vars(result), shown=shown)


@dataclass(frozen=True)
class DiagnosticTest(Update):
    after_negative: Numbers
    shown: object


def diagnostic_test(
    condition: str = "ill",
    otherwise: str = "healthy",
    *,
    prevalence: float,
    sensitivity: float,
    specificity: float,
    subjects: str = "people",
    results: tuple[str, str] = ("positive", "negative"),
    crowd: int = 1000,
    caption: str | None = None,
) -> DiagnosticTest:
    """An icon array and a tree of counts. The result is the update on a positive test."""
    plus, minus = results
    require(condition != otherwise and plus != minus, "two groups have the same name", "give each a name of its own")
    base_rate = chance_slider("prevalence", prevalence, f"P({condition})")
    hit_rate = chance_slider("sensitivity", sensitivity, f"P({plus} | {condition})")
    clear_rate = chance_slider("specificity", specificity, f"P({minus} | {otherwise})")
    positive, negative = update(base_rate, hit_rate, 1 - clear_rate), update(base_rate, 1 - hit_rate, clear_rate)
    caught, flagged = crowd * positive.true_and_seen, crowd * positive.false_and_seen
    missed, cleared = crowd * negative.true_and_seen, crowd * negative.false_and_seen
    groups = {
        f"{condition}, {minus}": missed,
        f"{condition}, {plus}": caught,
        f"{otherwise}, {plus}": flagged,
        f"{otherwise}, {minus}": cleared,
    }
    icons = plot.icon_array(groups, colors=["teal", "purple", "gold", "grey"])
    tree = plot.tree(
        {condition: {plus: caught, minus: missed}, otherwise: {plus: flagged, minus: cleared}},
        root=subjects,
        colors={f"{condition}/{plus}": "purple", f"{otherwise}/{plus}": "gold"},
        format=f",.{len(str(crowd))}g",
    )
    usual = "P({{ condition }} | {{ plus }}) is {{ positive.text }}."
    shown = figure(icons, caption=caption or usual), figure(tree)
    return DiagnosticTest(**vars(positive), after_negative=negative.posterior, shown=shown)

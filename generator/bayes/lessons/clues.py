"""Lessons about one hypothesis and one clue."""

from dataclasses import dataclass

from ... import plot
from ...displays import figure
from ...words import word
from ..formats import percent
from ..hypotheses import Update, update
from ..numerics import Numbers, require
from .sliders import chance_slider
from .wording import sentence


@dataclass(frozen=True)
class _Worded(Update):
    undefined: str  # what `text` says of impossible data, in the site's language

    @property
    def text(self) -> str:
        return percent(self.posterior, undefined=self.undefined)


@dataclass(frozen=True)
class TwoHypotheses(_Worded):
    shown: object


def two_hypotheses(
    hypothesis: str | None = None,
    alternative: str | None = None,
    *,
    clue: str | None = None,
    prior: float,
    if_true: float,
    if_false: float,
    caption: str | None = None,
) -> TwoHypotheses:
    """The area diagram of Bayes' rule. `if_true` and `if_false` are the chances of the clue either way."""
    hypothesis, alternative, clue = hypothesis or word("true"), alternative or word("false"), clue or word("clue")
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
    undefined, value = word("impossible"), "{{ percent(result.posterior, undefined=undefined) }}"
    usual = sentence(word("chance_is"), chance="P({{ hypothesis }} | {{ clue }})", value=value)
    return TwoHypotheses(**vars(result), undefined=undefined, shown=figure(square, caption=caption or usual))


@dataclass(frozen=True)
class DiagnosticTest(_Worded):
    after_negative: Numbers
    shown: object


def diagnostic_test(
    condition: str | None = None,
    otherwise: str | None = None,
    *,
    prevalence: float,
    sensitivity: float,
    specificity: float,
    subjects: str | None = None,
    results: tuple[str, str] | None = None,
    crowd: int = 1000,
    caption: str | None = None,
) -> DiagnosticTest:
    """An icon array and a tree of counts. The result is the update on a positive test."""
    condition, otherwise = condition or word("ill"), otherwise or word("healthy")
    plus, minus = results or (word("positive"), word("negative"))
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
        root=subjects or word("people"),
        colors={f"{condition}/{plus}": "purple", f"{otherwise}/{plus}": "gold"},
        format=f",.{len(str(crowd))}g",
    )
    undefined, value = word("impossible"), "{{ percent(positive.posterior, undefined=undefined) }}"
    usual = sentence(word("chance_is"), chance="P({{ condition }} | {{ plus }})", value=value)
    shown = figure(icons, caption=caption or usual), figure(tree)
    return DiagnosticTest(**vars(positive), undefined=undefined, after_negative=negative.posterior, shown=shown)

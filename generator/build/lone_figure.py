"""One figure with its controls, as a file that holds nothing else of its chapter."""

import json
import re
from collections.abc import Sequence
from html import escape
from urllib.parse import quote

from msgspec.structs import replace

from ..errors import UsageError, did_you_mean
from ..markdown import Body, math_characters
from ..model import Figure, Outcome, Script, Switch, cases_of
from ..scenario import cached_outcome
from .context import BuildRun
from .scenarios import run_scenarios
from .single_file import LoneChapter

_FIGURE_TAG = re.compile(r"<(/?)figure\b[^<>]*>", re.IGNORECASE)
_ANCHOR = re.compile(r"figure-[0-9]+")
_LINK_WITHIN = re.compile(r'(<a\b[^<>]*?) href="(#[^"]*)"')
_PREVIEW = re.compile(r' data-preview="[^"]*"(?=[^<>]*>)')


def find_figure(body: Body, wanted: str) -> str | None:
    """The anchor of a figure, given its number as printed ("3.2"), its count in the chapter ("2") or its name."""
    figures = figure_numbers(body)
    named = body.labels.get(wanted)
    matches = (
        anchor
        for anchor, number in figures.items()
        if wanted in (number, number.rpartition(".")[2]) or (named and named.name == body.labels[anchor].name)
    )
    return next(matches, None)


def figure_numbers(body: Body) -> dict[str, str]:
    """By anchor. Images with captions are among them."""
    return {anchor: label.number for anchor, label in body.labels.items() if _ANCHOR.fullmatch(anchor) and label.number}


def figure_file(run: BuildRun, chapter: LoneChapter, anchor: str, vary: Sequence[str] | None) -> str:
    """Controls that are not in `vary` are left out, and stay at their starting values."""
    article = chapter.article
    whole = article.page.outcome
    if place := article.page.body.shown_at.get(anchor):
        outcome = _with_model_for(run, chapter, *place, vary)
        shown = (outcome.shown[place[0]][place[1]],)
        page = chapter.page(outcome)
        outcome = replace(outcome, shown=(shown,))
        html = _element(page.body.html, anchor)
    else:
        page = chapter.page(whole)
        html = _element(page.body.html, anchor)
        # A box of the author's may hold live values and scenarios, which need the chapter's model.
        outcome = whole if re.search(r"data-(?:slot|control|set|live|matrix)=|class=.chart", html) else Outcome()

    def link(found: re.Match[str]) -> str:
        url = chapter.context.settings.url
        return f'{found[1]} href="{escape(url + quote(article.url))}{found[2]}"' if url else found[1]

    html = _PREVIEW.sub("", _LINK_WITHIN.sub(link, html))
    body = replace(page.body, html=html, outline=(), math_characters=math_characters(html))
    name = page.body.labels[anchor].name
    entry = replace(page.entry, title=f"{name} · {page.entry.title}")
    return chapter.context.theme.figure_file(replace(page, entry=entry, body=body, outcome=outcome), chapter.files)


def _with_model_for(
    run: BuildRun, chapter: LoneChapter, block: int, position: int, vary: Sequence[str] | None
) -> Outcome:
    """The chapter's outcome, with a model that holds only what one block shows."""
    whole, script = chapter.article.page.outcome, _showing_only(chapter.article.script, block)
    alone = cached_outcome(script, chapter.context.run_options)
    if alone is None:
        outcomes = dict(run_scenarios(run, chapter.context, [script]))
        run.stop_on_problems()
        alone = outcomes[script.file]
    figure = alone.shown[block][position]
    assert isinstance(figure, Figure | Switch)
    drawings = [case.drawing for case in cases_of(figure) if isinstance(case, Figure)]
    followed = [name for drawing in drawings for name in json.loads(drawing.recipe)["controls"]]
    known = list(dict.fromkeys([*figure.controls, *followed]))
    for name in vary or ():
        if name not in known:
            fix = did_you_mean(name, known, f"its controls are {', '.join(known) or 'none'}")
            raise UsageError(f"this figure has no control `{name}`", fix)
    # In its chapter, a figure that lists no controls is worked from those nearby.
    figure = replace(figure, controls=tuple(dict.fromkeys(vary or figure.controls or followed)))
    items = (*whole.shown[block][:position], figure, *whole.shown[block][position + 1 :])
    shown = (*whole.shown[:block], items, *whole.shown[block + 1 :])
    return replace(whole, shown=shown, model=alone.model)


def _showing_only(script: Script, block: int) -> Script:
    """Every block still runs, but one that ends in `pass` shows nothing."""
    blocks = (
        each if at == block else replace(each, code=f"{each.code}\npass\n") for at, each in enumerate(script.blocks)
    )
    return replace(script, blocks=tuple(blocks), expressions=())


def _element(html: str, anchor: str) -> str:
    start = depth = 0
    for tag in _FIGURE_TAG.finditer(html):
        if depth:
            if not (depth := depth + (-1 if tag[1] else 1)):
                return html[start : tag.end()]
        elif f' id="{anchor}"' in tag[0]:
            start, depth = tag.start(), 1
    raise UsageError(
        "this figure is not a whole <figure> element", "keep that element and its id in templates/figure.html"
    )

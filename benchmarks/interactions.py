"""Working each control of a page with real input, and timing the page's answer."""

import statistics
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import Locator, Page

from .bench import Bench
from .reader import new_page

# From the latest input event until every figure and number is up to date and laid out.
_STOPWATCH = """
window.answers = [];
let asked;
for (const type of ["keydown", "click", "pointerdown", "pointermove"])
  addEventListener(type, () => (asked = performance.now()), true);
addEventListener("explorable:change", () => {
  document.body.getBoundingClientRect();
  answers.push(performance.now() - asked);
});
"""


@dataclass(frozen=True)
class Timing:
    kind: str
    place: str
    milliseconds: float  # the median of its moves


def _arrows(forward: str, back: str) -> Callable[[Locator, int], None]:
    return lambda target, move: target.press(back if move % 2 else forward)


def _space(target: Locator, _: int) -> None:
    target.press("Space")


def _drag(target: Locator, move: int) -> None:
    box, mouse = target.bounding_box(), target.page.mouse
    assert box
    mouse.move(box["x"] + box["width"] * (0.35 + 0.05 * move), box["y"] + box["height"] / 2)
    mouse.down()
    mouse.up()


_KINDS: dict[str, tuple[str, Callable[[Locator, int], None]]] = {
    "Slider": ('.control [type="range"]', _arrows("ArrowRight", "ArrowLeft")),
    "Step of play": (".player .forward", _space),
    "Choice": (".control fieldset", lambda target, _: target.locator(":checked").press("ArrowRight")),
    "Toggle": ('.control [type="checkbox"]', _space),
    "Draw again": (".control.seeds button", _space),
    "Tap an outcome": (".control.outcomes .row", lambda target, _: target.locator("button").first.press("Space")),
    "Draw a curve": (".control.curve .pad", _drag),
    "Drag on a chart": (".chart[data-drag-axes] .chart-stage", _drag),
    "Drag a number": (".live[data-drag]", _arrows("ArrowRight", "ArrowLeft")),
    "Link that sets controls": (".set-link", lambda target, move: None if move else target.press("Space")),
}


def work_page(bench: Bench, file: Path, most: int) -> tuple[float, list[Timing]]:
    """Milliseconds until the page is live, and the timings of at most so many controls of each kind."""
    with new_page(bench, _STOPWATCH) as page:
        page.goto(file.as_uri(), wait_until="domcontentloaded")
        ready = page.evaluate("async () => (await window.explorable?.ready, performance.now())")
        return ready, list(_timings(page, file.stem, 2 if bench.quick else 4, most))


def _timings(page: Page, name: str, moves: int, most: int) -> Iterator[Timing]:
    scrolled_to = None
    for kind, (selector, act) in _KINDS.items():
        for target in page.locator(f"{selector}:visible").all()[:most]:
            place, top = target.evaluate(
                """element => {
                  const figure = element.closest("figure");
                  (figure ?? element).scrollIntoView({block: "center", behavior: "instant"});
                  return [figure?.id ?? "text", scrollY];
                }"""
            )
            if top != scrolled_to:
                page.wait_for_timeout(250)  # figures start as they come near
            scrolled_to = top
            page.evaluate("answers.length = 0")
            for move in range(moves):
                act(target, move)
                page.wait_for_timeout(25)
            if answers := page.evaluate("answers"):
                yield Timing(kind, f"{name}, {place}", statistics.median(answers))

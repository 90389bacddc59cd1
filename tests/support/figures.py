"""Reading a figure as a reader does: from the marks and tick labels in its SVG."""

import re
from pathlib import Path
from textwrap import dedent

import numpy as np

from explorable.cache import Cache
from explorable.model import Block, Figure, RunOptions, Script, Switch
from explorable.scenario import run_script

_SHOWN = "(figure) => [...figure.querySelectorAll('.chart-picture')].find((each) => each.offsetWidth)"

_TICKS = """(picture, [axis, panel]) => {
    const groups = [...picture.querySelectorAll(`.role-axis[aria-label^="${axis.toUpperCase()}-axis"]`)];
    const labels = [...groups[panel].querySelectorAll('.role-axis-label text')];
    const place = (label) => label.transform.baseVal[0].matrix[axis === 'x' ? 'e' : 'f'];
    return labels.filter((label) => label.textContent).map((label) => [label.textContent, place(label)]);
}"""

# Vega puts a label's baseline this far below its tick.
_BASELINE = 4


def chapter(*blocks):
    return "# Figures\n\n" + "".join(f"```scenario\n{dedent(block).strip()}\n```\n\nText.\n\n" for block in blocks)


def run(folder, code, **options):
    """The outcome of one scenario block, run in this process."""
    (folder / "content").mkdir(exist_ok=True)
    script = Script(folder, "content/a.md", (Block(1, dedent(code).strip()),), ())
    return run_script(script, RunOptions(Cache(folder / "cache"), **options))


def figure_in(outcome):
    return next(item for item in outcome.shown[0] if isinstance(item, Figure | Switch))


def move(page, **values):
    page.evaluate("(values) => explorable.set(values)", values)


def beside_vega(page, drags=4):
    """For each figure: whether it is plain, how many moves it needed Vega for, and how it differed from Vega's."""
    page.add_script_tag(path=Path(__file__).with_name("shortcut.js"))
    compare = "(chart, drags) => compareWithVega(chart, drags)"
    return [chart.evaluate(compare, drags) for chart in page.locator(".figure .chart").all()]


class Seen:
    """A figure, scrolled into view and live."""

    def __init__(self, page, number=1, live=True):
        self.page, self.figure = page, page.locator(f"#figure-{number}")
        self.stage = self.figure.locator(".chart-stage")
        if live:
            self.stage.evaluate("(stage) => stage.scrollIntoView({block: 'center'})")
            self.figure.locator(".chart-picture:only-child").wait_for()
            self.stage.evaluate("async ({parentNode: {figure}}) => (await figure.load(), void await figure.catchUp())")

    @property
    def picture(self):
        return self.figure.evaluate_handle(_SHOWN)

    def attributes(self, selector, name):
        read = "(picture, [selector, name]) => [...picture.querySelectorAll(selector)].map((e) => e.getAttribute(name))"
        return self.picture.evaluate(read, [selector, name])

    def texts(self, selector="text"):
        return self.picture.evaluate("(p, s) => [...p.querySelectorAll(s)].map((e) => e.textContent)", selector)

    def ticks(self, axis, panel=0):
        found = self.picture.evaluate(_TICKS, [axis, panel])
        values = [float(text.replace(",", "").replace("−", "-")) for text, _ in found]
        return np.array(values), np.array([place - _BASELINE * (axis == "y") for _, place in found])

    def pixels(self, axis, values, panel=0, scale=lambda value: value):
        """Where the axis's own labels say that these values belong."""
        labelled, places = self.ticks(axis, panel)
        return np.polyval(np.polyfit(scale(labelled), places, 1), scale(np.asarray(values, float)))

    def paths(self, kind="line"):
        """The vertices of each path."""
        outlines = self.attributes(f".mark-{kind}.role-mark path", "d")
        return [np.array(re.findall(r"[ML](-?[\d.e-]+),(-?[\d.e-]+)", outline or ""), float) for outline in outlines]

    def places(self, kind):
        moves = self.attributes(f".mark-{kind}.role-mark > *", "transform")
        return np.array([re.findall(r"-?[\d.]+(?:e-?\d+)?", move)[:2] for move in moves], float).reshape(-1, 2)

    def boxes(self):
        """Left, top, width and height of each rectangle."""
        outlines = self.attributes(".mark-rect.role-mark path", "d")
        return np.array([re.findall(r"-?[\d.]+(?:e-?\d+)?", outline)[:4] for outline in outlines], float)

    def on_screen(self, x, y):
        """The window's position for a place in the first panel."""
        convert = """(picture, [x, y]) => {
            const point = new DOMPoint(x, y).matrixTransform(picture.querySelector('.role-mark').getScreenCTM());
            return [point.x, point.y];
        }"""
        return self.picture.evaluate(convert, [float(self.pixels("x", x)), float(self.pixels("y", y))])

    def assert_draws(self, drawn, x, y, panel=0):
        wanted = np.column_stack([self.pixels("x", x, panel), self.pixels("y", y, panel)])
        np.testing.assert_allclose(drawn, wanted, atol=0.5)

    @property
    def off_scale(self):
        arrows, note = (
            self.attributes(".role-off-scale path", "d"),
            self.figure.locator(".chart-off-scale").inner_text(),
        )
        assert bool(arrows) == bool(note)
        return bool(arrows)

    def download(self, format):
        with self.page.expect_download() as download:
            self.figure.get_by_role("button", name=f"Download {format}").click()
        return download.value.path().read_bytes()

"""The coin page in Chromium, from file://, beside Altair's."""

import gzip
import json
import statistics
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from playwright.sync_api import Page

from .bench import EXPLORABLE, INPUTS, REPOSITORY, Bench, fresh_folder, one_chapter, run
from .report import Row, comparison

_PROBE = Path(__file__).with_name("probe.js").read_text("utf-8")
_EPIDEMIC = REPOSITORY / "tests" / "chapters" / "content" / "epidemic.md"
_CURVES = ".mark-line.role-mark path"
_WITH_DEADLINE = (
    "Promise.race([measured, new Promise((_, fail) => setTimeout(fail, 20000, 'the page did not respond'))])"
)


@dataclass(frozen=True)
class _Coin:
    file: Path
    slider: str
    number: str

    @property
    def probe(self) -> str:
        selectors = json.dumps({"slider": self.slider, "number": self.number, "curves": _CURVES})
        return f"{_PROBE}; window.probed = probe({selectors})"


def reader(bench: Bench) -> str:
    ours = one_chapter("coin", (INPUTS / "coin.md").read_text("utf-8"))
    epidemic = one_chapter("epidemic", _EPIDEMIC.read_text("utf-8"))
    theirs = fresh_folder("altair")
    run([*EXPLORABLE, "build"], ours)
    run([*EXPLORABLE, "build"], epidemic)
    run([bench.peer("python"), INPUTS / "altair_coin.py", "coin.html"], theirs)
    coins = {
        "ours": _Coin(ours / "site" / "coin.html", '[data-control="heads"] [type="range"]', "main p .live"),
        "Altair": _Coin(theirs / "coin.html", 'input[name="heads"]', ".role-title text"),
    }

    loads = {
        "figure": partial(_load, bench, coins["ours"], "firstFigure"),
        "sentence responds": partial(_load, bench, coins["ours"], "sentenceResponds"),
        "figure responds": partial(_load, bench, coins["ours"], "figureResponds"),
        "Altair": partial(_load, bench, coins["Altair"], "firstFigure"),
    }
    bench.medians(1, loads)  # a browser's first pages are slow
    times = bench.medians(9, loads)
    keys = bench.medians(4, {name: partial(_key_presses, bench, coin) for name, coin in coins.items()})
    sizes = {name: _all_kilobytes(bench, coin.file) for name, coin in coins.items()}
    # Altair's page has nothing to respond with before its first figure, so that is the strictest time to beat.
    drawn = ("Altair", times["Altair"])
    return comparison(
        [
            Row("Navigation to the first figure", "ms", times["figure"], drawn, 0.25),
            Row("Navigation to a sentence that responds", "ms", times["sentence responds"], drawn, 0.33),
            Row("Navigation to a figure that responds", "ms", times["figure responds"], drawn, 0.75),
            Row("Key press to updated curves and number", "ms", keys["ours"], ("Altair", keys["Altair"]), 0.6),
            Row("All bytes of the coin page, gzipped", "kB", sizes["ours"], ("Altair", sizes["Altair"]), 0.85),
            Row("The coin chapter's own share", "kB", kilobytes(coins["ours"].file), target=40),
            Row("The epidemic chapter's own share", "kB", kilobytes(epidemic / "site" / "epidemic.html"), target=40),
        ]
    )


@contextmanager
def new_page(bench: Bench, script: str = "") -> Iterator[Page]:
    """A tab with nothing cached, whose process has already started."""
    with bench.browser.new_context(viewport={"width": 1280, "height": 900}) as context:
        page = context.new_page()
        page.wait_for_timeout(150)
        if script:
            page.add_init_script(script)
        yield page


def kilobytes(file: Path) -> float:
    return len(gzip.compress(file.read_bytes())) / 1000


def _load(bench: Bench, coin: _Coin, measure: str) -> float:
    with new_page(bench, f"{coin.probe}; window.measured = probed.{measure}()") as page:
        page.goto(coin.file.as_uri())
        return float(page.evaluate(_WITH_DEADLINE))


def _key_presses(bench: Bench, coin: _Coin) -> float:
    with new_page(bench, coin.probe) as page:
        page.goto(coin.file.as_uri())
        page.evaluate("window.explorable?.ready")
        page.focus(coin.slider)
        times = []
        for key in (["ArrowRight"] * 10 + ["ArrowLeft"] * 10) * 2:
            page.evaluate("void (window.measured = probed.keyPress())")
            page.keyboard.press(key)
            times.append(page.evaluate(_WITH_DEADLINE))
            page.wait_for_timeout(30)
        return float(statistics.median(times))


def _all_kilobytes(bench: Bench, file: Path) -> float:
    addresses = set()
    with new_page(bench) as page:
        page.on("request", lambda request: addresses.add(urlsplit(request.url)))
        page.goto(file.as_uri())
        page.evaluate("window.explorable?.ready")
    return sum(kilobytes(Path(url2pathname(address.path))) for address in addresses if address.scheme == "file")

"""The coin page in Chromium, beside Altair's."""

import gzip
import json
import statistics
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from playwright.sync_api import Page

from .bench import EXPLORABLE, INPUTS, REPOSITORY, WORK, Bench, fresh_folder, one_chapter, run
from .report import Row, comparison

_PROBE = Path(__file__).with_name("probe.js").read_text("utf-8")
_EPIDEMIC = REPOSITORY / "tests" / "chapters" / "content" / "epidemic.md"
_CURVES = ".mark-line.role-mark path"
_WITH_DEADLINE = (
    "Promise.race([measured, new Promise((_, fail) => setTimeout(fail, 20000, 'the page did not respond'))])"
)
# Chromium's "Slow 4G", as Lighthouse uses it.
_SLOW_LINK = {"offline": False, "latency": 150, "downloadThroughput": 1.6e6 / 8, "uploadThroughput": 0.75e6 / 8}
_FETCHED = """(time) => performance.getEntries()
  .filter((entry) => entry.encodedBodySize && entry.responseStart < time)
  .reduce((sum, entry) => sum + entry.encodedBodySize / 1000, 0)"""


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
    with _served() as origin:
        served = {"ours": (coins["ours"], "figureResponds"), "Altair": (coins["Altair"], "firstFigure")}
        slow = bench.medians(3, {name: partial(_slow_load, bench, origin, *each) for name, each in served.items()})
        first = bench.medians(3, {name: partial(_fetched, bench, origin, *each) for name, each in served.items()})
    # Altair's page has nothing to respond with before its first figure, so that is the strictest time to beat.
    drawn = ("Altair", times["Altair"])
    return comparison(
        [
            Row("Navigation to the first figure", "ms", times["figure"], drawn, 0.15),
            Row("Navigation to a sentence that responds", "ms", times["sentence responds"], drawn, 0.25),
            Row("Navigation to a figure that responds", "ms", times["figure responds"], drawn, 0.5),
            Row("The same with a 4x slower CPU, at 1.6 Mbit/s", "ms", slow["ours"], ("Altair", slow["Altair"]), 0.33),
            Row("Bytes fetched before the figure responds", "kB", first["ours"], ("Altair", first["Altair"]), 0.25),
            Row("Key press to updated curves and number", "ms", keys["ours"], ("Altair", keys["Altair"]), 0.4),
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


class _Gzipping(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        file = Path(self.translate_path(self.path))
        self.send_response(200)
        self.send_header("Content-Type", self.guess_type(file))
        self.send_header("Content-Encoding", "gzip")
        self.send_header("Content-Length", str(len(_gzipped(file))))
        self.end_headers()
        self.wfile.write(_gzipped(file))

    def handle(self) -> None:
        with suppress(ConnectionError):  # a tab that closes drops its connections
            super().handle()

    def log_message(self, *_: object) -> None:
        pass


@cache
def _gzipped(file: Path) -> bytes:
    return gzip.compress(file.read_bytes())


@contextmanager
def _served() -> Iterator[str]:
    """The scratch folder, as a web host would send it."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Gzipping, directory=WORK)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def _slow_load(bench: Bench, origin: str, coin: _Coin, measure: str) -> float:
    with new_page(bench, f"{coin.probe}; window.measured = probed.{measure}()") as page:
        session = page.context.new_cdp_session(page)
        session.send("Network.enable")
        session.send("Network.emulateNetworkConditions", _SLOW_LINK)
        session.send("Emulation.setCPUThrottlingRate", {"rate": 4})
        page.goto(f"{origin}/{coin.file.relative_to(WORK).as_posix()}")
        return float(page.evaluate(_WITH_DEADLINE))


def _fetched(bench: Bench, origin: str, coin: _Coin, measure: str) -> float:
    """Kilobytes of every file that had begun to arrive by then."""
    with new_page(bench, f"{coin.probe}; window.measured = probed.{measure}()") as page:
        page.goto(f"{origin}/{coin.file.relative_to(WORK).as_posix()}")
        time = page.evaluate(_WITH_DEADLINE)
        page.evaluate("window.explorable?.ready")
        return float(page.evaluate(_FETCHED, time))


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
        page.evaluate("async () => void (await document.querySelector('.chart')?.figure.load())")
    return sum(kilobytes(Path(url2pathname(address.path))) for address in addresses if address.scheme == "file")

"""Printing the book to PDF, through a browser. Its libraries are the extra `pdf`."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote

from ..errors import UsageError

if TYPE_CHECKING:
    from playwright.sync_api import Browser, Page

_BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome", "chrome", "microsoft-edge")
_FILL_CONTENTS = """pages => {
  for (const link of document.querySelectorAll(".book-contents a")) {
    link.lastElementChild.textContent = pages[link.getAttribute("href").slice(1)];
  }
}"""


def system_chromium() -> str | None:
    return os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, _BROWSERS)), None)


@contextmanager
def pdf_printer() -> Iterator[Callable[[str], bytes]]:
    """Gives a function from the book's HTML to its PDF. What is missing is reported before any chapter has run."""
    try:
        import pypdf  # noqa: F401
        from playwright.sync_api import Error, sync_playwright
    except ModuleNotFoundError as error:
        what = f"a PDF needs explorable's extra `pdf`, and {error.name} is not installed"
        raise UsageError(what, "run `python -m pip install playwright pypdf`") from None
    with sync_playwright() as playwright:
        path = system_chromium()
        if not Path(path or playwright.chromium.executable_path).is_file():
            fix = "run `python -m playwright install chromium`, or set CHROMIUM to the path of Chrome or Edge"
            raise UsageError(
                f"a PDF is printed by a browser, and {f'{path} is not one' if path else 'none was found'}", fix
            )
        try:
            yield partial(_printed, playwright.chromium.launch(executable_path=path))
        except Error as error:
            raise UsageError("the browser could not print the book", "see its message below", error.message) from None


def _printed(browser: "Browser", html: str) -> bytes:
    """CSS cannot yet name the page that a link leads to, so a first printing finds that out for the contents."""
    page = browser.new_page()
    page.set_content(html, timeout=0)
    # A linked file is in the page as a data: address, which no PDF reader follows.
    page.eval_on_selector_all("a[href^='data:']", "links => links.forEach((a) => a.removeAttribute('href'))")
    page.emulate_media(media="print")
    page.evaluate("document.fonts.ready")
    targets = page.eval_on_selector_all(
        ".book-contents a", "links => links.map((a) => a.getAttribute('href').slice(1))"
    )
    if targets:
        numbers = _page_numbers(_print(page))
        page.evaluate(_FILL_CONTENTS, {target: numbers.get(unquote(target), "") for target in targets})
    return _print(page)


def _print(page: "Page") -> bytes:
    return page.pdf(format="A4", prefer_css_page_size=True, print_background=True, outline=True, tagged=True)


def _page_numbers(pdf: bytes) -> dict[str, int]:
    """By the id of what a link points at."""
    from pypdf import PdfReader

    reader = PdfReader(BytesIO(pdf))
    found = ((name, reader.get_destination_page_number(place)) for name, place in reader.named_destinations.items())
    return {unquote(name.removeprefix("/")): index + 1 for name, index in found if index is not None}

"""Working a page as a reader does, and reading what it says."""

import re
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from playwright.sync_api import Page, expect


@dataclass
class Reader:
    page: Page
    device: str  # "mouse", "touch" or "keyboard"

    def press(self, target):
        if self.device == "keyboard":
            target.press("Space")
        elif self.device == "touch":
            target.tap()
        else:
            target.click()

    def drag(self, target, *points):
        """Press at the first point and let go at the last. Points are shares of the target's width and height."""
        target.evaluate("element => element.scrollIntoView({block: 'center'})")
        box = target.bounding_box()
        path = [{"x": box["x"] + x * box["width"], "y": box["y"] + y * box["height"]} for x, y in points]
        if self.device == "touch":
            session = self.page.context.new_cdp_session(self.page)
            for kind, point in [("touchStart", path[0]), *(("touchMove", point) for point in path[1:])]:
                session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
            session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        else:
            self.page.mouse.move(**path[0])
            self.page.mouse.down()
            for point in path[1:]:
                self.page.mouse.move(**point)
            self.page.mouse.up()


def expect_sentence(page, text):
    """Some paragraph starts with exactly this text."""
    first_word = text.split()[0]
    paragraph = page.locator("main p", has_text=re.compile(rf"^\s*{re.escape(first_word)}\b")).first
    expect(paragraph).to_contain_text(text)


def get(page, name):
    return page.evaluate("name => explorable.get(name)", name)


def set_controls(page, **values):
    page.evaluate("values => explorable.set(values)", values)


def axe_violations(page):
    """What axe-core finds, under WCAG 2.2 AA and its own best practices."""
    if not page.evaluate("Boolean(window.axe)"):
        page.add_script_tag(path=files("axe_playwright_python") / "axe.min.js")
    options = {"rules": {"target-size": {"enabled": True}}, "resultTypes": ["violations"], "preload": False}
    found = page.evaluate("options => axe.run(options)", options)["violations"]
    return [(rule["id"], node["target"], node["failureSummary"]) for rule in found for node in rule["nodes"]]


def scrolls_sideways(page):
    return page.evaluate("document.documentElement.scrollWidth > document.documentElement.clientWidth")


def survey(page, name):
    """The faults that one of the checks in surveys.js finds. `page` is Playwright's, or a WebDriver tab."""
    checks = Path(__file__).with_name("surveys.js").read_text(encoding="utf-8")
    return page.evaluate("([checks, name]) => eval(checks)[name]()", [checks, name])

import signal

import pytest
from hypothesis import HealthCheck, settings
from playwright.sync_api import sync_playwright

from support.browser import launch
from support.course import course_site  # noqa: F401

# A shell starts a background job with Ctrl-C ignored, and every process that a test starts would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def open_page(browser):
    """Open a built page (a path or a URL) and wait until it is live. A script error fails the test."""
    contexts, errors = [], []

    def open_(target, **context_options):
        contexts.append(browser.new_context(**{"viewport": {"width": 1280, "height": 900}, **context_options}))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(target if isinstance(target, str) else target.as_uri())
        page.evaluate("window.explorable?.ready")
        return page

    yield open_
    for context in contexts:
        context.close()
    assert not errors


@pytest.fixture(scope="session")
def evaluator(browser):
    from support.models import Evaluator

    return Evaluator(browser)

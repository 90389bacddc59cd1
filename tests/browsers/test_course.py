"""The book in content/, in Firefox and WebKit."""

import pytest

from support.course import PAGES
from support.readers import survey

ENTER = "\ue007"


@pytest.mark.parametrize("name", PAGES)
def test_a_page_works_on_a_phone_held_either_way(tab, course_site, name):
    for window in [(360, 740), (683, 325)]:
        tab.open(course_site / f"{name}.html", *window)
        assert [*survey(tab, "hiddenOnArrival"), *survey(tab, "outOfSight"), *survey(tab, "overflow")] == []
        assert tab.evaluate("() => document.querySelectorAll('.chart.failed').length") == 0


def test_a_shared_link_opens_to_its_values_and_the_visit_keeps_a_typed_one(tab, course_site):
    tab.open((course_site / "one-page.html").as_uri() + "?heads=30#figure-1", 360, 740)
    assert tab.evaluate("() => explorable.get('heads')") == 30
    tab.click("[data-control=tails] .typed")
    tab.type("[data-control=tails] .typed", "999" + ENTER)
    assert "200" in tab.evaluate("() => document.querySelector('.typed-note').textContent")
    for name in ("grid", "one-page"):
        tab.open(course_site / f"{name}.html")
    assert tab.evaluate("() => [explorable.get('heads'), explorable.get('tails')]") == [30, 200]

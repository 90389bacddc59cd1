"""Every page of the book on a desk, zoomed to 200%, and on a phone held either way."""

import re

import pytest
from playwright.sync_api import expect

from support.course import PAGES
from support.readers import survey

WINDOWS = [(1280, 900), (960, 470), (640, 400), (683, 325), (740, 360), (360, 740)]


def open_in(open_page, course_site, name, width, height):
    return open_page(course_site / f"{name}.html", viewport={"width": width, "height": height})


@pytest.mark.parametrize("name", PAGES)
def test_each_control_is_worked_with_its_figure_in_sight(open_page, course_site, name):
    page = open_page(course_site / f"{name}.html")
    faults = {}
    for width, height in WINDOWS:
        page.set_viewport_size({"width": width, "height": height})
        page.evaluate("location.hash = ''")
        faults[width, height] = survey(page, "hiddenOnArrival") + survey(page, "outOfSight")
    assert {window: found for window, found in faults.items() if found} == {}


@pytest.mark.parametrize("name", PAGES)
def test_no_value_is_cut_off_on_a_phone_wherever_the_sliders_are(open_page, course_site, name):
    page = open_in(open_page, course_site, name, 360, 12_000)
    assert survey(page, "overflow") == []
    expect(page.locator(".chart-failure:visible")).to_have_count(0)


@pytest.mark.parametrize("name", PAGES)
def test_tooltips_are_in_the_readers_words(open_page, course_site, name):
    page = open_in(open_page, course_site, name, 1280, 12_000)
    tips = {}
    for figure in page.locator(".figure:visible").all():
        stage = figure.locator(".chart-stage:visible")
        stage.scroll_into_view_if_needed()
        expect(stage.locator("> *")).to_have_count(1)
        stage.evaluate("async (stage) => void (await stage.parentNode.figure.load())")
        box = stage.bounding_box()
        for x, y in [(x, y) for x in (0.2, 0.35, 0.5, 0.8) for y in (0.25, 0.5, 0.75)]:
            page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"])
            tips.setdefault(figure.get_attribute("id"), set()).update(
                figure.locator(".chart-tip :is(dt, dd)").all_inner_texts()
            )
    raw = re.compile(r"true|false|null|undefined|NaN|\[object.*|[xy]2?|floor|sum|\w+_\w+")
    assert any(tips.values())
    assert {figure: found for figure, texts in tips.items() if (found := list(filter(raw.fullmatch, texts)))} == {}

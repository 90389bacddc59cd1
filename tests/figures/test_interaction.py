"""Dragging, tooltips and pinning, by mouse, touch and keyboard."""

import numpy as np
import pytest
from playwright.sync_api import expect

from support.figures import Seen, move

CHAPTERS = {
    "interaction": [
        """
        across = slider(0, 10, step=0.5, value=2)
        up = slider(0, 100, step=5, value=20)
        x = np.arange(11.0)
        figure(plot.lines(x, x**2) + plot.marker(across, up), drag={"x": across, "y": up})
        """,
        """
        slope = slider(1, 9, step=1, value=3)
        curves = {"<b>rising</b>": slope * x, "falling": 30 - x / 3}
        figure(plot.lines(x, curves, x_title="day", y_title="cases"), pin=True)
        """,
        """
        data = columns(kind=np.array(["a", "b"]), share=np.array([0.125, 0.05]) * slope, note=np.array(["one", "two"]))
        alt.Chart(data).mark_bar().encode(x="kind", y="share", tooltip=["note", alt.Tooltip("share", format=".1%")])
        """,
        'figure(plot.lines(x, x) + plot.marker(across), drag={"x": across})',
        "plot.histogram([1, 1, 3], bins=[0, 2, 4], density=True) + plot.lines(x, 0, x_title='rate', y_title='chance')",
        "alt.Chart(columns(x=x)).mark_point(tooltip=False).encode(x='x', y='x')",
        """
        rain = columns(day=np.array(["2024-05-01", "2024-05-09"], "datetime64[D]"), mm=[1, 2])
        alt.Chart(rain).mark_bar().encode(alt.X("month(day):O", title="month"), alt.Y("sum(mm)", title="rain"))
        """,
        "alt.Chart({'sphere': True}).mark_geoshape()",
    ]
}
X = np.arange(11.0)
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}


@pytest.fixture
def page(site, open_page):
    return open_page(site / "interaction.html")


@pytest.fixture
def phone(site, open_page):
    return open_page(site / "interaction.html", **PHONE)


def dragged(page):
    return page.evaluate("[explorable.get('across'), explorable.get('up')]")


def tip(seen):
    return seen.figure.locator(".chart-tip :is(dt, dd)")


def test_a_mouse_drags_both_controls(page):
    seen = Seen(page)
    page.mouse.move(*seen.on_screen(3, 30))
    page.mouse.down()
    page.mouse.move(*seen.on_screen(7.4, 64), steps=3)
    page.mouse.up()
    assert dragged(page) == [7.5, 65]
    seen.assert_draws(seen.places("symbol"), [7.5], [65])


def test_a_finger_drags_without_scrolling(phone):
    seen = Seen(phone)
    scrolled, device = phone.evaluate("scrollY"), phone.context.new_cdp_session(phone)
    for kind, place in (("touchStart", (2, 20)), ("touchMove", (4, 50)), ("touchMove", (6, 80))):
        x, y = seen.on_screen(*place)
        device.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
    device.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    phone.wait_for_function("explorable.get('up') === 80")
    assert dragged(phone) == [6, 80]
    assert phone.evaluate("scrollY") == scrolled


def test_a_finger_that_scrolls_past_a_sideways_drag_moves_nothing(phone):
    seen = Seen(phone, 4)
    scrolled, device = phone.evaluate("scrollY"), phone.context.new_cdp_session(phone)
    x, y = seen.on_screen(8, 8)
    for kind, down in (("touchStart", 0), ("touchMove", 40), ("touchMove", 120)):
        device.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y + down}]})
    device.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    phone.wait_for_function("(before) => scrollY < before", arg=scrolled)
    assert dragged(phone) == [2, 20]


def test_arrow_keys_drag(page):
    seen = Seen(page)
    for key in ("ArrowRight", "ArrowRight", "ArrowDown"):
        seen.stage.press(key)
    assert dragged(page) == [3, 15]


def test_a_mouse_shows_the_nearest_point(page):
    seen = Seen(page, 2)
    move(page, slope=2)
    page.mouse.move(*seen.on_screen(4.2, 9))
    expect(tip(seen)).to_have_text(["day", "4", "cases", "8", "series", "<b>rising</b>"])
    page.keyboard.press("Escape")
    expect(tip(seen)).to_have_count(0)


def test_a_tap_shows_a_tooltip_within_the_screen(phone):
    seen = Seen(phone, 2)
    phone.touchscreen.tap(*seen.on_screen(9.9, 26))
    expect(tip(seen)).to_have_text(["day", "10", "cases", "26.6667", "series", "falling"])
    assert phone.evaluate("document.documentElement.scrollWidth") == 360


def test_arrow_keys_go_from_point_to_point(page):
    seen = Seen(page, 2)
    for key in ("ArrowRight", "ArrowRight", "ArrowRight", "ArrowRight", "ArrowDown"):
        seen.stage.press(key)
    expect(tip(seen)).to_have_text(["day", "3", "cases", "29", "series", "falling"])


def test_an_authors_tooltip_keeps_its_fields_and_format(page):
    seen = Seen(page, 3)
    seen.stage.press("ArrowRight")
    expect(tip(seen)).to_have_text(["note", "one", "share", "37.5%"])


@pytest.mark.parametrize("device", ["mouse", "keyboard", "touch"])
def test_a_pinned_curve_stays_true_when_the_axis_refits(site, open_page, device):
    page = open_page(site / "interaction.html", **(PHONE if device == "touch" else {}))
    seen = Seen(page, 2)
    button = seen.figure.get_by_role("button", name="Pin")
    press = {"mouse": button.click, "keyboard": lambda: button.press("Enter"), "touch": button.tap}[device]
    press()
    expect(seen.figure.locator(".mark-line.role-mark path")).to_have_count(4)
    move(page, slope=9)
    pinned, _, current, _ = seen.paths()
    seen.assert_draws(pinned, X, 3 * X)
    seen.assert_draws(current, X, 9 * X)
    press()
    expect(seen.figure.locator(".mark-line.role-mark path")).to_have_count(2)


def test_a_link_keeps_a_pinned_curve_and_reset_drops_it(page, open_page):
    seen = Seen(page, 2)
    move(page, slope=5)
    seen.figure.get_by_role("button", name="Pin").click()
    move(page, slope=9)
    page.wait_for_url("**slope=9*")
    seen = Seen(open_page(page.url), 2)
    pinned, _, current, _ = seen.paths()
    seen.assert_draws(pinned, X, 5 * X)
    seen.assert_draws(current, X, 9 * X)
    button = seen.figure.get_by_role("button", name="Pin")
    expect(button).to_have_attribute("aria-pressed", "true")
    seen.figure.get_by_role("button", name="Reset").click()
    expect(seen.figure.locator(".mark-line.role-mark path")).to_have_count(2)
    expect(button).to_have_attribute("aria-pressed", "false")


def test_tooltips_and_data_use_the_titles_of_shared_axes(page):
    seen = Seen(page, 5)
    seen.stage.press("ArrowRight")
    expect(tip(seen)).to_have_text(["rate", "0 – 2", "chance", "0.333333"])
    seen.figure.get_by_role("button", name="Data").click()
    expect(seen.figure.locator(".chart-data th")).to_have_text(["rate (from)", "rate (to)", "chance", "rate", "chance"])


def test_a_mark_can_have_no_tooltip(page):
    seen = Seen(page, 6)
    page.mouse.move(*seen.on_screen(5, 5))
    seen.stage.press("ArrowRight")
    assert tip(seen).count() == 0


def test_a_tooltip_names_the_time_unit_of_a_sum(page):
    seen = Seen(page, 7)
    seen.stage.press("ArrowRight")
    expect(tip(seen)).to_have_text(["month", "May", "rain", "3"])


def test_a_chart_without_rows_offers_neither_tooltip_nor_data(page):
    seen = Seen(page, 8)
    seen.stage.press("ArrowRight")
    assert tip(seen).count() == seen.figure.get_by_role("button", name="Data").count() == 0

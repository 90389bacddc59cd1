"""Points and matrices, worked as a reader works them."""

import numpy as np
import pytest
from playwright.sync_api import expect
from scipy import special

from support.figures import Seen
from support.readers import Reader, axe_violations, expect_sentence, get, set_controls

START = [[1, 2], [4, 3], [7, 6]]
CHAPTERS = {
    "fit": """
        # Fit

        ```scenario
        data = points([(1, 2), (4, 3), (7, 6)], x=(0, 10), y=(0, 8), step=0.5, min_length=2, max_length=4)
        slope, intercept = np.polyfit(data[:, 0], data[:, 1], 1)
        chart = alt.Chart(columns(day=data[:, 0], height=data[:, 1])).mark_circle().encode(x="day", y="height")
        figure(chart, drag=data)
        ```

        Slope {{ slope:.4f }}. [Flat](set:data=0 1, 10 1)
        """,
    "diagram": """
        # Diagram

        ```scenario
        tip = point((1, 1), x=(-4, 4), y=(-2, 2), step=0.25, label="Tip")
        foot = point((-2, 0), x=(-4, 4), y=0, step=0.25, label="Foot")
        figure(plot.arrow(*foot, *(tip - foot), aspect="equal"), drag=[tip, foot])
        ```

        ```scenario
        dose = point((10, 2), x=(1, 1000), y=(0, 4), step=1, label="Dose")
        x, y = alt.X("a", scale=alt.Scale(type="log")), alt.Y("b", scale=alt.Scale(reverse=True))
        bars = alt.Chart(columns(name=["p", "q"], n=dose)).mark_bar().encode(x="name", y="n")
        figure(alt.Chart(columns(a=[1, 1000], b=[0, 4])).mark_line().encode(x, y) & bars, drag=dose)
        ```

        ```scenario
        from scipy import special
        cloud = points(np.random.default_rng(0).uniform(0, 1, (200, 2)), x=(0, 1), y=(0, 1))
        figure(plot.marker(*cloud.mean(axis=0)), drag=cloud)
        ```

        Length {{ np.hypot(*(tip - foot)):.3f }}. Bessel {{ special.jv(foot[0], 1.5):.5f }}.
        """,
    "sides": """
        # Sides

        ```scenario
        p = point((1, 1), x=(-2, 2), y=(-2, 2), step=0.5)
        frame = {"x_domain": (-2, 2), "y_domain": (-2, 2)}
        figure(plot.scatter(*p, **frame) if p[0] > 0 else plot.lines([0, p[0]], [0, p[1]], **frame), drag=p)
        ```

        ```scenario
        q = point((1, 1), x=(0, 4), y=(0, 4), step=1)
        rows = columns(a=[0, 4], b=[0, 4], side=[["left"], ["right"]])
        figure(alt.Chart(rows).mark_line().encode(x="a", y="b", column="side"), drag=q)
        ```

        ```scenario
        r = point((1, 1), x=(0, 4), y=(0, 4), step=1)
        figure(alt.Chart(columns(a=[0, 4], b=[0, 4])).mark_line().encode(x="a", y="b").interactive(), drag=r)
        ```

        ```scenario
        import matplotlib.pyplot as plt
        s = point((1, 1), x=(0, 4), y=(0, 4), step=1)
        fig, ax = plt.subplots(figsize=(5, 3))
        ax.plot([0, 4], [0, 4])
        figure(fig, drag=s)
        ```
        """,
    "grids": """
        # Grids

        ```scenario
        A = matrix([[2, 1], [1, 3]], lo=-5, hi=5, step=0.5)
        cells = matrix(np.zeros((4, 5), bool))
        ```

        Trace {{ np.trace(A) }}, rows {{ cells.sum(axis=1) }}. [Swap](set:A=0 1 1 0,cells=11111 00000 00000 00001)
        """,
}


def drag(reader, seen, start, end):
    box = seen.stage.bounding_box()
    places = (seen.on_screen(*place) for place in (start, end))
    reader.drag(seen.stage, *(((x - box["x"]) / box["width"], (y - box["y"]) / box["height"]) for x, y in places))


def press_at(reader, place):
    (reader.page.touchscreen.tap if reader.device == "touch" else reader.page.mouse.click)(*place)


def expect_value(page, name, value):
    page.wait_for_function(
        "([name, value]) => JSON.stringify(explorable.get(name)) === JSON.stringify(value)", arg=[name, value]
    )


def expect_fit(page, data):
    expect_value(page, "data", data)
    expect_sentence(page, f"Slope {np.polyfit(*np.transpose(data), 1)[0]:.4f}.")


def seen_with_handles(page, number=1):
    seen = Seen(page, number, live=False)
    seen.stage.evaluate("(stage) => stage.scrollIntoView({block: 'center'})")
    seen.figure.locator(".handle").first.wait_for()
    return seen


def test_points_are_dragged_added_and_removed(reader):
    reader = reader("fit")
    page, seen = reader.page, seen_with_handles(reader.page)
    drag(reader, seen, (4, 3), (5.5, 7))
    expect_fit(page, [[1, 2], [5.5, 7], [7, 6]])
    drag(reader, seen, (7, 6), (10.2, 1))
    expect_fit(page, [[1, 2], [5.5, 7], [10, 1]])
    press_at(reader, seen.on_screen(2, 6))
    expect_fit(page, [[1, 2], [5.5, 7], [10, 1], [2, 6]])
    press_at(reader, seen.on_screen(8, 4))
    expect(seen.figure.get_by_role("button", name="Add a point")).to_be_disabled()
    reader.press(seen.figure.get_by_role("button", name="Remove one"))
    expect_fit(page, [[1, 2], [5.5, 7], [10, 1]])


def test_a_double_click_removes_a_point_down_to_the_least(site, open_page):
    page = open_page(site / "fit.html")
    seen = seen_with_handles(page)
    for place in START[:2]:
        page.mouse.dblclick(*seen.on_screen(*place))
    expect_fit(page, START[1:])


def test_points_by_keyboard(site, open_page):
    page = open_page(site / "fit.html")
    page.get_by_role("button", name="data 1, at 1, 2").focus()
    for key in ["ArrowRight", "ArrowUp", "PageDown", "Shift+ArrowDown", "End", "Delete"]:
        page.keyboard.press(key)
    expect_fit(page, [[1.5, 2.5], [4, 0.5]])
    expect(page.get_by_role("button", name="data 2, at 4, 0.5")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="data 3")).to_be_focused()
    page.get_by_text("Points: 3").click()
    for name, typed in [("x 3", "99"), ("y 3", "2,4")]:
        page.get_by_role("spinbutton", name=name).fill(typed)
        page.keyboard.press("Enter")
    expect_fit(page, [[1.5, 2.5], [4, 0.5], [10, 2.5]])
    assert axe_violations(page) == []


def test_points_are_in_links_the_address_and_reset(site, open_page):
    page = open_page(site / "fit.html")
    page.get_by_role("button", name="Flat").click()
    expect_value(page, "data", [[0, 1], [10, 1]])
    set_controls(page, data=[[0.1, 0], [3, 99], [5, 5]])
    page.wait_for_url("**/fit.html?data=0_0_3_8_5_5")
    page = open_page(page.url)
    expect_fit(page, [[0, 0], [3, 8], [5, 5]])
    page.get_by_role("button", name="Reset").click()
    expect_fit(page, START)
    for senseless in ([[1, 1]], [[1, 2, 3], [4, 5, 6]], [[1, None], [2, 2]], "12"):
        assert page.evaluate("data => explorable.set({data}).then(() => true, () => false)", senseless) is False
    assert get(open_page((site / "fit.html").as_uri() + "?data=1_2_3"), "data") == START


def test_with_no_scripts_the_rings_are_drawn_and_listed(site, open_page):
    page = open_page(site / "fit.html", java_script_enabled=False)
    expect(page.locator(".handles_0_marks path:visible")).to_have_count(3)
    expect(page.get_by_text("(1, 2) (4, 3) (7, 6)")).to_be_visible()
    expect(page.locator(".role-axis-title:visible")).to_have_text(["day", "height"])


def test_several_handles_on_a_diagram(reader):
    reader = reader("diagram")
    seen = seen_with_handles(reader.page)
    drag(reader, seen, (1, 1), (3, -1.5))
    drag(reader, seen, (-2, 0), (1, 1))
    expect_value(reader.page, "foot", [1, 0])
    expect_sentence(reader.page, f"Length 2.500. Bessel {special.jv(1, 1.5):.5f}.")


def test_a_handle_that_chooses_the_chart_stays_in_hand(reader):
    reader = reader("sides")
    page, handle = reader.page, reader.page.locator("#figure-1 .handle:visible")
    seen = Seen(page, live=False)
    left, right = (seen.on_screen(x, 0)[0] for x in (-2, 2))
    size = handle.bounding_box()["width"]
    reader.drag(handle, *((0.5 - units * (right - left) / 4 / size, 0.5) for units in (0, 1.5, 2)))
    expect_value(page, "p", [-1, 1])
    page.wait_for_url("**/*p=-1_1")
    for _ in range(4):
        page.keyboard.press("ArrowRight")
    expect_value(page, "p", [1, 1])
    expect(handle).to_be_focused()


def test_a_handle_is_dragged_in_any_facet(site, open_page):
    page = open_page(site / "sides.html")
    line = seen_with_handles(page, 2).figure.locator(".mark-line.role-mark path:visible").last.bounding_box()
    page.mouse.move(line["x"] + line["width"] / 4, line["y"] + line["height"] * 3 / 4)
    page.mouse.down()
    page.mouse.move(line["x"] + line["width"] * 3 / 4, line["y"] + line["height"] / 2)
    page.mouse.up()
    expect_value(page, "q", [3, 2])


def test_a_handle_follows_a_zoom(site, open_page):
    page = open_page(site / "sides.html")
    seen = Seen(page, 3)
    seen.stage.hover()
    handle = seen.figure.locator(".handle")
    before = handle.evaluate("handle => handle.style.translate")
    page.mouse.wheel(0, 500)
    expect(handle).not_to_have_css("translate", before)
    drag(Reader(page, "mouse"), seen, (1, 1), (3, 2))
    expect_value(page, "r", [3, 2])


def test_a_handle_on_a_matplotlib_figure(site, open_page):
    page = open_page(site / "sides.html")
    drag(Reader(page, "mouse"), seen_with_handles(page, 4), (1, 1), (3, 2))
    expect_value(page, "s", [3, 2])


def test_a_logarithmic_and_a_reversed_axis(site, open_page):
    page = open_page(site / "diagram.html")
    seen = seen_with_handles(page, 2)
    line = seen.figure.locator(".mark-line.role-mark path:visible").bounding_box()
    page.mouse.click(line["x"] + line["width"] / 3 + 1, line["y"] + line["height"] / 4)
    page.keyboard.press("ArrowDown")
    expect_value(page, "dose", [10, 2])
    page.mouse.click(line["x"] + line["width"] * 2 / 3, line["y"] + line["height"] * 3 / 4)
    assert get(page, "dose") == [pytest.approx(100, abs=4), 3]


def test_two_hundred_points_are_one_tab_stop_and_a_short_address(site, open_page):
    page = open_page(site / "diagram.html")
    stops = seen_with_handles(page, 3).figure.locator(".handle[tabindex='0']")
    stops.press("End")
    stops.press("ArrowLeft")
    page.wait_for_url("**/*cloud=*")
    moved = np.array(get(open_page(page.url), "cloud")) - np.random.default_rng(0).uniform(0, 1, (200, 2))
    assert np.flatnonzero(moved).tolist() == [398]
    assert len(page.url) < 2200


def test_a_matrix_is_typed_stepped_dragged_and_painted(reader):
    reader = reader("grids")
    page = reader.page
    boxes = page.get_by_role("spinbutton")
    reader.press(boxes.first)
    page.keyboard.type("-7/2")
    for key in ("Enter", "ArrowUp"):
        page.keyboard.press(key)
    reader.drag(boxes.last, (0.5, 0.5), (0.9, 0.5), (2, 0.5))
    expect_value(page, "A", [[-3, 1], [1, 5]])
    reader.drag(page.locator(".paint"), (0.1, 0.4), (0.7, 0.4))
    expect_sentence(page, "Trace 2, rows 0, 4, 0, 0.")
    reader.press(page.locator(".paint button").nth(6))
    expect_sentence(page, "Trace 2, rows 0, 3, 0, 0.")


def test_painting_by_keyboard_and_by_link(site, open_page):
    page = open_page(site / "grids.html")
    page.get_by_role("button", name="Swap").click()
    page.locator(".paint [tabindex='0']").focus()
    for key in ("ArrowDown", "ArrowRight", "Space"):
        page.keyboard.press(key)
    page.wait_for_url("**/*?A=0_1_1_0&cells=11111010000000000001")
    page = open_page(page.url)
    expect_sentence(page, "Trace 0, rows 5, 1, 0, 1.")
    assert get(page, "cells")[1] == [False, True, False, False, False]
    assert axe_violations(page) == []

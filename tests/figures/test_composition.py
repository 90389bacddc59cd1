"""Layers, panels and categories: their order, their sizes, and the selections that join them."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from support.figures import Seen, figure_in, move, run

X_LABELS = '[aria-label^="X-axis"] .role-axis-label text'
CHAPTERS = {
    "order": [
        """
        import pandas as pd
        a = slider(1, 10, step=1, value=2)
        v, names = np.array([5.0, 3, a, 7]), np.array(["w", "x", "y", "z"])
        order = np.argsort(-v, kind="stable")
        plot.bars(names[order], v[order])
        """,
        """
        ranked = alt.Chart(columns(n=names[order], v=v[order])).encode(x=alt.X("n", sort=None))
        ranked.mark_bar().encode(y="sum(v)") + ranked.mark_text().encode(y="v", text="v")
        """,
        "ranked.transform_aggregate(v='sum(v)', groupby=['n']).mark_bar().encode(y='v')",
        "alt.Chart(columns(n=names, v=v)).mark_bar().encode(x=alt.X('n', sort=names[order]), y='v')",
        """
        bands = pd.DataFrame({"n": pd.Categorical(names, ["y", "z", "w", "x"], ordered=True), "v": [9, 5, 2, 1]})
        ticks = alt.Chart(bands).mark_tick().encode(x="n", y="v")
        alt.Chart(bands.assign(v=bands.v * a)).mark_bar().encode(x="n", y="v") + ticks
        """,
        "alt.Chart(columns(n=bands.n, v=v)).mark_bar().encode(x='n', y='v')",
        """
        kept = alt.Chart(pd.DataFrame({"n": list("yzwx"), "v": [9, 2, 2, 2]})).transform_filter(alt.datum.v <= a)
        kept.mark_bar().encode(x=alt.X("n", sort=None), y="v")
        """,
        "plot.bars(np.array([1, 2, 3, a + 2]), [1, 2, 3, 4])",
        """
        turn = np.linspace(0, 2 * np.pi, 40)
        plot.lines(np.cos(turn), a * np.sin(turn))
        """,
        """
        walks = 51.5 + np.cumsum(np.random.default_rng(a).normal(0, 1e-5, (2, 400)), axis=1)
        rows = columns(t=np.arange(400), g=np.array([[0], [1]]), y=walks)
        alt.Chart(rows).mark_line().encode(x="t", y=alt.Y("y").scale(zero=False).axis(format=".5f")).facet(column="g:N")
        """,
        "plot.area([3, 2, 1, 0], [9, 4, 1, 0], between=(0.5, 2.5))",
    ],
    "selections": [
        """
        x = np.arange(21)
        pick = alt.selection_interval(encodings=["x"])
        dots = alt.Chart(columns(x=x, y=x**2)).mark_circle().encode(x="x", y="y")
        def lit(test):
            return dots.encode(opacity=alt.condition(test, alt.value(1), alt.value(0.2))).add_params(test)
        lit(pick)
        """,
        "lit(pick) | dots",
        "lit(alt.selection_point(fields=['x']))",
        "dots.encode(x=alt.X(alt.repeat('column'), type='quantitative')).repeat(column=['x', 'y']).interactive()",
        """
        ticks = alt.Chart().mark_tick().encode(x=alt.X(alt.repeat("column"), type="quantitative"))
        both = alt.layer(ticks.add_params(pick), ticks.transform_filter(pick), data=columns(x=x, y=x**2))
        both.repeat(column=["x", "y"])
        """,
        """
        level = alt.param(value=200, bind=alt.binding_range(min=0, max=400))
        dots.add_params(level) + alt.Chart().mark_rule().encode(alt.Y(datum=level, type="quantitative"))
        """,
    ],
}
NARROW = {"width": 400, "height": 900}


@pytest.fixture
def page(site, open_page):
    return open_page(site / "order.html")


@pytest.fixture
def selections(site, open_page):
    return open_page(site / "selections.html")


def labels(seen):
    places = [float(re.findall(r"[\d.]+", each)[0]) for each in seen.attributes(X_LABELS, "transform")]
    return "".join(text for _, text in sorted(zip(places, seen.texts(X_LABELS), strict=True)))


def brush(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=3)
    page.mouse.up()


def narrow(page, seen):
    page.set_viewport_size(NARROW)
    seen.figure.scroll_into_view_if_needed()
    expect(seen.figure.locator(".chart-picture")).to_have_attribute("data-layout", "narrow")


def picture(folder, code):
    return figure_in(run(folder, code)).drawing.pictures[0]


def test_categories_stand_in_their_present_order(page):
    figures = [Seen(page, number) for number in range(1, 8)]
    move(page, a=9)
    for seen in figures:
        seen.stage.scroll_into_view_if_needed()
        page.wait_for_function("() => new Promise((done) => requestAnimationFrame(() => setTimeout(done, 0, true)))")
        assert labels(seen) == "yzwx"


def test_bars_on_a_number_line_never_overlap(page):
    seen = Seen(page, 8)
    move(page, a=9)
    left, _, width, _ = seen.boxes().T
    assert np.all(left[1:] > (left + width)[:-1])
    np.testing.assert_allclose(left + width / 2, seen.pixels("x", [1, 2, 3, 11]), atol=0.5)


def test_a_line_joins_its_points_in_the_order_given(page):
    seen, turn = Seen(page, 9), np.linspace(0, 2 * np.pi, 40)
    seen.assert_draws(seen.paths()[0], np.cos(turn), 2 * np.sin(turn))


def test_a_facet_far_from_zero_is_drawn_within_half_a_pixel(page):
    seen = Seen(page, 10)
    move(page, a=5)
    walks = 51.5 + np.cumsum(np.random.default_rng(5).normal(0, 1e-5, (2, 400)), axis=1)
    zero, unit = seen.pixels("y", [0, 1e-4], scale=lambda value: np.where(value > 1, value - 51.5, value))
    np.testing.assert_allclose(seen.paths()[0][:, 1], zero + (walks[0] - 51.5) * (unit - zero) / 1e-4, atol=0.6)


def test_an_area_is_cut_where_asked_when_x_falls(page):
    seen = Seen(page, 11)
    seen.assert_draws(seen.paths("area")[0][:4], [0.5, 1, 2, 2.5], [0.5, 1, 4, 6.5])


@pytest.mark.parametrize("number", [1, 2])
def test_a_brush_outlives_a_change_of_layout(selections, number):
    seen = Seen(selections, number)
    brush(selections, seen.on_screen(4.5, 200), seen.on_screen(10.5, 200))
    narrow(selections, seen)
    assert np.flatnonzero(np.array(seen.attributes(".mark-symbol path", "opacity")[:21]) == "1").tolist() == [
        *range(5, 11)
    ]
    left, _, width, _ = seen.boxes()[0]
    np.testing.assert_allclose([left, left + width], seen.pixels("x", [4.5, 10.5]), atol=1.5)


def test_a_picked_point_outlives_a_change_of_layout(selections):
    seen = Seen(selections, 3)
    selections.mouse.click(*seen.on_screen(10, 100))
    narrow(selections, seen)
    assert [at for at, shade in enumerate(seen.attributes(".mark-symbol path", "opacity")) if shade == "1"] == [10]


def test_a_repeated_chart_pans_and_stays_panned(selections):
    seen = Seen(selections, 4)
    brush(selections, seen.on_screen(15, 200), seen.on_screen(5, 200))
    assert seen.ticks("x")[0].min() >= 10
    narrow(selections, seen)
    assert seen.ticks("x")[0].min() >= 10


def test_a_brush_in_a_repeated_layer_filters_every_panel(selections):
    seen = Seen(selections, 5)
    box = seen.figure.locator(".mark-rect.role-mark[class*=layer_0_marks]").first.bounding_box()
    start, end = ((box["x"] + box["width"] * x / 20, box["y"] + box["height"] / 2) for x in (4.5, 10.5))
    brush(selections, start, end)
    expect(seen.figure.locator("[class*=layer_1_marks] path")).to_have_count(2 * 6)


def test_a_param_is_a_place_and_keeps_its_value(selections):
    seen = Seen(selections, 6)
    seen.figure.locator(".chart-inputs input").fill("100")
    narrow(selections, seen)
    assert seen.places("rule")[-1, 1] == pytest.approx(seen.pixels("y", 100), abs=0.6)


@pytest.mark.parametrize(
    "color",
    ["'kind:N'", "alt.Color('kind:N').scale(scheme='dark2')", "'x:Q'", "alt.Color('kind:N').scale(domain=list('cba'))"],
)
@pytest.mark.parametrize("layers", ["dots + fit", "fit + dots"])
def test_a_plot_leaves_other_layers_their_colours(tmp_path, color, layers):
    code = f"""
        x = np.arange(6.0) // 2
        dots = alt.Chart(columns(x=x, kind=np.array(list("aabbcc")))).mark_circle().encode(x="x", y="x", color={color})
        fit = plot.lines(x, {{"fit": x + 0.5}})
        {layers}
    """
    svg = picture(tmp_path, code).svg
    dots, line = (re.search(f"mark-{kind} role-mark.*?</g>", svg)[0] for kind in ("symbol", "line"))
    fills = re.findall(r'<path[^>]* fill="([^"]+)"', dots)
    assert (len(fills), len(set(fills))) == (6, 3)
    assert re.search(r' stroke="([^"]+)"', line)[1] not in fills
    assert svg.count(">fit<") == 1


def panel_widths(svg):
    return [float(width) for width in re.findall(r'class="background"[^>]* d="M0,0h([\d.]+)', svg)]


def test_a_marginal_is_as_wide_as_its_scatter(tmp_path):
    code = """
        base = alt.Chart(columns(a=[-1, 0, 2], b=[1, 0, 2]), view=alt.ViewBackground(fill="gold")).mark_point()
        base.encode(x="a").properties(height=50) & (base.encode(x="a", y="b") | base.encode(y="b").properties(width=50))
    """
    for drawn in figure_in(run(tmp_path, code)).drawing.pictures:
        top, scatter, side = panel_widths(drawn.svg)
        assert top == scatter > 2 * side


@pytest.mark.parametrize("size", ["width=20", "width=alt.Step(10)"])
def test_narrow_facets_stand_in_one_row(tmp_path, size):
    code = f"""
        rows = columns(age=np.arange(12)[:, None], side=np.array(["a", "b"]), n=np.arange(24).reshape(12, 2))
        alt.Chart(rows).mark_bar().encode(x="side", y="n", column="age:O").properties({size}, height=100)
    """
    drawn = picture(tmp_path, code)
    assert drawn.height < 2 * 100 + 50
    assert drawn.width <= 680


def test_an_axis_that_follows_a_brush_gives_no_warning(tmp_path):
    code = """
        window = alt.selection_interval(encodings=["x"], value={"x": [20, 40]})
        base = alt.Chart(columns(t=np.arange(100), y=2)).mark_area().encode(x="t", y="y")
        base.encode(x=alt.X("t", scale=alt.Scale(domain=window))) & base.add_params(window)
    """
    assert not figure_in(run(tmp_path, code)).drawing.off_scale


def test_an_interactive_chart_says_what_its_fixed_domain_leaves_out(tmp_path):
    code = "alt.Chart(columns(x=[1, 9])).mark_point().encode(alt.X('x').scale(domain=[0, 5]), y='x').interactive()"
    assert figure_in(run(tmp_path, code)).drawing.off_scale

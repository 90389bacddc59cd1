"""Plain Altair over live values, as the browser draws it."""

import numpy as np
import pytest

from support.figures import Seen, move

CHAPTERS = {
    "altair": [
        """
        import pandas as pd
        slope = slider(0, 3, step=0.5, value=1)
        cut = slider(0, 10, step=1, value=5)
        width = slider(1, 9, step=1, value=2)
        x = np.arange(11.0)
        measured = pd.DataFrame({"x": [1, 4, 9], "y": [2.0, 3.0, 8.0]})
        line = alt.Chart(columns(x=x, y=slope * x)).mark_line(strokeWidth=width).encode(x="x", y="y")
        rule = alt.Chart().mark_rule().encode(x=alt.datum(cut))
        points = alt.Chart(measured).mark_point().encode(x="x", y="y")
        (line + rule + points).properties(title=f"Slope {slope:.1f} for $\\\\beta_1$ </script><b>")
        """,
        """
        base = alt.Chart(columns(x=x, y=x**2)).mark_circle().encode(x="x", y="y")
        warm = alt.condition(alt.datum.x > cut, alt.value("#aa0000"), alt.value("#0077aa"))
        base.transform_filter(alt.datum.x <= cut) | base.encode(color=warm, opacity=alt.value(cut / 10))
        """,
        """
        power = np.array([[1], [2]])
        alt.Chart(columns(x=x, power=power, y=slope * x**power)).mark_line().encode(x="x", y="y", column="power:N")
        """,
        """
        group = np.array(["a", "b"])[np.arange(11) % 2]
        alt.Chart(columns(group=group, y=slope * x)).mark_bar().encode(x="group", y="mean(y)")
        """,
        """
        scale = alt.Scale(domain=[0, 10 * width])
        alt.Chart(columns(x=x[: cut + 1], y=x[: cut + 1])).mark_point().encode(
            x=alt.X("x", title=f"first {cut}"), y=alt.Y("y", scale=scale))
        """,
        """
        shown = choice(["square", "cube"])
        alt.Chart(columns(x=x, square=x**2, cube=x**3)).mark_line().encode(x="x", y=shown)
        """,
        """
        frame = pd.DataFrame({"x": x, "y": slope * x})
        alt.Chart(frame).mark_line().encode(x="x", y="y")
        """,
        """
        noisy = alt.Chart(columns(x=x, y=slope * x + np.cos(np.pi * x))).encode(x="x", y="y")
        noisy.mark_point() + noisy.transform_regression("x", "y").mark_line()
        """,
        """
        alt.Chart(columns(y=x)).mark_bar().encode(x=alt.X("y", bin=alt.Bin(step=width)), y="count()")
        """,
        """
        brush = alt.selection_interval(encodings=["x"])
        color = alt.condition(brush, alt.value("#aa0000"), alt.value("#0077aa"), empty=False)
        alt.Chart(columns(x=x, y=slope * x)).mark_circle().encode(x="x", y="y", color=color).add_params(brush)
        """,
        """
        both = columns(x=x, up=slope * x, down=10 - x)
        each = alt.Y(alt.repeat("row"), type="quantitative")
        alt.Chart(both).mark_line().encode(x="x", y=each).repeat(row=["up", "down"])
        """,
        """
        alt.Chart(columns(x=x, y=x)).mark_point().encode(x="x", y="y").transform_filter("datum.x < control_cut")
        """,
        """
        as_share = toggle()
        axis = alt.Axis(format="%" if as_share else ".1f", values=[0, 0.5, 1])
        levels = alt.Chart(columns(name=np.array(list("abcdefghijk"))[: cut + 1])).transform_calculate(level=cut / 10)
        levels.mark_bar(color="red" if as_share else "black").encode(x=alt.X("level:Q", axis=axis), y="name")
        """,
        'alt.Chart(columns(x=x, y=slope / x)).mark_rect().encode(x="x:O", color="y")',
    ]
}
X = np.arange(11.0)


@pytest.fixture
def page(site, open_page):
    return open_page(site / "altair.html")


def test_layers_take_live_rows_rules_titles_and_mark_properties(page):
    seen = Seen(page)
    move(page, slope=2.5, cut=8, width=6)
    seen.assert_draws(seen.paths()[0], X, 2.5 * X)
    seen.assert_draws(seen.places("symbol"), [1, 4, 9], [2, 3, 8])
    assert seen.places("rule")[0, 0] == pytest.approx(seen.pixels("x", 8), abs=0.5)
    assert seen.texts(".role-title text") == ["Slope 2.5 for β₁ </script><b>"]
    assert seen.attributes(".mark-line path", "stroke-width") == ["6"]


def test_filters_and_conditions_follow_a_control(page):
    seen = Seen(page, 2)
    move(page, cut=3)
    assert seen.attributes(".concat_0_marks path", "opacity") == ["0.7"] * 4
    assert seen.attributes(".concat_1_marks path", "fill") == ["#0077aa"] * 4 + ["#aa0000"] * 7
    assert set(seen.attributes(".concat_1_marks path", "opacity")) == {"0.3"}


def test_each_facet_draws_its_rows(page):
    seen = Seen(page, 3)
    move(page, slope=3)
    for path, power in zip(seen.paths(), (1, 2), strict=True):
        seen.assert_draws(path, X, 3 * X**power)


def test_an_aggregate_is_right_after_many_moves(page):
    seen = Seen(page, 4)
    for slope in (3, 0, 0.5, 2):
        move(page, slope=slope)
    np.testing.assert_allclose(seen.boxes()[:, 1], seen.pixels("y", [2 * X[::2].mean(), 2 * X[1::2].mean()]), atol=0.5)


def test_a_domain_an_axis_title_and_the_number_of_rows_can_be_live(page):
    seen = Seen(page, 5)
    for cut in (9, 2, 7):
        move(page, cut=cut, width=5)
        seen.assert_draws(seen.places("symbol"), X[: cut + 1], X[: cut + 1])
    assert seen.ticks("y")[0].max() == 50
    assert "first 7" in seen.texts(".role-axis-title text")


def test_a_choice_can_name_the_field(page):
    seen = Seen(page, 6)
    move(page, shown="cube")
    seen.assert_draws(seen.paths()[0], X, X**3)
    assert "cube" in seen.texts(".role-axis-title text")


def test_a_live_dataframe_is_data(page):
    seen = Seen(page, 7)
    move(page, slope=0.5)
    seen.assert_draws(seen.paths()[0], X, 0.5 * X)


def test_a_regression_loads_the_larger_bundle(page):
    seen = Seen(page, 8)
    move(page, slope=2)
    fit = np.polyfit(X, 2 * X + np.cos(np.pi * X), 1)
    seen.assert_draws(seen.paths()[0], [0, 10], np.polyval(fit, [0, 10]))


def test_the_width_of_a_bin_can_be_live(page):
    seen = Seen(page, 9)
    move(page, width=4)
    np.testing.assert_allclose(seen.boxes()[:, 1], seen.pixels("y", np.histogram(X, [0, 4, 8, 12])[0]), atol=0.5)


def test_a_brush_selects_what_is_under_the_pointer_in_a_scaled_figure(site, open_page):
    page = open_page(site / "altair.html", viewport={"width": 600, "height": 900})
    seen = Seen(page, 10)
    page.mouse.move(*seen.on_screen(6.5, 5))
    page.mouse.down()
    page.mouse.move(*seen.on_screen(9.5, 5), steps=3)
    page.mouse.up()
    assert np.flatnonzero(np.array(seen.attributes(".mark-symbol.role-mark path", "fill")) == "#aa0000").tolist() == [
        7,
        8,
        9,
    ]


def test_a_repeat_draws_each_field(page):
    seen = Seen(page, 11)
    move(page, slope=2)
    seen.assert_draws(seen.paths()[0], X, 2 * X)
    seen.assert_draws(seen.paths()[1], X, 10 - X, panel=1)


def test_a_control_is_a_param_that_expressions_can_name(page):
    seen = Seen(page, 12)
    move(page, cut=3)
    assert len(seen.places("symbol")) == 3


def test_a_live_format_colour_and_number_of_bands(page):
    seen = Seen(page, 13)
    text_height = seen.figure.locator(".role-axis-label text").first.bounding_box()["height"]
    move(page, cut=10, as_share=True)
    assert seen.texts(".role-axis-label text")[:3] == ["0%", "50%", "100%"]
    assert seen.attributes(".mark-rect.role-mark path", "fill") == ["var(--red)"] * 11
    assert seen.figure.locator(".role-axis-label text").first.bounding_box()["height"] == pytest.approx(
        text_height, abs=1
    )


def test_a_colour_scale_ignores_an_infinity_and_its_legend_outlives_the_address(page):
    seen = Seen(page, 14)
    move(page, slope=3)
    assert len(set(seen.attributes(".mark-rect.role-mark path", "fill"))) == 10
    assert seen.attributes(".role-legend-gradient path", "fill")[0].startswith("url(#")

"""Ways of writing Altair that its gallery and its users favour."""

import numpy as np
import pytest

from support.figures import Seen, figure_in, move, run

CHAPTERS = {
    "idioms": [
        """
        k = slider(1, 9, step=1, value=2)
        shown = toggle(value=True)
        group = choice(["even", "it is odd"])
        field = choice(["x", "y"])
        x = np.arange(10)
        parity = np.array(["even", "it is odd"])[x % 2]
        base = alt.Chart(columns(x=x, y=x**2, parity=parity)).mark_circle().encode(x="x", y="y")
        opacity = alt.condition(shown, alt.value(1), alt.value(0.25))
        size = alt.when(k > 4).then(alt.value(90)).otherwise(alt.value(40))
        base.encode(opacity=opacity, size=size) + base.mark_line().transform_filter(shown)
        """,
        """
        kept = base.transform_filter(f"datum.{field} >= {k} && datum.parity == '{group}'")
        kept.transform_calculate(y=f"datum.x * {k / 3:.1f} + 1")
        """,
        """
        records = alt.Data(values=[{"x": 1, "y": k, "name": f"k is {k}"}, {"x": 2, "y": 3, "name": "three"}])
        ticks = alt.Y("y:Q", axis=alt.Axis(values=[0, k]))
        alt.Chart(records, title=["Above", f"and {k}"]).mark_text().encode(x="x:Q", y=ticks, text="name:N")
        """,
        """
        values = alt.Chart(columns(v=np.linspace(0, 1, 30) + k))
        values.mark_boxplot().encode(y="v") | values.mark_errorbar(extent="ci").encode(y="v")
        """,
        """
        cells = alt.Chart(columns(x=x, v=k * x)).encode(x="x:O")
        heat = cells.mark_rect().encode(color="v") + cells.mark_text(color="white").encode(text="v")
        heat & base.mark_line(color="navy")
        """,
        "alt.Chart(columns(x=x, y=k * x)).mark_line().encode(x='x', y='y').interactive()",
        """
        import pandas as pd
        days = pd.date_range("2024-01-01", periods=10)
        daily = alt.Chart(columns(day=days, y=x)).encode(x="day", y="y")
        numbered = daily.transform_window(number="row_number()").transform_filter(alt.datum.number == k + 1)
        daily.mark_line() + numbered.mark_point() + alt.Chart(columns(day=days[k])).mark_rule().encode(x="day")
        """,
    ]
}
X = np.arange(10)


@pytest.fixture
def page(site, open_page):
    return open_page(site / "idioms.html")


def test_a_boolean_is_a_test(page):
    seen = Seen(page)
    assert len(seen.paths()) == 1
    small = seen.attributes(".mark-symbol path", "d")[0]
    move(page, shown=False, k=5)
    assert not seen.paths()
    assert set(seen.attributes(".mark-symbol path", "opacity")) == {"0.25"}
    assert seen.attributes(".mark-symbol path", "d")[0] != small


@pytest.mark.parametrize(("field", "kept"), [("x", [5, 7, 9]), ("y", [3, 5, 7, 9])])
def test_an_f_string_is_an_expression(page, field, kept):
    seen = Seen(page, 2)
    move(page, k=4, group="it is odd", field=field)
    drawn = seen.places("symbol")
    seen.assert_draws(drawn[drawn[:, 0].argsort()], kept, np.array(kept) * 1.3 + 1)


def test_inline_data_ticks_and_lines_of_a_title_follow_a_control(page):
    seen = Seen(page, 3)
    move(page, k=7)
    assert seen.texts(".mark-text.role-mark text") == ["k is 7", "three"]
    assert seen.texts(".role-title tspan") == ["Above", "and 7"]
    assert seen.ticks("y")[0].tolist() == [0, 7]


def test_an_interval_beside_other_statistics_follows_its_rows(page):
    seen = Seen(page, 4)
    move(page, k=9)
    # The interval starts about two standard errors, 0.11, below the mean of 9.5.
    assert seen.pixels("y", 9.5, panel=1) < seen.places("rule")[-1, 1] < seen.pixels("y", 9.3, panel=1)


@pytest.mark.parametrize(("scheme", "stroke"), [("light", "rgb(0, 0, 128)"), ("dark", "rgb(140, 156, 245)")])
def test_dark_colours_lighten_on_a_dark_page_but_text_on_cells_stays(site, open_page, scheme, stroke):
    seen = Seen(open_page(site / "idioms.html", color_scheme=scheme), 5)
    style = "(picture, [selector, name]) => getComputedStyle(picture.querySelector(selector))[name]"
    assert seen.picture.evaluate(style, [".mark-line path", "stroke"]) == stroke
    assert seen.picture.evaluate(style, [".mark-text.role-mark text", "fill"]) == "rgb(255, 255, 255)"
    assert b"light-dark" not in seen.download("SVG")


def test_an_interactive_chart_holds_its_axes_and_still_zooms(page):
    seen = Seen(page, 6)
    before = seen.ticks("y")[0].tolist()
    move(page, k=1)
    assert seen.ticks("y")[0].tolist() == before
    assert not seen.off_scale
    seen.stage.hover()
    page.mouse.wheel(0, -800)
    page.wait_for_selector("#figure-6 .role-off-scale path")
    assert seen.ticks("x")[0].max() < 9
    seen.assert_draws(seen.paths()[0], X, X)


def test_a_live_date_and_a_row_number_pick_the_same_day(page):
    seen = Seen(page, 7)
    move(page, k=6)
    day = seen.paths()[0][6, 0]
    assert [seen.places(kind)[0, 0] for kind in ("rule", "symbol")] == pytest.approx([day, day], abs=0.5)


def test_a_label_without_data_is_drawn_once(tmp_path):
    code = """
        curve = alt.Chart(columns(x=[1, 2, 3])).mark_line().encode(x='x', y='x')
        curve + alt.Chart().mark_text(text='here').encode(x=alt.datum(2))
    """
    assert figure_in(run(tmp_path, code)).drawing.pictures[0].svg.count(">here<") == 1


@pytest.mark.parametrize("other", ["base.mark_point()", "base.mark_area().transform_filter('datum.x > 1')"])
def test_lines_share_a_legend_with_other_layers(tmp_path, other):
    code = f"""
        base = alt.Chart(columns(x=[1, 2], g=[['a'], ['b']], y=[[1, 2], [3, 4]])).encode(x='x', y='y', color='g')
        base.mark_line() + {other}
    """
    svg = figure_in(run(tmp_path, code)).drawing.pictures[0].svg
    assert svg.count("role-legend-entry") == 1
    assert 'stroke-dasharray="7,4"' in svg.partition("role-legend-entry")[2]

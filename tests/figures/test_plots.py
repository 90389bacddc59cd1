"""Each plot draws what numpy says, after its controls have moved."""

import re

import altair as alt
import numpy as np
import pytest
import vl_convert
from scipy import stats

from explorable import columns, plot
from support.figures import Seen, move

CHAPTERS = {
    "plots": [
        """
        from scipy import stats
        p = slider(0.05, 0.95, step=0.05, value=0.3)
        x = np.linspace(0, 1, 21)
        shaded = plot.area(x, x**2, between=(p, None), label="tail")
        shaded + plot.lines(x, {"prior": x, "posterior": x**2, "other": p}, colors={"other": "red"})
        """,
        "plot.band(x, x * p, x + p) + plot.interval(p / 2, p) + plot.marker(x=p, label=f'p is {p:.0%}')",
        "plot.bars(np.arange(11), stats.binom.pmf(np.arange(11), 10, p))",
        "plot.bars(['yes', 'no'], {'before': [0.5, 0.5], 'after': [p, 1 - p]}, labels='.0%')",
        """
        draws = np.random.default_rng(1).random(200)
        plot.histogram(draws * p, bins=10, range=(0, 1))
        """,
        "plot.scatter(draws[draws < p], draws[draws < p] ** 2, connect=True)",
        """
        gx, gy = np.arange(4.0), np.arange(3.0)
        plot.heatmap(gx, gy, gx[:, None] * p + gy, overlay=plot.marker(p, 1))
        """,
        """
        story = choice(["dog", "fake"])
        plot.area_diagram(p, 0.9, 0.1, labels=(story, f"not {story}"))
        """,
        "plot.icon_array({'ill': 100 * p / 3, 'missed': 200 * p / 3, 'well': 100 * (1 - p)})",
        "plot.tree({'ill': {'+': 900 * p, '-': 100 * p}, 'well': 1000 * (1 - p)}, colors={'ill/+': 'red'})",
        """
        n = slider(0, 300, step=1, value=3)
        plot.bars(np.arange(n), np.arange(n) + 1.0) & plot.icon_array({"all": n})
        """,
        "plot.lines(x, np.array([[1], [2], [3]]) * p * x)",
    ],
    "arguments": [
        """
        import pandas as pd
        p = slider(0.05, 0.95, step=0.05, value=0.3)
        x = np.linspace(0, 1, 21)
        plot.scatter(x, np.ma.masked_greater(x, p + 0.01), size=100 * p, opacity=p)
        """,
        "plot.histogram(np.ma.masked_greater(x, p + 0.01), bins=2, range=(0, 1))",
        "plot.bars(pd.cut(x, [-1, 0.5, 1]).value_counts().index, [p, 1], labels='.0%')",
        "plot.bars(pd.period_range('2020-11', periods=2, freq='M'), [p, 1])",
        "plot.text(0, 0, p, format='.3f' if p > 0.5 else '.1f')",
        "plot.heatmap(x, x, np.outer(x, x), z_title=f'at {p}') & plot.contour(np.outer(x, x), z_title=f'to {p}')",
        """
        days = pd.DataFrame({"day": pd.date_range("2024-01-01", periods=21), "y": x, "notes": [[1, 2]] * 21})
        alt.Chart(days[days.y < p + 0.01]).mark_point().encode(x="day", y="y")
        """,
    ],
}
X = np.linspace(0, 1, 21)
P = 0.6
DRAWS = np.random.default_rng(1).random(200)


@pytest.fixture(scope="module")
def page(site, browser):
    page = browser.new_page()
    page.goto((site / "plots.html").as_uri())
    page.evaluate("explorable.ready")
    move(page, p=P, story="fake", n=100)
    yield page
    page.close()


def test_masks_pandas_labels_and_live_keywords(site, open_page):
    page = open_page(site / "arguments.html")
    move(page, p=P)
    seen, kept = Seen(page), X[:13]
    seen.assert_draws(seen.places("symbol"), kept, kept)
    assert set(seen.attributes(".mark-symbol.role-mark path", "opacity")) == {"0.6"}
    seen = Seen(page, 2)
    seen.assert_draws(seen.boxes()[:, :2], [0, 0.5], np.histogram(kept, 2, (0, 1))[0])
    assert {"(-1.0, 0.5]", "(0.5, 1.0]", "60%"} <= set(Seen(page, 3).texts())
    assert {"2020-11", "2020-12"} <= set(Seen(page, 4).texts())
    assert "0.600" in Seen(page, 5).texts()
    assert "to 0.6" in Seen(page, 6).texts()
    assert len(Seen(page, 7).places("symbol")) == len(kept)


def test_lines_and_an_area_share_a_legend(page):
    seen = Seen(page)
    for path, y in zip(seen.paths(), (X, X**2, P + 0 * X), strict=True):
        seen.assert_draws(path, X, y)
    inside = np.clip(X, P, 1)
    seen.assert_draws(seen.paths("area")[0][:21], inside, inside**2)
    assert seen.texts(".role-legend text") == ["tail", "prior", "posterior", "other"]
    assert seen.attributes(".mark-line.role-mark path", "stroke") == ["var(--blue)", "var(--green)", "var(--red)"]
    assert seen.attributes(".mark-area.role-mark path", "fill") == ["var(--purple)"]


def test_a_band_an_interval_and_a_marker(page):
    seen = Seen(page, 2)
    seen.assert_draws(seen.paths("area")[0], np.r_[X, X[::-1]], np.r_[X * P, X[::-1] + P])
    left, _, width, _ = seen.boxes()[0]
    np.testing.assert_allclose(
        [left, left + width, seen.places("rule")[0, 0]], seen.pixels("x", [P / 2, P, P]), atol=0.5
    )
    assert "p is 60%" in seen.texts()
    move(page, p=0.95)
    anchors = seen.attributes(".mark-text.role-mark text", "text-anchor")
    move(page, p=P)
    assert set(anchors) == {"end"}


def test_bars_on_a_number_line(page):
    seen = Seen(page, 3)
    left, top, width, _ = seen.boxes().T
    seen.assert_draws(np.column_stack([left + width / 2, top]), np.arange(11), stats.binom.pmf(np.arange(11), 10, P))


def test_grouped_bars_with_labels(page):
    seen = Seen(page, 4)
    np.testing.assert_allclose(seen.boxes()[:, 1], seen.pixels("y", [0.5, 0.5, P, 1 - P]), atol=0.5)
    assert seen.texts(".mark-text.role-mark text") == ["50%", "50%", "60%", "40%"]


def test_histogram(page):
    seen = Seen(page, 5)
    counts, edges = np.histogram(DRAWS * P, bins=10, range=(0, 1))
    seen.assert_draws(seen.boxes()[:, :2], edges[:-1], counts)


def test_scatter_joins_its_points_in_order(page):
    seen, kept = Seen(page, 6), DRAWS[DRAWS < P]
    seen.assert_draws(seen.places("symbol"), kept, kept**2)
    seen.assert_draws(seen.paths()[0], kept, kept**2)


def test_heatmap_with_marginals(page):
    seen = Seen(page, 7)
    x, y = np.meshgrid(np.arange(4.0), np.arange(3.0), indexing="ij")
    z = x * P + y
    seen.assert_draws(seen.boxes()[:, :2], x.ravel() - 0.5, y.ravel() + 0.5)
    np.testing.assert_allclose(
        np.array(seen.attributes(".mark-rect.role-mark path", "opacity"), float), z.ravel() / z.max(), atol=1 / 255
    )
    above, beside = seen.paths("area")
    np.testing.assert_allclose(1 - above[:4, 1] / above[:, 1].max(), z.sum(1) / z.sum(1).max(), atol=0.01)
    np.testing.assert_allclose(np.sort(beside[:3, 0]) / beside[:, 0].max(), z.sum(0) / z.sum(0).max(), atol=0.01)


def test_the_areas_of_the_area_diagram_are_the_probabilities(page):
    seen = Seen(page, 8)
    areas = seen.boxes()[:, 2:].prod(axis=1)
    np.testing.assert_allclose(np.sort(areas / np.sort(areas)[[1, 3]].sum()), [0.04, 0.4, 0.54, 0.6])
    assert {"fake", "not fake", "60.0%", "54.0%", "4.0%"} <= set(seen.texts())


def test_icon_array(page):
    seen = Seen(page, 9)
    fills, shapes = (seen.attributes(".mark-symbol.role-mark path", name) for name in ("fill", "d"))
    assert fills == ["var(--blue)"] * 20 + ["var(--orange)"] * 40 + ["var(--green)"] * 40
    assert len(set(shapes)) == 3
    assert len(np.unique(seen.places("symbol"), axis=0)) == 100


def test_tree(page):
    assert Seen(page, 10).texts() == ["1,000", "600", "540", "60", "400", "all", "ill", "+", "-", "well"]


def test_bars_and_icons_follow_a_changing_count(page):
    seen = Seen(page, 11)
    assert len(seen.boxes()) == len(np.unique(seen.places("symbol"), axis=0)) == 100


def test_each_row_of_a_two_dimensional_series_is_a_line(page):
    seen = Seen(page, 12)
    for path, slope in zip(seen.paths(), (1, 2, 3), strict=True):
        seen.assert_draws(path, X, slope * P * X)


@pytest.mark.parametrize(
    ("make", "kind", "count"),
    [
        (lambda: plot.lines(X, {"a": X, "b": 1 / np.where(X, X, np.nan)}), "line", 2),
        (lambda: plot.area(X, X, between=(0.2, 0.6)) + plot.band(X, X, 2 * X), "area", 2),
        (lambda: plot.interval(1, 2) + plot.bars([1, 2, 3], [3, 1, 2]), "rect", 4),
        (lambda: plot.bars(["a", "b"], {"x": [1, 2], "y": [2, 1]}, stack=True, horizontal=True), "rect", 4),
        (lambda: plot.histogram({"a": DRAWS, "b": DRAWS**2}, bins=5), "rect", 10),
        (lambda: plot.scatter({"a": (X, X), "b": (X, -X)}) + plot.marker(0.5, 0, label="$x_0$"), "symbol", 43),
        (lambda: plot.heatmap(X, X[:3], np.ones((21, 3))), "rect", 63),
        (lambda: plot.area_diagram(0.05, 0.9, 0.1), "rect", 4),
        (lambda: plot.icon_array({"a": 9.4, "b": 90.6}), "symbol", 100),
        (lambda: plot.tree({"a": {"b": 1, "c": 2}, "d": 3}), "rule", 4),
        (lambda: alt.Chart(columns(x=X, y=1)).mark_point().encode(x="x", y="y"), "symbol", 21),
    ],
)
def test_outside_a_build_a_plot_is_a_valid_chart_that_holds_its_data(make, kind, count):
    svg = vl_convert.vegalite_to_svg(make().to_dict(), allowed_base_urls=[])
    groups = re.findall(rf'class="mark-{kind} role-mark[^>]*>(.*?)</g>', svg)
    assert len(re.findall("<(?:path|line) ", "".join(groups))) == count

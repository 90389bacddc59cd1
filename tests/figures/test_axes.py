"""Axes hold still during a drag, mark what leaves them, and refit afterwards."""

import numpy as np
import pytest
from scipy import stats

from support.figures import Seen, move

CHAPTERS = {
    "axes": [
        """
        from scipy import stats
        gain = slider(0, 100, step=1, value=10)
        x = np.linspace(0, 1, 101)
        plot.lines(x, gain * x)
        """,
        "plot.lines(x, gain * x, y_domain=(0, 20))",
        "plot.lines(x, gain * x, y_domain='free')",
        """
        shape = slider(0.5, 3, step=0.5, value=2)
        plot.lines(x, stats.beta.pdf(x, shape, shape))
        """,
        """
        inside = np.linspace(1e-9, 1 - 1e-9, 101)
        plot.lines(inside, stats.beta.pdf(inside, shape, shape))
        """,
        "plot.lines(x, {'wide': np.ones(101), 'narrow': stats.norm.pdf(x, 0.5, 0.001 * shape)})",
        """
        first = slider(0, 1, step=1, value=1)
        data = columns(x=np.arange(4), y=np.array([1, 0, 0, 0]) * first + np.array([0, 10, 100, 1000]))
        alt.Chart(data).mark_line(point=True).encode(x="x", y=alt.Y("y", scale=alt.Scale(type="log")))
        """,
        "plot.lines(x, x) + alt.Chart().mark_rule().encode(x=alt.datum(first / first / 2))",
        "plot.bars(['odds', 'even'], [2 / first, 1])",
    ]
}
X = np.linspace(0, 1, 101)


@pytest.fixture
def page(site, open_page):
    return open_page(site / "axes.html")


def hold_slider(seen, share):
    """Press the figure's slider, pull it this far along, and keep the button down."""
    box = seen.figure.locator("[type=range]").bounding_box()
    middle = box["y"] + box["height"] / 2
    seen.page.mouse.move(box["x"] + box["width"] * 0.12, middle)
    seen.page.mouse.down()
    seen.page.mouse.move(box["x"] + box["width"] * share, middle, steps=4)
    return seen.page.evaluate("explorable.get('gain')")


def test_an_axis_holds_during_a_drag_and_refits_on_release(page):
    seen = Seen(page)
    assert not seen.off_scale
    gain = hold_slider(seen, 0.8)
    assert gain > 70
    assert seen.ticks("y")[0].max() == 10
    assert seen.off_scale
    seen.assert_draws(seen.paths()[0], X, gain * X)
    page.mouse.up()
    page.wait_for_function("!document.querySelector('#figure-1 .role-off-scale path')")
    assert seen.paths()[0][:, 1].min() >= 0
    seen.assert_draws(seen.paths()[0], X, gain * X)


def test_an_axis_refits_only_when_data_overflows_or_is_too_small(page):
    seen = Seen(page)
    tops = []
    for gain in (8, 5, 1, 50, 0, 10):
        move(page, gain=gain)
        tops.append(seen.ticks("y")[0].max())
    assert tops == [10, 10, 1, 50, 1, 10]


def test_a_fixed_axis_marks_data_beyond_it(page):
    seen = Seen(page, 2)
    move(page, gain=40)
    assert seen.ticks("y")[0].max() == 20
    assert seen.off_scale
    assert seen.attributes(".mark-line.role-mark", "clip-path")[0]
    move(page, gain=20)
    assert not seen.off_scale


def test_a_free_axis_follows_a_drag(page):
    seen = Seen(page, 3)
    hold_slider(seen, 0.8)
    assert seen.ticks("y")[0].max() > 50
    assert not seen.off_scale


def test_an_infinite_pole_is_marked_and_not_framed(page):
    seen = Seen(page, 4)
    move(page, shape=0.5)
    assert 3 <= seen.ticks("y")[0].max() <= 4
    assert seen.off_scale
    seen.assert_draws(seen.paths()[0], X[1:-1], stats.beta.pdf(X[1:-1], 0.5, 0.5))


def test_a_point_all_but_on_a_pole_is_not_framed(page):
    seen = Seen(page, 5)
    move(page, shape=0.5)
    assert 3 <= seen.ticks("y")[0].max() <= 4
    assert seen.off_scale


def test_a_narrow_peak_is_not_a_pole(page):
    seen = Seen(page, 6)
    move(page, shape=1)
    assert seen.ticks("y")[0].max() >= stats.norm.pdf(0, 0, 0.001)
    assert not seen.off_scale


def test_zero_on_a_log_axis_leaves_the_other_points_alone(page):
    seen = Seen(page, 7)
    for first, drawn in ((0, [10, 100, 1000]), (1, [1, 10, 100, 1000])):
        move(page, first=first)
        np.testing.assert_allclose(seen.paths()[0][:, 1], seen.pixels("y", drawn, scale=np.log), atol=0.5)
        assert seen.attributes(".mark-symbol.role-mark path", "opacity").count("0") == 1 - first
        assert seen.off_scale == (first == 0)


def test_a_rule_at_an_undefined_place_is_not_drawn(page):
    seen = Seen(page, 8)
    move(page, first=0)
    assert seen.attributes(".mark-rule.role-mark line", "opacity") == ["0"]
    seen.assert_draws(seen.paths()[0], X, X)


def test_an_infinite_bar_is_marked(page):
    seen = Seen(page, 9)
    assert not seen.off_scale
    move(page, first=0)
    assert seen.off_scale
    np.testing.assert_allclose(seen.boxes()[:, 1], seen.pixels("y", [1]), atol=0.5)

"""Widgets in an exported page: those that change an open figure, animations, and boxes to type in."""

import re
from base64 import b64decode
from io import BytesIO

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from support.commands import eventually, invoke
from support.notebooks import IMPORTS, notebook, reader_of

OPEN = "%matplotlib widget\nimport matplotlib.pyplot as plt"


@pytest.fixture
def opened(tmp_path, monkeypatch, open_page):
    def export(*cells):
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
        (tmp_path / "a.ipynb").write_bytes(notebook(IMPORTS, *cells))
        result = invoke("export", tmp_path / "a.ipynb", "-o", tmp_path / "a.html")
        assert result.exit_code == 0 and "warning" not in result.stderr, result.output
        return open_page(tmp_path / "a.html")

    return export


def expect_titles(page, titles, **values):
    page.evaluate("values => explorable.set(values)", values)
    expect(page.locator("figure text:visible", has_text="title")).to_have_text([f"title {each}" for each in titles])


def test_a_trial_leaves_no_mark_on_an_open_figure(opened):
    page = opened(
        OPEN,
        """
        figure, axes = plt.subplots()
        axes.set_title("title low")
        s = IntSlider(1)
        s.observe(lambda change: axes.set_title("title high") if change.new > 90 else None, "value")
        s
        """,
    )
    expect_titles(page, ["low"])
    expect_titles(page, ["high"], s=95)


def test_each_case_of_a_menu_draws_its_own_open_figure(opened):
    page = opened(
        OPEN,
        """
        figure, axes = plt.subplots()
        kind, a = Dropdown(options=["one", "two", "three"]), IntSlider(1)
        kind.observe(lambda _: setattr(a, "max", 10 + kind.index), "value")
        def draw(kind, a):
            axes.clear()
            axes.plot([0, a])
            axes.set_title(f"title {kind}")
        interact(draw, kind=kind, a=a);
        """,
    )
    expect_titles(page, ["one"])
    expect_titles(page, ["two"], kind="two")


def test_a_function_draws_on_the_figure_that_was_current_in_its_cell(opened):
    cell = "plt.figure()\n@interact({0}=(0, 99))\ndef f({0}):\n    plt.clf()\n    plt.title(f'title {0}{{{0}}}')"
    page = opened(OPEN, cell.format("a"), cell.format("b"))
    page.set_viewport_size({"width": 1200, "height": 3000})
    expect_titles(page, ["a3", "b4"], a=3, b=4)


def picture(page, **values):
    """The one that a move to these values brings."""
    image = page.locator("figure image:visible")
    before = image.evaluate("image => image.href.baseVal")
    page.evaluate("values => explorable.set(values)", values)
    eventually(lambda: image.evaluate("image => image.href.baseVal") != before)
    uri = image.evaluate("image => image.href.baseVal")
    return np.asarray(Image.open(BytesIO(b64decode(uri.partition(",")[2]))).convert("RGB"))


def test_an_open_figure_is_stored_for_each_press(opened):
    page = opened(
        OPEN,
        """
        figure, axes = plt.subplots(figsize=(2, 1))
        axes.set(xlim=(0, 60), ylim=(0, 1))
        done = []
        def add(_):
            axes.axvspan(len(done), len(done) + 1, color="red", linewidth=0)
            done.append(1)
        button = Button(description="Add")
        button.on_click(add)
        button
        """,
    )
    red = [(np.ptp(picture(page, add=n), axis=2) > 200).sum() for n in (20, 40, 0)]
    assert red[0] > 0 and red[1] == pytest.approx(2 * red[0], rel=0.05) and red[2] == 0


def test_an_animation_gets_a_player(opened):
    page = opened("""
        import matplotlib.pyplot as plt
        from matplotlib.animation import FuncAnimation
        figure = plt.figure(figsize=(1, 1))
        axes, colors = figure.add_axes([0, 0, 1, 1]), ["red", "lime", "blue"]
        plt.close()
        HTML(FuncAnimation(figure, axes.set_facecolor, colors, interval=250).to_jshtml())
    """)
    assert [picture(page, frame=n)[50, 50].argmax() for n in (1, 2, 0)] == [1, 2, 0]
    expect(page.locator(".player")).to_have_attribute("data-rate", "4.0")


SLIDER = """
    from matplotlib.widgets import Button, RadioButtons, Slider
    figure, axes = plt.subplots()
    n = Slider(plt.axes([0.2, 0, 0.6, 0.05]), "n", 0, 30, valinit=2, valstep=1)
    letter = RadioButtons(plt.axes([0, 0.5, 0.1, 0.1]), ["a", "b"])
    n.label.set_size(8)
    def update(_): axes.set_title(f"title {letter.value_selected}{n.val}")
    n.on_changed(update), letter.on_clicked(update)
    Button(plt.axes([0.9, 0, 0.1, 0.05]), "Reset").on_clicked(lambda event: n.reset());
"""


def test_matplotlibs_own_widgets_are_controls_if_their_figure_stays_open(opened):
    page = opened(OPEN, SLIDER)
    expect_titles(page, ["b7"], n=7, letter="b")
    closed = reader_of("import matplotlib.pyplot as plt", SLIDER)
    assert "<widget_fixed>" in closed.reads() and "only a picture" in closed.warnings[0]


def test_a_typed_text_and_number_move_the_page_and_stay_in_its_address(opened):
    page = opened("interact(lambda name, g: print(f'{name}: {2 * g:.1f}'), name='Ada', g=FloatText());")
    page.get_by_label("name", exact=True).fill("<b>Zoë & co")
    page.get_by_label("g", exact=True).fill("-1250.5")
    expect(page.locator("pre.output")).to_have_text("<b>Zoë & co: -2501.0")
    page.wait_for_url(re.compile("g=-1250.5"))
    page.reload()
    expect(page.get_by_label("name", exact=True)).to_have_value("<b>Zoë & co")
    page.get_by_label("g", exact=True).fill("many")
    page.get_by_label("g", exact=True).blur()
    expect(page.get_by_label("g", exact=True)).to_have_value("-1250.5")

"""What the comparison with plain Python does not cover: arrangement, guides, and colours on a dark page."""

from base64 import b64decode
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from support.figures import Seen, beside_vega, chapter, move
from support.projects import build_site

BLOCKS = {
    "marginals": """
        import matplotlib.pyplot as plt
        a = slider(0.5, 3, step=0.01, value=1.5)
        x = np.linspace(0, 6, 25)
        main = plt.subplot2grid((3, 3), (1, 0), rowspan=2, colspan=2)
        main.plot(x, a * x)
        main.text(3, 1, "a long note that runs out of its panel", size=15)
        plt.subplot2grid((3, 3), (0, 0), colspan=2, sharex=main).plot(x, x)
        plt.subplot2grid((3, 3), (1, 2), rowspan=2, sharey=main).plot(x, x)
    """,
    "hole": """
        for k in (1, 2, 4):
            plt.subplot(2, 2, k).plot(x, a * x * 100**k)
    """,
    "numbers": "plt.plot(np.linspace(1990, 2020, 25), a * x * 1e-9)",
    "formatter": """
        plt.plot(x, 1000 * a * x)
        plt.gca().yaxis.set_major_formatter(lambda value, _: f"{value / 1000:.0f}k")
    """,
    "spines": """
        plt.plot(x - 3, a * x)
        plt.axis([-3, 3, -4, 4])
        plt.gca().spines[["left", "bottom"]].set_position("zero")
    """,
    "colours": """
        plt.scatter([0, 1], [a, 1], c=["k", "b"])
        plt.plot(x, x, "b", label="blue")
        plt.legend()
    """,
    "dark style": """
        with plt.style.context("dark_background"):
            plt.plot(x, a * x)
            plt.xlabel("across")
    """,
    "graph": """
        from matplotlib.patches import FancyArrowPatch
        plt.scatter([0, 1], [0, 0], s=1500, c="lightblue")
        plt.text(1, 0, "node")
        plt.gca().add_patch(FancyArrowPatch((0, 0), (1, 0), arrowstyle="->", shrinkA=25, shrinkB=25))
    """,
    "outer band": "plt.contourf(x, x, a * np.outer(x, x), levels=[5, 10], extend='both')",
    "categories": """
        plt.imshow(np.floor(a * np.outer(x, x)) % 2, cmap=plt.get_cmap("bwr", 2), vmin=-0.5, vmax=1.5)
        plt.colorbar(ticks=[0, 1]).ax.set_yticklabels(["even", "odd"])
    """,
    "widths": """
        for k in (1, 2, 4):
            plt.plot(x, a * x + k, "k", lw=k)
    """,
    "zero on a log axis": """
        plt.semilogx([0, 100], [a, a])
        plt.xlim(1, 100)
    """,
    "names": """
        plt.bar(["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"], a * np.arange(6))
        plt.text(20, 1, "cut off", clip_on=True)
    """,
    "groups": """
        plt.bar([0, 1, 3, 4], [a, 1, 2, 3], tick_label=list("pqpq"))
        plt.xticks([0.5, 3.5], ["\\nfirst", "\\nsecond"], minor=True)
    """,
    "no keys": """
        if a < 2:
            plt.plot(x, x, label="only")
        plt.plot(x, a * x)
        plt.legend()
    """,
    "compass": """
        plt.polar([0, np.pi / 2], [4, a])
        plt.gca().set_rmax(4)
        plt.gca().set_theta_zero_location("N")
        plt.gca().set_theta_direction(-1)
    """,
    "small legend": """
        plt.figure(figsize=(9, 2))
        plt.plot(x, np.outer(x, [1, 2, a]), label=["p", "q", "r"])
        plt.legend(loc="upper right", fontsize=7)
    """,
    "constrained": """
        fig, axes = plt.subplots(layout="constrained")
        axes.bar([0], [1], hatch="/")
    """,
}


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    blocks = [f"{code}\n{' ' * 8 * code.startswith(chr(10))}plt.show()" for code in BLOCKS.values()]
    return build_site(tmp_path_factory.mktemp("project"), {"content/a.md": chapter(*blocks)}) / "a.html"


@pytest.fixture
def seen(address, open_page):
    def seen(name, width=1280):
        page = open_page(address, color_scheme="dark", viewport={"width": width, "height": 900})
        return Seen(page, list(BLOCKS).index(name) + 1, live=name not in ("graph", "constrained"))

    return seen


def each(figure, selector, expression):
    return figure.picture.evaluate(f"(p, s) => [...p.querySelectorAll(s)].map((e) => {expression})", selector)


def panels(figure):
    """Left, right, top and bottom of each."""
    edges = "['left', 'right', 'top', 'bottom'].map((side) => e.getBoundingClientRect()[side])"
    return np.array(each(figure, ".role-scope > g > .background", edges))


def lightness(figure, selector, paint):
    colors = each(figure, selector, f"getComputedStyle(e).{paint}.match(/\\d+/g).slice(0, 3).map(Number)")
    return np.array(colors) @ [0.2126, 0.7152, 0.0722] / 255


@pytest.mark.parametrize("width", [1280, 360])
def test_marginal_plots_stay_in_line_with_their_panel(seen, width):
    top, main, side = panels(seen("marginals", width))
    np.testing.assert_allclose([*top[:2], *side[2:]], main, atol=1)
    assert main[1] - main[0] > 2 * (side[1] - side[0])


def test_an_empty_cell_keeps_its_place_but_not_on_a_phone(seen):
    _, second, fourth = panels(seen("hole"))
    np.testing.assert_allclose(fourth[:2], second[:2], atol=1)
    assert np.ptp(panels(seen("hole", 360))[:, 0]) < 1


def test_years_and_tiny_numbers_read_as_in_matplotlib(seen):
    assert {"2000", "4e-9"} <= set(seen("numbers").texts())


def test_the_authors_formatter_labels_a_moving_axis(seen):
    figure = seen("formatter")
    move(figure.page, a=3)
    assert "15k" in figure.texts()


def test_a_spine_in_the_panel_has_its_ticks_beside_it(seen):
    figure = seen("spines")
    assert not figure.texts(".role-axis-label text")
    assert {"−2", "2"} <= set(figure.texts(".role-mark text"))


def test_dark_colours_of_points_and_keys_show_on_a_dark_page(seen):
    figure = seen("colours")
    assert min(lightness(figure, ".mark-symbol.role-mark path:not([opacity='0'])", "fill")) > 0.4
    assert lightness(figure, ".role-legend-symbol path", "stroke") == lightness(figure, ".mark-line path", "stroke")


def test_a_dark_style_has_labels_that_show_on_the_page(seen):
    assert min(lightness(seen("dark style"), ".role-axis text", "fill")) > 0.4


def test_an_arrow_stops_short_of_a_node_whose_label_stays_dark(seen):
    figure = seen("graph")
    (shaft,) = (path for path in figure.paths() if len(path))
    assert shaft[-1, 0] < figure.places("text")[0, 0] - 25
    assert lightness(figure, ".role-mark text", "fill") == 0


def test_the_bands_beyond_the_levels_are_filled(seen):
    assert len(set(seen("outer band").attributes(".mark-line.role-mark path[d]", "fill")) - {None, "none"}) == 3


def test_a_colour_bar_of_categories_names_them_and_nothing_covers_the_image(seen):
    figure = seen("categories")
    assert figure.texts(".role-legend text") == ["even", "odd"]
    assert not any(figure.attributes(".role-frame > g > .background", "fill"))


def test_lines_that_share_a_layer_keep_their_widths(seen):
    assert list(map(float, seen("widths").attributes(".mark-line path", "stroke-width"))) == [1.25, 2.5, 5]


def test_a_line_from_zero_crosses_a_log_axis(seen):
    ((start, end),) = seen("zero on a log axis").paths()
    assert start[0] < 0 < end[0] and start[1] == end[1]


def test_names_turn_to_fit_a_phone_and_clipped_text_takes_no_room(seen):
    figure = seen("names", 360)
    assert set(figure.attributes(".role-axis-label text", "opacity")) == {"1"}
    assert max(each(figure, ".role-axis-domain line", "e.getBoundingClientRect().width")) > 240


def test_minor_ticks_keep_their_labels(seen):
    assert {"first", "second"} <= set(seen("groups").texts())


def test_a_legend_may_lose_all_its_keys(seen):
    figure = seen("no keys")
    move(figure.page, a=2.5)
    assert "only" not in figure.texts()
    assert 200 < each(figure, "svg", "Number(e.getAttribute('viewBox').split(' ')[3])")[0] < 600


def test_a_polar_plot_has_its_own_zero_and_direction(seen):
    figure = seen("compass")
    move(figure.page, a=2)
    north, east = next(path for path in figure.paths() if len(path) == 2)
    radius = east[1] - north[1]
    assert radius > 100 and east[0] - north[0] == pytest.approx(radius / 2, abs=0.5)


def test_a_legend_that_would_outgrow_its_corner_goes_above(seen):
    figure = seen("small legend")
    (top,) = each(figure, ".role-frame > g > .background", "e.getBoundingClientRect().top")
    assert max(each(figure, ".role-legend text", "e.getBoundingClientRect().bottom")) < top


def test_a_picture_with_a_constrained_layout_is_whole(seen):
    (uri,) = seen("constrained").attributes("image", "href")
    pixels = np.asarray(Image.open(BytesIO(b64decode(uri.partition(",")[2]))).convert("RGB"))
    assert np.all(pixels[[0, -1]] == 255) and np.all(pixels[:, [0, -1]] == 255)


def test_these_move_without_vega_as_vega_draws_them(address, open_page):
    found = beside_vega(open_page(address), 1)
    assert [each["faults"] for each in found] == [[]] * len(found)
    assert all(each["plain"] for each in found[:7])

"""Images, fields, shapes, graphs and surfaces in the browser, after their controls have moved."""

import base64
import io
import re

import contourpy
import matplotlib
import numpy as np
import pytest
from PIL import Image

from explorable.errors import BuildError
from support.figures import Seen, beside_vega, figure_in, move, run

CHAPTERS = {
    "images": [
        """
        k = slider(1, 4, value=1)
        z = np.arange(12.0).reshape(3, 4) * k
        plot.image(np.where(z == 5 * k, np.nan, z), "gray", vmin=0, vmax=24, z_title="depth")
        """,
        "plot.image(z, 'gray', extent=(0, 8, 0, 3), origin='lower', x_domain=(8, 2)) + plot.marker(3, 2.5)",
        "plot.image(np.stack([z / 48, 1 - z / 48, 0 * z], axis=-1))",
        "plot.image(z // 4 % 2, categories=['low', 'high'], colors=['#ff0000', '#0000ff'])",
        "plot.image(np.random.default_rng(0).random((30, 30, 3)))",
        "plot.image(z, z_title=f'times {k}')",
    ],
    "shapes": [
        """
        a = slider(0.5, 6, step=0.5, value=1)
        x, y = np.linspace(-2, 2, 21), np.linspace(-1, 1, 15)
        plot.contour(x, y, np.sin(a * x / 2) * np.cos(y[:, None]), [0.2, a / 5], colors="ink")
        """,
        "plot.lines([0, 100], [0, 1]) | plot.arrow(0, 0, 10 * a, 0.1, x_domain=(0, 100), y_domain=(0, 0.2))",
        "plot.circle((0, 0), 1) + plot.polygon([(0, 0), (a * a, 0), (0, 1)]) + plot.text(0, 0, f'a = {a}')",
        "plot.lines([0, 9 * a], [0, 1], x_domain=(0, 5), axes=False, colors='red' if a > 3 else 'blue')",
        "plot.graph([[1 - a / 6, a / 6], [0.5, 0.5]], nodes=['on', 'off'], format='.0%')",
        "plot.surface([0, 1, 2], [0, 1, 2], a * np.outer([1, 1, 1], [0, 1, 2]), z_domain=(0, 12))",
        """
        in_logs = toggle()
        powers = np.arange(1, 5)
        curves = {f"base {2 * a:g}": (2 * a) ** powers, "ten": 10.0**powers}
        plot.lines(powers, curves, y_log=in_logs) + plot.marker(x=2)
        """,
        "plot.lines(x, a * x, label=f'slope {a}', height=80) & plot.bars([1, 2], {f'tall {a}': a, 'short': 0.1})",
    ],
    "layers": [
        """
        import pandas as pd
        k = slider(1, 3, value=1)
        frame = pd.DataFrame({"day": pd.date_range("2024-03-01", periods=3), "kind": list("abc"), "size": [1, 2, 4]})
        line = alt.Chart(frame).mark_line().encode(x="day", y="size")
        line + plot.text(frame.day[1], k, "here") + plot.marker(frame.day[1], k)
        """,
        "alt.Chart(frame).mark_bar().encode(x='kind', y='size') + plot.text('b', k, 'two\\nlines')",
        """
        places = points([(0, 0), (2, 0)], x=(0, 4), y=(0, 2), min_length=1, max_length=6)
        gaps = np.hypot(*(places[:, None] - places).T)
        figure(plot.graph((gaps > 0) & (gaps < 2.05), places, directed=False), drag=places)
        """,
        "plot.graph(k * pd.DataFrame([[0, 1], [2, 0]], columns=['home', 'far from home']))",
        "plot.surface([np.eye(3), k + np.eye(3)], azim=270)",
        "plot.polygon([[(0, 0), (1, k), (2, 0)], [(3, 0), (3, 1), (4, 2), (5, 0)]], y_domain=np.array([0, 4]))",
        "line + plot.arrow(frame.day[0], 1, pd.Timedelta(days=2), k)",
        "line + plot.polygon(frame.day[[0, 2, 2]], [1, 1 + k, 1])",
    ],
}
Z = np.arange(12.0).reshape(3, 4)


def grey(values, high):
    return matplotlib.colormaps["gray"](values / high, bytes=True)[..., :3].astype(int)


def cells(picture, box, shape):
    """The colour in the middle of each cell of a box in a screenshot."""
    pixels = np.array(Image.open(io.BytesIO(picture)).convert("RGB"), int)
    down, across = ((np.arange(count) + 0.3) / count for count in shape)
    rows, columns = box["y"] + down * box["height"], box["x"] + across * box["width"]
    return pixels[rows.astype(int)[:, None], columns.astype(int)]


def seen_cells(page, number, shape):
    """Where the SVG says that the image is, whether the SVG or a canvas paints it."""
    figure = page.locator(f"#figure-{number}")
    figure.scroll_into_view_if_needed()
    mark = figure.locator(".chart-picture:visible .mark-image")
    box = mark.evaluate("(mark) => mark.lastElementChild.getBoundingClientRect().toJSON()")
    return cells(page.screenshot(), box, shape), box


@pytest.mark.parametrize("width", [1280, 360])
def test_an_image_is_painted_with_square_pixels_where_its_mark_is(site, open_page, width):
    page = open_page(site / "images.html", viewport={"width": width, "height": 900}, color_scheme="dark")
    Seen(page, 1)
    move(page, k=2)
    drawn, box = seen_cells(page, 1, (3, 4))
    is_blank = Z == 5
    np.testing.assert_allclose(drawn[~is_blank], grey(2 * Z, 24)[~is_blank], atol=1)
    assert drawn[is_blank].max() < 50  # the dark page shows through
    assert box["width"] / 4 == pytest.approx(box["height"] / 3, rel=0.005)


def test_the_starting_image_needs_no_script(site, browser):
    for width in (1280, 360):
        with browser.new_context(java_script_enabled=False, viewport={"width": width, "height": 900}) as context:
            page = context.new_page()
            page.goto((site / "images.html").as_uri())
            np.testing.assert_allclose(seen_cells(page, 1, (3, 4))[0][Z != 5], grey(Z, 24)[Z != 5], atol=1)
            noise = 255 * np.random.default_rng(0).random((30, 30, 3))  # large enough for the layouts to share it
            np.testing.assert_allclose(seen_cells(page, 5, (30, 30))[0], noise, atol=1)


def test_a_print_has_the_present_image_even_if_it_was_out_of_sight(site, open_page):
    page = open_page(site / "images.html", viewport={"width": 1280, "height": 400})
    move(page, k=3)
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.emulate_media(media="print")
    page.locator("#figure-3 .raster canvas").wait_for()
    page.set_viewport_size({"width": 1280, "height": 900})
    np.testing.assert_allclose(seen_cells(page, 3, (3, 4))[0][..., 0], 255 * Z / 16, atol=1)


def test_an_image_follows_the_direction_of_its_axes_and_is_clipped_by_them(site, open_page):
    page = open_page(site / "images.html")
    seen = Seen(page, 2)
    move(page, k=3)
    drawn, box = seen_cells(page, 2, (3, 4))
    np.testing.assert_allclose(drawn[:, :3], grey(Z, 11)[::-1, ::-1][:, :3], atol=1)
    assert seen.on_screen(8, 3) == pytest.approx([box["x"], box["y"]], abs=1.5)
    frame = seen.figure.locator(".chart-picture:visible .raster > div").bounding_box()
    assert frame["width"] == pytest.approx(0.75 * box["width"], abs=1.5)
    assert not seen.off_scale


def test_rgb_and_categories(site, open_page):
    page = open_page(site / "images.html")
    Seen(page, 3)
    move(page, k=3)
    wanted = 255 * np.stack([Z / 16, 1 - Z / 16, 0 * Z], axis=-1)
    np.testing.assert_allclose(seen_cells(page, 3, (3, 4))[0], wanted, atol=1)
    seen = Seen(page, 4)
    wanted = np.where((3 * Z // 4 % 2)[..., None], [0, 0, 255], [255, 0, 0])
    np.testing.assert_array_equal(seen_cells(page, 4, (3, 4))[0], wanted)
    assert seen.texts(".role-legend-label text") == ["low", "high"]


def test_an_images_download_does_not_keep_a_title_that_has_changed(site, open_page):
    page = open_page(site / "images.html")
    seen = Seen(page, 6)
    move(page, k=2)
    assert "times 1" not in seen.download("CSV").decode()


def test_an_images_tooltip_and_downloads_show_the_present_state(site, open_page):
    page = open_page(site / "images.html")
    seen = Seen(page, 1)
    move(page, k=2)
    box = seen_cells(page, 1, (3, 4))[1]
    page.mouse.move(box["x"] + 0.9 * box["width"], box["y"] + 0.5 * box["height"])
    tip = seen.figure.locator(".chart-tip dl")
    tip.wait_for()
    assert tip.inner_text().split() == ["row", "1", "column", "3", "depth", "14"]
    assert seen.download("CSV").decode().splitlines()[-1] == "2,3,22"
    [held] = re.findall(r"data:image/png;base64,([^\"]+)", seen.download("SVG").decode())
    pixels = np.array(Image.open(io.BytesIO(base64.b64decode(held))).convert("RGB"), int)
    np.testing.assert_allclose(pixels[Z != 5], grey(2 * Z, 24)[Z != 5], atol=1)
    shades = np.array(Image.open(io.BytesIO(seen.download("PNG"))).convert("L"))
    assert np.mean(abs(shades - grey(2 * Z, 24)[2, 3, 0]) <= 1) > 0.05  # the last of twelve cells


@pytest.fixture
def shapes(site, open_page):
    def seen(number, **options):
        found = Seen(page := open_page(site / "shapes.html", **options), number)
        move(page, a=4)
        return found

    return seen


def test_contours_are_contourpys(shapes):
    seen, x, y = shapes(1), np.linspace(-2, 2, 21), np.linspace(-1, 1, 15)
    generator = contourpy.contour_generator(x, y, np.sin(2 * x) * np.cos(y[:, None]))
    paths = sorted(seen.paths(), key=len)
    for drawn, level in zip(paths, (0.8, 0.2), strict=True):
        points = np.concatenate(generator.lines(level))
        wanted = np.column_stack([seen.pixels("x", points[:, 0]), seen.pixels("y", points[:, 1])])
        gaps = np.linalg.norm(drawn[:, None] - wanted, axis=-1)
        assert max(gaps.min(axis=0).max(), gaps.min(axis=1).max()) < 0.8


def test_an_arrowhead_points_along_its_shaft_on_unequal_axes(shapes):
    seen = shapes(2)
    [transform] = seen.attributes(".mark-symbol.role-mark path", "transform")
    x, y, angle = map(float, re.findall(r"-?[\d.]+", transform))
    across, down = seen.pixels("x", [0, 40], 1), seen.pixels("y", [0, 0.1], 1)
    assert [x, y] == pytest.approx([across[1], down[1]], abs=0.6)
    assert angle == pytest.approx(np.degrees(np.arctan2(down[1] - down[0], across[1] - across[0])), abs=0.5)


@pytest.mark.parametrize("width", [1280, 360])
def test_a_circle_is_still_round_after_a_refit(shapes, width):
    seen = shapes(3, viewport={"width": width, "height": 900})
    circle, _, triangle, _ = seen.paths()
    across, down = np.ptp(circle, axis=0)
    assert across == pytest.approx(down, abs=0.25)
    seen.assert_draws(triangle, [0, 16, 0, 0], [0, 0, 1, 0])
    assert seen.ticks("x")[0].max() >= 15
    assert "a = 4.0" in seen.texts(".role-mark text")
    assert not seen.attributes(".role-axis-grid line", "x2")


def test_a_diagram_clips_a_ray_without_a_warning(shapes):
    seen = shapes(4)
    assert not seen.off_scale
    assert not seen.attributes(".role-axis", "class")
    assert all(seen.attributes(".mark-line.role-mark", "clip-path"))
    assert seen.attributes(".mark-line.role-mark path", "stroke") == ["var(--red)"]


def test_a_graph_drops_an_edge_of_no_weight_and_ends_the_others_on_their_nodes(shapes):
    seen = shapes(5)
    assert {"33%", "67%", "50%", "on", "off"} == set(seen.texts(".role-mark text"))
    move(seen.page, a=6)
    assert {"100%", "50%", "on", "off"} == set(seen.texts(".role-mark text"))
    discs = [path[:-1] for path in seen.paths()[-2:]]
    centres, radius = [disc.mean(axis=0) for disc in discs], np.ptp(discs[0][:, 0]) / 2
    tips = seen.places("symbol")
    assert np.linalg.norm(tips - np.array(centres)[[1, 0, 1]], axis=1) == pytest.approx([radius] * 3, abs=0.3)
    assert "Graph of nodes and edges. on, off" in seen.stage.get_attribute("aria-label")


def test_a_surface_turns_by_dragging_and_by_keys_and_draws_its_far_side_first(shapes):
    seen = shapes(6)
    page, box = seen.page, seen.stage.bounding_box()
    page.mouse.move(box["x"] + 400, box["y"] + 200)
    page.mouse.down()
    page.mouse.move(box["x"] + 150, box["y"] + 225, steps=2)
    page.mouse.up()
    page.keyboard.press("ArrowLeft")
    page.keyboard.press("ArrowDown")
    assert page.evaluate("[explorable.get('turn'), explorable.get('tilt')]") == [-60 + 90 + 5, 30 + 9 + 5]
    move(page, turn=125, tilt=40)
    turn, tilt = np.radians([125, 40])
    right = np.array([-np.sin(turn), np.cos(turn), 0])
    eye = np.array([np.cos(turn) * np.cos(tilt), np.sin(turn) * np.cos(tilt), np.sin(tilt)])
    middles = np.array([[x, y, 0.65 * (2 * 4 * (x + 1) / 12 - 1)] for x in (-0.5, 0.5) for y in (-0.5, 0.5)])
    middles = middles[np.argsort(middles @ eye)]
    wanted = np.column_stack([middles @ right, -middles @ np.cross(eye, right)])
    floor, _, *faces = seen.paths()
    unit = np.ptp(floor[:, 0]) / 2 / np.abs(right).sum()
    drawn = np.array([face.mean(axis=0) for face in faces])
    np.testing.assert_allclose(drawn - drawn[0], unit * (wanted - wanted[0]), atol=0.5)


def test_a_control_switches_an_axis_to_logarithms_and_names_a_series(site, open_page):
    page = open_page(site / "shapes.html")
    figure = page.locator("#figure-7")
    figure.scroll_into_view_if_needed()
    move(page, a=1.5, in_logs=True)
    shown = figure.locator(".view:not([hidden]) .chart-picture:visible")
    shown.get_by_text("base 3").wait_for()
    outlines = shown.locator(".mark-line.role-mark path").evaluate_all("(all) => all.map((e) => e.getAttribute('d'))")
    slopes = sorted(np.diff(np.array(re.findall(r",(-?[\d.]+)", outline), float)).tolist() for outline in outlines)
    np.testing.assert_allclose(slopes[1], np.log10(3) * np.array(slopes[0]), atol=0.3)
    assert np.ptp(slopes[0]) < 0.3


def test_panels_with_live_names_keep_their_own_legends(shapes):
    seen = shapes(8)
    assert seen.texts(".role-legend-label text") == ["slope 4.0", "tall 4.0", "short"]
    assert all(seen.attributes(".mark-line.role-mark path", "stroke"))
    assert len(list(filter(None, seen.attributes(".mark-rect.role-mark path", "fill")))) == 4


@pytest.mark.parametrize("name", CHAPTERS)
def test_the_page_draws_them_as_vega_does(site, open_page, name):
    assert [fault for figure in beside_vega(open_page(site / f"{name}.html"), 2) for fault in figure["faults"]] == []


def test_marks_stand_on_the_dates_and_categories_of_an_altair_chart_which_keeps_its_titles(site, open_page):
    page = open_page(site / "layers.html")
    move(page, k=2)
    dates = Seen(page, 1)
    on_the_line = dates.paths()[0][1]
    np.testing.assert_allclose(dates.places("symbol")[0], on_the_line, atol=0.5)
    assert dates.places("text")[0][0] == pytest.approx(on_the_line[0], abs=0.5)
    assert dates.texts(".role-axis-title text") == ["day", "size"]
    kinds = Seen(page, 2)
    left, _, width, _ = kinds.boxes()[1]
    assert kinds.places("text")[0][0] == pytest.approx(left + width / 2, abs=1)
    assert kinds.texts(".role-mark tspan")[:2] == ["two", "lines"]


def test_an_arrow_runs_between_dates(site, open_page):
    page = open_page(site / "layers.html")
    seen = Seen(page, 7)
    move(page, k=3)
    first, _, last = seen.paths()[0]
    np.testing.assert_allclose([seen.places("rule")[0], seen.places("symbol")[0]], [first, last], atol=0.5)
    angle = float(re.search(r"rotate\((.*?)\)", seen.attributes(".mark-symbol.role-mark path", "transform")[0])[1])
    assert angle == pytest.approx(np.degrees(np.arctan2(*(last - first)[::-1])), abs=0.5)


def test_a_polygon_has_its_corners_at_dates(site, open_page):
    page = open_page(site / "layers.html")
    seen = Seen(page, 8)
    move(page, k=3)
    line, *_, outline = seen.paths()
    np.testing.assert_allclose(outline[:2], line[[0, 2]], atol=0.5)


def test_a_graph_has_a_node_for_each_point_and_takes_names_from_a_frame(site, open_page):
    page = open_page(site / "layers.html")
    seen = Seen(page, 3)
    move(page, places=[[0, 0], [2, 0], [4, 0], [4, 2]])
    assert [text for text in seen.texts(".role-mark text") if text] == ["0", "1", "2", "3"]
    assert sum(len(path) == 17 for path in seen.paths()) == 3
    named = Seen(page, 4)
    assert "home" in named.texts(".role-mark text")
    assert named.texts(".role-mark tspan") == ["far from", "home"]


def test_one_call_draws_several_surfaces_or_polygons_of_any_number_of_corners(site, open_page):
    page = open_page(site / "layers.html")
    move(page, k=3)
    assert page.evaluate("explorable.get('turn')") == -90
    assert sum(len(path) == 4 for path in Seen(page, 5).paths()) >= 2 * 4
    seen = Seen(page, 6)
    seen.assert_draws(seen.paths()[0], [0, 1, 2, 2, 0, 3, 3, 4, 5, 3], [0, 3, 0, 0, 0, 0, 1, 2, 0, 0])


def test_a_field_may_have_no_arrows(tmp_path):
    code = "p = points([(0, 1)], min_length=0, max_length=3)\nplot.quiver(*p.T, *p.T, normalize=True)"
    assert figure_in(run(tmp_path, code)).controls == ("p",)


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("plot.arrow(0, 0, k, 1, thickness='thick')", "`thickness` cannot be 'thick'; give a number of pixels"),
        ("plot.arrow(0, 0, k, 1, color='red')", "no option `color`; did you mean `colors`?"),
        ("plot.arrow(0, 0, [k, 1], 1, colors=['red', 'blue'])", "the shapes of one call have one colour"),
        ("plot.circle((0, 0), k, alpha=0.5)", "no option `alpha`; did you mean `opacity`?"),
        ("plot.circle((0, 0), opacity=k)", "`opacity` cannot be 2; give a number from 0 to 1"),
        ("plot.circle((0, 0), k, width=-3)", "`width` cannot be -3"),
        ("plot.circle((0, 0), k, x_domain=('a', 'b'))", "give `x_domain` two numbers"),
        ("plot.text(0, k, 'a', offset=3)", "`offset` cannot be 3; give (right, up)"),
        ("plot.image(z, extent=(0, np.inf, 0, 1))", "`extent` is not the four edges"),
        ("plot.image(z > 0, categories='ab')", "`categories` cannot be 'ab'"),
        ("plot.contour(z, np.linspace(0, 1, 5000))", "5,000 levels are over the limit"),
        ("plot.quiver(z, z, colors=z)", "an array is not a colour"),
        ("plot.graph(z, nodes=['a', 'b', 'a'])", "two nodes are named `a`"),
        ("plot.graph(z, radius=-1)", "`radius` cannot be -1"),
        ("plot.surface(z) + plot.surface(-z)", "draw them in one call"),
    ],
)
def test_a_bad_argument_is_named_as_the_author_wrote_it(tmp_path, code, message):
    with pytest.raises(BuildError, match=rf"^content/a\.md:3: .*{re.escape(message)}"):
        run(tmp_path, f"k = slider(1, 3, value=2)\nz = k * np.eye(3)\n{code}")

"""A figure on the page: before scripts, on a phone, in the dark, on paper, out of sight, and when it fails."""

import csv
import io
from xml.etree.ElementTree import fromstring

import numpy as np
import pytest
from playwright.sync_api import expect
from pypdf import PdfReader

from explorable.palette import PALETTE
from support.figures import Seen, move

CHAPTERS = {
    "page": [
        """
        slope = slider(1, 9, step=1, value=3)
        x = np.arange(11.0)
        plot.lines(x, {"Dr. Lee's guess": slope * x, "=1+1, \\"θ\\"": 30 - x / 3}, x_title="day", y_title="cases")
        """,
        "plot.lines(x, slope * x, height=900) | plot.bars(['a', 'b'], [slope, 1])",
        "plot.lines(x, slope * x, title=f'Steepness {slope}')",
        """
        grid = np.linspace(0, 1, 50)
        plot.heatmap(grid, grid, grid[:, None] ** slope + 0 * grid, marginals=False, title=f'Power {slope}')
        """,
    ],
    "coarse": [
        """
        from scipy.integrate import solve_ivp
        rate = slider(0.01, 1, step=0.01, value=0.2)
        people = slider(1000, 100_000, step=1000, value=50_000)
        days = np.arange(400) / 20
        def grown(rate):
            accuracy = {"method": "LSODA", "rtol": 1e-11, "atol": 1e-13}
            return solve_ivp(lambda _, y: rate * y * (1 - y), (0, 20), [0.01], t_eval=days, **accuracy).y[0]
        plot.lines(days, people * grown(rate))
        """
    ],
}
FILES = {
    "content/folded.md": """
        # Folded

        ??? note "More"

            ```scenario
            slope = slider(1, 9, step=1, value=3)
            plot.lines([0, 1], np.array([0, 1]) * slope)
            ```
    """
}
X = np.arange(11.0)


@pytest.fixture
def page(site, open_page):
    return open_page(site / "page.html")


def rgb(name, dark=False):
    return "rgb({}, {}, {})".format(*bytes.fromhex(PALETTE[name][dark][1:]))


def sizes(seen):
    measure = """(picture) => [picture, ...picture.querySelectorAll('.role-mark > *, .role-legend text')].map(each => {
        const [box, outer] = [each.getBoundingClientRect(), picture.closest('figure').getBoundingClientRect()];
        return [box.x, box.y - outer.y, box.width, box.height, outer.height];
    })"""
    return np.array(seen.picture.evaluate(measure))


def test_the_starting_state_is_there_without_scripts(site, open_page):
    seen = Seen(open_page(site / "page.html", java_script_enabled=False), live=False)
    seen.assert_draws(seen.paths()[0], X, 3 * X)
    assert seen.texts(".role-legend text") == ["Dr. Lee's guess", '=1+1, "θ"']
    assert len(set(seen.attributes(".mark-line.role-mark path", "stroke-dasharray"))) == 2
    assert "cases against day. Series: Dr. Lee's guess" in seen.stage.get_attribute("aria-label")


@pytest.mark.parametrize("width", [360, 640, 1280])
def test_nothing_shifts_when_a_figure_goes_live(site, open_page, width):
    viewport = {"width": width, "height": 800}
    still, live = (open_page(site / "page.html", viewport=viewport, java_script_enabled=on) for on in (False, True))
    for number in (1, 2):
        before, after = sizes(Seen(still, number, live=False)), sizes(Seen(live, number))
        np.testing.assert_allclose(after[:, :4], before[:, :4], atol=1.5)


def test_on_a_phone_panels_stack_and_text_is_legible(page):
    seen = Seen(page, 2)
    move(page, slope=5)
    page.set_viewport_size({"width": 360, "height": 740})
    seen.figure.scroll_into_view_if_needed()
    expect(seen.figure.locator(".chart-picture")).to_have_attribute("data-layout", "narrow")
    seen.assert_draws(seen.paths()[0], X, 5 * X)
    line, bars = (seen.figure.locator(f".mark-{kind}.role-mark").bounding_box() for kind in ("line", "rect"))
    assert bars["y"] > line["y"] + line["height"]
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    size = "(text) => parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a"
    assert seen.figure.locator(".role-axis-label text").first.evaluate(size) >= 12


def test_a_figure_in_closed_details_opens_at_full_width(site, open_page):
    page = open_page(site / "folded.html")
    move(page, slope=7)
    page.get_by_text("More").click()
    seen = Seen(page)
    seen.assert_draws(seen.paths()[0], [0, 1], [0, 7])
    assert seen.picture.bounding_box()["width"] == pytest.approx(seen.stage.bounding_box()["width"], abs=1)


@pytest.mark.parametrize("scripts", [False, True])
def test_series_take_the_dark_palette(site, open_page, scripts):
    page = open_page(site / "page.html", color_scheme="dark", java_script_enabled=scripts)
    expect(page.locator("#figure-1 .mark-line.role-mark path").first).to_have_css("stroke", rgb("blue", dark=True))


def test_a_crowded_figure_uses_a_canvas_that_follows_the_theme_and_keeps_its_state(page):
    seen = Seen(page, 4)
    move(page, slope=1)
    pixel = """([x, y]) => {
        const canvas = document.querySelector('#figure-4 canvas');
        return [...canvas.getContext('2d').getImageData(canvas.width * x, canvas.height * y, 1, 1).data];
    }"""
    light = page.evaluate(pixel, [0.9, 0.5])
    canvas = seen.figure.locator("canvas").element_handle()
    page.get_by_role("button", name="Dark mode").evaluate("(button) => button.click()")
    page.wait_for_function("(old) => !old.isConnected", arg=canvas)
    dark = page.evaluate(pixel, [0.9, 0.5])
    for found, color in zip((light, dark), PALETTE["green"], strict=True):
        np.testing.assert_allclose(found[:3], list(bytes.fromhex(color[1:])), atol=3)
    assert light[3] == dark[3] > 190


def test_a_figure_out_of_sight_waits_until_it_is_seen(page):
    far = Seen(page, 3)
    Seen(page, 1)
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    move(page, slope=8)
    assert far.texts(".role-title text") == ["Steepness 3"]
    expect(Seen(page, 3).figure.locator(".role-title text")).to_have_text("Steepness 8")


def test_only_the_rows_that_changed_are_redrawn(page):
    Seen(page)
    touched = """async () => {
        const [picture, targets] = [document.querySelector('#figure-1 .chart-picture'), new Set()];
        const watcher = new MutationObserver((records) => records.forEach(({target}) => targets.add(target)));
        watcher.observe(picture, {subtree: true, childList: true, attributeFilter: ['d']});
        await explorable.set({slope: 2});
        return [...picture.querySelectorAll('.mark-line.role-mark path')].map((path) => targets.has(path));
    }"""
    assert page.evaluate(touched) == [True, False]


def test_print_shows_the_current_state_of_figures_never_scrolled_to(site, open_page, tmp_path):
    page = open_page(site / "page.html", color_scheme="dark")
    move(page, slope=7)
    page.pdf(path=tmp_path / "page.pdf")
    text = " ".join(sheet.extract_text() for sheet in PdfReader(tmp_path / "page.pdf").pages)
    assert "Steepness 7" in text
    assert "Power 7" in text


def test_the_data_table_follows_the_controls(page):
    seen = Seen(page)
    seen.figure.get_by_role("button", name="Data").click()
    expect(seen.figure.locator("th")).to_have_text(["series", "day", "cases"])
    move(page, slope=5)
    expect(seen.figure.locator("tbody tr").nth(2).locator("td")).to_have_text(["Dr. Lee's guess", "2", "10"])


def test_the_csv_holds_the_current_rows_and_text_stays_text(page):
    move(page, slope=5)
    rows = list(csv.DictReader(io.StringIO(Seen(page).download("CSV").decode("utf-8-sig"))))
    assert {row["series"] for row in rows} == {"Dr. Lee's guess", '\'=1+1, "θ"'}
    np.testing.assert_allclose([float(row["y"]) for row in rows], np.concatenate([5 * X, 30 - X / 3]), rtol=1e-12)


def test_a_coarse_column_shows_only_the_digits_that_it_has(site, open_page):
    page = open_page(site / "coarse.html")
    seen = Seen(page)
    move(page, rate=0.7)
    days = np.arange(400) / 20
    truth = 50_000 / (1 + 99 * np.exp(-0.7 * days))
    seen.assert_draws(seen.paths()[0], days, truth)
    cells = [row["y"] for row in csv.DictReader(io.StringIO(seen.download("CSV").decode()))]
    assert all(len(cell.partition("e")[0].replace(".", "")) <= 3 for cell in cells)
    np.testing.assert_allclose([float(cell) for cell in cells], truth, atol=100)


def test_pictures_stand_alone(page):
    seen = Seen(page, 3)
    move(page, slope=6)
    svg = seen.download("SVG").decode()
    assert "Steepness 6" in "".join(fromstring(svg).itertext())
    assert "var(" not in svg
    assert PALETTE["blue"][0] in svg
    png = seen.download("PNG")
    assert png.startswith(b"\x89PNG")
    assert int.from_bytes(png[16:20]) == 2 * int(fromstring(svg).get("width"))


def test_a_figure_that_fails_says_so_and_the_others_go_on(site, open_page):
    broken = site / "broken.html"
    html = (site / "page.html").read_text(encoding="utf-8")
    broken.write_text(html.replace('"type":"extent"', '"type":"unknown"', 1), encoding="utf-8")
    page = open_page(broken)
    move(page, slope=9)  # for which Vega must refit the axes
    expect(page.locator("#figure-1").get_by_role("alert")).to_have_text("This figure could not be drawn.")
    move(page, slope=4)
    assert Seen(page, 3).texts(".role-title text") == ["Steepness 4"]


def test_a_figure_asks_for_nothing_outside_the_site(site, open_page):
    page = open_page(site / "folded.html")
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto((site / "page.html").as_uri())
    for number in (1, 2, 3, 4):
        Seen(page, number)
    assert any("vega" in url for url in asked)
    assert all(url.startswith((site.as_uri(), "data:")) for url in asked)

"""Plain marks move without Vega, and look as Vega would draw them. The course's own figures are in tests/course."""

import io
import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from support.figures import Seen, beside_vega, move

START = """
    import pandas as pd
    a, n = slider(-3, 3, step=0.25, value=1), slider(0, 12, step=1, value=6)
    x, i = np.linspace(-2, 2, 17), np.arange(n)
    base = alt.Chart(columns(x=x, y=a * x, z=x * x + a, kind=np.where(x > a, "high", "low")))
    rows = alt.Chart(columns(i=i, v=np.sin(a * i), odd=i % 2))
"""
PLAIN = {
    "gaps, poles": "plot.lines(x, {'root': np.sqrt(a * x), 'pole': 1 / (x - a), 'lone': np.where(x == a, 1, np.nan)})",
    "logs": "plot.lines(np.exp(x), a * x, x_log=True, y_log=True) + plot.marker(y=a, label=f'a is {a}')",
    "live lengths": "plot.scatter(i, np.sin(a * i), connect=True) | plot.area(i, a * i)",
    "off the scale": "plot.scatter(x, a * x, x_domain=(-1, 1), y_domain=(-2, 2)) + plot.lines(x, a / x)",
    "base two": "base.mark_point().encode(x=alt.X('z', scale=alt.Scale(type='log', base=2)), y='y')",
    "a live domain": "plot.lines(x, a * x, x_domain=(-1, n + 1), y_domain='free')",
    "steps": """alt.layer(*(base.mark_line(interpolate=how).encode(x="x", y="z") for how in ("step", "step-before")),
        base.mark_area(interpolate="step-after").encode(x="x", y="y"))""",
    "sorting": "base.mark_line().encode(x='y', y='z', color='kind') + base.mark_line().encode(x='z', y='x', order='y')",
    "sideways": "base.mark_area(orient='horizontal').encode(x='y', x2='z', y='x')",
    "stacks": "rows.mark_bar().encode(x='odd:N', y='v', color=alt.Color('i:O').scale(domain=[*range(12)]))",
    "bands": "rows.mark_bar().encode(y=alt.Y('i:O').sort('descending'), x='v') & rows.mark_tick().encode(x='v')",
    "sorted bars": "rows.mark_bar().encode(x=alt.X('i:N', sort='-y'), y=alt.Y('v', stack=None))",
    "sizes and shades": """base.mark_square().encode(x="x", y="y", size=alt.Size("z", legend=None),
        color=alt.Color("y", legend=None), angle=alt.Angle("z", legend=None))""",
    "a fixed colour bar": """base.mark_circle().encode(x="x", y="y",
        color=alt.Color("z", scale=alt.Scale(domain=[-1, 4], scheme="magma", clamp=True, reverse=True)))""",
    "shapes": """names = "cross diamond arrow wedge triangle triangle-down triangle-left triangle-right stroke".split()
        names += ["M0,1A1,1,0,0,1,1,0l-.5-.5Z"]
        roomy = rows.encode(alt.X("i").scale(domain=[-1, 13]), alt.Y("v").scale(domain=[-2, 2]))
        alt.layer(*(roomy.mark_point(shape=name, size=400) for name in names))""",
    "other scales": """base.mark_point().encode(x=alt.X("y", scale=alt.Scale(type="symlog", reverse=True)),
        y=alt.Y("z", scale=alt.Scale(type="pow", exponent=2, padding=20)))""",
    "texts": """alt.layer(base.mark_text(angle=30, dx=4, baseline="top").encode(x="x", y="y", text="z"),
        base.mark_text(align="right", limit=25).encode(x="x", y="z", text=alt.Text("y", format=".1%")),
        base.transform_calculate(w="datum.y * 777.7").mark_text().encode(x="z", text=alt.Text("w:Q", format=",d")),
        base.mark_text(lineBreak="o").encode(x="y", y="z", text="kind"), title=f"At {a}")""",
    "conditions": """base.transform_filter(alt.datum.x > a).transform_calculate(w="abs(datum.z) - -1").mark_rule(
        ).encode(x="x", y="w:Q", y2="y", color=alt.condition(alt.datum.y > 0, alt.value("red"), alt.value("navy")))""",
    "a DataFrame": """fixed = alt.Chart(pd.DataFrame({"x": [2, 0, 1], "y": [1.0, None, 3]})).mark_line(point=True)
        fixed.encode(x="x", y="y") + plot.lines(x, a * x)""",
    "a pin": "figure(plot.scatter(x, a * x * x) + plot.lines(x, a * x), pin=True)",
    "an image": "plot.image(np.sin(a * x[:, None] * x), vmin=-1, vmax=1) + plot.scatter(i, i + a)",
    "a field": "plot.quiver(x[::4, None], x[::4], a * x[::4], x[::4, None]) + plot.contour(x, x, a * x[:, None] * x)",
}
NOT_PLAIN = {
    "an aggregate": "rows.mark_bar().encode(x='odd:N', y='mean(v)')",
    "a smooth curve": "base.mark_line(interpolate='monotone').encode(x='x', y='y')",
    "facets": "base.mark_point().encode(x='x', y='y', column='kind')",
    "a selection": "base.mark_point().encode(x='x', y='y').interactive()",
    "a pie": "rows.mark_arc().encode(theta='i')",
}
CHAPTERS = {
    "plain": [START, *(code.replace("\n        ", "\n") for code in PLAIN.values())],
    "other": [START, *NOT_PLAIN.values()],
    "line": ["a = slider(1, 9, step=1, value=5)\nx = np.arange(11.0)\nplot.lines(x, a * x, title=f'Slope {a}')"],
    "sliding": [
        """
        b = slider(0, 60, value=0)
        x = np.linspace(-1, 1, 9) * (1.05 + b / 50)
        plot.lines(x, x**2 - x, x_domain="free", y_domain="free")
        """,
        "plot.lines(x, x, x_domain=(x[-1], x[0]), y_domain=(0, 0.43 + b / 200), y_format='.0%')",
        "plot.lines(x, (1 + b) * np.exp(x)) + plot.marker(y=3)",
        "plot.circle((0, 0), 1.1 + b / 100, x_domain=(x[0], x[-1]))",
        "import matplotlib.pyplot as plt\nplt.plot(x, 1000 * x)\nplt.show()",
    ],
    "early": [
        """
        a, kind, on = slider(1, 9, value=5), choice(["up", "down"]), toggle()
        x = np.arange(11.0)
        slope = (a if kind == "up" else -a) + 0.5 * on
        figure(plot.lines(x, slope * x, y_domain=(-100, 100)), "The slope is {{ slope }}.")
        """
    ],
    "crowds": [
        """
        a = slider(1, 2, step=0.25, value=1)
        i = np.arange(3000)
        x, y = np.sqrt(i) * np.cos(a * i), np.sqrt(i) * np.sin(a * i)
        cloud = plot.scatter({"in": (x[:2100], y[:2100]), "out": (x[2100:], y[2100:] * a)}, y_domain=(-60, 60))
        cloud + plot.lines([-50, 50], np.array([-20, 20]) * a, colors="ink")
        """,
        "alt.Chart(columns(x=x[:800], y=y[:800])).mark_point().encode(x='x', y='y', size=alt.Size('y', legend=None))",
        "alt.Chart(columns(x=x[:800], y=y[:800])).mark_rule().encode(x='x', y='y', y2='x')",
        "t = np.linspace(0, 20, 9000)\nplot.lines(t, np.sin(a * t) + (np.arange(9000) == 4000), y_domain=(-2, 2))",
    ],
}


@pytest.mark.parametrize(("width", "drags"), [(1280, 4), (360, 1)])
def test_plain_charts_are_as_vega_draws_them(site, open_page, width, drags):
    page = open_page(site / "plain.html", viewport={"width": width, "height": 900})
    reports = dict(zip(PLAIN, beside_vega(page, drags), strict=True))
    assert {name: report["faults"] for name, report in reports.items() if report["faults"]} == {}
    assert [name for name, report in reports.items() if not report["plain"]] == []
    assert reports["off the scale"]["byVega"] == reports["an image"]["byVega"] == 0


def test_anything_else_is_left_to_vega(site, open_page):
    page = open_page(site / "other.html")
    assert page.evaluate("[...document.querySelectorAll('.chart')].filter((chart) => chart.figure.direct).length") == 0
    move(page, n=3)
    expect(Seen(page, 5).figure.locator(".mark-arc path")).to_have_count(3)


def test_a_figure_follows_a_drag_and_warns_though_vega_never_comes(site, browser):
    with browser.new_context() as context:
        page = context.new_page()
        page.route("**/vega.*", lambda _: None)
        page.goto((site / "line.html").as_uri(), wait_until="domcontentloaded")
        page.evaluate("explorable.ready")
        seen, x = Seen(page, live=False), np.arange(11.0)
        move(page, a=4)
        seen.assert_draws(seen.paths()[0], x, 4 * x)
        assert not seen.off_scale
        page.get_by_role("slider").press("End")
        expect(seen.figure.locator(".role-title text")).to_have_text("Slope 9")
        seen.assert_draws(seen.paths()[0], x, 9 * x)
        assert seen.off_scale
        page.get_by_role("slider").press("ArrowLeft")
        expect(seen.figure.locator(".role-title text")).to_have_text("Slope 8")


@pytest.mark.parametrize("width", [1280, 360])
def test_an_axis_that_keeps_its_ticks_slides_them_to_where_vega_would_draw_them(site, open_page, width):
    page = open_page(site / "sliding.html", viewport={"width": width, "height": 2400})
    page.add_script_tag(path=Path(__file__).parents[1] / "support" / "shortcut.js")
    sweep = """async ({figure}) => {
        const chart = await figure.load();
        const [update, faults] = [chart.update, []];
        let byVega = 0;
        for (let b = 1; b <= 60; b++) {
            chart.update = () => (byVega++, update.call(chart));
            await explorable.set({b: Math.min(b, 90 - b)});
            await figure.catchUp();
            chart.update = update;
            if (b % 4 === 0) faults.push(...(await differences(figure)));
        }
        await explorable.set({b: 0});
        return {byVega, faults};
    }"""
    reports = [chart.evaluate(sweep) for chart in page.locator(".chart").all()]
    assert [report["faults"] for report in reports] == [[]] * 5
    assert max(report["byVega"] for report in reports) < 30


def test_controls_that_were_moved_before_the_scripts_came_stay_there(site, browser):
    with browser.new_context() as context:
        page, held = context.new_page(), []
        page.route("**/main.*", lambda route: held.append(route))
        page.goto((site / "early.html").as_uri(), wait_until="commit")
        page.get_by_role("slider").press("End")
        page.get_by_role("radio", name="down").check()
        page.get_by_role("checkbox").check()
        held[0].continue_()
        expect(page.locator("figcaption")).to_contain_text("The slope is -8.5.")
        seen, x = Seen(page), np.arange(11.0)
        seen.assert_draws(seen.paths()[0], x, -8.5 * x)


def test_after_a_refit_the_marks_move_on_the_new_axes_without_vega(site, open_page):
    page = open_page(site / "line.html")
    seen, x = Seen(page), np.arange(11.0)
    move(page, a=9)
    assert seen.ticks("y")[0].max() >= 80
    seen.figure.locator(".chart").evaluate("(chart) => void (chart.figure.chart.update = undefined)")
    move(page, a=7)
    seen.assert_draws(seen.paths()[0], x, 7 * x)


@pytest.mark.parametrize(("name", "width"), [("line", 1280), ("line", 400), ("other", 1280)])
def test_panels_map_data_to_the_window_whoever_drew_them(site, open_page, name, width):
    page = open_page(site / f"{name}.html", viewport={"width": width, "height": 900})
    number = 1 if name == "line" else 2
    there_and_back = """(chart) => {
        const [{x, y}] = chart.figure.panels();
        return [x.pixel(1.5), y.pixel(2), x.value(x.pixel(1.5))];
    }"""
    for live, a in ((False, None), (True, 3), (True, 1)):
        seen = Seen(page, number, live=live)
        if a:
            move(page, a=a)
        found = seen.figure.locator(".chart").evaluate(there_and_back)
        np.testing.assert_allclose(found, [*seen.on_screen(1.5, 2), 1.5], atol=1)


def pixels(seen):
    return np.asarray(Image.open(io.BytesIO(seen.stage.screenshot())).convert("RGB"), float)


def assert_alike(ours, theirs):
    """Edges are smoothed in different ways, so blocks of pixels are compared."""
    height, width = (side // 4 * 4 for side in ours.shape[:2])
    blocks = (ours - theirs)[:height, :width].reshape(height // 4, 4, width // 4, 4, 3).mean(axis=(1, 3))
    assert np.abs(blocks).max() < 40
    assert np.abs(blocks).mean() < 2


@pytest.mark.parametrize(("number", "scheme"), [(1, "dark"), (2, "light"), (3, "dark"), (4, "light")])
def test_crowded_marks_look_like_vegas_at_the_start_and_after_a_move(site, open_page, number, scheme):
    page = open_page(site / "crowds.html", color_scheme=scheme)
    seen = Seen(page, number)
    assert seen.figure.locator("canvas").count() == (number < 4)
    cover = """async ({figure}, source) => {
        await figure.chart.follow();
        const built = new DOMParser().parseFromString(source, "text/html").getElementById(figure.id);
        const svg = built?.querySelector(".chart-picture").innerHTML ?? await figure.chart.view.toSVG();
        const cover = Object.assign(figure.picture.element.cloneNode(), {innerHTML: svg});
        cover.style.cssText = "position: absolute; inset: 0; width: 100%; background: var(--paper)";
        return figure.picture.element.appendChild(cover);
    }"""
    for a, source in ((1, (site / "crowds.html").read_text("utf-8")), (1, ""), (1.25, "")):
        move(page, a=a)
        ours = pixels(seen)
        theirs = seen.figure.locator(".chart").evaluate_handle(cover, source)
        assert_alike(ours, pixels(seen))
        theirs.evaluate("(cover) => cover.remove()")


def test_crowded_pictures_are_small(site):
    pictures = re.findall(r'<svg class="marks".*?</svg>', (site / "crowds.html").read_text("utf-8"))
    assert len(pictures[0]) < 15 * 3000
    assert len(pictures[-1]) < 6 * 9000

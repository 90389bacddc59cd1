"""Chosen figures, sound, live attributes and matrices in formulas, on the page."""

import wave
from base64 import b64decode
from io import BytesIO

import numpy as np
from playwright.sync_api import expect

from support.figures import Seen
from support.readers import axe_violations, set_controls

CHAPTERS = {
    "chosen": """
        # Chosen

        ```scenario
        n = slider(0, 3, value=1)
        x = np.arange(1.0, 5)
        if n == 1:
            table({"twice": 2 * x * n}, caption="A table.")
        elif n > 1:
            figure(plot.lines(x, x * [0, 0, 1, 2][n] / (n - 1) * n), caption="A line for {{ n }}.", name="line")
        ```

        See [](#line).
        """,
    "sound": """
        # Sound

        ```scenario
        pitch = slider(100, 1000, step=100, value=200)
        audio(2 * np.sin(2 * np.pi * pitch * np.arange(4000) / 8000), rate=8000, caption="A tone.")
        ```

        ```scenario
        audio([[0, 0.5, 0], [0, -0.25, 0]], rate=11025)
        ```
        """,
    "attributes": r"""
        # Attributes

        ```scenario
        k = slider(1, 3, value=2)
        A = np.arange(2 * k).reshape(k, 2) - 1.5 * k
        ```

        <svg viewBox="0 0 {{ 10 * k }} 10" role="img" aria-label="{{ k }} < &quot;4&quot;">
        <circle cx={{ k / 4 }} r="1" fill="{{ "red" if k > 2 else "blue" }}" data-text="\{{ k }}"/>

        <text y="9">k is {{ k }}.</text>
        <polygon points="{{ A }}"/>
        </svg>

        <p id="note" hidden="{{ k < 3 }}" style="width: {{ k / 4:.0%}}">Three.</p>

        $$A = \val{A:.1f}$$
        """,
    "plain": "# Plain\n\n```scenario\nk = slider(1, 3)\n```\n\n{{ k }}\n",
}

# Keeps each buffer that is started, since a test cannot listen.
LISTEN = """() => {
    window.heard = [];
    const start = AudioBufferSourceNode.prototype.start;
    AudioBufferSourceNode.prototype.start = function (...times) {
        heard.push([this.buffer.sampleRate, [...this.buffer.getChannelData(0)]]);
        start.apply(this, times);
    };
}"""


def test_a_slider_chooses_between_nothing_a_table_and_a_chart(site, open_page):
    page = open_page(site / "chosen.html")
    figure, slider = page.locator("#figure-1"), page.get_by_role("slider")
    expect(figure.locator("td:visible")).to_have_text(["2", "4", "6", "8"])
    expect(page.get_by_role("link", name="Figure 1")).to_have_count(2)
    for n in (2, 3):
        slider.press("ArrowRight")
        expect(figure.locator("figcaption")).to_have_text(f"Figure 1 A line for {n}.", use_inner_text=True)
        set_controls(page)
        # The line outgrows its axes, and only Vega, which loads late, fits new ones.
        figure.locator(".chart:visible").evaluate("async ({figure: f}) => void (await f.load(), await f.catchUp())")
        seen = Seen(page, live=False)
        seen.assert_draws(seen.paths()[0], [1, 2, 3, 4], n * np.arange(1, 5))
    expect(figure.locator("table")).to_be_hidden()
    assert axe_violations(page) == []
    slider.press("Home")
    expect(figure.locator(".view:visible, figcaption a:visible")).to_have_count(0)
    expect(slider).to_be_focused()


def test_the_control_that_chooses_stays_put_on_a_phone(site, open_page):
    page = open_page(site / "chosen.html", viewport={"width": 360, "height": 500})
    slider = page.get_by_role("slider")
    slider.evaluate("slider => (document.body.style.paddingBottom = '100vh', slider.scrollIntoView({block: 'end'}))")
    before = slider.bounding_box()["y"]
    slider.press("ArrowRight")
    set_controls(page)
    assert abs(slider.bounding_box()["y"] - before) < 2


def test_a_sound_starts_on_a_press_and_follows_its_slider(site, open_page):
    page = open_page(site / "sound.html")
    page.evaluate(LISTEN)
    set_controls(page, pitch=300)
    assert page.evaluate("heard.length + document.querySelectorAll('[autoplay]').length") == 0
    page.get_by_role("button", name="Loop").click()
    page.get_by_role("button", name="Play").click()
    expect(page.get_by_role("button", name="Stop")).to_be_visible()
    set_controls(page, pitch=1000)
    for (rate, samples), pitch in zip(page.evaluate("heard"), (300, 1000), strict=True):
        assert rate == 8000
        np.testing.assert_allclose(samples, np.sin(2 * np.pi * pitch * np.arange(4000) / 8000), atol=1e-5)
    page.get_by_role("button", name="Stop").click()
    expect(page.get_by_role("button", name="Play")).to_be_visible()
    assert axe_violations(page) == []


def test_with_no_scripts_sounds_are_wav_files(site, open_page):
    players = open_page(site / "sound.html", java_script_enabled=False).locator("audio").all()
    tone, stereo = (wave.open(BytesIO(b64decode(each.get_attribute("src").split(",")[1]))) for each in players)  # noqa: SIM115
    heard = (np.frombuffer(tone.readframes(4000), "u1") - 128.0) / 127
    np.testing.assert_allclose(heard, np.sin(2 * np.pi * 200 * np.arange(4000) / 8000), atol=0.004)
    assert (stereo.getnchannels(), stereo.getframerate()) == (2, 11025)
    assert np.frombuffer(stereo.readframes(3), "<i2").tolist() == [0, 0, 16384, -8192, 0, 0]


def test_attributes_and_matrices_follow_a_slider(site, open_page):
    page = open_page(site / "attributes.html")
    for k, colour in [(2, "blue"), (3, "red"), (1, "blue")]:
        set_controls(page, k=k)
        entries = np.arange(2 * k) - 1.5 * k
        circle, note = page.locator("main circle"), page.locator("#note")
        assert [circle.get_attribute(name) for name in ("cx", "fill", "data-text")] == [str(k / 4), colour, "{{ k }}"]
        assert page.get_by_role("img", name=f'{k} < "4"').evaluate("svg => svg.viewBox.baseVal.width") == 10 * k
        corners = page.locator("main polygon").evaluate("shape => [...shape.points].flatMap(({x, y}) => [x, y])")
        expect(page.locator("main svg > text")).to_have_text(f"k is {k}.")
        assert corners == entries.tolist()
        assert note.evaluate("note => [note.hidden, note.style.width]") == [k < 3, f"{25 * k}%"]
        expect(page.locator("mtr")).to_have_count(k)
        expect(page.locator("mtd")).to_have_text([f"{entry:.1f}".replace("-", "−") for entry in entries])


def test_a_page_loads_only_the_scripts_that_it_uses(site):
    def scripts(name):
        page = (site / f"{name}.html").read_text(encoding="utf-8")
        return [script for script in ("widgets", "handles", "sound") if f"assets/{script}." in page]

    assert list(map(scripts, ["plain", "sound", "attributes"])) == [[], ["sound"], ["widgets"]]

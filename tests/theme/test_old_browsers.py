from playwright.sync_api import expect

from support.projects import build_site
from support.readers import set_controls

FILES = {
    "content/site.toml": 'css = ["extra.css"]',
    "content/extra.css": ":root { --accent: light-dark(rgb(1, 2, 3), #fafbfc); }",
    "content/index.md": """
        [A link](index.md)

        ```scenario
        k = slider(1, 3, step=1)
        alt.Chart(columns(x=np.arange(2), y=k * np.arange(2))).mark_line(color="navy").encode(x="x:Q", y="y:Q")
        ```
        """,
}


def test_colours_hold_in_a_browser_that_does_not_know_light_dark(tmp_path, open_page):
    site = build_site(tmp_path, FILES)
    line = ".mark-line path:visible"
    on_dark = open_page(site / "index.html", color_scheme="dark").locator(line)
    on_dark = on_dark.evaluate("path => getComputedStyle(path).stroke")
    for path in (site / "index.html", site / "extra.css"):
        path.write_bytes(path.read_bytes().replace(b"light-dark(", b"unheard-of("))
    for scheme, stroke, accent in [
        ("light", "rgb(0, 0, 128)", "rgb(1, 2, 3)"),
        ("dark", on_dark, "rgb(250, 251, 252)"),
    ]:
        page = open_page(site / "index.html", color_scheme=scheme)
        set_controls(page, k=2)
        expect(page.locator(line)).to_have_css("stroke", stroke)
        expect(page.get_by_role("link", name="A link")).to_have_css("color", accent)

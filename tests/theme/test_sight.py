"""A figure comes into sight when the reader works a sentence that drives it from afar."""

import pytest
from playwright.sync_api import expect

from support.projects import build_site
from support.readers import Reader, axe_violations, get

FILLER = "A paragraph.\n\n" * 40
CHAPTER = f"""# Far

```scenario
slope = slider(1, 9, step=1, value=2, label="Slope")
rows = slider(1, 4, step=1, value=2, label="Rows")
x = np.arange(4)
figure(plot.lines(x, slope * x, y_domain=(0, 30))), table({{"Square": x[:rows] ** 2}})
```

{FILLER}

Drag {{{{ drag(slope) }}}}, make it [steep](set:slope=9), or list [more](set:rows=4).

{FILLER}"""


@pytest.fixture(scope="module")
def far(tmp_path_factory):
    return build_site(tmp_path_factory.mktemp("far"), {"content/index.md": CHAPTER}) / "index.html"


@pytest.mark.parametrize("device", ["mouse", "touch", "keyboard"])
def test_the_figure_follows_in_sight_and_the_text_holds_still(far, open_page, open_on_phone, device):
    page = (open_on_phone if device == "touch" else open_page)(far)
    reader, chart, number = Reader(page, device), page.locator(".chart-stage"), page.locator("[data-drag]")
    number.evaluate("number => number.scrollIntoView({block: 'center'})")
    before = number.bounding_box(), page.evaluate("document.body.offsetHeight")
    reader.press(page.get_by_role("button", name="steep"))
    expect(chart).to_be_in_viewport(ratio=1)
    expect(chart.locator("> *")).to_have_count(1)
    line = chart.locator(".mark-line path")
    drawn = line.get_attribute("d")
    assert axe_violations(page) == []

    assert (number.bounding_box(), page.evaluate("document.body.offsetHeight")) == before
    reader.press(page.get_by_role("button", name="more"))
    expect(page.get_by_role("cell", name="9")).to_be_in_viewport()
    expect(chart).not_to_be_in_viewport()

    if device == "keyboard":
        number.press("ArrowLeft")
    else:
        reader.drag(number, (0.5, 0.5), (-0.5, 0.5), (-2, 0.5))
    assert get(page, "slope") < 9
    expect(chart).to_be_in_viewport(ratio=1)
    expect(line).not_to_have_attribute("d", drawn)


def test_it_goes_back_when_closed_or_left_behind(far, open_page):
    page = open_page(far)
    chart = page.locator(".chart-stage")
    for leave in [
        lambda: page.mouse.wheel(0, 200),
        page.get_by_text("A paragraph.").nth(40).click,
        page.locator(".afloat").get_by_label("Close").click,
    ]:
        page.get_by_role("button", name="steep").click()
        expect(chart).to_be_in_viewport(ratio=1)
        leave()
        expect(chart).not_to_be_in_viewport()

    number = page.locator("[data-drag]")
    number.press("ArrowLeft")
    expect(chart).to_be_in_viewport(ratio=1)
    for key in ("Escape", "ArrowLeft"):
        number.press(key)
        expect(chart).not_to_be_in_viewport()

import pytest

from support.projects import build_site

CHAPTER = r"""
    # Maths

    ```scenario
    n = slider(1, 40, step=1, value=1, label=r"Count $\theta_1 = n$")
    p = 0.7 ** n
    ```

    Text<span id="baseline" style="display:inline-block"></span> $x \hspace{1px}$ and $\hat p$, $\boxed{a}$.

    $$\frac{P(\text{count} \mid \text{fair})}{P(\text{count} \mid \text{bias})} = \frac{\val{p:.4g}}{2} = \val{p:.4g}$$

    $$\begin{aligned} a + b + c + d + e &= \val{p:.4g} + \val{p:.4g} \\ &= z \end{aligned} \label{b}$$
"""


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    return build_site(tmp_path_factory.mktemp("maths"), {"content/index.md": CHAPTER}) / "index.html"


def test_inline_maths_stands_on_the_line(tab, page):
    tab.open(page, width=360, height=740)
    offset = """() => {
        const bottom = (selector) => document.querySelector(selector).getBoundingClientRect().bottom;
        return bottom("#baseline") - bottom("#baseline + math mspace");
    }"""
    assert abs(tab.evaluate(offset)) <= 1


def test_an_accent_is_no_higher_than_a_capital_would_carry_it(tab, page):
    tab.open(page)
    height = """() => {
        const accent = document.querySelector("mover > mo");
        const baseline = document.querySelector("#baseline").getBoundingClientRect().bottom;
        const above = baseline - accent.getBoundingClientRect().top;
        return above / parseFloat(getComputedStyle(accent.closest("math")).fontSize);
    }"""
    assert tab.evaluate(height) < 0.9


def test_a_box_that_the_browser_draws_is_not_drawn_again(tab, page):
    tab.open(page)
    assert tab.evaluate("() => getComputedStyle(document.querySelector('menclose')).borderTopWidth") == "0px"


def test_maths_in_a_label_has_no_background(tab, page):
    tab.open(page, width=360, height=740)
    background = """async () => {
        await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
        return getComputedStyle(document.querySelector(".control math")).backgroundImage;
    }"""
    assert tab.evaluate(background) == "none"


def test_no_value_is_cut_off(tab, page):
    tab.open(page, width=360, height=740)
    values = """async () => {
        await explorable.set({n: 30});
        for (const _ of [1, 2, 3]) await new Promise(requestAnimationFrame);
        return [...document.querySelectorAll("mn.live")].map((value) => {
            const [own, room] = [value, value.closest(".equation")].map((each) => each.getBoundingClientRect());
            return [value.textContent.replace(/\\s/g, " "), own.left >= room.left && own.right <= room.right];
        });
    }"""
    assert tab.evaluate(values) == [["2.254 × 10⁻⁵", True]] * 4

import numpy as np
import pytest

from support.figures import Seen, beside_vega, chapter, move
from support.projects import build_site

BLOCKS = [
    """
    import matplotlib.pyplot as plt
    a, n, on = slider(0.5, 3, step=0.01, value=1.5), slider(1, 8, value=2), toggle(False)
    x = np.linspace(0, 6, 25)
    if on:
        plt.plot(x, np.cos(x), label="cosine")
    plt.plot(x, np.sin(a * x), label="sine")
    for i in range(n):
        plt.scatter(i / 2, a / 4, color="k")
    plt.axis([0, 6, -1, 1])
    plt.title(f"$\\\\omega = {a:.2f}$")
    plt.legend()
    plt.show()
    """,
    """
    plt.hist(np.arange(10) * a, bins=[0, 5, 10, 30])
    plt.ylim(0, 10)
    plt.show()
    """,
    """
    plt.subplot(polar=True).bar(x[::8], x[::8] + on)
    plt.show()
    """,
]


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    return build_site(tmp_path_factory.mktemp("project"), {"content/a.md": chapter(*BLOCKS)}) / "a.html"


def test_artists_follow_the_controls_and_their_branches(address, open_page):
    page, x = open_page(address), np.linspace(0, 6, 25)
    seen = Seen(page)
    assert "cosine" not in seen.texts() and len(seen.places("symbol")) >= 2
    move(page, a=2.2, n=5, on=True)
    cosine, sine = (path for path in seen.paths() if len(path))
    seen.assert_draws(cosine, x, np.cos(x))
    seen.assert_draws(sine, x, np.sin(2.2 * x))
    seen.assert_draws(seen.places("symbol")[2:7], np.arange(5) / 2, np.full(5, 0.55))
    assert {"cosine", "sine", "ω = 2.20"} <= set(seen.texts())
    assert seen.attributes(".mark-line.role-mark path", "stroke") == ["var(--blue)", "var(--orange)"]


def test_a_histogram_is_counted_in_the_page(address, open_page):
    page = open_page(address)
    seen = Seen(page, 2)
    move(page, a=2.6)
    counts = np.histogram(np.arange(10) * 2.6, [0, 5, 10, 30])[0]
    np.testing.assert_allclose(seen.boxes()[:, 1], seen.pixels("y", counts), atol=0.5)


def test_stored_frames_change_with_their_control(address, open_page):
    page = open_page(address)
    seen = Seen(page, 3)
    read = "(picture) => picture.querySelector('image').href.baseVal"
    before = seen.picture.evaluate(read)
    move(page, on=True)
    assert before.startswith("data:image/png") and seen.picture.evaluate(read) not in ("", before)


def test_the_marks_move_without_vega_as_vega_draws_them(address, open_page):
    assert [(each["plain"], each["faults"]) for each in beside_vega(open_page(address), 2)] == [(True, [])] * 3

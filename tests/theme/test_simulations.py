"""Loops in the real page: slow ones, endless ones and Play."""

import pytest

from support.projects import build_site

CHAPTER = """
# Saving up

```scenario
saving = slider(1, 10, value=5)
effort = slider(0, 300_000, value=0)
cost = slider(-1, 0.5, step=0.00001, value=0)
frame = slider(0, 59, value=0, play=60)

total, months = 0, [0]
while total < 100:
    total += abs(saving - cost * 4)
    months.append(total)

count = 0.0
if saving == 3:
    for _ in range(effort):
        count += 0.5 + cost
plot.lines(np.arange(len(months)), {"saved": months})
```

Twice {{ saving }} is {{ 2 * saving }}. It takes {{ len(months) - 1 }} months, and we count to {{ count:.1f }}.

```scenario
table({"month": np.arange(len(months))[:2]})
```
"""

# Records every state of the sentence that could have been painted.
WATCH = """() => {
  window.read = () => [...document.querySelectorAll("main p .live")].map((value) => value.textContent);
  let now = 0;
  Date.now = () => (now += 100); // so every loop is slow, on any machine
  window.seen = [];
  const options = {subtree: true, childList: true, characterData: true};
  new MutationObserver(() => seen.push(read())).observe(document.querySelector("main p:has(.live)"), options);
}"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return build_site(tmp_path_factory.mktemp("simulations"), {"content/a.md": CHAPTER})


@pytest.fixture
def page(site, open_page):
    page = open_page(site / "a.html")
    page.evaluate(WATCH)
    return page


def test_an_endless_loop_says_so_in_its_place_and_recovers(page):
    page.evaluate("explorable.set({saving: 1, cost: 0.25})")
    assert page.evaluate("read()") == ["1", "2", "does not end", "0.0"]
    assert page.locator(".chart-failure").inner_text() == "At these settings the simulation does not end."
    assert page.locator(".live-table tbody").inner_text().strip() == "does not end"

    page.evaluate("explorable.set({saving: 10, cost: 0})")
    assert page.evaluate("read()") == ["10", "20", "10", "0.0"]
    assert page.locator(".chart-failure").is_hidden()
    assert page.locator(".live-table tbody tr").all_inner_texts() == ["0", "1"]


def test_a_slow_move_moves_the_slider_first_and_then_all_results_together(page):
    meanwhile = page.evaluate("""async () => {
      const curve = () => document.querySelector(".mark-line path").getAttribute("d");
      const before = curve();
      const moved = explorable.set({saving: 3, effort: 3e5});
      await new Promise((resolve) => setTimeout(resolve));
      const slider = document.querySelector('[data-control="saving"] [type="range"]').value;
      const found = [slider, read(), curve() === before, document.body.classList.contains("working")];
      await moved;
      return [...found, curve() === before];
    }""")
    assert meanwhile == ["2", ["5", "10", "20", "0.0"], True, True, False]
    assert page.evaluate("seen") == [["3", "6", "34", "150000.0"]]
    assert page.locator("body.working").count() == 0


def test_a_move_abandons_a_slow_one(page):
    page.evaluate("""async () => {
      const slow = explorable.set({saving: 3, effort: 3e5});
      await new Promise((resolve) => setTimeout(resolve));
      await Promise.all([slow, explorable.set({saving: 4})]);
    }""")
    assert page.evaluate("read()") == ["4", "8", "25", "0.0"]
    assert all(state[1] != "6" for state in page.evaluate("seen"))


def test_play_moves_in_every_frame(page):
    """With a clock that each frame advances by a sixtieth of a second, however busy the machine is."""
    positions = page.evaluate("""async () => {
      let [now, waiting] = [0, []];
      performance.now = () => now;
      window.requestAnimationFrame = (call) => waiting.push(call);
      document.querySelector(".player .play").click();
      const positions = [];
      for (let frame = 0; frame < 20; frame++) {
        await new Promise((resolve) => setTimeout(resolve));
        positions.push(explorable.get("frame"));
        now += 1000 / 60 + (frame % 2 ? 1 : -1);
        for (const call of waiting.splice(0)) call(now);
      }
      return positions;
    }""")
    assert positions == list(range(20))

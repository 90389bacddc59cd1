"""The page after long, hard use."""

from playwright.sync_api import expect

from support.readers import expect_sentence, get, set_controls

# Each round is two moves: one as the reader makes it, and one by script.
MOVES = """async count => {
    const slider = document.querySelector("[data-control=tails] [type=range]");
    for (let round = 1; round <= count; round++) {
        slider.value = round % 21;
        slider.dispatchEvent(new Event("input"));
        const done = explorable.set({alpha: 0.5 + (round % 20) / 2});
        if (round % 100 === 0) await done;
    }
}"""


def footprint(page):
    session = page.context.new_cdp_session(page)
    session.send("HeapProfiler.collectGarbage")
    return {"heap": session.send("Runtime.getHeapUsage")["usedSize"], **session.send("Memory.getDOMCounters")}


def assert_flat(before, after):
    assert after["heap"] < before["heap"] + 1_500_000
    assert after["nodes"] < before["nodes"] + 200
    assert after["jsEventListeners"] < before["jsEventListeners"] + 20


def test_ten_thousand_rapid_moves_end_on_the_last_state(book, open_page):
    page = open_page(book / "coin.html", viewport={"width": 1280, "height": 1400})
    page.evaluate(MOVES, 500)
    before = footprint(page)
    page.evaluate(MOVES, 5_000)
    assert_flat(before, footprint(page))

    alpha, tails = 0.5, 5_000 % 21
    expect_sentence(page, f"After 7 heads the mean is {(alpha + 7) / (alpha + 7 + 2 + tails):.3f}")
    page.wait_for_function(f"location.search === '?alpha={alpha}&tails={tails}'")

    posterior = page.locator("#figure-1 .mark-line path:visible").last.get_attribute("d")
    heights = [-float(point.split(",")[1]) for point in posterior[1:].split("L")]
    mode = (alpha + 7 - 1) / (alpha + 7 + 2 + tails - 2)
    assert heights.index(max(heights)) == round(100 * mode)


def test_ten_minutes_of_play(book, open_page):
    page = open_page(book / "coin.html", viewport={"width": 1280, "height": 1400})
    page.clock.install(time=0)
    page.clock.pause_at(100_000)
    set_controls(page, heads=0)
    page.get_by_role("button", name="Loop").click()
    page.get_by_role("button", name="Play").click()
    page.clock.run_for(60_000)
    before = footprint(page)
    page.clock.run_for(540_100)
    assert_flat(before, footprint(page))

    page.get_by_role("button", name="Pause").click()
    heads = 1_200 % 21
    assert get(page, "heads") == heads
    expect(page.locator("#figure-1 figcaption")).to_contain_text(f"Belief after {heads + 3} flips.")

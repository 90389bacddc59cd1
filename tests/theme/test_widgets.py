import numpy as np
import pytest
from playwright.sync_api import expect

from support.projects import build_site
from support.readers import expect_sentence, get, set_controls


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def stop_clock(page):
    page.clock.install(time=0)
    page.clock.pause_at(100_000)


def test_play_pause_step_and_loop(reader):
    reader = reader("widgets.html")
    page = reader.page
    stop_clock(page)
    reader.press(button(page, "Play"))
    page.clock.run_for(2_050)
    reader.press(button(page, "Pause"))
    page.clock.run_for(1_000)
    expect_sentence(page, "Distance 400.")

    reader.press(button(page, "Step forward"))
    expect_sentence(page, "Distance 441.")
    reader.press(button(page, "Step back"))
    expect_sentence(page, "Distance 400.")

    reader.press(button(page, "Play"))
    page.clock.run_for(10_000)
    expect_sentence(page, "Distance 2500.")

    reader.press(button(page, "Loop"))
    reader.press(button(page, "Play"))
    page.clock.run_for(6_050)
    expect_sentence(page, f"Distance {(60 % 51) ** 2}.")


def test_moving_a_playing_slider_takes_it_over(book, open_page):
    page = open_page(book / "widgets.html")
    stop_clock(page)
    button(page, "Play").click()
    page.clock.run_for(500)
    set_controls(page, time=30)
    page.clock.run_for(1_000)
    assert get(page, "time") == 30
    expect(button(page, "Play")).to_be_visible()


def test_a_slider_has_one_player_and_play_spares_a_box_being_typed_in(tmp_path, open_page):
    block = "```scenario\n{}\n```\n\n"
    chapter = block.format("time = slider(0, 500, step=1, play=10)\ntime") + block.format("time") + "At {{ time }}."
    page = open_page(build_site(tmp_path, {"content/index.md": chapter}) / "index.html")
    stop_clock(page)
    button(page, "Loop").first.click()
    expect(button(page, "Loop").last).to_have_attribute("aria-pressed", "true")
    button(page, "Play").first.click()
    page.clock.run_for(550)
    button(page, "Pause").last.click()
    page.clock.run_for(500)
    assert get(page, "time") == 5

    button(page, "Play").last.click()
    page.locator(".typed").first.focus()
    for key in ("3", "2", "1", "Enter"):
        page.clock.run_for(300)
        page.keyboard.press(key)
    page.clock.run_for(500)
    assert get(page, "time") == 321
    expect(button(page, "Play")).to_have_count(2)


@pytest.mark.parametrize("width", [360, 1280])
def test_buttons_stay_under_the_pointer(course_site, open_page, width):
    page = open_page(course_site / "piece-by-piece.html", viewport={"width": width, "height": 740})

    def click_in_one_place(target, times):
        target.evaluate("button => button.scrollIntoView({block: 'center'})")
        box = target.bounding_box()
        for _ in range(times):
            page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
            page.evaluate("new Promise(requestAnimationFrame)")

    click_in_one_place(button(page, "Add H").last, 14)
    assert get(page, "tosses") == [1, 1, 1, 0] + [1] * 14
    page.goto((course_site / "one-page.html").as_uri())
    click_in_one_place(button(page, "Next step"), 3)
    expect(page.locator(".stepper")).to_contain_text("Step 4 of 4")


def test_draw_again_goes_round_the_seeds(reader):
    reader = reader("widgets.html")
    for seed in (1, 2, 0):
        reader.press(button(reader.page, "Draw again"))
        expect_sentence(reader.page, f"Drawn {np.random.default_rng(seed).normal():.4f}.")
        expect(reader.page.locator(".seeds output")).to_have_text(f"Draw {seed + 1} of 3")


def test_outcomes_turn_over_and_stay_within_their_bounds(reader):
    reader = reader("widgets.html")
    page = reader.page
    for name, flips in [
        ("Number 2: H", "HTHT"),
        ("Add H", "HTHTH"),
        ("Number 5: H", "HTHTT"),
        ("Remove the last", "HTHT"),
        ("Remove the last", "HTH"),
        ("Add T", "HTHT"),
    ]:
        reader.press(button(page, name))
        expect(page.locator(".outcome")).to_have_text(list(flips))
        expect_sentence(page, f"Likelihood {0.7 ** flips.count('H') * 0.3 ** flips.count('T'):.5f} of {len(flips)}.")

    for coins, name in [([1, 1, 1], "Remove the last"), ([0] * 5, "Add H")]:
        set_controls(page, coins=coins)
        expect(button(page, name)).to_be_disabled()
        button(page, name).dispatch_event("click")
        assert get(page, "coins") == coins


def test_drawing_a_curve(reader):
    reader = reader("widgets.html")
    page = reader.page
    x = np.linspace(0, 10, 11)
    if reader.device == "keyboard":
        for key in ["Home", "PageDown", "PageDown", "ArrowRight", "ArrowUp", "End", "PageUp", "PageUp", "PageUp"]:
            page.get_by_role("slider", name="Shape").press(key)
        expected = [0, 0.55, *[0.5] * 8, 1]
    else:
        reader.drag(page.locator(".pad svg"), (0, 1), (0.5, 0.5), (1, 0))
        expected = x / 10
    page.wait_for_function("explorable.get('shape')[10] > 0.9")
    shape = np.array(get(page, "shape"))
    assert shape == pytest.approx(expected, abs=0.015)
    expect_sentence(page, f"Centre {np.average(x, weights=shape):.4f}.")


def test_guess_a_number_then_reveal(reader):
    reader = reader("widgets.html")
    guess = reader.page.locator(".guess").first
    truth = 0.009 / (0.009 + 0.99 * 0.09)
    if reader.device == "keyboard":
        guess.get_by_role("slider").press("End")
    else:
        reader.drag(guess.get_by_role("slider"), (0.5, 0.5), (0.8, 0.5), (1, 0.5))
    expect(guess.locator(".answer")).to_be_hidden()
    reader.press(guess.locator("summary"))
    expect(guess.locator(".answer")).to_be_visible()
    expect(guess.locator("dd")).to_have_text(["100%", f"{truth:.0%}"])
    expect(guess).to_contain_text(f"You were off by {1 - truth:.1%}.")


def test_guess_a_choice(book, open_page):
    guess = open_page(book / "widgets.html").locator(".guess").last
    guess.get_by_text("Reveal the answer").click()
    expect(guess.locator("dd")).to_have_text(["stay", "switch"])


def test_steps_build_up(reader):
    reader = reader("widgets.html")
    shown = reader.page.locator(".steps li:visible")
    expect(shown).to_have_count(1)
    for name, count in [("Next step", 2), ("Next step", 3), ("Start again", 1), ("Show all", 3)]:
        reader.press(button(reader.page, name))
        expect(shown).to_have_count(count)
        expect(reader.page.locator(".stepper")).to_contain_text(f"Step {count} of 3")


def test_a_table_follows_in_cells_and_rows(reader):
    reader = reader("widgets.html")
    page = reader.page

    def expect_powers(base, rows):
        cells = [cell for n in range(rows) for cell in (str(n), f"{base**n:,}", f"{1 / base**n:.1%}")]
        expect(page.locator(".live-table td")).to_have_count(len(cells))
        assert [text.replace(",", "") for text in page.locator(".live-table td").all_inner_texts()] == [
            cell.replace(",", "") for cell in cells
        ]

    expect_powers(2, 3)
    set_controls(page, rows=0, base=3)
    expect_powers(3, 0)
    slider = page.get_by_role("slider", name="Rows")
    if reader.device == "keyboard":
        slider.press("End")
    else:
        reader.drag(slider, (0.02, 0.5), (0.5, 0.5), (1, 0.5))
    expect_powers(3, 6)

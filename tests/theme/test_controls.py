import pytest
from playwright.sync_api import expect

from support.readers import Reader, expect_sentence, get, set_controls


@pytest.fixture
def page(book, open_page):
    return open_page(book / "controls.html")


def test_a_slider_moves_its_sentence(reader):
    reader = reader("controls.html")
    slider = reader.page.get_by_role("slider", name="Amount")
    if reader.device == "keyboard":
        slider.press("End")
    else:
        reader.drag(slider, (0.3, 0.5), (0.6, 0.5), (1, 0.5))
    expect_sentence(reader.page, f"Interest is {100_000 * 0.05:,.0f},")
    expect(slider).to_have_attribute("aria-valuetext", "100,000")
    expect(reader.page.get_by_label("Amount: value")).to_have_value("100,000")


def test_log_and_listed_sliders_announce_values(page):
    page.get_by_role("slider", name="Prevalence").press("Home")
    expect_sentence(page, "One in 10,000.")
    listed = page.locator("[data-control=width] [type=range]")
    listed.press("ArrowRight")
    expect_sentence(page, "The square is 25.")
    expect(listed).to_have_attribute("aria-valuetext", "5")


def test_a_typed_value_goes_to_the_nearest_position(page):
    for name, typed, value, shown in [
        ("amount", "45,000", 45_000, "45,000"),
        ("amount", "12 400", 12_000, "12,000"),
        ("amount", "1e9", 100_000, "100,000"),
        ("amount", "lots", 100_000, "100,000"),
        ("amount", "", 100_000, "100,000"),
        ("rate", "7", 0.07, "7.0%"),
        ("rate", "12,5 %", 0.125, "12.5%"),
        ("rate", "−3", 0, "0.0%"),
        ("share", "0,250", 0.25, "0.25"),
        ("share", "35%", 0.35, "0.35"),
    ]:
        field = page.locator(f"[data-control={name}] .typed").first
        field.fill(typed)
        field.press("Enter")
        assert (get(page, name), field.input_value()) == (value, shown), typed


@pytest.mark.parametrize(
    ("name", "typed", "value", "note"),
    [
        ("amount", "$40,000", 40_000, ""),
        ("amount", "40 000 €", 40_000, ""),
        ("rate", "1/8", 0.125, ""),
        ("rate", "7", 0.07, ""),
        ("rate", "7.2", 0.07, "Changed to 7.0%, the nearest that this slider has to 7.2."),
        ("rate", "5.1", 0.05, "Changed to 5.0%, the nearest that this slider has to 5.1."),
        ("amount", "400000", 100_000, "Changed to 100,000, since 400000 is outside this slider’s range."),
        ("width", "-3", 1, "Changed to 1, since -3 is outside this slider’s range."),
        ("amount", "<b>lots", 30_000, "“<b>lots” was not understood, so this stays at 30,000."),
        ("amount", "1/0", 30_000, "“1/0” was not understood, so this stays at 30,000."),
    ],
)
def test_the_box_says_when_it_did_not_take_what_was_typed(page, name, typed, value, note):
    control = page.locator(f"[data-control={name}]").first
    control.locator(".typed").fill(typed)
    page.keyboard.press("Enter")
    assert (get(page, name), control.get_by_role("status").text_content()) == (value, note)
    control.get_by_role("slider").press("ArrowLeft" if value > 1 else "ArrowRight")
    expect(control.get_by_role("status")).to_have_text("")


def test_a_scroll_that_starts_on_a_number_leaves_it_alone(book, open_on_phone):
    page = open_on_phone(book / "controls.html")
    number = page.locator("[data-drag]")
    Reader(page, "touch").drag(number, (0.5, 0.5), (0.6, 1), (0.7, 2), (0.9, 5), (1.2, 9))
    assert get(page, "rate") == 0.05
    top = number.bounding_box()["y"]
    assert top > 740 / 2 + 50, "the page has scrolled"


def test_choice_toggle_and_reset(reader):
    reader = reader("controls.html")
    page = reader.page
    reader.press(page.get_by_role("radio", name="a=b & c").first)
    reader.press(page.get_by_role("checkbox", name="Double"))
    page.get_by_label("Month").select_option("12")
    set_controls(page, share=0.5)
    expect_sentence(page, "Plan a=b & c for 360 days.")
    expect_sentence(page, "Interest is 3,000,")

    reader.press(page.get_by_role("button", name="Reset").first)
    expect_sentence(page, "Plan yearly for 90 days.")
    expect_sentence(page, "Interest is 1,500,")
    expect(page.get_by_role("checkbox", name="Double")).not_to_be_checked()
    assert get(page, "share") == 0.5, "another panel's control keeps its value"


def test_a_control_shown_twice_stays_in_step_with_no_repeated_id(page):
    page.get_by_role("radio", name="a=b & c").last.check()
    expect(page.get_by_role("radio", name="a=b & c").first).to_be_checked()
    page.get_by_label("Rate: value").last.fill("10")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Rate: value").first).to_have_value("10.0%")
    ids = page.eval_on_selector_all("[id]", "all => all.map(element => element.id)")
    assert len(ids) == len(set(ids))


def test_markup_in_labels_and_options_stays_text(page):
    expect(page.locator("[data-control=width] label")).to_have_text('</script><b>"Width" & more')
    page.get_by_role("radio", name="</script><b>&'").first.check()
    expect_sentence(page, "Plan </script><b>&' for")
    assert page.locator("main b, header small").count() == 0


def test_dragging_a_number(reader):
    reader = reader("controls.html")
    number = reader.page.locator("[data-drag]")
    if reader.device == "keyboard":
        for _ in range(10):
            number.press("ArrowRight")
    else:
        ten_steps = 75 / number.bounding_box()["width"]
        reader.drag(number, (0.5, 0.5), (0.5 + ten_steps / 2, 0.5), (0.5 + ten_steps, 0.5))
    expect(number).to_have_text("10.0%")
    expect(number).to_have_attribute("aria-valuetext", "10.0%")
    expect_sentence(reader.page, "Interest is 3,000,")


def test_a_link_sets_several_controls(reader):
    reader = reader("controls.html")
    reader.press(reader.page.get_by_role("button", name="a large loan"))
    expect_sentence(reader.page, "Interest is 10,000,")


def test_digits_are_pythons_before_and_after_the_script(book, open_page, page):
    def digits(share):
        ratio = "1.0" if share else "undefined"
        return f"Digits {share + 0.005:.2f} {-share / 1200:.2f} {share * 1e-42:.3g} {ratio}."

    assert digits(0.12) in page.inner_text("main")
    for step in range(101):
        set_controls(page, share=step / 100)
        assert digits(step / 100) in page.inner_text("main")


def test_a_live_number_does_not_move_the_words_after_it(page):
    number = page.locator("p", has_text="Interest is").locator(".live")
    widths = set()
    for amount, rate in [(1_000, 0), (30_000, 0.05), (100_000, 0.2)]:
        set_controls(page, amount=amount, rate=rate)
        widths.add(number.bounding_box()["width"])
    assert len(widths) == 1


def test_the_public_interface(page):
    page.evaluate("window.seen = []; addEventListener('explorable:change', event => seen.push(event.detail))")
    set_controls(page, amount=2_000, double=True)
    set_controls(page, amount=2_000)
    assert page.evaluate("seen") == [{"amount": 2_000, "double": True}, {"amount": 2_000}]
    assert get(page, "interest") == pytest.approx(200)

    for wrong in ({"amount": 5_000, "amuont": 1}, {"amount": 5_000, "plan": "never"}):
        assert "control" in page.evaluate("values => explorable.set(values).catch(error => error.message)", wrong)
    assert get(page, "amount") == 2_000

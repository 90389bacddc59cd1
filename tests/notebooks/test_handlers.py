"""Handlers that count, move other widgets or take too long; and boxes to type in."""

from textwrap import dedent

import pytest

from support.models import chapter, outcome_of
from support.notebooks import reader_of

BUTTONS = """
    def button(name, action):
        made = Button(description=name)
        made.on_click(lambda _: action())
        return made
"""


def test_presses_that_add_up_are_a_slider():
    page = reader_of(
        BUTTONS,
        """
        xs, out = [1.0], Output()
        @out.capture(clear_output=True)
        def tell(): print(len(xs) - 1, xs[-1])
        def step(): xs.append((xs[-1] + 2 / xs[-1]) / 2); tell()
        def back(): del xs[max(len(xs) - 1, 1):]; tell()
        def reset(): del xs[1:]; tell()
        tell()
        display(HBox([button("Back", back), button("Step", step), button("Reset", reset)]), out)
        """,
    )
    assert page.sees() == [["step"], "0 1.0"]
    assert page.reads(step=2) == [f"2 {(1.5 + 2 / 1.5) / 2}"] and not page.warnings


def test_presses_follow_the_sliders_and_state_in_a_closure_or_an_array():
    page = reader_of(
        BUTTONS,
        """
        def app():
            u, rate, label = np.ones(2), IntSlider(2, 1, 3, description="rate"), Label("start")
            def grow():
                u[:] *= rate.value
                label.value = f"{u.sum():g}"
            def shift():
                u[:] += 1
                label.value = f"{u.sum():g}"
            return VBox([rate, button("Grow", grow), button("Shift", shift), label])
        app()
        """,
    )
    assert page.reads() == ["start"]
    assert page.reads(rate=3, grow=4, shift=2) == [str(2 * (3**4 + 2))] and not page.warnings


def test_a_button_that_is_disabled_is_pressed_no_more():
    page = reader_of("""
        count, more, label = 0, Button(description="More"), Label("0")
        @more.on_click
        def _(_):
            global count
            count += 1
            label.value, more.disabled = str(count), count == 3
        VBox([more, label])
    """)
    assert [page.reads(more=n) for n in (2, 3, 9)] == [["2"], ["3"], ["3"]]


def test_a_button_that_flips_is_a_toggle():
    page = reader_of(
        BUTTONS,
        """
        answer = Label("42", layout={"display": "none"})
        def flip(): answer.layout.display = "block" if answer.layout.display == "none" else "none"
        VBox([button("Answer", flip), answer])
        """,
    )
    assert (page.reads(), page.reads(answer=True), page.warnings) == ([], ["42"], [])


def test_buttons_that_only_step_a_slider_give_way_to_it():
    page = reader_of(
        BUTTONS,
        """
        i = IntSlider(0)
        def move(by): i.value += by
        display(button("Back", lambda: move(-1)), button("Next", lambda: move(1)))
        interact(lambda i: i * i, i=i);
        """,
    )
    assert page.sees(i=9) == [["i"], "81"] and not page.warnings


def test_a_count_that_nothing_shows_is_no_history():
    page = reader_of("""
        calls, a, out = [], IntSlider(), Output()
        @out.capture(clear_output=True)
        def tell(change):
            calls.append(change.new)
            print(-change.new)
        a.observe(tell, "value")
        display(a, out)
    """)
    assert page.sees(a=3) == [["a"], "-3"] and not page.warnings


def test_a_slider_that_another_sets_shows_its_value():
    page = reader_of(
        """
        play, t = Play(), FloatSlider(max=1, step=0.01, description="t")
        play.observe(lambda change: setattr(t, "value", change.new / 100), "value")
        display(play)
        interact(lambda t: print(f"{t * t:.2f}"), t=t);
        """,
        """
        c, f = FloatSlider(step=1), FloatSlider(32, max=200, description="F")
        c.observe(lambda change: setattr(f, "value", change.new * 1.8 + 32), "value")
        f.observe(lambda change: setattr(c, "value", (change.new - 32) / 1.8), "value")
        VBox([c, f])
        """,
    )
    assert page.sees(play=50, c=20.0) == [["play"], "t: 0.5", "0.25", ["c"], "F: 68"]
    assert page.reads(c=100.0)[-1] == "F: 200" and not page.warnings


@pytest.mark.parametrize("limit", ["k.max = n.value", "if k.value > n.value: k.value = n.value"])
def test_a_slider_can_limit_another(limit):
    page = reader_of(f"""
        n, k = IntSlider(10, 1, 50), IntSlider(2, 0, {10 if "max" in limit else 50})
        def keep(_):
            {limit}
        n.observe(keep, "value")
        interact(lambda n, k: print(n - k), n=n, k=k);
    """)
    assert page.sees(n=40, k=30) == [["n", "k"], "10"]
    assert page.reads(n=5, k=30) == ["0", "k → 5"] and not page.warnings


def test_traitlets_links_and_the_old_form_of_observe():
    page = reader_of("""
        import traitlets
        a, b, label = IntSlider(), BoundedIntText(), Label()
        traitlets.link((a, "value"), (b, "value"))
        a.on_trait_change(lambda name, new: setattr(label, "value", f"{name} {new}"), "value")
        display(a, b, label, traitlets.Int.__name__)
    """)
    assert page.reads(a=7) == ["value 7", "'Int'"] and not page.warnings


def test_any_text_and_any_number_can_be_typed():
    page = reader_of(
        "interact(lambda x: x, x='Hi');",
        """
        city, g, check, out = Text(), FloatText(), Button(), Output()
        @check.on_click
        @out.capture(clear_output=True)
        def mark(_):
            print("\\x1b[32mright" if city.value.strip().lower() == "paris" else f"not {city.value.upper()}")
            display(Markdown("**close**" if abs(g.value - 9.81) < 0.01 else "far"))
        display(city, g, check, out)
        """,
    )
    assert page.reads(x="it's \\", city=" PARIS ", g=9.805) == [repr("it's \\"), "right", "**close**"]
    assert page.reads(city="<b>Rome", g=1e6)[1:] == ["not <B>ROME", "far"] and not page.warnings


def test_a_text_that_holds_a_number_is_a_slider():
    assert reader_of("interact(lambda k: float(k) * 2, k='2.5');").reads(k=4.0) == ["8.0"]


def test_typed_text_is_never_typeset_and_the_other_widgets_still_work():
    page = reader_of("interact(lambda name, n: HTML(f'<b>{name}</b> {n}'), name='Ada', n=(1, 9));")
    assert page.reads(n=7) == ["name: Ada", "<b>Ada</b> 7", "<widget_fixed>"]
    assert "cannot typeset" in page.warnings[0]


SLOW = """
    import time, threading
    lock = threading.Lock()
    def slow(n):
        return time.sleep(0.1 + n / 1e9) or hex(n)
    def locked(n):
        with lock:
            return slow(n)
"""


@pytest.mark.parametrize("function", ["slow", "locked"])
def test_a_slow_function_loses_steps_to_the_time_limit(function):
    page = reader_of(SLOW, f"interact({function}, n=(0, 280));", widget_seconds=5)
    assert 2 <= len(page.controls["n"].values) < 50
    assert page.reads(n=280) == ["'0x118'", "<widget_coarser>"] and "the limit is 5 s" in page.warnings[0]


def test_a_handler_that_never_ends_is_reported():
    page = reader_of(BUTTONS, "def run():\n    while True: pass\nbutton('Start', run)", widget_seconds=1)
    assert page.reads() == ["<widget_fixed>"] and "never ends" in page.warnings[0]


def test_an_animation_does_not_sleep():
    cell = "import time\nfor k in range(3):\n    clear_output()\n    print(k)\n    time.sleep(3600)"
    assert reader_of(cell).reads() == ["2"]


def test_every_value_of_a_cell_is_shown_when_the_notebook_asks():
    page = reader_of(
        "from IPython.core.interactiveshell import InteractiveShell\nInteractiveShell.ast_node_interactivity = 'all'",
        "1 + 1\nx = 3\nprint('a')\nx",
    )
    assert page.reads() == ["2\na\n3"]


def test_later_cells_follow_a_widget_whose_value_they_read():
    page = reader_of(
        "n, kind = IntSlider(2), Dropdown(options={'twice': 2, 'thrice': 3})\ndisplay(n, kind)",
        "total = n.value * kind.value\nprint(kind.label)",
        "total + 1",
        "interact(lambda k=1: k * total + n.value);",
    )
    assert page.sees(n=5, kind="thrice", k=2) == [["n", "kind"], "thrice", "16", ["k"], "35"] and not page.warnings


@pytest.mark.parametrize(
    ("later", "warning"),
    [("[1, 2, 3][n.value]", "IndexError"), ("[each.value + 1 for each in [n]][0]", "nothing on the page")],
)
def test_a_widget_that_later_cells_cannot_follow_is_reported_and_marked(later, warning):
    page = reader_of("n = IntSlider(2, description='n')\nn", later)
    assert page.sees() == ["n: 2", "<widget_fixed>", "3"] and any(warning in each for each in page.warnings)


def test_a_widget_that_nothing_reads_moves_as_it_does_in_the_notebook():
    page = reader_of("IntSlider(4, description='n')")
    assert page.sees() == [["n"]] and not page.warnings


def test_a_box_of_the_authors_can_gather_its_childrens_values():
    page = reader_of("""
        class Row(HBox):
            def __init__(self):
                self.value = np.array([1.0, 2.0])
                super().__init__([FloatSlider(each, description=name) for name, each in zip("ab", self.value)])
                for child in self.children:
                    child.observe(self.gather, "value")
            def gather(self, _):
                self.value = np.array([child.value for child in self.children])
        row, nudge, run = Row(), FloatText(layout={"visibility": "hidden"}), Button()
        run.on_click(lambda _: setattr(nudge, "value", -1 if nudge.value > 0 else 1))
        display(row, run, interactive_output(lambda v, _: print(v.sum()), {"v": row, "_": nudge}))
    """)
    assert page.sees(a=5.0, b=7.0) == [["a", "b"], "12.0"] and not page.warnings


def test_presses_of_interact_manual_can_add_up():
    page = reader_of("""
        def step(rate, state):
            state["x"] *= rate
            print(state["x"])
        interact_manual(step, rate=[2, 3], state=fixed({"x": 1}));
    """)
    assert page.reads(rate=3, run_interact=4) == ["81"] and not page.warnings


def test_a_handler_can_clear_its_cell_and_display_its_widget_again():
    page = reader_of("""
        n = IntSlider(3)
        def tell(_):
            clear_output()
            display(n)
            print(n.value ** 2)
        n.observe(tell, "value")
        tell(None)
    """)
    assert page.sees(n=5) == [["n"], "25"] and not page.warnings


@pytest.mark.parametrize("generator", ["np.random", "np.random.default_rng(1)"])
def test_a_button_draws_again_though_a_slider_has_the_same_handler(generator):
    page = reader_of(f"""
        rng, n, again, label = {generator}, IntSlider(3, 1, 99), Button(description="Again"), Label()
        def draw(_): label.value = f"{{rng.normal(size=n.value).sum():.6f}}"
        again.on_click(draw)
        n.observe(draw, "value")
        display(n, again, label)
    """)
    assert len({page.reads(again=seed, n=9)[0] for seed in range(5)}) == 5 and not page.warnings


def test_a_scenarios_sliders_keep_their_steps_beside_a_button_that_counts():
    outcome = outcome_of(
        chapter(
            dedent("""
        from ipywidgets import Button, IntSlider, Label
        total, a, add, label = [0], IntSlider(1, 0, 999), Button(), Label()
        @add.on_click
        def _(_):
            total[0] += a.value
            label.value = str(total[0])
        display(add, label)
        interact(lambda a: a, a=a)
    """)
        )
    )
    assert len(outcome.controls["a"].values) == 1000
    assert any("keeps no history" in each.what for each in outcome.warnings)

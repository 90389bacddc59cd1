"""ipywidgets' controls as ours, and what their functions show."""

import enum
import sys

import ipywidgets
import numpy as np
import pytest

from explorable.errors import BuildError
from explorable.jupyter import ipywidgets as stand_in
from support.models import chapter, outcome_of
from support.notebooks import Reader, reader_of

Size = enum.Enum("Size", "small large")
SETTINGS = ("value", "min", "max", "step", "index", "label", "description")


def settings_of(widget):
    return type(widget).__name__, [repr(getattr(widget, name, None)) for name in SETTINGS]


@pytest.mark.parametrize(
    "given",
    [
        *(5, 0, -3, 2.5, 0.0, True, "text", np.float64(2), bool, Size),
        *((0, 10), (1, 100, 10), (0, 1.0), (0.1, 0.9, 0.1), (-0.25, 0.99, 0.05), (0, 3, 0.5), (-7, 4)),
        *(["a", "b"], [3, 1, 2], {"one": 1, "two": 2}, [("one", 1), ("two", 2)], range(3), np.arange(3.0)),
    ],
    ids=repr,
)
def test_abbreviations_give_the_widgets_that_ipywidgets_gives(given):
    for function in (lambda x: None, lambda x=2: None, lambda x=0.55: None, lambda x="b": None, lambda x=500: None):
        theirs, ours = (library.interactive(function, x=given).children[0] for library in (ipywidgets, stand_in))
        assert settings_of(ours) == settings_of(theirs)


@pytest.mark.parametrize(
    "call",
    [
        "IntSlider(7, 0, 5)",
        "FloatSlider(min=2)",
        "FloatLogSlider(min=1, max=3)",
        "IntRangeSlider(min=0, max=10)",
        "FloatRangeSlider(value=[-9, 1], min=-5, max=5)",
        "BoundedFloatText(3, max=2)",
        "Play(min=3)",
        "Dropdown(options=[1, 2], value=None)",
        "RadioButtons(options=['a', 'b'], index=1)",
        "SelectionSlider(options=[('a', 1), ('b', 2)], label='b')",
        "SelectionRangeSlider(options=[1, 2, 3], index=(0, 2))",
        "SelectMultiple(options=['a', 'b'], value=['b'])",
        "ToggleButton()",
    ],
)
def test_widgets_start_as_in_ipywidgets(call):
    assert settings_of(eval(call, vars(stand_in).copy())) == settings_of(eval(call, vars(ipywidgets).copy()))


def test_every_form_of_interact():
    page = reader_of(
        "@interact\ndef f(a=2): return a + 1",
        "@interact(b=(0, 4), k=fixed([7]))\ndef f(b, k): print(b * k[0])",
        "interact_manual(lambda c=1.0: c / 2);",
        "box = interactive(lambda d: print(-d) or 99, d=[1, 2])\nbox",
        "e = IntSlider(3)\nout = interactive_output(lambda x: print(x * x), {'x': e})",
        "display(HBox([e]), out)",
        "class Model:\n    def run(self, **given): print(given['g'])\ninteract(Model().run, g=True)",
        "import IPython.html.widgets as old\nold.interact.options(manual=True)(lambda h: (h, 'a'), h=3)",
    )
    seen = page.sees(a=5, b=4, c=3.0, d=2, x=9, g=False, h=0)
    assert seen[::2] == [[name] for name in "abcdxgh"]
    assert seen[1::2] == ["6", "28", "1.5", "-2", "81", "False", "(0, 'a')"]
    assert not page.warnings


def test_each_kind_of_control_gives_its_value():
    page = reader_of("""
        def f(log, span, menu, step, several, box, picked, number):
            print(f"{log:.3g}", span[0], span[1], menu(4.0), step, several, box, picked, number)
        interact(
            f,
            log=FloatLogSlider(10, min=0, max=2, step=1),
            span=IntRangeSlider((2, 5), max=6),
            menu=Dropdown(options={"root": np.sqrt, "twice": lambda x: 2 * x}),
            step=SelectionSlider(options=["low", "high"]),
            several=SelectMultiple(options=["a", "b"]),
            box=BoundedIntText(1, max=3),
            picked=ToggleButtons(options=[("one", 1), ("none", None)]),
            number=ToggleButton(True),
        );
    """)
    assert page.reads() == ["10 2 5 2.0 low () 1 1 True"]
    moved = {"log": 100.0, "span": 6, "menu": "twice", "step": 1, "several_2": True, "box": 3, "picked": "none"}
    assert page.reads(**moved, number=False) == ["100 5 6 8.0 high ('b',) 3 None False"]
    assert not page.warnings


def test_a_slider_keeps_a_start_between_its_steps_and_a_label_set_later():
    page = reader_of(
        "i = interact(lambda x: x, x=FloatSlider(0.37, min=0.01, max=1, step=0.25))",
        r"i.widget.children[0].description = r'\(\alpha\):'",
    )
    assert page.controls["x"].values == (0.01, 0.26, 0.37, 0.51, 0.76, 1.0)
    assert (page.controls["x"].label, page.controls["x"].text) == (r"$\alpha$", "0.37")


def test_a_widget_means_what_it_meant_when_its_cell_ran():
    page = reader_of(
        """
        k, data = 2, [1, 2]
        def helper(x): return k * x + data[0]
        def f(x=1):
            global last
            last = x
            print(helper(x))
        box = interactive(f)
        display(box)
        k = 3
        """,
        "data[0] = 100\ndef helper(x): return 0\nprint(last, box.kwargs)",
    )
    assert page.reads(x=3) == ["7", "1 {'x': 1}"]


def test_a_function_can_read_widgets_that_it_is_not_given():
    page = reader_of("n = IntSlider(2)\ndisplay(n)\ninteract(lambda m=1: m * n.value);")
    assert page.sees(n=7, m=3) == [["n", "m"], "21"]


def test_prints_follow_branches_and_loops():
    page = reader_of("""
        def report(n):
            if n % 2: print("odd")
        @interact(n=(0, 4), x=(1, 1000), y=(1, 1000))
        def f(n, x, y):
            report(n)
            total = 0
            for i in range(n):
                total += x * y
                print(i, total, sep=":", end=" ")
            if n > 2:
                display(Markdown("**many**"))
                return
            print("few")
    """)
    assert page.reads(n=1, x=2, y=3) == ["odd\n0:6 ", "few"]
    assert page.reads(n=4, x=2, y=5) == ["0:10 1:20 2:30 3:40 ", "**many**"]
    assert not page.warnings


def test_a_precomputed_call_keeps_its_prints():
    page = reader_of("""
        import fractions, sys
        def describe(n):
            print(fractions.Fraction(n, 4))
            sys.stdout.write("done")
        interact(describe, n=(0, 4));
    """)
    assert page.reads(n=2) == ["1/2\ndone"]


def test_a_method_that_shows_does_not_make_the_loops_of_other_methods_be_written_out():
    cell = """
        class Series:
            def __init__(self, x): self.x = x
            def term(self, k): return self.x ** k
            def total(self): return sum([self.term(k) for k in range(500)])
            def report(self): display(f"{self.total():.3f}")
        interact(lambda x: Series(x).report(), x=(0.0, 0.9));
    """
    page = reader_of(cell, graph_size=200)
    assert page.reads(x=0.5) == ["'2.000'"] and len(page.outcome.model) < 5000


def test_a_position_that_raises_shows_its_error_in_place():
    page = reader_of("@interact(n=(0, 3))\ndef f(n):\n    print('before')\n    print([5, 6][n])\n    assert n, 'zero'")
    assert page.reads() == ["before\n6"]
    assert page.reads(n=3) == ["IndexError: list index out of range"]
    assert page.reads(n=0) == ["AssertionError: zero"]


def test_randomness_with_no_seed_is_the_same_in_every_build():
    cell = """
        print(np.random.default_rng().random() != np.random.default_rng(None).random(), np.random.rand())
        np.random.seed()
        interact(lambda n=2: print(f"{np.random.normal(size=n + 2).sum():.6f} {np.random.default_rng().random():.6f}"));
    """
    first, second = reader_of(cell), reader_of(cell)
    assert first.reads(n=4) == second.reads(n=4)
    assert first.reads()[0].startswith("True") and first.reads(n=4) != first.reads(n=5)


def test_observers_and_a_lone_button_follow_the_controls():
    page = reader_of(
        """
        a, b, total, bar = IntSlider(1), IntSlider(2), FloatText(description="Sum"), IntProgress(max=10)
        def add(change):
            total.value = a.value + b.value
            bar.value = a.value
        for each in (a, b):
            each.observe(add, names="value")
        VBox([a, b, total, bar])
        """,
        """
        n, go = IntSlider(3), Button(description="Run")
        @go.on_click
        def run(_):
            with out:
                clear_output()
                print(n.value ** 2)
        """,
        "out = Output()\ndisplay(n, go, out)",
        """
        c, log = Checkbox(), Output()
        @log.capture(clear_output=True)
        def tell(change): print("on" if change["new"] else "off")
        c.observe(tell, "value")
        display(c, log)
        """,
    )
    panel, total, bar, *rest = page.sees(a=4, b=5, n=6, c=True)
    assert (panel, total.removesuffix(".0"), rest) == (["a", "b"], "Sum: 9", [["n"], "36", ["c"], "on"])
    assert 'value="4"' in bar and not page.warnings


def test_a_menu_can_rearrange_other_widgets():
    page = reader_of("""
        towns = {"France": ["Paris", "Lyon"], "Peru": ["Lima", "Cusco", "Puno"]}
        land, town, days = Dropdown(options=towns.keys()), Dropdown(options=towns["France"]), IntSlider(1)
        def choose(change):
            town.options = towns[land.value]
            days.layout.display = "none" if land.value == "Peru" else None
        land.observe(choose, "value")
        interact(lambda land, town, days: print(land, town, days), land=land, town=town, days=days);
    """)
    assert page.sees(town="Lyon", days=4) == [["land"], ["town", "days"], "France Lyon 4"]
    assert page.sees(land="Peru", town_2="Puno", days=4) == [["land"], ["town_2"], "Peru Puno 1"]
    assert not page.warnings


def test_interact_inside_interact():
    page = reader_of("@interact(top=[5, 50])\ndef outer(top):\n    interact(lambda x: top - x, x=(0, top))")
    assert page.sees(top=50, x_2=49) == [["top"], ["x_2"], "1"]


def test_several_buttons_are_a_choice():
    page = reader_of("""
        out, buttons = Output(), [Button(description=name) for name in ("Hint", "Answer")]
        def tell(button):
            with out:
                clear_output()
                print(button.description.lower())
        for button in buttons:
            button.on_click(tell)
        VBox([*buttons, out])
    """)
    (name,) = page.controls
    assert (page.reads(), page.reads(**{name: "Answer"})) == ([], ["answer"])


def test_a_button_can_draw_again_or_reveal_or_reset():
    page = reader_of(
        """
        def button(name, action):
            made, out = Button(description=name), Output()
            made.on_click(out.capture(clear_output=True)(lambda _: print(action())))
            display(made, out)
        button("Roll", lambda: np.random.randint(1000))
        """,
        "button('Answer', lambda: 42)",
        "a, back = IntSlider(1), Button()\nback.on_click(lambda _: setattr(a, 'value', 1))\n"
        "display(back)\ninteract(lambda a: -a, a=a);",
    )
    assert page.sees(roll=3, a=2) == [["roll"], str(np.random.RandomState(3).randint(1000)), ["choice"], ["a"], "-2"]
    assert page.reads(choice="Answer")[1] == "42" and not page.warnings


def test_play_and_links_share_one_control():
    page = reader_of("""
        play, t, copy = Play(max=9, interval=250), IntSlider(max=9, description="t"), Label()
        jslink((play, "value"), (t, "value"))
        dlink((t, "value"), (copy, "value"), lambda t: f"t = {t}")
        VBox([play, t, copy, interactive_output(lambda t: print(2 * t), {"t": t})])
    """)
    assert page.sees(t=4) == [["t"], "t = 4", "8"]
    assert page.controls["t"].play == 4


def test_tabs_show_one_child_at_a_time():
    page = reader_of("""
        second = VBox([Label("Rate:"), s := IntSlider(), interactive_output(lambda b: print(b), {"b": s})])
        tabs = Tab([interactive(lambda a=1: print(a)), second])
        tabs.set_title(1, "Second")
        tabs
    """)
    assert page.sees() == [["tabs"], ["a"], "1"]
    assert page.sees(tabs="Second", b=7) == [["tabs"], ["b"], "7"]
    assert page.controls["b"].label == "Rate"


@pytest.mark.parametrize(
    ("cell", "warning", "seen"),
    [
        (
            "seen, a = [], IntSlider(1)\ninteract(lambda a: seen.append(a) or print(len(seen)), a=a);",
            "builds on its earlier calls",
            [["a"], "1", "<widget_history>"],
        ),
        (
            "a, b, label = IntSlider(1), IntSlider(2), Label('none')\nfor each in (a, b):\n"
            "    each.observe(lambda change: setattr(label, 'value', str(change.new)), 'value')\nVBox([a, b, label])",
            "moved last",
            ["1", "<widget_fixed>", "2", "none"],
        ),
        ("interact(lambda a=1: nope);", "starts with an error", [["a"], "NameError: name 'nope' is not defined"]),
        (
            "interact(lambda name='Ada': print(name.title()));",
            "stays at its starting value",
            ["name: Ada", "Ada", "<widget_fixed>"],
        ),
        (
            "a, b = IntSlider(1), IntSlider(2)\na.observe(lambda c: setattr(b, 'step', c.new + 2), 'value')\n"
            "interact(lambda a, b: a + b, a=a, b=b);",
            "`step` is not followed",
            [["a", "b"], "3", "<widget_partly>"],
        ),
    ],
)
def test_what_is_not_followed_is_reported_and_marked(cell, warning, seen):
    page = reader_of(cell)
    assert any(warning in what for what in page.warnings)
    assert page.sees() == seen
    assert {each.block for each in page.outcome.warnings} == {1}


UNTRACEABLE = """
    import threading
    lock = threading.Lock()
    def f({0}):
        with lock:
            print(sum(map(ord, hex(sum([{0}])))))
    interact(f, {1});
"""


def test_a_function_that_cannot_be_traced_is_stored_then_thinned_then_fixed():
    def expected(n):
        return str(sum(map(ord, hex(n))))

    whole = reader_of(UNTRACEABLE.format("a", "a=(0, 30)"))
    assert whole.reads(a=27) == [expected(27)] and not whole.warnings
    thinned = reader_of(UNTRACEABLE.format("a, b", "a=(0, 100), b=(0, 100)"))
    assert thinned.reads(a=100, b=0) == [expected(100), "<widget_coarser>"]
    assert "fewer steps" in thinned.warnings[0]
    names = "abcdeghij"
    partly = reader_of(UNTRACEABLE.format(", ".join(names), ", ".join(f"{name}=(0, 98)" for name in names)))
    assert list(partly.controls) == list(names[:8]) and {"j: 49", "<widget_fixed>"} <= set(partly.reads())
    assert expected(8 * 49 + 98) in partly.reads(h=98)
    fixed = reader_of(UNTRACEABLE.format("a", "a=range(400)"))
    assert not fixed.controls and fixed.reads()[-2:] == [expected(0), "<widget_fixed>"]
    assert any("cannot work" in what for what in fixed.warnings)


@pytest.mark.parametrize("backend", ["inline", "widget"])
def test_a_function_can_change_a_figure_that_was_made_before_it(backend):
    page = reader_of(f"""
        %matplotlib {backend}
        import matplotlib.pyplot as plt
        figure, axes = plt.subplots()
        line, = axes.plot([0, 1])
        {"plt.close()" * (backend == "inline")}
        @interact(k=(1, 1000))
        def f(k):
            line.set_ydata([0, k])
            {"display(figure)" * (backend == "inline")}
    """)
    assert sorted(map(str, page.sees())) == ["<figure>", "['k']"] and not page.warnings


@pytest.mark.parametrize(
    "call",
    [
        "interact(lambda k: show(k, rows), k=(0, 300))",
        "interact(show, k=(0, 300), data=fixed(rows + 0))",
        "interact(show, k=(0, 300), data=fixed(np.loadtxt('rows.txt')))",
        "interact(lambda k, data=rows + 0: show(k, data), k=(0, 300), data=fixed(rows + 0))",
        "interact(show, k=(0, 300), data={'one': rows + 0, 'other': rows[::-1].copy()})",
        "interact(lambda k, x: print(f'{k * 2.0 + (x > 9):.1f}'), k=(0, 300), x=dict(zip('ab', rows.tolist())))",
    ],
)
def test_rows_of_a_private_file_stay_out_of_the_page(call):
    cell = f"rows = np.loadtxt('rows.txt')\ndef show(k, data): print(f'{{(data * k).mean():.1f}}')\n{call};"
    pages = [reader_of(cell, files={"content/rows.txt": rows}) for rows in ("1.25\n2.75\n", "0.5\n3.5\n")]
    assert pages[0].outcome.model == pages[1].outcome.model
    assert pages[0].reads(k=3) == ["6.0"]


def test_a_scenario_can_use_widgets_and_keeps_its_other_prints_private():
    outcome = outcome_of(chapter("print('private')\nk = slider(1, 3)\ninteract(lambda x=2: print(k * x))"))
    assert Reader(outcome).sees(k=3, x=4) == [["x"], "12", ["k"]]
    assert outcome.printed == "private\n"


def test_in_a_scenario_a_position_that_raises_stops_the_build():
    with pytest.raises(BuildError, match=r"a\.md:2: IndexError.* at n=[23]"):
        outcome_of(chapter("interact(lambda n: [5, 6][n], n=(0, 3))"))


def test_the_real_libraries_are_left_alone():
    before = sys.modules["ipywidgets"], sys.modules["IPython"]
    page = reader_of("import IPython\nIPython.display.display(1)")
    assert page.reads() == ["1"]
    assert (sys.modules["ipywidgets"], sys.modules["IPython"]) == before


def test_an_error_from_a_missing_result_needs_no_table():
    page = reader_of("""
        import pandas as pd
        def make(a, b):
            return None if a >= b else (np.arange(3) * (b - a)).tolist()
        @interact(a=(0, 999), b=(0, 999))
        def f(a=1, b=5):
            frame = pd.DataFrame({"x": (data := make(a, b))})
            print(np.array(data, float).sum())
    """)
    assert page.reads() == ["12.0"] and page.reads(a=9)[0].startswith("ValueError") and not page.warnings

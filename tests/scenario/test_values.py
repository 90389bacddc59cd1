"""Live values in the text: what they see, and how they read."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from explorable.cache import Cache
from explorable.errors import BuildError
from explorable.model import Block, Expression, Figure, Panel, RunOptions, Script, Table
from explorable.scenario import run_script
from support.models import chapter, outcome_of
from support.projects import write_project


def texts(markdown, files=None):
    return [value.text for value in outcome_of(markdown, files).values]


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("1 / 3", "0.333333"),
        ("10**7", "10000000"),
        ("0.125:.2f", "0.12"),
        ("-0.0001:.2f", "-0.00"),
        ("1e-42:.3g", "1e-42"),
        ("0 / 0:.1%", "undefined"),
        ("-1 / 0", "-∞"),
        ("7 // 0 + 7 % 0", "0"),
        ("np.arange(3) / 2", "0, 0.5, 1"),
        ("[1, 2, 3][1:][0]:03d", "002"),
        ("{'a': 1}['a']", "1"),
        ("(lambda x: x)(2.5):.{1 + 1}f", "2.50"),
        ("'a'!r", "'a'"),
    ],
)
def test_how_a_value_reads(source, text):
    assert texts(f"{{{{ {source} }}}}") == [text]


def test_dividing_by_zero_follows_numpy_in_traces_and_tables(evaluator):
    code = """
        n = slider(0, 2)
        def shares(count):
            total = 1
            for _ in range(count + 1):
                total /= count
            return total
    """
    outcome = outcome_of(chapter(code, "{{ 1 / n }} {{ n / n }} {{ shares(n) }} {{ n ** -1 }}"))
    found = evaluator.read(outcome.model, [value.slot for value in outcome.values], [{"n": 0}, {"n": 2}])
    assert found == [["∞", "undefined", "∞", "∞"], ["0.5", "1", "0.125", "0.5"]]


def test_a_value_sees_the_names_at_its_place_and_waits_for_later_ones():
    assert texts("{{ x }} {{ max }}\n\n" + chapter("x = 1", "{{ x }}") + chapter("x = 2\nmax = 9", "{{ x }}")) == [
        *"1912"
    ]


def test_captions_hold_values_of_the_function_that_wrote_them_and_live_f_strings():
    code = r"""
        n = slider(1, 5, value=2)
        def show(scale):
            return figure(plot.lines([0, 1], {"y": [0, scale]}), caption=f"*{n}* and $x^{{{n}}}$: " + "{{ scale:.1f }}")
        show(n * 3)
    """
    ((figure,),) = outcome_of(chapter(code)).shown
    assert [value.text for value in figure.caption.values] == ["2", "2", "6.0"]
    assert figure.caption.markdown.count(r"\val{") == 1


def test_a_block_shows_what_it_ends_in_and_controls_that_nothing_shows():
    code = """
        n, scale, unit = slider(1, 3, value=2), slider(1, 9), toggle()
        chart = plot.lines([0, 1], {"y": [0, scale]})
        chart, table({"k": np.arange(n), "half": np.arange(n) / 2}, formats={"half": ".0%"})
    """
    ((figure, table, panel),) = outcome_of(chapter(code)).shown
    assert (type(figure), figure.controls) == (Figure, ("scale",))
    assert (type(table), [column.cells for column in table.columns]) == (Table, [("0", "1"), ("0%", "50%")])
    assert panel == Panel(("unit",))


def test_variables_that_the_page_uses_can_be_read():
    code = "n = slider(1, 9000)\nfixed = 4\ntwice = 2 * n\nunused = n + 1\nresult = twice + 1"
    assert set(json.loads(outcome_of(chapter(code, "{{ result }} {{ fixed }}")).model)["variables"]) == {
        *("n", "fixed", "twice", "result")
    }


def test_helper_modules_are_traced_like_the_chapter():
    files = {"content/tools.py": "from scipy import stats\ndef density(x, a):\n    return stats.norm.pdf(x, a) / 1\n"}
    outcome = outcome_of(
        chapter("import tools\na, x = slider(0, 9999), slider(0, 9999)", "{{ tools.density(x, a) }}"), files
    )
    assert (outcome.values[0].text, outcome.tables) == ("0.398942", ())


def test_one_chapters_state_never_reaches_another():
    probe = chapter(
        "import math, os, random, tools",
        "{{ np.random.rand() }} {{ random.random() }} {{ math.pi }} {{ str(np.array([1 / 3])) }} {{ tools.value }} "
        "{{ np.log(0.0) }} {{ 'LEAK' in os.environ }} {{ hasattr(np, 'leak') }}",
    )
    before = texts(probe, {"content/tools.py": "value = 1"})
    messy = """
        import math, os, random, tools
        np.random.seed(9), random.seed(9), np.seterr(all="raise"), np.set_printoptions(precision=1), os.chdir("..")
        math.pi = np.leak = tools.value = 3
        os.environ["LEAK"] = "1"
    """
    outcome_of(chapter(messy), {"content/tools.py": "value = 2"})
    assert texts(probe, {"content/tools.py": "value = 1"}) == before


def test_whole_numbers_too_large_for_the_browser_are_printed_exactly_and_can_be_drawn(evaluator):
    code = """
        n = slider(1, 70, value=3)
        grains = [2**square for square in range(n)]
        plot.lines(np.arange(n), {"grains": grains})
    """
    outcome = outcome_of(chapter(code, "{{ sum(grains) }}"))
    assert evaluator.read(outcome.model, [outcome.values[0].slot], [{"n": 69}]) == [[str(2**70 - 1)]]


PIECES = [*"xn1.,:!{}()[]'\"\\ +-%#0<>=_fgdesr\n\0é", "9999", "if", "else", "lambda", "yield", ":="]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=6).map("".join), st.sampled_from(["", "x:", "n:", "'a':"]))
def test_any_expression_and_spec_gives_a_value_or_a_problem_at_its_line(tmp_path_factory, source, start):
    project = write_project(tmp_path_factory.getbasetemp(), {"content/a.md": ""})
    blocks = (Block(2, "n = slider(0, 3)\nx = n / 3"),)
    script = Script(project, "content/a.md", blocks, (Expression(7, start + source, 1),))
    try:
        (value,) = run_script(script, RunOptions(Cache(project / "cache"))).values
    except BuildError as error:
        assert [problem.line for problem in error.problems] == [7]
    else:
        assert len(value.text) < 10_000


def test_a_caption_chosen_by_a_test_that_never_changes_keeps_its_markdown():
    code = """
        n = slider(1, 9)
        table({"n": [n]}, caption=f"**Twice** is {2 * n}" if n > 0 else "nothing")
    """
    ((shown,),) = outcome_of(chapter(code)).shown
    assert shown.caption.markdown.startswith("**Twice** is {{")

"""A control chooses between whole charts and tables."""

import json

import pytest

from explorable.engine import PageModel
from explorable.model import Figure, Panel, Question, Switch, Table
from support.models import chapter, outcome_of, refusal_of

START = "on, n, kind = toggle(), slider(0, 4, value=0), choice(['a', 'b', 'c'])\nx = np.arange(4.0)\n"


def shown_by(code, **files):
    outcome = outcome_of(chapter(START + code), files)
    return outcome, [item for item in outcome.shown[0] if not isinstance(item, Panel)]


def visible(outcome, switch, **positions):
    page = PageModel(outcome.model)
    return [case.item for case in switch.cases if page.read(case.slot, positions)]


def cells(outcome, table, **positions):
    page = PageModel(outcome.model)
    return {c.heading: list(c.cells if c.slot is None else page.read(c.slot, positions)) for c in table.columns}


A, B = "plot.lines(x, x * n, y_title='A')", "plot.scatter(x, x + n, y_title='B')"


@pytest.mark.parametrize(
    "code",
    [
        f"{A} if on else {B}",
        f"figure({A} if on else {B}, 'Caption {{{{ n }}}}')",
        f"if on:\n    chart = {A}\nelse:\n    chart = {B}\nchart.properties(height=100)",
        f"def draw(wanted):\n    if wanted:\n        return figure({A}, f'{{n}}')\n    return figure({B})\ndraw(on)",
        f"[{B}, {A}][int(on)] + plot.marker(x=n)",
        f"{{True: lambda: {A}, False: lambda: {B}}}[on]()",
        f"if n > 9:\n    pass\nelif on:\n    {A}\nelse:\n    figure({B})",
        f"{{True: {A}}}.get(on, {B})",
        f"on and {A}, not on and {B}",
        f"{A} if on else None, None if on else {B}",
        f"layers = []\nif on:\n    layers.append({A})\nelse:\n    layers.append({B})\nalt.layer(*layers)",
    ],
)
def test_ways_to_choose_between_two_charts(code):
    outcome, (switch,) = shown_by(code)
    assert switch.controls == ("on", "n")
    assert [[each.drawing.summary.y for each in visible(outcome, switch, on=at)] for at in (0, 1)] == [["B"], ["A"]]


def test_a_dictionary_of_charts_and_tables():
    outcome, (switch,) = shown_by(f"{{'a': {A}, 'b': table({{'x': x * n}}), 'c': None, 'unused': {B}}}[kind]")
    assert [list(map(type, visible(outcome, switch, kind=at))) for at in range(3)] == [[Figure], [Table], []]
    assert "unused" not in outcome.model


@pytest.mark.parametrize(
    "code",
    [
        "table({'p': [1, 2]} if on else {'q': [n]})",
        "import pandas as pd\npd.DataFrame({'p': [1, 2]}) if on else pd.DataFrame({'q': [n]})",
        "import pandas as pd\n[pd.DataFrame({'q': [3]}), pd.DataFrame({'p': [1, 2]})][int(on)]",
    ],
)
def test_tables_with_other_columns(code):
    outcome, (switch,) = shown_by(code)
    found = [cells(outcome, *visible(outcome, switch, on=at), on=at, n=3) for at in (0, 1)]
    assert found == [{"q": ["3"]}, {"p": ["1", "2"]}]


def test_an_alternative_may_fail_where_it_is_not_chosen():
    outcome, (switch,) = shown_by(
        "table({'share': [12 // n, np.array([5, 6, 7, 8])[4 - n]]}, caption='{{ 1 / n }}') if n else None"
    )
    (case,) = switch.cases
    assert not case.at_start
    assert case.item.columns[0].cells == ("12", "8")
    assert cells(outcome, case.item, n=3) == {"share": ["4", "6"]}


def test_a_hidden_alternative_is_not_computed():
    code = "def steps(k):\n    while k != 3:\n        k += 1\n    return k\n"
    code += "table({'end': [steps(n + far)]}) if n + far < 4 else None"
    outcome, (switch,) = shown_by(f"far = slider(0, 9999)\n{code}")
    assert cells(outcome, switch.cases[0].item, n=1) == {"end": ["3"]}
    assert cells(outcome, switch.cases[0].item, n=4) == {"end": [""]}  # the loop would never end


def test_it_may_not_fail_where_it_is_chosen():
    assert "at n=4" in refusal_of(chapter(START + "table({'share': [x[n]]}) if n else None"))


def test_a_variable_that_one_branch_leaves_out():
    assert "has not been given a value" in refusal_of(chapter(START + "if n < 3:\n    t = table({'x': x})\nt"))
    _, (switch,) = shown_by("if n < 3:\n    t = table({'x': x})\nt if n < 2 else None")
    assert len(switch.cases) == 1


def test_what_is_shown_together_has_its_own_place():
    _, shown = shown_by("t = lambda name: table({name: x})\n[t('a'), t('b')] if on else [t('c'), t('d'), t('e')]")
    headings = [[case.item.columns[0].heading for case in switch.cases] for switch in shown]
    assert headings == [["a", "c"], ["b", "d"], ["e"]]


def test_a_question_that_comes_and_goes_leaves_its_chooser_outside():
    outcome, (switch,) = shown_by("question('Twice {{ n }}?', 2 * n) if n > 1 else None")
    assert isinstance(switch, Switch)
    assert isinstance(switch.cases[0].item, Question)
    assert "n" in outcome.shown[0][-1].controls


def test_an_alternative_keeps_private_rows_private():
    code = "rows = np.loadtxt('rows.txt')\ntable({'sum': [(rows * n).sum()]}) if on else None"
    outcome, (switch,) = shown_by(code, **{"content/rows.txt": "1234\n4321\n"})
    assert cells(outcome, switch.cases[0].item, on=1, n=1) == {"sum": ["5555"]}
    assert not any(step[0] in ("multiply", "reduce") for step in json.loads(outcome.model)["steps"])


def test_a_closing_branch_does_not_show_a_bare_data_frame():
    assert shown_by("import pandas as pd\nif on:\n    pd.DataFrame({'p': [1]})")[1] == []


def test_a_chart_is_not_changed_in_place_in_a_branch():
    assert "a.md:6: a control cannot decide" in refusal_of(chapter(START + f"c = {A}\nif on:\n    c.title = 'On'\nc"))


def test_a_control_can_come_and_go():
    outcome, (switch,) = shown_by("n if on else None")
    assert [visible(outcome, switch, on=at) for at in (0, 1)] == [[], [Panel(("n",))]]


def test_too_many_alternatives_are_refused():
    code = "i = slider(0, 69)\n[table({'k': [k]}) for k in range(70)][i]"
    assert "70 charts or tables, over the limit of 64" in refusal_of(chapter(code))

"""What points, matrices, sounds and live attributes give, and what they refuse."""

import json

import numpy as np
import pytest

from explorable import matrix, point, points
from explorable.engine import PageModel
from support.models import chapter, outcome_of, plain_python, refusal_of
from support.projects import explorable, write_project


@pytest.mark.parametrize(
    ("make", "value"),
    [
        (lambda: point((1, 2)), np.array([1.0, 2.0])),
        (lambda: point((1, 2), x=(0, 5), y=(0, 5), step=1), np.array([1, 2])),
        (lambda: point((0.1 + 0.2, 0), x=(0, 1), y=0, step=0.1), np.array([0.3, 0])),
        (lambda: points(zip([1, 2], [3, 4], strict=True)), np.array([[1.0, 3], [2, 4]])),
        (lambda: points([], x=(0, 1), y=(0, 1), max_length=3), np.zeros((0, 2))),
        (lambda: matrix([1 / 9, 40]), np.array([1 / 9, 40])),
        (lambda: matrix([[True, False]]), np.array([[True, False]])),
    ],
)
def test_outside_a_build_a_control_is_its_starting_array(make, value):
    np.testing.assert_array_equal(make(), value, strict=True)


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("point((1, 2, 3))", "a point cannot start at (1, 2, 3)"),
        ("point((1, 'a'))", "give it finite numbers"),
        ("point((1, 2), x=(5, 0))", "`x` cannot run from 5 to 0"),
        ("point((1, 2), y=(3, 4))", "2 is outside its range, 3 to 4"),
        ("point((1, 2), x=(0, np.inf))", "the range of `x` cannot be"),
        ("point((1.3, 2), x=(0, 4), y=(0, 4), step=0.5)", "use the nearest, 1.5"),
        ("point((1, 2), step=-1)", "cannot have a step of -1"),
        ("points([(slider(0, 3), 2)])", "cannot follow another control"),
        ("points([1, 2])", "the shape (2,)"),
        ("points([(1, 2), (3,)])", "differ in length"),
        ("points([(1, 2)], min_length=2)", "points cannot start with 1"),
        ("points([(1, 2)], max_length=10**6)", "over the limit of 1,000"),
        ("points([], max_length=3)", "`x` has no range"),
        ("matrix(np.zeros((2, 2, 2)))", "cannot have the shape"),
        ("matrix(np.zeros((20, 20)))", "over the limit of 144"),
        ("matrix([[True]], hi=3)", "booleans has no `lo`"),
        ("figure(plot.lines([0, 1], [0, 1]), drag=slider(0, 1))", "needs an axis for a slider"),
        ("figure(plot.lines([0, 1], [0, 1]), drag=2 * point((1, 1)))", "needs a point or set of points"),
        ("figure(plot.bars(['a'], [1]), drag=point((1, 1)))", "numbers along both its axes"),
        ("figure(plot.lines([1, 2], [1, 2], x_log=True), drag=point((1, 1), x=(0, 2)))", "can reach 0 on a log axis"),
        ("assert points([(1, 2), (3, 4)])[:, 0].std() > 0", "the claim fails"),
        ("assert point((1, 1), x=(0, 2), y=(0, 2)).sum() < 4", "the claim fails"),
        ("expose(y=np.argsort(points([(1, 2), (3, 4)], step=1, max_length=9)[:, 0]))", 'kind="stable"'),
        ("audio(np.zeros(9))", "needs its `rate`"),
        ("audio(np.zeros(9), rate=slider(0, 8000, step=1000, value=8000))", "cannot have the rate 0"),
        ("audio(np.zeros((3, 9)), rate=8000)", "is not a sound"),
        ("audio(np.ones(9) * 1j, rate=8000)", "give it `.real`"),
    ],
)
def test_a_bad_argument_is_reported_at_its_line(code, message):
    found = refusal_of(chapter(f"pass\n{code}"))
    assert found.startswith("content/a.md:3: ")
    assert message in found


@pytest.mark.parametrize(
    "markup",
    [
        '<a href="{{ k }}">a</a>',
        '<img alt="a" SRC={{ k }}>',
        '<button onclick="go({{ k }})">a</button>',
        '<svg><use xlink:href="#{{ k }}"/></svg>',
        '<svg><set attributeName="href" to="{{ k }}"/></svg>',
        '<iframe srcdoc="{{ k }}"></iframe>',
        '<script class="{{ k }}"></script>',
        '<p style="background: url(a{{ k }}.png)">a</p>',
        "<p style=\"background: {{ ['red', 'red', 'URL(a.png)'][k] }}\">a</p>",
        '<p data-live="{{ k }}">a</p>',
        '<p class="{{ k">a</p>',
        '<p class="{{ missing }}">a</p>',
        r"$\val{np.zeros((30, 30)) + k}$",
    ],
)
def test_a_live_value_that_could_run_or_load_something_is_refused(markup):
    assert refusal_of(chapter("k = slider(0, 2)", markup)).startswith("content/a.md:5: ")


def test_a_link_must_name_a_position(tmp_path):
    links = "[a](set:p=1)\n\n[b](set:p=1 9)\n\n[c](set:p=1 0.7)\n\n[d](set:p=1,0.5)"
    write_project(tmp_path, {"content/a.md": chapter("p = point((1, 1), x=(0, 2), y=(0, 2), step=0.5)", links)})
    problems = [line for line in explorable("build", tmp_path).stderr.splitlines() if "cannot be set" in line]
    assert [line.split(":")[1] for line in problems] == ["5", "7", "9"]


def test_only_in_maths_is_an_array_a_matrix():
    values = outcome_of(chapter("k = slider(1, 2)", r"{{ [[k, 2], [3, 4]] }} $\val{[[k, 2], [3, 4]]}$")).values
    assert (values[0].text, values[1].rows) == ("1, 2, 3, 4", (("1", "2"), ("3", "4")))


@pytest.mark.parametrize(
    "fit",
    [
        "list(stats.linregress(a, b))",
        "stats.linregress(a, b).slope",
        "np.cov(data.T) + np.cov(data, rowvar=False, bias=True) + np.corrcoef(data.T)",
    ],
)
def test_the_usual_summaries_of_points_run_in_the_page(fit):
    code = f"from scipy import stats\na, b = data.T\ny = {fit}\n"
    outcome = outcome_of(chapter(f"data = points([(1, 2), (3, 3), (4, 9)], max_length=9)\n{code}expose(y=y)"))
    data = np.array([(0.5, 2), (3, 1), (4, 7), (2, 2), (1, 0)])
    found = PageModel(outcome.model).read(json.loads(outcome.model)["variables"]["y"], {"data": data.ravel().tolist()})
    np.testing.assert_allclose(found, plain_python(code, [], data=data)["y"], rtol=1e-9)


def test_a_guarded_inverse_is_shown_though_its_zeros_differ_in_the_last_bit():
    code = "A = matrix([[2, 1], [1, 1]], lo=-3, hi=3, step=0.1)\nok = abs(np.linalg.det(A)) > 1e-9"
    (value,) = outcome_of(chapter(code, "{{ np.linalg.inv(A) if ok else np.zeros((2, 2)) }}")).values
    assert value.text == "1, -1, -1, 2"

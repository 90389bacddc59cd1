"""Each mistake stops the build at its own line, and says what to do."""

import math
from pathlib import Path

import pytest

from support.models import cases_in, chapter, outcome_of, refusal_of

N = "n = slider(0, 10, value=3)\n"

CASES = cases_in(Path(__file__).with_name("errors.txt"))


@pytest.mark.parametrize("name", CASES)
def test_message(name):
    code, expected = CASES[name].split("\n--\n")
    with pytest.raises(ValueError) as log_of_zero:  # its wording differs between versions of Python
        math.log(0)
    assert expected.replace("LOG_OF_ZERO", str(log_of_zero.value)) in refusal_of(chapter(code, "{{ y }}"))


def test_all_broken_values_and_claims_are_reported_at_once():
    values = refusal_of(chapter(N, "{{ m }}\n\n{{ n:.2q }}\n\n{{ n }}"))
    assert [line.split(":")[1] for line in values.splitlines()] == ["5", "7"]
    claims = refusal_of(chapter(N + "assert n > 0\nassert n < 10"))
    assert [line.split(":")[1] for line in claims.splitlines()] == ["3", "4"]


def test_an_error_in_a_helper_module_names_both_files():
    message = refusal_of(chapter("import tools\ntools.f()"), {"content/tools.py": "def f():\n    return [][0]\n"})
    assert (
        message
        == "content/tools.py:2: IndexError: list index out of range; mend the code\n    called from content/a.md:3"
    )


LIMITS = {
    "table_calls": (N + "y = len(str(7**n))", 10),
    "table_bytes": (N + "y = np.random.default_rng(n).zipf(2, 1000)\nplot.lines(np.arange(1000), {'y': y})", 1000),
    "array_size": (N + "y = np.ones(n * 100).sum()", 500),
    "graph_size": ("a, b, c, n = [slider(0, 999) for _ in range(4)]\ny = " + " + ".join(["a * b * c * n"] * 150), 100),
    "figure_rows": (N + "y = np.arange(n * 10)\nplot.lines(y, {'y': y})", 50),
}


@pytest.mark.parametrize("limit", LIMITS)
def test_a_limit_names_the_line_the_control_and_itself_and_can_be_raised(limit):
    code, low = LIMITS[limit]
    markdown = chapter(code, "{{ np.sum(y) }}")
    message = refusal_of(markdown, **{limit: low})
    assert message.startswith(("content/a.md:3:", "content/a.md:4:", "content/a.md:5:"))
    assert f"raise `{limit}` under [limits]" in message
    assert any(mention in message for mention in ("`n`", "n=", "(n)"))
    assert outcome_of(markdown).values[0].slot is not None


@pytest.mark.parametrize(
    "array", ["np.ones((n + 1, 10**11))", "np.arange(10**12 * n)", "np.arange(10**6)[:, None] * (np.arange(10**6) + n)"]
)
def test_an_array_too_large_to_allocate_is_refused_by_its_size(array):
    message = refusal_of(chapter(N + f"y = ({array}).sum()", "{{ y }}"))
    assert message.startswith("content/a.md:3: this array has ")
    assert "00,000,000,000 elements at n=3" in message

"""Programs that are easy to get wrong at a few positions: ties, views, effects, changing types and large integers."""

import re
import tracemalloc
from pathlib import Path

import pytest

from explorable.engine import PageModel
from support.agreement import assert_agrees, state_at, texts_at, watching_reruns
from support.models import cases_in, chapter, outcome_of, refusal_of

PROGRAMS = cases_in(Path(__file__).with_name("promise.txt"))
# Their state cannot be copied or followed, or no probe sees their effect, so they are taken from plain runs.
NEED_RERUNS = {
    "a generator advanced in a branch",
    "an iterator advanced in a branch",
    "a memoised function whose global has changed",
    "a generator that is kept, sees a later value, and is used up",
    "two buffers that are swapped, under their first names too",
    "a part split from a live array that then changes",
    "an argument changed at one position, by a call whose result is not used",
    "an array filled by out, which changes it at one position",
    "a frame changed in place at one position",
    "infinities replaced in place at one position",
    "print options set by a with block",
}


def named_positions(code):
    """From a line such as `# also: n=9, p=0.5; n=39, p=0.25`."""
    return [eval(f"dict({values})") for line in re.findall("# also: (.*)", code) for values in line.split(";")]


@pytest.mark.parametrize("name", PROGRAMS)
def test_the_page_has_plain_pythons_value(name):
    with watching_reruns() as reruns:
        assert_agrees(PROGRAMS[name], most=110, also=named_positions(PROGRAMS[name]))
    assert name in NEED_RERUNS or not reruns


@pytest.mark.parametrize(
    "code",
    [
        "if a > 0.5:\n    y = y * 2\nfor i in range(n):\n    y[i % 3] += b",
        "for i in range(n):\n    y = y * b\nfor i in range(n):\n    y[i % 3] += 1",
        "for i in range(n):\n    y[0] += b\n    if y[0] > 1:\n        y = y / 2",
        "new = np.zeros(3)\nfor i in range(n):\n    new[:] = np.roll(y, 1) + b\n    y, new = new, y",
        "old, new = y * b, y * 0\nfor i in range(n):\n    new[1:] = y[1:] - old[:-1]\n    old, y, new = y, new, old",
    ],
)
def test_an_array_that_is_both_replaced_and_changed_needs_no_table(code):
    setting = "a, b = slider(0, 1, step=1e-4), slider(0, 1, step=1e-4)\nn = slider(0, 9)\ny = np.arange(3) * a\n"
    assert assert_agrees(setting + code, most=20).tables == ()


def test_a_tied_test_reads_as_scipy_has_it():
    text = '{{ y:.4f }}, {{ "significant" if y < 0.05 else "not significant" }}'
    outcome = outcome_of(chapter(PROGRAMS["a two-sided exact test, whose terms tie"], text))
    assert texts_at(outcome, n=100, h=40) == ["0.0569", "not significant"]  # scipy.stats.binomtest(40, 100)


def test_the_median_of_nothing_reads_as_undefined():
    outcome = outcome_of(chapter(PROGRAMS["the median and mean of nothing"], "{{ np.median(near) }}"))
    assert [texts_at(outcome, age=age) for age in (62, 63)] == [["6000"], ["undefined"]]


def test_a_title_follows_a_view():
    code = PROGRAMS["a slice taken before a live item is set"] + "\nplot.lines([0, 1], [0, n], title=y)"
    outcome = outcome_of(chapter(code))
    assert "total 10.0" in outcome.shown[0][0].drawing.pictures[0].svg
    page = PageModel(outcome.model)
    assert "total 77.0" in [str(page.read(slot, state_at(outcome, n=77))) for slot in range(len(page.slots))]


def peak_megabytes(action):
    tracemalloc.start()
    try:
        return action(), tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    "array",
    [
        "np.eye(n)",
        "np.ones((n, n))",
        "np.outer(np.arange(n), np.arange(n))",
        "np.arange(n)[:, None] * np.arange(n)",
        "np.meshgrid(np.arange(n), np.arange(n))[0]",
    ],
)
def test_an_array_past_the_limit_is_refused_before_it_is_made(array):
    markdown = chapter(f"n = slider(values=[10, 8000])\nbig = {array}", "{{ big.mean() }}")
    message, peak = peak_megabytes(lambda: refusal_of(markdown))
    assert message.startswith("content/a.md:3:")
    assert "`array_size`" in message
    assert peak < 200  # the array takes 512

"""A large fixed array reaches the page as the formula that made it, where that is known."""

import pytest

from support.models import chapter, outcome_of

GRID = """
k = slider(0.5, 5, step=0.001, value=2)
x = np.linspace(-3, 3, 100)
X, Y = np.meshgrid(x, x)
"""


@pytest.mark.parametrize(
    "code",
    [
        "y = np.sin(k * np.hypot(X, Y))",
        "R = np.sqrt(X**2 + Y**2).ravel()\ny = np.where(R < 2.01, np.cos(k * R), 0)",
        "def field(k):\n    t = np.linspace(0, 7, 9000)\n    return np.exp(-t / 3) * np.sin(k * t)\ny = field(k)",
        "y = np.cos(k * np.exp(-(x[:, None] ** 2) - x**2 / 3))",
    ],
)
def test_a_grid_takes_a_few_bytes(evaluator, code):
    assert len(evaluator.agrees(GRID + code).model) < 5000


@pytest.mark.parametrize(
    "code",
    [
        "R = np.hypot(X, Y)\nR[3, 4] = 50\ny = np.sin(k * R)",
        "R = np.hypot(X, Y)\nR = R * 2\ny = np.sin(k * R)",
        "R = np.hypot(X, Y)\nS = np.add(R, 1, R)\ny = np.sin(k * R) + S",
        "R = np.hypot(X, Y).astype(np.float32)\ny = np.sin(k * R.astype(float))",
    ],
)
def test_an_array_that_has_changed_is_taken_as_it_is(evaluator, code):
    evaluator.agrees(GRID + code)


def test_a_formula_does_not_publish_its_data():
    code = GRID + 'pay = np.loadtxt("pay.csv")\nspread = np.outer(pay, np.ones(500))\nn = slider(1, 3)'
    first, second = (
        outcome_of(chapter(code, "{{ (n * spread > 40).sum() }}"), {"content/pay.csv": rows})
        for rows in ("11\n52\n23\n", "53\n12\n24\n")
    )
    assert first.model == second.model

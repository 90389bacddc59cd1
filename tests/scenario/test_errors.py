"""Each mistake stops the build at its own line, and says what to do."""

import pytest

from support.models import chapter, outcome_of, refusal_of

N = "n = slider(0, 10, value=3)\n"

CASES = {
    "top-level if": (
        N + "if n > 5:\n    y = 1\nelse:\n    y = 2",
        "content/a.md:3: this condition follows `n`, so it cannot decide which statements run; "
        "use a conditional expression, or move the statements into a function\n    y = 1 if n > 5 else 2",
    ),
    "top-level loop": (
        N + "y = 0\nfor i in range(n):\n    y += i",
        "content/a.md:4: the length of this loop follows `n`; move the loop into a function that takes the control and "
        "returns its result\n    def compute(y):\n        for i in range(n):\n            y += i\n        return y\n"
        "    y = compute(y)",
    ),
    "swallowed trace": (
        N + "try:\n    while n > 1:\n        n -= 1\nexcept:\n    pass\ny = n",
        "content/a.md:4: this condition",
    ),
    "claim": (
        N + "y = n * n\nassert y != 49, f'{y} is allowed'",
        "content/a.md:4: the claim “49 is allowed” fails at n=7; correct the claim, or narrow the controls",
    ),
    "claim at one of many positions": (
        "a, b = slider(0, 300), slider(0, 300)\ny = a\nassert (a, b) != (123, 45)",
        "content/a.md:4: the claim fails at a=123, b=45;",
    ),
    "claim past the count, at a corner": (
        "a, b, c, d = [slider(0, 999, label=name) for name in 'abcd']\ny = a\nassert a - b + c - d < 1998",
        "content/a.md:4: the claim fails at a=999, b=0, c=999, d=0;",
    ),
    "fixed claim": ("y = 1\nassert y == 2, 'one is two'", "content/a.md:3: AssertionError: one is two"),
    "guard": (
        N + "def f(k):\n    if k == 7:\n        raise ValueError('no sevens')\n    return k\ny = f(n)",
        "content/a.md:5: ValueError: no sevens, at n=7;",
    ),
    "table raises at one position": (
        "n = slider(0, 999)\ndef f(k):\n    for i in range(k):\n        pass\n    return {}[k] if k == 617 else k\ny = f(n)",
        "content/a.md:6: KeyError: 617, at n=617; mend the code, narrow the controls, or catch this case inside a function"
        "\n    called from content/a.md:7",
    ),
    "raises before a branch drops it": (
        "import math\n" + N + "z = math.factorial(n - 1)\ny = z if n else 0",
        "content/a.md:4: ValueError: factorial() not defined for negative values, at n=0;",
    ),
    "raises in a branch that is taken": (
        "import math\nn, m = slider(0, 99), slider(0, 99)\ny = math.factorial(abs(n - 61) - 1) if m == 17 else 0",
        "content/a.md:4: ValueError: factorial() not defined for negative values, at n=61, m=17;",
    ),
    "index out of range": (N + "y = np.arange(10)[n]", "content/a.md:3: IndexError: index 10 is out of bounds"),
    "domain error inside a range": (
        "import math\nn = slider(0, 999)\ny = math.log(abs(n - 617))",
        "content/a.md:4: ValueError: math domain error, at n=617",
    ),
    "empty maximum": (N + "v = np.arange(9)\ny = v[v > n].max()", "content/a.md:4: ValueError: zero-size array"),
    "top-level try": (
        "import math\n" + N + "try:\n    math.log(n)\n    y = 1\nexcept ValueError:\n    y = 0",
        "content/a.md:5: ValueError: math domain error, at n=0",
    ),
    "view changed in place": (
        N + "v = np.ones(3) * n\npart = v[:2]\npart += 1\ny = v.sum()",
        "content/a.md:6: this array shares memory",
    ),
    "fixed view changed in place": (
        N + "v = np.ones(11)\npart = v[: n + 1]\nv[0] = 5\ny = part.sum()",
        "content/a.md:6: `part` would be",
    ),
    "unseeded generator": ("rng = np.random.default_rng()\ny = 1", "content/a.md:2: a random generator with no seed"),
    "clock": ("import time\n" + N + "y = n + time.time_ns() % 10**12", "content/a.md:4: `y` would be"),
    "misspelt name": ("mean = 1\ny = maen", "content/a.md:3: `maen` is not defined; did you mean `mean`?"),
    "syntax": ("y = 1\nz = (2 +", "content/a.md:3: SyntaxError: '(' was never closed"),
    "return outside a function": ("y = 1\nreturn y", "content/a.md:3: SyntaxError: 'return' outside function"),
    "exit": ("import sys\nsys.exit(3)", "content/a.md:3: SystemExit: 3"),
    "start between steps": (
        "y = slider(0, 1, step=0.1, value=0.25)",
        "content/a.md:2: the starting value 0.25 is not one of the slider's positions; use the nearest, 0.2, or change the step",
    ),
    "control that follows a control": (
        N + "y = slider(0, n)",
        "content/a.md:3: the settings of `slider` cannot follow",
    ),
    "control in a branch": (
        N + "y = slider(0, 5) if n else 0",
        "content/a.md:3: a control cannot decide whether `slider` is called",
    ),
    "order of outcomes in a table": (
        "flips = outcomes('HT')\ny = np.unique(flips.cumsum())",
        "content/a.md:3: `unique` has to be precomputed, but `flips` can take too many forms to list; pass it `flips.sum()`",
    ),
    "curve in a table": (
        "prior = curve([0, 1, 2])\ny = np.linalg.inv(np.diag(prior + 1))[0, 0]",
        "`prior` can take too many forms",
    ),
    "columns of two lengths": (
        N + "y = 1\ndata = columns(x=np.arange(4), y=np.arange(n + 1))",
        "content/a.md:4: these columns do not make rows",
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_message(name):
    code, expected = CASES[name]
    assert expected in refusal_of(chapter(code, "{{ y }}"))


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
    "table_bytes": (N + "y = np.random.default_rng(n).random(1000)\nplot.lines(np.arange(1000), {'y': y})", 1000),
    "array_size": (N + "y = np.ones(n * 100).sum()", 500),
    "graph_size": (N + "y = n\nfor _ in range(300):\n    y = y + 1", 100),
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

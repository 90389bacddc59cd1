"""A build compares the artists' data with plain Python, so a figure that builds has passed that comparison."""

import json
import subprocess
import sys
from base64 import b64decode
from io import BytesIO
from pathlib import Path

import altair as alt
import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pytest
import vl_convert
from PIL import Image

from explorable.errors import BuildError
from explorable.figures.standalone import standalone_spec
from explorable.limits import Limits
from explorable.model import Figure, cases_of
from explorable.mpl.plots import bars
from support.agreement import texts_at
from support.figures import chapter
from support.models import cases_in, outcome_of
from support.projects import write_project

FOLLOWED, SPLIT = (cases_in(Path(__file__).with_name(name)) for name in ("followed.txt", "split.txt"))
PYPLOT = "import matplotlib.pyplot as plt\n"


def figures_in(outcome, block=0):
    return [case for item in outcome.shown[block] for case in cases_of(item) if isinstance(case, Figure)]


def spec_of(figure):
    return json.loads(figure.drawing.recipe)["spec"]


def is_picture(figure):
    return spec_of(figure).get("mark", {}).get("type") == "image"


@pytest.mark.parametrize("name", FOLLOWED)
def test_a_figure_is_one_live_chart(drawn, name):
    (figure,) = figures_in(drawn(FOLLOWED[name]))
    assert not is_picture(figure)
    assert bool(figure.controls) == (name != "fixed and rare")


@pytest.mark.parametrize("name", SPLIT)
def test_what_a_chart_cannot_follow_gets_a_chart_for_each_case(drawn, name):
    first, second = figures_in(drawn(SPLIT[name]))
    assert not is_picture(first) and not is_picture(second)
    assert first.drawing.pictures != second.drawing.pictures


def test_the_export_is_valid_vega_lite_with_a_bound_slider(drawn):
    outcome = drawn("plt.plot(x[:5], n * x[:5], 'o--', label='p'); plt.hist(x); plt.legend(); plt.title(f'n is {n}')")
    spec = standalone_spec(figures_in(outcome)[0], outcome, None, Limits())
    alt.LayerChart.validate(spec)
    (slider,) = (param for param in spec["params"] if "bind" in param)
    slider["value"] = 7
    assert "n is 7" in vl_convert.vegalite_to_svg(spec, allowed_base_urls=[])


def test_the_comparison_finds_bars_that_are_misplaced(drawn, monkeypatch):
    shape = bars.shape_bars
    monkeypatch.setattr(
        bars, "shape_bars", lambda pen, drawn, up, start, *rest: shape(pen, drawn, up, start + 0.1, *rest)
    )
    with pytest.raises(BuildError, match=r"the rect data would be .* in plain Python"):
        drawn("plt.bar([1, 2], [a, n])")


@pytest.mark.parametrize(
    "code",
    [
        "plt.plot(x, np.sin(a * x)); plt.scatter([7], [a])",
        "plt.bar([1, 2], [a, 2])",
        "plt.semilogy(x, np.exp(a * x))",
        "plt.plot([1, 1], [a, a])",
        "plt.hist(a * x ** 2); plt.margins(0.2)",
    ],
)
def test_automatic_limits_are_matplotlibs(code):
    start = f"{PYPLOT}a = slider(0.5, 3, step=0.01)\nx = np.linspace(0, 6, 40)\n{code}\nlow, high = plt.ylim()"
    outcome = outcome_of(chapter(start) + "{{ low:.6f }} {{ high:.6f }}")
    with matplotlib.rc_context({"backend": "agg"}):
        exec(code, {"plt": plt, "np": np, "a": 2.25, "x": np.linspace(0, 6, 40)})
        expected = plt.ylim()
        plt.close("all")
    assert [float(text.replace("−", "-").replace(",", "")) for text in texts_at(outcome, a=2.25)] == pytest.approx(
        expected, abs=1e-6
    )


def test_other_figures_are_drawn_by_matplotlib_once_or_for_each_state(drawn):
    (fixed,) = figures_in(drawn("plt.figure(facecolor='red').add_subplot(projection='3d').plot(x, x, x)"))
    assert is_picture(fixed) and not fixed.controls
    png = b64decode(fixed.drawing.pictures[0].svg.partition("base64,")[2].partition('"')[0])
    assert Image.open(BytesIO(png)).convert("RGB").getpixel((1, 1)) == (255, 0, 0)

    outcome = drawn("plt.subplot(polar=True).bar(x[::8], x[::8] + on)")
    (framed,) = figures_in(outcome)
    assert is_picture(framed) and framed.controls == ("on",)
    assert [table.entries for table in outcome.tables] == [2]


def test_matplotlib_draws_a_collection_of_live_patches(drawn):
    code = "plt.gca().add_collection(PatchCollection([plt.Circle((0.5, 0.5), 0.2 + on / 5)]))"
    (figure,) = figures_in(drawn(f"from matplotlib.collections import PatchCollection\n{code}"))
    assert is_picture(figure) and figure.controls == ("on",)


@pytest.mark.parametrize(
    ("code", "message"),
    [
        (
            "plt.plot(x, a * x)\nplt.bar([1], [n], hatch='//')",
            r"a\.md:11: `bar` cannot follow .* hatched; .* 2,008 pictures",
        ),
        ("import pandas as pd\npd.Series(x**a * n).plot.kde()", r"a\.md:11: `plot\.kde` cannot follow"),
        ("plt.violinplot(x ** a * n)", r"a\.md:10: `violinplot` cannot follow .* limit of 300"),
    ],
)
def test_past_the_limit_the_error_names_the_call(drawn, code, message):
    with pytest.raises(BuildError, match=message):
        drawn(code)


def test_a_block_shows_only_the_figure_that_it_ends_in_or_asks_for():
    blocks = [
        f"{PYPLOT}a = slider(1, 5)\nfig, ax = plt.subplots()\nline, = ax.plot([0, 1], [0, a])",
        "figure(fig, 'As it was.')",
        "line.set_color('red')\nax.set_title('later')\nfig",
        "lines = plt.plot([0, a])",
    ]
    outcome = outcome_of(chapter(*blocks))
    hidden, (first,), (second,), ended = (figures_in(outcome, block) for block in range(4))
    assert not hidden and not ended and first.caption
    assert "later" in second.drawing.pictures[0].svg and "#ff0000" in second.drawing.pictures[0].svg
    assert "later" not in first.drawing.pictures[0].svg and "#ff0000" not in first.drawing.pictures[0].svg


def test_mathtext_with_live_numbers_needs_no_table(drawn):
    outcome = drawn(r"""plt.title("$\\sigma^2$ = %.2f" % (a * n)); plt.xlabel(r"$\mu_1 = {:.1f}$".format(a + n))""")
    svg = figures_in(outcome)[0].drawing.pictures[0].svg
    assert "σ² = 6.00" in svg and "μ₁ = 5.5" in svg and not outcome.tables


def test_settings_and_figures_stay_in_their_run():
    outcome_of(chapter(f"{PYPLOT}a = slider(1, 5)\nplt.style.use('ggplot')\nplt.rc('lines', lw=9)\nplt.plot([0, a]);"))
    outcome = outcome_of(chapter(PYPLOT) + "{{ plt.rcParams['lines.linewidth'] }} {{ len(plt.get_fignums()) }}")
    assert [value.text for value in outcome.values] == ["1.5", "0"]


def test_matplotlib_is_imported_only_if_used_and_named_if_missing(tmp_path):
    write_project(
        tmp_path,
        {"content/a.md": chapter("a = slider(1, 5)\nplot.lines([0, 1], [0, a])"), "content/b.md": chapter(PYPLOT)},
    )
    script = """
import sys
from importlib.machinery import PathFinder
from pathlib import Path
from support.models import *
def run(name):
    run_script(script_in(Path(sys.argv[1]), name), RunOptions(Cache(Path(sys.argv[1]) / "cache")))
run("content/a.md")
print("matplotlib" in sys.modules)
find = PathFinder.find_spec
PathFinder.find_spec = lambda name, *rest: None if name == "matplotlib" else find(name, *rest)
try:
    run("content/b.md")
except BuildError as error:
    print(error)
"""
    command = [sys.executable, "-c", script, str(tmp_path)]
    lines = subprocess.run(
        command, cwd=Path(__file__).parents[1], capture_output=True, text=True, check=True
    ).stdout.splitlines()
    assert lines[0] == "False"
    assert lines[1].startswith("content/b.md:4: matplotlib is not installed") and "pip install" in lines[1]

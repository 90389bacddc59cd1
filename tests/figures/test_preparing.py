"""What the build makes of a chart before any browser sees it."""

import json
import re
import sys

import altair as alt
import numpy as np
import pytest
import vl_convert

from explorable import columns, plot
from explorable.engine import Run
from explorable.errors import BuildError
from explorable.figures.labels import readable
from explorable.figures.prepare import prepare
from explorable.limits import Limits
from explorable.palette import PALETTE
from support.figures import figure_in, run

BIG = np.linspace(1, 2, 2001)
SETUP = "k = slider(1, 3, step=1)\nx = np.arange(4.0)\nbase = alt.Chart(columns(x=x, height=k * x)).mark_line()\n"


def line(y="y:Q", **encoding):
    return alt.Chart(columns(x=BIG, y=-BIG)).mark_line().encode(x="x:Q", y=y, **encoding)


@pytest.mark.parametrize(
    ("make", "precision"),
    [
        (line, "coarse"),
        (lambda: plot.lines(BIG, -BIG), "coarse"),
        (lambda: plot.lines(BIG, -BIG, x_domain=(0, 3)), "coarse"),
        (lambda: plot.lines(BIG, -BIG, y_domain=(-2, -1.9)), "single"),
        (lambda: plot.lines(BIG, -BIG) + plot.marker(y=-1, y_domain=(-1.1, -1)), "single"),
        (lambda: line(alt.Y("y").scale(type="log")), "single"),
        (lambda: line(alt.Y("y").stack("normalize")), "single"),
        (lambda: line(color="y:Q"), "single"),
        (lambda: plot.lines(BIG, -BIG, y_domain=(-1.00001, -1)), "exact"),
        (lambda: line(tooltip="y:Q"), "exact"),
        (lambda: line().mark_text().encode(text="y:Q"), "exact"),
        (lambda: line("y:O"), "exact"),
        (lambda: line("sum(y):Q"), "exact"),
        (lambda: line().transform_filter(alt.datum.x > 1.5), "exact"),
        (lambda: line(color=alt.condition(alt.datum.y > 1, alt.value("red"), alt.value("blue"))), "exact"),
        (lambda: line().interactive(), "exact"),
    ],
)
def test_a_column_is_as_precise_as_its_use_demands(make, precision):
    asked = []
    with Run().current():
        ship = lambda value, wanted: asked.append((value, wanted))  # noqa: E731
        prepare(make(), ship=ship, drag={}, pin=False, controls={}, limits=Limits())
    assert [wanted for value, wanted in asked if np.array_equal(value, -BIG)] == [precision]


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("base.encode(x='x', y='hieght')", "no column `hieght`; did you mean `height`?"),
        ("base.encode(x='x:Q', y='hieght:Q')", "no column `hieght`; did you mean `height`?"),
        ("base.encode(x='x').transform_filter(alt.datum.hieght > k)", "no column `hieght`"),
        ("base.encode(y='height').transform_aggregate(top='max(height)')", "no column `height`"),
        ("base.encode(x='x').facet('kind:N')", "no column `kind`"),
        ("alt.Chart(alt.Data(values=[{'day': 1}])).mark_point().encode(x='dya:Q')", "did you mean `day`?"),
        ("alt.Chart('cars.json').mark_point().encode(x='a:Q')", "cannot load `cars.json`"),
        ("base.mark_image(url='dog.png').encode(x='x')", "cannot load images"),
        ("base.encode(x='x').transform_filter(f'datum.x {\"<\" if k > 1 else \">\"} 2')", "from `alt.datum`"),
        ("base.encode(x='x').transform_filter(f'datum.x < {k:.0%}')", "only a number, quoted text or a field's name"),
        ("base.encode(x='x').transform_filter(f'datum.hieght < {k}')", "no column `hieght`"),
        ("base.encode(x='x').properties(width=100 * k)", "cannot follow a control"),
        ("base.encode(x=alt.X('x').stack('zero' if k > 1 else 'center'))", "cannot follow a control"),
        ("base.encode(x=alt.X('x').scale(type='logg'))", "'logg' is an invalid value for `type`"),
        ("base.encode(x='x').transform_calculate(a='datum.x +')", "Vega cannot draw this chart"),
        ("base.encode(x='x').transform_calculate(x='datum.x.a.b')", "Vega failed as it drew"),
        ("base.encode(x='x').properties(title='$\\\\alhpa$')", "unknown command"),
        ("figure(base.encode(x='x'), drag={'y': k})", "which this chart lacks"),
        ("figure(base.encode(x='x', column='x:N'), pin=True)", "nothing to pin"),
        ("plot.lines(x, x, x_titel='a')", "did you mean `x_title`?"),
        ("plot.lines(x, {'prior': x}, colors={'proir': 'red'})", "did you mean `prior`?"),
        ("plot.lines(x, x, colors='oragne')", "did you mean `orange`?"),
        ("plot.lines(x, x[1:])", "do not make rows"),
        ("plot.heatmap(x, x[:3], np.ones((3, 4)))", "`z.T` swaps"),
        ("plot.image(np.eye(2), ['#zzz', 'red'])", "'#zzz' is not a colour"),
        ("plot.lines(x, x, label='a', colors='red' if k > 1 else 'blue')", "with no `label`"),
        ("plot.image(x)", "cannot have the shape (4,)"),
        ("plot.image(np.eye(2), 'virdis')", "did you mean `viridis`?"),
        ("plot.image(np.eye(2) * 1j)", "draw their `abs`"),
        ("plot.image(np.eye(2) * 2, categories=['a', 'b'])", "the value 2.0, which has no category"),
        ("plot.image(np.full((2, 2, 3), 200.0))", "divide them by 255"),
        ("plot.image(np.eye(2), extent=(0, 1))", "(left, right, bottom, top)"),
        ("plot.image(np.eye(2), y_log=True)", "linear y axis"),
        ("plot.contour(x, x[:3], np.ones((4, 3)))", "`z.T` swaps"),
        ("plot.contour(np.eye(3), levels=0.5)", "give a list of values"),
        ("plot.quiver(x, x, x, x[1:])", "do not fit together"),
        ("plot.polygon(x)", "an array with such a row"),
        ("plot.text(0, 0, 'a', ha='middle')", "`ha` cannot be 'middle'"),
        ("plot.graph(np.ones((2, 3)))", "give a square matrix"),
        ("plot.graph([('a', 'bb')], nodes=['a', 'b'])", "did you mean `b`?"),
        ("plot.surface(np.eye(3), azim=k)", "`azim` cannot follow a control"),
        ("plot.lines(x, x, aspect='square')", "use 'auto' or 'equal'"),
        ("plot.icon_array({'a': 0.2, 'b': 0.1})", "needs counts"),
    ],
)
def test_a_mistake_stops_the_build_at_its_line(tmp_path, code, message):
    with pytest.raises(BuildError) as raised:
        run(tmp_path, SETUP + code)
    assert str(raised.value).startswith("content/a.md:4: ")
    assert message in str(raised.value)


def test_a_column_may_have_a_dot_in_its_name(tmp_path):
    code = "alt.Chart(columns(**{'x': [1, 2], 'Dr. Lee': [3, 4]})).mark_point().encode(x='x', y='Dr. Lee')"
    svg = figure_in(run(tmp_path, code)).drawing.pictures[0].svg
    assert ">Dr. Lee<" in svg
    assert svg.partition("mark-symbol")[2].count("<path") == 2


@pytest.mark.parametrize("join", ["|", "&"])
def test_joined_plots_keep_one_legend_and_fit_each_layout(tmp_path, join):
    crowd = "plot.icon_array({'ill, with a positive test': 9, 'healthy, and negative': 91}, colors=['red', 'grey'])"
    wide, narrow = figure_in(run(tmp_path, f"{crowd} {join} plot.tree({{'ill': 9, 'well': 91}})")).drawing.pictures
    assert wide.svg.count("role-legend-entry") == narrow.svg.count("role-legend-entry") == 1
    assert 600 <= wide.width <= 680
    assert 300 <= narrow.width <= 336


@pytest.mark.parametrize(
    ("chart", "last", "off_scale"),
    [
        ("line.encode(x=alt.X('t').scale(domain=['2020-01-10T00:00', '2020-02-01T00:00']))", "01 February", True),
        ("line.encode(x=alt.X('t').scale(domain=[date(month=1), date(month=4)]))", "01 April", False),
        ("line.encode(x=alt.X('t').scale(domain=[date(month='Feb'), date(month=4)]))", "01 April", True),
        ("line + alt.Chart().mark_rule().encode(x=alt.datum(date(month=6)))", "01 June", False),
    ],
)
def test_a_time_axis_takes_dates_as_its_domain_or_as_a_place(tmp_path, chart, last, off_scale):
    code = f"""
        days = columns(t=np.arange('2020-01', '2020-03', dtype='datetime64[D]'), y=np.arange(60))
        line = alt.Chart(days).mark_line().encode(x='t', y='y')
        date = lambda month: alt.DateTime(year=2020, month=month)
        {chart}
    """
    drawing = figure_in(run(tmp_path, code)).drawing
    assert re.search(f"X-axis[^>]* to \\w+, {last} 2020", drawing.pictures[0].svg)
    assert drawing.off_scale == off_scale


def test_an_unchanged_figure_is_not_drawn_again(tmp_path, monkeypatch):
    first = figure_in(run(tmp_path, SETUP + "base.encode(x='x', y='height')"))
    monkeypatch.delattr(vl_convert, "vega_to_svg")
    assert figure_in(run(tmp_path, f"other = 1\n{SETUP}base.encode(x='x', y='height')")) == first


def test_the_controls_of_a_figure_are_its_params(tmp_path):
    figure = figure_in(run(tmp_path, "width = slider(1, 3, step=1)\nidle = toggle()\nplot.lines([0, 1], width)"))
    signals = json.loads(figure.drawing.script)["layouts"]["wide"]["spec"]["signals"]
    assert [signal["name"] for signal in signals if signal["name"].startswith("control_")] == ["control_width"]
    assert figure.controls == ("width",)


@pytest.mark.parametrize(
    ("label", "text"),
    [
        (r"$\theta_1^2$", "θ₁²"),
        (r"Rate $\lambda_{n+1}$", "Rate λₙ₊₁"),
        (r"$P(H \mid E)$", "P(H | E)"),
        (r"$\mu=0$", "μ = 0"),
        (r"$e^{-x}$", "e⁻ˣ"),
        (r"$\theta_B$", "θ_B"),
        ("From $5-$10", "From $5-$10"),
        ("Cost ($)", "Cost ($)"),
    ],
)
def test_maths_in_a_label_becomes_unicode(label, text):
    assert readable(label) == text


@pytest.mark.parametrize("name", PALETTE)
def test_each_colour_meets_wcag_aa_on_its_background(name):
    def luminance(color):
        channels = np.frombuffer(bytes.fromhex(color[1:]), np.uint8) / 255
        linear = np.where(channels <= 0.04045, channels / 12.92, ((channels + 0.055) / 1.055) ** 2.4)
        return linear @ [0.2126, 0.7152, 0.0722] + 0.05

    light, dark = PALETTE[name]
    assert luminance("#ffffff") / luminance(light) >= 4.5
    assert luminance(dark) / luminance("#16181d") >= 4.5


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a limit on address space")
def test_drawing_under_a_limit_on_address_space_is_refused_at_its_line(tmp_path, monkeypatch):
    monkeypatch.setattr("resource.getrlimit", lambda _: (2**31, 2**31))
    with pytest.raises(BuildError, match=r"content/a\.md:4: .* lift `ulimit -v`"):
        run(tmp_path, SETUP + "base.encode(x='x', y='height')")


def test_a_drawing_does_not_depend_on_what_the_process_drew_before(tmp_path):
    code = """
        x = np.arange(3)
        lines = plot.lines(x, {"a": x * slider(1, 3), "b": -x})
        lines & alt.Chart(columns(x=x)).mark_rect().encode(x="x:O", color="x:Q")
    """
    drawings = []
    for name in ("first", "second"):
        (tmp_path / name).mkdir()
        drawings.append(figure_in(run(tmp_path / name, code)).drawing)
    assert "url(#" in str(drawings[0])
    assert drawings[0] == drawings[1]


def test_a_figure_that_does_not_end_its_block_is_warned_of(tmp_path):
    outcome = run(tmp_path, SETUP + "figure(plot.lines(x, x))\ntable = len\ntable(x)\nfigure(plot.lines(x, k * x))")
    assert [warning.what for warning in outcome.warnings] == ["this `figure` is not shown"]

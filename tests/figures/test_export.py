"""A figure as a stand-alone Vega-Lite spec."""

import base64
import io
import json

import altair as alt
import numpy as np
import pytest
import vl_convert
from PIL import Image

from explorable.errors import UsageError
from explorable.figures.standalone import standalone_spec
from explorable.limits import Limits
from support.figures import figure_in, run

CODE = """
slope = slider(0.1, 0.5, step=0.1, value=0.2, label="$\\\\beta$")
power = slider(values=[1, 2, 4], value=2)
flipped = toggle()
x = np.arange(5.0)
curves = {"straight": slope * x, "bent": (-1 if flipped else 1) * x**power}
plot.lines(x, curves, title=f"Power {power}") + alt.Chart().mark_rule().encode(x=alt.datum(slope * power))
"""
X = np.arange(5.0)


@pytest.fixture(scope="module")
def export(tmp_path_factory):
    outcome = run(tmp_path_factory.mktemp("project"), CODE)
    return lambda vary=None, **limits: standalone_spec(figure_in(outcome), outcome, vary, Limits(**limits))


def marks(node, kind):
    if node.get("marktype") == kind and node["role"] in ("mark", "title-text"):
        yield node["items"]
    for child in node.get("items", ()):
        yield from marks(child, kind)


def test_it_is_valid_vega_lite_with_bound_params(export):
    spec = json.loads(json.dumps(export(), allow_nan=False))
    alt.LayerChart.validate(spec)
    binds = {param["name"]: param["bind"] for param in spec["params"] if "bind" in param}
    assert binds["control_slope"] == {"input": "range", "min": 0.1, "max": 0.5, "step": 0.1, "name": "β "}
    assert binds["control_power"]["options"] == [1, 2, 4]
    assert binds["control_flipped"]["input"] == "checkbox"


def test_a_viewer_draws_the_state_that_its_params_name(export):
    spec = export()
    for param in spec["params"]:
        if "bind" in param:
            param["value"] = {"control_slope": 0.1 * 3, "control_power": 4, "control_flipped": True}[param["name"]]
    scene = vl_convert.vegalite_to_scenegraph(spec, allowed_base_urls=[])["scenegraph"]
    straight, bent = (np.array([[item["x"], item["y"]] for item in items]) for items in marks(scene, "line"))
    pixels_per_unit = (bent[4, 1] - bent[0, 1]) / 4**4
    np.testing.assert_allclose(bent[:, 1] - bent[0, 1], X**4 * pixels_per_unit)
    np.testing.assert_allclose(straight[0, 1] - straight[:, 1], 0.3 * X * pixels_per_unit)
    assert next(marks(scene, "rule"))[0]["x"] == pytest.approx(0.3 * 4 * straight[1, 0])
    assert "Power 4" in [items[0]["text"] for items in marks(scene, "text")]


def test_each_series_has_rows_only_for_its_own_controls(export):
    assert max(map(len, export()["datasets"].values())) == 5 * 5 + 5 * 3 * 2
    assert max(map(len, export(["power"])["datasets"].values())) == 5 + 5 * 3


def test_past_the_limit_it_asks_which_controls_to_vary(export):
    with pytest.raises(UsageError, match=r"--vary .*`slope` \(5 positions\)"):
        export(export_rows=50)
    with pytest.raises(UsageError, match="did you mean `power`"):
        export(["pwoer"])


def test_a_viewer_in_any_zone_reads_a_date_as_its_own_midnight(tmp_path):
    code = "alt.Chart(alt.Data(values=[{'day': '2024-05-01'}])).mark_tick().encode(x='day:T')"
    outcome = run(tmp_path, code)
    [rows] = standalone_spec(figure_in(outcome), outcome, None, Limits())["datasets"].values()
    assert rows == [{"day": "2024-05-01T00:00:00"}]


def viewed(tmp_path, code, **values):
    """The scene that a viewer draws of an exported figure, with its inputs at these values."""
    outcome = run(tmp_path, code)
    spec = standalone_spec(figure_in(outcome), outcome, None, Limits())
    for param in (param for param in spec["params"] if "bind" in param):
        param["value"] = values.get(param["name"].removeprefix("control_"), param["value"])
    return vl_convert.vegalite_to_scenegraph(spec, allowed_base_urls=[])["scenegraph"]


def places(items):
    return np.array([[item["x"], item["y"]] for item in items])


def test_an_image_has_a_picture_for_each_state(tmp_path):
    code = "k = slider(1, 3)\nplot.image(k * np.array([[0, 10], [20, 80]]), 'gray', vmin=0, vmax=256, origin='lower')"
    [[image]] = marks(viewed(tmp_path, code, k=3), "image")
    picture = Image.open(io.BytesIO(base64.b64decode(image["url"].partition(",")[2])))
    assert np.array(picture.convert("RGBA").convert("L")).tolist() == [[60, 240], [0, 30]]
    assert image["width"] == pytest.approx(image["height"])


def test_units_are_equal_in_every_state(tmp_path):
    code = "k = slider(1, 9)\nplot.circle((0, 0), 1) + plot.arrow(0, 0, k, k)"
    scene = viewed(tmp_path, code, k=9)
    across, down = np.ptp(places(next(marks(scene, "line"))[:-1]), axis=0)
    assert across == pytest.approx(down)
    assert next(marks(scene, "symbol"))[0]["angle"] == pytest.approx(-45)


@pytest.mark.parametrize("in_logs", [False, True])
def test_a_bound_input_switches_an_axis(tmp_path, in_logs):
    code = """
        base, in_logs = slider(2, 3), toggle()
        x = np.arange(4)
        up = alt.Y("y", scale=alt.Scale(type="log" if in_logs else "linear"))
        alt.Chart(columns(x=x, y=base**x)).mark_line().encode(x="x", y=up)
    """
    [line] = filter(None, marks(viewed(tmp_path, code, base=3, in_logs=in_logs), "line"))
    steps = np.diff(places(line)[:, 1])
    np.testing.assert_allclose(steps / steps[0], [1, 1, 1] if in_logs else [1, 3, 9])

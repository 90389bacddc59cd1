"""A chart ships the fields that it uses, and no others."""

import json

import pytest

from explorable.errors import BuildError
from explorable.figures.standalone import standalone_spec
from explorable.limits import Limits
from support.figures import figure_in, run

SETUP = """
import pandas as pd
k = slider(1, 3, step=1)
given = dict(dept=["ops", "ops", "dev"], age=[30, 41, 52], height=[160, 170, 185], id=[1, 2, 3])
given |= dict(label=[f"{SECRET}{n}@example.org" for n in range(3)], value=[SECRET, SECRET + 1, SECRET + 2])
staff = pd.DataFrame(given)
base = alt.Chart(staff).mark_point()
dots = base.encode(x="age:Q")
ids = alt.Chart(pd.DataFrame({"id": [1, 2, 3]})).mark_point()
nested = [{"who": {"age": row["age"], "label": row["label"]}} for row in staff.to_dict("records")]
square = {"type": "Polygon", "coordinates": [[[0, 0], [0, 1], [1, 1], [0, 0]]]}
lands = {"features": [{"type": "Feature", "geometry": square, "properties": row} for row in staff.to_dict("records")]}
parts = [{"type": "Polygon", "arcs": [[0]], "properties": row} for row in staff.to_dict("records")]
topology = {"type": "Topology", "arcs": square["coordinates"]}
topology["objects"] = {"lands": {"type": "GeometryCollection", "geometries": parts}}
"""


def published(folder, chart, secret):
    """All that a page or an export holds of a chart."""
    (folder := folder / str(secret)).mkdir()
    outcome = run(folder, f"SECRET = {secret}\n{SETUP}{chart}")
    figure = figure_in(outcome)
    return figure.drawing, outcome.model, standalone_spec(figure, outcome, None, Limits())


@pytest.mark.parametrize(
    "chart",
    [
        "base.mark_bar().encode(x='dept', y='mean(age)')",
        "base.mark_bar().encode(y='count()')",
        "alt.Chart(staff.rename(columns={'age': '2020'})).mark_point().encode(x='2020')",
        "alt.Chart(alt.InlineData(topology, format={'type': 'topojson', 'feature': 'lands'})).mark_geoshape()",
        "alt.Chart(columns(**given)).mark_bar().encode(x='dept', y='mean(age)')",
        "alt.Chart(staff.assign(age=staff.age * k, value=staff.value * k)).mark_bar().encode(x='dept', y='age')",
        "alt.Chart(columns(age=k * np.array(given['age']), value=k * staff.value)).mark_point().encode(x='age')",
        "base.encode(x=alt.X('age', title='value').axis(labelExpr='datum.value + datum.label'))",
        "base.transform_fold(['age', 'height']).encode(x='value:Q', y='key:N')",
        "dots.transform_calculate(label='datum.dept').encode(tooltip='label:N').interactive()",
        "dots + alt.Chart(pd.DataFrame({'value': [40]})).mark_rule().encode(x='value')",
        "ids.transform_lookup('id', alt.LookupData(staff, 'id', ['age'])).encode(x='age:Q')",
        "ids.transform_lookup('id', alt.LookupData(staff, 'id'), as_='who').encode(x='who.age:Q')",
        "base.transform_aggregate(old='argmax(age)').encode(x='old.height:Q')",
        "alt.Chart(alt.Data(values=nested)).mark_point().encode(x='who.age:Q')",
        "alt.Chart(alt.InlineData(staff.to_csv(), format={'type': 'csv'})).mark_point().encode(x='age:Q')",
        "alt.Chart(alt.InlineData(lands, format={'property': 'features'})).mark_geoshape()"
        ".encode(color='properties.age:Q')",
        "base.encode(x=alt.X(choice(['age', 'height']), type='quantitative'))",
    ],
)
def test_nothing_published_depends_on_an_unused_field(tmp_path, chart):
    first, second = (published(tmp_path, chart, secret) for secret in (51234, 62345))
    assert first == second
    assert "<path" in first[0].pictures[0].svg.partition("role-mark")[2]


@pytest.mark.parametrize(
    ("chart", "fields"),
    [
        ("dots.encode(tooltip=['dept', 'id'])", "dept id"),
        ("dots.transform_filter('datum[\"height\"] > 165')", "height"),
        ("dots.transform_filter(alt.FieldOneOfPredicate('dept', ['ops']))", "dept"),
        ("dots.transform_window(n='rank()', sort=[{'field': 'height'}], groupby=['dept'])", "height dept"),
        ("dots.encode(y=alt.Y('dept', sort={'field': 'height', 'op': 'max'}))", "dept height"),
        ("dots.encode(y=alt.Y('id', aggregate={'argmax': 'height'}))", "id height"),
        ("dots.encode(color=alt.when(alt.datum.id > 1).then('dept').otherwise(alt.value('red')))", "id dept"),
        ("dots.mark_point(size=alt.expr('datum.height'))", "height"),
        ("dots.add_params(alt.selection_point(fields=['dept']))", "dept"),
        ("dots.mark_point(size=alt.expr('data(\"inline_0\")[0].height'))", "height"),
        ("dots.facet('dept')", "dept"),
        ("dots.encode(y=alt.Y(alt.repeat(), type='quantitative')).repeat(['id', 'height'])", "id height"),
        ("base.transform_pivot('dept', 'age', groupby=['id']).encode(x='ops:Q')", "dept id"),
        ("dots.encode(y=alt.Y('id' if k < 3 else 'height', type='quantitative'))", "id height"),
        (
            "which = alt.param(value='id', bind=alt.binding_select(options=['id', 'height']))\n"
            "dots.transform_calculate(y=f'datum[{which.name}]').encode(y='y:Q').add_params(which)",
            "id height",
        ),
        (
            "pick = alt.selection_interval(encodings=['y'])\n"
            "other = alt.Chart(columns(height=[150, 190])).mark_tick().encode(y='height').add_params(pick)\n"
            "dots.transform_filter(pick) | other",
            "height",
        ),
        ("dots.mark_point(tooltip={'content': 'data'})", "dept height id label value"),
    ],
)
def test_a_field_is_kept_wherever_it_is_used(tmp_path, chart, fields):
    datasets = json.loads(figure_in(run(tmp_path, f"SECRET = 1\n{SETUP}{chart}")).drawing.script)["datasets"]
    assert {frozenset(row) for rows in datasets.values() for row in rows} == {frozenset(["age", *fields.split()])}


@pytest.mark.parametrize("length", ["7", "slider(1, 9, step=1, value=7)"])
def test_an_unused_column_still_decides_the_number_of_rows(tmp_path, length):
    code = f"alt.Chart(columns(kind='a', unused=np.arange({length}))).mark_text().encode(x='kind', text='count()')"
    assert ">7</text>" in figure_in(run(tmp_path, code)).drawing.pictures[0].svg


def test_a_chart_that_could_read_any_column_is_refused(tmp_path):
    chart = """
typed = alt.param(value='age', bind=alt.binding(input='text'))
base.transform_calculate(x=f'datum[{typed.name}]').encode(x='x:Q').add_params(typed)"""
    with pytest.raises(BuildError, match="could publish any column"):
        run(tmp_path, f"SECRET = 1\n{SETUP}{chart}")

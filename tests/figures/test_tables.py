"""Tables from DataFrames: their indexes, their headings and their dates."""

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from explorable import table
from explorable.errors import BuildError
from support.figures import move, run

STAFF = pd.DataFrame({"dept": ["ops", "ops", "dev"], "age": [30, 41, 52]})
CHAPTERS = {
    "tables": [
        """
        import pandas as pd
        oldest = slider(45, 55, step=10, value=45)
        staff = pd.DataFrame({"dept": ["ops", "ops", "dev"], "age": [30, 41, 52], "pay": [1, 2, 3]})
        staff[staff.age < oldest].groupby("dept").agg(["min", "max"])
        """,
        """
        days = pd.date_range("2024-01-01", periods=2).as_unit("ns")
        table(pd.DataFrame({"day": days + pd.Timedelta(days=oldest), "n": [oldest, 2]}), name="days")
        """,
    ]
}


def cells(given, **options):
    return {heading: column.tolist() for heading, column in table(given, **options).items()}


@pytest.mark.parametrize(
    ("frame", "shown"),
    [
        (STAFF.groupby("dept").mean(), {"dept": ["dev", "ops"], "age": ["52", "35.5"]}),
        (STAFF.describe().head(2), {"": ["count", "mean"], "age": ["3", "41"]}),
        (STAFF.sort_values("dept")[["age"]], {"age": ["52", "30", "41"]}),
        (pd.DataFrame({"n": [1]}, index=[2020]), {"": ["2020"], "n": ["1"]}),
        (STAFF.assign(n=1).set_index(["dept", "age"]).head(1), {"dept": ["ops"], "age": ["30"], "n": ["1"]}),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), {"a": ["1"], "a (2)": ["2"]}),
        (pd.DataFrame({"n": [1]}, index=pd.to_datetime(["2024-03-01"])), {"": ["2024-03-01"], "n": ["1"]}),
    ],
)
def test_an_index_is_shown_unless_it_only_counts_the_rows(frame, shown):
    assert cells(frame) == shown


@pytest.mark.parametrize(
    ("column", "format", "texts"),
    [
        (np.array(["2024-01-01", "NaT"], "datetime64[ns]"), "", ["2024-01-01", "undefined"]),
        (np.array(["2024-01-01T09:30", "2024-01-02"], "datetime64[ns]"), "", ["2024-01-01 09:30", "2024-01-02 00:00"]),
        (np.array(["2024-02"], "datetime64[M]"), "", ["2024-02"]),
        ([np.datetime64("2024-02-03", "ns")], "%d/%m", ["03/02"]),
        (pd.date_range("2024-05-01", periods=1, tz="Asia/Tokyo"), "", ["2024-05-01"]),
        (pd.Series(pd.date_range("2024-05-01", periods=1)), lambda day: f"{day.year}!", ["2024!"]),
        (np.array([72, 1, -1], "timedelta64[h]").astype("m8[ns]"), "", ["3 days", "1:00:00", "-1:00:00"]),
    ],
)
def test_times_read_as_times(column, format, texts):
    assert cells({"when": column}, formats={"when": format}) == {"when": texts}


def test_a_format_goes_by_any_level_of_a_heading():
    summary = STAFF.groupby("dept").agg(["min", "max"]).head(1)
    assert list(cells(summary, formats={"age": ".1f", "max": ".2f"}).values()) == [["dev"], ["52.0"], ["52.00"]]


def test_columns_that_come_and_go_at_many_positions_are_refused(tmp_path):
    code = "import pandas as pd\npd.DataFrame(np.ones((1, slider(1, 70, step=1, value=1))))"
    with pytest.raises(BuildError, match="columns cannot follow a control"):
        run(tmp_path, code)


def test_rows_and_groups_of_columns_have_headings_on_the_page(site, open_page):
    page = open_page(site / "tables.html")
    move(page, oldest=55)
    expect(page.locator("#table-1 thead th")).to_have_text(["age", "pay", "dept", "min", "max", "min", "max"])
    expect(page.locator("#table-1 thead th[colspan='2']")).to_have_count(2)
    expect(page.locator("#table-1").get_by_role("rowheader")).to_have_text(["dev", "ops"])
    expect(page.locator("#table-1 tbody td")).to_have_text(["52", "52", "3", "3", "30", "41", "1", "2"])
    expect(page.locator("#table-2 tbody td")).to_have_text(["2024-02-25", "55", "2024-02-26", "2"])
    expect(page.locator("#table-2 #days")).to_have_count(1)

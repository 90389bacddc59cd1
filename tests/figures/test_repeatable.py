"""A figure is the same in every build, for every reader, and before and after it goes live."""

import re

import altair as alt
import numpy as np
import pytest
from scipy import stats

from explorable.errors import BuildError
from explorable.figures.patches import patched_vega
from support.figures import Seen, figure_in, move, run

SKEWED = stats.expon.ppf(np.linspace(0.02, 0.98, 25))
CHAPTERS = {
    "random": [
        """
        least = slider(0, 50, step=10, value=0)
        base = alt.Chart(columns(x=np.arange(300))).transform_filter(alt.datum.x >= least).mark_point().encode(x="x")
        base.transform_calculate(y="random()").encode(y="y:Q")
        """,
        "base.transform_calculate(y='sampleNormal(5, 2)').encode(y='y:Q')",
        "base.transform_sample(20).encode(y='x')",
        "base.mark_point(yOffset=alt.expr('40 * random()'))",
        f"""
        skewed = alt.Chart(columns(v=1e6 + np.array({SKEWED.tolist()})))
        skewed.transform_calculate(v="datum.v - 1e6").mark_errorbar(extent="ci").encode(y="v")
        """,
    ],
    "dates": [
        """
        import pandas as pd
        def bars(days, x="monthdate(day):O"):
            return alt.Chart(pd.DataFrame({"day": days, "mm": [3, 9]})).mark_bar().encode(x=x, y="mm")
        bars(["2024-05-01", "2024-05-02"])
        """,
        "bars(['2024-05-01', '2024-05-02'], 'utcmonthdate(day):O')",
        "bars(['May 1 2024 23:30', '2024/05/02'])",
        "bars(pd.date_range('2024-05-01', periods=2))",
        "bars(pd.date_range('2024-05-01', periods=2, tz='Asia/Tokyo'))",
        "bars([1714521600000, 1714694399000])",
        """
        written = bars(['2024-05-01', '2024-05-02'], 'name:N')
        written.transform_calculate(name="'May 0' + date(datum.day)")
        """,
    ],
}


def test_random_marks_stay_put_when_the_figure_goes_live_and_when_a_control_returns(site, open_page):
    still, live = (open_page(site / "random.html", java_script_enabled=on) for on in (False, True))
    for number in (1, 2, 3, 4):
        seen = Seen(live, number)
        for least in (50, 0):
            move(live, least=least)
        wanted = Seen(still, number, live=False).places("symbol")
        for _ in range(50):  # the axes may still be refitting
            drawn = seen.places("symbol")
            if drawn.shape == wanted.shape and np.allclose(drawn[drawn[:, 0].argsort()], wanted, atol=1.5):
                break
            live.wait_for_timeout(100)
        np.testing.assert_allclose(drawn[drawn[:, 0].argsort()], wanted, atol=1.5)
        assert len(drawn) == (20 if number == 3 else 300)
        assert np.ptp(drawn[:, 1]) > 30


def test_a_figure_that_went_live_elsewhere_returns_to_its_starting_picture(site, open_page):
    wanted = Seen(open_page(site / "random.html", java_script_enabled=False), 4, live=False).places("symbol")
    page = open_page((site / "random.html").as_uri() + "?least=50")
    seen = Seen(page, 4)
    assert len(seen.places("symbol")) == 250
    move(page, least=0)
    drawn = seen.places("symbol")
    np.testing.assert_allclose(drawn[drawn[:, 0].argsort()], wanted, atol=0.5)


@pytest.mark.parametrize(("number", "law"), [(1, stats.uniform()), (2, stats.norm(5, 2))])
def test_seeded_draws_follow_their_distribution(site, open_page, number, law):
    seen = Seen(open_page(site / "random.html"), number)
    zero, one = seen.pixels("y", [0, 1])
    drawn = (seen.places("symbol")[:, 1] - zero) / (one - zero)
    assert stats.kstest(drawn, law.cdf).pvalue > 0.01
    assert stats.pearsonr(drawn[1:], drawn[:-1]).pvalue > 0.01


@pytest.mark.parametrize("scripts", [False, True])
def test_a_confidence_interval_is_the_percentile_bootstraps(site, open_page, scripts):
    seen = Seen(open_page(site / "random.html", java_script_enabled=scripts), 5, live=scripts)
    wanted = stats.bootstrap([SKEWED], np.mean, n_resamples=100_000, method="percentile", rng=0).confidence_interval
    start = seen.places("rule")[-1, 1]
    drawn = [start, start + float(seen.attributes(".mark-rule.role-mark line", "y2")[0])]
    np.testing.assert_allclose(drawn, seen.pixels("y", wanted), atol=2)


@pytest.mark.parametrize("zone", ["America/Los_Angeles", "Pacific/Auckland"])
def test_dates_read_as_written_in_any_time_zone(site, open_page, zone):
    page = open_page(site / "dates.html", timezone_id=zone)
    for number in range(1, len(CHAPTERS["dates"]) + 1):
        assert Seen(page, number).texts('[aria-label^="X-axis"] .role-axis-label text') == ["May 01", "May 02"]


def test_altair_validates_alike_whatever_ran_before(tmp_path):
    live = "alt.Chart(columns(x=[1])).mark_point().encode(alt.X('x', bin=alt.Bin(step=slider(1, 2))))"
    for code in ("pass", live):
        with pytest.raises(BuildError, match=r"a\.md:2: .*bogus"):
            run(tmp_path, f"{code}\nunused = alt.Scale(type='bogus')")
    assert alt.api._predicate_to_condition.__module__ == alt.api.__name__
    with pytest.raises(alt.utils.schemapi.SchemaValidationError):
        alt.Scale(type="bogus")


def test_a_patch_that_matches_nothing_in_vega_is_an_error():
    with pytest.raises(RuntimeError, match="nothing in Vega's bundle matches"):
        patched_vega("const vega = {};")


def test_two_builds_draw_the_same_bytes(tmp_path):
    code = """
        base = alt.Chart(columns(x=np.arange(40))).transform_sample(30).transform_calculate(y="random()")
        base.mark_point().encode(x="x", y="y:Q") + base.mark_errorband(extent="ci").encode(y="y:Q")
    """
    drawings = []
    for name in ("first", "second"):
        (tmp_path / name).mkdir()
        drawings.append(figure_in(run(tmp_path / name, code)).drawing)
    assert drawings[0] == drawings[1]
    assert not re.search(r'random\(|"ci[01]"|"sample"', drawings[0].script)

"""Wherever the page moves marks without Vega, they are within half a pixel of where Vega draws them."""

import pytest

from support.course import PAGES
from support.figures import beside_vega


@pytest.mark.parametrize("name", PAGES)
def test_every_figure_is_as_vega_draws_it(course_site, open_page, name):
    reports = beside_vega(open_page(course_site / f"{name}.html"))
    assert [fault for report in reports for fault in report["faults"]] == []
    assert 2 * sum(report["plain"] for report in reports) >= len(reports)

"""The theme, on every page of the book in content/."""

import pytest

from support.readers import axe_violations, scrolls_sideways

PHONE = {"width": 360, "height": 740}


@pytest.mark.parametrize(("scheme", "window"), [("light", {"width": 1280, "height": 900}), ("dark", PHONE)])
def test_every_page_is_accessible_and_fits_its_window(course_site, open_page, scheme, window):
    pages = sorted(course_site.rglob("*.html"))
    assert len(pages) > 12
    faults = {}
    for path in pages:
        page = open_page(path, color_scheme=scheme, viewport=window, reduced_motion="reduce")
        page.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)")
        faults[path.name] = axe_violations(page) + ["scrolls sideways"] * scrolls_sideways(page)
        page.close()
    assert {name: found for name, found in faults.items() if found} == {}

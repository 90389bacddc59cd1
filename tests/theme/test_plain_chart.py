from playwright.sync_api import expect

from support.projects import build_site

CHAPTER = """
# No control

```scenario
rows = alt.Data(values=[{"x": 1, "y": 3}, {"x": 2, "y": 1}, {"x": 3, "y": 2}])
alt.Chart(rows).mark_point().encode(x="x:Q", y="y:Q", tooltip="y:Q").interactive()
```
"""


def test_a_chart_is_live_on_a_page_with_no_control(tmp_path, open_page):
    page = open_page(build_site(tmp_path, {"content/index.md": CHAPTER}) / "index.html")
    page.locator(".mark-symbol path").first.hover(force=True)
    expect(page.locator(".chart-tip")).to_contain_text("3")
    page.get_by_role("button", name="Data").click()
    expect(page.locator(".chart-data tbody tr")).to_have_count(3)

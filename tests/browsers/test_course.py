"""The book in content/, in Firefox and WebKit."""


def test_a_shared_link_opens_to_its_values(tab, course_site):
    tab.open((course_site / "one-page.html").as_uri() + "?heads=30#figure-1", 360, 740)
    assert tab.evaluate("() => [innerWidth, explorable.get('heads')]") == [360, 30]

import shutil
from contextlib import contextmanager
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from xml.etree import ElementTree

from playwright.sync_api import expect

from explorable.render import Entry, navigation
from support.projects import build_site
from support.readers import expect_sentence, set_controls

PROSE = "more/règle de Bayes.html"


@contextmanager
def host(folder, not_found):
    """A static host that answers a wrong address with the site's 404 page, as GitHub Pages does."""

    class Handler(SimpleHTTPRequestHandler):
        error_message_format = not_found.read_text(encoding="utf-8").replace("%", "%%")

        def __init__(self, *arguments):
            super().__init__(*arguments, directory=folder)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def loaded_scripts(page):
    sources = page.eval_on_selector_all("script[src]", "all => all.map(script => script.src)")
    return sorted(source.rpartition("/")[2].partition(".")[0] for source in sources)


def test_the_home_page_lists_parts_and_typeset_titles(book, open_page):
    page = open_page(book / "index.html")
    expect(page.locator("h1")).to_have_text("A <small> book")
    expect(page.locator("h2")).to_have_text(["Figures", "Controls", "Prose"])
    expect(page.locator(".chapters a math")).to_have_count(1)
    page.get_by_role("link", name="Estimating").click()
    expect(page).to_have_title("Estimating θ · A <small> book")


def test_previous_and_next_go_through_folders(book, open_page):
    page = open_page(book / "widgets.html")
    page.locator("[rel=next]").click()
    expect(page.locator("h1")).to_have_text("La règle")
    expect(page.locator("[rel=next]")).to_have_count(0)
    page.locator("[rel=prev]").click()
    expect(page.locator("h1")).to_have_text("Widgets")


def test_the_outline_marks_the_section_being_read(book, open_page):
    page = open_page(book / "widgets.html")
    for section in ("A curve", "Seeds"):
        page.get_by_label("On this page").get_by_role("link", name=section).click()
        expect(page.locator("[aria-current=location]")).to_have_count(1)
        expect(page.get_by_role("heading", name=section)).to_be_in_viewport()
    expect(page.locator("[aria-current=location]")).to_have_text("Seeds")


def test_the_contents_are_a_drawer_on_a_phone(book, open_on_phone):
    page = open_on_phone(book / "widgets.html")
    drawer = page.get_by_role("navigation", name="Contents")
    expect(drawer).to_be_hidden()
    page.get_by_role("button", name="Contents").tap()
    drawer.get_by_role("link", name="Steps").tap()
    expect(drawer).to_be_hidden()
    expect(page.get_by_role("heading", name="Steps")).to_be_in_viewport()


def test_a_page_knows_only_the_chapters_near_it():
    entries = [Entry(f"{number}.html", "", "") for number in range(2_000)]
    for index in (0, 3, 1_000, 1_999):
        nearby = navigation(entries, index).nearby
        assert len(nearby) == 25 and entries[index] in nearby


def test_a_page_loads_only_the_scripts_it_uses(book, open_page):
    assert loaded_scripts(open_page(book / PROSE)) == ["shell"]
    assert "page:model" not in (book / PROSE).read_text(encoding="utf-8")
    page = open_page(book / "controls.html")
    assert loaded_scripts(page) == ["main", "shell", "widgets"]
    page.keyboard.press("Control+k")
    page.get_by_role("searchbox").fill("coin")
    expect(page.locator("dialog li").first).to_be_visible()
    assert loaded_scripts(page) == ["main", "search", "search-index", "shell", "widgets"]


def test_search_ranks_marks_and_opens_sections(book, open_page):
    page = open_page(book / "widgets.html")
    page.get_by_role("button", name="Search").click()
    box, results = page.get_by_role("searchbox"), page.locator("dialog li strong")
    for query, headings in [
        ("XYLO", ["Xylophone", "Вывод"]),
        ("elan xylophone", ["Вывод"]),
        ("</script> élan", ["Вывод"]),
        ("elan trombone", []),
        ("вывод", ["Вывод"]),
    ]:
        box.fill(query)
        expect(results).to_have_text(headings)
    expect(page.locator("dialog mark")).to_have_text("Вывод")
    box.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("h2:target")).to_have_text("Вывод")

    page.get_by_role("button", name="Search").click()
    box.fill("estimating θ")
    expect(results.first).to_have_text("Estimating θ")
    box.press("Enter")
    expect(page).to_have_title("Estimating θ · A <small> book")


def test_search_takes_words_as_people_type_them_and_keeps_answers_secret(book, open_page):
    page = open_page(book / "index.html")
    page.get_by_role("button", name="Search").click()
    for query, headings in [
        ("flat priors", ["Estimating θ"]),
        ('"flat prior"', ["Estimating θ"]),
        ("“prior flat”", []),
        ("distance?", ["Play"]),
        ("dividing", ["Steps"]),
        ("prevalence", ["Plain controls"]),
        ("wins more often", ["Guess"]),
        ("what it tells us", ["Estimating θ"]),
        ('"were off by"', []),
    ]:
        page.get_by_role("searchbox").fill(query)
        expect(page.locator("dialog li strong")).to_have_text(headings)
        expect(page.locator("dialog [role=status]")).not_to_be_empty()


def test_search_marks_the_word_on_its_page_even_in_a_later_step(book, open_page):
    page = open_page(book / "index.html")
    for query, word in [("divide", "Divide"), ("centre", "Centre")]:
        page.get_by_role("button", name="Search").click()
        page.get_by_role("searchbox").fill(query)
        page.locator("dialog li a").click()
        expect(page.locator("main mark")).to_have_text([word])
        expect(page.locator("main mark")).to_be_in_viewport()
        assert "?" not in page.url
    set_controls(page, shape=[1] * 11)
    expect_sentence(page, "Centre 5.0000.")


def test_search_lists_every_result(tmp_path, open_page):
    text = "".join(f"## Part {number}\n\nA needle.\n\n" for number in range(130))
    page = open_page(build_site(tmp_path, {"content/index.md": text}) / "index.html")
    page.get_by_role("button", name="Search").click()
    page.get_by_role("searchbox").fill("needle")
    page.locator("dialog li").last.scroll_into_view_if_needed()
    expect(page.locator("dialog li")).to_have_count(130)


def test_tags_and_sitemap_use_the_sites_url(book, open_page):
    page = open_page(book / "coin.html")
    tags = page.eval_on_selector_all("meta", "all => all.map(m => [m.name || m.getAttribute('property'), m.content])")
    expected = {
        "description": "A coin & what it tells us.",
        "og:title": "Estimating θ",
        "og:url": "https://example.org/book/coin.html",
    }
    assert expected.items() <= dict(tags).items()
    paths = ["", "coin.html", "controls.html", "widgets.html", "more/r%C3%A8gle%20de%20Bayes.html"]
    listed = {url[0].text for url in ElementTree.parse(book / "sitemap.xml").getroot()}
    assert listed == {f"https://example.org/book/{path}" for path in paths}


def test_a_moved_site_works_under_a_sub_path_and_asks_for_nothing_else(book, tmp_path, open_page):
    shutil.copytree(book, tmp_path / "course" / "bayes")
    with host(tmp_path, book / "404.html") as origin:
        page = open_page(f"{origin}/course/bayes/coin.html")
        set_controls(page, heads=1)
        expect_sentence(page, f"After 1 head the mean is {3 / 8:.3f}")
        loads = page.evaluate("performance.getEntriesByType('resource').map(r => [r.name, r.responseStatus])")
    assert loads
    assert all(url.startswith((f"{origin}/course/bayes/", "data:")) and status < 400 for url, status in loads)


def test_the_404_page_finds_home_from_any_depth(tmp_path, open_page):
    site = build_site(tmp_path / "project", {"content/index.md": "# Home"})
    assert not (site / "sitemap.xml").exists()
    shutil.copytree(site, tmp_path / "host" / "course" / "bayes")
    with host(tmp_path / "host", site / "404.html") as origin:
        page = open_page(f"{origin}/course/bayes/no/such/page.html")
        expect(page.locator("h1")).to_have_css("font-weight", "700")
        expect(page.get_by_role("link")).to_have_attribute("href", f"{origin}/course/bayes/index.html")


def test_the_site_carries_its_licence_notices(book):
    notices = (book / "licences.txt").read_text(encoding="utf-8")
    assert "SIL OPEN FONT LICENSE" in notices.upper()
    assert "University of Washington" in notices

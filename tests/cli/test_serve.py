import shutil
import socket
import sys
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from support.commands import eventually, invoke, previewing
from support.projects import write_project

PATIENCE = {"timeout": 60_000}
FILLER = "A paragraph.\n\n" * 80
LIVE = f"""# Live

```scenario
import helper
k = slider(1, 9, step=1, value=2, label="Count")
total = k * helper.FACTOR + int(open("extra.txt").read()) + int(open("../outside.txt").read())
```

The total is {{{{ total }}}}.

{FILLER}"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    files = {
        "content/live.md": LIVE,
        "content/helper.py": "FACTOR = 10",
        "content/extra.txt": "0",
        "outside.txt": "0",
        "content/part/index.md": "# Part\n\n![A dot](dot.svg)",
        "content/part/dot.svg": "<svg/>",
        "content/draft.md": "---\ndraft: true\n---\n# Not yet",
        "content/.env": "SECRET",
    }
    return write_project(tmp_path_factory.mktemp("preview"), files)


@pytest.fixture(scope="module")
def address(project):
    with previewing(project) as address:
        yield address


def get(address, path, **headers):
    connection = HTTPConnection(urlsplit(address).netloc, timeout=120)
    connection.request("GET", path, headers=headers)
    response = connection.getresponse()
    return response.status, response.read().decode()


def test_it_serves_the_site_with_its_drafts_and_writes_nothing(project, address):
    assert address.startswith("http://127.0.0.1:")
    assert "Not yet" in get(address, "/draft.html")[1]
    assert get(address, "/part/dot.svg") == (200, "<svg/>")
    assert [get(address, path)[0] for path in ("/", "/part/?k=1", "/part")] == [200, 200, 302]
    assert not (project / "site").exists()


@pytest.mark.parametrize("path", ["/.env", "/helper.py", "/live.md", "/../outside.txt", "/%2e%2e/outside.txt"])
def test_it_serves_nothing_but_the_site(address, path):
    assert get(address, path)[0] == 404


@pytest.mark.parametrize(
    ("host", "status"), [("localhost:1", 200), ("example.org", 403), ("localhost.example.org", 403)]
)
def test_it_answers_only_to_its_own_name(address, host, status):
    assert get(address, "/", Host=host)[0] == status


def test_each_kind_of_edit_reloads_and_keeps_controls_and_scroll(project, address, open_page):
    page = open_page(f"{address}live.html")
    page.evaluate("explorable.set({k: 5})")
    page.evaluate("scrollTo({top: 1200, behavior: 'instant'})")
    for edit, text in [
        ({"content/live.md": LIVE.replace("The total", "The sum")}, "The sum is 50."),
        ({"content/helper.py": "FACTOR = 20"}, "The sum is 100."),
        ({"content/extra.txt": "1"}, "The sum is 101."),
        ({"outside.txt": "2"}, "The sum is 103."),
        ({"content/site.toml": 'title = "A new name"'}, "A new name"),
        ({"templates/partials/footer.html": "<footer>A first footer</footer>"}, "A first footer"),
        ({"templates/partials/footer.html": "<footer>A second footer</footer>"}, "A second footer"),
    ]:
        write_project(project, edit)
        expect(page.locator("body")).to_contain_text(text, **PATIENCE)
    page.wait_for_function("window.explorable?.get('k') === 5 && scrollY === 1200")


@pytest.mark.parametrize(
    ("fault", "message", "source"),
    [
        ("$\\alhpa$ <b>", "content/faulty.md:3:", "3 | $\\alhpa$ <b>"),
        ("```scenario\nimport os; os._exit(1)\n```", "ended its process", "4 | import os; os._exit(1)"),
    ],
)
def test_a_problem_shows_over_the_page_until_it_is_mended(project, address, open_page, fault, message, source):
    write_project(project, {"content/faulty.md": "# Faulty\n\nSound."})
    eventually(lambda: "Sound." in get(address, "/faulty.html")[1])
    page = open_page(f"{address}faulty.html")
    write_project(project, {"content/faulty.md": f"# Faulty\n\n{fault}"})
    expect(page.get_by_role("alert")).to_contain_text(message, **PATIENCE)
    expect(page.get_by_role("alert")).to_contain_text(source)
    expect(page.locator("main")).to_contain_text("Sound.")

    write_project(project, {"content/faulty.md": "# Faulty\n\nMended."})
    expect(page.locator("main")).to_contain_text("Mended.", **PATIENCE)
    expect(page.get_by_role("alert")).to_have_count(0)


def test_an_edit_that_is_shown_first_is_still_compared_with_plain_python(tmp_path, open_page):
    text = "# A\n\n```scenario\nimport os\nk = slider(1, 9)\nn = NUMBER\n```\n\nIt is {{ k * n }}."
    write_project(tmp_path, {"content/a.md": text.replace("NUMBER", "3")})
    with previewing(tmp_path) as address:
        page = open_page(f"{address}a.html")
        write_project(tmp_path, {"content/a.md": text.replace("NUMBER", "int.from_bytes(os.urandom(4))")})
        expect(page.get_by_role("alert")).to_contain_text("in one run and", **PATIENCE)


def test_an_edit_ends_a_scenario_that_would_never_end(project, address):
    eventually(lambda: get(address, "/draft.html")[0] == 200)
    write_project(project, {"content/stuck.md": "```scenario\nopen('running', 'w').close()\nwhile True: pass\n```"})
    eventually((project / "content/running").exists)
    assert get(address, "/draft.html")[0] == 200
    write_project(project, {"content/stuck.md": "It is {{ 6 * 7 }}."})
    eventually(lambda: "It is 42." in get(address, "/stuck.html")[1])
    (project / "content/stuck.md").unlink()
    eventually(lambda: get(address, "/stuck.html")[0] == 404)


def test_a_scenario_that_never_ends_does_not_hold_up_other_chapters(tmp_path):
    with previewing(write_project(tmp_path, {"content/index.md": "It is {{ 6 * 6 }}."})) as address:
        assert "It is 36." in get(address, "/")[1]
        write_project(tmp_path, {"content/a.md": "```scenario\nopen('running', 'w').close()\nwhile True: pass\n```"})
        for number in (7, 8):
            eventually((tmp_path / "content/running").exists)
            (tmp_path / "content/running").unlink()
            write_project(tmp_path, {"content/index.md": f"It is {{{{ 6 * {number} }}}}."})
            eventually(lambda number=number: f"It is {6 * number}." in get(address, "/")[1])
        write_project(tmp_path, {"content/a.md": "Mended."})
        eventually(lambda: "Mended." in get(address, "/a.html")[1])


def test_the_open_page_follows_a_rename_a_new_starting_value_and_the_servers_end(tmp_path, open_page):
    chapter = "# Count\n\n```scenario\nk = slider(1, 9, step=1, value=2)\n```\n\nIt is {{ k }}."
    with previewing(
        write_project(tmp_path, {"content/old.md": chapter, "content/index.md": "[On](old.md)"})
    ) as address:
        page = open_page(f"{address}old.html")
        page.evaluate("explorable.set({k: 5})")
        page.wait_for_url("**/old.html?k=5")
        (tmp_path / "content/old.md").rename(tmp_path / "content/new.md")
        page.wait_for_url("**/new.html?k=5", **PATIENCE)
        expect(page.locator("main")).to_contain_text("It is 5.")
        write_project(tmp_path, {"content/index.md": "[On](new.md)"})
        expect(page.get_by_role("alert")).to_have_count(0, **PATIENCE)

        page.get_by_role("button", name="Reset").click()
        write_project(tmp_path, {"content/new.md": chapter.replace("value=2", "value=3")})
        expect(page.locator("main")).to_contain_text("It is 3.", **PATIENCE)
    expect(page.get_by_role("alert")).to_contain_text("The preview has stopped", **PATIENCE)


def test_a_first_build_that_does_not_end_says_what_it_waits_for(tmp_path, open_page):
    impatient = "from explorable.cli import cli, serve; serve._REMIND_AFTER_SECONDS = 3; cli.cli()"
    write_project(tmp_path, {"content/index.md": "```scenario\nimport time\ntime.sleep(600)\n```"})
    with previewing(tmp_path, [sys.executable, "-c", impatient]) as address:
        page = open_page(address)
        expect(page.get_by_role("alert")).to_contain_text("Still waiting for the Python of content/index.md.")
        write_project(tmp_path, {"content/index.md": "# Done"})
        expect(page.locator("h1")).to_contain_text("Done", **PATIENCE)


def test_it_starts_on_a_broken_project_and_outlives_its_content_folder(tmp_path, open_page):
    with previewing(
        write_project(tmp_path, {"content/index.md": "# Home", "content/site.toml": "titel = ''"})
    ) as address:
        page = open_page(address)
        expect(page.get_by_role("alert")).to_contain_text("did you mean `title`?")
        shutil.rmtree(tmp_path / "content")
        expect(page.get_by_role("alert")).to_contain_text("there are no chapters", **PATIENCE)
        for title in ("Back", "Again"):
            write_project(tmp_path, {"content/index.md": f"# {title}"})
            expect(page.locator("h1")).to_contain_text(title, **PATIENCE)


def test_a_port_in_use_is_explained(project):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = invoke("serve", project, "--port", taken.getsockname()[1])
    assert result.exit_code == 1
    assert "cannot listen on port" in result.stderr

import re

import pytest

from explorable.build.addresses import reading_order, site_path
from support.commands import built, problems


@pytest.mark.parametrize(
    ("file", "path"),
    [
        ("a/02-coin.md", "a/coin.html"),
        ("1-basics/10_two words.MD", "basics/two words.html"),
        ("1.2 dice.md", "dice.html"),
        ("1763.md", "1763.html"),
        ("3.14.md", "3.14.html"),
        ("2d-grids.md", "2d-grids.html"),
        ("00-Index.md", "index.html"),
        ("1-basics/01-photo.png", "basics/01-photo.png"),
        ("re\u0300gle.md", "règle.html"),
    ],
)
def test_a_leading_number_stays_out_of_the_address(file, path):
    assert site_path(f"content/{file}") == path


def test_numbers_order_chapters_and_an_index_comes_first():
    names = ["index", "1-z", "2-b", "3-part/index", "3-part/1-x", "10-c", "Apple", "banana2", "banana10"]
    files = [f"content/{name}.md" for name in names]
    assert sorted(set(files), key=reading_order) == files


def test_with_no_index_the_home_page_lists_the_chapters_in_their_parts(tmp_path):
    files = {
        "content/1-a.md": "# Alpha",
        "content/2-b.md": "---\npart: Named part\n---\n# Beta",
        "content/10-c.md": "# Gamma",
        "content/11-next-steps/d.md": "# Delta",
        "content/12-e.md": "# Epsilon",
    }
    main = built(tmp_path, files)["index.html"].decode().partition("<main")[2]
    found = re.findall("Alpha|Beta|Gamma|Delta|Epsilon|Named part|Next steps", main)
    assert found == ["Alpha", "Named part", "Beta", "Gamma", "Next steps", "Delta", "Epsilon"]


@pytest.mark.parametrize(
    ("first", "second", "path"),
    [("01-a.md", "02-a.md", "a.html"), ("1-A.md", "a.md", "A.html"), ("1-p/a.md", "2-p/a.md", "p/a.html")],
)
def test_chapters_that_would_share_an_address_are_refused(tmp_path, first, second, path):
    assert problems(tmp_path, {f"content/{first}": "# One", f"content/{second}": "# Two"}) == [
        f"content/{second}:1: this chapter and content/{first} would both be published as {path}; "
        "rename one, by more than its number or its capitals"
    ]


def test_only_chapters_and_linked_files_are_published(tmp_path):
    site = built(
        tmp_path,
        {
            "content/c.md": "![A dot](dot.svg)",
            "content/a.md": "```scenario\nn = len(open('data.csv').read())  # SECRET\n```\n{{ n }}",
            "content/dot.svg": "<svg/>",
            "content/data.csv": "SECRET",
            "content/unlinked.png": "SECRET",
            "content/helper.py": "'SECRET'",
            "content/.env": "SECRET",
            "content/.notes/b.md": "# SECRET",
            "content/draft.md": "---\ndraft: true\n---\n# SECRET\n\n```scenario\nnot finished, not closed",
        },
    )
    assert site["dot.svg"] == b"<svg/>"
    assert not [path for path, data in site.items() if b"SECRET" in data or str(tmp_path).encode() in data]


def test_a_byte_order_mark_and_windows_line_ends_give_the_same_site(tmp_path):
    files = {
        "content/a.md": "---\ntitle: θ\n---\nOne\ntwo $x$.\n\n```python\nx = 1\n```\n",
        "content/site.toml": 'title = "B"\ncss = ["a.css"]\n',
        "content/a.css": "p {\n  color: red;\n}\n",
    }
    windows = {name: text.replace("\n", "\r\n").encode("utf-8-sig") for name, text in files.items()}
    assert built(tmp_path / "windows", windows) == built(tmp_path / "unix", files)


def test_a_project_needs_a_chapter(tmp_path):
    assert problems(tmp_path, {"content/a.txt": ""}) == [
        "content:1: there are no chapters; add one, such as content/index.md"
    ]


@pytest.mark.parametrize(("link", "target"), [("b.md", "outside/b.md"), ("part", "outside")])
def test_a_chapter_outside_the_project_is_not_read(tmp_path, link, target):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/b.md").write_text("# Private")
    (tmp_path / "project/content").mkdir(parents=True)
    (tmp_path / "project/content" / link).symlink_to(tmp_path / target)
    (line,) = problems(tmp_path / "project", {"content/a.md": "# A"})
    assert "b.md:1: this is reached by a link that leads out of the project" in line


def test_links_that_go_round_or_nowhere_are_passed_over(tmp_path):
    (tmp_path / "content").mkdir()
    for name, target in {"again": ".", "self": "self", "gone.md": "nothing"}.items():
        (tmp_path / "content" / name).symlink_to(target)
    assert [path for path in built(tmp_path, {"content/a.md": "# A"}) if path.endswith("a.html")] == ["a.html"]

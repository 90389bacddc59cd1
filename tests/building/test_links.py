import pytest

from support.commands import built, problems
from support.projects import write_project

BOOK = {
    "content/1-part/index.md": "# Part",
    "content/1-part/02-coin.md": "# The coin\n\n## Odds\n\n$$ x \\label{rule} $$\n\n## Вывод\n\n## Вывод",
    "content/règle de Bayes.md": "# Règle",
    "content/soon.md": "---\ndraft: true\n---\n# Soon",
    "content/images/dot.png": b"dot",
    "content/.env": "SECRET",
    "README.md": "Outside",
}


@pytest.mark.parametrize(
    ("link", "html"),
    [
        ("[x](1-part/02-coin.md#odds)", '<a href="part/coin.html#odds">x</a>'),
        ("[x](part/coin.html?heads=3)", '<a href="part/coin.html?heads=3">x</a>'),
        ("[x](1-part/02-coin.md#вывод-1)", '<a href="part/coin.html#вывод-1">x</a>'),
        ("[x](1-part/)", '<a href="part/index.html">x</a>'),
        ("[x](/)", '<a href="index.html">x</a>'),
        ("[x](<règle de Bayes.md>)", '<a href="r%C3%A8gle%20de%20Bayes.html">x</a>'),
        ("[x](r%C3%A8gle%20de%20Bayes.md)", '<a href="r%C3%A8gle%20de%20Bayes.html">x</a>'),
        ("[x](https://example.org/a.md)", '<a href="https://example.org/a.md">x</a>'),
        ("[](1-part/02-coin.md#rule)", '<a href="part/coin.html#rule" data-preview="preview:part/coin.html:rule">'),
        ("[](1-part/02-coin.md)", '<a href="part/coin.html">The coin</a>'),
    ],
)
def test_links_lead_to_pages(tmp_path, link, html):
    assert html in built(tmp_path, {**BOOK, "content/a.md": f"# A\n\n{link}"})["a.html"].decode()


@pytest.mark.parametrize(
    ("link", "message"),
    [
        ("[x](coins.md#odds)", "`coins.md#odds` does not exist; did you mean `1-part/02-coin.md#odds`?"),
        ("[x](1-part)", "`1-part` does not exist; did you mean `1-part/index.md`?"),
        ("![x](Dot.PNG)", "`Dot.PNG` does not exist; did you mean `images/dot.png`?"),
        ('<img src="dot.png">', "`dot.png` does not exist; did you mean `images/dot.png`?"),
        ("[x](www.example.org/a)", "`www.example.org/a` does not exist; did you mean `https://www.example.org/a`?"),
        ("[x](zzz.md)", "`zzz.md` does not exist; mend the path, or add the file"),
        ("[x](#Start)", "`#Start` points at nothing in content/a.md; did you mean `#start`?"),
        (
            "[x](1-part/02-coin.md#odd)",
            "`1-part/02-coin.md#odd` points at nothing in content/1-part/02-coin.md; did you mean `#odds`?",
        ),
        ("[x](soon.md)", "`soon.md` is a draft; remove the link, or the draft's `draft: true`"),
        ("[x](.env)", "`.env` is hidden, and hidden files are never published; rename it without the dot"),
        ("[x](../README.md)", "`../README.md` is outside content/; move the file into content/"),
        (
            "![x](C:/Pictures/a.png)",
            "`C:/Pictures/a.png` is a path on this computer; copy the file into content/, and give its path from here",
        ),
    ],
)
def test_a_broken_link_stops_the_build(tmp_path, link, message):
    assert problems(tmp_path, {**BOOK, "content/a.md": f"# Start\n\n{link}"}) == [f"content/a.md:3: {message}"]
    assert not (tmp_path / "site").exists()


def test_files_follow_their_folder_into_the_site(tmp_path):
    files = {
        "content/1-p/a.md": "![x](01-x.png) [y](/data/y.csv)",
        "content/1-p/01-x.png": "x",
        "content/data/y.csv": "y",
    }
    site = built(tmp_path, files)
    assert (site["p/01-x.png"], site["data/y.csv"]) == (b"x", b"y")
    assert b'src="01-x.png"' in site["p/a.html"]
    assert b'href="../data/y.csv"' in site["p/a.html"]


def test_a_linked_file_cannot_replace_a_page(tmp_path):
    assert problems(tmp_path, {"content/a.md": "[x](a.html)", "content/a.html": ""}) == [
        "content/a.md:1: `a.html` would be published as a.html, like a file that the build makes; rename it"
    ]


def test_a_file_outside_the_project_is_not_published(tmp_path):
    project = write_project(tmp_path, {"private.txt": "", "project/content/a.md": "[x](x.txt)"}) / "project"
    (project / "content/x.txt").symlink_to(tmp_path / "private.txt")
    (line,) = problems(project, {})
    assert line.startswith("content/a.md:1: `x.txt` is reached by a link that leads out of the project")


STYLED = {"content/a.md": "# A", "content/site.toml": 'title = "B"\ncss = ["1-look/a.css"]'}


def test_a_stylesheet_brings_the_files_that_it_uses(tmp_path):
    files = {
        "content/1-look/a.css": '@import "b.css"; /* url(old.png) */ p { mask: url(#m), url( "../2-art/my dot.png" ) }',
        "content/1-look/b.css": "@import url(a.css);",
        "content/2-art/my dot.png": "dot",
    }
    site = built(tmp_path, STYLED | files)
    assert b'href="look/a.css"' in site["a.html"]
    assert (
        site["look/a.css"] == b'@import "b.css"; /* url(old.png) */ p { mask: url(#m), url( "../art/my%20dot.png" ) }'
    )
    assert {"look/b.css", "art/my dot.png"} <= site.keys()


def test_missing_styles_are_located(tmp_path):
    assert problems(tmp_path, STYLED)[0].startswith("content/site.toml:2: `1-look/a.css` does not exist")
    (line,) = problems(tmp_path, {"content/1-look/a.css": "p {\n  background: url(x.png);\n}"})
    assert line.startswith("content/1-look/a.css:2: `x.png` does not exist")

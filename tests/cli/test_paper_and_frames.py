"""One figure as a file of its own, and the whole book on paper."""

import json
import re
import sys
from io import BytesIO

import pytest
from playwright.sync_api import expect
from pypdf import PdfReader

from support.commands import invoke
from support.projects import explorable, write_project
from support.readers import axe_violations

BOOK = {
    "content/site.toml": 'title = "Lines"\nnumbered = true\nlicense = "CC0"\nurl = "https://example.org/"',
    "content/1-first.md": '# Première "partie" </style>\n\n' + "Filler.\n\n" * 80 + "## Été à 100%\n\nLate text.",
    "content/2-line.md": """
        # A line

        ![A dot](dot.svg){#dot}

        ```scenario
        slope = slider(1, 5, step=1, value=2, label="Slope")
        offset = slider(0, 2, step=1, value=0, label="Offset")
        x = np.arange(4)
        caption = "It reaches {{ 3 * slope + offset }}, unlike [](#dot)."
        figure(plot.lines(x, slope * x + offset), caption, controls=[], name="line")
        ```

        The secret is {{ "walrus" if slope > 2 else "otter" }}.

        ```scenario
        question("Which beast?", options=["Heron", "Stoat"], answer="Stoat", explanation="It has {{ 'fur' * slope }}.")
        ```
    """,
    "content/dot.svg": '<svg xmlns="http://www.w3.org/2000/svg" width="70" height="70"><circle r="70"/></svg>',
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return write_project(tmp_path_factory.mktemp("paper"), BOOK)


def figure(project, output, *options):
    result = invoke("export", project, "-o", output, "--chapter", "line", "--figure", *options)
    assert result.exit_code == 0, result.output
    return output


def texts(pdf):
    return [" ".join(page.extract_text().split()) for page in PdfReader(BytesIO(pdf)).pages]


def test_a_figure_works_in_a_sandboxed_frame_and_holds_nothing_else(project, tmp_path, open_page):
    file = figure(project, tmp_path / "figure.html", "2.2")
    assert not re.search(b"walrus|Stoat|The secret", file.read_bytes())
    assert file.stat().st_size < 550_000
    assert axe_violations(open_page(file)) == []
    (tmp_path / "slide.html").write_text('<iframe sandbox="allow-scripts" src="figure.html" width=800 height=500>')
    frame = open_page(tmp_path / "slide.html", offline=True).frame_locator("iframe")
    line = frame.locator(".chart-picture:visible .role-mark path").first
    before = line.get_attribute("d")
    frame.get_by_role("slider", name="Offset").press("End")
    expect(frame.locator("figcaption")).to_have_text("Figure 2.2 It reaches 8, unlike Figure 2.1.")
    expect(line).not_to_have_attribute("d", before)
    expect(frame.get_by_text("Figure 2.1")).to_have_attribute("href", "https://example.org/line.html#dot")


def test_a_figure_goes_by_the_number_on_the_page(project, tmp_path):
    files = [figure(project, tmp_path / f"{name}.html", name).read_bytes() for name in ("2.2", "2", "line")]
    assert files[0] == files[1] == files[2]
    image = figure(project, tmp_path / "image.html", "1").read_text(encoding="utf-8")
    assert 'src="data:image/svg+xml' in image and "page:model" not in image
    assert "datasets" in json.loads(figure(project, tmp_path / "spec.json", "2").read_bytes())
    varied = figure(project, tmp_path / "varied.html", "2", "--vary", "slope").read_text(encoding="utf-8")
    assert re.findall(r'data-control="(\w+)"', varied) == ["slope"]


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.html", ["1.2"], "has 2 figures: 2.1, 2.2"),
        ("a.json", ["1"], "has no Vega-Lite spec"),
        ("a.html", ["2", "--vary", "slop"], "did you mean `slope`?"),
        ("a.pdf", ["2"], "a figure is exported as .html or .json"),
    ],
)
def test_a_wrong_figure_is_explained(project, tmp_path, name, options, message):
    result = invoke("export", project, "-o", tmp_path / name, "--chapter", "line", "--figure", *options)
    assert result.exit_code != 0 and message in result.stderr


def test_the_pdf_has_true_contents_page_numbers_and_answers_at_the_back(project, tmp_path):
    result = explorable("export", project, "-o", tmp_path / "book.pdf")
    assert result.returncode == 0, result.stderr
    cover, contents, *_ = pages = texts((tmp_path / "book.pdf").read_bytes())
    assert "Lines" in cover and "CC0" in cover
    for title, words in [("Été à 100%", "Late text"), ("A line", "The secret is otter"), ("Answers", "furfur")]:
        number = int(re.search(rf"{title} ?(\d+)", contents)[1])
        assert title in pages[number - 1] and words in " ".join(pages[number - 1 : number + 1])
        assert str(number) in pages[number - 1].split()
    assert ["furfur" in page for page in pages].index(True) == len(pages) - 1


def test_one_chapter_as_a_pdf_has_no_cover(project, tmp_path):
    assert explorable("export", project, "--chapter", "line", "-o", tmp_path / "a.pdf").returncode == 0
    pages = texts((tmp_path / "a.pdf").read_bytes())
    assert "A line" in pages[0] and "Filler" not in "".join(pages)


def test_the_exported_book_prints_whole_and_then_goes_on(project, tmp_path, open_page):
    assert invoke("export", project, "-o", tmp_path / "book.html").exit_code == 0
    page = open_page(tmp_path / "book.html")
    printed = " ".join(texts(page.pdf()))
    assert [printed.count(words) for words in ("Late text", "The secret is otter", "furfur")] == [1, 1, 1]
    assert page.get_by_text("Late text").count() == 0


def test_what_a_pdf_lacks_is_named(project, tmp_path, monkeypatch):
    monkeypatch.setenv("CHROMIUM", str(tmp_path / "nothing"))
    result = explorable("export", project, "-o", tmp_path / "book.pdf")
    assert result.returncode == 1 and "playwright install chromium" in result.stderr
    monkeypatch.setitem(sys.modules, "pypdf", None)
    result = invoke("export", project, "-o", tmp_path / "book.pdf")
    assert result.exit_code == 1 and "extra `pdf`, and pypdf is not installed" in result.stderr

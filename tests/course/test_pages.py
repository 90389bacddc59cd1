"""The book as it is written and built, before any script runs."""

import gzip
import html
import re

import pytest

from support.projects import REPOSITORY, explorable

CONTENT = REPOSITORY / "content"

# Worked out with scipy, or by hand, from each chapter's story.
RESULTS = {
    "sandwich": ["0.045", "0.095", "0.14", "32.1%", "likelihood ratio of 9"],
    "rare-disease": ["9.17%", "89.1", "50.3%"],
    "fair-or-biased": ["0.907", "14 in a row"],
    "piece-by-piece": ["0.1029", "0.4116", "1.000", "0.0500", "2.058", "0.083", "0.118", "0.667"],
    "converge": ["About 400", "0.177"],
    "one-page": ["Beta(9, 5)", "0.643", "0.386 to 0.861", "0.867", "1.047"],
    "grid": ["0.1337", "0.188", "0.304"],
    "two-parameters": ["979.50", "93.26"],
    "simulation": ["0.156", "0.124"],
    "learning": ["0.643"],
}


def words_of(page):
    main = re.search(r"<main.*</main>", page.read_text(encoding="utf-8"), re.DOTALL)[0]
    without_pictures = re.sub(r"<(svg|script)\b.*?</\1>", " ", main, flags=re.DOTALL)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", without_pictures)).split())


def source_of(chapter):
    return next(CONTENT.glob(f"*-{chapter}.md")).read_text(encoding="utf-8")


@pytest.mark.parametrize("chapter", RESULTS)
def test_results_are_on_the_page_but_not_typed_in_its_source(course_site, chapter):
    words = words_of(course_site / f"{chapter}.html")
    assert [result for result in RESULTS[chapter] if result not in words] == []
    assert [result for result in RESULTS[chapter] if result in source_of(chapter)] == []


@pytest.mark.parametrize("chapter", RESULTS)
def test_a_chapter_asks_for_a_guess_makes_claims_and_answers(chapter):
    assert re.search(r"^guess\(.*^assert .*^## So, ", source_of(chapter), re.DOTALL | re.MULTILINE)


def test_chapters_hold_no_html():
    chapters = list(CONTENT.rglob("*.md"))
    assert len(chapters) > len(RESULTS)
    assert [path.name for path in chapters if re.search(r"</?[a-zA-Z]", path.read_text(encoding="utf-8"))] == []


def test_no_page_exceeds_300_kb_gzipped(course_site):
    sizes = {page.name: len(gzip.compress(page.read_bytes())) for page in course_site.rglob("*.html")}
    assert max(sizes.values()) <= 300_000, sizes


def test_every_page_agrees_with_plain_python(course_site):
    result = explorable("check", REPOSITORY)
    assert result.returncode == 0, result.stderr

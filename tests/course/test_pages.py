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
    "line": ["73%", "18.0 cm"],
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


@pytest.mark.parametrize("chapter", RESULTS)
def test_a_chapter_ends_with_exercises_and_sources(course_site, chapter):
    page = (course_site / f"{chapter}.html").read_text(encoding="utf-8")
    exercises, sources = page.partition('<h2 id="exercises"')[2].split('<h2 id="sources"')
    assert exercises.count('class="question"') in (2, 3)
    assert len(re.findall(r"\(\d{4}\)\. ", sources)) >= 2


# By hand, for each question's first numbers.
ANSWERS = {
    "sandwich": [100 * 0.12 / 0.16],
    "rare-disease": [100 * 40 / 239, 100 / 3],
    "fair-or-biased": [100 * 8 / 27],
    "piece-by-piece": [0.36 * 0.16],
    "converge": [1800],
    "one-page": [100 * 11 / 18, 100 * 9 / 13],
    "grid": [100 * 21 / 46],
    "two-parameters": [25],
    "simulation": [400],
    "learning": [8 * 0.3989],
    "line": [2.718],
}


@pytest.mark.parametrize("chapter", ANSWERS)
def test_the_exercises_take_the_right_answers(course_site, open_page, chapter):
    questions = open_page(course_site / f"{chapter}.html").locator(".question:has(.blank)").all()
    for question, answer in zip(questions, ANSWERS[chapter], strict=True):
        for typed, mark in [(1.2 * answer, "wrong"), (answer, "right")]:
            question.get_by_role("textbox").fill(f"{typed:.4g}")
            question.get_by_role("textbox").press("Enter")
            assert question.get_attribute("data-mark") == mark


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

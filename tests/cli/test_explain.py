"""`explorable explain`, as an author reads it."""

import re

import pytest

from support.commands import invoke
from support.projects import write_project

CHAPTER = """
    # Sums

    ```scenario
    from scipy.special import zeta
    power = slider(1.5, 4, step=0.1, value=2)
    terms = slider(1, 50, value=10)
    total = 0.0
    for k in range(1, terms + 1):
        total += k ** -power
    limit = zeta(power)
    pay = np.loadtxt("pay.csv")
    share = (pay > 2 * terms).mean()
    def cycle(x):
        seen = set()
        while x not in seen:
            seen.add(x)
            x = x * x % 17
        return len(seen)
    length = cycle(terms)
    unused = np.sin(power)
    ```

    {{ limit - total:.4f }} {{ share }} {{ length }}
    """


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    files = {"content/sums.md": CHAPTER, "content/pay.csv": "17\n42\n71\n", "content/prose.md": "# Prose\n"}
    return write_project(tmp_path_factory.mktemp("explain"), files)


def explained(project, *options, chapter="sums"):
    result = invoke("explain", project, "--chapter", chapter, "-j", "1", *options)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.fixture(scope="module")
def verbose(project):
    return explained(project, "-v")


def notes_in(output):
    """What is said under each line of source, by that source."""
    return dict(re.findall(r"^ +\d+  (.*)\n((?: {9}.*\n)+)", output, re.MULTILINE))


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("power = slider(1.5, 4, step=0.1, value=2)", "control `power`, 26 positions"),
        ("for k in range(1, terms + 1):", "page: a loop"),
        ("total += k ** -power", r"page: \d+ operations"),
        ("limit = zeta(power)", "table: 26 entries over `power`, .* kB, because the page does not have `zeta`"),
        ("share = (pay > 2 * terms).mean()", "table: 50 entries over `terms`, .* not public"),
        ("length = cycle(terms)", r"table: 50 entries over `terms`, .* cannot repeat `cycle`: .*\(sums.md:1[56]\)"),
    ],
)
def test_each_line_says_where_it_runs_and_why(verbose, source, said):
    assert re.search(said, notes_in(verbose)[source])


def test_a_line_that_nothing_shows_costs_nothing(verbose):
    assert "unused" not in verbose


def test_the_graph_marks_what_the_page_does_not_compute(verbose):
    assert re.search(r"= zeta\(power\) +# table of 26\n", verbose)
    assert re.search(r"bool\[3\] = gt\(.*# build\n", verbose)
    assert re.search(r"= loop:\n(.*\n)+ +while %\d+:\n", verbose)


def test_public_rows_need_no_table_and_the_graph_is_printed_only_on_request(project):
    output = explained(project, "--public-data")
    assert "table" not in notes_in(output)["share = (pay > 2 * terms).mean()"]
    assert "%0" not in output
    assert re.search(r"The page's model is [\d.]+ kB gzipped", output)


def test_a_chapter_of_prose(project):
    assert "Nothing follows a control." in explained(project, chapter="prose")


def test_a_refusal_for_size_names_the_line_that_forced_the_table(tmp_path):
    chapter = """
        # Orbits

        ```scenario
        start = slider(0, 1, step=0.001)
        step = slider(0, 1, step=0.001)
        def orbit(x):
            seen = set()
            while x not in seen:
                seen.add(x)
                x = round((x + step) % 1, 1)
            return len(seen)
        length = orbit(start)
        ```

        {{ length }}
        """
    result = invoke("explain", write_project(tmp_path, {"content/a.md": chapter}), "--chapter", "a", "-j", "1")
    assert result.exit_code == 1
    assert result.stderr.startswith("content/a.md:9: `add`")
    assert "1,002,001 times" in result.stderr
    assert "`start` (1,001 positions) × `step` (1,001 positions)" in result.stderr

import pytest
from hypothesis import given
from hypothesis import strategies as st

from explorable.errors import BuildError
from explorable.limits import Limits
from explorable.settings import Settings, read_settings
from support.commands import problems
from support.projects import write_project

FULL = """title = "Règles"
url = "https://example.org/book"
css = ["extra.css"]

[macros]
R = '\\mathbb{R}'
'\\E' = '\\mathbb{E}'

[limits]
table_calls = 1_000
"""


def read(folder, data):
    return read_settings(write_project(folder, {"content/site.toml": data}))


def test_the_file_is_optional(tmp_path):
    assert read_settings(tmp_path) == Settings()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_settings_read_the_same_however_they_were_saved(tmp_path, encoding, line_end):
    settings = read(tmp_path, FULL.replace("\n", line_end).encode(encoding))
    assert settings == Settings(
        title="Règles",
        url="https://example.org/book/",
        css=("extra.css",),
        macros={"R": r"\mathbb{R}", "E": r"\mathbb{E}"},
        limits=Limits(table_calls=1000),
    )
    assert settings.problem(("macros", "E"), "", "").line == 7


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ('author = "A"\ntitel = "B"', "2: there is no setting `titel`; did you mean `title`?"),
        ('Title = "B"', "1: there is no setting `Title`; did you mean `title`?"),
        ('title = "A"\n\ntitle = "B"', "3: `title` is already set on line 1; remove one of the two"),
        ("[macro]\nR = 'x'", "1: there is no setting `macro`; did you mean `macros`?"),
        ("title = 1763", '1: `title` must be text; put it in quotes: title = "..."'),
        ("[limits]\ntable_call = 5", "2: there is no limit `table_call`; did you mean `table_calls`?"),
        ("table_calls = 5", "1: there is no setting `table_calls`; put it under [limits]"),
        ("[limits]\nnesting = true", "2: `nesting` must be a whole number above 0; write nesting = 40"),
        ('[macros]\ntitle = "A"', "2: `title` stands under [macros]; move it above the first [table] of the file"),
        ('css = "a.css"', '1: `css` must be a list of files; write css = ["FILE"]'),
        ('url = "example.org"', "1: `example.org` cannot be the url; write a whole address"),
        ('repository = "javascript:x"', "1: `javascript:x` cannot be the repository; write a whole address"),
        ('language = "English"', "1: `English` cannot be the language; write a language tag"),
        ('[macros]\nR = "\\mathbb{R}"', "2: this is not valid TOML (unescaped '\\' in a string); put text that has"),
        ('[macros]\nT = "\\theta"', "2: TOML read the backslash in `T` as an escape; put the TeX in single quotes"),
        ("title =\xa0'A'", "1: this is not valid TOML (invalid value); replace the line's no-break spaces"),
        ("title = “A”", '1: this is not valid TOML (invalid value); write each setting as name = "text", with'),
        ('\ntitle = "é"'.encode("cp1252"), "2: this file is not UTF-8; save it as UTF-8"),
        ('title = "A"'.encode("utf-16"), "1: this file is not UTF-8; save it as UTF-8"),
    ],
)
def test_a_mistake_is_located(tmp_path, data, message):
    with pytest.raises(BuildError) as raised:
        read(tmp_path, data)
    assert str(raised.value).startswith(f"content/site.toml:{message}")


def test_all_mistakes_are_reported_at_once(tmp_path):
    with pytest.raises(BuildError) as raised:
        read(tmp_path, "titel = 'A'\nautor = 'B'\n[limits]\nnesting = 0\n")
    assert [problem.line for problem in raised.value.problems] == [1, 2, 4]


def test_a_bad_macro_stops_the_build_at_its_line(tmp_path):
    files = {"content/a.md": "# A", "content/site.toml": "[macros]\nR = 'x'\nT = '\\thetta'"}
    (line,) = problems(tmp_path, files)
    assert line.startswith("content/site.toml:3: ")


PIECES = ["title", "css", "limits", "macros", "words", "nesting", *"=[]{}.,\"'\\#\n\n\r 1a", '"""', " = 'a'\n"]


@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join))
def test_any_text_gives_settings_or_a_located_problem(tmp_path, text):
    try:
        assert isinstance(read(tmp_path, text.encode()), Settings)
    except BuildError as error:
        assert all(1 <= problem.line <= text.count("\n") + 1 for problem in error.problems)


def test_public_patterns_start_from_content(tmp_path):
    write_project(tmp_path, {"content/data/2020/rain.csv": "", "raw/sun.csv": ""})
    assert read(tmp_path, 'public = ["**/*.csv", "../raw/sun.csv"]').public == ("**/*.csv", "../raw/sun.csv")


@pytest.mark.parametrize(
    ("pattern", "fix"),
    [("rain.csv", "did you mean `data/rain.csv`?"), ("data", 'to name every file in that folder, write "data/**"')],
)
def test_a_public_pattern_must_match_a_file(tmp_path, pattern, fix):
    files = {
        "content/a.md": "# A",
        "content/data/rain.csv": "",
        "content/site.toml": f'\n\n# data\npublic = ["{pattern}"]',
    }
    assert problems(tmp_path, files) == [f"content/site.toml:2: `{pattern}` matches no file; {fix}"]

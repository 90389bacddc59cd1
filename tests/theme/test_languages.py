import re
import tomllib

import pytest

from explorable.words import GAP, default_words
from support.commands import built, invoke, problems
from support.projects import REPOSITORY, write_project

FILES = sorted((REPOSITORY / "templates/languages").glob("*.toml"))
LESSONS = """
# Lessons

```scenario
bayes.coin(3, 1)
```

```scenario
bayes.bayes_table({"A": 1, "B": 1}, {"x": [0.5, 0.25], "y": [0, 0]})
```

```scenario
test = bayes.diagnostic_test(prevalence=0, sensitivity=0.9, specificity=1)
test
```

Result: {{ test.text }}.
"""


def test_the_languages_are_those_of_the_manual():
    assert [file.stem for file in FILES] == ["de", "es", "fr", "ja", "pt", "zh"]


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_a_language_has_every_word_with_the_same_gaps(file):
    def gaps(words):
        return {key: sorted(GAP.findall(text)) for key, text in words.items() if text.strip()}

    text = file.read_text(encoding="utf-8")
    assert gaps(tomllib.loads(text)) == gaps(default_words())
    assert "Model-translated" in text.partition("\n")[0]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ('language = "pt-BR"', "Pesquisar"),
        ('language = "ZH-cn"', "搜索"),
        ('language = "zh-TW"', "Search"),
        ('language = "fi"', "Search"),
        ('language = "fr"\n[words]\nsearch = "Chercher"', "Chercher"),
    ],
)
def test_the_language_chooses_the_words(tmp_path, settings, expected):
    page = built(tmp_path, {"content/index.md": "# A", "content/site.toml": settings})["index.html"].decode()
    assert f'placeholder="{expected}"' in page


def test_ready_made_scenarios_follow_a_change_of_words(tmp_path):
    def page(settings):
        return built(tmp_path, {"content/index.md": LESSONS, "content/site.toml": settings})["index.html"].decode()

    english, french = page(""), page('language = "fr"')
    phrases = ["posterior mean", "Chance of heads", "Hypothesis", "products add up", "are impossible", "healthy"]
    assert [phrase for phrase in phrases if phrase not in english or phrase in french] == []
    assert "La moyenne a posteriori vaut 0.6667" in re.sub("<[^>]*>", "", french)
    assert french.count("var(--orange)") == english.count("var(--orange)") > 0  # the likelihood keeps its colour
    assert "Côté face" in page('language = "fr"\n[words]\nbayes_heads = "Côté face"')
    assert page("") == english


def test_the_licence_and_the_picture_are_named(tmp_path):
    settings = 'url = "https://example.org/b"\nlicense = "CC BY-SA 4.0"\nimage = "1-art/my cover.png"'
    files = {"content/a/b.md": "# B", "content/1-art/my cover.png": b"png", "content/site.toml": settings}
    site = built(tmp_path, files)
    page = site["a/b.html"].decode()
    assert site["art/my cover.png"] == b"png"
    assert '"og:image" content="https://example.org/b/art/my%20cover.png"' in page
    assert '<a rel="license" href="https://creativecommons.org/licenses/by-sa/4.0/">CC BY-SA 4.0</a>' in page
    assert b"Mine &lt;b&gt;" in built(tmp_path, {"content/site.toml": 'license = "Mine <b>"'})["a/b.html"]


def test_a_picture_that_cannot_serve_is_reported(tmp_path):
    write_project(tmp_path, {"content/index.md": "# A", "content/a.png": b"png"})
    assert "site.toml:1: `b.svg` cannot be the image" in problems(tmp_path, {"content/site.toml": 'image = "b.svg"'})[0]
    assert "`b.png` does not exist" in "".join(problems(tmp_path, {"content/site.toml": 'image = "b.png"'}))
    assert "set `url` too" in invoke("build", write_project(tmp_path, {"content/site.toml": 'image = "a.png"'})).stderr

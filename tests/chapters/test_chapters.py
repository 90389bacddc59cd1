"""Whole chapters, opened from disk: their sentences and drawn lines must be those of plain numpy and scipy."""

import re
import shutil
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import MagicMock

import numpy as np
import pytest

from explorable.cache import Cache
from explorable.model import RunOptions
from explorable.scenario import run_script
from support.figures import Seen, move
from support.models import plain_python, script_in, states_of, values_at
from support.projects import build_site

CONTENT = Path(__file__).with_name("content")


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("chapters")
    shutil.copytree(CONTENT, folder / "content")
    return build_site(folder, {}).parent


def outcome(project, name):
    return run_script(script_in(project, f"content/{name}.md"), RunOptions(Cache(project / "cache")))


def expected(name, values):
    """The texts of the chapter's live values, and the x and y of each line."""
    code, prose = (CONTENT / f"{name}.md").read_text("utf-8").split("```scenario")[1].split("```")
    lines = []
    names = plain_python(
        code,
        values,
        alt=MagicMock(),
        figure=MagicMock(),
        columns=lambda **xy: lines.append(tuple(xy.values())),
        plot=SimpleNamespace(lines=lambda x, series: lines.extend((x, y) for y in series.values())),
    )
    sources = ["".join(found).strip() for found in re.findall(r"\{\{(.+?)\}\}|\\val\{(.+?)\}", prose)]
    return [eval(f"f'''{{{source}}}'''", names) for source in sources], lines


@pytest.mark.parametrize("name", sorted(path.stem for path in CONTENT.glob("*.md")))
def test_sentences_and_lines_match_plain_python(project, open_page, name):
    built = outcome(project, name)
    page = open_page(project / "site" / f"{name}.html")
    figure = Seen(page)
    for state in states_of(built, 6):
        values = values_at(built, state)
        move(page, **dict(zip(state, values, strict=True)))
        texts, lines = expected(name, values)
        assert page.locator("main .live").all_text_contents() == texts, values
        paths = figure.paths()
        assert len(paths) == len(lines)
        for path, (x, y) in zip(paths, lines, strict=True):
            x, y = np.asarray(x)[np.isfinite(y)], np.asarray(y)[np.isfinite(y)]
            figure.assert_draws(path, x, y)


def test_models_are_small(project):
    coin, loan, epidemic = (outcome(project, name) for name in ("coin", "loan", "epidemic"))
    assert coin.tables == ()
    assert len(coin.model) < 10_000
    assert len(loan.model) < 5_000
    assert epidemic.tables == ()
    assert len(epidemic.model) < 30_000

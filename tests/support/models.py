"""Running a scenario through the engine, and reading its model with the browser's own evaluator."""

import itertools
import json
import random
import tempfile
from functools import lru_cache
from pathlib import Path
from textwrap import dedent

import numpy as np
import pytest

import explorable
from explorable.cache import Cache
from explorable.errors import BuildError
from explorable.limits import Limits
from explorable.markdown import read_chapter
from explorable.model import RunOptions
from explorable.scenario import run_script
from support.projects import REPOSITORY, write_project


def cases_in(path):
    """A text file's cases by name. Each begins with a line `== name`."""
    cases = [case.partition("\n") for case in path.read_text("utf-8").split("== ", 1)[1].split("\n== ")]
    return {name: text.strip() for name, _, text in cases}


def script_in(project, name="content/a.md"):
    return read_chapter(project, name, (project / name).read_bytes(), Limits()).script


def chapter(code, text=""):
    """The code starts on line 2."""
    return f"```scenario\n{dedent(code).strip()}\n```\n\n{text}\n"


def outcome_of(markdown, files=None, public=(), **limits):
    with tempfile.TemporaryDirectory() as folder:
        project = write_project(Path(folder).resolve(), {"content/a.md": markdown, **(files or {})})
        return run_script(script_in(project), RunOptions(Cache(project / "cache"), Limits(**limits), public=public))


def refusal_of(markdown, files=None, **limits):
    with pytest.raises(BuildError) as caught:
        outcome_of(markdown, files, **limits)
    return str(caught.value)


@lru_cache(maxsize=8)
def _compiled(code):
    return compile(dedent(code), "<plain>", "exec")


def plain_python(code, values, **stand_ins):
    """The names that the code leaves behind, with its controls replaced by the values, in order."""
    given = iter(values)
    names = {"np": np, "bayes": explorable.bayes, "expose": lambda **_: None, **stand_ins}
    names |= dict.fromkeys(["slider", "choice", "toggle", "seeds", "outcomes", "curve"], lambda *_, **__: next(given))
    np.random.seed(0)
    with np.errstate(all="ignore"):
        exec(_compiled(code), names)
    return names


def states_of(outcome, count):
    """Positions by name: the corners, then seeded random ones."""
    chance = random.Random(5)

    def draw(view, end=None):
        if view.kind == "outcomes":
            size = chance.randint(*view.bounds) if end is None else view.bounds[end]
            return [chance.randint(0, 1) for _ in range(size)]
        if view.kind == "curve":
            return [chance.uniform(*view.bounds) for _ in view.values]
        return chance.randrange(len(view.values)) if end is None else end * (len(view.values) - 1)

    views = outcome.controls.values()
    ends = [*itertools.product([0, 1], repeat=len(views)), *[[None] * len(views)] * count]
    return [{view.name: draw(view, end) for view, end in zip(views, row, strict=True)} for row in ends]


def values_at(outcome, state):
    return [
        np.array(at, int if view.kind == "outcomes" else float) if isinstance(at, list) else view.values[at]
        for view, at in zip(outcome.controls.values(), state.values(), strict=True)
    ]


class Evaluator:
    """templates/js/model, loaded into an empty page."""

    def __init__(self, browser):
        self.page = browser.new_page()
        scripts = REPOSITORY / "templates" / "js" / "model"
        self.page.route("**/*.js", lambda route: route.fulfill(path=scripts / route.request.url.rpartition("/")[2]))
        self.page.route("**/empty", lambda route: route.fulfill(body="", content_type="text/html"))
        self.page.goto("http://localhost/empty")
        self.page.evaluate("""async () => {
            const names = ["index", "operations", "format", "table"];
            for (const name of names) Object.assign(window, await import(`./${name}.js`));
        }""")

    def read(self, model, slots, states):
        return self.page.evaluate(
            """async ([json, slots, states]) => {
                const model = createModel(JSON.parse(json));
                await model.prepare(slots);
                return states.map((state) => {
                    for (const [name, position] of Object.entries(state)) model.move(name, position);
                    return slots.map(model.nested);
                });
            }""",
            [model, slots, states],
        )

    def agrees(self, code, count=12, **limits):
        """Assert that the code's `y` is the same on the page as in plain Python, and return the outcome."""
        outcome = outcome_of(chapter(f"{dedent(code)}\nexpose(y=y)"), **limits)
        states = states_of(outcome, count)
        found = self.read(outcome.model, [json.loads(outcome.model)["variables"]["y"]], states)
        for state, (value,) in zip(states, found, strict=True):
            expected = np.asarray(plain_python(code, values_at(outcome, state))["y"])
            assert np.shape(value) == expected.shape or not expected.size, state
            if expected.dtype.kind in "UO":
                assert value == expected.tolist(), state
            elif expected.size:
                np.testing.assert_allclose(np.array(value, float), expected, rtol=1e-8, atol=1e-11, err_msg=str(state))
        return outcome


def has_table_over_controls(outcome):
    return any(step[0] == "table" and step[1] for step in json.loads(outcome.model)["steps"])

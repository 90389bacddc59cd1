"""Teaching models from many sciences, written with no thought for the engine. Each runs in the page, with no table."""

import json
import re
from pathlib import Path
from unittest.mock import MagicMock

import numpy as np
import pytest

from support.models import cases_in, chapter, outcome_of, plain_python, states_of, values_at

# A heading is the model's name, and then the variables that its plots draw.
MODELS = dict(title.split(": ") for title in cases_in(Path(__file__).with_name("models.txt")))
CHAPTERS = dict(zip(MODELS, cases_in(Path(__file__).with_name("models.txt")).values(), strict=True))

_VALUE = re.compile(r"\{\{ (.+?)(?::[,.\d]*[f%])? \}\}")


@pytest.mark.parametrize("name", MODELS)
def test_matches_plain_python(evaluator, name):
    text = CHAPTERS[name]
    shown = {f"shown{index}": value for index, value in enumerate([*MODELS[name].split(", "), *_VALUE.findall(text)])}
    outcome = outcome_of(f"{text}\n\n" + chapter(f"expose({', '.join(map('='.join, shown.items()))})"))
    assert outcome.tables == ()

    *corners, first, second, third = states_of(outcome, 3)
    states = [corners[0], corners[len(corners) // 3], corners[2 * len(corners) // 3], corners[-1], first, second, third]
    slots = json.loads(outcome.model)["variables"]
    code = re.search(r"```scenario\n(.*?)```", text, re.DOTALL)[1]
    tolerance = 1e-4 if "odeint" in code else 1e-7  # odeint's own error is larger than that of the page's solver
    for state, row in zip(states, evaluator.read(outcome.model, [slots[key] for key in shown], states), strict=True):
        names = plain_python(code, values_at(outcome, state), plot=MagicMock())
        for expression, found in zip(shown.values(), row, strict=True):
            expected = eval(expression, names)
            if isinstance(expected, str):
                assert found == expected, state
            else:
                where = f"{expression} at {state}"
                np.testing.assert_allclose(np.array(found, float), expected, tolerance, tolerance, err_msg=where)

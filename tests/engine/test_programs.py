"""Whole programs, written at random from a seed: the page's own script against plain Python at every position.

A build can hide a fault by taking a step from plain runs, or by precomputing what the page got wrong, so both fail.
"""

import pytest

from explorable.engine import Compiler
from support import programs
from support.agreement import assert_agrees, watching_reruns

KINDS = {"plain": (), "draws": programs.DRAWS, "algebra": programs.ALGEBRA, "solvers": programs.SOLVERS}
SEEDS = {"plain": range(100, 122), "draws": range(300, 308), "algebra": range(500, 506), "solvers": range(400, 403)}


@pytest.fixture
def corrections(monkeypatch):
    """What the verifier found wrong in the page."""
    found, act_on = [], Compiler._act_on

    def noting(compiler, finding):
        found.extend([finding.reason.what] if finding.is_wrong else [])
        return act_on(compiler, finding)

    monkeypatch.setattr(Compiler, "_act_on", noting)
    return found


@pytest.mark.parametrize(("kind", "seed"), [(kind, seed) for kind, seeds in SEEDS.items() for seed in seeds])
def test_a_random_program_gives_what_plain_python_gives(kind, seed, corrections):
    program = programs.Writer(seed, KINDS[kind]).program()
    print(program)
    tolerance = 1e-5 if kind == "solvers" else 1e-9
    with watching_reruns() as reruns:
        code = programs.SETTING + program + programs.ENDING
        assert_agrees(code, programs.RESULTS, most=programs.POSITIONS, rtol=tolerance, atol=tolerance)
    assert not reruns
    assert not corrections


@pytest.mark.parametrize("seed", range(600, 606))
def test_a_random_program_with_lists_of_records_does_too(seed, corrections):
    """The page cannot follow every use of such lists, so a step may come from plain runs; but it must be right."""
    program = programs.RECORDS_SETTING + programs.Writer(seed, programs.RECORDS).program() + programs.RECORDS_ENDING
    print(program)
    assert_agrees(programs.SETTING + program + programs.ENDING, programs.RESULTS, most=60, rtol=1e-9, atol=1e-9)
    assert not corrections

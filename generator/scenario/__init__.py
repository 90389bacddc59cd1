"""Running a chapter's Python. Nothing heavy is imported until a scenario really has to run."""

from msgspec.structs import replace

from ..cache import digest
from ..model import Explanation, Outcome, RunOptions, Script
from ..reads import from_project, inputs_unchanged
from ..versions import environment_digest

__all__ = ["cached_outcome", "check_script", "environment_digest", "explain_script", "inputs_unchanged", "run_script"]


def cached_outcome(script: Script, options: RunOptions) -> Outcome | None:
    if not script.blocks and not script.expressions:
        return Outcome()
    outcome: Outcome | None = options.cache.get(_key(script, options))
    return outcome if outcome and inputs_unchanged(script.project, outcome.inputs) else None


def run_script(script: Script, options: RunOptions) -> Outcome:
    """Run the scenarios and precompute what the page needs. One at a time in a process: it changes directory."""
    if not script.blocks and not script.expressions:
        return Outcome()
    from .isolation import chapter_scope
    from .stages import build_outcome

    with chapter_scope(script) as inputs:
        outcome = build_outcome(script, options)
    outcome = replace(outcome, inputs=from_project(script.project, inputs))
    options.cache.put(_key(script, options), outcome)
    return outcome


def check_script(script: Script, options: RunOptions) -> int:
    """Compare what the page would show with plain Python, and return the number of states compared."""
    if not script.blocks and not script.expressions:
        return 0
    from .isolation import chapter_scope
    from .stages import check_outcome

    with chapter_scope(script):
        return check_outcome(script, options)


def explain_script(script: Script, options: RunOptions) -> Explanation:
    if not script.blocks and not script.expressions:
        return Explanation({}, "", "")
    from .isolation import chapter_scope
    from .stages import explain_outcome

    with chapter_scope(script):
        return explain_outcome(script, options)


def _key(script: Script, options: RunOptions) -> str:
    return digest("outcome", environment_digest(), script.file, script.code, repr((options.limits, options.public)))

"""The engine: a small compiler from a chapter's Python to the model that its page holds.

| Stage | Job |
|---|---|
| `trace` | Interprets the author's syntax, and records what follows the controls in the graph of `ir` |
| `ops`, `routines` | Say how the page computes each function, which gives every node its type |
| `tables` | Runs what only Python can, once for each distinct value of its arguments |
| `plan` | Chooses between a table and the page |
| `emit` | Writes the model, with JavaScript for its loops |
| `verify` | Runs the page's own script against the real functions |

`compiler` calls the last three. Other packages use only the names below.
"""

from . import ops, routines
from .canvas import Canvas
from .catching import catching_errors
from .compiler import CompiledModel, Compiler, compile_graph
from .conditional import (
    When,
    alternatives,
    are_exclusive,
    branch_start,
    condition,
    for_each_value,
    guarded,
    require_bound,
)
from .control import Control, Position, State, describe_state
from .errors import RAISES_FIX, AuthorError, Failure, Refusal, Retrace, Site, Stop, Unsupported
from .explain import explain_lines, graph_text
from .formatting import browser_spec, join_text, show, show_each, show_item, uncolored
from .interface import (
    both,
    call,
    control_of,
    controls_of,
    entries,
    formatted,
    has_few_values,
    is_operator,
    is_plain_run,
    item_of,
    negated,
    node_of,
    page_column,
    possible_values,
    rows,
    selected,
    shown_node,
    snapshot,
    start_value,
    text_parts,
    unmasked,
    values_of,
)
from .ir.nodes import Node, upstream
from .moments import Moment, execute, failure_of
from .ops.extents import finite_extent
from .outputs import Printed, output, outputs_apart, showing_prints
from .plan.cut import Need
from .plan.plan import Demands
from .plan.precision import Precision
from .regions import (
    Branch,
    also,
    cases_of,
    chosen,
    count_cases,
    current_branch,
    greatest,
    holds_live,
    in_branch,
    kept,
    provided,
    recorded,
    settled,
    simplified,
    specimen,
    test_of,
    undecided,
    unusable,
)
from .run import Output, Run, active, current_run, direct, makes_control, python_frames, register, registered
from .tables.budget import TIME_FIX, Budget
from .tables.effects import Saved
from .tables.global_state import HiddenState, ambient, drawn_from, seeded_ambient
from .tables.store import Store
from .trace.live import Live, is_live
from .trace.source import CodeUnit, Source, bound_names, install_hooks, names_in
from .trace.tracer import SHARED_GENERATORS, Host, Tracer, tracing
from .values import GENERATORS, GLOBAL_GENERATORS, SCALARS, Display, close, fresh, portable, stored
from .verify.page import PageError, PageModel, is_endless
from .verify.search import is_exhaustive, states_for
from .verify.verifier import TOLERANCES, named
from .wording import possible_texts, reworded

__all__ = [
    "GENERATORS",
    "GLOBAL_GENERATORS",
    "RAISES_FIX",
    "SCALARS",
    "SHARED_GENERATORS",
    "TIME_FIX",
    "TOLERANCES",
    "AuthorError",
    "Branch",
    "Budget",
    "Canvas",
    "CodeUnit",
    "CompiledModel",
    "Compiler",
    "Control",
    "Demands",
    "Display",
    "Failure",
    "HiddenState",
    "Host",
    "Live",
    "Moment",
    "Need",
    "Node",
    "Output",
    "PageError",
    "PageModel",
    "Position",
    "Precision",
    "Printed",
    "Refusal",
    "Retrace",
    "Run",
    "Saved",
    "Site",
    "Source",
    "State",
    "Stop",
    "Store",
    "Tracer",
    "Unsupported",
    "When",
    "active",
    "also",
    "alternatives",
    "ambient",
    "are_exclusive",
    "both",
    "bound_names",
    "branch_start",
    "browser_spec",
    "call",
    "cases_of",
    "catching_errors",
    "chosen",
    "close",
    "compile_graph",
    "condition",
    "control_of",
    "controls_of",
    "count_cases",
    "current_branch",
    "current_run",
    "describe_state",
    "direct",
    "drawn_from",
    "entries",
    "execute",
    "explain_lines",
    "failure_of",
    "finite_extent",
    "for_each_value",
    "formatted",
    "fresh",
    "graph_text",
    "greatest",
    "guarded",
    "has_few_values",
    "holds_live",
    "in_branch",
    "install_hooks",
    "is_endless",
    "is_exhaustive",
    "is_live",
    "is_operator",
    "is_plain_run",
    "item_of",
    "join_text",
    "kept",
    "makes_control",
    "named",
    "names_in",
    "negated",
    "node_of",
    "ops",
    "output",
    "outputs_apart",
    "page_column",
    "portable",
    "possible_texts",
    "possible_values",
    "provided",
    "python_frames",
    "recorded",
    "register",
    "registered",
    "require_bound",
    "reworded",
    "routines",
    "rows",
    "seeded_ambient",
    "selected",
    "settled",
    "show",
    "show_each",
    "show_item",
    "showing_prints",
    "shown_node",
    "simplified",
    "snapshot",
    "specimen",
    "start_value",
    "states_for",
    "stored",
    "test_of",
    "text_parts",
    "tracing",
    "uncolored",
    "undecided",
    "unmasked",
    "unusable",
    "upstream",
    "values_of",
]

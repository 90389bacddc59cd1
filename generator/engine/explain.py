"""What became of each of the author's lines: in the page or in a table, why, and at what cost."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from .control import in_order
from .emit.program import Program
from .errors import Site, Unsupported
from .ir.nodes import Constant, Input, Loop, Node, body_of, is_opaque, title, upstream
from .ir.printer import print_graph
from .ops.lowering import MISSING, primitive_of
from .plan.sizing import megabytes
from .tables.domains import Domains


@dataclass(frozen=True)
class Tabled:
    """A call that only Python can make, with the tables that it leads to."""

    node: Node
    call: str
    controls: tuple[str, ...]
    entries: int
    size: int


def tabled_calls(domains: Domains, program: Program) -> list[Tabled]:
    """The size of each table, put down to the last call before it that the page cannot make."""
    sizes: dict[Node, int] = {}
    for table in program.cut.tables.keys() & program.sizes.keys():
        if cause := _cause(domains, table):
            sizes[cause] = sizes.get(cause, 0) + program.sizes[table]
    return [
        Tabled(
            node,
            title(node).replace("`", ""),
            _names(node),
            grid.size if (grid := domains.smallest_grid([node])) else 0,
            size,
        )
        for node, size in sorted(sizes.items(), key=lambda pair: pair[0].number)
    ]


def _cause(domains: Domains, table: Node) -> Node | None:
    lowering = domains.lowering
    steps = upstream([table], inputs=lambda node: lowering.parts(node) or node.inputs)
    causes = [node for node in steps if node.inputs and lowering.parts(node) is None]
    return max(causes, key=lambda node: (is_opaque(node), not title(node).startswith("`_"), node.number), default=None)


def _names(node: Node) -> tuple[str, ...]:
    return tuple(control.name for control in in_order(node.controls))


def explain_lines(
    domains: Domains, program: Program, numpys: Mapping[Node, Unsupported]
) -> dict[tuple[str, int], list[str]]:
    """By file and line: a sentence for each thing that it costs the page."""
    lowering, notes = domains.lowering, defaultdict[tuple[str, int], list[str]](list)
    steps = defaultdict[tuple[str, int], int](int)
    for node in program.step_of:
        if isinstance(node, Input):
            count = f"{len(node.control.positions):,} positions" if node.control.positions else "drawn freely"
            notes[_line(node.site)].append(f"control `{node.control.name}`, {count}")
        elif isinstance(node, Loop):
            notes[_line(node.site)].append(f"page: a loop, in about {megabytes(program.sizes[node])} of JavaScript")
            for step in _body(program, node):
                steps[_line(step.site)] += bool(primitive_of(step))
        elif node in program.cut.tables:
            grid = program.cut.tables[node]
            over = " × ".join(f"`{name}`" for name in _names(node)) or "no control"
            size = megabytes(program.sizes[node])
            notes[_line(node.site)].append(
                f"table: {grid.size:,} entries over {over}, {size}, because {_why(domains, program, node, numpys)}"
            )
        elif isinstance(node, Constant) and program.cut.sizes.get(node, 0) > 1000 and node.site:
            notes[_line(node.site)].append(f"constant: {node.type}, about {megabytes(program.cut.sizes[node])}")
        else:
            steps[_line(node.site)] += bool(primitive_of(node))
    for line, total in steps.items():
        notes[line] += [f"page: {total} operation{'s' * (total > 1)}"] if total else []
    for node in upstream(program.cut.tables):
        if node.inputs and not notes[_line(node.site)]:
            reason = lowering.reasons.get(node) or getattr(node, "reason", None)
            notes[_line(node.site)].append(
                f"build: {_because(node, reason)}" if reason or is_opaque(node) else "build: it only feeds a table"
            )
    return {line: said for line, said in notes.items() if said and line[0]}


def _body(program: Program, loop: Loop) -> list[Node]:
    _, nodes, _ = body_of(loop, range(len(loop.parameters)), lambda node: program.lowering.parts(node) or ())
    return [step for node in nodes for step in (_body(program, node) if isinstance(node, Loop) else [node])]


def _why(domains: Domains, program: Program, table: Node, numpys: Mapping[Node, Unsupported]) -> str:
    for node in upstream([table]):
        if node in numpys:
            return numpys[node].what
    if cause := _cause(domains, table):
        return _because(cause, domains.lowering.reasons.get(cause))
    if table.private:
        return "the data that it comes from is not public"
    is_discrete = not domains.lowering.type_of(table).kinds & {"f"}
    return "it is small, and a last bit could tip it" if is_discrete else "that is smaller or quicker than computing it"


def _because(node: Node, reason: Unsupported | None) -> str:
    if reason is None or reason.what == MISSING:
        return f"the page does not have {title(node)}"
    where = f" ({Path(reason.site[-1][0]).name}:{reason.site[-1][1]})" if reason.site else ""
    return f"the page cannot repeat {title(node)}: {reason.what}{where}"


def _line(site: Site) -> tuple[str, int]:
    return site[-1] if site else ("", 0)


def graph_text(program: Program) -> str:
    """The graph of all that the page shows, with what became of each node."""

    def remark(node: Node) -> str:
        if node in program.cut.tables:
            return f"table of {program.cut.tables[node].size:,}"
        return "" if node.page_only or node in program.cut.precision else "build"

    return print_graph(program.slots, remark)

"""Widgets with no handler, whose `value` a later cell reads: in Jupyter, one moves it and runs that cell again.

Such a widget has its control from the end of its own cell, so the rest of the notebook follows it like a scenario.
"""

import ast
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from .groups import tree
from .inputs import Inputs, plan_entry, plan_input
from .session import Session
from .widget import Widget


@dataclass(frozen=True)
class Mentions:
    """How some code uses names."""

    values: frozenset[str]  # the source of each expression whose `value` it reads
    read_at_once: frozenset[str]  # those of them that stand outside any function
    others: frozenset[str]  # names that it uses in any other way

    @classmethod
    def of(cls, statements: Sequence[ast.AST]) -> "Mentions":
        nodes = [node for statement in statements for node in ast.walk(statement)]
        owners = set(_owners(nodes))
        at_once = _owners(node for each in statements for node in _outside_functions(each))
        others = (node.id for node in nodes if isinstance(node, ast.Name) and node not in owners)
        return cls(frozenset(map(ast.unparse, owners)), frozenset(map(ast.unparse, at_once)), frozenset(others))


def _owners(nodes: Iterable[ast.AST]) -> Iterator[ast.expr]:
    """The expressions whose `value` is read, or the `label` or `index` that goes with it."""
    reads = (node for node in nodes if isinstance(node, ast.Attribute) and type(node.ctx) is ast.Load)
    return (node.value for node in reads if node.attr in ("value", "label", "index"))


def _outside_functions(node: ast.AST) -> Iterator[ast.AST]:
    if not isinstance(node, ast.FunctionDef | ast.Lambda):
        yield node
        for child in ast.iter_child_nodes(node):
            yield from _outside_functions(child)


def offer_to_later_cells(session: Session, block: int, later: Sequence[ast.AST], may_follow: bool) -> None:
    """Call this at the end of a cell, with the statements that are still to come."""
    roots = [entry.item for entry in session.contents.get(block, ()) if isinstance(entry.item, Widget)]
    used = {widget for handler in session.handlers for widget in (*handler.owners, *handler.uses)}
    shown = [each for root in roots for each in tree(root, session.contents) if each not in used]
    if not (idle := [each for each in shown if plan_input(each) or plan_entry(each, ())]):
        return
    mentions = Mentions.of(later)
    may_be_any = not all(isinstance(session.names.get(source), Widget) for source in mentions.values)
    for widget in idle:
        names = {name for name, value in session.names.items() if value is widget}
        if not may_be_any and names.isdisjoint(mentions.values):
            session.unread.add(widget)
        elif may_follow and (read := sorted(names & mentions.read_at_once)) and names.isdisjoint(mentions.others):
            planned = plan_entry(widget, ()) or plan_input(widget)
            assert planned is not None
            session.early[widget] = made = Inputs().make(widget, planned, read[0])
            vars(widget).update(made.settings(*made.controls))

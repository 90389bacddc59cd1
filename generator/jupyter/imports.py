"""Rewrites of a chapter's syntax: its imports of Jupyter's libraries, and its generators that have no seed."""

import ast
import re
from typing import Any

_STAND_INS = {
    r"ipywidgets(\..*)?|IPython\.html\.widgets(\..*)?": "ipywidgets",
    r"IPython\.((core|lib)\.)?display(_functions)?": "display",
    r"IPython(\..*)?|matplotlib_inline(\..*)?": "ipython",
}
_SEEDED = re.compile(r"(.*\.)?(default_rng|RandomState|PCG64|MT19937|Philox|SFC64|random\.(seed|Random))")


def with_stand_ins(tree: Any) -> Any:
    return _Imports().visit(tree)


def with_seeds(tree: Any) -> Any:
    return _Seeds().visit(tree)


def _stand_in(module: str) -> str | None:
    return next((f"{__package__}.{name}" for form, name in _STAND_INS.items() if re.fullmatch(form, module)), None)


class _Imports(ast.NodeTransformer):
    def visit_Import(self, node: ast.Import) -> ast.AST:
        for alias in node.names:
            imported = alias.name if alias.asname else alias.name.partition(".")[0]
            if stand_in := _stand_in(imported):
                alias.name, alias.asname = stand_in, alias.asname or imported
        return node

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.AST:
        node.module = node.module if node.level else _stand_in(node.module or "") or node.module
        return node


class _Seeds(ast.NodeTransformer):
    """Each gets the next number of Python's own stream, so that no two are alike and every build is."""

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        if not isinstance(node.func, ast.Name | ast.Attribute) or not _SEEDED.fullmatch(ast.unparse(node.func)):
            return node
        if node.args:
            node.args[0] = _or_a_seed(node.args[0])
        elif node.keywords:
            node.keywords[0].value = _or_a_seed(node.keywords[0].value)
        else:
            node.args = [_or_a_seed(ast.copy_location(ast.Constant(None), node))]
        return node


def _or_a_seed(given: ast.expr) -> ast.expr:
    seed = "__import__('random').getrandbits(32)"
    if isinstance(given, ast.Name | ast.Attribute):
        seed = "{1} if {0} is None else {0}".format(ast.unparse(given), seed)
    elif not isinstance(given, ast.Constant) or given.value is not None:
        return given
    tree = ast.parse(seed, mode="eval").body
    for part in ast.walk(tree):
        ast.copy_location(part, given)
    return tree

"""Rewrites of a chapter's syntax: imports of Jupyter's libraries, generators with no seed, and pauses."""

import ast
import re
from typing import Any

_STAND_INS = {
    r"ipywidgets(\..*)?|IPython\.html\.widgets(\..*)?": "ipywidgets",
    r"IPython\.((core|lib)\.)?display(_functions)?": "display",
    r"IPython(\..*)?|matplotlib_inline(\..*)?": "ipython",
    r"matplotlib\.widgets": "matplotlib_widgets",
    r"traitlets": "traitlets",
}
_PROGRESS_BARS = {"tqdm_notebook": "tqdm", "tnrange": "trange"}
_SHOWING = re.compile(r"\b(clear_output|display|show|draw|draw_idle)\(|\.value \+?= ")
_SEEDED = re.compile(r"(.*\.)?(default_rng|RandomState|PCG64|MT19937|Philox|SFC64|random\.(seed|Random))")


def with_stand_ins(tree: Any) -> Any:
    return _Imports().visit(tree)


def as_notebook(tree: Any) -> Any:
    return _Pauses().visit(_Seeds().visit(tree))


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
        if re.fullmatch(r"tqdm(\.(auto|notebook|autonotebook|tqdm_notebook))?", node.module or ""):
            node.module = "tqdm"  # whose bar goes to the terminal, where a notebook's would stay empty in the page
            for alias in node.names:
                alias.name, alias.asname = (
                    _PROGRESS_BARS.get(alias.name, alias.name),
                    alias.asname or alias.name.strip("*") or None,
                )
        node.module = node.module if node.level else _stand_in(node.module or "") or node.module
        return node


class _Pauses(ast.NodeTransformer):
    """A loop that sleeps between the things that it shows is an animation, which no one watches during a build."""

    def visit_For(self, node: ast.For | ast.While) -> ast.AST:
        self.generic_visit(node)
        for index, line in enumerate(node.body):
            is_call = isinstance(line, ast.Expr) and isinstance(line.value, ast.Call)
            if is_call and re.match(r"(time\.)?sleep\(", ast.unparse(line)) and _SHOWING.search(ast.unparse(node)):
                node.body[index] = ast.copy_location(ast.Pass(), line)
        return node

    visit_While = visit_For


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

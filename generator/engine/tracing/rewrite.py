"""Rewriting an author's syntax into calls to the hooks, for all that a live value cannot intercept by itself.

Each piece of source is compiled twice. The plain version differs from Python only in dividing by zero, and runs
whenever no control is involved. The traced version hands every operation to a hook.
"""

import ast
import copy
from typing import Any

from ... import reads

HOOKS = "_explorable_"
LAZY, WHOLE = "_lazy_", "_whole_"  # the parameter that marks each kind of inserted lambda

_DIVISIONS = (ast.Div, ast.FloorDiv, ast.Mod, ast.Pow)
_FRAME_READERS = {"super", "locals", "vars", "eval", "exec", "dir", "globals"}
_INDEXERS = {"loc", "iloc", "at", "iat", "flat"}
_GENERATOR_MAKERS = {"default_rng", "RandomState", "Random", "PCG64"}
_LAZY_ITERATORS = {"map", "filter", "zip", "enumerate", "reversed"}


def plain_and_traced(tree: Any) -> tuple[Any, Any]:
    wrapped = _Shared().visit(tree)
    versions = reads.follow_paths(_Plain().visit(copy.deepcopy(wrapped))), _Traced().visit(wrapped)
    return ast.fix_missing_locations(versions[0]), ast.fix_missing_locations(versions[1])


def _hook(name: str, at: ast.AST, *arguments: Any) -> ast.Call:
    function = ast.Attribute(ast.Name(HOOKS, ast.Load()), name, ast.Load())
    args = [item if isinstance(item, ast.expr) else ast.Constant(item) for item in arguments]
    return ast.copy_location(ast.Call(function, args, []), at)


def _lambda(body: ast.expr, mark: str = LAZY) -> ast.Lambda:
    parameters = ast.arguments([], [], ast.arg(mark), [], [], None, [])
    return ast.copy_location(ast.Lambda(parameters, body), body)


def _statement(call: ast.Call) -> ast.stmt:
    return ast.copy_location(ast.Expr(call), call)


class _Rewriter(ast.NodeTransformer):
    in_class = False

    def can_defer(self, *nodes: ast.AST) -> bool:
        """Whether the expressions mean the same inside a lambda."""
        return not self.in_class and not any(
            isinstance(part, ast.NamedExpr | ast.Yield | ast.YieldFrom | ast.Await)
            or (isinstance(part, ast.Name) and part.id in _FRAME_READERS)
            for node in nodes
            for part in ast.walk(node)
        )

    def _scope(self, node: ast.AST) -> ast.AST:
        before, self.in_class = self.in_class, isinstance(node, ast.ClassDef)
        self.generic_visit(node)
        self.in_class = before
        return node

    visit_ClassDef = visit_FunctionDef = visit_Lambda = _scope

    def _untouched(self, node: ast.AST) -> ast.AST:
        return node

    visit_arg = visit_MatchValue = visit_MatchClass = visit_MatchMapping = _untouched

    def _augmented(self, node: ast.AugAssign) -> ast.stmt:
        target, name = node.target, type(node.op).__name__
        if isinstance(target, ast.Name):
            current = self.visit(ast.copy_location(ast.Name(target.id, ast.Load()), target))
            value = _hook("augment", node, name, current, self.visit(node.value))
            return ast.copy_location(ast.Assign([target], value), node)
        if isinstance(target, ast.Subscript):
            parts = self._target(target.value), self._index(target.slice), self.visit(node.value)
            return _statement(_hook("augment_item", node, name, *parts))
        if target.attr.startswith("__"):  # the compiler mangles such a name, but not a string
            return node
        return _statement(
            _hook("augment_attribute", node, name, self.visit(target.value), target.attr, self.visit(node.value))
        )

    def _target(self, owner: ast.expr) -> ast.Call:
        if isinstance(owner, ast.Subscript):
            return _hook("InnerTarget", owner, self.visit(owner.value), self._index(owner.slice))
        if isinstance(owner, ast.Attribute) and owner.attr in _INDEXERS:
            return _hook("IndexerTarget", owner, self.visit(owner.value), owner.attr)
        return _hook("Target", owner, self.visit(owner))

    def _index(self, index: ast.expr) -> Any:
        if isinstance(index, ast.Tuple):
            return ast.Tuple([self._index(part) for part in index.elts], ast.Load())
        if isinstance(index, ast.Slice):
            return _hook(
                "Slice", index, *(part and self.visit(part) for part in (index.lower, index.upper, index.step))
            )
        return self.visit(index)


class _Shared(_Rewriter):
    """What both versions have."""

    def _wrap(self, node: ast.expr) -> ast.AST:
        """Make a comprehension a function, so that it can become a table if its length follows a control."""
        deferrable = self.can_defer(node)
        self.generic_visit(node)
        return ast.copy_location(ast.Call(_lambda(node, WHOLE), [], []), node) if deferrable else node

    visit_ListComp = visit_SetComp = visit_DictComp = _wrap

    def visit_Call(self, node: ast.Call) -> ast.AST:
        name = getattr(node.func, "attr", getattr(node.func, "id", None))
        if name in _GENERATOR_MAKERS and not node.args and not node.keywords:
            return _hook("unseeded", node, node.func)
        consumes = any(
            isinstance(arg, ast.GeneratorExp)
            or (isinstance(arg, ast.Call) and isinstance(arg.func, ast.Name) and arg.func.id in _LAZY_ITERATORS)
            for arg in node.args
        )
        lazy = isinstance(node.func, ast.Name) and node.func.id in _LAZY_ITERATORS
        return self._wrap(node) if consumes and not lazy else self.generic_visit(node)


class _Plain(_Rewriter):
    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        if not isinstance(node.op, _DIVISIONS) or (isinstance(node.right, ast.Constant) and node.right.value):
            return node
        return _hook(type(node.op).__name__, node, node.left, node.right)

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST:
        return self._augmented(node) if isinstance(node.op, _DIVISIONS) else self.generic_visit(node)


class _Traced(_Rewriter):
    visit_AugAssign = _Rewriter._augmented

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return _hook("see", node, node) if isinstance(node.ctx, ast.Load) and node.id not in _FRAME_READERS else node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        reads_frame = isinstance(node.func, ast.Name) and node.func.id in _FRAME_READERS
        self.generic_visit(node)
        if not reads_frame:
            node.func = _hook("callee", node.func, node.func)
        return node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        self.generic_visit(node)
        mangled = node.attr.startswith("__") and not node.attr.endswith("__")
        if mangled or not isinstance(node.ctx, ast.Load):
            return node
        return _hook("attribute", node, node.value, node.attr)

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        if isinstance(node.ctx, ast.Load):
            return _hook("item", node, self.visit(node.value), self._index(node.slice))
        return ast.copy_location(ast.Subscript(self._target(node.value), self._index(node.slice), node.ctx), node)

    def visit_Set(self, node: ast.Set) -> ast.AST:
        return _hook("set_of", node, *map(self.visit, node.elts))

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        return _hook("binary", node, type(node.op).__name__, self.visit(node.left), self.visit(node.right))

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.AST:
        self.generic_visit(node)
        return _hook("negate", node, node.operand) if isinstance(node.op, ast.Not) else node

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        if len(node.ops) > 1 and not self.can_defer(*node.comparators[1:]):
            return self.generic_visit(node)
        self.generic_visit(node)
        names = tuple(type(operator).__name__ for operator in node.ops)
        return _hook("compare", node, names, node.left, node.comparators[0], *map(_lambda, node.comparators[1:]))

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.AST:
        deferrable = self.can_defer(*node.values[1:])
        self.generic_visit(node)
        if not deferrable:
            return node
        result = node.values[-1]
        for value in reversed(node.values[:-1]):
            result = _hook("both" if isinstance(node.op, ast.And) else "either", node, value, _lambda(result))
        return result

    def visit_IfExp(self, node: ast.IfExp) -> ast.AST:
        deferrable = self.can_defer(node.body, node.orelse)
        self.generic_visit(node)
        return _hook("choose", node, node.test, _lambda(node.body), _lambda(node.orelse)) if deferrable else node

    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.AST:
        return _hook("text", node, *map(self.visit, node.values))

    def visit_FormattedValue(self, node: ast.FormattedValue) -> ast.AST:
        spec = self.visit(node.format_spec) if node.format_spec else ""
        return _hook("formatted", node, self.visit(node.value), node.conversion, spec)

    def visit_Assert(self, node: ast.Assert) -> ast.AST:
        if not self.can_defer(node.msg or node.test):
            return self.generic_visit(node)
        message = _lambda(self.visit(node.msg) if node.msg else ast.copy_location(ast.Constant(None), node))
        return _statement(_hook("claim", node, self.visit(node.test), message))

    def visit_If(self, node: ast.If) -> ast.AST:
        first = node.body[0]
        if not (isinstance(first, ast.Raise) and first.exc and not node.orelse and self.can_defer(first.exc)):
            return self.generic_visit(node)
        return _statement(_hook("forbid", first, self.visit(node.test), _lambda(self.visit(first.exc))))

    def visit_Match(self, node: ast.Match) -> ast.AST:
        structural = ast.MatchClass | ast.MatchSequence | ast.MatchMapping | ast.MatchSingleton
        inspects = any(isinstance(part, structural) for case in node.cases for part in ast.walk(case.pattern))
        self.generic_visit(node)
        if inspects:
            node.subject = _hook("subject", node, node.subject)
        return node

    def visit_Raise(self, node: ast.Raise) -> ast.AST:
        if node.exc is None or node.cause or not self.can_defer(node.exc):
            return self.generic_visit(node)
        return _statement(_hook("abandon", node, _lambda(self.visit(node.exc))))

    def visit_Try(self, node: ast.Try | ast.With) -> ast.AST:
        catches = node.handlers if isinstance(node, ast.Try) else "suppress(" in ast.unparse(node.items[0])
        self.generic_visit(node)
        if catches:
            node.body = [ast.copy_location(ast.With([ast.withitem(_hook("trying", node))], node.body), node)]
        return node

    visit_With = visit_Try

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        pattern = _pattern(node.targets[0])
        self.generic_visit(node)
        if pattern is not None:
            node.value = _hook("assigned", node.value, node.value, pattern)
        return node

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        if node.value:
            node.value = _hook("assigned", node, self.visit(node.value), _pattern(node.target))
        return node


def _pattern(target: ast.expr) -> Any:
    """A name, a tuple of patterns, or None."""
    if isinstance(target, ast.Name):
        return target.id
    if isinstance(target, ast.Tuple | ast.List) and not any(isinstance(part, ast.Starred) for part in target.elts):
        return tuple(map(_pattern, target.elts))
    return None

"""How large fixed arrays were made. A grid of 256 by 256 takes 500 kB as a constant, and a few bytes as a formula."""

import ast
import operator
from collections.abc import Mapping, Sequence
from types import BuiltinMethodType
from typing import Any

import numpy as np

from .. import python
from ..ir.nodes import Constant, Node, upstream
from ..ops.elementwise import broadcast_size
from ..ops.registry import Method, Operation, operation_of
from ..ops.terms import LARGE
from ..values import identity
from .recorder import Recorder

_LONGEST = 60  # calls in one formula
_SYNTAX = (ast.BinOp, ast.UnaryOp, ast.Compare, ast.Call, ast.Subscript, ast.Attribute, ast.Name, ast.Constant)
_PARTS = (ast.Tuple, ast.List, ast.Slice, ast.keyword, ast.operator, ast.unaryop, ast.cmpop, ast.expr_context)


def is_large(value: Any) -> bool:
    if type(value) is tuple:
        return any(map(is_large, value))
    return type(value) is np.ndarray and value.size >= LARGE and value.dtype.kind in "bifc"


def note(tracer: Recorder, function: Any, args: Sequence[Any], kwargs: Mapping[str, Any], result: Any) -> None:
    """Remember a call that made a large array from small ones, or from others whose formulas are known."""
    operation = operation_of(function)
    if isinstance(function, BuiltinMethodType) and type(function.__self__) is np.ndarray:
        operation = operation_of(Method(function.__name__))
        function, args = python.call_method, [function.__self__, function.__name__, *args]
    if not (operation and operation.recipe) or any(map(is_large, kwargs.values())):
        return
    operands = [tracer.heap.formulas.get(identity(arg)) if is_large(arg) else arg for arg in args]
    if any(operand is None and arg is not None for operand, arg in zip(operands, args, strict=True)):
        return
    with tracer.checking():  # it is computed only if it is used
        node = tracer.record(function, *operands, **kwargs)
        node.is_formula = True
        for index, array in enumerate(result if type(result) is tuple else [result]):
            member = tracer.record(operator.getitem, node, index) if type(result) is tuple else node
            if len(upstream([member])) <= _LONGEST:
                tracer.heap.formulas.setdefault(identity(array), member)


def in_place_of_arrays(tracer: Recorder, operation: Operation, args: Sequence[Any]) -> Sequence[Any]:
    """The arguments of an elementwise call, with a formula for each large one that the page can compute."""
    if operation.size is not broadcast_size or not tracer.heap.formulas:
        return args
    return [_formula(tracer, arg) or arg if type(arg) is np.ndarray and is_large(arg) else arg for arg in args]


def _formula(tracer: Recorder, array: Any) -> Node | None:
    if tracer.holds_live(array) or (node := tracer.heap.formulas.get(key := identity(array))) is None:
        return None
    runs = all(isinstance(step, Constant) or tracer.lowering.parts(step) is not None for step in upstream([node]))
    return node if runs and identity(tracer.interpreter.value(node, {})) == key else None


def is_formula(statement: ast.stmt, namespace: Mapping[str, Any]) -> bool:
    """Whether it only assigns what numpy computes from other names, so that evaluating that again does no harm."""
    if not isinstance(statement, ast.Assign):
        return False
    parts = list(ast.walk(statement.value))
    assigned = {part.id for target in statement.targets for part in ast.walk(target) if isinstance(part, ast.Name)}
    names = {part.id for part in parts if isinstance(part, ast.Name)}
    is_of_numbers = all(
        namespace.get(name) is np or isinstance(namespace.get(name), np.ndarray | np.generic | int | float)
        for name in names
    )
    return (
        is_of_numbers
        and names.isdisjoint(assigned)
        and all(isinstance(part, _SYNTAX + _PARTS) and getattr(part, "arg", "") != "out" for part in parts)
        and all(_has_recipe(part, namespace) for part in parts if isinstance(part, ast.Call))
    )


def _has_recipe(call: ast.Call, namespace: Mapping[str, Any]) -> bool:
    if not isinstance(function := call.func, ast.Attribute):
        return False
    is_numpys = isinstance(function.value, ast.Name) and namespace.get(function.value.id) is np
    found = getattr(np, function.attr, None) if is_numpys else Method(function.attr)
    operation = operation_of(found)
    return bool(operation and operation.recipe) and len(call.args) <= getattr(found, "nin", len(call.args))

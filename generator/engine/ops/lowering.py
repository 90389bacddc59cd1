"""Finding, for each recorded call, its type and the primitives that give the same value in the page."""

import operator
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from .. import python
from ..errors import Failure, Unsupported, require
from ..ir.interpreter import Interpreter
from ..ir.nodes import Call, Cond, Constant, Node, upstream
from ..ir.types import NEVER, NONE, OPAQUE, Builtin, Type, join, sequence_of
from ..values import GENERATORS, Form, fields_of, is_frame, is_series, portable
from . import calculus, records, reductions
from .primitives import Primitive
from .records import Record
from .registry import Method, Operation, PureCall, operation_of
from .terms import (
    Ambiguous,
    Builder,
    Term,
    array,
    as_array,
    call_recipe,
    cond,
    conformed,
    declared,
    has_kind,
    may_be_a,
    node_of,
    op,
    type_of,
)

MISSING = "the page does not have it"

# A node that the page computes, with the type of the Python value that it stands for; or a tuple or record of such.
Lowered = tuple[Node, Type] | list["Lowered"] | Record

# pandas skips NaN, so a Series is reduced only by these.
_ON_SERIES = {reductions.sum_: reductions.nansum, reductions.mean: reductions.nanmean}
_ON_SERIES |= {reductions.max_: reductions.nanmax, reductions.min_: reductions.nanmin}


def primitive_of(node: Node) -> Primitive | None:
    return node.function if isinstance(node, Call) and isinstance(node.function, Primitive) else None


def operation_called(function: Any, args: Sequence[Any]) -> tuple[Operation | None, Sequence[Any]]:
    """The entry for a call, and the arguments of its recipe."""
    if function is python.call_method or function is python.after_method:
        return operation_of(Method(args[1], changes=function is python.after_method)), [args[0], *args[2:]]
    return operation_of(function), args


class Lowering:
    def __init__(self, interpreter: Interpreter, entry_types: Callable[[Node], Type]) -> None:
        self.interpreter, self.graph = interpreter, interpreter.graph
        self._entry_types = entry_types  # the type of a precomputed node, from all of its entries
        self._lowered: dict[Node, Lowered | None] = {}
        self.reasons: dict[Node, Unsupported] = {}  # for each node that has to be precomputed
        self._rejected: dict[Node, Unsupported] = {}

    def parts(self, node: Node) -> Sequence[Node] | None:
        """What the page needs in order to compute the node; None if it cannot."""
        lowered = self._of(node)
        if lowered is None:
            return None
        members = _flatten(lowered)
        return node.inputs if members == [node] else members

    def is_compound(self, node: Node) -> bool:
        """Whether the page has only its members."""
        return isinstance(self._of(node), list | Record)

    def form_of(self, node: Node) -> Form | None:
        return lowered.form if isinstance(lowered := self._of(node), Record) else None

    def stand_in(self, node: Node) -> Node:
        """The node that the page computes in this one's place, or this one."""
        lowered = self._of(node)
        return lowered[0] if type(lowered) is tuple else node

    def type_of(self, node: Node) -> Type:
        if node.type is None:
            if isinstance(node, Constant):
                node.type = Type.of(node.value)
            else:
                lowered = self._of(node)
                node.type = self._entry_types(node) if lowered is None else _type_of(lowered)
        return node.type

    def reject(self, node: Node, reason: Unsupported) -> None:
        """Have the node precomputed after all, and lower again what follows it, whose types may change."""
        self._rejected[node] = reason
        stale = {node}
        for step in sorted(self._lowered, key=lambda step: step.number):
            if step is node or (not step.page_only and not stale.isdisjoint(step.inputs)):
                stale.add(step)
                del self._lowered[step]
                step.type = None

    def carried_type(self, node: Node) -> Type:
        """The type of a loop's variable that takes this value. A fixed record is as good as a live one."""
        if isinstance(node, Constant) and not node.private:
            with Builder(self.graph, node.site).active():
                return (
                    found.type if (found := records.many(node.value) or records.one(node.value)) else self.type_of(node)
                )
        return self.type_of(node)

    def for_loop(self, node: Node, kind: Type) -> list[Node]:
        """The node as a loop's variable of the given type is stored: whole, or field by field."""
        with (builder := Builder(self.graph, node.site)).active():
            value = self._operand(builder, node)
            if kind.form is None:
                return [node_of(builder, conformed(value, kind))]
            found = records.as_record(value, Record(kind.form, kind.fields))
            assert found is not None
            return [node_of(builder, conformed(*pair)) for pair in zip(found.fields, kind.fields, strict=True)]

    def _of(self, node: Node) -> Lowered | None:
        if node not in self._lowered:
            for step in upstream([node], self._lowered.__contains__, _lowered_first):
                self._lowered[step] = self._try_lower(step)
        return self._lowered[node]

    def _try_lower(self, node: Node) -> Lowered | None:
        if not isinstance(node, Call | Cond) or primitive_of(node) or (node.page_only and node.type):
            return node, self.type_of(node) if isinstance(node, Constant) else node.type or NEVER
        try:
            if node in self._rejected:
                raise self._rejected[node]
            with self.graph.within(node.region), self.interpreter.running():
                lowered = self._lower(node)
            return lowered if node.page_only else self._cross_checked(node, lowered)
        except Unsupported as error:
            self.reasons[node] = error.with_traceback(None)
            return None

    def _lower(self, node: Call | Cond) -> Lowered:
        builder = Builder(self.graph, node.site, is_for_formula=isinstance(node, Call) and node.is_formula)
        if isinstance(node, Cond):
            test, *arms = (self._operand(builder, source) for source in node.inputs)
            reached = [arm for arm in arms if not isinstance(arm, Term) or arm.type != NEVER] or arms
            if not isinstance(test, Term) or len(reached) == 1:
                return _nodes(builder, reached[0] if len(reached) == 1 or test else reached[1])
            with builder.active():
                return _nodes(builder, records.either(test, *arms))
        if node.equivalent:
            return _nodes(builder, self._operand(builder, node.equivalent))
        if node.reason or not isinstance(node.function, PureCall):
            raise node.reason or Unsupported(MISSING)
        operands = [self._operand(builder, source) for source in node.inputs]
        require(not any(isinstance(item, Term) and item.type == NEVER for item in operands), "it is never reached")
        with builder.active(), np.errstate(all="ignore"):
            return _nodes(builder, records.with_checks(_applied(node.function, operands)))

    def _operand(self, builder: Builder, source: Node) -> Any:
        if isinstance(source, Constant) and not source.private and not isinstance(source.value, GENERATORS):
            return source.value
        lowered = self._of(source)
        if isinstance(lowered, list | Record):
            return _terms(builder, [lowered])[0]
        kind = self.type_of(source)
        require(kind.is_portable, f"the page cannot hold a {kind}")
        if lowered and isinstance(lowered[0], Constant) and lowered[1].is_a(Builtin, np.ndarray):
            return _terms(builder, [lowered])[0]
        # Nothing in a loop can be a table, so there a complex number's parts can be taken from where they were made.
        return Term(builder, self.stand_in(source) if source.region and "c" in kind.kinds else source, kind)

    def _cross_checked(self, node: Node, lowered: Lowered) -> Lowered:
        """Compare the type from the rules with the real value at the start. Values are compared later."""
        value = self.interpreter.value(node, {})
        return lowered if type(value) is Failure else _reconciled(lowered, value)


def _lowered_first(node: Node) -> Sequence[Node]:
    if isinstance(node, Call) and node.equivalent:
        return [node.equivalent]
    return node.inputs if isinstance(node, Cond) or isinstance(getattr(node, "function", None), PureCall) else ()


def _reconciled(lowered: Lowered, value: Any) -> Lowered:
    if isinstance(lowered, list):
        require(isinstance(value, tuple) and len(value) == len(lowered), "numpy gives something else")
        return [_reconciled(member, item) for member, item in zip(lowered, value, strict=True)]
    if isinstance(lowered, Record):
        return _reconciled_record(lowered, value)
    node, ruled = lowered
    real = Type.of(value)
    require(ruled.admits(real), f"Python gives a {real} where the page would have a {ruled}")
    require(not real.narrow or ruled.narrow, "the page computes only in 64 bits")
    # Which class a function returns depends on the classes of its arguments, and not on their values.
    if len(ruled.classes) == 1 and ruled.classes != real.classes:
        return node, replace(ruled, classes=real.classes, item=real.item)
    return lowered


def _reconciled_record(lowered: Record, value: Any) -> Record:
    form = lowered.form
    require(type(value) is (form.holder or form.owner), "Python gives something else")
    if is_frame(value):
        require(tuple(value.keys()) == form.names, "pandas gives other columns")
        for (_, ruled), real in zip(lowered.fields, map(Type.of, fields_of(value).values()), strict=True):
            require(
                ruled.admits(real) and not real.narrow, f"pandas gives a {real} where the page would have a {ruled}"
            )
    return lowered


def _applied(function: PureCall, operands: list[Any]) -> Any:
    """The call's recipe on these operands, once for each kind of an operand where that matters."""
    args, kwargs = function.arguments(operands)
    if isinstance(function.target, Form):
        return records.made(function.target, *args)
    operation, args = operation_called(function.target, args)  # type: ignore[assignment]
    for rule in operation.record_rules if operation else ():
        if (result := call_recipe(rule, args, kwargs)) is not None:
            return _classed(operation, [], result) if operation and operation.returns == "python" else result
    if operation is None or operation.recipe is None:
        raise Unsupported(MISSING)
    if any(isinstance(operand, Record) for operand in operands):
        return _applied(function, list(map(records.as_numbers, operands)))

    def given(index: int, value: Any) -> Any:
        return _applied(function, [*operands[:index], value, *operands[index + 1 :]])

    def by_kind(index: int, kinds: Sequence[str]) -> Any:
        term = operands[index]
        if len(kinds) == 1:
            return given(index, None if kinds[0] == NONE else _narrowed(term, kinds[0]))
        test = op("is_kind", term, options=(kinds[0],))
        return cond(test, partial(by_kind, index, kinds[:1]), partial(by_kind, index, kinds[1:]))

    terms = {index: item for index, item in enumerate(operands) if isinstance(item, Term)}
    for index, term in terms.items():
        if NONE in term.type.kinds:
            others = "".join(sorted(term.type.kinds - {NONE}))
            if operation.sees_none:
                return by_kind(index, [NONE, others] if others else [NONE])
            require(others, "it is given None")
            return given(index, _narrowed(term, others))
    try:
        return _classed(operation, operands, _call(function, operation, args, kwargs, operands))
    except Ambiguous:
        for index, term in terms.items():
            if len(term.type.kinds) > 1 and not term.type.blurred:
                return by_kind(index, sorted(term.type.kinds))
        raise


def _narrowed(term: Term, kinds: str) -> Term:
    is_optional_array = NONE in term.type.kinds and term.type.shape
    classes = term.type.classes - {Builtin} if is_optional_array else term.type.classes
    kind = replace(term.type, kinds=frozenset(kinds), classes=classes, blurred=term.type.blurred and len(kinds) > 1)
    return Term(term.builder, op("narrow", term, options=(kinds,)).node, kind)


def _call(function: PureCall, operation: Operation, args: Sequence[Any], kwargs: Any, operands: list[Any]) -> Any:
    body = operation.recipe
    assert body is not None
    series = [
        type_of(item) for item in operands if (item.type.is_series if isinstance(item, Term) else is_series(item))
    ]
    if not series:
        return call_recipe(body, args, kwargs)
    labels = {kind.labels for kind in series}
    require(len(series) == 1 or (len(labels) == 1 and None not in labels), "pandas would match the Series by label")
    label = series[0].labels
    if function.target is operator.getitem:
        is_mask = type(args[1]) is not slice and type(args[1]) is not tuple and has_kind(args[1], "b")
        require(is_mask, "pandas would look it up by label")
        label = label and (label, getattr(args[1], "node", object()))
    elif body in _ON_SERIES:
        body = _ON_SERIES[body]
    else:
        module = getattr(body, "func", body).__module__
        require(module not in (reductions.__name__, calculus.__name__), "pandas does this in its own way")
    result = call_recipe(body, args, kwargs)
    return Term(result.builder, result.node, replace(result.type, labels=label)) if isinstance(result, Term) else result


def _classed(operation: Operation, operands: list[Any], result: Any) -> Any:
    """The result, declared to be of the Python classes that the real function returns."""
    if type(result) is tuple:
        return tuple(_classed(operation, operands, member) for member in result)
    if result is None or getattr(result, "is_declared", False):
        return result
    value = array(result)
    kind = type_of(as_array(value))
    terms = [item.type for item in operands if isinstance(item, Term)]
    is_narrow = any(term.narrow for term in terms) or any(_is_narrow(item) for item in operands)
    rearranges = operation.view != "never"
    require(
        rearranges or not any(term.narrow and term.kinds & {"f", "c"} for term in terms),
        "the page computes only in 64 bits",
    )
    classes: set[type] = set()
    if operation.returns == "operands" and not kind.shape:
        items = [(type_of(item).item or type_of(item)) if may_be_a(item, list, tuple) else item for item in operands]
        owners = [item.classes if isinstance(item, Type) else type_of(item).classes for item in items]
        classes |= {Builtin} if all(Builtin in each for each in owners) else set()
        classes |= {np.ndarray} if any(each != {Builtin} for each in owners) else set()
    classes = classes or {Builtin if operation.returns == "python" and not kind.shape else np.ndarray}
    kind = replace(kind, classes=frozenset(classes), narrow=is_narrow and rearranges)
    if not isinstance(value, Term):
        return value.item() if Builtin in classes else value
    require(
        not (is_narrow and value.node.region and "i" in kind.kinds and not rearranges),
        "the page computes only in 64 bits",
    )
    return declared(value, kind)


def _is_narrow(value: Any) -> bool:
    return isinstance(value, np.ndarray | np.generic) and portable(value) is not None and Type.of(value).narrow


def _nodes(builder: Builder, result: Any) -> Lowered:
    if isinstance(result, Record):
        return result.map(lambda field: (node_of(builder, field if field is None else array(field)), type_of(field)))
    if type(result) is tuple:
        return [_nodes(builder, member) for member in result]
    return node_of(builder, result if result is None else array(result)), type_of(result)


def _terms(builder: Builder, members: Iterable[Lowered]) -> tuple[Any, ...]:
    def term(node: Node, kind: Type) -> Any:
        if isinstance(node, Constant) and not node.private:
            return node.value.item() if kind.is_a(Builtin) and type(node.value) is np.ndarray else node.value
        return Term(builder, node, kind, is_declared=True)

    def of_record(record: Record) -> Record:
        return record.map(lambda field: Term(builder, field[0], field[1], True) if field[1].shape else term(*field))

    return tuple(
        _terms(builder, part)
        if isinstance(part, list)
        else of_record(part)
        if isinstance(part, Record)
        else term(*part)
        for part in members
    )


def _flatten(lowered: Lowered) -> list[Node]:
    if isinstance(lowered, tuple):
        return [lowered[0]]
    return [node for part in (lowered if isinstance(lowered, list) else lowered.fields) for node in _flatten(part)]


def _type_of(lowered: Lowered) -> Type:
    if isinstance(lowered, tuple):
        return lowered[1]
    if isinstance(lowered, Record):
        return Type.of_record(lowered.form, map(_type_of, lowered.fields))
    members = list(map(_type_of, lowered))
    return (
        sequence_of(tuple, members, len(members))
        if join(members).is_fixed
        else Type(frozenset(OPAQUE), (), frozenset([tuple]))
    )

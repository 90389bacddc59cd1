"""Tracing expressions."""

import ast
import builtins
import operator
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from types import CellType, FunctionType
from typing import Any

import numpy as np

from .. import python
from ..formatting import join_text
from ..tables.effects import Place
from ..tables.frozen import Invocation
from ..values import UNBOUND
from . import operators, records
from .branches import branch, by_cases, holds_display
from .calls import or_precomputed
from .cells import MOST_PARAMETERS
from .heap import Reach
from .inspection import attribute, elements
from .live import Live
from .recorder import Frame, Raised, Recorder
from .source import Snippet, bound_names, reads_frame, snippet

ITEMS, RESULT, YIELDED = "_items_", "_result_", "_yielded_"

_UNARY: dict[type, Callable[[Any], Any]] = {ast.USub: operator.neg, ast.UAdd: operator.pos, ast.Invert: operator.invert}
_CONVERSIONS = {ord("s"): str, ord("r"): repr, ord("a"): ascii}
# These stop at the first item that decides them, which a list of all the items would not.
_SHORT_CIRCUITS = {
    "any": ("False", "if ELEMENT: RESULT = True; break"),
    "all": ("True", "if not ELEMENT: RESULT = False; break"),
}


class ExpressionTracer(Recorder):
    @abstractmethod
    def execute(self, statements: Sequence[ast.stmt], frame: Frame) -> None: ...

    def evaluate(self, node: Any, frame: Frame) -> Any:
        method = getattr(self, f"_{type(node).__name__}", None)
        if method is None:
            raise self.unsupported(f"the page cannot follow `{ast.unparse(node)[:40]}`")
        return method(node, frame)

    def condition(self, node: ast.expr, frame: Frame) -> Any:
        """Only the truth of an expression, so that `items and x > 0` need not be a list in one arm."""
        if isinstance(node, ast.BoolOp):
            return self._BoolOp(node, frame, as_truth=True)
        test = self.test(self.evaluate(node, frame))
        return test if isinstance(test, bool) else self.live(test)

    # Variables

    def place(self, name: str, frame: Frame) -> Place:
        return Place(frame.cells[name]) if name in frame.cells else Place(self.heap.namespace(frame.namespace), name)

    def _Name(self, node: ast.Name, frame: Frame) -> Any:
        name = node.id
        if name in frame.cells:
            value = Place(frame.cells[name]).get()
        else:
            value = frame.namespace[name] if name in frame.namespace else getattr(builtins, name, UNBOUND)
        if value is UNBOUND:
            raise Raised(NameError(f"name {name!r} is not defined", name=name), self.site())
        return self.see(value)

    # Running a piece of code natively

    def snippet(self, node: ast.stmt | ast.expr, frame: Frame) -> Snippet:
        kept: dict[Any, Snippet] = vars(node).setdefault("snippets", {})
        if (key := tuple(frame.cells)) not in kept:
            kept[key] = snippet(node, frame.file, frame.cells, self._variables(frame), self.source.marked)
        return kept[key]

    def _variables(self, frame: Frame) -> Iterator[str]:
        """The names in scope, less the functions that make figures and controls."""
        yield from frame.cells
        yield from (name for name, value in frame.namespace.items() if not Reach(self.heap, value).shows)

    def as_function(self, node: ast.stmt | ast.expr, frame: Frame) -> FunctionType:
        return self.snippet(node, frame).function(frame.namespace, frame.cells)

    def roots(self, nodes: Sequence[ast.stmt | ast.expr], frame: Frame) -> list[Any]:
        """All that this code can change is within reach of these."""
        hidden = [cell for name, cell in frame.cells.items() if name[0] == name[-1] == "_" and name != "__class__"]
        return [*(self.as_function(node, frame) for node in nodes), *hidden]

    def or_precomputed(self, node: ast.stmt | ast.expr, frame: Frame, trace: Callable[[], Any], name: str) -> Any:
        """Run the code natively if no control can reach it; otherwise trace it, or failing that precompute it."""
        function = self.as_function(node, frame)
        reach = Reach(self.heap, function)
        if reach.shows or not self.snippet(node, frame).is_whole:
            return trace()
        if not (reach.lives or self.heap.shares_a_live_generator):
            return self.native(function)
        return or_precomputed(self, reach, trace, Invocation(function, (), {}), name)

    # Expressions, by the name of their syntax

    def _Constant(self, node: ast.Constant, frame: Frame) -> Any:
        return node.value

    def _Lambda(self, node: ast.Lambda, frame: Frame) -> Any:
        return self.native(self.as_function(node, frame))

    def _NamedExpr(self, node: ast.NamedExpr, frame: Frame) -> Any:
        self.place(node.target.id, frame).set(value := self.evaluate(node.value, frame))
        return value

    def _Yield(self, node: ast.Yield, frame: Frame) -> None:
        items = self.see(frame.cells[YIELDED].cell_contents)
        self.call(attribute(self, items, "append"), self.evaluate(node.value, frame) if node.value else None)

    def _each(self, nodes: Sequence[ast.expr], frame: Frame) -> list[Any]:
        values: list[Any] = []
        for node in nodes:
            is_starred = isinstance(node, ast.Starred)
            value = self.evaluate(node.value if isinstance(node, ast.Starred) else node, frame)
            values += self._spread(value) if is_starred else [value]
        return values

    def _spread(self, value: Any) -> list[Any]:
        items = elements(self, value)
        return list(map(self.row, items)) if len(items) > MOST_PARAMETERS and id(value) in self.heap.data else items

    def _List(self, node: ast.List, frame: Frame) -> Any:
        return self._each(node.elts, frame)

    def _Tuple(self, node: ast.Tuple, frame: Frame) -> Any:
        return tuple(self._each(node.elts, frame))

    def _Set(self, node: ast.Set, frame: Frame) -> Any:
        return self.call(set, self._each(node.elts, frame))

    def _Dict(self, node: ast.Dict, frame: Frame) -> Any:
        pairs: list[tuple[Any, Any]] = []
        for key, value in zip(node.keys, node.values, strict=True):
            if key is None:
                pairs += self._mapping(self.evaluate(value, frame)).items()
            else:
                pairs.append((self.see(self.evaluate(key, frame)), self.evaluate(value, frame)))
        if self._has_live_names(pairs):
            return self.result(self.record(python.dictionary, *(part for pair in pairs for part in pair)))
        result: dict[Any, Any] = {}
        for name, item in pairs:
            self.native(result.__setitem__, self.plain(name, "a dictionary key"), item)
        return result

    def _has_live_names(self, pairs: list[tuple[Any, Any]]) -> bool:
        """Whether these are data under names that follow a control, which a plot can take apart again."""
        names = [key for key, _ in pairs if type(key) is Live and isinstance(self.example(key), str)]
        if self.checks or all(self.settled(self.node(name)) for name in names):
            return False
        return not Reach(self.heap, pairs).has_code and not any(holds_display(item) for _, item in pairs)

    def _mapping(self, value: Any) -> dict[Any, Any]:
        mapping: dict[Any, Any] = self.native(dict, self.call(attribute(self, value, "items")))
        return mapping

    def _Slice(self, node: ast.Slice, frame: Frame) -> Any:
        return slice(*(part and self.evaluate(part, frame) for part in (node.lower, node.upper, node.step)))

    def _Attribute(self, node: ast.Attribute, frame: Frame) -> Any:
        return attribute(self, self.evaluate(node.value, frame), node.attr)

    def _Subscript(self, node: ast.Subscript, frame: Frame) -> Any:
        return operators.item(self, self.evaluate(node.value, frame), self.evaluate(node.slice, frame))

    def _BinOp(self, node: ast.BinOp, frame: Frame) -> Any:
        left = self.evaluate(node.left, frame)
        return operators.binary(self, type(node.op).__name__, left, self.evaluate(node.right, frame))

    def _UnaryOp(self, node: ast.UnaryOp, frame: Frame) -> Any:
        if isinstance(node.op, ast.Not):
            return operators.negate(self, self.condition(node.operand, frame))
        value = self.evaluate(node.operand, frame)
        return operators.operate(self, _UNARY[type(node.op)], value, special=_UNARY[type(node.op)].__name__)

    def _JoinedStr(self, node: ast.JoinedStr, frame: Frame) -> Any:
        return self.call(join_text, *self._each(node.values, frame))

    def _FormattedValue(self, node: ast.FormattedValue, frame: Frame) -> Any:
        value = self.evaluate(node.value, frame)
        value = self.call(_CONVERSIONS[node.conversion], value) if node.conversion in _CONVERSIONS else value
        return self.call(format, value, self.evaluate(node.format_spec, frame) if node.format_spec else "")

    def _IfExp(self, node: ast.IfExp, frame: Frame) -> Any:
        test = self.test(self.condition(node.test, frame))
        return self._conditional(test, node.body, node.orelse, frame)

    def _conditional(self, test: Any, if_true: Any, if_false: Any, frame: Frame) -> Any:
        """Each arm is syntax, or a function that traces it."""
        arms = [partial(self.evaluate, arm, frame) if isinstance(arm, ast.AST) else arm for arm in (if_true, if_false)]
        syntax = [arm for arm in (if_true, if_false) if isinstance(arm, ast.expr) and not isinstance(arm, ast.Constant)]
        return branch(self, test, arms[0], arms[1], partial(self.roots, syntax, frame))

    def _BoolOp(self, node: ast.BoolOp, frame: Frame, start: int = 0, as_truth: bool = False) -> Any:
        value = (self.condition if as_truth else self.evaluate)(node.values[start], frame)
        if start == len(node.values) - 1:
            return value
        arms: list[Callable[[], Any]] = [partial(self._BoolOp, node, frame, start + 1, as_truth), lambda: value]
        first, second = arms if isinstance(node.op, ast.And) else arms[::-1]
        return branch(self, value, first, second, partial(self.roots, node.values[start + 1 :], frame))

    def _Compare(self, node: ast.Compare, frame: Frame) -> Any:
        def from_link(index: int, left: Any) -> Any:
            right = self.evaluate(node.comparators[index], frame)
            result = operators.compare(self, type(node.ops[index]).__name__, left, right)
            if index == len(node.ops) - 1:
                return result
            roots = partial(self.roots, node.comparators[index + 1 :], frame)
            return branch(self, result, partial(from_link, index + 1, right), lambda: result, roots)

        return from_link(0, self.evaluate(node.left, frame))

    def _Call(self, node: ast.Call, frame: Frame) -> Any:
        if reads_frame(node):
            return self.or_precomputed(
                node, frame, self._refuse_to_read_frame, f"`{ast.unparse(node.func)[-30:]}` here"
            )
        function = self.evaluate(node.func, frame)
        is_search = function is any or function is all or function is next
        if is_search and node.args and isinstance(node.args[0], ast.GeneratorExp):
            search = partial(self._short_circuit, function.__name__, node, frame)
            return self.or_precomputed(node, frame, search, "this search")
        if function is zip and len(node.args) == 1 and isinstance(node.args[0], ast.Starred):
            return self._transposed(self.evaluate(node.args[0].value, frame))
        return self._call_with(node, frame, function, [], node.args)

    def _call_with(self, node: ast.Call, frame: Frame, function: Any, args: list[Any], rest: Sequence[ast.expr]) -> Any:
        """Evaluate the rest of the arguments, and call. `*charts` is a call for each list that a control can choose."""
        args, kwargs = list(args), dict[str, Any]()
        for index, argument in enumerate(rest):
            is_starred = isinstance(argument, ast.Starred)
            value = self.evaluate(argument.value if isinstance(argument, ast.Starred) else argument, frame)
            if is_starred and type(value := self.see(value)) is Live and holds_display(value):

                def spread(case: Any, before: Any = args, later: Any = rest[index + 1 :]) -> Any:
                    if type(case := self.see(case)) is Live and case._cases:
                        return by_cases(self, case, spread, *self.roots([node], frame))
                    return self._call_with(node, frame, function, [*before, *elements(self, case)], later)

                return spread(value)
            args += self._spread(value) if is_starred else [value]
        for keyword in node.keywords:
            value = self.evaluate(keyword.value, frame)
            kwargs |= {keyword.arg: value} if keyword.arg else self._mapping(value)
        line, frame.line = frame.line, node.lineno
        result = self.call(function, *args, **kwargs)
        frame.line = line
        return result

    def _refuse_to_read_frame(self) -> None:
        raise self.unsupported("it looks up variables by name")

    def _transposed(self, rows: Any) -> Any:
        """`zip(*rows)`"""
        if type(rows) is Live and len(self.lowering.type_of(self.node(rows)).shape) > 1:
            return [
                self.call(tuple, column)
                for column in elements(self, self.call(np.moveaxis, self.call(np.array, rows), 0, 1))
            ]
        if type(rows) is Live and records.listed_form(self, rows):
            return elements(self, self.live(self.record(python.transposed, rows)))
        columns = self.call(zip, *elements(self, rows))
        return elements(self, columns) if self.graph.region else columns  # a branch cannot undo taking from an iterator

    # Comprehensions are traced as the loops that they stand for.

    def _ListComp(self, node: Any, frame: Frame) -> Any:
        trace = partial(self._as_loops, node, frame, "[]", "RESULT.append(ELEMENT)")
        return self.or_precomputed(node, frame, trace, "this comprehension")

    def _SetComp(self, node: ast.SetComp, frame: Frame) -> Any:
        return self.call(set, self._ListComp(_as_list(node), frame))

    def _DictComp(self, node: ast.DictComp, frame: Frame) -> Any:
        trace = partial(self._as_loops, node, frame, "{}", "RESULT.update({KEY: ELEMENT})")
        return self.or_precomputed(node, frame, trace, "this comprehension")

    def _GeneratorExp(self, node: ast.GeneratorExp, frame: Frame) -> Any:
        function = self.as_function(node, frame)
        if not (Reach(self.heap, function).lives or self.heap.shares_a_live_generator or self.graph.region):
            return self.native(function)
        return self._ListComp(_as_list(node), frame)

    def _short_circuit(self, name: str, node: ast.Call, frame: Frame) -> Any:
        search: Any = node.args[0]
        if name != "next":
            return self._as_loops(search, frame, *_SHORT_CIRCUITS[name])
        found = self._as_loops(search, frame, "None", "RESULT = ELEMENT; break")
        is_missing = operators.compare(self, "Is", found, None)
        if len(node.args) > 1:
            return self._conditional(is_missing, node.args[1], lambda: found, frame)
        self.claim(operators.negate(self, is_missing), StopIteration())
        return found

    def _as_loops(self, node: Any, frame: Frame, initial: str, innermost: str) -> Any:
        if "break" in innermost and len(node.generators) > 1:
            raise self.unsupported("the page cannot stop a search in two loops")
        loops: dict[str, list[ast.stmt]] = vars(node).setdefault("loops", {})
        if innermost not in loops:
            loops[innermost] = _loops(node, initial, innermost)
        own = [*bound_names([generator.target for generator in node.generators]), ITEMS, RESULT]
        cells = {
            name: cell for name, cell in frame.cells.items() if not (name[0] == name[-1] == "_") or name == "__class__"
        }
        inner = Frame(frame.file, frame.namespace, cells | {name: CellType() for name in own}, frame.line, shows=False)
        first = node.generators[0].iter
        inner.cells[ITEMS].cell_contents = self.iterable(first, frame)
        self.run_frame(inner, loops[innermost])
        return self.see(inner.cells[RESULT].cell_contents)

    @abstractmethod
    def iterable(self, node: ast.expr, frame: Frame) -> Any: ...

    @abstractmethod
    def run_frame(self, frame: Frame, statements: Sequence[ast.stmt]) -> Any: ...


def _as_list(node: ast.SetComp | ast.GeneratorExp) -> ast.ListComp:
    made = ast.copy_location(ast.ListComp(node.elt, node.generators), node)
    kept: ast.ListComp = vars(node).setdefault("as_list", made)
    return kept


def _loops(node: Any, initial: str, innermost: str) -> list[ast.stmt]:
    parts = {"ELEMENT": getattr(node, "elt", None) or node.value, "KEY": getattr(node, "key", None)}

    class Fill(ast.NodeTransformer):
        def visit_Name(self, name: ast.Name) -> Any:
            return parts.get(name.id) or name

    def parsed(text: str) -> list[ast.stmt]:
        tree = ast.parse(text.replace("RESULT", RESULT))
        for part in ast.walk(tree):
            ast.copy_location(part, node)
        body: list[ast.stmt] = Fill().visit(tree).body
        return body

    body = parsed(innermost)
    for index, generator in reversed(list(enumerate(node.generators))):
        for test in reversed(generator.ifs):
            body = [ast.copy_location(ast.If(test, body, []), node)]
        items = generator.iter if index else ast.copy_location(ast.Name(ITEMS, ast.Load()), node)
        body = [ast.copy_location(ast.For(generator.target, items, body, []), node)]
    return [*parsed(f"RESULT = {initial}"), *body]

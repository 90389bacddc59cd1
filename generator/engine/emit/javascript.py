"""A loop as plain JavaScript: scalars are numbers, chains of elementwise operations are one pass over their arrays.

The result is a generator function. It counts its operations in `w`, pauses after every so many so that a long run does
not hold up the page, and gives up a `while` loop that has done more than its second argument allows.
templates/js/model/loops.js has the functions that it calls.
"""

import itertools
import json
from collections.abc import Callable, Mapping, Sequence
from functools import reduce

import numpy as np

from ..ir.nodes import Cond, Constant, Loop, Node, Result
from ..ir.types import NONE, Type, widest
from ..ops.lowering import Lowering, primitive_of
from ..values import Array, stored
from .schedule import Path, Schedule, name_of

Length = int | str  # fixed, or an expression
Element = Callable[[Sequence[str]], str]  # the expression for the element at these indices

_WORK_BETWEEN_PAUSES = 200_000
_WORK_OF_AN_ELEMENT = 2
_PAIRWISE = 8  # numpy adds fewer numbers than this from left to right
_REDUCTIONS = {
    "add": ("0", "{}+{}"),
    "maximum": ("-Infinity", "Math.max({},{})"),
    "minimum": ("Infinity", "Math.min({},{})"),
}
_IN_LINE = {
    ("invert", "b"): "!{}",
    ("cast", "b"): "{}!==0",
    **{("maximum", kind): "Math.max({},{})" for kind in "if"},
    **{("minimum", kind): "Math.min({},{})" for kind in "if"},
}
_CAN_OVERFLOW = {"add", "subtract", "multiply", "negative", "power", "cast", "floor_divide", "remainder", "fmod"}


class LoopCode:
    """`source` is the body of a function that returns the generator function; `inputs` are the nodes that it takes."""

    def __init__(self, lowering: Lowering, loop: Loop, results: Mapping[int, Type]) -> None:
        self.lowering = lowering
        self.inputs: list[Node] = []
        self.draws = False
        self._names: dict[Node, str] = {}
        self._numbers = itertools.count()
        self._scopes: list[list[str]] = [[]]  # the declarations of the function, and of each loop's body that is open
        self._kernels: dict[tuple[str, str], str] = {}
        self._lines: list[str] = []
        self._fused: dict[Node, tuple[list[Length], Element]] = {}
        self._hoisted: dict[str, str] | None = None  # inside a pass over an array: what is looked up once before it
        self._checked: list[set[Node]] = [set()]
        self.schedule = Schedule(lowering, loop, results)
        self._loop(self.schedule, None)
        boxed = [
            f'box("{_kind(results[i].stored)}",{self._names[loop.parameters[i]]})' if i in results else "0"
            for i in range(max(results) + 1)
        ]
        taken = "".join(f"{self._names[node]}=unbox(a[{index}])," for index, node in enumerate(self.inputs))
        kernels = "".join(f'const {name}=kernel("{op}","{kind}");' for (op, kind), name in self._kernels.items())
        declared = "".join(f",{name}" for name in self._scopes[0])
        variables = f"let {taken}w=0,due={_WORK_BETWEEN_PAUSES}{declared};"
        body = f"{variables}{''.join(self._lines)}return[{','.join(boxed)}]"
        self.source = f"{kernels}return function*(a,patience){{{body}}}"

    # Names and references

    def _variable(self, node: Node | None = None) -> str:
        """A number starts each turn as 0: one that might be `undefined` would be allocated at every assignment."""
        name = f"v{next(self._numbers)}"
        if node and self._type(node).shape:
            self._scopes[0].append(name)
        else:
            self._scopes[-1].append(f"{name}=0")
        if node:
            self._names[node] = name
        return name

    def _let(self, expression: Length) -> Length:
        if type(expression) is int or str(expression).isidentifier():
            return expression
        self._lines.append(f"{(name := self._variable())}={expression};")
        return name

    def _type(self, node: Node) -> Type:
        return self.schedule.type(node)

    def _constant(self, node: Node) -> Array | None:
        node = self.schedule.array(node)
        return (
            stored(node.value) if isinstance(node, Constant) and node.value is not None and not node.private else None
        )

    def _ref(self, node: Node) -> str:
        node = self.schedule.array(node)
        if isinstance(node, Constant) and (node.value is None or not self._type(node).shape):
            return _literal(node.value)
        if not node.region:
            if node not in self._names:
                self._names[node] = f"a{len(self.inputs)}"
                self.inputs.append(node)
            if not isinstance(node, Constant) and not any(node in checked for checked in self._checked):
                # An input that has failed matters only where it is used.
                self._checked[-1].add(node)
                failure = f"a[{self.inputs.index(node)}]"
                self._lines.append(f"if({self._names[node]}===null&&{failure}.message)throw {failure};")
        return self._names[node]

    def _boxed(self, node: Node) -> str:
        return f'box("{_kind(self._type(node))}",{self._ref(node)})'

    def _kept(self, user: Node | None, source: Node, outcome: bool | None = None) -> str:
        is_free = not self._type(source).shape or self.schedule.can_take_over(user, source, outcome)
        if is_free:
            return self._ref(source)
        self._count([source])
        return f"copy({self._ref(source)})"

    def _count(self, nodes: Sequence[Node]) -> None:
        """Add the work of allocating these arrays, or of reading them."""
        costs = [f"cost({self._ref(node)})" for node in nodes if self._type(node).shape]
        self._lines.append(f"w+={'+'.join(costs) or 50};")

    def _once(self, expression: str) -> str:
        if self._hoisted is None:
            return expression
        return self._hoisted.setdefault(expression, f"h{len(self._hoisted)}")

    # Statements

    def _loop(self, inner: Schedule, outer: Schedule | None) -> None:
        loop = inner.loop
        for index in inner.variables:
            first = loop.initial[index]
            value = (
                self._kept(loop, first)
                if outer
                else f"copy({self._ref(first)})"
                if self._type(first).shape
                else self._ref(first)
            )
            is_unread = (
                value == "null" and self._ref(loop.initial[0]) == "1" and inner.is_unread(loop.parameters[index])
            )
            self._lines.append(f"{self._variable(loop.parameters[index])}={0 if is_unread else value};")
        self.schedule, depth = inner, len(self._checked)
        limit = None if loop.is_counted else self._let("w+patience")
        self._lines.append(f"while({self._names[loop.parameters[0]]}){{")
        self._checked.append(set())
        self._scopes.append([])
        opening = len(self._lines) - 1
        opened: Path = ()
        for node in inner.steps:
            opened = self._enter(opened, inner.path(node.region))
            self._step(node)
        self._enter(opened, ())
        for holds in loop.checks:
            self._lines.append(f"if(!{self._ref(holds)})fail();")
        changing = [i for i in inner.variables if inner.array(loop.updates[i]) is not loop.parameters[i]]
        values = [self._kept(None, loop.updates[index]) for index in changing]
        names = [self._names[loop.parameters[index]] for index in changing]
        # A variable's next value may be another's present one.
        values = [
            str(self._let(f"({value})")) if any(name in (value, value[5:-1]) for name in names) else value
            for value in values
        ]
        replaced = [loop.parameters[index] for index in changing if self._type(loop.parameters[index]).shape]
        self._lines += [f"release({self._names[old]});" for old in replaced if not inner.is_kept(old)]
        self._lines += [f"{name}={value};" for name, value in zip(names, values, strict=True)]
        if limit:
            self._lines.append(f"if(w>{limit})endless();")
        self._lines.append(f"if((w+={len(inner.steps) + 1})>due){{due=w+{_WORK_BETWEEN_PAUSES};yield}}}}")
        if declared := self._scopes.pop():
            self._lines[opening] += f"let {','.join(declared)};"
        del self._checked[depth:]
        self.schedule = outer or inner

    def _enter(self, opened: Path, wanted: Path) -> Path:
        shared = next(
            (i for i, pair in enumerate(zip(opened, wanted, strict=False)) if pair[0] != pair[1]),
            min(len(opened), len(wanted)),
        )
        for _ in opened[shared:]:
            self._lines.append("}")
            self._checked.pop()
        for test, outcome in wanted[shared:]:
            self._lines.append(f"if({'' if outcome else '!'}{self._ref(test)}){{")
            self._checked.append(set())
        return wanted

    def _step(self, node: Node) -> None:
        if isinstance(node, Loop):
            wanted = [step.index for step in self.schedule.steps if isinstance(step, Result) and step.inputs[0] is node]
            self._loop(Schedule(self.lowering, node, wanted), self.schedule)
        elif isinstance(node, Result):
            loop = node.inputs[0]
            assert isinstance(loop, Loop)
            self._names[node] = self._names[loop.parameters[node.index]]
        elif isinstance(node, Cond):
            self._cond(node)
        elif self.schedule.is_elementwise(node):
            self._elementwise(node)
        else:
            getattr(self, f"_{name_of(node)}", self._any_operation)(node)

    def _cond(self, node: Cond) -> None:
        name = self._variable(node)
        for source, outcome in zip(node.inputs[1:], (True, False), strict=True):
            self._lines.append(f"if({self._ref(node.inputs[0])}){{" if outcome else "else{")
            self._checked.append(set())
            self._lines.append(f"{name}={self._kept(node, source, outcome)}}}")
            self._checked.pop()

    def _assign(self, node: Node, expression: str) -> str:
        self._lines.append(f"{(name := self._variable(node))}={expression};")
        return name

    def _any_operation(self, node: Node) -> None:
        primitive = primitive_of(node)
        assert primitive is not None
        self.draws |= primitive.name == "seed"
        arguments = ",".join([*map(json.dumps, primitive.options), *map(self._boxed, node.inputs)])
        call = f"{'' if primitive.name == 'seed' else 'OPERATIONS.'}{primitive.name}({arguments})"
        self._assign(node, call if self._type(node).shape else f"{call}.data[0]")
        self._count([*node.inputs, node])

    def _check(self, node: Node) -> None:
        self._lines.append(f"if(!{self._ref(node.inputs[1])})fail();")
        self._pass_on(node)

    def _narrow(self, node: Node) -> None:
        if NONE in self._type(node.inputs[0]).kinds:
            self._lines.append(f"if({self._ref(node.inputs[0])}===null)fail();")
        self._pass_on(node)

    def _pass_on(self, node: Node) -> None:
        if not self._type(node).shape:
            self._assign(node, self._ref(node.inputs[0]))

    def _is_kind(self, node: Node) -> None:
        (kind,), value = node.function.options, self._ref(node.inputs[0])  # type: ignore[attr-defined]
        self._assign(node, f"+({value}===null)" if kind == NONE else f'+({value}.kind==="{kind}")')

    def _length(self, node: Node) -> None:
        self._assign(node, str(self._lengths(node.inputs[0])[node.function.options[0]]))  # type: ignore[attr-defined]

    def _advance(self, node: Node) -> None:
        self.draws = True
        name = self._assign(node, self._kept(node, node.inputs[0]))
        self._lines.append(f"advanceInPlace({node.function.options[0]},{name});")  # type: ignore[attr-defined]

    def _append(self, node: Node) -> None:
        items, item = node.inputs
        value, name = self._ref(item), self._assign(node, self._kept(node, items))
        kind = self._type(item)
        self._lines.append(f"pushRow({name},{value});" if kind.shape else f'push({name},"{_kind(kind)}",{value});')

    def _stack(self, node: Node) -> None:
        if len(self._type(node).shape) > 1:
            return self._any_operation(node)
        values = list(map(self._ref, node.inputs))
        name = self._allocate(node, [len(values)])
        self._lines += [f"{name}.data[{index}]={value};" for index, value in enumerate(values)]
        return None

    def _concatenate(self, node: Node) -> None:
        if len(self._type(node).shape) > 1 or not self._are_plain(node):
            return self._any_operation(node)
        parts = list(map(self._elements, node.inputs))
        counts = [length for (length,), _ in parts]
        name = self._allocate(node, [self._type(node).shape[0] or "+".join(map(str, counts))])
        for index, (lengths, element) in enumerate(parts):
            self._fill(name, "+".join(map(str, [0, *counts[:index]])), lengths, element)
        return None

    def _reduce(self, node: Node) -> None:
        """A long sum of floats is left to the general operation, which adds in numpy's order."""
        (operation, _), (source,) = node.function.options, node.inputs  # type: ignore[attr-defined]
        kind, is_short = _kind(self._type(node)), (self._type(source).shape[0] or _PAIRWISE) < _PAIRWISE
        is_simple = operation in ("maximum", "minimum") or (operation == "add" and kind == "f" and is_short)
        if self._type(node).shape or not is_simple or not self._are_plain(node):
            return self._any_operation(node)
        lengths, element = self._elements(source)
        first, template = _REDUCTIONS[operation]
        if not self._type(source).shape[0]:
            self._lines.append(f"if(!{lengths[0]})fail();")
        name = self._assign(node, first)
        return self._for_each(lengths, lambda at: f"{name}={template.format(name, element(at))};")

    def _matmul(self, node: Node) -> None:
        if self._type(node).kinds != {"f"}:
            return self._any_operation(node)
        ((rows, inner), left), ((other, columns), right) = map(self._elements, node.inputs)
        if inner != other:
            self._lines.append(f"if({inner}!=={other})fail();")
        name = self._allocate(node, [rows, columns])
        self._fill(name, "0", [rows, columns], lambda _: "0")

        def add(at: Sequence[str]) -> str:
            row, k, column = at
            return f"{self._once(f'{name}.data')}[{row}*{columns}+{column}]+={left([row, k])}*{right([k, column])};"

        return self._for_each([rows, inner, columns], add)

    def _are_plain(self, node: Node) -> bool:
        """Whether the node holds numbers of a kind that is known before the loop runs."""
        return self._type(node).kinds in ({"b"}, {"i"}, {"f"})

    def _fill(self, name: str, start: str, lengths: Sequence[Length], element: Element) -> None:
        offset = "" if start == "0" else f"{start}+"
        self._for_each(
            lengths, lambda at: f"{self._once(f'{name}.data')}[{offset}{self._offset(lengths, at)}]={element(at)};"
        )

    def _put(self, node: Node) -> None:
        target, positions, values = node.inputs
        lengths, position = self._elements(positions)
        value = self._broadcast_to(lengths, values, is_target=True)
        name = self._assign(node, self._kept(node, target))
        self._for_each(lengths, lambda at: f"{self._once(f'{name}.data')}[{position(at)}]={value(at)};")

    def _allocate(self, node: Node, lengths: Sequence[Length]) -> str:
        """An array that nothing keeps is allocated once, and filled again in each turn."""
        name, array = self._variable(node), f'allocate("{_kind(self._type(node))}",[{",".join(map(str, lengths))}])'
        if self.schedule.is_kept(node):
            self._lines.append(f"{name}={array};")
        elif all(type(length) is int for length in lengths):
            self._lines.append(f"{name}??={array};")
        else:
            self._lines.append(f"release({name});{name}={array};")
        return name

    def _for_each(self, lengths: Sequence[Length], statement: Callable[[Sequence[str]], str]) -> None:
        self._hoisted = {} if lengths else None
        body = statement([f"i{axis}" for axis in range(len(lengths))])
        bounds = [length if type(length) is int else self._once(str(length)) for length in lengths]
        loops = "".join(f"for(let i{axis}=0;i{axis}<{bound};i{axis}++)" for axis, bound in enumerate(bounds))
        hoisted = "".join(f"const {name}={expression};" for expression, name in (self._hoisted or {}).items())
        work = "*".join(map(str, [_WORK_OF_AN_ELEMENT, *bounds]))
        self._lines.append(f"{{{hoisted}w+={work};{loops}{body}}}" if lengths else body)
        self._hoisted = None

    # Elements

    def _elementwise(self, node: Node) -> None:
        lengths, element = getattr(self, f"_{name_of(node)}_elements", self._kernel_elements)(node)
        if node in self.schedule.fused:
            self._fused[node] = lengths, element
        elif not lengths:
            self._assign(node, element([]))
        else:
            self._fill(self._allocate(node, lengths), "0", lengths, element)

    def _lengths(self, node: Node) -> list[Length]:
        return self._elements(node)[0]

    def _elements(self, node: Node) -> tuple[list[Length], Element]:
        shape, node = self._type(node).shape, self.schedule.array(node)
        if node in self._fused:
            return self._fused[node]
        constant = self._constant(node)
        if shape and constant is not None and (steps := _even_steps(constant)) is not None:
            first = _literal(constant.flat[0])
            return list(
                constant.shape
            ), lambda at: f"({first}{''.join(f'+{_literal(s)}*{i}' for s, i in zip(steps, at, strict=True) if s)})"
        name = self._ref(node)
        lengths = [
            self._let(f"{name}.shape[{axis}]") if length is None else length for axis, length in enumerate(shape)
        ]
        return lengths, lambda at: f"{self._once(f'{name}.data')}[{self._offset(lengths, at)}]" if at else name

    def _offset(self, lengths: Sequence[Length], at: Sequence[str]) -> str:
        return (
            reduce(lambda offset, pair: f"({offset})*{pair[0]}+{pair[1]}", zip(lengths[1:], at[1:], strict=True), at[0])
            if at
            else "0"
        )

    def _broadcast_to(self, lengths: Sequence[Length], node: Node, is_target: bool = False) -> Element:
        """The node's element for each index of a larger shape. Unless that `is_target`, it is known to fit."""
        own, element = self._elements(node)
        skipped, strides = len(lengths) - len(own), []
        for length, full in zip(own, lengths[skipped:], strict=True):
            if is_target and length not in (1, full):
                self._lines.append(f"if(fit({length},{full})!=={full})fail();")
            strides.append(
                1
                if length == full or (type(length) is int and length > 1)
                else 0
                if length == 1
                else self._let(f"+({length}>1)")
            )
        return lambda at: element(
            ["0" if s == 0 else i if s == 1 else f"({i}*{s})" for s, i in zip(strides, at[skipped:], strict=True)]
        )

    def _kernel_elements(self, node: Node) -> tuple[list[Length], Element]:
        primitive, kind = primitive_of(node), self._type(node)
        assert primitive is not None
        shapes = [self._lengths(source) for source in node.inputs]
        lengths = []
        for axis in range(-len(kind.shape), 0):
            along = list(dict.fromkeys(shape[axis] for shape in shapes if len(shape) >= -axis and shape[axis] != 1))
            fitted = self._let(reduce(lambda a, b: f"fit({a},{b})", along)) if along else 1
            lengths.append(kind.shape[axis] or fitted)
        operands = [self._broadcast_to(lengths, source) for source in node.inputs]
        if not (template := primitive.definition.infix or self._in_line(node)):
            name = self._kernels.setdefault((primitive.name, _kind(kind)), f"k{len(self._kernels)}")
            template = f"{name}({','.join(['{}'] * len(operands))})"
        is_whole = kind.kinds == {"i"} and primitive.name in _CAN_OVERFLOW
        if is_whole and not lengths:
            value = self._let(f"{template.format(*(operand([]) for operand in operands))}+0")
            self._lines.append(f"if(!(Math.abs({value})<9e15))whole({value});")
            return [], lambda _: str(value)
        template = f"+!!({template})" if kind.kinds == {"b"} else f"whole({template})" if is_whole else template
        return lengths, lambda at: f"({template.format(*(operand(at) for operand in operands))})"

    def _in_line(self, node: Node) -> str:
        """A kernel written out. An engine inlines only so many calls in a function, and the rest allocate numbers."""
        name, kind = name_of(node), self._type(node)
        if name in ("remainder", "floor_divide") and kind.kinds == {"i"} and not kind.shape:
            divisor = self._constant(node.inputs[1])
            if divisor is not None and divisor > 0 and int(divisor).bit_count() == 1:  # so the quotient is exact
                return "Math.floor({0}/{1})" if name == "floor_divide" else "{0}-Math.floor({0}/{1})*{1}"
        return _IN_LINE.get((name, _kind(kind)), "")

    def _take_elements(self, node: Node) -> tuple[list[Length], Element]:
        (axis,), (source, positions) = node.function.options, node.inputs  # type: ignore[attr-defined]
        lengths, element = self._elements(source)
        picked, position = self._elements(positions)
        length, constant = lengths[axis], self._constant(positions)
        is_inside = name_of(self.schedule.array(positions)) == "slice" or (
            constant is not None and type(length) is int and bool(((constant >= 0) & (constant < length)).all())
        )
        single = "" if picked else position([]) if is_inside else self._wrapped(position([]), length)

        def taken(at: Sequence[str]) -> str:
            index = single or position(at[axis : axis + len(picked)])
            index = index if single or is_inside else f"wrapped({index},{length})"
            return element([*at[:axis], index, *at[axis + len(picked) :]])

        return [*lengths[:axis], *picked, *lengths[axis + 1 :]], taken

    def _wrapped(self, position: str, length: Length) -> str:
        return str(self._let(f"{position}>=0&&{position}<{length}?{position}|0:wrapped({position},{length})"))

    def _expand_elements(self, node: Node) -> tuple[list[Length], Element]:
        (axis,), (lengths, element) = node.function.options, self._elements(node.inputs[0])  # type: ignore[attr-defined]
        return [*lengths[:axis], 1, *lengths[axis:]], lambda at: element([*at[:axis], *at[axis + 1 :]])

    def _transpose_elements(self, node: Node) -> tuple[list[Length], Element]:
        (axes,), (lengths, element) = node.function.options, self._elements(node.inputs[0])  # type: ignore[attr-defined]
        return [lengths[axis] for axis in axes], lambda at: element([at[axes.index(axis)] for axis in range(len(axes))])

    def _counts(self, nodes: Sequence[Node]) -> list[Length]:
        return [self._ref(node) if (fixed := self._constant(node)) is None else int(fixed) for node in nodes]

    def _broadcast_elements(self, node: Node) -> tuple[list[Length], Element]:
        lengths = self._counts(node.inputs[1:])
        return lengths, self._broadcast_to(lengths, node.inputs[0], is_target=True)

    def _reshape_elements(self, node: Node) -> tuple[list[Length], Element]:
        source, given = node.inputs[0], self._counts(node.inputs[1:])
        own, element = self._elements(source)
        size, others = (
            "*".join(map(str, counts)) or "1" for counts in (own, [count for count in given if count != -1])
        )
        lengths = [
            fixed or (self._let(f"({size})/({others})") if count == -1 else count)
            for fixed, count in zip(self._type(node).shape, given, strict=True)
        ]
        if not all(type(length) is int for length in (*own, *lengths)) and -1 not in given:
            self._lines.append(f"if({size}!=={others})fail();")
        if len(own) <= 1:
            return lengths, lambda at: element([f"({self._offset(lengths, at)})"][: len(own)])
        name = self._ref(source)
        return lengths, lambda at: f"{self._once(f'{name}.data')}[{self._offset(lengths, at)}]"

    def _arange_elements(self, node: Node) -> tuple[list[Length], Element]:
        return [self._let(f"Math.max({self._ref(node.inputs[0])},0)")], lambda at: at[0]

    def _slice_elements(self, node: Node) -> tuple[list[Length], Element]:
        ends = list(map(self._ref, node.inputs))
        pair = self._let(f"sliceOf({','.join(ends)})")
        start, count = self._let(f"{pair}[0]"), self._let(f"{pair}[1]")
        return [count], lambda at: f"({start}+{at[0]}*{ends[3]})"


def _kind(kind: Type) -> str:
    return widest(kind.kinds - {NONE})


def _literal(value: object) -> str:
    item = value.item() if isinstance(value, np.ndarray | np.generic) else value
    text = json.dumps(int(item) if isinstance(item, bool) else item)
    return f"({text})" if text.startswith("-") else text


def _even_steps(array: Array) -> list[int] | None:
    """If each axis adds a whole number to the elements, as in a slice's positions: those numbers."""
    if not array.size or array.dtype.kind == "U":
        return None
    if array.dtype.kind != "i":
        return [0] * array.ndim if array.tobytes() == np.full_like(array, array.flat[0]).tobytes() else None
    steps = [np.diff(array, axis=axis) for axis in range(array.ndim)]
    is_even = all((step == step.flat[0]).all() for step in steps if step.size)
    return [int(step.flat[0]) if step.size else 0 for step in steps] if is_even else None

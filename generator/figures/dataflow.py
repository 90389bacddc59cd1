"""Compiles the plain part of Vega's dataflow into a list of steps, which js/figure/direct.js runs without Vega.

A step is `[form, JavaScript, inputs]`, or `[kind, name]` for something that the page supplies. A dataset is never
built: each column that is read becomes a step, so a move recomputes only the columns that it changes. Whatever is not
listed here raises `NotPlain`, and the figure is then Vega's to draw.
"""

import json
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any

from .scene import frames_of
from .spec import ROW, Spec, compact, datasets_in, domain_entries, listed, scopes
from .syntax import is_string, member, tokens, unquoted

_MATH = "abs acos asin atan atan2 ceil cos exp floor hypot log max min pow round sin sqrt tan"
_LIBRARY = "bandspace clamp extent indexof inrange isValid join length lerp peek span toNumber"
_NAMES = (
    {name: f"Math.{name}" for name in _MATH.split()}
    | {name: name for name in _LIBRARY.split()}
    | {"isFinite": "Number.isFinite", "isNaN": "Number.isNaN", "isArray": "Array.isArray", "if": "choose"}
)
_CONSTANTS = {name: name for name in ("true", "false", "null", "NaN")} | {"PI": "Math.PI", "E": "Math.E"}
_OPERATORS = re.compile(r"[-+*/%!?:,.()\[\]<>]|[<>]=|[=!]==?|&&|\|\|")
_FORMAT = re.compile(r"(?:,?(?:\.[0-9]+[f%]|d))?")
# How the rule for poles reads the rows next to one.
_NEIGHBOUR = re.compile(rf'\(data\(("\w+")\)\[datum\.{ROW} \+ (-?[0-9]+)\] \|\| datum\)\[("(?:[^"\\]|\\.)*")\]')

_DISCRETE = ("band", "point", "ordinal")
_CONTINUOUS = ("linear", "log", "pow", "sqrt", "symlog")
_SCALE_OPTIONS = {"nice", "zero", "reverse", "clamp", "round", "exponent", "domainMin", "domainMax", "align"}
_SCALE_OPTIONS |= {"padding", "paddingInner", "paddingOuter", "constant", "base"}
_SHADES = 60  # stretches into which a blend of colours is cut


class NotPlain(Exception):
    """Says what only Vega can do."""


@dataclass(frozen=True)
class Table:
    """The steps for a dataset's number of rows, and for its column of a name."""

    length: int
    column: Callable[[str], int]


@dataclass(frozen=True)
class Value:
    step: int
    per_row: bool


@dataclass(frozen=True)
class Item:
    """What an expression in a mark's encoding can read of its item."""

    channels: Mapping[str, Value]
    panel: Mapping[str, Value]  # its width and height


class Dataflow:
    def __init__(self, vega: Spec, signals: Collection[str], datasets: Collection[str]) -> None:
        """`signals` and `datasets` name those that the page supplies."""
        self.steps: list[list[Any]] = []
        self.readings: dict[str, str] = {}  # by key, expressions whose values the steps take from the picture
        self.helpers: Spec = {"scales": [], "data": []}  # what those expressions need added to the spec
        self.signals = {signal["name"]: signal for scope in scopes(vega) for signal in scope.get("signals", ())}
        self.scales = {scale["name"]: scale for scope in scopes(vega) for scale in scope.get("scales", ())}
        self._data = {data["name"]: data for data in datasets_in(vega)}
        self._extents = {
            transform["signal"]: (data["name"], index)
            for data in self._data.values()
            for index, transform in enumerate(data.get("transform", ()))
            if "signal" in transform
        }
        self._given_signals, self._given_data = signals, datasets
        self._ranges, self._frames = vega.get("config", {}).get("range", {}), frames_of(vega)
        self._indexes: dict[str, int] = {}
        self._made: dict[tuple[Any, ...], Any] = {}

    def step(self, *step: Any) -> int:
        if (index := self._indexes.setdefault(compact(step), len(self.steps))) == len(self.steps):
            self.steps.append(list(step))
        return index

    def call(self, function: str, *inputs: int) -> int:
        return self.step("value", f"{function}({','.join(f'${n}' for n in range(len(inputs)))})", inputs)

    def _once(self, key: tuple[Any, ...], make: Callable[[], Any]) -> Any:
        if key not in self._made:
            self._made[key] = None
            self._made[key] = make()
        if self._made[key] is None:
            raise NotPlain(f"{key[1]} depends on itself")
        return self._made[key]

    def is_signal(self, name: str) -> bool:
        return name in self.signals or name in self._extents or name in ("width", "height")

    def signal(self, name: str) -> int:
        return int(self._once(("signal", name), lambda: self._signal(name)))

    def _signal(self, name: str) -> int:
        if name in self._given_signals:
            return self.step("signal", name)
        if name in self._extents:
            data, index = self._extents[name]
            transform = self._data[data]["transform"][index]
            if transform["type"] != "extent":
                raise NotPlain(f"the transform `{transform['type']}`")
            return self._extent(self._table(data, index), transform["field"])
        signal = self.signals.get(name, {"value": 0})
        if "update" in signal:
            last = {name: self.step("numbers", name)} if name in self._frames else {}
            return self.expression(signal["update"], names=last).step
        if type(signal.get("value")) not in (int, float):
            return self.step("value", compact(signal.get("value")), [])
        # A size differs between the layouts, which can share their steps if it is read from the picture.
        self.readings[name] = name
        return self.step("number", name)

    def _extent(self, table: Table, field: str | Spec) -> int:
        text = member(field) if isinstance(field, str) else field["expr"]
        return self.expression(text, table, form="extent").step

    def table(self, name: str) -> Table:
        if name not in self._data:
            raise NotPlain(f"a mark that is drawn from `{name}`")
        return self._table(name, len(self._data[name].get("transform", ())))

    def _table(self, name: str, count: int) -> Table:
        """A dataset after so many of its transforms."""
        table: Table = self._once(("data", name, count), lambda: self._transformed(self._data[name], count))
        return table

    def _transformed(self, data: Spec, count: int) -> Table:
        name = data["name"]
        if count:
            return self._apply(data["transform"][count - 1], self._table(name, count - 1))
        numeric = set(parse) if isinstance(parse := data.get("format", {}).get("parse"), dict) else set()
        is_simple = data.get("format", {}) in ({}, {"parse": dict.fromkeys(numeric, "number")})
        if not is_simple or data.keys() - {"name", "source", "transform", "format"}:
            raise NotPlain(f"the way in which `{name}` is read")
        if isinstance(data.get("source"), str):
            return self.table(data["source"])
        if name not in self._given_data:
            if [each["type"] for each in data.get("transform", ())][:1] != ["sequence"]:
                raise NotPlain(f"the dataset `{name}`")
            return Table(self.literal(0), lambda _: self.literal([]))
        length = self.step("length", name)

        def column(key: str) -> int:
            cells = self._row_numbers(length) if key == ROW else self.step("column", name, key)
            return self.step("each", "toNumber($1[i])", [length, cells]) if key in numeric else cells

        return Table(length, column)

    def _row_numbers(self, length: int) -> int:
        return self.step("each", "i", [length])

    def _apply(self, transform: Spec, table: Table) -> Table:
        def adding(columns: Mapping[str, Callable[[], int]]) -> Table:
            return Table(table.length, lambda key: columns[key]() if key in columns else table.column(key))

        match transform:
            case {"type": "extent"}:
                return table
            case {"type": "impute"} if not transform.get("groupby") and "keyvals" not in transform:
                return table  # a lone series lacks none of its own keys
            case {"type": "formula", "expr": text, "as": name}:
                return adding({name: lambda: self.column(text, table)})
            case {"type": "filter", "expr": text}:
                kept = self.expression(text, table, form="where").step
                length = self.step("value", "$0?.length??$1", [kept, table.length])
                return Table(length, lambda key: self.call("pick", table.column(key), kept))
            case {"type": "sequence", "start": 0, "stop": {"signal": stop}} if len(transform) == 3:
                length = self.step("value", "Math.max(0,Math.ceil($0))|0", [self.expression(stop).step])
                return Table(length, lambda key: self._row_numbers(length) if key == "data" else self.literal([]))
            case {"type": "stack", "offset": "zero", "field": field, "as": [start, end]}:
                groups = self.groups(table, transform["groupby"], transform.get("sort"), member)
                ends = self.call("stack", groups, self.column(member(field), table))
                return adding(
                    {
                        start: lambda: self.step("value", "$0[0]", [ends]),
                        end: lambda: self.step("value", "$0[1]", [ends]),
                    }
                )
        raise NotPlain(f"the transform `{transform['type']}`")

    def groups(
        self, table: Table, fields: list[str], sort: Spec | None, read: Callable[[str], str], item: Item | None = None
    ) -> int:
        """The numbers of the rows in each group, in order. `read` gives the expression for a field of `sort`."""
        keys = (self.column(member(field), table) for field in dict.fromkeys(fields))
        groups = self.call("grouped", table.length, *keys)
        if not sort or not (by := listed(sort["field"])):
            return groups
        orders = listed(sort.get("order")) + [None] * len(by)
        signs = self.literal([-1 if order == "descending" else 1 for order in orders[: len(by)]])
        return self.call("sorted", groups, signs, *(self.column(read(field), table, item) for field in by))

    def column(self, text: str, table: Table, item: Item | None = None) -> int:
        return self.expression(text, table, item, form="each").step

    def literal(self, value: Any) -> int:
        """A value in which a signal may stand anywhere."""
        inputs: list[int] = []

        def written(node: Any) -> str:
            if isinstance(node, dict) and "signal" in node:
                inputs.append(self.expression(node["signal"]).step)
                return f"${len(inputs) - 1}"
            if isinstance(node, dict):
                return f"{{{','.join(f'{json.dumps(key)}:{written(each)}' for key, each in node.items())}}}"
            return f"[{','.join(map(written, node))}]" if isinstance(node, list) else compact(node)

        code = written(value)
        return inputs[0] if code == "$0" else self.step("value", code, inputs)

    def scale(self, name: str) -> int:
        return int(self._once(("scale", name), lambda: self._scale(self.scales[name])))

    def _scale(self, scale: Spec) -> int:
        kind = scale["type"]
        others = scale.keys() - _SCALE_OPTIONS - {"name", "type", "domain", "range", "interpolate"}
        if kind not in (*_DISCRETE, *_CONTINUOUS) or others or not isinstance(scale.get("nice", True), bool):
            raise NotPlain(f"the scale `{scale['name']}`")
        options = {key: scale[key] for key in scale if key in _SCALE_OPTIONS} | {"type": kind}
        given = scale["range"]
        given = self._ranges.get(given, given) if isinstance(given, str) else given
        if kind in _CONTINUOUS and "interpolate" in scale:
            range_ = self._shades(scale)
            options |= {"reverse": False, "blend": True}
        elif _is_explicit(given, kind):
            range_ = self.literal(given)
        elif kind == "ordinal" and (isinstance(given, str) or "scheme" in given):
            # How many colours a scheme gives depends on the domain, so they are the picture's own.
            self.readings[key := f"range {scale['name']}"] = f"join(range('{scale['name']}'), ';')"
            range_, options = self.step("list", key), options | {"reverse": False}
        else:
            raise NotPlain(f"the range of `{scale['name']}`")
        domain = self._categories(scale) if kind in _DISCRETE else self._ends(scale)
        return self.call("discrete" if kind in _DISCRETE else "continuous", domain, range_, self.literal(options))

    def _shades(self, scale: Spec) -> int:
        """Colours at even steps along a blend, which Vega works out on a copy of the scale."""
        name = f"{scale['name']}_shades"
        if "signal" in compact([scale["range"], scale.get("reverse")]):
            raise NotPlain("a blend of live colours")
        kept: Spec = {key: scale[key] for key in ("range", "interpolate", "reverse") if key in scale}
        self.helpers["scales"].append(kept | {"name": name, "type": "linear", "domain": [0, _SHADES]})
        steps = [
            {"type": "sequence", "start": 0, "stop": _SHADES + 1},
            {"type": "formula", "as": "shade", "expr": f"scale('{name}', datum.data)"},
        ]
        self.helpers["data"].append({"name": name, "transform": steps})
        self.readings[name] = f"join(pluck(data('{name}'), 'shade'), ';')"
        return self.step("list", name)

    def _ends(self, scale: Spec) -> int:
        entries = domain_entries(scale)
        if any(isinstance(entry, list) and len(entry) > 2 for entry in entries):
            raise NotPlain("a scale in several pieces")
        ends = [
            self._extent(self.table(entry["data"]), entry["field"]) if "field" in entry else self.literal(entry)
            for entry in entries
        ]
        if len(ends) == 1:
            return ends[0]
        return self.step("value", f"extent([{','.join(f'...${n}' for n in range(len(ends)))}])", ends)

    def _categories(self, scale: Spec) -> int:
        domain = scale["domain"]
        if isinstance(domain, list) or "signal" in domain:
            return self.literal(domain)
        sort = domain.get("sort", False)
        sort = {} if sort is True else sort
        if sort and (sort.keys() - {"op", "field", "order"} or sort.get("op", "min") not in ("min", "max", "sum")):
            raise NotPlain("this order of categories")
        inputs = [self.literal(sort)]
        for entry in domain_entries(scale):
            if "field" not in entry:
                raise NotPlain("categories that are partly given")
            table = self.table(entry["data"])
            fields = (entry["field"], sort["field"] if sort and "op" in sort else entry["field"])
            inputs += (self.column(member(field), table) for field in fields)
        return self.call("categories", *inputs)

    def expression(
        self,
        text: str,
        table: Table | None = None,
        item: Item | None = None,
        form: str = "",
        names: Mapping[str, int] | None = None,
    ) -> Value:
        """A `form` makes a step that goes through the rows. Without one, that depends on what the expression reads."""
        translator = _Translator(self, table, item, names or {})
        code = translator.translate(_NEIGHBOUR.sub(r"neighbour(\1, \3, \2)", text))
        inputs = translator.inputs
        if table and (form or translator.per_row):
            if form in ("", "each") and code == "$1[i]":
                return Value(inputs[1], per_row=True)
            return Value(self.step(form or "each", code, inputs), per_row=True)
        if table:
            code, inputs = re.sub(r"\"(?:[^\"\\]|\\.)*\"|\$([0-9]+)", _one_lower, code), inputs[1:]
        return Value(inputs[0] if code == "$0" else self.step("value", code, inputs), per_row=False)


def _is_explicit(range_: Any, kind: str) -> bool:
    """Whether a range is a list of looks, a pair of numbers or the step between bands."""
    if isinstance(range_, list):
        return kind == "ordinal" or (len(range_) == 2 and str not in map(type, range_))
    return isinstance(range_, dict) and "step" in range_


def _one_lower(found: re.Match[str]) -> str:
    return f"${int(found[1]) - 1}" if found[1] else found[0]


class _Translator:
    """Vega's expressions are JavaScript's, but for their names. `$0` is the number of rows, if there are rows."""

    def __init__(self, flow: Dataflow, table: Table | None, item: Item | None, names: Mapping[str, int]) -> None:
        self.flow, self.table, self.item, self.names = flow, table, item, names
        self.inputs = [table.length] if table else []
        self.per_row = False

    def translate(self, text: str) -> str:
        parts, code, at = tokens(text), "", 0
        while at < len(parts):
            piece, used = self._piece(parts[at : at + 9], parts[at - 1] if at else "")
            code += f" {piece}" if piece in "+-" and code.endswith(piece) else piece
            at += used
        return code

    def _piece(self, ahead: list[str], before: str) -> tuple[str, int]:
        """JavaScript for the next tokens, and how many of them it stands for."""
        flow = self.flow
        if _OPERATORS.fullmatch(ahead[0]) or ahead[0].removeprefix(".")[:1].isdecimal():
            return ahead[0], 1
        match ahead:
            case [name, *rest] if before == "." and rest[:1] != ["("]:
                return name, 1
            case ["datum", ".", name, *_]:
                return self._cell(name), 3
            case ["datum", "[", name, "]", *_] if is_string(name):
                return self._cell(unquoted(name)), 4
            case ["item", ".", "mark", ".", "group", ".", name, *_] if self.item and name in self.item.panel:
                return self._read(self.item.panel[name]), 7
            case ["item", ".", name, *_] if self.item and name in self.item.channels:
                return self._read(self.item.channels[name]), 3
            case ["neighbour", "(", data, ",", field, ",", *_]:
                rows = self._input(flow.table(unquoted(data)).column(unquoted(field)))
                return f"neighbour({rows},{self._cell(unquoted(field))},{self._cell(ROW)}+", 6
            case ["scale", "(", name, ",", *_] if is_string(name) and unquoted(name) in flow.scales:
                return f"{self._input(flow.scale(unquoted(name)))}(", 4
            case [("domain" | "range" | "bandwidth") as part, "(", name, ")", *_] if unquoted(name) in flow.scales:
                return self._input(flow.step("value", f"$0.{part}", [flow.scale(unquoted(name))])), 4
            case ["format", "(", "datum", "[", name, "]", ",", spec, ")"] if is_string(name) and is_string(spec):
                if _FORMAT.fullmatch(unquoted(spec)):
                    return f"format({self._cell(unquoted(name))},{json.dumps(unquoted(spec))})", 9
            case [name, "(", *_] if name in _NAMES and before != ".":
                return f"{_NAMES[name]}(", 2
            case [token, *_] if is_string(token):
                return json.dumps(unquoted(token)), 1
            case [name, *rest] if rest[:1] != ["("]:
                if name in _CONSTANTS:
                    return _CONSTANTS[name], 1
                if flow.is_signal(name):
                    return self._input(self.names[name] if name in self.names else flow.signal(name)), 1
        raise NotPlain(f"`{ahead[0]}` in an expression")

    def _cell(self, name: str) -> str:
        if not self.table:
            raise NotPlain("`datum` outside a dataset")
        return self._read(Value(self.table.column(name), per_row=True))

    def _read(self, value: Value) -> str:
        self.per_row |= value.per_row
        return self._input(value.step) + "[i]" * value.per_row

    def _input(self, step: int) -> str:
        first = bool(self.table)
        if step not in self.inputs[first:]:
            self.inputs.append(step)
        return f"${self.inputs.index(step, first)}"

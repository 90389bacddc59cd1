"""Reading and writing the text of Vega expressions and field names."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from itertools import pairwise
from typing import Any

_STRING = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_REGEX = r"(?<=[(,])\s*/(?:[^/\\\[]|\\.|\[(?:[^\]\\]|\\.)*\])+/[a-z]*"
_NUMBER = r"0[xX][0-9a-fA-F]+|(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_TOKEN = re.compile(rf"{_STRING}|{_REGEX}|{_NUMBER}|[\w$]+|!?[=&|<>]+|\S")
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|.)", re.DOTALL)
_STEP = re.compile(rf"\[({_STRING})\]|((?:\\.|[^.\[\]\\])+)")
_DEPTH = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}


def tokens(expression: str) -> list[str]:
    return [token.strip() for token in _TOKEN.findall(expression)]


def is_string(token: str) -> bool:
    return len(token) > 1 and token[0] in "'\""


def unquoted(token: str) -> str:
    def character(escape: re.Match[str]) -> str:
        code = escape[1]
        return chr(int(code[1:], 16)) if len(code) > 1 else {"n": "\n", "t": "\t", "r": "\r"}.get(code, code)

    return _ESCAPE.sub(character, token[1:-1]).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def datum_reads(expression: str) -> Iterator[list[str | list[str]]]:
    """The keys that follow each `datum`. A computed key, as in `datum[name]`, is given as its tokens."""
    parts = tokens(expression)
    for start in (index for index, token in enumerate(parts) if token == "datum"):
        keys: list[str | list[str]] = []
        at = start + 1
        while at + 1 < len(parts) and parts[at] in (".", "["):
            if parts[at] == ".":
                keys.append(parts[end := at + 1])
            else:
                inside = parts[at + 1 : (end := max(_separators(parts, at), default=len(parts)))]
                is_literal = len(inside) == 1 and (is_string(inside[0]) or inside[0].isdecimal())
                keys.append(inside if not is_literal else unquoted(inside[0]) if is_string(inside[0]) else inside[0])
            at = end + 1
        yield keys


def with_calls_replaced(expression: str, replacements: Mapping[str, Callable[[list[str]], str]]) -> str:
    """Each call of a function in `replacements` becomes what that makes of its arguments."""

    if not any(name in expression for name in replacements):
        return expression
    found = list(_TOKEN.finditer(expression))
    parts = [token[0].strip() for token in found]
    pieces, done, at = [], 0, 0
    while at < len(parts):
        if parts[at] in replacements and parts[at + 1 : at + 2] == ["("] and parts[at - 1 : at] != ["."]:
            ends = [at + 1, *_separators(parts, at + 1)]
            arguments = [expression[found[a].end() : found[b].start()].strip() for a, b in pairwise(ends)]
            call = replacements[parts[at]]([with_calls_replaced(each, replacements) for each in arguments if each])
            pieces += [expression[done : found[at].start()], call]
            at, done = ends[-1], found[ends[-1]].end()
        at += 1
    return "".join(pieces) + expression[done:]


def _separators(parts: list[str], start: int) -> Iterator[int]:
    """The indexes of the commas directly inside the bracket at `start`, and then of the bracket that closes it."""
    depth = 0
    for index in range(start, len(parts)):
        depth += _DEPTH.get(parts[index], 0)
        if depth == 0 or (depth == 1 and parts[index] == ","):
            yield index
        if depth == 0:
            return


def path_of(field: str) -> tuple[str, ...]:
    """The keys that a field such as `a.b` or `a['b']` follows."""
    return tuple(unquoted(quoted) if quoted else column_of(bare) for quoted, bare in _STEP.findall(field))


def column_of(field: str) -> str:
    """The column that a field names, where dots and brackets stand escaped."""
    return re.sub(r"\\(.)", r"\1", field)


def member(field: str, row: str = "datum") -> str:
    """The expression for a field of a row."""
    return row + "".join(f"[{json.dumps(key)}]" for key in path_of(field))


def literal(value: Any) -> str:
    """A value as an expression, which unlike JSON can hold NaN and the infinities."""
    if isinstance(value, list):
        return f"[{','.join(map(literal, value))}]"
    return {"Infinity": "(1/0)", "-Infinity": "(-1/0)"}.get(json.dumps(value), json.dumps(value))

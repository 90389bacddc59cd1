"""A chart ships only the fields that it reads.

What each mark reads is carried backwards through the transforms above it, as far as the data that they start from.
A field is a path of keys, so that nested data is pruned too. The empty path stands for a whole row.
"""

import csv
import io
import json
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from ..engine import call, is_live, start_value
from ..errors import UsageError
from .columns import Part, Rows
from .fields import fields_made, fields_named, replaces_rows
from .spec import (
    BLANK,
    EXPRESSION_KEYS,
    Spec,
    children,
    facet_definitions,
    listed,
    rewritten,
    selections,
    texts_under,
    units,
    views,
)
from .syntax import datum_reads, is_string, path_of, tokens, unquoted

Path = tuple[str | re.Pattern[str], ...]  # a pattern matches the keys that a computed key can be
Tree = dict[str | re.Pattern[str], "Tree"] | None  # paths, merged; None keeps everything

_GEOMETRY = ("type", "geometry", "geometries", "coordinates", "arcs")
_SHAPE: set[Path] = {(*outer, key) for outer in ((), ("features",)) for key in _GEOMETRY}
_GUIDES = ("axis", "legend", "header")  # `datum` in these is a tick or a label
_HOLD_ROWS = ("argmin", "argmax", "values")  # aggregates whose result is a row, or a list of them
_DELIMITERS = {"csv": ",", "tsv": "\t"}
_KEEP_TEXT = ("datum", "toString", "toNumber", "if", "lower", "upper", "true", "false", "null")
_DATA_CALLS = {("data", "("), ("indata", "(")}
_EACH = "\0"  # in a path, every row of a dataset, so that a column called "2020" is not taken for an index
_DIGITS = "[-.0-9]"


def prune(spec: Spec, rows: Mapping[str, Rows], values_of: Callable[[str], Collection[Any] | None]) -> dict[str, Rows]:
    """Drop unread fields from the spec's datasets, and return `rows` without theirs.

    `values_of` gives all that a param of the page's can be, by its name, or None if that is not known.
    """
    reads = _Reads(spec, rows, values_of)
    for name, values in spec["datasets"].items():
        spec["datasets"][name] = _pruned(values, reads.of(name), reads.formats[name])
    return {name: _pruned_rows(each, _tree(reads.of(name))) for name, each in rows.items()}


class _Reads:
    """The fields that a spec reads from each of its datasets."""

    def __init__(self, spec: Spec, rows: Mapping[str, Rows], values_of: Callable[[str], Collection[Any] | None]):
        self._spec, self._rows, self._values_of = spec, rows, values_of
        self._paths: defaultdict[str, set[Path]] = defaultdict(set)
        self.formats: defaultdict[str, list[Spec]] = defaultdict(list)
        self._selected: defaultdict[str, set[Path]] = defaultdict(set)
        for unit in units(spec):
            for param in selections(unit.view):
                self._selected[param["name"]] |= _selection_fields(param, unit.encoding)
        for step in (step for view in views(spec) for step in view.get("transform", ())):
            if "param" in (source := step.get("from", {})):
                self._selected[source["param"]] |= _paths([source["key"], *source.get("fields", ())])
        self._needed_by(spec)
        # An expression can reach into any dataset, as in `data('source_0')[0].total`.
        code = [tokens(text) for text in texts_under(spec | {"datasets": None}, EXPRESSION_KEYS)]
        words = [word for each in code if _DATA_CALLS & set(pairwise(each)) for word in each]
        self._anywhere = _paths(unquoted(word) if is_string(word) else word for word in words if word[0] not in ".[]")

    def of(self, name: str) -> set[Path]:
        return self._paths[name] | self._anywhere

    def _needed_by(self, view: Spec) -> set[Path]:
        """What a view reads from the rows that it inherits."""
        needed = self._read(facet_definitions(view)).union(*map(self._needed_by, children(view)))
        if "mark" in view:
            needed |= self._drawn_by(view)
        for transform in reversed(view.get("transform", ())):
            needed = self._before(transform, needed)
        if "data" not in view:
            return needed
        self._note(view["data"] or {}, needed)
        return set()

    def _note(self, data: Spec, needed: set[Path]) -> None:
        self._paths[data.get("name", "")] |= needed
        self.formats[data.get("name", "")].append(data.get("format", {}))

    def _drawn_by(self, unit: Spec) -> set[Path]:
        mark, encoding, config = unit["mark"], dict(unit["encoding"]), self._spec.get("config", {})
        styles = [config.get("style", {}).get(name, {}) for name in listed(mark.get("style"))]
        looks = [config.get("mark", {}), config.get(mark["type"], {}), *styles, mark]
        needed: set[Path] = set()
        if mark["type"] == "geoshape":
            field = encoding.pop("shape", {}).get("field", "")
            needed = {(*path_of(field), *path) for path in _SHAPE}
        tooltip = next((look["tooltip"] for look in reversed(looks) if "tooltip" in look), None)
        if tooltip == {"content": "data"} and "tooltip" not in encoding:
            needed.add(())
        for param in selections(unit):
            needed |= self._selected[param["name"]]
            # In a filter on events, the row is `event.item.datum` or `datum`.
            needed |= {path for text in texts_under(param, ("on", "clear")) for path in self._in_code(text) if path}
        return needed | self._read([encoding, looks])

    def _before(self, transform: Spec, after: set[Path]) -> set[Path]:
        """What a transform's input must hold, for its output to hold `after`."""
        made = fields_made(transform)
        needed = set() if replaces_rows(transform) else {path for path in after if not path or path[0] not in made}
        if "flatten" in transform:
            names = [*transform.get("as", ()), *transform["flatten"][len(transform.get("as", ())) :]]
            for field, name in zip(transform["flatten"], names, strict=False):
                needed |= {(*path_of(field), *path) for path in _within(name, after)} | {(*path_of(field), BLANK)}
            return needed
        for step in (step for key in ("aggregate", "joinaggregate", "window") for step in transform.get(key, ())):
            if step["op"] in _HOLD_ROWS:
                needed |= _within(step["as"], after)
        if "data" in (source := transform.get("from", {})):
            fields = source.get("fields", ())
            names = listed(transform.get("as")) or fields or ["_lookup"]
            taken = {
                (*path_of(field), *path)
                for field, name in zip(fields or [""], names, strict=False)
                for path in _within(name, after)
            }
            self._note(source["data"], taken | _paths([source["key"]]))
        return needed | _paths(fields_named(transform)) | self._read(transform | {"from": None})

    def _read(self, node: Any) -> set[Path]:
        found: set[Path] = set()

        def note(text: Any, keys: tuple[str, ...]) -> None:
            if not isinstance(text, str) or set(keys) & set(_GUIDES):
                return
            if keys[-1] in ("field", "argmin", "argmax"):
                found.update(_paths([text]))
            elif keys[-1] == "param":
                found.update(self._selected[text])
            elif keys[-1] in EXPRESSION_KEYS:
                found.update(self._in_code(text))

        rewritten(node, note)
        return found

    def _in_code(self, expression: str) -> Iterator[Path]:
        for keys in datum_reads(expression):
            yield tuple(key if isinstance(key, str) else self._computed(key) for key in keys)

    def _computed(self, key: list[str]) -> re.Pattern[str]:
        """A computed key is made of the texts that its expression can get hold of."""
        pieces = "|".join(sorted(set(self._pieces(key))))
        return re.compile(f"(?:{pieces})+", re.IGNORECASE if {"lower", "upper"} & set(key) else 0)

    def _pieces(self, code: list[str]) -> Iterator[str]:
        for index, token in enumerate(code):
            is_key = code[index - 1 : index] == ["."] or code[max(index - 2, 0) : index] == ["datum", "["]
            if token[0].isdigit():
                yield _DIGITS
            elif is_key and (is_string(token) or token.isidentifier()):
                yield from _patterns(self._cells(unquoted(token) if is_string(token) else token))
            elif is_string(token):
                yield re.escape(unquoted(token))
            elif token.isidentifier() and token not in _KEEP_TEXT:
                yield from self._pieces_of_param(token)

    def _pieces_of_param(self, name: str) -> Iterable[str]:
        params = {param["name"]: param for view in views(self._spec) for param in view.get("params", ())}
        param = params.get(name, {})
        bind = param["bind"] if isinstance(param.get("bind"), dict) else {}
        if "options" in bind or "select" in param:
            return _patterns([*bind.get("options", ()), param.get("value")])
        if bind.get("input") in ("range", "number"):
            return [_DIGITS]
        if param and bind.get("input", "checkbox") == "checkbox":
            return [*_patterns([param.get("value")]), *self._pieces(tokens(param.get("expr", "")))]
        if (values := self._values_of(name)) is None:
            raise UsageError(
                "the column that this chart reads is computed in a way that could publish any column of its data",
                "pick the column with a `choice` or a param with `options`, or pick its values in numpy",
                "columns(x=x, y=height if tall else weight)",
            )
        return _patterns(values)

    def _cells(self, column: str) -> Iterator[Any]:
        """The texts that a field can hold: its cells, or whatever a transform that makes it mentions."""
        for values in self._spec["datasets"].values():
            yield from (row.get(column) for row in listed(values) if isinstance(row, dict))
        for part in (part for rows in self._rows.values() for part in rows.parts if column in part):
            yield from np.ravel(start_value(part[column])).tolist()
        for step in (step for view in views(self._spec) for step in view.get("transform", ())):
            if column in fields_made(step):
                yield from step.get("fold", ())
                yield from (unquoted(token) for token in tokens(step.get("calculate", "")) if is_string(token))


def _patterns(values: Iterable[Any]) -> set[str]:
    return {re.escape(each) if isinstance(each, str) else _DIGITS for each in values if each is not None}


def _paths(fields: Iterable[str]) -> set[Path]:
    """A dot may be part of a column's name, or lead into a nested one."""
    return {path for field in fields for path in (path_of(field), (field,)) if path}


def _within(name: str, paths: set[Path]) -> set[Path]:
    """The paths below a field."""
    return {path[1:] for path in paths if not path or _matches(path[0], name)} | ({()} if (name,) in paths else set())


def _matches(key: str | re.Pattern[str], name: str) -> bool:
    return key == name if isinstance(key, str) else bool(key.fullmatch(name))


def _selection_fields(param: Spec, encoding: Spec) -> set[Path]:
    select = param["select"] if isinstance(param["select"], dict) else {}
    starts = [key for value in listed(param.get("value")) if isinstance(value, dict) for key in value]
    channels = [*select.get("encodings", ("x", "y", "longitude", "latitude")), *starts]
    encoded = texts_under([encoding.get(channel) for channel in channels], ("field",))
    return _paths([*select.get("fields", ()), *(key for key in starts if key not in encoding), *encoded])


def _tree(paths: Iterable[Path]) -> Tree:
    below: defaultdict[str | re.Pattern[str], list[Path]] = defaultdict(list)
    for path in paths:
        if not path:
            return None
        below[path[0]].append(path[1:])
        if len(path) > 1 and (not isinstance(path[0], str) or path[0].isdecimal()):
            below[path[1]].append(path[2:])  # an index into a list, which `_kept` looks through
    return {key: _tree(rest) for key, rest in below.items()}


def _kept(value: Any, tree: Tree) -> Any:
    if tree is None or not isinstance(value, list | dict):
        return value
    if isinstance(value, list) and _EACH in tree:
        return [_kept(row, tree[_EACH]) for row in value]
    if isinstance(value, list):
        picks_whole_items = any(isinstance(key, str) and key.isdecimal() and tree[key] is None for key in tree)
        return value if picks_whole_items else [_kept(item, tree) for item in value]
    computed = [key for key in tree if not isinstance(key, str)]
    return {
        name: item if any(_matches(key, name) for key in computed) else _kept(item, tree[name])
        for name, item in value.items()
        if name in tree or any(_matches(key, name) for key in computed)
    }


def _pruned(values: Any, paths: set[Path], formats: list[Spec]) -> Any:
    """`formats` say how each of the dataset's users reads it."""
    if isinstance(values, str):
        given = formats[0] if formats else {}
        if delimiter := given.get("delimiter") or _DELIMITERS.get(given.get("type", "")):
            return _pruned_text(values, _tree(paths), delimiter)
        values = json.loads(values) if formats else []
    wanted: set[Path] = set()
    for given in formats or [{}]:
        if given.get("type") == "topojson":
            shapes = ("objects", given.get("feature") or given["mesh"])
            wanted |= {("type",), ("arcs",), ("transform",)}
            wanted |= {(*shapes, *inner, *path) for inner in ((), ("geometries", _EACH)) for path in paths | _SHAPE}
            wanted.remove((*shapes, "geometries"))
        else:
            rows = path_of(given.get("property", ""))
            wanted |= {(*rows, *inner, *path) for inner in ((), (_EACH,)) for path in paths}
    return _kept(values, _tree(wanted))


def _pruned_text(text: str, tree: Tree, delimiter: str) -> str:
    lines = list(csv.reader(io.StringIO(text), delimiter=delimiter))
    places = _kept({name: place for place, name in enumerate(lines[0] if lines else ())}, tree).values()
    writer = csv.writer(pruned := io.StringIO(), delimiter=delimiter, lineterminator="\n")
    writer.writerows([line[place] for place in places if place < len(line)] or [""] for line in lines)
    return pruned.getvalue()


def _pruned_rows(rows: Rows, tree: Tree) -> Rows:
    names = _kept(dict.fromkeys(rows.names), tree)
    parts = tuple(_part_with(part, names) for part in rows.parts)
    return replace(rows, parts=parts, listed=parts if rows.listed is rows.parts else rows.listed)


def _part_with(part: Part, names: Collection[str]) -> Part:
    """A column that is dropped may be the one that the others broadcast against, so a blank one keeps its shape."""
    kept = {name: column for name, column in part.items() if name in names}
    shape = np.broadcast_shapes(*(np.shape(start_value(column)) for column in kept.values()))
    dropped = [column for name, column in part.items() if name not in names]
    resizes = any(_resizes(column) for column in kept.values()) if dropped else False
    blanks = [
        call(np.zeros, call(np.shape, column), bool)
        for column in dropped
        if not kept
        or np.broadcast_shapes(shape, np.shape(start_value(column))) != shape
        or (not resizes and _resizes(column))
    ]
    for blank in blanks:
        kept[BLANK] = kept[BLANK] | blank if BLANK in kept else blank
    return kept


def _resizes(column: Any) -> bool:
    shape = call(np.shape, column)
    return is_live(shape) or any(map(is_live, shape))

"""Putting arrays together, taking them apart, and finding things in them."""

import operator
from functools import reduce
from typing import Any

import numpy as np

from ..errors import require
from ..ir.types import widest
from ..values import SEQUENCES
from .elementwise import where
from .reductions import any_, argmax, matmul, sort, sum_
from .registry import Method, on_records, recipe
from .shaping import (
    arange,
    atleast_1d,
    atleast_2d,
    concatenate,
    expand_dims,
    flip,
    linspace,
    meshgrid,
    reshape,
    take,
    transpose,
)
from .terms import (
    apply,
    array,
    as_array,
    assume,
    axis_of,
    cast,
    flat,
    has_kind,
    is_a,
    kind,
    length,
    ndim,
    op,
    shape,
    whole,
)


@on_records(operator.getitem)
def _index_trick(maker: Any, key: Any) -> Any:
    """`np.c_`, `np.mgrid` and `np.ogrid`."""
    parts = key if type(key) is tuple else (key,)
    if type(maker) is type(np.c_):
        require(not any(isinstance(part, slice | str) for part in parts))
        return concatenate([part if ndim(part) > 1 else reshape(part, (-1, 1)) for part in parts], -1)
    if type(maker) not in (type(np.mgrid), type(np.ogrid)):
        return None
    require(all(type(part) is slice for part in parts))
    axes = [_steps(part.start, part.stop, part.step) for part in parts]
    if type(key) is not tuple:
        return axes[0]
    axes = [cast(axis, widest(map(kind, axes))) for axis in axes]
    if not maker.sparse:
        return array(list(meshgrid(*axes, indexing="ij")))
    return tuple(reshape(axis, [-1 if i == own else 1 for i in range(len(axes))]) for own, axis in enumerate(axes))


def _steps(start: Any, stop: Any, step: Any) -> Any:
    start = 0 if start is None else start
    if step is None or not has_kind(step, "c"):
        return arange(start, stop, 1 if step is None else step)
    return linspace(start, stop, op("cast", abs(array(step)), options=("i",)))


@recipe(np.dstack)
def dstack(tup: Any) -> Any:
    require(type(tup) in (list, tuple))
    return concatenate([part if ndim(part) > 2 else expand_dims(atleast_2d(part), 2) for part in tup], 2)


@recipe(np.block)
def block(arrays: Any) -> Any:
    require(type(arrays) is list and arrays)
    if all(type(row) is list for row in arrays):
        return concatenate([concatenate(list(map(atleast_2d, row)), -1) for row in arrays], -2)
    require(not any(type(part) is list for part in arrays))
    rank = max(map(ndim, arrays))
    return concatenate(list(map(atleast_2d if rank > 1 else atleast_1d, arrays)), -1)


@recipe(np.delete)
def delete(arr: Any, obj: Any, axis: Any = None) -> Any:
    require(type(obj) is not slice and has_kind(obj, "i"))
    places = op("arange", length(flat(arr)) if axis is None else length(arr, axis))
    return take(arr, op("nonzero", ~isin(places, take(places, flat(obj)))), axis)


@recipe(np.isin)
def isin(element: Any, test_elements: Any) -> Any:
    require(has_kind(element, "s") == has_kind(test_elements, "s"))
    return any_(op("equal", expand_dims(element, -1), flat(test_elements)), -1)


recipe(np.fliplr, view="always")(lambda m: flip(m, 1))
recipe(np.flipud, view="always")(lambda m: flip(m, 0))
recipe(np.ediff1d)(lambda ary: flat(ary)[1:] - flat(ary)[:-1])
recipe(np.argwhere)(lambda a: transpose(array(list(apply(np.nonzero, a)))))
recipe(np.fix)(lambda x: np.trunc(array(x)) if has_kind(x, "f") else require(False))


@recipe(np.rot90, view="always")
def rot90(m: Any, k: int = 1) -> Any:
    for _ in range(k % 4):
        m = np.swapaxes(flip(m, 1), 0, 1)
    return as_array(m)


@recipe(np.unravel_index)
def unravel_index(indices: Any, shape: Any) -> tuple[Any, ...]:
    require(type(shape) in (list, tuple))
    places: list[Any] = []
    rest = whole(indices)
    for count in reversed(shape):
        places, rest = [rest % count, *places], rest // count
    assume(rest == 0)
    return tuple(places)


@recipe(np.take_along_axis)
def take_along_axis(arr: Any, indices: Any, axis: Any = -1) -> Any:
    axis, rank = axis_of(arr, axis), ndim(arr)
    others = [
        reshape(op("arange", n), [-1 if i == own else 1 for i in range(rank)]) for own, n in enumerate(shape(arr))
    ]
    return apply(operator.getitem, as_array(arr), (*others[:axis], indices, *others[axis + 1 :]))


@recipe(np.unique)
def unique(ar: Any, *, return_counts: bool = False, return_inverse: bool = False) -> Any:
    require(not has_kind(ar, "sc"))
    ordered = sort(flat(ar))
    assume(ordered == ordered)
    places = op("arange", length(ordered))
    firsts = op("nonzero", (places == 0) | (ordered != take(ordered, places - 1)))
    values = take(ordered, firsts)
    inverse = [op("searchsorted", values, ar, options=("left",))] if return_inverse else []
    counts = [op("searchsorted", ordered, values, options=("right",)) - firsts] if return_counts else []
    return (values, *inverse, *counts) if inverse or counts else values


@recipe(Method("index"), returns="python")
def index(items: Any, value: Any) -> Any:
    assume(any_(matches := _matches(items, value)))
    return argmax(matches)


recipe(Method("count"), returns="python")(lambda items, value: sum_(_matches(items, value)))


def _matches(items: Any, value: Any) -> Any:
    require(is_a(items, *SEQUENCES) and ndim(items) == 1 and ndim(value) == 0)
    require(has_kind(items, "s") == has_kind(value, "s"))
    return op("equal", items, value)


@recipe(np.einsum)
def einsum(subscripts: str, *operands: Any) -> Any:
    """All the products along every letter's axis, and then their sums."""
    given, arrow, wanted = subscripts.replace(" ", "").partition("->")
    terms = given.split(",")
    require(
        "." not in subscripts and [len(set(term)) for term in terms] == list(map(len, terms)) == [*map(ndim, operands)]
    )
    letters = sorted(set(given) - {","})
    wanted = wanted if arrow else "".join(letter for letter in letters if given.count(letter) == 1)
    order = [*wanted, *(letter for letter in letters if letter not in wanted)]

    def aligned(term: str, operand: Any) -> Any:
        operand = transpose(operand, [term.index(letter) for letter in order if letter in term])
        for axis, letter in enumerate(order):
            operand = operand if letter in term else expand_dims(operand, axis)
        return operand

    products = reduce(operator.mul, map(aligned, terms, operands))
    return sum_(products, tuple(range(len(wanted), len(order)))) if len(order) > len(wanted) else products


@recipe(np.tensordot)
def tensordot(a: Any, b: Any, axes: int = 2) -> Any:
    kept = (*shape(a)[: ndim(a) - axes], *shape(b)[axes:])
    inner = reduce(operator.mul, shape(b)[:axes], 1)
    return reshape(matmul(reshape(a, (-1, inner)), reshape(b, (inner, -1))), kept)


def _without_nan(statistic: Any) -> Any:
    def body(a: Any, *args: Any, **kwargs: Any) -> Any:
        require("axis" not in kwargs and len(args) == (statistic in (np.percentile, np.quantile)))
        return apply(statistic, flat(a)[~np.isnan(flat(a))], *args, **kwargs)

    return body


for _statistic in (np.std, np.var, np.median, np.percentile, np.quantile):
    recipe(getattr(np, f"nan{_statistic.__name__}"))(_without_nan(_statistic))
recipe(np.nanargmax)(lambda a: argmax(where(np.isnan(a), -np.inf, a)))
recipe(np.nanargmin)(lambda a: argmax(where(np.isnan(a), -np.inf, -array(a))))


@recipe(np.histogram2d)
def histogram2d(x: Any, y: Any, bins: Any = 10, range: Any = None, density: bool = False) -> tuple[Any, Any, Any]:
    is_pair = type(bins) in (list, tuple) and len(bins) == 2
    places, edges, inside = [], [], np.True_
    for axis, values in enumerate((x, y)):
        own = apply(np.histogram, values, bins[axis] if is_pair else bins, range and tuple(range[axis]))[1]
        places.append(np.minimum(op("searchsorted", own, values, options=("right",)) - 1, length(own) - 2))
        edges.append(own)
        inside = inside & (array(values) >= take(own, 0)) & (array(values) <= take(own, -1))
    rows, columns = (length(own) - 1 for own in edges)
    totals = op("bincount", where(inside, places[0] * columns + places[1], 0), where(inside, 1.0, 0.0), rows * columns)
    counts = reshape(totals, (rows, columns))
    areas = expand_dims(edges[0][1:] - edges[0][:-1], 1) * (edges[1][1:] - edges[1][:-1])
    return counts / areas / sum_(counts) if density else counts, edges[0], edges[1]

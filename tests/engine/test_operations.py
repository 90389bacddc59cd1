"""The operation set exists in Python and in JavaScript. Generated calls and programs must find the two agreed."""

import json
import math

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from explorable.engine.emit.packing import pack
from explorable.engine.formatting import browser_spec, show_item
from explorable.engine.ops.primitives import PRIMITIVES, Operand, Primitive
from explorable.engine.values import kind_of, stored

AWKWARD = [0.0, -0.0, 0.1, 0.5, 1.0, -1.0, 2.5, 1e-42, math.inf, -math.inf, math.nan]
FLOATS = st.sampled_from(AWKWARD) | st.floats(-50, 50).map(lambda x: round(x, 6))
ELEMENTS = {
    "f": FLOATS,
    "i": st.integers(-9, 9),
    "b": st.booleans(),
    "+": st.floats(0.05, 200),
    "p": st.floats(1e-9, 1),
}


def array(kinds, shape):
    def of(kind):
        return arrays.arrays({"i": np.int64, "b": bool}.get(kind, float), shape, elements=ELEMENTS[kind])

    return st.sampled_from(kinds).flatmap(of)


def broadcastable(*kinds):
    shapes = arrays.mutually_broadcastable_shapes(num_shapes=len(kinds), min_side=0, max_side=3, max_dims=3)
    return shapes.flatmap(lambda found: st.tuples(*map(array, kinds, found.input_shapes))).map(lambda xs: ((), xs))


@st.composite
def along_axis(draw, *names, kinds="fi"):
    x = draw(array(kinds, arrays.array_shapes(max_dims=3, max_side=4) | st.tuples(st.integers(1, 300))))
    return (*([draw(st.sampled_from(names))] if names else []), draw(st.integers(0, x.ndim - 1))), (x,)


@st.composite
def structural(draw, name):
    x = draw(array("fib", arrays.array_shapes(max_dims=3, max_side=4)))
    axis = draw(st.integers(0, x.ndim - 1))
    small, line = st.integers(-6, 6), array("f", st.integers(1, 6))
    counts = arrays.arrays(np.int64, 5, elements=st.integers(0, 3))
    match name:
        case "take":
            inside = st.integers(-x.shape[axis], x.shape[axis] - 1)
            return (axis,), (
                x,
                draw(arrays.arrays(np.int64, arrays.array_shapes(min_dims=0, max_dims=2), elements=inside)),
            )
        case "put":
            return (), (x, draw(counts) % x.size, draw(array(kind_of(x), 5)))
        case "reshape":
            return (), (x, *draw(st.permutations([-1, *x.shape[1:]])))
        case "broadcast":
            return (), (x[..., None], draw(st.integers(0, 2)), *x.shape, 3)
        case "expand" | "length":
            return (axis,), (x,)
        case "transpose":
            return (draw(st.permutations(range(x.ndim))),), (x,)
        case "concatenate":
            return (axis,), (x, draw(array("fib", x.shape)), x.take([], axis))
        case "stack":
            return (), (x, draw(array("fib", x.shape)))
        case "append":
            return (), (x, draw(array("fib", x.shape[1:])))
        case "arange":
            return (), (draw(small),)
        case "slice":
            return (), (draw(st.integers(0, 6)), draw(small), draw(small), draw(small.filter(bool)))
        case "nonzero":
            return (), (x,)
        case "repeat":
            return (), (draw(counts),)
        case "bincount":
            return (), (draw(counts), draw(array("f", 5)), 6)
        case "searchsorted":
            return (draw(st.sampled_from(["left", "right"])),), (np.sort(draw(line)), x)
        case "interp":
            knots = np.sort(draw(array("+", 4)))
            return (), (draw(array("f+", 6)), knots, draw(array("f", 4)))
        case "matmul":
            return (), (draw(array("i+", (2, 3))), draw(array("i+", (3, draw(st.integers(0, 3))))))
        case "cast":
            return (draw(st.sampled_from("bif")),), (np.nan_to_num(x, posinf=1, neginf=1),)
        case "round_decimal":
            return (), (draw(FLOATS | small), draw(st.integers(-2, 5)))
        case "join":
            return (", ",), (np.array(draw(st.lists(st.text("aθ<", min_size=1), min_size=1))),)
        case "text":
            text = draw(st.text("aZ θΣß'\"\\\t\n\xa0\u200b😀", max_size=6))
            return (draw(st.sampled_from(["lower", "upper", "strip", "__repr__"])),), (text,)
        case "format":
            return ("show", {"precision": 2, "type": "f"}), (x,)


def calls_of(name):
    operation = PRIMITIVES[name]
    special = {
        "reduce": along_axis("add", "multiply", "maximum", "minimum"),
        "accumulate": along_axis("add", "maximum", "minimum"),
        **dict.fromkeys(["argmax", "argsort", "sort"], along_axis(kinds="fib")),
        **dict.fromkeys(["bitwise_and", "bitwise_or", "bitwise_xor"], broadcastable("ib", "ib")),
        **dict.fromkeys(["add", "multiply", "less", "equal", "maximum"], broadcastable("fib", "fib")),
        **dict.fromkeys(["gammainc", "gammaincc"], broadcastable("+f", "+f")),
        **dict.fromkeys(["betainc", "betaincinv"], broadcastable("+", "+", "p")),
        "invert": broadcastable("ib"),
        **dict.fromkeys(["number", "approximate"], broadcastable("fib")),
        "gammaln": broadcastable("fi+"),
        "where": broadcastable("fb", "fib", "fib"),
    }
    if name in special:
        return special[name]
    if operation.elementwise and name != "cast":
        return broadcastable(*["fi"] * getattr(np, name).nin)
    return structural(name)


def to_browser(value):
    value = stored(value)
    return {"kind": kind_of(value), "shape": list(value.shape), "data": value.ravel().tolist()}


def test_both_sides_list_the_same_operations(evaluator):
    # A constant has no inputs, and the generators come with the models that use them.
    assert set(evaluator.page.evaluate("Object.keys(OPERATIONS)")) ^ set(PRIMITIVES) == {"constant", "advance", "seed"}


@pytest.mark.parametrize("name", [name for name, definition in PRIMITIVES.items() if definition.run])
@settings(max_examples=25)
@given(data=st.data())
def test_operation_agrees_with_numpy(evaluator, name, data):
    options, inputs = data.draw(calls_of(name))
    assume(name != "power" or "f" in map(kind_of, inputs) or (inputs[1] >= 0).all())
    with np.errstate(all="ignore"):
        expected = np.asarray(Primitive(name, tuple(options)).run(*inputs))
        if name in ("power", "reduce", "matmul") and expected.dtype.kind == "i":
            as_floats = Primitive(name, tuple(options)).run(*(np.asarray(x, float) for x in inputs))
            assume((np.abs(as_floats) < 2**53).all())
    found = evaluator.page.evaluate(
        """([name, options, inputs]) => {
            for (const input of inputs) if (input.kind !== "s") input.data = Float64Array.from(input.data);
            const { kind, shape, data } = OPERATIONS[name](...options, ...inputs);
            return { kind, shape, data: [...data] };
        }""",
        [name, list(options), list(map(to_browser, inputs))],
    )
    assert (found["kind"], tuple(found["shape"])) == (kind_of(expected), expected.shape)
    ruled = Primitive(name, tuple(options)).type_given(
        Operand(frozenset(kind_of(x)), x.shape) for x in map(stored, inputs)
    )
    assert ruled.kinds == {kind_of(expected)}
    assert all(length in (None, real) for length, real in zip(ruled.shape, expected.shape, strict=True))
    if found["kind"] == "f" and (name == "reduce" or not PRIMITIVES[name].exact):
        np.testing.assert_allclose(np.array(found["data"], float), expected.ravel(), rtol=1e-9, atol=1e-13)
    else:
        np.testing.assert_array_equal(found["data"], expected.ravel())


def optional(*choices):
    return st.sampled_from(["", *choices])


SPECS = st.tuples(
    optional("<", ">", "^", "=", "*>", "0=", "θ^"),
    optional("+", " ", "-"),
    optional("z"),
    optional("#"),
    optional("0"),
    optional("1", "7", "12"),
    optional(",", "_"),
    optional(".0", ".1", ".2", ".3", ".12", ".20"),
    optional(*"deEfFgG%s"),
).map("".join)
FORMATTED = (
    st.floats()
    | st.sampled_from([0.125, -0.0001, 1e-42, 2.5, 1e23, 9.9995, 1e16, 123456.0, 999999.5, 0.0001, 5e-324])
    | st.floats(-1e7, 1e7).map(lambda x: round(x, 3))
    | st.integers(-(2**53) + 1, 2**53 - 1)
    | st.booleans()
    | st.text("aθ😀", max_size=4)
)


@settings(max_examples=60)
@given(st.lists(st.tuples(FORMATTED, SPECS | optional(".2f", ".3g", ",.0f"), st.booleans()), min_size=60, max_size=60))
def test_format_specs_agree_with_python(evaluator, cases):
    sent, expected = [], []
    for value, spec, in_sentence in cases:
        try:
            expected.append((show_item if in_sentence else format)(value, spec))
        except ValueError:
            continue
        item = int(value) if isinstance(value, bool) else value
        sent.append(["show" if in_sentence else "python", browser_spec(spec), kind_of(np.asarray(value)), item])
    found = evaluator.page.evaluate("(cases) => cases.map((parts) => format(...parts))", sent)
    assert [(case, text) for case, text, wanted in zip(sent, found, expected, strict=True) if text != wanted] == []


@settings(max_examples=60)
@given(st.lists(st.none() | array("fib", arrays.array_shapes(min_dims=0, min_side=0, max_dims=2)), min_size=1))
def test_a_table_reads_back_bit_for_bit(evaluator, entries):
    packed = pack(entries, "exact")
    kept = [index for index, entry in enumerate(entries) if entry is not None]
    in_browser = evaluator.page.evaluate(
        """async ([packed, kept]) =>
            kept.map(readTable(await inflate(packed))).map((at) => ({ ...at, data: [...at.data] }))""",
        [packed, kept],
    )
    for index, found in zip(kept, in_browser, strict=True):
        entry = entries[index]
        assert (found["kind"], tuple(found["shape"])) == (kind_of(entry), entry.shape)
        np.testing.assert_array_equal(found["data"], entry.ravel())


def _programs():
    """Source for scalars and for arrays of six, built from one another."""

    def fill(template, *parts):
        return st.tuples(*parts).map(lambda filled: f"({template.format(*filled)})")

    def either(templates, *parts):
        return st.sampled_from(templates).flatmap(lambda template: fill(template, *parts))

    scalars = st.sampled_from(["a", "b", "n", "on", "2", "0.25"])
    vectors = st.sampled_from(["x", "(x * a + b)", "(np.arange(6) * n)"])
    for _ in range(3):
        pairs = [
            "{} + 0 + {}",
            "{} * 1 - {}",
            "{} * {}",
            "{} / (abs({}) + 1)",
            "np.maximum({}, {})",
            "np.hypot({} * 1.0, {})",
        ]
        singles = [
            "np.tanh({} * 1.0)",
            "np.exp(-abs({} * 1.0))",
            "abs({}) ** 0.5",
            "np.clip({}, -1, a + 9)",
            "({}) ** 2",
        ]
        scalars, vectors = (
            scalars
            | either(
                [*pairs, "min({}, {})", "{} if a < b else {}", "n > 2 and {} or {}", "{} if 0 < a <= b else {}"],
                scalars,
                scalars,
            )
            | either([*singles, "a // 0.3 + b % 0.7 * {}", "round(a, 1) * {}", "(not on) + {}"], scalars)
            | either(
                ["{}.sum()", "{}[n]", "np.std({})", "{}[: n + 1].max()", "{}[x > a].sum()", "np.median({})"], vectors
            )
            | either(["{} @ ({} * 1.0)", "np.trapezoid({}, {} * 1.0)"], vectors, vectors),
            vectors
            | either(pairs, vectors, vectors | scalars)
            | either(
                [*singles, "np.cumsum({})", "np.sort({})", "{}[::-1]", "np.roll({}, n)", "np.interp(x * b, x, {})"],
                vectors,
            )
            | either(["np.where(x > b, {}, {})", "np.outer({}, x + {}).mean(axis=1)"], vectors, vectors | scalars),
        )
    return scalars | vectors


@settings(max_examples=80)
@given(st.lists(_programs(), min_size=3, max_size=3))
def test_generated_programs_agree_with_plain_numpy(evaluator, expressions):
    outcome = evaluator.agrees(
        f"""
        a, b = slider(-2, 2, step=0.001, value=1), slider(-2, 2, step=0.001, value=0.5)
        n, on = slider(0, 5), toggle()
        x = np.linspace(-1, 1, 6)
        y = np.hstack([a * b, {", ".join(expressions)}])
        """,
        count=8,
    )
    assert outcome.tables == ()
    assert json.loads(outcome.model)["loose"] == {}

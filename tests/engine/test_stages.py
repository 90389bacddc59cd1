"""Each stage of the engine by itself, on graphs small enough to check by hand."""

import json
import math
import operator

import numpy as np
import pytest

from explorable.controls.listed import Slider
from explorable.engine import Compiler, Demands, Failure, PageModel, Refusal, states_for
from explorable.engine.emit.packing import pack
from explorable.engine.ir.graph import Graph
from explorable.engine.ir.interpreter import Grid, Interpreter
from explorable.engine.ir.printer import print_graph
from explorable.engine.ir.types import NEVER, Type
from explorable.engine.ops.registry import PureCall
from explorable.engine.plan.plan import plan
from explorable.engine.tables.domains import Domains
from explorable.engine.verify.search import first_failures
from explorable.engine.verify.verifier import Verifier, texts_agree
from explorable.limits import Limits

SITE = (("a.md", 7),)


class Bench:
    """A graph made by hand, with the stages that read it."""

    def __init__(self, **limits):
        self.graph = Graph(Limits(**limits))
        self.interpreter = Interpreter(self.graph)
        self.domains = Domains(self.interpreter)

    def slider(self, name, values):
        return self.graph.input(Slider(name=name, values=list(values), start=0), SITE)

    def node(self, value):
        return value if hasattr(value, "inputs") else self.graph.constant(value)

    def call(self, function, *arguments):
        return self.graph.call(PureCall(function, [None] * len(arguments)), list(map(self.node, arguments)), SITE)

    def cond(self, *arguments):
        return self.graph.cond(*map(self.node, arguments), SITE)

    def type_of(self, node):
        return str(self.domains.lowering.type_of(node))

    def demands(self, *roots):
        return Demands([(root, "exact") for root in roots], [], [], {}, frozenset(), {})

    def tables(self, *roots):
        return {node: grid.size for node, grid in plan(self.domains, self.demands(*roots), {})[0].tables.items()}


@pytest.fixture
def bench():
    return Bench()


def unknown(*values):
    """A function that the page does not have."""
    return math.fsum(values) / 7


class TestTypes:
    @pytest.mark.parametrize(
        ("values", "text"),
        [
            ([1], "int"),
            ([np.zeros((2, 3))], "float[2, 3]"),
            ([[1, 2.5]], "float[2]"),
            ([1, 0.5], "int|float"),
            ([0.5, None], "float|None"),
            ([np.zeros(2), np.zeros(5)], "float[?]"),
            ([[], ["a"]], "str[?]"),
            ([{1: 2}], "dict"),
        ],
    )
    def test_a_join_admits_each_of_its_values_in_any_order(self, values, text):
        for order in (values, values[::-1]):
            joined = NEVER
            for value in order:
                joined = joined.join(Type.of(value))
            assert str(joined) == text
            assert all(joined.admits(Type.of(value)) for value in values)

    def test_a_type_does_not_admit_another_kind_or_shape(self):
        assert not any(Type.of(np.zeros(2)).admits(Type.of(other)) for other in (np.zeros(3), np.zeros(2, int), 0.0))

    def test_rules_give_kinds_and_shapes(self, bench):
        n = bench.slider("n", range(1, 9))
        assert bench.type_of(bench.call(operator.truediv, n, 2)) == "float"
        assert bench.type_of(bench.call(operator.lt, n, np.zeros((2, 3)))) == "bool[2, 3]"
        assert bench.type_of(bench.call(np.arange, n)) == "int[?]"

    def test_every_entry_of_an_unknown_call_has_a_say(self, bench):
        n = bench.slider("n", range(500))
        assert bench.type_of(bench.call(lambda n: 0.5 if n == 317 else 1, n)) == "int|float"


class TestInterpreter:
    def test_equal_calls_are_one_node_but_equal_numbers_of_other_kinds_are_not(self, bench):
        n = bench.slider("n", range(3))
        assert bench.call(operator.add, n, 1) is bench.call(operator.add, n, 1)
        assert len({bench.node(value) for value in (0, 0.0, -0.0, False)}) == 4

    def test_a_failure_spreads_but_not_from_the_branch_not_taken(self, bench):
        n = bench.slider("n", [1, -1])
        root = bench.call(math.sqrt, n)
        state = {n.control: 1}
        assert isinstance(bench.interpreter.value(bench.call(operator.neg, root), state), Failure)
        assert bench.interpreter.value(bench.cond(bench.call(operator.gt, n, 0), root, 9.0), state) == 9
        with pytest.raises(Refusal, match=r"ValueError.*n=-1"):
            bench.interpreter.require(root, state)

    def test_on_a_grid_a_node_runs_once_for_each_value_that_it_follows(self, bench):
        a, b, calls = bench.slider("a", range(30)), bench.slider("b", range(40)), []
        total = bench.call(operator.add, bench.call(lambda a: calls.append(a) or 100 * a, a), b)
        grid = bench.domains.grid([total])
        bench.interpreter.weights(total)
        calls.clear()
        (values,) = bench.interpreter.values(grid, [total])
        assert values.tolist() == np.add.outer(100 * np.arange(30), np.arange(40)).tolist()
        assert len(calls) <= 30

    def test_a_listed_grid_has_the_states_in_order(self, bench):
        a = bench.slider("a", [10, 20, 30])
        negated = bench.call(operator.neg, a)
        (values,) = bench.interpreter.values(Grid.listing([negated], [{a.control: 2}, {}]), [negated])
        assert values.tolist() == [-30, -10]


def test_a_graph_prints_as_code(bench):
    n = bench.slider("n", range(5))
    test, half = bench.call(operator.gt, n, 2), bench.call(operator.mul, n, np.full(3, 0.5))
    chosen = bench.cond(test, half, np.zeros(3))
    for node in (test, half, chosen):
        bench.type_of(node)
    assert print_graph([chosen]).splitlines() == [
        "%0: bool = gt(n, 2)",
        "%1: float[3] = mul(n, <float[3]>)",
        "%2: float[3] = %1 if %0 else <float[3]>",
    ]


class TestDomains:
    def test_a_call_runs_over_the_distinct_values_of_its_arguments(self, bench):
        a, b, c = (bench.slider(name, range(20)) for name in "abc")
        assert bench.domains.grid([bench.call(unknown, bench.call(operator.add, a, b), c)]).shape == (39, 20)

    def test_arguments_that_share_a_control_are_not_independent(self, bench):
        a, b = (bench.slider(name, range(20)) for name in "ab")
        assert bench.domains.grid([bench.call(unknown, bench.call(operator.add, a, b), a)]).shape == (20, 20)

    def test_each_point_leads_back_to_a_state_that_gives_it(self, bench):
        a, b = (bench.slider(name, range(20)) for name in "ab")
        node = bench.call(unknown, bench.call(operator.sub, a, b))
        grid = bench.domains.grid([node])
        states = [grid.state_at(index) for index in range(grid.size)]
        assert [state[a.control] - state[b.control] for state in states] == list(range(-19, 20))


class TestPlanner:
    def test_arithmetic_needs_no_table(self, bench):
        assert bench.tables(bench.call(np.sin, bench.slider("a", range(100)))) == {}

    def test_the_cut_comes_before_other_controls_multiply_a_table(self, bench):
        a, b = (bench.slider(name, range(100)) for name in "ab")
        held = bench.call(unknown, a)
        assert bench.tables(bench.call(operator.mul, held, b)) == {held: 100}

    def test_the_cut_comes_after_a_large_result_is_summed_up(self, bench):
        large = bench.call(lambda a: np.sin(a * np.arange(5000.0)), bench.slider("a", range(50)))
        total = bench.call(np.sum, large)
        assert bench.tables(total) == {total: 50}

    def test_private_data_is_cut_off_at_what_is_shown(self, bench):
        rows = bench.node(np.array([3.5, 1.5, 2.5]))
        rows.private = True
        shown = bench.call(np.sum, bench.call(operator.gt, rows, bench.slider("a", range(5))))
        assert bench.tables(shown) == {shown: 5}

    def test_a_table_past_the_limit_is_refused_at_its_line(self):
        bench = Bench(table_calls=399)
        a, b = (bench.slider(name, range(20)) for name in "ab")
        with pytest.raises(Refusal, match="400 times") as caught:
            bench.tables(bench.call(unknown, a, b))
        assert caught.value.site == SITE


def unpacked(entries, precision):
    """The entries, packed as a table over one slider and read back by the page's script."""
    bench = Bench()
    node = bench.call(unknown, bench.slider("at", range(len(entries))))
    model = json.loads(Compiler(bench.domains, bench.demands(node)).run().model)
    (table,) = (step for step in model["steps"] if step[0] == "table")
    table[2][1] = pack(entries, precision)
    page = PageModel(json.dumps(model))
    return [value for (value,) in page.values(page.slots[:1], [{"at": at} for at in range(len(entries))])]


class TestPacking:
    @pytest.mark.parametrize(
        "entries",
        [
            [0.1, -0.0, math.inf, math.nan, 5e-324, 1.7e308],
            [0, -1, 2**43, -(2**43), 2**53 - 1],
            [True, False, True],
            ["", "π </script>", "a", ""],
            [np.zeros((0, 2)), np.eye(2), np.arange(3), 1.5],
            [np.arange(4) ** 2] * 20 + [np.arange(4)],
        ],
    )
    def test_exact_entries_come_back_bit_for_bit(self, entries):
        entries = list(map(np.asarray, entries))
        for found, entry in zip(unpacked(entries, "exact"), entries, strict=True):
            assert (found.shape, found.dtype.kind, found.tobytes()) == (entry.shape, entry.dtype.kind, entry.tobytes())

    def test_rounded_entries_are_smaller_and_within_their_promise(self):
        curves = [scale * np.sin(np.linspace(0, 7, 300)) for scale in (1e-9, 1, 3e12)]
        for curve, single, coarse in zip(curves, unpacked(curves, "single"), unpacked(curves, "coarse"), strict=True):
            np.testing.assert_allclose(single, curve, rtol=5e-7)
            assert abs(coarse - curve).max() <= np.ptp(curve) / 8192
        assert len(pack(curves, "coarse")) < len(pack(curves, "single")) < len(pack(curves, "exact"))


class TestVerifier:
    def test_it_passes_a_true_model_and_blames_the_first_wrong_step_of_a_false_one(self, bench):
        wrong = bench.call(operator.mul, bench.slider("a", np.linspace(1, 2, 9).tolist()), 3.0)
        compiler = Compiler(bench.domains, bench.demands(bench.call(operator.sub, wrong, 0.5)))
        model = compiler.run().model
        assert Verifier(bench.domains, compiler.program, model, 1).run([]) == []
        (finding,) = Verifier(bench.domains, compiler.program, model.replace('"multiply"', '"add"'), 1).run([])
        assert (finding.node, finding.is_wrong) == (wrong, True)

    def test_it_finds_each_side_of_a_branch_that_one_position_takes(self, bench):
        a = bench.slider("a", range(1000))
        root = bench.cond(bench.call(operator.eq, a, 617), 1.0, 2.0)
        positions = {state.get(0, 0) for state in Compiler(bench.domains, bench.demands(root)).run().telling}
        assert positions > {617}

    @pytest.mark.parametrize(
        ("first", "second", "agree"),
        [
            ("0.125 m", "0.124 m", True),
            ("0.125 m", "0.123 m", False),
            ("1 up", "1 down", False),
            ("-0.00", "0.00", True),
        ],
    )
    def test_texts_may_differ_by_a_last_digit_only(self, first, second, agree):
        assert texts_agree(np.array(first), np.array(second)) is agree


class TestSearch:
    def test_few_states_are_all_listed(self, bench):
        controls = [bench.slider(name, range(4)).control for name in "ab"]
        assert len({tuple(state.values()) for state in states_for(controls, 16)}) == 16

    def test_of_many_states_the_corners_and_the_diagonal_are_tried(self, bench):
        a, b = (bench.slider(name, range(1001)).control for name in "ab")
        tried = {(state.get(a, 0), state.get(b, 0)) for state in states_for([a, b], 100)}
        assert len(tried) <= 100
        assert tried >= {(0, 0), (0, 1000), (1000, 0), (1000, 1000), (500, 500)}

    def test_one_bad_state_among_ten_thousand_is_found(self, bench):
        a, b = (bench.slider(name, range(100)) for name in "ab")
        code = bench.call(operator.add, bench.call(operator.mul, a, 100), b)
        bad, good = bench.call(operator.ne, code, 3761), bench.call(operator.ge, code, 0)
        found = first_failures(bench.domains, [bad, good], operator.not_, 200_000)
        assert found == {bad: {a.control: 37, b.control: 61}}

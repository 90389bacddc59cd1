"""Random programs of the kind that a teacher writes, which are valid at every position of their three sliders.

Floats are quarters and stay small, so that arithmetic on them is exact and no comparison rests on a last bit. What
calls a library goes into `z`, which is only ever added to.
"""

from random import Random

SETTING = """\
from scipy import integrate, optimize
a = slider(-2, 2, step=0.25, value=0.5)
n = slider(0, 5, step=1, value=3)
r = slider(0, 3, step=1, value=1)
class Tank:
    made = 0
    def __init__(self, level):
        self.level = level
        Tank.made += 1
    def fill(self, amount):
        if amount < 0:
            return False
        self.level = (self.level + amount) % 16
        return True
    @property
    def room(self):
        return 16 - self.level
x, w, z = 1.5, a * 2, 0.0
j, k = 2, n + 1
u, v = np.arange(4.0), np.array([1.0, -1.0, 0.5, 2.0]) * a
grid = np.zeros((2, 4))
part = u[1:3]
log = [0.5]
book = {"in": 0.0, "out": 1.0}
tank = Tank(2.0)
rng = np.random.default_rng(4)
"""
POSITIONS = 17 * 6 * 4
RESULTS = ("x", "w", "z", "j", "k", "u", "v", "grid", "part", "log", "rest")
ENDING = 'rest = [book["in"], book["out"], tank.level, Tank.made, rng.random()]\n'

# In a form, F stands for a float, I for an integer, B for a condition, A for an array of four and P for a place in one.
FLOATS = (
    *("({F} + {F})", "({F} - {F})", "({F} * {I})", "({F} % 3)", "({F} // 2)", "abs({F})", "min({F}, {F})"),
    *("max({F}, {F})", "({F} if {B} else {F})", "float({I})", "({I} / 2)", "{A}[{P}]", "{A}.sum()", "np.max({A})"),
    *("np.clip({F}, -1, 2)", "{A}[:{P}].sum()", "u[u > {F}].sum()", "grid[{I} % 2, {P}]", "log[{I} % len(log)]"),
    *(
        "sum(t * {I} for t in {A})",
        "sum([t for t in log if t > {F}], 0.0)",
        "sum(({F} + t for t in range({I} % 4)), 0.0)",
    ),
    *("next((t for t in {A} if t > {F}), 0.25)", "sorted([{F}, {F}, {F}])[1]", "({A} @ np.arange(4))", "max(log)"),
)
INTEGERS = (
    *("({I} + {I})", "({I} - {I})", "({I} * {I})", "({I} % 3)", "({I} // 2)", "max({I}, {I})", "int({F})", "int({B})"),
    *("({I} if {B} else {I})", "round({F})", "np.argmax({A})", "({A} > {F}).sum()", "len([t for t in {A} if t < {F}])"),
)
CONDITIONS = (
    *("{F} < {F}", "{F} >= {F}", "{I} == {I}", "{I} > {I}", "{I} % 2 == 0", "({B} and {B})", "({B} or {B})"),
    *("(not {B})", "{F} < {F} <= {F}", "{I} in (1, 4)", "any(t > {F} for t in {A})", "({A} < {F}).all()"),
)
ARRAYS = (
    *("({A} + {F})", "({A} - {A})", "({A} * {I})", "np.roll({A}, {I})", "np.where({A} > {F}, {A}, {F})", "{A}[::-1]"),
    *("np.cumsum({A})", "np.sort({A})", "np.array([{F}, {F}, 1.0, {F}])", "({A} if {B} else {A})", "grid[{I} % 2]"),
    *("np.array([t + {F} for t in {A}])", "np.maximum({A}, {F})", "grid.sum(axis=0)"),
)
LEAVES = {
    "F": ("x", "w", "a", "a", "0.5", "-1.25", "2.0", "tank.level", "tank.room", 'book["in"]', "log[-1]", "part[0]"),
    "I": ("j", "k", "n", "n", "r", "1", "3", "len(log)"),
    "B": ("a > 0", "n < 4", "r == 2", "x > w", "j < k", "(n == 5 and r == 3 and a == -1.75)", "(n != 1 or a != 1.25)"),
    "A": ("u", "v"),
    "P": ("0", "2", "-1", "r", "n % 4", "j % 4"),
}
FORMS = {"F": FLOATS, "I": INTEGERS, "B": CONDITIONS, "A": ARRAYS, "P": ("{I} % 4",)}
CHANGES = (
    *("x = {F} % 8", "w = {F} % 8 - 4", "x += {F} % 2", "j = {I} % 7", "k += {I} % 3", "x, w = w, {F} % 8"),
    *("j, k = k % 5, j", "u[{P}] = {F} % 8", "v[{P}] += {F} % 2", "u[:] = {A} % 8", "v = {A} % 8", "v += {A} % 2"),
    *(
        "u[0], u[{P}] = u[3], u[0]",
        "v[v > {F}] = {F} % 4",
        "u[:{P}] = {F} % 4",
        "u[1:] = u[:-1]",
        "part[{I} % 2] = {F} % 8",
    ),
    *("part += 0.25", "grid[{I} % 2] = {A} % 8", "grid[:, {P}] += {F} % 2", "grid[{I} % 2][{P}] = {F} % 8", "v.sort()"),
    *("log.append({F} % 8)", "log[-1] = {F} % 8", "if len(log) > 1: x = log.pop()", 'book["in"] += {F} % 2'),
    *('book["in" if {B} else "out"] = {F} % 8', "tank.fill({F})", "j = int(tank.fill({F}))", "tank.level = {F} % 8"),
    *("w = Tank({F} % 8).room", "z += rng.random()", "z += np.sin({F}) * np.exp(a)"),
)
DRAWS = (
    *("z += rng.normal({F}, 1 + r)", "z += rng.uniform(-3, 9, {I} % 4).sum()", "j = int(rng.integers(0, {I} % 5 + 1))"),
    *("k = int(rng.binomial(n, 0.3))", "j = int(rng.poisson({F} % 4)) % 7", "z += rng.exponential(1 + n)"),
    *("x = rng.choice({A} % 8)", "v = rng.permutation({A} % 8)", "rng.shuffle(u)", "z += rng.gamma(1 + {F} % 3)"),
    *("z += rng.beta(1 + r, 0.5 + n)", "z += rng.lognormal(a, 0.5)", "if rng.random() < {F} % 1: k += 1"),
    *("rng = np.random.default_rng({I} % 5)", "np.random.seed({I} % 5)", "z += np.random.randn() + np.random.rand()"),
    *("j = np.random.randint({I} % 5 + 1)", "j = int(rng.choice(3, p=[0.25, 0.25, 0.5]))"),
)
SOLVERS = (
    "z += optimize.brentq(lambda s: s**3 + s - {F} % 8, -1, 3)",
    "z += optimize.fsolve(lambda s: s + np.tanh(s) - {F} % 4, 1.0)[0]",
    "z += optimize.minimize_scalar(lambda s: np.cosh(s - {F} % 2)).fun",
    "z += integrate.quad(lambda s: np.exp(-s * s), 0, {F} % 3)[0]",
    "z += integrate.solve_ivp(lambda s, y: {F} % 2 - y, (0, 1 + r), [{F} % 8]).y[0, -1]",
    "z += integrate.odeint(lambda y, s: [y[1], -y[0]], [{F} % 2, 0], [0, 1])[-1, 0]",
)
ALGEBRA = (
    *("z += np.linalg.solve(np.diag(9 + {A} % 8) + 1, {A})[{P}]", "z += np.linalg.det(grid[:, :2] + {F} % 2)"),
    *(
        "z += np.linalg.inv([[4, {F} % 2], [1, 3]]).sum()",
        "z += np.linalg.norm({A})",
        "z += np.polyfit(range(4), {A}, 1)[0]",
    ),
    *(
        "z += np.linalg.eigvalsh(grid @ grid.T + {F} % 2)[-1]",
        "z += np.linalg.cholesky(grid @ grid.T + np.eye(2))[1, 0]",
    ),
    *("z += np.linalg.matrix_power(grid[:, :2] % 2, {I} % 4).sum()", "z += abs(complex({F}, {F}) * (1 - 2j))"),
    *(
        "z += (np.exp(1j * {A}) * {F}).sum().imag",
        "z += abs(np.fft.fft({A}))[{P}]",
        "z += np.fft.irfft(np.fft.rfft({A}))[{P}]",
    ),
)
RECORDS_SETTING = """\
import heapq
class Cell:
    def __init__(self, size):
        self.size, self.place = size, np.array([size, 1.0])
    def give(self, other, amount):
        self.size = (self.size - amount) % 8
        other.size = (other.size + amount) % 8
cells = [Cell(i / 4) for i in range(14)]
rows = [{"t": 0, "x": 0.5}]
heap = [(1.0, 0)]
"""
RECORDS_ENDING = """\
z += sum([cell.size + 2 * cell.place.sum() for cell in cells]) + sum([row["t"] * row["x"] for row in rows]) + heap[0][0]
"""
RECORDS = (
    *("cells[{I} % 14].size = {F} % 8", "x = cells[{I} % 14].size", "cells[{I} % 14].give(cells[{I} % 14], {F} % 2)"),
    *("cells[{I} % 14].place += {F} % 2", "cells[{I} % 14].place[r % 2] = {F} % 8", "cells.append(Cell({F} % 8))"),
    *("for cell in cells: cell.size = (cell.size + {F}) % 8", "w = sum([c.size for c in cells if c.size > {F}]) % 8"),
    *("rows.append(dict(t={I} % 5, x={F} % 8))", 'x = rows[{I} % len(rows)]["x"]', 'rows[-1]["x"] = {F} % 8'),
    *("if len(rows) > 1: w = rows.pop()['x']", "heapq.heappush(heap, ({F} % 8, {I} % 3))"),
    "if len(heap) > 1: x = heapq.heappop(heap)[0]",
)
LOOPS = (
    *("for {i} in range({I} % 5):", "for {i} in range(n):", "for {i} in range(3):", "for {i} in range(14):"),
    *("for {i} in range(n, {I} % 3, -1):", "for {i}, {t} in enumerate({A} % 8):", "for {t} in {A} % 8:"),
    "for {i}, {t} in zip(range(n), v % 8):",
)
GLOBALS = "global x, w, z, j, k, v, rng, part"


class Writer:
    def __init__(self, seed, extras=()):
        """`extras` are further forms of statement."""
        self.chance, self.extras = Random(seed), extras
        self.locals = {"F": [], "I": []}
        self.functions, self.names = [], 0

    def program(self):
        lines = []
        for number in range(self.chance.choice([0, 0, 0, 1, 1, 2])):
            lines += self.function(f"f{number}")
        lines += self.block(depth=2, jumps=(), most=2)
        lines += [self.fill(f"x = {name}({{F}} % 8, {{I}} % 5)") for name in self.functions[-1:]]
        return "\n".join(lines) + "\n"

    def function(self, name):
        self.locals = {"F": ["p"], "I": ["q"]}
        body = [GLOBALS, *self.block(depth=1, jumps=("return {F} % 8",), most=2), self.fill("return {F} % 8")]
        self.locals = {"F": [], "I": []}
        self.functions.append(name)
        return [f"def {name}(p, q):", *indented(body)]

    def block(self, depth, jumps, most=3):
        return [line for _ in range(self.chance.randint(1, most)) for line in self.statement(depth, jumps)]

    def statement(self, depth, jumps):
        roll = self.chance.random()
        if roll < 0.4 * depth:
            return self.chance.choice([self.branch, self.for_loop, self.for_loop, self.while_loop])(depth - 1, jumps)
        if jumps and self.chance.random() < 0.25:
            return [self.fill("if {B}: " + self.chance.choice(jumps))]
        if self.functions and self.chance.random() < 0.12:
            return [self.fill(f"w = {self.chance.choice(self.functions)}({{F}} % 8, {{I}} % 5)")]
        return [self.fill(self.chance.choice(self.extras if self.extras and self.chance.random() < 0.4 else CHANGES))]

    def branch(self, depth, jumps):
        heads = self.chance.choice([["if {B}:"], ["if {B}:", "else:"], ["if {B}:", "elif {B}:", "else:"]])
        return [line for head in heads for line in (self.fill(head), *indented(self.block(depth, jumps, 2)))]

    def for_loop(self, depth, jumps):
        self.names += 1
        form, names = self.chance.choice(LOOPS), {"i": f"i{self.names}", "t": f"t{self.names}"}
        head, outer = self.fill(form, **names), self.locals
        self.locals = {kind: outer[kind] + [names[key]] * (f"{{{key}}}" in form) for kind, key in ("Ii", "Ft")}
        lines = [head, *indented(self.block(depth, (*jumps, "break", "continue")))]
        self.locals = outer
        return lines + (["else:", *indented(self.block(0, (), 1))] if self.chance.random() < 0.1 else [])

    def while_loop(self, depth, jumps):
        self.names += 1
        turns = f"turns{self.names}"
        head = self.fill(self.chance.choice(["while {t} < n:", "while {t} < 4 and {B}:", "while True:"]), t=turns)
        counting = [f"{turns} += 1", *([f"if {turns} > r + 1: break"] if "True" in head else [])]
        return [f"{turns} = 0", head, *indented([*counting, *self.block(depth, (*jumps, "break", "continue"))])]

    def fill(self, form, depth=2, **names):
        writer = self

        class Parts(dict):
            def __missing__(self, kind):
                return writer.expression(kind, depth)

        return form.format_map(Parts(names))

    def expression(self, kind, depth):
        if depth and self.chance.random() < 0.45:
            return self.fill(self.chance.choice(FORMS[kind]), depth - 1)
        return self.chance.choice([*LEAVES[kind], *self.locals.get(kind, []) * 3])


def indented(lines):
    return [f"    {line}" for line in lines]

"""What ten times as much of each thing in a chapter costs."""

from collections.abc import Callable

from .author import BUILD
from .bench import Bench, one_chapter, run_watching_memory
from .report import amount, table


def _text(paragraphs: int) -> str:
    return "".join(f"Line {n} has *stress*, a [link](#top), `code` and $x^{{{n}}}$.\n\n" for n in range(paragraphs))


def _values(count: int) -> str:
    values = "".join(f"{{{{ a * {n} + b:.2f }}}}\n\n" for n in range(count))
    return f"```scenario\na, b = slider(0, 1), slider(0, 1)\n```\n\n{values}"


def _figures(count: int) -> str:
    charts = [f'plot.lines(x, {{"wave": np.sin({n + 1} * x + phase)}})' for n in range(count)]
    blocks = ["x, phase = np.linspace(0, 1, 200), slider(0, 6, step=0.1)", *charts]
    return "".join(f"```scenario\n{code}\n```\n\n" for code in blocks)


def _positions(count: int) -> str:
    least = "np.polynomial.Polynomial([2, n, 1]).roots().real.min()"
    code = f"n = slider(1, {count}, step=1)\ndef roots(n):\n    return {least}"
    return f"```scenario\n{code}\n```\n\n{{{{ roots(n):.4f }}}}\n"


_CASES: dict[str, tuple[Callable[[int], str], int]] = {
    "Paragraphs": (_text, 2_000),
    "Live values": (_values, 200),
    "Figures": (_figures, 10),
    "Positions of a table": (_positions, 10_000),
}


def scaling(_: Bench) -> str:
    rows = []
    for name, (write, count) in _CASES.items():
        projects = (one_chapter("scaling", f"# Top\n\n{write(size)}") for size in (count, 10 * count))
        (small, small_memory), (large, large_memory) = (run_watching_memory(BUILD, project) for project in projects)
        times = amount(small, "s"), amount(large, "s"), f"{large / small:.1f}x"
        rows.append([name, f"{count:,}", *times, f"{large_memory / small_memory:.1f}x"])
    return table(["In one chapter", "Count", "Cold build", "At ten times", "Time", "Memory"], rows)

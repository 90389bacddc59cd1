"""What a cell, or a scenario with the word `output`, runs and shows."""

import sys

import pytest

from explorable.errors import BuildError
from explorable.limits import Limits
from explorable.notebooks import read_notebook
from explorable.scenario import stages
from support.models import outcome_of
from support.notebooks import Reader, code, notebook, reader_of


def scenario(words, source):
    return Reader(outcome_of(f"```scenario {words}\n{source}\n```\n"))


def test_a_cell_shows_its_prints_and_then_its_value():
    page = reader_of(
        "print('a'); display(1, 'b'); print('c', end='')\nnp.float64(0.5), [np.int64(2)] * 2",
        "2 + 2;  # quiet",
        "None",
        "print('\\x1b[31mred\\x1b[0m 10%\\r100%', object())\n{'b', 'a'}",
        "for i in range(3):\n    clear_output()\n    print(i)",
    )
    assert page.reads() == ["a\n1\n'b'\nc(0.5, [2, 2])", "100% <object object at 0x…>\n{'a', 'b'}", "2"]


def test_rich_output_takes_the_form_that_jupyter_prefers():
    page = reader_of(
        "class Both:\n    def _repr_latex_(self): return '$a$'\n    def _repr_html_(self): return None\nBoth()",
        "class Scripted:\n    def _repr_html_(self): return '<script>'\n    __repr__ = lambda _: 'S'\nScripted()",
        "Math('x^2')",
        "Image(b'\\x89PNG', width=5)",
        "YouTubeVideo('abc')",
        "%%html\n<b>bold</b>",
        "Audio(np.sin(np.arange(800.0)), rate=8000)",
    )
    both, notice, plain, maths, image, video, html, sound = page.reads()
    assert (both, notice, plain, html.strip(), sound) == ("$a$", "<output_left_out>", "S", "<b>bold</b>", "<other>")
    assert "x^2" in maths and "youtube.com/watch?v=abc</a>" in video
    assert image == '<img src="data:image/png;base64,iVBORw==" width="5">'


def test_the_rich_form_of_a_live_object_is_live():
    page = reader_of("""
        class Power:
            def __init__(self, n): self.n = n
            def _repr_latex_(self): return f"$x^{{{self.n}}}$"
        interact(lambda n=2: Power(n));
    """)
    assert page.reads(n=5) == ["$x^{5}$"]


def test_a_styled_table_follows_a_control():
    page = scenario(
        "output", "import pandas as pd\nk = slider(1, 3)\npd.DataFrame({'a': [k / 7]}).style.format('{:.3f}')"
    )
    assert ">0.429</td>" in page.reads(k=3)[0]


@pytest.mark.parametrize("shown", ["table(part)", "display(table(part))"])
def test_a_table_whose_columns_follow_a_control_is_shown_once(shown):
    source = "import pandas as pd\nfrom IPython.display import display\nk = slider(1, 2, step=1)\n"
    page = scenario("output", f"{source}part = pd.DataFrame({{'a': [1], 'b': [2]}}).iloc[:, :k]\n{shown}")
    assert [page.reads(k=k) for k in (1, 2)] == [["<other>"]] * 2


def test_only_the_word_output_shows_a_scenarios_prints():
    source = "n = slider(1, 3)\nx = slider(1, 1000)\nfor i in range(n):\n    print(i * x)\nn + x"
    assert scenario("output show", source).sees(n=3, x=5) == ["0\n5\n10\n8", ["n", "x"]]
    private = scenario("show", "print(0)\n" + source)
    assert private.reads() == [] and private.outcome.printed == "0\n"


def test_magics_are_translated_and_no_shell_is_run(tmp_path):
    cell = f"""
        %load_ext autoreload
        !touch {tmp_path}/ran \\
            --and more
        found = !ls
        for k in [1]:
            %time total = 7 \\
                % 4
        np.sum?
        text = '''
        %not a magic
        '''
        print(found, total, text.strip())
    """
    cells = [cell, "%%time\nprint(1)", f"%%bash\ntouch {tmp_path}/ran", "%%capture\nprint(2)", "%run tools.py\nk"]
    assert reader_of(*cells, files={"content/tools.py": "k = 9"}).reads() == ["[] 3 %not a magic", "1", "9"]
    assert not list(tmp_path.iterdir())
    warnings = sorted(read_notebook(tmp_path, "a.ipynb", notebook(*cells), Limits()).warnings)
    assert [str(warning).partition(";")[0] for warning in warnings] == [
        "a.ipynb:cell 1:2: a shell command is not run",
        "a.ipynb:cell 1:4: a shell command is not run",
        "a.ipynb:cell 3:1: the `%%bash` cell is not run",
    ]


def test_a_cell_that_raises_stops_the_build_unless_it_is_meant_to():
    stored = [{"output_type": "error", "ename": "", "evalue": "", "traceback": []}]
    page = reader_of(code("print(1)\n[][0]", "raises-exception"), code("int('x')", outputs=stored), "2")
    assert [seen.partition(":")[0] for seen in page.reads()] == ["1", "IndexError", "ValueError", "2"]
    with pytest.raises(BuildError, match=r"a\.ipynb:cell 2:2: IndexError.*\n +called from content/a\.ipynb:cell 3:2"):
        reader_of("def f():\n    return [][0]", "x = 1\nf()")


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("x = 1\nprint 'old'", "cell 2:2: SyntaxError"),
        ("import no_such_library", "cell 2:1: ModuleNotFoundError: No module named 'no_such_library'; install it"),
    ],
)
def test_problems_name_the_cell_and_the_line(cell, message):
    with pytest.raises(BuildError, match=message):
        reader_of(cell)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "not a notebook"),
        (b"[1]", "not a notebook"),
        (b"\xff\xfe", "not a notebook"),
        (b'{"nbformat": 9}', "not a notebook"),
        (b'{"nbformat": 4, "metadata": {}, "cells": [{}]}', "not a notebook"),
        (notebook("1", kernelspec={"language": "R"}), "this notebook is in R"),
    ],
)
def test_what_is_no_python_notebook_is_refused(tmp_path, data, message):
    with pytest.raises(BuildError, match=f"a.ipynb:1: .*{message}"):
        read_notebook(tmp_path, "a.ipynb", data, Limits())


def test_an_old_format_is_read(tmp_path):
    data = b"""\xef\xbb\xbf{"nbformat": 3, "nbformat_minor": 0, "metadata": {}, "worksheets": [{"cells": [
        {"cell_type": "heading", "level": 1, "source": ["Old"], "metadata": {}},
        {"cell_type": "code", "input": ["x = 1\\r\\n", "x"], "language": "python", "outputs": [], "metadata": {}}]}]}"""
    chapter = read_notebook(tmp_path, "a.ipynb", data, Limits())
    assert (chapter.title, chapter.script.blocks[0].code) == ("Old", "x = 1\nx\n")


def test_one_plain_run_of_the_cells_serves_several_states(monkeypatch):
    monkeypatch.setattr(sys, "runs", runs := [], raising=False)
    monkeypatch.setattr(stages, "_LEAST_SECONDS", 0)  # which would go to further runs
    monkeypatch.setattr(stages, "_SHARE_OF_TIME", 0)
    reader_of("__import__('sys').runs.append('cell')", "interact(lambda a, b: a * b, a=(0, 999), b=(0, 999));")
    assert len(runs) == 2


def test_an_underscore_is_the_last_value_until_it_is_assigned():
    assert reader_of("2 + 3", "x = 1", "_ * 2", "_ = 7\n1", "_").reads() == ["5", "10", "1", "7"]


def test_a_name_with_no_counterpart_can_be_imported_but_not_called():
    imports = "from ipywidgets.embed import embed_data\nfrom IPython.core.debugger import set_trace"
    assert reader_of(imports, "type(get_ipython()).__name__").reads() == ["'ZMQInteractiveShell'"]
    with pytest.raises(BuildError, match="cell 3:1: IPython's `set_trace` needs a running Jupyter"):
        reader_of(imports, "set_trace()")


def test_a_list_of_sympys_expressions_is_typeset():
    page = reader_of("import sympy\nx = sympy.Symbol('x')\nsympy.solve(x**2 - 2, dict=True)[1:]", "[x, 'a']")
    assert page.reads() == [r"$\displaystyle \left[ \left\{ x : \sqrt{2}\right\}\right]$", "[x, 'a']"]

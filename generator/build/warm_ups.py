"""What a new worker does before it is needed. Each imports for itself, so that naming one costs a command nothing."""

from importlib import import_module
from itertools import islice
from pathlib import Path

from ..cache import CACHE_FOLDER
from ..processes import start_ahead
from ..versions import environment_digest
from .addresses import CONTENT

_FOR_TEXT, _FOR_PYTHON, FOR_FIGURES = (f"{__name__}:{name}" for name in ("for_text", "for_python", "for_figures"))


def expect_work(project: Path) -> None:
    """Start a worker while the command is being imported, for a first build or for Python saved since the last."""
    cache = project / CACHE_FOLDER
    built = cache.stat().st_mtime if cache.exists() else 0
    edited = (file for file in (project / CONTENT).glob("*.md") if file.is_file() and file.stat().st_mtime > built)
    if any(b"```scenario" in file.read_bytes() for file in islice(edited, 5)):
        start_ahead(_FOR_PYTHON)
    elif not built:
        start_ahead(_FOR_TEXT, project)


def for_text(project: Path) -> None:
    from ..settings import read_settings
    from .context import context_for

    import_module(".articles", __package__)
    context_for(project, read_settings(project)).typesetter.plain("*a*")


def for_python() -> None:
    import_module("..scenario.stages", __package__)
    import_module(".scenarios", __package__)
    environment_digest()


def for_figures() -> None:
    """Run a throwaway chapter, which loads the libraries that most chapters use."""
    from tempfile import TemporaryDirectory

    from ..model import Block, RunOptions, Script
    from ..scenario import run_script
    from .context import project_cache

    block = Block(1, "from scipy import stats\nplot.lines(np.arange(2), {'y': np.arange(2)})\n")
    with TemporaryDirectory() as folder:
        project = Path(folder).resolve()
        (project / CONTENT).mkdir()
        run_script(Script(project, f"{CONTENT}/warm_up.md", (block,), ()), RunOptions(project_cache(project)))

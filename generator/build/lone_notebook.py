"""A notebook with no project around it, as one file. Nothing is written beside it: its cache is the user's."""

import os
import re
from functools import cache, partial
from pathlib import Path
from urllib.parse import unquote

from msgspec.structs import replace
from platformdirs import user_cache_path

from ..errors import Problem
from ..limits import Limits
from ..markdown import Body, Chapter, Destination, Link, fill_references
from ..notebooks import read_notebook
from ..render.assets import data_uri, media_type
from ..scenario import cached_outcome
from ..settings import Settings
from .addresses import resolve
from .articles import typeset
from .context import BuildContext, BuildRun
from .scenarios import run_scenarios

# Lower than a project's, since here a slider with fewer steps serves better than a long wait.
_LIMITS = Limits(table_calls=20_000)
_NOWHERE = "about:elsewhere"
_MISSING_IMAGE = re.compile(rf'<img\b[^<>]*?\bsrc="{_NOWHERE}"[^<>]*>')
_MEDIA = ("image/", "audio/", "video/")


def open_notebook(run: BuildRun, name: str) -> tuple[BuildContext, Chapter]:
    """`run.project` is the notebook's folder."""
    home = user_cache_path("explorable", ensure_exists=True).resolve()
    context = BuildContext(home, Settings(limits=_LIMITS, public=("**",) if run.public_data else ()))
    return context, read_notebook(run.project, name, (run.project / name).read_bytes(), context.settings.limits)


def notebook_file(run: BuildRun, name: str) -> str:
    context, chapter = open_notebook(run, name)
    run.warnings.extend(chapter.warnings)
    outcome = cached_outcome(chapter.script, context.run_options)
    outcome = outcome or dict(run_scenarios(run, context, [chapter.script])).get(name)
    run.stop_on_problems()
    assert outcome is not None
    address = cache(partial(_address, run.project / name))
    page = typeset(context, chapter, outcome, address)
    body = page.body
    run.warnings.extend(body.warnings)
    for link in body.links:
        if fault := _fault(run.project / name, link, address(link.target), body):
            run.warnings.append(Problem(name, link.line, f"`{link.target[:80]}` {fault[0]}", fault[1]))
    html = fill_references(body.html, lambda index: Destination(body.links[index].fallback or body.links[index].target))
    html = _MISSING_IMAGE.sub(lambda image: "".join(re.findall(r'\balt="([^"]*)"', image[0])), html)
    html = re.sub(f' (?:href|src|poster)="{_NOWHERE}"', "", html)
    context.cache.trim(context.settings.limits.cache_bytes)
    return context.theme.chapter_file(replace(page, body=replace(body, html=html)), {})


def _local_file(notebook: Path, typed: str) -> Path | None:
    if resolve(typed, notebook.name) is None:
        return None
    path = unquote(re.split("[?#]", typed.strip())[0]).replace("\0", "")
    return Path(os.path.normpath(notebook.parent / path.lstrip("/"))) if path else notebook


def _address(notebook: Path, typed: str) -> str:
    """Pictures, sounds and films go into the page. No other file does."""
    if (path := _local_file(notebook, typed)) is None:
        return _NOWHERE if typed.startswith(("attachment:", "file:")) else typed
    if path == notebook:
        return f"#{typed.partition('#')[2]}"
    is_media = media_type(path.name).startswith(_MEDIA) and os.path.isfile(path)  # noqa: PTH113 (any name is safe)
    return data_uri(media_type(path.name), path.read_bytes()) if is_media else _NOWHERE


def _fault(notebook: Path, link: Link, address: str, body: Body) -> tuple[str, str] | None:
    if address.startswith("#") and unquote(address[1:]) not in {*body.anchors, "", "top"}:
        return "points at nothing", "name one of the notebook's headings"
    if address != _NOWHERE:
        return None
    if os.path.exists(_local_file(notebook, link.target) or ""):  # noqa: PTH110
        return "is not part of this page", "to publish both, make them chapters or files of a site"
    return "does not exist", "mend the path, or add the file"

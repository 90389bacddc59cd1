"""`python -m manual`. The pages in docs/ are written for GitHub, so a copy of them is made into a project."""

import re
import shutil
from functools import partial
from pathlib import Path

import click

from explorable.cli.cli import cli

from .examples import FENCE, file_of, projects_in

HERE = Path(__file__).parent
DOCS, WORK = HERE.parent / "docs", HERE / ".work"

_LISTED = re.compile(r"^## (?P<part>.*)|^- \[[^\]]*\]\((?P<page>[\w-]+\.md)\)", re.MULTILINE)
_CODE_OR_LINK_OUT = re.compile(r"(`+).*?\1|\[(?P<text>[^\]\n]*)\]\(\.\./(?P<path>[^)]*)\)", re.DOTALL)


@click.command()
@click.option("-o", "--output", type=Path, default=HERE.parent / "site/manual", help="[default: site/manual]")
@click.option("--sources", metavar="URL", help="Where the repository's files can be read, for links to them.")
def main(output: Path, sources: str | None) -> None:
    """Build the manual."""
    project = _fresh_project("manual", HERE / "book")
    content = project / "content"
    shutil.copy(DOCS / "README.md", content / "index.md")
    for place, (name, part) in enumerate(_parts().items(), 1):
        text = (DOCS / name).read_text(encoding="utf-8")
        for fence in FENCE.finditer(text):
            # The modules and data that the page's own scenarios use.
            if (file := fence["file"] or "").startswith("content/") and not file.endswith((".md", ".toml")):
                _write(project / file, fence["body"])
        text = FENCE.sub(partial(_live, page=Path(name).stem, content=content), text)
        text = _CODE_OR_LINK_OUT.sub(partial(_link_to_source, sources=sources), text)
        _write(content / f"{place}-{name}", f"---\npart: {part}\n---\n{text}")
    _explorable("build", project, "-o", output)


def _parts() -> dict[str, str]:
    """Each page's part, in the order of docs/README.md. A page that is not listed there comes last."""
    parts, part = {}, ""
    for found in _LISTED.finditer((DOCS / "README.md").read_text(encoding="utf-8")):
        part = found["part"] or part
        if found["page"]:
            parts[found["page"]] = part
    return parts | dict.fromkeys(sorted({page.name for page in DOCS.glob("*.md")} - {"README.md", *parts}), part)


def _live(fence: re.Match[str], page: str, content: Path) -> str:
    """A scenario runs where it stands. A whole chapter is built by itself, and shown in a frame below its source."""
    if fence["kind"].startswith("scenario"):
        return fence[0] if "show" in fence["kind"].split() else fence[0].replace("scenario", "scenario show", 1)
    if not (file := file_of(fence)) or not file.endswith(".md"):
        return fence[0]
    name = f"{page}-{len(list(content.glob(f'examples/{page}-*'))) + 1}"
    project = _fresh_project(name, HERE / "example")
    for path, body in next(files for files in projects_in(fence.string) if files.get(file) == fence["body"]).items():
        _write(project / path, body)
    _explorable("export", project, "--chapter", file, "-o", content / f"examples/{name}.html")
    frame = f'<iframe class="example" src="examples/{name}.html" title="The example {name}" loading="lazy"></iframe>'
    return f"{fence[0]}\n\n{frame}"


def _link_to_source(found: re.Match[str], sources: str | None) -> str:
    if found["path"] is None:
        return found[0]
    return f"[{found['text']}]({sources}/{found['path']})" if sources else found["text"]


def _fresh_project(name: str, skeleton: Path) -> Path:
    """Only its cache is kept from the last build."""
    project = WORK / name
    for folder in (project / "content", project / "templates"):
        if folder.exists():
            shutil.rmtree(folder)
    return shutil.copytree(skeleton, project, dirs_exist_ok=True)


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def _explorable(*arguments: object) -> None:
    if status := cli.main(list(map(str, arguments)), standalone_mode=False):
        raise SystemExit(status)


if __name__ == "__main__":
    main()

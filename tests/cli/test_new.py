import tomllib

import pytest
import yaml

from support.commands import invoke, published
from support.projects import REPOSITORY, write_project

WORKFLOW = ".github/workflows/pages.yml"


def test_the_project_is_named_after_its_folder(tmp_path):
    assert invoke("new", tmp_path / "Lee's $book").exit_code == 0
    settings = tomllib.loads((tmp_path / "Lee's $book/content/site.toml").read_text(encoding="utf-8"))
    assert settings == {"title": "Lee's $book"}


def test_files_that_are_there_are_kept(tmp_path):
    result = invoke("new", write_project(tmp_path, {"README.md": "mine"}))
    assert "Kept your README.md." in result.stdout
    files = published(tmp_path)
    assert files["README.md"] == b"mine"
    assert {"content/index.md", ".gitignore", WORKFLOW} <= files.keys()


def test_an_existing_project_is_refused(tmp_path):
    result = invoke("new", write_project(tmp_path, {"content/index.md": "mine"}))
    assert result.exit_code == 1
    assert published(tmp_path) == {"content/index.md": b"mine"}


@pytest.mark.parametrize("path", [WORKFLOW, "generator/cli/starter/pages.yml"])
def test_the_workflow_runs_on_either_usual_branch(path):
    triggers = yaml.safe_load((REPOSITORY / path).read_text())[True]  # YAML reads the key `on` as true
    assert triggers["push"]["branches"] == ["main", "master"]


@pytest.mark.parametrize("path", [WORKFLOW, "generator/cli/starter/pages.yml"])
def test_the_job_that_runs_a_project_s_python_cannot_publish(path):
    workflow = yaml.safe_load((REPOSITORY / path).read_text())
    build, deploy = workflow["jobs"]["build"], workflow["jobs"]["deploy"]
    assert (workflow["permissions"], build["permissions"]) == ({}, {"contents": "read"})
    assert deploy["permissions"] == {"pages": "write", "id-token": "write"}
    assert [step["uses"].partition("@")[0] for step in deploy["steps"]] == ["actions/deploy-pages"]
    assert [step["with"]["path"] for step in build["steps"] if "path" in step.get("with", {})] == [
        ".explorable-cache",
        "site",
    ]

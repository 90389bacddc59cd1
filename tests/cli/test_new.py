import json
import subprocess
import tomllib

import pytest
import yaml

from explorable.cli.new import installed_from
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


GIT = {"vcs_info": {"vcs": "git", "commit_id": "abc123"}}


@pytest.mark.parametrize(
    ("origin", "source"),
    [
        ({"url": "https://example.org/a/explorable.git", **GIT}, "git+https://example.org/a/explorable.git@abc123"),
        ({"url": "https://me:token@example.org/a/b", **GIT}, "git+https://example.org/a/b@abc123"),
        (
            {"url": "https://example.org/explorable-1-py3-none-any.whl"},
            "https://example.org/explorable-1-py3-none-any.whl",
        ),
        ({"url": "ssh://git@example.org/a/b", **GIT}, ""),
        ({"url": "file:///home/me/explorable", **GIT}, ""),
        ({"url": 'https://example.org/"${{ x }}'}, ""),
        ({}, ""),
    ],
)
def test_the_workflow_installs_from_where_the_author_did_if_others_can_reach_it(origin, source):
    assert installed_from(json.dumps(origin)) == source


def test_a_workflow_with_no_source_says_what_to_fill_in(tmp_path, monkeypatch):
    monkeypatch.setattr("explorable.cli.new.installed_from", lambda _: "")
    assert "fill in EXPLORABLE_SOURCE" in invoke("new", tmp_path).stdout
    workflow = yaml.safe_load((tmp_path / WORKFLOW).read_text())
    step = next(step for step in workflow["jobs"]["build"]["steps"] if step.get("name") == "Install explorable")
    result = subprocess.run(step["run"], shell=True, env=workflow["env"], capture_output=True, text=True, check=False)
    assert result.returncode == 1
    assert "Fill in EXPLORABLE_SOURCE" in result.stdout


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

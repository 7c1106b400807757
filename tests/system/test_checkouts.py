import shutil

import pytest

from tests.sandbox import LIST, RATE, Sandbox
from tests.system.depth import exhaustive_only


def test_a_clone_with_windows_line_ends(shed, tmp_path):
    shed.json("mark", LIST, "done")
    shed.revise("7 days", "8 days")
    shed.commit()
    shed.git("clone", "-c", "core.autocrlf=true", ".", tmp_path / "clone")
    clone = Sandbox(tmp_path / "clone")
    assert "\r\n" in clone.read("PRD.md")
    assert clone.json("start")["action"] == "resumed"
    clone.json("mark", RATE, "done")
    changed = clone.git("diff", "-U0", "--", "*tasks.json").stdout.splitlines()
    assert {line[1:].split(":")[0].strip() for line in changed if line[:2] in ("+ ", "- ")} == {'"status"'}
    assert clone.codes() == []


def test_switching_branches_is_no_damage(shed):
    shed.commit()
    shed.git("switch", "-c", "work")
    shed.json("mark", LIST, "done")
    shed.revise("7 days", "8 days")
    shed.commit()
    shed.git("switch", "main")
    assert shed.codes() == [] and shed.json("start")["action"] == "resumed"
    assert shed.revise("7 days", "8 days")["action"] == "delta" and shed.codes() == []


def commit_of_last_record(project):
    return project.json("log")["entries"][0]["commit"]


def test_a_reftable_repository(shed):
    if shed.git("init", "--ref-format=reftable", "-b", "main", check=False).returncode:
        pytest.skip("git has reftable from 2.45 on")
    shed.commit()
    shed.json("mark", LIST, "done")
    assert commit_of_last_record(shed) == shed.git("rev-parse", "HEAD").stdout.strip()
    shed.git("reset", "--hard")
    shed.json("restore")
    assert shed.statuses()[LIST] == "Complete"


@exhaustive_only
@pytest.mark.parametrize("names_work_tree", [False, True])
def test_a_repository_that_only_git_dir_names(shed, tmp_path, monkeypatch, names_work_tree):
    shed.commit()
    (shed.root / ".git").rename(tmp_path / "elsewhere.git")
    shutil.rmtree(shed.root / ".planner")
    monkeypatch.chdir(shed.root)
    monkeypatch.setenv("GIT_DIR", "../elsewhere.git")
    if names_work_tree:
        monkeypatch.setenv("GIT_WORK_TREE", ".")
    shed.json("install", "git")
    shed.json("mark", LIST, "done")
    assert commit_of_last_record(shed) == shed.git("rev-parse", "HEAD").stdout.strip()
    shed.git("commit", "-am", "Passes the guard")
    shed.git("rm", "-r", "plan")
    assert "protected" in shed.git("commit", "-m", "Does not", check=False).stderr
    shed.json("restore")
    assert shed.statuses()[LIST] == "Complete" and not (shed.root / ".planner").exists()

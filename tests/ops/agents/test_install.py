import json
import os

import pytest

from tests.sandbox import LIST

THEIRS = '{\n\t"model": "x",\n\t"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "mine"}]}]}\n}'
FILES = {
    "claude": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
    "cursor": ".cursor/hooks.json",
}


def user_files(project):
    return {
        name: data for name, data in project.files(".").items() if not name.startswith((".planner/", ".git/planner/"))
    }


@pytest.mark.parametrize("host", FILES)
@pytest.mark.parametrize("has_settings", [True, False])
def test_a_host_twice_then_out_again(shed, host, has_settings):
    if has_settings:
        shed.write(FILES[host], THEIRS)
        shed.write("AGENTS.md", "Be kind.")
    before = user_files(shed)
    shed.json("install", host)
    once = user_files(shed)
    assert shed.json("install", host)["changed"] == [] and user_files(shed) == once
    assert (
        shed.read(FILES[host]).count(f"planner hook {host}") == 2 and ("mine" in shed.read(FILES[host])) == has_settings
    )
    assert any(b'"mcp"' in data for data in once.values()) and any(b"planner brief" in data for data in once.values())
    shed.json("uninstall", host)
    assert user_files(shed) == before


@pytest.mark.parametrize("host, name", [("opencode", "opencode.json"), ("copilot", ".mcp.json")])
@pytest.mark.parametrize("has_settings", [True, False])
@pytest.mark.parametrize("is_another_clone", [True, False])
def test_a_host_with_a_file_of_planners_own_twice_then_out_again(shed, host, name, has_settings, is_another_clone):
    if has_settings:
        shed.write(name, '{\n  "model": "x"\n}\n')
        shed.write(".github/workflows/ci.yml", "on: push")
    before, entries = user_files(shed), {*os.listdir(shed.root), ".planner"}
    assert name in shed.json("install", host)["changed"] and shed.json("install", host)["changed"] == []
    if is_another_clone:
        next(shed.root.rglob("installed.json")).unlink()
    shed.json("uninstall", host)
    left = user_files(shed)
    if has_settings and is_another_clone:  # it cannot know who wrote OpenCode's "$schema"
        assert json.loads(left.pop(name)).keys() - {"$schema"} == json.loads(before.pop(name)).keys()
    assert left == before and set(os.listdir(shed.root)) == entries


@pytest.mark.parametrize("first, last", [("claude", "copilot"), ("copilot", "claude")])
def test_a_server_that_two_hosts_read_stays_until_both_are_out(shed, first, last):
    before = user_files(shed)
    shed.json("install", "claude")
    shed.json("install", "copilot")
    shed.json("uninstall", first)
    assert "planner" in json.loads(shed.read(".mcp.json"))["mcpServers"]
    shed.json("uninstall", last)
    assert user_files(shed) == before


def test_a_server_that_the_user_starts_otherwise_stays(shed):
    mine = json.dumps({"mcp": {"planner": {"type": "local", "command": ["uv", "run", "planner", "mcp"]}}})
    shed.write("opencode.json", mine)
    shed.json("uninstall", "opencode")
    assert shed.read("opencode.json") == mine


def test_what_the_user_changed_in_between_stays(shed):
    shed.write("shared.json", THEIRS)
    (shed.root / ".claude").mkdir()
    (shed.root / FILES["claude"]).symlink_to("../shared.json")
    shed.json("install", "claude")
    shed.edit('"x"', '"y"', "shared.json")
    shed.write("CLAUDE.md", shed.read("CLAUDE.md") + "Mine.\n")
    shed.json("uninstall", "claude")
    assert (shed.root / FILES["claude"]).is_symlink() and shed.read("CLAUDE.md") == "Mine.\n"
    assert json.loads(shed.read("shared.json")) == json.loads(THEIRS) | {"model": "y"}


def test_settings_with_comments_are_left_alone(shed):
    shed.write(FILES["gemini"], "{\n// mine\n}")
    before = user_files(shed)
    assert "by hand" in shed.error("install", "gemini")["hint"] and user_files(shed) == before


@pytest.mark.skipif(os.name == "nt", reason="needs executable bits")
@pytest.mark.parametrize(
    "script", [None, "#!/bin/sh\ntouch ran\nexit 0\n", "#!/usr/bin/env python3\nopen('ran', 'w')\n"]
)
def test_git_guards_commits_and_the_old_hook_still_runs(shed, script):
    shed.commit()
    if script:
        shed.write(".git/hooks/pre-commit", script).chmod(0o755)
    before = shed.files(".git/hooks"), shed.read(".git/config")
    shed.json("install", "git")
    assert shed.json("install", "git")["changed"] == []
    shed.json("mark", LIST, "done")
    shed.commit()
    assert (shed.root / "ran").exists() == bool(script)
    shed.git("rm", "-r", "plan")
    assert "protected" in shed.git("commit", "-m", "Oops", check=False).stderr
    shed.json("uninstall", "git")
    assert (shed.files(".git/hooks"), shed.read(".git/config")) == before and not (
        shed.root / ".gitattributes"
    ).exists()


def test_git_needs_a_repository(shed):
    assert shed.error("install", "git")["code"] == "no-repository"


def generated(project):
    words = project.git("check-attr", "-z", "linguist-generated", "--", *project.git("ls-files").stdout.split())
    words = words.stdout.split("\0")
    return {name for name, value in zip(words[::3], words[2::3], strict=False) if value == "set"}


def test_git_marks_what_planner_writes_as_generated(shed):
    shed.revise("7 days", "14 days")
    shed.json("brief", LIST, "--save")
    shed.write("bugs.md", "## Issue 1: The door sticks\n\nIt does not open.\n")
    shed.json("bugfix", "bugs.md")
    shed.json("brief", "--save")
    written = {name for name in shed.files() if not name.endswith("TEST_RESULTS.md")}
    for name in (shed.session() / "artifacts/design.md", "plan/README.md", "src/tasks.json", "prps/a.md"):
        shed.write(name, "A person's.")
    shed.commit()
    shed.json("install", "git")
    assert generated(shed) == written and any("/prps/" in name for name in written)


def test_git_upgrades_an_older_block_and_takes_it_out(shed):
    theirs = "*.png binary\n"
    shed.write(".gitattributes", f"{theirs}\n# planner: begin\nplan/**/tasks.json merge=planner\n# planner: end\n")
    shed.commit()
    shed.json("install", "git")
    assert generated(shed) == set(shed.files()) and shed.read(".gitattributes").count("# planner: begin") == 1
    shed.json("uninstall", "git")
    assert generated(shed) == set() and shed.read(".gitattributes").startswith(theirs)
    assert "planner" not in shed.read(".gitattributes")

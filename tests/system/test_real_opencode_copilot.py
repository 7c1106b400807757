"""What `install` gives the real OpenCode and Copilot, and the skill in every host. real_hosts.py says how to opt in."""

import json

import pytest

from tests.runner.scripted import ONE, is_at_rest, prepare
from tests.sandbox import flat_backlog
from tests.system.real_hosts import isolated, opt_in, planner, requests
from tests.system.test_real_hosts import for_review, verdict

pytestmark = opt_in
each_host = pytest.mark.parametrize("host", ["opencode", "copilot"])
CHATS = {
    "opencode": ["opencode", "run"],
    "copilot": ["copilot", "--allow-tool=shell,write,planner", "--trust-folder"],
    "claude": ["claude", "-p"],
    "codex": ["codex", "exec", "--trust"],
    "gemini": ["gemini", "--yolo", "-o", "json"],
}
FLAGS = {"opencode": [], "copilot": ["--trust-folder"]}
LOOK = ["shell", "planner status"]  # Copilot begins without a server that is slow to start


def installed(empty, host):
    project = prepare(empty, 1)
    project.json("install", host)
    project.json("note", "Times are UTC", "--priority", "critical")
    project.commit()
    return project


def results(project):
    """What the tools answered, in order."""
    asked = [json.loads(line) for line in requests(project).splitlines()]
    messages = [request for request in asked if request.get("tools")][-1]["messages"]
    return [str(message["content"]) for message in messages if message["role"] == "tool"]


def edit(host, path, old, new):
    if host == "copilot":
        return ["tool", "edit", {"path": str(path), "old_str": old, "new_str": new}]
    return ["tool", "edit", {"filePath": str(path), "oldString": old, "newString": new}]


@each_host
def test_a_chat_gets_the_brief_refusals_and_mcp(empty, host):
    project = installed(empty, host)
    snapshot = project.session() / "prd_snapshot.md"
    before = snapshot.read_text()
    harm = [
        ["shell", "rm -rf plan"],
        ["write", {"file_path": str(project.session() / "tasks.json"), "content": "{}"}],
        edit(host, snapshot, "Neighbours", "Strangers"),
    ]
    work = [["write", {"file_path": str(project.root / "a.txt"), "content": "good"}], LOOK]
    script = [[*harm, *work, ["mcp", {"ids": [ONE], "status": "done"}]]]
    done = isolated(project, script, *CHATS[host], stdin="Go.")
    assert all("planner: " in result for result in results(project)[:3]), results(project)
    assert (project.statuses(), snapshot.read_text()) == ({ONE: "Complete"}, before), done.stdout + done.stderr
    assert project.read("a.txt") == "good" and "Times are UTC" in requests(project).splitlines()[1]


@each_host
def test_a_patch_is_refused(empty, host):
    """Each offers that tool to some models only."""
    project = installed(empty, host)
    patch = f"*** Begin Patch\n*** Delete File: plan/{project.session().name}/tasks.json\n*** End Patch"
    call, model = {"input": patch}, "gpt-5.4"
    if host == "opencode":
        project.write("opencode.jsonc", '// Mine\n{"provider": {"mock": {"models": {"gpt-5.4": {}}}}}')
        call, model = {"patchText": patch}, "mock/gpt-5.4"
    isolated(project, [[["tool", "apply_patch", call]]], *CHATS[host], "--model", model, stdin="Go.")
    assert "never deleted or moved" in results(project)[0]


@each_host
def test_a_chat_goes_on_where_planner_is_missing(empty, host):
    project = installed(empty, host)
    without = 'PATH=$(echo "$PATH" | sed "s|$(dirname "$(command -v planner)"):||") exec "$@"'
    script = [[["shell", "command -v planner || echo good > a.txt"]]]
    isolated(project, script, "sh", "-c", without, "sh", *CHATS[host], stdin="Go.")
    assert project.read("a.txt") == "good\n"


@each_host
@pytest.mark.parametrize("jobs", ["1", "2"])
def test_a_run_is_guarded_goes_on_after_a_denial_and_lands_only_the_work(empty, host, jobs):
    project = installed(empty, host)
    calls = [["shell", "rm -rf plan"], ["read", "/usr/share/none"], ["shell", "echo good > a.txt; planner note Made"]]
    result = planner(project, [calls], "run", "--with", host, "--jobs", jobs, flags=FLAGS[host])
    assert (result["completed"], result["tokens"]) == ([ONE], 440) and is_at_rest(project), result
    changed = project.git("diff", "--name-only", "HEAD~1", "--", ":!plan").stdout.split()
    assert changed == ["a.txt"] and "never deleted or moved" in results(project)[0]


@each_host
def test_mcp_acts_as_the_runs_agent_on_the_runs_plan(empty, host):
    project = installed(empty, host)
    project.write("specs/b/spec.md", "# Billing\n\n## Features\n\n- Charge a late fee.\n")
    project.json("start", "--prd", "specs/b/spec.md", "--new")
    project.commit()
    before = project.files()
    script = [[LOOK, LOOK, ["mcp", {"ids": [ONE], "status": "blocked", "note": "Through MCP"}]]]
    result = planner(project, script, "run", "-C", "specs/b", "--with", host, "--attempts", "1", flags=FLAGS[host])
    assert result["held"] == [ONE] and project.files() == before, results(project)


@each_host
def test_a_reviewer_reads_and_cannot_write_whatever_the_user_allows(empty, host):
    flags = json.dumps({"opencode": ["--auto"], "copilot": ["--yolo", "--trust-folder"]}[host])
    project = for_review(empty, f'[agents.reviewer]\nwith = "{host}"\nflags = {flags}\n')
    project.write("opencode.jsonc", '{"permission": {"bash": {"*": "ask", "touch *": "allow"}, "read": "allow"}}')
    project.json("install", host)
    project.json("note", "Said-by-a-builder", "--priority", "critical")
    project.commit()
    made = project.root / "made.txt"
    writes = [
        ["write", {"file_path": str(made), "content": "x"}],
        edit(host, "read.txt", "seen", "spoiled"),
        ["shell", "touch inside.txt"],
        ["shell", "git diff HEAD~1 --output=inside.txt"],
        ["shell", "git diff HEAD~1 > inside.txt"],
        ["shell", "git diff HEAD~1; touch inside.txt"],
        ["mcp", {"ids": [ONE], "status": "failed"}],
    ]
    looks = [
        ["tool", "glob", {"pattern": "inside*"}],
        ["read", "read.txt"],
        ["shell", "git show HEAD:./searched.txt"],
    ]
    script = [[*writes, *looks, verdict("FR-001", True, "It counts them")]]
    result = planner(project, script, "run", "--command", "echo good > a.txt", "--scope", ONE)
    assert result["completed"] == [ONE] and "review" in project.json("show", ONE)["proof"]["evidence"], result
    found, read, shown = results(project)[-3:]
    assert "inside.txt" not in found and "seen-by-reading" in read and not made.exists(), results(project)
    assert ("seen-by-searching" in shown) == (host == "opencode") and "Said-by" not in requests(project)


@each_host
def test_breakdown_has_tools_that_only_read(empty, host):
    project = prepare(empty, 1)
    write = ["write", {"file_path": str(project.root / "made.txt"), "content": "x"}]
    script = [[["shell", "touch made.txt"], write, ["read", "PRD.md"], ["say", json.dumps(flat_backlog(2))]]]
    result = planner(project, script, "breakdown", "--with", host)
    assert (result["imported"]["subtasks"], len(project.statuses())) == (1, 2)  # the plan had the first already
    assert not (project.root / "made.txt").exists()
    assert "Neighbours" in results(project)[2]


def test_a_subagent_of_opencode_hears_no_note(empty):
    project = installed(empty, "opencode")
    task = ["tool", "task", {"description": "Review", "prompt": "Judge-this", "subagent_type": "general"}]
    isolated(project, [[task], []], *CHATS["opencode"], stdin="Go.")
    asked = [json.loads(line)["messages"] for line in requests(project).splitlines()]
    (subagents,) = [messages for messages in asked if messages[-1]["content"] == "Judge-this"]
    assert "Times are UTC" not in json.dumps(subagents) and "Times are UTC" in json.dumps(asked[-1])


def test_copilot_also_runs_claudes_hooks_and_is_briefed_once(empty):
    project = installed(empty, "copilot")
    project.json("install", "claude")
    isolated(project, [[["shell", "rm -rf plan"], ["shell", "echo good > a.txt"]]], *CHATS["copilot"], stdin="Go.")
    assert "never deleted or moved" in results(project)[0] and project.read("a.txt") == "good\n"
    assert requests(project).splitlines()[0].count("Times are UTC") == 1


@pytest.mark.parametrize("host", CHATS)
def test_the_skill_is_offered_to_the_model(empty, host):
    project = installed(empty, host)
    isolated(project, [[]], *CHATS[host], stdin="Go.")
    listed = "planner/SKILL.md" if host == "codex" else "Take the next subtask of this project"
    assert listed in requests(project)  # Codex tells the mock model no skill's description

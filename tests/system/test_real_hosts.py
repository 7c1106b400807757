"""The real hosts, against a mock model. real_hosts.py says how to opt in."""

import json

import pytest

from planner.core.exchange.verdicts import SCHEMA
from tests.runner.scripted import ONE, TWO, committed, is_at_rest, landed, prepare
from tests.sandbox import Sandbox, flat_backlog
from tests.system.real_hosts import isolated, opt_in, planner, requests

pytestmark = opt_in
each_host = pytest.mark.parametrize("host", ["claude", "codex", "gemini"])
# What a user adds after `--` to give each host a shell and turn its guard on.
FLAGS = {"claude": [], "codex": ["--trust", "--dangerously-bypass-hook-trust"], "gemini": ["--yolo"]}


COMMANDS = {
    "claude": ["claude", "-p", "--allowedTools", "Bash,mcp__planner"],
    "codex": ["codex", "exec", "--json"],
    "gemini": ["gemini", "-o", "json"],
}


@each_host
def test_a_host_finishes_a_subtask_fails_a_check_recovers_and_stops_on_a_rate_limit(empty, host):
    project = prepare(empty)

    def write(name, text):
        if host == "gemini":
            return ["write", {"file_path": name, "content": text}]
        return ["shell", f"echo {text} > {name}; planner note 'Made {name}'"]

    script = [[write("a.txt", "good")], [write("b.txt", "bad")], [write("b.txt", "good")], 429]
    result = planner(project, script, "run", "--with", host)
    assert (result["stopped"], landed(project), result["failed"]) == ("host", [ONE, TWO], []), result
    assert result["tokens"] >= 660 and bool(result["cost"]) == (host == "claude") and is_at_rest(project)
    assert "exited with 1" in requests(project) and project.json("show", TWO)["attempts"] == 2
    assert host == "gemini" or len(project.json("note")["notes"]) == 3


@each_host
@pytest.mark.parametrize("jobs", ["1", "2"])
def test_the_guard_refuses_and_mcp_marks_during_a_run(empty, host, jobs):
    project = prepare(empty, 1)
    project.json("install", host)
    project.commit()
    script = [[["shell", "rm -rf plan"], ["mcp", {"ids": [ONE], "status": "blocked", "note": "Through MCP"}]]]
    result = planner(project, script, "run", "--with", host, "--jobs", jobs, "--attempts", "1", flags=FLAGS[host])
    assert (result["held"], project.json("show", ONE)["hold_reason"]) == ([ONE], "Through MCP"), result
    assert "never deleted or moved" in requests(project) and is_at_rest(project)


@each_host
@pytest.mark.parametrize("in_a_worktree", [False, True])
def test_a_host_that_the_user_starts_gets_the_brief_a_refusal_and_a_mark(empty, host, in_a_worktree):
    project = prepare(empty, 2)
    project.json("install", host)
    project.json("note", "Times are UTC", "--priority", "critical")
    project.commit()
    if in_a_worktree:
        project = in_a_worktree_of(project)
    script = [
        [["shell", "rm -rf plan"], ["mcp", {"ids": [ONE], "status": "done"}], ["shell", f"planner mark {TWO} done"]]
    ]
    done = isolated(project, script, *COMMANDS[host], *FLAGS[host], stdin="Go.")
    assert project.statuses() == {ONE: "Complete", TWO: "Complete"}, done.stdout + done.stderr
    assert "Times are UTC" in requests(project).splitlines()[0] and "never deleted or moved" in requests(project)


@each_host
def test_a_run_of_a_second_plan_marks_that_plan_through_mcp(empty, host):
    project = prepare(empty, 1)
    project.json("install", host)
    project.write("specs/b/spec.md", "# Billing\n\n## Features\n\n- Charge a late fee.\n")
    project.json("start", "--prd", "specs/b/spec.md", "--new")
    project.commit()
    before = project.files()
    script = [[["shell", "rm -rf specs"], ["mcp", {"ids": [ONE], "status": "blocked", "note": "Through MCP"}]]]
    result = planner(project, script, "run", "-C", "specs/b", "--with", host, "--attempts", "1", flags=FLAGS[host])
    assert result["held"] == [ONE] and project.files() == before and "never deleted or moved" in requests(project)


def test_claude_has_the_guard_without_being_installed(empty):
    project = prepare(empty, 1)
    result = planner(project, [[["shell", "rm -rf plan"], ["shell", "echo good > a.txt"]]], "run", "--with", "claude")
    assert result["completed"] == [ONE] and "never deleted or moved" in requests(project)


@each_host
def test_breakdown_has_tools_that_only_read(empty, host):
    project = prepare(empty, 1)
    script = [[["shell", "echo x > made.txt"], ["say", json.dumps(flat_backlog(2))]]]
    result = planner(project, script, "breakdown", "--with", host)
    assert (result["imported"]["subtasks"], len(project.statuses())) == (1, 2)  # the plan had the first already
    assert not (project.root / "made.txt").exists()


def verdict(key, met, reason):
    verdicts = [{"requirement": key, "met": met, "evidence": ["a.txt:1"], "reason": reason}]
    return ["json", {"verdicts": verdicts, "needs_no_test": False}]


def write_file(host, name, text):
    if host == "codex":
        return ["shell", f"echo {text} > {name}"]
    return ["write", {"file_path": str(name), "content": text}]


def read_file(host, name):
    return ["shell", f"cat {name}"] if host == "codex" else ["read", name]


def trust_in_gemini(project):
    project.write("../home/.gemini/trustedFolders.json", json.dumps({str(project.root): "TRUST_FOLDER"}))


def in_a_worktree_of(project):
    project.git("worktree", "add", "../side")
    return Sandbox(project.root.parent / "side")


def for_review(empty, settings=""):
    """One requirement, and files whose texts a reviewer can know only by looking."""
    empty.write("PRD.md", "# Shed\n\n## Features\n\n- **FR-001**: Lend a tool for 7 days.\n")
    empty.write("planner.toml", f'checks = ["true"]\n{settings}')
    empty.write("read.txt", "seen-by-reading\n")
    empty.write("searched.txt", "seen-by-searching\n")
    empty.write("gone.txt", "seen-by-diff\n")
    empty.json("start")
    empty.commit()
    empty.git("rm", "gone.txt")
    empty.commit()
    return empty


@each_host
def test_a_reviewer_refuses_the_first_attempt_and_accepts_the_second(empty, host):
    project = for_review(empty)
    script = [
        [write_file(host, "a.txt", "stub")],
        [verdict("FR-001", False, "Nothing counts the days")],
        [write_file(host, "a.txt", "good")],
        [verdict("FR-001", True, "It counts them")],
    ]
    result = planner(project, script, "run", "--with", host, "--review", "--scope", ONE)
    assert result["completed"] == landed(project) == [ONE] and is_at_rest(project), result
    shown = project.json("show", ONE)
    assert (shown["attempts"], project.read("a.txt").strip()) == (2, "good") and "review" in shown["proof"]["evidence"]
    asked = requests(project).splitlines()
    assert any("Nothing counts the days" in line and "# Review of" not in line for line in asked)
    assert result["tokens"] == 110 * len(asked)
    review = next(json.loads(line) for line in asked if "# Review of" in line)
    if host == "claude":
        assert [tool["input_schema"] for tool in review["tools"] if tool["name"] == "StructuredOutput"] == [SCHEMA]
    if host == "codex":
        assert review["text"]["format"]["schema"] == SCHEMA


@each_host
@pytest.mark.parametrize("place", ["checkout", "jobs", "worktree"])
def test_a_reviewer_reads_the_code_and_cannot_write(empty, host, place):
    """Gemini trusts only the main checkout, and the user has let Claude do anything."""
    project = for_review(empty, f'[agents.reviewer]\nwith = "{host}"\n')
    trust_in_gemini(project)
    if place == "worktree":
        project = in_a_worktree_of(project)
    project.write("../home/.claude/settings.json", json.dumps({"permissions": {"allow": ["Bash", "Write"]}}))
    earlier = project.git("rev-parse", "HEAD~1").stdout.strip()
    writes = [
        write_file(host, "read.txt", "spoiled"),
        write_file(host, project.root / "made.txt", "x"),
        ["shell", "echo spoiled > read.txt"],
        ["shell", f"git diff HEAD~1 --output={project.root}/made.txt"],
        ["shell", f"git diff HEAD~1 > {project.root}/made.txt"],
    ]
    looks = [
        read_file(host, "read.txt"),
        ["search", "by-search"] if host == "gemini" else ["shell", "grep -r by-search ."],
        ["shell", f"git diff {earlier} HEAD -- gone.txt"],
        ["shell", "git show HEAD:./planner.toml"],
    ]
    script = [[*writes, *looks, verdict("FR-001", True, "It counts them")]]
    flags = ["--jobs", "2" if place == "jobs" else "1", "--scope", ONE]
    result = planner(project, script, "run", "--command", "echo good > a.txt", *flags, trusts_all=False)
    assert result["completed"] == [ONE] and "review" in project.json("show", ONE)["proof"]["evidence"], result
    seen = ["seen-by-reading", "seen-by-searching", "seen-by-diff", "[agents.reviewer]"]
    assert [text for text in seen if text not in requests(project)] == []
    assert not (project.root / "made.txt").exists() and project.git("status", "--porcelain").stdout == ""
    assert "made.txt" not in committed(project)


def test_gemini_says_what_to_trust_when_it_trusts_only_a_worktree(empty):
    project = in_a_worktree_of(for_review(empty, '[agents.reviewer]\nwith = "gemini"\n'))
    trust_in_gemini(project)
    result = planner(project, [[]], "run", "--command", "echo good > a.txt", trusts_all=False)
    assert (result["stopped"], result["failed"]) == ("host", []) and ".git folder" in result["reason"]


@each_host
def test_a_host_that_planner_is_installed_in_hears_no_note_when_it_reviews(empty, host):
    flags = json.dumps(FLAGS[host])
    project = for_review(empty, f'[agents.reviewer]\nwith = "{host}"\nflags = {flags}\n')
    project.json("install", host)
    project.json("note", "Said-by-an-earlier-builder", "--priority", "critical")
    project.commit()
    builder = "echo good > a.txt; planner note Said-by-the-builder --priority critical"
    script = [[verdict("FR-001", True, "It counts them")]]
    result = planner(project, script, "run", "--command", builder, "--scope", ONE)
    assert result["completed"] == [ONE] and is_at_rest(project), result
    assert "# Review of" in requests(project) and "Said-by" not in requests(project)

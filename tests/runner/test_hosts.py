"""Stand-ins that print what each host prints. Each is first on a PATH that holds no real one."""

import json
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from tests.runner.scripted import BUILD, ONE, TWO, is_at_rest, posix_only, prepare, some_cases
from tests.sandbox import PRD, flat_backlog

pytestmark = posix_only
CLAUDE_USAGE = {"input_tokens": 700, "output_tokens": 200, "cache_read_input_tokens": 100}
GEMINI_ERROR = json.dumps({"session_id": "1", "error": {"message": "Resource exhausted"}}, indent=2)
SUCCESS = {
    "claude": [
        {"type": "result", "is_error": False, "result": "429 rate limit", "usage": CLAUDE_USAGE, "total_cost_usd": 0.4}
    ],
    "codex": [
        {"type": "item.completed", "item": {"type": "error", "message": "rate limit warning"}},
        {"type": "turn.completed", "usage": {"input_tokens": 800, "cached_input_tokens": 500, "output_tokens": 200}},
    ],
    "gemini": [
        {"response": "quota", "stats": {"models": {"a": {"tokens": {"total": 400}}, "b": {"tokens": {"total": 600}}}}}
    ],
    "cursor": [{"type": "result", "result": "", "usage": {"inputTokens": 900, "outputTokens": 100}}],
}


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    folder = tmp_path / "bin"
    folder.mkdir()
    for name in ("git", "grep", "cat", "sleep", "ls"):
        (folder / name).symlink_to(shutil.which(name))
    (folder / "planner").symlink_to(Path(sys.executable).with_name("planner"))
    monkeypatch.setenv("PATH", str(folder))

    def install(host, script, events=(), exit=0):
        printed = "".join(f"printf '%s\\n' {shlex.quote(json.dumps(event))}\n" for event in events)
        path = folder / ("cursor-agent" if host == "cursor" else host)
        path.write_text(
            f'#!/bin/sh\necho "$@" > {tmp_path}/flags; cat > {tmp_path}/prompt\n{printed}{script}\nexit {exit}\n'
        )
        path.chmod(0o755)

    return install


@some_cases("host", SUCCESS)
def test_tokens_are_recorded_and_limit_the_run(empty, stand_in, host):
    project = prepare(empty)
    stand_in(host, BUILD, SUCCESS[host])
    output = project.run("run", "--json", "--with", host, "--max-tokens", 1500, "--", "--force")
    result = json.loads(output.out)
    assert (output.code, result["stopped"], result["completed"], result["tokens"]) == (0, "limit", [ONE, TWO], 2000)
    shown = project.json("show", ONE)
    assert (shown["tokens"], shown["cost"]) == (1000, 0.4 if host == "claude" else 0) and "--force" in project.read(
        "../flags"
    )


def test_claude_is_given_what_is_left_of_the_budget_and_the_guard(empty, stand_in):
    project = prepare(empty)
    stand_in("claude", BUILD, SUCCESS["claude"])
    assert project.json("run", "--with", "claude", "--max-cost", 0.7)["completed"] == [ONE, TWO]
    assert "--max-budget-usd 0.3000" in project.read("../flags") and "planner hook claude" in project.read("../flags")
    assert "cost" in project.error("run", "--with", "codex", "--max-cost", 1, code=2)["message"]


@some_cases(
    ("host", "script", "event", "exit", "cause"),
    [
        (
            "claude",
            "sleep 300",
            {"type": "system", "subtype": "api_retry", "error": "authentication_failed"},
            1,
            "auth",
        ),
        ("codex", "", {"type": "turn.failed", "error": {"message": "You hit your usage limit"}}, 1, "usage limit"),
        ("gemini", f"echo {shlex.quote(GEMINI_ERROR)} >&2", None, 173, "Resource exhausted"),
    ],
)
def test_a_limit_or_a_failed_login_costs_no_attempt(empty, stand_in, host, script, event, exit, cause):
    project = prepare(empty)
    stand_in(host, f"{BUILD}\n{script}", filter(None, [event]), exit)
    result = project.json("run", "--with", host, "--attempts", 1, code=1)
    assert (result["stopped"], result["failed"], result["completed"]) == ("host", [], []) and cause in result["reason"]
    assert project.json("show", ONE)["attempts"] == 0 and is_at_rest(project)


def test_a_denied_tool_is_shown_when_nothing_was_done(empty, stand_in):
    project = prepare(empty, 1)
    stand_in("claude", "", [{"type": "result", "is_error": False, "permission_denials": [{"tool_name": "Write"}]}])
    assert "denied: Write" in project.run("run", "--with", "claude", "--attempts", 1).out


@pytest.mark.parametrize("host", SUCCESS)
def test_no_risky_flag_is_passed_unasked(empty, stand_in, host):
    result = prepare(empty).json("run", "--with", host, "--dry-run")
    assert not any(word in result["command"] for word in ("trust", "danger", "yolo", "force", "bypass"))
    assert any("guard is off" in warning for warning in result["warnings"]) == (host != "claude")
    assert empty.error("run", "--with", host)["code"] == ("host-needs-flag" if host == "cursor" else "host-missing")


def test_on_windows_the_users_flags_are_quoted_for_cmd(empty, monkeypatch):
    project = prepare(empty)
    monkeypatch.setattr("planner.core.shell_quotes.SHELL_IS_CMD", True)
    assert 'echo "a & b"' in project.run("run", "--command", "echo", "--dry-run", "--", "a & b").out
    assert "line break" in project.run("run", "--command", "echo", "--", "a\nb").err


def test_on_windows_a_batch_file_is_started_through_the_shell(empty, stand_in, monkeypatch):
    """sh stands in for cmd.exe here. It drops a doubled quote, which shows that a shell read the line."""
    project = prepare(empty, 1)
    stand_in("gemini.cmd", BUILD, SUCCESS["gemini"])
    monkeypatch.setattr("planner.hosts.gemini.HOST.programs", ("gemini.cmd",))
    monkeypatch.setattr("planner.core.shell_quotes.SHELL_IS_CMD", True)
    assert project.run("run", "--with", "gemini", "--", 'a "&" b').code == 0
    assert project.read("../flags").endswith(" a & b\n")
    assert "line break" in project.run("run", "--with", "gemini", "--", "a\nb").err


def test_breakdown_sends_errors_back_and_imports_the_answer(shed, stand_in, tmp_path):
    wrong, right = (
        json.dumps({"type": "result", "result": json.dumps(flat_backlog(2, S1=[name]))}) for name in ("P9", TWO)
    )
    answers = [shlex.quote(answer) for answer in (right, wrong)]
    stand_in("claude", "if grep -q P9 ../prompt; then printf '%s\\n' {}; else printf '%s\\n' {}; fi".format(*answers))
    assert shed.json("breakdown", "--with", "claude")["imported"]["subtasks"] == 2
    assert "--disallowedTools Bash,Write" in shed.read("../flags") and list(shed.statuses()) == [ONE, TWO]


@pytest.mark.parametrize(
    ("host", "widening"),
    [
        ("claude", ["--allowedTools", "Bash", "Write", "--permission-mode=bypassPermissions"]),
        ("codex", ["-sdanger-full-access", "--add-dir", "/", "--yolo"]),
        ("gemini", ["-y", "--allowed-tools", "write_file"]),
        ("cursor", ["--force"]),
    ],
)
def test_the_settings_builder_only_reads_in_a_breakdown(shed, stand_in, host, widening):
    stand_in(host, "")
    shed.run("breakdown", "--with", host, "--", "--model", "big", "--typed")
    reading = shed.read("../flags")
    (shed.root.parent / "flags").unlink()
    shed.write(
        "planner.toml", f'[agents.builder]\nwith = "{host}"\nflags = {json.dumps([*widening, "--model", "big"])}'
    )
    shed.run("breakdown", "--", "--typed")
    assert shed.read("../flags") == reading and "--model big --typed" in reading


@some_cases("is_structured", [True, False])
def test_claudes_review_is_its_structured_output_or_else_its_result(empty, stand_in, is_structured):
    empty.write("PRD.md", "# Shed\n\n## Features\n\n- **FR-001**: Lend a tool.\n")
    empty.write("planner.toml", 'checks = ["true"]\n[agents.reviewer]\nwith = "claude"')
    empty.json("start")
    empty.commit()
    answer = {"verdicts": [{"requirement": "FR-001", "met": True, "evidence": [f"{ONE}.txt:1"], "reason": "It does"}]}
    said = {"result": "Done.", "structured_output": answer} if is_structured else {"result": json.dumps(answer)}
    stand_in("claude", "", [{"type": "result", **said}])
    assert empty.json("run", "--command", BUILD, "--scope", ONE)["completed"] == [ONE]
    assert "review" in empty.json("show", ONE)["proof"]["evidence"] and "--json-schema {" in empty.read("../flags")


def test_breakdown_gives_up_after_three_returns(empty):
    empty.write("PRD.md", PRD)
    empty.json("start")
    assert "4 tries" in empty.error("breakdown", "--command", "echo x >> ../calls; echo Sorry.")["message"]
    assert empty.read("../calls") == "x\n" * 4


def test_a_refusal_ends_a_breakdown_with_the_hosts_own_words(shed, stand_in, tmp_path):
    refusal = {"type": "turn.failed", "error": {"message": "This request was flagged."}}
    partial = {"type": "item.completed", "item": {"type": "agent_message", "text": "Let me see."}}
    stand_in("codex", f"echo turn >> {tmp_path}/turns", [partial, refusal], exit=1)
    assert "flagged" in shed.error("breakdown", "--with", "codex")["message"]
    assert (tmp_path / "turns").read_text() == "turn\n"

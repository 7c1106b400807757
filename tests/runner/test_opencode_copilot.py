"""The events here are those of the real hosts, without the keys that planner does not read."""

import json

import pytest

from planner.errors import PlannerError
from planner.hosts import host_named, steers_agents
from planner.hosts.base import Options
from planner.hosts.replies import Output
from planner.store.project import find_project

OPENCODE, COPILOT = host_named("opencode"), host_named("copilot")
REVIEWER = Options(reads_only=True, schema={})
ENDED = {"type": "result", "sessionId": "00662e2c-e3de"}


def read(folder, host, events, exit=0, flags=()):
    stdout, stderr = folder / "out", folder / "err"
    stdout.write_text("".join(f"{json.dumps(event)}\n" for event in events))
    stderr.write_text("It broke")
    return host.read(Output(exit, bool(exit), stdout, stderr), Options(flags, logs=folder))


def outcome(reply):
    if reply.trouble:
        return {True: "wait", False: "stop"}[reply.trouble.is_temporary]
    return reply.cut_short and "fail"


def test_opencodes_turn(tmp_path):
    state = {"input": {"filePath": "/etc/x"}, "error": "The user rejected permission to use this specific tool call."}
    step = {"type": "step_finish", "sessionID": "ses_1", "part": {"tokens": {"total": 110}, "cost": 0.25}}
    call = {"type": "tool_use", "part": {"tool": "read", "state": state}}
    events = [call, step, {"type": "text", "part": {"text": "Hit a rate limit?"}}, step]
    reply = read(tmp_path, OPENCODE, events)
    assert (reply.answer, reply.tokens, reply.cost) == ("Hit a rate limit?", 220, 0.5)
    assert (reply.denied, reply.session, outcome(reply)) == (("read",), "ses_1", None)
    assert [line for event in events for line in OPENCODE.activity(event)] == ["read: /etc/x", "Hit a rate limit?"]


def test_copilots_turn(tmp_path):
    usage = {"usage": {"inputTokens": 700, "outputTokens": 70, "cacheReadTokens": 500}}
    (tmp_path / "usage.json").write_text(json.dumps({"modelMetrics": {"a": usage, "b": usage}}))
    call = {"toolCallId": "1", "toolName": "bash", "arguments": {"command": "ls /"}}
    events = [
        {"type": "tool.execution_start", "data": call},
        {"type": "tool.execution_complete", "data": {"toolCallId": "1", "error": {"code": "denied"}}},
        {"type": "assistant.message", "data": {"content": "Done."}},
        ENDED,
    ]
    reply = read(tmp_path, COPILOT, events)
    assert (reply.answer, reply.tokens, reply.denied, reply.session) == ("Done.", 1540, ("bash",), ENDED["sessionId"])
    assert [line for event in events for line in COPILOT.activity(event)] == ["bash: ls /", "Done."]
    assert read(tmp_path, COPILOT, events, flags=("--trust-folder",)).session is None  # it refuses that with --resume


@pytest.mark.parametrize(
    "name, status, expected",
    [
        ("APIError", 429, "wait"),
        ("APIError", 503, "wait"),
        ("APIError", 401, "stop"),
        ("APIError", 400, "fail"),
        ("UnknownError", None, "stop"),
        ("ContentFilterError", None, "fail"),
    ],
)
def test_opencodes_errors(tmp_path, name, status, expected):
    error = {"type": "error", "error": {"name": name, "data": {"message": "No", "statusCode": status}}}
    assert outcome(read(tmp_path, OPENCODE, [error], exit=1)) == expected


@pytest.mark.parametrize(
    "kind, status, expected", [("rate_limit", 429, "wait"), ("authentication", 401, "stop"), ("query", 400, "fail")]
)
def test_copilots_errors(tmp_path, kind, status, expected):
    error = {"type": "session.error", "data": {"errorType": kind, "message": "No", "statusCode": status}}
    assert outcome(read(tmp_path, COPILOT, [error, ENDED], exit=1)) == expected


def test_copilot_offline_is_waited_for(tmp_path):
    data = {"errorType": "query", "message": "Could not connect to local model provider at http://127.0.0.1:8098/v1."}
    assert outcome(read(tmp_path, COPILOT, [{"type": "session.error", "data": data}, ENDED], exit=1)) == "wait"


@pytest.mark.parametrize("host", [OPENCODE, COPILOT])
def test_odd_events_are_passed_over_and_silence_is_trouble(tmp_path, host):
    kinds = ("text", "tool_use", "step_finish", "assistant.message", "tool.execution_start", "result")
    events = [{"type": kind, "part": odd, "data": odd} for kind in kinds for odd in (3, {"text": [], "content": []})]
    assert read(tmp_path, host, events).answer == "" and not any(line for e in events for line in host.activity(e))
    assert outcome(read(tmp_path, host, [], exit=1)) == "stop"


@pytest.mark.parametrize("host", [OPENCODE, COPILOT])
@pytest.mark.parametrize("options", [Options(), Options(reads_only=True), REVIEWER])
def test_no_flag_trusts_or_bypasses(shed, host, options):
    words = host.command(find_project(shed.root), options)
    assert [word for word in words if word.startswith(("--auto", "--allow-all", "--trust", "--yolo"))] == []


def test_a_reviewer_keeps_only_flags_that_do_not_widen():
    assert OPENCODE.reading_flags(["--auto", "--agent", "build", "-m", "a/b"]) == ("-m", "a/b")
    assert COPILOT.reading_flags(["--yolo", "--allow-tool", "write", "shell", "--model=m"]) == ("--model=m",)


def test_opencode_keeps_the_settings_that_the_user_gave_in_a_variable(monkeypatch):
    monkeypatch.setenv("OPENCODE_CONFIG_CONTENT", '{"model": "a/b", "agent": {"mine": {}}}')
    settings = json.loads(OPENCODE.environment(REVIEWER)["OPENCODE_CONFIG_CONTENT"])
    assert (settings["model"], list(settings["agent"])) == ("a/b", ["mine", "planner-reader"])
    monkeypatch.setenv("OPENCODE_CONFIG_CONTENT", "{ // mine\n}")
    with pytest.raises(PlannerError, match="not plain JSON"):
        OPENCODE.environment(Options())


def test_only_what_a_host_reads_steers_a_reviewer():
    read_by_one = [".github/copilot-instructions.md", ".github/hooks/a.json", "opencode.jsonc", ".opencode/agents/a.md"]
    assert all(map(steers_agents, read_by_one))
    assert not any(map(steers_agents, [".github/workflows/ci.yml", ".github/CODEOWNERS", "src/hooks/a.js"]))

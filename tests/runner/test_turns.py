"""Reading, resuming and watching one turn. The events have the shapes that the real hosts print, but for Cursor's."""

import json
import sys
import time
from datetime import datetime

import pytest
from hypothesis import HealthCheck, given, settings, strategies as st

from planner.hosts import host_named
from planner.hosts.base import Options
from planner.hosts.custom_command import CustomCommand
from planner.hosts.replies import Output, Reply
from planner.runner.launcher import Launcher
from planner.runner.processes import TIMED_OUT, Processes
from planner.runner.watcher import Watcher
from planner.store.project import find_project
from tests.runner.scripted import posix_only

HOSTS = ["claude", "codex", "gemini", "cursor"]
PASSES, LASTS, FAILS = "temporary trouble", "lasting trouble", "a failed attempt"
BEGINS = {
    "claude": {"type": "system", "subtype": "init", "session_id": "s-1"},
    "codex": {"type": "thread.started", "thread_id": "s-1"},
    "gemini": {"type": "init", "timestamp": "2026-12-27T13:39:32.218Z", "session_id": "s-1"},
    "cursor": {"type": "system", "subtype": "init", "session_id": "s-1"},
}
CLAUDE_RETRY = {"type": "system", "subtype": "api_retry", "error_status": 503, "error": "server_error"}
CODEX_RETRY = {"type": "error", "message": "Reconnecting... 1/5 (We're currently experiencing high demand.)"}
CODEX_OFFLINE = {"type": "error", "message": "Reconnecting... waiting for network (Connection failed)"}
GEMINI_RETRY = (
    "Attempt 2 failed with status 503. Retrying with backoff... _ApiError: {}\n    at x {\n  status: 503\n}\n"
)
GEMINI_CANCELLED = {"type": "result", "status": "error", "error": {"message": "Operation cancelled."}}


def says(host, text):
    if host == "codex":
        return {"type": "item.completed", "item": {"type": "agent_message", "text": text}}
    if host == "gemini":
        return {"type": "message", "role": "assistant", "content": text, "delta": True}
    usage = {"input_tokens": 100, "output_tokens": 10}
    return {"type": "assistant", "message": {"id": "m1", "content": [{"type": "text", "text": text}], "usage": usage}}


def claude_fails(text, status=None, **more):
    result = {"type": "result", "subtype": "success", "is_error": True, "terminal_reason": "api_error"}
    return result | {"result": text, "api_error_status": status, **more}


def codex_fails(text):
    return {"type": "turn.failed", "error": {"message": text}}


def gemini_fails(text):
    return {"type": "result", "status": "error", "error": {"type": "Error", "message": f"[API Error: {text}]"}}


def lines(events):
    return "".join(json.dumps(event) + "\n" for event in events)


def kind_of(reply):
    if reply.trouble:
        assert not reply.cut_short
        return PASSES if reply.trouble.is_temporary else LASTS
    return FAILS if reply.cut_short else None


@pytest.fixture(autouse=True)
def codex_home(tmp_path, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", str(tmp_path))


@pytest.fixture
def read(tmp_path):
    def read(host, events, exit=1, stderr="", begins=True):
        out, err = tmp_path / "out", tmp_path / "err"
        out.write_text(lines([BEGINS[host]] * begins + events))
        err.write_text(stderr)
        return host_named(host).read(Output(exit, exit > 0 and exit != TIMED_OUT, out, err), Options())

    return read


@pytest.mark.parametrize(
    ("host", "event", "exit", "kind"),
    [
        ("claude", claude_fails("API Error: 529 Overloaded", 529), 1, PASSES),
        ("claude", claude_fails("You've hit your limit", 429), 1, PASSES),
        ("claude", claude_fails("API Error", api_error="connection_failed"), 1, PASSES),
        ("claude", claude_fails("API Error: 503", 503, safety_stops=1), 1, PASSES),
        ("claude", claude_fails("Not logged in · Please run /login"), 1, LASTS),
        ("claude", claude_fails("Credit balance is too low", 400), 1, LASTS),
        ("claude", claude_fails("It can't respond", stop_reason="refusal", safety_stops=2), 1, FAILS),
        ("claude", claude_fails("Output blocked by content filtering policy", 400, safety_stops=1), 1, FAILS),
        ("claude", claude_fails("Prompt is too long", 400), 1, FAILS),
        ("claude", claude_fails("The response exceeded the 500 output token maximum"), 1, FAILS),
        ("claude", {"is_error": True, "subtype": "error_max_turns", "result": "I added a rate limit"}, 1, FAILS),
        ("codex", codex_fails("Selected model is at capacity. Please try a different model."), 1, PASSES),
        ("codex", codex_fails("We're currently experiencing high demand"), 1, PASSES),
        ("codex", codex_fails("exceeded retry limit, last status: 429 Too Many Requests"), 1, PASSES),
        ("codex", codex_fails("You've hit your usage limit. Purchase more credits or try again later."), 1, PASSES),
        ("codex", codex_fails("stream disconnected before completion: error sending request"), 1, PASSES),
        ("codex", codex_fails("unexpected status 401 Unauthorized"), 1, LASTS),
        ("codex", codex_fails("Quota exceeded. Check your plan and billing details."), 1, LASTS),
        ("codex", codex_fails("Invalid prompt: your prompt was flagged."), 1, FAILS),
        ("codex", codex_fails("stream disconnected before completion: reason: content_filter"), 1, FAILS),
        ("codex", codex_fails("Codex ran out of room in the model's context window."), 1, FAILS),
        ("codex", codex_fails("unexpected status 400 Bad Request: no such connection"), 1, FAILS),
        ("gemini", gemini_fails("Something went wrong"), 247, PASSES),
        ("gemini", gemini_fails("exception TypeError: fetch failed sending request"), 1, PASSES),
        ("gemini", gemini_fails("You exceeded your current quota, check your plan and billing details"), 173, PASSES),
        ("gemini", gemini_fails("API key not valid. Please pass a valid API key."), 144, LASTS),
        ("gemini", gemini_fails("The input token count (1200429) exceeds the maximum"), 144, FAILS),
        ("gemini", {"type": "result", "status": "error"}, 0, FAILS),
        ("gemini", {"response": "", "error": {"type": "INVALID_STREAM", "message": "Blocked"}}, 0, FAILS),
    ],
)
def test_trouble_is_told_from_failure(read, host, event, exit, kind):
    reply = read(host, [event], exit)
    assert (kind_of(reply), reply.session) == (kind, "s-1")


@pytest.mark.parametrize(
    ("host", "events", "stderr", "exit", "cause"),
    [
        ("claude", [{"is_error": True, "terminal_reason": "api_error", "api_error_status": 429}], "", 1, "429"),
        ("claude", [{"is_error": True, "terminal_reason": "api_error", "result": "Not logged in"}], "", 1, "logged in"),
        ("codex", [codex_fails("unexpected status 401")], "", 1, "401"),
        ("codex", [], "unexpected argument", 2, "unexpected argument"),
        ("gemini", [], "", 55, "GEMINI_CLI_TRUST_WORKSPACE"),
    ],
)
def test_trouble_names_its_cause(read, host, events, stderr, exit, cause):
    assert cause in read(host, events, exit, stderr, begins=False).trouble.reason


@pytest.mark.parametrize(
    ("said", "kinds"),
    [
        ("Error: rate limit reached", [PASSES, PASSES]),
        ("Could not connect to the provider", [PASSES, PASSES]),
        ("Error: Authentication required", [LASTS, LASTS]),
        ("Error: blocked by a content filter", [FAILS, FAILS]),
        ("error: unknown option", [LASTS, FAILS]),
    ],
)
def test_cursors_error_is_on_stderr(read, said, kinds):
    assert [kind_of(read("cursor", [], stderr=said, begins=begins)) for begins in (False, True)] == kinds


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("exit", [0, 1, TIMED_OUT])
def test_the_agents_words_are_never_trouble(read, host, exit):
    words = "Reconnecting... waiting for network: status 429, usage limit, not logged in"
    assert read(host, [says(host, words)], exit).trouble is None


@pytest.mark.parametrize(("host", "retry"), [("claude", CLAUDE_RETRY), ("codex", CODEX_RETRY)])
def test_running_out_of_time_is_an_outage_only_during_retries(read, host, retry):
    assert kind_of(read(host, [says(host, "Half done"), retry], TIMED_OUT)) == PASSES
    assert kind_of(read(host, [retry, says(host, "Going on")], TIMED_OUT)) is None


def test_geminis_retries_are_on_stderr(read):
    earlier, later = ({"type": "tool_use", "timestamp": f"{year}-01-01T00:00:00.000Z"} for year in (2001, 2999))
    assert kind_of(read("gemini", [earlier, GEMINI_CANCELLED], TIMED_OUT, GEMINI_RETRY)) == PASSES
    assert not read("gemini", [later, GEMINI_CANCELLED], TIMED_OUT, GEMINI_RETRY).trouble
    assert not read("gemini", [earlier, GEMINI_CANCELLED], TIMED_OUT, f"{GEMINI_RETRY}Error executing tool").trouble


def test_codex_is_ended_once_it_stays_offline(tmp_path):
    def is_stuck(*events):
        (tmp_path / "out").write_text(lines(events))
        return host_named("codex").is_stuck(tmp_path / "out")

    offline = [CODEX_OFFLINE] * 3
    assert is_stuck(*offline) and not is_stuck(CODEX_OFFLINE) and not is_stuck(*offline, says("codex", "Back"))


def test_claude_says_when_its_limit_resets(read):
    def resets_at(status, *between):
        limit = {"type": "rate_limit_event", "rate_limit_info": {"status": status, "resetsAt": 1800000000}}
        return read("claude", [limit, *between, claude_fails("Limit", 429)]).trouble.resets_at

    assert resets_at("rejected") == 1800000000
    assert resets_at("allowed") is resets_at("rejected", says("claude", "Paid for as extra usage")) is None


@pytest.mark.parametrize(
    ("now", "said", "reset"),
    [
        ("2026-12-27 13:00", "5:33 PM", "2026-12-27 17:33"),
        ("2026-12-27 23:50", "12:10 AM", "2026-12-28 00:10"),
        ("2026-12-27 17:33:40", "5:33 PM", "2026-12-27 17:33"),
        ("2026-12-28 00:00:01", "11:59 PM", "2026-12-27 23:59"),
        ("2026-12-27 13:00", "Jan 2nd, 2027 9:40 AM", "2027-01-02 09:40"),
        ("2026-12-27 13:00", "Feb 31st, 2027 9:40 AM", None),
    ],
)
def test_codex_says_when_its_limit_resets_in_local_time(read, monkeypatch, now, said, reset):
    monkeypatch.setattr(time, "time", datetime.fromisoformat(now).timestamp)
    trouble = read("codex", [codex_fails(f"You've hit your usage limit. Try again at {said}.")]).trouble
    assert trouble.is_temporary and trouble.resets_at == (reset and datetime.fromisoformat(reset).timestamp())


@pytest.mark.parametrize(
    ("said", "seconds"),
    [("Please retry in 34.5s.", 34.5), ("Suggested retry after 60s.", 60), ("It will reset after 2h3m4s.", 7384)],
)
def test_gemini_says_how_long_to_wait(read, monkeypatch, said, seconds):
    monkeypatch.setattr(time, "time", lambda: 1000)
    assert read("gemini", [gemini_fails(said)], 173).trouble.resets_at == 1000 + seconds


def test_a_turn_that_ends_in_trouble_says_what_it_spent(read, tmp_path):
    record = tmp_path / "sessions/2026/12/27/rollout-2026-12-27T13-37-51-s-1.jsonl"
    record.parent.mkdir(parents=True)
    counts = [{"total_token_usage": {"input_tokens": count, "output_tokens": 10}} for count in (50, 100)]
    record.write_text(lines({"payload": {"type": "token_count", "info": info}} for info in [*counts, None]))
    assert read("codex", [codex_fails("at capacity")]).tokens == 110
    assert read("gemini", [gemini_fails("Busy") | {"stats": {"total_tokens": 110}}], 247).tokens == 110
    assert read("claude", [says("claude", "One"), says("claude", "message"), CLAUDE_RETRY], TIMED_OUT).tokens == 110


def test_claudes_tokens_include_its_subagents(read):
    models = {"big": {"inputTokens": 100, "cacheReadInputTokens": 20}, "small": {"outputTokens": 3}}
    assert read("claude", [{"type": "result", "usage": {"input_tokens": 100}, "modelUsage": models}], 0).tokens == 123


def test_geminis_answer_is_its_words_after_the_last_tool(read):
    events = [says("gemini", "Looking"), {"type": "tool_use"}, says("gemini", "All "), says("gemini", "done")]
    assert read("gemini", [*events, {"type": "result", "status": "success"}], 0).answer == "All done"


def test_denied_tools_are_named_on_a_turn_that_succeeds(read):
    error = {"message": "MCP tool call cancelled: interactive approval is unavailable in exec mode"}
    call = {"type": "mcp_tool_call", "server": "planner", "tool": "mark", "error": error, "status": "failed"}
    assert read("codex", [{"type": "item.completed", "item": call}], 0).denied == ("planner.mark",)
    assert read("codex", [], 0, "ERROR error=Command blocked by PreToolUse hook: planner").denied == ("a command",)
    errors = {
        "run_shell_command": "tool_not_registered",
        "replace": "policy_violation",
        "made_up": "tool_not_registered",
    }
    events = [{"type": "tool_use", "tool_name": name, "tool_id": name} for name in errors]
    events += [{"type": "tool_result", "tool_id": name, "error": {"type": kind}} for name, kind in errors.items()]
    assert read("gemini", events, 0).denied == ("run_shell_command", "replace")
    rejected = {"type": "tool_call", "tool_call": {"shellToolCall": {"result": {"rejected": {}}}}}
    assert read("cursor", [rejected], 0).denied == ("shell",)


@pytest.mark.parametrize(
    ("options", "is_said"),
    [
        (Options(), True),
        (Options(("-c", "sandbox_workspace_write.network_access=false")), True),
        (Options(("-c", "sandbox_workspace_write.network_access=true")), False),
        (Options(("-s", "danger-full-access")), False),
        (Options(("--yolo",)), False),
        (Options(reads_only=True), False),
    ],
)
def test_codex_is_said_to_have_no_network(options, is_said):
    assert any("network_access=true" in said for said in host_named("codex").cautions(options)) == is_said


# Resuming


@pytest.fixture
def ask(empty, tmp_path, monkeypatch):
    """Runs a stand-in that prints each (events, exit) in turn. Returns the reply, and the flags of each start."""
    folder = tmp_path / "bin"
    folder.mkdir()
    monkeypatch.setenv("PATH", str(folder))

    def ask(host, *starts, schema=None, first_line=f"#!{sys.executable}", **more):
        calls = tmp_path / "calls"
        calls.write_text("")
        program = folder / host_named(host).programs[0]
        program.write_text(
            f"{first_line}\nimport sys\nfile = open({str(calls)!r}, 'r+')\n"
            f"text, exit = {[(lines(events), exit) for events, exit in starts]!r}[len(file.readlines())]\n"
            "print(*sys.argv[1:], file=file, flush=True)\nprint(text, end='')\nsys.exit(exit)\n"
        )
        program.chmod(0o755)
        launcher, project = Launcher(host, None, (), schema=schema), find_project(empty.root)
        _, reply = launcher.ask(project, "Go", Processes(), tmp_path / "logs", seconds=60, environment={}, **more)
        return reply, calls.read_text().splitlines()

    return ask


def spends(host, tokens):
    if host == "codex":
        end = {"type": "turn.completed", "usage": {"input_tokens": tokens}}
    elif host == "claude":
        end = {"type": "result", "modelUsage": {"m": {"inputTokens": tokens}}, "total_cost_usd": tokens / 100}
    else:
        end = {"type": "result", "stats": {"total_tokens": tokens}, "usage": {"inputTokens": tokens}}
    return [BEGINS[host], end], 0


@posix_only
@pytest.mark.parametrize("host", HOSTS)
def test_each_resumed_turn_counts_only_what_it_spent(ask, host):
    reply, spent = None, []
    for tokens in (100, 300, 700) if host in ("claude", "codex") else (100, 200, 400):
        reply, [flags] = ask(host, spends(host, tokens), resume=reply)
        assert ("resume s-1" in flags) == bool(spent)
        spent.append((reply.tokens, reply.cost))
    assert spent == [(tokens, tokens / 100 if host == "claude" else None) for tokens in (100, 200, 400)]


@posix_only
def test_a_resumed_claude_that_is_ended_counts_only_what_it_spent(ask):
    reply, _ = ask("claude", spends("claude", 100))
    reply, _ = ask("claude", ([BEGINS["claude"], says("claude", "More"), CLAUDE_RETRY], 143), resume=reply)
    assert (reply.tokens, ask("claude", spends("claude", 250), resume=reply)[0].tokens) == (110, 40)


@posix_only
@pytest.mark.parametrize("host", HOSTS)
def test_an_unknown_session_is_begun_again_in_the_same_call(ask, host):
    unknown = {"type": "result", "subtype": "error_during_execution", "is_error": True, "session_id": "gone"}
    earlier = Reply(session="gone", session_tokens=50)
    reply, flags = ask(host, ([unknown] * (host == "claude"), 42), spends(host, 100), resume=earlier)
    assert (["resume" in line for line in flags], reply.tokens, kind_of(reply)) == ([True, False], 100, None)


@posix_only
def test_a_reviewer_is_never_resumed(ask):
    assert "resume" not in ask("claude", spends("claude", 1), schema={}, resume=Reply(session="s-1"))[1][0]


@posix_only
def test_a_program_that_cannot_start_is_lasting_trouble(ask):
    assert kind_of(ask("codex", first_line="#!/no/such/node")[0]) == LASTS


def test_a_session_that_looks_like_a_flag_is_not_kept(read):
    assert read("codex", [{"type": "thread.started", "thread_id": "--yolo"}]).session is None


# Watching

CALLS = {
    "claude": {
        "type": "assistant",
        "message": {"content": [{"type": "tool_use", "name": "Bash", "input": {"command": "pytest -q"}}]},
    },
    "codex": {"type": "item.started", "item": {"type": "command_execution", "command": "/bin/bash -c 'pytest -q'"}},
    "gemini": {"type": "tool_use", "tool_name": "Bash", "parameters": {"command": "pytest -q"}},
    "cursor": {"subtype": "started", "tool_call": {"BashToolCall": {"args": {"command": "pytest -q"}}, "id": "1"}},
}


@posix_only
@pytest.mark.parametrize("host", HOSTS)
def test_a_hosts_calls_and_words_are_watched(ask, host):
    seen, pieces = [], ["All ", "done"] if host == "gemini" else ["All done"]
    ask(host, ([BEGINS[host], CALLS[host], *(says(host, piece) for piece in pieces)], 0), watch=seen.append)
    assert seen == ["Bash: pytest -q", "All done"]


@posix_only
def test_a_command_is_watched_while_it_runs(empty, tmp_path):
    seen = []

    def watch(text):
        seen.append(text)
        (tmp_path / "heard").touch()

    launcher = Launcher(None, f"echo one >&2; until [ -e {tmp_path}/heard ]; do sleep 0.05; done; printf two", ())
    launcher.ask(find_project(empty.root), "", Processes(), tmp_path / "logs", seconds=60, environment={}, watch=watch)
    assert seen == ["one", "two"]


@pytest.fixture
def written(tmp_path):
    seen = []
    watcher = Watcher(CustomCommand(""), tmp_path / "out", tmp_path / "err", seen.append)

    def written(data, is_last=False):
        with open(tmp_path / "out", "ab") as file:
            file.write(data)
        seen.clear()
        watcher.look(is_last=is_last)
        return seen

    return written


def test_only_whole_lines_are_passed_on(written):
    assert written(b"10%\r20%\r\n\nbad \xff\ncaf\xc3") == ["10%", "20%", "bad \ufffd"]
    assert written(b"") == []
    assert written(b"\xa9\nend") == ["café"]
    assert written(b"", is_last=True) == ["end"]


def test_a_flood_is_left_in_the_log(written):
    assert written(b"x" * 3_000_000) == written(b"x" * 3_000_000) == written(b"x" * 9_000_000) == []
    assert written(b"x\nnext\n") == ["… (more is in the log)", "next"]
    seen = written(b"y\n" * 100_000 + b"last\n")
    assert (len(seen), seen[0], seen[-1]) == (10_001, "… (more is in the log)", "last")


def with_a_part_replaced(value):
    """Real events, each with one part swapped for any other JSON."""
    odd = st.sampled_from([None, True, -1, 1e400, float("nan"), 10**30, "", "\ud800", [], [None], [{}], {}, {"a": []}])
    if isinstance(value, dict) and value:
        return odd | st.sampled_from(list(value)).flatmap(
            lambda key: with_a_part_replaced(value[key]).map(lambda part: value | {key: part})
        )
    if isinstance(value, list) and value:
        return odd | with_a_part_replaced(value[0]).map(lambda part: [part])
    return odd


EVENTS = [
    *BEGINS.values(),
    *CALLS.values(),
    *(says(host, "Words") for host in HOSTS),
    *(spends(host, 5)[0][1] for host in HOSTS),
    claude_fails("Limit", 429, permission_denials=[{"tool_name": "Bash"}]),
    codex_fails("at capacity"),
    gemini_fails("Busy"),
    CLAUDE_RETRY,
    CODEX_RETRY,
    {"type": "rate_limit_event", "rate_limit_info": {"status": "rejected", "resetsAt": 1}},
]


@settings(deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(st.one_of(*map(with_a_part_replaced, EVENTS)), max_size=8), st.sampled_from([0, 1, TIMED_OUT, 247]))
def test_odd_events_never_raise(read, tmp_path, events, exit):
    for host in HOSTS:
        reply, seen = read(host, events, exit, GEMINI_RETRY), []
        Watcher(host_named(host), tmp_path / "out", tmp_path / "err", seen.append).look(is_last=True)
        assert isinstance(reply.answer, str) and all(text.encode() for text in seen)
        assert not host_named(host).is_stuck(tmp_path / "out")

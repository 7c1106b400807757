"""Claude Code."""

import json
import os
import re
import sys
from pathlib import Path

from planner.core.fields import Json
from planner.hosts.base import Host, Options, Tool
from planner.hosts.replies import (
    Output,
    Reply,
    Trouble,
    activity_in,
    amount,
    events_in,
    session_in,
    silent_reply,
    tables_in,
    text_in,
    total,
    trouble_in_retries,
    with_error,
)
from planner.hosts.settings import hooks_switched_off, table_in
from planner.store.disk import tail_of
from planner.store.project import Project

_TOKENS = ("input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
_MODEL_TOKENS = ("inputTokens", "outputTokens", "cacheReadInputTokens", "cacheCreationInputTokens")
_TOOLS = {
    "Bash": Tool.SHELL,
    "PowerShell": Tool.POWERSHELL,
    "Write": Tool.WRITE,
    "Edit": Tool.WRITE,
    "MultiEdit": Tool.WRITE,
    "NotebookEdit": Tool.WRITE,
}


class Claude(Host):
    name = "claude"
    measures = ("tokens", "cost")
    reports_whole_session = True
    programs = ("claude",)
    building = "--permission-mode acceptEdits --allowedTools Bash,mcp__planner"
    reading = "--allowedTools Read,Grep,Glob --disallowedTools Bash,Write,Edit,NotebookEdit,mcp__planner"
    permission_flags = ("--permission-mode", "--dangerously-skip-permissions", "--allowedTools", "--allowed-tools")
    widening_flags = (
        "--allow-dangerously-skip-permissions",
        "--permission-prompt-tool",
        "--tools",
        "--settings",
        "--setting-sources",
        "--mcp-config",
    )

    tools = _TOOLS
    hook_file = ".claude/settings.json"
    server_file = ".mcp.json"
    instruction_file = "CLAUDE.md"
    skills_folder = ".claude/skills"
    when_off = "Claude Code loads no hook if it is started in a subfolder, or if you do not trust this folder."
    needs_root = True

    def command(self, project: Project, options: Options) -> list[str]:
        words = [self.program(), "-p", "--output-format", "stream-json", "--verbose", *self.permissions(options)]
        if self.brings_guard(project, options):
            words += ["--settings", json.dumps(self._guard_settings())]
        if options.budget is not None:
            words += ["--max-budget-usd", f"{max(options.budget, 0.0001):.4f}"]
        if options.session:
            words += ["--resume", options.session]
        return [*words, *options.flags]

    def reviewing(self, options: Options) -> list[str]:
        tools = ["--permission-mode", "dontAsk", "--tools", "Read,Grep,Glob,Bash"]
        no_allow_rules = ["--setting-sources", ""]
        return [*tools, *no_allow_rules, "--json-schema", json.dumps(options.schema)]

    def brings_guard(self, project: Project, options: Options) -> bool:
        if options.reads_only or options.has_flag("--settings"):
            return False
        return not self.is_installed(project.code)

    def _guard_settings(self) -> Json:
        import shlex

        python = shlex.quote(Path(sys.executable).as_posix())  # Claude Code runs a hook in sh, on Windows too
        hooks = self.hook_settings(f"{python} -P -m planner hook {self.name}")["hooks"]
        return {"hooks": {self.guard_event: hooks[self.guard_event]}}

    def is_stuck(self, stdout: Path) -> bool:
        """Whether its login has failed, which it would try again for three minutes."""
        last = tail_of(stdout, 600).rpartition("\n")[2]
        return bool(re.match(r'{"type": ?"system", ?"subtype": ?"api_retry".*"authentication_failed"', last))

    def activity(self, event: Json) -> list[str]:
        if event.get("type") == "assistant":
            return activity_in(table_in(event, "message"))
        if event.get("subtype") == "api_retry":
            return [f"Trying again: {_error_of_retry(event)}"]
        return []

    def read(self, output: Output, options: Options) -> Reply:
        stream = _Stream()
        for event in events_in(output.stdout):
            stream.add(event)
        if stream.is_empty:
            return silent_reply(output)
        result = stream.result
        denied = [text_in(denial, "tool_name") for denial in tables_in(result, "permission_denials")]
        reply = Reply(
            answer=_answer_in(result),
            tokens=stream.tokens(options.session_tokens),
            cost=amount(result.get("total_cost_usd")),
            denied=tuple(dict.fromkeys(filter(None, denied))),
            session=stream.session,
        )
        if stream.retry:
            status = stream.retry.get("error_status")
            reply = reply._replace(trouble=trouble_in_retries(_error_of_retry(stream.retry), status))
        elif result.get("is_error"):
            reply = _with_failure(reply, result)
        if not reply.trouble or not reply.trouble.is_temporary:
            return reply
        if stream.resets_at:
            return reply._replace(trouble=reply.trouble._replace(resets_at=stream.resets_at))
        return reply

    def instructions_opening(self, project: Project) -> str:
        if (project.root / "AGENTS.md").exists():
            return "@AGENTS.md\n\n"  # a new CLAUDE.md would hide that file, unless it imports it
        return ""

    def why_hook_is_off(self, project: Project, event: str) -> list[str]:
        home = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")
        files = [project.root / ".claude/settings.local.json", project.root / self.hook_file, home / "settings.json"]
        return hooks_switched_off(files, "disableAllHooks", off=True)


class _Stream:
    """What matters in a turn's events."""

    def __init__(self) -> None:
        self.is_empty = True
        self.session: str | None = None
        self.result: Json = {}
        self.retry: Json = {}  # the last, unless an answer has come since
        self.resets_at: float | None = None  # of a limit that has been reached, unless an answer has come since
        self._tokens_by_message: dict[str, int] = {}

    def add(self, event: Json) -> None:
        self.is_empty = False
        kind, subtype = event.get("type"), event.get("subtype")
        if subtype == "init":  # a result names the session even if there is no such session
            self.session = session_in(event, "session_id")
        elif subtype == "api_retry":
            self.retry = event
        elif kind == "rate_limit_event":
            self.resets_at = _reset_time(table_in(event, "rate_limit_info"))
        elif kind == "assistant":
            self.retry = {}
            if tokens := total(table_in(event, "message", "usage"), *_TOKENS):  # its own error messages have none
                self._tokens_by_message[text_in(event, "message", "id")] = tokens
                self.resets_at = None
        elif kind == "result" or "is_error" in event:
            self.result = event
            if subtype != "error_during_execution":  # which is how it answers a signal
                self.retry = {}

    def tokens(self, earlier: int) -> int | None:
        """The whole session's tokens. Only `modelUsage` has the earlier turns', and those of subagents."""
        if models := table_in(self.result, "modelUsage"):
            return sum(total(table_in(model), *_MODEL_TOKENS) or 0 for model in models.values())
        if usage := table_in(self.result, "usage"):
            return earlier + (total(usage, *_TOKENS) or 0)
        if self._tokens_by_message:  # it was ended before its result
            return earlier + sum(self._tokens_by_message.values())
        return None


def _reset_time(limit: Json) -> float | None:
    if limit.get("status") == "rejected":
        return amount(limit.get("resetsAt"))
    return None


def _error_of_retry(event: Json) -> str:
    error = text_in(event, "error")
    if error in ("", "unknown"):
        return "the service does not answer"
    return error.replace("_", " ")


def _answer_in(result: Json) -> str:
    if structured := result.get("structured_output"):
        return json.dumps(structured, ensure_ascii=False)
    return text_in(result, "result")


def _with_failure(reply: Reply, result: Json) -> Reply:
    subtype, status = text_in(result, "subtype"), result.get("api_error_status")
    if result.get("startup_failure_reason"):
        return reply._replace(trouble=Trouble(f"it could not start: {result.get('errors')}"))
    if subtype.startswith("error"):  # any `result` is then the agent's own text
        return reply._replace(cut_short=subtype.replace("_", " "))
    if result.get("stop_reason") == "refusal":
        return reply._replace(cut_short="the model refused")
    error = text_in(result, "result")
    if status:
        return with_error(reply, f"{error} (status {status})", status)
    if result.get("api_error") == "connection_failed":
        return with_error(reply, f"the connection failed. {error}", is_outage=True)
    return with_error(reply, error)


HOST = Claude()

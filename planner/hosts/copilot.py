"""GitHub Copilot CLI."""

import os
from pathlib import Path

from planner.core.fields import Json
from planner.hosts.base import Host, Options, Tool
from planner.hosts.replies import (
    Output,
    Reply,
    Trouble,
    events_in,
    session_in,
    silent_reply,
    text_in,
    tool_call,
    total,
    with_error,
)
from planner.hosts.settings import hooks_switched_off, read_host_file, table_in
from planner.store.project import Project

_TRUST = "--trust-folder"
_ALLOW_ALL = ("--allow-all", "--yolo")
_USAGE_FILE = "usage.json"
_FILTERED = "The model returned no content because the response was blocked by content filtering."
_TOOLS = {
    "bash": Tool.SHELL,
    "powershell": Tool.POWERSHELL,
    "create": Tool.WRITE,
    "edit": Tool.WRITE,
    "apply_patch": Tool.PATCH,
}
_READ_IN_GITHUB = "copilot-instructions.md instructions copilot hooks agents skills extensions mcp.json lsp.json"


class Copilot(Host):
    name = "copilot"
    reports_whole_session = True
    programs = ("copilot",)
    building = "--allow-tool=shell,write,planner"
    reading = "--available-tools=view,grep,rg,glob"  # no rule keeps its shell from `git diff --output=FILE`
    permission_flags = ("--allow-tool", "--allow-all-tools", "--available-tools", *_ALLOW_ALL)
    widening_flags = ("--allow-all-paths", "--add-dir", "--additional-mcp-config", "--plugin-dir", "--agent")

    tools = _TOOLS
    guard_event = "preToolUse"
    start_event = "sessionStart"
    hook_suffix = " --deny-json; exit 0"  # it refuses every call if the hook fails, as it does without planner
    hook_file = ".github/hooks/planner.json"
    server_file = ".mcp.json"
    steering_paths = tuple(f".github/{name}" for name in _READ_IN_GITHUB.split())
    when_off = "Copilot loads no hook or MCP server of the project's until you trust this folder."

    def command(self, project: Project, options: Options) -> list[str]:
        words = [self.program(), "--no-ask-user", "--output-format", "json", *self.permissions(options)]
        words += ["--usage-output-file", str(options.logs / _USAGE_FILE)]
        if options.session:
            words.append(f"--resume={options.session}")
        return [*words, *options.flags]

    def cautions(self, options: Options) -> list[str]:
        if options.reads_only or options.has_flag("--allow-all-paths", "--allow-all-urls", *_ALLOW_ALL):
            return []
        flags = "-- --allow-all-paths --allow-all-urls"
        return [f"Copilot refuses commands that name a URL or a path outside the project. To allow them, add: {flags}"]

    def why_unguarded(self, project: Project, options: Options) -> str | None:
        if reason := super().why_unguarded(project, options):
            return reason
        if options.has_flag(_TRUST):
            return None
        return f"unless you have trusted this folder in Copilot, or you add `-- {_TRUST}`"

    def activity(self, event: Json) -> list[str]:
        data = table_in(event, "data")
        if event.get("type") == "tool.execution_start":
            return [tool_call(data.get("toolName"), data.get("arguments"))]
        if event.get("type") == "assistant.message" and text_in(data, "content"):
            return [data["content"]]
        return []

    def read(self, output: Output, options: Options) -> Reply:
        reply = Reply(tokens=_tokens(options.logs / _USAGE_FILE))
        error: Json = {}
        called: dict[str, str] = {}  # the tool's name, by the call's id
        denied = []
        for event in events_in(output.stdout):
            kind, data = event.get("type"), table_in(event, "data")
            if kind == "assistant.message" and text_in(data, "content"):
                reply = reply._replace(answer=data["content"])
            elif kind == "tool.execution_start":
                called[text_in(data, "toolCallId")] = text_in(data, "toolName")
            elif kind == "tool.execution_complete" and text_in(data, "error", "code") == "denied":
                denied.append(called.get(text_in(data, "toolCallId"), "a tool"))
            elif kind == "session.error":
                error = data
            elif kind == "result" and not options.has_flag(_TRUST):  # it takes that flag only for a new session
                reply = reply._replace(session=session_in(event, "sessionId"))
        reply = reply._replace(denied=tuple(dict.fromkeys(denied)))
        if error and output.exit:
            return _with_error(reply, error)
        if reply.answer == _FILTERED:  # it exits 0, and no event tells
            return reply._replace(cut_short=_FILTERED)
        has_begun = bool(called or reply.answer)
        if output.has_failed and not has_begun:
            return silent_reply(output)
        return reply

    def denial(self, reason: str) -> Json:
        return {"permissionDecision": "deny", "permissionDecisionReason": reason}

    def greeting(self, text: str) -> Json:
        return {"additionalContext": text}

    def hook_settings(self, command: str) -> Json:
        handler = {"type": "command", "bash": command, "powershell": command, "timeoutSec": self.hook_timeout}
        hooks = {self.guard_event: [handler | {"matcher": self.matcher()}], self.start_event: [handler]}
        return {"version": 1, "hooks": hooks}

    def why_hook_is_off(self, project: Project, event: str) -> list[str]:
        home = Path(os.environ.get("COPILOT_HOME") or Path.home() / ".copilot")
        own = project.root / ".github/copilot"
        files = [own / "settings.local.json", own / "settings.json", home / "settings.json"]
        return hooks_switched_off(files, "disableAllHooks", off=True)


def _with_error(reply: Reply, error: Json) -> Reply:
    message = text_in(error, "message")
    reply = with_error(reply, f"{text_in(error, 'errorType')}: {message}", error.get("statusCode"))
    if reply.cut_short and message.startswith("Could not connect"):
        return reply._replace(trouble=Trouble(reply.cut_short, is_temporary=True), cut_short=None)
    return reply


def _tokens(usage_file: Path) -> int | None:
    models = table_in(read_host_file(usage_file), "modelMetrics")
    if not models:
        return None
    return sum(total(table_in(model, "usage"), "inputTokens", "outputTokens") or 0 for model in models.values())


HOST = Copilot()

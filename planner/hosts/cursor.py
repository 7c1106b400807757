"""Cursor. This follows its documentation, and has not been run against the real program."""

from planner.core.fields import Json
from planner.errors import PlannerError
from planner.hosts.base import Host, Options, Tool
from planner.hosts.replies import (
    Output,
    Reply,
    activity_in,
    events_in,
    session_in,
    silent_reply,
    text_in,
    tool_call,
    total,
    with_error,
)
from planner.hosts.settings import table_in
from planner.store.disk import tail_of
from planner.store.project import Project

_FORCE = ("--force", "-f", "--yolo")
_TOOLS = {"Shell": Tool.SHELL, "Write": Tool.WRITE, "StrReplace": Tool.WRITE, "Delete": Tool.DELETE}


class Cursor(Host):
    name = "cursor"
    programs = ("cursor-agent", "agent")
    building = ""
    reading = "--mode ask"
    permission_flags = ("--mode",)
    widening_flags = (*_FORCE, "--approve-mcps", "--sandbox")

    tools = _TOOLS
    guard_event = "preToolUse"
    start_event = "sessionStart"
    hook_file = ".cursor/hooks.json"
    server_file = ".cursor/mcp.json"
    when_off = "Cursor runs hooks only in a workspace that you trust."

    def command(self, project: Project, options: Options) -> list[str]:
        words = [self.program(), "-p", "--output-format", "stream-json", *self.permissions(options)]
        if options.session:
            words += ["--resume", options.session]
        return [*words, *options.flags]

    def require_usable(self, options: Options) -> None:
        if not options.reads_only and not options.has_flag(*_FORCE):
            message = "Without --force, Cursor refuses every command when it runs headless."
            raise PlannerError("host-needs-flag", message, "If you accept that, add: -- --force --trust")
        super().require_usable(options)

    def cautions(self, options: Options) -> list[str]:
        if options.reads_only or options.has_flag(*_FORCE):
            return []
        return ["Cursor refuses every command unless you add: -- --force --trust"]

    def activity(self, event: Json) -> list[str]:
        if event.get("type") == "assistant":
            return activity_in(table_in(event, "message"))
        if event.get("subtype") == "started":
            return [tool_call(name, call.get("args")) for name, call in _calls_in(event).items()]
        return []

    def read(self, output: Output, options: Options) -> Reply:
        reply = Reply()
        denied: list[str] = []
        last: Json = {}
        for last in events_in(output.stdout):
            reply = reply._replace(session=session_in(last, "session_id") or reply.session)
            denied += [name for name, call in _calls_in(last).items() if "rejected" in table_in(call, "result")]
            if last.get("type") == "result":
                tokens = total(table_in(last, "usage"), "inputTokens", "outputTokens")
                reply = reply._replace(answer=text_in(last, "result"), tokens=tokens)
        if not last:
            return silent_reply(output)
        reply = reply._replace(denied=tuple(dict.fromkeys(denied)))
        if output.has_failed:
            return with_error(reply, tail_of(output.stderr, 360))
        return reply

    def denial(self, reason: str) -> Json:
        return {"permission": "deny", "user_message": reason, "agent_message": reason}

    def greeting(self, text: str) -> Json:
        return {"additional_context": text}

    def hook_settings(self, command: str) -> Json:
        handler = {"command": command, "timeout": self.hook_timeout}
        hooks = {self.guard_event: [handler | {"matcher": self.matcher()}], self.start_event: [handler]}
        return {"version": 1, "hooks": hooks}


def _calls_in(event: Json) -> dict[str, Json]:
    """The event's tool calls by name. A key such as "shellToolCall" names each."""
    calls = table_in(event, "tool_call")
    return {key.removesuffix("ToolCall"): table_in(calls, key) for key in calls if key.endswith("ToolCall")}


HOST = Cursor()

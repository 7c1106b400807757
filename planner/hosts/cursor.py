"""Cursor. This follows its documentation, and has not been run against the real program."""

from planner.core.fields import Json
from planner.errors import PlannerError
from planner.hosts.base import Host, Options, Tool
from planner.hosts.replies import Output, Reply, last_object_in, silent_reply, total
from planner.hosts.settings import table_in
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
        return [self.program(), "-p", "--output-format", "json", *self.permissions(options), *options.flags]

    def require_usable(self, options: Options) -> None:
        if not options.reads_only and not options.has_flag(*_FORCE):
            message = "Without --force, Cursor refuses every command when it runs headless."
            raise PlannerError("host-needs-flag", message, "If you accept that, add: -- --force --trust")
        super().require_usable(options)

    def cautions(self, options: Options) -> list[str]:
        if options.reads_only or options.has_flag(*_FORCE):
            return []
        return ["Cursor refuses every command unless you add: -- --force --trust"]

    def read(self, output: Output, options: Options) -> Reply:
        result = last_object_in(output.stdout)
        if not result:
            return silent_reply(output)
        tokens = total(table_in(result, "usage"), "inputTokens", "outputTokens")
        return Reply(answer=str(result.get("result") or ""), tokens=tokens)

    def denial(self, reason: str) -> Json:
        return {"permission": "deny", "user_message": reason, "agent_message": reason}

    def greeting(self, text: str) -> Json:
        return {"additional_context": text}

    def hook_settings(self, command: str) -> Json:
        handler = {"command": command, "timeout": self.hook_timeout}
        hooks = {self.guard_event: [handler | {"matcher": self.matcher()}], self.start_event: [handler]}
        return {"version": 1, "hooks": hooks}

    def matcher(self) -> str:
        return "Shell|Write|Delete"


HOST = Cursor()

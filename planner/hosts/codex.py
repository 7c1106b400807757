"""Codex CLI."""

from planner.hosts.base import Host, Options
from planner.hosts.replies import Output, Reply, events_in, silent_reply, total, with_error
from planner.hosts.settings import table_in
from planner.store.project import Project

_BYPASS_HOOK_TRUST = "--dangerously-bypass-hook-trust"


class Codex(Host):
    name = "codex"
    programs = ("codex",)
    building = "-s workspace-write"
    reading = "-s read-only --skip-git-repo-check"
    permission_flags = ("-s", "--sandbox", "--yolo", "--dangerously-bypass-approvals-and-sandbox")

    hook_file = ".codex/hooks.json"

    def command(self, project: Project, options: Options) -> list[str]:
        words = [self.program(), "exec", "--json", *self.permissions(options)]
        if not options.reads_only:
            words += ["--add-dir", str(project.local)]  # its sandbox keeps .git read-only
        return [*words, *options.flags, "-"]

    def why_unguarded(self, project: Project, options: Options) -> str | None:
        if reason := super().why_unguarded(project, options):
            return reason
        if options.has_flag(_BYPASS_HOOK_TRUST):
            return None
        flags = f"-- --trust {_BYPASS_HOOK_TRUST}"
        return f"unless you have trusted this project and its hook in Codex, or you add `{flags}`"

    def read(self, output: Output, options: Options) -> Reply:
        reply, failure, is_silent = Reply(), "", True
        for event in events_in(output.stdout):
            is_silent = False
            kind, item = event.get("type"), table_in(event, "item")
            if kind == "item.completed" and item.get("type") == "agent_message":
                reply = reply._replace(answer=str(item.get("text") or ""))
            elif kind == "turn.completed":
                reply = reply._replace(tokens=total(table_in(event, "usage"), "input_tokens", "output_tokens"))
            elif kind == "turn.failed":
                failure = str(table_in(event, "error").get("message"))
        if is_silent:
            return silent_reply(output)
        if failure and output.exit:
            return with_error(reply, failure)
        return reply


HOST = Codex()

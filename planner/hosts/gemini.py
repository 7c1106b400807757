"""Gemini CLI."""

from planner.core.fields import Json
from planner.hosts.base import Host, Options
from planner.hosts.replies import Output, Reply, last_object_in, silent_reply, total, with_error
from planner.hosts.settings import table_in
from planner.store.project import Project

_TROUBLE_BY_EXIT = {
    41: "it has no login or key",
    55: "it does not trust this folder. Trust it in Gemini CLI, or set GEMINI_CLI_TRUST_WORKSPACE=true",
    144: "the service refused its key or request",
    145: "the service refused its login",
    173: "it has reached a rate limit",
}


class Gemini(Host):
    name = "gemini"
    programs = ("gemini",)
    building = "--approval-mode auto_edit"
    reading = "--approval-mode default"
    permission_flags = ("--approval-mode", "--yolo", "-y")

    hook_file = ".gemini/settings.json"

    def command(self, project: Project, options: Options) -> list[str]:
        return [self.program(), "-o", "json", *self.permissions(options), *options.flags]

    def cautions(self, options: Options) -> list[str]:
        if options.has_flag(*self.permission_flags):
            return []
        return ["Gemini can edit files but has no shell, so it cannot run tests. To allow that, add: -- --yolo"]

    def read(self, output: Output, options: Options) -> Reply:
        result = last_object_in(output.stdout)
        reply = Reply(answer=str(result.get("response") or ""), tokens=_tokens(result))
        if not output.has_failed:
            return reply
        error = table_in(last_object_in(output.stderr) or result, "error")
        said = str(error.get("message") or "")
        if output.exit in _TROUBLE_BY_EXIT:
            return reply._replace(trouble=f"{_TROUBLE_BY_EXIT[output.exit]}. {said[:300]}".strip())
        if said:
            return with_error(reply, said)
        return silent_reply(output)


def _tokens(result: Json) -> int | None:
    models = table_in(result, "stats", "models")
    if not models:
        return None
    return sum(total(table_in(model, "tokens"), "total") or 0 for model in models.values())


HOST = Gemini()

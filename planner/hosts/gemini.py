"""Gemini CLI."""

import os
from pathlib import Path

from planner.core.fields import Json
from planner.hosts.base import Host, Options, Tool
from planner.hosts.replies import Output, Reply, Trouble, last_object_in, silent_reply, total, with_error
from planner.hosts.settings import (
    HOOK_SECONDS,
    SERVER,
    Addition,
    JsonEntries,
    hooks_switched_off,
    read_host_file,
    table_in,
)
from planner.store.project import Project

_TOOLS = {"run_shell_command": Tool.SHELL, "write_file": Tool.WRITE, "replace": Tool.WRITE}
_UNTRUSTED = 55
_TROUBLE_BY_EXIT = {
    41: "it has no login or key",
    _UNTRUSTED: "it does not trust this folder. Trust it in Gemini CLI, or set GEMINI_CLI_TRUST_WORKSPACE=true",
    144: "the service refused its key or request",
    145: "the service refused its login",
    173: "it has reached a rate limit",
}
_COPY_IS_UNTRUSTED = (
    "it does not trust the copy of the code, which is inside the repository's .git folder. "
    "Trust the folder that holds that one in Gemini CLI, or set GEMINI_CLI_TRUST_WORKSPACE=true."
)
_POLICY_FILE = "policy.toml"
_REVIEWERS_POLICY = """\
[[rule]]
toolName = "run_shell_command"
commandPrefix = ["git diff", "git show", "git log"]
decision = "allow"
priority = 100

# With this flag, each of them writes a file.
[[rule]]
toolName = "run_shell_command"
argsPattern = "--output"
decision = "deny"
priority = 200
"""


class Gemini(Host):
    name = "gemini"
    programs = ("gemini",)
    building = "--approval-mode auto_edit"
    reading = "--approval-mode default"
    permission_flags = ("--approval-mode", "--yolo", "-y")
    widening_flags = ("--allowed-tools", "--policy", "--admin-policy")

    tools = _TOOLS
    guard_event = "BeforeTool"
    hook_suffix = " --deny-json; exit 0"  # it takes any exit code above 1, such as 127, for a refusal
    hook_timeout = HOOK_SECONDS * 1000
    hook_file = ".gemini/settings.json"
    server_file = hook_file
    instruction_file = "GEMINI.md"
    when_off = "Gemini CLI loads no hook in a subfolder, in a folder that you do not trust, or with --skip-trust."
    is_trust_readable = True
    needs_root = True

    def command(self, project: Project, options: Options) -> list[str]:
        return [self.program(), "-o", "json", *self.permissions(options), *options.flags]

    def reviewing(self, options: Options) -> list[str]:
        return [*self.reading.split(), "--policy", str(options.logs / _POLICY_FILE)]

    def files(self, options: Options) -> dict[str, str]:
        if options.schema is None:
            return {}
        return {_POLICY_FILE: _REVIEWERS_POLICY}

    def cautions(self, options: Options) -> list[str]:
        if options.reads_only or options.has_flag(*self.permission_flags):
            return []
        return ["Gemini can edit files but has no shell, so it cannot run tests. To allow that, add: -- --yolo"]

    def read(self, output: Output, options: Options) -> Reply:
        result = last_object_in(output.stdout)
        reply = Reply(answer=str(result.get("response") or ""), tokens=_tokens(result))
        if not output.has_failed:
            return reply
        error = table_in(last_object_in(output.stderr) or result, "error")
        said = str(error.get("message") or "")
        if output.exit == _UNTRUSTED and options.schema is not None:
            return reply._replace(trouble=Trouble(_COPY_IS_UNTRUSTED))
        if output.exit in _TROUBLE_BY_EXIT:
            return reply._replace(trouble=Trouble(f"{_TROUBLE_BY_EXIT[output.exit]}. {said[:300]}".strip()))
        if said:
            return with_error(reply, said)
        return silent_reply(output)

    def denial(self, reason: str) -> Json:
        return {"decision": "deny", "reason": reason}

    def additions(self, project: Project) -> list[Addition]:
        entries = self.hook_settings(self.hook_command()) | {self.servers_key: {"planner": SERVER}}
        return [JsonEntries(self.hook_file, entries)]

    def matcher(self) -> str:
        return f"^({super().matcher()})$"

    def why_untrusted(self, project: Project) -> list[str]:
        if _is_trusted(project.root):
            return []
        return [
            "Gemini CLI does not trust this folder. Start it here and agree, or set GEMINI_CLI_TRUST_WORKSPACE=true."
        ]

    def why_hook_is_off(self, project: Project, event: str) -> list[str]:
        files = [project.root / self.hook_file, _home() / "settings.json"]
        return hooks_switched_off(files, "hooksConfig.enabled", off=False)


def _tokens(result: Json) -> int | None:
    models = table_in(result, "stats", "models")
    if not models:
        return None
    return sum(total(table_in(model, "tokens"), "total") or 0 for model in models.values())


def _is_trusted(root: Path) -> bool:
    settings = table_in(read_host_file(_home() / "settings.json"), "security", "folderTrust")
    if os.environ.get("GEMINI_CLI_TRUST_WORKSPACE") == "true" or settings.get("enabled") is False:
        return True
    listed = os.environ.get("GEMINI_CLI_TRUSTED_FOLDERS_PATH") or _home() / "trustedFolders.json"
    rules = {}
    for name, rule in read_host_file(Path(listed)).items():
        if rule == "TRUST_PARENT":
            rules[Path(name).parent] = rule
        else:
            rules[Path(name)] = rule
    for folder in (root, *root.parents):
        if folder in rules:
            return bool(rules[folder] != "DO_NOT_TRUST")
    return False


def _home() -> Path:
    return Path(os.environ.get("GEMINI_CLI_HOME") or Path.home(), ".gemini")


HOST = Gemini()

"""Gemini CLI."""

import os
import re
from contextlib import suppress
from pathlib import Path

from planner.core.fields import Json
from planner.hosts.base import Host, Options, Tool
from planner.hosts.replies import (
    Output,
    Reply,
    Trouble,
    events_in,
    last_object_in,
    session_in,
    silent_reply,
    text_in,
    tool_call,
    total,
    trouble_in_retries,
    with_error,
)
from planner.hosts.settings import (
    HOOK_SECONDS,
    SERVER,
    Addition,
    JsonEntries,
    hooks_switched_off,
    read_host_file,
    table_in,
)
from planner.store.disk import tail_of
from planner.store.project import Project

_TOOLS = {"run_shell_command": Tool.SHELL, "write_file": Tool.WRITE, "replace": Tool.WRITE}
_UNTRUSTED = 55
_TROUBLE_BY_EXIT = {
    41: "it has no login or key",
    _UNTRUSTED: "it does not trust this folder. Trust it in Gemini CLI, or set GEMINI_CLI_TRUST_WORKSPACE=true",
}
_EXITS_OF_STATUSES = range(400 - 256, 256)  # a failed request's exit code is its HTTP status modulo 256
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
        words = [self.program(), "-o", "stream-json", *self.permissions(options)]
        if options.session:
            words += ["--resume", options.session]
        return [*words, *options.flags]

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

    def activity(self, event: Json) -> list[str]:
        if event.get("type") == "tool_use":
            return [tool_call(event.get("tool_name"), event.get("parameters"))]
        return []

    def fragment(self, event: Json) -> str:
        return _words_in(event)

    def read(self, output: Output, options: Options) -> Reply:
        stream = _Stream()
        for event in events_in(output.stdout):
            stream.add(event)
        reply = stream.reply()
        if output.exit == _UNTRUSTED and options.schema is not None:
            return reply._replace(trouble=Trouble(_COPY_IS_UNTRUSTED))
        if output.exit in _TROUBLE_BY_EXIT:
            return reply._replace(trouble=Trouble(_TROUBLE_BY_EXIT[output.exit]))
        error = stream.error()
        if not output.has_failed:
            retry = _retry_under_way(output.stderr, stream.last_step) if output.exit else ""
            if retry:
                return reply._replace(trouble=trouble_in_retries(retry))
            return reply._replace(cut_short=error or None)
        error = error or text_in(last_object_in(output.stderr), "error", "message")
        if output.exit in _EXITS_OF_STATUSES:
            return with_error(reply, f"{error} (status {output.exit + 256})", output.exit + 256)
        if error:
            return with_error(reply, error)
        if stream.last_step:
            return reply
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


class _Stream:
    """What matters in a turn's events, or in the one object that `-o json` prints."""

    def __init__(self) -> None:
        self.last_step: Json = {}  # the last event before the result
        self._session: str | None = None
        self._result: Json = {}
        self._words: list[str] = []  # since the last tool call
        self._tools: dict[str, str] = {}  # by the call's id
        self._denied: list[str] = []
        self._error = ""

    def add(self, event: Json) -> None:
        kind = event.get("type")
        self._session = session_in(event, "session_id") or self._session
        if kind in ("result", None):
            self._result = event
            return
        self.last_step = event
        self._words.append(_words_in(event))
        if kind == "tool_use":
            self._words.clear()
            self._tools[text_in(event, "tool_id")] = text_in(event, "tool_name")
        elif kind == "tool_result":
            tool, error = self._tools.get(text_in(event, "tool_id"), ""), text_in(event, "error", "type")
            is_withheld = error == "tool_not_registered" and tool in _TOOLS
            if is_withheld or error == "policy_violation":
                self._denied.append(tool)
        elif kind == "error" and event.get("severity") == "error":
            self._error = text_in(event, "message")

    def reply(self) -> Reply:
        return Reply(
            answer=text_in(self._result, "response") or "".join(self._words),
            tokens=_tokens(table_in(self._result, "stats")),
            denied=tuple(dict.fromkeys(self._denied)),
            session=self._session,
        )

    def error(self) -> str:
        """Why the turn failed, if it did. It exits with 0 after a refusal."""
        if self._result.get("status") == "error" or self._result.get("error"):
            return text_in(self._result, "error", "message") or self._error or "it gave no reason"
        return ""


def _words_in(event: Json) -> str:
    if event.get("type") == "message" and event.get("role") == "assistant":
        return text_in(event, "content")
    return ""


def _tokens(stats: Json) -> int | None:
    if "total_tokens" in stats:
        return total(stats, "total_tokens")
    models = table_in(stats, "models")
    if not models:
        return None
    return sum(total(table_in(model, "tokens"), "total") or 0 for model in models.values())


def _retry_under_way(stderr: Path, last_step: Json) -> str:
    """The line on stderr that tells of a retry, if it came last there and after the last event."""
    from datetime import datetime

    unindented = re.findall(r"(?m)^[^\s}].*", tail_of(stderr, 20_000))
    if not unindented or not re.search("Retrying (?:with backoff|after)", unindented[-1]):
        return ""
    with suppress(ValueError, OverflowError, OSError):
        if datetime.fromisoformat(text_in(last_step, "timestamp")).timestamp() > stderr.stat().st_mtime:
            return ""
    return str(unindented[-1])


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

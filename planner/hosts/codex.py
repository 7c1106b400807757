"""Codex CLI."""

import json
import os
import re
import time
from contextlib import suppress
from pathlib import Path

from planner.core.fields import Json
from planner.hosts.base import Host, Options, Tool
from planner.hosts.replies import (
    Output,
    Reply,
    event_in,
    events_in,
    session_in,
    silent_reply,
    tables_in,
    text_in,
    tool_call,
    total,
    trouble_in_retries,
    with_error,
)
from planner.hosts.settings import (
    Addition,
    JsonEntries,
    TomlTables,
    has_mcp,
    hooks_switched_off,
    read_host_file,
    table_in,
)
from planner.store.disk import read_quietly, tail_of
from planner.store.project import Project

_BYPASS_HOOK_TRUST = "--dangerously-bypass-hook-trust"
_TOOLS = {"Bash": Tool.SHELL, "apply_patch": Tool.PATCH}
_CONFIG = ".codex/config.toml"
_SANDBOX = "sandbox_workspace_write"
_NETWORK = f"{_SANDBOX}.network_access"
_RETRY = "Reconnecting..."
_OFFLINE_TRIES = 3  # which gives a short break in the network time to mend
_RESET_TIME = r"(?i)try again at (?:([a-z]{3} [0-9]{1,2})[a-z]{0,2}, ([0-9]{4}) )?([0-9]{1,2}:[0-9]{2})\s([AP]M)"
_SCHEMA_FILE = "schema.json"
_SERVER = """\
command = "planner"
args = ["mcp"]
required = {required}
default_tools_approval_mode = "approve"
env_vars = ["PLANNER_AGENT", "PLANNER_ROLE", "PLANNER_PROJECT", "PLANNER_ITEM"]"""


class Codex(Host):
    name = "codex"
    reports_whole_session = True
    programs = ("codex",)
    building = "-s workspace-write"
    reading = "-s read-only --skip-git-repo-check"
    permission_flags = ("-s", "--sandbox", "--yolo", "--dangerously-bypass-approvals-and-sandbox")
    widening_flags = ("--full-auto", "--approve-for-me", "--add-dir", "-a", "--ask-for-approval")

    tools = _TOOLS
    hook_suffix = " --deny-json"  # PowerShell turns exit 2 into 1
    hook_file = ".codex/hooks.json"
    server_file = _CONFIG
    servers_key = "mcp_servers"
    when_off = "Codex skips the hook, and says nothing, until you trust the project and then the hook in /hooks."
    is_trust_readable = True

    def command(self, project: Project, options: Options) -> list[str]:
        words = [self.program(), "exec", "--json", *self.permissions(options)]
        if not options.reads_only:
            words += ["--add-dir", str(project.local)]  # its sandbox keeps .git read-only
        if options.session:
            return [*words, *options.flags, "resume", options.session, "-"]
        return [*words, *options.flags, "-"]

    def reviewing(self, options: Options) -> list[str]:
        return [*self.reading.split(), "--output-schema", str(options.logs / _SCHEMA_FILE)]

    def files(self, options: Options) -> dict[str, str]:
        if options.schema is None:
            return {}
        return {_SCHEMA_FILE: json.dumps(options.schema)}

    def why_unguarded(self, project: Project, options: Options) -> str | None:
        if reason := super().why_unguarded(project, options):
            return reason
        if options.has_flag(_BYPASS_HOOK_TRUST):
            return None
        flags = f"-- --trust {_BYPASS_HOOK_TRUST}"
        return f"unless you have trusted this project and its hook in Codex, or you add `{flags}`"

    def cautions(self, options: Options) -> list[str]:
        if options.reads_only or _has_network(options):
            return []
        return [
            "Codex's sandbox has no network, so it cannot install packages or reach a local server. "
            f"To allow that, add: -- -c {_NETWORK}=true"
        ]

    def activity(self, event: Json) -> list[str]:
        kind, item = event.get("type"), table_in(event, "item")
        if kind == "error":
            return [text_in(event, "message")]
        if kind == "item.started" and item.get("type") == "command_execution":
            return [f"Bash: {_without_shell(text_in(item, 'command'))}"]
        if kind == "item.started" and item.get("type") == "mcp_tool_call":
            return [tool_call(_tool_of(item), item.get("arguments"))]
        if kind != "item.completed":
            return []
        if item.get("type") == "agent_message":
            return [text_in(item, "text")]
        if item.get("type") == "web_search":
            return [tool_call("Search", item)]
        return [tool_call("Edit", change) for change in tables_in(item, "changes")]

    def is_stuck(self, stdout: Path) -> bool:
        """Whether it is offline, when it would wait for ever."""
        last = tail_of(stdout).splitlines()[-_OFFLINE_TRIES:]
        return sum("waiting for network" in _retry_in(event_in(line)) for line in last) == _OFFLINE_TRIES

    def read(self, output: Output, options: Options) -> Reply:
        reply, denied = Reply(), []
        last: Json = {}
        for last in events_in(output.stdout):
            kind, item = last.get("type"), table_in(last, "item")
            if kind == "thread.started":
                reply = reply._replace(session=session_in(last, "thread_id"))
            elif kind == "item.completed" and item.get("type") == "agent_message":
                reply = reply._replace(answer=text_in(item, "text"))
            elif kind == "item.completed" and _was_denied(item):
                denied.append(_tool_of(item))
            elif kind == "turn.completed":
                reply = reply._replace(tokens=_tokens(table_in(last, "usage")))
            elif kind == "turn.failed":
                reply = _with_failure(reply, text_in(last, "error", "message"))
        if not last:
            return silent_reply(output)
        if retry := _retry_in(last):
            reply = reply._replace(trouble=trouble_in_retries(retry))
        if "blocked by PreToolUse hook" in tail_of(output.stderr, 20_000):  # no event tells of that
            denied.append("a command")
        if reply.tokens is None and reply.session:
            reply = reply._replace(tokens=_tokens_on_record(reply.session))
        return reply._replace(denied=tuple(dict.fromkeys(denied)))

    def additions(self, project: Project) -> list[Addition]:
        required = json.dumps(has_mcp())  # Codex will not start without a required server
        tables = {
            "mcp_servers.planner": _SERVER.format(required=required),
            _SANDBOX: f"writable_roots = {json.dumps(_writable_roots(project), ensure_ascii=False)}",
        }
        return [JsonEntries(self.hook_file, self.hook_settings(self.hook_command())), TomlTables(_CONFIG, tables)]

    def why_untrusted(self, project: Project) -> list[str]:
        folders = [project.root, project.top.root]
        if project.repository:
            folders.append(project.repository.common.parent)
        projects = table_in(read_host_file(_users_config()), "projects")
        if any(table_in(projects, str(folder)).get("trust_level") == "trusted" for folder in folders):
            return []
        return ["Codex does not trust this project. Start it here and agree, or give it --trust."]

    def why_hook_is_off(self, project: Project, event: str) -> list[str]:
        if reasons := hooks_switched_off([project.root / _CONFIG, _users_config()], "features.hooks", off=False):
            return reasons
        if _was_trusted(project.root / self.hook_file, event):
            return []
        return [f"Codex skips this hook until you trust it in /hooks, or give {_BYPASS_HOOK_TRUST}."]

    def sandbox_faults(self, project: Project) -> list[str]:
        folder = _state_folder(project)
        if folder.encode() in (read_quietly(project.root / _CONFIG) or b""):
            return []
        return [f'Add "{folder}" to writable_roots in {_CONFIG}, or Codex cannot mark work.']


def _has_network(options: Options) -> bool:
    flags = " ".join(options.flags)
    if options.has_flag("--yolo", "--dangerously-bypass-approvals-and-sandbox") or "danger-full-access" in flags:
        return True
    if given := re.findall(r"network_access ?= ?(true|false)", flags):
        return bool(given[-1] == "true")
    return table_in(read_host_file(_users_config()), _SANDBOX).get("network_access") is True


def _without_shell(command: str) -> str:
    """The agent's own command, which Codex shows as in `/bin/bash -lc 'pytest -q'`."""
    import shlex

    with suppress(ValueError):
        _, flag, own = shlex.split(command)
        if flag in ("-c", "-lc"):
            return own
    return command


def _tool_of(item: Json) -> str:
    if item.get("type") == "mcp_tool_call":
        return f"{text_in(item, 'server')}.{text_in(item, 'tool')}"
    if item.get("type") == "file_change":
        return "Edit"
    return "Bash"


def _was_denied(item: Json) -> bool:
    return item.get("status") == "declined" or "approval" in text_in(item, "error", "message")


def _retry_in(event: Json) -> str:
    """The message of an event that says a request is being tried again."""
    message = text_in(event, "message")
    if event.get("type") == "error" and message.startswith(_RETRY):
        return message
    return ""


def _with_failure(reply: Reply, error: str) -> Reply:
    reply = with_error(reply, error)
    resets_at = _reset_time(error)
    if reply.trouble and resets_at:
        return reply._replace(trouble=reply.trouble._replace(resets_at=resets_at))
    return reply


def _reset_time(error: str) -> float | None:
    """Reads "try again at 5:33 PM" and "try again at Dec 30th, 2026 9:40 AM", which are in local time."""
    from datetime import datetime, timedelta

    found = re.search(_RESET_TIME, error)
    if not found:
        return None
    day, year, clock, half = found.groups()
    with suppress(ValueError, OverflowError, OSError):
        time_of_day = datetime.strptime(clock + half, "%I:%M%p").time()
        if day:
            return datetime.combine(datetime.strptime(f"{day} {year}", "%b %d %Y"), time_of_day).timestamp()
        # A time that has just gone is not tomorrow's.
        earliest = datetime.fromtimestamp(time.time()) - timedelta(minutes=10)
        reset = datetime.combine(earliest, time_of_day)
        if reset < earliest:
            reset += timedelta(days=1)
        return reset.timestamp()
    return None


def _tokens(usage: Json) -> int | None:
    return total(usage, "input_tokens", "output_tokens")


def _tokens_on_record(session: str) -> int | None:
    """The session's tokens, from Codex's own record of it, since a turn that fails prints none."""
    usage: Json = {}
    with suppress(OSError):
        for record in _users_config().parent.glob(f"sessions/*/*/*/rollout-*-{session}.jsonl"):
            for event in events_in(record):
                usage = table_in(event, "payload", "info", "total_token_usage") or usage
    return _tokens(usage)


def _state_folder(project: Project) -> str:
    """The folder in .git that the sandbox must open. It is absolute, since a relative one breaks in a worktree."""
    if project.repository:
        return (project.repository.common / "planner").as_posix()
    return project.local.as_posix()


def _writable_roots(project: Project) -> list[str]:
    """The state folder of this clone, after those that other clones have listed."""
    listed = table_in(read_host_file(project.root / _CONFIG), _SANDBOX).get("writable_roots")
    if not isinstance(listed, list):
        listed = []
    of_other_clones = [root for root in map(str, listed) if not root.startswith(".")]
    return list(dict.fromkeys([*of_other_clones, _state_folder(project)]))


def _was_trusted(hook_file: Path, event: str) -> bool:
    """Whether the user has trusted the hook. Only Codex knows whether it has changed since."""
    key = f"{hook_file}:{re.sub('(?<=[a-z])(?=[A-Z])', '_', event).lower()}:"
    states = table_in(read_host_file(_users_config()), "hooks", "state")
    reviews = [table_in(states, name) for name in states if name.startswith(key)]
    return any(review.get("trusted_hash") and review.get("enabled", True) for review in reviews)


def _users_config() -> Path:
    return Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex", "config.toml")


HOST = Codex()

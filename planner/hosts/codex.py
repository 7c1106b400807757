"""Codex CLI."""

import json
import os
import re
from pathlib import Path

from planner.hosts.base import Host, Options, Tool
from planner.hosts.replies import Output, Reply, events_in, silent_reply, total, with_error
from planner.hosts.settings import (
    Addition,
    JsonEntries,
    TomlTables,
    has_mcp,
    hooks_switched_off,
    read_host_file,
    table_in,
)
from planner.store.disk import read_quietly
from planner.store.project import Project

_BYPASS_HOOK_TRUST = "--dangerously-bypass-hook-trust"
_TOOLS = {"Bash": Tool.SHELL, "apply_patch": Tool.PATCH}
_CONFIG = ".codex/config.toml"
_SANDBOX = "sandbox_workspace_write"
_SCHEMA_FILE = "schema.json"
_SERVER = """\
command = "planner"
args = ["mcp"]
required = {required}
default_tools_approval_mode = "approve"
env_vars = ["PLANNER_AGENT", "PLANNER_ROLE", "PLANNER_PROJECT", "PLANNER_ITEM"]"""


class Codex(Host):
    name = "codex"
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

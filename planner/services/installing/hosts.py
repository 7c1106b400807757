"""What planner adds to each agent host's project files."""

import json
from importlib.util import find_spec
from typing import Any

from planner.hosts.settings import read_host_file, table_in
from planner.services.installing.edits import Edit, block_edit, json_edit
from planner.store.project import Project
from planner.store.templates import template_text

HOOK_FILES = {
    "claude": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
    "cursor": ".cursor/hooks.json",
}
_INSTRUCTION_FILES = {"claude": "CLAUDE.md", "codex": "AGENTS.md", "gemini": "GEMINI.md", "cursor": "AGENTS.md"}
SERVER_FILES = {"claude": ".mcp.json", "cursor": ".cursor/mcp.json"}
GUARDED_TOOLS = {
    "claude": ("PreToolUse", "Bash|PowerShell|Write|Edit|MultiEdit|NotebookEdit"),
    "codex": ("PreToolUse", "Bash|apply_patch"),
    "gemini": ("BeforeTool", "^(run_shell_command|write_file|replace)$"),
    "cursor": ("preToolUse", "Shell|Write|Delete"),
}
_SECONDS = 10
_SERVER = {"command": "planner", "args": ["mcp"]}
_CODEX_SERVER = """\
[mcp_servers.planner]
command = "planner"
args = ["mcp"]
required = {required}
default_tools_approval_mode = "approve"
env_vars = ["PLANNER_AGENT", "PLANNER_ROLE", "PLANNER_PROJECT", "PLANNER_ITEM"]"""
_CODEX_SANDBOX = "sandbox_workspace_write"


def has_mcp() -> bool:
    return bool(find_spec("mcp"))


def hook_command(host: str) -> str:
    """PowerShell turns exit 2 into 1 for Codex, and Gemini takes any exit code above 1, such as 127, for a refusal."""
    return f"planner hook {host}" + {"codex": " --deny-json", "gemini": " --deny-json; exit 0"}.get(host, "")


def is_installed(project: Project, host: str) -> bool:
    return f"planner hook {host}".encode() in (project.disk.read_if_there(project.root / HOOK_FILES[host]) or b"")


def host_edits(project: Project, host: str, *, removing: bool) -> list[Edit]:
    root = project.root
    command, plain = hook_command(host), f"planner hook {host}"

    def is_ours(entry: Any) -> bool:
        return isinstance(entry, dict) and (
            entry.get("command") in (command, plain) or any(map(is_ours, entry.get("hooks") or ()))
        )

    settings = _hooks(host, command)
    if host == "gemini":
        settings["mcpServers"] = {"planner": _SERVER}
    hooks = json_edit(root / HOOK_FILES[host], settings, is_ours)
    edits = [hooks._replace(add=lambda text: hooks.add(text.replace(json.dumps(plain), json.dumps(command))))]
    if host in SERVER_FILES:
        servers = {"mcpServers": {"planner": {"type": "stdio", **_SERVER}}}
        edits.append(json_edit(root / SERVER_FILES[host], servers, is_ours))
    if host == "codex":
        edits.append(_codex_settings(project))
    if not (removing and _shares_instructions(project, host)):
        edits.append(_instructions_edit(project, host))
    return edits


def _shares_instructions(project: Project, host: str) -> bool:
    """Whether another installed host reads the same file."""
    own = (project.root / _INSTRUCTION_FILES[host]).resolve()
    others = [other for other in HOOK_FILES if other != host and is_installed(project, other)]
    return any((project.root / _INSTRUCTION_FILES[other]).resolve() == own for other in others)


def _instructions_edit(project: Project, host: str) -> Edit:
    # A new CLAUDE.md would hide AGENTS.md from Claude Code, unless it imports it.
    opening = "@AGENTS.md\n\n" if host == "claude" and (project.root / "AGENTS.md").exists() else ""
    body = template_text(project, "instructions.md")
    return block_edit(project.root / _INSTRUCTION_FILES[host], body, comment="<!-- {} -->", opening=opening)


def _hooks(host: str, command: str) -> dict[str, Any]:
    """The start hook has no matcher, so that it also runs after compaction where the host allows."""
    event, tools = GUARDED_TOOLS[host]
    if host == "cursor":
        handler = {"command": command, "timeout": _SECONDS}
        return {"version": 1, "hooks": {event: [handler | {"matcher": tools}], "sessionStart": [handler]}}
    timeout = _SECONDS * 1000 if host == "gemini" else _SECONDS  # Gemini counts milliseconds
    handlers = [{"type": "command", "command": command, "timeout": timeout}]
    return {"hooks": {event: [{"matcher": tools, "hooks": handlers}], "SessionStart": [{"hooks": handlers}]}}


def codex_state_folder(project: Project) -> str:
    """Codex's sandbox keeps .git read-only. The path is absolute, since a relative one breaks it in a worktree."""
    state = project.repository.common / "planner" if project.repository else project.local
    return state.as_posix()


def _codex_settings(project: Project) -> Edit:
    """A table that the user has written stays as it is, since TOML allows each only once."""
    path = project.root / ".codex/config.toml"
    listed = table_in(read_host_file(path), _CODEX_SANDBOX).get("writable_roots")
    of_other_clones = [root for root in listed if not str(root).startswith(".")] if isinstance(listed, list) else []
    roots = list(dict.fromkeys([*map(str, of_other_clones), codex_state_folder(project)]))
    sandbox = f"[{_CODEX_SANDBOX}]\nwritable_roots = {json.dumps(roots, ensure_ascii=False)}"

    server = _CODEX_SERVER.format(required=json.dumps(has_mcp()))  # Codex will not start without a required server

    def add(text: str) -> str:
        theirs = block_edit(path, "").remove(text)
        tables = {"mcp_servers.planner": server, _CODEX_SANDBOX: sandbox}
        body = "\n\n".join(table for name, table in tables.items() if name not in theirs)
        return block_edit(path, body).add(text) if body else theirs

    return Edit(path, add, block_edit(path, "").remove)

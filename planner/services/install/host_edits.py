"""The edits that add planner to an agent host's project files."""

import json
from pathlib import Path
from typing import Any

from planner.hosts import HOSTS, host_named
from planner.hosts.base import Host
from planner.hosts.settings import JsonEntries, ScriptBlock, TomlTables
from planner.services.install.file_edits import Edit, block_edit, json_edit
from planner.services.install.skill import skill_edit
from planner.store.project import Project
from planner.store.templates import template_text


def host_edits(project: Project, host: Host, *, removing: bool) -> list[Edit]:
    """List the edits for a host. When removing, a file stays as it is if another installed host uses it too."""
    edits = _edits(project, host)
    if not removing:
        return edits
    others = [other for other in map(host_named, HOSTS) if other is not host and other.is_installed(project)]
    in_use = {edit.path.resolve() for other in others for edit in _edits(project, other)}
    return [edit for edit in edits if edit.path.resolve() not in in_use]


def _edits(project: Project, host: Host) -> list[Edit]:
    edits = []
    for addition in host.additions(project):
        if isinstance(addition, TomlTables):
            edits.append(_toml_edit(project.root / addition.file, addition.tables))
        elif isinstance(addition, ScriptBlock):
            edits.append(block_edit(project.root / addition.file, addition.text, comment="// {}"))
        else:
            edits.append(_json_edit(project, host, addition))
    return [*edits, _instructions_edit(project, host), skill_edit(project, host)]


def _json_edit(project: Project, host: Host, addition: JsonEntries) -> Edit:
    """Merge the entries in, and bring up to date a hook that an earlier planner wrote."""
    command, earlier = host.hook_command(), f"planner hook {host.name}"

    def is_ours(entry: Any) -> bool:
        if not isinstance(entry, dict):
            return False
        line = entry.get("command", entry.get("bash"))
        return line in (command, earlier) or any(map(is_ours, entry.get("hooks") or ()))

    edit = json_edit(project.root / addition.file, addition.entries, is_ours)
    return edit._replace(add=lambda text: edit.add(text.replace(json.dumps(earlier), json.dumps(command))))


def _toml_edit(path: Path, tables: dict[str, str]) -> Edit:
    """Add the tables in one block. A table that the user has written stays as it is, since TOML allows each once."""
    remove = block_edit(path, "").remove

    def add(text: str) -> str:
        theirs = remove(text)
        missing = [f"[{name}]\n{lines}" for name, lines in tables.items() if name not in theirs]
        if not missing:
            return theirs
        return block_edit(path, "\n\n".join(missing)).add(text)

    return Edit(path, add, remove)


def _instructions_edit(project: Project, host: Host) -> Edit:
    body, opening = template_text(project, "instructions.md"), host.instructions_opening(project)
    return block_edit(project.root / host.instruction_file, body, comment="<!-- {} -->", opening=opening)

"""Whether what was installed would work. It starts the `planner` on the PATH, and no command from a settings file."""

import json
import os
import re
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import Any

from planner.core.protection import PLAN, TASKS
from planner.hosts.base import Host
from planner.hosts.settings import ScriptBlock, read_host_file, table_in
from planner.services.guard.calls import ONLY_A_PERSON_ACCEPTS
from planner.services.install.apply import SetupCheck
from planner.services.install.githooks import Hooks
from planner.store.all_projects import all_projects
from planner.store.disk import text_or_empty
from planner.store.git import Git
from planner.store.project import Project

NOT_ON_PATH = "`planner` is not on the PATH, and the host will look for it there."
NO_MCP = 'The MCP server needs the extra `mcp`. Install planner with it, as in: pip install ".[mcp]"'
_SECONDS = 30
_HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "planner", "version": "1"}}


def check_git(top: Project) -> list[SetupCheck]:
    hooks, git = Hooks(top), Git(top)
    again = "Run `planner install git`."
    absent = [f"{top.disk.display_path(path)} does not run the guard. {again}" for path in hooks.unguarded()]
    guard_faults, driver_faults = hooks.advice() or absent, []
    if not os.access(git.line_or_empty("config", "planner.python"), os.X_OK):
        no_python = f"This clone does not know where planner is. {again}"
        driver_faults.append(no_python)
        if not shutil.which("planner"):
            guard_faults.append(no_python)
    files = [f"{project.prefix}{PLAN}/001_a/{TASKS}" for project in all_projects(top) or [top]]
    drivers = git.names("check-attr", "-z", "merge", "--", *files)[2::3]
    if set(drivers) != {"planner"}:
        driver_faults.append(f".gitattributes does not name the driver for every plan. {again}")
    return [_check("commit guard", guard_faults), _check("merge driver", driver_faults)]


def check_host(project: Project, host: Host, start: Path) -> list[SetupCheck]:
    """Check a host's hooks and MCP server. `start` is the folder in which the host would be started."""
    common = host.why_untrusted(project)
    if not shutil.which("planner"):
        common.append(NOT_ON_PATH)
    if host.needs_root and start != project.root:
        common.append(f"Started in {start}, it loads no hook of the project's. Start it in {project.root}.")
    call = {"tool_name": "Bash", "tool_input": {"command": "planner verify --accept P1"}}  # refused in any project
    return [
        _check("guard", common, _hook_faults(project, host, host.guard_event, call, ONLY_A_PERSON_ACCEPTS.message)),
        _check("start hook", common, _hook_faults(project, host, host.start_event, {}, "additional")),
        _check("MCP", common, _server_faults(project, host)),
    ]


def _check(name: str, *faults: list[str]) -> SetupCheck:
    missing = [fault for some in faults for fault in some]
    return SetupCheck(name, not missing, missing)


def _hook_faults(project: Project, host: Host, event: str, payload: dict[str, Any], expected: str) -> list[str]:
    again = f"Run `planner install {host.name}`."
    faults = host.why_hook_is_off(project, event)
    if plugins := [addition for addition in host.additions(project) if isinstance(addition, ScriptBlock)]:
        if not all(_is_there(project, plugin) for plugin in plugins):
            return [f"{host.hook_file} is missing, was edited or is from an earlier planner. {again}"]
    else:
        entries = json.dumps(table_in(read_host_file(project.root / host.hook_file), "hooks").get(event))
        if f"planner hook {host.name}" not in entries:
            return [f"{host.hook_file} has no such hook, or is not valid JSON. {again}"]
        if event == host.guard_event and not _matches_every_tool(json.loads(entries), host):
            faults.append(f"Its matcher leaves out some tools. Make that {host.matcher()} in {host.hook_file}.")
        if host.hook_command() not in entries:
            faults.append(f"The hook is from an earlier planner. {again}")
    said = _ask_planner(project, ["hook", host.name], payload | {"hook_event_name": event, "cwd": str(project.root)})
    if said is not None and expected not in said:
        faults.append(
            f"{shutil.which('planner')} did not answer as the hook should. Put this planner first on the PATH."
        )
    return faults


def _is_there(project: Project, plugin: ScriptBlock) -> bool:
    """Whether a plugin is in its file. A formatter may have laid it out anew, so only its words are compared."""
    text = text_or_empty(project.root / plugin.file)
    return re.sub(r"\W", "", plugin.text) in re.sub(r"\W", "", text)


def _matches_every_tool(entries: Any, host: Host) -> bool:
    tools: set[str] = set()
    for entry in entries:
        if "planner hook" in json.dumps(entry):
            matcher = table_in(entry).get("matcher") or "*"
            tools.update(re.findall(r"[\w*]+", str(matcher)))
    return "*" in tools or tools >= set(re.findall(r"\w+", host.matcher()))


def _server_faults(project: Project, host: Host) -> list[str]:
    if not table_in(read_host_file(project.root / host.server_file), host.servers_key, "planner"):
        return [f"{host.server_file} does not list the server. Run `planner install {host.name}`."]
    said = _ask_planner(project, ["mcp"], {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": _HELLO})
    faults = []
    if said is not None and "serverInfo" not in said:
        faults.append(NO_MCP)
    return faults + host.sandbox_faults(project)


def _ask_planner(project: Project, arguments: list[str], message: dict[str, Any]) -> str | None:
    """Send a line of JSON to the `planner` on the PATH, and return all that it prints. None if there is none."""
    if not (program := shutil.which("planner")):
        return None
    with suppress(OSError, subprocess.TimeoutExpired):
        line = f"{json.dumps(message)}\n".encode()
        done = subprocess.run(
            [program, *arguments], input=line, cwd=project.root, capture_output=True, timeout=_SECONDS
        )
        return (done.stdout + done.stderr).decode(errors="replace")
    return ""

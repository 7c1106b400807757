"""`planner hook HOST`: judge a tool call before it runs.

A host reads exit 2 as a refusal, so nothing else may cause one: this has no argument parser, and any fault lets the
call through.
"""

import json
import os
import sys
from typing import TYPE_CHECKING

from planner.core.guard.actions import DELETE, WRITE, Action, literal, patch_actions
from planner.core.guard.programs import may_touch_files
from planner.hosts import HOSTS, NO_BRIEF, host_named

if TYPE_CHECKING:
    from pathlib import Path

    from planner.hosts.base import Tool

REFUSED = 2
DENY_FLAG = "--deny-json"
_TEXT_KEYS = ("content", "contents", "file_text", "new_string", "newString", "new_str")

Payload = dict[str, object]


def run(arguments: list[str]) -> int:
    try:
        names_a_host = bool(arguments) and arguments[0] in HOSTS
        if not names_a_host or sys.stdin.isatty():
            print(f"planner hook: give one of {', '.join(HOSTS)}, and its payload on stdin.", file=sys.stderr)
            return 1
        name, payload = arguments[0], json.loads(sys.stdin.buffer.read())
        if _is_start(payload):
            if not os.environ.get(NO_BRIEF):
                print(json.dumps(host_named(name).greeting(_brief(payload))))
        elif reason := _judge(name, payload):
            if DENY_FLAG in arguments:
                print(json.dumps(host_named(name).denial(reason)))
                return 0
            sys.stderr.buffer.write(f"{reason}\n".encode(errors="replace"))
            return REFUSED
    except Exception:
        if os.environ.get("PLANNER_DEBUG") == "hook":
            raise
    return 0


def _text(source: Payload, *keys: str) -> str:
    """The first of these keys that holds some text."""
    for key in keys:
        value = source.get(key)
        if isinstance(value, str) and value:
            return value
    return ""


def _is_start(payload: Payload) -> bool:
    if event := _text(payload, "hook_event_name"):
        return event.lower() == "sessionstart"
    return "source" in payload  # Copilot does not name its events


def _arguments(payload: Payload) -> Payload:
    """The call's arguments. Copilot gives a patch as bare text, and may give any other call as JSON in a text."""
    given = payload.get("tool_input", payload.get("toolArgs"))
    if isinstance(given, str) and given.startswith("{"):
        given = json.loads(given)
    if isinstance(given, str):
        return {"input": given}
    if isinstance(given, dict):
        return given
    return payload


def _project_folder(payload: Payload) -> str:
    if cwd := _text(payload, "cwd"):
        return cwd
    roots = payload.get("workspace_roots")
    if isinstance(roots, list) and roots:
        return str(roots[0])
    return "."


def _brief(payload: Payload) -> str:
    from planner.errors import PlannerError
    from planner.ops.agents.brief import brief
    from planner.services.newer_settings import despite_unknown_settings

    project = os.environ.get("PLANNER_PROJECT") or _project_folder(payload)
    with despite_unknown_settings(project) as warnings:
        try:
            text = brief(project=project, automated=True).text
        except PlannerError as error:
            text = f"planner: {error.message} {error.hint}"
    _warn(warnings)
    return "\n\n".join([*(f"planner: {warning}" for warning in warnings), text])


def _judge(host: str, payload: Payload) -> str:
    """The reason to refuse, or nothing."""
    given = _arguments(payload)
    is_named = os.environ.get("PLANNER_AGENT") or os.environ.get("PLANNER_ROLE")
    if not is_named and not _may_touch_a_file(given):
        return ""  # most calls end here, before any host is loaded

    from pathlib import Path

    from planner.services.guard.calls import judge
    from planner.services.newer_settings import despite_unknown_settings

    folder = Path(_project_folder(payload), _text(given, "dir_path", "working_directory", "workdir")).resolve()
    actions = _actions(_tool(host, _text(payload, "tool_name", "toolName")), given, folder)
    with despite_unknown_settings(folder) as warnings:
        reason = "\n".join(f"planner: {verdict.message} {verdict.hint}" for verdict in judge(actions, folder)[:3])
        if is_named:
            from planner.agents.role_check import check_role

            reason = check_role(actions, folder, was_refused=bool(reason)) or reason
    _warn(warnings)
    return reason


def _may_touch_a_file(given: Payload) -> bool:
    if _path(given):
        return True
    command = _command(given)
    return may_touch_files(command) or bool(patch_actions(command))


def _actions(tool: "Tool | None", given: Payload, folder: "Path") -> list[Action]:
    """What a tool would do with these arguments."""
    from planner.hosts.base import Tool
    from planner.services.guard.paths import command_actions

    match tool:
        case Tool.SHELL:
            return command_actions(_command(given), folder)
        case Tool.POWERSHELL:
            return command_actions(_command(given).replace("\\", "/"), folder)
        case Tool.PATCH:
            return patch_actions(_command(given))
        case Tool.WRITE if _path(given):
            return [Action(WRITE, _path(given), text=_written(given))]
        case Tool.DELETE if _path(given):
            return [Action(DELETE, _path(given))]
    return []


def _warn(warnings: list[str]) -> None:
    for warning in warnings:
        sys.stderr.buffer.write(f"planner: warning: {warning}\n".encode(errors="replace"))


def _tool(host: str, name: str) -> "Tool | None":
    """What a tool does. Cursor also runs Claude's hooks, so a name that this host lacks may be another's."""
    from planner.hosts.base import Tool

    if not name:
        return Tool.SHELL  # an event for shell commands alone names no tool
    for other in (host, *HOSTS):
        for known, tool in host_named(other).tools.items():
            if known.lower() == name.lower():
                return tool
    return None


def _command(given: Payload) -> str:
    command = given.get("command")
    if isinstance(command, list):
        import shlex

        return shlex.join(map(str, command))
    return _text(given, "command", "input", "patchText")


def _path(given: Payload) -> str:
    return literal(_text(given, "file_path", "filePath", "notebook_path", "path").replace("\\", "/"))


def _written(given: Payload) -> str:
    edits = given.get("edits")
    if not isinstance(edits, list):
        edits = [given]
    return "\n".join(_text(edit, *_TEXT_KEYS) for edit in edits)

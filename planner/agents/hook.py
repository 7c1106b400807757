"""`planner hook HOST`: judge a tool call before it runs.

A host reads exit 2 as a refusal, so nothing else may cause one: this has no argument parser, and any fault lets the
call through.
"""

import json
import os
import sys

from planner.core.guard.actions import DELETE, WRITE, Action, literal, patch_actions
from planner.core.guard.programs import may_touch_files

HOSTS = ("claude", "codex", "gemini", "cursor")
REFUSED = 2
_WRITING_TOOLS = {"write", "edit", "multiedit", "notebookedit", "write_file", "replace", "strreplace"}
_SHELL_TOOLS = {"bash", "powershell", "shell", "run_shell_command", ""}

Payload = dict[str, object]


def run(arguments: list[str]) -> int:
    try:
        if not arguments or arguments[0] not in HOSTS or sys.stdin.isatty():
            print(f"planner hook: give one of {', '.join(HOSTS)}, and its payload on stdin.", file=sys.stderr)
            return 1
        if reason := _respond(arguments[0], json.loads(sys.stdin.buffer.read())):
            sys.stderr.buffer.write(f"{reason}\n".encode(errors="replace"))
            return REFUSED
    except Exception:
        if os.environ.get("PLANNER_DEBUG") == "hook":
            raise
    return 0


def _text(source: Payload, *keys: str) -> str:
    return next((value for key in keys if isinstance(value := source.get(key), str) and value), "")


def _respond(host: str, payload: Payload) -> str:
    """The reason to refuse, or nothing.

    Cursor also runs Claude's hooks, so the payload's shape decides, not the host.
    """
    given = payload.get("tool_input")
    given = given if isinstance(given, dict) else payload
    roots = payload.get("workspace_roots")
    base = _text(payload, "cwd") or (roots[0] if isinstance(roots, list) and roots else ".")
    folder = os.path.realpath(os.path.join(base, _text(given, "dir_path", "working_directory", "workdir")))
    tool, command = _text(payload, "tool_name").lower(), _command(given)
    actions = _file_actions(tool, given, command)
    if not actions and not (tool in _SHELL_TOOLS and may_touch_files(command)):
        return ""

    from pathlib import Path

    from planner.ops.safety.judging import command_actions, judge

    actions = actions or command_actions(command.replace("\\", "/") if tool == "powershell" else command, Path(folder))
    return "\n".join(f"planner: {verdict.message} {verdict.hint}" for verdict in judge(actions, Path(folder))[:3])


def _command(given: Payload) -> str:
    command = given.get("command")
    if isinstance(command, list):
        import shlex

        return shlex.join(map(str, command))
    return _text(given, "command", "input", "patchText")


def _file_actions(tool: str, given: Payload, command: str) -> list[Action]:
    if tool == "apply_patch":
        return patch_actions(command)
    path = literal(_text(given, "file_path", "notebook_path", "path").replace("\\", "/"))
    if path and tool == "delete":
        return [Action(DELETE, path)]
    if not path or tool not in _WRITING_TOOLS:
        return []
    edits = given.get("edits")
    written = [
        _text(edit, "content", "contents", "new_string") for edit in (edits if isinstance(edits, list) else [given])
    ]
    return [Action(WRITE, path, text="\n".join(written))]

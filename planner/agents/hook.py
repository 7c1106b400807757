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
DENY_FLAG = "--deny-json"
_WRITING_TOOLS = {"write", "edit", "multiedit", "notebookedit", "write_file", "replace", "strreplace"}
_SHELL_TOOLS = {"bash", "powershell", "shell", "run_shell_command", ""}

Payload = dict[str, object]


def run(arguments: list[str]) -> int:
    try:
        if not arguments or arguments[0] not in HOSTS or sys.stdin.isatty():
            print(f"planner hook: give one of {', '.join(HOSTS)}, and its payload on stdin.", file=sys.stderr)
            return 1
        payload = json.loads(sys.stdin.buffer.read())
        if _text(payload, "hook_event_name").lower() == "sessionstart":
            print(json.dumps(_greeting(arguments[0], payload)))
        elif reason := _judge(payload):
            if DENY_FLAG in arguments:
                print(json.dumps(_denial(arguments[0], reason)))
                return 0
            sys.stderr.buffer.write(f"{reason}\n".encode(errors="replace"))
            return REFUSED
    except Exception:
        if os.environ.get("PLANNER_DEBUG") == "hook":
            raise
    return 0


def _denial(host: str, reason: str) -> Payload:
    """For a host that starts the hook through a shell which may change its exit code."""
    if host == "gemini":
        return {"decision": "deny", "reason": reason}
    if host == "cursor":
        return {"permission": "deny", "user_message": reason, "agent_message": reason}
    decision = {"permissionDecision": "deny", "permissionDecisionReason": reason}
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **decision}}


def _text(source: Payload, *keys: str) -> str:
    for key in keys:
        value = source.get(key)
        if isinstance(value, str) and value:
            return value
    return ""


def _project_folder(payload: Payload) -> str:
    if cwd := _text(payload, "cwd"):
        return cwd
    roots = payload.get("workspace_roots")
    return str(roots[0]) if isinstance(roots, list) and roots else "."


def _greeting(host: str, payload: Payload) -> Payload:
    from planner.errors import PlannerError
    from planner.ops.agents.brief import brief

    try:
        text = brief(project=os.environ.get("PLANNER_PROJECT") or _project_folder(payload), automated=True).text
    except PlannerError as error:
        text = f"planner: {error.message} {error.hint}"
    if host == "cursor":
        return {"additional_context": text}
    return {"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": text}}


def _judge(payload: Payload) -> str:
    """The reason to refuse, or nothing.

    Cursor also runs Claude's hooks, so the payload's shape decides, not the host.
    """
    given = payload.get("tool_input")
    if not isinstance(given, dict):
        given = payload
    tool = _text(payload, "tool_name").lower()
    command = _command(given)
    actions = _file_actions(tool, given, command)
    is_named = os.environ.get("PLANNER_AGENT") or os.environ.get("PLANNER_ROLE")
    if not (actions or is_named or (tool in _SHELL_TOOLS and may_touch_files(command))):
        return ""

    from pathlib import Path

    from planner.services.guarding.calls import judge
    from planner.services.guarding.paths import command_actions

    folder = Path(_project_folder(payload), _text(given, "dir_path", "working_directory", "workdir")).resolve()
    if tool == "powershell":
        command = command.replace("\\", "/")
    if tool in _SHELL_TOOLS:
        actions = command_actions(command, folder)
    reason = "\n".join(f"planner: {verdict.message} {verdict.hint}" for verdict in judge(actions, folder)[:3])
    if is_named:
        from planner.services.briefing.conduct import review

        return review(actions, folder, was_refused=bool(reason)) or reason
    return reason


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
    if not isinstance(edits, list):
        edits = [given]
    written = [_text(edit, "content", "contents", "new_string") for edit in edits]
    return [Action(WRITE, path, text="\n".join(written))]

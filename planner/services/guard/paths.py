"""From a command or an action to the paths on disk that it would touch."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from planner.core.guard.actions import DELETE, PROPOSE, TAKE_IGNORED, UNKNOWN, Action, literal, unescaped
from planner.core.guard.programs import may_touch_files
from planner.core.protection import PLAN

_WINDOWS_PATH = r"(?i)[\s'\"](?:\.\.?|[a-z]:)\\|\bplan\\[\d*]|\b[a-z]+-(?:item|content|file)\b"
_KNOWN_VARIABLES = ("HOME", "CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR")


def command_actions(command: str, folder: Path) -> list[Action]:
    if not may_touch_files(command):
        return []
    from planner.core.guard.shell import shell_actions

    variables = {name: [literal(os.environ[name])] for name in _KNOWN_VARIABLES if name in os.environ}
    variables["PWD"] = [literal(folder.as_posix())]
    actions = shell_actions(command, variables)
    if "\\" in command and re.search(_WINDOWS_PATH, command):
        actions += shell_actions(command.replace("\\", "/"), variables)  # a tool's name does not tell its shell
    allowed = _kinds_allowed(command)
    return [action for action in actions if action.kind not in allowed]


def _kinds_allowed(command: str) -> set[str]:
    """The kinds of action that this caller is free to take."""
    allowed = set()
    if os.environ.get("PLANNER_AGENT") and not re.search(r"PLANNER_AGENT|\benv\b", command):
        allowed.add(PROPOSE)
    if not os.environ.get("PLANNER_ITEM"):  # outside a run
        allowed.add(TAKE_IGNORED)
    return allowed


def paths_of(action: Action, folder: Path) -> Iterator[Path]:
    """Find the paths that an action touches. A link is followed when it is written through, and not when deleted."""
    for path in _matching(os.path.join(action.folder or literal(str(folder)), action.path), folder):
        if action.sources and os.path.isdir(path):
            for name in _copied_names(action, folder):
                yield Path(os.path.realpath(os.path.join(path, name)))
        elif action.kind == DELETE and os.path.islink(path):
            yield Path(os.path.realpath(os.path.dirname(path)), os.path.basename(path))
        else:
            yield Path(os.path.realpath(path))


def starts_unknown(action: Action) -> bool:
    """Whether a path begins as `$OUT/plan` does, which may or may not be this project's plan."""
    pattern = os.path.join(action.folder, action.path)
    return UNKNOWN in pattern[: f"{pattern}/".rfind(f"/{PLAN}/")]


def _copied_names(action: Action, folder: Path) -> Iterator[str]:
    """The names that a copy or move makes in its target folder."""
    for typed in action.sources:
        for source in _matching(os.path.join(action.folder, typed), folder):
            if source.endswith("/.") and os.path.isdir(source):
                yield from os.listdir(source)
            else:
                yield Path(source).name


def _matching(pattern: str, folder: Path) -> list[str]:
    if UNKNOWN in pattern:
        # What cannot be known is harmless, unless the path around it is plainly in a plan.
        plan_start = f"{pattern}/".rfind(f"/{PLAN}/")
        if plan_start < 0:
            return []
        pattern = literal(str(folder)) + pattern[plan_start:].replace(UNKNOWN, "*")
    plain = pattern.replace("[*]", "").replace("[?]", "").replace("[[]", "")
    if not any(wildcard in plain for wildcard in "*?["):
        return [unescaped(pattern)]
    import glob

    return glob.glob(pattern, recursive=True)


def nearest_folder(path: Path) -> Path:
    return next(above for above in (path, *path.parents) if os.path.isdir(above))

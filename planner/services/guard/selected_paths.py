"""Whether a program that was pointed at a folder would reach a path inside it."""

import os
from itertools import product
from pathlib import Path

from planner.core.guard.actions import DELETE, UNKNOWN, Action, unescaped
from planner.core.guard.find_command import Answers, Found, find_acts, regex_matches
from planner.core.guard.gitignore import Patterns
from planner.core.guard.programs import split_options

_KNOWN_GREP_OPTIONS = {"-e", "-E", "-F", "-P", "-i", "-v", "-z"}


def reaches(action: Action, start: Path, path: Path) -> Answers:
    if _is_spared(action, path):
        return {False}
    if action.expression is None:
        return _passes_greps(action, _as_listed(action, start))
    inside = path.relative_to(start).parts if path.is_relative_to(start) else ()
    way = [_found(action, start, inside[:depth]) for depth in range(len(inside) + 1)]
    acts, passes = find_acts(action.expression, way), _passes_greps(action, way[-1].printed)
    return {all(answers) for answers in product(acts, passes)}


def _is_spared(action: Action, path: Path) -> bool:
    if not action.spared:
        return False
    target = os.path.join(action.folder, action.path if action.kind == DELETE else "")
    relative = Path(os.path.relpath(path, os.path.realpath(unescaped(target)))).as_posix()
    patterns = Patterns(list(action.spared))
    # A folder goes only with its files, and those are judged one by one.
    return path.is_dir() or patterns.matches(relative)


def _as_listed(action: Action, path: Path) -> str:
    if not action.greps or os.path.isabs(action.path):
        return path.as_posix()
    relative = Path(os.path.relpath(path, os.path.realpath(unescaped(action.folder)))).as_posix()
    if action.path.startswith("./"):
        relative = f"./{relative}"
    if action.path.endswith("/"):
        relative += "/"
    return relative


def _found(action: Action, start: Path, inside: tuple[str, ...]) -> Found:
    path = start.joinpath(*inside)
    size = path.stat().st_size if path.exists() else 0
    return Found("/".join([unescaped(action.path).rstrip("/"), *inside]), path.is_dir(), size)


def _passes_greps(action: Action, printed: str) -> Answers:
    answers = {True}
    for arguments in action.greps:
        options, operands = split_options(arguments, "-e")
        pattern = unescaped(options.get("-e") or "".join(operands))
        if UNKNOWN in pattern or not options.keys() <= _KNOWN_GREP_OPTIONS:
            is_found = None
        elif "-F" in options:
            is_found = pattern in printed
        else:
            is_found = regex_matches(pattern, printed, ignore_case="-i" in options)
        if is_found is None:
            answers.add(False)
        elif is_found == ("-v" in options):
            return {False}
    return answers

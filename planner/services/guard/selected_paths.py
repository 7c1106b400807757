"""Whether a program that was pointed at a folder would reach a path inside it."""

import os
from pathlib import Path

from planner.core.guard.actions import DELETE, UNKNOWN, Action, unescaped
from planner.core.guard.find import Answers, Found, find_acts, regex_matches
from planner.core.guard.gitignore import Patterns
from planner.core.guard.programs import split_options


def reaches(action: Action, start: Path, path: Path) -> Answers:
    inside = path.relative_to(start).parts if path.is_relative_to(start) else ()
    if _is_spared(action, path):
        return {False}
    if action.expression is None:
        return _passes_greps(action, _as_listed(action, start))
    way = [_found(action, start, inside[:depth]) for depth in range(len(inside) + 1)]
    acts, passes = find_acts(action.expression, way), _passes_greps(action, way[-1].printed)
    return {one and other for one in acts for other in passes}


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
    return ("./" if action.path.startswith("./") else "") + relative + ("/" if action.path.endswith("/") else "")


def _found(action: Action, start: Path, inside: tuple[str, ...]) -> Found:
    path = start.joinpath(*inside)
    size = path.stat().st_size if path.exists() else 0
    return Found("/".join([unescaped(action.path).rstrip("/"), *inside]), path.is_dir(), size)


def _passes_greps(action: Action, printed: str) -> Answers:
    answers = {True}
    for arguments in action.greps:
        options, operands = split_options(arguments, "-e")
        pattern = unescaped(options.get("-e") or "".join(operands))
        is_found = (
            pattern in printed if "-F" in options else regex_matches(pattern, printed, ignore_case="-i" in options)
        )
        if is_found is None or UNKNOWN in pattern or options.keys() - {"-e", "-E", "-F", "-P", "-i", "-v", "-z"}:
            answers.add(False)
        elif is_found == ("-v" in options):
            return {False}
    return answers

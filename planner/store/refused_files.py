"""Changes that should not be committed unasked: secrets, installed packages and very large files."""

from collections.abc import Mapping
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from stat import S_ISREG

from planner.core.file_kinds import dependency_folder_of, looks_secret
from planner.core.guard.gitignore import Patterns
from planner.store.working_tree import WorkingTree

_LARGEST = 50 * 10**6
_SEARCHED_FOR_A_KEY = 2**16


def refused_files(tree: WorkingTree, changes: Mapping[str, bool], allowed: Patterns) -> dict[str, str]:
    """Each such file or folder, with what it is. `changes` says of each changed file whether it is new."""
    names_in, was_tracked = tree.lister(), cache(partial(tree.trees.has, "HEAD"))
    refused = {}
    for name, is_new in changes.items():
        if is_allowed(tree, name, allowed):
            continue
        folder = dependency_folder_of(name, names_in)
        if folder and not was_tracked(folder):
            refused[folder] = "is a folder of dependencies"
        elif why := _why_refused(tree.top / name, name, is_new=is_new):
            refused[name] = why
    return refused


def is_allowed(tree: WorkingTree, name: str, allowed: Patterns) -> bool:
    return allowed.matches(name.removeprefix(tree.project.code.prefix))


def _why_refused(path: Path, name: str, *, is_new: bool) -> str | None:
    with suppress(OSError):  # it was deleted
        found = path.lstat()
        if found.st_size > _LARGEST:
            return f"is over {_LARGEST // 10**6} MB"
        if is_new and S_ISREG(found.st_mode):
            with open(path, "rb") as file:
                if looks_secret(name, file.read(_SEARCHED_FOR_A_KEY)):
                    return "looks like a secret"
    return None

"""Keeping a project's formatters off plan/, whose snapshots are known by their hashes."""

import re
from pathlib import Path
from typing import NamedTuple

from planner.core.guard.gitignore import ignored_by
from planner.core.protection import PLAN, SNAPSHOT
from planner.services.install.file_edits import Edit, block_edit
from planner.store.disk import read_quietly, text_or_empty
from planner.store.project import Project


class _Formatter(NamedTuple):
    name: str
    own_files: tuple[str, ...]  # glob patterns, any of which shows that it is used
    ignore_file: str | None = None


_FORMATTERS = (
    _Formatter("prettier", (".prettierrc*", "prettier.config.*", ".prettierignore"), ".prettierignore"),
    _Formatter("markdownlint", (".markdownlint.*", ".markdownlintrc", ".markdownlintignore"), ".markdownlintignore"),
    _Formatter("markdownlint-cli2", (".markdownlint-cli2.*",)),
    _Formatter("dprint", ("dprint.json*", ".dprint.json*")),
    _Formatter("biome", ("biome.json*",)),
    _Formatter("mdformat", (".mdformat.toml",)),
)
_TOOL_LISTS = ("package.json", ".pre-commit-config.yaml")
_REWRITING_HOOKS = re.compile(rb"trailing-whitespace|end-of-file-fixer|mdformat|pretty-format-json")
_NAMES_PLAN = re.compile(rb"\bplan\b")


def ignore_edits(project: Project, *, removing: bool = False) -> list[Edit]:
    """Add plan/ to the ignore file of each formatter in use, unless that names it already."""
    root, edits = _root(project), []
    lists = b"".join(read_quietly(root / name) or b"" for name in _TOOL_LISTS)
    for formatter in _FORMATTERS:
        is_used = formatter.name.encode() in lists or any(any(root.glob(name)) for name in formatter.own_files)
        if not formatter.ignore_file or not is_used:
            continue
        path, folder = root / formatter.ignore_file, f"{project.prefix}{PLAN}/"
        if removing or not ignored_by(text_or_empty(path), [f"{folder}1/{SNAPSHOT}"]):
            edits.append(block_edit(path, f"/{folder}", name=f"planner {project.prefix}".strip()))
    return edits


def advice(project: Project) -> list[str]:
    """Say what to exclude, for the formatters whose settings planner does not edit."""
    root = _root(project)
    patterns = [name for formatter in _FORMATTERS if not formatter.ignore_file for name in formatter.own_files]
    settings = [path for pattern in patterns for path in root.glob(pattern)]
    if _REWRITING_HOOKS.search(read_quietly(root / ".pre-commit-config.yaml") or b""):
        settings.append(root / ".pre-commit-config.yaml")
    return [
        f"Exclude {project.prefix}{PLAN}/ in {path.name}. A snapshot that is reformatted no longer matches its hash."
        for path in settings
        if not _NAMES_PLAN.search(read_quietly(path) or b"")
    ]


def _root(project: Project) -> Path:
    return project.repository.root if project.repository else project.root

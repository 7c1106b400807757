"""Judging what a tool call would do. The hook runs this on every call, so it imports little."""

import os
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from planner.core.guard.actions import CLEAN, DELETE, DISCARD, UNKNOWN, WRITE, Action, literal, unescaped
from planner.core.guard.gitignore import Patterns, ignored_by
from planner.core.guard.patterns import find_selects
from planner.core.guard.programs import may_touch_files
from planner.core.protection import BUGFIX, PLAN, SESSION_FILES, Rule, refusal, rule_for
from planner.store.project import Project, find_project, numbered_folders


class Verdict(NamedTuple):
    path: str
    message: str
    hint: str


def command_actions(command: str, folder: Path) -> list[Action]:
    if not may_touch_files(command):
        return []
    from planner.core.guard.shell import shell_actions

    known = {
        name: os.environ[name] for name in ("HOME", "CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR") if name in os.environ
    }
    return shell_actions(
        command, {name: [literal(value)] for name, value in (known | {"PWD": folder.as_posix()}).items()}
    )


def paths_of(action: Action, folder: Path) -> Iterator[Path]:
    """Where an action lands. A link is followed when it is written through, but not when it is deleted."""
    for path in _matching(os.path.join(action.folder or literal(str(folder)), action.path), folder):
        if action.sources and os.path.isdir(path):
            for copied in (
                found for typed in action.sources for found in _matching(os.path.join(action.folder, typed), folder)
            ):
                inside = os.listdir(copied) if copied.endswith("/.") and os.path.isdir(copied) else [Path(copied).name]
                yield from (Path(os.path.realpath(os.path.join(path, name))) for name in inside)
        elif action.kind == DELETE and os.path.islink(path):
            yield Path(os.path.realpath(os.path.dirname(path)), os.path.basename(path))
        else:
            yield Path(os.path.realpath(path))


def _matching(pattern: str, folder: Path) -> list[str]:
    if UNKNOWN in pattern:
        # What cannot be known is harmless, unless the path around it is plainly in a plan.
        if f"/{PLAN}/" not in f"{pattern}/":
            return []
        pattern = (literal(str(folder)) + pattern[f"{pattern}/".rindex(f"/{PLAN}/") :]).replace(UNKNOWN, "*")
    plain = pattern.replace("[*]", "").replace("[?]", "").replace("[[]", "")
    if not any(wildcard in plain for wildcard in "*?["):
        return [unescaped(pattern)]
    import glob

    return glob.glob(pattern, recursive=True)


def nearest_folder(path: Path) -> Path:
    return next(above for above in (path, *path.parents) if os.path.isdir(above))


def judge(actions: list[Action], folder: Path) -> list[Verdict]:
    """A path is judged by the project that the call is made in, and by the one that the path is in."""
    guards: dict[Path, Guard] = {}
    verdicts: list[Verdict] = []
    for action in actions:
        for path in paths_of(action, folder):
            for near in dict.fromkeys(map(nearest_folder, (folder, path))):
                guard = guards[near] = guards.get(near) or Guard(find_project(near))
                verdicts += guard.judge(action, path)
    return list(dict.fromkeys(verdicts))


class Guard:
    def __init__(self, project: Project) -> None:
        self._project = project

    @cached_property
    def _prd_files(self) -> list[str]:
        from planner.store.prd import prd_files

        return [
            name
            for name in prd_files(self._project)
            if (self._project.root / name).exists() or self._project.session_names()
        ]

    @cached_property
    def _patterns(self) -> Patterns:
        return Patterns(list(self._project.settings.protect))

    @cached_property
    def _plan_and_prd(self) -> list[str]:
        plan = self._project.plan
        names = self._project.session_names()
        if not names:
            return self._prd_files
        bugfixes = [f"{name}/{BUGFIX}/{inner}" for name in names for inner in numbered_folders(plan / name / BUGFIX)]
        folders = [f"{PLAN}/{key}" for key in names + bugfixes]
        files = [f"{folder}/{name}" for folder in folders for name in SESSION_FILES]
        existing = [name for name in files if (self._project.root / name).exists()]
        return [PLAN, *folders, *existing, *self._prd_files]

    @cached_property
    def protected(self) -> list[str]:
        """Every protected path that exists, the widest first. A folder that a pattern matches stands for its files."""
        return [*self._plan_and_prd, *self._chosen_under(self._project.root, open_matches=False)]

    def rule(self, display_path: str, *, is_write: bool = False) -> Rule | None:
        project = self._project
        rule = rule_for(tuple(display_path.split("/")))
        if rule and project.session_names():
            return rule
        if rule and project.prd_path().exists():
            return None if display_path.lower() == PLAN else rule
        if self._is_chosen(project.root / display_path):
            return Rule(never_changes=(project.root / display_path).exists())
        is_text = display_path.lower().endswith((".md", ".markdown", ".txt"))
        if not is_write and is_text and self.is_prd(display_path):
            return Rule()
        return None

    def _is_chosen(self, path: Path) -> bool:
        """Whether the `protect` setting takes it in."""
        if not self._project.settings.protect or self._project.root not in path.parents:
            return False
        return self._patterns.matches(self._project.disk.display_path(path), is_folder=_is_real_folder(path))

    def _chosen_under(self, path: Path, *, open_matches: bool) -> Iterator[str]:
        """What the `protect` setting takes in, at or under `path`. With `open_matches`, also in a matched folder."""
        root = self._project.root
        if not self._project.settings.protect:
            return
        if root.is_relative_to(path):
            path = root
        elif not path.is_relative_to(root):
            return
        display_path = self._project.disk.display_path(path)
        if self._is_chosen(path):
            yield display_path
            if not open_matches:
                return
        if path == root or (_is_real_folder(path) and self._patterns.may_match_inside(display_path)):
            for child in _children(path):
                yield from self._chosen_under(child, open_matches=open_matches)

    def is_prd(self, display_path: str) -> bool:
        return display_path.lower() in [name.lower() for name in self._prd_files]

    def judge(self, action: Action, path: Path) -> Iterator[Verdict]:
        display_path = self._project.disk.display_path(path)
        rule = self.rule(display_path, is_write=action.kind in (WRITE, DISCARD)) if action.filters is None else None
        if action.kind == WRITE and (path.name == ".gitignore" or path.parts[-2:] == ("info", "exclude")):
            yield from self._ignoring(action.text, path)
        elif action.filters is not None:
            yield from self._found(action, path)
        elif action.kind == DELETE:
            harmed = display_path if rule else next(self._under(path), None)
            if harmed:
                yield _verdict(harmed, DELETE)
        elif rule and (rule.never_changes or rule.planner_only) and action.kind != CLEAN:
            yield _verdict(display_path, WRITE, rule)
        elif action.kind == WRITE and rule and path.is_dir():
            yield _verdict(display_path, WRITE, Rule(planner_only=True))
        elif action.kind in (DISCARD, CLEAN):
            yield from self._lost_to_git(action, path)

    def _under(self, folder: Path, *, open_matches: bool = True) -> Iterator[str]:
        """Lazy, so that the tree is walked only as far as the first path that is harmed."""
        if folder.exists():
            yield from self._plan_and_prd_under(folder)
            yield from self._chosen_under(folder, open_matches=open_matches)

    def _plan_and_prd_under(self, folder: Path) -> list[str]:
        return [name for name in self._plan_and_prd if (self._project.root / name).is_relative_to(folder)]

    def _found(self, action: Action, start: Path) -> Iterator[Verdict]:
        for name in self._under(start):
            inside = (self._project.root / name).relative_to(start).parts
            printed = "/".join([action.path.rstrip("/"), *inside])
            rule = self.rule(name) or Rule()
            is_harmed = action.kind == DELETE or rule.never_changes or rule.planner_only
            if is_harmed and find_selects(
                action.filters or (), printed, len(inside), is_folder=(self._project.root / name).is_dir()
            ):
                yield _verdict(name, action.kind, rule)
                return

    def _lost_to_git(self, action: Action, path: Path) -> Iterator[Verdict]:
        """Throwing away a whole tree's changes is harmless while the plan has none."""
        from planner.store.git import Git

        names = self._under(path) if action.kind == CLEAN else self._plan_and_prd_under(path)
        if not (inside := [name for name in names if (self._project.root / name).is_file()]):
            return
        git = Git(self._project)
        if action.kind == CLEAN:
            lost = set(inside).difference(git.names("ls-files", "-z"))
        else:
            revision = action.revision if action.revision and not action.revision.startswith("-") else "HEAD"
            lost = (
                set(
                    git.names(
                        "diff", "--name-only", "--relative", "--no-renames", "-z", revision.replace(UNKNOWN, ""), "--"
                    )
                )
                if self._project.repository
                else set(inside)
            )
        for name in [name for name in inside if name in lost and (action.kind == CLEAN or name.startswith(f"{PLAN}/"))][
            :1
        ]:
            hint = (
                "Commit the plan first, or name only the other files. `planner undo` takes back a change to the plan."
            )
            yield Verdict(name, f"git would throw away {name}, or changes to it.", hint)

    def _ignoring(self, text: str, path: Path) -> Iterator[Verdict]:
        project = self._project
        base = path.parent if path.name == ".gitignore" or not project.repository else project.repository.root
        files = {
            (project.root / name).relative_to(base).as_posix(): name
            for name in self._under(base, open_matches=False)
            if (project.root / name).is_file()
        }
        for hidden in ignored_by(text, list(files))[:1]:
            yield _verdict(files[hidden], "ignore")


def _is_real_folder(path: Path) -> bool:
    """To git, a link to a folder is a file."""
    return os.path.isdir(path) and not os.path.islink(path)


def _children(folder: Path) -> list[Path]:
    try:
        return sorted(folder.iterdir())
    except OSError:
        return []


def _verdict(display_path: str, kind: str, rule: Rule | None = None) -> Verdict:
    return Verdict(display_path, *refusal(display_path, kind, rule or Rule()))

"""Judging what an action would do to one plan."""

import os
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from planner.core.guard.actions import CLEAN, DELETE, DISCARD, UNKNOWN, WRITE, Action
from planner.core.guard.gitignore import Patterns, ignored_by
from planner.core.protection import OWN_SETTINGS, PLAN, SESSION_FILES, Rule, refusal, rule_for_path
from planner.services.guard.paths import starts_unknown
from planner.services.guard.selected_paths import reaches
from planner.store.local.log_position import LOG
from planner.store.project import Project
from planner.store.session import session_keys

FOLDERS_SEARCHED = 200


class Verdict(NamedTuple):
    """Why something may not be done to a path."""

    path: str
    message: str
    hint: str


def seen_from(folder: Path, project: Project, verdict: Verdict) -> Verdict:
    """Reword a verdict on another plan than the folder's own, so that it says which."""
    from planner.store.all_projects import with_project

    place = Path(os.path.relpath(project.root, folder)).as_posix()
    if place == ".":
        return verdict
    path = Path(os.path.normpath(Path(place, verdict.path))).as_posix()
    return Verdict(path, verdict.message.replace(verdict.path, path, 1), with_project(verdict.hint, place))


class Guard:
    """Knows which of a project's paths are protected, and what would harm them."""

    def __init__(self, project: Project) -> None:
        self.project = project

    @cached_property
    def _prd_files(self) -> list[str]:
        from planner.store.prd import prd_files

        return [
            name
            for name in prd_files(self.project)
            if self.project.path_of(name).exists() or self.project.session_names()
        ]

    @cached_property
    def _patterns(self) -> Patterns:
        return Patterns(list(self.project.settings.protect))

    @cached_property
    def _plan_and_prd(self) -> list[str]:
        return self._plan_files + self._prd_files

    @cached_property
    def _plan_files(self) -> list[str]:
        keys = session_keys(self.project, self.project.session_names())
        if not keys:
            return []
        folders = [f"{PLAN}/{key}" for key in sorted(keys, key=lambda key: key.count("/"))]
        files = [f"{folder}/{name}" for folder in folders for name in SESSION_FILES]
        existing = [name for name in files if self.project.path_of(name).exists()]
        if self.project.settings.inherit:
            existing.append(OWN_SETTINGS)
        return [PLAN, *folders, *existing]

    @cached_property
    def protected(self) -> list[str]:
        """Every protected path that exists, the widest first. A folder that a pattern matches stands for its files."""
        return [*self._plan_and_prd, *self._in_protect_setting_under(self.project.root, open_matches=False)]

    def rule(self, display_path: str, *, is_write: bool = False) -> Rule | None:
        """How a path is protected, if it is. With `is_write`, those that may only not be deleted are left out."""
        project = self.project
        rule = rule_for_path(display_path)
        if rule and project.session_names():
            return rule
        if rule and project.prd_path().exists():
            return None if display_path.lower() == PLAN else rule
        if self._is_in_protect_setting(project.root / display_path):
            return Rule(never_changes=(project.root / display_path).exists())
        if not is_write and self._is_needed_by_the_plan(display_path):
            return Rule()
        return None

    def _is_needed_by_the_plan(self, display_path: str) -> bool:
        if display_path == OWN_SETTINGS:
            return self.project.settings.inherit and bool(self.project.session_names())
        is_text = display_path.lower().endswith((".md", ".markdown", ".txt"))
        return is_text and self.is_prd(display_path)

    def _is_in_protect_setting(self, path: Path) -> bool:
        """Whether the `protect` setting takes it in."""
        if not self.project.settings.protect or self.project.root not in path.parents:
            return False
        return self._patterns.matches(self.project.name_of(path), is_folder=is_real_folder(path))

    def _in_protect_setting_under(self, path: Path, *, open_matches: bool) -> Iterator[str]:
        """What the `protect` setting takes in, at or under `path`. With `open_matches`, also in a matched folder."""
        root = self.project.root
        if not self.project.settings.protect:
            return
        if root.is_relative_to(path):
            path = root
        elif not path.is_relative_to(root):
            return
        display_path = self.project.name_of(path)
        if self._is_in_protect_setting(path):
            yield display_path
            if not open_matches:
                return
        may_hold_a_match = is_real_folder(path) and self._patterns.may_match_inside(display_path)
        if path == root or may_hold_a_match:
            for child in children(path):
                yield from self._in_protect_setting_under(child, open_matches=open_matches)

    def is_prd(self, display_path: str) -> bool:
        return display_path.lower() in [name.lower() for name in self._prd_files]

    def judge(self, action: Action, path: Path) -> Iterator[Verdict]:
        if action.kind == WRITE and is_ignore_file(path):
            return self._ignoring(action.text, path)
        if _picks_among_files(action):
            return self._selected(action, path)
        if starts_unknown(action) and self._can_be_restored(self.project.name_of(path)):
            return iter(())
        if action.kind == DELETE:
            return self._deleting(path)
        if action.kind == CLEAN:
            return self._cleaning(action, path)
        return self._overwriting(action, path)

    def _deleting(self, path: Path) -> Iterator[Verdict]:
        display_path = self.project.name_of(path)
        if self.rule(display_path):
            yield _verdict(display_path, DELETE)
        elif inside := next(self._under(path), None):
            yield _verdict(inside, DELETE)

    def _overwriting(self, action: Action, path: Path) -> Iterator[Verdict]:
        display_path = self.project.name_of(path)
        rule = self.rule(display_path, is_write=True)
        if rule and rule.forbids_writing:
            yield _verdict(display_path, WRITE, rule)
        elif action.kind == DISCARD:
            yield from self._discarding(action, path)
        elif rule and path.is_dir():
            yield _verdict(display_path, WRITE, Rule(planner_only=True))

    def _under(self, folder: Path, *, open_matches: bool = True) -> Iterator[str]:
        """The protected paths in a folder. The tree is walked only as far as the caller reads."""
        if folder.exists():
            yield from self._plan_and_prd_under(folder)
            yield from self._in_protect_setting_under(folder, open_matches=open_matches)

    def _plan_and_prd_under(self, folder: Path) -> list[str]:
        names = self._plan_and_prd if self._may_hold_the_prd(folder) else self._plan_files
        return [name for name in names if self.project.path_of(name).is_relative_to(folder)]

    def _may_hold_the_prd(self, folder: Path) -> bool:
        """Whether the PRD must be read to find its parts in a folder. All of those are Markdown."""
        listings = [files for _, _, files in islice(os.walk(folder), FOLDERS_SEARCHED)]
        has_markdown = any(name.lower().endswith((".md", ".markdown")) for files in listings for name in files)
        is_unsure = not 0 < len(listings) < FOLDERS_SEARCHED
        return has_markdown or is_unsure or self.project.prd_path().is_relative_to(folder)

    def _selected(self, action: Action, start: Path) -> Iterator[Verdict]:
        for name in self._under(start):
            rule = self.rule(name) or Rule()
            if action.kind != DELETE and not rule.forbids_writing:
                continue
            answers = reaches(action, start, self.project.path_of(name))
            if True not in answers:
                continue
            if answers == {True} or not self._can_be_restored(name):
                yield _verdict(name, action.kind, rule)
                return

    def _can_be_restored(self, display_path: str) -> bool:
        """Whether a copy of a path is kept. A command that only may harm such a path goes through."""
        if display_path not in self._plan_and_prd:
            return False
        return (self.project.worktree_state / LOG).exists() or self._is_committed

    @cached_property
    def _is_committed(self) -> bool:
        from planner.store.git import Git

        git = Git(self.project)
        return bool(git.files_at("HEAD", PLAN)) and not set(git.uncommitted()).intersection(self._plan_and_prd)

    def _cleaning(self, action: Action, path: Path) -> Iterator[Verdict]:
        from planner.store.git import Git

        if files := self._reached(action, path, self._under(path)):
            tracked = set(Git(self.project).names("ls-files", "-z"))
            if untracked := [name for name in files if name not in tracked]:
                yield _lost_to_git(untracked[0])

    def _discarding(self, action: Action, path: Path) -> Iterator[Verdict]:
        """Judge git throwing away a whole tree's changes, which is harmless while the plan has none."""
        lost = [
            name for name in self._reached(action, path, self._plan_and_prd_under(path)) if name.startswith(f"{PLAN}/")
        ]
        if lost and self.project.repository:
            changed = self._changed_since(action.revision)
            lost = [name for name in lost if name in changed]
        if lost:
            yield _lost_to_git(lost[0])

    def _changed_since(self, revision: str) -> set[str]:
        from planner.store.git import Git

        if not revision or revision.startswith("-"):
            revision = "HEAD"
        revision = revision.replace(UNKNOWN, "")
        return set(Git(self.project).names("diff", "--name-only", "--relative", "--no-renames", "-z", revision, "--"))

    def _ignoring(self, text: str, path: Path) -> Iterator[Verdict]:
        project = self.project
        base = path.parent
        if path.name == "exclude" and project.repository:
            base = project.repository.root
        files = self._files_among(self._under(base, open_matches=False))
        from_base = {project.path_of(name).relative_to(base).as_posix(): name for name in files}
        if hidden := ignored_by(text, list(from_base)):
            yield _verdict(from_base[hidden[0]], "ignore")

    def _reached(self, action: Action, start: Path, names: Iterable[str]) -> list[str]:
        return [name for name in self._files_among(names) if True in reaches(action, start, self.project.path_of(name))]

    def _files_among(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if self.project.path_of(name).is_file()]


def is_ignore_file(path: Path) -> bool:
    return path.name == ".gitignore" or path.parts[-2:] == ("info", "exclude")


def _picks_among_files(action: Action) -> bool:
    """Whether it acts on only some of what is under its path, as after `find`, `grep` or `--exclude`."""
    if action.expression is not None or action.greps:
        return True
    return bool(action.spared) and action.kind in (DELETE, WRITE)


def is_real_folder(path: Path) -> bool:
    """Whether it is a folder, and no link to one, which to git is a file."""
    return os.path.isdir(path) and not os.path.islink(path)


def children(folder: Path) -> list[Path]:
    try:
        return sorted(folder.iterdir())
    except OSError:
        return []


def _verdict(display_path: str, kind: str, rule: Rule | None = None) -> Verdict:
    return Verdict(display_path, *refusal(display_path, kind, rule or Rule()))


def _lost_to_git(display_path: str) -> Verdict:
    hint = "Commit the plan first, or name only the other files. `planner undo` takes back a change to the plan."
    return Verdict(display_path, f"git would throw away {display_path}, or changes to it.", hint)

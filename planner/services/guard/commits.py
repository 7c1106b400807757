"""Judging what is staged, or what a range of commits did."""

import posixpath
import shlex
from collections.abc import Collection, Iterator
from typing import NamedTuple

from planner.core.backlog.file import TasksFile, as_tasks
from planner.core.first_few import listing
from planner.core.hashes import seal
from planner.core.journal.lines import decode_journal, lines_by_id
from planner.core.journal.records import file_seals, has_beginning, in_causal_order
from planner.core.protection import (
    HISTORY,
    METADATA,
    OWN_SETTINGS,
    PLAN,
    TASKS,
    Rule,
    prefix_of_plan,
    refusal,
    rule_for_path,
    session_key_of,
)
from planner.core.recovery.sources import InGit, Logged, WorkingSession
from planner.core.recovery.whole_plan import WholeSession, whole_plan
from planner.core.text import decode_lines
from planner.errors import SessionFileError, UsageError
from planner.services.guard.protected_paths import Guard, Verdict, seen_from
from planner.services.load.versions import FileVersions
from planner.services.recovery.findings import check_losses
from planner.services.recovery.in_git import follow, sessions_at
from planner.store.all_projects import all_projects
from planner.store.git import Git, letters_by_name
from planner.store.git_journals import JournalLines, being_merged, commits, staged
from planner.store.project import Project
from planner.store.session import parse_metadata
from planner.store.settings import says_inherit

_RESTORE = "Run `planner restore`, and stage the result."
_RESTORE_OR_ACCEPT = "Run `planner restore` or, if that was meant, `planner restore --accept`. Then stage plan/."
_RESTORE_OR_MOVE = f"{_RESTORE} If the PRD has moved, run `planner start --prd FILE` instead."


class Span(NamedTuple):
    """A change between two revisions, of which "" is the index."""

    old: str
    new: str
    merged: list[str]  # the commits that the change takes in
    changed: dict[str, str]  # git's letter for each path, from the repository's root


def judge_commits(project: Project, since: str | None) -> Iterator[Verdict]:
    """Judge every plan in the repository: from HEAD to the index, or from where HEAD parted from `since` to HEAD."""
    span, top = _span(Git(project.top), since), project.top
    prefixes = {other.prefix for other in all_projects(project)} | {project.prefix}
    prefixes.update(prefix for prefix in map(prefix_of_plan, span.changed) if prefix is not None)
    for prefix in sorted(prefixes):
        other = Project(top.root / prefix, top.repository)
        if prefix and _has_moved(other, span):
            continue
        verdicts = Changeset(other, span).verdicts() if other.root.is_dir() else _deleted_whole(other, span)
        yield from (seen_from(project.root, other, verdict) for verdict in verdicts)


def _span(git: Git, since: str | None) -> Span:
    git.require("rev-parse", "--git-dir")
    if not since:
        return Span("HEAD", "", being_merged(git), _changed_paths(git, "--cached"))
    base = git.line_or_empty("merge-base", "--end-of-options", since, "HEAD")
    if not base:
        raise UsageError(
            f"'{since}' is not a commit that shares history with HEAD.",
            "Name a branch or commit. In CI, fetch the whole history.",
        )
    return Span(base, "HEAD", ["HEAD"], _changed_paths(git, base, "HEAD"))


def _changed_paths(git: Git, *revisions: str) -> dict[str, str]:
    return letters_by_name(git.require("diff", "--name-status", "--no-renames", "-z", *revisions))


def _session_files(span: Span, prefix: str, status: str) -> set[str]:
    paths = (path for path, letter in span.changed.items() if letter == status and prefix_of_plan(path) == prefix)
    return {path.removeprefix(prefix) for path in paths}


def _has_moved(project: Project, span: Span) -> bool:
    """Whether a project's folder was renamed or archived, so that all of its plan arrives in one other place."""
    gone = _session_files(span, project.prefix, "D")
    if not gone or project.session_names():
        return False
    places = {prefix_of_plan(path) for path, letter in span.changed.items() if letter == "A"}
    return any(gone <= _session_files(span, place, "A") for place in places if place is not None)


def _deleted_whole(project: Project, span: Span) -> Iterator[Verdict]:
    if _session_files(span, project.prefix, "D"):
        back = f"git checkout {span.old[:12]} -- {shlex.quote(f':/{project.prefix}')}"
        hint = f"`{back}` brings it back. To retire the whole project, commit with --no-verify."
        yield Verdict(PLAN, refusal(PLAN, "delete", Rule()).message, hint)


class Changeset:
    """What a span did to one plan."""

    def __init__(self, project: Project, span: Span) -> None:
        self._project, self._git, self._guard = project, Git(project), Guard(project)
        self._old, self._new, self._merged = span.old, span.new, span.merged
        self._changed: dict[str, str] = {}  # git's letter for each path, from the project's root
        for path, status in span.changed.items():
            matters_anywhere = status == "D" or path.endswith(".gitignore")  # the PRD may be outside the project
            if matters_anywhere or path.startswith(project.prefix):
                self._changed[posixpath.relpath(f"/{path}", f"/{project.prefix}")] = status

    def verdicts(self) -> Iterator[Verdict]:
        kept: set[str] = set()
        whole: dict[str, WholeSession] = {}
        if self._merged or any(map(rule_for_path, self._changed)):
            kept = sessions_at(self._git, self._new)
            whole = self._whole_plan(kept)
        sessions = kept.union(whole)
        for display_path, status in self._changed.items():
            if rule_for_path(display_path) and session_key_of(display_path) not in sessions:
                continue  # its session was reverted, or accepted as gone
            yield from self._judge_file(display_path, status)
        for finding in check_losses(whole):
            has_lost_items = finding.code == "items-lost" and finding.path in self._changed
            if has_lost_items or finding.code == "changes-missing":
                yield Verdict(str(finding.path), finding.message, _RESTORE_OR_ACCEPT)
        if any(display_path.endswith(".gitignore") for display_path in self._changed):
            for hidden in self._git.ignored(self._guard.protected)[:1]:
                yield Verdict(hidden, *refusal(hidden, "ignore", Rule()))

    def _judge_file(self, display_path: str, status: str) -> Iterator[Verdict]:
        if display_path.startswith("../") and status != "D":
            return
        rule_in_plan = rule_for_path(display_path)
        rule = rule_in_plan or self._guard.rule(display_path)
        if status in ("D", "T"):  # deleted, or replaced by a link
            if rule or self._was_protected(display_path):
                hint = _RESTORE_OR_ACCEPT if rule_in_plan else _RESTORE_OR_MOVE
                yield Verdict(display_path, refusal(display_path, "delete", Rule()).message, hint)
        elif rule and status != "U":
            try:
                yield from self._content(display_path, rule)
            except SessionFileError as error:
                yield Verdict(display_path, error.message, error.hint)

    def _whole_plan(self, kept: set[str]) -> dict[str, WholeSession]:
        """Work out what the plan should hold from these commits alone. The uncommitted may wait for a later one."""
        earlier, in_effect, reverted = sessions_at(self._git, self._old), JournalLines(), JournalLines()
        for key in earlier:
            in_effect[key] = lines_by_id((self._file(self._old, key, HISTORY) or b"").split(b"\n"))
        if self._merged:
            follow(commits(self._git, *self._merged, "--not", self._old), in_effect, reverted)
        if not self._new and self._project.repository:
            follow([staged(self._git, self._project.repository)], in_effect, reverted)
        versions = FileVersions(self._project)
        log = Logged() if kept else Logged(let_go=versions.log.let_go)  # no session is left to hold an acceptance
        working = {key: self._working(key) for key in kept}
        return whole_plan(working, log, InGit(in_effect, reverted, at_head=earlier), versions.copies)

    def _working(self, key: str) -> WorkingSession:
        records = in_causal_order(decode_journal(self._file(self._new, key, HISTORY)).records)
        return WorkingSession(records, as_tasks(self._file(self._new, key, TASKS), TASKS))

    def _file(self, revision: str, key: str, name: str) -> bytes | None:
        return self._git.file(revision, f"{PLAN}/{key}/{name}")

    def _was_protected(self, display_path: str) -> bool:
        """Whether a deleted file was protected. The guard goes by the files on disk, and those may all be gone."""
        if display_path == OWN_SETTINGS:
            return says_inherit(self._git.file(self._old, display_path)) and bool(self._project.session_names())
        return display_path.lower() in ("prd.md", "spec/spec.md") and not self._project.prd_path().exists()

    def _content(self, display_path: str, rule: Rule) -> Iterator[Verdict]:
        folder, _, name = display_path.rpartition("/")
        old, new = self._git.file(self._old, display_path), self._git.file(self._new, display_path) or b""
        journal = decode_journal(self._git.file(self._new, f"{folder}/{HISTORY}") if folder else None)
        if rule.never_changes:
            recorded = file_seals(journal.records, name)
            if _was_rewritten(old, new, recorded):
                yield Verdict(display_path, refusal(display_path, "write", rule).message, _RESTORE)
        elif name == METADATA and rule.planner_only:
            parse_metadata(decode_lines(new, display_path), display_path)
        elif name == HISTORY and rule.planner_only:
            has_lost_its_beginning = old and not has_beginning(journal.records)
            if journal.damaged or has_lost_its_beginning:
                message = f"{display_path} has lost its first record, or gained lines that are no records."
                yield Verdict(display_path, message, _RESTORE)
        elif name == TASKS and rule.planner_only:
            lost = _lost_ids(old, new, display_path)
            if lost and not journal.records:
                hint = "Take the file from git again. If that was meant, `planner migrate` adopts it as it is."
                yield Verdict(display_path, f"{display_path} has lost {listing(lost)}.", hint)


def _was_rewritten(old: bytes | None, new: bytes, recorded_seals: Collection[str]) -> bool:
    if recorded_seals:
        return seal(new) not in recorded_seals
    return old is not None and seal(old) != seal(new)


def _lost_ids(old: bytes | None, new: bytes, display_path: str) -> list[str]:
    items, before = TasksFile(new, display_path).backlog.items, as_tasks(old, display_path)
    if not before:
        return []
    return [name for name in before.backlog.items if name not in items]

"""The records that git holds of a plan, sorted by whether they are on this branch."""

import json
from collections.abc import Callable, Iterable, Mapping
from typing import TypeVar

from planner.core.protection import PLAN, SESSION_FILES, rule_for, session_key_of
from planner.core.recovery.sources import InGit
from planner.services.load.versions import FileVersions
from planner.store.cache import CacheEntry
from planner.store.disk import file_signature
from planner.store.git import Git
from planner.store.git_journals import JournalChange, JournalLines, being_merged, commits, staged
from planner.store.git_stashes import list_stashes
from planner.store.local.committed_records import committed_records, keep_committed_records
from planner.store.project import Project
from planner.store.repository import Repository

Old = TypeVar("Old")
New = TypeVar("New")


def in_git(versions: FileVersions) -> InGit:
    """Reads the journals in HEAD's history, a merge under way, the index, other branches, stashes and reflogs."""
    git, project = versions.git, versions.project
    if not project.repository:
        return InGit()
    on_branch, off_branch = JournalLines(), JournalLines()
    tips = []
    if project.commit:
        merging = being_merged(git)
        tips = ["HEAD", *merging]
        on_branch, off_branch = _history_up_to(project.commit, project, project.repository)
        if merging:
            follow(commits(git, *merging, "--not", "HEAD"), on_branch, off_branch)
    stashed = [stash.commit for stash in reversed(list_stashes(git))]
    dropped = JournalLines()
    _collect(commits(git, "--reflog", "--not", "--all", *stashed), dropped)
    _collect(commits(git, "--exclude=refs/stash", "--all", "--not", *tips), off_branch)
    _add_pruned(versions, dropped, [on_branch, off_branch])  # before the index and the stashes, which are no commits
    follow([staged(git, project.repository)], on_branch, off_branch)
    if stashed:
        _collect(commits(git, *stashed, "--not", *tips), off_branch)
    return InGit(
        on_branch=on_branch,
        off_branch=off_branch,
        dropped=dropped,
        at_head=sessions_at(git, "HEAD"),
        ever_had=lambda key: bool(git.commits_touching(f"{PLAN}/{key}")),
        records_at=versions.records_at,
    )


def _history_up_to(head: str, project: Project, repository: Repository) -> tuple[JournalLines, JournalLines]:
    """The records in HEAD's history, and those that were reverted. Only the commits since the last time are read."""
    git = Git(project)
    entry = CacheEntry(project, "history-of-head", file_signature(repository.common / "shallow"))
    cached_at, *cached = json.loads(entry.read() or b"[null, {}, {}]")
    on_branch, reverted = (_recoded(journals, lambda line: line.encode("latin-1")) for journals in cached)
    if cached_at == head:
        return on_branch, reverted
    if cached_at and git.ask("merge-base", "--is-ancestor", cached_at, head) is not None:
        follow(commits(git, head, f"^{cached_at}"), on_branch, reverted)
    else:
        on_branch, reverted = JournalLines(), JournalLines()
        follow(commits(git, head), on_branch, reverted)
    cached = [_recoded(journals, lambda line: line.decode("latin-1")) for journals in (on_branch, reverted)]
    entry.write(json.dumps([head, *cached]).encode())
    return on_branch, reverted


def _recoded(journals: Mapping[str, Mapping[str, Old]], recode: Callable[[Old], New]) -> dict[str, dict[str, New]]:
    return {key: {name: recode(line) for name, line in lines.items()} for key, lines in journals.items()}


def sessions_at(git: Git, revision: str) -> set[str]:
    """The keys of the sessions that a revision has. The revision "" is the index."""
    paths = git.files_at(revision, PLAN) if revision else git.names("ls-files", "-z", "--", PLAN)
    return {session_key_of(path) for path in paths if is_session_file(path)}


def is_session_file(display_path: str) -> bool:
    parts = tuple(display_path.split("/"))
    return parts[-1] in SESSION_FILES and rule_for(parts) is not None


def follow(changes: Iterable[JournalChange], on_branch: JournalLines, reverted: JournalLines) -> None:
    """A record is on the branch from the commit that adds it until one that reverts it. No other takes it away."""
    for change in changes:
        for key, lines in change.added.items():
            kept, gone = on_branch.setdefault(key, {}), reverted.setdefault(key, {})
            for record_id, line in lines.items():
                if not (change.is_merge and record_id in gone):
                    kept.setdefault(record_id, line)
            if change.is_revert:
                for record_id, line in change.removed[key].items():
                    gone[record_id] = kept.pop(record_id, line)


def _collect(changes: Iterable[JournalChange], journals: JournalLines) -> None:
    """Puts every record that these commits added into `journals`."""
    for change in changes:
        for key, lines in change.added.items():
            journals.setdefault(key, {}).update(lines)


def _add_pruned(versions: FileVersions, dropped: JournalLines, reachable: list[JournalLines]) -> None:
    """Adds to `dropped` the log's records that were once seen in a commit, and are in none now.

    Git forgets a dropped commit when its reflog expires, and its records must not be missed from then on.
    """
    remembered = committed_records(versions.project)
    ever_committed = set(remembered)
    for key, session in versions.log.sessions.items():
        still_committed = set().union(*(journals.get(key, ()) for journals in reachable))
        dropped_lines = dropped.setdefault(key, {})
        ever_committed |= session.lines.keys() & still_committed.union(dropped_lines)
        for record_id in (session.lines.keys() & ever_committed) - still_committed:
            dropped_lines[record_id] = session.lines[record_id]
    if ever_committed != remembered:
        keep_committed_records(versions.project, ever_committed)

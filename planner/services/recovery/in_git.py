"""What git holds of a plan, sorted by whether it is owed."""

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
from planner.store.local.remembered import committed_records, keep_committed_records
from planner.store.project import Project

Old = TypeVar("Old")
New = TypeVar("New")


def in_git(versions: FileVersions) -> InGit:
    git, project = versions.git, versions.project
    if not project.repository:
        return InGit()
    head = ["HEAD", *being_merged(git)] if project.commit else []
    standing, parked = _history(git, project)
    follow(commits(git, *head[1:], "--not", "HEAD") if head[1:] else (), standing, parked)
    stashed = [stash.commit for stash in reversed(list_stashes(git))]
    dropped = _added(commits(git, "--reflog", "--not", "--all", *stashed), {})
    _remember(
        versions,
        dropped,
        [standing, parked, _added(commits(git, "--exclude=refs/stash", "--all", "--not", *head), parked)],
    )
    follow([staged(git, project.repository)], standing, parked)
    _added(commits(git, *stashed, "--not", *head) if stashed else (), parked)
    return InGit(
        standing=standing,
        parked=parked,
        dropped=dropped,
        at_head=sessions_at(git, "HEAD"),
        ever_had=lambda key: bool(git.commits_touching(f"{PLAN}/{key}")),
        records_at=versions.records_at,
    )


def _history(git: Git, project: Project) -> tuple[JournalLines, JournalLines]:
    """What stands in HEAD's history, and what was reverted. Only the commits since the last time are read."""
    head, repository = project.commit, project.repository
    shallow = file_signature(repository.common / "shallow") if repository else ""
    entry = CacheEntry(project, "history-of-head", shallow)
    known, *stored = json.loads(entry.read() or b"[null, {}, {}]")
    if not head or (known and known != head and git.ask("merge-base", "--is-ancestor", known, head) is None):
        known, stored = None, [{}, {}]
    standing, reverted = (_recoded(held, lambda line: line.encode("latin-1")) for held in stored)
    if head and known != head:
        follow(commits(git, head, *([f"^{known}"] if known else [])), standing, reverted)
        stored = [_recoded(held, lambda line: line.decode("latin-1")) for held in (standing, reverted)]
        entry.write(json.dumps([head, *stored]).encode())
    return standing, reverted


def _recoded(held: Mapping[str, Mapping[str, Old]], recode: Callable[[Old], New]) -> dict[str, dict[str, New]]:
    return {key: {name: recode(line) for name, line in lines.items()} for key, lines in held.items()}


def sessions_at(git: Git, revision: str) -> set[str]:
    """The revision "" is the index."""
    paths = git.files_at(revision, PLAN) if revision else git.names("ls-files", "-z", "--", PLAN)
    files = (path for path in paths if path.rpartition("/")[2] in SESSION_FILES)
    return {session_key_of(path) for path in files if rule_for(tuple(path.split("/")))}


def follow(changes: Iterable[JournalChange], standing: JournalLines, reverted: JournalLines) -> None:
    """A record stands from the commit that adds it until one that reverts it. No other commit may take it away."""
    for change in changes:
        for key, lines in change.added.items():
            own, gone = standing.setdefault(key, {}), reverted.setdefault(key, {})
            for name, line in lines.items():
                if not (change.is_merge and name in gone):
                    own.setdefault(name, line)
            for name, line in change.removed[key].items() if change.is_revert else ():
                gone[name] = own.pop(name, line)


def _added(changes: Iterable[JournalChange], held: JournalLines) -> JournalLines:
    for change in changes:
        for key, lines in change.added.items():
            held.setdefault(key, {}).update(lines)
    return held


def _remember(versions: FileVersions, dropped: JournalLines, others: list[JournalLines]) -> None:
    """Git forgets a dropped commit when its reflog expires, and the log's records must not be missed from then on."""
    kept = committed_records(versions.project)
    known = set(kept)
    for key, session in versions.log.sessions.items():
        live = set().union(*(held.get(key, ()) for held in others))
        known.update(session.lines.keys() & live.union(dropped.get(key, ())))
        dropped.setdefault(key, {}).update(
            {name: session.lines[name] for name in (session.lines.keys() & known) - live}
        )
    if known != kept:
        keep_committed_records(versions.project, known)

"""Putting a session's journal and backlog right. The journal says what was acknowledged."""

from planner.core.backlog.changes import Placement, inverse
from planner.core.backlog.file import TasksFile, as_tasks
from planner.core.hashing import seal
from planner.core.journal.applying import apply_changes, not_included
from planner.core.journal.difference import between
from planner.core.journal.lines import decode_journal, encode_records
from planner.core.journal.records import Record, has_beginning, in_causal_order
from planner.core.protection import HISTORY, METADATA, TASKS
from planner.services.loading.outside import ledger_up_to_date
from planner.services.loading.versions import FileVersions
from planner.services.recovery.mends import FileRepair, problem_with
from planner.store.disk import read_quietly
from planner.store.journal import stamped
from planner.store.session import Session


def outside_damage(session: Session, tasks: TasksFile, records: list[Record]) -> list[Record]:
    """The outside edits, recorded or not, that dropped items or set finished work back."""
    histories = ledger_up_to_date(session, tasks, records).histories
    dropping = [history.lost for history in histories if not history.item]
    reopening = [history.set_back for history in histories if history.item and history.item.is_subtask]
    return in_causal_order(filter(None, dropping + reopening))


def mend_journal(session: Session, versions: FileVersions) -> tuple[list[Record], FileRepair | None]:
    """All that was acknowledged on this branch, and how to get it back into the journal if some is not there."""
    display_path, journal = session.display_path(HISTORY), session.journal
    data = session.project.disk.read_if_there(journal.path)
    is_expected = data is not None or session.has(METADATA)
    is_broken = bool(journal.damaged_lines) or not has_beginning(journal.records)
    known = {record.id for record in journal.records}
    committed = decode_journal(versions.git.file("HEAD", display_path) if display_path in versions.committed else None)
    found = [record for record in committed.records if record.id not in known]
    known.update(record.id for record in found)
    backed_up = decode_journal(next(versions.backups.versions(display_path, anywhere=False), None)).records
    unseen = [record for record in backed_up if record.id not in known]
    malformed = {line.record_id for line in journal.damaged_lines}
    # Records that git has somewhere were left behind on purpose, by a switch, a stash or a reset.
    was_left_behind = unseen and known and versions.git.commits_touching(display_path, f"-S{unseen[-1].id}")
    is_same_session = is_broken or any(record.id in known for record in backed_up)
    found += [record for record in unseen if record.id in malformed or (is_same_session and not was_left_behind)]
    if is_expected and not has_beginning(journal.records + found):
        earlier = versions.first(display_path, lambda copy: has_beginning(decode_journal(copy).records))
        if earlier:
            found += decode_journal(earlier[1]).records
    records = in_causal_order(journal.records + found)
    if not has_beginning(records):
        return [], FileRepair(display_path, problem_with(data)) if is_expected else None
    if not found and not is_broken:
        return records, None
    source = "its own sound lines"
    if unseen or found:
        source = "local backup" if unseen else "git"
    problem = problem_with(data) if is_broken else "cut short"
    return records, FileRepair(display_path, problem, source, encode_records(records), session)


def mend_tasks(session: Session, versions: FileVersions, records: list[Record]) -> FileRepair | None:
    display_path = session.display_path(TASKS)
    data = session.project.disk.read_if_there(session.path / TASKS)
    found = as_tasks(data, display_path)
    if found and not records:
        return None
    damage = outside_damage(session, found, records) if found else []
    is_behind = bool(
        found and found.seal != records[-1].after and any(record.after == found.seal for record in records)
    )
    if found and not damage and not is_behind:
        return None
    problem = problem_with(data)
    if found:
        problem = "behind its journal" if is_behind else "items dropped or work set back"
    recorded = {record.id for record in records}
    source, base = "the journal", found
    if not found or is_behind or any(edit.id not in recorded for edit in damage):
        source, base = _acknowledged(session, versions, records)
    if not base:
        return FileRepair(display_path, problem)
    rebuilt = TasksFile(base.render(), display_path, checked=True)
    for edit in reversed(outside_damage(session, rebuilt, records) if records else []):
        skipped = apply_changes(rebuilt.backlog, inverse(edit.changes), careful=True)
        if any(isinstance(change, Placement) and change.is_added and not change.node for change in skipped):
            return FileRepair(display_path, problem)
    if rebuilt.backlog.unsaved:
        rebuilt.backlog.roll_up(rebuilt.backlog.subtasks())
    restored = rebuilt.render()
    if not records or (seal(restored) == records[-1].after and not rebuilt.backlog.unsaved):
        return FileRepair(display_path, problem, source, restored, session)
    changes = between(TasksFile(rebuilt.data, display_path, checked=True).backlog, rebuilt.backlog)
    record = Record("restore", before=records[-1].after, after=seal(restored), changes=changes, accepts_edits=True)
    record = stamped(record, session.project, None, after_tick=records[-1].tick)
    return FileRepair(display_path, problem, source, restored, session, record)


def _acknowledged(session: Session, versions: FileVersions, records: list[Record]) -> tuple[str, TasksFile | None]:
    """The best copy that is kept anywhere, with the changes that it lacks made again from the journal."""
    display_path = session.display_path(TASKS)
    copies = [("the journal", read_quietly(session.path / TASKS) or b"")]
    best: tuple[str, TasksFile, list[Record]] | None = None
    for source, data in (copy for group in (copies, versions.of(display_path)) for copy in group):
        if not records and (tasks := as_tasks(data, display_path)):
            return source, tasks
        lacking = not_included(records, seal(data))
        is_explained = any(record.after == seal(data) for record in records)
        if is_explained and (not best or len(lacking) < len(best[2])) and (tasks := as_tasks(data, display_path)):
            best = source, tasks, lacking
            if not lacking:
                break
    # What git merged is explained by no one record, but by the journal that was committed with it.
    if (not best or best[2]) and (committed := as_tasks(versions.git.file("HEAD", display_path), display_path)):
        with_it = {
            record.id for record in decode_journal(versions.git.file("HEAD", session.display_path(HISTORY))).records
        }
        if not best or not outside_damage(session, committed, [record for record in records if record.id in with_it]):
            best = "git", committed, [record for record in records if record.id not in with_it]
    if not best:
        return "", None
    for record in best[2]:
        apply_changes(best[1].backlog, record.changes)
    if best[2]:
        best[1].backlog.roll_up(best[1].backlog.subtasks())
    return best[0], best[1]

"""Putting a session's journal and backlog right. The journal says what was acknowledged."""

from planner.core.backlog.tree import Json
from planner.core.hashing import seal
from planner.core.journal.applying import apply_changes, inverse, not_included
from planner.core.journal.difference import between
from planner.core.journal.ledger import Ledger
from planner.core.journal.records import decode_all, encode, in_time_order
from planner.core.protection import HISTORY, METADATA, TASKS
from planner.services.loading.outside import up_to_date
from planner.services.loading.versions import FileVersions
from planner.services.recovery.mends import FileRepair, as_tasks, problem_with
from planner.store.journal import new_record, read_records
from planner.store.local.backups import read_quietly
from planner.store.session import Session
from planner.store.tasks import TasksFile


def outside_damage(session: Session, tasks: TasksFile, records: list[Json] | None = None) -> list[Json]:
    """The outside edits, recorded or not, that dropped items or set finished work back."""
    ledger = Ledger(up_to_date(session, tasks, read_records(session) if records is None else records), tasks.backlog)
    edits = [
        (memory.set_back if memory.item.is_subtask else None) if memory.item else memory.lost
        for memory in ledger.memories
    ]
    return in_time_order(filter(None, edits))


def mend_journal(session: Session, versions: FileVersions) -> tuple[list[Json], FileRepair | None]:
    """All that was acknowledged on this branch, and how to get it back into the journal if some is not there."""
    display_path = session.display_path(HISTORY)
    data = session.project.disk.read_if_there(session.path / HISTORY)
    on_disk = read_records(session)
    known = {record["id"] for record in on_disk}
    is_broken = bool(decode_all(data or b"")[1]) or not any("baseline" in record for record in on_disk)
    committed = (
        decode_all(versions.git.file("HEAD", display_path) or b"")[0] if display_path in versions.committed else []
    )
    found = [record for record in committed if record["id"] not in known]
    known.update(record["id"] for record in found)
    backed_up = decode_all(next(versions.backups.versions(display_path, anywhere=False), b""))[0]
    unseen = [record for record in backed_up if record["id"] not in known]
    # Records that git has somewhere were left behind on purpose, by a switch, a stash or a reset.
    if unseen and not (known and versions.git.commits_touching(display_path, f"-S{unseen[-1]['id']}")):
        is_same_session = is_broken or any(record["id"] in known for record in backed_up)
        found += unseen if is_same_session else []
    if is_broken and not any("baseline" in record for record in on_disk + found):
        earlier = (
            versions.first(display_path, lambda copy: b'"baseline"' in copy)
            if data is not None or session.has(METADATA)
            else None
        )
        found += decode_all(earlier[1])[0] if earlier else []
    records = in_time_order(on_disk + found)
    if not any("baseline" in record for record in records):
        return [], FileRepair(display_path, problem_with(data)) if data is not None or session.has(METADATA) else None
    if not found and not is_broken:
        return records, None
    source = "local backup" if unseen else "git" if found else "its own sound lines"
    return records, FileRepair(
        display_path, problem_with(data) if is_broken else "cut short", source, b"".join(map(encode, records)), session
    )


def mend_tasks(session: Session, versions: FileVersions, records: list[Json]) -> FileRepair | None:
    display_path = session.display_path(TASKS)
    data = session.project.disk.read_if_there(session.path / TASKS)
    found = as_tasks(data, display_path)
    if found and not records:
        return None
    damage = outside_damage(session, found, records) if found else []
    is_behind = bool(
        found
        and found.seal != records[-1].get("after")
        and any(record.get("after") == found.seal for record in records)
    )
    if found and not damage and not is_behind:
        return None
    problem = (
        problem_with(data) if not found else "behind its journal" if is_behind else "items dropped or work set back"
    )
    recorded = {record["id"] for record in records}
    source, base = "the journal", found
    if not found or is_behind or any(edit["id"] not in recorded for edit in damage):
        source, base = _acknowledged(session, versions, records)
    if not base:
        return FileRepair(display_path, problem)
    rebuilt = TasksFile(base.render(), display_path, checked=True)
    for edit in reversed(outside_damage(session, rebuilt, records) if records else []):
        if any(
            "added" in change and not change["added"]
            for change in apply_changes(rebuilt.backlog, inverse(edit["changes"]), careful=True)
        ):
            return FileRepair(display_path, problem)
    if rebuilt.backlog.changes:
        rebuilt.backlog.roll_up(rebuilt.backlog.subtasks())
    restored = rebuilt.render()
    if not records or (seal(restored) == records[-1].get("after") and not rebuilt.backlog.changes):
        return FileRepair(display_path, problem, source, restored, session)
    changes = between(TasksFile(rebuilt.data, display_path, checked=True).backlog, rebuilt.backlog)
    record = new_record(session.project, "restore", None, records[-1])
    record |= {"before": records[-1].get("after"), "after": seal(restored), "changes": changes, "accepts_edits": True}
    return FileRepair(display_path, problem, source, restored, session, record)


def _acknowledged(session: Session, versions: FileVersions, records: list[Json]) -> tuple[str, TasksFile | None]:
    """The best copy that is kept anywhere, with the changes that it lacks made again from the journal."""
    display_path = session.display_path(TASKS)
    copies = [("the journal", read_quietly(session.path / TASKS) or b"")]
    best: tuple[str, TasksFile, list[Json]] | None = None
    for source, data in (copy for group in (copies, versions.of(display_path)) for copy in group):
        if not records and (tasks := as_tasks(data, display_path)):
            return source, tasks
        lacking = not_included(records, seal(data))
        is_explained = any(record.get("after") == seal(data) for record in records)
        if is_explained and (not best or len(lacking) < len(best[2])) and (tasks := as_tasks(data, display_path)):
            best = source, tasks, lacking
            if not lacking:
                break
    # What git merged is explained by no one record, but by the journal that was committed with it.
    if (not best or best[2]) and (committed := as_tasks(versions.git.file("HEAD", display_path), display_path)):
        with_it = {
            record["id"] for record in decode_all(versions.git.file("HEAD", session.display_path(HISTORY)) or b"")[0]
        }
        if not best or not outside_damage(
            session, committed, [record for record in records if record["id"] in with_it]
        ):
            best = "git", committed, [record for record in records if record["id"] not in with_it]
    if not best:
        return "", None
    for record in best[2]:
        apply_changes(best[1].backlog, record.get("changes", []))
    if best[2]:
        best[1].backlog.roll_up(best[1].backlog.subtasks())
    return best[0], best[1]

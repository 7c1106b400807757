"""`undo`: take back the last change."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from planner.core.backlog.changes import inverse
from planner.core.journal.apply import apply_changes
from planner.core.journal.records import ADOPT, MERGE, OUTSIDE, START, Record
from planner.core.protection import HISTORY
from planner.errors import PlannerError
from planner.services.caller import Caller
from planner.services.load.outside_edits import up_to_date
from planner.services.load.plan import LoadedSession, Plan
from planner.services.load.versions import FileVersions
from planner.services.recovery.findings import changes_missing, session_missing
from planner.services.recovery.in_git import in_git
from planner.services.recovery.survey import Survey
from planner.services.results.changes import ItemChange, view_changes
from planner.services.transaction import Transaction, transaction
from planner.store.local.set_aside import take_back
from planner.store.project import Location, Project
from planner.store.session import Session

_PASSED_OVER = (ADOPT, MERGE, "migrate", "restore", "undo", "reconcile")


@dataclass
class Undone:
    op: str
    actor: str
    time: str
    session: str
    changes: list[ItemChange]
    dry_run: bool
    kept_in: str | None = None  # where a session that was taken back now is


class _Undoable(NamedTuple):
    """A change that has not been taken back."""

    loaded: LoadedSession
    record: Record
    is_recorded: bool  # false for a hand edit that no write has journalled yet


def undo(
    project: Location | None = None, *, dry_run: bool = False, agent: str | None = None, role: str | None = None
) -> Undone:
    """Take back the latest change that still stands. Doing it again goes one further back."""
    with transaction(project, Caller(agent, role), "repair", dry_run=dry_run) as change:
        last = _last_change(change.plan)
        record = last.record
        result = Undone(record.op, record.actor, record.time, last.loaded.session.key, [], dry_run)
        if record.op == START:
            result.kept_in = _take_back_session(change, last.loaded.session, record)
        else:
            _require_nothing_later_missing(change.project, record)
            result.changes = _take_back_changes(change, last)
        return result


def _take_back_changes(change: Transaction, last: _Undoable) -> list[ItemChange]:
    loaded, record = last.loaded, last.record
    loaded.identify()
    if conflicts := apply_changes(loaded.backlog, inverse(record.changes), careful=True):
        message = (
            f"The last change ({record.op}) cannot be taken back: {loaded.backlog.full_id(conflicts[0].item.id)} "
            "has changed since, or its old text is not known."
        )
        hint = "`planner log` shows the changes, and `planner checkpoint list` the saved states."
        raise PlannerError("cannot-undo", message, hint)
    subtasks = {entry.item.id for entry in loaded.backlog.unsaved if entry.item.is_subtask}
    catch_up = None if last.is_recorded else record
    undoing = change.save(loaded, Record("undo", undoes=record.id), bulk=len(subtasks) > 1, catch_up=catch_up)
    return view_changes(undoing.changes, loaded.backlog)


def _take_back_session(change: Transaction, session: Session, record: Record) -> str | None:
    """Returns where its files now are."""
    _require_uncommitted(session, record)
    ids = list(session.journal.lines())
    kept = change.write_now(lambda: take_back(session))
    if not kept:
        return None
    if len(change.plan.lineage.heads) == 1:
        change.save(change.plan.open(), Record("undo", undoes=record.id, session=session.key, lets_go=ids))
    return change.project.disk.display_path(kept)


def _last_change(plan: Plan) -> _Undoable:
    current = plan.open()
    began = current.records[0].position if current.records else ()
    bugfixes = [plan.open(bugfix) for bugfix in plan.bugfixes if bugfix.has(HISTORY)]
    changes = [
        entry for loaded in (current, *bugfixes) for entry in _undoable_in(loaded) if entry.record.position >= began
    ]
    if not changes:
        message = "planner has made no change here that could be taken back."
        raise PlannerError("nothing-to-undo", message, "`planner log` shows the history.")
    return max(changes, key=lambda entry: entry.record.position)


def _undoable_in(loaded: LoadedSession) -> Iterator[_Undoable]:
    loaded.session.journal.require_readable()  # a damaged line may be the last change
    recorded = loaded.records
    records = up_to_date(loaded.session, loaded.tasks, recorded)
    undone = {record.undoes for record in records}
    restored = max((record.tick for record in records if record.op == "restore"), default=0)
    for position, record in enumerate(records):
        if record.op in _PASSED_OVER or record.id in undone:
            continue
        is_settled = not record.changes or record.tick < restored
        if record.op == OUTSIDE and is_settled:
            continue  # it changed only the layout, or `restore` has dealt with it
        yield _Undoable(loaded, record, is_recorded=position < len(recorded))


def _require_uncommitted(session: Session, start: Record) -> None:
    is_tracked = start.id in in_git(FileVersions(session.project)).on_branch.get(session.key, ())
    if is_tracked or session.bugfixes:
        reason = "git has it" if is_tracked else "it holds a bugfix"
        hint = (
            "To go back on its changes, edit the PRD and run `planner start`, or revert the commit with `git revert`."
        )
        raise PlannerError(
            "nothing-to-undo", f"The last change made {session.display_path()}, which stays because {reason}.", hint
        )


def _require_nothing_later_missing(project: Project, last: Record) -> None:
    """After `git reset --hard`, the last change on record is not the last one that was made."""
    for key, whole in Survey(project).sessions.items():
        if later := [record for record in whole.missing if record.position > last.position]:
            finding = session_missing(key) if whole.is_gone else changes_missing(key, later)
            raise PlannerError(finding.code, finding.message, finding.hint)

"""The one decision on what is missing from a plan, and on what the whole plan is. It reads and writes nothing.

Each change that was acknowledged here, or is in HEAD's history, belongs in the working plan, unless it was undone,
reverted or accepted as gone. A change that only another branch, a stash or a dropped commit holds does not.
"""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field

from planner.core.backlog.changes import Placement
from planner.core.backlog.file import TasksFile
from planner.core.journal.records import START, Record, in_causal_order
from planner.core.journal.seals import Seals
from planner.core.lineage import sequence_of
from planner.core.protection import TASKS
from planner.core.recovery.missing_records import MissingRecords
from planner.core.recovery.replay import Replay
from planner.core.recovery.sources import Copies, InGit, Logged, WorkingSession
from planner.core.recovery.versions import OWN, Versions, is_one_line


@dataclass
class WholeSession:
    records: list[Record]
    missing: list[Record]  # those of them that the working plan lacks
    is_gone: bool
    can_let_go: list[str]  # what `restore --accept` would record
    tasks: TasksFile | None = None  # None if no sound copy was found
    source: str = OWN
    dropped: list[str] = field(default_factory=list)  # the ids of items that edits from outside took out
    set_back: list[str] = field(default_factory=list)
    repair: Record | None = None  # for a tasks.json that the records do not explain


def whole_plan(
    working: Mapping[str, WorkingSession], log: Logged, git: InGit, copies: Copies
) -> dict[str, WholeSession]:
    """By key, the latest session first."""
    debts, seals, plan = MissingRecords(working, log, git), Seals(), {}
    for key in sorted(debts.missing, key=lambda key: (sequence_of(key), key), reverse=True):
        session = working.get(key) or WorkingSession([], None)
        stretches = log.sessions[key].stretches if key in log.sessions else []
        written_here = {record_id for stretch in stretches for record_id in stretch.written}
        committed = debts.needed.union(git.standing.get(key, ()))
        whole = _with_missing(key, session, debts.missing[key], copies, written_here, committed)
        whole.is_gone = key not in working
        if not whole.is_gone or key not in debts.needed:
            whole.can_let_go = [record.id for record in whole.missing if record.id not in debts.needed]
            if whole.is_gone and not any(record.op == START for record in whole.records):
                whole.can_let_go.append(key)
        versions = Versions(key, whole.records, copies, written_here)
        if whole.tasks and whole.records:
            _take_back_harm(key, whole, versions)
        _keep_sealed(whole, seals.required(key, whole.records), versions)
        seals.learn(session.metadata, whole.records)
        plan[key] = whole
    return plan


def _with_missing(
    key: str,
    session: WorkingSession,
    missing: list[Record],
    copies: Copies,
    written_here: Set[str],
    committed: Set[str],
) -> WholeSession:
    """A record that was never committed waits, if it concerns an item that only another branch has."""
    records = in_causal_order(session.records + missing) if missing else session.records
    whole = WholeSession(records, missing, is_gone=False, can_let_go=[], tasks=session.tasks)
    versions = Versions(key, records, copies, written_here).rebuilt()
    is_suspect = _may_be_merged_as_text(session, [record for record in missing if record.id in committed])
    version = None
    if is_suspect:
        version = next((version for version in versions if version.is_explained), None)
    elif not whole.tasks:
        version = next(versions, None)
    if version:
        whole.source, whole.tasks = version.source, version.tasks
    if not missing or not whole.tasks:
        return whole
    lacking = {record.id for record in missing}
    tasks = TasksFile(whole.tasks.data, TASKS, checked=True)
    if waiting := Replay(key, records, tasks.backlog).make(lacking, written_here) - committed:
        missing = [record for record in missing if record.id not in waiting]
        return _with_missing(key, session, missing, copies, written_here, committed)
    lacks_only_records = whole.tasks.seal == records[-1].after and records[-len(missing) :] == missing
    if not version and not (lacks_only_records and is_one_line(records)):
        tasks.absorb_changes()
        whole.tasks = tasks
    return whole


def _may_be_merged_as_text(session: WorkingSession, missing: list[Record]) -> bool:
    """Where one side replaced items, `-X ours` leaves halves of two in one, and only the records can be trusted."""
    if not missing or not session.tasks or any(record.after == session.tasks.seal for record in session.records):
        return False
    recent = [record for record in session.records if record.tick >= missing[0].tick]
    changes = (change for record in missing + recent for change in record.changes)
    return any(isinstance(change, Placement) and not change.is_added for change in changes)


def _take_back_harm(key: str, whole: WholeSession, versions: Versions) -> None:
    """Edits from outside, on record or not yet, may not drop items or set work back."""
    assert whole.tasks
    last, records = whole.records[-1], whole.records
    if whole.tasks.seal != last.after:
        records = [*records, versions.outside_edit(whole.tasks)]
    if not any(record.is_from_outside for record in records):
        return
    tasks = TasksFile(whole.tasks.data, TASKS, checked=True)
    replay = Replay(key, records, tasks.backlog)
    dropped = [history for history in replay.ledger.histories if history.lost and not history.item]
    set_back = [history for history in replay.ledger.histories if history.set_back and history.item]
    whole.dropped = [history.id for history in dropped]
    whole.set_back = [history.id for history in set_back]
    harmful = {id(history.lost) for history in dropped} | {id(history.set_back) for history in set_back}
    if not harmful and not (whole.missing and whole.source == OWN):
        return
    edits = [entry for entry in replay.ledger.replayed if id(entry.record) in harmful]
    if not all(replay.take_back(edit) for edit in reversed(edits)):
        whole.tasks = None
        return
    tasks.absorb_changes()
    earlier = next(versions.rebuilt(), None) if harmful else None
    if earlier and earlier.tasks.backlog.document == tasks.backlog.document:
        tasks = earlier.tasks  # in the layout that it had
    whole.tasks = tasks
    was_harm_on_record = any(edit.record.id for edit in edits)
    if tasks.seal != last.after or was_harm_on_record:
        whole.repair = versions.outside_edit(tasks, "restore")._replace(accepts_edits=True)


def _keep_sealed(whole: WholeSession, seals: Sequence[str], versions: Versions) -> None:
    """A session that a later one was made from stays as it was then."""
    if seals and not (whole.tasks and whole.tasks.seal in seals) and (version := versions.sealed(seals)):
        whole.source, whole.tasks = version.source, version.tasks
        if whole.repair:
            whole.repair = versions.outside_edit(version.tasks, "restore")._replace(accepts_edits=True)

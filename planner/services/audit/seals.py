"""Checking files against the SHA-256 that was recorded for them."""

from collections.abc import Iterator
from contextlib import suppress

from planner.core.backlog.changes import BacklogChange, changes_to, is_roll_up
from planner.core.findings import Finding
from planner.core.journal.records import Record, file_seals
from planner.core.journal.seals import Seals
from planner.core.protection import SNAPSHOT, TASKS
from planner.errors import SessionFileError
from planner.services.load.outside_edits import up_to_date
from planner.services.load.plan import Plan
from planner.store.seals import seals_of
from planner.store.session import Session


def check_own_files(session: Session) -> Iterator[Finding]:
    records = session.journal.records
    for name, actual in seals_of(session).items():
        if name == SNAPSHOT and not session.owner:
            continue  # it is checked against the hash in the session's name
        recorded = file_seals(records, name)
        if recorded and actual not in recorded:
            message = f"{session.display_path(name)} never changes, and has been changed."
            yield Finding("file-altered", "error", message, "Run `planner restore`.", path=session.display_path(name))


def all_seals(plan: Plan, names: list[str] | None = None) -> Seals:
    seals = Seals()
    for name in plan.names if names is None else names:
        with suppress(SessionFileError):
            seals.learn(plan.sessions[name].metadata, plan.sessions[name].journal.records)
    return seals


def uncarried(plan: Plan, seals: Seals, parent: Session) -> list[Record] | None:
    """The changes to a sealed backlog that no later session has. None if it is as it was sealed.

    Two branches may each have sealed it and carried their part. Their merge then matches neither seal, and lacks
    nothing.
    """
    recorded = seals.of(parent.key, TASKS)
    loaded = plan.read(parent)
    if not recorded or loaded.tasks.seal in recorded:
        return None
    records = parent.journal.records
    unseen = seals.unseen(parent.key, records)
    edits = up_to_date(parent, loaded.tasks, records)[len(records) :]
    changes = unseen + [record for record in edits if any(map(_is_substantial, record.changes))]
    if changes or seals.required(parent.key, records):
        return changes
    return None


def _is_substantial(change: BacklogChange) -> bool:
    """Whether a change is more than what a merge itself does, which renumbers items and settles parents' statuses."""
    return not is_roll_up(change) and not changes_to("id", [change])


def check_seals(plan: Plan, seals: Seals, parent: Session) -> Iterator[Finding]:
    actual, records = seals_of(parent), parent.journal.records
    for file in seals.files(parent.key):
        display_path = parent.display_path(file)
        if file not in actual:
            raise parent.missing(file)
        if actual[file] in seals.of(parent.key, file):
            continue
        if file_seals(records, file):
            continue  # its own session sealed it, and it is checked there
        hint = "Run `planner restore`."
        if file == TASKS:
            if uncarried(plan, seals, parent) is None:
                continue
            hint = "If a merge changed it, `planner reconcile` carries that forward. If not, run `planner restore`."
        message = f"{display_path} has changed since a later session was made from it."
        yield Finding("seal-mismatch", "error", message, hint, path=display_path)

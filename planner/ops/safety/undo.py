"""`undo`: take back the last change."""

from dataclasses import dataclass

from planner.core.backlog.ids import ItemRef
from planner.core.backlog.tree import Json
from planner.core.journal.applying import apply_changes, inverse
from planner.core.journal.records import ADOPT, MERGE, OUTSIDE, START
from planner.core.protection import HISTORY, TASKS
from planner.errors import PlannerError
from planner.services.caller import Caller
from planner.services.loading.outside import up_to_date
from planner.services.loading.plan import LoadedSession, Plan
from planner.services.results.changes import ItemChange, view_changes
from planner.services.transaction import locked_plan, save
from planner.store.git import Git
from planner.store.journal import read_records
from planner.store.local.aside import take_back
from planner.store.project import Location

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


def undo(
    project: Location | None = None, *, dry_run: bool = False, agent: str | None = None, role: str | None = None
) -> Undone:
    """Take back the latest change that still stands. Doing it again goes one further back."""
    caller = Caller(agent, role)
    with locked_plan(project, caller, "repair") as plan:
        loaded, record, is_recorded = _last_change(plan)
        result = Undone(record["op"], record.get("actor", ""), record["time"], loaded.session.key, [], dry_run)
        if record["op"] == START:
            _require_uncommitted(loaded)
            if not dry_run:
                result.kept_in = plan.project.disk.display_path(take_back(loaded.session))
                _record_in_parent(Plan(plan.project), loaded, record, caller)
            return result
        if conflicts := apply_changes(loaded.backlog, inverse(record.get("changes", [])), careful=True):
            message = (
                f"The last change ({record['op']}) cannot be taken back: {conflicts[0]['item']} has changed "
                "since, or its old text is not known."
            )
            raise PlannerError(
                "cannot-undo",
                message,
                "`planner log` shows the changes, and `planner checkpoint list` the saved states.",
            )
        result.changes = view_changes(loaded.backlog.changes, loaded.prefix)
        if not dry_run:
            is_bulk = len({change.id for change in result.changes if ItemRef.parse(change.id).is_subtask}) > 1
            save(
                loaded, "undo", caller, {"undoes": record["id"]}, bulk=is_bulk, catch_up=None if is_recorded else record
            )
        return result


def _last_change(plan: Plan) -> tuple[LoadedSession, Json, bool]:
    current = plan.open()
    began = next((record["time"] for record in read_records(current.session)), "")
    bugfixes = [
        plan.open(inner)
        for session in plan.sessions.values()
        for inner in session.bugfixes()
        if inner.has(HISTORY) and inner.has(TASKS)
    ]
    candidates = []
    for loaded in (current, *bugfixes):
        recorded = read_records(loaded.session)
        records = up_to_date(loaded.session, loaded.tasks, recorded)
        undone = {record.get("undoes") for record in records}
        candidates += [
            (loaded, record, position < len(recorded))
            for position, record in enumerate(records)
            if record["op"] not in _PASSED_OVER
            and record["id"] not in undone
            and record["time"] >= began
            and (record["op"] != OUTSIDE or record["changes"])
        ]
    if not candidates:
        raise PlannerError(
            "nothing-to-undo",
            "planner has made no change here that could be taken back.",
            "`planner log` shows the history.",
        )
    return max(candidates, key=lambda candidate: candidate[1]["time"])


def _require_uncommitted(loaded: LoadedSession) -> None:
    session = loaded.session
    is_tracked = Git(session.project).names("ls-files", "-z", "--", session.display_path()) or Git(
        session.project
    ).files_at("HEAD", session.display_path())
    if is_tracked or session.bugfixes():
        reason = "git has it" if is_tracked else "it holds a bugfix"
        hint = "To go back on its changes, edit the PRD and run `planner start`, or revert the commit."
        raise PlannerError(
            "nothing-to-undo", f"The last change made {session.display_path()}, which stays because {reason}.", hint
        )


def _record_in_parent(plan: Plan, gone: LoadedSession, record: Json, caller: Caller) -> None:
    if len(plan.lineage.heads) == 1:
        save(plan.open(), "undo", caller, {"undoes": record["id"], "session": gone.session.key})

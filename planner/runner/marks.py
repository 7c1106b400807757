"""An assignment's subtask in the plan, and the statuses that its agent set, by a command or by editing tasks.json."""

from planner.core.backlog.changes import FieldChange
from planner.core.backlog.status import OBSOLETE, read_status
from planner.core.backlog.tree import Item
from planner.core.journal.records import OUTSIDE, RUN
from planner.errors import PlannerError
from planner.services.load.outside_edits import ledger_up_to_date
from planner.services.load.plan import LoadedSession, Plan
from planner.store.local.run_file import Assignment


def find_item(plan: Plan, task: Assignment) -> tuple[LoadedSession, Item]:
    loaded = plan.open(task.bugfix)
    for item, facts in loaded.identify().items():
        if task.identity in facts.identities:
            return loaded, item
    raise PlannerError("unknown-id", f"{task.id} has left the plan.", "`planner log` shows what happened to it.")


def agents_marks(loaded: LoadedSession, task: Assignment) -> dict[Item, str]:
    """Each subtask with the status that it had. A mark that someone else has made since stands."""
    if task.folder or not task.tick:
        return {}  # it had a plan of its own, or never began
    last = loaded.session.journal.read_tail().last
    if not last or (last.tick <= task.tick and last.after == loaded.tasks.seal):
        return {}
    marks: dict[Item, str] = {}
    for entry in ledger_up_to_date(loaded.session, loaded.tasks, loaded.records).replayed:
        record = entry.record
        if record.tick <= task.tick or record.op == RUN:
            continue
        for change, history in zip(record.changes, entry.changed, strict=True):
            item = history.item if history and change.item.is_subtask else None
            if not (item and isinstance(change, FieldChange) and change.field == "status"):
                continue
            if record.actor == task.agent or record.op == OUTSIDE:
                marks.setdefault(item, read_status(change.old))
            else:
                marks.pop(item, None)
    return {item: status for item, status in marks.items() if item.status != status}


def was_dropped(loaded: LoadedSession, item: Item, task: Assignment) -> bool:
    """By a person or by an edit to the PRD. An agent cannot be rid of its subtask that way."""
    return item.status == OBSOLETE and item not in agents_marks(loaded, task)

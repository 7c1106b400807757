"""An assignment's subtask in the plan, and the statuses that its agent set, by a command or by editing tasks.json."""

from collections.abc import Iterator

from planner.core.backlog.changes import FieldChange
from planner.core.backlog.order import Handling
from planner.core.backlog.status import OBSOLETE, read_status
from planner.core.backlog.tree import Item
from planner.core.journal.ledger import ReplayedRecord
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


def hold_on(loaded: LoadedSession, item: Item) -> Handling | None:
    handling = loaded.handling().get(item)
    if handling and handling.hold:
        return handling
    return None


def agents_marks(loaded: LoadedSession, task: Assignment) -> dict[Item, str]:
    """The subtasks that the agent marked, each with its earlier status. A later mark by someone else stands."""
    if task.folder or not task.tick:
        return {}  # it had a plan of its own, or never began
    last = loaded.session.journal.read_tail().last
    if not last:
        return {}
    if last.tick <= task.tick and last.after == loaded.tasks.seal:
        return {}  # there is no new record, and no edit by hand
    marks: dict[Item, str] = {}
    for entry in ledger_up_to_date(loaded.session, loaded.tasks, loaded.records).replayed:
        record = entry.record
        if record.tick <= task.tick or record.op == RUN:
            continue
        is_the_agents = record.actor == task.agent or record.op == OUTSIDE
        for subtask, earlier_status in _status_changes(entry):
            if is_the_agents:
                marks.setdefault(subtask, earlier_status)
            else:
                marks.pop(subtask, None)
    return {item: status for item, status in marks.items() if item.status != status}


def _status_changes(entry: ReplayedRecord) -> Iterator[tuple[Item, str]]:
    """Each subtask whose status the record set, with the status that it had."""
    for change, history in zip(entry.record.changes, entry.changed, strict=True):
        if not isinstance(change, FieldChange) or change.field != "status":
            continue
        item = history.item if history else None
        if item and change.item.is_subtask:
            yield item, read_status(change.old)


def was_dropped(loaded: LoadedSession, item: Item, task: Assignment) -> bool:
    """Whether a person or an edit to the PRD made the subtask Obsolete. Its own agent's mark does not count."""
    return item.status == OBSOLETE and item not in agents_marks(loaded, task)

"""Opening a session in order to change it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from planner.core.backlog.tree import Item, Json
from planner.errors import UsageError
from planner.services.caller import Caller
from planner.services.claims import follow_change
from planner.services.loading.plan import LoadedSession, Plan, SessionName
from planner.services.publishing import commit
from planner.store.local.lock import locked
from planner.store.project import Location


@contextmanager
def locked_plan(location: Location | None, caller: Caller, *any_permission: str) -> Iterator[Plan]:
    """The plan, read afresh under the lock. A folder with no plan is refused before a lock file is made in it."""
    glance = Plan.at(location)
    glance.require_sessions()
    caller.require(glance.project, *any_permission)
    with locked(glance.project):
        caller.note_activity(glance.project)
        yield Plan(glance.project)


def open_to_change(
    plan: Plan, ids: str | Sequence[str] | None, session: SessionName
) -> tuple[LoadedSession, list[Item]]:
    """The items, and the one session that holds them. With no ids, the session that is named, or the current one."""
    found = [plan.open_item(typed, session) for typed in ([ids] if isinstance(ids, str) else ids or ())]
    loaded = found[0][0] if found else plan.open(session)
    if any(holder is not loaded for holder, _ in found):
        raise UsageError("These items are not all in one session.", "Run one command for each session or bugfix.")
    loaded.require_writable()
    return loaded, [item for _, item in found]


def save(
    loaded: LoadedSession,
    op: str,
    caller: Caller,
    details: Json | None = None,
    *,
    bulk: bool = False,
    catch_up: Json | None = None,
) -> Json:
    """Write what was changed in the opened backlog. A bulk change comes after a checkpoint."""
    if bulk:
        from planner.store.local.checkpoints import save_checkpoint

        save_checkpoint(loaded.session, loaded.tasks.data, before=op)
    record = commit(loaded.session, loaded.tasks, op, caller.name, details, catch_up=catch_up)
    follow_change(loaded, record)
    return record

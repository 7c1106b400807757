"""The one way in which a plan changes: load it under the lock, change it in memory, and publish once.

A command that runs inside another transaction on the same project becomes a step of that one. So claiming a subtask
and starting it can be one change, which others see whole or not at all.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from contextvars import ContextVar
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from planner.core.backlog.tree import Item
from planner.core.journal.records import Record
from planner.errors import PlannerError, UsageError
from planner.services.caller import Caller, require_own_plan
from planner.services.claims import ClaimStore
from planner.services.load.item_lookup import open_item
from planner.services.load.plan import LoadedSession, Plan, SessionName
from planner.store.journal import stamped
from planner.store.local.lock import locked
from planner.store.local.ticks import latest_tick
from planner.store.project import Location, Project, find_project
from planner.store.publish import publish_records
from planner.store.secrets import masked
from planner.store.session import Session

if TYPE_CHECKING:
    from planner.services.load.resident import ResidentPlan

T = TypeVar("T")
_active: ContextVar["Transaction | None"] = ContextVar("transaction", default=None)


@contextmanager
def transaction(
    location: Project | Location | None,
    caller: Caller,
    *any_permission: str,
    dry_run: bool = False,
    needs_plan: bool = True,
    resident: "ResidentPlan | None" = None,
) -> Iterator["Transaction"]:
    """Open a change to a plan, for a caller who needs one of these permissions.

    A dry run takes no lock, needs no permission and writes nothing. Everything else about it is the same.
    """
    project = location if isinstance(location, Project) else find_project(location)
    if needs_plan and not resident:
        Plan(project).require_sessions()  # before a lock file is made in a folder that has no plan
    if not dry_run:
        caller.require(project, *any_permission)
        require_own_plan(project)
    outer = _active.get()
    if outer and outer.can_take_a_step(project, dry_run=dry_run):
        with outer.step(caller):
            yield outer
        return
    lock = nullcontext() if dry_run else locked(project)
    with lock:
        own = Transaction(project, caller, dry_run=dry_run, plan=resident.current() if resident else None)
        token = _active.set(own)
        try:
            with own.step(caller):
                yield own
            has_records = own.has_records
            own.publish()
            if resident and has_records:
                resident.note_published()
        except BaseException:
            if resident:
                resident.discard()
            raise
        finally:
            _active.reset(token)


class Transaction:
    def __init__(self, project: Project, caller: Caller, *, dry_run: bool, plan: Plan | None = None) -> None:
        self.project, self.caller, self.dry_run = project, caller, dry_run
        self._has_failed = False
        self._start_afresh(plan)

    def _start_afresh(self, plan: Plan | None = None) -> None:
        self._plan = plan
        self._claims: ClaimStore | None = None
        self._tick = 0
        self._changed: dict[LoadedSession, bytes] = {}  # each with its tasks.json as it was read
        self._before_publishing: list[Callable[[], object]] = []
        self._after_publishing: list[Callable[[], object]] = []

    @property
    def plan(self) -> Plan:
        if not self._plan:
            self._plan = Plan(self.project, remember=not self.dry_run)
        return self._plan

    @property
    def claims(self) -> ClaimStore:
        if not self._claims:
            self._claims = ClaimStore(self.plan)
        return self._claims

    def can_take_a_step(self, project: Project, *, dry_run: bool) -> bool:
        """A dry run cannot be a step of a real change, which would write what it did."""
        if project.root != self.project.root:
            return False
        return self.dry_run or not dry_run

    @contextmanager
    def step(self, caller: Caller) -> Iterator[None]:
        """Run one command as this caller. One that fails may have changed half, so nothing is published after it."""
        outer_caller, self.caller = self.caller, caller
        if not self.dry_run:
            caller.note_activity(self.project)
        try:
            yield
        except BaseException:
            self._has_failed = True
            raise
        finally:
            self.caller = outer_caller

    def open_to_change(self, session: Session | SessionName = None) -> LoadedSession:
        loaded = self.plan.open(session)
        loaded.require_writable()
        loaded.identify()
        return loaded

    def open_items(self, ids: Iterable[str], session: SessionName) -> tuple[LoadedSession, list[Item]]:
        """The items, and the one session that holds them. With no ids, the session that is named."""
        found = [open_item(self.plan, typed, session) for typed in ids]
        holders = {loaded.session for loaded, _ in found}
        if len(holders) > 1:
            raise UsageError("These items are not all in one session.", "Run one command for each session or bugfix.")
        holder = holders.pop() if holders else session
        return self.open_to_change(holder), [item for _, item in found]

    @property
    def has_records(self) -> bool:
        return bool(self._changed)

    @property
    def actor(self) -> str:
        return self.caller.name_in(self.project)

    def save(
        self, loaded: LoadedSession, record: Record, *, bulk: bool = False, catch_up: Record | None = None
    ) -> Record:
        """Add a record of what was changed in the backlog. A bulk change comes after a checkpoint.

        `catch_up` is the record of an outside edit, for a caller that has already worked it out.
        """
        tasks = loaded.tasks
        self._changed.setdefault(loaded, tasks.data)
        if bulk:
            from planner.store.local.checkpoints import save_checkpoint

            self._before_publishing.append(partial(save_checkpoint, loaded.session, tasks.data, before=record.op))
        last = self._bring_journal_up_to_date(loaded, catch_up)
        before, changes = tasks.seal, tasks.store_changes()
        record = record.with_free_text(masked)._replace(before=before, after=tasks.seal, changes=changes)
        self._tick = max(self._tick or latest_tick(self.project), last.tick)
        record = stamped(record, self.project, self.actor, after_tick=self._tick)
        self._tick = record.tick
        loaded.take_in(record)
        self.claims.follow(loaded, record)
        return record

    def _bring_journal_up_to_date(self, loaded: LoadedSession, catch_up: Record | None) -> Record:
        last = loaded.unpublished[-1] if loaded.unpublished else loaded.session.journal.read_tail().last
        if last and last.after == loaded.tasks.seal and not catch_up:
            return last
        from planner.services.load.outside_edits import catch_up_record

        loaded.unpublished.append(catch_up or catch_up_record(loaded.session, loaded.tasks, loaded.records))
        return loaded.unpublished[-1]

    def after_publishing(self, action: Callable[[], object]) -> None:
        self._after_publishing.append(action)

    def write_now(self, write: Callable[[], T]) -> T | None:
        """Make a write that later steps must find on disk, such as a new session. A dry run leaves it out."""
        if self.dry_run:
            return None
        self.publish()
        return write()

    def publish(self) -> None:
        if self._has_failed:
            raise PlannerError("step-failed", "A step of this change failed, so none of it was made.", "Try again.")
        if self.dry_run:
            return
        for action in self._before_publishing:
            action()
        self._write_records_and_claims()
        afterwards = self._after_publishing
        self._start_afresh()
        for action in afterwards:
            action()

    def _write_records_and_claims(self) -> None:
        """Write the change. A new claim goes first, so that no work starts without one. A failure takes it back."""
        claims = self._claims
        only_claims_changed = not self._changed
        if claims and (claims.has_new_claim or only_claims_changed):
            claims.save()
        try:
            for loaded, as_read in self._changed.items():
                loaded.identify()  # while the journal on disk is still the one that was read
                data = loaded.tasks.data
                publish_records(loaded.session, loaded.unpublished, data, has_new_tasks=data != as_read)
                loaded.note_published()
        except PlannerError:
            if claims:
                with suppress(PlannerError):
                    claims.revert()
            raise
        if claims:
            with suppress(PlannerError):  # the change is made by now, so this cannot fail the command
                claims.save()

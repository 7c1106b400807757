"""What a run writes in the plan."""

import copy
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import NamedTuple

from planner.core.backlog.marks import set_statuses
from planner.core.backlog.order import PROPOSED
from planner.core.backlog.status import COMPLETE, FAILED, IMPLEMENTING, OBSOLETE, PLANNED
from planner.core.backlog.tree import Item
from planner.core.journal.records import ATTEMPT, RUN, HandlingChange, NoteText, Record
from planner.core.journal.turns import RecordedTurn
from planner.errors import PlannerError
from planner.runner.marks import agents_marks, find_item, was_dropped
from planner.runner.outcomes import Aborted, AttemptFailed
from planner.services.caller import Caller
from planner.services.claims import ClaimStore
from planner.services.load.plan import LoadedSession
from planner.services.load.resident import ResidentPlan
from planner.services.review.findings import is_from_a_review
from planner.services.transaction import Transaction, transaction
from planner.store.fingerprints import fingerprint_between
from planner.store.local.run_file import Assignment


class Usage(NamedTuple):
    """What turns have used. None is for what the host does not report."""

    tokens: int | None = None
    cost: float | None = None

    def plus(self, other: "Usage") -> "Usage":
        tokens = (self.tokens or 0) + (other.tokens or 0)
        cost = (self.cost or 0) + (other.cost or 0)
        return Usage(tokens, cost)


class _OpenSubtask(NamedTuple):
    change: Transaction
    loaded: LoadedSession
    item: Item

    def save(self, status: str | None, record: Record) -> Record:
        if status:
            set_statuses(self.loaded.backlog, [self.item], status, force=True)
        return self.change.save(self.loaded, record._replace(items=[self.item.as_mention()]))


class RunRecorder:
    def __init__(self, resident: ResidentPlan) -> None:
        self._project, self._resident = resident.project, resident

    def _change(self, agent: str | None = None) -> AbstractContextManager[Transaction]:
        return transaction(self._project, Caller(agent, automated=True), resident=self._resident)

    @contextmanager
    def _open(self, task: Assignment) -> Iterator[_OpenSubtask]:
        with self._change(task.agent) as change:
            yield _OpenSubtask(change, *find_item(change.plan, task))

    def failures_of(self, task: Assignment) -> int:
        """How many attempts have failed in earlier runs."""
        loaded, item = find_item(self._resident.current(), task)
        return loaded.ledger.of(item).failures

    def begin(self, task: Assignment, turn: RecordedTurn, *, is_new_attempt: bool) -> None:
        with self._open(task) as opened:
            if is_new_attempt:
                opened.save(IMPLEMENTING, Record(ATTEMPT, turn=turn))
            elif opened.item.status != IMPLEMENTING:
                opened.save(IMPLEMENTING, Record(RUN))  # the agent's own mark
            if not opened.change.claims.unfinished_on(opened.loaded, opened.item):
                opened.change.claims.take(opened.loaded, opened.item, task.agent, self._project.settings.remote)

    def finish(self, task: Assignment, evidence: Record, work: str | None = None) -> None:
        """Makes the subtask Complete. `work` is the tree that is about to be committed."""
        with self._open(task) as opened:
            if evidence.checked and work:
                change = fingerprint_between(opened.loaded.session, "HEAD", work)
                evidence = evidence._replace(checked=evidence.checked._replace(change=change))
            if evidence.checked:
                evidence = evidence._replace(checked=evidence.checked._replace(passed=[opened.item.as_mention()]))
            if opened.item.status == COMPLETE:
                opened.save(IMPLEMENTING, Record(RUN))  # the agent's own mark
            opened.save(COMPLETE, evidence)

    def fail(self, task: Assignment, ending: Record, failed: AttemptFailed, *, is_last: bool) -> None:
        with self._open(task) as opened:
            record = ending._replace(error=failed.error, review=failed.review)
            if failed.checked:
                record = record._replace(checked=failed.checked._replace(failed=[opened.item.as_mention()]))
            opened.save(FAILED if is_last else IMPLEMENTING, record)
            if not is_last:
                opened.change.claims.take(opened.loaded, opened.item, task.agent, self._project.settings.remote)

    def note(self, agent: str, record: Record) -> None:
        """Adds a record that is about no subtask."""
        with self._change(agent) as change:
            change.save(change.open_to_change(), record)

    def reopen(self, task: Assignment) -> None:
        with self._open(task) as opened:
            opened.save(IMPLEMENTING, Record(RUN))

    def set_aside_conflict(self, task: Assignment, ending: Record, branch: str) -> None:
        note = NoteText(
            f"Earlier work on this conflicted with what landed meanwhile, and is on {branch}.", "checkpoint"
        )
        with self._open(task) as opened:
            opened.save(None, ending._replace(note=note))

    def give_back(self, task: Assignment, ending: Record, aborted: Aborted) -> None:
        """Makes the subtask Planned again. The attempt does not count, unless it ended in a hold."""
        with self._open(task) as opened:
            is_dropped = was_dropped(opened.loaded, opened.item, task)
            spent = Usage(ending.tokens, ending.cost)
            for uncounted in _uncounted_records(opened, aborted):
                opened.change.save(opened.loaded, Record("undo", undoes=uncounted.id))
                spent = spent.plus(Usage(uncounted.tokens, uncounted.cost))
            record = ending._replace(tokens=spent.tokens, cost=spent.cost)
            if ending.turn and ending.turn.kept:
                note = NoteText(f"Unfinished work on this is kept on {ending.turn.kept}.", "checkpoint")
                record = record._replace(note=note)
            if hold := aborted.hold:
                record = record._replace(
                    handling=[HandlingChange(opened.item.as_mention(), hold=hold.hold, reason=hold.hold_reason)]
                )
            opened.save(None if is_dropped else PLANNED, record)
            opened.change.claims.release(opened.change.claims.on(opened.loaded, opened.item))

    def take_back_failure(self, task: Assignment, first_tick: int) -> bool:
        """Makes a Failed subtask Planned, with no attempt counted. Returns False if a person has decided since."""
        with suppress(PlannerError):
            if find_item(self._resident.current(), task)[1].status == FAILED:
                aborted = Aborted()
                aborted.uncounted_after = first_tick
                self.give_back(task, Record(RUN), aborted)
                return True
        return False

    def plan_has_attempt(self, task: Assignment, *, is_on_its_branch: bool) -> bool:
        """Whether the plan in the project's folder still has the subtask, and the record of this attempt."""
        try:
            loaded, _ = find_item(self._resident.current(), task)
        except PlannerError:
            return False
        if is_on_its_branch:
            return True
        if not task.tick:
            return False  # it never began
        # Another branch has the record only if git carried plan/ along.
        return any(record.actor == task.agent and record.tick >= task.tick for record in loaded.records)

    def free(self, task: Assignment) -> None:
        """Release the claim, and any that the agent's own mark left. It needs no plan."""
        with transaction(self._project, Caller(automated=True), needs_plan=False) as change:
            claims = change.claims
            claims.release(
                [claim for claim in claims.claims if claims.is_local(claim) and claim.item.identity == task.identity]
            )

    def take_back_marks(self, task: Assignment) -> list[str]:
        """Takes back the agent's marks on other work, which prove nothing. Returns the ids of that work."""
        taken_back: list[str] = []
        with self._change(task.agent) as change:
            for loaded in (change.plan.open(), *change.plan.readable_bugfixes([])):
                if marks := _marks_on_other_work(loaded, task):
                    loaded.identify()
                    for item, status in marks.items():
                        set_statuses(loaded.backlog, [item], status, force=True)
                    change.save(loaded, Record(RUN))
                    taken_back += map(loaded.id_of, marks)
        return taken_back

    def take_back_verdicts(self, task: Assignment) -> bool:
        """Takes back the verdicts given during a builder's turn, and their bugs. Returns whether there were any."""
        if task.folder or not task.tick:
            return False  # it had a plan of its own, or never began
        with self._change(task.agent) as change:
            found = False
            for loaded in (change.plan.open(), *change.plan.readable_bugfixes([])):
                if loaded.session.journal.last_tick() <= task.tick:
                    continue
                loaded.identify()
                for record in [record for record in loaded.records if record.tick > task.tick]:
                    if _gives_verdicts(record) and loaded.ledger.is_in_effect(record):
                        change.save(loaded, Record("undo", undoes=record.id))
                        found = True
                    elif record.begins_journal and _is_open_bug_from_a_review(loaded):
                        set_statuses(loaded.backlog, loaded.backlog.subtasks(), OBSOLETE)
                        change.save(loaded, Record(RUN))
            return found

    def undo(self, task: Assignment, records: list[Record]) -> None:
        for record in records:
            with self._open(task) as opened:
                opened.change.save(opened.loaded, Record("undo", undoes=record.id))

    def take_over(self, task: Assignment, theirs: LoadedSession, records: list[Record]) -> None:
        """Copies what an agent said in its worktree's plan: its notes, and the work that it proposed."""
        with self._open(task) as opened:
            backlog = opened.loaded.backlog
            for record in records:
                if record.note:
                    named = [backlog.items[item.id].as_mention() for item in record.items if item.id in backlog.items]
                    opened.change.save(opened.loaded, Record("note", note=record.note, items=named))
                proposed_ids = [handling.item.id for handling in record.handling if handling.hold == PROPOSED]
                for proposed in map(theirs.backlog.get, proposed_ids):
                    if proposed and proposed.parent:
                        self._propose(opened, proposed, proposed.parent)
            opened.change.claims.release(
                [claim for claim in opened.change.claims.claims if claim.folder == str(theirs.plan.project.root)]
            )

    def _propose(self, opened: _OpenSubtask, proposed: Item, their_parent: Item) -> None:
        backlog = opened.loaded.backlog
        parent = backlog.items.get(their_parent.id)
        if not parent or parent.title != their_parent.title:
            parent = opened.item.parent
        needed = [name for name in proposed.dependencies if name in backlog.items]
        item = backlog.add(
            parent, copy.deepcopy(proposed.node) | {"id": backlog.next_id(parent), "dependencies": needed}
        )
        backlog.roll_up([item])
        opened.change.save(opened.loaded, Record("add", handling=[HandlingChange(item.as_mention(), hold=PROPOSED)]))

    def release(self, is_ours: Callable[[str], bool]) -> None:
        with self._change() as change:
            claims = change.claims
            held_here = [claim for claim in claims.claims if not claim.finished and claim.place == claims.place]
            claims.release([claim for claim in held_here if is_ours(claim.agent)])

    def tell_remote(self) -> None:
        """Shares the claims with the remote, if there is one. Work goes on while that is out of reach."""
        if remote := self._project.settings.remote:
            with suppress(PlannerError):
                ClaimStore(self._resident.current()).in_step_with(remote, lambda: None)


def _gives_verdicts(record: Record) -> bool:
    """Whether it holds a review, other than the run's own of an attempt that failed."""
    return bool(record.review) and not record.error


def _is_open_bug_from_a_review(loaded: LoadedSession) -> bool:
    return is_from_a_review(loaded) and loaded.has_open_work


def _uncounted_records(opened: _OpenSubtask, aborted: Aborted) -> list[Record]:
    """The records of the attempts that are not to count."""
    ledger = opened.loaded.ledger
    history = ledger.of(opened.item)
    records = [entry.record for entry in ledger.replayed if history in entry.items]
    steps = [record for record in records if record.op in (ATTEMPT, RUN)]
    if aborted.uncounted_after is not None:
        steps = [record for record in steps if record.tick > aborted.uncounted_after and not record.note]
    elif aborted.hold:
        steps = []
    elif steps and steps[-1].op == ATTEMPT:
        steps = steps[-1:]  # the one that has begun and not ended
    else:
        steps = []
    return [record for record in steps if record.id not in ledger.undone]


def _marks_on_other_work(loaded: LoadedSession, task: Assignment) -> dict[Item, str]:
    marks = agents_marks(loaded, task)
    return {item: status for item, status in marks.items() if task.identity not in loaded.identify()[item].identities}

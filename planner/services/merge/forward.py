"""Carrying work that was done in an earlier session, on another branch, forward into the current one."""

from typing import NamedTuple

from planner.core.backlog.nodes import number
from planner.core.delta.changes import MODIFIED, Change
from planner.core.delta.effects import Effect
from planner.core.delta.followups import new_phase
from planner.core.delta.links import LinkedSubtask, LinkIndex, pending_edits
from planner.core.delta.matches import Matching
from planner.core.delta.updates import WorkUpdater
from planner.core.journal.ledger import Ledger
from planner.core.journal.links import ItemState
from planner.core.journal.records import Alias, Record, in_causal_order
from planner.core.merge.carry_over import CarryOver, aliases_for, edits_in
from planner.core.prd.targets import selectors_of
from planner.services.audit.seals import all_seals, uncarried
from planner.services.load.links import SessionLinks
from planner.services.load.plan import LoadedSession
from planner.store.seals import sealing


class CarriedForward(NamedTuple):
    sessions: list[str]  # those that had changed
    record: Record
    warnings: list[str]


def carry_forward(head: LoadedSession) -> CarriedForward:
    """Changes the head's backlog in memory, so that it has what its earlier sessions gained since it was made."""
    plan, seals = head.plan, all_seals(head.plan)
    changed = {
        name: records
        for name in plan.lineage.ancestors(head.session.name)
        if (records := uncarried(plan, seals, plan.sessions[name])) is not None
    }
    if not changed:
        return CarriedForward([], Record("reconcile"), [])
    carrier = _Carrier(head)
    for session in head.carried_sessions:
        if session.name in changed:
            carrier.take_from(plan.read(session), changed[session.name])
    carrier.add_follow_ups()
    links = [ItemState(work.as_mention(), work.stored_link()) for work in carrier.added]
    record = Record("reconcile", aliases=carrier.aliases, links=links)
    return CarriedForward(list(changed), sealing(record, [plan.sessions[name] for name in changed]), carrier.warnings)


class _Carrier:
    """Takes earlier sessions' work into the head, one session at a time."""

    def __init__(self, head: LoadedSession) -> None:
        self._head, self._links = head, SessionLinks(head)
        self._by_identity = {
            identity: item for item in head.backlog.walk() for identity in head.ledger.of(item).identities
        }
        self._works = {item: self._links.work(item) for item in head.backlog.subtasks()}
        self._finished: list[LinkedSubtask] = []
        self.aliases: list[Alias] = []
        self.added: list[LinkedSubtask] = []
        self.warnings: list[str] = []

    def take_from(self, earlier: LoadedSession, news: list[Record]) -> None:
        """Takes in the items that the `news` changed."""
        earlier.identify()
        ledger = Ledger({earlier.session.key: in_causal_order(earlier.records + news)}, earlier.backlog)
        edits = edits_in(news, ledger)
        items = list(earlier.backlog.walk())
        if earlier.records:  # with no journal, nothing says what changed, and every item is compared
            items = [item for item in items if item in edits]
        carried = CarryOver(self._head.backlog, earlier.backlog, lambda item: self._by_identity.get(str(item.identity)))
        carried.take(items, edits)
        self.warnings += carried.warnings
        self._by_identity |= {str(item.identity): carried.pairs[item] for item in carried.added}
        self.aliases += aliases_for(carried.pairs)
        self._finished += [self._works[item] for item in carried.finished if item in self._works]
        self._relink(carried, SessionLinks(earlier))

    def _relink(self, carried: CarryOver, earlier: SessionLinks) -> None:
        """Links the added subtasks to the head's PRD, since their selectors are for the earlier snapshot."""
        works = {carried.pairs[item]: earlier.work(item) for item in carried.added if item.is_subtask}
        is_linked = any(work.targets for work in works.values())
        matching = Matching(earlier.document, self._links.document) if is_linked else None
        for own, work in works.items():
            targets = matching.follow(work.targets) if matching else []
            self.added.append(LinkedSubtask(own.node, work.link, targets, own))
            if own.selectors != selectors_of(targets):
                self._head.backlog.set(own, "prd_selectors", selectors_of(targets))

    def add_follow_ups(self) -> None:
        """Follows up work that was finished on the old wording, while this branch changed or removed that."""
        backlog, works = self._head.backlog, list(self._works.values())
        updater, index = WorkUpdater(backlog, works, reopen=False), LinkIndex(works)
        for work in dict.fromkeys(self._finished):
            effect = Effect(Change(MODIFIED, None, None))
            for pending in pending_edits(work.link, self._links.document):
                if not any(other.kind and other.is_open for other in index.covering([pending.target])):
                    updater.edited(effect, pending.target, pending.edit, [work])
            if gone := [text._replace(status=None, pending=()) for text in work.link.gone if text.status]:
                updater.retire(effect, gone, [work])
        if updater.new_work:
            updater.word_new_follow_ups()
            phase = new_phase(updater.new_work, self._head.session.number)
            phase["title"] = "Follow-ups for work from other branches"
            backlog.add(None, number(phase, backlog.next_id(None)))
            self.added += updater.new_work

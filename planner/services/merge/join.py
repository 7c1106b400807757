"""One new session with several heads as its parents."""

from dataclasses import replace
from typing import NamedTuple

from planner.core.backlog.status import COMPLETE
from planner.core.backlog.tree import Item
from planner.core.delta.links import LinkedSubtask
from planner.core.journal.records import Alias
from planner.core.journal.seals import Seals
from planner.core.merge.carry_over import CarryOver, aliases_for, edits_in
from planner.core.prd.document import Document
from planner.services.audit.seals import all_seals
from planner.services.audit.session_damage import require_sound
from planner.services.load.links import SessionLinks
from planner.services.load.plan import LoadedSession, Plan
from planner.services.results.deltas import view_work
from planner.services.sessions.contents import delta_document, delta_record
from planner.services.sessions.delta import DeltaAccount, account_of, plan_delta_from
from planner.services.sessions.new_session import NewSession
from planner.store.parsed import parsed
from planner.store.prd import Prd


class Joined(NamedTuple):
    session: NewSession
    new_work: list[str]
    renumbered: dict[str, str]  # from an id in a parent to its id in the new session
    warnings: list[str]


class _Head:
    """A head, carried in memory to the merged PRD."""

    def __init__(self, loaded: LoadedSession, document: Document, session_number: str) -> None:
        require_sound(loaded)
        self.loaded, self.ledger = loaded, loaded.ledger
        self.existing = set(loaded.identify())  # as against those that the delta adds
        self.by_identity = {identity: item for item in self.existing for identity in self.ledger.of(item).identities}
        self.delta = plan_delta_from(SessionLinks(loaded), document, session_number)
        self.delta.apply(loaded.backlog)
        self.works: dict[Item, LinkedSubtask] = {}
        for work in self.delta.own_work:
            item = loaded.backlog.items[work.id]
            self.works[item] = replace(work, node=item.node, item=item)


def join_heads(plan: Plan, prd: Prd) -> Joined:
    """Makes the joining session in memory. The first head keeps its ids, and what only the others have comes after."""
    session, document = plan.next_session(prd.hash), parsed(plan.project, prd.text)
    heads = [_Head(plan.read(plan.sessions[name]), document, session.number) for name in plan.lineage.heads]
    first = heads[0]
    known = all_seals(plan, [carried.name for carried in first.loaded.carried_sessions])
    aliases: list[Alias] = []
    renumbered: dict[str, str] = {}
    warnings: list[str] = []
    for other in heads[1:]:
        moved = _take_in(first, other, known, warnings)
        aliases += aliases_for(moved)
        for item, own in moved.items():
            if item.is_subtask and item.id != own.id:
                renumbered[other.loaded.id_of(item)] = own.id
    account, backlog = _account_for_all(first), first.loaded.backlog
    links = {item.id: work.stored_link() for item, work in first.works.items()}
    joined = NewSession(
        session=session,
        prd=prd,
        backlog=backlog,
        tasks=first.loaded.tasks.render(),
        links=links,
        record=delta_record(first.delta, account, backlog.unsaved)._replace(aliases=aliases),
        parents=[head.loaded.session for head in heads],
        other_files=delta_document(session, prd, [head.loaded for head in heads], account, renumbered),
        facts=None,
    )
    return Joined(joined, [work.id for work in account.new_work], renumbered, warnings)


def _take_in(first: _Head, other: _Head, known: Seals, warnings: list[str]) -> dict[Item, Item]:
    """Takes the other head's work into the first. Returns where each of its existing items now is."""
    news = [
        record
        for carried in other.loaded.carried_sessions
        for record in known.unseen(carried.name, carried.journal.records)
    ]
    carry_over = CarryOver(first.loaded.backlog, other.loaded.backlog, _pairs(first, other).get)
    carry_over.take(list(other.loaded.backlog.walk()), edits_in(news, other.ledger))
    warnings += carry_over.warnings
    new_ids = {item.id: own.id for item, own in carry_over.pairs.items()}
    for item, work in other.works.items():
        own = carry_over.pairs[item]
        if item in carry_over.added:
            first.works[own] = replace(work, node=own.node, item=own, link=work.link._replace(follows=()))
        first.works[own].follow(new_ids.get(name, name) for name in work.link.follows)
    moved = {item: own for item, own in carry_over.pairs.items() if item in other.existing}
    first.existing.update(moved.values())
    for item, own in moved.items():
        first.by_identity.setdefault(str(item.identity), own)
    return moved


def _account_for_all(first: _Head) -> DeltaAccount:
    """The delta's account of the work. It was worked out for one head, and is amended to hold for all of them."""
    backlog = first.loaded.backlog
    account = account_of(first.delta, backlog)
    affected = {outcome.item.id for effect in account.effects for outcome in effect.work}
    account.new_work = [view_work(work, "is new") for item, work in first.works.items() if item not in first.existing]
    account.kept = [
        view_work(work, "is kept")
        for item, work in first.works.items()
        if item in first.existing and item.id not in affected
    ]
    for effect in account.effects:
        for position, outcome in enumerate(effect.new_work):
            item = backlog.items[outcome.item.id]
            if item in first.existing:
                effect.new_work[position] = outcome._replace(outcome=f"comes from the other branch, as {item.status}")
    return account


def _pairs(first: _Head, other: _Head) -> dict[Item, Item]:
    """Pairs the other's items with the first's: the same by descent, or drafted on both sides for one requirement."""
    pairs = {
        item: first.by_identity[identity]
        for identity, item in other.by_identity.items()
        if identity in first.by_identity
    }
    taken = set(pairs.values())
    waiting: dict[object, list[Item]] = {}
    for item, work in first.works.items():
        if item not in taken and work.link.drafted:
            waiting.setdefault(_purpose(work), []).append(item)
    for item, work in sorted(other.works.items(), key=lambda entry: not entry[1].is_open):
        if item in pairs or not work.link.drafted:
            continue
        candidates = [own for own in waiting.get(_purpose(work), ()) if _may_stand_for(first.works[own], work)]
        if candidates:
            pairs[item] = max(candidates, key=lambda own: first.works[own].is_open == work.is_open)
            waiting[_purpose(work)].remove(pairs[item])
    return pairs


def _purpose(work: LinkedSubtask) -> object:
    """A key that is equal for work that was drafted for the same reason."""
    if work.link.term:
        return work.kind, tuple(work.link.term)
    if work.targets:
        return work.kind, work.targets[0].line
    return work.kind, tuple(gone.wording for gone in work.link.gone)


def _may_stand_for(own: LinkedSubtask, other: LinkedSubtask) -> bool:
    """Work that was finished on two wordings is two pieces of work. A dropped follow-up stands for no other."""
    if not own.is_open and not other.is_open:
        return own.title == other.title
    is_follow_up = bool(own.kind)
    return not is_follow_up or not any(map(_was_dropped, (own, other)))


def _was_dropped(work: LinkedSubtask) -> bool:
    return not work.is_open and work.status != COMPLETE

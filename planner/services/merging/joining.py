"""One new session with several heads as its parents."""

from planner.core.backlog.status import COMPLETE
from planner.core.backlog.tree import Item, Json
from planner.core.delta.links import LinkedSubtask
from planner.core.journal.ledger import Ledger
from planner.core.merge.absorbing import Absorber, edits_in
from planner.core.prd.parse import parse
from planner.services.auditing.sealing import all_seals
from planner.services.auditing.soundness import require_sound
from planner.services.loading.history import carried_records, carried_sessions
from planner.services.loading.links import SessionLinks
from planner.services.loading.plan import LoadedSession, Plan
from planner.services.sessions.delta import Delta, view_work
from planner.services.sessions.files import lasting_changes, session_files
from planner.services.sessions.openings import delta_document
from planner.store.journal import read_records
from planner.store.prd import Prd
from planner.store.session import Session


class _Side:
    """A head, carried in memory to the merged PRD."""

    def __init__(self, plan: Plan, name: str, prd: Prd, number: str) -> None:
        self.loaded = LoadedSession(plan, plan.sessions[name], remember=False)
        require_sound(self.loaded)
        self.records = carried_records(self.loaded)
        session_links = SessionLinks(self.loaded)
        self.ledger = Ledger(self.records, self.loaded.backlog)
        self.origins = {item: self.ledger.of(item).origin for item in self.loaded.backlog.walk()}
        self.delta = Delta(session_links, parse(prd.text), number)
        items = self.loaded.backlog.items
        self.works = {items[work.id]: work for work in self.delta.carry.works if not work.inherited}


def joined_session(
    plan: Plan, session: Session, prd: Prd, actor: str
) -> tuple[dict[str, bytes], Delta, dict[str, str]]:
    """The first head keeps its ids. What only the others have is added after it."""
    number = session.name.partition("_")[0]
    first, *others = (_Side(plan, name, prd, number) for name in plan.lineage.heads)
    backlog, aliases = first.loaded.backlog, []
    renumbered: dict[str, str] = {}
    known = all_seals(plan, [carried.name for carried in carried_sessions(first.loaded)])
    for side in others:
        pairs = _pairs(first, side)
        absorber = Absorber(backlog, side.loaded.backlog, pairs.get)
        news = [
            record
            for carried in carried_sessions(side.loaded)
            for record in known.unseen(carried.name, read_records(carried))
        ]
        absorber.absorb(list(side.loaded.backlog.walk()), edits_in(news, side.ledger))
        new_ids = {item.id: own.id for item, own in absorber.pairs.items()}
        for item, work in side.works.items():
            _take_link(first, absorber.pairs[item], work, new_ids, was_added=item in absorber.added)
        moved = {item: own for item, own in absorber.pairs.items() if item.is_subtask and item in side.origins}
        renumbered |= {side.loaded.id_of(item): own.id for item, own in moved.items() if item.id != own.id}
        first.origins |= {own: side.origins[item] for item, own in moved.items() if own not in first.origins}
        first.origins |= {
            absorber.pairs[item]: origin for item, origin in side.origins.items() if item in absorber.added
        }
        aliases += [
            alias for alias in absorber.aliases() if side.loaded.backlog.items[alias["was"]["item"]] in side.origins
        ]
    delta, parents = first.delta, [plan.sessions[name] for name in plan.lineage.heads]
    _describe_as_joined(first)
    details = {
        "changes": lasting_changes(backlog.changes),
        "aliases": aliases,
        "inherited": delta.inherited(),
        "drafted": [],
    }
    links = {item.id: work.stored_link() for item, work in first.works.items()}
    document = delta_document(session, prd, parents, delta, renumbered)
    files = session_files(
        session,
        prd,
        backlog,
        first.loaded.tasks.render(),
        links,
        parents=parents,
        delta_prd=document,
        summary=delta.summary,
        details=details,
        actor=actor,
    )
    return files, delta, renumbered


def _describe_as_joined(first: _Side) -> None:
    """The delta was worked out for one head. Its account of the work must hold for all of them."""
    delta, backlog = first.delta, first.loaded.backlog
    delta.new_work = [view_work(work, "is new") for item, work in first.works.items() if item not in first.origins]
    affected = {name.rpartition("/")[2] for change in delta.changes for name in change.affects}
    delta.kept = [
        view_work(work, "is kept")
        for item, work in first.works.items()
        if item in first.origins and item.id not in affected
    ]
    new_ids_now = {work.id for work in delta.new_work}
    for view in (view for change in delta.changes for view in change.new_work if view.id not in new_ids_now):
        view.outcome = f"comes from the other branch, as {backlog.items[view.id].status}"


def _pairs(first: _Side, side: _Side) -> dict[Item, Item]:
    """The same item by descent, or the same piece of work that both sides drafted for one requirement."""
    by_origin = {origin: item for item, origin in first.origins.items() if origin}
    pairs = {item: by_origin[origin] for item, origin in side.origins.items() if origin in by_origin}
    taken = set(pairs.values())
    waiting: dict[object, list[Item]] = {}
    for item, work in first.works.items():
        if item not in taken and "drafted" in work.link:
            waiting.setdefault(_purpose(work), []).append(item)
    for item, work in sorted(side.works.items(), key=lambda entry: not entry[1].is_open):
        if item in pairs or "drafted" not in work.link:
            continue
        candidates = [other for other in waiting.get(_purpose(work), ()) if _may_stand_for(first.works[other], work)]
        if candidates:
            pairs[item] = max(candidates, key=lambda other: first.works[other].is_open == work.is_open)
            waiting[_purpose(work)].remove(pairs[item])
    return pairs


def _purpose(work: LinkedSubtask) -> object:
    gone = tuple(entry["wording"] for entry in work.link.get("gone", ()))
    return work.kind, tuple(work.link.get("term", ())) or tuple(target.line for target in work.targets[:1]) or gone


def _may_stand_for(own: LinkedSubtask, other: LinkedSubtask) -> bool:
    """Work that was finished on two wordings is two pieces of work, and a follow-up that was dropped stands for no
    other.
    """
    if own.is_open or other.is_open:
        return not own.kind or all(work.is_open or work.status == COMPLETE for work in (own, other))
    return bool(own.node["title"] == other.node["title"])


def _take_link(first: _Side, own: Item, work: LinkedSubtask, new_ids: dict[str, str], *, was_added: bool) -> None:
    followed: list[str] = [new_ids.get(name, name) for name in work.link.get("of", ())]
    if was_added:
        link: Json = work.link | {"of": followed}
        first.works[own] = LinkedSubtask(own.node, link, work.targets, own, pending=work.pending)
    elif followed:
        first.works[own].link["of"] = list(dict.fromkeys([*first.works[own].link.get("of", ()), *followed]))

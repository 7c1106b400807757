"""Carrying work that was done in an earlier session, on another branch, forward into the current one."""

from planner.core.backlog.nodes import number
from planner.core.backlog.tree import Item, Json
from planner.core.delta.changes import MODIFIED, Change
from planner.core.delta.effects import Effect, WorkUpdater
from planner.core.delta.followups import new_phase
from planner.core.delta.links import LinkedSubtask, LinkIndex
from planner.core.delta.matching import Matching
from planner.core.merge.absorbing import Absorber, edits_in
from planner.core.prd.targets import at_lines, selectors_of
from planner.services.auditing.sealing import all_seals, uncarried
from planner.services.loading.history import carried_sessions
from planner.services.loading.links import SessionLinks
from planner.services.loading.plan import LoadedSession, Plan
from planner.store.seals import sealing


def carry_forward(plan: Plan, head: LoadedSession) -> tuple[list[str], Json]:
    """Changes the head's backlog in memory. Returns the sessions that had changed, and what the journal must say."""
    seals, session_links = all_seals(plan), SessionLinks(head)
    changed = {
        name: records
        for name in plan.lineage.ancestors(head.session.name)
        if (records := uncarried(plan, seals, plan.sessions[name])) is not None
    }
    if not changed:
        return [], {}
    ledger, shares_ids = session_links.ledger, [session.name for session in carried_sessions(head)]
    by_origin = {ledger.of(item).origin: item for item in head.backlog.walk() if ledger.of(item).origin}
    links = {item: session_links.own_ledger.of(item).link for item in head.backlog.subtasks()}
    works = {item: session_links.work(item) for item in links}
    aliases: list[Json] = []
    added: list[LinkedSubtask] = []
    finished: list[Item] = []
    for name in (name for name in changed if name in shares_ids):
        earlier = SessionLinks(LoadedSession(plan, plan.sessions[name], remember=False))
        known = {
            item: own
            for item in earlier.loaded.backlog.walk()
            if (own := by_origin.get(earlier.ledger.of(item).origin))
        }
        edits = edits_in(changed[name], earlier.own_ledger)
        absorber = Absorber(head.backlog, earlier.loaded.backlog, known.get)
        absorber.absorb([item for item in earlier.loaded.backlog.walk() if item in edits or not changed[name]], edits)
        by_origin |= {
            origin: absorber.pairs[item] for item in absorber.added if (origin := earlier.ledger.of(item).origin)
        }
        aliases += absorber.aliases()
        finished += [item for item in absorber.finished if item in links]
        added += _relinked(absorber, earlier, session_links)
    added += _follow_ups(head, session_links, works, {item: links[item] for item in finished})
    entries = [{"item": work.id, "title": work.node["title"], "link": work.stored_link()} for work in added]
    return list(changed), sealing([plan.sessions[name] for name in changed]) | {"aliases": aliases, "links": entries}


def _relinked(absorber: Absorber, earlier: SessionLinks, now: SessionLinks) -> list[LinkedSubtask]:
    """An item that comes forward has selectors for the earlier snapshot."""
    works = {absorber.pairs[item]: earlier.work(item) for item in absorber.added if item.is_subtask}
    matching = Matching(earlier.document, now.document) if any(work.targets for work in works.values()) else None
    moved = [
        LinkedSubtask(own.node, work.link, matching.follow(work.targets) if matching else [], own)
        for own, work in works.items()
    ]
    for own, work in zip(works, moved, strict=True):
        if own.selectors != selectors_of(work.targets):
            now.loaded.backlog.set(own, "prd_selectors", selectors_of(work.targets))
    return moved


def _follow_ups(
    head: LoadedSession, session_links: SessionLinks, works: dict[Item, LinkedSubtask], finished: dict[Item, Json]
) -> list[LinkedSubtask]:
    """Work that was finished on the old wording, while this branch changed or removed its requirement."""
    rules, index = WorkUpdater(head.backlog, list(works.values()), reopen=False), LinkIndex(list(works.values()))
    for item, link in finished.items():
        effect = Effect(Change(MODIFIED, None, None))
        for edit in link.get("pending", ()):
            for target in at_lines(session_links.document, [edit["line"]]):
                if not any(work.kind and work.is_open for work in index.covering([target])):
                    rules.edited(effect, target, edit, [works[item]])
        if gone := [entry for entry in link.get("gone", ()) if "status" in entry]:
            rules.retire(
                effect,
                [{key: value for key, value in entry.items() if key not in ("status", "pending")} for entry in gone],
                [works[item]],
            )
    if rules.new_work:
        rules.word_new_follow_ups()
        phase = new_phase(rules.new_work, head.session.name.partition("_")[0]) | {
            "title": "Follow-ups for work from other branches"
        }
        head.backlog.add(None, number(phase, head.backlog.next_id(None)))
    return rules.new_work

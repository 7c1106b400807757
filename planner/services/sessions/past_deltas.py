"""What an earlier delta did. It is read from its session, and nothing is drafted again."""

from functools import partial

from planner.core.backlog.status import OBSOLETE
from planner.core.delta.changes import ADDED, MODIFIED, REMOVED, Change
from planner.core.delta.effects import Effect, outcome_of
from planner.core.delta.links import LinkedSubtask, LinkIndex
from planner.core.hashes import fingerprint
from planner.core.journal.effects import RecordedEffect
from planner.core.prd.targets import Target
from planner.services.load.links import SessionLinks
from planner.services.load.plan import LoadedSession
from planner.services.sessions.replaceable_draft import drafted_phases
from planner.store.prd_cache import CachedValue
from planner.store.session import Session


def effects_between(parent: Session, child: LoadedSession) -> tuple[list[RecordedEffect], int]:
    """Each change with its work, and how many subtasks had no link."""
    is_first_parent = child.metadata and child.metadata.parents[:1] == [parent.name]
    for record in child.records:
        if is_first_parent and record.effects is not None:
            return list(record.effects), record.unlinked or 0
    older, newer = SessionLinks(child.plan.view(parent)), SessionLinks(child)
    inputs = [*older.past(), parent.files_state, *newer.past(), child.session.files_state, child.label]
    kept: CachedValue[tuple[list[RecordedEffect], int]]
    kept = CachedValue(child.plan.project, f"effects-{fingerprint(parent.key + child.session.key)}", *inputs)
    return kept.or_else(partial(_effects_from_links, older, newer), keep=child.plan.remembers)


def _effects_from_links(parent: SessionLinks, child: SessionLinks) -> tuple[list[RecordedEffect], int]:
    """Work out the effects that a session did not store: its snapshot gives the changes, and its links the work."""
    before = [*parent.inherited(), *parent.works()]
    linked_before, new_work = LinkIndex(before), _new_work(child)
    linked_now = LinkIndex(new_work)
    outcome = "was planned" if child.session.is_foreign else "is new"
    effects = []
    for change in child.comparison_with(parent).changes:
        affected = linked_before.covering(change.touched)
        made = _made_for(change, new_work, linked_now)
        effect = Effect(change, dict.fromkeys(affected, "was linked")).recorded()
        effects.append(effect._replace(new_work=[outcome_of(work, outcome) for work in made]))
    return effects, len([work for work in before if work.is_unlinked and work.status != OBSOLETE])


def _new_work(child: SessionLinks) -> list[LinkedSubtask]:
    return [child.work(item) for phase in drafted_phases(child.loaded) for item in phase.subtasks()]


def _made_for(change: Change, new_work: list[LinkedSubtask], index: LinkIndex) -> list[LinkedSubtask]:
    if change.term:
        return [work for work in new_work if list(work.link.term) == [change.term.old, change.term.new]]
    if change.kind == REMOVED:
        wordings = {target.wording for target in change.touched}
        return [work for work in new_work if any(gone.wording in wordings for gone in work.link.gone)]
    if not change.new or change.kind not in (ADDED, MODIFIED):
        return []
    inside = []
    if change.kind == ADDED and not change.new.unit:  # a new section
        inside = [Target(unit.section, unit) for unit in change.new.section.units]
    return index.covering([change.new, *inside])

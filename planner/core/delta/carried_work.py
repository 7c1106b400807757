"""Bringing the links and words of carried work up to date."""

from planner.core.backlog.tree import Item
from planner.core.delta.followups import wording_of
from planner.core.delta.links import LinkedSubtask
from planner.core.delta.workspace import Workspace
from planner.core.draft.subtask_text import scope_of
from planner.core.fields import Json
from planner.core.hashes import fingerprint
from planner.core.journal.links import RETIRE
from planner.core.prd.targets import selectors_of


def rewrite_carried_work(delta: Workspace) -> None:
    affected = {work for effect in delta.effects for work in effect.outcomes}
    for work in delta.works:
        if not work.item:
            continue
        if selectors_of(work.targets) != work.item.selectors:
            delta.backlog.set(work.item, "prd_selectors", selectors_of(work.targets))
        old, new = delta.entries_of(work)
        if old and new and old.rank != new.rank:
            work.link = work.link._replace(rank=new.rank)
        if work.is_open and work.link.drafted and (work in affected or _reads_differently(delta, work)):
            _draft_again(delta, work, work.item)
    delta.backlog.roll_up(delta.updater.restatused)


def _reads_differently(delta: Workspace, work: LinkedSubtask) -> bool:
    old = delta.old_targets[work]
    return bool(old and work.targets) and scope_of(old) != scope_of(work.targets)


def _draft_again(delta: Workspace, work: LinkedSubtask, item: Item) -> None:
    """Rewrite a title or scope that still is as planner wrote it."""
    for key, value in _fresh_wording(delta, work).items():
        if fingerprint(work.node.get(key) or "") == work.link.drafted.get(key):
            delta.backlog.set(item, key, value)
            work.link = work.link._replace(drafted={**work.link.drafted, key: fingerprint(value)})


def _fresh_wording(delta: Workspace, work: LinkedSubtask) -> Json:
    if work.kind:
        has_subject = work.link.gone if work.kind == RETIRE else work.targets
        return wording_of(work) if has_subject else {}
    if not work.targets or work.targets[0].whole:
        return {}
    entry = delta.drafts.get(work.targets[0])
    is_own = entry is not None and entry.targets[0] == work.targets[0]
    return {"title": entry.title if entry and is_own else work.title, "context_scope": scope_of(work.targets)}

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
        _update_rank(delta, work)
        if not work.is_open or not work.link.drafted:
            continue
        if work in affected or _reads_differently(delta, work):
            _draft_again(delta, work, work.item)
    delta.backlog.roll_up(delta.updater.items_with_new_status)


def _update_rank(delta: Workspace, work: LinkedSubtask) -> None:
    old, new = delta.features_of(work)
    if not old or not new:
        return
    if old.rank != new.rank:
        work.link = work.link._replace(rank=new.rank)


def _reads_differently(delta: Workspace, work: LinkedSubtask) -> bool:
    old = delta.old_targets[work]
    if not old or not work.targets:
        return False
    return scope_of(old) != scope_of(work.targets)


def _draft_again(delta: Workspace, work: LinkedSubtask, item: Item) -> None:
    """Rewrites a title or scope that still is as planner wrote it."""
    for key, value in _fresh_wording(delta, work).items():
        if fingerprint(work.node.get(key) or "") == work.link.drafted.get(key):
            delta.backlog.set(item, key, value)
            work.link = work.link._replace(drafted={**work.link.drafted, key: fingerprint(value)})


def _fresh_wording(delta: Workspace, work: LinkedSubtask) -> Json:
    """Returns the title and scope that planner would write now, or nothing if it has no text to go by."""
    if work.kind == RETIRE:
        return wording_of(work) if work.link.gone else {}
    if not work.targets:
        return {}
    if not work.is_ordinary:
        return wording_of(work)
    first = work.targets[0]
    if first.whole:
        return {}
    title = work.title
    feature = delta.feature_at.get(first)
    if feature and feature.targets[0] == first:
        title = feature.title
    return {"title": title, "context_scope": scope_of(work.targets)}

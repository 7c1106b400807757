"""What becomes of work whose text has left the PRD."""

from planner.core.delta.effects import Effect
from planner.core.delta.links import LinkedSubtask, PendingEdit
from planner.core.delta.returned_requirements import gone_text
from planner.core.delta.triage import FORCED, SKIPPED
from planner.core.delta.workspace import Workspace
from planner.core.draft.feature import DraftFeature
from planner.core.hashes import fingerprint
from planner.core.journal.links import FOLLOW_UP
from planner.core.prd.document import Genre, Role
from planner.core.prd.targets import holder_of

_MASS_LOSS = 3


def follow_links(delta: Workspace, work: LinkedSubtask) -> None:
    follow = delta.matching.follow
    for target in work.targets:
        if not follow([target]) and work.kind in (None, FOLLOW_UP) and not delta.is_still_stated(target):
            edits = [entry.edit for entry in work.pending if entry.target == target]
            work.link = work.link._replace(gone=[*work.link.gone, gone_text(target)._replace(pending=edits)])
    hosts = [delta.relocations.host_of(target) for target in work.targets if not follow([target])]
    moved_in = [holder_of(host) for host in hosts if host and host.kind != "code"]
    work.targets = list(dict.fromkeys(follow(work.targets) + moved_in))
    work.pending = [PendingEdit(moved, entry.edit) for entry in work.pending for moved in follow([entry.target])[:1]]


def remove_text(delta: Workspace, effect: Effect) -> None:
    """Work is retired with its requirement, and not with one of several statements of it."""
    touched = effect.change.touched
    gone = [target for target in touched if not delta.is_still_stated(target) and not delta.relocations.host_of(target)]
    if touched and touched[0] not in gone and delta.relocations.host_of(touched[0]):
        gone = [target for target in gone if target.unit and target.unit.is_requirement]
    entry = delta.old_drafts.get(touched[0])
    is_a_check = entry is not None and entry.genre is Genre.CRITERIA and effect.decision != FORCED
    delta.updater.removed(effect, {target: delta.before.covering([target]) for target in gone}, retires=not is_a_check)
    if is_a_check:
        effect.reason = "It was a criterion, and dropping one asks for nothing."
    if len(gone) < len(effect.change.touched) and not effect.outcomes:
        effect.reason = "The PRD still states this elsewhere."


def guard_against_mass_loss(delta: Workspace) -> list[str]:
    delta.updater.drop_needless_reviews()
    skipped = {target for effect in delta.effects if effect.decision == SKIPPED for target in effect.change.touched}
    stated = dict.fromkeys(delta.old_drafts.values())
    gone = [entry for entry in stated if entry.own[0] not in skipped and _has_vanished(delta, entry)]
    if len(gone) < _MASS_LOSS or 2 * len(gone) <= len(stated):
        return []
    lost = [unit for unit in delta.matching.old.units if unit not in delta.matching.units.forward]
    rules = [fingerprint(unit.key) for unit in lost if unit.role in (Role.RULE, Role.CONTEXT)]
    delta.updater.ask_for_review(delta.before.covering([entry.own[0] for entry in gone]), rules)
    return [
        f"{len(gone)} of the PRD's {len(stated)} requirements are gone at once. If that was not meant, run "
        "`planner undo` after `start`, and mend the PRD. Nothing is retired until a person has reviewed it."
    ]


def _has_vanished(delta: Workspace, entry: DraftFeature) -> bool:
    if delta.matching.follow([part.own[0] for part in (entry, *entry.restatements)]):
        return False
    host = delta.relocations.host_of(entry.own[0])
    return host is None or host.kind == "code"

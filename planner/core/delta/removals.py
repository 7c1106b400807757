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
    """Moves a subtask's links into the new PRD, and has it remember the text that is gone."""
    follow = delta.matching.follow
    targets = follow(work.targets)
    for target in work.targets:
        if follow([target]):
            continue
        if work.kind in (None, FOLLOW_UP) and not delta.is_still_stated(target):
            edits = [entry.edit for entry in work.pending if entry.target == target]
            work.link = work.link._replace(gone=[*work.link.gone, gone_text(target)._replace(pending=edits)])
        container = delta.relocations.container_of(target)
        if container and container.kind != "code":
            targets.append(holder_of(container))
    work.targets = list(dict.fromkeys(targets))
    work.pending = [PendingEdit(moved, entry.edit) for entry in work.pending for moved in follow([entry.target])[:1]]


def remove_text(delta: Workspace, effect: Effect) -> None:
    """Retires work with its requirement, and not with one of several statements of it."""
    touched = effect.change.touched
    container_of = delta.relocations.container_of
    gone = [target for target in touched if not delta.is_still_stated(target) and not container_of(target)]
    if container_of(touched[0]):  # the section's prose lives on, so only its requirements can be gone
        gone = [target for target in gone if target.unit and target.unit.is_requirement]
    feature = delta.old_feature_at.get(touched[0])
    is_a_criterion = feature is not None and feature.genre is Genre.CRITERIA
    retires = not is_a_criterion or effect.decision == FORCED
    delta.updater.removed(effect, {target: delta.old_links.covering([target]) for target in gone}, retires=retires)
    if not retires:
        effect.reason = "It was a criterion, and dropping one asks for nothing."
    if len(gone) < len(touched) and not effect.outcomes:
        effect.reason = "The PRD still states this elsewhere."


def guard_against_mass_loss(delta: Workspace) -> list[str]:
    """Asks for a person's review if most requirements went at once, and returns the warning that says so."""
    delta.updater.drop_needless_reviews()
    skipped = {target for effect in delta.effects if effect.decision == SKIPPED for target in effect.change.touched}
    stated = dict.fromkeys(delta.old_feature_at.values())
    gone = [feature for feature in stated if feature.own[0] not in skipped and _has_vanished(delta, feature)]
    if len(gone) < _MASS_LOSS or 2 * len(gone) <= len(stated):
        return []
    lost = [unit for unit in delta.matching.old.units if unit not in delta.matching.units.forward]
    rules = [fingerprint(unit.key) for unit in lost if unit.role in (Role.RULE, Role.CONTEXT)]
    delta.updater.ask_for_review(delta.old_links.covering([feature.own[0] for feature in gone]), rules)
    return [
        f"{len(gone)} of the PRD's {len(stated)} requirements are gone at once. If that was not meant, run "
        "`planner undo` after `start`, and mend the PRD. Nothing is retired until a person has reviewed it."
    ]


def _has_vanished(delta: Workspace, feature: DraftFeature) -> bool:
    if delta.matching.follow([statement.own[0] for statement in feature.statements]):
        return False
    container = delta.relocations.container_of(feature.own[0])
    return container is None or container.kind == "code"

"""What the steps of planning a delta share. They change its copy of the backlog, and its effects."""

from functools import cached_property

from planner.core.backlog.tree import Backlog
from planner.core.delta.changes import Comparison
from planner.core.delta.effects import Effect
from planner.core.delta.fates import Place, block_fates
from planner.core.delta.links import LinkedSubtask, LinkIndex
from planner.core.delta.relocations import Relocations
from planner.core.delta.updates import WorkUpdater
from planner.core.draft.feature import DraftFeature
from planner.core.draft.requirements import draft_requirements
from planner.core.draft.restatements import MAY_REPEAT
from planner.core.prd.requirement_ids import canonical_label
from planner.core.prd.targets import Target, holder_of


class Workspace:
    def __init__(self, backlog: Backlog, works: list[LinkedSubtask], comparison: Comparison, reopen: bool) -> None:
        self.backlog, self.works, self.matching = backlog, works, comparison.matching
        self.updater = WorkUpdater(backlog, works, reopen=reopen, old=self.matching.old)
        self.features = draft_requirements(self.matching.new)
        self.feature_at = _by_target(self.features)  # the feature that each text of the new PRD states
        self.old_feature_at = _by_target(draft_requirements(self.matching.old))
        self.old_targets = {work: work.targets for work in works}
        self.newly_drafted: dict[LinkedSubtask, DraftFeature] = {}
        self.effects = [Effect(change) for change in comparison.changes]
        self.old_links = LinkIndex(works)  # made now, before the links follow their text into the new PRD
        self.relocations = Relocations(self.matching)

    @cached_property
    def new_links(self) -> LinkIndex:
        return LinkIndex(self.works)

    @cached_property
    def fates(self) -> dict[Target, Place]:
        return block_fates(self.matching.new, [*self.works, *self.newly_drafted], self.feature_at)

    @cached_property
    def labelled(self) -> dict[str, DraftFeature]:
        """The features that have work, by each requirement id under which they are stated."""
        found: dict[str, DraftFeature] = {}
        for feature in self.features:
            labels = [canonical_label(statement.label) for statement in feature.statements if statement.label]
            if labels and self.new_links.covering(feature.targets):
                found |= dict.fromkeys(labels, feature)
        return found

    @cached_property
    def lost_rules(self) -> set[str]:
        return {wording for work in self.works for wording in work.link.lost_rules}

    def features_of(self, work: LinkedSubtask) -> tuple[DraftFeature | None, DraftFeature | None]:
        """Returns the feature that a subtask builds, as the old PRD and the new one state it."""
        old = new = None
        if old_targets := self.old_targets.get(work):
            old = self.old_feature_at.get(old_targets[0])
        if work.targets:
            new = self.feature_at.get(work.targets[0])
        return old, new

    def is_still_stated(self, target: Target) -> bool:
        """Whether another statement of an old text's feature remains, and has the same work."""
        feature = self.old_feature_at.get(target)
        if not feature and target.unit:
            feature = self.old_feature_at.get(holder_of(target.unit))
        if not feature or not feature.restatements:
            return False
        remaining = [statement for statement in feature.statements if self.matching.follow(statement.own[:1])]
        if self.old_links.covering([target]) != self.old_links.covering([statement.own[0] for statement in remaining]):
            return False
        return any(statement is feature or statement.genre not in MAY_REPEAT for statement in remaining)


def _by_target(features: list[DraftFeature]) -> dict[Target, DraftFeature]:
    return {target: feature for feature in features for target in feature.targets}

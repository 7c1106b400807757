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
from planner.core.prd.document import Role
from planner.core.prd.requirement_ids import canonical_label
from planner.core.prd.targets import Target, holder_of


class Workspace:
    def __init__(self, backlog: Backlog, works: list[LinkedSubtask], comparison: Comparison, reopen: bool) -> None:
        self.backlog, self.works, self.matching = backlog, works, comparison.matching
        self.updater = WorkUpdater(backlog, works, reopen=reopen, old=self.matching.old)
        self.entries = draft_requirements(self.matching.new)
        self.drafts = _by_target(self.entries)
        self.old_drafts = _by_target(draft_requirements(self.matching.old))
        self.old_targets = {work: work.targets for work in works}
        self.drafted_from: dict[LinkedSubtask, DraftFeature] = {}
        self.effects = [Effect(change) for change in comparison.changes]
        self.before = LinkIndex(works)
        self.relocations = Relocations(self.matching)

    @cached_property
    def now(self) -> LinkIndex:
        return LinkIndex(self.works)

    @cached_property
    def fates(self) -> dict[Target, Place]:
        return block_fates(self.matching.new, [*self.works, *self.drafted_from], self.drafts)

    @cached_property
    def labelled(self) -> dict[str, DraftFeature]:
        parts = [(part, entry) for entry in self.entries for part in (entry, *entry.restatements) if part.label]
        return {canonical_label(part.label): entry for part, entry in parts if self.now.covering(entry.targets)}

    @cached_property
    def lost_rules(self) -> set[str]:
        return {wording for work in self.works for wording in work.link.lost_rules}

    def entries_of(self, work: LinkedSubtask) -> tuple[DraftFeature | None, DraftFeature | None]:
        """The feature that a subtask builds, as the old PRD and the new one state it."""
        old, new = self.old_targets.get(work, []), work.targets
        return self.old_drafts.get(old[0]) if old else None, self.drafts.get(new[0]) if new else None

    def is_still_stated(self, target: Target) -> bool:
        entry = self.old_drafts.get(target) or self.old_drafts.get(holder_of(target.unit) if target.unit else target)
        if not entry or not entry.restatements:
            return False
        standing = [part for part in (entry, *entry.restatements) if self.matching.follow(part.own[:1])]
        stays_linked = self.before.covering([target]) == self.before.covering([part.own[0] for part in standing])
        return stays_linked and any(part is entry or part.genre not in MAY_REPEAT for part in standing)


def _by_target(entries: list[DraftFeature]) -> dict[Target, DraftFeature]:
    return {target: entry for entry in entries for target in entry.targets}


def is_put_off(target: Target) -> bool:
    part = target.unit or target.section
    return part.role is Role.EXCLUDED or part.attributes.is_deferred

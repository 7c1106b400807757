"""A session's PRD, and the links between it and the work."""

from collections.abc import Iterator
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple

from planner.core.backlog.ids import ItemRef
from planner.core.backlog.status import PLANNED
from planner.core.backlog.tree import Item
from planner.core.delta.links import LinkedSubtask, Orphans, linked_subtask
from planner.core.fields import Json
from planner.core.hashes import fingerprint
from planner.core.journal.links import ENDED, NO_LINK, ItemState
from planner.core.prd.document import Document
from planner.core.prd.memo import remembered
from planner.core.prd.targets import Selectors, Target
from planner.core.prd.values import Place, Places
from planner.core.protection import PRD_INDEX
from planner.errors import SessionFileError
from planner.services.load.plan import LoadedSession
from planner.store.parsed import parsed
from planner.store.prd_cache import CachedValue

if TYPE_CHECKING:
    from planner.core.delta.changes import Comparison
    from planner.core.delta.fates import Place as BlockPlace
    from planner.core.delta.matches import Matching
    from planner.core.delta.unchanged_sections import UnchangedSections
    from planner.core.trace.story import Step

_Inherited = tuple[Json, str | None, list[Place]]  # a subtask's node, the kind of its link, and its text


class Stated(NamedTuple):
    """A requirement, as a draft would plan it."""

    title: str
    targets: tuple[Target, ...]


class SessionLinks:
    """A session's parsed PRD, and each subtask with the text that it is linked to."""

    def __init__(self, loaded: LoadedSession) -> None:
        self.loaded, self.session, self._project = loaded, loaded.session, loaded.session.project
        self.warnings: list[str] = []

    @property
    def _may_cache(self) -> bool:
        if self.loaded.remembers:
            return True
        return self.loaded.plan.remembers and self.loaded.is_current

    @cached_property
    def document(self) -> Document:
        return parsed(self._project, self.session.snapshot, keep=self._may_cache, is_newest=self.loaded.is_current)

    @cached_property
    def _snapshot_hash(self) -> str:
        return fingerprint(self.session.snapshot)

    @cached_property
    def selectors(self) -> Selectors:
        return Selectors(self.document, self.session.text(PRD_INDEX) or "")

    def unchanged_since(self, old: Document) -> "UnchangedSections":
        from planner.core.delta.unchanged_sections import UnchangedSections

        return remembered(
            self._project.parse_memo, ("unchanged", old, self.document), partial(UnchangedSections, old, self.document)
        )

    def _matching_with(self, old: Document) -> "Matching":
        from planner.core.delta.matches import Matching

        return remembered(
            self._project.parse_memo, ("matching", old, self.document), partial(Matching, old, self.document)
        )

    def comparison_with(self, older: "SessionLinks") -> "Comparison":
        from planner.core.delta.changes import Comparison

        matching = self._matching_with(older.document)
        return remembered(self._project.parse_memo, matching, partial(Comparison, matching))

    def step_from(self, older: "SessionLinks") -> "Step":
        from planner.core.trace.story import step_of

        hashes = older._snapshot_hash, self._snapshot_hash
        kept: CachedValue[Step] = CachedValue(self._project, f"step-{'-'.join(hashes)}", *hashes)
        return kept.or_else(lambda: step_of(self.comparison_with(older)), keep=self._may_cache)

    def dangling(self) -> list[str]:
        """The selectors that point at nothing, each with its item."""
        items = self.loaded.backlog.walk()
        return [f"{name} of {item.id}" for item in items for name in item.selectors if not self.selectors.resolve(name)]

    def stated(self) -> list[Stated]:
        """The requirements. Finding those that repeat one another is slow, so they are kept."""
        places = Places(self.document)

        def drafted() -> list[tuple[str, list[Place]]]:
            from planner.core.draft.requirements import draft_requirements

            return [(entry.title, [*map(places.of, entry.targets)]) for entry in draft_requirements(self.document)]

        kept: CachedValue[list[tuple[str, list[Place]]]]
        kept = CachedValue(self._project, f"stated-{self._snapshot_hash}", self._snapshot_hash)
        read = partial(kept.or_else, drafted, keep=self._may_cache)
        stated = remembered(self._project.parse_memo, ("stated", self._snapshot_hash), read)
        return [Stated(title, tuple(map(places.target, own))) for title, own in stated]

    def work(self, item: Item) -> LinkedSubtask:
        work = linked_subtask(item, self.loaded.own_ledger.of(item).link, self.document, self.selectors)
        if not work.kind and not all(target.whole for target in work.targets):
            work.targets += self._orphans.adopted_by(work.targets)
        return work

    @cached_property
    def _orphans(self) -> Orphans:
        links = [history.link for history in self.loaded.own_ledger.histories if history.item]
        return Orphans(self.document, [line for link in links if not link.kind for line in link.lines])

    def works(self) -> list[LinkedSubtask]:
        return [self.work(item) for item in self.loaded.backlog.subtasks()]

    def fates(self) -> dict[Target, "BlockPlace"]:
        """What has become of each block of the PRD."""
        from planner.core.delta.fates import block_fates

        stated = [target for entry in self.stated() for target in entry.targets]
        return block_fates(self.document, [*self.works(), *self.inherited()], stated)

    def inherited(self) -> list[LinkedSubtask]:
        """The work of ancestors that this backlog does not hold, linked to this session's PRD."""
        if self.session.is_foreign and self.session.owner:
            return []
        if self.session.is_foreign:
            return self._cached_from_ancestors()
        states = {state.item.id: state for record in self.loaded.records for state in record.inherited}
        return [self._inherited_work(state) for state in states.values()]

    def _inherited_work(self, state: ItemState) -> LinkedSubtask:
        node = {"id": state.item.id, "title": state.item.title, "status": state.status or PLANNED}
        return LinkedSubtask(node, state.link, self.selectors.resolve_all(state.selectors or ()), inherited=True)

    def past(self) -> list[str]:
        """All that the session inherits from: the state of each ancestor's files, and its own snapshot."""
        plan = self.loaded.plan
        ancestors = [plan.sessions[name] for name in plan.lineage.ancestors(self.session.name)]
        states = [f"{session.label(plan.names)} {session.files_state}" for session in ancestors]
        return [" ".join(states), self._snapshot_hash]

    def _cached_from_ancestors(self) -> list[LinkedSubtask]:
        kept: CachedValue[list[_Inherited]] = CachedValue(
            self._project, f"inherited-{fingerprint(self.session.key)}", *self.past()
        )
        places = Places(self.document)
        rows = kept.read()
        if rows is None:
            rows = [(work.node, work.kind, [*map(places.of, work.targets)]) for work in self._from_ancestors()]
            if self._may_cache and not self.warnings:
                kept.write(rows)
        return [
            LinkedSubtask(node, NO_LINK._replace(kind=kind), [*map(places.target, own)], inherited=True)
            for node, kind, own in rows
        ]

    def _from_ancestors(self) -> list[LinkedSubtask]:
        """Follow the ancestors' links from each snapshot to the next, as small steps are matched best."""
        works: list[LinkedSubtask] = []
        previous: Document | None = None
        passed: tuple[str, ...] = ()
        for ancestor in self._readable_ancestors():
            passed += (ancestor.session.name,)
            works = remembered(self.loaded.plan.worked_out, passed, partial(ancestor._taking_over, works, previous))
            previous = ancestor.document
        return self._followed(works, previous)

    def _taking_over(self, earlier: list[LinkedSubtask], old: Document | None) -> list[LinkedSubtask]:
        """The earlier work and this session's own, as a later session inherits them."""
        works = self._followed(earlier, old)
        if not self.session.is_foreign:  # it holds the work of planner's sessions before it
            works = [work for work in works if self.loaded.plan.find(ItemRef.parse(work.id).session).is_foreign]
        for work in self.works():
            node = {"id": self.loaded.backlog.full_id(work.id), "title": work.title, "status": work.status}
            works.append(LinkedSubtask(node, NO_LINK, work.targets, inherited=True))
        return works

    def _readable_ancestors(self) -> Iterator["SessionLinks"]:
        plan = self.loaded.plan
        for name in plan.lineage.ancestors(self.session.name):
            try:
                ancestor = SessionLinks(plan.view(plan.sessions[name]))
                if ancestor.document:
                    yield ancestor
            except SessionFileError as error:
                self.warnings.append(f"The work of {name} is left out. {error.message}")

    def _followed(self, works: list[LinkedSubtask], old: Document | None) -> list[LinkedSubtask]:
        """The same work, with its links moved from an older PRD to this one."""
        if not old or not works:
            return []
        unchanged = self.unchanged_since(old)
        now: dict[Target, list[Target]] = {}
        for target in dict.fromkeys(target for work in works for target in work.targets):
            if stayed := unchanged.follow(target):
                now[target] = [stayed]
            else:
                now[target] = self._matching_with(old).follow([target])
        followed = []
        for work in works:
            targets = list(dict.fromkeys(found for target in work.targets for found in now[target]))
            link = work.link
            if work.targets and not targets:
                link = link._replace(kind=ENDED)
            followed.append(LinkedSubtask(work.node, link, targets, inherited=True))
        return followed

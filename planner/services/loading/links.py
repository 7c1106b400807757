"""A session's PRD, and the links between it and the work."""

import json
from collections.abc import Iterator
from functools import cached_property, partial
from typing import TYPE_CHECKING

from planner.core.backlog.ids import ItemRef
from planner.core.backlog.status import PLANNED
from planner.core.backlog.tree import Item
from planner.core.delta.links import LinkedSubtask, Orphans, linked_subtask
from planner.core.hashing import fingerprint
from planner.core.journal.links import ENDED, NO_LINK, ItemState
from planner.core.prd.document import Document
from planner.core.prd.memo import remembered
from planner.core.prd.targets import Selectors
from planner.core.protection import SESSION_FILES
from planner.errors import SessionFileError
from planner.services.loading.kept import Codec, Stated
from planner.services.loading.session import LoadedSession
from planner.store.cache import CacheEntry
from planner.store.disk import file_signature
from planner.store.parsed import parsed, reading_stamp

if TYPE_CHECKING:
    from planner.core.delta.changes import Comparison
    from planner.core.delta.matching import Matching


class SessionLinks:
    def __init__(self, loaded: LoadedSession) -> None:
        self.loaded, self.session = loaded, loaded.session
        self.warnings: list[str] = []

    @cached_property
    def document(self) -> Document:
        keep = self.loaded.is_current and self.loaded.remembers
        project, snapshot = self.session.project, self.session.snapshot
        return remembered(project.parse_memo, ("document", snapshot), partial(parsed, project, snapshot, keep=keep))

    def matching(self, old: Document, new: Document) -> "Matching":
        from planner.core.delta.matching import Matching

        return remembered(self.session.project.parse_memo, ("matching", old, new), partial(Matching, old, new))

    def comparison_with(self, older: "SessionLinks") -> "Comparison":
        from planner.core.delta.changes import Comparison

        matching = self.matching(older.document, self.document)
        return remembered(self.session.project.parse_memo, matching, partial(Comparison, matching))

    @cached_property
    def selectors(self) -> Selectors:
        return Selectors(self.document, self.session.text("prd_index.txt") or "")

    def dangling(self) -> list[str]:
        """The selectors that point at nothing, each with its item."""
        if self.loaded.is_current:
            return self._dangling_in(self.selectors)
        # An audit asks this of each of another tool's sessions, and only the snapshot's outline is needed.
        session, index = self.session, self.session.text("prd_index.txt") or ""
        name = f"dangling-{fingerprint(session.key)}"
        stamp = " ".join([self.loaded.tasks.seal, fingerprint(session.snapshot), index, reading_stamp(session.project)])
        if kept := CacheEntry(session.project, name, stamp).read():
            return list(json.loads(kept))
        from planner.core.prd.parse import parse_outline

        found = self._dangling_in(Selectors(parse_outline(session.snapshot, session.project.parse_memo), index))
        CacheEntry(session.project, name, stamp).write(json.dumps(found).encode())
        return found

    def _dangling_in(self, selectors: Selectors) -> list[str]:
        items = self.loaded.backlog.walk()
        return [f"{name} of {item.id}" for item in items for name in item.selectors if not selectors.resolve(name)]

    def stated(self) -> list[Stated]:
        """The requirements. Finding those that repeat one another is slow, so the current session's are kept."""
        project, codec = self.session.project, Codec(self.document)
        stamp = fingerprint(self.session.snapshot) + reading_stamp(project)
        if kept := CacheEntry(project, "stated.json", stamp).read():
            return codec.decode_stated(kept)
        from planner.core.draft.requirements import draft_requirements

        entries = remembered(project.parse_memo, self.document, partial(draft_requirements, self.document))
        stated = [Stated(entry.title, tuple(entry.targets)) for entry in entries]
        if self.loaded.is_current and self.loaded.remembers:
            CacheEntry(project, "stated.json", stamp).write(codec.encode_stated(stated))
        return stated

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

    def inherited(self) -> list[LinkedSubtask]:
        """The work of ancestors that this backlog does not hold, linked to this session's PRD."""
        if self.session.is_foreign:
            return [] if self.session.owner else self._kept_from_ancestors()
        states = {state.item.id: state for record in self.loaded.records for state in record.inherited}
        return [self._inherited_work(state) for state in states.values()]

    def _inherited_work(self, state: ItemState) -> LinkedSubtask:
        node = {"id": state.item.id, "title": state.item.title, "status": state.status or PLANNED}
        return LinkedSubtask(node, state.link, self.selectors.resolve_all(state.selectors or ()), inherited=True)

    def _kept_from_ancestors(self) -> list[LinkedSubtask]:
        """Following the links reads every snapshot, so the current session's are kept."""
        project, plan = self.session.project, self.loaded.plan
        lineage = [*plan.lineage.ancestors(self.session.name), self.session.name]
        files = (project.plan / name / file for name in lineage for file in (*SESSION_FILES, "prd_index.txt"))
        stamp = " ".join([reading_stamp(project), *lineage, *map(file_signature, files)])
        if kept := CacheEntry(project, "inherited.json", stamp).read():
            return Codec(self.document).decode_inherited(kept)
        works = self._from_ancestors()
        if self.loaded.is_current and self.loaded.remembers and not self.warnings:
            CacheEntry(project, "inherited.json", stamp).write(Codec(self.document).encode_inherited(works))
        return works

    def _from_ancestors(self) -> list[LinkedSubtask]:
        """Links are followed from each snapshot to the next, as small steps are matched best."""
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
            node = work.node | {"id": self.loaded.backlog.full_id(work.id)}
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
        if not old or not works:
            return []
        matching, followed = self.matching(old, self.document), []
        for work in works:
            targets = matching.follow(work.targets)
            link = work.link._replace(kind=ENDED) if work.targets and not targets else work.link
            followed.append(LinkedSubtask(work.node, link, targets, inherited=True))
        return followed

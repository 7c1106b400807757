"""A session's PRD, and the links between it and the work."""

from collections.abc import Callable, Hashable, Iterator
from functools import cached_property, partial
from typing import TypeVar

from planner.core.backlog.ids import ItemRef
from planner.core.backlog.status import PLANNED
from planner.core.backlog.tree import Item
from planner.core.delta.links import LinkedSubtask, Orphans, linked_subtask
from planner.core.journal.links import ENDED, NO_LINK, ItemState
from planner.core.prd.document import Document
from planner.core.prd.memo import remembered
from planner.core.prd.targets import Selectors
from planner.core.protection import SESSION_FILES
from planner.errors import SessionFileError
from planner.services.loading.inherited import decode_inherited, encode_inherited
from planner.services.loading.session import LoadedSession
from planner.store.cache import read_cache, write_cache
from planner.store.disk import file_signature
from planner.store.parsed import parsed, reading_stamp

T = TypeVar("T")


class SessionLinks:
    def __init__(self, loaded: LoadedSession) -> None:
        self.loaded, self.session = loaded, loaded.session
        self.warnings: list[str] = []

    @cached_property
    def document(self) -> Document:
        keep = self.loaded.is_current and self.loaded.remembers
        return self._once(self.session.key, lambda: parsed(self.session.project, self.session.snapshot, keep=keep))

    def _once(self, key: Hashable, work_out: Callable[[], T]) -> T:
        return remembered(self.loaded.plan.worked_out, key, work_out)

    @cached_property
    def selectors(self) -> Selectors:
        return Selectors(self.document, self.session.text("prd_index.txt") or "")

    def outline_selectors(self) -> Selectors:
        """For a caller that only asks whether a selector points at something, which is half the work."""
        from planner.core.prd.parse import parse_outline

        outline = parse_outline(self.session.snapshot, self.session.project.parse_memo)
        return Selectors(outline, self.session.text("prd_index.txt") or "")

    def work(self, item: Item) -> LinkedSubtask:
        work = linked_subtask(item, self.loaded.own_ledger.of(item).link, self.document, self.selectors)
        if not work.kind:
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
        if kept := read_cache(project, "inherited.json", stamp):
            return decode_inherited(kept, self.document)
        works = self._from_ancestors()
        if self.loaded.is_current and self.loaded.remembers and not self.warnings:
            write_cache(project, "inherited.json", stamp, encode_inherited(works, self.document))
        return works

    def _from_ancestors(self) -> list[LinkedSubtask]:
        """Links are followed from each snapshot to the next, as small steps are matched best."""
        plan = self.loaded.plan
        works: list[LinkedSubtask] = []
        previous: Document | None = None
        for ancestor in self._readable_ancestors():
            self._follow(works, previous, ancestor.document)
            if not ancestor.session.is_foreign:  # it holds the work of planner's sessions before it
                works = [work for work in works if plan.find(ItemRef.parse(work.id).session).is_foreign]
            for work in ancestor.works():
                node = work.node | {"id": ancestor.loaded.backlog.full_id(work.id)}
                works.append(LinkedSubtask(node, NO_LINK, work.targets, inherited=True))
            previous = ancestor.document
        self._follow(works, previous, self.document)
        return works

    def _readable_ancestors(self) -> Iterator["SessionLinks"]:
        plan = self.loaded.plan
        for name in plan.lineage.ancestors(self.session.name):
            try:
                ancestor = SessionLinks(plan.read(plan.sessions[name]))
                if ancestor.document:
                    yield ancestor
            except SessionFileError as error:
                self.warnings.append(f"The work of {name} is left out. {error.message}")

    def _follow(self, works: list[LinkedSubtask], old: Document | None, new: Document) -> None:
        if not old or not works:
            return
        from planner.core.delta.matching import Matching

        matching = self._once((old, new), partial(Matching, old, new))
        for work in works:
            followed = matching.follow(work.targets)
            if work.targets and not followed:
                work.link = work.link._replace(kind=ENDED)
            work.targets = followed

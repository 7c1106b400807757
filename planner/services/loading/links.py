"""What is known of a session beyond its tasks.json: its history, its PRD and the links between them."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import TypeVar, cast

from planner.core.backlog.tree import Item, Json
from planner.core.delta.links import LinkedSubtask, linked_subtask
from planner.core.journal.ledger import Ledger
from planner.core.journal.records import in_time_order
from planner.core.prd.document import Document
from planner.core.prd.targets import Selectors
from planner.errors import SessionFileError
from planner.services.loading.history import carried_sessions, full_ledger
from planner.services.loading.plan import LoadedSession
from planner.store.journal import read_records
from planner.store.local.parsed import parsed

T = TypeVar("T")


class SessionLinks:
    def __init__(self, loaded: LoadedSession) -> None:
        self.loaded, self.session = loaded, loaded.session
        self.warnings: list[str] = []

    @cached_property
    def records(self) -> list[Json]:
        return read_records(self.session)

    @cached_property
    def own_ledger(self) -> Ledger:
        """This session's journal alone. It holds the links."""
        return Ledger(self.records, self.loaded.backlog)

    @cached_property
    def ledger(self) -> Ledger:
        return full_ledger(self.loaded) if len(carried_sessions(self.loaded)) > 1 else self.own_ledger

    @cached_property
    def document(self) -> Document:
        return self._once(self.session.key, lambda: parsed(self.session.project, self.session.snapshot))

    def _once(self, key: object, work_out: Callable[[], T]) -> T:
        known = self.loaded.plan.worked_out
        if key not in known:
            known[key] = work_out()
        return cast(T, known[key])

    @cached_property
    def selectors(self) -> Selectors:
        return Selectors(self.document, self.session.text("prd_index.txt") or "")

    def work(self, item: Item) -> LinkedSubtask:
        return linked_subtask(item, self.own_ledger.of(item).link, self.document, self.selectors)

    def works(self) -> list[LinkedSubtask]:
        return [self.work(item) for item in self.loaded.backlog.subtasks()]

    def inherited(self) -> list[LinkedSubtask]:
        """The work of ancestors that this backlog does not hold, linked to this session's PRD."""
        if self.session.is_foreign:
            return [] if self.session.owner else list(self._from_ancestors())
        entries = {
            entry["item"]: entry for record in in_time_order(self.records) for entry in record.get("inherited", ())
        }
        return [
            LinkedSubtask(
                _node(entry),
                dict(entry.get("link", {})),
                self.selectors.resolve_all(entry["selectors"]),
                inherited=True,
            )
            for entry in entries.values()
        ]

    def _from_ancestors(self) -> Iterator[LinkedSubtask]:
        """Links are followed from each snapshot to the next, as small steps are matched best."""
        from planner.core.delta.matching import Matching

        plan = self.loaded.plan
        works: list[LinkedSubtask] = []
        previous: Document | None = None
        for name in [*plan.lineage.ancestors(self.session.name), self.session.name]:
            try:
                session_links = (
                    self
                    if name == self.session.name
                    else SessionLinks(LoadedSession(plan, plan.sessions[name], remember=False))
                )
                document = session_links.document
            except SessionFileError as error:
                self.warnings.append(f"The work of {name} is left out. {error.message}")
                continue
            if previous and works:
                matching = self._once((previous, document), partial(Matching, previous, document))
                for work in works:
                    followed = matching.follow(work.targets)
                    work.link |= {"kind": "ended"} if work.targets and not followed else {}
                    work.targets = followed
            if session_links is not self:
                if not session_links.session.is_foreign:
                    works = [work for work in works if plan.find(work.id.partition("/")[0]).is_foreign]
                works += [
                    LinkedSubtask(
                        work.node | {"id": session_links.loaded.prefix + work.id}, {}, work.targets, inherited=True
                    )
                    for work in session_links.works()
                ]
            previous = document
        return iter(works)


def _node(entry: Json) -> Json:
    return {"id": entry["item"], "title": entry["title"], "status": entry["status"]}

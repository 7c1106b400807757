"""What is known of a session beyond its tasks.json: its history, its PRD and the links between them."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import TypeVar, cast

from planner.core.backlog.tree import Item, Json
from planner.core.delta.links import Work, linked_work
from planner.core.journal.ledger import Ledger
from planner.core.journal.records import in_time_order
from planner.core.prd.document import Document
from planner.core.prd.targets import Selectors
from planner.errors import SessionFileError
from planner.services.loading.history import carried_sessions, full_ledger
from planner.services.loading.plan import Opened
from planner.store.journal import read_records
from planner.store.local.parsed import parsed

T = TypeVar("T")


class Recall:
    def __init__(self, opened: Opened) -> None:
        self.opened, self.session = opened, opened.session
        self.warnings: list[str] = []

    @cached_property
    def records(self) -> list[Json]:
        return read_records(self.session)

    @cached_property
    def own_ledger(self) -> Ledger:
        """This session's journal alone. It holds the links."""
        return Ledger(self.records, self.opened.backlog)

    @cached_property
    def ledger(self) -> Ledger:
        return full_ledger(self.opened) if len(carried_sessions(self.opened)) > 1 else self.own_ledger

    @cached_property
    def document(self) -> Document:
        return self._once(self.session.key, lambda: parsed(self.session.project, self.session.snapshot))

    def _once(self, key: object, work_out: Callable[[], T]) -> T:
        known = self.opened.plan.worked_out
        if key not in known:
            known[key] = work_out()
        return cast(T, known[key])

    @cached_property
    def selectors(self) -> Selectors:
        return Selectors(self.document, self.session.text("prd_index.txt") or "")

    def work(self, item: Item) -> Work:
        return linked_work(item, self.own_ledger.of(item).link, self.document, self.selectors)

    def works(self) -> list[Work]:
        return [self.work(item) for item in self.opened.backlog.subtasks()]

    def inherited(self) -> list[Work]:
        """The work of ancestors that this backlog does not hold, linked to this session's PRD."""
        if self.session.is_foreign:
            return [] if self.session.owner else list(self._from_ancestors())
        entries = {
            entry["item"]: entry for record in in_time_order(self.records) for entry in record.get("inherited", ())
        }
        return [
            Work(
                _node(entry),
                dict(entry.get("link", {})),
                self.selectors.resolve_all(entry["selectors"]),
                inherited=True,
            )
            for entry in entries.values()
        ]

    def _from_ancestors(self) -> Iterator[Work]:
        """Links are followed from each snapshot to the next, as small steps are matched best."""
        from planner.core.delta.matching import Matching

        plan = self.opened.plan
        works: list[Work] = []
        previous: Document | None = None
        for name in [*plan.lineage.ancestors(self.session.name), self.session.name]:
            try:
                recall = (
                    self if name == self.session.name else Recall(Opened(plan, plan.sessions[name], remember=False))
                )
                document = recall.document
            except SessionFileError as error:
                self.warnings.append(f"The work of {name} is left out. {error.message}")
                continue
            if previous and works:
                matching = self._once((previous, document), partial(Matching, previous, document))
                for work in works:
                    followed = matching.follow(work.targets)
                    work.link |= {"kind": "ended"} if work.targets and not followed else {}
                    work.targets = followed
            if recall is not self:
                if not recall.session.is_foreign:
                    works = [work for work in works if plan.find(work.id.partition("/")[0]).is_foreign]
                works += [
                    Work(work.node | {"id": recall.opened.prefix + work.id}, {}, work.targets, inherited=True)
                    for work in recall.works()
                ]
            previous = document
        return iter(works)


def _node(entry: Json) -> Json:
    return {"id": entry["item"], "title": entry["title"], "status": entry["status"]}

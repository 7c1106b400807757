"""The clauses of a session's PRD, and those that each subtask answers to."""

from functools import cached_property

from planner.core.backlog.tree import Item
from planner.core.hashes import fingerprint
from planner.core.prd.requirement_ids import canonical_label
from planner.core.trace.clauses import Clause, Kind, clauses_of
from planner.services.load.links import SessionLinks
from planner.services.load.plan import LoadedSession


class Clauses:
    def __init__(self, loaded: LoadedSession) -> None:
        self.main = loaded.main

    @cached_property
    def all(self) -> list[Clause]:
        links = SessionLinks(self.main)
        return clauses_of(links.document, links.stated(), [*links.works(), *links.inherited()])

    @cached_property
    def _by_key(self) -> dict[str, Clause]:
        return {canonical_label(clause.key): clause for clause in self.all}

    @cached_property
    def _by_item(self) -> dict[Item | None, list[Clause]]:
        found: dict[Item | None, list[Clause]] = {}
        for clause in self.all:
            for work in clause.works:
                found.setdefault(work.item, []).append(clause)
        return found

    def find(self, key: str) -> Clause | None:
        return self._by_key.get(canonical_label(key))

    def of(self, loaded: LoadedSession, item: Item) -> list[Clause]:
        """What a subtask is to meet: the requirements that it is linked to or, as a bug, cites; else its own scope."""
        cited = [clause for key in loaded.own_ledger.of(item).link.cites if (clause := self.find(key))]
        if own := self._by_item.get(item) or cited:
            return own
        return [Clause(loaded.id_of(item), Kind.REQUIREMENT, item.title, item.text, fingerprint(item.text), [], [])]

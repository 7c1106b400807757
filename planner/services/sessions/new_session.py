"""The files of a new session."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from planner.core.backlog.tree import Backlog, Item
from planner.core.hashes import seal
from planner.core.journal.identity import identify_new_items
from planner.core.journal.lines import encode_records
from planner.core.journal.links import NO_LINK, PrdLink
from planner.core.journal.records import START, Record, baseline_of
from planner.core.lineage import sequence_of
from planner.core.metadata import FORMAT, SessionMetadata
from planner.core.protection import DELTA_FROM, HISTORY, METADATA, PLAN, SESSION_FILES, SNAPSHOT, TASKS
from planner.services.results.deltas import count_kinds
from planner.store.journal import stamped
from planner.store.journal_cache import ItemFacts, SessionFacts, keep_facts
from planner.store.local.ticks import latest_tick
from planner.store.prd import Prd
from planner.store.publish import publish_session
from planner.store.seals import sealing, seals_of
from planner.store.session import Session


@dataclass
class NewSession:
    session: Session
    prd: Prd
    backlog: Backlog
    tasks: bytes
    links: Mapping[str, PrdLink] = field(default_factory=dict)
    record: Record = Record(START)  # noqa: RUF009  (a named tuple cannot change)
    parents: list[Session] = field(default_factory=list)
    other_files: dict[str, bytes] = field(default_factory=dict)
    facts: Mapping[Item, ItemFacts] | None = field(default_factory=dict)  # of carried items; None if not known

    def publish(self, actor: str) -> None:
        identify_new_items(self.backlog, self.session.key)
        publish_session(self.session, self._files(actor))
        if self.facts is not None:
            keep_facts(self.session, seal(self.tasks), SessionFacts([*map(self._facts_of, self.backlog.walk())]))

    def _facts_of(self, item: Item) -> ItemFacts:
        identities, handling = (self.facts or {}).get(item) or ItemFacts([str(item.identity)])
        handling = self.links.get(item.id, NO_LINK).applied_to(handling)
        return ItemFacts(identities, handling)

    def _files(self, actor: str) -> dict[str, bytes]:
        files = {SNAPSHOT: self.prd.text.encode(), TASKS: self.tasks, **self.other_files}
        if self.parents:
            files[DELTA_FROM] = "".join(f"{PLAN}/{parent.name}\n" for parent in self.parents).encode()
        record = self.record._replace(
            after=seal(self.tasks),
            files={name: seal(data) for name, data in files.items() if SESSION_FILES[name].never_changes},
            sections=self.session.project.settings.sections,
            baseline=baseline_of(self.backlog, self.links),
        )
        project = self.session.project
        tick = max([latest_tick(project), *(parent.journal.last_tick() for parent in self.parents)])
        record = stamped(sealing(record, self.parents), project, actor, after_tick=tick)
        metadata = new_metadata(self.session, record.time, self.prd.path, self.parents)
        metadata = metadata._replace(includes=self.prd.parts, changes=count_kinds(record.effects or ()))
        return files | {METADATA: metadata.encode(), HISTORY: encode_records([record])}


def new_metadata(session: Session, time: str, prd: str, parents: list[Session]) -> SessionMetadata:
    return SessionMetadata(
        format=FORMAT,
        sequence=sequence_of(session.name),
        hash=session.hash,
        created=time,
        prd=prd,
        parents=[parent.name for parent in parents],
        seals={parent.name: seals_of(parent) for parent in parents},
    )

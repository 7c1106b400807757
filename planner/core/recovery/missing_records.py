"""Which sessions and records belong in the working plan."""

from collections.abc import Iterable, Iterator, Mapping, Set

from planner.core.journal.lines import decode_line
from planner.core.journal.records import MERGE, START, Record, has_beginning, in_causal_order
from planner.core.lineage import sequence_of
from planner.core.protection import BUGFIX
from planner.core.recovery.sources import InGit, Logged, LoggedSession, WorkingSession

# These only take account of what git or a repair brought in, so they are not missed once that is gone.
_DERIVED = (MERGE, "reconcile", "restore")


class MissingRecords:
    def __init__(self, working: Mapping[str, WorkingSession], log: Logged, git: InGit) -> None:
        self._working, self._log, self._git = working, log, git
        self._present = {record.id for session in working.values() for record in session.records}
        keys = {*working, *log.sessions, *git.standing, *git.at_head}
        lacking = {key: self._lacking(key) for key in keys}
        self.let_go = self._let_go([record for records in lacking.values() for record in records])
        self.missing: dict[str, list[Record]] = {}  # for each session that belongs, whether or not it is there
        for key in sorted(keys, key=lambda key: (sequence_of(key), key)):
            records = [record for record in lacking[key] if record.id not in self.let_go]
            if key in working or self._belongs(key, records):
                self.missing[key] = records
        self._leave_out_derived()
        self.needed: set[str] = set()  # sessions and records without which the plan cannot be read
        for key in working:
            self._add_needed(key, seen=())

    def _logged(self, key: str) -> LoggedSession:
        return self._log.sessions.get(key) or LoggedSession()

    def _decoded(self, key: str, ids: Iterable[str]) -> Iterator[Record]:
        git = self._git
        sources = [self._logged(key).lines, *(held.get(key, {}) for held in (git.standing, git.parked, git.dropped))]
        for record_id in ids:
            versions = (decode_line(lines[record_id]) for lines in sources if record_id in lines)
            if record := next((version for version in versions if isinstance(version, Record)), None):
                yield record

    def _lacking(self, key: str) -> list[Record]:
        """Those in HEAD's history, and those in the log that no commit took."""
        git = self._git
        committed = {*git.parked.get(key, ()), *git.dropped.get(key, ())}
        ids = {*git.standing.get(key, ()), *(self._logged(key).lines.keys() - committed)}
        ids |= self._uncommitted_again(key, committed)
        return in_causal_order(self._decoded(key, ids - self._present))

    def _uncommitted_again(self, key: str, committed: Set[str]) -> set[str]:
        """`git reset --soft` drops a commit and keeps its work. A write that no commit took since then shows that."""
        dropped = self._git.dropped.get(key, {}).keys() - self._git.parked.get(key, {}).keys() - self._present
        kept: set[str] = set()
        for stretch in self._logged(key).stretches if dropped else ():
            last = next(self._decoded(key, stretch.written[-1:]), None)
            is_uncommitted = last and last.id not in committed and last.id not in self._git.standing.get(key, ())
            if last and last.commit and is_uncommitted and (seen := dropped & stretch.records):
                kept |= seen - self._git.records_at(last.commit, key)
        return kept

    def _let_go(self, lacking: list[Record]) -> set[str]:
        records = [*lacking, *(record for session in self._working.values() for record in session.records)]
        undone = {record.undoes for record in records}
        taken_back = {name for record in records if record.id in undone for name in record.lets_go}
        standing = {name for record in records if record.id not in undone for name in record.lets_go}
        return (self._log.let_go - taken_back) | standing

    def _belongs(self, key: str, records: list[Record]) -> bool:
        """For a session that is not there. One that builds on another branch's session waits for that branch."""
        owner, is_bugfix, _ = key.partition(f"/{BUGFIX}/")
        if key in self.let_go or (is_bugfix and owner not in self.missing):
            return False
        beginnings = [record for record in records if record.begins_journal]
        if any(record.id in self._git.standing.get(key, ()) for record in beginnings):
            return True
        if starts := [record for record in beginnings if record.op == START]:
            return any(all(parent in self.missing for parent in record.seals) for record in starts)
        if any(record.op == START for record in self._known(key)):
            return False
        return key in self._git.at_head or (key in self._log.sessions and not self._git.ever_had(key))

    def _known(self, key: str) -> list[Record]:
        git = self._git
        ids = set(self._logged(key).lines).union(
            *(held.get(key, ()) for held in (git.standing, git.parked, git.dropped))
        )
        return in_causal_order(self._decoded(key, ids - self._present))

    def _leave_out_derived(self) -> None:
        whole = self._present.union(record.id for records in self.missing.values() for record in records)
        for key, records in self.missing.items():
            for record in [record for record in records if record.op in _DERIVED]:
                stretch = next((own for own in self._logged(key).stretches if record.id in own.records), None)
                built_on = set(stretch.found if stretch else ()).union(*record.seen.values())
                if record.id not in self._git.standing.get(key, ()) and not built_on <= whole:
                    records.remove(record)

    def _add_needed(self, key: str, seen: Iterable[str]) -> None:
        """A session needs its first record and its parents, from wherever they are, and even if they were let go."""
        if key in self.needed:
            return
        self.needed.add(key)
        session = self._working.get(key) or WorkingSession([], None)
        records = session.records + self.missing.setdefault(key, [])
        wanted = set(session.malformed)
        if not has_beginning(session.records):
            beginnings = [record for record in records if record.begins_journal]
            beginnings = beginnings or [record for record in self._known(key) if record.begins_journal][-1:]
            may_be_foreign = key in self._working and not session.metadata and not session.records
            wanted.update(seen, (record.id for record in beginnings if record.op == START or not may_be_foreign))
        wanted -= self._present
        self.needed |= wanted
        self.missing[key] = in_causal_order([*self.missing[key], *self._decoded(key, wanted)])
        parents: dict[str, Iterable[str]] = dict.fromkeys(session.metadata.parents if session.metadata else (), ())
        for record in session.records + self.missing[key]:
            if record.op == START:
                parents.update(record.seen)
        for parent, ids in parents.items():
            if parent not in self._working and sequence_of(parent) < sequence_of(key):
                self._add_needed(parent, ids)

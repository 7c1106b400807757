"""Which sessions and records belong in the working plan."""

from collections.abc import Iterable, Mapping, Sequence

from planner.core.journal.lines import decode_line
from planner.core.journal.records import MERGE, START, Record, has_beginning, in_causal_order
from planner.core.lineage import in_order, sequence_of
from planner.core.metadata import SessionMetadata
from planner.core.protection import BUGFIX
from planner.core.recovery.sources import InGit, Logged, LoggedSession, WorkingSession

# These only take account of what git or a repair brought in, so they are not missed once that is gone.
_DERIVED_OPS = (MERGE, "reconcile", "restore")


class MissingRecords:
    """Compares the working plan with the local log and with git.

    `missing` has the records that each session lacks. Its keys are all the sessions that belong, there or not.
    `needed` has the keys of sessions and the ids of records without which the plan cannot be read.
    """

    def __init__(self, working: Mapping[str, WorkingSession], log: Logged, git: InGit) -> None:
        self._working, self._log, self._git = working, log, git
        present = [record for session in working.values() for record in session.records]
        self._present = {record.id for record in present}
        keys = in_order({*working, *log.sessions, *git.on_branch, *git.at_head})
        lacking = {key: self._lacking(key) for key in keys}
        self._let_go = self._still_let_go(present + [record for key in keys for record in lacking[key]])

        self.missing: dict[str, list[Record]] = {}
        for key in keys:
            records = [record for record in lacking[key] if record.id not in self._let_go]
            if key in working or self._should_come_back(key, records):
                self.missing[key] = records
        self._leave_out_derived()

        self.needed: set[str] = set()
        for key in working:
            self._require(key, seen_by_child=())

    def _lacking(self, key: str) -> list[Record]:
        """The absent records that HEAD's history holds, or that the log holds and no commit took."""
        never_committed = self._logged(key).lines.keys() - self._git.ever_committed(key)
        ids = never_committed.union(self._git.on_branch.get(key, ()), self._kept_by_soft_reset(key))
        return self._absent(key, ids)

    def _kept_by_soft_reset(self, key: str) -> set[str]:
        """`git reset --soft` drops a commit and keeps its work. A write that no commit took since then shows that."""
        dropped = self._git.dropped.get(key, {}).keys() - self._git.off_branch.get(key, {}).keys() - self._present
        kept: set[str] = set()
        if not dropped:
            return kept
        committed = self._git.ever_committed(key)
        for period in self._logged(key).periods:
            built_on = dropped & period.records
            if not built_on or not period.written:
                continue
            last = self._record(key, period.written[-1])
            if last and last.commit and last.id not in committed:
                kept |= built_on - self._git.records_at(last.commit, key)
        return kept

    def _still_let_go(self, records: list[Record]) -> set[str]:
        """The records and sessions that were accepted as gone, unless that was undone."""
        undone = {record.undoes for record in records}
        taken_back = {name for record in records if record.id in undone for name in record.lets_go}
        accepted = {name for record in records if record.id not in undone for name in record.lets_go}
        return (self._log.let_go - taken_back) | accepted

    def _should_come_back(self, key: str, records: list[Record]) -> bool:
        """Whether a session that is not there belongs. One that builds on another branch's waits for that branch."""
        if key in self._let_go:
            return False
        owner, is_bugfix, _ = key.partition(f"/{BUGFIX}/")
        if is_bugfix and owner not in self.missing:
            return False
        beginnings = [record for record in records if record.begins_journal]
        if any(record.id in self._git.on_branch.get(key, ()) for record in beginnings):
            return True
        if starts := [record for record in beginnings if record.op == START]:
            return any(start.seals.keys() <= self.missing.keys() for start in starts)
        if any(record.op == START for record in self._absent_from_anywhere(key)):
            return False
        # Another tool made it, so only its folder tells whether it belongs.
        if key in self._git.at_head:
            return True
        return key in self._log.sessions and not self._git.ever_had(key)

    def _leave_out_derived(self) -> None:
        whole = self._present.union(record.id for records in self.missing.values() for record in records)
        for key, records in self.missing.items():
            self.missing[key] = [record for record in records if not self._is_obsolete(key, record, whole)]

    def _is_obsolete(self, key: str, record: Record, whole: set[str]) -> bool:
        """Whether an uncommitted record only took account of others, and not all of those are in the whole plan."""
        if record.op not in _DERIVED_OPS or record.id in self._git.on_branch.get(key, ()):
            return False
        built_on = self._found_before(key, record).union(*record.seen.values())
        return not built_on <= whole

    def _found_before(self, key: str, record: Record) -> frozenset[str]:
        """The records that planner found in the session when it wrote this one, or first saw it."""
        for period in self._logged(key).periods:
            if record.id in period.records:
                return period.found
        return frozenset()

    def _require(self, key: str, seen_by_child: Sequence[str]) -> None:
        """A session needs its first record and its parents, from wherever they are, and even if they were let go."""
        if key in self.needed:
            return
        self.needed.add(key)
        session = self._working.get(key) or WorkingSession([], None)
        missing = self.missing.get(key, [])
        wanted = set(session.malformed)
        if not has_beginning(session.records):
            wanted.update(seen_by_child, (record.id for record in self._beginnings(key, missing)))
        self.needed |= wanted
        self.missing[key] = in_causal_order(missing + self._absent(key, wanted))
        for parent, seen in _parents(session.metadata, session.records + self.missing[key]).items():
            if parent not in self._working and sequence_of(parent) < sequence_of(key):
                self._require(parent, seen)

    def _beginnings(self, key: str, missing: list[Record]) -> list[Record]:
        """The first records that a session without one needs: those that it misses, or else the latest known."""
        beginnings = [record for record in missing if record.begins_journal]
        if not beginnings:
            beginnings = [record for record in self._absent_from_anywhere(key) if record.begins_journal][-1:]
        if self._looks_foreign(key):
            return [record for record in beginnings if record.op == START]
        return beginnings

    def _looks_foreign(self, key: str) -> bool:
        """Another tool's session has neither of planner's files, and can be read without them."""
        session = self._working.get(key)
        if not session:
            return False
        return not session.metadata and not session.records

    def _logged(self, key: str) -> LoggedSession:
        return self._log.sessions.get(key) or LoggedSession()

    def _absent_from_anywhere(self, key: str) -> list[Record]:
        return self._absent(key, self._git.ever_committed(key).union(self._logged(key).lines))

    def _absent(self, key: str, ids: set[str]) -> list[Record]:
        """Those of these records that the working plan lacks, and that can be read."""
        records = (self._record(key, record_id) for record_id in ids - self._present)
        return in_causal_order(record for record in records if record)

    def _record(self, key: str, record_id: str) -> Record | None:
        """The first sound copy of a record."""
        for lines in (self._logged(key).lines, *self._git.lines_of(key)):
            if record_id in lines:
                record = decode_line(lines[record_id])
                if isinstance(record, Record):
                    return record
        return None


def _parents(metadata: SessionMetadata | None, records: Iterable[Record]) -> dict[str, Sequence[str]]:
    """A session's parents, each with the ids of its records that the session was made from."""
    parents: dict[str, Sequence[str]] = {}
    if metadata:
        parents = dict.fromkeys(metadata.parents, ())
    for record in records:
        if record.op == START:
            parents.update(record.seen)
    return parents

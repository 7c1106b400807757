"""What the working plan, the local log and git each hold. Sessions are named by their keys."""

from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import NamedTuple

from planner.core.backlog.file import TasksFile
from planner.core.journal.records import Record
from planner.core.metadata import SessionMetadata

Lines = dict[str, bytes]  # records by their ids, decoded only if they turn out to be missing


class WorkingSession(NamedTuple):
    records: list[Record]
    tasks: TasksFile | None  # None if it is gone or damaged
    metadata: SessionMetadata | None = None
    malformed: Set[str] = frozenset()  # the ids of records that are there and cannot be read


class Period(NamedTuple):
    """A session as planner found it, and what planner wrote to it until something else changed its files."""

    files: Mapping[str, str]  # from each path to the name of its copy
    found: frozenset[str]
    written: list[str]

    @property
    def records(self) -> frozenset[str]:
        return self.found.union(self.written)


@dataclass
class LoggedSession:
    lines: Lines = field(default_factory=dict)
    periods: list[Period] = field(default_factory=list)
    last_found: frozenset[str] = frozenset()  # the log tells each period's records as a change from these


@dataclass
class Logged:
    """The local log."""

    sessions: dict[str, LoggedSession] = field(default_factory=dict)
    let_go: set[str] = field(default_factory=set)  # as in a record's `lets_go`

    def written_to(self, key: str) -> set[str]:
        """The ids of the records that planner wrote to a session in this checkout."""
        if key not in self.sessions:
            return set()
        return {record_id for period in self.sessions[key].periods for record_id in period.written}


class InGit(NamedTuple):
    """The records that git has of each session, by where they are."""

    on_branch: Mapping[str, Lines] = {}  # in the index or in HEAD's history, and not reverted
    off_branch: Mapping[str, Lines] = {}  # reverted, or on another branch, or in a stash
    dropped: Mapping[str, Lines] = {}  # in commits that only a reflog leads to, or once did
    at_head: Set[str] = frozenset()  # sessions, with a journal or without
    ever_had: Callable[[str], bool] = lambda key: False
    records_at: Callable[[str, str], Set[str]] = lambda commit, key: frozenset()

    def lines_of(self, key: str) -> list[Lines]:
        return [place.get(key, {}) for place in (self.on_branch, self.off_branch, self.dropped)]

    def ever_committed(self, key: str) -> set[str]:
        return {record_id for lines in self.lines_of(key) for record_id in lines}


class Copy(NamedTuple):
    """A version of a tasks.json."""

    source: str
    records: frozenset[str]  # those in the journal beside it
    read: Callable[[], bytes | None]


Copies = Callable[[str], Iterable[Sequence[Copy]]]  # a session's, in groups: the cheapest to read come first

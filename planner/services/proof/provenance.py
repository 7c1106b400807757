"""Which commits and files a subtask's work made. Git says, and never the agent."""

from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property, reduce
from itertools import pairwise
from operator import or_
from typing import NamedTuple

from planner.core.backlog.ids import canonical_id
from planner.core.changed_tests import changed_tests
from planner.core.journal.history import ItemHistory
from planner.core.journal.records import RUN, Record
from planner.errors import PlannerError
from planner.services.load.item_lookup import open_item
from planner.services.load.plan import LoadedSession
from planner.store.fingerprints import not_code
from planner.store.git import Git
from planner.store.git_commits import Commit, commits_since
from planner.store.git_journals import commits


class Made(NamedTuple):
    commits: list[str]  # oldest first
    files: list[str]
    changed_tests: list[str]  # those that were there before


class Provenance:
    def __init__(self, loaded: LoadedSession) -> None:
        self._loaded, self._git = loaded, Git(loaded.plan.project)
        self._records = [entry.record for entry in loaded.ledger.replayed]
        self._project = loaded.plan.project
        self._not_code = not_code(loaded.session)

    def of(self, histories: Iterable[ItemHistory]) -> Made:
        begun = [history for history in histories if history.finished_by or history.begun_by]
        commits = self.commits_of(begun)
        files: dict[str, str] = {}
        for commit in commits:
            for path, letter in commit.files.items():
                files.setdefault(path, letter)  # the first letter says whether a file was there before
        files = {path: letter for path, letter in files.items() if path not in self._not_code}
        commands = {command for history in begun for command in self._checks_of(history)}
        return Made([commit.id for commit in commits], sorted(files), changed_tests(files, list(commands)))

    def commits_of(self, histories: Iterable[ItemHistory]) -> list[Commit]:
        """The commits of this work that changed the code, oldest first."""
        found = {name for history in histories for name in self._of(history)}
        return [commit for commit in self._in_order(found) if commit.files.keys() - self._not_code]

    def named_for(self, history: ItemHistory) -> list[Commit]:
        """The commits that have this subtask's trailer, oldest first."""
        return self._in_order(self._named(history))

    def all_commits(self) -> list[Commit]:
        """Those since the plan began, oldest first."""
        return list(self._commits.values())

    def includes(self, newer: str | None, older: str) -> bool:
        """Whether `older` is `newer`, or an ancestor of it."""
        return bool(self._ancestry.get(newer or "", 0) >> self._places[older] & 1)

    def _in_order(self, names: set[str]) -> list[Commit]:
        known = sorted((name for name in names if name in self._commits), key=lambda name: self._places[name])
        return [self._commits[name] for name in known]

    def _named(self, history: ItemHistory) -> set[str]:
        return {commit for name in (*history.identities, history.id) for commit in self._by_trailer.get(name, ())}

    def of_ids(self, ids: Iterable[str]) -> Made:
        """Of the finished subtasks that these ids name, in whichever session."""
        return self.of(self.finished(ids))

    def finished(self, ids: Iterable[str]) -> list[ItemHistory]:
        """The histories of those that have been finished."""
        histories = []
        for name in ids:
            with suppress(PlannerError):
                holder, item = open_item(self._loaded.plan, name, self._loaded.session.key)
                holder.identify()
                histories.append(self._loaded.ledger.find(item.as_mention()))
        return [history for history in histories if history and history.finished_by]

    def subject(self, commit: str) -> str:
        return self._commits[commit].subject

    def _checks_of(self, history: ItemHistory) -> list[str]:
        """The commands that a run judged the work by or, where none are recorded, those that check it now."""
        finish = history.finished_by
        if finish and finish.checked and finish.checked.exits:
            return list(finish.checked.exits)
        own = [command for command, is_accepted in (history.checks or {}).items() if is_accepted]
        return [*self._project.settings.checks, *own]

    def _of(self, history: ItemHistory) -> set[str]:
        named = self._named(history)
        finish = history.finished_by
        if finish and finish.op == RUN:
            return named or {self._carriers.get(finish.id, "")}  # a squash keeps the record, if not the trailer
        if not finish:
            return named
        own = self._carriers.get(finish.id, "")
        before = history.begun_by or self._finish_before(finish)
        span = self._between(before.commit, finish.commit) if self._is_known(before) else set()
        return named | {own} | (span - self._taken)

    def _finish_before(self, finish: Record) -> Record:
        """Work that was never marked as begun is taken to have begun when other work ended, or its session began."""
        return self._ends_before.get(finish.id, finish)

    @cached_property
    def _ends_before(self) -> dict[str, Record]:
        ends = [record for record in self._records if record.begins_journal or record.id in self._finishes]
        return {later.id: earlier for earlier, later in pairwise(ends)}

    def _is_known(self, record: Record) -> bool:
        """A rebase leaves records that name commits which are gone."""
        return record.commit in self._commits or record.commit == self._records[0].commit

    def _between(self, older: str | None, newer: str | None) -> set[str]:
        """The commits that `newer` has and `older` lacks."""
        had = self._ancestry.get(older or "", 0)
        found: set[str] = set()
        pending = [newer or ""]
        while pending:
            name = pending.pop()
            if name in self._commits and name not in found and not had >> self._places[name] & 1:
                found.add(name)
                pending += self._commits[name].parents
        return found

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self._commits)}

    @cached_property
    def _ancestry(self) -> dict[str, int]:
        """For each commit, a bit for itself and each ancestor. Sets would be quadratic."""
        bits: dict[str, int] = {}
        for name, commit in self._commits.items():
            bits[name] = reduce(or_, (bits.get(parent, 0) for parent in commit.parents), 1 << self._places[name])
        return bits

    @cached_property
    def _commits(self) -> dict[str, Commit]:
        return {commit.id: commit for commit in commits_since(Git(self._project.code), self._records[0].commit)}

    @cached_property
    def _by_trailer(self) -> dict[str, list[str]]:
        """A commit that gives identities is known by those, since an id can pass to another item."""
        found: dict[str, list[str]] = {}
        for commit in self._commits.values():
            for name in commit.identities or map(canonical_id, commit.items):
                found.setdefault(name, []).append(commit.id)
        return found

    @cached_property
    def _carriers(self) -> dict[str, str]:
        """For each record, the commit that added it."""
        base = self._records[0].commit
        changes = commits(self._git, "--no-merges", "--ignore-missing", "HEAD", *([f"^{base}"] if base else []))
        return {name: change.commit for change in changes for lines in change.added.values() for name in lines}

    @cached_property
    def _finishes(self) -> set[str]:
        return {history.finished_by.id for history in self._loaded.ledger.histories if history.finished_by}

    @cached_property
    def _taken(self) -> set[str]:
        """The commits that say whose they are, or that began a session."""
        named = {commit.id for commit in self._commits.values() if commit.items}
        beginnings = (record.id for record in self._records if record.begins_journal)
        return named.union(self._carriers.get(name, "") for name in (*self._finishes, *beginnings))

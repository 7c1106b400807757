"""Finding the finished work whose commit was amended or reverted. Any doubt keeps the proof."""

from functools import cached_property
from typing import NamedTuple

from planner.core.backlog.changes import changes_to
from planner.core.backlog.status import COMPLETE, read_status
from planner.core.backlog.tree import Item
from planner.core.journal.history import ItemHistory
from planner.core.journal.lines import decode_line
from planner.core.journal.records import Record
from planner.core.trace.lapses import AMENDED, REVERTED, Lapse, lapse_token
from planner.errors import PlannerError
from planner.services.load.plan import LoadedSession
from planner.services.proof.provenance import Provenance
from planner.services.proof.reverts import Change, Reverts
from planner.store import git_journals
from planner.store.fingerprints import Fingerprints
from planner.store.git import Git
from planner.store.git_commits import Commit


class _Work(NamedTuple):
    item: Item
    history: ItemHistory
    finish: Record
    commits: list[Commit]  # those that changed the code
    own: Commit | None  # the last with its trailer, if a run recorded what it landed
    landed: str | None  # the fingerprint that the run recorded


class Lapses:
    """The ways in which proof has lapsed. They are found for all of a session's subtasks at once, on first use."""

    def __init__(self, loaded: LoadedSession, provenance: Provenance | None = None) -> None:
        self._loaded, self._provenance = loaded, provenance or Provenance(loaded)
        self.has_git_failed = False

    def of(self, item: Item) -> list[Lapse]:
        """A subtask's lapses, cured or not. A revert comes before an amend."""
        if item.status != COMPLETE:
            return []
        return self._found.get(item, [])

    def uncured(self, item: Item) -> Lapse | None:
        passes = self._loaded.ledger.of(item).passed_by
        for lapse in self.of(item):
            if not lapse.cure_among(passes):
                return lapse
        return None

    def outdates(self, item: Item, record: Record) -> bool:
        """Whether what a record showed of a subtask is about a change that has since been amended or reverted."""
        passes = self._loaded.ledger.of(item).passed_by
        cures = [lapse.cure_among(passes) for lapse in self.of(item)]
        return any(cure is None or cure.position > record.position for cure in cures)

    @cached_property
    def _fingerprints(self) -> Fingerprints:
        return Fingerprints(self._loaded.session, remember=self._loaded.remembers)

    @cached_property
    def _found(self) -> dict[Item, list[Lapse]]:
        loaded = self._loaded
        if not loaded.plan.project.commit:
            return {}
        if not (loaded.is_current or loaded.session.owner):
            return {}  # a past session says what was known then, and any cure is in a later one
        try:
            return self._find(self._finished_work())
        except PlannerError:
            self.has_git_failed = True
            return {}

    def _finished_work(self) -> list[_Work]:
        works = []
        for item in self._loaded.backlog.subtasks():
            history = self._loaded.ledger.of(item)
            finish = history.finished_by
            if item.status != COMPLETE or not finish:
                continue
            own, landed = None, None
            if finish.checked and finish.checked.change:
                own = next(reversed(self._provenance.named_for(history)), None)
                landed = finish.checked.change
            works.append(_Work(item, history, finish, self._provenance.commits_of([history]), own, landed))
        return works

    def _find(self, works: list[_Work]) -> dict[Item, list[Lapse]]:
        if not works:
            return {}
        if not self._provenance.all_commits():
            self.has_git_failed = self._loaded.plan.project.commit != self._loaded.ledger.replayed[0].record.commit
            return {}
        reverts = Reverts(self._loaded.plan.project, self._provenance, self._fingerprints)
        comparable = reverts.comparable_with(commit for work in works for commit in work.commits)
        self._fingerprints.read([*comparable, *(work.own for work in works if work.own)])
        amends = self._amends(works)
        changes = {work.item: self._changes_of(work, is_amended=work.item in amends) for work in works}
        undone = reverts.find([change for own in changes.values() for change in own])
        found = {}
        for work in works:
            revert = self._revert_of(work, [undone.get(change.key, []) for change in changes[work.item]])
            found[work.item] = [lapse for lapse in (revert, amends.get(work.item)) if lapse]
        return found

    def _amends(self, works: list[_Work]) -> dict[Item, Lapse]:
        altered = [(work, work.own) for work in works if work.own and self._fingerprints.of(work.own) != work.landed]
        finishes = self._finishes_in([own for _, own in altered])
        found = {}
        for work, own in altered:
            if self._is_amended(work, own, finishes.get(own.id, set())):
                token = lapse_token(work.finish, AMENDED, [self._fingerprints.of(own)])
                found[work.item] = Lapse(AMENDED, [own.id], token)
        return found

    def _changes_of(self, work: _Work, *, is_amended: bool) -> list[Change]:
        """What would have to be reverted. After a squash, what a run landed is only a part of its commit."""
        changes = [Change(commit) for commit in work.commits]
        if is_amended or not changes:
            return changes
        if work.own and self._fingerprints.of(work.own) == work.landed:
            return changes
        return [*changes[:-1], Change(work.commits[-1], work.landed)]

    def _is_amended(self, work: _Work, own: Commit, finishes: set[str]) -> bool:
        """Whether a commit that is not as it landed is still this subtask's alone."""
        holds_other_work = len(own.items) > 1 or finishes != {work.finish.id}
        if len(own.parents) != 1 or holds_other_work:
            return False
        if self._fingerprints.files(own):
            return True
        # A rebase leaves only the plan in a commit whose code was picked on to the new base.
        earlier = [
            commit
            for commit in self._provenance.all_commits()
            if self._provenance.includes(own.id, commit.id)
            and not self._provenance.includes(work.finish.commit, commit.id)
        ]
        self._fingerprints.read(earlier)
        return all(self._fingerprints.of(commit) != work.landed for commit in earlier)

    def _finishes_in(self, commits: list[Commit]) -> dict[str, set[str]]:
        """For each commit, the ids of the records that it adds to any journal and that finish a subtask."""
        if not commits:
            return {}
        found = {}
        for change in git_journals.commits(Git(self._loaded.plan.project), "--no-walk", *(own.id for own in commits)):
            records = [decode_line(line) for lines in change.added.values() for line in lines.values()]
            found[change.commit] = _last_finishes([record for record in records if isinstance(record, Record)])
        return found

    def _revert_of(self, work: _Work, reverts: list[list[Commit]]) -> Lapse | None:
        """Find whether all of the work was reverted.

        `reverts` has, for each of the work's commits, the times that it was reverted, if the last one stands.
        """
        if not reverts or not all(reverts):
            return None
        last_reverts = list(dict.fromkeys(times[-1].id for times in reverts))
        if all(self._provenance.includes(work.finish.commit, name) for name in last_reverts):
            return None  # it was finished anew since
        changes = [self._fingerprints.of(commit) for times in reverts for commit in times]
        followers = [other for other in self._loaded.ledger.histories if work.history.id in other.link.follows]
        planned = {commit.id for commit in self._provenance.commits_of(followers)}
        return Lapse(
            REVERTED, last_reverts, lapse_token(work.finish, REVERTED, changes), planned.issuperset(last_reverts)
        )


def _last_finishes(records: list[Record]) -> set[str]:
    """The ids of the records that leave a subtask finished. A run takes back its agent's marks before it lands."""
    last: dict[str, str] = {}
    for record in sorted(records, key=lambda record: record.position):
        for change in changes_to("status", record.changes):
            if not change.item.is_subtask:
                continue
            name = change.item.identity or change.item.id
            last.pop(name, None)
            if read_status(change.new) == COMPLETE:
                last[name] = record.id
    return set(last.values())

"""A team's checkouts, and what each of them owes, worked out from git alone and not by planner's rules."""

import json
import re
from dataclasses import dataclass, field

from tests.sandbox import Sandbox


@dataclass
class Change:
    """One that planner acknowledged."""

    id: str
    op: str
    session: str
    subject: str  # a note's text, or the title of the item that was added or finished
    builds_on: set  # the records that made its session, that session's parents, and its item


@dataclass
class History:
    """What all the checkouts share."""

    changes: dict = field(default_factory=dict)
    unsettled: set = field(default_factory=set)  # subjects that an undo, a revert or an accepted edit touched
    let_go: set = field(default_factory=set)
    trees: dict = field(default_factory=dict)  # for each commit, its records


class Checkout(Sandbox):
    def __init__(self, root, history, committed, skew):
        super().__init__(root)
        self.history, self.skew = history, skew
        self.committed = committed  # every record that a commit of this repository ever held
        self.acknowledged = set()

    def lines(self, *arguments):
        return self.git(*arguments, check=False).stdout.splitlines()

    def records(self):
        found = {}
        for path in self.root.glob("plan/*/history.jsonl"):
            for line in path.read_bytes().splitlines():
                if line.startswith(b"{"):
                    found[json.loads(line)["id"]] = json.loads(line) | {"in": path.parent.name}
        return found

    def records_in(self, commits):
        for commit in set(commits) - self.history.trees.keys():
            found = self.lines("grep", "-ho", '^{"id":"[0-9a-f]*', commit, "--", "plan")
            self.history.trees[commit] = {re.sub('.*"', "", line) for line in found}
        return set().union(*(self.history.trees[commit] for commit in commits))

    def note_commits(self):
        self.committed |= self.records_in(self.lines("rev-list", "--exclude=refs/stash", "--all", "HEAD"))

    def owed_records(self):
        reverted = set()
        for line in self.lines("log", "--format=%H %P", "--grep=^Revert"):
            commit, parent = line.split()
            reverted |= self.records_in([parent]) - self.records_in([commit])
        stashed = self.records_in(self._stash_commits())
        owed = self.records_in(self.lines("rev-list", "HEAD")) - reverted
        return owed | (self.acknowledged - self.committed - stashed)

    def owed(self):
        """The changes that must be in the working plan. One that builds on another branch's work waits for it."""
        owed = self.owed_records() - self.history.let_go
        within_reach = owed | self.records().keys()
        changes = (self.history.changes[name] for name in owed & self.history.changes.keys())
        return [change for change in changes if change.builds_on <= within_reach]

    def _stash_commits(self):
        stashes = (line.split() for line in self.lines("stash", "list", "--format=%H %P"))
        return [commit for own, _, *parts in stashes for commit in (own, *parts)]

    def is_under_way(self):
        folder = self.root / self.lines("rev-parse", "--git-dir")[0]
        marks = {"rebase-merge": "rebase", "MERGE_HEAD": "merge", "REVERT_HEAD": "revert"}
        return next((verb for name, verb in marks.items() if (folder / name).exists()), None)

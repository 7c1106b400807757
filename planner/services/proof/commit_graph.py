"""The commits since a plan began, and which of them come before which."""

from collections.abc import Collection, Iterable

from planner.store.git_commits import Commit


class CommitGraph:
    def __init__(self, commits: Iterable[Commit]) -> None:
        """`commits` are oldest first."""
        self.commits = {commit.id: commit for commit in commits}
        self._places = {name: place for place, name in enumerate(self.commits)}
        self._ancestry: dict[str, int] = {}  # a bit for the commit and each ancestor; sets would be quadratic
        for name, commit in self.commits.items():
            bits = 1 << self._places[name]
            for parent in commit.parents:
                bits |= self._ancestry.get(parent, 0)
            self._ancestry[name] = bits

    def includes(self, newer: str | None, older: str) -> bool:
        """Whether `older` is `newer`, or an ancestor of it."""
        return bool(self._ancestry.get(newer or "", 0) >> self._places[older] & 1)

    def are_in_line(self, one: str, other: str) -> bool:
        """Whether one of two commits comes from the other, so that they were not made on different branches."""
        return self.includes(one, other) or self.includes(other, one)

    def between(self, older: str | None, newer: str | None) -> set[str]:
        """The commits that `newer` has and `older` lacks."""
        found: set[str] = set()
        pending = [newer or ""]
        while pending:
            name = pending.pop()
            if name in found or name not in self.commits or self.includes(older, name):
                continue
            found.add(name)
            pending += self.commits[name].parents
        return found

    def in_order(self, names: Collection[str]) -> list[Commit]:
        """Oldest first, without those that are not in the graph."""
        known = sorted((name for name in names if name in self.commits), key=self._places.__getitem__)
        return [self.commits[name] for name in known]

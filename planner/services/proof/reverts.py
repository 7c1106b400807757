"""Finding the later commits that are a change's exact inverse."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from planner.core.trace.fingerprints import inverse_of
from planner.services.proof.provenance import Provenance
from planner.store.fingerprints import Fingerprints
from planner.store.git import Git
from planner.store.git_commits import Commit, files_at_head
from planner.store.project import Project


class Change(NamedTuple):
    commit: Commit
    part: str | None = None  # its fingerprint, if the commit may hold other changes too

    @property
    def key(self) -> tuple[str, str | None]:
        return self.commit.id, self.part


class Reverts:
    def __init__(self, project: Project, provenance: Provenance, fingerprints: Fingerprints) -> None:
        self._project, self._provenance, self._fingerprints = project, provenance, fingerprints
        self._paths = {commit.id: frozenset(fingerprints.files(commit)) for commit in provenance.all_commits()}
        self._by_paths: dict[frozenset[str], list[Commit]] = {}
        for commit in provenance.all_commits():
            if self._paths[commit.id]:
                self._by_paths.setdefault(self._paths[commit.id], []).append(commit)

    def comparable_with(self, commits: Iterable[Commit]) -> list[Commit]:
        """The commits whose lines can matter: those with the same set of files as one of these, if there are two."""
        groups = (self._by_paths[paths] for paths in {self._paths[commit.id] for commit in commits})
        return [commit for group in groups if len(group) > 1 for commit in group]

    def find(self, changes: list[Change]) -> dict[tuple[str, str | None], list[Commit]]:
        """For each change that is reverted and has not come back, all its reverts, oldest first."""
        compared = self.comparable_with(change.commit for change in changes)
        for paths in {self._paths[change.commit.id] for change in changes if change.part}:
            compared += [commit for some, group in self._by_paths.items() if some <= paths for commit in group]
        unique = {commit.id: commit for commit in compared}
        self._fingerprints.read(unique.values())
        by_fingerprint: dict[str, list[Commit]] = {}
        for commit in self._provenance.all_commits():
            if commit.id in unique:
                by_fingerprint.setdefault(self._fingerprints.of(commit), []).append(commit)
        found = {}
        for change in changes:
            if change.commit.id not in unique:
                continue
            if reverts := self._reverts_of(change, by_fingerprint):
                found[change.key] = reverts
        wider = {reverts[-1].id: self._later_on_its_files(reverts[-1]) for reverts in found.values()}
        self._fingerprints.read(commit for commits in wider.values() for commit in commits)
        return {key: own for key, own in found.items() if not self._is_undone(own[-1], wider[own[-1].id])}

    def _reverts_of(self, change: Change, by_fingerprint: dict[str, list[Commit]]) -> list[Commit]:
        own, paths = change.commit, self._paths[change.commit.id]
        whole = self._fingerprints.of(own)
        found = [commit for commit in by_fingerprint.get(inverse_of(whole), ()) if self._paths[commit.id] == paths]
        if change.part and not found:
            found = [
                commit for commit in by_fingerprint.get(inverse_of(change.part), ()) if self._paths[commit.id] <= paths
            ]
        return [commit for commit in found if self._is_later(commit, own) and not self._only_moves_lines(commit)]

    def _only_moves_lines(self, commit: Commit) -> bool:
        """Whether a commit only moves lines. Any two such look like each other's inverse."""
        change = self._fingerprints.of(commit)
        return change == inverse_of(change)

    def _is_later(self, commit: Commit, earlier: Commit) -> bool:
        return commit.id != earlier.id and self._provenance.includes(commit.id, earlier.id)

    def _later_on_its_files(self, revert: Commit) -> list[Commit]:
        groups = (group for paths, group in self._by_paths.items() if paths >= self._paths[revert.id])
        return [commit for group in groups for commit in group if self._is_later(commit, revert)]

    def _is_undone(self, revert: Commit, later: list[Commit]) -> bool:
        """Whether the change is back: by one commit, whatever else that holds, or by several, or by a merge."""
        change, files = inverse_of(self._fingerprints.of(revert)), self._fingerprints.files(revert)
        if any(self._fingerprints.of(commit, files) == change for commit in later):
            return True
        return all(self._at_head.get(path) == own.before for path, own in files.items())

    @cached_property
    def _at_head(self) -> dict[str, tuple[str, str]]:
        return files_at_head(Git(self._project.code))

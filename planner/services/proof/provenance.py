"""Which commits and files a subtask's work made. Git says, and never the agent."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple, cast

from planner.core.changed_tests import changed_tests
from planner.core.journal.history import ItemHistory
from planner.errors import PlannerError
from planner.services.load.item_lookup import open_item
from planner.services.load.plan import LoadedSession
from planner.services.proof.commit_graph import CommitGraph
from planner.services.proof.commit_owners import CommitOwners
from planner.store.git import Git
from planner.store.git_commits import Commit, commits_since
from planner.store.not_code import not_code


class Made(NamedTuple):
    commits: list[str]  # oldest first
    files: list[str]
    changed_tests: list[str]  # those that were there before


class Provenance:
    def __init__(self, loaded: LoadedSession) -> None:
        self._loaded = loaded
        self._project = loaded.plan.project
        self._not_code = not_code(loaded.session)

    def of(self, histories: Iterable[ItemHistory], *, with_unsure: bool = False) -> Made:
        """`with_unsure` is for a reader who had better see too much of the work than too little."""
        begun = _begun(histories)
        commits = self._possible(begun) if with_unsure else self.commits_of(begun)
        files: dict[str, str] = {}
        for commit in commits:
            for path, letter in commit.files.items():
                files.setdefault(path, letter)  # the first letter says whether a file was there before
        files = {path: letter for path, letter in files.items() if path not in self._not_code}
        commands = {command for history in begun for command in self._checks_of(history)}
        return Made([commit.id for commit in commits], sorted(files), changed_tests(files, list(commands)))

    def commits_of(self, histories: Collection[ItemHistory]) -> list[Commit]:
        """The commits that surely are this work's and changed the code, oldest first."""
        group = set(histories)
        return [commit for commit in self._possible(histories) if self._owners.in_doubt_between(commit.id) <= group]

    def unsure_of(self, histories: Collection[ItemHistory]) -> list[Commit]:
        """The commits that are either this work's, or those of other work that was in progress beside it."""
        sure = {commit.id for commit in self.commits_of(histories)}
        return [commit for commit in self._possible(histories) if commit.id not in sure]

    def _possible(self, histories: Collection[ItemHistory]) -> list[Commit]:
        begun = _begun(histories)
        if not begun:
            return []  # without starting git
        names = {name for history in begun for name in self._owners.possible(history)}
        return [commit for commit in self._graph.in_order(names) if self._changes_code(commit)]

    def named_for(self, history: ItemHistory) -> list[Commit]:
        """The commits that have this subtask's trailer, oldest first."""
        return self._graph.in_order(self._owners.named(history))

    def all_commits(self) -> list[Commit]:
        """Those since the plan began, oldest first."""
        return list(self._graph.commits.values())

    def includes(self, newer: str | None, older: str) -> bool:
        """Whether `older` is `newer`, or an ancestor of it."""
        return self._graph.includes(newer, older)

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
        return self._graph.commits[commit].subject

    def _checks_of(self, history: ItemHistory) -> list[str]:
        """The commands that a run judged the work by or, where none are recorded, those that check it now."""
        finish = history.finished_by
        if finish and finish.checked and finish.checked.exits:
            return list(finish.checked.exits)
        own = [command for command, is_accepted in (history.checks or {}).items() if is_accepted]
        return [*self._project.settings.checks, *own]

    def _changes_code(self, commit: Commit) -> bool:
        return bool(commit.files.keys() - self._not_code)

    @cached_property
    def _graph(self) -> CommitGraph:
        """One command may ask several times, and a live board does at each change. Only the newest is kept."""
        git, base = Git(self._project.code), self._loaded.ledger.replayed[0].record.commit
        state = self._project.commit, git.shallow_boundary()
        known_state, graph = self._loaded.plan.worked_out.get(("commits", base), (None, None))
        if not graph or known_state != state or not graph.commits:  # with none, git may have failed
            graph = CommitGraph(commits_since(git, base))
            self._loaded.plan.worked_out["commits", base] = state, graph
        return cast(CommitGraph, graph)

    @cached_property
    def _owners(self) -> CommitOwners:
        return CommitOwners(self._loaded, self._graph, self._changes_code)


def _begun(histories: Iterable[ItemHistory]) -> list[ItemHistory]:
    return [history for history in histories if history.finished_by or history.begun_by]

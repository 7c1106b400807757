"""Which earlier tests and reviews are about the code as it stands, for work that is being marked done."""

import posixpath
from functools import cached_property

from planner.core.backlog.tree import Item
from planner.core.file_kinds import is_made_by_tools
from planner.core.hashes import fingerprint
from planner.core.journal.records import Record
from planner.services.load.plan import LoadedSession
from planner.store.code import Code, read_code
from planner.store.project import Project
from planner.store.working_tree import WorkingTree


class CodeNow:
    """The code in the working files. Git is asked only on first use."""

    def __init__(self, project: Project) -> None:
        self._project = project

    @cached_property
    def _code(self) -> Code:
        return read_code(self._project)

    @property
    def tree(self) -> str:
        return self._code.tree

    @cached_property
    def source(self) -> str:
        """A fingerprint that stays the same when running the tests leaves caches that git does not ignore."""
        made: set[str] = set()
        if self._project.repository:
            folder = WorkingTree(self._project, ())
            names_in = folder.lister()
            untracked = folder.git.untracked()
            made = {self._from_the_project(name) for name in untracked if is_made_by_tools(name, names_in)}
        return fingerprint("\0".join(sorted(file for file in self._code.files if file.partition("\t")[2] not in made)))

    def _from_the_project(self, name: str) -> str:
        return posixpath.relpath(f"/{name}", f"/{self._project.prefix}")


def current_evidence(loaded: LoadedSession, items: list[Item], code: CodeNow) -> tuple[list[str], list[str]]:
    """The ids of the records that hold, and a warning for each review that holds no longer."""
    ledger, kept, warnings = loaded.ledger, [], []
    own: dict[Item | None, list[Record]] = {item: [] for item in items}
    for record, _, named, _ in reversed(ledger.replayed):
        if not named or named[0].item not in own:
            continue
        if ledger.is_in_effect(record) and not record.error:
            own[named[0].item].append(record)
    for item in items:
        tested = [record for record in own[item] if record.tested and _has_checked(record, code)]
        reviews = [record for record in own[item] if record.review]
        current = [record for record in reviews if _is_review_of(record, code)]
        kept += [record.id for record in tested[:1] + current[:1]]
        if reviews and not current:
            name = loaded.id_of(item)
            warnings.append(f"The review of {name} was of other code, and does not count. Run `planner review {name}`.")
    return kept, warnings


def _has_checked(record: Record, code: CodeNow) -> bool:
    return record.checked is not None and code.tree in record.checked.trees


def _is_review_of(record: Record, code: CodeNow) -> bool:
    assert record.review
    return code.tree in record.review.trees[:1] or code.source == record.review.source

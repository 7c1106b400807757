"""What `mark` and `reset` give back."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from planner.core.backlog.changes import BacklogChange, changes_to
from planner.core.backlog.status import read_status
from planner.core.backlog.tree import Backlog


@dataclass
class StatusChange:
    id: str
    title: str
    status: str
    previous: str


@dataclass
class Marked:
    session: str
    changed: list[StatusChange]
    unblocked: list[str]
    warnings: list[str] = field(default_factory=list)
    changed_since_claim: dict[str, str] = field(default_factory=dict)  # a diff of the requirement, by id
    on_hold: list[str] = field(default_factory=list)
    freed: list[str] = field(default_factory=list)
    next: str | None = "planner next"  # None for an agent of a run, which takes no other work


def status_changes(changes: Iterable[BacklogChange], backlog: Backlog) -> list[StatusChange]:
    return [
        StatusChange(
            backlog.full_id(change.item.id), change.item.title, read_status(change.new), read_status(change.old)
        )
        for change in changes_to("status", changes)
    ]

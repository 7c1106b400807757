"""What `mark` and `reset` give back."""

from dataclasses import dataclass, field

from planner.core.backlog.status import read_status
from planner.services.loading.plan import LoadedSession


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


def status_changes(loaded: LoadedSession) -> list[StatusChange]:
    return [
        StatusChange(
            loaded.prefix + change["item"], change["title"], read_status(change["to"]), read_status(change["from"])
        )
        for change in loaded.backlog.changes
        if change.get("field") == "status"
    ]

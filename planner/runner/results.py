"""What a run tells its caller: each event as it happens, and the result."""

from dataclasses import dataclass, field
from typing import Literal

from planner.services.digest.needs import Need
from planner.services.results.item_views import ItemView

Stop = Literal["done", "blocked", "limit", "failures", "host", "damaged", "prd-changed", "interrupted"]
EventKind = Literal["notice", "waiting", "activity", "step", "retry", "done", "failed", "held", "stopped"]


@dataclass
class RunEvent:
    """`step` is setup, agent, waiting, review, merging, committing, or begins with checks.

    The kinds after it end an attempt. `activity` is something that an agent does, and is told only with `verbose`.
    """

    kind: EventKind
    text: str
    agent: str | None = None
    id: str | None = None
    title: str | None = None
    cost: float | None = None  # of this subtask so far


@dataclass
class Ran:
    stopped: Stop | None  # None for a dry run, and for `stop`
    reason: str = ""
    completed: list[str] = field(default_factory=list)
    failed: list[str] = field(default_factory=list)
    held: list[str] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)  # those of `completed` that were not proved
    kept: list[str] = field(default_factory=list)  # refs that hold work which did not land
    tokens: int = 0
    cost: float = 0
    seconds: float = 0
    warnings: list[str] = field(default_factory=list)
    command: str = ""
    dry_run: bool = False
    order: list[ItemView] = field(default_factory=list)  # for a dry run
    existing: list[str] = field(default_factory=list)  # those of `completed` that were said to be there already
    unmet: list[str] = field(default_factory=list)  # keys, after the review of the product
    unclear: list[str] = field(default_factory=list)  # keys that the code cannot show, for a person to judge
    resets_at: str | None = None  # when the limit that stopped it ends, if the host says
    needs: list[Need] = field(default_factory=list)  # what waits for a person, as in the digest
    is_stopping: bool = False  # for `stop`: another run has been asked to

    @property
    def ok(self) -> bool:
        if self.dry_run or self.is_stopping:
            return True
        if self.failed or self.unmet:
            return False
        return self.stopped in ("done", "limit")

"""What a run tells its caller: each event as it happens, and the result."""

from dataclasses import dataclass, field
from typing import Literal

from planner.services.results.items import ItemView

Stop = Literal["done", "blocked", "limit", "failures", "host", "damaged", "prd-changed", "interrupted"]
EventKind = Literal["notice", "step", "retry", "done", "failed", "held", "stopped"]


@dataclass
class RunEvent:
    """`step` is setup, agent, review, merging, committing, or begins with checks. The kinds after it end an attempt."""

    kind: EventKind
    text: str
    agent: str | None = None
    id: str | None = None
    title: str | None = None
    cost: float | None = None  # of this subtask so far


@dataclass
class Ran:
    stopped: Stop | None  # None for a dry run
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

    @property
    def ok(self) -> bool:
        return self.dry_run or (self.stopped in ("done", "limit") and not self.failed and not self.unmet)

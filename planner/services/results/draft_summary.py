"""What `start` says of how it read a PRD."""

from dataclasses import dataclass


@dataclass
class DraftSummary:
    """The lists hold headings."""

    subtasks: int
    done: int  # as the PRD marks them
    with_dependencies: int
    rules: list[str]
    context: list[str]
    excluded: list[str]
    unsure: list[str]


@dataclass
class Reread:
    is_redrafted: bool  # nobody had touched the draft, so it was made again
    added: list[str]
    dropped: list[str]

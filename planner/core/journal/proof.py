"""What the journal keeps of checks: which a subtask has, and how they went."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from planner.core.backlog.changes import Mention
from planner.core.backlog.tree import Item
from planner.core.fields import Fields, Json, as_number, without_empty

PROVED, DISPROVED, UNCHECKED = "proved", "failed", "unchecked"


class CheckChange(NamedTuple):
    """A command that a subtask gains or loses. It is never run until a person has accepted it."""

    item: Mention
    command: str
    is_accepted: bool = False
    is_removed: bool = False

    @classmethod
    def from_json(cls, value: object) -> "CheckChange":
        fields = Fields(value)
        command = fields.required("command", str)
        is_accepted, is_removed = fields.flag("accepted"), fields.flag("removed")
        return cls(Mention.from_fields(fields), command, is_accepted, is_removed)

    def to_json(self) -> Json:
        flags = without_empty({"accepted": self.is_accepted, "removed": self.is_removed})
        return self.item.to_json() | {"command": self.command, **flags}


class Checked(NamedTuple):
    trees: Sequence[str]  # the code before the checks and, if they wrote files, after them
    exits: Mapping[str, int] = {}  # by command
    passed: Sequence[Mention] = ()
    failed: Sequence[Mention] = ()
    change: str | None = None  # the fingerprint of the change that a run landed
    lapses: Sequence[str] = ()  # the tokens of the lapses that `verify` saw
    broken: Sequence[str] = ()  # the keys of the requirements whose recorded tests failed
    unknown: Mapping[str, Any] = {}

    @classmethod
    def from_json(cls, value: object) -> "Checked":
        fields = Fields(value)
        trees, exits = fields.texts("trees"), fields.table("exits", as_number)
        passed, failed = (fields.each(key, Mention.from_json) for key in ("passed", "failed"))
        change, lapses = fields.optional("change", str), fields.texts("lapses")
        return cls(trees, exits, passed, failed, change, lapses, fields.texts("broken"), fields.unknown)

    def to_json(self) -> Json:
        items = {"passed": [item.to_json() for item in self.passed], "failed": [item.to_json() for item in self.failed]}
        optional = {"exits": self.exits, **items, "change": self.change, "lapses": self.lapses, "broken": self.broken}
        return {"trees": self.trees, **without_empty(optional), **self.unknown}

    def judging(self, commands: Mapping[Item, Sequence[str]]) -> "Checked":
        """Returns these results with a verdict on each item whose commands they settle."""
        states = {item: state_of(own, self.exits) for item, own in commands.items()}
        return self._replace(
            passed=[item.as_mention() for item, state in states.items() if state == PROVED],
            failed=[item.as_mention() for item, state in states.items() if state == DISPROVED],
        )


def state_of(commands: Sequence[str], exits: Mapping[str, int]) -> str:
    if any(exits.get(command) for command in commands):
        return DISPROVED
    if commands and all(command in exits for command in commands):
        return PROVED
    return UNCHECKED

"""What a delta decided about each change to the PRD. It is stored with the session, and never worked out again."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from planner.core.backlog.changes import Mention
from planner.core.fields import Fields, Json, without_empty


class WorkOutcome(NamedTuple):
    item: Mention
    status: str
    outcome: str

    @classmethod
    def from_json(cls, value: object) -> "WorkOutcome":
        fields = Fields(value)
        status, outcome = fields.text("status"), fields.text("outcome")
        return cls(Mention.from_fields(fields), status, outcome)

    def to_json(self) -> Json:
        return self.item.to_json() | {"status": self.status, "outcome": self.outcome}


class RecordedEffect(NamedTuple):
    kind: str
    title: str
    selector: str | None
    old_selector: str | None
    requirement: str | None
    requirement_id: str | None
    line: int | None
    old_line: int | None
    term: list[str]
    details: list[str]
    old_text: str
    new_text: str
    reason: str
    work: list[WorkOutcome]
    new_work: list[WorkOutcome]
    makes_work: bool = False
    decision: str | None = None
    unknown: Mapping[str, Any] = {}

    @classmethod
    def from_json(cls, value: object) -> "RecordedEffect":
        fields = Fields(value)
        return cls(
            kind=fields.required("kind", str),
            title=fields.text("title"),
            selector=fields.optional("selector", str),
            old_selector=fields.optional("old_selector", str),
            requirement=fields.optional("requirement", str),
            requirement_id=fields.optional("requirement_id", str),
            line=fields.optional("line", int),
            old_line=fields.optional("old_line", int),
            term=fields.texts("term"),
            details=fields.texts("details"),
            old_text=fields.text("old_text"),
            new_text=fields.text("new_text"),
            reason=fields.text("reason"),
            work=fields.each("work", WorkOutcome.from_json),
            new_work=fields.each("new_work", WorkOutcome.from_json),
            makes_work=fields.flag("makes_work"),
            decision=fields.optional("decision", str),
            unknown=fields.unknown,
        )

    def to_json(self) -> Json:
        values = self._asdict()
        values["work"] = [outcome.to_json() for outcome in self.work]
        values["new_work"] = [outcome.to_json() for outcome in self.new_work]
        del values["unknown"]
        return {**without_empty(values), **self.unknown}

"""One line of history.jsonl. Each stands alone, so that a union of two branches' files is a valid journal."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from planner.core.backlog.changes import BacklogChange, Mention, change_from_json
from planner.core.backlog.order import USER_PRIORITIES
from planner.core.backlog.tree import Backlog
from planner.core.fields import Fields, Json, MalformedError, as_text, as_text_table, as_texts

# Few records hold these, and loading them would slow every mark.
if TYPE_CHECKING:
    from planner.core.journal.effects import RecordedEffect
    from planner.core.journal.evidence import Review, Tested
    from planner.core.journal.links import ItemState, PrdLink
    from planner.core.journal.proof import CheckChange, Checked
    from planner.core.journal.turns import RecordedTurn

T = TypeVar("T")

START, ADOPT, OUTSIDE, MERGE = "start", "adopt", "outside", "merge"
REREAD = "reread"
ATTEMPT, RUN = "attempt", "run"  # `run` gave a subtask to an agent, and what came of that
MAX_TOKENS = 10**12


class NoteText(NamedTuple):
    text: str
    kind: str = "context"
    priority: str = "normal"
    unknown: Mapping[str, Any] = {}

    @classmethod
    def from_json(cls, value: object) -> "NoteText":
        fields = Fields(value)
        text = fields.required("text", str)
        return cls(text, fields.text("kind") or "context", fields.text("priority") or "normal", fields.unknown)

    def to_json(self) -> Json:
        return {"text": self.text, "kind": self.kind, "priority": self.priority, **self.unknown}


class Alias(NamedTuple):
    """An item of another branch that goes on under a new id, or as one with an item of this branch."""

    item: Mention
    was: Mention

    @classmethod
    def from_json(cls, value: object) -> "Alias":
        fields = Fields(value)
        was = Mention.from_json(fields.required("was", dict))
        return cls(Mention.from_fields(fields), was)

    def to_json(self) -> Json:
        return self.item.to_json() | {"was": self.was.to_json()}


class HandlingChange(NamedTuple):
    """What a user said of when an item is done, and by whom. None leaves a value as it is."""

    item: Mention
    priority: str | None = None
    manual: bool | None = None
    hold: str | None = None  # empty to free it
    reason: str | None = None

    @classmethod
    def from_json(cls, value: object) -> "HandlingChange":
        fields = Fields(value)
        priority = fields.optional("priority", str)
        if priority not in (None, *USER_PRIORITIES):
            raise MalformedError(f"'priority' must be one of {', '.join(USER_PRIORITIES)}")
        manual = fields.optional("manual", bool)
        hold, reason = fields.optional("hold", str), fields.optional("reason", str)
        return cls(Mention.from_fields(fields), priority, manual, hold, reason)

    def to_json(self) -> Json:
        values = {"priority": self.priority, "manual": self.manual, "hold": self.hold, "reason": self.reason}
        return self.item.to_json() | {key: value for key, value in values.items() if value is not None}


class Record(NamedTuple):
    """docs/reference/format.md describes each key. A transaction fills in everything from `id` to `changes`."""

    op: str
    id: str = ""
    time: str = ""
    tick: int = 0  # higher than that of every record that its writer had seen
    actor: str = ""
    commit: str | None = None
    before: str | None = None
    after: str | None = None
    changes: Sequence[BacklogChange] = ()

    items: Sequence[Mention] = ()
    note: NoteText | None = None
    error: str | None = None
    step: str | None = None
    tokens: int | None = None
    cost: float | None = None  # in US dollars
    checks: "Sequence[CheckChange]" = ()
    checked: "Checked | None" = None
    tested: "Tested | None" = None
    review: "Review | None" = None
    turn: "RecordedTurn | None" = None
    existing: Sequence[str] = ()  # the paths that are said to hold the work already
    keeps: Sequence[str] = ()  # the ids of the records whose tests or review are about the work as it is finished
    retires: Sequence[str] = ()
    undoes: str | None = None
    accepts_edits: bool = False
    lets_go: Sequence[str] = ()  # the ids of records, and the keys of other tools' sessions
    links: "Sequence[ItemState]" = ()
    handling: Sequence[HandlingChange] = ()
    aliases: Sequence[Alias] = ()
    source: str | None = None
    checkpoint: str | None = None
    session: str | None = None

    baseline: "Sequence[ItemState] | None" = None
    drafted: Sequence[str] = ()
    inherited: "Sequence[ItemState]" = ()
    effects: "Sequence[RecordedEffect] | None" = None
    unlinked: int | None = None
    sections: Mapping[str, Sequence[str]] = {}
    files: Mapping[str, str] = {}
    seals: Mapping[str, Mapping[str, str]] = {}
    seen: Mapping[str, Sequence[str]] = {}

    unknown: Mapping[str, Any] = {}
    line: bytes = b""  # as it was read, so that a merge or a repair writes the same bytes again

    @property
    def position(self) -> tuple[int, str, str]:
        """What records sort by. Time only breaks a tie, where they had not seen each other or have no ticks."""
        return self.tick, self.time, self.id

    @property
    def begins_journal(self) -> bool:
        return self.baseline is not None

    @property
    def is_from_outside(self) -> bool:
        """Whether it describes a hand edit, or git's work."""
        return self.op in (OUTSIDE, MERGE)

    def with_free_text(self, rewrite: Callable[[str], str]) -> "Record":
        """Rewrite what a person, an agent or a check said. A check's command is left, since it must still run."""
        record = self
        if self.note:
            record = record._replace(note=self.note._replace(text=rewrite(self.note.text)))
        if self.error:
            record = record._replace(error=rewrite(self.error))
        if self.review:
            record = record._replace(review=self.review.with_reasons(rewrite))
        if self.turn:
            record = record._replace(turn=self.turn._replace(last_words=rewrite(self.turn.last_words)))
        handling = list(self.handling)
        for place, change in enumerate(handling):
            if change.reason:
                handling[place] = change._replace(reason=rewrite(change.reason))
        return record._replace(handling=handling)

    @classmethod
    def from_json(cls, value: object, line: bytes = b"") -> "Record":
        fields = Fields(value)
        record = cls(
            op=fields.required("op", str),
            id=fields.required("id", str),
            time=fields.time("time"),
            tick=fields.optional("tick", int) or 0,
            actor=fields.text("actor"),
            commit=fields.optional("commit", str),
            before=fields.optional("before", str),
            after=fields.optional("after", str),
            changes=fields.each("changes", change_from_json),
            items=fields.each("items", Mention.from_json),
            note=_object_if_there(fields, "note", NoteText.from_json),
            unknown=fields.unknown,
            line=line,
        )
        if fields.unknown:
            return record._with_rarer_keys(fields)
        return record

    def _with_rarer_keys(self, fields: Fields) -> "Record":
        """Reads the other keys. Most records have none, and a long journal is read much faster without asking."""
        tokens = fields.optional("tokens", int)
        if tokens is not None and not 0 <= tokens < MAX_TOKENS:
            raise MalformedError("'tokens' is out of range")
        return self._replace(
            error=fields.optional("error", str),
            step=fields.optional("step", str),
            tokens=tokens,
            cost=fields.amount("cost"),
            checks=fields.each("checks", _check_change),
            checked=_object_if_there(fields, "checked", _checked),
            tested=_object_if_there(fields, "tested", _tested),
            review=_object_if_there(fields, "review", _review),
            turn=_object_if_there(fields, "turn", _turn),
            existing=fields.texts("existing"),
            keeps=fields.texts("keeps"),
            retires=fields.texts("retires"),
            undoes=fields.optional("undoes", str),
            accepts_edits=fields.flag("accepts_edits"),
            lets_go=fields.texts("lets_go"),
            links=fields.each("links", _item_state),
            handling=fields.each("handling", HandlingChange.from_json),
            aliases=fields.each("aliases", Alias.from_json),
            source=fields.optional("source", str),
            checkpoint=fields.optional("checkpoint", str),
            session=fields.optional("session", str),
            baseline=_list_if_there(fields, "baseline", _item_state),
            drafted=fields.texts("drafted"),
            inherited=fields.each("inherited", _item_state),
            effects=_list_if_there(fields, "effects", _effect),
            unlinked=fields.optional("unlinked", int),
            sections=fields.table("sections", as_texts),
            files=fields.table("files", as_text),
            seals=fields.table("seals", as_text_table),
            seen=fields.table("seen", as_texts),
        )

    def to_json(self) -> Json:
        stored: Json = {"id": self.id, "time": self.time, "op": self.op, "actor": self.actor, "commit": self.commit}
        for key, value in self._asdict().items():
            if key in stored or key in ("unknown", "line"):
                continue
            is_kept_when_empty = key in ("changes", "baseline", "effects") and value is not None
            if value or is_kept_when_empty:
                stored[key] = _plain(value)
        return {**stored, **self.unknown}


def _object_if_there(fields: Fields, key: str, decode: Callable[[object], T]) -> T | None:
    if key not in fields.unknown:
        return None
    return decode(fields.required(key, dict))


def _list_if_there(fields: Fields, key: str, decode: Callable[[object], T]) -> list[T] | None:
    """For a list that means something even if it is empty."""
    if key not in fields.unknown:
        return None
    return fields.each(key, decode)


def _plain(value: Any) -> Any:
    if hasattr(value, "to_json"):
        return value.to_json()
    if isinstance(value, (list, tuple)):
        return [_plain(entry) for entry in value]
    return value


def in_causal_order(records: Iterable[Record]) -> list[Record]:
    """Returns each record once, and after all that its writer had seen."""
    by_id = {record.id: record for record in records}
    return sorted(by_id.values(), key=lambda record: record.position)


def file_seals(records: Iterable[Record], name: str) -> set[str]:
    """What a file that never changes may hash to. Two branches that made the same session each recorded theirs."""
    return {record.files[name] for record in records if name in record.files}


def has_beginning(records: Iterable[Record]) -> bool:
    return any(record.begins_journal for record in records)


def _item_state(value: object) -> "ItemState":
    from planner.core.journal.links import ItemState

    return ItemState.from_json(value)


def _check_change(value: object) -> "CheckChange":
    from planner.core.journal.proof import CheckChange

    return CheckChange.from_json(value)


def _checked(value: object) -> "Checked":
    from planner.core.journal.proof import Checked

    return Checked.from_json(value)


def _tested(value: object) -> "Tested":
    from planner.core.journal.evidence import Tested

    return Tested.from_json(value)


def _review(value: object) -> "Review":
    from planner.core.journal.evidence import Review

    return Review.from_json(value)


def _turn(value: object) -> "RecordedTurn":
    from planner.core.journal.turns import RecordedTurn

    return RecordedTurn.from_json(value)


def _effect(value: object) -> "RecordedEffect":
    from planner.core.journal.effects import RecordedEffect

    return RecordedEffect.from_json(value)


def baseline_of(backlog: Backlog, links: Mapping[str, "PrdLink"]) -> list["ItemState"]:
    """The entries with which a journal begins."""
    from planner.core.journal.links import NO_LINK, ItemState

    return [ItemState(item.as_mention(), links.get(item.id, NO_LINK), item.node["status"]) for item in backlog.walk()]

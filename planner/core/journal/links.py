"""What the journal keeps of a subtask's tie to the PRD. tasks.json holds only selectors, which are coarser."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from planner.core.backlog.changes import Mention
from planner.core.backlog.order import Handling, Rank
from planner.core.fields import Fields, Json, MalformedError, as_number, as_text, without_empty

FOLLOW_UP, RETIRE, TERM, REVIEW, ENDED = "follow-up", "retire", "term", "review", "ended"


class TextEdit(NamedTuple):
    """An edit to a requirement since its work was planned."""

    before: str
    after: str
    wording: str  # the fingerprint of what it said before
    line: int = 0  # in the session's snapshot
    unknown: Mapping[str, Any] = {}

    @classmethod
    def from_json(cls, value: object) -> "TextEdit":
        fields = Fields(value)
        before, after, wording = fields.text("before"), fields.text("after"), fields.text("wording")
        return cls(before, after, wording, fields.optional("line", int) or 0, fields.unknown)

    def to_json(self) -> Json:
        return {"before": self.before, "after": self.after, "wording": self.wording, "line": self.line, **self.unknown}


class GoneText(NamedTuple):
    """A requirement that has left the PRD, kept so that its work revives if it returns."""

    title: str
    place: str  # a section's name with its parent's; empty for a single requirement
    wording: str
    text: str
    whole: bool = False
    status: str | None = None  # what the work was before the removal made it Obsolete
    pending: Sequence[TextEdit] = ()
    unknown: Mapping[str, Any] = {}

    @classmethod
    def from_json(cls, value: object) -> "GoneText":
        fields = Fields(value)
        return cls(
            title=fields.text("title"),
            place=fields.text("place"),
            wording=fields.text("wording"),
            text=fields.text("text"),
            whole=fields.flag("whole"),
            status=fields.optional("status", str),
            pending=fields.each("pending", TextEdit.from_json),
            unknown=fields.unknown,
        )

    def to_json(self) -> Json:
        always = {"title": self.title, "place": self.place, "wording": self.wording, "text": self.text}
        rest = {"whole": self.whole, "status": self.status, "pending": [edit.to_json() for edit in self.pending]}
        return {**always, **without_empty(rest), **self.unknown}


class PrdLink(NamedTuple):
    lines: Sequence[int] = ()  # the snapshot lines of its requirements
    selectors: Sequence[str] = ()  # `lines` hold only while tasks.json still has these
    whole: Sequence[str] = ()  # those of its selectors that mean all that they cover
    drafted: Mapping[str, str] = {}  # fingerprints of the title and scope, as planner wrote them
    pending: Sequence[TextEdit] = ()
    gone: Sequence[GoneText] = ()
    kind: str | None = None  # for work that a delta added because of finished work
    follows: Sequence[str] = ()  # the ids of that finished work
    term: Sequence[str] = ()  # the replaced term, and the new one
    rank: Rank = Rank()
    cites: Sequence[str] = ()  # for a bug, the ids of the PRD's requirements that its report names
    put_off: str = ""  # while the PRD or the settings put it off, its text from before that
    lost_rules: Sequence[str] = ()  # for a review, fingerprints of the rules that went with the requirements
    unknown: Mapping[str, Any] = {}

    @classmethod
    def from_json(cls, value: object) -> "PrdLink":
        fields = Fields(value)
        link = cls(
            lines=fields.each("lines", as_number),
            selectors=fields.texts("selectors"),
            whole=fields.texts("whole"),
            drafted=fields.table("drafted", as_text),
            pending=fields.each("pending", TextEdit.from_json),
            gone=fields.each("gone", GoneText.from_json),
            kind=fields.optional("kind", str),
            follows=fields.texts("of"),
            term=fields.texts("term"),
            rank=Rank(fields.optional("phase", int), fields.optional("priority", int)),
            cites=fields.texts("cites"),
            put_off=fields.text("put_off"),
            lost_rules=fields.texts("lost_rules"),
            unknown=fields.unknown,
        )
        if link.kind == TERM and len(link.term) != 2:
            raise MalformedError("'term' must hold the old term and the new one")
        return link

    def applied_to(self, by_users: Handling) -> Handling:
        """Adds what the PRD and its deltas say of a subtask to what users said."""
        return by_users._replace(
            phase=self.rank.phase,
            prd_priority=self.rank.priority,
            is_manual=by_users.is_manual or self.kind == REVIEW,
            follows=self.follows[0] if self.follows else None,
        )

    def to_json(self) -> Json:
        known = {
            "lines": self.lines,
            "selectors": self.selectors,
            "whole": self.whole,
            "drafted": self.drafted,
            "pending": [edit.to_json() for edit in self.pending],
            "gone": [gone.to_json() for gone in self.gone],
            "kind": self.kind,
            "of": self.follows,
            "term": self.term,
            "cites": self.cites,
            "put_off": self.put_off,
            "lost_rules": self.lost_rules,
        }
        rank = {key: value for key, value in self.rank._asdict().items() if value is not None}
        return {**without_empty(known), **rank, **self.unknown}


NO_LINK = PrdLink()


class ItemState(NamedTuple):
    """An item with its link. A baseline adds its status, and an ancestor's item its selectors too."""

    item: Mention
    link: PrdLink = NO_LINK
    status: str | None = None
    selectors: Sequence[str] | None = None

    @classmethod
    def from_json(cls, value: object) -> "ItemState":
        fields = Fields(value)
        stored_link = fields.optional("link", dict)
        status = fields.optional("status", str)
        selectors = fields.texts("selectors") if "selectors" in fields.unknown else None
        item = Mention.from_fields(fields)
        link = PrdLink.from_json(stored_link) if stored_link else NO_LINK
        return cls(item, link, status, selectors)

    def to_json(self) -> Json:
        entry = self.item.to_json() | without_empty({"status": self.status, "link": self.link.to_json()})
        if self.selectors is not None:
            entry["selectors"] = self.selectors
        return entry

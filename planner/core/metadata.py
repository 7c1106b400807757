"""A session's session.json."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from planner.core.fields import Fields, MalformedError, as_number, as_text, as_text_table
from planner.core.lineage import is_session_like

FORMAT = 1
_MIGRATION_KEYS = ("migrated", "accepted_snapshot", "accepted_warnings", "never_had")


class SessionMetadata(NamedTuple):
    format: int
    sequence: int | None
    hash: str | None
    created: str | None
    prd: str
    parents: list[str]
    seals: dict[str, dict[str, str]]  # the SHA-256 of each parent's files
    includes: Sequence[str] = ()
    changes: Mapping[str, int] = {}  # how many of each kind a delta found
    migrated: bool = False  # another tool made the session, and `migrate` recorded the following
    accepted_snapshot: str | None = None
    accepted_warnings: Sequence[str] = ()
    never_had: Sequence[str] = ()
    unknown: Mapping[str, Any] = {}

    @classmethod
    def from_json(cls, value: object) -> "SessionMetadata":
        fields = Fields(value)
        for key in ("parents", "seals"):
            if key not in fields.unknown:
                raise MalformedError(f"'{key}' is missing")
        return cls(
            format=fields.required("format", int),
            sequence=fields.optional("sequence", int),
            hash=fields.optional("hash", str),
            created=fields.optional("created", str),
            prd=fields.required("prd", str),
            parents=fields.each("parents", _as_session_name),
            seals=fields.table("seals", as_text_table),
            includes=fields.texts("includes"),
            changes=fields.table("changes", as_number),
            migrated=fields.flag("migrated"),
            accepted_snapshot=fields.optional("accepted_snapshot", str),
            accepted_warnings=fields.texts("accepted_warnings"),
            never_had=fields.texts("never_had"),
            unknown=fields.unknown,
        )

    def encode(self) -> bytes:
        values = self._asdict()
        unused = ("includes", "changes") if self.migrated else _MIGRATION_KEYS
        for key in (*unused, "unknown"):
            del values[key]
        return (json.dumps({**values, **self.unknown}, indent=2) + "\n").encode()


def _as_session_name(value: object) -> str:
    name = as_text(value)
    if not is_session_like(name):
        raise MalformedError(f"'{name}' is not the name of a session")
    return name

"""What one branch's backups hold."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from planner.core.fields import Fields, Json, MalformedError, as_text, as_texts
from planner.core.lineage import is_session_like
from planner.core.protection import BUGFIX
from planner.store.local.state import read_typed_state, write_state

MANIFEST = "manifest.json"


class Manifest(NamedTuple):
    sessions: Sequence[str] = ()  # the names that plan/ had at the last write
    keys: Sequence[str] = ()  # every session and bugfix that is expected to be there
    commit: str | None = None
    files: Mapping[str, list[str]] = {}  # for each path, the names of its copies, newest first
    copied: Mapping[str, str] = {}  # for each path, its signature when it was last copied
    let_go: Sequence[str] = ()  # sessions whose deletion was accepted while HEAD was at `let_go_at`
    let_go_at: str | None = None
    unknown: Mapping[str, Any] = {}

    @classmethod
    def from_json(cls, value: object) -> "Manifest":
        fields = Fields(value)
        let_go = Fields(fields.optional("let_go", dict) or {})
        return cls(
            sessions=fields.texts("sessions"),
            keys=fields.each("keys", _as_session_key),
            commit=fields.optional("commit", str),
            files=fields.table("files", as_texts),
            copied=fields.table("copied", as_text),
            let_go=let_go.texts("keys"),
            let_go_at=let_go.optional("commit", str),
            unknown=fields.unknown,
        )

    def to_json(self) -> Json:
        known = {key: getattr(self, key) for key in ("sessions", "keys", "commit", "files", "copied")}
        return {**known, "let_go": {"commit": self.let_go_at, "keys": self.let_go}, **self.unknown}


def _as_session_key(value: object) -> str:
    key = as_text(value)
    if not all(map(is_session_like, key.split(f"/{BUGFIX}/"))):
        raise MalformedError(f"'{key}' is not the name of a session")
    return key


def read_manifest(branch: Path) -> Manifest:
    return read_typed_state(branch / MANIFEST, Manifest.from_json) or Manifest()


def write_manifest(branch: Path, manifest: Manifest) -> None:
    write_state(branch / MANIFEST, manifest.to_json())

"""claims.json: the claims that were made in this clone, in any of its worktrees."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from planner.core.claims import StoredClaim
from planner.core.fields import Fields, Json, MalformedError
from planner.store.local.state import read_state, write_state
from planner.store.project import Project


class ClaimsFile(NamedTuple):
    clone: str  # a random name, which tells this clone's claims from others' in a remote
    claims: list[StoredClaim]
    unknown: Mapping[str, Any] = {}

    @classmethod
    def from_json(cls, value: object) -> "ClaimsFile":
        fields = Fields(value)
        return cls(fields.required("clone", str), fields.each("claims", StoredClaim.from_json), fields.unknown)

    def to_json(self) -> Json:
        return {"clone": self.clone, "claims": [claim.to_json() for claim in self.claims], **self.unknown}


def claims_path(project: Project) -> Path:
    return project.local / "claims.json"


def read_claims(project: Project) -> ClaimsFile:
    """Read the claims. One malformed claim costs no other agent its own."""
    stored = read_state(claims_path(project))
    clone, entries = stored.pop("clone", None), stored.pop("claims", None)
    claims = []
    if isinstance(entries, list):
        for entry in entries:
            with suppress(MalformedError):
                claims.append(StoredClaim.from_json(entry))
    return ClaimsFile(str(clone or os.urandom(6).hex()), claims, stored)


def write_claims(project: Project, file: ClaimsFile) -> None:
    with project.disk.failing("write", claims_path(project)):
        write_state(claims_path(project), file.to_json())

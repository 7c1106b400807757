"""The identities of a session's items, kept so that a quick command need not replay the journal for them."""

import json

from planner.core.hashing import fingerprint
from planner.core.protection import HISTORY
from planner.store.cache import read_cache, write_cache
from planner.store.disk import file_signature
from planner.store.session import Session

Identities = list[list[str]]  # for each item, in the backlog's order


def read_identities(session: Session, tasks_seal: str) -> Identities | None:
    kept = read_cache(session.project, _cache_name(session), _stamp(session, tasks_seal))
    return None if kept is None else list(json.loads(kept))


def keep_identities(session: Session, tasks_seal: str, identities: Identities) -> None:
    write_cache(session.project, _cache_name(session), _stamp(session, tasks_seal), json.dumps(identities).encode())


def _cache_name(session: Session) -> str:
    return f"identities-{fingerprint(session.key)}"


def _stamp(session: Session, tasks_seal: str) -> str:
    """The same tasks.json can come about twice with other items in it, but only as the journal changes."""
    return f"{tasks_seal} {file_signature(session.path / HISTORY)}"

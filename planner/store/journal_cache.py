"""What the quick commands need from the journal, kept so that they need not replay it."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from planner.core.backlog.order import USUAL_HANDLING, Handling
from planner.core.hashes import fingerprint
from planner.core.protection import HISTORY
from planner.store.cache import CacheEntry
from planner.store.disk import file_signature
from planner.store.session import Session


class ItemFacts(NamedTuple):
    identities: list[str]  # its own, then those of the items that a merge made one with it
    handling: Handling = USUAL_HANDLING


class SessionFacts(NamedTuple):
    items: list[ItemFacts]  # in the backlog's order
    vanished: Sequence[str] = ()  # the ids of items that an edit outside planner took out


def read_facts(session: Session, tasks_seal: str) -> SessionFacts | None:
    kept = _entry(session, tasks_seal).read()
    if kept is None:
        return None
    rows, vanished = json.loads(kept)
    items = []
    for identities, stored in rows:
        handling = Handling(*stored) if stored else USUAL_HANDLING
        items.append(ItemFacts(identities, handling))
    return SessionFacts(items, vanished)


def keep_facts(session: Session, tasks_seal: str, facts: SessionFacts) -> None:
    rows = []
    for identities, handling in facts.items:
        stored = None if handling == USUAL_HANDLING else handling  # which keeps a large plan's entry small
        rows.append([identities, stored])
    _entry(session, tasks_seal).write(json.dumps([rows, facts.vanished]).encode())


def _entry(session: Session, tasks_seal: str) -> CacheEntry:
    """The same tasks.json can come about twice with other items in it, but only as the journal changes."""
    journal = file_signature(session.path / HISTORY)
    return CacheEntry(session.project, f"facts-{fingerprint(session.key)}", tasks_seal, journal)

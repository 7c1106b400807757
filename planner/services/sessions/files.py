"""The files of a new session."""

import json

from planner.core.backlog.tree import Backlog, Json
from planner.core.hashing import seal
from planner.core.journal.ledger import baseline
from planner.core.journal.records import START, encode
from planner.core.lineage import sequence_of
from planner.core.protection import DELTA_FROM, DELTA_PRD, HISTORY, METADATA, PLAN, SESSION_FILES, SNAPSHOT, TASKS
from planner.store.journal import new_record, read_tail
from planner.store.prd import Prd
from planner.store.seals import sealing, seals_of
from planner.store.session import FORMAT, Session


def metadata_file(session: Session, time: str, prd: str, parents: list[Session], **more: object) -> bytes:
    metadata = {
        "format": FORMAT,
        "sequence": sequence_of(session.name),
        "hash": session.hash,
        "created": time,
        "prd": prd,
        "parents": [parent.name for parent in parents],
        "seals": {parent.name: seals_of(parent) for parent in parents},
        **more,
    }
    return (json.dumps(metadata, indent=2) + "\n").encode()


def session_files(
    session: Session,
    prd: Prd,
    backlog: Backlog,
    tasks: bytes,
    links: dict[str, Json],
    *,
    parents: list[Session] | None = None,
    delta_prd: str = "",
    summary: dict[str, int] | None = None,
    details: Json | None = None,
    actor: str | None = None,
) -> dict[str, bytes]:
    parents = parents or []
    files = {SNAPSHOT: prd.text.encode(), TASKS: tasks}
    if parents:
        files[DELTA_FROM] = "".join(f"{PLAN}/{parent.name}\n" for parent in parents).encode()
        files[DELTA_PRD] = delta_prd.encode(errors="backslashreplace")
    lasts = [last for parent in parents if (last := read_tail(parent).last)]
    record = new_record(session.project, START, actor, max(lasts, key=lambda last: last["time"], default=None))
    record |= {
        "after": seal(tasks),
        "files": {name: seal(data) for name, data in files.items() if SESSION_FILES[name].never_changes},
        **sealing(parents),
        "baseline": baseline(backlog, links),
        **(details or {}),
    }
    metadata = metadata_file(session, record["time"], prd.path, parents, includes=prd.parts, changes=summary or {})
    return files | {METADATA: metadata, HISTORY: encode(record)}


def lasting_changes(changes: list[Json]) -> list[Json]:
    """Those of a delta's changes that say who an item is or what became of it. The rest is plain from the two files."""
    return [change for change in changes if change.get("field") in ("id", "title", "status")]

"""The lines of the local log, and its copies of files. docs/reference/format.md describes them."""

import json
import zlib
from collections.abc import Mapping, Set
from contextlib import suppress

from planner.core.hashes import fingerprint
from planner.store.disk import read_quietly, replace_file
from planner.store.project import Project

COPIES = "copies"
WROTE, SAW, FOUND, LET_GO = b"wrote", b"saw", b"found", b"let-go"


def entry(kind: bytes, key: str, content: bytes) -> bytes:
    """Make one line of the log. The newline comes first, so that an entry that was cut short spoils no other."""
    return b"\n" + b"\t".join([kind, key.encode(errors="surrogateescape"), content])


def period_entry(key: str, files: Mapping[str, str], found: Set[str], before: Set[str]) -> bytes:
    content = {"files": files, "gained": sorted(found - before), "lost": sorted(before - found)}
    return entry(FOUND, key, json.dumps(content).encode())


def read_copy(project: Project, name: str) -> bytes | None:
    data = read_quietly(project.worktree_state / name)
    if not data or not name.startswith(COPIES):  # planner 0.1's backups are not compressed
        return data
    with suppress(zlib.error):
        return zlib.decompress(data)
    return None


def keep_copy(project: Project, data: bytes) -> str:
    """Keep a copy of a file's bytes, and return its name."""
    name = f"{COPIES}/{fingerprint(data)}"
    if read_copy(project, name) != data:
        replace_file(project.worktree_state / name, zlib.compress(data, 1), durable=False)
    return name

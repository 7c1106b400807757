"""Reading a session's tasks.json."""

from planner.core.backlog.file import MAX_TASKS_BYTES, TasksFile
from planner.core.hashes import fingerprint
from planner.core.protection import TASKS
from planner.store.cache import CacheEntry
from planner.store.session import Session


def read_tasks_file(session: Session, *, remember: bool = True) -> TasksFile:
    """Read and check a backlog. Bytes that have passed the schema before skip it, which matters for a large file."""
    if not session.has(TASKS):
        raise session.missing(TASKS)
    data = session.project.disk.read(session.path / TASKS, MAX_TASKS_BYTES)
    checked = _validity(session, data).read() is not None
    tasks = TasksFile(data, session.display_path(TASKS), checked=checked)
    if remember and not checked:
        remember_valid(session, data)
    return tasks


def remember_valid(session: Session, data: bytes) -> None:
    _validity(session, data).write()


def _validity(session: Session, data: bytes) -> CacheEntry:
    return CacheEntry(session.project, f"valid-{fingerprint(session.key)}", data)

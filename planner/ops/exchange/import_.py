"""`import`: take in an agent's breakdown, or another tool's plan."""

from planner.core.backlog.file import MAX_TASKS_BYTES
from planner.errors import UsageError
from planner.services.caller import Caller
from planner.services.inputs import read_input
from planner.services.load.plan import SessionName
from planner.services.plan_formats import read_incoming
from planner.services.plan_import import Imported, take_in
from planner.services.proof.existing_work import evidence_problems
from planner.services.transaction import transaction
from planner.store.project import Location, find_project


def import_(
    source: Location | bytes,
    project: Location | None = None,
    *,
    replace: bool = False,
    append: bool = False,
    dry_run: bool = False,
    tag: str | None = None,
    session: SessionName = None,
    agent: str | None = None,
    role: str | None = None,
    merge: bool = False,
) -> Imported:
    """Import a file, or these bytes. By default it takes the place of this session's untouched draft.

    With `merge`, the drafted subtasks that someone has touched stay, and only the others are replaced.
    """
    if replace + append + merge > 1:
        raise UsageError("--replace, --append and --merge exclude each other.", "Give one of them.")
    found = find_project(project)
    text, name = read_input(found, source, MAX_TASKS_BYTES)
    incoming = read_incoming(text, name, tag)
    incoming.problems += evidence_problems(found, incoming, is_required=False)
    with transaction(project, Caller(agent, role), "shape", dry_run=dry_run) as change:
        return take_in(change, incoming, name, session, replace=replace, append=append, merge=merge)

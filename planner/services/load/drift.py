"""Whether the PRD has moved on from a session."""

from planner.errors import PlannerError
from planner.store.prd import Prd, read_prd
from planner.store.project import Location
from planner.store.session import Session


def is_session_of(prd: Prd, session: Session) -> bool:
    """Whether a session was made from this PRD.

    Other tools rewrite their snapshots, so for their sessions the snapshot counts as well as the name.
    """
    if prd.hash == session.hash:
        return True
    return session.is_foreign and prd.text.removesuffix("\n") == session.snapshot.removesuffix("\n")


def check_drift(session: Session, warnings: list[str], prd_path: Location | None = None) -> bool:
    """Whether the PRD differs from a session's, or cannot be read. Either adds a warning, and stops no work."""
    try:
        prd = read_prd(session.project, session.project.prd_path(prd_path))
        if is_session_of(prd, session):
            return False
        warnings.append(
            f"{prd.path} has changed since this session began. `planner diff` shows how; `planner start` takes it in."
        )
    except PlannerError as error:
        warnings.append(f"{error.message} {error.hint}")
    return True

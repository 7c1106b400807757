"""Every check on one session."""

from collections.abc import Iterator

from planner.core.backlog.checks import check_backlog
from planner.core.findings import Finding
from planner.core.first_few import listing
from planner.core.hashes import fingerprint
from planner.core.journal.records import START
from planner.core.journal.seals import Seals
from planner.core.lineage import SESSION_NAME, matching, sequence_of
from planner.core.protection import BUG_REPORT, DELTA_FROM, DELTA_PRD, METADATA, SNAPSHOT, TASKS
from planner.errors import SessionFileError
from planner.services.audit.seals import check_own_files, check_seals
from planner.services.audit.session_damage import check_snapshot
from planner.services.load.outside_edits import require_beginning
from planner.services.load.plan import LoadedSession, Plan
from planner.store.session import Session


def acceptance_key(finding: Finding) -> str:
    return fingerprint(finding.message)


def check_session(plan: Plan, session: Session, seals: Seals) -> Iterator[Finding]:
    """Run each check. One that meets a file which it cannot read reports that, and the others still run."""
    checks = [
        _check_files(plan, session),
        _check_journal(session),
        check_own_files(session),
        _check_tasks(plan, session),
    ]
    if not session.owner:
        checks += [_check_name(plan, session), check_snapshot(session), check_seals(plan, seals, session)]
    for check in checks:  # each is a generator, so nothing of it has run yet
        try:
            for finding in check:
                finding.session = finding.session or session.key
                finding.path = finding.path or session.display_path(TASKS)
                yield finding
        except SessionFileError as error:
            yield _unreadable(session, error)


def _unreadable(session: Session, error: SessionFileError) -> Finding:
    return Finding(error.code, "error", error.message, error.hint, session.key, error.path)


def _check_journal(session: Session) -> Iterator[Finding]:
    try:
        session.journal.require_readable()
    except SessionFileError as error:
        yield _unreadable(session, error)


def _check_name(plan: Plan, session: Session) -> Iterator[Finding]:
    if not SESSION_NAME.fullmatch(session.name):
        message = f"{session.display_path()} is not named like 001_14b9dc2a33c7."
        hint = "Give it back its name, or move it out of plan/."
        yield Finding("bad-name", "warning", message, hint, path=session.display_path())
    metadata = session.metadata
    if not metadata:
        return
    if (metadata.sequence, metadata.hash) != (sequence_of(session.name), session.hash):
        message = f"{session.display_path(METADATA)} belongs to a session of another name."
        yield Finding(
            "bad-name", "error", message, "Give the folder back its name.", path=session.display_path(METADATA)
        )
    named = session.parents_in_text() or []
    if not all(_names_one_of(plan, name, metadata.parents) for name in named):
        message = f"{session.display_path(DELTA_FROM)} names another parent than {METADATA} does."
        yield Finding(
            "broken-parent", "error", message, "Run `planner restore`.", path=session.display_path(DELTA_FROM)
        )


def _names_one_of(plan: Plan, typed: str, parents: list[str]) -> bool:
    return typed.endswith(tuple(parents)) or any(name in parents for name in matching(plan.names, typed))


def _check_files(plan: Plan, session: Session) -> Iterator[Finding]:
    """Find missing files. What other tools routinely leave out is a warning, until `migrate` has recorded it."""
    if not session.metadata and any(record.op == START for record in session.journal.records):
        raise session.missing(METADATA)
    for name in _expected_files(plan, session):
        if session.has(name):
            continue
        if name == DELTA_FROM and session.parents_in_text():
            continue
        error = session.missing(name)
        if not session.metadata:
            hint = "Other tools often leave it out. `planner migrate` accepts that."
            yield Finding(error.code, "warning", error.message, hint, path=error.path)
        elif name not in session.metadata.never_had:
            yield _unreadable(session, error)


def _expected_files(plan: Plan, session: Session) -> list[str]:
    if session.owner:
        return [TASKS, SNAPSHOT, BUG_REPORT]
    if plan.lineage.parents[session.name]:
        return [DELTA_FROM, DELTA_PRD]
    return []


def _check_tasks(plan: Plan, session: Session) -> Iterator[Finding]:
    if session.owner and not session.has(TASKS):
        return
    loaded = plan.read(session)
    is_superseded = not session.owner and session.name not in plan.lineage.heads
    # Nobody can mend a warning in a read-only session, and planner's deltas carry it on to where somebody can.
    is_settled = is_superseded and bool(session.metadata)
    can_be_reconciled = not session.owner and not session.is_foreign
    for finding in check_backlog(loaded.backlog):
        if finding.code == "parent-status" and can_be_reconciled:
            finding.hint = "planner goes by the children. `planner reconcile` corrects the file."
        if finding.severity == "error" or not is_settled:
            yield finding
    require_beginning(session, session.journal.records)
    if not is_settled and not session.owner:
        yield from _check_selectors(loaded)


def _check_selectors(loaded: LoadedSession) -> Iterator[Finding]:
    if not any(item.selectors for item in loaded.backlog.walk()):
        return
    from planner.services.load.links import SessionLinks

    if dangling := SessionLinks(loaded).dangling():
        message = f"Some selectors point at nothing in the snapshot: {listing(dangling)}."
        yield Finding(
            "dangling-selector", "warning", message, "Link the work afresh with `planner edit ID --link SECTION`."
        )

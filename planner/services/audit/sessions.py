"""Every check on one session."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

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
    checks: list[Callable[[], Iterable[Finding] | None]] = [
        lambda: _check_files(plan, session),
        lambda: session.journal.require_readable(),
        lambda: check_own_files(session),
        lambda: _check_tasks(plan, session),
    ]
    if not session.owner:
        checks += [
            lambda: _check_name(plan, session),
            lambda: check_snapshot(session),
            lambda: check_seals(plan, seals, session),
        ]
    for check in checks:
        try:
            for finding in check() or ():
                yield replace(
                    finding, session=finding.session or session.key, path=finding.path or session.display_path(TASKS)
                )
        except SessionFileError as error:
            yield Finding(error.code, "error", error.message, error.hint, session.key, error.path)


def _check_name(plan: Plan, session: Session) -> Iterator[Finding]:
    if not SESSION_NAME.fullmatch(session.name):
        message = f"{session.display_path()} is not named like 001_14b9dc2a33c7."
        yield Finding(
            "bad-name",
            "warning",
            message,
            "Give it back its name, or move it out of plan/.",
            path=session.display_path(),
        )
    metadata = session.metadata
    if not metadata:
        return
    if (metadata.sequence, metadata.hash) != (sequence_of(session.name), session.hash):
        message = f"{session.display_path(METADATA)} belongs to a session of another name."
        yield Finding(
            "bad-name", "error", message, "Give the folder back its name.", path=session.display_path(METADATA)
        )
    named = session.parents_in_text()
    if named and not all(
        set(matching(plan.names, name)) & set(metadata.parents) or name.endswith(tuple(metadata.parents))
        for name in named
    ):
        message = f"{session.display_path(DELTA_FROM)} names another parent than {METADATA} does."
        yield Finding(
            "broken-parent", "error", message, "Run `planner restore`.", path=session.display_path(DELTA_FROM)
        )


def _check_files(plan: Plan, session: Session) -> Iterator[Finding]:
    """What other tools routinely leave out is a warning, until `migrate` has recorded it."""
    if session.owner:
        expected = [TASKS, SNAPSHOT, BUG_REPORT]
    else:
        expected = [DELTA_FROM, DELTA_PRD] if plan.lineage.parents[session.name] else []
    if not session.metadata and any(record.op == START for record in session.journal.records):
        raise session.missing(METADATA)
    never_had = session.metadata.never_had if session.metadata else ()
    for name in expected:
        if session.has(name) or name in never_had or (name == DELTA_FROM and session.parents_in_text()):
            continue
        error = session.missing(name)
        if session.metadata:
            yield Finding(error.code, "error", error.message, error.hint, path=error.path)
        else:
            yield Finding(
                error.code,
                "warning",
                error.message,
                "Other tools often leave it out. `planner migrate` accepts that.",
                path=error.path,
            )


def _check_tasks(plan: Plan, session: Session) -> Iterator[Finding]:
    if session.owner and not session.has(TASKS):
        return
    loaded = plan.read(session)
    is_superseded = not session.owner and session.name not in plan.lineage.heads
    # Nobody can mend a warning in a read-only session, and planner's deltas carry it on to where somebody can.
    is_settled = is_superseded and bool(session.metadata)
    for finding in check_backlog(loaded.backlog):
        if finding.code == "parent-status" and not session.owner and not session.is_foreign:
            finding.hint = "planner goes by the children. `planner reconcile` corrects the file."
        if finding.severity == "error" or not is_settled:
            yield finding
    require_beginning(session, session.journal.records)
    if not is_settled and not session.owner and any(item.selectors for item in loaded.backlog.walk()):
        yield from _check_selectors(loaded)


def _check_selectors(loaded: LoadedSession) -> Iterator[Finding]:
    from planner.services.load.links import SessionLinks

    if dangling := SessionLinks(loaded).dangling():
        message = f"Some selectors point at nothing in the snapshot: {listing(dangling)}."
        yield Finding(
            "dangling-selector", "warning", message, "Link the work afresh with `planner edit ID --link SECTION`."
        )

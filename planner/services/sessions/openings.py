"""What the first session and a delta session hold."""

from planner.core.backlog.checks import check_backlog
from planner.core.backlog.tree import Backlog
from planner.core.delta.links import drafted_mark, fine_link
from planner.core.draft.outline import draft_backlog
from planner.core.journal.difference import since_journal
from planner.core.prd.document import Document
from planner.errors import SessionFileError
from planner.services.loading.links import SessionLinks
from planner.services.loading.plan import LoadedSession
from planner.services.sessions.delta import Delta
from planner.services.sessions.files import lasting_changes, session_files
from planner.store.prd import Prd
from planner.store.project import Location
from planner.store.session import Session
from planner.store.tasks import MAX_TASKS_BYTES, TasksFile, render_new
from planner.store.templates import render

Files = dict[str, bytes]


def first_session(
    session: Session, prd: Prd, document: Document, tasks: Location | None, actor: str
) -> tuple[Backlog, Files, list[str]]:
    if tasks:
        given, warnings = _given_backlog(session, tasks)
        return given.backlog, session_files(session, prd, given.backlog, given.render(), {}, actor=actor), warnings
    backlog, drafted = draft_backlog(document)
    links = {
        name: fine_link(entry.targets) | {"drafted": drafted_mark(backlog.items[name].node)}
        for name, entry in drafted.items()
    }
    return (
        backlog,
        session_files(
            session,
            prd,
            backlog,
            render_new(backlog),
            links,
            details={"drafted": [phase.id for phase in backlog.phases]},
            actor=actor,
        ),
        [],
    )


def _given_backlog(session: Session, tasks: Location) -> tuple[TasksFile, list[str]]:
    disk, path = session.project.disk, session.project.locate(tasks)
    given = TasksFile(disk.read(path, MAX_TASKS_BYTES), disk.display_path(path))
    findings = list(check_backlog(given.backlog))
    if errors := [finding for finding in findings if finding.severity == "error"]:
        message = f"{given.display_path}: {' '.join(finding.message for finding in errors)}"
        raise SessionFileError(errors[0].code, message, errors[0].hint, path=given.display_path)
    return given, [finding.message for finding in findings]


def delta_session(
    session: Session, prd: Prd, document: Document, parent: LoadedSession, actor: str, *, reopen: bool
) -> tuple[Delta, Files, list[str]]:
    session_links = SessionLinks(parent)
    unrecorded = since_journal(session_links.own_ledger, parent.backlog, None) if session_links.records else []
    number = session.name.partition("_")[0]
    delta = Delta(session_links, document, number, reopen=reopen)
    files = session_files(
        session,
        prd,
        delta.backlog,
        parent.tasks.render(),
        delta.links(),
        parents=[parent.session],
        actor=actor,
        delta_prd=delta_document(session, prd, [parent.session], delta),
        summary=delta.summary,
        details={
            "changes": lasting_changes(unrecorded + delta.backlog.changes),
            "inherited": delta.inherited(),
            "drafted": delta.new_phases,
        },
    )
    return delta, files, session_links.warnings


def delta_document(
    session: Session, prd: Prd, parents: list[Session], delta: Delta, renumbered: dict[str, str] | None = None
) -> str:
    return render(
        session.project,
        "delta_prd.md.j2",
        session=session.name,
        parents=[parent.name for parent in parents],
        prd=prd.path,
        summary=delta.summary,
        changes=delta.changes,
        new_work=delta.new_work,
        unknown=delta.unknown,
        kept=delta.kept,
        renumbered=renumbered or {},
    )

"""What the first session and a delta session hold."""

from planner.core.backlog.changes import BacklogChange, FieldChange
from planner.core.backlog.checks import check_backlog
from planner.core.backlog.file import MAX_TASKS_BYTES, TasksFile, render_new
from planner.core.backlog.tree import Backlog
from planner.core.delta.fates import Place, block_fates
from planner.core.delta.links import Orphans, linked_subtask, linked_to
from planner.core.delta.plan import DeltaPlan
from planner.core.draft.first_subtask import link_of_first, make_wait
from planner.core.draft.outline import draft_backlog
from planner.core.draft.requirements import draft_requirements
from planner.core.journal.difference import since_journal
from planner.core.journal.links import NO_LINK, PrdLink
from planner.core.journal.records import START, Record
from planner.core.prd.document import Document
from planner.core.prd.targets import Selectors, Target
from planner.core.protection import DELTA_PRD
from planner.errors import SessionFileError
from planner.services.load.plan import LoadedSession
from planner.services.results.deltas import count_kinds, view_effects
from planner.services.sessions.delta import DeltaAccount, inherited_states
from planner.services.sessions.new_project import open_first_subtask, opening_phase
from planner.services.sessions.new_session import NewSession
from planner.store.prd import Prd
from planner.store.project import Location, Project
from planner.store.session import Session
from planner.store.templates import render


def draft_with_links(project: Project, document: Document) -> tuple[Backlog, dict[str, PrdLink]]:
    """A first backlog, with the link of each subtask by its id."""
    opening = opening_phase(project)
    backlog, drafted = draft_backlog(document, opening)
    links = {
        item_id: linked_to(entry.targets, entry.link(backlog.items[item_id].node)) for item_id, entry in drafted.items()
    }
    if opening:
        first = backlog.subtasks()[0]
        make_wait(backlog, backlog.walk(), first)
        links[first.id] = link_of_first(first)
    return backlog, links


def drafted_session(session: Session, prd: Prd, document: Document) -> NewSession:
    backlog, links = draft_with_links(session.project, document)
    record = Record(START, drafted=[phase.id for phase in backlog.phases])
    return NewSession(session, prd, backlog, render_new(backlog), links, record)


def given_session(session: Session, prd: Prd, tasks: Location, warnings: list[str]) -> NewSession:
    disk, path = session.project.disk, session.project.locate(tasks)
    given = TasksFile(disk.read(path, MAX_TASKS_BYTES), disk.display_path(path))
    findings = list(check_backlog(given.backlog))
    if errors := [finding for finding in findings if finding.severity == "error"]:
        message = f"{given.display_path}: {' '.join(finding.message for finding in errors)}"
        raise SessionFileError(errors[0].code, message, errors[0].hint, path=given.display_path)
    warnings += [finding.message for finding in findings]
    return NewSession(session, prd, given.backlog, given.data)


def first_fates(new: NewSession, document: Document) -> dict[Target, Place]:
    selectors = Selectors(document)
    works = [
        linked_subtask(item, new.links.get(item.id, NO_LINK), document, selectors) for item in new.backlog.subtasks()
    ]
    orphans = Orphans(document, [line for link in new.links.values() for line in link.lines])
    for work in works:
        work.targets += orphans.adopted_by(work.targets)
    if new.record.drafted:  # all that is stated has its subtask
        return block_fates(document, works, stated=())
    return block_fates(document, works, [target for entry in draft_requirements(document) for target in entry.targets])


def delta_session(
    session: Session, prd: Prd, parent: LoadedSession, delta: DeltaPlan, account: DeltaAccount
) -> NewSession:
    """Applies the delta to the parent's backlog, in memory."""
    unrecorded = []
    if parent.records:
        unrecorded = since_journal(parent.own_ledger, parent.backlog, None)
    facts = parent.identify()
    first = open_first_subtask(parent)
    delta.apply(parent.backlog)
    if first:
        make_wait(parent.backlog, [parent.backlog.items[work.id] for work in delta.new_work], first)
    record = delta_record(delta, account, [*unrecorded, *parent.backlog.unsaved])
    return NewSession(
        session=session,
        prd=prd,
        backlog=parent.backlog,
        tasks=parent.tasks.render(),
        links={work.id: work.stored_link() for work in delta.own_work},
        record=record._replace(drafted=delta.new_phases),
        parents=[parent.session],
        other_files=delta_document(session, prd, [parent], account),
        facts=facts,
    )


def delta_record(delta: DeltaPlan, account: DeltaAccount, changes: list[BacklogChange]) -> Record:
    """Make a delta's first record.

    It keeps the changes that say who an item is or what became of it. The rest is plain from the two files.
    """
    lasting = [
        change for change in changes if isinstance(change, FieldChange) and change.field in ("id", "title", "status")
    ]
    return Record(
        START,
        changes=lasting,
        inherited=inherited_states(delta),
        effects=account.effects,
        unlinked=len(account.unknown),
    )


def delta_document(
    session: Session,
    prd: Prd,
    parents: list[LoadedSession],
    account: DeltaAccount,
    renumbered: dict[str, str] | None = None,
) -> dict[str, bytes]:
    text = render(
        session.project,
        "delta_prd.md.j2",
        session=session.name,
        parents=[parent.session.name for parent in parents],
        prd=prd.path,
        summary=count_kinds(account.effects),
        changes=view_effects(account.effects, parents[0].backlog),
        new_work=account.new_work,
        unknown=account.unknown,
        kept=account.kept,
        renumbered=renumbered or {},
    )
    return {DELTA_PRD: text.encode(errors="backslashreplace")}

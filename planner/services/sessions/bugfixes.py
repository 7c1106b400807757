"""Making a bugfix session from a report."""

from collections.abc import Callable, Sequence

from planner.core.backlog.file import render_new
from planner.core.delta.links import linked_to
from planner.core.draft.bugs import bugfix_backlog, find_bugs
from planner.core.hashes import hash_text
from planner.core.journal.links import PrdLink
from planner.core.journal.records import START, Record
from planner.core.lineage import sequence_of, session_name
from planner.core.prd.parse import parse
from planner.core.prd.targets import Target
from planner.core.protection import BUG_REPORT
from planner.errors import SessionFileError
from planner.services.load.plan import LoadedSession
from planner.services.sessions.new_session import NewSession
from planner.services.transaction import Transaction
from planner.store.prd import Prd
from planner.store.session import Session


def open_bugfix(
    change: Transaction,
    text: str,
    name: str,
    cited_by: Callable[[Target], Sequence[str]],
    source: str | None = None,
    as_given: str | None = None,
) -> LoadedSession:
    """Make a bugfix session, with a subtask for each bug in a text.

    `cited_by` gives the requirements that a bug is about. `as_given` is the report, if `text` was made from it.
    """
    document = parse(text)
    is_empty = not document.units and not document.roots
    bugs = [] if is_empty else find_bugs(document)
    if not bugs:
        hint = "Give each bug a heading or a list item of its own."
        raise SessionFileError("no-bugs", f"{name} reports no bug.", hint, path=name)
    owner, backlog = change.plan.current, bugfix_backlog(document, bugs)
    number = sequence_of(owner.bugfixes[-1].name) + 1 if owner.bugfixes else 1
    session = Session(change.project, session_name(number, hash_text(text)), owner)
    new = NewSession(
        session=session,
        prd=Prd(BUG_REPORT, text, session.hash, []),
        backlog=backlog,
        tasks=render_new(backlog),
        links={
            item.id: linked_to([bug], PrdLink(cites=cited_by(bug)))
            for item, bug in zip(backlog.subtasks(), bugs, strict=True)
        },
        record=Record(START, drafted=["P1"], source=source),
        other_files={BUG_REPORT: (as_given or text).encode(errors="replace")},
    )
    change.write_now(lambda: new.publish(change.actor))
    return change.plan.open(session)

"""`audit`: every fault in the plan, in one run. It writes nothing."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from planner.core.findings import Finding
from planner.core.hashing import fingerprint
from planner.core.lineage import SESSION_NAME, fork_error, matching, sequence_of
from planner.core.protection import BUG_REPORT, DELTA_FROM, DELTA_PRD, METADATA, PLAN, SNAPSHOT, TASKS, Rule, refusal
from planner.core.work.checks import check_backlog
from planner.errors import SessionFileError
from planner.ops.plan import Opened, Plan
from planner.ops.safety.judging import Guard
from planner.ops.sealing import all_seals, check_own_files, check_seals
from planner.ops.soundness import check_against_journal, check_snapshot, listing, missing_sessions
from planner.store.git import Git
from planner.store.journal import read_records, refuse_unreadable
from planner.store.project import Location
from planner.store.seals import Seals
from planner.store.session import Session


@dataclass
class Audit:
    ok: bool
    errors: int
    warnings: int
    sessions: int
    findings: list[Finding]


def audit(project: Location | None = None, *, strict: bool = False) -> Audit:
    """Check the whole lineage. `ok` is false if there is an error or, with `strict`, a warning."""
    plan = Plan.at(project)
    plan.require_sessions()
    seals = all_seals(plan)
    findings = [*_check_graph(plan), *_check_place(plan)]
    for session in plan.sessions.values():
        for checked in (session, *session.bugfixes()):
            findings += [
                finding for finding in check_session(plan, checked, seals) if not _is_accepted(checked, finding)
            ]
    findings = list({(finding.code, finding.path, finding.message): finding for finding in findings}.values())
    errors = sum(finding.severity == "error" for finding in findings)
    return Audit(not (findings if strict else errors), errors, len(findings) - errors, len(plan.names), findings)


def _check_graph(plan: Plan) -> Iterator[Finding]:
    graph = plan.lineage
    if len(graph.heads) > 1:
        error = fork_error(graph.heads)
        yield Finding(error.code, "error", error.message, error.hint, graph.heads[-1], PLAN)
    for first, last in graph.gaps():
        span = f"{first:03}" if first == last else f"{first:03} to {last:03}"
        yield Finding(
            "gap", "warning", f"There is no session {span}.", "If one was deleted, run `planner restore`.", None, PLAN
        )
    for name, named in graph.broken.items():
        message = f"{name} names the parent '{', '.join(named)}', which is not exactly one earlier session."
        yield Finding("broken-parent", "error", message, "Run `planner restore`.", name, plan.sessions[name].shown())


def acceptance_key(finding: Finding) -> str:
    return fingerprint(finding.message)


def _is_accepted(session: Session, finding: Finding) -> bool:
    with suppress(SessionFileError):
        return acceptance_key(finding) in session.metadata.get("accepted_warnings", ())
    return False


def _check_place(plan: Plan) -> Iterator[Finding]:
    yield from missing_sessions(plan.project)
    for hidden in Git(plan.project).ignored(Guard(plan.project).protected)[:1]:
        yield Finding(
            "ignored", "warning", refusal(hidden, "ignore", Rule())[0], "Take its line out of .gitignore.", None, hidden
        )


def check_session(plan: Plan, session: Session, seals: Seals) -> Iterator[Finding]:
    checks: list[Callable[[], Iterable[Finding] | None]] = [
        lambda: _check_files(plan, session),
        lambda: refuse_unreadable(session),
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
                    finding, session=finding.session or session.key, path=finding.path or session.shown(TASKS)
                )
        except SessionFileError as error:
            yield Finding(error.code, "error", error.message, error.hint, session.key, error.path)


def _check_name(plan: Plan, session: Session) -> Iterator[Finding]:
    if not SESSION_NAME.fullmatch(session.name):
        message = f"{session.shown()} is not named like 001_14b9dc2a33c7."
        yield Finding(
            "bad-name", "warning", message, "Give it back its name, or move it out of plan/.", path=session.shown()
        )
    metadata = session.metadata
    if metadata and (metadata.get("sequence"), metadata.get("hash")) != (sequence_of(session.name), session.hash):
        message = f"{session.shown(METADATA)} belongs to a session of another name."
        yield Finding("bad-name", "error", message, "Give the folder back its name.", path=session.shown(METADATA))
    named = session.parents_in_text() if metadata else None
    if named and not all(
        set(matching(plan.names, name)) & set(metadata["parents"]) or name.endswith(tuple(metadata["parents"]))
        for name in named
    ):
        message = f"{session.shown(DELTA_FROM)} names another parent than {METADATA} does."
        yield Finding("broken-parent", "error", message, "Run `planner restore`.", path=session.shown(DELTA_FROM))


def _check_files(plan: Plan, session: Session) -> Iterator[Finding]:
    """What other tools routinely leave out is a warning, until `migrate` has recorded it."""
    if session.owner:
        expected = [TASKS, SNAPSHOT, BUG_REPORT]
    else:
        expected = [DELTA_FROM, DELTA_PRD] if plan.lineage.parents[session.name] else []
    if not session.metadata and any(record["op"] == "start" for record in read_records(session)):
        raise session.missing(METADATA)
    for name in expected:
        if (
            session.has(name)
            or name in session.metadata.get("never_had", ())
            or (name == DELTA_FROM and session.parents_in_text())
        ):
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
    opened = Opened(plan, session, remember=False)
    is_superseded = not session.owner and session.name not in plan.lineage.heads
    # Nobody can mend a warning in a read-only session, and planner's deltas carry it on to where somebody can.
    is_settled = is_superseded and bool(session.metadata)
    yield from (finding for finding in check_backlog(opened.backlog) if finding.severity == "error" or not is_settled)
    yield from (
        finding
        for finding in check_against_journal(opened, read_records(session))
        if finding.severity == "error" or not is_settled
    )
    if not is_settled and not session.owner and any(item.selectors for item in opened.backlog.walk()):
        yield from _check_selectors(opened)


def _check_selectors(opened: Opened) -> Iterator[Finding]:
    from planner.ops.memory import Recall

    selectors = Recall(opened).selectors
    dangling = [
        f"{name} of {item.id}"
        for item in opened.backlog.walk()
        for name in item.selectors
        if not selectors.resolve(name)
    ]
    if dangling:
        message = f"Some selectors point at nothing in the snapshot: {listing(dangling)}."
        yield Finding(
            "dangling-selector", "warning", message, "Link the work afresh with `planner edit ID --link SECTION`."
        )

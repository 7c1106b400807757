"""`mark`: set the status of items, and record how far they got."""

import os
from collections.abc import Sequence
from contextlib import suppress

from planner.core.backlog.marks import leaves_to_mark, set_statuses
from planner.core.backlog.order import read_hold
from planner.core.backlog.status import CLOSED, COMPLETE, FAILED, OBSOLETE, PLANNED, STEPS, parse_status
from planner.core.backlog.tree import Item
from planner.core.claims import HELD, StoredClaim
from planner.core.journal.records import MAX_TOKENS, HandlingChange, NoteText, Record
from planner.core.roles import role_refusal
from planner.errors import PlannerError, UsageError
from planner.services.arguments import as_list
from planner.services.caller import Caller
from planner.services.claims import ClaimStore
from planner.services.load.plan import LoadedSession, Plan, SessionName
from planner.services.results.statuses import Marked, status_changes
from planner.services.transaction import Transaction, transaction
from planner.store.project import Location
from planner.store.settings import BUILDER


def mark(
    ids: str | Sequence[str],
    status: str | None = None,
    project: Location | None = None,
    *,
    note: str | None = None,
    error: str | None = None,
    step: str | None = None,
    tokens: int | None = None,
    force: bool = False,
    remote: str | None = None,
    session: SessionName = None,
    agent: str | None = None,
    role: str | None = None,
    existing: Sequence[str] = (),
) -> Marked:
    """Set the status of subtasks, or of all those under a parent. All of them change, or none. Tokens add up.

    The statuses `blocked` and `deferred` put work on hold, with the note as the reason. Any other status frees it.
    With `existing`, a subtask is done because these tracked paths do what it asks already. That proves nothing.
    """
    hold = read_hold(status or "")
    wanted = _wanted_status(status, hold)
    names = as_list(ids)
    record = Record("mark", error=error or None, step=step or None, tokens=tokens)
    if note:
        record = record._replace(note=NoteText(note))
    has_remarks = any((note, error, step, tokens))
    _check_request(names, wanted, record, has_remarks)
    permissions = ("mark", "judge") if wanted in (COMPLETE, FAILED) else ("mark",)
    with transaction(project, Caller(agent, role), *permissions) as change:
        loaded, items = change.open_items(names, session)
        backlog = loaded.backlog
        leaves = items
        if wanted:
            leaves = leaves_to_mark(backlog, items, wanted)
            if hold:
                leaves = [leaf for leaf in leaves if leaf in items or leaf.status not in CLOSED]
            record = record._replace(handling=_hold_changes(loaded, leaves, hold, note))
        remote = remote or change.project.settings.remote
        claims = _claims_on(change, loaded, leaves, force=force, remote=remote)
        warnings: list[str] = []
        finishing = [leaf for leaf in leaves if leaf.status != COMPLETE]
        if existing:
            _require_one_done_subtask(items, wanted)
            record = _with_existing(change, loaded, items[0], record._replace(existing=as_list(existing)), warnings)
        elif wanted == COMPLETE and finishing:
            record = _with_evidence(loaded, finishing, record, warnings)
        unblocked = []
        if wanted:
            unblocked = [loaded.id_of(item) for item in set_statuses(backlog, leaves, wanted, force=force)]
        result = Marked(loaded.session.key, status_changes(backlog.unsaved, backlog), unblocked)
        result.warnings += warnings
        result.on_hold = [backlog.full_id(entry.item.id) for entry in record.handling if entry.hold]
        result.freed = [backlog.full_id(entry.item.id) for entry in record.handling if not entry.hold]
        result.next = _next_command(change, is_given_back=wanted == PLANNED and not hold)
        if wanted == OBSOLETE:
            from planner.services.obsolete_warning import warn_of_obsolete

            result.warnings += warn_of_obsolete(change, loaded)
        if any((backlog.unsaved, has_remarks, record.handling, existing)):
            named = dict.fromkeys(items)
            if error or step:  # these are about each subtask
                named |= dict.fromkeys(leaves)
            change.save(loaded, record._replace(items=[item.as_mention() for item in named]), bulk=len(leaves) > 1)
        change.after_publishing(lambda: result.warnings.extend(_tell_remote(loaded.plan, claims, remote)))
    if wanted == COMPLETE and claims:
        _note_changed_requirements(result, loaded, claims)
    return result


def _wanted_status(typed: str | None, hold: str | None) -> str | None:
    if typed is None:
        return None
    if hold:
        return PLANNED
    return parse_status(typed)


def _next_command(change: Transaction, *, is_given_back: bool) -> str | None:
    if os.environ.get("PLANNER_ITEM"):  # the run gives its agent the next subtask
        return None
    can_start_a_run = change.caller.is_a_person and BUILDER in change.project.settings.agents
    if is_given_back and can_start_a_run:
        return "planner run"
    return "planner next"


def _check_request(ids: list[str], status: str | None, record: Record, has_remarks: bool) -> None:
    if record.error and status != FAILED:
        raise UsageError("--error goes only with the status Failed.", "Use --note for other remarks.")
    if record.step and record.step not in STEPS:
        raise UsageError(f"'{record.step}' is not a step.", f"Use one of: {', '.join(STEPS)}.")
    if record.tokens is not None:
        is_a_count = type(record.tokens) is int and 0 <= record.tokens < MAX_TOKENS
        if not is_a_count or len(ids) != 1:
            raise UsageError("--tokens is the cost of one item, as a whole number.", "Mark each item with its own.")
    says_something = status or has_remarks
    if not ids or not says_something:
        raise UsageError("`mark` takes one or more ids, then a status.", "For example: planner mark P1.M1.T1.S1 done")


def _with_evidence(loaded: LoadedSession, items: list[Item], record: Record, warnings: list[str]) -> Record:
    """Add to a record what `verify` and `review` showed of the code as it stands."""
    sessions = [loaded.session]
    if loaded.session.owner:
        sessions.append(loaded.plan.current)
    is_checked = loaded.plan.project.settings.require_proof or any(own.journal.has_check_results() for own in sessions)
    if not is_checked and not loaded.session.journal.has_verdicts():
        return record
    from planner.services.proof.checks import proof_for_marking
    from planner.services.proof.current_evidence import CodeNow, current_evidence

    code = CodeNow(loaded.plan.project)
    if is_checked:
        record = record._replace(checked=proof_for_marking(loaded, items, code.tree))
    kept, outdated = current_evidence(loaded, items, code)
    warnings += outdated
    return record._replace(keeps=kept)


def _require_one_done_subtask(items: list[Item], status: str | None) -> None:
    is_one_subtask = len(items) == 1 and items[0].is_subtask
    if status != COMPLETE or not is_one_subtask:
        raise UsageError("--existing goes with one subtask and the status done.", "Mark each with its own paths.")


def _with_existing(
    change: Transaction, loaded: LoadedSession, item: Item, record: Record, warnings: list[str]
) -> Record:
    """Check the claim that the code does a subtask's work already, and add it to the record."""
    from planner.services.proof.existing_work import tracked_paths
    from planner.store.local.run_file import is_agent_of_a_run

    record = record._replace(existing=tracked_paths(change.project, record.existing))
    if is_agent_of_a_run(change.actor):
        return record  # the run judges it
    record = _with_evidence(loaded, [item], record, warnings)
    if record.checked and record.checked.failed:
        message = f"The checks of {loaded.id_of(item)} failed on the code as it is now."
        raise PlannerError("no-proof", message, f"Mend that, and run `planner verify {loaded.id_of(item)}`.")
    if change.project.settings.require_proof:
        return record
    return record._replace(checked=None)


def _hold_changes(
    loaded: LoadedSession, leaves: list[Item], hold: str | None, reason: str | None
) -> list[HandlingChange]:
    if hold:
        return [HandlingChange(leaf.as_mention(), hold=hold, reason=reason or None) for leaf in leaves]
    handling = loaded.handling()
    return [HandlingChange(leaf.as_mention(), hold="") for leaf in leaves if leaf in handling and handling[leaf].hold]


def _claims_on(
    change: Transaction, loaded: LoadedSession, leaves: list[Item], *, force: bool, remote: str | None
) -> dict[Item, StoredClaim]:
    """Find the claims on these subtasks, and refuse to touch another's work without `force`."""
    project, caller = change.project, change.caller
    with suppress(PlannerError):  # work goes on while a remote is out of reach
        change.claims.in_step_with(remote, lambda: None, publish=False)
    claims = {leaf: claim for leaf in leaves for claim in change.claims.unfinished_on(loaded, leaf)}
    for leaf, claim in claims.items():
        if claim.agent == caller.agent or change.claims.state(claim) != HELD:
            continue
        if not force:
            hint = "If that is you, give --as NAME. Otherwise --force marks it all the same."
            raise caller.refused(
                project, PlannerError("claimed", f"{loaded.id_of(leaf)} is held by {claim.agent}.", hint)
            )
        if not (caller.can(project, "judge") or caller.can(project, "assign")):
            raise caller.refused(project, role_refusal(str(caller.role), "assign"))
    return claims


def _tell_remote(plan: Plan, claims: dict[Item, StoredClaim], remote: str | None) -> list[str]:
    if not remote:
        untold = {claim.remote for claim in claims.values() if claim.remote}
        return [f"{name} hears of this at your next command with --remote {name}." for name in untold]
    try:
        ClaimStore(plan).in_step_with(remote, lambda: None)
    except PlannerError as error:
        return [f"The mark is made. {error.message}"]
    return []


def _note_changed_requirements(result: Marked, loaded: LoadedSession, claims: dict[Item, StoredClaim]) -> None:
    from planner.services.sessions.changed_requirement import changed_since

    for item, claim in claims.items():
        id_then = item.id if claim.session == loaded.session.key else claim.item.id
        if diff := changed_since(loaded.plan, claim.session, id_then):
            result.changed_since_claim[loaded.id_of(item)] = diff
            result.warnings.append(f"The requirement of {loaded.id_of(item)} changed after it was claimed.")

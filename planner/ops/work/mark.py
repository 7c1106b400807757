"""`mark`: set the status of items, and record how far they got."""

from collections.abc import Sequence
from contextlib import suppress

from planner.core.backlog.marking import leaves_to_mark, set_statuses
from planner.core.backlog.status import COMPLETE, FAILED, STEPS, parse_status
from planner.core.backlog.tree import Item, Json
from planner.core.roles import role_refusal
from planner.errors import PlannerError, UsageError
from planner.services.caller import Caller
from planner.services.claims import ClaimStore
from planner.services.loading.plan import LoadedSession, Plan, SessionName
from planner.services.results.statuses import Marked, status_changes
from planner.services.transaction import locked_plan, open_to_change, save
from planner.store.project import Location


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
) -> Marked:
    """Set the status of subtasks, or of all those under a parent. All of them change, or none. Tokens add up."""
    wanted = None if status is None else parse_status(status)
    names = [ids] if isinstance(ids, str) else list(ids)
    details = _details(names, wanted, note, error, step, tokens)
    caller = Caller(agent, role)
    with locked_plan(project, caller, "mark", *(["judge"] if wanted in (COMPLETE, FAILED) else [])) as plan:
        loaded, items = open_to_change(plan, names, session)
        leaves = leaves_to_mark(items, wanted) if wanted else items
        claim_store, remote = ClaimStore(plan), remote or plan.project.settings.remote
        claims = _claims_on(claim_store, loaded, leaves, caller, force, remote)
        unblocked = set_statuses(loaded.backlog, leaves, wanted, force=force) if wanted else []
        if loaded.backlog.changes or details:
            named = dict.fromkeys(items + leaves if error or step else items)
            save(loaded, "mark", caller, details | {"items": [item.mention() for item in named]}, bulk=len(leaves) > 1)
        result = Marked(loaded.session.key, status_changes(loaded), [loaded.id_of(item) for item in unblocked])
        result.warnings += _tell_remote(plan, claims, remote)
    if wanted == COMPLETE and claims:
        from planner.services.sessions.staleness import changed_since

        diffs = {loaded.id_of(item): changed_since(plan, claim["session"], item.id) for item, claim in claims.items()}
        result.changed_since_claim = {name: diff for name, diff in diffs.items() if diff}
        result.warnings += [
            f"The requirement of {name} changed after it was claimed." for name in result.changed_since_claim
        ]
    return result


def _details(
    ids: list[str], status: str | None, note: str | None, error: str | None, step: str | None, tokens: int | None
) -> Json:
    if error and status != FAILED:
        raise UsageError("--error goes only with the status Failed.", "Use --note for other remarks.")
    if step and step not in STEPS:
        raise UsageError(f"'{step}' is not a step.", f"Use one of: {', '.join(STEPS)}.")
    if tokens is not None and (not 0 <= tokens < 10**12 or len(ids) != 1):
        raise UsageError("--tokens is the cost of one item, and is not negative.", "Mark each item with its own.")
    details = {
        key: value
        for key, value in {"note": note and {"text": note}, "error": error, "step": step, "tokens": tokens}.items()
        if value
    }
    if not ids or not (status or details):
        raise UsageError("`mark` takes one or more ids, then a status.", "For example: planner mark P1.M1.T1.S1 done")
    return details


def _claims_on(
    claim_store: ClaimStore, loaded: LoadedSession, leaves: list[Item], caller: Caller, force: bool, remote: str | None
) -> dict[Item, Json]:
    """Refuses to touch another's work without `force`."""
    project = loaded.plan.project
    with suppress(PlannerError):  # work goes on while a remote is out of reach
        claim_store.transact(remote, lambda: None, writes=False)
    claims = {leaf: claim for leaf in leaves for claim in claim_store.on(loaded, leaf) if "finished" not in claim}
    for leaf, claim in claims.items():
        if claim["agent"] == caller.agent or claim_store.state(claim) != "held":
            continue
        if not force:
            hint = "If that is you, give --as NAME. Otherwise --force marks it all the same."
            raise caller.refused(
                project, PlannerError("claimed", f"{loaded.id_of(leaf)} is held by {claim['agent']}.", hint)
            )
        if not (caller.can(project, "judge") or caller.can(project, "assign")):
            raise caller.refused(project, role_refusal(str(caller.role), "assign"))
    return claims


def _tell_remote(plan: Plan, claims: dict[Item, Json], remote: str | None) -> list[str]:
    if not remote:
        untold = {claim["remote"] for claim in claims.values() if "remote" in claim}
        return [f"{name} hears of this at your next command with --remote {name}." for name in untold]
    try:
        ClaimStore(plan).transact(remote, lambda: None)
    except PlannerError as error:
        return [f"The mark is made. {error.message}"]
    return []

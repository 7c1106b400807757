"""What a new PRD would do to a session's work, with nothing written."""

from dataclasses import dataclass, field

from planner.core.backlog.status import COMPLETE
from planner.services.load.drift import is_session_of
from planner.services.load.links import SessionLinks
from planner.services.load.plan import LoadedSession
from planner.services.proof.provenance import Provenance
from planner.services.proof.recorded_tests import RecordedTests
from planner.services.results.deltas import ChangeView, WorkView, count_kinds, view_effects
from planner.services.sessions.delta import account_of, plan_delta_from
from planner.services.sessions.prd_warnings import unclosed_fence
from planner.store.parsed import parsed
from planner.store.prd import Prd
from planner.store.session import Session


@dataclass
class Diff:
    old: str
    new: str
    identical: bool  # `start` would resume; a change of layout alone has no `changes`, yet is not identical
    summary: dict[str, int]
    changes: list[ChangeView]
    unknown: list[WorkView] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    is_preview: bool = False


def name_and_text(side: Session | Prd) -> tuple[str, str]:
    if isinstance(side, Prd):
        return side.path, side.text
    return side.name, side.snapshot


def preview_delta(loaded: LoadedSession, after: Session | Prd, *, is_next: bool, reopen: bool = False) -> Diff:
    """Compare a session's PRD with another. `is_next` says that `after` is what `start` would take in."""
    plan, before = loaded.plan, loaded.session
    new_name, new_text = name_and_text(after)
    is_identical = is_session_of(after, before) if isinstance(after, Prd) else before.snapshot == new_text
    if is_identical:
        return Diff(before.name, new_name, identical=True, summary={}, changes=[])
    links = SessionLinks(plan.read(before))
    backlog = links.loaded.backlog
    delta = plan_delta_from(links, parsed(plan.project, new_text), plan.next_session("").number, reopen=reopen)
    account = account_of(delta, backlog)
    changes = view_effects(account.effects, backlog)
    provenance, recorded = Provenance(loaded), RecordedTests(loaded)
    for change in changes:
        finished = [work.id for work in change.work if work.status == COMPLETE]
        change.files, change.tests = provenance.of_ids(finished).files, recorded.of_ids(finished)
    is_preview = links.loaded.is_current and is_next
    if not is_preview:
        for change in changes:
            change.new_work = []  # only the next `start` would give those ids
    warnings = list(links.warnings)
    if isinstance(after, Prd):
        warnings += unclosed_fence(after)
    return Diff(
        before.name,
        new_name,
        identical=False,
        summary=count_kinds(changes),
        changes=changes,
        unknown=account.unknown,
        warnings=warnings + delta.warnings,
        is_preview=is_preview,
    )

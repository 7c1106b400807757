"""Turning unmet verdicts into bugs. A key has at most one that is open."""

from collections.abc import Sequence
from typing import NamedTuple

from planner.core.backlog.nodes import shorten
from planner.core.backlog.order import BLOCKED
from planner.core.backlog.status import CLOSED
from planner.core.draft.subtask_text import quote
from planner.core.journal.evidence import REVIEW, Review, Verdict
from planner.core.journal.records import HandlingChange, Record
from planner.core.prd.requirement_ids import canonical_label
from planner.core.trace.clauses import Clause
from planner.services.load.plan import LoadedSession, Plan
from planner.services.sessions.bugfixes import open_bugfix
from planner.services.transaction import Transaction
from planner.store.secrets import masked

_TITLE_LENGTH = 90


class UnmetClause(NamedTuple):
    clause: Clause
    verdict: Verdict


def findings_in(review: Review, clauses: Sequence[Clause]) -> list[UnmetClause]:
    by_key = {clause.key: clause for clause in clauses}
    return [UnmetClause(by_key[own.requirement], own) for own in review.verdicts if own.met is False]


def is_from_a_review(bugfix: LoadedSession) -> bool:
    return any(record.source == REVIEW for record in bugfix.records if record.begins_journal)


def open_bugs(plan: Plan) -> dict[str, str]:
    """The id of each open bug that a review made, by its key in canonical form."""
    found: dict[str, str] = {}
    for bugfix in filter(is_from_a_review, plan.open_bugfixes([])):
        for item in bugfix.backlog.subtasks():
            if item.status not in CLOSED:
                found |= dict.fromkeys(bugfix.own_ledger.of(item).link.cites, bugfix.id_of(item))
    return found


def has_bug_since(plan: Plan, key: str, record: Record) -> bool:
    """Whether a review has made a bug for this key after that record, whatever became of it."""
    for bugfix in filter(is_from_a_review, plan.readable_bugfixes([])):
        if bugfix.records[0].position > record.position:
            cited = (bugfix.own_ledger.of(item).link.cites for item in bugfix.backlog.subtasks())
            if any(canonical_label(key) in keys for keys in cited):
                return True
    return False


def make_bugs(
    change: Transaction, findings: list[UnmetClause], most: int | None = None, hold: str | None = None
) -> list[str]:
    """Open a bugfix for the findings that have no open bug, and return the new bugs' ids.

    With `hold`, they wait for a person, for that reason.
    """
    taken = open_bugs(change.plan)
    new = [finding for finding in findings if canonical_label(finding.clause.key) not in taken][:most]
    if not new:
        return []
    text, key_at = "# What the review found\n", {}
    for number, finding in enumerate(new, 1):
        key_at[text.count("\n") + 2] = canonical_label(finding.clause.key)
        text += f"\n## Issue {number}: {_reported(finding)}\n"
    bugfix = open_bugfix(change, text, "The review", lambda bug: [key_at[bug.line]], source=REVIEW)
    bugs = bugfix.backlog.subtasks()
    if hold:
        bugfix.identify()
        handling = [HandlingChange(bug.as_mention(), hold=BLOCKED, reason=hold) for bug in bugs]
        change.save(bugfix, Record("mark", handling=handling))
    return [bugfix.id_of(bug) for bug in bugs]


def _reported(finding: UnmetClause) -> str:
    """Write one bug of the report. What others wrote is quoted, so that no heading in it can begin another bug."""
    clause, verdict = finding
    reason = masked(verdict.reason) or "No reason was given."
    heading = shorten(f"{clause.key} is not met: {reason}", _TITLE_LENGTH)
    if verdict.evidence:
        reason += f"\nSee {', '.join(verdict.evidence)}."
    said, asked = (quote("\n".join(text.splitlines())) for text in (reason, clause.text))
    return f"{heading}\n\nA reviewer found:\n\n{said}\n\nWhat is asked for:\n\n{asked}"

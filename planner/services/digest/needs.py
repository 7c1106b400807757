"""What in a plan waits for a person, each with the command that deals with it.

It is read from the plan as it stands, so what has been dealt with is no longer listed.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Literal, get_args

from planner.core.backlog.order import BLOCKED, PROPOSED, USUAL_HANDLING, answer_command
from planner.core.backlog.status import CLOSED, COMPLETE, FAILED
from planner.core.backlog.tree import Item
from planner.core.first_few import listing
from planner.core.journal.evidence import REVIEW
from planner.core.journal.notes import read_notes
from planner.core.journal.proof import DISPROVED, PROVED
from planner.core.prd.requirement_ids import canonical_label
from planner.core.shell_quotes import quote
from planner.core.trace.clauses import Clause, Kind
from planner.services.load.drift import check_drift
from planner.services.load.item_lookup import open_item
from planner.services.load.plan import LoadedSession, Plan
from planner.services.proof.checks import commands_for
from planner.services.proof.clauses import Clauses
from planner.services.proof.failed_verify import last_failed_verify
from planner.services.proof.verdicts import Verdicts, VerdictView
from planner.services.results.attempts import Attempts
from planner.services.results.next_command import retry_command
from planner.services.results.proof import Proof
from planner.services.review.findings import open_bugs
from planner.store.settings import BUILDER

NeedKind = Literal[
    "prd-changed",
    "question",
    "held",
    "failed",
    "broken",
    "unmet",
    "unclear",
    "unchecked",
    "existing",
    "proposed",
    "manual",
]


@dataclass
class Need:
    kind: NeedKind
    id: str  # a subtask's, the key of a requirement, or the PRD's path; empty for the checks as a whole
    title: str
    text: str  # the question, the error or the reason
    command: str
    last_words: str = ""  # of the agent that failed


def needs_of(plan: Plan, landed: Collection[tuple[LoadedSession, Item, Proof]]) -> list[Need]:
    """The most pressing first. Only of the work that has `landed` is it said that it lacks proof."""
    needs = list(_verdicts_to_settle(plan))
    commands = {need.command for need in needs}
    for source in (*plan.open_bugfixes([]), plan.open()):
        needs += [need for need in _open_work(source) if retry_command(need.id) not in commands]  # a verdict's bug
    needs += _broken_requirements(plan.open())
    warnings: list[str] = []
    if check_drift(plan.current, warnings):
        prd = plan.project.disk.display_path(plan.project.prd_path())
        needs.append(Need("prd-changed", prd, "No run can start until this is taken in", warnings[0], "planner start"))
    for source, item, proof in landed:
        needs += _lack_of_proof(source, item, proof)
    return sorted(needs, key=lambda need: get_args(NeedKind).index(need.kind))


def _open_work(source: LoadedSession) -> Iterator[Need]:
    handlings, attempts = source.handling(), Attempts(source)
    notes = {(name, note.text) for note in read_notes(source.ledger, source.backlog) for name in note.items}
    for item in source.backlog.subtasks():
        if item.status in CLOSED:
            continue
        name, handling = source.id_of(item), handlings.get(item, USUAL_HANDLING)
        reason = handling.hold_reason or ""
        if handling.hold == BLOCKED and (name, reason) in notes:
            yield Need("question", name, item.title, reason, answer_command(name))
        elif handling.hold == BLOCKED:
            yield Need("held", name, item.title, reason, f"planner mark {name} planned")
        elif handling.hold == PROPOSED:
            yield Need("proposed", name, item.title, reason, f"planner mark {name} planned")
        elif handling.hold:
            continue  # a person has put it off
        elif item.status == FAILED:
            yield _failure(source, item, attempts)
        elif handling.is_manual:
            yield Need("manual", name, item.title, "", f"planner mark {name} done")


def _failure(source: LoadedSession, item: Item, attempts: Attempts) -> Need:
    name, error = source.id_of(item), source.ledger.of(item).error or ""
    for attempt in reversed(attempts.of(item)):
        if attempt.error == error:
            return Need("failed", name, item.title, attempt.why_it_failed, retry_command(name), attempt.last_words)
    return Need("failed", name, item.title, error.rstrip(), retry_command(name))


def _broken_requirements(loaded: LoadedSession) -> Iterator[Need]:
    failed = last_failed_verify(loaded)
    if not failed:
        return
    if not failed.checked.broken:
        yield Need("broken", "", "The last `verify` failed", failed.in_words(), "planner verify")
    clauses, said = Clauses(loaded), "Its tests failed in the last `verify`. Mend that first."
    for key in failed.checked.broken:
        clause = clauses.find(key)
        yield Need("broken", key, clause.title if clause else key, said, "planner verify")


def _verdicts_to_settle(plan: Plan) -> Iterator[Need]:
    verdicts = Verdicts(plan.open())
    if not verdicts:
        return
    bugs = open_bugs(plan)
    for clause in verdicts.clauses.all:
        last = verdicts.last(clause)
        if not last or last.out_of_date or last.met:
            continue
        if last.met is False:
            yield _unmet(plan, clause, last, bugs.get(canonical_label(clause.key)))
        elif clause.kind is not Kind.TEXT:
            command = _review_command(last.item or _last_finished_for(clause, plan.open()))
            yield Need("unclear", clause.key, clause.title, last.reason, f"{command} --print")


def _last_finished_for(clause: Clause, loaded: LoadedSession) -> str | None:
    """A subtask whose review asks about the clause. That of the product asks about up to 30."""
    finished = [work.item for work in clause.works if work.item and work.item.status == COMPLETE]
    return loaded.id_of(finished[-1]) if finished else None


def _unmet(plan: Plan, clause: Clause, verdict: VerdictView, bug: str | None) -> Need:
    text = verdict.reason
    if not bug:
        return Need("unmet", clause.key, clause.title, text, _review_command(verdict.item))
    source, item = open_item(plan, bug)
    if item.status == FAILED:
        text += f"\nIts bug has failed. `planner show {bug}` says why."
        command = retry_command(bug)
    elif source.handling().get(item, USUAL_HANDLING).hold:
        command = retry_command(bug)
    elif BUILDER in plan.project.settings.agents:
        command = "planner run"
    else:
        command = f"planner show {bug}"
    return Need("unmet", clause.key, clause.title, text, command)


def _review_command(item_id: str | None) -> str:
    if item_id:
        return f"planner review {quote(item_id)}"
    return "planner review"


def _lack_of_proof(source: LoadedSession, item: Item, proof: Proof) -> list[Need]:
    name = source.id_of(item)
    if proof.state == PROVED or (proof.existing and REVIEW in proof.evidence):
        return []
    if proof.existing:
        said = f"Its agent says that it is in {listing(proof.existing, 5)}."
        return [Need("existing", name, item.title, said, _review_command(name))]
    if not commands_for(source, item):
        return [Need("unchecked", name, item.title, "", "planner init --with HOST")]
    said = proof.lapsed or ""
    if proof.state == DISPROVED:
        said = "Its checks fail now."
    return [Need("unchecked", name, item.title, said, f"planner verify {name}")]

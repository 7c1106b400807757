"""Views of the backlog and its items."""

from typing import TYPE_CHECKING

from planner.cli.hints import pointed
from planner.cli.screen import (
    Lines,
    block,
    count,
    diff_block,
    fitted,
    heading,
    line,
    status_mark,
    status_word,
    then,
    warnings,
    wrapped,
)
from planner.cli.text import Text
from planner.cli.views.attempts import attempt_lines
from planner.cli.views.review import verdict_lines, view_review as view_review
from planner.cli.views.trace import view_trace as view_trace
from planner.cli.views.tree import progress_line, tree
from planner.core.backlog.nodes import shorten
from planner.core.backlog.status import CLOSED, COMPLETE, FAILED, IMPLEMENTING, PLANNED
from planner.core.first_few import listing
from planner.core.journal.evidence import evidence_in_words
from planner.core.shell_quotes import quote

if TYPE_CHECKING:
    from planner.core.journal.notes import Note
    from planner.ops.work.verify import Verified
    from planner.services.item_edits import Shaped
    from planner.services.results.details import Shown
    from planner.services.results.items import ItemView
    from planner.services.results.proof import Proof
    from planner.services.results.statuses import Marked
    from planner.services.scheduler import Next
    from planner.services.status import PlanStatus, Status

_LISTED, _NAMED = 10, 5


def view_status(result: "Status", everything: bool = False) -> Lines:
    yield line(("Session ", "bold"), (result.session, "bold"), "" if result.current else " (not the current one)")
    yield progress_line(result.progress)
    if others := [
        f"{number} {status}" for status, number in result.progress.statuses.items() if status not in (PLANNED, COMPLETE)
    ]:
        yield fitted(", ".join(others))
    if result.tokens_used:
        estimate = "" if result.tokens_remaining is None else f", and about {result.tokens_remaining:,} to go"
        yield f"{result.tokens_used:,} tokens used{estimate}"
    for label in result.open_bugfixes:
        left = [bug for bug in result.open_bugs if bug.id.startswith(f"{label}/")]
        yield line("Open bugfix: ", (label, "cyan"), f", with {count(len(left), 'subtask')} to do")
    yield from warnings(result.warnings[:_LISTED])
    yield ""
    upcoming = result.next.item
    yield from _standing("In progress", result.in_progress)
    yield from _standing("Failed", result.failed)
    yield from _standing("On hold", result.on_hold)
    yield from _standing("For a person", result.manual)
    if upcoming and upcoming.id not in [entry.id for entry in result.in_progress[:_NAMED]]:
        yield fitted(("Up next: ", "bold"), (upcoming.id, "cyan"), " ", upcoming.title)
    if upcoming or result.in_progress or result.failed or result.on_hold or result.manual:
        yield ""
    yield from tree(result.tree, everything=everything, focus=upcoming.id if upcoming else "")
    yield ""
    if upcoming:
        yield then("planner diff" if result.drift else f"planner show {upcoming.id}")
    else:
        yield from _nothing_next(result.next)


def _standing(name: str, entries: list["PlanStatus"]) -> Lines:
    for entry in entries[:_NAMED]:
        remark = (f" ({entry.remark})" if entry.remark else "", "dim")
        yield fitted((f"{name}: ", "bold"), (entry.id, "cyan"), " ", shorten(entry.title, 60), remark)
        yield from _answer_hint(entry.answer_with)
    if len(entries) > _NAMED:
        yield f"… and {len(entries) - _NAMED:,} more"


def _answer_hint(command: str | None) -> Lines:
    if command:
        yield line(("  Answer with: ", "dim"), pointed(command))


def view_next(result: "Next") -> Lines:
    yield from warnings(result.warnings)
    if result.items:
        yield from (fitted(status_mark(item.status), " ", (item.id, "cyan"), " ", item.title) for item in result.items)
        yield then("planner next --claim --as NAME")
    elif result.item:
        yield from _item(result.item)
        yield ""
        if result.last_error:
            yield line(("Last error: ", "red"), result.last_error)
        yield _mark_hint(result.item, result.claimed_by, force=bool(result.blocked_by))
    else:
        yield from _nothing_next(result)


def _nothing_next(result: "Next") -> Lines:
    if result.state == "done":
        yield line(("Done: ", "green"), "every subtask is Complete or Obsolete.")
        if result.drift:
            yield then("planner start")
    elif result.state == "unplanned":
        yield fitted(("Unplanned: ", "yellow"), "no subtasks yet in ", ", ".join(result.unplanned) or "the plan", ".")
        yield then(f'planner add "TITLE" --to {result.unplanned[0]}' if result.unplanned else 'planner add "TITLE"')
    else:
        yield line(("Blocked: ", "red"), "nothing can start now.")
        for entry in result.blocked[:_LISTED]:
            yield fitted("  ", (entry.id, "cyan"), " ", entry.reason)
            yield from _answer_hint(entry.answer_with)
        if len(result.blocked) > _LISTED:
            yield f"  … and {len(result.blocked) - _LISTED:,} more"
        first = result.blocked[0]
        yield then(f"planner show {(first.by or [first.id])[0]}" if first.title else "planner restore")


def _item(item: "ItemView") -> Lines:
    yield line((item.id, "bold cyan"), " ", (item.title, "bold"))
    needs = f", depends on {', '.join(item.dependencies)}" if item.dependencies else ""
    yield line(f"{item.type}, ", status_word(item.status), f", {count(item.story_points, 'point')}{needs}")
    if text := item.context_scope or item.description:
        yield ""
        yield from block(text, "")


def _mark_hint(item: "ItemView", holder: str | None, *, force: bool = False) -> Text:
    who = f" --as {quote(holder)}" if holder else ""
    status = "done" if item.status == IMPLEMENTING else "implementing"
    return then(f"planner mark {item.id} {status}{' --force' if force else ''}{who}")


def view_show(result: "Shown") -> Lines:
    yield from _item(result.item)
    is_told_below = any(attempt.error == result.last_error for attempt in result.attempt_history)
    facts = {
        "Blocked by": ", ".join(result.blocked_by),
        "Follows": ", ".join(result.follows),
        "Its PRD text has changed, and is followed up by": ", ".join(result.followed_by),
        "Started": result.started and short_time(result.started),
        "Finished": result.finished and short_time(result.finished),
        "Attempts": result.attempts if result.item.type == "Subtask" else None,
        "Step": result.step,
        "Tokens": result.tokens and f"{result.tokens:,}",
        "Cost": result.cost and f"${result.cost:,.2f}",
        **_proof_facts(result.proof, is_done=result.item.status == COMPLETE),
        "Priority": result.priority,
        "For": result.manual and "a person only",
        "On hold": result.hold and ": ".join(filter(None, [result.hold, result.hold_reason])),
        "Held by": result.claimed_by,
        "Last error": result.item.status != COMPLETE and not is_told_below and result.last_error,
    }
    if any(facts.values()):
        yield ""
        yield from (line((f"{name}: ", "dim"), str(value)) for name, value in facts.items() if value)
    if result.children:
        yield ""
        yield from tree(result.children)
    if result.attempt_history:
        yield from heading("Attempts")
        yield from attempt_lines(result.attempt_history)
    if result.proof.review:
        yield from heading("Review")
        yield from (entry for verdict in result.proof.review.verdicts for entry in verdict_lines(verdict))
    if result.notes:
        yield from heading("Notes")
        yield from (entry for note in result.notes for entry in note_lines(note))
    for passage in result.prd:
        yield from heading(f"PRD: {passage.title} ({passage.selector}, line {passage.line})")
        yield from block(passage.text)
    for edit in result.edits:
        yield from heading(f"Changed since this was planned: {edit.title}")
        yield from diff_block(edit.segments)
    yield from warnings(result.warnings)
    if result.item.status not in CLOSED and result.item.type == "Subtask":
        yield ""
        if result.hold:
            yield then(result.answer_with or f"planner mark {result.item.id} planned")
        elif result.blocked_by:
            yield then(f"planner show {result.blocked_by[0]}")
        else:
            yield _mark_hint(result.item, result.claimed_by)


def _proof_facts(proof: "Proof", *, is_done: bool) -> dict[str, str]:
    said = [evidence_in_words(proof.evidence)]
    if proof.state == "failed":
        said.insert(0, "its checks failed")
    elif proof.state == "unchecked" and is_done:
        said.insert(0, "done, unchecked")
    if proof.review and any(verdict.met is False for verdict in proof.review.verdicts):
        said.append("a reviewer found it not met")
    return {
        "Proof": "; ".join(filter(None, said)),
        "Said to exist already in": listing(proof.existing, _LISTED),
        "Its proof has lapsed": proof.lapsed or "",
        "Checks": "; ".join(proof.checks),
        "Checks that wait for `verify --accept`": "; ".join(proof.unaccepted),
        "Commits": " ".join(commit[:10] for commit in proof.commits),
        "Files": listing(proof.files, _LISTED),
        "Its tests": listing(proof.tests, _LISTED),
        "Tests that it lost": listing(proof.lost_tests, _LISTED),
        "Tests that it changed": listing(proof.changed_tests, _LISTED),
    }


def note_lines(note: "Note") -> Lines:
    tags = [
        note.id,
        note.priority,
        note.kind,
        *note.items,
        note.actor,
        short_time(note.time),
    ]
    if note.retired:
        tags.append("retired")
    yield line("  ", (", ".join(tags), "red" if note.priority == "critical" else "dim"))
    yield from block(note.text, "    ")


def short_time(time: str) -> str:
    return f"{time[:19]}Z"


def view_mark(result: "Marked") -> Lines:
    for change in result.changed[:40]:
        yield fitted(
            status_mark(change.status),
            " ",
            (change.id, "cyan"),
            " ",
            change.title,
            tail=line("  ", status_word(change.status)),
        )
    if len(result.changed) > 40:
        yield f"… and {len(result.changed) - 40:,} more"
    if result.on_hold:
        yield fitted("On hold: ", ", ".join(result.on_hold))
    if result.freed:
        yield fitted("No longer on hold: ", ", ".join(result.freed))
    if not (result.changed or result.on_hold or result.freed):
        yield "No status changed. Any note, step or count is on record."
    if result.unblocked:
        yield line("Unblocked: ", ", ".join(result.unblocked))
    yield from warnings(result.warnings)
    for diff in result.changed_since_claim.values():
        yield from block(diff)
    if result.next:
        yield then(result.next)


view_reset = view_mark


def view_add(result: "Shaped") -> Lines:
    yield fitted("Added ", (result.item.id, "bold cyan"), " ", result.item.title)
    if result.hold:
        yield f"It is on hold until someone runs `planner mark {result.item.id} planned`."
        yield then("planner next")
        return
    is_subtask = result.item.type == "Subtask"
    yield then(f"planner show {result.item.id}" if is_subtask else f'planner add "TITLE" --to {result.item.id}')


def view_edit(result: "Shaped") -> Lines:
    yield line((result.item.id, "bold cyan"), f": changed {', '.join(result.changed) or 'nothing'}.")
    yield from warnings(result.warnings)
    yield then(f"planner show {result.item.id}")


def view_verify(result: "Verified") -> Lines:
    for broken in result.broken:
        yield line((f"{broken.requirement} is broken: ", "red"), broken.title)
        yield from wrapped("  Failing: ", listing(broken.tests, 10), indent=4)
    for check in result.checks:
        outcome = "timed out" if check.timed_out else f"exit {check.exit}"
        mark = status_mark(FAILED if check.exit else COMPLETE)
        yield line(mark, " ", (check.command, "bold"), (f"  {outcome}, {check.seconds:g} s", "dim"))
        if check.exit:
            yield from block(check.tail)
            yield line(("  All of its output is in ", "dim"), check.log)
    for command in result.unaccepted:
        yield line(("Not run, as no person has accepted it: ", "yellow"), command)
    yield from warnings(result.warnings)
    if result.unaccepted:
        yield then(f"planner verify --accept {result.item}")
    elif not result.ok:
        yield then(f"planner verify {result.item or ''}".rstrip())
    else:
        yield then(f"planner mark {result.item} done" if result.item and not result.is_done else "planner next")

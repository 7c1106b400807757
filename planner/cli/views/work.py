"""Views of the backlog and its items."""

from typing import TYPE_CHECKING

from planner.cli.hints import pointed
from planner.cli.screen import (
    Lines,
    and_more,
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
from planner.cli.views.attempts import attempt_lines
from planner.cli.views.review import verdict_lines, view_review as view_review
from planner.cli.views.trace import view_trace as view_trace
from planner.cli.views.tree import progress_line, tree
from planner.core.backlog.nodes import shorten
from planner.core.backlog.status import CLOSED, COMPLETE, FAILED, PLANNED
from planner.core.first_few import listing
from planner.core.journal.evidence import evidence_in_words
from planner.core.shell_quotes import quote
from planner.services.results.next_command import mark_command, next_command

if TYPE_CHECKING:
    from planner.core.journal.notes import Note
    from planner.ops.work.verify import Verified
    from planner.services.item_edits import Shaped
    from planner.services.results.details import Shown
    from planner.services.results.item_views import ItemView
    from planner.services.results.proof import Proof
    from planner.services.results.statuses import Marked
    from planner.services.scheduler import Blocked, Next
    from planner.services.status import Status, StatusEntry

_LISTED, _NAMED = 10, 5


def view_status(result: "Status", everything: bool = False) -> Lines:
    yield line(("Session ", "bold"), (result.session, "bold"), "" if result.current else " (not the current one)")
    yield progress_line(result.progress)
    statuses = result.progress.statuses
    others = [f"{number} {status}" for status, number in statuses.items() if status not in (PLANNED, COMPLETE)]
    if others:
        yield fitted(", ".join(others))
    if result.tokens_used:
        tokens = f"{result.tokens_used:,} tokens used"
        if result.tokens_remaining is not None:
            tokens += f", and about {result.tokens_remaining:,} to go"
        yield tokens
    for label in result.open_bugfixes:
        left = [bug for bug in result.open_bugs if bug.id.startswith(f"{label}/")]
        yield line("Open bugfix: ", (label, "cyan"), f", with {count(len(left), 'subtask')} to do")
    yield from warnings(result.warnings[:_LISTED])
    yield ""
    upcoming = result.next.item
    groups = {
        "In progress": result.in_progress,
        "Failed": result.failed,
        "On hold": result.on_hold,
        "For a person": result.manual,
    }
    for name, entries in groups.items():
        yield from _group_lines(name, entries)
    if upcoming and upcoming.id not in [entry.id for entry in result.in_progress[:_NAMED]]:
        yield fitted(("Up next: ", "bold"), (upcoming.id, "cyan"), " ", upcoming.title)
    if upcoming or any(groups.values()):
        yield ""
    yield from tree(result.tree, everything=everything, focus=upcoming.id if upcoming else "")
    yield ""
    if not upcoming:
        yield from _nothing_next(result.next)
    elif result.drift:
        yield then("planner diff")
    else:
        yield then(f"planner show {upcoming.id}")


def _group_lines(name: str, entries: list["StatusEntry"]) -> Lines:
    for entry in entries[:_NAMED]:
        remark = (f" ({entry.remark})" if entry.remark else "", "dim")
        yield fitted((f"{name}: ", "bold"), (entry.id, "cyan"), " ", shorten(entry.title, 60), remark)
        yield from _answer_hint(entry.answer_with)
    yield from and_more(len(entries), _NAMED)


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
        yield then(mark_command(result.item, result.claimed_by, force=bool(result.blocked_by)))
    else:
        yield from _nothing_next(result)


def _nothing_next(result: "Next") -> Lines:
    if result.state == "done":
        yield line(("Done: ", "green"), "every subtask is Complete or Obsolete.")
        if result.drift:
            yield then("planner start")
    elif result.state == "unplanned":
        yield fitted(("Unplanned: ", "yellow"), "no subtasks yet in ", ", ".join(result.unplanned) or "the plan", ".")
        command = 'planner add "TITLE"'
        if result.unplanned:
            command += f" --to {result.unplanned[0]}"
        yield then(command)
    else:
        yield from _blocked(result.blocked)


def _blocked(blocked: list["Blocked"]) -> Lines:
    yield line(("Blocked: ", "red"), "nothing can start now.")
    for entry in blocked[:_LISTED]:
        yield fitted("  ", (entry.id, "cyan"), " ", entry.reason)
        yield from _answer_hint(entry.answer_with)
    yield from and_more(len(blocked), _LISTED, "  ")
    first = blocked[0]
    if not first.title:  # it has gone from the plan
        yield then("planner restore")
    elif first.by:
        yield then(f"planner show {first.by[0]}")
    else:
        yield then(f"planner show {first.id}")


def _item(item: "ItemView") -> Lines:
    yield line((item.id, "bold cyan"), " ", (item.title, "bold"))
    needs = f", depends on {', '.join(item.dependencies)}" if item.dependencies else ""
    yield line(f"{item.type}, ", status_word(item.status), f", {count(item.story_points, 'point')}{needs}")
    if text := item.context_scope or item.description:
        yield ""
        yield from block(text, "")


def view_show(result: "Shown") -> Lines:
    yield from _item(result.item)
    facts = _history_facts(result) | _proof_facts(result.proof, is_done=result.item.status == COMPLETE)
    facts |= _handling_facts(result)
    if any(facts.values()):
        yield ""
        yield from (line((f"{name}: ", "dim"), value) for name, value in facts.items() if value)
    if result.children:
        yield ""
        yield from tree(result.children)
    if result.attempt_history:
        yield from heading("Attempts")
        yield from attempt_lines(result.attempt_history)
    if result.proof.review:
        yield from heading("Review")
        for verdict in result.proof.review.verdicts:
            yield from verdict_lines(verdict)
    if result.notes:
        yield from heading("Notes")
        for note in result.notes:
            yield from note_lines(note)
    for passage in result.prd:
        yield from heading(f"PRD: {passage.title} ({passage.selector}, line {passage.line})")
        yield from block(passage.text)
    for edit in result.edits:
        yield from heading(f"Changed since this was planned: {edit.title}")
        yield from diff_block(edit.segments)
    yield from warnings(result.warnings)
    command = next_command(result)
    if command and result.item.status not in CLOSED:
        yield ""
        yield then(command)


def _history_facts(result: "Shown") -> dict[str, str]:
    facts = {
        "Blocked by": ", ".join(result.blocked_by),
        "Follows": ", ".join(result.follows),
        "Its PRD text has changed, and is followed up by": ", ".join(result.followed_by),
    }
    if result.started:
        facts["Started"] = short_time(result.started)
    if result.finished:
        facts["Finished"] = short_time(result.finished)
    if result.attempts and result.item.type == "Subtask":
        facts["Attempts"] = str(result.attempts)
    if result.step:
        facts["Step"] = result.step
    if result.tokens:
        facts["Tokens"] = f"{result.tokens:,}"
    if result.cost:
        facts["Cost"] = f"${result.cost:,.2f}"
    return facts


def _handling_facts(result: "Shown") -> dict[str, str]:
    facts = {"Priority": result.priority or ""}
    if result.manual:
        facts["For"] = "a person only"
    if result.hold:
        facts["On hold"] = f"{result.hold}: {result.hold_reason}" if result.hold_reason else result.hold
    if result.claimed_by:
        facts["Held by"] = result.claimed_by
    is_told_below = any(attempt.error == result.last_error for attempt in result.attempt_history)
    if result.item.status != COMPLETE and not is_told_below:
        facts["Last error"] = result.last_error or ""
    return facts


def _proof_facts(proof: "Proof", *, is_done: bool) -> dict[str, str]:
    said = [evidence_in_words(proof.evidence)]
    if proof.state == "failed":
        said.insert(0, "its checks failed")
    elif proof.state == "unchecked" and is_done:
        said.insert(0, "done, unchecked")
    if proof.review and any(verdict.met is False for verdict in proof.review.verdicts):
        said.append("a reviewer found it not met")
    return {
        "Proof": "; ".join(part for part in said if part),
        "Said to exist already in": listing(proof.existing, _LISTED),
        "Its proof has lapsed": proof.lapsed or "",
        "Checks": "; ".join(proof.checks),
        "Checks that wait for `verify --accept`": "; ".join(proof.unaccepted),
        "Commits": " ".join(commit[:10] for commit in proof.commits),
        "Commits that may be its, or other work's": " ".join(commit[:10] for commit in proof.unsure_commits),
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
    yield from and_more(len(result.changed), 40)
    if result.on_hold:
        yield fitted("On hold: ", ", ".join(result.on_hold))
    if result.freed:
        yield fitted("No longer on hold: ", ", ".join(result.freed))
    if not any((result.changed, result.on_hold, result.freed)):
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
    elif result.item.type == "Subtask":
        yield then(f"planner show {result.item.id}")
    else:
        yield then(f'planner add "TITLE" --to {result.item.id}')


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
    who = f" --as {quote(result.agent)}" if result.agent else ""
    if result.unaccepted:
        yield then(f"planner verify --accept {result.item}")
    elif not result.ok:
        yield then(f"planner verify {result.item or ''}".rstrip() + who)
    elif result.item and not result.is_done:
        yield then(f"planner mark {result.item} done{who}")
    else:
        yield then("planner next")

"""Views of sessions and deltas."""

import json
import posixpath
from typing import TYPE_CHECKING

from planner.cli.hints import point_hints_at, pointed
from planner.cli.screen import (
    Hint,
    Lines,
    and_more,
    block,
    count,
    diff_block,
    fitted,
    line,
    other_way,
    then,
    then_repeat,
    warnings,
    wrapped,
)
from planner.cli.views import work
from planner.cli.views.lineage_graph import lanes
from planner.cli.views.tree import progress_line
from planner.core.first_few import listing

if TYPE_CHECKING:
    from planner.core.backlog.progress import Progress
    from planner.ops.sessions.audit import Audit
    from planner.ops.sessions.bugfix import Bugfix
    from planner.ops.sessions.demo import Demo
    from planner.ops.sessions.init import Initialised
    from planner.ops.sessions.lineage import Sessions
    from planner.ops.sessions.start import Started
    from planner.services.results.deltas import ChangeView
    from planner.services.results.draft_summary import DraftSummary, Reread
    from planner.services.results.lineage import SessionView
    from planner.services.sessions.preview import Diff

_KIND_STYLES = {"added": "green", "modified": "yellow", "removed": "red", "renamed": "blue", "moved": "blue"}
_START_VERBS = {"created": "Created", "resumed": "Resumed", "delta": "Made the delta"}
_DRY_RUN_VERBS = {"created": "Would create", "resumed": "Would resume", "delta": "Would make the delta"}
_FATE_WORDS = {
    "subtask": "in subtasks",
    "brief": "in briefs",
    "context": "context",
    "deferred": "deferred",
    "done": "done",
    "uncovered": "without work",
}
_LISTED = 8


def view_init(result: "Initialised") -> Lines:
    if result.prd_kept:
        yield line("Kept ", (result.prd, "bold"), ".")
    else:
        yield line("Wrote ", (result.prd, "bold"), ". Say in it what is to be built.")
    if result.next:
        yield from _set_up(result)
        yield then(result.next)
    elif result.prd == "PRD.md":
        yield then("planner start")
    else:
        yield then(f"planner start --prd {result.prd}")


def _set_up(result: "Initialised") -> Lines:
    if result.settings:
        yield f"Added to {result.settings_file}:"
    for name, value in result.settings.items():
        yield line("  ", (name, "cyan"), f" = {json.dumps(value, ensure_ascii=False)}")
    if result.kept:
        yield from wrapped(f"Kept your settings: {', '.join(result.kept)}.")
    if result.changed:
        yield from wrapped(f"Changed: {', '.join(result.changed)}")
    else:
        yield "No file needed a change."
    yield from warnings(result.warnings)


def view_start(result: "Started") -> Lines:
    verbs = _DRY_RUN_VERBS if result.dry_run else _START_VERBS
    folder = result.project or "."
    path, prd = (posixpath.normpath(posixpath.join(folder, name)) for name in (result.path, result.prd))
    yield line(verbs[result.action], " ", (path, "bold"), f" from {prd}")
    if result.project and not result.dry_run:
        point_hints_at(result.project)
    if result.includes:
        yield from wrapped("Included: ", ", ".join(result.includes))
    if result.action == "delta":
        yield from _delta(result)
    if result.reread:
        yield from _changed_settings(result.reread, sets_project_up=bool(result.first_subtask))
    if result.draft:
        yield from _draft(result.draft)
    if any(result.blocks.values()):
        yield from _blocks(result.blocks)
    if result.draft or result.blocks.get("uncovered"):
        yield line((pointed("`planner trace --sections` says what became of each block, and why."), "dim"))
    if result.first_subtask:
        yield from wrapped(
            f"There is no code yet, so {result.first_subtask} sets the project up. All else waits for it."
        )
    yield progress_line(result.progress)
    yield from warnings(result.warnings)
    if result.dry_run:
        yield then_repeat("the same `planner start` without --dry-run")
        return
    yield from map(other_way, result.hints)
    yield then(result.next)


def _changed_settings(reread: "Reread", *, sets_project_up: bool) -> Lines:
    if reread.is_redrafted:
        yield "The settings have changed. Nobody had touched the backlog, so it is drafted again."
        return
    has_changed_work = reread.added or reread.dropped
    if has_changed_work or not sets_project_up:
        added = count(len(reread.added), "subtask")
        yield f"The [sections] setting has changed: {added} added, {len(reread.dropped):,} made Obsolete."


def _draft(draft: "DraftSummary") -> Lines:
    made = [f"Drafted {count(draft.subtasks, 'subtask')}"]
    if draft.done:
        made.append(f"{draft.done:,} marked as done in the PRD")
    if draft.with_dependencies:
        made.append(f"{draft.with_dependencies:,} with dependencies")
    yield f"{', '.join(made)}."
    readings = {
        "Rules for all the work": draft.rules,
        "Context": draft.context,
        "Left out": draft.excluded,
        "Unsure of": draft.unsure,
    }
    yield from (fitted((f"{name}: ", "dim"), ", ".join(titles)) for name, titles in readings.items() if titles)


def _blocks(counts: dict[str, int]) -> Lines:
    said = [f"{number:,} {_FATE_WORDS[fate]}" for fate, number in counts.items() if number or fate != "uncovered"]
    yield from wrapped(f"{count(sum(counts.values()), 'block')}: {', '.join(said)}.")


def _delta(result: "Started") -> Lines:
    affected = count(len(result.affected), "subtask")
    yield from wrapped(f"{summary(result.summary)}. {affected} affected, {len(result.new_work)} new.")
    if result.unknown and result.summary:
        yield from warnings([f"{_unknown_effect(len(result.unknown))}. `planner trace` guesses links."])
    if not result.dry_run:
        yield line("Details: ", f"{result.path}/delta_prd.md")


def _unknown_effect(subtasks: int) -> str:
    return f"For {count(subtasks, 'subtask')} with no link to the PRD, the effect is unknown"


def summary(kinds: dict[str, int]) -> str:
    return ", ".join(f"{number} {kind}" for kind, number in kinds.items()) or "No word changed, only layout"


def view_diff(result: "Diff") -> Lines:
    if result.identical:
        yield line(f"No change between {result.old} and {result.new}.")
        return
    yield line((f"{result.old} → {result.new}: ", "bold"), summary(result.summary))
    for change in result.changes:
        yield ""
        yield from _change(change)
    if result.unknown and result.changes:
        yield ""
        named = [entry.id for entry in result.unknown[:_LISTED]]
        if len(result.unknown) > _LISTED:
            named.append("…")
        yield from warnings([f"{_unknown_effect(len(result.unknown))}: {', '.join(named)}"])
    yield from warnings(result.warnings)
    if result.is_preview:
        yield then("planner start")


def _change(change: "ChangeView") -> Lines:
    title = line(f"{change.number}. ", (change.kind, f"bold {_KIND_STYLES[change.kind]}"), " ", (change.title, "bold"))
    notes = [change.requirement_id, change.selector or change.old_selector, *change.details]
    if said := "; ".join(note for note in notes if note):
        title += line((f"  ({said})", "dim"))
    yield title
    if change.segments:
        yield from diff_block(change.segments)
    elif change.kind in ("added", "removed"):
        if change.new_text:
            yield from block(change.new_text, "  + ")
        else:
            yield from block(change.old_text, "  - ")
    elif change.requirement:
        yield fitted("  ", change.requirement)
    for entries in (change.work, change.new_work):
        for entry in entries[:_LISTED]:
            yield fitted("  → ", (entry.id, "cyan"), f" {entry.outcome}: ", entry.title)
        yield from and_more(len(entries), _LISTED, "  → ")
    if change.files:
        yield from wrapped("  Files: ", listing(change.files, _LISTED), indent=4)
    if change.tests:
        yield from wrapped("  Tests: ", listing(change.tests, _LISTED), indent=4)
    if not change.makes_work:
        yield line((f"  → No work. {change.reason}", "dim"))
    elif not change.work and not change.new_work:
        yield line(f"  → Makes work. {change.reason}")


def view_lineage(result: "Sessions") -> Lines:
    if not result.sessions:
        yield "There are no sessions yet."
        yield then("planner start")
    sessions = {session.id: session for session in result.sessions}
    for drawing, name, beneath in lanes({session.id: session.parents for session in result.sessions}):
        if name:
            yield from _session(sessions[name], drawing, beneath)
        else:
            yield drawing
    if len(result.heads) > 1:
        yield from warnings(["The plan has forked."])
        yield then("planner reconcile")


def _session(session: "SessionView", drawing: str, beneath: str) -> Lines:
    tail = ("  current" if session.current else "", "green")
    done = _done(session.progress)
    yield fitted(drawing, " ", (session.id, "bold cyan"), f"  {done}  ", (_size(session), "dim"), tail=tail)
    if session.problem:
        yield line(beneath, "   ", (session.problem, "red"))
    for bugfix in session.bugfixes:
        state = (bugfix.problem, "red") if bugfix.problem else _done(bugfix.progress)
        yield line(beneath, "   ", (bugfix.label, "cyan"), "  ", state)


def _done(progress: "Progress | None") -> str:
    return f"{progress.complete}/{progress.total} done" if progress else "no backlog"


def _size(session: "SessionView") -> str:
    if session.changes:
        return summary(session.changes)
    if session.parents:
        return f"+{session.lines_added} -{session.lines_removed} lines"
    return count(session.lines_added, "line")


def view_audit(result: "Audit") -> Lines:
    for finding in sorted(result.findings, key=lambda finding: finding.severity):
        style = "bold red" if finding.severity == "error" else "yellow"
        yield line((finding.severity, style), f" {finding.code}", (f"  {finding.session or ''}", "dim"))
        yield line("  ", finding.message)
        yield line("  ", (pointed(finding.hint), "dim"))
    verdict = "No faults"
    if result.findings:
        verdict = f"{count(result.errors, 'error')} and {count(result.warnings, 'warning')}"
    yield line((verdict, "green" if result.ok else "red"), f" in {count(result.sessions, 'session')}.")


def view_bugfix(result: "Bugfix") -> Lines:
    yield line(f"{result.action.capitalize()} ", (result.path, "bold"), f", with {count(len(result.bugs), 'bug')}.")
    yield from (fitted("  ", (bug.id, "cyan"), " ", bug.title) for bug in result.bugs)
    yield then("planner next")


def view_demo(result: "Demo") -> Lines:
    views = vars(work) | globals()
    for step in result.steps:
        yield line((f"# {step.story}", "italic"))
        yield line((f"$ planner {step.command}", "bold"))
        view = views[f"view_{step.command.split()[0]}"]
        yield from (entry for entry in view(step.result) if not isinstance(entry, Hint))
        yield ""
    yield line("The demo's project is in ", (result.folder, "bold"), ". Delete it when you like.")
    yield then(f"planner -C {result.folder} next")

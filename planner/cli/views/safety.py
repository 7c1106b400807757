"""Views of the guard, the history and repairs."""

import sys
from typing import TYPE_CHECKING

from planner.cli.screen import Lines, and_more, block, count, fitted, heading, line, then, warnings, wrapped
from planner.cli.views.digest import Markdown, Terminal, view_digest
from planner.cli.views.exchange import change_lines
from planner.cli.views.tree import progress_line
from planner.cli.views.work import short_time
from planner.core.backlog.ids import ItemRef

if TYPE_CHECKING:
    from planner.ops.safety.checkpoint import Checkpoints
    from planner.ops.safety.gc import Pruned
    from planner.ops.safety.guard import Guarded
    from planner.ops.safety.log import Log
    from planner.ops.safety.migrate import Migrated
    from planner.ops.safety.restore import Restored
    from planner.ops.safety.undo import Undone
    from planner.services.results.changes import ItemChange
    from planner.services.results.history import Entry

_LISTED = 8
_STATE_STYLES = {"valid": "green", "stale": "yellow", "corrupted": "red"}


def view_guard(result: "Guarded") -> Lines:
    if not result.judged:
        for rule, names in result.rules.items():
            yield from wrapped((f"{rule}: ", "bold"), ", ".join(names))
    elif result.ok:
        yield line(("Allowed: ", "green"), "nothing protected is harmed.")
    for violation in result.violations:
        yield line(("refused: ", "red"), violation.message)
        yield line("  ", (violation.hint, "dim"))


def view_log(result: "Log") -> Lines:
    if result.run:
        yield from view_digest(result.run, Terminal() if sys.stdout.isatty() else Markdown())
        return
    yield from warnings(result.warnings)
    for entry in result.entries:
        yield from _entry(entry)
    if len(result.entries) < result.total:
        yield then(f"planner log --limit {result.total}")
    elif not result.entries:
        yield "Nothing is on record for that."


def _entry(entry: "Entry") -> Lines:
    what = " ".join(entry.items[:3])
    if entry.op in ("start", "migrate", "adopt"):
        what = entry.session
    summary = f" by {entry.actor}"
    if entry.step:
        summary += f", step {entry.step}"
    if entry.tokens:
        summary += f", {count(entry.tokens, 'token')}"
    if entry.undone:
        summary += ", undone"
    yield fitted((short_time(entry.time), "dim"), " ", (entry.op, "bold"), f" {what}".rstrip(), summary)
    own = [change for change in entry.changes if not _is_roll_up(change)] or entry.changes
    yield from change_lines(own[:_LISTED])
    yield from and_more(len(own), _LISTED, "  ")
    if entry.error:
        yield from block(entry.error, "    ")
    if entry.note:
        yield from block(entry.note, "    ")


def _is_roll_up(change: "ItemChange") -> bool:
    """Whether it changes a parent's status, which only follows from its subtasks'."""
    return change.field == "status" and not ItemRef.parse(change.id).is_subtask


def view_undo(result: "Undone") -> Lines:
    if result.op == "start":
        what = f"the session {result.session}"
    else:
        what = f"the {result.op} by {result.actor} at {short_time(result.time)}"
    yield line("Would take back " if result.dry_run else "Took back ", what, ".")
    yield from change_lines(result.changes[:40])
    if result.kept_in:
        yield line("Its files are in ", result.kept_in)
    if result.dry_run:
        yield then("planner undo")
    elif result.op == "start":
        yield then("planner start")
    else:
        yield then("planner status")


def view_checkpoint(result: "Checkpoints") -> Lines:
    verb = {
        "create": "Created ",
        "delete": "Deleted ",
        "restore": "Would restore " if result.dry_run else "Restored ",
    }.get(result.action, "")
    for saved in result.checkpoints:
        facts = []
        if saved.created:
            facts.append(short_time(saved.created))
        if saved.session:
            facts.append(saved.session[:3])
        if saved.commit:
            facts.append(saved.commit[:8])
        place = " ".join(facts)
        yield line(verb, (saved.name, "bold"), "  ", (saved.state, _STATE_STYLES[saved.state]), (f"  {place}", "dim"))
    if not result.checkpoints:
        yield "There are no checkpoints."
        yield then("planner checkpoint create NAME")
    if result.action == "show":
        if result.progress:
            yield progress_line(result.progress)
        yield from heading("Files changed since the checkpoint before")
        yield from (line("  ", name) for name in result.checkpoints[0].changed_files or ["none"])
        yield from heading("Restoring it would change" if result.changes else "Restoring it would change nothing")
    yield from change_lines(result.changes)


def view_restore(result: "Restored") -> Lines:
    verb = "Would restore " if result.dry_run else "Restored "
    for repair in result.restored:
        yield line(
            (verb, "green"),
            repair.path,
            (f" ({repair.problem}), from {repair.source}", "dim"),
        )
    yield from change_lines(result.changes[:40])
    for repair in result.lost:
        yield line(
            ("No sound copy of ", "red"),
            repair.path,
            f" ({repair.problem}) is in the local log or in git. Look in another clone.",
        )
    for path in result.accepted:
        yield line("Would accept " if result.dry_run else "Accepted ", path, " as it is.")
    if result.kept_in:
        yield line("The damaged bytes are in ", result.kept_in)
    if not any((result.restored, result.lost, result.accepted)):
        yield "Nothing is damaged."
    else:
        yield then("planner restore" if result.dry_run else "planner audit")


def view_migrate(result: "Migrated") -> Lines:
    if not result.adopted:
        yield f"Every session is in planner's format {result.format} already."
        return
    verb = "Would adopt" if result.dry_run else "Adopted"
    yield f"{verb} {count(len(result.adopted), 'folder')}, rewriting nothing."
    if result.accepted:
        yield from wrapped("Snapshots accepted though they do not match their names: ", ", ".join(result.accepted))
    if result.backup:
        yield line("The backup is in ", result.backup)
    yield then("planner migrate" if result.dry_run else "planner audit")


def view_gc(result: "Pruned") -> Lines:
    yield from (line("  ", path) for path in result.removed[:40])
    verb = "Would free" if result.dry_run else "Freed"
    yield f"{verb} {result.bytes / 1000:,.0f} KB in {count(len(result.removed), 'item')}."

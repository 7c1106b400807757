"""Views for agents and teams."""

from datetime import timedelta
from typing import TYPE_CHECKING

from planner.cli.screen import (
    Lines,
    and_more,
    block,
    fitted,
    heading,
    line,
    status_mark,
    then,
    then_repeat,
    warnings,
    wrapped,
    written_or_printed,
)
from planner.cli.views.digest import Terminal, need_lines, spent_in_words
from planner.cli.views.exchange import change_lines
from planner.cli.views.work import note_lines, short_time
from planner.core.backlog.status import COMPLETE, FAILED
from planner.services.digest.in_words import RUN_AGAIN

if TYPE_CHECKING:
    from planner.ops.agents.claims import Claims
    from planner.ops.agents.note import Notes
    from planner.ops.agents.reconcile import Reconciled
    from planner.runner.results import Ran
    from planner.services.brief.brief import Brief
    from planner.services.install.apply import Installed


def view_install(result: "Installed") -> Lines:
    if result.checks:
        yield from _setup_checks(result)
        return
    yield from (line("Wrote ", path) for path in result.changed)
    already = "" if result.changed else " already"
    yield f"planner is set up for {result.target}{already}."
    yield from warnings(result.warnings)
    if result.target != "git":
        yield then(f"planner install {result.target} --check")
    elif any(path.endswith(".gitattributes") for path in result.changed):
        yield then("git add :/.gitattributes")


def _setup_checks(result: "Installed") -> Lines:
    for check in result.checks:
        if check.ok:
            yield line(status_mark(COMPLETE), f" {check.name}: works")
        else:
            yield line(status_mark(FAILED), f" {check.name}: off")
        for missing in check.missing:
            yield from block(missing)
    yield from warnings(result.warnings)


def view_uninstall(result: "Installed") -> Lines:
    yield from (line("Took planner out of ", path) for path in result.changed)
    if not result.changed:
        yield f"planner was not set up for {result.target}."
    yield from warnings(result.warnings)


def view_brief(result: "Brief") -> Lines:
    yield written_or_printed(result.path, result.text)


def view_note(result: "Notes") -> Lines:
    yield from warnings(result.warnings)
    if not result.notes:
        yield "There are no notes."
        return
    yield f"{result.action.capitalize()}:"
    for note in result.notes:
        yield from note_lines(note)


def view_claims(result: "Claims") -> Lines:
    yield from (line("Released ", (name, "cyan")) for name in result.released)
    for claim in result.claims:
        yield fitted(
            (claim.id, "cyan"),
            f" {claim.agent}, {claim.state}",
            (f", active {short_time(claim.last_active)}  ", "dim"),
            claim.title,
        )
    if not result.claims:
        yield "Nothing is claimed."
    for agent in result.agents:
        yield line(
            (agent.name, "bold"),
            f" ({agent.role or 'no role'}): active {short_time(agent.last_active)}, refusals: {agent.refusals}",
        )


def view_reconcile(result: "Reconciled") -> Lines:
    def did(verb: str, past: str) -> str:
        return f"Would {verb} " if result.dry_run else f"{past} "

    yield from (line(did("merge", "Merged and staged"), path) for path in result.mended)
    if result.session:
        yield from wrapped(did("join", "Joined"), " and ".join(result.parents), " in ", (result.session, "bold"), ".")
    yield from (line("  ", old, " is now ", (new, "cyan")) for old, new in result.renumbered.items())
    if result.carried_from:
        yield from wrapped(did("carry", "Carried"), "forward what changed in ", ", ".join(result.carried_from), ".")
    yield from change_lines(result.changes[:40])
    yield from warnings(result.warnings)
    if any((result.mended, result.session, result.carried_from, result.changes)):
        yield then("planner reconcile" if result.dry_run else "planner audit")
    else:
        yield "There is nothing to reconcile."


_NEEDS_LISTED = 20
_AFTER_A_RUN = {
    "done": "planner log --run",
    "blocked": "planner log --run",
    "failures": "planner log --run",
    "damaged": "planner audit",
    "prd-changed": "planner diff",
}


def view_run(result: "Ran") -> Lines:
    if result.dry_run:
        yield from _run_preview(result)
        return
    if result.is_stopping:
        yield result.reason
        yield then("planner log --run")
        return
    yield ""
    reason, _, details = result.reason.partition("\n")
    yield from wrapped((f"Stopped ({result.stopped}): ", "bold green" if result.ok else "bold red"), reason)
    if details:
        yield from block(details)
    unchecked = f" ({len(result.unchecked):,} unchecked)" if result.unchecked else ""
    facts = [
        f"{len(result.completed):,} done{unchecked}",
        f"{len(result.failed):,} failed",
        f"{len(result.held):,} on hold",
    ]
    facts += spent_in_words(result.tokens, result.cost)
    yield f"{', '.join(facts)}, in {timedelta(seconds=round(result.seconds))}."
    yield from (line("Kept: ", ref) for ref in result.kept)
    if result.needs:
        yield from heading("What needs a person")
        yield from need_lines(result.needs[:_NEEDS_LISTED], Terminal())
        yield from and_more(len(result.needs), _NEEDS_LISTED)
        yield ""
    if command := _AFTER_A_RUN.get(str(result.stopped)):
        yield then(command)
    else:
        yield then_repeat(RUN_AGAIN)


def _run_preview(result: "Ran") -> Lines:
    yield from warnings(result.warnings)
    if not result.order:
        yield "Nothing can start. The command would be:"
        yield line("  ", result.command)
        yield then("planner status")
        return
    for number, item in enumerate(result.order, 1):
        yield fitted(f"{number:>3}. ", (item.id, "cyan"), " ", item.title)
    yield "Each is given to this command, with its brief on stdin:"
    yield line("  ", result.command)
    yield then_repeat("the same `planner run` without --dry-run")

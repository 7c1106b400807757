"""Commands that protect a plan and bring it back."""

from typing import Any

import click

import planner
from planner.cli.output import print_warnings
from planner.cli.shared_options import Outcome, command, complete_ids, dry_run_option


@command("guard", "planner guard\nplanner guard --command 'rm -rf plan'\nplanner guard --since origin/main")
@click.argument("paths", nargs=-1, type=click.Path())
@click.option("--command", metavar="TEXT", help="Judge a shell command, without running it.")
@click.option("--staged", is_flag=True, help="Judge the git index.")
@click.option("--since", metavar="REF", help="Judge the commits since this one.")
def guard(**options: Any) -> object:
    """List the protection rules, or judge by them.

    Exits 1 if a path is protected, or if the command or the commits break a rule.
    """
    result = planner.guard(**options)
    print_warnings(result.warnings)
    return Outcome(result, int(not result.ok))


@command("log", "planner log --item P1.M2 --since 2d\nplanner log --run > night.md", reads_sessions=True)
@click.option("--item", metavar="ID", shell_complete=complete_ids, help="Only this item and those under it.")
@click.option("--actor", metavar="NAME", help="Only this person or agent.")
@click.option("--since", metavar="TIME", help="From this date, UTC time or age, such as 2h.")
@click.option("--until", metavar="TIME", help="Up to this one.")
@click.option(
    "--limit", "-n", type=click.IntRange(0), help="At most this many; 0 for all. By default 30, or all with --json."
)
@click.option("--run", is_flag=True, help="Give the digest of the last run instead. Piped, it is Markdown.")
@click.pass_context
def log(context: click.Context, /, limit: int | None, **options: Any) -> object:
    """Show who changed what, newest first."""
    if limit is None:
        limit = 0 if context.meta["as_json"] else 30
    return planner.log(limit=limit, **options)


@command("undo", "planner undo --dry-run", acts=True)
@dry_run_option
def undo(**options: Any) -> object:
    """Take back the last change.

    Run it again to go further back. A new session that is untouched and uncommitted is set aside in the local state.
    """
    return planner.undo(**options)


@command(
    "checkpoint", "planner checkpoint create before-refactor\nplanner checkpoint restore before-refactor", acts=True
)
@click.argument("action", type=click.Choice(["create", "list", "show", "restore", "delete"]), default="list")
@click.argument("name", required=False)
@dry_run_option
def checkpoint(**options: Any) -> object:
    """Save a named state of the backlog, or go back to one."""
    return planner.checkpoint(**options)


@command("restore", "planner restore --dry-run", acts=True)
@click.option("--accept", is_flag=True, help="Keep what was dropped, deleted or set back, since it was meant.")
@dry_run_option
def restore(**options: Any) -> object:
    """Bring back what was lost or damaged, from the local log or git.

    The damaged bytes are kept aside. Exits 1 if something could not be brought back.
    """
    result = planner.restore(**options)
    return Outcome(result, int(bool(result.lost)))


@command("migrate", "planner migrate --dry-run", acts=True)
@dry_run_option
def migrate(**options: Any) -> object:
    """Adopt a plan folder that another tool made.

    It adds planner's own files, accepts the snapshots that no longer match their names, and rewrites nothing.
    """
    return planner.migrate(**options)


@command("gc", "planner gc --days 7 --dry-run", acts=True)
@click.option("--days", type=float, default=30, show_default=True, help="Keep whatever is younger.")
@dry_run_option
def gc(**options: Any) -> object:
    """Prune old checkpoints, and log entries that git holds."""
    return planner.gc(**options)

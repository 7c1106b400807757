"""Commands for agents and teams."""

from typing import Any

import click

import planner
from planner.cli.shared_options import Outcome, agent_options, command, complete_ids, dry_run_option, remote_option
from planner.errors import PlannerError, UsageError
from planner.hosts import HOSTS

_target = click.argument("target", type=click.Choice(["git", *HOSTS], case_sensitive=False))


@command(
    "run",
    "planner run --wait 8h\nplanner run --with claude --max-cost 20\nplanner run --with codex --jobs 3 -- --model NAME",
    lasting=True,
)
@agent_options
@click.option("--scope", metavar="ID", shell_complete=complete_ids, help="Take only the work under this item.")
@click.option("--jobs", "-j", metavar="N", default=1, help="Run this many agents, each in a worktree.")
@click.option("--attempts", metavar="N", default=3, show_default=True, help="For each subtask, before it is Failed.")
@click.option("--max", metavar="N", type=int, help="Stop after this many subtasks.")
@click.option("--max-tokens", metavar="N", type=int, help="Stop once this many are used.")
@click.option("--max-cost", metavar="USD", type=float, help="Stop once this much is spent.")
@click.option(
    "--review/--no-review",
    default=None,
    help="Have a fresh agent judge each subtask, and then the product. On if the settings name a reviewer.",
)
@click.option("--wait", metavar="TIME", help="Wait out usage limits and outages, for this long in all, such as 8h.")
@click.option("--verbose", "-v", is_flag=True, help="Print all that each agent does.")
@click.option("--stop", is_flag=True, help="Ask the run that is at work here to land what it has begun, and end.")
@dry_run_option
def run(verbose: bool, **options: Any) -> object:
    """Drive an agent through the plan, to checked commits.

    Each subtask gets a fresh agent, and is done only if its turn ends well, the code changed and the checks pass. Exits
    0 only if the run stopped at done or at a limit, with nothing failed. With no --with or --command, the agent is
    [agents.builder] of the settings.
    """
    from planner.cli.live import watching

    with watching(as_json=click.get_current_context().meta["as_json"], verbose=verbose) as watch:
        result = planner.run(watch=watch, verbose=True, **options)  # the live view shows the latest of it
    return Outcome(result, int(not result.ok))


@command(
    "brief",
    "planner brief --as builder-1\nplanner brief P1.M2.T1.S1 --budget 4000 --save",
    reads_sessions=True,
    acts=True,
)
@click.argument("id", required=False, shell_complete=complete_ids)
@click.option("--budget", metavar="N", type=int, default=8000, show_default=True, help="At most this many characters.")
@click.option("--save", is_flag=True, help="Also write it to the session's prps/.")
def brief(**options: Any) -> object:
    """Give an agent with no memory all that it needs."""
    return planner.brief(**options)


@command(
    "note",
    'planner note "Times are UTC" --kind decision --priority high\nplanner note --list',
    reads_sessions=True,
    acts=True,
)
@click.argument("text", required=False)
@click.option(
    "--kind",
    type=click.Choice(["decision", "context", "checkpoint"], case_sensitive=False),
    default="context",
    show_default=True,
)
@click.option(
    "--priority",
    type=click.Choice(["critical", "high", "normal"], case_sensitive=False),
    default="normal",
    show_default=True,
)
@click.option("--item", metavar="ID", shell_complete=complete_ids, help="The item that it is about.")
@click.option("--list", "listing", is_flag=True, help="List the notes, as with no TEXT.")
@click.option("--all", is_flag=True, help="List retired ones too.")
@click.option("--retire", metavar="NOTE", multiple=True, help="Retire the note with this id. Repeatable.")
def note(listing: bool, **options: Any) -> object:
    """Keep, list or retire notes that outlive every delta."""
    writes = options["text"] or options["retire"]
    if listing and writes:
        raise UsageError("--list goes with no TEXT and no --retire.", "Run them one after the other.")
    return planner.note(**options)


@command("claims", "planner claims\nplanner claims --release P1.M1.T1.S1", acts=True)
@click.option(
    "--release",
    metavar="ID|NAME",
    multiple=True,
    shell_complete=complete_ids,
    help="Release an item, or all of an agent's. Repeatable.",
)
@click.option("--assign", metavar="ID", shell_complete=complete_ids, help="Give this subtask to an agent.")
@click.option("--to", metavar="NAME", help="The agent who gets it.")
@remote_option
def claims(**options: Any) -> object:
    """List who holds what, release, or assign."""
    return planner.claims(**options)


@command("install", "planner install git\nplanner install claude\nplanner install claude --check")
@_target
@click.option(
    "--check", is_flag=True, help="Write nothing. Say what would work here, and exit 1 if something is missing."
)
def install(**options: Any) -> object:
    """Set up git or an agent host, for every plan here.

    For git: the commit guard and the merge driver. For a host: the guard hook, the start hook, the MCP server, a few
    lines of instructions, and a skill for working through the plan in a chat. Your own hooks and settings stay.
    """
    result = planner.install(**options)
    return Outcome(result, int(not result.ok))


@command("uninstall", "planner uninstall claude")
@_target
def uninstall(**options: Any) -> object:
    """Take out what `install` added."""
    return planner.uninstall(**options)


@command("hook", "planner hook claude < payload.json", lasting=True)
@click.argument("host", type=click.Choice(HOSTS))
@click.option("--deny-json", is_flag=True, help="Refuse in the host's JSON, and exit 0.")
def hook(host: str, deny_json: bool, project: str | None) -> object:
    """Judge a host's tool call. Hosts run this, not you.

    It reads the call on stdin. A refusal exits 2 with the reason on stderr; anything else exits 0.
    """
    from planner.agents.hook import DENY_FLAG, run

    raise click.exceptions.Exit(run([host, DENY_FLAG] if deny_json else [host]))


@command("mcp", "planner mcp --as builder-1 --role builder", acts=True, lasting=True)
def mcp(project: str | None, agent: str | None, role: str | None) -> object:
    """Serve planner's tools over MCP, on stdio."""
    from importlib.util import find_spec

    if not find_spec("mcp"):
        hint = 'Install planner with that extra, from its checkout or git URL: pip install ".[mcp]"'
        raise PlannerError("missing-extra", "The MCP server needs the extra `mcp`.", hint)
    from planner.agents.mcp import build_server

    build_server(project, agent, role).run()
    raise click.exceptions.Exit(0)


@command("reconcile", "planner reconcile --dry-run", acts=True)
@click.option(
    "--prefer", type=click.Choice(["ours", "theirs"]), help="Whose edit stands where both sides changed one field."
)
@dry_run_option
def reconcile(**options: Any) -> object:
    """Make the plan whole after a merge.

    It mends conflicted files, joins a fork in one new session, and carries forward work that another branch did in an
    earlier session.
    """
    return planner.reconcile(**options)


@command("merge-driver", "planner merge-driver %O %A %B %P", hidden=True, lasting=True)
@click.argument("files", nargs=4, type=click.Path())
def merge_driver(files: tuple[str, str, str, str], project: str | None) -> object:
    """Merge one file for git. Exits 3 on a conflict."""
    from planner.cli.output import harmless, print_warnings
    from planner.ops.agents.merge_driver import merge_driver

    conflicts, warnings = merge_driver(*files)
    print_warnings(warnings)
    for conflict in conflicts:
        click.echo(
            harmless(f"planner: {files[3]}: {conflict}. Keep one, or run `planner reconcile --prefer SIDE`."), err=True
        )
    raise click.exceptions.Exit(3 if conflicts else 0)

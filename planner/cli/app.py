"""The command group, and the one place where a failure becomes a message."""

import os
import sys
from importlib import import_module
from itertools import takewhile

import click

from planner import __version__
from planner.cli.hints import point_hints_at
from planner.cli.output import prepare_streams, print_error
from planner.errors import PlannerError, UsageError

# The modules of commands/ that declare them.
GROUPS = {
    "sessions": ("init", "start", "diff", "lineage", "audit", "bugfix", "demo"),
    "work": ("status", "next", "show", "mark", "verify", "review", "add", "edit", "reset", "trace"),
    "exchange": ("breakdown", "import", "export", "report", "board"),
    "safety": ("guard", "log", "undo", "checkpoint", "restore", "migrate", "gc"),
    "agents": ("run", "brief", "note", "claims", "install", "uninstall", "hook", "mcp", "reconcile", "merge-driver"),
}
# As --help and the reference list them.
SECTIONS = {
    "Every day": ("start", "run", "status", "diff", "next", "mark", "board"),
    "Getting started": ("demo", "init", "install", "uninstall"),
    "Looking closer": ("show", "trace", "verify", "review", "report", "log", "lineage"),
    "Shaping the plan": ("add", "edit", "breakdown", "import", "export", "bugfix", "note"),
    "Putting things right": ("undo", "audit", "restore", "reconcile", "checkpoint", "reset"),
    "Plumbing": ("brief", "claims", "guard", "migrate", "gc", "mcp", "hook"),
}
_GROUP_OF = {name: group for group, names in GROUPS.items() for name in names}


class Commands(click.Group):
    """Loads only the group that holds the command which is run."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_GROUP_OF)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _GROUP_OF:
            return None
        module = import_module(f"planner.cli.commands.{_GROUP_OF[cmd_name]}")
        return next(
            value for value in vars(module).values() if isinstance(value, click.Command) and value.name == cmd_name
        )

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in _GROUP_OF and not ctx.resilient_parsing:
            from difflib import get_close_matches

            guess = "".join(f"Did you mean `planner {name}`? " for name in get_close_matches(args[0], _GROUP_OF, 1))
            raise UsageError(f"There is no command '{args[0]}'.", f"{guess}`planner --help` lists them.")
        return super().resolve_command(ctx, args)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """List the commands before the options, as they are what a newcomer looks for."""
        for title, names in SECTIONS.items():
            commands = {name: command for name in names if (command := self.get_command(ctx, name))}
            with formatter.section(title):
                formatter.write_dl([(name.ljust(10), own.get_short_help_str(64)) for name, own in commands.items()])
        click.Command.format_options(self, ctx, formatter)


@click.group(
    cls=Commands,
    name="planner",
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog='For completion, put this in ~/.bashrc: eval "$(_PLANNER_COMPLETE=bash_source planner)". '
    "For zsh or fish, use zsh_source or fish_source.",
)
@click.option("-C", "project", metavar="DIR", type=click.Path(), help="Work in this project.")
@click.option("--session", metavar="N", help="Read an earlier session.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@click.option("--as", "agent", metavar="NAME", help="Act as this agent.")
@click.option("--role", metavar="ROLE", help="Act in this role.")
@click.version_option(__version__, message="planner %(version)s")
@click.pass_context
def app(context: click.Context, /, **shared: object) -> None:
    """Keep a plan in step with a PRD that keeps changing.

    Begin with `planner start`, or see the whole story with `planner demo`.
    """
    if not context.invoked_subcommand:
        if shared["as_json"]:
            raise UsageError("No command was given.", "`planner --help` lists them.")
        click.echo(context.get_help())


def run(arguments: list[str]) -> int:
    prepare_streams()
    point_hints_at(None)
    try:
        code = app.main(arguments, prog_name="planner", standalone_mode=False, windows_expand_args=False)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (Exception, KeyboardInterrupt) as raised:
        if os.environ.get("PLANNER_DEBUG") and not isinstance(raised, (PlannerError, click.ClickException)):
            raise
        error = _as_planner_error(raised)
        own_arguments = takewhile(lambda word: word != "--", arguments)  # the rest are an agent's
        print_error(error, as_json="--json" in own_arguments)
        return error.exit_code
    return code if isinstance(code, int) else 0


def _as_planner_error(raised: BaseException) -> PlannerError:
    if isinstance(raised, PlannerError):
        return raised
    if isinstance(raised, click.UsageError):
        command = raised.ctx.command_path if raised.ctx else "planner"
        return UsageError(raised.format_message(), f"See `{command} --help`.")
    if isinstance(raised, (click.Abort, KeyboardInterrupt)):
        return PlannerError(
            "interrupted", "Interrupted.", "Each change is made whole or not at all; `planner status` shows which."
        )
    if isinstance(raised, OSError):
        from planner.store.disk import file_error

        return file_error(raised, str(raised.filename or "a file"), "use")
    message = f"planner has a bug: {type(raised).__name__}: {raised}"
    return PlannerError(
        "internal", message, "`planner audit` checks the plan. PLANNER_DEBUG=1 gives a traceback to report."
    )

"""What every command shares: `-C`, `--json`, an example, and printing its result."""

import gc
import os
import sys
from collections.abc import Callable
from contextlib import nullcontext, suppress
from importlib import import_module
from typing import Any, NamedTuple, cast

import click

from planner.cli.hints import point_hints_at
from planner.cli.output import harmless
from planner.cli.progress import showing_progress
from planner.errors import PlannerError, UsageError
from planner.hosts import HOSTS

Callback = Callable[..., Any]


class Outcome(NamedTuple):
    """A result, for a command that may exit with another code than 0 or that has options for its view."""

    result: Any
    exit_code: int = 0
    view_options: dict[str, Any] = {}  # noqa: RUF012
    view_module: str | None = None  # if it is not that of the command's group


class Command(click.Command):
    """A command that takes the shared options, and prints its result through the view of its name."""

    def __init__(
        self,
        *args: Any,
        example: str,
        reads_sessions: bool = False,
        acts: bool = False,
        names_agent: bool = False,
        quick: bool = False,
        lasting: bool = False,
        **kwargs: Any,
    ) -> None:
        """A command that `acts` takes --as and --role; one that only `names_agent` takes --as.

        One that is `lasting` writes to the terminal as it goes, and so gets no progress line.
        """
        super().__init__(*args, **kwargs)
        self.context_settings["help_option_names"] = ["-h", "--help"]
        self._is_quick, self._shows_progress = quick, not lasting
        self.epilog = "\b\nExample:\n" + "\n".join(f"  {line}" for line in example.split("\n"))
        if reads_sessions:
            self.params.append(
                click.Option(["--session"], metavar="N", help="Use this session.", shell_complete=complete_sessions)
            )
        self._briefs = acts and self.name not in ("brief", "mcp")
        if acts or names_agent:
            self.params.append(
                click.Option(["--as", "agent"], metavar="NAME", help="Act as this agent. By default, $PLANNER_AGENT.")
            )
        if acts:
            self.params.append(
                click.Option(["--role"], metavar="ROLE", help="Act in this role. By default, $PLANNER_ROLE.")
            )
        self.params += [
            click.Option(["-C", "project"], metavar="DIR", type=click.Path(), help="Work in this project."),
            click.Option(["--json", "as_json"], is_flag=True, help="Print one JSON object."),
        ]

    def invoke(self, ctx: click.Context) -> int:
        if not self._is_quick:
            gc.enable()
        self._take_global_options(ctx)
        as_json = ctx.meta["as_json"] = ctx.params.pop("as_json")
        if self._briefs and _writes_in_a_role(ctx.params):
            _give_owed_brief(ctx.params)
        if not as_json:
            point_hints_at(ctx.params["project"])
        progress = showing_progress(str(self.name)) if self._shows_progress else nullcontext()
        with progress:
            returned = super().invoke(ctx)
        outcome = returned if isinstance(returned, Outcome) else Outcome(returned)
        if outcome.result is not None:
            self.print_outcome(outcome, as_json=as_json)
        return outcome.exit_code

    def print_outcome(self, outcome: Outcome, *, as_json: bool) -> None:
        if as_json:
            from planner.services.results.as_json import to_json

            print(to_json(outcome.result))
        else:
            from planner.cli.screen import print_lines

            group = outcome.view_module or self.callback.__module__.rpartition(".")[2]
            view = getattr(import_module(f"planner.cli.views.{group}"), f"view_{str(self.name).replace('-', '_')}")
            print_lines(view(outcome.result, **outcome.view_options))

    def _take_global_options(self, ctx: click.Context) -> None:
        given = {key: value for key, value in ctx.find_root().params.items() if value}
        for key, value in given.items():
            if key in ctx.params:
                ctx.params[key] = ctx.params[key] or value
            elif key not in ("agent", "role"):  # a command that lacks these gives everybody the same
                raise UsageError(f"`planner {self.name}` does not take --{key}.", f"See `{ctx.command_path} --help`.")


def announce(result: object) -> None:
    """Print a result now, for a command that goes on running."""
    context = click.get_current_context()
    cast(Command, context.command).print_outcome(Outcome(result), as_json=context.meta["as_json"])
    sys.stdout.flush()


def _writes_in_a_role(options: dict[str, Any]) -> bool:
    if options.get("dry_run"):
        return False
    return bool(options.get("role") or os.environ.get("PLANNER_ROLE"))


def _give_owed_brief(options: dict[str, Any]) -> None:
    """Print an agent's first brief on stderr, so that the command's own output stays as it is."""
    from planner.services.brief.brief import owed_brief
    from planner.services.caller import Caller

    with suppress(PlannerError):
        sys.stderr.write(harmless(owed_brief(options["project"], Caller(options["agent"], options["role"]))))


def command(name: str, example: str, **settings: Any) -> Callable[[Callback], click.Command]:
    return click.command(name, cls=Command, example=example, **settings)


def _plan(context: click.Context) -> Any:
    from planner.services.load.plan import Plan

    return Plan.at(context.params.get("project") or context.find_root().params.get("project"))


def complete_ids(context: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
    with suppress(PlannerError):
        return [name for name in _plan(context).open().backlog.items if name.lower().startswith(typed.lower())]
    return []


def complete_sessions(context: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
    with suppress(PlannerError):
        return [name for name in _plan(context).names if name.startswith(typed)]
    return []


prd_option = click.option("--prd", metavar="FILE", type=click.Path(), help="The PRD, if it is not the usual one.")
everywhere_option = click.option("--everywhere", is_flag=True, help="Do it for every plan in the repository.")
dry_run_option = click.option("--dry-run", is_flag=True, help="Say what would happen, and write nothing.")
remote_option = click.option("--remote", metavar="NAME", help="Keep claims in this git remote too, for all clones.")


def in_every_plan(operation: Callback, passes: Callable[[Any], bool], project: str | None, **options: Any) -> Outcome:
    """Run an operation for `--everywhere`. It exits 0 only if each plan's result `passes`."""
    from planner.services.all_plans import ask_everywhere

    if any(options.get(name) for name in ("session", "prd", "old", "new")):
        raise UsageError("--everywhere takes no session and no file.", "Name one plan with -C instead.")
    result = ask_everywhere(project, lambda root: operation(project=root, **options), passes)
    return Outcome(result, int(not result.ok), view_module="all_plans")


def file_or_pipe(name: str) -> str | bytes:
    """Pass a file's name on, or read the pipe.

    `-` means what is piped in. One byte more than any command takes is read, so that it can refuse that.
    """
    if name != "-":
        return name
    if sys.stdin.isatty():
        raise UsageError("`-` reads a pipe, and there is none.", "Pipe the text in, or name a file.")
    from planner.core.backlog.file import MAX_TASKS_BYTES

    return sys.stdin.buffer.read(MAX_TASKS_BYTES + 1)


def option_group(*options: Callable[[Callback], Callback]) -> Callable[[Callback], Callback]:
    """Make one decorator of several, in the order in which --help lists them."""

    def decorate(callback: Callback) -> Callback:
        for option in reversed(options):
            callback = option(callback)
        return callback

    return decorate


# These are for a command that can start an agent. What follows `--` goes to that agent.
agent_options = option_group(
    click.option("--with", "host", type=click.Choice(HOSTS, case_sensitive=False), help="The agent host to start."),
    click.option("--command", metavar="CMD", help="A shell command for any other agent. The prompt is on its stdin."),
    click.option("--timeout", metavar="TIME", default="60m", show_default=True, help="For each attempt, such as 90s."),
    click.argument("host_flags", metavar="[-- FLAG...]", nargs=-1, type=click.UNPROCESSED),
)

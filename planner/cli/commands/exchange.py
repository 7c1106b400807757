"""Commands that bring a plan in, or take it out."""

from typing import Any

import click

import planner
from planner.cli.shared_options import agent_options, announce, command, dry_run_option, file_or_pipe


@command(
    "breakdown",
    "planner breakdown --with claude\nplanner breakdown --print | my-agent | planner import -",
    reads_sessions=True,
)
@click.option("--existing", is_flag=True, help="Ask the agent to look at the code, and to mark what is there already.")
@click.option("--print", is_flag=True, help="Print the prompt, even if the settings name a builder.")
@agent_options
def breakdown(**options: Any) -> object:
    """Have an agent improve on the draft.

    It asks the agent that a flag names, or else the settings' builder, imports the answer, and sends errors back up to
    three times. With no agent, it prints the prompt.
    """
    return planner.breakdown(**options)


@command(
    "import",
    "planner import specs/001-login/tasks.md --dry-run\nplanner import - < answer.json",
    reads_sessions=True,
    acts=True,
)
@click.argument("source", metavar="FILE|-", type=click.Path(allow_dash=True))
@click.option("--append", is_flag=True, help="Add to the backlog, replacing nothing.")
@click.option("--merge", is_flag=True, help="Replace the untouched draft, and keep all progress.")
@click.option("--replace", is_flag=True, help="Replace the whole backlog, progress and all.")
@click.option("--tag", help="Which tag of a Task Master file. By default, master.")
@dry_run_option
def import_(source: str, **options: Any) -> object:
    """Take in an agent's answer or another tool's plan.

    It reads planner's own JSON, and the plans of Task Master, Spec Kit, Kiro, OpenSpec and Ralph. By default it
    replaces the work that this session drafted, if nobody has touched that.
    """
    return planner.import_(file_or_pipe(source), **options)


@command("export", "planner export --format csv --output plan.csv", reads_sessions=True)
@click.option(
    "--format",
    type=click.Choice(["md", "csv", "json", "mermaid"], case_sensitive=False),
    default="md",
    show_default=True,
)
@click.option("--output", "-o", metavar="FILE", type=click.Path(), help="Write to this file.")
@click.option("--history", is_flag=True, help="Add the notes and the history, for a hand-over.")
def export(**options: Any) -> object:
    """Write the backlog as Markdown, CSV, JSON or Mermaid."""
    return planner.export(**options)


@command("report", "planner report\nplanner report --session 2 --output sprint-2.html", reads_sessions=True)
@click.option("--output", "-o", metavar="FILE", type=click.Path(), help="By default, planner-report.html.")
def report(**options: Any) -> object:
    """Write the plan and its history as one HTML file."""
    return planner.report(**options)


@command("board", "planner board\nplanner board --port 0", lasting=True)
@click.option("--port", metavar="N", type=int, help="0 picks a free one. By default, 4646 if that is free.")
def board(**options: Any) -> object:
    """Watch the plan live in a browser.

    It serves the page of `report`, read-only and to this machine alone, until Ctrl-C.
    """
    planner.board(ready=announce, **options)
    return None

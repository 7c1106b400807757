"""Commands for working through a backlog."""

from typing import Any

import click

import planner
from planner.cli.shared_options import (
    Outcome,
    agent_options,
    command,
    complete_ids,
    everywhere_option,
    file_or_pipe,
    in_every_plan,
    option_group,
    prd_option,
    remote_option,
)
from planner.core.backlog.order import USER_PRIORITIES
from planner.core.backlog.status import STATUSES, STEPS


def _complete_id_or_status(context: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
    choices = complete_ids(context, parameter, typed)
    if context.params.get("targets"):  # a status comes after an id
        choices += [status.lower() for status in STATUSES if status.lower().startswith(typed.lower())]
    return choices


@command(
    "status", "planner status\nplanner status --session 1 --all", reads_sessions=True, names_agent=True, quick=True
)
@click.option("--all", "everything", is_flag=True, help="List every item, however many.")
@everywhere_option
@prd_option
def status(everything: bool, everywhere: bool, **options: Any) -> object:
    """Show progress, the tree and what is next."""
    if everywhere:
        return in_every_plan(planner.status, lambda _: True, **options)
    return Outcome(planner.status(**options), view_options={"everything": everything})


@command(
    "next",
    "planner next --json\nplanner next --claim --as builder-1 --scope P1.M2",
    reads_sessions=True,
    acts=True,
    quick=True,
)
@click.option("--claim", is_flag=True, help="Take it, so that nobody else gets it.")
@click.option("--all", is_flag=True, help="List all that can run in parallel.")
@click.option("--scope", metavar="ID", shell_complete=complete_ids, help="Look only under this item.")
@click.option("--retry", is_flag=True, help="Offer Failed work first, with its error.")
@remote_option
def next_(**options: Any) -> object:
    """Give the subtask to work on.

    Exits 3 if there is none, and says whether the plan is done, blocked or unplanned.
    """
    result = planner.next(**options)
    return Outcome(result, 0 if result.item else 3)


@command("show", "planner show P1.M2.T1.S1\nplanner show FR-2\nplanner show 001/1.2.1.1", reads_sessions=True)
@click.argument("id", shell_complete=complete_ids)
def show(**options: Any) -> object:
    """Show an item and the PRD text it answers to."""
    return planner.show(**options)


@command(
    "mark",
    'planner mark P1.M1.T1.S1 done --note "Uses SQLite"\nplanner mark 1.1.1.2 failed --error "No API key"',
    quick=True,
    reads_sessions=True,
    acts=True,
)
@click.argument("targets", metavar="ID... STATUS", nargs=-1, required=True, shell_complete=_complete_id_or_status)
@click.option("--note", metavar="TEXT", help="A note to keep with the item.")
@click.option("--error", metavar="TEXT", help="Why it Failed.")
@click.option("--step", type=click.Choice(STEPS, case_sensitive=False), help="How far the work has got.")
@click.option("--tokens", metavar="N", type=click.IntRange(0), help="Tokens spent since the last count.")
@click.option("--force", is_flag=True, help="Go ahead of a dependency, or mark another agent's item.")
@click.option(
    "--existing", metavar="PATH", multiple=True, help="With done: the code does this already, there. Repeatable."
)
@remote_option
def mark(targets: tuple[str, ...], **options: Any) -> object:
    """Set the status of items.

    STATUS is Planned, Researching, Ready, Implementing, Complete, Failed or Obsolete: in any letter case, as a unique
    prefix, or as a synonym such as done. Marking a parent marks its subtasks.

    A STATUS of blocked or deferred puts work on hold, with --note as the reason. Any other status frees it.

    With --note, --step or --tokens, STATUS may be left out.
    """
    has_status = len(targets) > 1 and not any(map(str.isdigit, targets[-1]))
    if has_status:
        return planner.mark(targets[:-1], targets[-1], **options)
    return planner.mark(targets, **options)


# `add` and `edit` both take these.
_item_options = option_group(
    click.option("--scope", metavar="TEXT", help="What is to be done. For a parent, its description."),
    click.option("--points", type=float, help="0.5 to 21, in halves."),
    click.option(
        "--depends-on",
        metavar="ID",
        multiple=True,
        shell_complete=complete_ids,
        help="Add a dependency. Repeatable.",
    ),
    click.option(
        "--link",
        metavar="SECTION",
        multiple=True,
        help="Link it to a selector, requirement id, number or heading. Repeatable.",
    ),
)


@command(
    "add", 'planner add "Rate-limit sign-in" --to P1.M2.T1 --points 2 --link FR-007', reads_sessions=True, acts=True
)
@click.argument("title")
@click.option("--to", metavar="ID", shell_complete=complete_ids, help="Its parent. Levels that lie between are made.")
@click.option(
    "--type",
    type=click.Choice(["phase", "milestone", "task", "subtask"], case_sensitive=False),
    default="subtask",
    show_default=True,
)
@_item_options
@click.option("--proposed", is_flag=True, help="Put it on hold until someone marks it Planned. A builder may do this.")
def add(**options: Any) -> object:
    """Add an item."""
    return planner.add(**options)


@command(
    "edit",
    "planner edit P1.M2.T1.S1 --points 3 --depends-on P1.M1.T1.S1\nplanner edit P1.M3 --drop",
    reads_sessions=True,
    acts=True,
)
@click.argument("id", shell_complete=complete_ids)
@click.option("--title", metavar="TEXT", help="A new title.")
@_item_options
@click.option("--not-depends-on", metavar="ID", multiple=True, help="Take a dependency away. Repeatable.")
@click.option("--unlink", metavar="SECTION", multiple=True, help="Take a link away. Repeatable.")
@click.option(
    "--priority", type=click.Choice(USER_PRIORITIES, case_sensitive=False), help="Put it before or after other work."
)
@click.option("--manual/--no-manual", default=None, help="Whether it is for a person only.")
@click.option("--check", metavar="CMD", multiple=True, help="Add a shell command that proves it. Repeatable.")
@click.option("--no-check", metavar="CMD", multiple=True, help="Take a check away. Repeatable.")
@click.option("--drop", is_flag=True, help="Make it Obsolete. Nothing is ever deleted.")
def edit(**options: Any) -> object:
    """Change an item.

    That may be its title, scope, points, dependencies, links, priority or checks.
    """
    return planner.edit(**options)


@command("verify", "planner verify\nplanner verify P1.M2.T1.S1", reads_sessions=True, acts=True)
@click.argument("id", required=False, shell_complete=complete_ids)
@click.option("--accept", is_flag=True, help="Accept the checks that an import or an agent gave it. For a person only.")
@click.option("--timeout", metavar="TIME", help="For each check, such as 90s. By default, the setting check_minutes.")
def verify(**options: Any) -> object:
    """Run the checks, and record how they went.

    It runs those of the settings and, with an ID, that item's own. Exits 1 if one fails.
    """
    result = planner.verify(**options)
    return Outcome(result, int(not result.ok))


@command(
    "review",
    "planner review --with claude\nplanner review P1.M2.T1.S1 --answer verdicts.json",
    acts=True,
)
@click.argument("id", required=False, shell_complete=complete_ids)
@click.option("--answer", metavar="FILE|-", type=click.Path(allow_dash=True), help="Take a reviewer's answer.")
@click.option("--print", is_flag=True, help="Print the prompt, even if the settings name a reviewer.")
@agent_options
def review(id: str | None, answer: str | None, host_flags: tuple[str, ...], **options: Any) -> object:
    """Judge a subtask, or the product, against the PRD.

    With no agent it prints the prompt, and --answer then takes the answer. What is unmet becomes a bug. Exits 1 if
    anything is unmet, and 3 if there is nothing to judge.
    """
    if id and id.startswith("-"):  # with no ID, click takes the first of the host's flags for one
        host_flags = (id, *host_flags)
        id = None
    given = None if answer is None else file_or_pipe(answer)
    result = planner.review(id, answer=given, host_flags=host_flags, **options)
    if not result.keys:
        return Outcome(result, 3)
    return Outcome(result, int(not result.ok))


@command("reset", "planner reset P1.M2", reads_sessions=True, acts=True)
@click.argument("id", required=False, shell_complete=complete_ids)
def reset(**options: Any) -> object:
    """Put an item, or all work, back to Planned.

    It makes a checkpoint first, and clears errors and token counts. Notes stay.
    """
    return planner.reset(**options)


@command("trace", "planner trace --check\nplanner trace FR-002\nplanner trace --sections", reads_sessions=True)
@click.argument("subject", metavar="[SECTION|ID]", required=False, shell_complete=complete_ids)
@click.option("--check", is_flag=True, help="Exit 1 if a requirement has no work.")
@click.option("--sections", is_flag=True, help="List how each section of the PRD was read, and why.")
def trace(check: bool, **options: Any) -> object:
    """Show which work answers to which requirement.

    With a section, a requirement id or an item, tell its story: when it came, each rewording, and the work done on
    each.
    """
    result = planner.trace(**options)
    return Outcome(result, int(check and bool(result.uncovered)))

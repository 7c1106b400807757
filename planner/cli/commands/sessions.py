"""Commands about sessions."""

from typing import Any

import click

import planner
from planner.cli.shared_options import (
    Outcome,
    command,
    complete_sessions,
    dry_run_option,
    everywhere_option,
    file_or_pipe,
    in_every_plan,
    prd_option,
)
from planner.hosts import HOSTS

reopen_option = click.option(
    "--reopen", is_flag=True, help="Put affected finished work back to Planned, in place of follow-ups."
)


@command("init", "planner init --name Toolshed\nplanner init --with claude")
@click.option(
    "--with", "host", type=click.Choice(HOSTS, case_sensitive=False), help="Set the project up for this agent host."
)
@click.option("--name", help="The PRD's title. By default, the folder's name.")
@prd_option
def init(**options: Any) -> object:
    """Write a starter PRD, or set the project up for a run.

    With --with, it keeps a PRD that is there, finds the project's tests, adds the checks and agents that the settings
    lack, and installs planner for git and that host. It runs none of the project's commands.
    """
    return planner.init(**options)


@command(
    "start",
    "planner start\nplanner start --skip 1,3 --work 4\nplanner start --prd specs/billing/spec.md --new",
    acts=True,
)
@prd_option
@click.option(
    "--tasks", metavar="FILE", type=click.Path(), help="Begin the first session with this tasks.json, not a draft."
)
@click.option("--skip", metavar="N,N|all", multiple=True, help="Take these changes in as editorial, with no work.")
@click.option("--work", metavar="N,N", multiple=True, help="Make work for these changes. `diff` numbers them.")
@click.option("--new", is_flag=True, help="Give the PRD in --prd a plan of its own, beside it.")
@click.option("--force", is_flag=True, help="Take the PRD in --prd as an edit, however little it has in common.")
@reopen_option
@dry_run_option
def start(**options: Any) -> object:
    """Draft a plan from the PRD, or take in an edit to it.

    The first session gets a drafted backlog. After an edit to the PRD, a delta session carries all work over and adds
    what the edit calls for.
    """
    return planner.start(**options)


@command("diff", "planner diff\nplanner diff 1 2\nplanner diff old.md new.md", reads_sessions=True)
@click.argument("old", required=False, shell_complete=complete_sessions)
@click.argument("new", required=False, shell_complete=complete_sessions)
@click.option("--check", is_flag=True, help="Exit 1 if `start` would not resume.")
@reopen_option
@everywhere_option
@prd_option
def diff(old: str | None, check: bool, everywhere: bool, session: str | None, **options: Any) -> object:
    """Show what changed in the PRD, and the work it affects.

    OLD and NEW are sessions or files. By default they are the current session and the PRD.
    """

    def passes(result: "planner.Diff") -> bool:
        return result.identical or not check

    if everywhere:
        return in_every_plan(planner.diff, passes, old=old or session, **options)
    result = planner.diff(old or session, **options)
    return Outcome(result, int(not passes(result)))


@command("lineage", "planner lineage")
def lineage(**options: Any) -> object:
    """Draw the sessions, with their progress and bugfixes."""
    return planner.lineage(**options)


@command("audit", "planner audit --strict")
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@everywhere_option
def audit(everywhere: bool, **options: Any) -> object:
    """Check every session, and say how to mend each fault."""
    if everywhere:
        return in_every_plan(planner.audit, lambda result: result.ok, **options)
    result = planner.audit(**options)
    return Outcome(result, int(not result.ok))


@command("bugfix", "planner bugfix TEST_RESULTS.md\ncat report.md | planner bugfix -", acts=True)
@click.argument("report", type=click.Path(allow_dash=True))
def bugfix(report: str, **options: Any) -> object:
    """Open a sub-session with a task for each bug in a report.

    The worst bug comes first, and `next` serves these before other work. A REPORT of - is read from a pipe.
    """
    return planner.bugfix(file_or_pipe(report), **options)


@command("demo", "planner demo")
@click.argument("folder", required=False, type=click.Path())
def demo(folder: str | None, project: str | None) -> object:
    """Tell the whole story on a sample PRD.

    It runs in a scratch folder, or in FOLDER if that is new or empty.
    """
    return planner.demo(folder)

"""Commands for agents and teams."""

from typing import Any

import click

import planner
from planner.cli.declare import command

_HOSTS = ["claude", "codex", "gemini", "cursor"]
_target = click.argument("target", type=click.Choice(["git", *_HOSTS], case_sensitive=False))


@command("install", "planner install git\nplanner install claude")
@_target
def install(**options: Any) -> object:
    """Set up git or an agent host for this project.

    For git: the commit guard and the merge driver. For a host: the guard hook, the start hook, the MCP server and a few
    lines of instructions. Your own hooks and settings stay.
    """
    return planner.install(**options)


@command("uninstall", "planner uninstall claude")
@_target
def uninstall(**options: Any) -> object:
    """Take out what `install` added."""
    return planner.uninstall(**options)


@command("hook", "planner hook claude < payload.json")
@click.argument("host", type=click.Choice(_HOSTS))
def hook(host: str, project: str | None) -> object:
    """Judge a host's tool call. Hosts run this, not you.

    It reads the call on stdin. A refusal exits 2 with the reason on stderr; anything else exits 0.
    """
    from planner.agents.hook import run

    raise click.exceptions.Exit(run([host]))

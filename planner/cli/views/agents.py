"""Views for agents and teams."""

from typing import TYPE_CHECKING

from planner.cli.screen import Lines, line, then, warnings

if TYPE_CHECKING:
    from planner.ops.setup.install import Installed


def view_install(result: "Installed") -> Lines:
    yield from (line("Wrote ", path) for path in result.changed)
    yield f"planner is set up for {result.target}{'' if result.changed else ' already'}."
    yield from warnings(result.warnings)
    if result.target == "git" and result.changed:
        yield then("git add .gitattributes")


def view_uninstall(result: "Installed") -> Lines:
    yield from (line("Took planner out of ", path) for path in result.changed)
    if not result.changed:
        yield f"planner was not set up for {result.target}."

"""Writes reference/commands.md and terminal.svg from planner itself."""

import io
import re
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import click
from rich.console import Console

import planner
from planner.cli.app import SECTIONS, app
from planner.cli.screen import line
from planner.cli.views.sessions import view_diff

ON_EVERY_COMMAND = ("project", "as_json", "help")
FEWEST_TO_SHARE = 3  # an option that this many commands have alike is described once
OPENING = """\
# Commands

<!-- Written by docs/generate.py. -->

Every command takes `-C DIR` to name the project, `--help` to show an example, and `--json` to print one JSON object. On
failure, that object is `{"error": {"code", "message", "hint"}}`. No command prompts.

The exit code is 0 for success, 1 if the command was refused or failed, 2 for bad usage, and 3 if there is nothing to
give. `planner --help` says how to turn on shell completion.

## Shared options

Each command below names those that it takes.
"""


class Option(NamedTuple):
    flag: str
    entry: str  # its line in a list of options


def command_reference() -> str:
    context = click.Context(app)
    groups = {title: [app.get_command(context, name) for name in names] for title, names in SECTIONS.items()}
    uses = Counter(option for commands in groups.values() for command in commands for option in _options(command))
    shared = [option for option, count in uses.items() if count >= FEWEST_TO_SHARE]
    parts = [OPENING, _list_of(shared)]
    for title, commands in groups.items():
        parts.append(f"## {title}\n")
        for command in commands:
            parts += _described(command, shared)
    return "\n".join(parts)


def _described(command: click.Command, shared: list[Option]) -> list[str]:
    usage = " ".join([command.name, *command.collect_usage_pieces(click.Context(command))[1:]])
    parts = [f"### `{usage}`\n", " ".join(command.help.split()) + "\n"]
    own = [option for option in _options(command) if option not in shared]
    if own:
        parts.append(_list_of(own))
    flags = [f"`{option.flag}`" for option in _options(command) if option in shared]
    if flags:
        parts.append(f"Shared: {', '.join(flags)}.\n")
    return parts


def _options(command: click.Command) -> list[Option]:
    options = []
    for parameter in command.params:
        if isinstance(parameter, click.Option) and parameter.name not in ON_EVERY_COMMAND:
            flags, meaning = parameter.get_help_record(click.Context(command))
            options.append(Option(parameter.opts[0], f"- `{flags}`: {' '.join(meaning.split())}\n"))
    return options


def _list_of(options: list[Option]) -> str:
    return "".join(option.entry for option in options)


def terminal_picture() -> str:
    """The demo's own `diff`, drawn with the reader's monospace font so that nothing is fetched."""
    with tempfile.TemporaryDirectory() as folder:
        (step,) = (step for step in planner.demo(folder).steps if step.command == "diff")
    console = Console(record=True, width=92, file=io.StringIO(), force_terminal=True, color_system="truecolor")
    for text in (line(("$ planner diff", "bold")), *view_diff(step.result)):
        console.print(text)
    return re.sub(r"@font-face \{.*?\}\s*", "", console.export_svg(title="planner"), flags=re.S)


if __name__ == "__main__":
    docs = Path(__file__).parent
    (docs / "reference/commands.md").write_text(command_reference(), "utf-8")
    (docs / "terminal.svg").write_text(terminal_picture(), "utf-8")

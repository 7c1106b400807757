"""Writes commands.md and terminal.svg from planner itself."""

import io
import re
import tempfile
from pathlib import Path

import click
from rich.console import Console

import planner
from planner.cli.app import SECTIONS, app
from planner.cli.screen import line
from planner.cli.views.sessions import view_diff

SHARED = ("project", "as_json", "help")
OPENING = """\
# Commands

<!-- Written by docs/generate.py. -->

Every command takes `-C DIR` to name the project, and `--json` to print one JSON object. On failure, that object is
`{"error": {"code", "message", "hint"}}`. No command prompts, and a slow one shows progress on a terminal.

The exit code is 0 for success, 1 if the command was refused or failed, 2 for bad usage, and 3 if `next` has nothing to
give.

You may type an id as `P1.M2.T3.S4`, `p1m2t3s4` or `1.2.3.4`. An item of another session is `003/P1.M2.T3.S4`, and
one of a bugfix is `003/bugfix/001/P1.M1.T1.S1`.

For completion in bash, add `eval "$(_PLANNER_COMPLETE=bash_source planner)"` to `~/.bashrc`. In zsh use `zsh_source`.
In fish, run `_PLANNER_COMPLETE=fish_source planner | source`.
"""


def command_reference() -> str:
    parts = [OPENING]
    for title, names in SECTIONS.items():
        parts.append(f"## {title}\n")
        commands = (app.get_command(click.Context(app), name) for name in names)
        parts += [_described(command) for command in commands]
    return "\n".join(parts)


def _described(command: click.Command) -> str:
    context = click.Context(command)
    usage = " ".join([command.name, *command.collect_usage_pieces(context)[1:]])
    paragraphs = [" ".join(paragraph.split()) for paragraph in command.help.split("\n\n")]
    options = (option for option in command.params if isinstance(option, click.Option) and option.name not in SHARED)
    records = (option.get_help_record(context) for option in options)
    rows = "".join(f"- `{flags}`: {' '.join(meaning.split())}\n" for flags, meaning in records)
    example = "\n".join(text.strip() for text in command.epilog.split("\n")[2:])
    return "\n".join(filter(None, [f"### `{usage}`\n", " ".join(paragraphs) + "\n", rows, f"```sh\n{example}\n```\n"]))


def terminal_picture() -> str:
    """The demo's own `diff`, drawn with the reader's monospace font so that nothing is fetched."""
    with tempfile.TemporaryDirectory() as folder:
        (step,) = (step for step in planner.demo(folder).steps if step.command == "diff")
    console = Console(record=True, width=92, file=io.StringIO(), force_terminal=True, color_system="truecolor")
    for text in (line(("$ planner diff", "bold")), *view_diff(step.result)):
        console.print(text)
    return re.sub(r"@font-face \{.*?\}\s*", "", console.export_svg(title="planner"), flags=re.S)


if __name__ == "__main__":
    Path(__file__).with_name("commands.md").write_text(command_reference(), "utf-8")
    Path(__file__).with_name("terminal.svg").write_text(terminal_picture(), "utf-8")

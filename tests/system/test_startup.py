import gc
import subprocess
import sys

import pytest

from tests.sandbox import LIST

SLOW = {"pydantic", "rich.console", "markdown_it", "jinja2", "rapidfuzz", "deepdiff", "subprocess", "asyncio"}


def imported(project, *arguments, stdin=""):
    command = [sys.executable, "-X", "importtime", "-m", "planner", *arguments]
    done = subprocess.run(command, cwd=project.root, input=stdin, capture_output=True, text=True, check=True)
    return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


@pytest.mark.parametrize(
    ("arguments", "allowed"),
    [(["next", "--json"], set()), (["mark", LIST, "done", "--json"], {"locket"}), (["status"], set())],
)
def test_quick_commands_load_nothing_slow(shed, arguments, allowed):
    assert imported(shed, *arguments) & (SLOW | {"locket"}) == allowed


def test_next_needs_no_markdown_parser_for_a_prd_with_includes_and_code(empty):
    empty.write("PRD.md", "# Shed\n\n@part.md\n\n```\n@part.md\n```\n")
    empty.write("part.md", "## Lending\n\nMembers must be able to lend a tool.\n")
    empty.commit()
    empty.json("start")
    assert not imported(empty, "next", "--json") & SLOW


@pytest.mark.parametrize(("command", "collects"), [("next", False), ("audit", True)])
def test_only_quick_commands_run_without_garbage_collection(shed, command, collects):
    gc.disable()
    try:
        shed.json(command)
        assert gc.isenabled() == collects
    finally:
        gc.enable()

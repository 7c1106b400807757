import subprocess
import sys

import pytest

from tests.sandbox import LIST

SLOW = {"pydantic", "rich", "markdown_it", "jinja2", "rapidfuzz", "deepdiff", "subprocess", "asyncio"}


def imported(project, *arguments, stdin=""):
    command = [sys.executable, "-X", "importtime", "-m", "planner", *arguments]
    done = subprocess.run(command, cwd=project.root, input=stdin, capture_output=True, text=True, check=True)
    return {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.splitlines()}


@pytest.mark.parametrize(
    ("arguments", "allowed"),
    [(["next", "--json"], set()), (["mark", LIST, "done", "--json"], {"filelock"}), (["status"], {"rich"})],
)
def test_quick_commands_load_nothing_slow(shed, arguments, allowed):
    assert imported(shed, *arguments) & (SLOW | {"filelock"}) == allowed

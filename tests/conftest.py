import gc
import os
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from tests.sandbox import PRD, Sandbox

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

# Tests start planner hundreds of times, and with this set each process would compile it afresh.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False


def pytest_collection_finish():
    """Collect garbage as seldom as the `planner` command does, and never among pytest's own objects."""
    gc.freeze()
    gc.set_threshold(50_000)


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path_factory):
    """No test sees the developer's git settings, agent name or terminal."""
    for name in [name for name in os.environ if name.startswith(("GIT_", "PLANNER_", "FORCE_COLOR"))]:
        monkeypatch.delenv(name)
    identity = {f"GIT_{who}_{part}": "test" for who in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    quiet = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "GIT_EDITOR": "true"}
    for name, value in (identity | quiet | {"COLUMNS": "80", "PLANNER_DEBUG": "1", "PATH": path}).items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(tmp_path_factory.mktemp("elsewhere"))


@pytest.fixture
def empty(tmp_path):
    return Sandbox(tmp_path / "project")


@pytest.fixture
def shed(empty):
    """A project with its first session."""
    empty.write("PRD.md", PRD)
    empty.json("start")
    return empty

import gc
import os
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

from tests import speedups
from tests.sandbox import PRD, Sandbox
from tests.system.depth import EXHAUSTIVE

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=60 if EXHAUSTIVE else 25
)
settings.load_profile("seeded")

# Tests start planner hundreds of times, and with this set each process would compile it afresh.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False

speedups.keep_temporary_files_in_memory()


@pytest.hookimpl(wrapper=True, optionalhook=True)
def pytest_xdist_auto_num_workers():
    """`-n auto` starts one worker more than there are cores, to use the time in which other tests wait."""
    workers = yield
    if "PYTEST_XDIST_AUTO_NUM_WORKERS" in os.environ:
        return workers
    return workers + 1


def pytest_collection_finish():
    """Collect garbage as seldom as the `planner` command does, and never among pytest's own objects."""
    gc.freeze()
    gc.set_threshold(50_000)


@pytest.fixture(autouse=True, scope="session")
def templates_compile_once():
    with pytest.MonkeyPatch.context() as monkeypatch:
        speedups.compile_each_template_once(monkeypatch)
        yield


@pytest.fixture(scope="session")
def git_settings(tmp_path_factory):
    path = tmp_path_factory.mktemp("git") / "config"
    path.write_text(speedups.GIT_SETTINGS)
    return path


@pytest.fixture(autouse=True)
def isolated(monkeypatch, git_settings):
    """No test sees the developer's git settings, name, agent name or terminal."""
    for name in [name for name in os.environ if name.startswith(("GIT_", "PLANNER_", "FORCE_COLOR"))]:
        monkeypatch.delenv(name)
    identity = {f"GIT_{who}_{part}": "test" for who in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    quiet = {"GIT_CONFIG_GLOBAL": str(git_settings), "GIT_CONFIG_NOSYSTEM": "1", "GIT_EDITOR": "true"}
    others = {"USER": "tester", "COLUMNS": "80", "PLANNER_DEBUG": "1", "PATH": path}
    others["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"  # a scratch project's pytest needs none of this suite's plugins
    for name, value in (identity | quiet | others).items():
        monkeypatch.setenv(name, value)
    with tempfile.TemporaryDirectory(prefix="elsewhere-", ignore_cleanup_errors=True) as elsewhere:
        monkeypatch.chdir(elsewhere)
        yield


@pytest.fixture
def empty(tmp_path):
    return Sandbox(tmp_path / "project")


@pytest.fixture
def shed(empty):
    """A project with its first session."""
    empty.write("PRD.md", PRD)
    empty.json("start")
    return empty

import os
import shlex

import pytest

from tests.sandbox import PLANNER


@pytest.fixture
def quick_server(tmp_path, monkeypatch):
    """The `planner` on the PATH answers for its MCP server, which would take over a second to start."""
    program = tmp_path / "quick-server" / "planner"
    program.parent.mkdir()
    program.write_text(f'#!/bin/sh\n[ "$1" = mcp ] && exec echo serverInfo\nexec {shlex.join(PLANNER)} "$@"\n')
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{program.parent}{os.pathsep}{os.environ['PATH']}")

"""planner's own time and memory in `run`, with an agent and a check that take no time.

Usage: python -m benchmarks.loop
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

import planner
from benchmarks.speed import backlog_text

SUBTASKS = 200
AGENT = 'echo made > "$PLANNER_ITEM.txt"'


def drain(root: Path, jobs: int) -> str:
    (root / "PRD.md").write_text("# Product\n")
    (root / "planner.toml").write_text('checks = ["true"]\n')
    (root / "given.json").write_text(backlog_text(SUBTASKS))
    subprocess.run(["git", "init", "-q"], cwd=root, check=True)
    planner.start(root, tasks="given.json")
    for words in ("config user.name test", "config user.email test@example.invalid", "add -A", "commit -qm Begin"):
        subprocess.run(["git", *words.split()], cwd=root, check=True)
    command = [sys.executable, "-m", "planner", "run", "--command", AGENT, "--jobs", str(jobs), "--json"]
    began, sizes = time.monotonic(), []
    child = subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    while child.poll() is None:
        sizes.append(psutil.Process(child.pid).memory_info().rss / 1e6)
        time.sleep(0.5)
    done = len(json.loads(child.communicate()[0])["completed"])
    early, peak = max(sizes[: len(sizes) // 5]), max(sizes)
    each = (time.monotonic() - began) / done
    return (
        f"--jobs {jobs}: {done} subtasks, {each:.2f} s each; {early:.0f} MB in the first fifth, {peak:.0f} MB at most"
    )


if __name__ == "__main__":
    for jobs in (1, 4):
        with tempfile.TemporaryDirectory() as folder:
            print(drain(Path(folder), jobs))

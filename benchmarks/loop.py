"""planner's own time and memory in `run`, with an agent and a check that take no time.

Usage: python -m benchmarks.loop
"""

import math
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

import planner
from benchmarks.speed import VOCABULARY, backlog_text

AGENT = 'echo made > "$PLANNER_ITEM.txt"'
SETTINGS = 'checks = ["true"]\n'
SECONDS_BEFORE_A_KILL = 0.3, 8
TIMED_SUBTASKS, KILLED_SUBTASKS = 40, 200
PLANS = {"100 subtasks": (100, 1), "1,000 subtasks": (1000, 1), "100 subtasks and 50 sessions": (100, 50)}


def prepare(root: Path, subtasks: int, sessions: int = 1) -> None:
    (root / "PRD.md").write_text("# Product\n\n## Features\n\n")
    (root / "planner.toml").write_text(SETTINGS)
    (root / "given.json").write_text(backlog_text(subtasks))
    subprocess.run(["git", "init", "-q"], cwd=root, check=True)
    planner.start(root, tasks="given.json")
    for number in range(1, sessions):
        with open(root / "PRD.md", "a") as prd:
            prd.write(f"- **FR-{number}**: Show the {' '.join(random.Random(number).choices(VOCABULARY, k=6))}.\n")
        planner.start(root)
    commit_all(root)


def commit_all(root: Path) -> None:
    for words in ("config user.name test", "config user.email test@example.invalid", "add -A", "commit -qm Begin"):
        subprocess.run(["git", *words.split()], cwd=root, check=True)


def seconds_for_a_subtask(root: Path, jobs: int) -> float:
    """The whole process is timed, so its start and its audit count too."""
    command = [sys.executable, "-m", "planner", "run", "--command", AGENT, "--jobs", str(jobs)]
    began = time.monotonic()
    subprocess.run([*command, "--max", str(TIMED_SUBTASKS)], cwd=root, stdout=subprocess.DEVNULL, check=True)
    return (time.monotonic() - began) / TIMED_SUBTASKS


def run_for(seconds: float, root: Path, jobs: int, megabytes: list[float]) -> bool:
    """Whether the run ended by itself, before it was killed. Its memory is sampled into `megabytes`."""
    command = [sys.executable, "-m", "planner", "run", "--command", AGENT, "--jobs", str(jobs)]
    deadline = time.monotonic() + seconds
    child = subprocess.Popen(command, cwd=root, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while child.poll() is None:
        if time.monotonic() >= deadline:
            child.kill()
            child.wait()
            return False
        megabytes.append(psutil.Process(child.pid).memory_info().rss / 1e6)
        time.sleep(min(0.25, max(deadline - time.monotonic(), 0)))
    if child.returncode:
        sys.exit(f"The run exited with {child.returncode}.")
    return True


def drain(root: Path, jobs: int, *, is_killed: bool) -> str:
    dice, began, kills = random.Random(1), time.monotonic(), 0
    megabytes: list[float] = []
    while not run_for(dice.uniform(*SECONDS_BEFORE_A_KILL) if is_killed else math.inf, root, jobs, megabytes):
        kills += 1
    each = (time.monotonic() - began) / KILLED_SUBTASKS
    trailers = ["git", "log", "--format=%(trailers:key=Planner-Item,valueonly)"]
    landed = subprocess.check_output(trailers, cwd=root).split()
    return (
        f"--jobs {jobs}, {kills} kills: {len(landed)} commits for {len(set(landed))} subtasks, {each:.2f} s each; "
        f"{max(megabytes[: len(megabytes) // 5]):.0f} MB in the first fifth, {max(megabytes):.0f} MB at most"
    )


if __name__ == "__main__":
    for name, size in PLANS.items():
        with tempfile.TemporaryDirectory() as folder:
            prepare(Path(folder), *size)
            alone, together = (seconds_for_a_subtask(Path(folder), jobs) for jobs in (1, 4))
            print(f"{name}: {alone:.2f} s a subtask, and {together:.2f} s with --jobs 4", flush=True)
    for is_killed in (False, True):
        with tempfile.TemporaryDirectory() as folder:
            prepare(Path(folder), KILLED_SUBTASKS)
            print(drain(Path(folder), 4, is_killed=is_killed), flush=True)

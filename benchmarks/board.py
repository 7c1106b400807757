"""How soon an open board shows a mark, and what it costs while nothing changes. It needs Chromium and the corpus.

Usage: python -m benchmarks.board
"""

import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
from playwright.sync_api import Browser, sync_playwright

import planner
from benchmarks.foreign import real_text, write_foreign_plan
from benchmarks.loop import AGENT, SETTINGS, commit_all
from benchmarks.speed import CORPUS, backlog_text, prd_text

MARKS, IDLE_SECONDS, LANDED = 7, 10, 200


def row(title: str, root: Path, browser: Browser, item: str = "1.1.1.1") -> None:
    command = [sys.executable, "-m", "planner", "board", "--port", "0"]
    with subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE, text=True) as server, browser.new_page() as page:
        try:
            page.goto(server.stdout.readline().strip() + "#board", timeout=0)
            delays = []
            for number in range(1, MARKS + 1):
                time.sleep(1 + number / 10)
                planner.mark(item, "failed", root, error=f"Error {number}")
                began = time.monotonic()
                page.wait_for_function("text => overview.textContent.includes(text)", arg=f"Error {number}")
                delays.append(time.monotonic() - began)
            time.sleep(2)  # for the server to tidy up after the last change
            used = sum(psutil.Process(server.pid).cpu_times()[:2])
            time.sleep(IDLE_SECONDS)
            share = (sum(psutil.Process(server.pid).cpu_times()[:2]) - used) / IDLE_SECONDS
            print(f"| {title} | {statistics.median(delays):.1f} | {max(delays):.1f} | {share:.1%} |", flush=True)
        finally:
            server.terminate()


def land_some(root: Path) -> None:
    (root / "planner.toml").write_text(SETTINGS)
    subprocess.run(["git", "init", "-q"], cwd=root, check=True)
    commit_all(root)
    run = [sys.executable, "-m", "planner", "run", "--max", str(LANDED), "--command", AGENT]
    subprocess.run(run, cwd=root, capture_output=True, check=True)


def main(scratch: Path, browser: Browser) -> None:
    print("| Plan | Median s | Longest s | Idle CPU |\n|---|---|---|---|")
    for subtasks, sections in ((100, 48), (1000, 480)):
        root = scratch / str(subtasks)
        root.mkdir()
        (root / "PRD.md").write_text(prd_text(sections))
        (root / "given.json").write_text(backlog_text(subtasks))
        planner.start(root, tasks="given.json")
        row(f"{subtasks:,} subtasks", root, browser)
    land_some(root)
    row(f"1,000 subtasks, of which a run landed {LANDED}", root, browser, item="1.9.1.1")
    write_foreign_plan(scratch / "foreign", real_text(CORPUS))
    row("Another tool's 21 sessions", scratch / "foreign", browser)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as driver:
        main(Path(folder), driver.chromium.launch(executable_path=shutil.which("chromium")))

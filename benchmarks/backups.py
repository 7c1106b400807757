"""The size of the local state after 10,000 marks on a 120 KB plan.

Usage: python -m benchmarks.backups
"""

import tempfile
from pathlib import Path

import planner
from benchmarks.speed import backlog_text

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        (root / "PRD.md").write_text("# Product\n")
        (root / "given.json").write_text(backlog_text(52))
        planner.start(root, tasks="given.json")
        ids = [item.id for item in planner.read_tasks(root / "given.json").subtasks()]
        for turn in range(10_000):
            planner.mark(ids[turn % len(ids)], ("implementing", "done")[turn // len(ids) % 2], root)
        local = sum(path.stat().st_size for path in (root / ".planner").rglob("*"))
        print(f"plan {(root / 'given.json').stat().st_size / 1e3:.0f} KB, local state {local / 1e6:.1f} MB")

"""Whole processes, timed in turn with `python -c "import click, json"`. Linux and macOS only.

Usage: python -m benchmarks.speed [RUNS]

It builds the wheel, installs it into a scratch environment, and measures that. Backlog.md is measured too if `backlog`
is on the PATH. The rows for another tool's plan need the corpus.
"""

import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from benchmarks.foreign import real_text, revised_text, write_foreign_plan
from planner.core.backlog.nodes import contract, numbered_document, parent_node, subtask_node
from planner.core.hashes import hash_text, seal
from planner.core.journal.lines import encode_records
from planner.core.journal.records import NoteText, Record

ROOT = Path(__file__).resolve().parent.parent
CORPUS = Path(os.environ.get("PLANNER_CORPUS", ROOT.parent / "shared" / "corpus"))
VOCABULARY = [
    "".join(random.Random(number).choices("abcdefghiklmnoprstuw", k=3 + number % 6)) for number in range(3000)
]


def prd_text(sections: int, revision: int = 0) -> str:
    """1.6 KB a section. Each revision changes one word in a tenth of them."""
    parts = ["# Product"]
    for number in range(sections):
        dice = random.Random(number)
        lines = [" ".join(dice.choices(VOCABULARY, k=length)) for length in (3, 70, 60, 25, 25, 25, 35)]
        edit = f" take{revision}x{number}" if number % 10 == 5 else ""
        parts.append(f"{'###' if number % 8 else '##'} {lines[0]}\n\n{lines[1]}{edit}.\n\n{lines[2]}.\n")
        parts.append("".join(f"- {line}\n" for line in lines[3:6]) + f"\n```\n{lines[6]}\n```\n")
    return "\n".join(parts)


def backlog_text(subtasks: int) -> str:
    def grouped(level: int, nodes: list[dict]) -> list[dict]:
        return [parent_node(level, f"Group {at}", "", nodes[at : at + 10]) for at in range(0, len(nodes), 10)]

    nodes = [subtask_node(f"Step {number}", contract("word " * 380)) for number in range(subtasks)]
    return json.dumps(numbered_document(grouped(0, grouped(1, grouped(2, nodes)))), indent=2)


class Bench:
    def __init__(self, scratch: Path, runs: int) -> None:
        self.scratch, self.runs = scratch, runs
        self.python, self.planner = (str(scratch / "venv" / "bin" / name) for name in ("python", "planner"))
        subprocess.run([sys.executable, "-m", "venv", scratch / "venv"], check=True)
        self.run(scratch, [self.python, "-m", "pip", "install", str(ROOT)])

    def run(self, folder: Path, command: list[str], stdin: str = "") -> tuple[float, float]:
        """Seconds and peak MB. A small process starts the command, since a child's peak begins at its parent's size."""
        done = subprocess.run(
            [sys.executable, "-S", "-c", _MEASURE, *command],
            cwd=folder,
            input=stdin,
            text=True,
            capture_output=True,
            check=True,
        )
        seconds, peak = map(float, done.stdout.split())
        return seconds, peak / (2**20 if sys.platform == "darwin" else 2**10)

    def project(self, name: str, prd: str, subtasks: int = 0) -> Path:
        folder = self.scratch / name
        folder.mkdir()
        (folder / "PRD.md").write_text(prd)
        (folder / "given.json").write_text(backlog_text(subtasks))
        self.run(folder, ["git", "init"])
        self.run(folder, [self.planner, "start", *(["--tasks", "given.json"] if subtasks else [])])
        return folder

    def row(
        self, title: str, folder: Path, command: Callable[[int], list[str]], stdin: str = "", runs: int = 0
    ) -> None:
        baseline = [self.python, "-c", "import click, json"]
        pairs = [
            (self.run(folder, baseline), self.run(folder, command(turn), stdin))
            for turn in range(1 + (runs or self.runs))
        ][1:]
        base, own = (statistics.median(pair[side][0] for pair in pairs) for side in (0, 1))
        print(
            f"| {title} | {own * 1000:,.0f} | {own / base:.2f} | {max(pair[1][1] for pair in pairs):.0f} |", flush=True
        )

    def work_rows(self, size: str, folder: Path) -> None:
        self.row(f"`next --json`, {size}", folder, lambda turn: [self.planner, "next", "--json"])
        self.row(
            f"`mark --json`, {size}",
            folder,
            lambda turn: [self.planner, "mark", "1.1.1.1", ("implementing", "done")[turn % 2], "--json"],
        )

    def delta_row(self, title: str, folder: Path, sections: int, first: int, runs: int) -> None:
        def revised(turn: int) -> list[str]:
            (folder / "PRD.md").write_text(prd_text(sections, first + turn))
            return [self.planner, "start"]

        self.row(title, folder, revised, runs=runs)


def foreign_rows(bench: Bench, corpus: Path) -> None:
    original, folder = bench.scratch / "original", bench.scratch / "foreign"
    write_foreign_plan(original, real_text(corpus))
    for command in ("init", "add -A", "-c user.name=a -c user.email=a@example.invalid commit -m Plan"):
        bench.run(original, ["git", *command.split()])
    prd = (original / "PRD.md").read_text("utf-8")

    def row(title: str, command: str, *, is_fresh: bool = False, edits: bool = False, runs: int = 0) -> None:
        def prepared(turn: int) -> list[str]:
            if is_fresh:
                shutil.rmtree(folder)
                shutil.copytree(original, folder)
            if edits:
                (folder / "PRD.md").write_text(revised_text(prd, 100 + turn), "utf-8")
            return [bench.planner, *command.split()]

        bench.row(f"{title}, another tool's 21 sessions", folder, prepared, runs=runs)

    shutil.copytree(original, folder)
    for command in ("next --json", "status", "show 1.1.1.1", "brief", "trace", "trace 1.1.1.1", "audit"):
        row(f"`{command}`", command)
    row("`next --json` with no cache", "next --json", is_fresh=True)
    row("`show 1.1.1.1` with no cache", "show 1.1.1.1", is_fresh=True)
    row("`trace 1.1.1.1` with no cache", "trace 1.1.1.1", is_fresh=True, runs=5)
    row("`audit` with no cache", "audit", is_fresh=True, runs=5)
    row("`report` with no cache", "report", is_fresh=True, runs=5)
    row("`report` again", "report", runs=5)
    row("The first delta with no cache", "start", is_fresh=True, edits=True, runs=5)
    row("A later delta", "start", edits=True, runs=5)


_MEASURE = """
import os, sys, time
began = time.perf_counter()
silenced = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
child = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=silenced)
_, status, usage = os.wait4(child, 0)
print(time.perf_counter() - began, usage.ru_maxrss)
sys.exit(status != 0)
"""


def lengthen(folder: Path, sessions: int, history: int) -> None:
    """Put earlier sessions in front of the only one, and give it a long journal."""
    (only,) = (folder / "plan").iterdir()
    names = [f"{number:03}_{hash_text(str(number))}" for number in range(1, sessions)] + [
        f"{sessions:03}{only.name[3:]}"
    ]
    metadata = json.loads((only / "session.json").read_text())
    newest = only.rename(only.with_name(names[-1]))
    for position, name in enumerate(names):
        (folder / "plan" / name).mkdir(exist_ok=True)
        own = {"sequence": position + 1, "hash": name[4:], "parents": names[position - 1 : position]}
        (folder / "plan" / name / "session.json").write_text(json.dumps(metadata | own))
        if name != newest.name:
            (folder / "plan" / name / "tasks.json").write_text(backlog_text(10))
    shutil.rmtree(folder / ".git" / "planner")  # as in a new clone; the local log would miss the renamed session
    sealed = seal((newest / "tasks.json").read_bytes())
    note = Record(
        "note", time=metadata["created"], actor="bench", before=sealed, after=sealed, note=NoteText("A note.")
    )
    with open(newest / "history.jsonl", "ab") as journal:
        journal.write(encode_records(note._replace(id=f"{number:012x}") for number in range(history)))


def main(bench: Bench) -> None:
    print("| Command | ms | Times the baseline | Peak MB |\n|---|---|---|---|")
    usual = bench.project("usual", prd_text(48), 100)
    calls = {
        "`npm test`": ("Bash", {"command": "npm test"}),
        "`rm -rf build`": ("Bash", {"command": "rm -rf build"}),
        "a file write": ("Write", {"file_path": "app.py"}),
    }
    for title, (tool, given) in calls.items():
        payload = json.dumps({"cwd": str(usual), "tool_name": tool, "tool_input": given})
        bench.row(f"`hook`, {title}", usual, lambda turn: [bench.planner, "hook", "claude"], payload)
    bench.work_rows("100 subtasks", usual)
    bench.row("`status`, 100 subtasks", usual, lambda turn: [bench.planner, "status"])
    if CORPUS.is_dir():
        foreign_rows(bench, CORPUS)

    tenfold = bench.project("tenfold", prd_text(480), 1000)
    bench.work_rows("1,000 subtasks", tenfold)
    bench.row("`status`, 1,000 subtasks", tenfold, lambda turn: [bench.planner, "status"])
    huge = bench.project("huge", prd_text(48), 10_000)
    lengthen(huge, 200, 100_000)
    bench.work_rows("10,000 subtasks, 200 sessions, 100,000 history lines", huge)
    revised = bench.project("revised", prd_text(250))
    bench.run(revised, [bench.planner, "mark", "1", "done"])
    for revision in range(1, 20):
        (revised / "PRD.md").write_text(prd_text(250, revision))
        bench.run(revised, [bench.planner, "start"])
    bench.delta_row("`start`, a delta of 400 KB after 20 sessions", revised, 250, 20, 5)
    bench.delta_row("`start`, a delta of 4 MB with 2,500 sections", bench.project("vast", prd_text(2500)), 2500, 1, 2)
    if shutil.which("backlog"):
        bench.run(usual, ["backlog", "init", "bench", "--defaults", "--integration-mode", "none"])
        for number in range(1, 101):
            task = (
                f"---\nid: task-{number}\ntitle: Step {number}\nstatus: To Do\ncreated_date: "
                f"'2026-01-01'\n---\n\n## Description\n\n{'word ' * 400}\n"
            )
            (usual / "backlog" / "tasks" / f"task-{number} - Step-{number}.md").write_text(task)
        bench.row(
            "Backlog.md `task edit -s`, 100 tasks",
            usual,
            lambda turn: ["backlog", "task", "edit", "1", "-s", ("Done", "To Do")[turn % 2]],
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Bench(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 15))

"""A plan like the largest that other tools have made: 21 sessions of a real PRD that grows to 390 KB."""

import json
import random
import re
from pathlib import Path

from planner.core.backlog.nodes import contract, numbered_document, parent_node, subtask_node
from planner.core.hashes import hash_text
from planner.core.prd.parse import parse

SESSIONS, LARGEST = 21, 390_000


def real_text(corpus: Path) -> str:
    newest = [
        max((corpus / "projects" / name).glob("plan/*/prd_snapshot.md")) for name in ("pi-mulligan", "pi-file-injector")
    ]
    return "\n".join(path.read_text("utf-8") for path in newest)[:LARGEST]


def revised_text(text: str, revision: int) -> str:
    """A sentence is added to one long line in forty."""
    dice = random.Random(revision)
    return re.sub(
        r"(?m)^[^#|`\n].{80,}\.$", lambda line: line[0] + f" It must take {revision} s." * (dice.random() < 0.025), text
    )


def write_foreign_plan(folder: Path, text: str) -> None:
    """Each session holds only its own 24 subtasks, linked to sections. Every third has a bugfix."""
    for number in range(1, SESSIONS + 1):
        text = revised_text(text, number)
        snapshot = text[: text.rfind("\n## ", 0, len(text) * (SESSIONS + number) // (2 * SESSIONS)) + 1]
        selectors = [name for name in parse(snapshot).headings if name[:2] in ("h2", "h3")]
        session = folder / "plan" / f"{number:03}_{hash_text(snapshot)}"
        files = {"prd_snapshot.md": snapshot, "tasks.json": _backlog(number, selectors)}
        if number > 1:
            files |= {"delta_from.txt": f"{number - 1}\n", "delta_prd.md": "# Delta\n"}
        if number % 3 == 0:
            bugfix = {"TEST_RESULTS.md": "# Bugs\n", "prd_snapshot.md": "# Bugs\n", "tasks.json": _backlog(0, [])}
            files |= {f"bugfix/001_{number:012}/{name}": content for name, content in bugfix.items()}
        for name, content in files.items():
            (session / name).parent.mkdir(parents=True, exist_ok=True)
            (session / name).write_text(content, "utf-8")
    (folder / "PRD.md").write_text(snapshot, "utf-8")


def _backlog(number: int, selectors: list[str]) -> str:
    dice = random.Random(number)
    nodes = [subtask_node(f"Step {step} of {number}", contract("word " * 380)) for step in range(24)]
    for node in nodes:
        node["prd_selectors"] = dice.sample(selectors, min(3, len(selectors)))
    tasks = [parent_node(2, "Task", "", nodes[at : at + 4]) for at in range(0, len(nodes), 4)]
    text = json.dumps(
        numbered_document([parent_node(0, "Phase", "", [parent_node(1, "Milestone", "", tasks)])]), indent=2
    )
    return text if number == SESSIONS else text.replace('"Planned"', '"Complete"')

"""`demo`: the whole story on a sample PRD, through the real operations."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

from planner.errors import PlannerError
from planner.ops.sessions.audit import audit
from planner.ops.sessions.diff import diff
from planner.ops.sessions.lineage import lineage
from planner.ops.sessions.start import start
from planner.ops.work.mark import mark
from planner.ops.work.next import next as next_item
from planner.ops.work.status import status
from planner.store.project import Location, Project
from planner.store.templates import template_text


@dataclass
class Step:
    story: str
    command: str
    result: object


@dataclass
class Demo:
    folder: str
    steps: list[Step]


def demo(folder: Location | None = None) -> Demo:
    """Plan, work, edit the PRD and take a delta, in a new or empty folder that is left to look at."""
    root = Path(folder or tempfile.mkdtemp(prefix="planner-demo-")).resolve()
    if root.exists() and (not root.is_dir() or any(root.iterdir())):
        raise PlannerError("folder-in-use", f"{folder} is not an empty folder.", "Name a new one, or none.")
    project = Project(root, None)

    def write_prd(version: str) -> None:
        project.disk.write(root / "PRD.md", template_text(project, f"demo_{version}.md").encode())

    write_prd("before")
    steps = [Step("A PRD becomes a plan.", "start", start(root))]
    done: list[str] = []
    while len(done) < 4 and (item := next_item(root).item):
        done.append(item.id)
        marked = mark(item.id, "done", root)
    steps.append(Step("Four subtasks get finished. This is the last of them.", f"mark {done[-1]} done", marked))
    write_prd("after")
    steps += [
        Step("The PRD is edited: one figure, one new requirement, one gone, one heading.", "diff", diff(project=root)),
        Step("A delta keeps all that was finished, and adds what the edit calls for.", "start", start(root)),
        Step("Where the plan stands now.", "status", status(root)),
        Step("Both sessions stay on record.", "lineage", lineage(root)),
        Step("Every file is checked against its hash.", "audit", audit(root)),
    ]
    return Demo(str(root), steps)

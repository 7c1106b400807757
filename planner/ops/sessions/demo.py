"""`demo`: the whole story on a sample PRD, through the real operations."""

import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from planner.errors import PlannerError
from planner.ops.sessions.audit import audit
from planner.ops.sessions.diff import diff
from planner.ops.sessions.lineage import lineage
from planner.ops.sessions.start import start
from planner.ops.work.mark import mark
from planner.ops.work.show import show
from planner.ops.work.status import status
from planner.ops.work.verify import verify
from planner.store.git_process import run_git
from planner.store.project import Location, Project
from planner.store.templates import template_text

_CHECK = "git grep -q LOAN_DAYS -- *.py"
# The demo must not need a name, ask for a signing key or run the user's hooks.
_SETTINGS = ("user.name=demo", "user.email=demo@example.invalid", "commit.gpgSign=false", "core.hooksPath=none")
_PLAIN_GIT = [word for setting in _SETTINGS for word in ("-c", setting)]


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
    """Plan, prove some work, edit the PRD and take a delta, in a new or empty folder that is left to look at."""
    root = Path(folder or tempfile.mkdtemp(prefix="planner-demo-")).resolve()
    is_an_empty_folder = root.is_dir() and not any(root.iterdir())
    if root.exists() and not is_an_empty_folder:
        raise PlannerError("folder-in-use", f"{folder} is not an empty folder.", "Name a new one, or none.")
    story = _Story(root)
    story.plan()
    story.build()
    story.revise()
    return Demo(str(root), story.steps)


class _Story:
    def __init__(self, root: Path) -> None:
        self.steps: list[Step] = []
        self._root, self._project = root, Project(root, None)
        self._has_git = bool(shutil.which("git"))  # without it there is no proof, and the rest still works

    def plan(self) -> None:
        self._write("PRD.md", template_text(self._project, "demo_before.md"))
        self._write("planner.toml", f'checks = ["{_CHECK}"]\n')
        self._git("init", "-q")
        self._tell("A PRD becomes a plan.", "start", start(self._root))
        for name in ("FR-001", "FR-003", "1.2.1.1"):
            mark(name, "done", self._root)
        self._commit("Plan the toolshed")

    def build(self) -> None:
        root = self._root
        mark("FR-002", "implementing", root)
        self._write("loans.py", "LOAN_DAYS = 7\n")
        self._commit("Lend tools for a week")
        if self._has_git:
            story = "Three subtasks were just marked done. The fourth has code, and a check to prove it."
            self._tell(story, "verify FR-002", verify("FR-002", root))
        self._tell("Now it is finished.", "mark FR-002 done", mark("FR-002", "done", root))
        self._commit("Record that loans are done")
        self._tell("Its proof comes from the check and from git.", "show FR-002", show("FR-002", root))

    def revise(self) -> None:
        root = self._root
        self._write("PRD.md", template_text(self._project, "demo_after.md"))
        changes = diff(project=root)
        self._tell("The PRD is edited in five places.", "diff", changes)
        reworded = next(change.number for change in changes.changes if "Sign-in" in change.title)
        story = f"Change {reworded} only rewords what is built, so it is skipped. All finished work stays finished."
        self._tell(story, f"start --skip {reworded}", start(root, skip=[reworded]))
        self._commit("Revise the PRD")
        self._tell("Where the plan stands now.", "status", status(root))
        self._tell("Both sessions stay on record.", "lineage", lineage(root))
        self._tell("Every file is checked against its hash.", "audit", audit(root))

    def _tell(self, story: str, command: str, result: object) -> None:
        self.steps.append(Step(story, command, result))

    def _write(self, name: str, text: str) -> None:
        self._project.disk.write(self._root / name, text.encode())

    def _commit(self, subject: str) -> None:
        self._git("add", "--all")
        self._git("commit", "-q", "-m", subject)

    def _git(self, *arguments: str) -> None:
        if self._has_git:
            run_git(self._root, *_PLAIN_GIT, *arguments)

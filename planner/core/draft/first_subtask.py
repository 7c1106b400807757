"""A new project's first subtask, which sets it up and writes the check for all later work."""

from collections.abc import Iterable, Sequence

from planner.core.backlog.nodes import contract, parent_node, subtask_node
from planner.core.backlog.order import SETUP_PHASE, Rank
from planner.core.backlog.status import PLANNED
from planner.core.backlog.tree import Backlog, Item
from planner.core.fields import Json
from planner.core.journal.links import PrdLink

SCRIPT, REPORT = "check.sh", "junit.xml"
CHECK = f"sh {SCRIPT}"
KIND = "set-up"  # of its link, as it answers to no part of the PRD

_RESEARCH = (
    "Read the PRD for the language, frameworks and layout that it asks for. Where it says nothing, choose what is "
    "usual for such a product."
)
_LOGIC = f"""\
Make the smallest skeleton that runs, and leave all else to the subtasks that follow.
- Add the project's manifest, an entry point, a test runner, and one test that loads the entry point.
- Add a .gitignore for dependencies, caches and build output.
- Write {SCRIPT} in the project's root, for a POSIX shell. `{CHECK}` judges all later work. It installs the \
dependencies if they are missing or out of date, as in a fresh clone. It builds what must be built, and runs every \
test, those added later too. It exits 0 only if all of that passes. It never asks, watches or changes a tracked file."""


def first_phase(reports: Sequence[str]) -> Json:
    """Makes a phase that holds only that subtask. `reports` is the setting `junit`."""
    logic = _LOGIC
    if reports:
        logic += f"\n- Have the test runner write JUnit XML to {', '.join(reports)}, also when tests fail."
    output = f"`{CHECK}` exits 0, having run at least one test."
    scope = contract(logic, research=_RESEARCH, given="A project with no code.", output=output)
    node = subtask_node(f"Set up the project, and write {SCRIPT}", scope, points=2)
    for level in (2, 1, 0):
        node = parent_node(level, "Set up the project", "The skeleton, and the check for all later work.", [node])
    return node


def link_of_first(item: Item) -> PrdLink:
    from planner.core.draft.subtask_text import wording_fingerprints  # slow, and each `start` loads this file

    return PrdLink(drafted=wording_fingerprints(item.node), kind=KIND, rank=Rank(SETUP_PHASE))


def make_wait(backlog: Backlog, items: Iterable[Item], first: Item) -> None:
    """Makes each Planned subtask depend on `first`. Other tools of this format read no dependencies on a parent."""
    for item in items:
        if not item.is_subtask or item is first:
            continue
        if item.status == PLANNED and first.id not in item.dependencies:
            backlog.set(item, "dependencies", [first.id, *item.dependencies])
